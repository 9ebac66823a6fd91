//! Proxies stdio to a remote server, so that the server's API key can remain in the keychain.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use rmcp::model::ErrorCode as RpcErrorCode;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::error::LauncherError;
use super::sequencer::{MessageSequencer, ScheduledMessage};
use crate::cursor::RemoteLaunch;
use crate::cursor::timeout::MAX_STARTUP_TIMEOUT;
use crate::mcp::ConnectResult;
use crate::mcp::error::ConnectCause;
use crate::mcp::http_transport::{RemoteConnection, has_protocol_metadata, remove_invalid_tools};
use crate::mcp::memory::{MemoryReservation, configure_allocator};
use crate::mcp::message::{DISCOVER, INITIALIZE, LIST_TOOLS, RpcError, RpcMessage, is_batch};
use crate::mcp::output_redactor::OutputRedactor;
use crate::secrets::SecretString;
use crate::{Result, http};

/// Timeout for pings, list requests and notifications.
const SHORT_REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// Timeout for tool calls, which may be long-running or wait for user input. The client enforces its own
/// timeout by cancelling the request.
const CALL_TIMEOUT: Duration = Duration::from_secs(60 * 60);
/// Timeout for pending calls after stdin closes.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
const LISTEN: &str = "subscriptions/listen";

/// Relays this process's stdin and stdout to the server until stdin closes. `secrets` are masked in relay
/// errors. Server messages are forwarded unchanged, except for tools that an HTTP client must drop.
pub fn run_relay(remote: RemoteLaunch, secrets: Vec<SecretString>) -> Result<()> {
    configure_allocator();
    http::block_on(relay_streams(remote, secrets, tokio::io::stdin(), tokio::io::stdout()))
}

/// Like [`run_relay`], but uses the streams `input` and `output`.
pub async fn relay_streams(
    launch: RemoteLaunch,
    secrets: Vec<SecretString>,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
) -> Result<()> {
    let redactor = OutputRedactor::new(&secrets);
    let (remote, inbox) = RemoteConnection::new(&launch).map_err(|error| LauncherError::InvalidEndpoint {
        reason: error.format_message(&redactor),
        help: error.format_help(&redactor),
    })?;
    let (replies, outbox) = mpsc::channel(1);
    let relay = Arc::new(Relay {
        remote,
        redactor,
        input_closed: CancellationToken::new(),
        drain_expired: CancellationToken::new(),
    });
    tokio::select! {
        biased;
        () = relay.remote.maintain_session() => {}
        () = write_server_messages(output, inbox, outbox) => {}
        // The writer terminates the relay after it writes the last reply.
        () = async { read_client_messages(&relay, input, replies).await; std::future::pending().await } => {}
    }
    let _ = timeout(CLOSE_TIMEOUT, relay.remote.close_session()).await;
    Ok(())
}

struct Relay {
    remote: RemoteConnection,
    redactor: OutputRedactor,
    /// Cancelled when stdin reaches EOF.
    input_closed: CancellationToken,
    drain_expired: CancellationToken,
}

/// Spawns a task for each line of `input`, so that calls do not block each other.
async fn read_client_messages(
    relay: &Arc<Relay>,
    input: impl AsyncRead + Unpin,
    replies: mpsc::Sender<String>,
) {
    let mut lines = BufReader::new(input).split(b'\n');
    let (mut tasks, mut sequencer) = (JoinSet::new(), MessageSequencer::new());
    while let Ok(Some(line)) = lines.next_segment().await {
        while let Some(finished) = tasks.try_join_next() {
            match finished {
                Ok(keys) => sequencer.remove_finished_calls(keys),
                Err(error) => tracing::warn!("A relay task failed: {error}"),
            }
        }
        let line = String::from_utf8_lossy(&line);
        let Some(messages) = RpcMessage::parse_all(&line) else {
            if !line.trim().is_empty() {
                let rpc_error = RpcError::parse_error("The line is not a JSON-RPC message.", None);
                let id = serde_json::from_str::<Value>(&line).ok().and_then(|value| value.get("id").cloned());
                let _ = replies.send(RpcMessage::new_error_response(id.as_ref(), &rpc_error).text).await;
            }
            continue;
        };
        let scheduled_messages: Vec<_> =
            messages.into_iter().map(|message| sequencer.schedule_message(message)).collect();
        let (relay, replies, batch) = (relay.clone(), replies.clone(), is_batch(&line));
        tasks.spawn(async move {
            let ids: Vec<_> =
                scheduled_messages.iter().filter_map(|scheduled| scheduled.key.clone()).collect();
            let process_request = |scheduled| async {
                let RpcMessage { text, reservation, .. } = relay.forward_message(scheduled).await?;
                // A batch waits for all its replies, so holding their `MemoryReservation`s could deadlock.
                Some((text, if batch { MemoryReservation::default() } else { reservation }))
            };
            let (mut responses, _reservations): (Vec<_>, Vec<_>) =
                join_all(scheduled_messages.into_iter().map(process_request))
                    .await
                    .into_iter()
                    .flatten()
                    .unzip();
            let text = if batch && !responses.is_empty() {
                Some(format!("[{}]", responses.join(",")))
            } else {
                responses.pop()
            };
            if let Some(text) = text {
                let _ = replies.send(text).await;
            }
            ids
        });
    }
    relay.input_closed.cancel();
    if timeout(DRAIN_TIMEOUT, async { while tasks.join_next().await.is_some() {} }).await.is_err() {
        relay.drain_expired.cancel();
        while tasks.join_next().await.is_some() {}
    }
}

async fn write_server_messages(
    mut output: impl AsyncWrite + Unpin,
    mut inbox: mpsc::Receiver<RpcMessage>,
    mut replies: mpsc::Receiver<String>,
) {
    loop {
        let reply = tokio::select! {
            biased;
            reply = replies.recv() => match reply {
                Some(reply) => reply,
                None => return,
            },
            Some(message) = inbox.recv() => {
                if write_line(&mut output, message.text).await.is_err() {
                    return;
                }
                continue;
            }
        };
        // Write messages received before this reply, such as progress notifications, first.
        for _ in 0..inbox.len() {
            if let Ok(message) = inbox.try_recv()
                && write_line(&mut output, message.text).await.is_err()
            {
                return;
            }
        }
        if write_line(&mut output, reply).await.is_err() {
            return;
        }
    }
}

async fn write_line(output: &mut (impl AsyncWrite + Unpin), text: String) -> std::io::Result<()> {
    output.write_all((text + "\n").as_bytes()).await?;
    output.flush().await
}

/// Returns the method of `message` for an error message. A response has no method.
fn get_method_label(message: &RpcMessage) -> String {
    message.method.as_deref().unwrap_or("a client message").into()
}

impl Relay {
    /// Forwards one message to the server. Returns the response for the client, if any.
    async fn forward_message(&self, scheduled: ScheduledMessage) -> Option<RpcMessage> {
        let message = &scheduled.message;
        let result = tokio::select! {
            biased;
            () = scheduled.cancellation.cancelled() => return None,
            () = self.input_closed.cancelled(), if message.method() == LISTEN => return None,
            () = self.drain_expired.cancelled() => Err(ConnectCause::RelayInputClosed { method: get_method_label(message) }.into()),
            result = async { scheduled.ready.cancelled().await; self.send_message_with_timeout(&scheduled).await } => result,
        };
        let error = match result {
            Ok(Some(mut reply)) if message.method() == LIST_TOOLS && has_protocol_metadata(message) => {
                for (name, reason) in remove_invalid_tools(&mut reply) {
                    let name = self.redactor.redact_excerpt(&name);
                    let _ =
                        writeln!(std::io::stderr(), "mcpdesk: The tool \"{name}\" was omitted: {reason}.");
                }
                return Some(reply);
            }
            Ok(reply) => return reply,
            Err(error) => error,
        };
        let text = format!("mcpdesk: {}", error.format_with_help(&self.redactor));
        if !message.is_request() {
            // The message has no response, so stderr is the only channel for the error.
            let _ = writeln!(std::io::stderr(), "{text}");
            return None;
        }
        Some(RpcMessage::new_error_response(
            message.id.as_ref(),
            &RpcError::new(RpcErrorCode::INTERNAL_ERROR, text, None),
        ))
    }

    async fn send_message_with_timeout(
        &self,
        scheduled: &ScheduledMessage,
    ) -> ConnectResult<Option<RpcMessage>> {
        let message = &scheduled.message;
        let duration = match message.method() {
            LISTEN => Duration::MAX,
            // The entry's `startupTimeoutSec`, which the client enforces, may be as high as
            // `MAX_STARTUP_TIMEOUT`.
            INITIALIZE | DISCOVER => MAX_STARTUP_TIMEOUT,
            method if method == "ping" || method.ends_with("/list") => SHORT_REQUEST_TIMEOUT,
            _ if message.is_request() => CALL_TIMEOUT,
            _ => SHORT_REQUEST_TIMEOUT,
        };
        let exchange = async {
            if message.is_request() {
                return self.remote.send_request(message).await.map(Some);
            }
            if scheduled.is_local_only {
                Ok(None)
            } else {
                self.remote.send_message(message).await.map(|()| None)
            }
        };
        timeout(duration, exchange).await.unwrap_or_else(|_| {
            Err(ConnectCause::RelayTimeout { method: get_method_label(message), timeout: duration }.into())
        })
    }
}
