use serde_json::{Map, Value, json};

use super::misplaced_server::create_hoist_edits;
use crate::cursor::{DISABLED_SERVERS, SERVERS, is_blank_value};
use crate::jsonc::{Member, Node};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::{find_closest_match, is_comment_key, is_root_key, is_server_entry};
use crate::lint::{CheckContext, FindingReporter, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::RootKey,
    explanation: "Cursor reads servers only from an object under `mcpServers`, spelt exactly so. Other \
        clients use `servers`, `mcp_servers`, `context_servers` or `mcp`, and a snippet that is pasted \
        whole nests the key twice.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::File(check_file),
};

fn check_file(context: &CheckContext, report: &mut FindingReporter) {
    let Some(root) = context.get_root() else {
        if context.file.exists() && context.file.as_document().is_some() {
            report.add_hint(
                &(0..0),
                "The file is empty, so Cursor finds no servers in it. Add one, or delete the file.",
            );
        }
        return;
    };
    if root.as_object().is_none() {
        let message = format!(
            "The root value is {}, so Cursor finds no servers. Expected an object with an `mcpServers` key.",
            root.describe_type()
        );
        let finding = report.add_error(&(root.span.start..root.span.start + 1), message);
        match root.items() {
            [only] if only.get(SERVERS).is_some() => {
                finding.set_replacement_fix("Unwrap the object from the array", only.to_value())
            }
            _ => index_servers_by_name(root).into_iter().for_each(|it| {
                finding.set_replacement_fix("Put the servers under `mcpServers`", json!({SERVERS: it}))
            }),
        }
        return;
    }
    // If no known root key exists, treat any key that contains only servers as the intended root key.
    let lacks_root_key = !is_server_entry(root) && !root.members().any(|it| is_root_key(&it.key));
    let contains_only_servers =
        |node: &Node| node.members().next().is_some() && node.members().all(|it| is_server_entry(&it.value));
    for member in root.members() {
        let may_be_root_key = is_root_key(&member.key)
            || lacks_root_key && !is_comment_key(&member.key) && contains_only_servers(&member.value);
        match member.key.as_str() {
            SERVERS | DISABLED_SERVERS => check_section(member, report),
            _ if may_be_root_key && !is_server_entry(&member.value) => {
                check_unknown_root_key(context, root, member, report)
            }
            _ => {}
        }
    }
}

fn check_section(section: &Member, report: &mut FindingReporter) {
    if section.value.as_object().is_some() {
        return;
    }
    let is_empty = is_blank_value(&section.value);
    let severity =
        if is_empty || section.key == DISABLED_SERVERS { Severity::Warning } else { Severity::Error };
    let (key, kind) = (&section.key, section.value.describe_type());
    let message =
        format!("`{key}` is {kind}, so it defines no servers. Expected an object keyed by server name.");
    let finding = report.add_finding(severity, &section.key_span, message);
    if let Some(servers) = index_servers_by_name(&section.value).or(is_empty.then(Map::new)) {
        finding.set_replacement_fix(format!("Make `{key}` an object"), servers);
    }
}

fn check_unknown_root_key(
    context: &CheckContext,
    root: &Node,
    member: &Member,
    report: &mut FindingReporter,
) {
    let nested = member.value.members().find(|it| is_root_key(&it.key) && !is_server_entry(&it.value));
    let servers = nested.map_or(&member.value, |it| &it.value);
    let contains_servers = servers.members().map(|it| &it.value).chain(servers.items()).any(is_server_entry);
    let cursor_section = root.get(SERVERS);
    if !contains_servers
        && (cursor_section.is_some() || find_closest_match(&member.key, &[SERVERS]).is_none())
    {
        return;
    }
    let key = context.quote_redacted(&member.key);
    // Two clients may share one file, with the same servers under both root keys.
    if servers.as_object().is_some()
        && servers
            .members()
            .all(|it| cursor_section.is_some_and(|cursor_section| cursor_section.get(&it.key).is_some()))
        && cursor_section.is_some()
    {
        report.add_hint(
            &member.key_span,
            format!("Cursor ignores {key} and uses the servers of the same names in `mcpServers`."),
        );
        return;
    }
    let message = format!(
        "Cursor reads servers only from `mcpServers`, so it ignores those in {key}. Move them to `mcpServers`."
    );
    let finding = report.add_error(&member.key_span, message);
    if cursor_section.is_none() && nested.is_none() {
        finding.set_rename_fix(format!("Rename {key} to `mcpServers`"), SERVERS);
    } else if let Some(edits) = create_hoist_edits(context, servers, &member.value) {
        finding.set_unsafe_fix("Move the servers to `mcpServers`", edits);
    }
}

/// Converts `list` to an object keyed by server name. Returns `None` if a name is missing or duplicated.
fn index_servers_by_name(list: &Node) -> Option<Map<String, Value>> {
    let mut servers = Map::new();
    for item in list.as_array().filter(|items| !items.is_empty())? {
        let Value::Object(mut fields) = item.to_value() else { return None };
        let named = match is_server_entry(item) {
            true => Map::from_iter([(fields.shift_remove("name")?.as_str()?.to_owned(), fields.into())]),
            false => item.members().all(|it| is_server_entry(&it.value)).then_some(fields)?,
        };
        for (name, entry) in named {
            if servers.insert(name, entry).is_some() {
                return None;
            }
        }
    }
    Some(servers)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    const VALID_CONFIG: &str = r#"{"mcpServers": {"s": {"command": "srv"}}}"#;

    #[test]
    fn reports_alternative_root_keys() {
        let tester = RuleTester::for_files(&RULE);
        for key in [
            "servers",
            "mcpservers",
            "mcp_servers",
            "mcpServer",
            "MCPServers",
            "context_servers",
            "mcp",
            "providers",
        ] {
            tester
                .assert_error(&VALID_CONFIG.replace("mcpServers", key), &format!("/{key}"))
                .assert_unsafe_fix(VALID_CONFIG);
        }
        tester
            .assert_error(r#"{"mcp": {"servers": {"s": {"command": "srv"}}}}"#, "/mcp")
            .assert_unsafe_fix(VALID_CONFIG);
        tester
            .assert_error(r#"{"mcpServers": {}, "servers": {"s": {"command": "srv"}}}"#, "/servers")
            .assert_unsafe_fix(VALID_CONFIG);
        tester.assert_hint(
            r#"{"mcpServers": {"s": {"command": "srv"}}, "servers": {"s": {"command": "srv"}}}"#,
            "/servers",
        );
        tester.assert_no_findings(r#"{"inputs": [{"id": "a", "type": "command", "command": "ask"}]}"#);
        tester.assert_no_findings(
            r#"{"$schema": "x", "inputs": [], "servers": {}, "_servers": {"s": {"command": "srv"}}}"#,
        );
    }

    #[test]
    fn reports_non_object_root_and_section() {
        let tester = RuleTester::for_files(&RULE);
        tester
            .assert_error(r#"{"mcpServers": [{"name": "s", "command": "srv"}]}"#, "/mcpServers")
            .assert_unsafe_fix(VALID_CONFIG);
        tester
            .assert_error(r#"{"mcpServers": [{"s": {"command": "srv"}}]}"#, "/mcpServers")
            .assert_unsafe_fix(VALID_CONFIG);
        tester.assert_error(r#"{"mcpServers": [{"command": "srv"}]}"#, "/mcpServers").assert_no_fix();
        tester
            .assert_warning(r#"{"mcpServers": []}"#, "/mcpServers")
            .assert_unsafe_fix(r#"{"mcpServers": {}}"#);
        tester.assert_error(&format!("[{VALID_CONFIG}]"), "").assert_unsafe_fix(VALID_CONFIG);
        tester.assert_error("3", "").assert_no_fix();
        tester.assert_hint("", "").assert_message_contains("empty");
    }
}
