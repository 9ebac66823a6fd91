use crate::cursor::{AUTH_FIELDS, CLIENT_ID, is_blank_value};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::{find_closest_match, is_comment_key};
use crate::lint::{EntryContext, FindingReporter, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::Auth,
    explanation: "`auth` is a registered OAuth client: `CLIENT_ID`, and optionally `CLIENT_SECRET` and \
        `scopes`, spelt exactly so. A static token belongs in `headers`, though Cursor ignores an \
        `Authorization` header when the server offers OAuth (reported).",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some(auth) =
        entry.config.auth.filter(|it| entry.config.is_remote() && it.value.as_object().is_some())
    else {
        return;
    };
    let mut has_id = auth.value.get(CLIENT_ID).is_some();
    for member in
        auth.value.members().filter(|it| !AUTH_FIELDS.contains(&it.key.as_str()) && !is_comment_key(&it.key))
    {
        let key = entry.context.quote_redacted(&member.key);
        let Some(field) =
            find_closest_match(&member.key, &AUTH_FIELDS).filter(|it| auth.value.get(it).is_none())
        else {
            report.add_hint(
                &member.key_span,
                format!(
                    "Cursor ignores {key} (reported). It reads only `CLIENT_ID`, `CLIENT_SECRET` and `scopes` here."
                ),
            );
            continue;
        };
        has_id |= field == CLIENT_ID;
        let severity = if field == CLIENT_ID { Severity::Error } else { Severity::Warning };
        let finding = report.add_finding(
            severity,
            &member.key_span,
            format!("Cursor ignores {key} (reported). The expected field name is `{field}`."),
        );
        finding.set_rename_fix(format!("Rename {key} to `{field}`"), field);
    }
    if !has_id {
        let message = "`auth` needs the `CLIENT_ID` of an OAuth client. Add it, or remove `auth` to let Cursor register itself; a static token belongs in `headers`.";
        let finding = report.add_error(&auth.key_span, message);
        if is_blank_value(&auth.value) {
            finding.set_unsafe_fix("Remove `auth`", finding.create_removal_edit());
        }
    } else if let Some(id) =
        auth.value.get(CLIENT_ID).filter(|it| it.as_str().is_some() && is_blank_value(it))
    {
        report.add_error(
            &id.span,
            "`CLIENT_ID` is empty, so OAuth sign-in will fail. Set it, or remove `auth`.",
        );
    } else if let Some(header) = entry.headers.iter().find(|it| it.name.eq_ignore_ascii_case("authorization"))
    {
        report.add_hint(
            header.name_span,
            "Cursor ignores the `Authorization` header when it uses OAuth (reported). Remove the header or `auth`.",
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn requires_client_id() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = |auth: &str| format!(r#"{{"url": "https://a.dev", "auth": {auth}}}"#);
        tester.assert_error(&entry(r#"{"scopes": ["a"]}"#), "/auth").assert_no_fix();
        tester.assert_error(&entry("{}"), "/auth").assert_unsafe_fix(r#"{"url": "https://a.dev"}"#);
        tester.assert_error(&entry(r#"{"CLIENT_ID": ""}"#), "/auth/CLIENT_ID");
        tester
            .assert_error(&entry(r#"{"clientId": "a"}"#), "/auth/clientId")
            .assert_unsafe_fix(&entry(r#"{"CLIENT_ID": "a"}"#));
        tester
            .assert_warning(&entry(r#"{"CLIENT_ID": "a", "scope": []}"#), "/auth/scope")
            .assert_unsafe_fix(&entry(r#"{"CLIENT_ID": "a", "scopes": []}"#));
        tester.assert_hint(
            &entry(r#"{"CLIENT_ID": "a"}, "headers": {"Authorization": "${env:SET}"}"#),
            "/headers/Authorization",
        );
        tester.assert_no_findings(&entry(
            r#"{"CLIENT_ID": "a", "CLIENT_SECRET": "${env:SET}", "scopes": ["b"]}"#,
        ));
    }
}
