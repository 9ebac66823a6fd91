use std::collections::HashSet;
use std::path::{MAIN_SEPARATOR, Path};

use crate::command_line::program::{get_base_name, is_runner, is_script, strip_cmd_wrapper};
use crate::detection::ValueContext;
use crate::jsonc::Edit;
use crate::lint::commands::container::parse_container_run;
use crate::lint::entry::{StringValue, ValueRole};
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::system_cache::ProgramLookup;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::NotPortable,
    explanation: "An entry in a shared project file works only on one machine or operating system. The rule \
        finds absolute paths into the project or anyone's home directory, drive letters, backslashes, \
        directories such as `/opt/homebrew`, and commands such as `cmd /c`, `npx.cmd` and `osascript`. The fix \
        uses `${workspaceFolder}`, `${userHome}`, forward slashes or the program's plain name.",
    portable: true,
    suppressed_by: STRING_RULES.with_rules(&[
        RuleId::CommandNotFound,
        RuleId::ScriptNotFound,
        RuleId::PathNotFound,
        RuleId::TemporaryPath,
        RuleId::EnvFileMissing,
    ]),
    check: RuleCheck::Entry(check_entry),
};

/// Programs that behave the same from any directory, unlike the Python of a virtual environment.
const RELOCATABLE_PROGRAMS: [&str; 12] =
    ["npx", "npm", "node", "pnpm", "yarn", "bun", "bunx", "deno", "uv", "uvx", "docker", "podman"];
const HOME_PREFIXES: [&str; 6] = ["/Users/", "/home/", "/var/home/", "/root/", "/mnt/c/Users/", "/c/Users/"];
/// Directories that are the same for everyone, mostly in development containers.
const COMMON_HOMES: [&str; 4] = ["/home/linuxbrew/", "/Users/Shared/", "/home/node/", "/home/vscode/"];
const SYSTEM_PREFIXES: [(&str, &str); 12] = [
    ("/opt/homebrew/", "macOS"),
    ("/Applications/", "macOS"),
    ("/Library/", "macOS"),
    ("/Volumes/", "macOS"),
    ("${userHome}/Library/", "macOS"),
    ("/snap/", "Linux"),
    ("${userHome}/AppData/", "Windows"),
    ("${env:APPDATA}", "Windows"),
    ("${env:LOCALAPPDATA}", "Windows"),
    ("${env:USERPROFILE}", "Windows"),
    ("/mnt/c/", "Windows"),
    (r"\\wsl", "Windows"),
];

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some(project) = &entry.server.file.project else { return };
    let roots = [
        ("${workspaceFolder}", &project.root),
        ("${userHome}", &entry.context.workspace.user.directories.home),
    ];
    for text in
        iter_host_values(entry).filter(|it| it.role == ValueRole::Command || may_contain_path(it.value))
    {
        let replacement =
            roots.iter().find_map(|(variable, root)| Some((variable, replace_root(text, root, variable)?)));
        let is_command = text.role == ValueRole::Command;
        let is_personal = replacement.is_some() || iter_paths(text.value).any(is_in_home);
        let program_system = entry.get_program().filter(|_| is_command).and_then(find_program_system);
        let has_backslashes = is_relative_windows_path(text.value) || is_windows_script_path(text.value);
        let path_system =
            iter_paths(text.value).find_map(find_path_system).or(has_backslashes.then_some("Windows"));
        let message = match (program_system, path_system) {
            _ if is_personal => "This absolute path is specific to one machine, so it is wrong for teammates. Start it with `${workspaceFolder}` or `${userHome}`.".into(),
            (_, Some(system)) => format!("This path works only on {system}, so it fails for teammates on other systems. Use a program's plain name, or a path in `${{workspaceFolder}}` with forward slashes."),
            (Some(system), _) => format!("This command exists only on {system}, so it fails for teammates on other systems. Name a program that all of them have, such as `npx`."),
            (None, None) => continue,
        };
        if replacement.is_none() && is_url_path(text)
            || report.is_suppressed(text.node)
            || !entry.is_in_shared_project_file()
        {
            continue;
        }
        let finding = report.add_warning(&text.node.span, message);
        let is_in_project = replacement.as_ref().is_some_and(|(variable, _)| **variable == roots[0].0);
        if is_command
            && !is_in_project
            && let Some((title, edits)) = create_command_fix(entry, text)
        {
            finding.set_unsafe_fix(title, edits);
        } else if let Some((variable, value)) = replacement {
            finding.set_replacement_fix(format!("Use `{variable}`"), value);
        } else if has_backslashes && !text.value.contains(' ') {
            finding.set_replacement_fix("Use forward slashes", text.value.replace('\\', "/"));
        }
    }
}

/// Iterates over the values that may name a path on this machine. A path in a container or on another host is
/// the same for everyone.
fn iter_host_values<'e, 'a>(entry: &'e EntryContext<'a>) -> impl Iterator<Item = &'e StringValue<'a>> {
    let (mut is_isolated, mut host_offsets) = (false, HashSet::new());
    for command in entry.get_commands() {
        let run = parse_container_run(command);
        is_isolated |= run.is_some() || matches!(command.program.as_str(), "ssh" | "kubectl");
        for option in run.into_iter().flat_map(|run| run.options) {
            let path =
                if option.name == "--env-file" { Some(option.value) } else { option.get_mount_source() };
            if path.is_some_and(|path| !path.starts_with(['$', '~', '.']) && path.contains(['/', '\\'])) {
                host_offsets.insert(option.word.node.span.start);
            }
        }
    }
    entry.string_values.iter().filter(move |text| match text.role {
        ValueRole::Command | ValueRole::EnvFile => true,
        ValueRole::Argument | ValueRole::Env => !is_isolated || host_offsets.contains(&text.node.span.start),
        ValueRole::Url | ValueRole::Header | ValueRole::Auth => false,
    })
}

/// A fast test that is false for most values, such as words and package names.
fn may_contain_path(value: &str) -> bool {
    let bytes = value.strip_prefix("-v").unwrap_or(value).as_bytes();
    bytes.iter().enumerate().any(|(index, byte)| match byte {
        b'/' => index == 0 || !bytes[index - 1].is_ascii_alphanumeric(),
        _ => matches!(byte, b'\\' | b'$'),
    })
}

/// Iterates over the suffixes of `value` at which a path may start. Omits the target of a container mount.
fn iter_paths(value: &str) -> impl Iterator<Item = &str> {
    let is_path_list =
        value.ends_with("PATH}") || value.starts_with("${env:PATH}") || value.contains("/bin:");
    let starts =
        value.match_indices([' ', '=', ';', ',', '"', '\'', ':']).filter_map(move |(offset, separator)| {
            let (before, after) = (&value[..offset], &value[offset + 1..]);
            match separator {
                // A URL without a host, such as `file:///a` or `sqlite:////a`.
                ":" if after.starts_with("///") => Some(&after[2 + usize::from(after.starts_with("////"))..]),
                ":" => is_path_list.then_some(after),
                "=" if ["target", "dst", "destination"].iter().any(|key| before.ends_with(key)) => {
                    before.ends_with("--target").then_some(after)
                }
                _ => Some(after),
            }
        });
    std::iter::once(value.strip_prefix("-v").unwrap_or(value)).chain(starts)
}

/// Whether the name of the option or variable shows that its value is the path of a URL, as `--url-prefix` does.
fn is_url_path(text: &StringValue) -> bool {
    let (name, value) = match (text.value.split_once('='), text.context) {
        (Some((name, value)), _) if !name.contains([' ', '/']) => (name, value),
        (_, ValueContext::Argument { previous: Some(name) }) if name.starts_with('-') => (name, text.value),
        (_, ValueContext::Named(name)) => (name, text.value),
        _ => return false,
    };
    let mut snake_case = String::new();
    for (previous, character) in " ".chars().chain(name.chars()).zip(name.chars()) {
        snake_case.extend((previous.is_lowercase() && character.is_uppercase()).then_some('_'));
        snake_case.push(character.to_ascii_lowercase());
    }
    // `--database-url` may name a file, so `url` counts only with a word such as `prefix`.
    value.starts_with('/')
        && matches!(
            Vec::from_iter(snake_case.split(['-', '_', '.']))[..],
            [.., "route" | "endpoint" | "slug" | "href"]
                | [
                    ..,
                    "url" | "uri" | "http" | "sse" | "route" | "endpoint",
                    "prefix" | "path" | "base" | "root"
                ]
                | [.., "api", "prefix"]
        )
}

fn is_in_home(path: &str) -> bool {
    let is_windows_home = strip_drive(path)
        .and_then(|rest| rest.trim_start_matches(['/', '\\']).get(..6))
        .is_some_and(|it| it.eq_ignore_ascii_case("Users/") || it.eq_ignore_ascii_case(r"Users\"));
    is_windows_home
        || HOME_PREFIXES.iter().any(|prefix| path.starts_with(prefix))
            && !COMMON_HOMES.iter().any(|prefix| path.starts_with(prefix))
}

/// Returns the only operating system on which `path` is valid.
fn find_path_system(path: &str) -> Option<&'static str> {
    if strip_drive(path).is_some() || is_relative_windows_path(path) {
        return Some("Windows");
    }
    SYSTEM_PREFIXES.into_iter().find(|(prefix, _)| path.starts_with(prefix)).map(|(_, system)| system)
}

/// Returns the rest of `path` after a drive such as `C:\`, or `/C:/` as in a file URL.
fn strip_drive(path: &str) -> Option<&str> {
    let path = path.strip_prefix('/').unwrap_or(path);
    matches!(path.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..]).then(|| &path[3..])
}

fn is_relative_windows_path(path: &str) -> bool {
    [r".\", r"..\", r"${workspaceFolder}\", r"${userHome}\"].iter().any(|prefix| path.starts_with(prefix))
}

/// Whether `value` is the path of a script, such as `dist\index.js`.
fn is_windows_script_path(value: &str) -> bool {
    let is_path_character = |it: char| it.is_alphanumeric() || r"\._-".contains(it);
    is_script(value)
        && value.contains('\\')
        && !value.starts_with('\\')
        && !value.contains(r"\.")
        && value.chars().all(is_path_character)
}

/// Returns the only operating system that has `program`.
fn find_program_system(program: &str) -> Option<&'static str> {
    let extension = program.rsplit_once('.').map_or("", |(_, extension)| extension);
    match get_base_name(program).as_str() {
        _ if ["exe", "cmd", "bat"].iter().any(|it| it.eq_ignore_ascii_case(extension)) => Some("Windows"),
        "python" if program.contains("/Scripts/") || program.contains(r"\Scripts\") => Some("Windows"),
        "cmd" | "powershell" | "wsl" | "py" => Some("Windows"),
        "osascript" | "xcrun" | "open" => Some("macOS"),
        "flatpak" | "flatpak-spawn" | "snap" | "systemd-run" => Some("Linux"),
        _ => None,
    }
}

/// Returns a fix that removes `cmd /c`, or the directory and the extension of a well-known program.
fn create_command_fix(entry: &EntryContext, command: &StringValue) -> Option<(String, Vec<Edit>)> {
    let args: Vec<_> = entry.args.iter().map(|it| it.as_str()).collect::<Option<_>>()?;
    let mut words: Vec<_> = [command.value].iter().chain(&args).map(|it| it.to_string()).collect();
    let needs_cmd = args.iter().any(|it| it.contains(['%', '^', '&', '|', '<', '>']));
    let is_unwrapped = !needs_cmd && strip_cmd_wrapper(&mut words);
    let program = if is_unwrapped { words.remove(0) } else { get_base_name(command.value) };
    let is_known = match is_unwrapped {
        true => is_runner(&program),
        // A relative path, or one in the project, names the project's own copy.
        false => {
            RELOCATABLE_PROGRAMS.contains(&program.as_str())
                && !command.value.starts_with(['.', '$'])
                && entry.get_program() == Some(command.value)
        }
    };
    let context = entry.context;
    let is_available = || matches!(*context.system_cache.find_program(&program, None), ProgramLookup::Found);
    if !is_known || !context.options.portable && !is_available() {
        return None;
    }
    let title = if is_unwrapped { "Remove `cmd /c`".into() } else { format!("Use `{program}`") };
    let args_edit = is_unwrapped.then(|| entry.create_args_edit(words.into_iter().map(Into::into).collect()));
    let command_edit = Edit::Set(context.get_pointer(command.node), program.into());
    Some((title, args_edit.into_iter().chain([command_edit]).collect()))
}

/// Replaces `root` with `variable` if the value, or the part after `--option=`, is a path in `root`.
fn replace_root(text: &StringValue, root: &Path, variable: &str) -> Option<String> {
    let (value, root_text) = (text.value, root.to_str()?);
    let mut starts = std::iter::once(0).chain(value.match_indices('=').map(|(offset, _)| offset + 1));
    starts.find_map(|start| {
        let after = value[start..].strip_prefix(root_text).filter(|_| root.parent().is_some())?;
        let is_whole_path = after.is_empty() || after.starts_with(['/', ':', ',', MAIN_SEPARATOR]);
        is_whole_path.then(|| format!("{}{variable}{after}", &value[..start]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_only_in_shared_file() {
        let mut tester = RuleTester::for_entries(&RULE);
        tester.options.portable = true;
        let absolute =
            serde_json::json!({"command": "srv", "args": [tester.directories.home.join("project")]})
                .to_string();
        let windows_only = r#"{"command": "cmd", "args": ["/c", "srv"]}"#;
        tester.assert_warning(windows_only, "/command");
        tester.run_git(&["init"]);
        tester.write_file("project/.gitignore", ".cursor");
        tester.assert_no_findings(&absolute);
        tester.assert_no_findings(windows_only);
        tester.run_git(&["add", "--force", "."]);
        tester
            .assert_warning(&absolute, "/args/0")
            .assert_unsafe_fix(r#"{"command": "srv", "args": ["${workspaceFolder}"]}"#);
        tester.assert_warning(windows_only, "/command").assert_message_contains("Windows");
        tester
            .assert_warning(r#"{"command": "srv", "args": ["/Users/kim/notes"]}"#, "/args/0")
            .assert_no_fix();
    }

    fn format_entry(line: &str) -> String {
        let words: Vec<_> = line.split(' ').collect();
        serde_json::json!({"command": words[0], "args": words[1..]}).to_string()
    }

    #[test]
    fn reports_paths_and_commands_of_each_system() {
        let tester = RuleTester::for_shared_entries(&RULE);
        for (line, pointer) in [
            ("srv --data=/home/kim/a", "/args/0"),
            ("srv --database-url /home/kim/a.db", "/args/1"),
            ("srv --curl-path /home/kim/curl", "/args/1"),
            ("srv --prefix /home/kim/a", "/args/1"),
            (r"srv d:\users\kim", "/args/0"),
            ("srv sqlite:////Users/kim/a.db", "/args/0"),
            ("srv file:///C:/data", "/args/0"),
            ("docker run -i -v /Users/kim/a:/a image", "/args/3"),
            ("osascript a.scpt", "/command"),
            (".venv/Scripts/python a.py", "/command"),
            ("srv ${env:APPDATA}/a", "/args/0"),
            ("srv ${userHome}/Library/a", "/args/0"),
            ("/Users/kim/.venv/bin/python a.py", "/command"),
            ("cmd /c npx a && srv", "/command"),
        ] {
            tester.assert_warning(&format_entry(line), pointer).assert_no_fix();
        }
        for (line, pointer, expected) in [
            ("cmd /c npx.cmd -y a", "/command", "npx.cmd -y a"),
            ("npx.CMD a", "/command", "npx a"),
            ("/opt/homebrew/bin/uvx a", "/command", "uvx a"),
            (r"node .\dist\a.js", "/args/0", "node ./dist/a.js"),
            (r"node dist\a.js", "/args/0", "node dist/a.js"),
        ] {
            tester.assert_warning(&format_entry(line), pointer).assert_unsafe_fix(&format_entry(expected));
        }
        for line in [
            "srv https://a.dev/home/kim host:/home/kim /usr/share/a ${userHome}/a",
            "docker run -i -v /tmp/a:/home/app/a --mount src=/tmp/a,dst=/root/a -w /home/app image /root/a",
            "ssh host /home/kim/srv",
            "srv --url-prefix /home/page --baseUrlPath=/Users/list --route /Library/a --api-prefix /root/a",
        ] {
            tester.assert_rule_not_triggered(&format_entry(line));
        }
    }
}
