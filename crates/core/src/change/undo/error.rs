use std::collections::HashSet;
use std::path::PathBuf;

use crate::change::list_format::format_list;
use crate::history::{ChangeCause, HistoryRecord};
use crate::jsonc::Pointer;
use crate::{Diagnostic, Error, ErrorCode, Remediation, SuggestedAction};

/// `title` is the title of the record to revert.
#[derive(Debug, thiserror::Error)]
pub enum UndoError {
    #[error("\"{title}\" is already undone.")]
    AlreadyUndone { title: String },
    #[error("{undo_title} would have no effect: the files no longer contain that change.")]
    NoEffect { undo_title: String },
    /// `causes` lists the later changes that block the undo. If it is empty, the cause is an external edit.
    #[error("\"{title}\" cannot be undone. After that change, {conflict} by {}.", format_causes(.causes))]
    Conflict { id: u64, title: String, conflict: UndoConflict, causes: Vec<ChangeCause> },
    #[error("\"{title}\" cannot be undone. The {file_label} now has another server named {name}.")]
    NameTaken { title: String, file_label: String, name: String },
    #[error("\"{title}\" cannot be undone. {source}")]
    ValueUnavailable { title: String, source: Error },
    #[error(
        "\"{title}\" cannot be undone. Its record contains an encrypted secret whose key is no longer in the keychain."
    )]
    MissingEncryptionKey { title: String },
    #[error(
        "Cannot write the current value of {name} to {short_path}: the file is shared through git and never contained that value."
    )]
    SecretInSharedFile { name: String, short_path: PathBuf },
    #[error("Cannot restore: {} would be deleted from both config files, because of the move to the global file in {cause}.", format_list(.servers))]
    CrossProjectMove { servers: Vec<String>, cause: ChangeCause },
}

/// The later modification that prevents an undo. `Display` formats it as a clause of the error message.
#[derive(Debug, thiserror::Error)]
pub enum UndoConflict {
    #[error("the stored secret's value was replaced")]
    SecretReplaced,
    #[error("the same text range of {path} was modified")]
    TextChanged { path: PathBuf },
    #[error("the affected server entries were modified")]
    EntriesChanged,
    #[error("a comment in the entry of {} was modified", format_list(.servers))]
    CommentChanged { servers: Vec<String> },
    #[error("the value of {} was changed", format_list(&Vec::from_iter(.fields.iter().map(Pointer::to_dotted_path))))]
    FieldsChanged { fields: Vec<Pointer> },
    #[error("the server {server} was removed")]
    ServerRemoved { server: String },
    #[error("the server {server} was edited")]
    ServerEdited { server: String },
    #[error("the server {server} was renamed to {new_name}")]
    ServerRenamed { server: String, new_name: String },
    #[error("the server {server} was moved to the {file_label}")]
    ServerMoved { server: String, file_label: String },
    #[error("the transport or launcher of the server {server} was changed")]
    TransportChanged { server: String },
    #[error("a stored secret reference was added to the server {server}")]
    SecretAdded { server: String },
    #[error("in {short_path}, {conflict}")]
    InProject { short_path: String, conflict: Box<UndoConflict> },
}

impl UndoConflict {
    pub(super) fn into_error(self, record: &HistoryRecord, causes: &[ChangeCause]) -> Error {
        let (id, title) = (record.metadata.id, record.metadata.header.title.clone());
        UndoError::Conflict { id, title, conflict: self, causes: causes.to_vec() }.into()
    }
}

impl Diagnostic for UndoError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::AlreadyUndone { .. } | Self::NoEffect { .. } | Self::SecretInSharedFile { .. } => {
                ErrorCode::Invalid
            }
            Self::Conflict { .. } | Self::CrossProjectMove { .. } => ErrorCode::Conflict,
            Self::NameTaken { .. } => ErrorCode::NameTaken,
            Self::ValueUnavailable { source, .. } => source.code(),
            Self::MissingEncryptionKey { .. } => ErrorCode::Keychain,
        }
    }

    fn remediation(&self) -> Remediation {
        match self {
            Self::AlreadyUndone { .. } => {
                Remediation::new("To reapply it, undo the change that reverted it.")
            }
            Self::NoEffect { .. } => Remediation::new("Choose another change from the history."),
            Self::Conflict { id, .. } => Remediation::new(
                "Revert that edit first, or restore to before this change, which discards all later edits.",
            )
            .with_action(SuggestedAction::RestoreBeforeChange { id: *id }),
            Self::NameTaken { .. } => Remediation::new("Rename or remove that server first."),
            Self::ValueUnavailable { source, .. } => source.remediation(),
            Self::MissingEncryptionKey { .. } => {
                Remediation::new("Revert the change manually, and enter the secret again.")
            }
            Self::SecretInSharedFile { .. } => Remediation::new("Undo the replacement of that secret first."),
            Self::CrossProjectMove { .. } => Remediation::new("Undo that change in its project first."),
        }
    }
}

fn format_causes(causes: &[ChangeCause]) -> String {
    let mut seen = HashSet::new();
    let descriptions: Vec<_> =
        causes.iter().filter(|cause| seen.insert(*cause)).map(ChangeCause::to_string).collect();
    if causes.is_empty() { ChangeCause::ExternalEdit.to_string() } else { format_list(&descriptions) }
}
