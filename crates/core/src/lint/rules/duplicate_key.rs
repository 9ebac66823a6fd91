use std::collections::HashMap;

use crate::cursor::{DISABLED_SERVERS, SERVERS, ServerConfig};
use crate::jsonc::{Edit, Member, Node, Pointer};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::{find_unused_name, is_comment_key};
use crate::lint::{CheckContext, FindingReporter, FixAction};

pub const RULE: Rule = Rule {
    id: RuleId::DuplicateKey,
    explanation: "Of two equal keys in one object, Cursor uses the last (reported). The earlier server, \
        field or `mcpServers` block is silently discarded.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Region(check_file),
};

fn check_file(context: &CheckContext, report: &mut FindingReporter) {
    let Some(root) = context.get_root() else { return };
    match context.server_filter {
        Some(server) if server.is_enabled() => {
            root.get(SERVERS)
                .into_iter()
                .for_each(|it| check_object(context, it, Some(server.get_name()), report));
            check_subtree(context, server.get_entry(), report);
        }
        Some(_) => {}
        None => {
            check_object(context, root, None, report);
            root.get(DISABLED_SERVERS).into_iter().for_each(|it| check_object(context, it, None, report));
            root.get(SERVERS).into_iter().for_each(|it| check_subtree(context, it, report));
        }
    }
}

fn check_subtree(context: &CheckContext, node: &Node, report: &mut FindingReporter) {
    check_object(context, node, None, report);
    node.members()
        .filter(|it| it.value.as_object().is_some())
        .for_each(|it| check_subtree(context, &it.value, report));
}

fn check_object(context: &CheckContext, node: &Node, key_filter: Option<&str>, report: &mut FindingReporter) {
    let Some(object) = node.as_object().filter(|it| it.iter_shadowed_members().next().is_some()) else {
        return;
    };
    let mut earlier: HashMap<&str, Vec<&Member>> = HashMap::new();
    for member in object
        .iter_shadowed_members()
        .filter(|it| key_filter.is_none_or(|key| key == it.key) && !is_comment_key(&it.key))
    {
        earlier.entry(&member.key).or_default().push(member);
    }
    for (last, earlier) in
        object.iter_effective_members().filter_map(|it| Some((it, earlier.get(it.key.as_str())?)))
    {
        let (key, line) =
            (context.quote_redacted(&last.key), context.file.get_line_number(earlier[0].key_span.start));
        let message = format!(
            "{key} is also on line {line}, and Cursor uses only the last occurrence (reported). Remove, merge or rename the duplicate keys."
        );
        let finding = report.add_warning(&last.key_span, message);
        let pointer = finding.pointer.clone();
        let depth = pointer.iter_segments().count();
        let removal = vec![Edit::RemoveShadowed(pointer.clone())];
        if earlier.iter().all(|it| it.value.has_same_value(&last.value)) {
            let server = context.get_root().and_then(|root| {
                root.resolve_pointer(&Pointer::from_segments(pointer.iter_segments().take(2)))
            });
            // Any edit to an entry with a `url` can invalidate the entry's OAuth session.
            let has_url = depth > 2 && server.is_some_and(|it| ServerConfig::new(it).url.is_some());
            finding.set_fix(
                format!("Remove the earlier {key}"),
                if has_url { FixAction::Unsafe(removal) } else { FixAction::Safe(removal) },
            );
        } else if depth == 2 {
            if let Some(name) = find_unused_name(&last.key, node).filter(|_| earlier.len() == 1) {
                finding.set_unsafe_fix(
                    format!("Rename the earlier one to {}", context.quote_redacted(&name)),
                    [Edit::RenameShadowed(pointer, name)],
                );
            }
        } else if earlier.iter().chain([&last]).all(|it| it.value.as_object().is_some()) {
            if let Some(edits) = create_merge_edits(context, &pointer, earlier, &last.value) {
                finding.set_unsafe_fix(format!("Merge them into one {key}"), [edits, removal].concat());
            }
        } else if depth > 1 {
            finding.set_unsafe_fix(format!("Remove the earlier {key}"), removal);
        }
    }
}

/// Returns edits that copy into `last` the members found only in `earlier`, or `None` if values conflict.
fn create_merge_edits(
    context: &CheckContext,
    pointer: &Pointer,
    earlier: &[&Member],
    last: &Node,
) -> Option<Vec<Edit>> {
    let (mut edits, mut copied) = (Vec::new(), HashMap::new());
    for member in earlier.iter().flat_map(|it| it.value.members()) {
        match last.get(&member.key).or(copied.insert(&member.key, &member.value)) {
            Some(existing) if existing.has_same_value(&member.value) => {}
            Some(_) => return None,
            None => edits.push(Edit::Put(
                pointer.join(&member.key),
                context.file.as_document()?.extract_fragment(&member.value),
                None,
            )),
        }
    }
    Some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_duplicate_server_names_and_root_keys() {
        let tester = RuleTester::for_files(&RULE);
        (tester.assert_warning(
            r#"{"mcpServers": {"s": {"command": "srv"}, "s": {"command": "srv"}}}"#,
            "/mcpServers/s",
        ))
        .assert_safe_fix(r#"{"mcpServers": {"s": {"command": "srv"}}}"#);
        (tester.assert_warning(
            r#"{"mcpServers": {"s": {"command": "npx"}, "s": {"command": "srv"}}}"#,
            "/mcpServers/s",
        ))
        .assert_unsafe_fix(r#"{"mcpServers": {"s-2": {"command": "npx"}, "s": {"command": "srv"}}}"#);
        (tester.assert_warning(
            r#"{"mcpServers": {"a": {"command": "npx"}}, "mcpServers": {"b": {"command": "srv"}}}"#,
            "/mcpServers",
        ))
        .assert_unsafe_fix(r#"{"mcpServers": {"a": {"command": "npx"}, "b": {"command": "srv"}}}"#);
        (tester.assert_warning(
            r#"{"mcpServers": {"a": {"command": "npx"}}, "mcpServers": {"a": {"command": "srv"}}}"#,
            "/mcpServers",
        ))
        .assert_no_fix();
        tester.assert_no_findings(r#"{"//": "one", "//": "two"}"#);
    }

    #[test]
    fn reports_duplicate_fields() {
        let tester = RuleTester::for_entries(&RULE);
        (tester.assert_warning(r#"{"command": "srv", "env": {"A": "1"}, "env": {"B": "2"}}"#, "/env"))
            .assert_unsafe_fix(r#"{"command": "srv", "env": {"A": "1", "B": "2"}}"#);
        tester
            .assert_warning(r#"{"command": "srv", "env": {"A": "1", "A": "2"}}"#, "/env/A")
            .assert_unsafe_fix(r#"{"command": "srv", "env": {"A": "2"}}"#);
        tester
            .assert_warning(r#"{"url": "https://a.dev", "url": "https://a.dev"}"#, "/url")
            .assert_unsafe_fix(r#"{"url": "https://a.dev"}"#);
    }
}
