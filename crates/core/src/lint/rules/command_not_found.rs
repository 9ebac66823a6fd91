use std::path::Path;

use serde_json::Value;

use crate::Scope;
use crate::command_line::program::{is_absolute_path, strip_cmd_wrapper};
use crate::cursor::{ServerField, split_command};
use crate::jsonc::{Edit, Node};
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::system_cache::{ProgramLocation, ProgramLookup, read_local_metadata};
use crate::lint::{EntryContext, FindingReporter};
use crate::secrets::find_references;

pub const RULE: Rule = Rule {
    id: RuleId::CommandNotFound,
    explanation: "`command` must be on Cursor's PATH, or be a path to a program. Started from the desktop, \
        Cursor takes PATH from your login shell (reported), without what a terminal adds later, such as \
        an activated virtual environment. The fix writes the full path.",
    portable: false,
    suppressed_by: STRING_RULES.with_rules(&[
        RuleId::InvalidUrl,
        RuleId::ShellSyntax,
        RuleId::CommandSpaces,
        RuleId::TemporaryPath,
    ]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let (Some((node, command)), Some(raw_text)) = (entry.command, entry.get_program()) else { return };
    let (context, resolver) = (entry.context, entry.context.resolver);
    let expanded = resolver.expand_variables(raw_text);
    if report.is_suppressed(node) || expanded.contains("${") || find_references(&expanded).next().is_some() {
        return;
    }
    let first = if entry.is_command_split() {
        split_command(&expanded).next().unwrap_or_default()
    } else {
        &expanded
    };
    let program = resolver.expand_tilde(first.into());
    let found = context.system_cache.find_program(&program, entry.config.get_path_variable());
    let (path, location) = match &*found {
        ProgramLookup::Found => return,
        ProgramLookup::Missing => {
            return report_missing_program(
                entry,
                node,
                raw_text,
                &program,
                first.len() < expanded.len(),
                report,
            );
        }
        ProgramLookup::OutsidePath(path, location) => (path, location),
    };
    let location_text = match location {
        ProgramLocation::ActivatedEnvironment => "in an environment that this terminal activated",
        ProgramLocation::ProcessPath => "on the PATH that mcpdesk was started with",
        ProgramLocation::InstallDirectory => "in a directory that is not on PATH",
    };
    let (name, short) = (
        context.quote_redacted(raw_text),
        context.quote_redacted(&context.workspace.format_short_path(path)),
    );
    let finding = report.add_warning(
        &node.span,
        format!(
            "{name} was found only at {short}, {location_text}, so Cursor may not find it. Use its full path."
        ),
    );
    let full = format_portable_path(entry, path);
    let mut words: Vec<_> = if entry.is_command_split() {
        split_command(command).map(String::from).collect()
    } else {
        vec![String::new()]
    };
    if raw_text == program
        && (words.len() > 1 || !entry.is_command_split() || !path.to_string_lossy().contains(' '))
    {
        words[0] = full;
        finding.set_unsafe_fix("Use the full path", entry.create_command_edits(words));
    }
}

fn report_missing_program(
    entry: &EntryContext,
    node: &Node,
    raw_text: &str,
    program: &str,
    was_split: bool,
    report: &mut FindingReporter,
) {
    let (context, name) = (entry.context, entry.context.quote_redacted(raw_text));
    let directory_label = if entry.server.get_scope() == Scope::Global { "home" } else { "project" };
    let on_disk = program
        .contains(['/', '\\'])
        .then(|| read_local_metadata(&context.resolver.get_working_directory().join(program)))
        .flatten();
    let message = match on_disk {
        _ if was_split => format!(
            "{name} contains a space after variable expansion, and without `args` Cursor splits it there (reported). Add an argument to `args`."
        ),
        Some(Ok(found)) if found.is_dir() => {
            format!("{name} is a directory, so Cursor cannot start it. Set `command` to an executable.")
        }
        Some(Ok(_)) => format!(
            "{name} is not executable, so Cursor cannot start it. Set its execute permission, or run it with its interpreter."
        ),
        Some(Err(_)) if !is_absolute_path(program) => format!(
            "{name} does not exist in the {directory_label} directory, the server's working directory. Correct the path."
        ),
        Some(Err(_)) => {
            format!("{name} does not exist on this machine, so Cursor cannot start it. Correct the path.")
        }
        None if !cfg!(windows) && program == "wsl" => format!(
            "{name} exists only on Windows. Cursor already runs this entry outside Windows, so set `command` to the program itself."
        ),
        None if entry.config.get_path_variable().is_some() => format!(
            "{name} is not on the PATH that this entry's `env` sets, so Cursor cannot start it. Add its directory to `env.PATH`, or use its full path."
        ),
        None => format!(
            "{name} is not on PATH, so Cursor cannot start it. Install {}, or use its full path.",
            get_package_name(program)
        ),
    };
    let finding = report.add_warning(&node.span, message);
    let line = std::iter::once(Some(raw_text)).chain(entry.args.iter().map(Node::as_str));
    let mut words: Vec<String> =
        line.map(|it| it.map(String::from)).collect::<Option<_>>().unwrap_or_default();
    if !cfg!(windows) && !entry.is_launched && !words.is_empty() && strip_cmd_wrapper(&mut words) {
        finding.message =
            "`cmd` exists only on Windows, so Cursor cannot start this server here. Set `command` to the program itself."
                .into();
        let command = Edit::Set(entry.get_field_pointer(ServerField::Command), words.remove(0).into());
        finding.set_unsafe_fix(
            "Remove `cmd /c`",
            [command, entry.create_args_edit(words.into_iter().map(Value::from).collect())],
        );
    }
}

fn get_package_name(program: &str) -> &'static str {
    match program {
        "npx" | "npm" | "node" => "Node.js",
        "uvx" => "uv",
        "bunx" => "Bun",
        _ => "it",
    }
}

/// Formats `path` with `${workspaceFolder}` or `${userHome}` in a project file, which other users may share.
fn format_portable_path(entry: &EntryContext, path: &Path) -> String {
    let directories = &entry.context.workspace.user.directories;
    let project = entry
        .server
        .file
        .project
        .as_ref()
        .map(|it| &it.root)
        .filter(|_| entry.server.get_scope() == Scope::Project);
    let roots = project.map(|project| [("${workspaceFolder}", project), ("${userHome}", &directories.home)]);
    let inside = roots
        .into_iter()
        .flatten()
        .find_map(|(variable, root)| Some(Path::new(variable).join(path.strip_prefix(root).ok()?)));
    inside.as_deref().unwrap_or(path).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[cfg(unix)]
    #[test]
    fn reports_wsl_outside_windows() {
        RuleTester::for_entries(&RULE)
            .assert_warning(r#"{"command": "wsl", "args": ["srv"]}"#, "/command")
            .assert_message_contains("only on Windows");
    }

    #[test]
    fn reports_lookup_failure_cause() {
        let tester = RuleTester::for_entries(&RULE);
        tester
            .assert_warning(r#"{"command": "no-such-server"}"#, "/command")
            .assert_message_contains("not on PATH")
            .assert_no_fix();
        tester
            .assert_warning(r#"{"command": "./srv"}"#, "/command")
            .assert_message_contains("project directory");
        tester.assert_warning(r#"{"command": "~/bin"}"#, "/command").assert_message_contains("a directory");
        tester
            .assert_warning(r#"{"command": "srv", "env": {"PATH": "/none"}}"#, "/command")
            .assert_message_contains("this entry's `env`");
        tester.assert_no_findings(r#"{"command": "~/bin/srv"}"#);
        tester.assert_no_findings(r#"{"command": "srv a"}"#);
    }

    #[cfg(unix)]
    #[test]
    fn fix_writes_absolute_path() {
        let mut tester = RuleTester::for_entries(&RULE);
        tester.create_executable(".local/bin/installed");
        (tester.assert_warning(r#"{"command": "installed a"}"#, "/command"))
            .assert_unsafe_fix(r#"{"command": "${userHome}/.local/bin/installed", "args": ["a"]}"#);
        tester
            .assert_warning(r#"{"command": "git"}"#, "/command")
            .assert_message_contains("mcpdesk was started with");
        tester
            .assert_warning(r#"{"command": "cmd", "args": ["/c", "npx", "a"]}"#, "/command")
            .assert_unsafe_fix(r#"{"command": "npx", "args": ["a"]}"#);

        let directory = tester.create_executable("project/env/bin/local").with_file_name("");
        tester.create_executable("project/env/bin/srv");
        tester.variables[0].1.insert_str(0, &format!("{}:", directory.display()));
        tester.assert_no_findings(r#"{"command": "local"}"#);
        tester.variables.push(("VIRTUAL_ENV".into(), directory.with_file_name("").display().to_string()));
        tester
            .assert_warning(r#"{"command": "local"}"#, "/command")
            .assert_message_contains("activated")
            .assert_unsafe_fix(r#"{"command": "${workspaceFolder}/env/bin/local"}"#);
        tester.assert_no_findings(r#"{"command": "srv"}"#);
    }
}
