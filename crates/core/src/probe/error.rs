use crate::{Diagnostic, Error, ErrorCode, Redacted, Remediation};

#[derive(Debug, thiserror::Error)]
pub enum ProbeError {
    /// `reason` is the message of `cause`, in which a path may contain a variable's value.
    #[error("{reason}")]
    UnresolvedEntry { reason: Redacted, cause: Error },
    #[error("Cannot run the test: the server entry has not been approved for this project.")]
    NotApproved,
    #[error("The keychain read was aborted before it returned a result.")]
    KeychainReadAborted,
}

impl Diagnostic for ProbeError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::UnresolvedEntry { cause, .. } => cause.code(),
            Self::NotApproved => ErrorCode::Refused,
            Self::KeychainReadAborted => ErrorCode::Keychain,
        }
    }

    fn remediation(&self) -> Remediation {
        match self {
            Self::UnresolvedEntry { cause, .. } => cause.remediation(),
            Self::NotApproved => Remediation::new("Test it again, and approve it."),
            Self::KeychainReadAborted => Remediation::new("Try again."),
        }
    }
}
