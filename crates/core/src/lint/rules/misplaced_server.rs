use serde_json::json;

use crate::cursor::{DISABLED_SERVERS, SERVERS, ServerConfig, ServerField, Transport};
use crate::jsonc::{Edit, Member, Node, Pointer};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::{
    find_unused_name, is_comment_key, is_root_key, is_server_entry, normalize_name,
};
use crate::lint::{CheckContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::MisplacedServer,
    explanation: "A server is loaded only directly under `mcpServers`, with a name. A brace in the wrong \
        place leaves it beside that key or inside another server, or leaves a server's field among the \
        servers.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Region(check_file),
};

fn check_file(context: &CheckContext, report: &mut FindingReporter) {
    let Some(root) = context.get_root() else { return };
    if context.server_filter.is_none() {
        check_root_members(context, root, report);
    }
    let Some(section) = root.get(SERVERS) else { return };
    let section_config = ServerConfig::new(section);
    let is_nameless =
        [section_config.command, section_config.url].iter().flatten().any(|it| it.value.as_str().is_some())
            && section.members().all(|it| !is_server_entry(&it.value));
    if is_nameless {
        section.members().for_each(|it| report.mark_node_reported(&it.value));
        if context.server_filter.is_none() {
            let message = "This server has no name, so Cursor parses each of its fields as a server. Wrap the fields in an object keyed by the server name.";
            let finding = report.add_error(&(section.span.start..section.span.start + 1), message);
            finding.set_replacement_fix("Give the server a name", json!({"server": section.to_value()}));
        }
        return;
    }
    match context.server_filter {
        Some(server) if server.is_enabled() => check_section_member(context, section, server.member, report),
        Some(_) => {}
        None => section.members().for_each(|member| check_section_member(context, section, member, report)),
    }
}

fn check_root_members(context: &CheckContext, root: &Node, report: &mut FindingReporter) {
    if root.get(SERVERS).is_none() && is_server_entry(root) {
        let message = "The root object is an unnamed server entry, so Cursor finds no servers. Move it into `mcpServers`, keyed by a server name.";
        let finding = report.add_error(&(root.span.start..root.span.start + 1), message);
        let name = root.get("name").and_then(Node::as_str).unwrap_or("server");
        return finding.set_replacement_fix(
            "Put the server under `mcpServers`",
            json!({SERVERS: {name: root.to_value()}}),
        );
    }
    let is_misplaced =
        |it: &&Member| ![SERVERS, DISABLED_SERVERS].contains(&it.key.as_str()) && is_misplaced_server(it);
    for member in root.members().filter(is_misplaced) {
        let message = format!(
            "{} is outside `mcpServers`, so Cursor ignores it. Move it there.",
            context.quote_redacted(&member.key)
        );
        let finding = report.add_error(&member.key_span, message);
        if let Some(edit) = create_move_edit(context, member) {
            finding.set_unsafe_fix("Move the server into `mcpServers`", [edit]);
        }
    }
}

fn check_section_member(
    context: &CheckContext,
    section: &Node,
    member: &Member,
    report: &mut FindingReporter,
) {
    let node = &member.value;
    let has_target = ServerConfig::new(node).get_intended_transport() != Transport::Undetermined;
    if !has_target
        && is_server_field(&member.key)
        && !is_server_entry(node)
        && report_misplaced_field(context, section, member, report)
    {
        return;
    }
    let nested_section =
        (!has_target && is_root_key(&member.key) && node.members().all(|it| it.value.as_object().is_some()))
            .then_some(node)
            .or_else(|| node.get(SERVERS).filter(|it| it.as_object().is_some()));
    if let Some(servers) =
        nested_section.filter(|it| member.key == SERVERS || it.members().any(|it| is_server_entry(&it.value)))
    {
        let span = node
            .as_object()
            .and_then(|it| it.get_member(SERVERS))
            .map_or(&member.key_span, |it| &it.key_span);
        let message = "These server entries are nested one level too deep, so Cursor starts none of them. Move them directly under the outer `mcpServers`.";
        let finding = report.add_error(span, message);
        let wrapper = if node.members().count() == 1 { node } else { servers };
        if let Some(edits) = create_hoist_edits(context, servers, wrapper) {
            finding.set_unsafe_fix("Move the servers up", edits);
        }
        return report.mark_node_reported(node);
    }
    // Fast path: most entries contain only Cursor's fields, so test the value's type first.
    let all_members = node.as_object().map_or(&[][..], |it| it.all_members());
    let is_nested =
        |it: &Member| it.value.as_object().is_some() && !is_server_field(&it.key) && is_misplaced_server(it);
    if !all_members.iter().any(is_nested) {
        return;
    }
    if !has_target && node.members().all(is_nested) {
        let message = format!(
            "{} only wraps other servers, and Cursor does not load nested entries. Move them directly under `mcpServers`.",
            context.quote_redacted(&member.key)
        );
        let finding = report.add_error(&member.key_span, message);
        return create_hoist_edits(context, node, node)
            .into_iter()
            .for_each(|edits| finding.set_unsafe_fix("Move the servers up", edits));
    }
    for inner in node.members().filter(|it| is_nested(it)) {
        let (name, outer) = (context.quote_redacted(&inner.key), context.quote_redacted(&member.key));
        let finding = report.add_error(
            &inner.key_span,
            format!("{name} is nested in {outer}, so Cursor does not start it. Move it directly under `mcpServers`."),
        );
        if let Some(edit) = create_move_edit(context, inner) {
            finding.set_unsafe_fix("Move the server up", [edit]);
        }
    }
}

/// Reports `field` as misplaced after a server's closing brace. Returns false if no server precedes it.
fn report_misplaced_field(
    context: &CheckContext,
    section: &Node,
    field: &Member,
    report: &mut FindingReporter,
) -> bool {
    let before = section.as_object().and_then(|it| {
        it.all_members()[..it.find_key_index(&field.key)?].iter().rfind(|it| !is_server_field(&it.key))
    });
    let Some(owner) = before.filter(|it| is_server_entry(&it.value)) else { return false };
    let (key, name) = (&field.key, context.quote_redacted(&owner.key));
    let finding = report.add_error(
        &field.key_span,
        format!("`{key}` is outside {name}, so Cursor parses it as a server. Move it into {name}."),
    );
    if section.get(&owner.key).is_some_and(|it| is_server_entry(it) && it.get(key).is_none()) {
        let edit = Edit::Move(finding.pointer.clone(), context.get_pointer(&owner.value).join(key));
        finding.set_unsafe_fix(format!("Move `{key}` into {name}"), [edit]);
    }
    true
}

fn is_server_field(key: &str) -> bool {
    ServerField::from_key(key).is_some()
}

/// Whether `member` is a misplaced server entry. Excludes metadata keys, whose values can contain URLs, and
/// other clients' nested settings objects.
fn is_misplaced_server(member: &Member) -> bool {
    const METADATA: [&str; 17] = [
        "transport",
        "config",
        "connection",
        "oauth",
        "environment",
        "author",
        "repository",
        "homepage",
        "license",
        "bugs",
        "metadata",
        "meta",
        "docs",
        "source",
        "healthcheck",
        "install",
        "proxy",
    ];
    is_server_entry(&member.value)
        && !is_comment_key(&member.key)
        && !METADATA.contains(&normalize_name(&member.key).as_str())
}

fn create_move_edit(context: &CheckContext, member: &Member) -> Option<Edit> {
    let name = match context.get_root()?.get(SERVERS) {
        Some(section) => find_unused_name(&member.key, section.as_object().map(|_| section)?)?,
        None => member.key.to_string(),
    };
    Some(Edit::Move(context.get_pointer(&member.value), Pointer::from_segments([SERVERS, &name])))
}

/// Returns edits that move the members of `servers` to `mcpServers` and remove `wrapper` if it becomes empty.
pub fn create_hoist_edits(context: &CheckContext, servers: &Node, wrapper: &Node) -> Option<Vec<Edit>> {
    let (section, document) = (context.get_root()?.get(SERVERS), context.file.as_document()?);
    if section.is_some_and(|it| it.as_object().is_none())
        || servers.as_object()?.iter_shadowed_members().next().is_some()
    {
        return None;
    }
    let emptied =
        if std::ptr::eq(servers, wrapper) || wrapper.members().count() == 1 { wrapper } else { servers };
    let (from, emptied) = (context.get_pointer(servers), context.get_pointer(emptied));
    let (mut edits, mut is_replaced) = (Vec::new(), false);
    for member in servers.members() {
        let to = Pointer::from_segments([SERVERS, &member.key]);
        if to == emptied {
            edits.push(Edit::Put(to, document.extract_fragment(&member.value), None));
            is_replaced = true;
        } else if !section
            .and_then(|it| it.get(&member.key))
            .is_some_and(|existing| existing.has_same_value(&member.value))
        {
            let name =
                section.map_or(Some(member.key.to_string()), |it| find_unused_name(&member.key, it))?;
            if name != member.key && servers.get(&name).is_some() {
                return None;
            }
            edits.push(Edit::Move(from.join(&member.key), Pointer::from_segments([SERVERS, &name])));
        }
    }
    edits.sort_by_key(|edit| matches!(edit, Edit::Put(..)));
    edits.extend((!is_replaced).then_some(Edit::Remove(emptied)));
    Some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    const ONE_SERVER: &str = r#"{"mcpServers": {"a": {"command": "srv"}}}"#;
    const TWO_SERVERS: &str = r#"{"mcpServers": {"a": {"command": "srv"}, "b": {"command": "npx"}}}"#;

    #[test]
    fn reports_server_outside_root_key() {
        let tester = RuleTester::for_files(&RULE);
        tester.assert_error(r#"{"a": {"command": "srv"}}"#, "/a").assert_unsafe_fix(ONE_SERVER);
        tester
            .assert_error(r#"{"mcpServers": {"a": {"command": "srv"}}, "b": {"command": "npx"}}"#, "/b")
            .assert_unsafe_fix(TWO_SERVERS);
        tester
            .assert_error(r#"{"command": "srv"}"#, "")
            .assert_unsafe_fix(r#"{"mcpServers": {"server": {"command": "srv"}}}"#);
        tester.assert_no_findings(
            r#"{"mcpServers": {}, "repository": {"url": "https://example.com"}, "_old": {"command": "srv"}}"#,
        );
    }

    #[test]
    fn reports_nested_servers() {
        let tester = RuleTester::for_files(&RULE);
        tester
            .assert_error(&format!(r#"{{"mcpServers": {TWO_SERVERS}}}"#), "/mcpServers/mcpServers")
            .assert_unsafe_fix(TWO_SERVERS);
        tester
            .assert_error(&format!(r#"{{"mcpServers": {{"a": {ONE_SERVER}}}}}"#), "/mcpServers/a/mcpServers")
            .assert_unsafe_fix(ONE_SERVER);
        tester
            .assert_error(r#"{"mcpServers": {"a": {"a": {"command": "srv"}}}}"#, "/mcpServers/a")
            .assert_unsafe_fix(ONE_SERVER);
        tester
            .assert_error(
                r#"{"mcpServers": {"a": {"command": "srv", "b": {"command": "npx"}}}}"#,
                "/mcpServers/a/b",
            )
            .assert_unsafe_fix(TWO_SERVERS);
        tester.assert_no_findings(r#"{"mcpServers": {"servers": {"command": "srv"}, "env": {"command": "srv", "env": {"url": "x"}}}}"#);
    }

    #[test]
    fn reports_fields_at_server_level() {
        let tester = RuleTester::for_files(&RULE);
        (tester.assert_error(
            r#"{"mcpServers": {"a": {"command": "srv"}, "env": {"A": "1"}}}"#,
            "/mcpServers/env",
        ))
        .assert_unsafe_fix(r#"{"mcpServers": {"a": {"command": "srv", "env": {"A": "1"}}}}"#);
        (tester.assert_error(r#"{"mcpServers": {"command": "srv", "args": ["x"]}}"#, "/mcpServers"))
            .assert_unsafe_fix(r#"{"mcpServers": {"server": {"command": "srv", "args": ["x"]}}}"#);
    }
}
