//! Orders the messages that the relay sends concurrently.

use std::collections::HashMap;

use serde_json::Value;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::mcp::http_transport::has_protocol_metadata;
use crate::mcp::message::{INITIALIZE, INITIALIZED, RpcMessage};

/// Enforces handshake and notification ordering among otherwise concurrent messages.
pub struct MessageSequencer {
    /// Cancelled when the latest handshake message completes.
    handshake: CancellationToken,
    /// Cancelled when the latest notification completes.
    notification: CancellationToken,
    calls: HashMap<String, PendingCall>,
}

struct PendingCall {
    cancellation: CancellationToken,
    is_modern: bool,
}

pub struct ScheduledMessage {
    pub message: RpcMessage,
    /// The request id as a string.
    pub key: Option<String>,
    /// Cancelled when the message may be sent.
    pub ready: CancellationToken,
    /// Cancelled when the client cancels this request or this value is dropped.
    pub cancellation: CancellationToken,
    /// Set for a cancellation notification that must not be forwarded.
    pub is_local_only: bool,
    /// Guards that cancel their tokens when this value is dropped.
    _drop_guards: Vec<DropGuard>,
}

impl MessageSequencer {
    pub fn new() -> Self {
        Self {
            handshake: create_cancelled_token(),
            notification: create_cancelled_token(),
            calls: HashMap::new(),
        }
    }

    pub fn schedule_message(&mut self, message: RpcMessage) -> ScheduledMessage {
        let completion = CancellationToken::new();
        let mut drop_guards = vec![completion.clone().drop_guard()];
        let (mut key, mut is_local_only) = (None, false);
        let ready = match (&message.method, &message.id) {
            // The server may require this reply to complete the handshake.
            (None, _) => create_cancelled_token(),
            (Some(_), Some(id)) => {
                key = Some(id.to_string());
                self.calls.insert(
                    id.to_string(),
                    PendingCall {
                        cancellation: completion.clone(),
                        is_modern: has_protocol_metadata(&message),
                    },
                );
                self.handshake.clone()
            }
            (Some(_), None) => std::mem::replace(&mut self.notification, completion.clone()),
        };
        match message.method() {
            INITIALIZE => (self.handshake, self.notification) = (completion.clone(), completion.clone()),
            INITIALIZED => self.handshake = completion.clone(),
            "notifications/cancelled" => {
                let id: Option<Value> = message.params.get("requestId").deserialize_as();
                if let Some(call) = id.and_then(|id| self.calls.remove(&id.to_string())) {
                    // Since MCP revision 2026-07-28, a client cancels a request by closing the request's
                    // stream.
                    is_local_only = call.is_modern;
                    drop_guards.push(call.cancellation.drop_guard());
                }
            }
            _ => {}
        }
        ScheduledMessage {
            message,
            key,
            ready,
            cancellation: completion,
            is_local_only,
            _drop_guards: drop_guards,
        }
    }

    pub fn remove_finished_calls(&mut self, keys: Vec<String>) {
        for key in keys {
            // The client may already have reused the id for a new request, which must not be removed.
            if self.calls.get(&key).is_some_and(|call| call.cancellation.is_cancelled()) {
                self.calls.remove(&key);
            }
        }
    }
}

fn create_cancelled_token() -> CancellationToken {
    let token = CancellationToken::new();
    token.cancel();
    token
}
