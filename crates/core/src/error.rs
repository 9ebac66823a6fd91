//! The crate's error type, which the CLI and the GUI receive as a code, a message and a remediation.

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Implemented by each module's error enum. `Display` gives the cause in complete sentences.
pub trait Diagnostic: std::error::Error + Any + Send + Sync {
    fn code(&self) -> ErrorCode;
    fn remediation(&self) -> Remediation;
}

/// The suggested remediation for an error or a finding.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Remediation {
    /// Text shared by the CLI and the GUI, so it must not name a command, flag, view or button. May be empty.
    pub help: String,
    pub action: Option<SuggestedAction>,
}

/// An operation that the CLI renders as a command and the GUI as a button.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum SuggestedAction {
    OpenProject,
    ListServers,
    /// Shows the fields of the server that the failed operation named.
    ShowServer,
    ShowFindings,
    ApplyFixes,
    /// Edits or repairs a config file that does not parse.
    RepairFile,
    RestoreBeforeChange {
        id: u64,
    },
    ListSecrets,
    MoveSecrets,
    ReplaceSecret,
    /// Gives a value to a reference by name.
    BindSecret {
        /// Not redacted: the `SecretId` of the unbound name.
        secret: String,
    },
    /// Gives a value to a reference that has none on this machine.
    FillInSecret {
        /// Not redacted: the `SecretId` of the reference.
        secret: String,
    },
    /// Gives a value to a variable that is not set.
    FillInVariable {
        /// Not redacted: a name that the redaction leaves unchanged.
        name: String,
    },
    /// Opens the set-up checklist.
    SetUp,
    RepairSecrets,
    ForgetSecret,
    /// Confirms a variable for a project, or gives the project its own value.
    ConfirmVariable,
    PinVersions,
    ImportServers,
    ListClients,
    SearchRegistry,
    SetRegistry,
    /// Opens the log file. Has no CLI equivalent.
    OpenLog,
}

/// A type-erased module error. The message may contain unredacted names, so frontends display an `ErrorView`
/// instead.
#[derive(Debug, Clone, thiserror::Error)]
#[error(transparent)]
pub struct Error(Arc<dyn Diagnostic>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorCode {
    /// The text is not JSON, or not UTF-8.
    Syntax,
    /// The request is invalid for the current state.
    Invalid,
    NotFound,
    NameTaken,
    /// The same field was modified concurrently.
    Conflict,
    Limit,
    Io,
    Keychain,
    Network,
    /// A confirmation prompt was declined or unanswered.
    Refused,
    /// A caught panic.
    Internal,
}

impl Error {
    pub fn code(&self) -> ErrorCode {
        self.0.code()
    }

    pub fn remediation(&self) -> Remediation {
        self.0.remediation()
    }

    /// Returns the wrapped module error if it has type `T`.
    pub fn downcast_ref<T: Diagnostic>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// Returns the message followed by the help text, for embedding in a status or a note.
    pub fn format_with_help(&self) -> String {
        format!("{self} {}", self.remediation().help).trim_end().into()
    }

    /// Creates an I/O error for `path`. `operation` is a verb, such as "read".
    pub fn io(operation: &str, path: &Path, cause: &io::Error) -> Self {
        let source = io::Error::new(cause.kind(), cause.to_string());
        IoError { operation: operation.into(), path: path.into(), source }.into()
    }
}

impl<T: Diagnostic> From<T> for Error {
    fn from(diagnostic: T) -> Self {
        Self(Arc::new(diagnostic))
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.code() == other.code() && self.to_string() == other.to_string()
    }
}

impl Remediation {
    pub fn new(help: impl Into<String>) -> Self {
        Self { help: help.into(), action: None }
    }

    pub fn with_action(self, action: SuggestedAction) -> Self {
        Self { action: Some(action), ..self }
    }
}

impl From<SuggestedAction> for Remediation {
    fn from(action: SuggestedAction) -> Self {
        Self::default().with_action(action)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("Cannot {operation} {path}: {source}.")]
pub struct IoError {
    pub operation: String,
    pub path: PathBuf,
    pub source: io::Error,
}

impl Diagnostic for IoError {
    fn code(&self) -> ErrorCode {
        ErrorCode::Io
    }

    fn remediation(&self) -> Remediation {
        use io::ErrorKind::*;
        Remediation::new(match self.source.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => "Free some disk space, then try again.",
            PermissionDenied => "Check the permissions of the file and its directory, then try again.",
            ResourceBusy => "Close the program that is using it, then try again.",
            ReadOnlyFilesystem => "Mount the disk for writing, then try again.",
            _ => "Check the path and any symbolic links in it, then try again.",
        })
    }
}
