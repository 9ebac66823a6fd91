//! Classifies HTTP failures.

use std::error::Error;
use std::io;
use std::time::Duration;

use reqwest::Response;
use reqwest::header::LOCATION;
use rmcp::model::ErrorCode;
use url::Url;

use super::body::read_body;
use crate::http;
use crate::mcp::ConnectError;
use crate::mcp::challenge::AuthChallenge;
use crate::mcp::error::{ConnectCause, RequestError, RequestFailure, ResponseError, StatusError};
use crate::mcp::message::RpcMessage;

/// The timeout for reading an error body. It is short, because the status code is sufficient for diagnosis.
const BODY_TIMEOUT: Duration = Duration::from_secs(1);

/// Creates the error for a request to `url` that received no HTTP response.
pub fn diagnose_request_error(url: &Url, error: &reqwest::Error) -> ConnectError {
    classify_request_error(url, http::find_proxy_url(url).as_ref(), error)
}

fn classify_request_error(url: &Url, proxy: Option<&Url>, error: &reqwest::Error) -> ConnectError {
    let causes: Vec<_> = std::iter::successors(error.source(), |&cause| cause.source()).collect();
    let reason = causes.last().map_or_else(|| "unknown cause".into(), ToString::to_string);
    let any_cause_contains =
        |substring: &str| causes.iter().any(|cause| cause.to_string().contains(substring));
    let is_refused = |cause: &&(dyn Error + 'static)| {
        cause
            .downcast_ref::<io::Error>()
            .is_some_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused)
    };
    let (is_dns_error, is_tcp_error) =
        (any_cause_contains("dns error"), any_cause_contains("tcp ") || error.is_timeout());

    let failure = if error.is_builder() {
        RequestFailure::InvalidRequest
    } else if !error.is_connect() {
        if !any_cause_contains("invalid HTTP") {
            return ConnectCause::ConnectionLost.into();
        }
        RequestFailure::InvalidResponse
    } else if let Some(proxy) = proxy.filter(|_| is_dns_error || is_tcp_error || any_cause_contains("tunnel"))
    {
        RequestFailure::Proxy(proxy.clone())
    } else if is_dns_error {
        RequestFailure::Dns
    } else if causes.iter().any(is_refused) {
        RequestFailure::ConnectionRefused
    } else if url.scheme() == "https" && !is_tcp_error {
        RequestFailure::Tls
    } else {
        RequestFailure::Unreachable
    };
    RequestError { failure, url: url.clone(), reason }.into()
}

/// Creates the error for a `response` with a non-success status.
pub async fn diagnose_status(response: Response) -> ConnectError {
    let status = response.status();
    let location = response.headers().get(LOCATION).filter(|_| status.is_redirection());
    let redirect_url = location.and_then(|location| response.url().join(location.to_str().ok()?).ok());
    let is_cross_origin = redirect_url.as_ref().is_some_and(|url| url.origin() != response.url().origin());
    let challenge = AuthChallenge::from_response(&response);
    let body = tokio::time::timeout(BODY_TIMEOUT, read_body(response)).await.ok().and_then(Result::ok);
    ConnectError::new(
        StatusError { status, redirect_url, is_cross_origin, challenge },
        body.filter(|body| !is_html(body) && !status.is_redirection()).unwrap_or_default(),
    )
}

/// Whether `connect_error` indicates an unknown session. The MCP specification requires status 404, but
/// servers based on the SDK examples return 400.
pub fn is_unknown_session(connect_error: &ConnectError) -> bool {
    let code = RpcMessage::parse(&connect_error.server_output)
        .and_then(|body| body.parse_error())
        .map(|rpc_error| rpc_error.code);
    match connect_error.get_status().map(u16::from) {
        // These codes indicate an invalid request, not an expired session.
        _ if matches!(code, Some(ErrorCode::METHOD_NOT_FOUND | ErrorCode::INVALID_PARAMS)) => false,
        Some(404 | 410) => true,
        Some(400) => {
            let body = connect_error.server_output.to_lowercase();
            body.contains("session") || body.contains("not initialized")
        }
        _ => false,
    }
}

pub fn create_not_mcp_error(body: String) -> ConnectError {
    if is_html(&body) {
        ResponseError::WebPage.into()
    } else {
        ConnectError::new(ResponseError::NotMcp, body)
    }
}

fn is_html(body: &str) -> bool {
    body.trim_start_matches('\u{feff}').trim_start().starts_with('<')
}

#[cfg(test)]
mod tests {
    use reqwest::dns::{Name, Resolve, Resolving};

    use super::*;
    use crate::mcp::FailureKind;

    struct FailingResolver;

    impl Resolve for FailingResolver {
        fn resolve(&self, _: Name) -> Resolving {
            Box::pin(async { Err("no such name".into()) })
        }
    }

    #[test]
    fn dns_error_includes_host_or_proxy_but_not_path() {
        let url = Url::parse("http://server.invalid/private?key=private").unwrap();
        let error = http::block_on(async {
            let client =
                http::create_client_builder(&url)?.no_proxy().dns_resolver(FailingResolver).build().unwrap();
            Ok(client.get(url.clone()).send().await.unwrap_err())
        })
        .unwrap();

        let direct = classify_request_error(&url, None, &error);
        assert_eq!(direct.get_kind(), FailureKind::Dns);
        assert_eq!(direct.cause.to_string(), "The DNS lookup of server.invalid failed: no such name.");
        let proxied =
            classify_request_error(&url, Some(&"http://proxy.invalid:3128".parse().unwrap()), &error);
        assert_eq!(
            proxied.cause.to_string(),
            "Cannot reach server.invalid through the proxy proxy.invalid:3128: no such name."
        );
    }
}
