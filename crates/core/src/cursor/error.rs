use std::path::PathBuf;

use crate::{Diagnostic, ErrorCode, Remediation};

/// An error in resolving an entry to a `Launch`.
#[derive(Debug, thiserror::Error)]
pub enum ResolveError {
    #[error("The entry has no `command` and no `url`.")]
    MissingCommandAndUrl,
    #[error("`command` takes precedence over `url`, but it is not a string.")]
    InvalidCommandWithUrl,
    #[error("The env file {} is UTF-16 or binary: it contains NUL bytes.", .path.display())]
    BinaryEnvFile { path: PathBuf },
}

impl Diagnostic for ResolveError {
    fn code(&self) -> ErrorCode {
        ErrorCode::Invalid
    }

    fn remediation(&self) -> Remediation {
        Remediation::new(match self {
            Self::MissingCommandAndUrl => "Set one of the two fields.",
            Self::InvalidCommandWithUrl => "Make `command` a string, or remove it.",
            Self::BinaryEnvFile { .. } => "Save it as UTF-8.",
        })
    }
}
