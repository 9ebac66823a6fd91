use std::path::PathBuf;
use std::time::Duration;

use reqwest::StatusCode;

use crate::{Diagnostic, ErrorCode, Redacted, Remediation};

/// No variant holds a URL, which may contain a password.
#[derive(Debug, thiserror::Error)]
pub enum VersionError {
    #[error("Cannot connect to the registry at {host} (you may be offline): {cause}.")]
    ConnectionFailed { host: String, cause: String },
    #[error("The TLS certificate of the registry at {host} is not trusted: {cause}.")]
    UntrustedCertificate { host: String, cause: String },
    #[error("The request to the registry at {host} timed out after {} s.", timeout.as_secs_f32())]
    Timeout { host: String, timeout: Duration },
    #[error("The registry at {host} returned HTTP {status}.")]
    Status { host: String, status: StatusCode },
    #[error("The response from the registry at {host} exceeds the limit of {limit_mib} MiB.")]
    ResponseTooLarge { host: String, limit_mib: usize },
    #[error("The response from the registry at {host} is not {expected}.")]
    InvalidResponse { host: String, expected: &'static str },
    #[error("The registry at {host} does not have this package or tag.")]
    PackageNotFound { host: String },
    #[error("The registry has no version that matches `{spec}`.")]
    NoMatchingVersion { spec: Redacted },
    #[error("The setting `{key}` is not {expected}.")]
    InvalidSetting { key: String, expected: &'static str },
    #[error("The setting `{key}` turns the registry off.")]
    RegistryDisabled { key: &'static str },
    #[error("The setting `{key}` uses a variable that is not set, or that a project may not send.")]
    UnresolvedSetting { key: String },
    #[error("Cannot parse {path}: {cause}.")]
    InvalidSettingsFile { path: PathBuf, cause: String },
    #[error("`{version}` is not a valid version.")]
    InvalidVersion { version: Redacted },
    #[error("The package of {server} changed after the registry was asked.")]
    EntryChanged { server: String },
    #[error("A version can be chosen only for one server that runs exactly one package or image.")]
    NoSinglePackage,
    #[error("The update was not tested, because the test would run it. {violations}")]
    RejectedByPolicy { violations: Redacted },
    #[error("{} could not be checked.", crate::text::format_count(*count, "package", "packages"))]
    Incomplete { count: usize },
}

impl Diagnostic for VersionError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::PackageNotFound { .. } | Self::NoMatchingVersion { .. } => ErrorCode::NotFound,
            Self::ResponseTooLarge { .. } => ErrorCode::Limit,
            Self::InvalidSettingsFile { .. } => ErrorCode::Syntax,
            Self::EntryChanged { .. } => ErrorCode::Conflict,
            Self::InvalidSetting { .. }
            | Self::RegistryDisabled { .. }
            | Self::UnresolvedSetting { .. }
            | Self::InvalidVersion { .. }
            | Self::RejectedByPolicy { .. }
            | Self::NoSinglePackage => ErrorCode::Invalid,
            Self::ConnectionFailed { .. }
            | Self::UntrustedCertificate { .. }
            | Self::Timeout { .. }
            | Self::Status { .. }
            | Self::InvalidResponse { .. }
            | Self::Incomplete { .. } => ErrorCode::Network,
        }
    }

    fn remediation(&self) -> Remediation {
        Remediation::new(match self {
            Self::ConnectionFailed { .. } | Self::Timeout { .. } => "Check the connection, then try again.",
            Self::Status { status: StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, .. } => {
                "Add credentials for this registry to your user settings. Variables in a project's settings are not sent."
            }
            Self::Status { status, .. } if status.is_redirection() => {
                "Configure the redirect's target as the registry."
            }
            Self::UntrustedCertificate { .. } => {
                "Add its authority to the system's certificates, or to your user settings as `cafile` or `cert`."
            }
            Self::PackageNotFound { .. } => "Check the name. A private package needs credentials.",
            Self::UnresolvedSetting { .. } => "Set the variable, or move the setting to your user settings.",
            Self::EntryChanged { .. } => "Check for updates again.",
            Self::RejectedByPolicy { .. } => "Change the entry or the policy, or update without a test.",
            _ => "",
        })
    }
}
