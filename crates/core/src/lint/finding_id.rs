//! Identifies a finding across checks, so that a front end can request its fix without receiving the edits,
//! which may contain a secret.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Finding, Fix, LintError, RuleId};
use crate::jsonc::Pointer;
use crate::secrets::redacted_id;
use crate::{FileId, Result};

/// Not redacted: an opaque id, built from a redacted pointer. It contains no offset, so edits to other
/// values leave it unchanged.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct FindingId(String);

impl FindingId {
    /// `occurrence` is the 1-based index among the findings of `rule` at `pointer`.
    pub fn new(file_id: FileId, rule: RuleId, pointer: &Pointer, occurrence: usize) -> Self {
        Self(format!(
            "{} {rule} {} {occurrence}",
            file_id.to_hex(),
            redacted_id::to_redacted_pointer(pointer)
        ))
    }

    pub fn get_file_id(&self) -> Result<FileId> {
        Ok(self.0.split_once(' ').and_then(|(id, _)| id.parse().ok()).ok_or(LintError::FixNotFound)?)
    }
}

/// Pairs each of `findings`, the result of one check of the file `file_id`, with its id.
pub fn assign_finding_ids(
    file_id: FileId,
    findings: Vec<Finding>,
) -> impl Iterator<Item = (FindingId, Finding)> {
    let mut occurrence_counts = HashMap::<_, usize>::new();
    findings.into_iter().map(move |finding| {
        let count = occurrence_counts.entry((finding.rule, finding.pointer.clone())).or_default();
        *count += 1;
        (FindingId::new(file_id, finding.rule, &finding.pointer, *count), finding)
    })
}

pub fn find_fix(file_id: FileId, findings: Vec<Finding>, id: &FindingId) -> Result<Fix> {
    let finding = assign_finding_ids(file_id, findings).find(|(other, _)| other == id);
    Ok(finding.and_then(|(_, finding)| finding.fix).ok_or(LintError::FixNotFound)?)
}
