use std::path::PathBuf;

use crate::cursor::SERVERS;
use crate::jsonc::Pointer;
use crate::{Diagnostic, Error, ErrorCode, Remediation, Scope, SuggestedAction};

/// An error in planning an edit, an import or a fix of server entries.
#[derive(Debug, thiserror::Error)]
pub enum ServerEditError {
    #[error("The server {server} has no {} array.", .field.to_dotted_path())]
    MissingArray { server: String, field: Pointer },
    #[error("The server {server} has no field {}.", .field.to_dotted_path())]
    MissingField { server: String, field: Pointer },
    #[error("\"{input}\" is not a valid field path.")]
    InvalidFieldPath { input: String },
    #[error("The {scope} file has both an enabled and a disabled entry named {name}.")]
    EnabledAndDisabled { scope: Scope, name: String },
    #[error("{SERVERS} in {path} is an array; expected an object keyed by server name.")]
    SectionIsArray { path: PathBuf },
    #[error("The server name must not be blank or contain control characters.")]
    InvalidName,
    #[error("The {scope} file already has a {}server named {name}.", if *.is_enabled { "" } else { "disabled " })]
    NameTaken { scope: Scope, name: String, is_enabled: bool },
    #[error("The server {name} is already in the {scope} file.")]
    SameScope { scope: Scope, name: String },
    #[error("Duplicate server name {name} in the import.")]
    DuplicateImport { name: String },
    #[error("Cannot import the server {name}: {source}")]
    InvalidImport { name: String, source: Error },
    #[error("{short_path} belongs to {client}, and a fix for Cursor could make it invalid for that client.")]
    OtherClientFile { short_path: PathBuf, client: &'static str },
}

impl Diagnostic for ServerEditError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::MissingField { .. } => ErrorCode::NotFound,
            Self::EnabledAndDisabled { .. }
            | Self::NameTaken { .. }
            | Self::SameScope { .. }
            | Self::DuplicateImport { .. } => ErrorCode::NameTaken,
            Self::InvalidImport { source, .. } => source.code(),
            _ => ErrorCode::Invalid,
        }
    }

    fn remediation(&self) -> Remediation {
        match self {
            Self::MissingArray { field, .. } => {
                Remediation::new(format!("Set {}.0 first.", field.to_dotted_path()))
            }
            Self::MissingField { .. } => SuggestedAction::ShowServer.into(),
            Self::InvalidFieldPath { .. } => Remediation::new("Use a form such as url, args.0 or env.KEY."),
            Self::EnabledAndDisabled { .. } => Remediation::new("Rename or remove one of the two first."),
            Self::SectionIsArray { .. } => Remediation::new("Convert the array to an object first.")
                .with_action(SuggestedAction::ShowFindings),
            Self::InvalidName => Remediation::new("Enter a name such as github."),
            Self::NameTaken { .. } => {
                Remediation::new("Choose another name, or rename or remove that server.")
            }
            Self::SameScope { .. } => Remediation::new("Specify the other scope."),
            Self::DuplicateImport { .. } => Remediation::new("Rename one of them."),
            Self::InvalidImport { source, .. } => source.remediation(),
            Self::OtherClientFile { .. } => {
                Remediation::new("Create a separate config file for Cursor, and import the servers into it.")
            }
        }
    }
}
