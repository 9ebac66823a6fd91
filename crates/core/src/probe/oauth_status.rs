//! Determines from OAuth discovery whether Cursor can sign in to a server that returned 401.

use std::time::Duration;

use url::Url;

use super::report::OAuthStatus;
use crate::Redacted;
use crate::cursor::{CLIENT_ID, DESKTOP_CALLBACK, RemoteLaunch, WEB_CALLBACK};
use crate::mcp::OAuthStep;
use crate::mcp::challenge::AuthChallenge;
use crate::mcp::oauth::{MetadataFetcher, OAuthWarning, find_authorization_server};
use crate::mcp::output_redactor::OutputRedactor;

/// Returns the discovery result for `url` and its warnings.
pub async fn discover_oauth(
    launch: &RemoteLaunch,
    url: &Url,
    challenge: &AuthChallenge,
    redactor: &OutputRedactor,
    timeout: Duration,
) -> (OAuthStatus, Vec<OAuthWarning>) {
    let fetcher = MetadataFetcher::new(url, challenge.peer, redactor, timeout).await;
    let server_info = match find_authorization_server(&fetcher, url, challenge).await {
        Ok(Some(server_info)) => server_info,
        Ok(None) => return (OAuthStatus::NotOffered, Vec::new()),
        Err((step, reason)) => {
            return (
                OAuthStatus::Broken { step, reason: redactor.redact_excerpt(&reason.to_string()) },
                Vec::new(),
            );
        }
    };
    let issuer = redactor.redact_excerpt(server_info.issuer.as_str().trim_end_matches('/'));
    let callbacks = vec![DESKTOP_CALLBACK.into(), WEB_CALLBACK.into()];
    let status = if launch.auth.as_ref().and_then(|auth| auth.get(CLIENT_ID)).is_some_and(|id| !id.is_empty())
    {
        OAuthStatus::Configured { issuer, callbacks }
    } else if server_info.supports_registration {
        OAuthStatus::Automatic { issuer }
    } else {
        OAuthStatus::NeedsAuthBlock {
            issuer,
            callbacks,
            scopes: server_info.scopes.iter().map(|scope| redactor.redact_excerpt(scope)).collect(),
        }
    };
    (status, server_info.warnings)
}

pub struct OAuthDiagnosis {
    pub needs_sign_in: bool,
    pub message: Redacted,
    pub next: Redacted,
}

pub fn diagnose_oauth(
    status: &OAuthStatus,
    launch: &RemoteLaunch,
    redactor: &OutputRedactor,
) -> OAuthDiagnosis {
    let is_key = |(name, value): &(String, String)| {
        name.eq_ignore_ascii_case("authorization") || redactor.contains_secret(value)
    };
    let sent_key = launch.headers.iter().any(is_key) || redactor.contains_secret(&launch.url);
    let callbacks = format!("the callback URLs {DESKTOP_CALLBACK} and {WEB_CALLBACK}");
    let sign_in = "Sign in from Cursor's MCP settings.";
    let (needs_sign_in, message, next): (_, String, String) = match status {
        _ if sent_key => (
            false,
            "The server rejected the entry's key (HTTP 401 Unauthorized).".into(),
            format!(
                "Check that the key is current and that its variable is set.{}",
                if matches!(status, OAuthStatus::Automatic { .. }) { " Or remove it, and Cursor can sign in with OAuth." } else { "" }
            ),
        ),
        OAuthStatus::Automatic { issuer } => {
            (true, format!("The server requires sign-in (HTTP 401). Cursor can register and sign in automatically at {issuer}."), sign_in.into())
        }
        OAuthStatus::Configured { issuer, .. } => (
            true,
            format!("The server requires sign-in (HTTP 401). Cursor will use the entry's auth block, at {issuer}."),
            format!("{sign_in} The client must be registered with {callbacks}."),
        ),
        OAuthStatus::NeedsAuthBlock { issuer, .. } => (
            true,
            format!("The server requires sign-in (HTTP 401) and an auth block: {issuer} does not support dynamic client registration."),
            format!("Register a client there with {callbacks}, then put its CLIENT_ID in \"auth\"."),
        ),
        OAuthStatus::NotOffered => (
            false,
            "The server requires a valid key (HTTP 401 Unauthorized) and offers no OAuth discovery.".into(),
            "Put the key in \"headers\" as the server's documentation says, and check that its variable is set.".into(),
        ),
        OAuthStatus::Broken { step, reason } => {
            let step = match step {
                OAuthStep::ResourceMetadata => "protected resource metadata",
                OAuthStep::AuthorizationServerMetadata => "authorization server metadata",
            };
            (
                false,
                format!("The server requires sign-in (HTTP 401), but OAuth discovery failed at the {step}: {reason}"),
                "Report this to the server's maintainer. If the server also accepts a key, set it in \"headers\".".into(),
            )
        }
    };
    OAuthDiagnosis {
        needs_sign_in,
        message: redactor.redact_known_secrets(&message),
        next: redactor.redact_known_secrets(&next),
    }
}
