use crate::cursor::{ServerField, Transport, is_blank_value};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::WrongTransport,
    explanation: "`args`, `env` and `envFile` are for a server that Cursor starts; `headers` and `auth` \
        are for one that it calls. On the other kind they have no effect (reported).",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let fields = &entry.config;
    let (unused, kind) = match fields.transport {
        Transport::Local if fields.url.is_none() => ([fields.headers, fields.auth, None], "a command"),
        Transport::Remote => ([fields.args, fields.env, fields.env_file], "a URL"),
        _ => return,
    };
    for field in unused.into_iter().flatten() {
        let key = field.key.as_str();
        if is_blank_value(&field.value) {
            let finding = report.add_hint(
                &field.key_span,
                format!("`{key}` is empty, and has no effect on a server with {kind}."),
            );
            finding.set_cleanup_fix(entry, format!("Remove `{key}`"), finding.create_removal_edit());
            continue;
        }
        let (severity, help) = match ServerField::from_key(key) {
            Some(ServerField::Headers | ServerField::Auth) => {
                (Severity::Warning, "Pass the values in `env` or `args`")
            }
            Some(ServerField::EnvFile) => {
                (Severity::Error, "Set the variables in your environment, and use `${env:NAME}` in `headers`")
            }
            _ => (Severity::Warning, "Send the values in `headers` or in the URL"),
        };
        // Only the restriction of `envFile`, which is the error, is documented.
        let grade = if severity == Severity::Error { "" } else { " (reported)" };
        let message =
            format!("Cursor ignores `{key}` for a server with {kind}{grade}. {help}, or remove it.");
        report.add_finding(severity, &field.key_span, message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn fix_removes_only_empty_fields() {
        let tester = RuleTester::for_entries(&RULE);
        tester.assert_warning(r#"{"command": "srv", "headers": {"A": "1"}}"#, "/headers").assert_no_fix();
        tester.assert_warning(r#"{"command": "srv", "auth": {"CLIENT_ID": "a"}}"#, "/auth");
        tester.assert_warning(r#"{"url": "https://a.dev", "env": {"A": "1"}}"#, "/env");
        tester.assert_error(r#"{"url": "https://a.dev", "envFile": ".env"}"#, "/envFile");
        tester
            .assert_hint(r#"{"url": "https://a.dev", "env": {}}"#, "/env")
            .assert_unsafe_fix(r#"{"url": "https://a.dev"}"#);
        tester
            .assert_hint(r#"{"command": "srv", "headers": {}}"#, "/headers")
            .assert_safe_fix(r#"{"command": "srv"}"#);
    }
}
