//! Validates an entry's URL and headers, and builds HTTP requests from them.

use std::time::Duration;

use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Response};
use rmcp::transport::common::http_header::{
    EVENT_STREAM_MIME_TYPE, HEADER_LAST_EVENT_ID, HEADER_MCP_PROTOCOL_VERSION, HEADER_SESSION_ID,
    JSON_MIME_TYPE,
};
use tokio::sync::mpsc;
use url::Url;

use super::diagnose;
use super::session::HttpSession;
use crate::cursor::RemoteLaunch;
use crate::mcp::ConnectResult;
use crate::mcp::error::EndpointError;
use crate::mcp::message::RpcMessage;
use crate::{Redacted, http};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

pub struct HttpEndpoint {
    pub url: Url,
    client: Client,
    inbox: mpsc::Sender<RpcMessage>,
}

impl HttpEndpoint {
    pub fn new(launch: &RemoteLaunch, inbox: mpsc::Sender<RpcMessage>) -> ConnectResult<Self> {
        let url = Url::parse(&launch.url).map_err(EndpointError::InvalidUrl)?;
        let client = http::create_client_builder(&url)
            .map_err(EndpointError::Client)?
            .default_headers(build_headers(launch)?)
            .connect_timeout(CONNECT_TIMEOUT)
            .build();
        Ok(Self {
            client: client.map_err(|error| diagnose::diagnose_request_error(&url, &error))?,
            url,
            inbox,
        })
    }

    pub(super) fn build_request(&self, method: Method, url: &Url, session: &HttpSession) -> RequestBuilder {
        let mut request = self.client.request(method, url.clone());
        for (name, value) in
            [(HEADER_SESSION_ID, &session.id), (HEADER_MCP_PROTOCOL_VERSION, &session.revision)]
        {
            if let Some(value) = value.get() {
                request = request.header(name, value);
            }
        }
        request
    }

    pub(super) async fn post_message(
        &self,
        url: &Url,
        session: &HttpSession,
        message: &RpcMessage,
        extra_headers: HeaderMap,
    ) -> ConnectResult<Response> {
        let request = self
            .build_request(Method::POST, url, session)
            .header(header::ACCEPT, "application/json, text/event-stream")
            .header(header::CONTENT_TYPE, JSON_MIME_TYPE)
            .headers(extra_headers)
            .body(message.text.clone());
        request.send().await.map_err(|error| diagnose::diagnose_request_error(url, &error))
    }

    /// Requests an event stream, resuming after `last_event_id` if it is set.
    pub(super) async fn get_event_stream(
        &self,
        session: &HttpSession,
        last_event_id: Option<&str>,
    ) -> ConnectResult<Response> {
        let mut request = self
            .build_request(Method::GET, &self.url, session)
            .header(header::ACCEPT, EVENT_STREAM_MIME_TYPE);
        if let Some(id) = last_event_id {
            request = request.header(HEADER_LAST_EVENT_ID, id);
        }
        request.send().await.map_err(|error| diagnose::diagnose_request_error(&self.url, &error))
    }

    pub async fn deliver_message(&self, message: RpcMessage) {
        // The receiver is dropped only during shutdown.
        let _ = self.inbox.send(message).await;
    }
}

fn build_headers(launch: &RemoteLaunch) -> Result<HeaderMap, EndpointError> {
    let mut headers = HeaderMap::new();
    for (name, value) in &launch.headers {
        let header_name = HeaderName::try_from(name)
            .map_err(|_| EndpointError::InvalidHeaderName { name: Redacted::from_name(name) })?;
        // Matches `fetch`: Latin-1 encoding, with surrounding whitespace trimmed.
        let bytes: Option<Vec<u8>> = value.trim_ascii().chars().map(|c| u8::try_from(c).ok()).collect();
        let mut value = bytes
            .and_then(|bytes| HeaderValue::from_bytes(&bytes).ok())
            .ok_or_else(|| EndpointError::InvalidHeaderValue { name: Redacted::from_name(name) })?;
        value.set_sensitive(true);
        // `Content-Length` and `Transfer-Encoding` describe one request body, so they are invalid as default
        // headers.
        if header_name != header::CONTENT_LENGTH && header_name != header::TRANSFER_ENCODING {
            headers
                .try_insert(header_name, value)
                .map_err(|_| EndpointError::TooManyHeaders { count: launch.headers.len() })?;
        }
    }
    Ok(headers)
}
