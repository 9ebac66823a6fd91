use crate::config::FileContent;
use crate::filesystem::TextEncoding;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{CheckContext, FindingReporter, FixAction};
use crate::repair;

pub const RULE: Rule = Rule {
    id: RuleId::Utf16,
    explanation: "Windows PowerShell's `>` and `Out-File` write UTF-16, and Cursor reads only UTF-8. The \
        fix converts the file.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::File(check_file),
};

fn check_file(context: &CheckContext, report: &mut FindingReporter) {
    let FileContent::Invalid(contents, error) = &context.file.content else { return };
    if contents.encoding != TextEncoding::Utf8 {
        let text =
            repair::repair_json(&contents.text).map_or_else(|| contents.text.clone(), |repair| repair.text);
        let finding = report.add_error(&(0..0), format!("{error} Save it as UTF-8."));
        finding.set_fix("Save the file as UTF-8", FixAction::Rewrite(text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn converts_to_utf8_and_repairs_syntax() {
        let tester = RuleTester::for_files(&RULE);
        for text in [r#"{"é": 1}"#, r#"{“é”: 1}"#] {
            let bytes =
                crate::filesystem::FileContents { text: text.into(), encoding: TextEncoding::Utf16Le }
                    .to_bytes();
            tester
                .assert_finding(tester.load_workspace(bytes), crate::lint::Severity::Error, "")
                .assert_message_contains("UTF-16")
                .assert_unsafe_fix(r#"{"é": 1}"#);
        }
    }
}
