use crate::cursor::{HTTP_TYPE, SSE_TYPE, STDIO_TYPE, ServerField, Transport, is_blank_value};
use crate::jsonc::Edit;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::CommandAndUrl,
    explanation: "An entry is either a program to start or a URL to call. With both, Cursor starts the \
        command and ignores the URL (reported).",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let (Some(command), Some(url)) = (entry.config.command, entry.config.url) else { return };
    if let Some(empty) = [url, command].into_iter().find(|it| is_blank_value(&it.value)) {
        if entry.config.transport != Transport::Undetermined {
            let message = format!(
                "`{}` is empty, and an entry takes only one of `command` and `url`. Remove it.",
                empty.key
            );
            let finding = report.add_warning(&empty.key_span, message);
            finding.set_cleanup_fix(entry, format!("Remove `{}`", empty.key), finding.create_removal_edit());
        }
        return;
    }
    let finding = report.add_warning(&url.key_span, "With both `command` and `url`, Cursor starts the command and ignores the URL (reported). Remove one of them.");
    match entry.config.declared_type.and_then(|it| it.value.as_str()) {
        Some(STDIO_TYPE) => finding.set_unsafe_fix("Remove `url`", finding.create_removal_edit()),
        Some(HTTP_TYPE | SSE_TYPE) => finding.set_unsafe_fix(
            "Remove the command",
            [ServerField::Command, ServerField::Args].map(|it| Edit::Remove(entry.get_field_pointer(it))),
        ),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn type_determines_removed_field() {
        let tester = RuleTester::for_entries(&RULE);
        tester.assert_warning(r#"{"command": "srv", "url": "https://a.dev"}"#, "/url").assert_no_fix();
        (tester.assert_warning(
            r#"{"type": "http", "command": "srv", "args": [], "url": "https://a.dev"}"#,
            "/url",
        ))
        .assert_unsafe_fix(r#"{"type": "http", "url": "https://a.dev"}"#);
        tester
            .assert_warning(r#"{"command": "srv", "url": ""}"#, "/url")
            .assert_safe_fix(r#"{"command": "srv"}"#);
        tester
            .assert_warning(r#"{"command": "", "url": "https://a.dev"}"#, "/command")
            .assert_unsafe_fix(r#"{"url": "https://a.dev"}"#);
    }
}
