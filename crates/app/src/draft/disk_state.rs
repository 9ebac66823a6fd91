use mcpdesk_core::change::FileDiff;
use mcpdesk_core::{Error, Redacted};
use serde::Serialize;
use ts_rs::TS;

/// The relation between a draft and its config file on disk.
#[derive(Clone, PartialEq)]
pub enum DiskState {
    InSync,
    /// The file is currently unreadable or does not parse.
    Invalid(Error),
    Conflict(Vec<FieldConflict>),
    /// The entry was removed, and the draft has no changes to preserve.
    EntryRemoved,
}

/// The masked values of a conflicting field. `None` means that the field is absent on that side.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct FieldConflict {
    pub field: Redacted,
    pub ours: Option<Redacted>,
    pub theirs: Option<Redacted>,
    /// The changes from `theirs` to `ours`, if a value has several lines.
    pub diff: Option<FileDiff>,
}
