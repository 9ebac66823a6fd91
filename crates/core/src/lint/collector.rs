//! Stores a bounded number of findings, and counts the omitted ones.

use std::collections::HashMap;
use std::ops::{AddAssign, Index, IndexMut};

use serde::Serialize;
use ts_rs::TS;

use super::finding_builder::FindingBuilder;
use super::policy::Policy;
use super::{Finding, FixAction, RuleId, Severity};
use crate::FileId;
use crate::config::ServerId;

/// The finding limit per rule and severity, so that one rule cannot exhaust the limit of another.
pub const MAX_LISTED_PER_RULE: usize = 1000;
pub const MAX_FIXES_PER_ROUND: usize = 50_000;

#[derive(Default)]
pub struct CollectedFindings {
    /// Sorted by file offset. Includes at least one finding of every severity that occurs.
    pub listed: Vec<Finding>,
    /// Counts of the findings beyond the limit, keyed by entry.
    pub omitted: HashMap<Option<ServerId>, SeverityCounts>,
    /// Number of omitted findings whose fix is `MoveSecret`.
    pub omitted_secret_count: usize,
    /// The findings that the policy ignores, sorted by file offset and limited like `listed`.
    pub suppressed: Vec<Finding>,
    /// Includes the ignored findings beyond the limit.
    pub suppressed_count: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct SeverityCounts {
    pub error: usize,
    pub warning: usize,
    pub hint: usize,
}

/// Selects the findings that a check retains.
#[derive(Clone, Copy)]
pub enum RetentionPolicy {
    /// The first `MAX_LISTED_PER_RULE` findings of each rule and severity.
    Listing,
    /// The first `MAX_FIXES_PER_ROUND` findings with a safe fix or, if `includes_unsafe` is set, any fix that edits
    /// the file. Other findings are not counted.
    Fixes { includes_unsafe: bool },
}

pub struct FindingCollector<'a> {
    file_id: FileId,
    retention: RetentionPolicy,
    policy: Option<&'a Policy>,
    listed_counts: HashMap<(RuleId, Severity), usize>,
    suppressed_counts: HashMap<RuleId, usize>,
    pub findings: CollectedFindings,
}

impl<'a> FindingCollector<'a> {
    pub fn new(file_id: FileId, retention: RetentionPolicy, policy: Option<&'a Policy>) -> Self {
        Self {
            file_id,
            retention,
            policy,
            listed_counts: HashMap::new(),
            suppressed_counts: HashMap::new(),
            findings: CollectedFindings::default(),
        }
    }

    pub fn add_finding(&mut self, mut finding: FindingBuilder) {
        if let Some(policy) = self.policy {
            let server = ServerId::from_pointer(self.file_id, &finding.pointer);
            if let Some(reason) = policy.find_ignore_reason(finding.rule, server.as_ref().map(|it| &*it.name))
            {
                return self.add_suppressed_finding(finding, reason);
            }
            policy.apply_severity(&mut finding);
        }
        let listed = &mut self.findings.listed;
        let action = finding.fix.as_ref().map(|(_, action)| action);
        if let RetentionPolicy::Fixes { includes_unsafe } = self.retention {
            let applies = matches!(action, Some(FixAction::Safe(_)))
                || includes_unsafe && matches!(action, Some(FixAction::Unsafe(_) | FixAction::Rewrite(_)));
            if applies && listed.len() < MAX_FIXES_PER_ROUND {
                listed.push(finding.build());
            }
            return;
        }
        if try_increment(self.listed_counts.entry((finding.rule, finding.severity)).or_default()) {
            listed.push(finding.build());
        } else {
            let server = ServerId::from_pointer(self.file_id, &finding.pointer);
            self.findings.add_omitted(server, finding.severity, action);
        }
    }

    fn add_suppressed_finding(&mut self, mut finding: FindingBuilder, reason: &str) {
        let is_listed = try_increment(self.suppressed_counts.entry(finding.rule).or_default());
        self.findings.suppressed_count += 1;
        if is_listed && matches!(self.retention, RetentionPolicy::Listing) {
            if !reason.is_empty() {
                finding.message += &format!(" The policy's reason: \"{reason}\"");
            }
            self.findings.suppressed.push(FindingBuilder { fix: None, action: None, ..finding }.build());
        }
    }
}

/// Increments `listed_count`, and returns whether it is still within `MAX_LISTED_PER_RULE`.
fn try_increment(listed_count: &mut usize) -> bool {
    *listed_count += 1;
    *listed_count <= MAX_LISTED_PER_RULE
}

impl CollectedFindings {
    /// Merges `other` into `self` and sorts the findings by file offset.
    pub(super) fn merge(mut self, other: Self) -> Self {
        self.listed.extend(other.listed);
        self.suppressed.extend(other.suppressed);
        for findings in [&mut self.listed, &mut self.suppressed] {
            findings.sort_by_key(|finding| (finding.span.start, finding.severity, finding.rule));
        }
        self.suppressed_count += other.suppressed_count;
        for (server, counts) in other.omitted {
            *self.omitted.entry(server).or_default() += counts;
        }
        self.omitted_secret_count += other.omitted_secret_count;
        self
    }

    /// Applies the limits of `RetentionPolicy::Listing` again, after merging findings of the same rules.
    pub(super) fn apply_limits(mut self, file_id: FileId) -> Self {
        let (mut listed_counts, mut suppressed_counts) = (HashMap::new(), HashMap::new());
        let is_excess =
            |it: &mut Finding| !try_increment(listed_counts.entry((it.rule, it.severity)).or_default());
        for finding in Vec::from_iter(self.listed.extract_if(.., is_excess)) {
            let action = finding.fix.as_ref().map(|fix| &fix.action);
            self.add_omitted(ServerId::from_pointer(file_id, &finding.pointer), finding.severity, action);
        }
        self.suppressed.retain(|it| try_increment(suppressed_counts.entry(it.rule).or_default()));
        self
    }

    fn add_omitted(&mut self, server: Option<ServerId>, severity: Severity, action: Option<&FixAction>) {
        self.omitted.entry(server).or_default()[severity] += 1;
        self.omitted_secret_count += usize::from(action == Some(&FixAction::MoveSecret));
    }

    pub fn count_omitted(&self) -> SeverityCounts {
        let mut total = SeverityCounts::default();
        self.omitted.values().for_each(|counts| total += *counts);
        total
    }
}

impl AddAssign for SeverityCounts {
    fn add_assign(&mut self, other: Self) {
        self.error += other.error;
        self.warning += other.warning;
        self.hint += other.hint;
    }
}

impl Index<Severity> for SeverityCounts {
    type Output = usize;

    fn index(&self, severity: Severity) -> &usize {
        match severity {
            Severity::Error => &self.error,
            Severity::Warning => &self.warning,
            Severity::Hint => &self.hint,
        }
    }
}

impl IndexMut<Severity> for SeverityCounts {
    fn index_mut(&mut self, severity: Severity) -> &mut usize {
        match severity {
            Severity::Error => &mut self.error,
            Severity::Warning => &mut self.warning,
            Severity::Hint => &mut self.hint,
        }
    }
}
