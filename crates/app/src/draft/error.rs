use std::path::PathBuf;

use mcpdesk_core::cursor::ServerField;
use mcpdesk_core::{Diagnostic, Error, ErrorCode, Redacted, Remediation, SuggestedAction};

#[derive(Debug, thiserror::Error)]
pub enum DraftError {
    #[error("No draft is open.")]
    NotOpen,
    #[error("Cannot apply the edit: another draft was opened.")]
    Replaced,
    #[error("Cannot test the draft: it targets a whole file, not a server entry.")]
    NotAnEntry,
    #[error("{source}")]
    MalformedFile { source: Error },
    #[error("The server {server} was removed outside this draft.")]
    EntryRemoved { server: Redacted },
    #[error("The draft conflicts with an external change to {}.", format_conflict_location(.fields))]
    Conflict { fields: Vec<Redacted> },
    #[error("The draft has a JSON syntax error.")]
    Syntax { operation: DraftOperation },
    #[error("Cannot apply the form: the entry has a JSON syntax error.")]
    FormSyntax,
    #[error("Invalid `{field}` row: the name is empty, but the value is set.")]
    EmptyRowKey { field: ServerField },
    #[error("Duplicate name {key} in `{field}`.")]
    DuplicateRowKey { field: ServerField, key: Redacted },
    #[error("Cannot apply the fix to the draft: it modifies text outside the entry.")]
    FixOutsideEntry,
    #[error("The field {field} contains no plaintext secret.")]
    NoSecretInField { field: Redacted },
    #[error("Cannot save a new plaintext secret: {short_path} is shared through git.")]
    SecretInSharedFile { short_path: PathBuf },
}

/// An operation that requires a valid draft.
#[derive(Debug, Clone, Copy)]
pub enum DraftOperation {
    Save,
    Test,
}

impl Diagnostic for DraftError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::NotOpen | Self::EntryRemoved { .. } => ErrorCode::NotFound,
            Self::Replaced | Self::Conflict { .. } => ErrorCode::Conflict,
            Self::MalformedFile { source } => source.code(),
            Self::Syntax { .. } => ErrorCode::Syntax,
            Self::NotAnEntry
            | Self::FormSyntax
            | Self::EmptyRowKey { .. }
            | Self::DuplicateRowKey { .. }
            | Self::FixOutsideEntry
            | Self::NoSecretInField { .. }
            | Self::SecretInSharedFile { .. } => ErrorCode::Invalid,
        }
    }

    fn remediation(&self) -> Remediation {
        let help = match self {
            Self::NotOpen | Self::NotAnEntry => "Select a server.",
            Self::Replaced => "Repeat the edit.",
            Self::MalformedFile { .. } => "The draft is preserved while you repair the file.",
            Self::EntryRemoved { .. } => "Select another server.",
            Self::Conflict { .. } => "Choose which version to keep.",
            Self::Syntax { operation: DraftOperation::Save } => "Correct the JSON before saving.",
            Self::Syntax { operation: DraftOperation::Test } => "Correct the JSON before testing.",
            Self::FormSyntax => "Correct the JSON text.",
            Self::EmptyRowKey { .. } => "Enter a name, or remove the row.",
            Self::DuplicateRowKey { .. } => "Rename or remove one of the rows.",
            Self::FixOutsideEntry => "Apply the fix to the saved file.",
            Self::NoSecretInField { .. } => "Mark its value as a secret first.",
            Self::SecretInSharedFile { .. } => {
                "Move the secret to the keychain, or mark the value as not a secret."
            }
        };
        let action = match self {
            Self::MalformedFile { .. } => Some(SuggestedAction::RepairFile),
            Self::FixOutsideEntry => Some(SuggestedAction::ShowFindings),
            _ => None,
        };
        Remediation { help: help.into(), action }
    }
}

fn format_conflict_location(fields: &[Redacted]) -> String {
    let names: Vec<_> = fields.iter().map(Redacted::as_str).filter(|it| !it.is_empty()).collect();
    if names.is_empty() { "the same text range".into() } else { names.join(", ") }
}
