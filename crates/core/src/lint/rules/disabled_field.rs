use crate::cursor::DISABLED_SERVERS;
use crate::jsonc::{Edit, Member, Pointer};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::normalize_name;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::DisabledField,
    explanation: "Cursor ignores `\"disabled\": true` and `\"enabled\": false` (reported), so the \
        server runs. The fix moves the entry to `disabledMcpServers`, as `mcpdesk disable` does.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let is_disable_flag = |member: &&&Member| match member.value.as_text() {
        Some("true") => matches!(normalize_name(&member.key).as_str(), "disabled" | "disable" | "isdisabled"),
        Some("false") => {
            matches!(
                normalize_name(&member.key).as_str(),
                "enabled" | "enable" | "isenabled" | "active" | "isactive"
            )
        }
        _ => false,
    };
    for member in entry.unknown_fields.iter().filter(is_disable_flag) {
        let key = entry.context.quote_redacted(&member.key);
        let message = format!(
            "Cursor ignores {key} (reported), so this server is still enabled. Disable it, or remove the field."
        );
        let finding = report.add_warning(&member.key_span, message);
        let (name, disabled) =
            (entry.server.get_name(), entry.context.get_root().and_then(|root| root.get(DISABLED_SERVERS)));
        if disabled.is_none_or(|disabled| disabled.as_object().is_some() && disabled.get(name).is_none()) {
            let [removal] = finding.create_removal_edit();
            finding.set_unsafe_fix(
                "Disable the server",
                [
                    removal,
                    Edit::Move(entry.server.get_pointer(), Pointer::from_segments([DISABLED_SERVERS, name])),
                ],
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn fix_disables_server() {
        let tester = RuleTester::for_files(&RULE);
        let disabled = r#"{"mcpServers": {}, "disabledMcpServers": {"s": {"command": "srv"}}}"#;
        tester
            .assert_warning(
                r#"{"mcpServers": {"s": {"command": "srv", "disabled": true}}}"#,
                "/mcpServers/s/disabled",
            )
            .assert_unsafe_fix(disabled);
        tester
            .assert_warning(
                r#"{"mcpServers": {"s": {"command": "srv", "enabled": false}}}"#,
                "/mcpServers/s/enabled",
            )
            .assert_unsafe_fix(disabled);
        (tester.assert_warning(
            r#"{"mcpServers": {"s": {"command": "srv", "disabled": true}}, "disabledMcpServers": {"s": {}}}"#,
            "/mcpServers/s/disabled",
        ))
        .assert_no_fix();
        tester.assert_no_findings(
            r#"{"mcpServers": {"s": {"command": "srv", "disabled": false, "enabled": true}}}"#,
        );
    }
}
