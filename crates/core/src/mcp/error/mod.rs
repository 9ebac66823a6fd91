//! Connection errors. They are unredacted, and are displayed only through an `OutputRedactor`.

mod http;
mod kind;
mod process;
mod protocol;

use std::fmt;
use std::time::Duration;

use reqwest::StatusCode;

pub use self::http::{EndpointError, RequestError, RequestFailure, ResponseError, StatusError};
pub use self::kind::FailureKind;
pub use self::process::ProcessError;
pub use self::protocol::{LimitError, ProtocolError, UnexpectedOutputError};
use super::challenge::AuthChallenge;
use super::message::RpcError;
use super::output_redactor::OutputRedactor;
use crate::Redacted;
use crate::diagnosis::Termination;

pub type ConnectResult<T> = Result<T, ConnectError>;

#[derive(Clone)]
pub struct ConnectError {
    pub cause: Box<ConnectCause>,
    /// The server's complete output, which is truncated only after redaction.
    pub server_output: String,
}

#[derive(Clone, thiserror::Error)]
pub enum ConnectCause {
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error(transparent)]
    Endpoint(#[from] EndpointError),
    #[error(transparent)]
    Request(#[from] RequestError),
    #[error(transparent)]
    Status(#[from] StatusError),
    #[error(transparent)]
    Response(#[from] ResponseError),
    #[error(transparent)]
    Protocol(#[from] ProtocolError),
    #[error(transparent)]
    Limit(#[from] LimitError),
    #[error(transparent)]
    StrayOutput(#[from] UnexpectedOutputError),
    #[error("The connection to the server was lost before a response was received.")]
    ConnectionLost,
    #[error("Timed out: the server did not respond to {method} within {} s.", timeout.as_secs_f64())]
    ProbeTimeout { method: &'static str, timeout: Duration, is_stdio: bool },
    #[error("Timed out: the server did not respond to {method} within {} s.", timeout.as_secs())]
    RelayTimeout { method: String, timeout: Duration },
    #[error("Timed out: the server did not respond to {method} before the relay's input closed.")]
    RelayInputClosed { method: String },
    #[error("Cannot list the server's {key}. {cause}")]
    ListFailed { key: &'static str, cause: Box<Self> },
    /// A timeout or process exit, with the preceding non-MCP output as its probable cause.
    #[error("{failure} {stray_output}")]
    AfterStrayOutput { failure: Box<Self>, stray_output: Box<Self> },
}

impl ConnectError {
    pub fn new(cause: impl Into<ConnectCause>, server_output: impl Into<String>) -> Self {
        Self { cause: Box::new(cause.into()), server_output: server_output.into() }
    }

    pub fn from_rpc_error(method: &'static str, rpc_error: &RpcError) -> Self {
        let data = rpc_error.data.as_ref().filter(|data| !data.is_null());
        let data = data.map(|data| data.as_str().map_or_else(|| data.to_string(), String::from));
        let output = match data.filter(|data| !rpc_error.message.contains(data.as_str())) {
            Some(data) => format!("{}: {data}", rpc_error.message),
            None => rpc_error.message.to_string(),
        };
        Self::new(ProtocolError::ErrorResponse { method, code: rpc_error.code.0 }, output)
    }

    pub fn get_kind(&self) -> FailureKind {
        self.cause.get_kind()
    }

    pub fn get_status(&self) -> Option<StatusCode> {
        if let ConnectCause::Status(error) = &*self.cause { Some(error.status) } else { None }
    }

    /// Returns the challenge of a 401 response.
    pub fn get_challenge(&self) -> Option<&AuthChallenge> {
        match &*self.cause {
            ConnectCause::Status(error) if error.status == StatusCode::UNAUTHORIZED => Some(&error.challenge),
            _ => None,
        }
    }

    /// Formats the cause and an excerpt of `server_output`.
    pub fn format_message(&self, redactor: &OutputRedactor) -> Redacted {
        redactor.redact_diagnosis(&self.cause, &self.server_output)
    }

    pub fn format_help(&self, redactor: &OutputRedactor) -> Redacted {
        // A body that explains these statuses is usually about something other than the URL's path.
        if matches!(self.get_status().map(u16::from), Some(400 | 409 | 422)) && !self.server_output.is_empty()
        {
            return "The cause is not known. Read the server's response, and compare the entry with the server's \
                    documentation."
                .into();
        }
        redactor.redact_known_secrets(&self.cause.get_help())
    }

    pub fn format_with_help(&self, redactor: &OutputRedactor) -> Redacted {
        self.format_message(redactor) + " " + self.format_help(redactor)
    }
}

impl ConnectCause {
    pub fn get_kind(&self) -> FailureKind {
        match self {
            Self::Process(error) => error.get_kind(),
            Self::Endpoint(_) => FailureKind::InvalidEntry,
            Self::Request(error) => error.get_kind(),
            Self::Status(error) => error.get_kind(),
            Self::Response(error) => error.get_kind(),
            Self::Protocol(_) => FailureKind::Protocol,
            Self::Limit(_) => FailureKind::Limit,
            Self::StrayOutput(_) => FailureKind::StrayOutput,
            Self::ConnectionLost => FailureKind::Dropped,
            Self::ProbeTimeout { .. } | Self::RelayTimeout { .. } | Self::RelayInputClosed { .. } => {
                FailureKind::Timeout
            }
            Self::ListFailed { .. } | Self::AfterStrayOutput { .. } => self.get_primary_cause().get_kind(),
        }
    }

    pub fn get_termination(&self) -> Termination {
        match self {
            Self::Process(error) => error.get_exit_code().map_or(Termination::Unknown, Termination::Exited),
            Self::ProbeTimeout { .. } => Termination::TimedOut,
            Self::ListFailed { cause, .. } => cause.get_termination(),
            _ => Termination::Unknown,
        }
    }

    fn get_help(&self) -> String {
        let help = match self {
            Self::Process(error) => error.get_help(),
            Self::Endpoint(error) => return error.get_help(),
            Self::Request(error) => error.get_help(),
            Self::Status(error) => return error.get_help(),
            Self::Response(error) => error.get_help(),
            Self::Protocol(error) => error.get_help(),
            Self::Limit(_) => {
                "Check that the entry specifies an MCP server, and report this to its maintainer if so."
            }
            Self::StrayOutput(_) => {
                "Make the server log to stderr: stdout must contain only MCP messages, one per line."
            }
            Self::ConnectionLost => "Try again. If the error persists, check the server's log.",
            Self::ProbeTimeout { is_stdio: true, .. } => {
                "Check that the command starts an MCP server on stdio and waits for no input. A first start \
                 that downloads the server may need a larger `startupTimeoutSec` in the entry (300 at most)."
            }
            Self::ProbeTimeout { .. } => "Check the URL, your network and that the server is running.",
            Self::RelayTimeout { .. } | Self::RelayInputClosed { .. } => {
                "Check your network and that the server is running."
            }
            Self::ListFailed { .. } | Self::AfterStrayOutput { .. } => {
                return self.get_primary_cause().get_help();
            }
        };
        help.into()
    }

    /// Returns the wrapped cause that determines the `FailureKind` and the help text.
    fn get_primary_cause(&self) -> &Self {
        match self {
            Self::AfterStrayOutput { failure, stray_output }
                if failure.get_kind() == FailureKind::Timeout =>
            {
                stray_output
            }
            Self::AfterStrayOutput { failure: cause, .. } | Self::ListFailed { cause, .. } => cause,
            _ => self,
        }
    }
}

/// Omits the fields, because a command or a URL may contain a secret.
impl fmt::Debug for ConnectCause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get_kind().fmt(formatter)
    }
}

impl<T: Into<ConnectCause>> From<T> for ConnectError {
    fn from(cause: T) -> Self {
        Self::new(cause, "")
    }
}
