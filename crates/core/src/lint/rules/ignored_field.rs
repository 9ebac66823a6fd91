use crate::cursor::Transport;
use crate::cursor::timeout::{
    DEFAULT_STARTUP_TIMEOUT, MAX_STARTUP_TIMEOUT, STARTUP_TIMEOUT_FIELD, parse_timeout_seconds,
};
use crate::jsonc::{Member, Node};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::{is_comment_key, normalize_name};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::IgnoredField,
    explanation: "Cursor ignores fields such as `description`, `timeout` and `autoApprove` (reported). \
        They have no effect, and another client may use them. Keys that start with `_`, `//`, `#` or `$` are \
        treated as comments. Cursor's SDK does use `startupTimeoutSec`, a positive number of up to 300, and \
        `enabledTools`, an array of strings.",
    portable: true,
    suppressed_by: RuleSet::new(&[
        RuleId::MisplacedServer,
        RuleId::DuplicateKey,
        RuleId::MisspeltField,
        RuleId::MisplacedSetting,
        RuleId::DisabledField,
        RuleId::Cwd,
    ]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    for member in &entry.unknown_fields {
        if is_comment_key(&member.key)
            || report.is_suppressed(&member.value)
            || entry.config.transport == Transport::Undetermined
        {
            continue;
        }
        match member.key.as_str() {
            STARTUP_TIMEOUT_FIELD => check_startup_timeout(&member.value, report),
            "enabledTools" => check_enabled_tools(&member.value, report),
            _ => report_ignored_field(entry, member, report),
        }
    }
}

fn check_startup_timeout(value: &Node, report: &mut FindingReporter) {
    let (default, maximum) = (DEFAULT_STARTUP_TIMEOUT.as_secs(), MAX_STARTUP_TIMEOUT.as_secs_f64());
    let message = match parse_timeout_seconds(value) {
        None => format!(
            "`{STARTUP_TIMEOUT_FIELD}` is not a positive number, so Cursor's SDK uses the default of {default} seconds."
        ),
        Some(seconds) if seconds > maximum => {
            format!("Cursor's SDK limits `{STARTUP_TIMEOUT_FIELD}` to {maximum} seconds.")
        }
        Some(_) => return,
    };
    report.add_hint(&value.span, message);
}

fn check_enabled_tools(value: &Node, report: &mut FindingReporter) {
    if !value.as_array().is_some_and(|items| items.iter().all(|item| item.as_str().is_some())) {
        report.add_warning(
            &value.span,
            "Cursor's SDK, and probably its CLI, skips this entry unless `enabledTools` is an array of strings (observed).",
        );
    }
}

fn report_ignored_field(entry: &EntryContext, member: &Member, report: &mut FindingReporter) {
    let help = match normalize_name(&member.key).as_str() {
        "autoapprove" | "alwaysallow" | "trust" => {
            "Tools are approved by `mcpAllowlist` in permissions.json."
        }
        "transport" | "transporttype" => "The transport is inferred from `command` or `url`.",
        "timeout" | "startuptimeout" | "startuptimeoutsec" => {
            "Its SDK takes a timeout from `startupTimeoutSec`."
        }
        _ => "The field has no effect.",
    };
    report.add_hint(
        &member.key_span,
        format!("Cursor ignores {} (reported). {help}", entry.context.quote_redacted(&member.key)),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_ignored_fields_as_hints() {
        let tester = RuleTester::for_entries(&RULE);
        tester
            .assert_hint(r#"{"command": "srv", "description": "Put <your notes> here"}"#, "/description")
            .assert_no_fix();
        tester
            .assert_hint(r#"{"command": "srv", "autoApprove": ["a"]}"#, "/autoApprove")
            .assert_message_contains("permissions.json");
        tester.assert_no_findings(r#"{"command": "srv", "_comment": "ours"}"#);
        tester.assert_rule_not_triggered(r#"{"command": "srv", "disabled": true}"#);
    }

    #[test]
    fn validates_sdk_fields() {
        let tester = RuleTester::for_entries(&RULE);
        tester.assert_no_findings(r#"{"command": "srv", "startupTimeoutSec": 120, "enabledTools": ["a"]}"#);
        tester
            .assert_hint(r#"{"command": "srv", "startupTimeoutSec": 900}"#, "/startupTimeoutSec")
            .assert_message_contains("300");
        tester
            .assert_hint(r#"{"command": "srv", "startupTimeoutSec": "90"}"#, "/startupTimeoutSec")
            .assert_message_contains("60");
        tester
            .assert_warning(r#"{"command": "srv", "enabledTools": "a"}"#, "/enabledTools")
            .assert_message_contains("skips this entry");
    }
}
