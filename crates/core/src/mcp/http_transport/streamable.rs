//! The Streamable HTTP transport: each message is a POST, and the response is JSON or an event stream.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode};
use rmcp::model::ErrorCode;
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use tokio::time::{sleep, timeout};

use super::body::read_body_with_reservation;
use super::diagnose;
use super::endpoint::HttpEndpoint;
use super::events::{EventStream, StreamEvent, StreamPosition};
use super::session::{HttpSession, INITIAL_BACKOFF, MAX_BACKOFF};
use crate::mcp::error::ConnectCause;
use crate::mcp::memory::MemoryReservation;
use crate::mcp::message::{INITIALIZE, RpcError, RpcMessage};
use crate::mcp::{ConnectError, ConnectResult, FailureKind};

/// Maximum consecutive attempts to resume a stream without receiving an event.
const MAX_RESUME_ATTEMPTS: u32 = 4;
const RESUME_DELAY: Duration = Duration::from_millis(250);
/// The timeout for draining a stream after its reply.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);

pub enum RequestOutcome {
    Reply(RpcMessage),
    /// The session has expired, so the server did not process the request.
    Expired(ConnectError),
    Rejected(Box<HttpRejection>),
}

/// A response that is not a valid Streamable HTTP success response.
pub struct HttpRejection {
    error: ConnectError,
    /// The JSON-RPC error in the body.
    reply: Option<RpcMessage>,
}

impl RequestOutcome {
    pub fn into_reply(self) -> ConnectResult<RpcMessage> {
        match self {
            Self::Reply(reply) => Ok(reply),
            Self::Expired(error) => Err(error),
            Self::Rejected(rejection) => rejection.reply.ok_or(rejection.error),
        }
    }

    fn new_rejection(error: ConnectError, reply: Option<RpcMessage>) -> Self {
        Self::Rejected(Box::new(HttpRejection { error, reply }))
    }
}

impl HttpRejection {
    /// Returns whether to try HTTP+SSE. An error code of revision 2026-07-28 excludes that transport.
    pub fn suggests_sse(&self) -> bool {
        !self
            .reply
            .as_ref()
            .and_then(RpcMessage::parse_error)
            .is_some_and(|rpc_error| is_2026_error(&rpc_error))
            && self
                .error
                .get_status()
                .is_none_or(|status| matches!(status.as_u16(), 400 | 404..=406 | 415 | 501))
    }

    /// Returns whether to report `get_error` instead of this POST rejection. A server without a POST route
    /// returns the relevant error only for the GET request.
    pub fn is_less_specific_than(&self, get_error: &ConnectError) -> bool {
        use FailureKind::*;
        matches!(get_error.get_kind(), Unauthorized | Forbidden | Redirect | Limit)
            || (self.reply.is_none()
                && self.error.get_status() == Some(StatusCode::METHOD_NOT_ALLOWED)
                && get_error.get_kind() != HttpStatus)
    }
}

pub(super) async fn send_request(
    endpoint: &Arc<HttpEndpoint>,
    session: &HttpSession,
    request: &RpcMessage,
    headers: HeaderMap,
) -> ConnectResult<RequestOutcome> {
    let response = endpoint.post_message(&endpoint.url, session, request, headers).await?;
    if !response.status().is_success() {
        let error = handle_error_status(session, response).await;
        if session.ended.is_cancelled() && is_session_expired(session, &error) {
            return Ok(RequestOutcome::Expired(error));
        }
        let reply = parse_error_reply(&error, request);
        return Ok(RequestOutcome::new_rejection(error, reply));
    }
    if let Some(id) = response.headers().get(HEADER_SESSION_ID).filter(|_| request.method() == INITIALIZE) {
        let _ = session.id.set(id.clone());
    }
    if EventStream::is_event_stream(&response) {
        return read_until_reply(endpoint, session, request, EventStream::new(response)).await;
    }
    let mut reservation = MemoryReservation::default();
    let body = read_body_with_reservation(response, &mut reservation).await?;
    let reply = extract_reply(
        endpoint,
        request,
        RpcMessage::parse_all_with_reservation(&body, &reservation).unwrap_or_default(),
    )
    .await;
    Ok(reply.map_or_else(
        || RequestOutcome::new_rejection(diagnose::create_not_mcp_error(body), None),
        RequestOutcome::Reply,
    ))
}

pub(super) async fn post_message(
    endpoint: &HttpEndpoint,
    session: &HttpSession,
    message: &RpcMessage,
    headers: HeaderMap,
) -> ConnectResult<()> {
    let response = endpoint.post_message(&endpoint.url, session, message, headers).await?;
    if response.status().is_success() { Ok(()) } else { Err(handle_error_status(session, response).await) }
}

/// Keeps the GET stream for server-initiated messages open until `session` ends.
pub(super) async fn listen_for_messages(endpoint: Arc<HttpEndpoint>, session: Arc<HttpSession>) {
    let listening = async {
        let (mut position, mut backoff, mut is_stream_supported) =
            (StreamPosition::default(), RESUME_DELAY, false);
        loop {
            match endpoint.get_event_stream(&session, position.last_id.as_deref()).await {
                Ok(response) if EventStream::is_event_stream(&response) => {
                    is_stream_supported = true;
                    let has_messages =
                        forward_messages(&endpoint, &mut EventStream::new(response), &mut position).await;
                    backoff = if has_messages { RESUME_DELAY } else { INITIAL_BACKOFF };
                }
                Ok(response) if is_stream_supported => {
                    // After a 4xx the last event id may be invalid, even if the session is still active.
                    let is_position_lost = response.status().is_client_error();
                    position.last_id.take_if(|_| is_position_lost);
                    handle_error_status(&session, response).await;
                }
                // The stream is optional, and servers without it do not always return 405.
                Ok(response) if !response.status().is_server_error() => return,
                _ => {}
            }
            sleep(position.retry.map_or(backoff, |retry| retry.max(backoff))).await;
            backoff = MAX_BACKOFF.min(backoff * 2);
        }
    };
    session.ended.run_until_cancelled(listening).await;
}

/// Reads `events` until the reply to `request`. Resumes an interrupted stream if it has event ids.
async fn read_until_reply(
    endpoint: &Arc<HttpEndpoint>,
    session: &HttpSession,
    request: &RpcMessage,
    mut events: EventStream,
) -> ConnectResult<RequestOutcome> {
    let (mut position, mut attempt_count) = (StreamPosition::default(), 0);
    loop {
        while let Some(event) = events.read_event(&mut position).await? {
            attempt_count = 0;
            let messages = match event {
                StreamEvent::Messages(messages) => messages,
                StreamEvent::Endpoint(_) => {
                    return Ok(RequestOutcome::new_rejection(
                        diagnose::create_not_mcp_error(String::new()),
                        None,
                    ));
                }
                StreamEvent::Other => continue,
            };
            if let Some(reply) = extract_reply(endpoint, request, messages).await {
                // Drain the stream, so that the connection can be reused.
                let endpoint = endpoint.clone();
                tokio::spawn(timeout(DRAIN_TIMEOUT, async move {
                    forward_messages(&endpoint, &mut events, &mut position).await
                }));
                return Ok(RequestOutcome::Reply(reply));
            }
        }
        events = loop {
            let Some(last_event_id) =
                position.last_id.as_deref().filter(|_| attempt_count < MAX_RESUME_ATTEMPTS)
            else {
                return Err(ConnectCause::ConnectionLost.into());
            };
            sleep(position.retry.unwrap_or(RESUME_DELAY * attempt_count)).await;
            attempt_count += 1;
            match endpoint.get_event_stream(session, Some(last_event_id)).await {
                Ok(response) if EventStream::is_event_stream(&response) => break EventStream::new(response),
                Ok(response) if !response.status().is_server_error() => {
                    return Err(ConnectCause::ConnectionLost.into());
                }
                _ => {}
            }
        };
    }
}

/// Forwards the stream's messages to the inbox until the stream ends. Returns whether any were received.
async fn forward_messages(
    endpoint: &HttpEndpoint,
    events: &mut EventStream,
    position: &mut StreamPosition,
) -> bool {
    let mut has_messages = false;
    while let Ok(Some(event)) = events.read_event(position).await {
        if let StreamEvent::Messages(messages) = event {
            has_messages = true;
            for message in messages {
                endpoint.deliver_message(message).await;
            }
        }
    }
    has_messages
}

/// Returns the reply to `request` and delivers the other `messages` to the inbox.
async fn extract_reply(
    endpoint: &HttpEndpoint,
    request: &RpcMessage,
    messages: Vec<RpcMessage>,
) -> Option<RpcMessage> {
    let mut reply = None;
    for message in messages {
        match message.into_reply_to(request) {
            Ok(message) => reply = Some(message),
            Err(other) => endpoint.deliver_message(*other).await,
        }
    }
    reply
}

/// Returns the JSON-RPC error in the body of `error`, except for 401 and 403, whose status is more specific.
fn parse_error_reply(error: &ConnectError, request: &RpcMessage) -> Option<RpcMessage> {
    if matches!(error.get_kind(), FailureKind::Unauthorized | FailureKind::Forbidden) {
        return None;
    }
    let body = RpcMessage::parse(&error.server_output)?;
    let rpc_error = body.parse_error()?;
    if body.id == request.id {
        return Some(body);
    }
    is_2026_error(&rpc_error).then(|| RpcMessage::new_error_response(request.id.as_ref(), &rpc_error))
}

fn is_2026_error(rpc_error: &RpcError) -> bool {
    matches!(
        rpc_error.code,
        ErrorCode::UNSUPPORTED_PROTOCOL_VERSION
            | ErrorCode::HEADER_MISMATCH
            | ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY
            | ErrorCode::METHOD_NOT_FOUND
    )
}

async fn handle_error_status(session: &HttpSession, response: Response) -> ConnectError {
    let error = diagnose::diagnose_status(response).await;
    if is_session_expired(session, &error) {
        session.ended.cancel();
    }
    error
}

fn is_session_expired(session: &HttpSession, error: &ConnectError) -> bool {
    session.id.get().is_some() && diagnose::is_unknown_session(error)
}
