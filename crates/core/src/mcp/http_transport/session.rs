//! The state of one session, which both HTTP transports share.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use reqwest::header::HeaderValue;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::mcp::ConnectResult;
use crate::mcp::message::RpcMessage;

pub const INITIAL_BACKOFF: Duration = Duration::from_secs(1);
pub const MAX_BACKOFF: Duration = Duration::from_secs(30);

/// The state of one HTTP session. MCP revision 2026-07-28 has no sessions, so the fields remain unset for a
/// server of that revision.
#[derive(Default)]
pub struct HttpSession {
    pub id: OnceLock<HeaderValue>,
    pub revision: OnceLock<HeaderValue>,
    /// Set when the server uses HTTP+SSE.
    pub channel: OnceLock<SseChannel>,
    /// Whether an HTTP+SSE stream was opened. `channel` is set only after its `endpoint` event.
    pub is_stream_opened: AtomicBool,
    pub ended: CancellationToken,
}

pub struct SseChannel {
    pub url: Url,
    /// Reply senders by request id, or the error that ended the stream.
    pub pending_requests: Mutex<ConnectResult<HashMap<String, oneshot::Sender<RpcMessage>>>>,
}

pub fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
