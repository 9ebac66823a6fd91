use std::time::Duration;

use reqwest::StatusCode;

use crate::{Diagnostic, ErrorCode, Redacted, Remediation, SuggestedAction};

#[derive(Debug, thiserror::Error)]
pub enum RegistryError {
    #[error("Invalid registry URL: expected an http or https URL.")]
    InvalidUrl,
    #[error("The registry URL must not contain credentials or a query string.")]
    CredentialsInUrl,
    #[error("The request to the registry at {host} timed out after {} s.", timeout.as_secs_f32())]
    Timeout { host: String, timeout: Duration },
    /// The URL is stripped from `cause`, because it may contain a password.
    #[error("Cannot connect to the registry at {host} (you may be offline): {}.", find_root_cause(cause))]
    ConnectionFailed { host: String, cause: reqwest::Error },
    #[error("The registry at {host} returned HTTP {status}{}.", reason.as_deref().map_or_default(|it| format!(": {it:?}")))]
    Status { host: String, status: StatusCode, reason: Option<Redacted> },
    #[error("The response from the registry at {host} exceeds the limit of 16 MiB.")]
    ResponseTooLarge { host: String },
    #[error("The response from the registry at {host} has no `servers` array.")]
    MissingServers { host: String },
    #[error("The registry has no server named {name}.")]
    ServerNotFound { name: Redacted },
    #[error("{name} has no package or remote that Cursor supports. {}", Redacted::join(reasons.clone(), " "))]
    NoSupportedOption { name: Redacted, reasons: Vec<Redacted> },
    #[error("{name} has no package or remote of type {kind:?}.")]
    KindNotFound { name: Redacted, kind: String, available_kinds: Vec<&'static str> },
}

impl Diagnostic for RegistryError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::InvalidUrl
            | Self::CredentialsInUrl
            | Self::NoSupportedOption { .. }
            | Self::KindNotFound { .. } => ErrorCode::Invalid,
            Self::Timeout { .. }
            | Self::ConnectionFailed { .. }
            | Self::Status { .. }
            | Self::MissingServers { .. } => ErrorCode::Network,
            Self::ResponseTooLarge { .. } => ErrorCode::Limit,
            Self::ServerNotFound { .. } => ErrorCode::NotFound,
        }
    }

    fn remediation(&self) -> Remediation {
        let check_address =
            || Remediation::new("Check the registry URL.").with_action(SuggestedAction::SetRegistry);
        match self {
            Self::InvalidUrl | Self::CredentialsInUrl => {
                Remediation::new("Use a URL such as https://mcp.example.com.")
            }
            Self::Timeout { .. } | Self::ConnectionFailed { .. } => Remediation::new(
                "Check your connection and the registry URL, or paste the server's configuration instead.",
            ),
            Self::Status { status, .. } => Remediation::new(match status.as_u16() {
                300..=399 => {
                    "The response redirects to another origin. If you trust it, set it as the registry URL."
                }
                401 | 403 => "Ask the registry's administrator for a URL that requires no authentication.",
                400 | 422 => "Retry the search with a different query.",
                429 | 500.. => "Try again later.",
                _ => return check_address(),
            }),
            Self::ResponseTooLarge { .. } | Self::MissingServers { .. } => check_address(),
            Self::ServerNotFound { .. } => {
                Remediation::new("Use the fully qualified name.").with_action(SuggestedAction::SearchRegistry)
            }
            Self::NoSupportedOption { .. } => Remediation::new("See the server's documentation."),
            Self::KindNotFound { available_kinds, .. } => {
                Remediation::new(format!("Choose from {}.", available_kinds.join(", ")))
            }
        }
    }
}

fn find_root_cause<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> &'a (dyn std::error::Error + 'static) {
    error.source().map_or(error, find_root_cause)
}
