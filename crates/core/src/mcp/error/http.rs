//! Errors of the HTTP transports. Messages omit the path of the entry's URL, which may contain an API key.

use std::fmt;

use reqwest::StatusCode;
use url::{Position, Url};

use super::kind::FailureKind;
use crate::http::{HttpError, MAX_REDIRECTS};
use crate::mcp::challenge::AuthChallenge;
use crate::{Diagnostic, Redacted};

const CHECK_URL_HELP: &str =
    "Check the URL against the server's documentation. It usually ends in /mcp or /sse.";

/// The entry's URL or headers cannot be used in a request.
#[derive(Debug, Clone, thiserror::Error)]
pub enum EndpointError {
    #[error("The URL is not valid: {0}.")]
    InvalidUrl(url::ParseError),
    #[error(transparent)]
    Client(HttpError),
    #[error("Invalid HTTP header name \"{name}\".")]
    InvalidHeaderName { name: Redacted },
    #[error("Invalid value for the HTTP header \"{name}\".")]
    InvalidHeaderValue { name: Redacted },
    #[error("The entry has too many headers ({count}).")]
    TooManyHeaders { count: usize },
}

/// A request that received no HTTP response.
#[derive(Debug, Clone, thiserror::Error)]
pub struct RequestError {
    pub failure: RequestFailure,
    pub url: Url,
    /// The message of the innermost source error, because the outermost error contains the full URL.
    pub reason: String,
}

#[derive(Debug, Clone)]
pub enum RequestFailure {
    InvalidRequest,
    InvalidResponse,
    Proxy(Url),
    Dns,
    ConnectionRefused,
    Tls,
    Unreachable,
}

/// A response with a non-success status.
#[derive(Debug, Clone, thiserror::Error)]
pub struct StatusError {
    pub status: StatusCode,
    /// The target of a redirect that was not followed.
    pub redirect_url: Option<Url>,
    pub is_cross_origin: bool,
    pub challenge: AuthChallenge,
}

/// A successful response whose content is unusable.
#[derive(Debug, Clone, thiserror::Error)]
pub enum ResponseError {
    #[error("The URL returned an HTML web page; expected an MCP response.")]
    WebPage,
    #[error("The response from the URL is not an MCP message.")]
    NotMcp,
    #[error("The SSE `endpoint` URL is cross-origin, so it must not receive the entry's headers.")]
    CrossOriginEndpoint,
    #[error("Timed out: the server opened an SSE stream, but sent no `endpoint` event on it.")]
    MissingEndpointEvent,
}

impl EndpointError {
    pub(super) fn get_help(&self) -> String {
        let help = match self {
            Self::InvalidUrl(_) => {
                "Specify an absolute URL, such as https://example.com/mcp, and check that its variables are set."
            }
            Self::Client(error) => return error.remediation().help,
            Self::InvalidHeaderName { .. } => "Remove spaces and colons from it.",
            Self::InvalidHeaderValue { .. } => {
                "Remove newlines, curly quotes and other special characters from it."
            }
            Self::TooManyHeaders { .. } => "Remove some headers.",
        };
        help.into()
    }
}

impl RequestError {
    pub(super) fn get_kind(&self) -> FailureKind {
        match self.failure {
            RequestFailure::InvalidRequest => FailureKind::InvalidEntry,
            RequestFailure::InvalidResponse => FailureKind::NotMcp,
            RequestFailure::Proxy(_) => FailureKind::Proxy,
            RequestFailure::Dns => FailureKind::Dns,
            RequestFailure::ConnectionRefused => FailureKind::ConnectionRefused,
            RequestFailure::Tls => FailureKind::Tls,
            RequestFailure::Unreachable => FailureKind::Unreachable,
        }
    }

    pub(super) fn get_help(&self) -> &'static str {
        match self.failure {
            RequestFailure::InvalidRequest => {
                "Check the URL, and that the system has certificates installed."
            }
            RequestFailure::InvalidResponse => {
                "Check the port, and whether the URL should start with https://."
            }
            RequestFailure::Proxy(_) => "Check the system's proxy settings, or add the host to NO_PROXY.",
            RequestFailure::Dns => "Check the spelling of the host, your network and any VPN that it needs.",
            RequestFailure::ConnectionRefused => "Start the server, or correct the port.",
            RequestFailure::Tls if self.reason.to_lowercase().contains("cert") => {
                "Check the hostname and the system clock. If your organisation issued the certificate, add its certificate authority to the system trust store."
            }
            RequestFailure::Tls => "Check the port, and whether the URL should start with http://.",
            RequestFailure::Unreachable => "Check your network, firewall and any VPN that it needs.",
        }
    }
}

impl fmt::Display for RequestError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (authority, reason) = (get_host_and_port(&self.url), &self.reason);
        match &self.failure {
            RequestFailure::InvalidRequest => {
                write!(formatter, "Cannot prepare a request to {authority}: {reason}.")
            }
            RequestFailure::InvalidResponse => {
                write!(formatter, "{authority} returned an invalid HTTP response.")
            }
            RequestFailure::Proxy(proxy) => {
                let proxy = get_host_and_port(proxy);
                write!(formatter, "Cannot reach {authority} through the proxy {proxy}: {reason}.")
            }
            RequestFailure::Dns => {
                let host = self.url.host_str().unwrap_or_default();
                write!(formatter, "The DNS lookup of {host} failed: {reason}.")
            }
            RequestFailure::ConnectionRefused => {
                write!(formatter, "Connection refused: no server is listening at {authority}.")
            }
            RequestFailure::Tls => write!(formatter, "The TLS handshake with {authority} failed: {reason}."),
            RequestFailure::Unreachable => write!(formatter, "Cannot connect to {authority}: {reason}."),
        }
    }
}

impl StatusError {
    pub(super) fn get_kind(&self) -> FailureKind {
        match self.status.as_u16() {
            _ if self.redirect_url.is_some() => FailureKind::Redirect,
            401 => FailureKind::Unauthorized,
            403 => FailureKind::Forbidden,
            404 | 410 => FailureKind::NotFound,
            407 => FailureKind::Proxy,
            _ => FailureKind::HttpStatus,
        }
    }

    pub(super) fn get_help(&self) -> String {
        let help = match (self.status.as_u16(), &self.challenge.scope) {
            _ if self.is_cross_origin => {
                "If you trust the redirect URL and it is not a sign-in page, set \"url\" to it."
            }
            (401, _) => "Check that the key is current, and replace it if not.",
            (403, Some(scope)) => return format!("Use a key that has the scope \"{scope}\"."),
            (403, None) => {
                "Check the key's permissions, and whether the server allows your account and network."
            }
            (407, _) => "Check the system's proxy settings.",
            (429 | 500 | 502.., _) => "Try again later, or check the server's log.",
            _ => CHECK_URL_HELP,
        };
        help.into()
    }
}

impl fmt::Display for StatusError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label =
            format!("HTTP {} {}", self.status.as_u16(), self.status.canonical_reason().unwrap_or_default());
        let label = label.trim_end();
        match (self.get_kind(), &self.redirect_url) {
            (_, Some(url)) if self.is_cross_origin => write!(
                formatter,
                "The server redirects to {}://{}{} ({label}). Headers are never sent to another origin.",
                url.scheme(),
                get_host_and_port(url),
                url.path()
            ),
            (_, Some(_)) => {
                write!(formatter, "The server exceeded the redirect limit of {MAX_REDIRECTS} ({label}).")
            }
            (FailureKind::Unauthorized, _) => {
                write!(formatter, "The server rejected the credentials ({label}).")
            }
            (FailureKind::Forbidden, _) => write!(formatter, "The server denies access ({label})."),
            (FailureKind::NotFound, _) => write!(formatter, "The URL was not found on the server ({label})."),
            (FailureKind::Proxy, _) => write!(formatter, "The proxy requires authentication ({label})."),
            _ => write!(formatter, "The server returned {label}."),
        }
    }
}

impl ResponseError {
    pub(super) fn get_kind(&self) -> FailureKind {
        match self {
            Self::WebPage | Self::NotMcp => FailureKind::NotMcp,
            Self::CrossOriginEndpoint => FailureKind::Redirect,
            Self::MissingEndpointEvent => FailureKind::Timeout,
        }
    }

    pub(super) fn get_help(&self) -> &'static str {
        match self {
            Self::WebPage | Self::NotMcp => CHECK_URL_HELP,
            Self::CrossOriginEndpoint => "Set \"url\" to the server's canonical URL.",
            Self::MissingEndpointEvent => {
                "Use the server's Streamable HTTP endpoint, usually /mcp. Otherwise turn off response buffering \
                 in any proxy before the server, or report this to its maintainer."
            }
        }
    }
}

fn get_host_and_port(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}
