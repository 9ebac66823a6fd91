use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{CheckContext, FindingReporter};
use crate::{Scope, SuggestedAction};

pub const RULE: Rule = Rule {
    id: RuleId::GlobalComments,
    explanation: "Comments load, but Cursor drops them when it writes a file (reported), and its link \
        installer may overwrite a global file that has any.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::File(check_file),
};

fn check_file(context: &CheckContext, report: &mut FindingReporter) {
    if context.file.get_scope() == Scope::Global
        && let Some(first) = context.file.as_document().and_then(|it| it.comments().first())
    {
        let message = "Cursor's link installer discards comments in the global file, and may discard its servers too (reported). Import servers instead.";
        report.add_hint(&(first.start..first.start + 2), message).action =
            Some(SuggestedAction::ImportServers);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_comments_only_in_global_file() {
        let mut tester = RuleTester::for_files(&RULE);
        tester.assert_no_findings("// ours\n{}");
        tester.scope = Scope::Global;
        tester.assert_hint("// ours\n{}", "").assert_no_fix();
        tester.assert_no_findings("{}");
    }
}
