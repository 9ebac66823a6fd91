use crate::cursor::{ServerField, Transport, is_blank_value};
use crate::jsonc::Member;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::{find_closest_match, is_comment_key, normalize_name};
use crate::lint::{EntryContext, FindingReporter, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::MisspeltField,
    explanation: "Cursor ignores an unknown field (reported), so `envfile`, `arg` or \
        `Command` does nothing. The same applies to other clients' names, such as `serverUrl`, `httpUrl`, \
        `environment` and `http_headers`.",
    portable: true,
    suppressed_by: RuleSet::new(&[RuleId::MisplacedServer, RuleId::DuplicateKey]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    for member in &entry.unknown_fields {
        let Some(field) = suggest_field_name(member).filter(|_| !report.is_suppressed(&member.value)) else {
            continue;
        };
        let (is_target, present) =
            (matches!(field, ServerField::Command | ServerField::Url), entry.config.get_value(field));
        let is_duplicate = present.is_some_and(|it| it.has_same_value(&member.value));
        if is_duplicate
            || is_target && entry.config.transport != Transport::Undetermined
            || !is_target && is_blank_value(&member.value)
        {
            continue;
        }
        let key = entry.context.quote_redacted(&member.key);
        let severity = if is_target { Severity::Error } else { Severity::Warning };
        let help = if present.is_some() { "Move its value to" } else { "The expected field name is" };
        let finding = report.add_finding(
            severity,
            &member.key_span,
            format!("Cursor ignores {key} (reported). {help} `{field}`."),
        );
        if present.is_none() {
            finding.set_rename_fix(format!("Rename {key} to `{field}`"), field.as_str());
        }
        if is_target {
            report.mark_node_reported(entry.config.node);
        }
    }
}

fn suggest_field_name(member: &Member) -> Option<ServerField> {
    let (is_text, is_object) = (member.value.as_str().is_some(), member.value.as_object().is_some());
    Some(match normalize_name(&member.key).as_str() {
        _ if is_comment_key(&member.key) => return None,
        "serverurl" | "httpurl" | "sseurl" | "baseurl" | "endpoint" | "uri" if is_text => ServerField::Url,
        "cmd" | "executable" | "program" if is_text => ServerField::Command,
        "arguments" | "argv" | "params" | "parameters" if !is_object => ServerField::Args,
        "environment" | "envvars" | "environmentvariables" if is_object => ServerField::Env,
        "dotenv" | "envpath" | "envfilepath" if is_text => ServerField::EnvFile,
        "httpheaders" | "requestheaders" | "customheaders" => ServerField::Headers,
        "oauth" | "oauth2" if is_object => ServerField::Auth,
        "oauth" => return None,
        _ => ServerField::from_key(find_closest_match(
            &member.key,
            &ServerField::ALL.map(ServerField::as_str),
        )?)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_typos_and_other_client_field_names() {
        let tester = RuleTester::for_entries(&RULE);
        tester.assert_error(r#"{"Command": "srv"}"#, "/Command").assert_unsafe_fix(r#"{"command": "srv"}"#);
        tester
            .assert_error(r#"{"serverUrl": "https://a.dev"}"#, "/serverUrl")
            .assert_unsafe_fix(r#"{"url": "https://a.dev"}"#);
        tester
            .assert_warning(r#"{"command": "srv", "agrs": ["a"]}"#, "/agrs")
            .assert_unsafe_fix(r#"{"command": "srv", "args": ["a"]}"#);
        tester
            .assert_warning(r#"{"command": "srv", "env_file": "a"}"#, "/env_file")
            .assert_unsafe_fix(r#"{"command": "srv", "envFile": "a"}"#);
        tester
            .assert_warning(r#"{"command": "srv", "env": {}, "environment": {"A": "1"}}"#, "/environment")
            .assert_no_fix();
        tester.assert_no_findings(
            r#"{"command": "srv", "comment": "x", "tags": ["a"], "_env": {"A": "1"}, "environment": "prod"}"#,
        );
        tester
            .assert_no_findings(r#"{"url": "https://a.dev", "serverUrl": "https://a.dev", "oauth": false}"#);
    }
}
