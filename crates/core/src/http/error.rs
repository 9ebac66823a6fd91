use std::io;
use std::sync::Arc;

use crate::{Diagnostic, ErrorCode, Remediation};

#[derive(Debug, Clone, thiserror::Error)]
pub enum HttpError {
    #[error("The URL does not start with http:// or https://.")]
    UnsupportedScheme,
    /// `uri` contains no credentials.
    #[error("Cannot use the proxy {uri}: {cause}.")]
    InvalidProxy { uri: String, cause: Arc<reqwest::Error> },
    #[error("Cannot create the async runtime: {cause}.")]
    RuntimeUnavailable { cause: Arc<io::Error> },
}

impl Diagnostic for HttpError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::UnsupportedScheme => ErrorCode::Invalid,
            Self::InvalidProxy { .. } => ErrorCode::Network,
            Self::RuntimeUnavailable { .. } => ErrorCode::Io,
        }
    }

    fn remediation(&self) -> Remediation {
        Remediation::new(match self {
            Self::UnsupportedScheme => "Use an absolute URL, such as https://example.com/mcp.",
            Self::InvalidProxy { .. } => "Check the system's proxy settings.",
            Self::RuntimeUnavailable { .. } => {
                "Close other programs to free system resources, then try again."
            }
        })
    }
}
