use serde_json::json;

use crate::command_line::program::{RUNNERS, is_url};
use crate::cursor::{ServerField, Transport, is_blank_value};
use crate::jsonc::{Edit, NodeKind, Pointer};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::{find_unused_name, is_comment_key, is_server_entry};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::NotAServer,
    explanation: "Everything under `mcpServers` must be an object with a `command` or a `url`. Cursor's \
        desktop app skips anything else (reported), as its SDK does (observed), including a comment key such as \
        `\"_comment\"`. The other entries still load.",
    portable: true,
    suppressed_by: RuleSet::new(&[
        RuleId::MisplacedServer,
        RuleId::DuplicateKey,
        RuleId::MisspeltField,
        RuleId::MisplacedSetting,
    ]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let node = entry.config.node;
    if entry.config.transport != Transport::Undetermined || report.is_suppressed(node) {
        return;
    }
    if is_comment_key(entry.server.get_name()) && !is_server_entry(node) {
        let message = "Cursor parses this comment key as an invalid server, and skips it (reported). Move it out of `mcpServers`.";
        let finding = report.add_warning(entry.get_name_span(), message);
        if let Some(key) =
            entry.context.get_root().and_then(|root| find_unused_name(entry.server.get_name(), root))
        {
            finding.set_unsafe_fix(
                "Move the comment key out of `mcpServers`",
                [Edit::Move(entry.server.get_pointer(), Pointer::from_segments([key]))],
            );
        }
    } else if node.as_object().is_none() {
        let message = format!(
            "The entry {} is {}, so Cursor cannot start it. Make it an object with a `command` or a `url`.",
            entry.context.quote_redacted(entry.server.get_name()),
            node.describe_type()
        );
        let finding = report.add_error(entry.get_name_span(), message);
        match (&node.kind, node.items()) {
            (NodeKind::String(url), _) if is_url(url) => finding
                .set_replacement_fix("Make it the server's `url`", json!({(ServerField::Url): url.as_str()})),
            (NodeKind::String(line), _) if line.split(' ').next().is_some_and(|it| RUNNERS.contains(&it)) => {
                finding.set_replacement_fix(
                    "Make it the server's `command`",
                    json!({(ServerField::Command): line.as_str()}),
                )
            }
            (_, [only]) if is_server_entry(only) => {
                finding.set_replacement_fix("Unwrap the entry from the array", only.to_value())
            }
            _ if is_blank_value(node) => {
                finding.set_unsafe_fix("Remove the entry", finding.create_removal_edit())
            }
            _ => {}
        }
    } else if let Some(field) = entry.config.command.or(entry.config.url) {
        report.add_error(
            &field.value.span,
            format!(
                "`{}` is empty, so Cursor cannot start or connect to the server. Set a value.",
                field.key
            ),
        );
    } else {
        report.add_error(
            entry.get_name_span(),
            "This entry has no `command` and no `url`, so Cursor cannot start or connect to the server. Add one.",
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_entry_without_command_or_url() {
        let tester = RuleTester::for_entries(&RULE);
        tester.assert_error(r#"{"args": ["a"]}"#, "").assert_no_fix();
        tester.assert_error(r#"{"command": " "}"#, "/command");
        tester
            .assert_error(r#""https://a.dev/mcp""#, "")
            .assert_unsafe_fix(r#"{"url": "https://a.dev/mcp"}"#);
        tester.assert_error(r#""npx pkg""#, "").assert_unsafe_fix(r#"{"command": "npx pkg"}"#);
        tester.assert_error(r#"[{"command": "srv"}]"#, "").assert_unsafe_fix(r#"{"command": "srv"}"#);
        tester.assert_rule_not_triggered(r#"{"comand": "srv"}"#);
    }

    #[test]
    fn moves_comment_key_out_of_servers() {
        (RuleTester::for_files(&RULE)
            .assert_warning(r#"{"mcpServers": {"_comment": "ours"}}"#, "/mcpServers/_comment"))
        .assert_unsafe_fix(r#"{"mcpServers": {}, "_comment": "ours"}"#);
    }
}
