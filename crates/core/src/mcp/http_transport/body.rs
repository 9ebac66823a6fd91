//! Reads HTTP response bodies with a size limit.

use reqwest::{Response, header};

use crate::mcp::ConnectResult;
use crate::mcp::error::{ConnectCause, LimitError};
use crate::mcp::memory::MemoryReservation;
use crate::mcp::message::MAX_MESSAGE_SIZE;

pub fn has_content_type(response: &Response, expected: &str) -> bool {
    let actual = response.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    actual
        .and_then(|actual| actual.split(';').next())
        .is_some_and(|actual| actual.trim().eq_ignore_ascii_case(expected))
}

pub async fn read_body(response: Response) -> ConnectResult<String> {
    read_body_with_reservation(response, &mut MemoryReservation::default()).await
}

pub async fn read_body_with_reservation(
    mut response: Response,
    reservation: &mut MemoryReservation,
) -> ConnectResult<String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| ConnectCause::ConnectionLost)? {
        if body.len() + chunk.len() > MAX_MESSAGE_SIZE {
            return Err(LimitError::MessageSize.into());
        }
        reservation.reserve_bytes(body.len() + chunk.len()).await;
        body.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&body).into_owned())
}
