use crate::cursor::launcher_entry::PROGRAM;
use crate::jsonc::Edit;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};
use crate::secrets::launcher::{
    contains_reference, has_private_reference, is_portable_entry, unwrap_entry, wrap_entry,
};

pub const RULE: Rule = Rule {
    id: RuleId::SharedLauncher,
    explanation: "A launcher entry names a program and secrets on one machine, so it fails for everyone \
        else who gets the file from git. A shared file should use `${env:NAME}`, or `mcpdesk` without a \
        path and references by name.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    if entry.is_launched
        && !is_portable_entry(entry.server.get_entry())
        && (entry.context.get_git_status().is_shared() || entry.is_in_shared_project_file())
    {
        let node = entry.server.get_entry();
        let Some(inner) = unwrap_entry(&node.to_value()).filter(|_| !has_private_reference(node)) else {
            let message = "This file is shared, but this entry works only with one person's keychain. On that machine, restore its secrets and move them again, or move the entry to a private file.";
            report.add_warning(entry.get_name_span(), message);
            return;
        };
        let (problem, title, replacement) = match contains_reference(&inner) {
            true => (
                "names one person's installation of mcpdesk",
                "Use `mcpdesk`",
                wrap_entry(&inner, PROGRAM.as_ref()),
            ),
            false => ("needs mcpdesk although it uses no secret", "Remove the launcher", inner),
        };
        report
            .add_warning(entry.get_name_span(), format!("This file is shared, but this entry {problem}."))
            .set_unsafe_fix(title, [Edit::Set(entry.server.get_pointer(), replacement)]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;
    use crate::secrets::SecretId;

    #[test]
    fn reports_only_in_files_not_ignored_by_git() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = r#"{"command": "mcpdesk", "args": ["run", "--", "srv"]}"#;
        tester.create_executable("bin/mcpdesk");
        tester.assert_no_findings(entry);
        tester.run_git(&["init"]);
        tester.assert_warning(entry, "").assert_unsafe_fix(r#"{"command": "srv"}"#);
        let format_entry = |command: &str, id: &SecretId| {
            serde_json::json!({"command": command, "args": ["run", "--", "srv"], "env": {"A": id.to_reference()}}).to_string()
        };
        let (named_id, private_id) = (SecretId::from_name("A"), SecretId::generate_random().unwrap());
        tester
            .assert_warning(&format_entry("/opt/kim/mcpdesk", &named_id), "")
            .assert_unsafe_fix(&format_entry("mcpdesk", &named_id));
        tester.assert_warning(&format_entry("mcpdesk", &private_id), "").assert_no_fix();
        tester.write_file("project/.gitignore", ".cursor");
        tester.assert_no_findings(entry);
    }
}
