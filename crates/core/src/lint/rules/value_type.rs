use crate::cursor::{CLIENT_ID, CLIENT_SECRET, SCOPES, ServerField};
use crate::jsonc::{Edit, Node, NodeKind};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::ValueType,
    explanation: "The values in `args`, `env`, `headers` and `auth` are strings. Cursor's desktop app accepts \
        a number or a boolean (reported), but its SDK, and probably its command line, skips \
        that entry (observed).",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    for field in [ServerField::Args, ServerField::Env, ServerField::Headers, ServerField::Auth] {
        let Some(node) = entry.config.get_value(field) else { continue };
        let mut check = |value: &Node| {
            if value.as_str().is_none() {
                report_non_string_value(entry, field, value, report);
            }
        };
        match field {
            ServerField::Args => node.items().iter().for_each(check),
            ServerField::Auth => {
                [CLIENT_ID, CLIENT_SECRET].into_iter().filter_map(|it| node.get(it)).for_each(&mut check);
                node.get(SCOPES).into_iter().flat_map(Node::items).for_each(check);
            }
            _ => node.members().for_each(|it| check(&it.value)),
        }
    }
}

fn report_non_string_value(
    entry: &EntryContext,
    field: ServerField,
    node: &Node,
    report: &mut FindingReporter,
) {
    let kind = node.describe_type();
    if let Some(text) = node.as_text() {
        let message = format!(
            "Cursor's SDK, and probably its CLI, skips an entry with {kind} in `{field}` (observed). Convert the value to a string."
        );
        let finding = report.add_warning(&node.span, message);
        let edits = [Edit::Set(finding.pointer.clone(), text.into())];
        return match is_round_trip_safe(text) {
            true => finding.set_cleanup_fix(entry, "Put the value in quotes", edits),
            false => finding.set_unsafe_fix("Put the value in quotes", edits),
        };
    }
    let finding = report.add_error(&node.span, format!("This value is {kind}, and Cursor accepts only strings in `{field}`. Make it a string, or remove it."));
    let is_only_argument = entry.args.len() == 1 && field == ServerField::Args;
    match &node.kind {
        NodeKind::Null => finding.set_unsafe_fix("Remove the value", finding.create_removal_edit()),
        NodeKind::Array(_) if is_only_argument && !entry.is_launched => finding.set_unsafe_fix(
            "Flatten the nested array",
            [Edit::Set(entry.get_field_pointer(ServerField::Args), node.to_value())],
        ),
        NodeKind::Object(_) if field != ServerField::Auth => {
            finding.set_replacement_fix("Write it as a JSON string", node.to_value().to_string())
        }
        _ => {}
    }
}

/// Whether JavaScript serializes the value back to `text`, unlike `1.10` or a 20-digit number.
fn is_round_trip_safe(text: &str) -> bool {
    matches!(text, "true" | "false" | "0")
        || text.parse::<f64>().is_ok_and(|it| (1e-6..1e15).contains(&it.abs()) && it.to_string() == text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn fix_is_safe_only_if_value_is_unchanged() {
        let tester = RuleTester::for_entries(&RULE);
        tester
            .assert_warning(r#"{"command": "srv", "env": {"A": 3000}}"#, "/env/A")
            .assert_safe_fix(r#"{"command": "srv", "env": {"A": "3000"}}"#);
        tester
            .assert_warning(r#"{"command": "srv", "args": [true]}"#, "/args/0")
            .assert_safe_fix(r#"{"command": "srv", "args": ["true"]}"#);
        tester
            .assert_warning(r#"{"command": "srv", "args": [3.10]}"#, "/args/0")
            .assert_unsafe_fix(r#"{"command": "srv", "args": ["3.10"]}"#);
        (tester.assert_warning(r#"{"url": "https://a.dev", "headers": {"A": 1}}"#, "/headers/A"))
            .assert_unsafe_fix(r#"{"url": "https://a.dev", "headers": {"A": "1"}}"#);
    }

    #[test]
    fn reports_null_object_and_array_values() {
        let tester = RuleTester::for_entries(&RULE);
        tester
            .assert_error(r#"{"command": "srv", "env": {"A": null}}"#, "/env/A")
            .assert_unsafe_fix(r#"{"command": "srv", "env": {}}"#);
        tester
            .assert_error(r#"{"command": "srv", "env": {"A": {"b": 1}}}"#, "/env/A")
            .assert_unsafe_fix(r#"{"command": "srv", "env": {"A": "{\"b\":1}"}}"#);
        tester
            .assert_error(r#"{"command": "srv", "args": [["a", "b"]]}"#, "/args/0")
            .assert_unsafe_fix(r#"{"command": "srv", "args": ["a", "b"]}"#);
        tester.assert_error(r#"{"command": "srv", "env": {"A": ["b"]}}"#, "/env/A").assert_no_fix();
    }
}
