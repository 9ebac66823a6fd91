//! Protocol errors in server messages, on any transport.

use crate::mcp::message::MAX_MESSAGE_MIB;
use crate::mcp::validation::{ToolListViolation, Violation};

#[derive(Debug, Clone, thiserror::Error)]
pub enum ProtocolError {
    #[error("The server responded to {method} with JSON-RPC error {code}.")]
    ErrorResponse { method: &'static str, code: i32 },
    #[error("The `initialize` response has no `protocolVersion`.")]
    MissingVersion,
    #[error("Protocol version negotiation failed: the server and mcpdesk support no common revision.")]
    NoCommonVersion,
    #[error("Cursor rejects this `initialize` response (reported): {0}.")]
    InvalidInitializeResult(Violation),
    #[error("Cursor discards all of this server's tools (reported): {0}.")]
    InvalidToolList(ToolListViolation),
    #[error("The server rejects `initialize`, which Cursor requires (reported), so it may fail in Cursor.")]
    InitializeUnsupported,
    #[error("The `{method}` response has no `{key}` array.")]
    MissingArray { method: &'static str, key: &'static str },
    #[error("`{method}` returned the same `nextCursor` twice.")]
    RepeatedCursor { method: &'static str },
    #[error("The definition of the tool \"{tool}\" is invalid: {reason}.")]
    InvalidHeaderAnnotation { tool: String, reason: &'static str },
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum LimitError {
    #[error("The server exceeded the size limit of {MAX_MESSAGE_MIB} MiB per response.")]
    MessageSize,
    #[error("The server exceeded the output limit of {limit_mib} MiB per test or call.")]
    TotalSize { limit_mib: usize },
    #[error("The server exceeded the limit of {limit} messages per test or call.")]
    MessageCount { limit: usize },
    #[error("The server exceeded the limit of {limit} {key}.")]
    ItemCount { limit: usize, key: &'static str },
}

/// Text on stdout that is not an MCP message.
#[derive(Debug, Clone, thiserror::Error)]
pub enum UnexpectedOutputError {
    #[error("The server wrote non-MCP output to stdout.")]
    Line,
    #[error("The server exceeded the limit of {limit} log lines on stdout.")]
    TooManyLines { limit: usize },
    #[error("The server wrote non-MCP output to stdout on the same line as its response.")]
    PrefixedReply,
}

impl ProtocolError {
    pub(super) fn get_help(&self) -> &'static str {
        match self {
            Self::ErrorResponse { .. } => "Check the server's settings and its log.",
            Self::NoCommonVersion => "Use another version of the server, or update mcpdesk.",
            Self::InitializeUnsupported => {
                "Look for a setting or a version of the server that also supports revision 2025-11-25."
            }
            _ => "Update the server, or report this to its maintainer.",
        }
    }
}
