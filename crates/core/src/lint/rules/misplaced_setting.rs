use crate::cursor::{CLIENT_ID, CLIENT_SECRET, ServerField, Transport, is_blank_value, variables};
use crate::detection;
use crate::jsonc::{Edit, Member, Node};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::{is_comment_key, is_server_entry, normalize_name};
use crate::lint::{EntryContext, FindingReporter, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::MisplacedSetting,
    explanation: "Cursor passes a server only what is in `args`, `env`, `headers` and `auth` (reported). A variable \
        or a credential directly in the entry is not passed, nor is a target inside `transport`, nor \
        Codex's `bearer_token_env_var` and `env_http_headers`.",
    portable: true,
    suppressed_by: RuleSet::new(&[RuleId::MisplacedServer, RuleId::DuplicateKey, RuleId::MisspeltField]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    for member in entry.unknown_fields.iter().filter(|it| !is_comment_key(&it.key)) {
        if report.is_suppressed(&member.value) {
            continue;
        }
        let Some((destination, edits)) = find_destination(entry, member) else { continue };
        let key = entry.context.quote_redacted(&member.key);
        let is_target = entry.config.transport == Transport::Undetermined;
        let message = format!(
            "Cursor ignores the misplaced field {key} (reported), so its value has no effect. Move it to {destination}."
        );
        let finding = report.add_finding(
            if is_target { Severity::Error } else { Severity::Warning },
            &member.key_span,
            message,
        );
        if let Some(edits) = edits {
            finding.set_unsafe_fix(format!("Move it to {destination}"), edits);
        }
        if is_target {
            report.mark_node_reported(entry.config.node);
        }
    }
}

/// Returns the correct field for `member` and, if they are unambiguous, the edits that move it.
fn find_destination(entry: &EntryContext, member: &Member) -> Option<(&'static str, Option<Vec<Edit>>)> {
    let (key, value) = (member.key.as_str(), &member.value);
    let get_member_pointer = |key: &str| entry.server.get_pointer().join(key);
    let is_key_unused = |field: ServerField, key: &str| {
        entry.config.get_value(field).is_none_or(|it| it.as_object().is_some() && it.get(key).is_none())
    };
    let create_move_edits = |field, to: &str| {
        is_key_unused(field, to)
            .then(|| vec![Edit::Move(get_member_pointer(key), entry.get_field_pointer(field).join(to))])
    };
    let header = |name: &str, text: String| {
        is_key_unused(ServerField::Headers, name)
            .then(|| Edit::Set(entry.get_field_pointer(ServerField::Headers).join(name), text.into()))
    };
    let append_removal =
        |edits: Option<Vec<Edit>>| Some([edits?, vec![Edit::Remove(get_member_pointer(key))]].concat());
    let variable = |node: &Node| {
        node.as_str().filter(|it| variables::is_valid_name(it)).map(variables::format_reference)
    };
    if entry.config.transport == Transport::Undetermined {
        let create_move_edit = |it: &Member| {
            entry
                .config
                .node
                .get(&it.key)
                .is_none()
                .then(|| Edit::Move(get_member_pointer(key).join(&it.key), get_member_pointer(&it.key)))
        };
        return is_server_entry(value)
            .then(|| ("the entry itself", append_removal(value.members().map(create_move_edit).collect())));
    }
    let is_text = value.as_text().is_some() && !is_blank_value(value);
    let is_credential = value.as_str().is_some() && is_text && detection::is_secret_name(key);
    if entry.config.is_local() {
        let is_variable =
            is_text && key.len() > 2 && variables::is_valid_name(key) && !key.contains(char::is_lowercase);
        return (is_variable || is_credential)
            .then(|| ("`env`", create_move_edits(ServerField::Env, key).filter(|_| is_variable)));
    }
    Some(match normalize_name(key).as_str() {
        "bearertokenenvvar" => {
            let edit = variable(value).and_then(|it| header("Authorization", format!("Bearer {it}")));
            ("`headers`", append_removal(edit.map(|edit| vec![edit])))
        }
        "envhttpheaders" if value.members().next().is_some() => (
            "`headers`",
            append_removal(value.members().map(|it| header(&it.key, variable(&it.value)?)).collect()),
        ),
        "clientid" if is_text => ("`auth`", create_move_edits(ServerField::Auth, CLIENT_ID)),
        "clientsecret" if is_text => ("`auth`", create_move_edits(ServerField::Auth, CLIENT_SECRET)),
        "authorization" if is_text => ("`headers`", create_move_edits(ServerField::Headers, "Authorization")),
        _ if is_credential => (
            "`headers`",
            create_move_edits(ServerField::Headers, key)
                .filter(|_| key.starts_with(['x', 'X']) && key.contains('-')),
        ),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn moves_settings_with_unambiguous_destination() {
        let tester = RuleTester::for_entries(&RULE);
        tester
            .assert_warning(r#"{"command": "srv", "MODE": "a"}"#, "/MODE")
            .assert_unsafe_fix(r#"{"command": "srv", "env": {"MODE": "a"}}"#);
        (tester.assert_error(r#"{"transport": {"type": "sse", "url": "https://a.dev"}}"#, "/transport"))
            .assert_unsafe_fix(r#"{"type": "sse", "url": "https://a.dev"}"#);
        (tester.assert_warning(
            r#"{"url": "https://a.dev", "bearer_token_env_var": "SET"}"#,
            "/bearer_token_env_var",
        ))
        .assert_unsafe_fix(r#"{"url": "https://a.dev", "headers": {"Authorization": "Bearer ${env:SET}"}}"#);
        (tester.assert_warning(
            r#"{"url": "https://a.dev", "env_http_headers": {"X-A": "SET"}}"#,
            "/env_http_headers",
        ))
        .assert_unsafe_fix(r#"{"url": "https://a.dev", "headers": {"X-A": "${env:SET}"}}"#);
        tester
            .assert_warning(r#"{"url": "https://a.dev", "apiKey": "${env:SET}"}"#, "/apiKey")
            .assert_no_fix();
        tester.assert_no_findings(r#"{"command": "srv", "transport": "stdio", "requiresToken": true}"#);
    }
}
