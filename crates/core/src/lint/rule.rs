//! The definition of a rule, and the order in which rules run.

use super::entry::StringValue;
use super::rule_id::{RuleId, RuleSet};
use super::{CheckContext, EntryContext, FindingReporter, LintOptions};

#[derive(Clone, Copy)]
pub struct Rule {
    pub id: RuleId,
    /// The rule's documentation, as one Markdown paragraph.
    pub explanation: &'static str,
    /// False for a rule whose findings all depend on this machine.
    pub portable: bool,
    /// The rules that report a root cause: this rule skips a value for which one of them has a warning or an
    /// error. See `FindingReporter::is_suppressed`.
    pub(super) suppressed_by: RuleSet,
    pub(super) check: RuleCheck,
}

#[derive(Clone, Copy)]
pub(super) enum RuleCheck {
    /// Runs once, and only when the whole file is checked.
    File(fn(&CheckContext, &mut FindingReporter)),
    /// Traverses the whole file, or only `CheckContext::server_filter` if it is set.
    Region(fn(&CheckContext, &mut FindingReporter)),
    /// Runs for each enabled entry.
    Entry(fn(&EntryContext, &mut FindingReporter)),
    /// Runs for each string with `has_special_chars` set in an enabled entry.
    SpecialString(fn(&EntryContext, &StringValue, &mut FindingReporter)),
    /// Runs on the policy file instead of the config file, through `check_policy_file`.
    PolicyFile,
}

/// Rules that report the key or the type of a member whose value may be a string.
pub(super) const MEMBER_RULES: RuleSet =
    RuleSet::new(&[RuleId::DuplicateKey, RuleId::FieldType, RuleId::Auth, RuleId::EnvName]);

/// Rules that report a string, in any field, that Cursor resolves to an unintended value.
pub(super) const STRING_RULES: RuleSet = MEMBER_RULES.with_rules(&[
    RuleId::WindowsPath,
    RuleId::StrayCharacter,
    RuleId::Placeholder,
    RuleId::EnvFileOverridden,
    RuleId::VariableSyntax,
    RuleId::UnsetVariable,
]);

impl Rule {
    pub(super) fn is_entry_rule(&self) -> bool {
        matches!(self.check, RuleCheck::Entry(_) | RuleCheck::SpecialString(_))
    }

    pub(super) fn is_enabled(&self, options: &LintOptions) -> bool {
        (self.portable || !options.portable) && !options.skip.contains(&self.id)
    }
}

/// Sorts `rules` topologically, so that each follows the rules in its `suppressed_by`.
pub(super) fn sort_by_suppression(rules: &[Rule]) -> Vec<&Rule> {
    let (mut pending, mut sorted) = (Vec::from_iter(rules), Vec::with_capacity(rules.len()));
    while !pending.is_empty() {
        let is_ready = |rule: &&Rule| !pending.iter().any(|other| rule.suppressed_by.contains(other.id));
        let index = pending.iter().position(is_ready).expect("`suppressed_by` should have no cycle");
        sorted.push(pending.remove(index));
    }
    sorted
}
