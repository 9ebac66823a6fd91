//! Failures and warnings of OAuth discovery. Their text is not redacted.

use reqwest::StatusCode;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use crate::Redacted;
use crate::http::MAX_REDIRECTS;
use crate::mcp::error::ConnectCause;
use crate::mcp::output_redactor::OutputRedactor;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum OAuthStep {
    ResourceMetadata,
    AuthorizationServerMetadata,
}

/// The `Display` output is a clause to be appended after a colon.
#[derive(Debug, thiserror::Error)]
pub enum DiscoveryError {
    #[error(transparent)]
    Connection(Box<ConnectCause>),
    #[error("the request to {url} timed out.")]
    Timeout { url: Url },
    #[error("{url} returned HTTP {}.", status.as_u16())]
    Status { url: Url, status: StatusCode },
    #[error("the response from {url} is not a JSON object.")]
    NotJsonObject { url: Url },
    #[error("{url} exceeded the redirect limit of {MAX_REDIRECTS}.")]
    TooManyRedirects { url: Url },
    #[error("{url} contains a secret, so discovery did not request it.")]
    SecretInUrl { url: Url },
    #[error("{url} is not an HTTP URL.")]
    NotHttpUrl { url: Url },
    #[error(
        "{host} is a private address, which discovery for the public server {server_host} must not request."
    )]
    PrivateAddress { host: String, server_host: String },
    #[error("the DNS lookup of {host} failed.")]
    UnresolvedHost { host: String },
    #[error("\"{text}\" is not a URL.")]
    InvalidMetadataUrl { text: String },
    #[error("\"{key}\" is missing or not a valid URL.")]
    InvalidUrlField { key: &'static str },
    #[error("\"resource\" is {resource}, which does not match the entry's URL.")]
    ResourceMismatch { resource: Url },
    #[error("\"authorization_servers\" has no valid URL.")]
    MissingAuthorizationServer,
    #[error("\"issuer\" is missing.")]
    MissingIssuer,
    #[error("\"{key}\" does not include \"{expected}\", which MCP requires.")]
    MissingCapability { key: &'static str, expected: &'static str },
}

/// A deviation from the specification that the official SDK accepts.
#[derive(Debug, thiserror::Error)]
pub enum OAuthWarning {
    #[error(
        "The authorization server publishes no metadata, so a client uses /register, /authorize and /token. \
         Only /authorize was checked."
    )]
    MissingServerMetadata,
    #[error("The protected resource metadata is unusable, so a client signs in at the server's origin: {0}")]
    InvalidResourceMetadata(DiscoveryError),
    #[error(
        "The \"issuer\" in the authorization server's metadata is not {expected}. The official SDK 1.x does not \
         validate it, but a client that does rejects the mismatch."
    )]
    IssuerMismatch { expected: String, actual: String },
    #[error("The \"{key}\" URL does not use https, so OAuth requests are not encrypted.")]
    UnencryptedEndpoint { key: &'static str },
}

impl DiscoveryError {
    /// Returns whether the document does not exist, in which case the next URL may be tried.
    pub(super) fn is_not_found(&self) -> bool {
        match self {
            Self::Status { status, .. } => !status.is_server_error(),
            Self::SecretInUrl { .. } => true,
            _ => false,
        }
    }

    /// Returns whether the URL has no valid document, as opposed to the request having failed.
    pub(super) fn is_document_unavailable(&self) -> bool {
        matches!(self, Self::Status { .. } | Self::SecretInUrl { .. } | Self::NotJsonObject { .. })
    }
}

impl OAuthWarning {
    pub fn format_with_help(&self, redactor: &OutputRedactor) -> Redacted {
        let server_output = if let Self::IssuerMismatch { actual, .. } = self { actual } else { "" };
        redactor.redact_diagnosis(self, server_output)
            + " If the sign-in fails, report this to the server's maintainer."
    }
}
