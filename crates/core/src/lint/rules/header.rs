use std::collections::HashMap;

use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::Header,
    explanation: "HTTP allows no space or colon in a header's name, and no line break or character beyond \
        Latin-1 in its value; the request then fails before it is sent. Names that differ only in case are \
        one header.",
    portable: true,
    suppressed_by: STRING_RULES,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let mut seen = HashMap::new();
    for header in &entry.headers {
        let (name, value) = (header.name, header.value);
        let headers_node = entry.config.headers.filter(|_| !entry.is_launched).map(|it| &it.value);
        if !is_http_token(name) {
            let finding = report.add_error(
                header.name_span,
                "Invalid HTTP header name, so every request fails. Use letters, digits and `-`.",
            );
            let suggestion = name.trim().trim_end_matches(':').trim_end().replace(' ', "-");
            if is_http_token(&suggestion) && headers_node.is_some_and(|it| it.get(&suggestion).is_none()) {
                finding.set_rename_fix(
                    format!("Rename it to {}", entry.context.quote_redacted(&suggestion)),
                    &suggestion,
                );
            }
        } else if entry.headers.len() > 1
            && let Some(earlier) = seen.insert(name.to_ascii_lowercase(), header)
        {
            let message = format!(
                "This header duplicates {}, so the server receives both values concatenated. Remove one.",
                entry.context.quote_redacted(earlier.name)
            );
            let finding = report.add_warning(header.name_span, message);
            if earlier.value == value && headers_node.is_some() {
                finding.set_unsafe_fix("Remove the second one", finding.create_removal_edit());
            }
        } else if report.is_suppressed(header.node) {
            continue;
        } else if value.contains(|it: char| it > '\u{ff}' || it.is_control() && it != '\t') {
            let finding = report.add_error(&header.node.span, format!("Invalid HTTP header value in {}: a line break or special character makes the request fail. Remove the character.", entry.context.quote_redacted(name)));
            if headers_node.is_some() && value.trim().bytes().all(|it| matches!(it, b' '..=b'~')) {
                finding.set_replacement_fix("Remove the line break", value.trim());
            }
        } else if let Some(once) = value.strip_prefix("Bearer ").filter(|it| it.starts_with("Bearer ")) {
            let finding = report.add_warning(
                &header.node.span,
                format!(
                    "The header {} contains `Bearer` twice, so the server will reject the token. Remove one.",
                    entry.context.quote_redacted(name)
                ),
            );
            if headers_node.is_some() {
                finding.set_replacement_fix("Remove one `Bearer`", once);
            }
        } else if value.trim() == "Bearer" {
            report.add_warning(
                &header.node.span,
                format!("The header {} has no token after `Bearer`, so the server will reject the request. Add the token.", entry.context.quote_redacted(name)),
            );
        }
    }
}

fn is_http_token(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.!#$%&'*+^`|~".contains(&it))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_invalid_header_names_and_values() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = |headers: &str| format!(r#"{{"url": "https://a.dev", "headers": {{{headers}}}}}"#);
        let expected = entry(r#""X-A": "b""#);
        tester.assert_error(&entry(r#""X A:": "b""#), "/headers/X A:").assert_unsafe_fix(&expected);
        tester.assert_error(&entry(r#""X-A": "b\n""#), "/headers/X-A").assert_unsafe_fix(&expected);
        tester.assert_error(&entry(r#""X-A": "b\nc""#), "/headers/X-A").assert_no_fix();
        tester
            .assert_warning(&entry(r#""X-A": "b", "x-a": "b""#), "/headers/x-a")
            .assert_unsafe_fix(&expected);
        tester.assert_warning(&entry(r#""X-A": "b", "x-a": "c""#), "/headers/x-a").assert_no_fix();
        tester
            .assert_warning(&entry(r#""A": "Bearer Bearer ${env:SET}""#), "/headers/A")
            .assert_unsafe_fix(&entry(r#""A": "Bearer ${env:SET}""#));
        tester.assert_no_findings(&expected);
    }
}
