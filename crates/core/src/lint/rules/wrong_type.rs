use crate::cursor::{HTTP_TYPE, SSE_TYPE, STDIO_TYPE, ServerField, TYPES, Transport};
use crate::jsonc::Edit;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::normalize_name;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::WrongType,
    explanation: "`type` may be `stdio`, `http` or `sse`, or be left out. The desktop app ignores it \
        (reported), but Cursor's SDK skips a local server with any type but `stdio` (observed). A remote one with \
        another client's type, such as `streamable-http`, loads (reported).",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some(field) = entry.config.declared_type else { return };
    let raw_text = field.value.as_str().unwrap_or_default();
    let is_known = TYPES.contains(&raw_text);
    let has_both = entry.config.is_local() && entry.config.url.is_some();
    let matches_transport = if entry.config.is_local() {
        raw_text == STDIO_TYPE || has_both
    } else {
        raw_text != STDIO_TYPE || !entry.config.is_remote()
    };
    if is_known && matches_transport {
        return;
    }
    let is_sse = || {
        normalize_name(raw_text) == SSE_TYPE
            || !normalize_name(raw_text).contains(HTTP_TYPE)
                && entry.url.is_some_and(|(_, url)| url.ends_with("/sse"))
    };
    let expected_type = match entry.config.is_local() {
        true => STDIO_TYPE,
        false if is_sse() => SSE_TYPE,
        false => HTTP_TYPE,
    };
    let type_label = match field.value.as_str() {
        Some(text) => format!("the `type` value {}", entry.context.quote_redacted(text)),
        None => "a non-string `type` value".into(),
    };
    if has_both || entry.config.transport == Transport::Undetermined {
        report.add_warning(
            &field.value.span,
            format!("Cursor does not recognise {type_label}. Use `stdio`, `http` or `sse`."),
        );
        return;
    }
    let message = match is_known {
        _ if entry.config.is_local() => {
            format!(
                "Cursor's SDK, and probably its CLI, skips an entry with `command` and {type_label} (observed). Use `stdio`."
            )
        }
        true => format!("The type is `{raw_text}`, but the entry has a URL. Use `{expected_type}`."),
        false => format!(
            "Cursor does not recognise {type_label}, but still loads the entry (reported). Use `{expected_type}`."
        ),
    };
    let finding = report.add_warning(&field.value.span, message);
    finding.set_cleanup_fix(
        entry,
        format!("Change the type to `{expected_type}`"),
        [Edit::Set(entry.get_field_pointer(ServerField::Type), expected_type.into())],
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_unknown_or_mismatched_type() {
        let tester = RuleTester::for_entries(&RULE);
        (tester.assert_warning(r#"{"type": "streamable-http", "url": "https://a.dev"}"#, "/type"))
            .assert_unsafe_fix(r#"{"type": "http", "url": "https://a.dev"}"#);
        tester
            .assert_warning(r#"{"type": "SSE", "url": "https://a.dev"}"#, "/type")
            .assert_unsafe_fix(r#"{"type": "sse", "url": "https://a.dev"}"#);
        tester
            .assert_warning(r#"{"type": "stdio", "url": "https://a.dev/sse"}"#, "/type")
            .assert_unsafe_fix(r#"{"type": "sse", "url": "https://a.dev/sse"}"#);
        tester
            .assert_warning(r#"{"type": "local", "command": "srv"}"#, "/type")
            .assert_safe_fix(r#"{"type": "stdio", "command": "srv"}"#);
        tester
            .assert_warning(r#"{"type": "http", "command": "srv"}"#, "/type")
            .assert_safe_fix(r#"{"type": "stdio", "command": "srv"}"#);
        tester.assert_no_findings(r#"{"type": "sse", "url": "https://a.dev/sse"}"#);
    }
}
