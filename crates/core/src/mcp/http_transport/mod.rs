//! A connection over Streamable HTTP (any revision) or legacy HTTP+SSE. Used by probes and the relay.

mod body;
mod connection;
mod diagnose;
mod endpoint;
pub mod events;
mod header_annotations;
mod request_headers;
mod session;
mod sse;
mod streamable;

pub use self::body::read_body;
pub use self::connection::RemoteConnection;
pub use self::diagnose::diagnose_request_error;
pub use self::header_annotations::remove_invalid_tools;
pub use self::request_headers::has_protocol_metadata;
