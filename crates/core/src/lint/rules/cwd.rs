use crate::Scope;
use crate::command_line::program::get_base_name;
use crate::cursor::is_blank_value;
use crate::jsonc::{Member, Node};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::Cwd,
    explanation: "Cursor's desktop app ignores `cwd` (reported): a project's servers start in the \
        project directory, and global ones in the home directory. Only its SDK uses the field (observed). Use full paths, or the program's own option, \
        such as uv's `--directory`.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let is_directory_field = |it: &&&Member| {
        matches!(it.key.as_str(), "cwd" | "workingDirectory" | "workingDir" | "working_directory")
    };
    let Some(member) = entry
        .unknown_fields
        .iter()
        .find(is_directory_field)
        .filter(|it| entry.config.is_local() && !is_blank_value(&it.value))
    else {
        return;
    };
    let (key, directory) = (&member.key, member.value.as_str().unwrap_or_default());
    let (directory_label, spellings) = match entry.server.get_scope() {
        Scope::Project => ("project", ["${workspaceFolder}", "."]),
        Scope::Global => ("home", ["${userHome}", "~"]),
    };
    if spellings.contains(&directory.trim_end_matches(['/', '\\'])) {
        let message = format!(
            "Cursor's desktop app ignores `{key}` (reported), and starts this server in the {directory_label} directory by default. Remove the field."
        );
        let finding = report.add_warning(&member.key_span, message);
        return finding.set_cleanup_fix(entry, format!("Remove `{key}`"), finding.create_removal_edit());
    }
    let message = format!(
        "Cursor's desktop app ignores `{key}` (reported), and starts this server in the {directory_label} directory. Use absolute paths instead."
    );
    let finding = report.add_warning(&member.key_span, message);
    let has_directory = entry.args.iter().filter_map(Node::as_str).any(|it| it.starts_with("--directory"));
    if entry.get_program().is_some_and(|it| get_base_name(it) == "uv")
        && !entry.args.is_empty()
        && !has_directory
        && !directory.is_empty()
    {
        let ([removal], args) = (
            finding.create_removal_edit(),
            [vec!["--directory".into(), directory.into()], entry.get_arg_values()].concat(),
        );
        finding.set_unsafe_fix("Use uv's `--directory`", [entry.create_args_edit(args), removal]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn fixes_redundant_cwd_and_uv_directory() {
        let tester = RuleTester::for_entries(&RULE);
        tester.assert_warning(r#"{"command": "srv", "cwd": "/opt"}"#, "/cwd").assert_no_fix();
        tester
            .assert_warning(r#"{"command": "srv", "cwd": "${workspaceFolder}"}"#, "/cwd")
            .assert_safe_fix(r#"{"command": "srv"}"#);
        (tester.assert_warning(r#"{"command": "uv", "args": ["run", "a"], "cwd": "/opt"}"#, "/cwd"))
            .assert_unsafe_fix(r#"{"command": "uv", "args": ["--directory", "/opt", "run", "a"]}"#);
        tester.assert_no_findings(r#"{"command": "srv", "cwd": null}"#);
    }
}
