use crate::{Diagnostic, Error, ErrorCode, Remediation};

/// A known config file is unreadable or unparsable, so its uses of stored secrets are unknown.
#[derive(Debug, thiserror::Error)]
#[error("{source} The file may reference a stored secret.")]
pub struct IncompleteUsageError {
    pub source: Error,
}

impl Diagnostic for IncompleteUsageError {
    fn code(&self) -> ErrorCode {
        self.source.code()
    }

    fn remediation(&self) -> Remediation {
        self.source.remediation()
    }
}
