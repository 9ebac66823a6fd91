//! The redacted forms of errors and remediations, for output to the terminal, the frontend and the log.

use serde::Serialize;
use ts_rs::TS;

use crate::{Directories, Error, ErrorCode, Redacted, Remediation, SuggestedAction};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ErrorView {
    pub code: ErrorCode,
    pub message: Redacted,
    pub help: Redacted,
    pub action: Option<SuggestedAction>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct RemediationView {
    pub help: Redacted,
    pub action: Option<SuggestedAction>,
}

impl ErrorView {
    /// Like `ErrorView::from`, but abbreviates the home directory to `~` in the message's paths.
    pub fn with_tilde_paths(error: &Error, directories: &Directories) -> Self {
        let home = directories.home.join("");
        // The leading space restricts matches to the start of a path.
        let message = format!(" {error}")
            .replace(&format!(" {}", home.display()), &format!(" {}", directories.format_tilde_path(&home)));
        Self::with_message(error, Redacted::from_message(&message[1..]))
    }

    fn with_message(error: &Error, message: Redacted) -> Self {
        let RemediationView { help, action } = error.remediation().into();
        Self { code: error.code(), message, help, action }
    }
}

impl From<&Error> for ErrorView {
    fn from(error: &Error) -> Self {
        Self::with_message(error, Redacted::from_message(error))
    }
}

impl From<Error> for ErrorView {
    fn from(error: Error) -> Self {
        Self::from(&error)
    }
}

impl From<Remediation> for RemediationView {
    fn from(remediation: Remediation) -> Self {
        Self { help: Redacted::from_message(remediation.help), action: remediation.action }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::SecretError;
    use crate::secrets::redact::BULLETS;

    #[test]
    fn redacts_message_and_preserves_code_and_action() {
        let name = format!("KEY of ghp_{}", "aZ3kQ9xT7".repeat(4));
        let error = Error::from(SecretError::MissingValue { name });
        assert!(error.downcast_ref::<SecretError>().is_some());

        let view = ErrorView::from(&error);
        assert!(view.message.starts_with(&format!("The secret KEY of {BULLETS} is")), "{}", view.message);
        assert_eq!((view.code, view.action), (ErrorCode::Keychain, Some(SuggestedAction::ReplaceSecret)));
    }
}
