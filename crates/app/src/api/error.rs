use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use mcpdesk_core::{Diagnostic, ErrorCode, Redacted, Remediation, Result, SuggestedAction};

#[derive(Debug, thiserror::Error)]
pub(super) enum ApiError {
    #[error("Internal error in mcpdesk: {payload}")]
    Panic { payload: Redacted },
    #[error("Cannot serialize the response: {0}.")]
    EncodeResponse(#[source] serde_json::Error),
    #[error("Cannot open the log file {}: {source}.", path.display())]
    OpenLog { path: PathBuf, source: io::Error },
}

impl Diagnostic for ApiError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::Panic { .. } | Self::EncodeResponse(_) => ErrorCode::Internal,
            Self::OpenLog { .. } => ErrorCode::Io,
        }
    }

    fn remediation(&self) -> Remediation {
        let report = Remediation::new("Try again, and report this error.");
        match self {
            Self::Panic { .. } => report.with_action(SuggestedAction::OpenLog),
            Self::EncodeResponse(_) => report,
            Self::OpenLog { .. } => Remediation::new("Open that file in a text editor."),
        }
    }
}

/// Converts a panic in `task` to an error. The panic hook has already logged the message and location.
pub(super) fn catch_panic<T>(task: impl FnOnce() -> Result<T>) -> Result<T> {
    // `AssertUnwindSafe` is valid: `AppState` remains usable, because every lock ignores poisoning.
    panic::catch_unwind(AssertUnwindSafe(task)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("unknown panic");
        Err(ApiError::Panic { payload: Redacted::from_diagnostic_text(text) }.into())
    })
}
