//! A stream of server-sent events, with a limit on the size of each.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use reqwest::Response;
use rmcp::transport::common::http_header::EVENT_STREAM_MIME_TYPE;
use sse_stream::{Sse, SseByteStream};
use tokio::sync::Mutex;

use super::body::has_content_type;
use crate::mcp::ConnectResult;
use crate::mcp::error::LimitError;
use crate::mcp::memory::MemoryReservation;
use crate::mcp::message::{MAX_MESSAGE_SIZE, RpcMessage};

/// `MAX_MESSAGE_SIZE` plus a margin for SSE field names and for the start of the next event, which may be in
/// the same chunk.
const MAX_UNPARSED_SIZE: usize = MAX_MESSAGE_SIZE + (1 << 20);

pub struct EventStream {
    stream: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    unparsed: Arc<Mutex<UnparsedBytes>>,
}

/// The bytes read since the last event.
#[derive(Default)]
struct UnparsedBytes {
    size: usize,
    reservation: MemoryReservation,
}

/// The state required to resume a stream.
#[derive(Default)]
pub struct StreamPosition {
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

pub enum StreamEvent {
    Messages(Vec<RpcMessage>),
    /// The POST URL of the HTTP+SSE transport.
    Endpoint(String),
    Other,
}

impl EventStream {
    pub fn is_event_stream(response: &Response) -> bool {
        response.status().is_success() && has_content_type(response, EVENT_STREAM_MIME_TYPE)
    }

    pub fn new(response: Response) -> Self {
        let unparsed = Arc::<Mutex<UnparsedBytes>>::default();
        let shared = unparsed.clone();
        let bytes = response.bytes_stream().then(move |chunk| {
            let shared = shared.clone();
            async move {
                let chunk = chunk.map_err(io::Error::other)?;
                let UnparsedBytes { size, reservation } = &mut *shared.lock().await;
                *size += chunk.len();
                if *size > MAX_UNPARSED_SIZE {
                    return Err(io::Error::from(io::ErrorKind::FileTooLarge));
                }
                reservation.reserve_bytes(*size).await;
                Ok(chunk)
            }
        });
        Self { stream: SseByteStream::new(bytes).boxed(), unparsed }
    }

    /// Returns the next event and updates `position`. Returns `None` on EOF or a connection error.
    pub async fn read_event(&mut self, position: &mut StreamPosition) -> ConnectResult<Option<StreamEvent>> {
        let event = self.stream.next().await;
        let UnparsedBytes { size, reservation } = std::mem::take(&mut *self.unparsed.lock().await);
        if size > MAX_UNPARSED_SIZE {
            return Err(LimitError::MessageSize.into());
        }
        let Some(Ok(event)) = event else { return Ok(None) };
        if let Some(id) = event.id {
            position.last_id = Some(id).filter(|id| !id.is_empty());
        }
        position.retry = event.retry.map(Duration::from_millis).or(position.retry);
        let data = event.data.unwrap_or_default();
        if data.len() > MAX_MESSAGE_SIZE {
            return Err(LimitError::MessageSize.into());
        }
        Ok(Some(match event.event.as_deref() {
            None | Some("" | "message") => RpcMessage::parse_all_with_reservation(&data, &reservation)
                .map_or(StreamEvent::Other, StreamEvent::Messages),
            Some("endpoint") => StreamEvent::Endpoint(data),
            Some(_) => StreamEvent::Other,
        }))
    }
}
