//! Selects the transport of a remote server, and opens, renews and closes its sessions.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::Method;
use reqwest::header::HeaderValue;
use rmcp::model::ErrorCode;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use url::Url;

use super::endpoint::HttpEndpoint;
use super::request_headers::{ToolHeaderCache, has_protocol_metadata};
use super::session::{HttpSession, INITIAL_BACKOFF, MAX_BACKOFF, SseChannel, lock_mutex};
use super::streamable::{self, RequestOutcome};
use crate::cursor::RemoteLaunch;
use crate::mcp::error::ProtocolError;
use crate::mcp::message::{INITIALIZE, INITIALIZED, LIST_TOOLS, RpcMessage};
use crate::mcp::{ConnectError, ConnectResult, FailureKind, TransportKind};

/// The inbox channel's capacity. A low value applies backpressure to the server.
const INBOX_CAPACITY: usize = 16;
const RENEWAL_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_TOOL_PAGES: usize = 1000;

pub struct RemoteConnection {
    endpoint: Arc<HttpEndpoint>,
    current_session: Mutex<Arc<HttpSession>>,
    /// Held while a session is being opened.
    session_lock: tokio::sync::Mutex<()>,
    replay_requests: Mutex<SessionReplayRequests>,
    header_cache: Mutex<ToolHeaderCache>,
    is_listening: AtomicBool,
    next_id: AtomicU64,
}

/// The client's requests that are replayed when a session is replaced.
#[derive(Clone, Default)]
struct SessionReplayRequests {
    initialize_request: Option<RpcMessage>,
    settings: BTreeMap<String, RpcMessage>,
}

impl RemoteConnection {
    /// Returns the connection and a receiver that yields all server messages except the replies that
    /// [`Self::send_request`] returns.
    pub fn new(launch: &RemoteLaunch) -> ConnectResult<(Self, mpsc::Receiver<RpcMessage>)> {
        let (inbox, receiver) = mpsc::channel(INBOX_CAPACITY);
        let remote = Self {
            endpoint: Arc::new(HttpEndpoint::new(launch, inbox)?),
            current_session: Mutex::default(),
            session_lock: tokio::sync::Mutex::default(),
            replay_requests: Mutex::default(),
            header_cache: Mutex::default(),
            is_listening: AtomicBool::new(false),
            next_id: AtomicU64::new(0),
        };
        Ok((remote, receiver))
    }

    /// Sends a request and returns its reply.
    pub async fn send_request(&self, request: &RpcMessage) -> ConnectResult<RpcMessage> {
        if request.method() == INITIALIZE {
            let _session_guard = self.session_lock.lock().await;
            let reply = self.initialize_session(request).await?;
            let initialize = reply.parse_error().is_none().then(|| request.clone());
            *lock_mutex(&self.replay_requests) =
                SessionReplayRequests { initialize_request: initialize, ..SessionReplayRequests::default() };
            return Ok(reply);
        }
        if let Some(reason) = lock_mutex(&self.header_cache).find_annotation_error(request) {
            let tool = request.params.get_string("name").unwrap_or_default();
            return Err(ProtocolError::InvalidHeaderAnnotation { tool, reason }.into());
        }
        let mut reply = self.send_request_with_retry(request).await?;
        if has_protocol_metadata(request) {
            let mismatch =
                reply.parse_error().is_some_and(|rpc_error| rpc_error.code == ErrorCode::HEADER_MISMATCH);
            if request.method() == LIST_TOOLS {
                lock_mutex(&self.header_cache).cache_annotations(&reply);
            } else if mismatch && self.refresh_annotations(request).await.is_ok() {
                reply = self.send_request_with_retry(request).await?;
            }
        } else if reply.parse_error().is_none() {
            lock_mutex(&self.replay_requests).record_request(request);
        }
        Ok(reply)
    }

    /// Sends a notification or a reply to a server request.
    pub async fn send_message(&self, message: &RpcMessage) -> ConnectResult<()> {
        if message.method.is_none() {
            // The server may require this reply to complete session initialization.
            return self.post_message(&self.get_current_session(), message).await;
        }
        let session = self.ensure_session().await?;
        match self.post_message(&session, message).await {
            Err(_) if session.ended.is_cancelled() => {
                self.post_message(&self.ensure_session().await?, message).await
            }
            result => result,
        }
    }

    /// Makes each new session open the stream for server-initiated messages.
    pub fn enable_listening(&self) {
        self.is_listening.store(true, Ordering::Relaxed);
    }

    /// Enables listening for server-initiated messages and renews ended sessions with backoff. Never returns.
    pub async fn maintain_session(&self) {
        self.enable_listening();
        let mut backoff = INITIAL_BACKOFF;
        loop {
            self.get_current_session().ended.cancelled().await;
            tokio::time::sleep(backoff).await;
            let renewed =
                matches!(tokio::time::timeout(RENEWAL_TIMEOUT, self.ensure_session()).await, Ok(Ok(_)));
            backoff = if renewed { INITIAL_BACKOFF } else { MAX_BACKOFF.min(backoff * 2) };
        }
    }

    /// Sends `DELETE` for the current session if it has an id and is still active.
    pub async fn close_session(&self) {
        let session = self.get_current_session();
        if session.id.get().is_some() && !session.ended.is_cancelled() {
            // A failure is harmless, because the server expires the session itself.
            let _ = self.endpoint.build_request(Method::DELETE, &self.endpoint.url, &session).send().await;
        }
    }

    pub fn get_url(&self) -> &Url {
        &self.endpoint.url
    }

    pub fn get_transport(&self) -> TransportKind {
        if self.get_current_session().channel.get().is_some() {
            TransportKind::Sse
        } else {
            TransportKind::StreamableHttp
        }
    }

    pub fn is_awaiting_endpoint_event(&self) -> bool {
        let session = self.get_current_session();
        session.is_stream_opened.load(Ordering::Relaxed) && session.channel.get().is_none()
    }

    async fn send_request_with_retry(&self, request: &RpcMessage) -> ConnectResult<RpcMessage> {
        match self.dispatch_request(&self.ensure_session().await?, request).await {
            Ok(RequestOutcome::Expired(_)) => {}
            // The server may have processed the request, so retry only read-only requests.
            Err(error) if error.get_kind() == FailureKind::Dropped && is_read_only_request(request) => {}
            result => return result?.into_reply(),
        }
        self.dispatch_request(&self.ensure_session().await?, request).await?.into_reply()
    }

    async fn dispatch_request(
        &self,
        session: &Arc<HttpSession>,
        request: &RpcMessage,
    ) -> ConnectResult<RequestOutcome> {
        if let Some(channel) = session.channel.get() {
            return channel.send_request(&self.endpoint, session, request).await;
        }
        let headers = lock_mutex(&self.header_cache).build_headers(request);
        streamable::send_request(&self.endpoint, session, request, headers).await
    }

    async fn post_message(&self, session: &Arc<HttpSession>, message: &RpcMessage) -> ConnectResult<()> {
        if let Some(channel) = session.channel.get() {
            return channel.post_message(&self.endpoint, session, message).await;
        }
        let headers = lock_mutex(&self.header_cache).build_headers(message);
        streamable::post_message(&self.endpoint, session, message, headers).await?;
        if message.method() == INITIALIZED && self.is_listening.load(Ordering::Relaxed) {
            tokio::spawn(streamable::listen_for_messages(self.endpoint.clone(), session.clone()));
        }
        Ok(())
    }

    /// Opens a new session over Streamable HTTP, falling back to HTTP+SSE.
    async fn initialize_session(&self, request: &RpcMessage) -> ConnectResult<RpcMessage> {
        let session = self.replace_session();
        let cancel_guard = session.ended.clone().drop_guard();
        let response = match self.dispatch_request(&session, request).await? {
            RequestOutcome::Rejected(rejection) if rejection.suggests_sse() => {
                match SseChannel::open(&self.endpoint, &session).await {
                    Ok(()) => self.dispatch_request(&session, request).await?,
                    Err(error) if rejection.is_less_specific_than(&error) => return Err(error),
                    Err(_) => RequestOutcome::Rejected(rejection),
                }
            }
            response => response,
        };
        let reply = response.into_reply()?;
        if let Some(revision) = reply.result.get_string("protocolVersion") {
            if let Ok(revision) = HeaderValue::try_from(revision) {
                let _ = session.revision.set(revision);
            }
            cancel_guard.disarm();
        }
        Ok(reply)
    }

    /// Returns the current session. If it has ended, opens a new one and sends `replay_requests`.
    async fn ensure_session(&self) -> ConnectResult<Arc<HttpSession>> {
        let _session_guard = self.session_lock.lock().await;
        let session = self.get_current_session();
        if !session.ended.is_cancelled() {
            return Ok(session);
        }
        let SessionReplayRequests { initialize_request: Some(initialize), settings } =
            lock_mutex(&self.replay_requests).clone()
        else {
            return Ok(self.replace_session());
        };
        let copy_request = |request: &RpcMessage| {
            self.create_internal_request(
                request.method(),
                &request.params.deserialize_as().unwrap_or_default(),
            )
        };
        if let Some(rpc_error) = self.initialize_session(&copy_request(&initialize)).await?.parse_error() {
            return Err(ConnectError::from_rpc_error(INITIALIZE, &rpc_error));
        }
        let session = self.get_current_session();
        let cancel_guard = session.ended.clone().drop_guard();
        self.post_message(&session, &RpcMessage::new_notification(INITIALIZED)).await?;
        for setting in settings.values() {
            self.dispatch_request(&session, &copy_request(setting)).await?;
        }
        cancel_guard.disarm();
        Ok(session)
    }

    /// Refreshes the header annotations with `tools/list` after `call` failed with a header mismatch.
    async fn refresh_annotations(&self, call: &RpcMessage) -> ConnectResult<()> {
        let mut params = json!({"_meta": call.params.get("_meta").deserialize_as::<Value>()});
        for _ in 0..MAX_TOOL_PAGES {
            let page =
                self.send_request_with_retry(&self.create_internal_request(LIST_TOOLS, &params)).await?;
            lock_mutex(&self.header_cache).cache_annotations(&page);
            let Some(cursor) = page.result.get_string("nextCursor") else { break };
            params["cursor"] = cursor.into();
        }
        Ok(())
    }

    fn create_internal_request(&self, method: &str, params: &Value) -> RpcMessage {
        RpcMessage::new_request(
            format!("mcpdesk-{}", self.next_id.fetch_add(1, Ordering::Relaxed)),
            method,
            params,
        )
    }

    fn get_current_session(&self) -> Arc<HttpSession> {
        lock_mutex(&self.current_session).clone()
    }

    fn replace_session(&self) -> Arc<HttpSession> {
        let session = Arc::<HttpSession>::default();
        std::mem::replace(&mut *lock_mutex(&self.current_session), session.clone()).ended.cancel();
        session
    }
}

impl Drop for RemoteConnection {
    fn drop(&mut self) {
        self.get_current_session().ended.cancel();
    }
}

impl SessionReplayRequests {
    fn record_request(&mut self, request: &RpcMessage) {
        let subscription = || format!("uri {}", request.params.get_string("uri").unwrap_or_default());
        match request.method() {
            "logging/setLevel" => self.settings.insert("level".into(), request.clone()),
            "resources/subscribe" => self.settings.insert(subscription(), request.clone()),
            "resources/unsubscribe" => self.settings.remove(&subscription()),
            _ => None,
        };
    }
}

fn is_read_only_request(request: &RpcMessage) -> bool {
    let method = request.method();
    method.ends_with("/list")
        || matches!(
            method,
            "ping" | "server/discover" | "resources/read" | "prompts/get" | "completion/complete"
        )
}
