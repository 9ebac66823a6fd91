//! Searches the origin of a URL that is not an MCP endpoint for the path that is one.

use std::time::Duration;

use url::{Position, Url};

use crate::Redacted;
use crate::cursor::RemoteLaunch;
use crate::diagnosis::{Diagnosis, EntryFix, SiblingEndpoint};
use crate::mcp::client::{ClientSession, HandshakeMethod, ServerResponses};
use crate::mcp::exchange::{ClientTransport, MessageExchange};
use crate::mcp::http_transport::RemoteConnection;
use crate::mcp::output_redactor::OutputRedactor;
use crate::mcp::{ConnectError, FailureKind};

pub const SEARCH_TIMEOUT: Duration = Duration::from_secs(8);
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(2);

enum SiblingResponse {
    Handshake,
    /// HTTP 401, with the OAuth metadata that identifies an MCP endpoint.
    SignInRequired,
    Other,
}

pub fn suggests_wrong_path(error: &ConnectError) -> bool {
    matches!(error.get_kind(), FailureKind::NotFound | FailureKind::NotMcp)
        || matches!(error.get_status().map(u16::from), Some(400 | 405 | 406 | 415 | 501))
}

/// Tries each sibling of the URL in turn, with the entry's headers. Prefers one that completes the handshake.
pub async fn find_sibling_endpoint(launch: &RemoteLaunch, redactor: &OutputRedactor) -> Option<Diagnosis> {
    let origin = Url::parse(&launch.url).ok()?.origin();
    let mut sign_in_diagnosis = None;
    for (endpoint, url) in SiblingEndpoint::list_for_url(&launch.url) {
        let Some(parsed) = Url::parse(&url).ok().filter(|it| it.origin() == origin) else { continue };
        let keeps_tenant_segments = endpoint.keeps_tenant_segments(&launch.url);
        if !keeps_tenant_segments && sign_in_diagnosis.is_some() {
            break;
        }
        let create_diagnosis = |behaviour: &'static str| {
            let location = &parsed[Position::BeforeHost..Position::AfterPath];
            let location = redactor.redact_all_secrets(&format!("{}://{location}", parsed.scheme()));
            let query_note = if parsed.query().is_some() { "`, and keep its query." } else { "`." };
            let (cause, remedy) = match keeps_tenant_segments {
                true => (
                    "The URL has the wrong path: `",
                    Redacted::from("Change `url` to `") + &location + query_note,
                ),
                false => (
                    "The URL is not an MCP endpoint, but `",
                    Redacted::from("Check the path against the server's documentation. `")
                        + &location
                        + "` omits a segment that may select a tenant, so use it only if it is the same server.",
                ),
            };
            Diagnosis {
                id: "endpoint-not-found".into(),
                cause: Redacted::from(cause) + location + "` " + behaviour,
                evidence: Redacted::default(),
                remedy,
                fix: keeps_tenant_segments.then(|| EntryFix::ChangeEndpoint { endpoint }.into()),
                depends_on_values: false,
            }
        };
        match query_sibling(&RemoteLaunch { url, ..launch.clone() }).await {
            SiblingResponse::Handshake => return Some(create_diagnosis("answers as an MCP server.")),
            SiblingResponse::SignInRequired if sign_in_diagnosis.is_none() => {
                sign_in_diagnosis = Some(create_diagnosis("asks for an MCP sign-in."))
            }
            _ => {}
        }
    }
    sign_in_diagnosis
}

async fn query_sibling(launch: &RemoteLaunch) -> SiblingResponse {
    let Ok((remote, mut inbox)) = RemoteConnection::new(launch) else { return SiblingResponse::Other };
    let mut responses = ServerResponses::default();
    let mut client = ClientSession::new(
        MessageExchange::new(ClientTransport::Remote(&remote, &mut inbox), None),
        &mut responses,
    );
    let query = client.query_capabilities(HandshakeMethod::Initialize);
    let error = tokio::time::timeout(ATTEMPT_TIMEOUT, query).await.ok().and_then(Result::err);
    let _ = tokio::time::timeout(ATTEMPT_TIMEOUT, remote.close_session()).await;
    let challenge = error.as_ref().and_then(ConnectError::get_challenge);
    if responses.handshake.is_some() {
        SiblingResponse::Handshake
    } else if challenge.is_some_and(|it| it.resource_metadata.is_some()) {
        SiblingResponse::SignInRequired
    } else {
        SiblingResponse::Other
    }
}
