use crate::cursor::variables::{self, VariableReference};
use crate::lint::entry::StringValue;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter, FixAction};

pub const RULE: Rule = Rule {
    id: RuleId::VariableNotExported,
    explanation: "A secret that was moved to a variable reaches Cursor through a line in your shell \
        profile. This starts a fresh login shell and reports a variable that is not set to its \
        stored value: the line was deleted, hidden by another profile or skipped, the shell was changed, \
        or the keychain is locked. The fix puts the line where your shell runs it.",
    portable: false,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::SpecialString(check_string),
};

fn check_string(entry: &EntryContext, text: &StringValue, report: &mut FindingReporter) {
    let context = entry.context;
    for (span, variable) in variables::scan_variables(text.value) {
        let (VariableReference::Env(name) | VariableReference::Bare { name, .. }) = variable else {
            continue;
        };
        if context.workspace.user.secret_index.variables.contains_key(name)
            && let Some(failure) = context.workspace.user.get_login().failures.get(name)
        {
            let message = format!(
                "Cursor needs {} from your login environment. {}",
                context.quote_redacted(name),
                failure.message
            );
            let finding = report.add_warning(&context.get_source_span(text.node, span), message);
            if failure.is_repairable {
                finding.set_fix("Export the variable again", FixAction::RepairProfile);
            }
            return;
        }
    }
}
