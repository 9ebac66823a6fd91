use url::Url;

use crate::cursor::is_blank_value;
use crate::detection;
use crate::detection::ValueContext;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::url::{is_local_url, substitute_dummy_values};
use crate::lint::{EntryContext, FindingReporter};
use crate::secrets::{find_references, scan};

pub const RULE: Rule = Rule {
    id: RuleId::PlainHttp,
    explanation: "Over `http://` to a remote host, a network observer can read a key in a header, in the \
        URL or in an OAuth exchange.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some((node, raw_text)) = entry.url else { return };
    if raw_text.starts_with("https") {
        return;
    }
    let context = entry.context;
    let resolved =
        if context.options.portable { raw_text.into() } else { context.resolver.expand_variables(raw_text) };
    let host_is_unknown = resolved
        .split('/')
        .nth(2)
        .and_then(|it| it.rsplit('@').next())
        .is_some_and(|it| it.starts_with("${"));
    let Some(url) = Url::parse(&substitute_dummy_values(&resolved))
        .ok()
        .filter(|it| it.scheme() == "http" && !is_local_url(it) && !host_is_unknown)
    else {
        return;
    };
    let contains_secret = |text, value_context| {
        !scan::find_secrets(text, value_context, &context.workspace.user.secret_overrides).is_empty()
            || find_references(&context.resolver.expand_variables(text)).next().is_some()
    };
    let has_credential = entry.config.auth.is_some_and(|it| !is_blank_value(&it.value))
        || entry.headers.iter().any(|it| {
            detection::is_secret_name(it.name) || contains_secret(it.value, ValueContext::Named(it.name))
        })
        || url.password().is_some()
        || url.query_pairs().any(|(name, _)| name == "key" || detection::is_secret_name(&name))
        || contains_secret(raw_text, ValueContext::Url);
    if has_credential {
        let finding = report.add_warning(&node.span, "Cursor sends this server's credentials to a remote host unencrypted, so they can be intercepted. Use `https://` in `url`.");
        if let Some(rest) = raw_text.strip_prefix("http://") {
            finding.set_replacement_fix("Use `https://`", format!("https://{rest}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_credentials_sent_to_remote_http_host() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = |url: &str| format!(r#"{{"url": "{url}", "headers": {{"X-Api-Key": "${{env:SET}}"}}}}"#);
        tester.assert_warning(&entry("http://a.dev"), "/url").assert_unsafe_fix(&entry("https://a.dev"));
        tester.assert_warning(&entry("http://localhost.a.dev"), "/url");
        tester.assert_warning(r#"{"url": "http://a.dev?token=${env:SET}"}"#, "/url");
        for local in ["http://localhost:1", "http://127.0.0.2", "http://[::1]", "https://a.dev"] {
            tester.assert_no_findings(&entry(local));
        }
        tester.assert_no_findings(r#"{"url": "http://a.dev", "headers": {"X-Team": "a"}}"#);
    }
}
