//! The HTTP+SSE transport of revision 2024-11-05: one stream delivers the POST URL and all server messages.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use reqwest::header::HeaderMap;
use tokio::sync::oneshot;

use super::body::read_body;
use super::diagnose;
use super::endpoint::HttpEndpoint;
use super::events::{EventStream, StreamEvent, StreamPosition};
use super::session::{HttpSession, SseChannel, lock_mutex};
use super::streamable::RequestOutcome;
use crate::mcp::error::{ConnectCause, ResponseError};
use crate::mcp::message::RpcMessage;
use crate::mcp::{ConnectError, ConnectResult};

impl SseChannel {
    /// Opens the stream and sets `session.channel`.
    pub(super) async fn open(endpoint: &Arc<HttpEndpoint>, session: &Arc<HttpSession>) -> ConnectResult<()> {
        let response = endpoint.get_event_stream(session, None).await?;
        if !response.status().is_success() {
            return Err(diagnose::diagnose_status(response).await);
        }
        if !EventStream::is_event_stream(&response) {
            return Err(diagnose::create_not_mcp_error(read_body(response).await.unwrap_or_default()));
        }
        session.is_stream_opened.store(true, Ordering::Relaxed);
        let mut events = EventStream::new(response);
        let target = loop {
            match events.read_event(&mut StreamPosition::default()).await? {
                Some(StreamEvent::Endpoint(target)) => break target,
                Some(_) => {}
                None => return Err(diagnose::create_not_mcp_error(String::new())),
            }
        };
        let url = endpoint.url.join(&target).ok().filter(|url| url.origin() == endpoint.url.origin());
        let url = url.ok_or_else(|| {
            ConnectError::new(
                ResponseError::CrossOriginEndpoint,
                target.split('?').next().unwrap_or_default(),
            )
        })?;
        let _ = session.channel.set(Self { url, pending_requests: Mutex::new(Ok(HashMap::new())) });

        let (endpoint, session) = (endpoint.clone(), session.clone());
        tokio::spawn(async move {
            let Some(channel) = session.channel.get() else { return };
            let result = session.ended.run_until_cancelled(channel.dispatch_events(&endpoint, events)).await;
            *lock_mutex(&channel.pending_requests) =
                Err(result.and_then(Result::err).unwrap_or_else(|| ConnectCause::ConnectionLost.into()));
            session.ended.cancel();
        });
        Ok(())
    }

    pub(super) async fn send_request(
        &self,
        endpoint: &HttpEndpoint,
        session: &HttpSession,
        request: &RpcMessage,
    ) -> ConnectResult<RequestOutcome> {
        let (sender, reply) = oneshot::channel();
        let _pending_guard = match &mut *lock_mutex(&self.pending_requests) {
            Ok(pending_requests) => {
                pending_requests.insert(get_request_key(request), sender);
                PendingRequestGuard(self, get_request_key(request))
            }
            Err(error) => return Ok(RequestOutcome::Expired(error.clone())),
        };
        match self.post_message(endpoint, session, request).await {
            Err(error) if diagnose::is_unknown_session(&error) => return Ok(RequestOutcome::Expired(error)),
            result => result?,
        }
        let ended = |_| {
            lock_mutex(&self.pending_requests)
                .as_ref()
                .err()
                .cloned()
                .unwrap_or_else(|| ConnectCause::ConnectionLost.into())
        };
        reply.await.map(RequestOutcome::Reply).map_err(ended)
    }

    pub(super) async fn post_message(
        &self,
        endpoint: &HttpEndpoint,
        session: &HttpSession,
        message: &RpcMessage,
    ) -> ConnectResult<()> {
        let response = endpoint.post_message(&self.url, session, message, HeaderMap::new()).await?;
        if response.status().is_success() {
            // Drain the body in the background, so that the connection can be reused.
            tokio::spawn(session.ended.clone().run_until_cancelled_owned(read_body(response)));
            return Ok(());
        }
        let error = diagnose::diagnose_status(response).await;
        if diagnose::is_unknown_session(&error) {
            session.ended.cancel();
        }
        Err(error)
    }

    async fn dispatch_events(&self, endpoint: &HttpEndpoint, mut events: EventStream) -> ConnectResult<()> {
        while let Some(event) = events.read_event(&mut StreamPosition::default()).await? {
            let StreamEvent::Messages(messages) = event else { continue };
            for message in messages {
                let caller = if message.method.is_none() {
                    self.remove_pending_request(&get_request_key(&message))
                } else {
                    None
                };
                match caller {
                    Some(caller) => drop(caller.send(message)),
                    None => endpoint.deliver_message(message).await,
                }
            }
        }
        Ok(())
    }

    fn remove_pending_request(&self, key: &str) -> Option<oneshot::Sender<RpcMessage>> {
        lock_mutex(&self.pending_requests).as_mut().ok()?.remove(key)
    }
}

/// Removes a request from `pending_requests` on drop, including on cancellation.
struct PendingRequestGuard<'a>(&'a SseChannel, String);

impl Drop for PendingRequestGuard<'_> {
    fn drop(&mut self) {
        self.0.remove_pending_request(&self.1);
    }
}

fn get_request_key(message: &RpcMessage) -> String {
    message.id.as_ref().map(ToString::to_string).unwrap_or_default()
}
