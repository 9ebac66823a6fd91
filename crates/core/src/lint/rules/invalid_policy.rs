use crate::Redacted;
use crate::config::ConfigFile;
use crate::jsonc::Pointer;
use crate::lint::context::find_value_at;
use crate::lint::policy::{Policy, PolicyError};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{Finding, LintOptions, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::InvalidPolicy,
    explanation: "The project's [policy](policy.md), `.cursor/mcpdesk.json`, cannot be read, is not JSON, or \
        has an unknown key, rule or value. No part of it applies until it is corrected.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::PolicyFile,
};

/// Returns the errors of `policy_file`, sorted by offset.
pub fn check_policy_file(policy_file: &ConfigFile, options: &LintOptions) -> Vec<Finding> {
    let errors = Policy::from_file(policy_file).err().filter(|_| RULE.is_enabled(options));
    let root = policy_file.as_document().and_then(|document| document.root());
    let create_finding = |PolicyError { span, kind }| Finding {
        rule: RULE.id,
        severity: Severity::Error,
        message: Redacted::from_message(format!("{kind} The policy is not applied.")),
        action: None,
        pointer: root.map_or_else(Pointer::default, |root| find_value_at(root, span.start).0),
        span,
        fix: None,
    };
    errors.into_iter().flatten().map(create_finding).collect()
}
