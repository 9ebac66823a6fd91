use crate::cursor::TOOL_NAME_LIMIT;
use crate::lint::context::is_invisible;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::is_comment_key;
use crate::lint::{EntryContext, FindingReporter, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::ServerName,
    explanation: "A name that is empty, or has spaces or invisible characters at its ends, is hard to \
        address. A server name and a tool name of 60 characters or more together hide the tool \
        (reported).",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

/// A typical length of a long tool name, in characters.
const LONG_TOOL_NAME_LENGTH: usize = 20;
const SHORT_TOOL_NAME_LENGTH: usize = 10;

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let name = entry.server.get_name();
    let trimmed = name.trim_matches(|it: char| it.is_whitespace() || is_invisible(it));
    if trimmed.is_empty() {
        report.add_warning(
            entry.get_name_span(),
            "This server's name is empty, so Cursor cannot identify it. Set a name.",
        );
    } else if trimmed.len() < name.len() {
        report.add_hint(entry.get_name_span(), "The server name has leading or trailing whitespace, so an allowlist or an override without it will not match. Rename the server.");
    } else if name.len() + LONG_TOOL_NAME_LENGTH > TOOL_NAME_LIMIT && !is_comment_key(name) {
        let remaining_length = TOOL_NAME_LIMIT.saturating_sub(name.chars().count());
        let tools = if remaining_length > 1 {
            format!("its tools with names of {remaining_length} characters or more")
        } else {
            "all its tools".into()
        };
        if remaining_length < LONG_TOOL_NAME_LENGTH {
            let severity =
                if remaining_length <= SHORT_TOOL_NAME_LENGTH { Severity::Warning } else { Severity::Hint };
            report.add_finding(
                severity,
                entry.get_name_span(),
                format!("The server name is too long: Cursor hides {tools} (reported). Shorten it."),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_empty_padded_and_long_names() {
        let tester = RuleTester::for_files(&RULE);
        let file = |name: &str| format!(r#"{{"mcpServers": {{"{name}": {{"command": "srv"}}}}}}"#);
        tester.assert_warning(&file(""), "/mcpServers/");
        tester.assert_hint(&file("a "), "/mcpServers/a ");
        let (long, longer) = ("n".repeat(45), "n".repeat(60));
        tester
            .assert_hint(&file(&long), &format!("/mcpServers/{long}"))
            .assert_message_contains("15 characters");
        tester
            .assert_warning(&file(&longer), &format!("/mcpServers/{longer}"))
            .assert_message_contains("all its tools");
        tester.assert_no_findings(&file(&"é".repeat(30)));
    }
}
