use crate::lint::commands::container::{ContainerOption, parse_container_run};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::HostMount,
    explanation: "A container in a shared project file mounts a sensitive part of the host. The rule finds \
        the container engine's socket, the root, a system directory, the home directory, the project's \
        parent, and credentials such as `~/.ssh`, also when read-only. The project, named volumes and other \
        directories are not reported. For the root, the home directory or the project's parent, the fix \
        mounts the project instead.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

const SOCKET_MESSAGE: &str = "This gives the container the engine's socket, and with it full control of every teammate's machine. Remove it.";
const SOCKET_NAMES: [&str; 6] =
    ["docker.sock", "docker.sock.raw", "podman.sock", "containerd.sock", "crio.sock", "docker_engine"];
#[rustfmt::skip]
const HOME_VARIABLES: [&str; 10] = [
    "~", "${userhome}", "$home", "${home}", "${env:home}", "${env:userprofile}", "${userprofile}",
    "%userprofile%", "$env:userprofile", "$env:home",
];
const PROJECT_VARIABLES: [&str; 5] = ["${workspacefolder}", "$pwd", "${pwd}", "${env:pwd}", "$()"];
#[rustfmt::skip]
const SYSTEM_DIRECTORIES: [&str; 15] = [
    "etc", "var", "run", "proc", "sys", "dev", "boot", "usr", "bin", "lib", "mnt", "home", "users", "volumes",
    "windows",
];
#[rustfmt::skip]
const CREDENTIAL_NAMES: [&str; 10] = [
    ".ssh", ".aws", ".azure", ".kube", ".gnupg", ".docker", ".netrc", ".npmrc", ".git-credentials", ".cursor",
];

#[derive(Clone, Copy)]
enum MountKind {
    EngineSocket,
    FileSystem,
    SystemDirectory,
    Home,
    ProjectParent,
    Credentials,
}

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    for option in entry.get_commands().iter().filter_map(parse_container_run).flat_map(|run| run.options) {
        let kind = match option.name {
            "--use-api-socket" if option.value != "false" => Some(MountKind::EngineSocket),
            _ => option.get_mount_source().and_then(classify_mount),
        };
        let Some(kind) = kind.filter(|_| entry.is_in_shared_project_file()) else { continue };
        let finding = report.add_warning(&option.word.node.span, format_message(kind));
        // The project cannot replace a socket, credentials or a system directory.
        if matches!(kind, MountKind::FileSystem | MountKind::Home | MountKind::ProjectParent)
            && entry.is_whole_argument(option.word)
            && let Some(value) = replace_mount_source(&option)
        {
            finding.set_replacement_fix("Mount only the project", value);
        }
    }
}

/// Returns `None` if the target repeats the source, because the server then relies on the host's paths.
fn replace_mount_source(option: &ContainerOption) -> Option<String> {
    let (text, source) = (&*option.word.text, option.get_mount_source()?);
    let range = text.substr_range(source)?;
    let is_mirrored = option.value.split([':', ',', '=']).filter(|part| *part == source).count() > 1;
    (!is_mirrored).then(|| [&text[..range.start], "${workspaceFolder}", &text[range.end..]].concat())
}

fn format_message(kind: MountKind) -> String {
    let subject = match kind {
        MountKind::EngineSocket => return SOCKET_MESSAGE.into(),
        MountKind::FileSystem => "each teammate's whole file system",
        MountKind::SystemDirectory => "a system directory of each teammate's machine",
        MountKind::Home => "a home directory",
        MountKind::ProjectParent => "the project's parent directory",
        MountKind::Credentials => "each teammate's credentials",
    };
    format!(
        "This mounts {subject} into the container. Mount only what the server needs, such as `${{workspaceFolder}}`."
    )
}

fn classify_mount(source: &str) -> Option<MountKind> {
    let path = source.to_lowercase().replace('\\', "/").replace("${/}", "/").replace("${pathseparator}", "/");
    let (base, rest) = path.split_once('/').unwrap_or((&path, ""));
    let (mut segments, mut leaves_base) = (Vec::new(), base == "..");
    for segment in rest.split('/').filter(|it| !matches!(*it, "" | ".")) {
        match segment {
            ".." => leaves_base |= segments.pop().is_none(),
            _ => segments.push(segment),
        }
    }
    if segments.last().is_some_and(|name| SOCKET_NAMES.contains(name)) {
        return Some(MountKind::EngineSocket);
    }
    if matches!(base.as_bytes(), [_, b':']) {
        classify_absolute_path(&segments)
    } else if base.is_empty() && !path.is_empty() {
        classify_absolute_path(strip_root_alias(&segments))
    } else if HOME_VARIABLES.contains(&base) {
        classify_home_path(if leaves_base { &[] } else { &segments })
    } else {
        let is_project = matches!(base, "." | "..") || PROJECT_VARIABLES.contains(&base);
        (is_project && leaves_base && segments.is_empty()).then_some(MountKind::ProjectParent)
    }
}

/// Removes a drive of WSL or Git Bash, or the prefix that macOS and Docker Desktop give the root.
fn strip_root_alias<'s, 't>(segments: &'s [&'t str]) -> &'s [&'t str] {
    match segments {
        ["mnt", drive, rest @ ..] | [drive, rest @ ..] if drive.len() == 1 => rest,
        ["private" | "host_mnt", rest @ ..] => rest,
        _ => segments,
    }
}

fn classify_absolute_path(segments: &[&str]) -> Option<MountKind> {
    match segments {
        [] => Some(MountKind::FileSystem),
        ["home" | "users", _, rest @ ..] | ["root", rest @ ..] => classify_home_path(rest),
        [name] if SYSTEM_DIRECTORIES.contains(name) => Some(MountKind::SystemDirectory),
        ["var", "run" | "lib"] | ["var", "lib", "docker", ..] | ["proc", ..] | ["run", "user", _] => {
            Some(MountKind::SystemDirectory)
        }
        ["etc", "shadow" | "sudoers" | "ssh", ..] => Some(MountKind::Credentials),
        _ => None,
    }
}

/// `segments` is relative to a home directory.
fn classify_home_path(segments: &[&str]) -> Option<MountKind> {
    match segments {
        [] => Some(MountKind::Home),
        [".config"] | [".config", "gcloud" | "gh", ..] => Some(MountKind::Credentials),
        [name, ..] => CREDENTIAL_NAMES.contains(name).then_some(MountKind::Credentials),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lint::test_support::RuleTester;

    fn format_entry(options: &str) -> String {
        let args: Vec<_> = ["run", "-i"].into_iter().chain(options.split(' ')).chain(["image"]).collect();
        json!({"command": "docker", "args": args}).to_string()
    }

    #[test]
    fn reports_sensitive_sources_in_each_form() {
        let tester = RuleTester::for_shared_entries(&RULE);
        for (options, expected) in [
            ("-v /:/host", "whole file system"),
            ("-v/tmp/..:/host:ro", "whole file system"),
            (r"--volume=C:\:/host", "whole file system"),
            ("-tv /etc/:/a", "system directory"),
            ("-v=//var/run/docker.sock:/a", "socket"),
            ("--use-api-socket", "socket"),
            ("--mount type=bind,src=${userHome},dst=/a", "home directory"),
            ("--mount=source=/Users/kim,target=/a,type=bind", "home directory"),
            ("-v ${env:HOME}/.ssh:/a:ro", "credentials"),
            ("-v ${workspaceFolder}/..:/a", "parent"),
        ] {
            let pointer = format!("/args/{}", options.split(' ').count() + 1);
            tester.assert_warning(&format_entry(options), &pointer).assert_message_contains(expected);
        }
        tester.assert_rule_not_triggered(&format_entry(
            "-v ${workspaceFolder}:/root -v etc:/etc -v /etc -v /etc/localtime:/a:ro -v ~/notes:/a -v .:/a -v D:/x:/a",
        ));
    }

    #[test]
    fn fix_replaces_broad_source_with_project() {
        let tester = RuleTester::for_shared_entries(&RULE);
        for (options, expected) in [
            ("-v /:/host:ro", "-v ${workspaceFolder}:/host:ro"),
            ("--mount type=bind,src=${userHome},dst=/a", "--mount type=bind,src=${workspaceFolder},dst=/a"),
        ] {
            tester
                .assert_warning(&format_entry(options), "/args/3")
                .assert_unsafe_fix(&format_entry(expected));
        }
        for options in ["-v /home/kim:/home/kim", "-v ~/.aws:/a", "-v /run/docker.sock:/a"] {
            tester.assert_warning(&format_entry(options), "/args/3").assert_no_fix();
        }
    }
}
