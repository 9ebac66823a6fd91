use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, ErrorCode, Remediation, SuggestedAction};

/// Serializable, because the keychain subprocess returns it as JSON.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum KeychainError {
    /// macOS also returns this error for an untrusted executable, for example after an unsigned update.
    #[error("The keychain is locked{}.", if cfg!(target_os = "macos") { ", or denies access to this version of mcpdesk" } else { "" })]
    Locked,
    /// The collection is unlocked, but the user must approve access by this process.
    #[error("The keychain requires approval for each process that reads a secret.")]
    NeedsApproval,
    #[error("The keychain prompt was dismissed.")]
    Dismissed,
    /// Contains the description of the backend's error, whose type is not serializable.
    #[error("The keychain is not available: {}.", .0.trim_end_matches('.'))]
    Unavailable(String),
    #[error("The keychain request timed out.")]
    Timeout,
    #[error("Keychain write verification failed: the value read differs from the value written.")]
    VerificationFailed,
    #[error("`{program} keychain` returned no valid response.")]
    InvalidResponse { program: PathBuf },
    #[error("Invalid request on stdin: `mcpdesk keychain` is an internal command.")]
    InvalidRequest,
    #[error("Cannot encode the keychain request or response as JSON.")]
    Encoding,
}

impl Diagnostic for KeychainError {
    fn code(&self) -> ErrorCode {
        if matches!(self, Self::InvalidRequest) { ErrorCode::Invalid } else { ErrorCode::Keychain }
    }

    fn remediation(&self) -> Remediation {
        Remediation::new(match self {
            Self::Locked if cfg!(target_os = "macos") => {
                "Test a server that uses the secret, and select Always Allow in the macOS prompt."
            }
            Self::Locked => "Unlock it, then try again.",
            Self::NeedsApproval => {
                "Approve the access prompt. A login shell cannot prompt: for variables, disable \"Confirm when passwords are retrieved by clients\" in KeePassXC's Secret Service settings."
            }
            Self::Dismissed => "Try again, and confirm the prompt.",
            Self::Unavailable(_) if cfg!(target_os = "macos") => {
                "Check the login keychain in Keychain Access, then try again."
            }
            Self::Unavailable(_) if cfg!(windows) => {
                "Check that the Credential Manager service is running, then try again."
            }
            Self::Unavailable(_) => {
                "Start a keyring such as GNOME Keyring, KWallet or KeePassXC. Without one, a local server's secret can move to an env file."
            }
            Self::Timeout => "Unlock or restart it, then try again.",
            Self::VerificationFailed => "Check the mcpdesk items in your keychain app.",
            Self::InvalidResponse { .. } | Self::Encoding => "Reinstall mcpdesk.",
            Self::InvalidRequest => return SuggestedAction::ListSecrets.into(),
        })
    }
}
