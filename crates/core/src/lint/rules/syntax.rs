use crate::config::FileContent;
use crate::filesystem::TextEncoding;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{CheckContext, FindingReporter, FixAction};
use crate::repair;

pub const RULE: Rule = Rule {
    id: RuleId::Syntax,
    explanation: "Cursor documents only JSON, and a syntax error can prevent every server in the file from loading. Comments \
        and trailing commas load, except in the `grok` terminal client (reported). The fix repairs missing commas and brackets, curly and single quotes, unescaped \
        Windows paths, `#` comments, special spaces, stray text and a second pasted snippet. Where the \
        meaning is ambiguous there is no fix.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::File(check_file),
};

fn check_file(context: &CheckContext, report: &mut FindingReporter) {
    let FileContent::Invalid(contents, error) = &context.file.content else { return };
    let text = &contents.text;
    if contents.encoding != TextEncoding::Utf8 {
        return;
    }
    let character_at = |offset: usize| {
        let start = text.floor_char_boundary(offset);
        start..start + text[start..].chars().next().filter(|it| !it.is_control()).map_or(0, char::len_utf8)
    };
    let Some(step) = (!error.exceeds_depth_limit()).then(|| repair::diagnose_syntax_error(text)).flatten()
    else {
        report.add_error(
            &character_at(error.offset),
            format!("{error} Check that the path is an MCP config file."),
        );
        return;
    };
    let message = format!("{} Cursor may load no server from this file. {}.", step.cause, step.action);
    let finding = report.add_error(&character_at(step.offset), message);
    if let Some(repair) = repair::repair_json(text) {
        let title = match repair.steps.len() {
            0 | 1 => step.action,
            count => format!("Repair {count} syntax errors"),
        };
        finding.set_fix(title, FixAction::Rewrite(repair.text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn repairs_unambiguous_syntax_errors() {
        let tester = RuleTester::for_files(&RULE);
        let expected = r#"{"mcpServers": {"s": {"command": "srv", "args": []}}}"#;
        tester
            .assert_error(r#"{"mcpServers": {"s": {"command": "srv" "args": []}}}"#, "")
            .assert_message_contains("comma")
            .assert_unsafe_fix(expected);
        tester
            .assert_error(r#"{"mcpServers": {"s": {“command”: "srv", "args": []}}"#, "")
            .assert_span_text("“")
            .assert_unsafe_fix(expected);
        tester
            .assert_error("{\n<<<<<<< HEAD\n\"a\": 1\n=======\n\"a\": 2\n>>>>>>> b\n}", "")
            .assert_message_contains("merge")
            .assert_no_fix();
        tester.assert_error(&"[".repeat(600), "").assert_message_contains("512").assert_no_fix();
        tester.assert_no_findings("\u{feff}// ours\r\n{\"mcpServers\": {},}");
        tester.assert_no_findings("");
    }
}
