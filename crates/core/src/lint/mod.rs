//! Lints a config file: reports findings, their effect in Cursor, and fixes.
//!
//! A rule reads a `CheckContext` or an `EntryContext` and writes to a `FindingReporter`. File system access
//! goes through `system_cache`.

mod collector;
mod commands;
mod context;
mod entry;
mod error;
mod finding;
mod finding_builder;
mod finding_id;
mod fix;
mod invocation;
mod options;
pub mod policy;
mod report;
mod rule;
mod rule_id;
mod rules;
mod runner;
mod splitting;
mod suggestions;
mod system_cache;
#[cfg(test)]
mod test_support;
#[cfg(test)]
mod tests;
mod url;

pub use collector::{CollectedFindings, MAX_LISTED_PER_RULE, SeverityCounts};
pub(crate) use context::CheckContext;
pub(crate) use entry::EntryContext;
pub use error::LintError;
pub use finding::{Finding, Fix, FixAction, Severity};
pub use finding_id::{FindingId, assign_finding_ids, find_fix};
pub use fix::{apply_all_fixes, apply_fix, apply_rule_fixes};
pub use options::LintOptions;
pub(crate) use report::FindingReporter;
pub use rule::Rule;
pub use rule_id::RuleId;
pub use rules::{RETIRED_RULE_IDS, RULES, check_policy_file};
pub use runner::{
    check_file, check_server, collect_findings, collect_launch_findings, collect_setup_findings,
};
