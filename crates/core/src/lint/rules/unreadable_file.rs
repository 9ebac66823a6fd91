use crate::Remediation;
use crate::config::FileContent;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{CheckContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::UnreadableFile,
    explanation: "The file exists but cannot be read: it is not a regular file, is larger than 8 MiB, is \
        not UTF-8, or its permissions forbid it.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::File(check_file),
};

fn check_file(context: &CheckContext, report: &mut FindingReporter) {
    if let FileContent::Unreadable(error) = &context.file.content {
        let Remediation { help, action } = error.remediation();
        report.add_error(&(0..0), format!("{error} {help}").trim_end()).action = action;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_read_error_cause() {
        let tester = RuleTester::for_files(&RULE);
        tester
            .assert_finding(tester.load_workspace(b"{\"a\": \"\xe9\"}"), crate::lint::Severity::Error, "")
            .assert_message_contains("not UTF-8")
            .assert_no_fix();
    }
}
