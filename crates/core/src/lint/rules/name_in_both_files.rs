use crate::Scope;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::NameInBothFiles,
    explanation: "The project's entry overrides a global one of the same name, and their fields are never \
        merged. Cursor's desktop app lists both, and may start both (reported).",
    portable: false,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let server = entry.server;
    if server.get_scope() == Scope::Project
        && entry.context.workspace.find_scope_server(Scope::Global, server.get_name(), true).is_some()
    {
        let message = format!(
            "The project entry {} overrides the global one of the same name, though the desktop app may start both (reported). Disable one if that happens.",
            entry.context.quote_redacted(server.get_name())
        );
        report.add_hint(entry.get_name_span(), message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_only_if_both_entries_are_enabled() {
        let tester = RuleTester::for_entries(&RULE);
        tester.write_file(".cursor/mcp.json", r#"{"mcpServers": {"s": {"command": "srv"}}}"#);
        tester.assert_hint(r#"{"command": "npx"}"#, "").assert_no_fix();
        tester.write_file(".cursor/mcp.json", r#"{"disabledMcpServers": {"s": {"command": "srv"}}}"#);
        tester.assert_no_findings(r#"{"command": "npx"}"#);
    }
}
