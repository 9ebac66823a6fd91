use serde_json::{Map, Value};

use crate::cursor::{SCOPES, ServerField, is_blank_value};
use crate::jsonc::{Edit, Member, Node};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::splitting::split_arguments;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::FieldType,
    explanation: "`command`, `url` and `envFile` are strings, `args` and `auth.scopes` are arrays, and \
        `env`, `headers` and `auth` are objects. Cursor's desktop app skips an entry with another type \
        (reported), as its SDK does (observed). The other entries still load.",
    portable: true,
    suppressed_by: RuleSet::new(&[RuleId::DuplicateKey, RuleId::NotAServer, RuleId::CommandAndUrl]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let fields = &entry.config;
    let scopes = fields.auth.and_then(|auth| auth.value.as_object()?.get_member(SCOPES));
    let find_mismatch = |field: Option<_>, has_expected_type: fn(&Node) -> bool| {
        field.filter(|it: &&Member| !has_expected_type(&it.value))
    };
    let strings =
        [fields.command, fields.url, fields.env_file].map(|it| find_mismatch(it, |it| it.as_str().is_some()));
    let arrays = [fields.args, scopes].map(|it| find_mismatch(it, |it| it.as_array().is_some()));
    let objects =
        [fields.env, fields.headers, fields.auth].map(|it| find_mismatch(it, |it| it.as_object().is_some()));
    for (mismatches, expected) in
        [(&strings[..], "a string"), (&arrays, "an array of strings"), (&objects, "an object")]
    {
        for field in mismatches.iter().flatten() {
            if !report.is_suppressed(&field.value) {
                report_type_mismatch(entry, field, expected, report);
            }
        }
    }
}

fn report_type_mismatch(entry: &EntryContext, field: &Member, expected: &str, report: &mut FindingReporter) {
    let (key, node) = (field.key.as_str(), &field.value);
    let message =
        format!("`{key}` is {}, and Cursor cannot use it unless it is {expected}.", node.describe_type());
    let finding = report.add_error(&node.span, message);
    let title = format!("Make `{key}` {expected}");
    let value = match (ServerField::from_key(key), node.items()) {
        _ if is_blank_value(node) => {
            return finding.set_unsafe_fix(format!("Remove `{key}`"), finding.create_removal_edit());
        }
        (Some(ServerField::Command), _) => {
            return create_command_edits(entry, node)
                .into_iter()
                .for_each(|edits| finding.set_unsafe_fix("Split it into `command` and `args`", edits));
        }
        (Some(ServerField::Url | ServerField::EnvFile), [only]) => only.as_str().map(Value::from),
        (Some(ServerField::Args), _) => {
            node.as_text().and_then(|line| split_arguments(entry.get_program(), line)).map(Value::from)
        }
        (None, _) if key == SCOPES => {
            node.as_str().map(|it| it.split([' ', ',']).filter(|it| !it.is_empty()).collect())
        }
        (Some(ServerField::Env), _) => convert_to_object(node, '='),
        (Some(ServerField::Headers), _) => convert_to_object(node, ':'),
        _ => None,
    };
    if let Some(value) = value {
        finding.set_replacement_fix(title, value);
    }
}

/// Returns edits that convert OpenCode's array or Zed's `{path, args, env}` to `command` and `args`.
fn create_command_edits(entry: &EntryContext, node: &Node) -> Option<Vec<Edit>> {
    let set = |field, value| Edit::Set(entry.get_field_pointer(field), value);
    if let [program, args @ ..] = node.items() {
        let args: Vec<_> = args.iter().chain(entry.args).map(Node::to_value).collect();
        let is_array = entry.config.args.is_none_or(|it| it.value.as_array().is_some());
        let program = set(ServerField::Command, program.as_str().filter(|_| is_array)?.into());
        return Some(
            [program]
                .into_iter()
                .chain((!args.is_empty()).then(|| set(ServerField::Args, args.into())))
                .collect(),
        );
    }
    node.get("path")?.as_str()?;
    let edits = node.members().map(|it| match it.key.as_str() {
        "path" => Some(set(ServerField::Command, it.value.to_value())),
        key => entry
            .config
            .node
            .get(key)
            .is_none()
            .then(|| Edit::Set(entry.server.get_pointer().join(key), it.value.to_value())),
    });
    edits.collect()
}

/// Converts strings such as `A=1`, or objects such as `{"name": "A", "value": "1"}`, to one object.
fn convert_to_object(node: &Node, separator: char) -> Option<Value> {
    let mut table = Map::new();
    for item in node.as_array().unwrap_or(std::slice::from_ref(node)) {
        let name = item.get("name").or(item.get("key")).and_then(Node::as_str);
        let pairs = match (item.as_str(), name.zip(item.get("value"))) {
            (Some(line), _) => {
                let (name, value) =
                    line.split_once(separator).filter(|(name, _)| !name.trim().contains([' ', '{', '$']))?;
                // If `node` is a single string, a second `=` may belong to another key-value pair.
                if node.as_str().is_some() && value.contains('=') && value.contains([' ', ',', ';', '\n']) {
                    return None;
                }
                vec![(name.trim(), if separator == ':' { value.trim() } else { value }.into())]
            }
            (_, Some((name, value))) => vec![(name, value.to_value())],
            _ => item
                .as_object()
                .filter(|_| name.is_none())?
                .iter_effective_members()
                .map(|it| (it.key.as_str(), it.value.to_value()))
                .collect(),
        };
        for (name, value) in pairs {
            if table.insert(name.into(), value).is_some() {
                return None;
            }
        }
    }
    Some(table.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn converts_command_and_args() {
        let tester = RuleTester::for_entries(&RULE);
        let expected = r#"{"command": "npx", "args": ["-y", "a b"]}"#;
        tester.assert_error(r#"{"command": "npx", "args": "-y 'a b'"}"#, "/args").assert_unsafe_fix(expected);
        tester
            .assert_error(r#"{"command": ["npx", "-y"], "args": ["a b"]}"#, "/command")
            .assert_unsafe_fix(expected);
        tester
            .assert_error(r#"{"command": {"path": "npx", "args": ["-y", "a b"]}}"#, "/command")
            .assert_unsafe_fix(expected);
        tester
            .assert_error(r#"{"command": "npx", "args": null}"#, "/args")
            .assert_unsafe_fix(r#"{"command": "npx"}"#);
        tester.assert_error(r#"{"command": "npx", "args": "a | b"}"#, "/args").assert_no_fix();
        tester.assert_error(r#"{"command": 3}"#, "/command").assert_no_fix();
    }

    #[test]
    fn converts_env_headers_and_scopes() {
        let tester = RuleTester::for_entries(&RULE);
        for env in [r#"["A=b=c"]"#, r#""A=b=c""#, r#"[{"name": "A", "value": "b=c"}]"#, r#"[{"A": "b=c"}]"#] {
            tester
                .assert_error(&format!(r#"{{"command": "srv", "env": {env}}}"#), "/env")
                .assert_unsafe_fix(r#"{"command": "srv", "env": {"A": "b=c"}}"#);
        }
        tester.assert_error(r#"{"command": "srv", "env": "A=1 B=2"}"#, "/env").assert_no_fix();
        (tester.assert_error(r#"{"url": "https://a.dev", "headers": ["X-A: b"]}"#, "/headers"))
            .assert_unsafe_fix(r#"{"url": "https://a.dev", "headers": {"X-A": "b"}}"#);
        (tester.assert_error(
            r#"{"url": "https://a.dev", "auth": {"CLIENT_ID": "a", "scopes": "b, c"}}"#,
            "/auth/scopes",
        ))
        .assert_unsafe_fix(r#"{"url": "https://a.dev", "auth": {"CLIENT_ID": "a", "scopes": ["b", "c"]}}"#);
    }
}
