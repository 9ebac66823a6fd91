use mcpdesk_core::Redacted;
use mcpdesk_core::cursor::{DESKTOP_CALLBACK, LaunchConfig, RemoteLaunch, WEB_CALLBACK};
use mcpdesk_core::mcp::{FailureKind, OAuthStep};
use mcpdesk_core::probe::{OAuthStatus, ProbeSpec, ProbeState};

use crate::support::*;

#[test]
fn detects_dynamic_client_registration() {
    let server = MockServer::start_http();
    for scenario in ["automatic", "openid"] {
        let report = probe_url(server.format_url(&format!("/oauth/{scenario}")));
        assert_eq!((report.ok, report.state), (true, ProbeState::NeedsSignIn), "{report:#?}");
        assert_eq!(
            report.oauth,
            Some(OAuthStatus::Automatic {
                issuer: Redacted::from_message(server.format_url(&format!("/issuer/{scenario}")))
            })
        );
    }
}

#[test]
fn requires_auth_block_without_dynamic_registration() {
    let server = MockServer::start_http();
    let (issuer, callbacks) = (
        Redacted::from_message(server.format_url("/issuer/manual")),
        vec![DESKTOP_CALLBACK.into(), WEB_CALLBACK.into()],
    );
    let report = probe_url(server.format_url("/oauth/manual"));
    assert!(report.next.contains(DESKTOP_CALLBACK) && report.next.contains(WEB_CALLBACK));
    assert_eq!(
        report.oauth,
        Some(OAuthStatus::NeedsAuthBlock { issuer, callbacks, scopes: vec!["read".into()] })
    );

    let auth = Some([("CLIENT_ID".into(), "mine".into())].into());
    let report = probe_launch(LaunchConfig::Remote(RemoteLaunch {
        auth,
        ..create_remote_launch(server.format_url("/oauth/manual"))
    }));
    assert!(matches!(report.oauth, Some(OAuthStatus::Configured { .. })));
}

#[test]
fn warns_on_deviations_accepted_by_sdk() {
    let server = MockServer::start_http();
    let report = probe_url(server.format_url("/oauth/other-issuer"));
    assert_eq!(
        report.oauth,
        Some(OAuthStatus::Automatic {
            issuer: Redacted::from_message(server.format_url("/issuer/other-issuer"))
        })
    );
    assert_warning(&report, "\"issuer\"");

    for (behaviour, expected) in [("no-metadata", "publishes no metadata"), ("lost-resource", "HTTP 404")] {
        let server = MockServer::start(&["oauth-origin.mjs", behaviour]);
        let report = probe_url(server.format_url("/mcp"));
        assert_eq!(report.state, ProbeState::NeedsSignIn);
        assert_eq!(
            report.oauth,
            Some(OAuthStatus::Automatic { issuer: Redacted::from_message(server.format_url("")) })
        );
        assert_warning(&report, expected);
    }
}

#[test]
fn reports_no_oauth_when_all_paths_fail() {
    let server = MockServer::start(&["oauth-origin.mjs", "key-only"]);
    assert_eq!(probe_url(server.format_url("/mcp")).oauth, Some(OAuthStatus::NotOffered));
}

#[test]
fn reports_failed_discovery_step() {
    let server = MockServer::start_http();
    for (scenario, expected, expected_text) in [
        ("lost", OAuthStep::ResourceMetadata, "HTTP 404"),
        ("other-resource", OAuthStep::ResourceMetadata, "/elsewhere"),
        ("no-server", OAuthStep::AuthorizationServerMetadata, "HTTP 404"),
        ("no-response-types", OAuthStep::AuthorizationServerMetadata, "response_types_supported"),
        ("no-pkce", OAuthStep::AuthorizationServerMetadata, "S256"),
    ] {
        let report = probe_url(server.format_url(&format!("/oauth/{scenario}")));
        assert_failure(&report, FailureKind::Unauthorized, expected_text);
        assert!(
            matches!(report.oauth, Some(OAuthStatus::Broken { step, .. }) if step == expected),
            "{scenario}"
        );
    }
    assert_eq!(probe_url(server.format_url("/oauth/none")).oauth, Some(OAuthStatus::NotOffered));
}

#[test]
fn reports_rejected_key_and_omits_it_from_discovery() {
    let (server, secret) = (MockServer::start_http(), generate_secret());
    let report = probe_url_with_key(server.format_url(&format!("/oauth/automatic?key={secret}")), &secret);
    assert_failure(&report, FailureKind::Unauthorized, "rejected the entry's key");
    assert!(report.next.contains("sign in with OAuth"));

    let url = server.format_url(&format!("/oauth/none/{secret}")).replace("//", &format!("//user:{secret}@"));
    probe_server_with_timeout(
        TEST_TIMEOUT,
        ProbeSpec {
            secrets: vec![secret.as_str().into()],
            ..create_target(LaunchConfig::Remote(create_remote_launch(url)))
        },
    );

    let requests = server.fetch_requests();
    let (calls, discovery): (Vec<_>, Vec<_>) =
        requests.iter().partition(|request| request["method"] == "POST");
    assert!(calls.len() == 2 && discovery.len() > 2);
    for request in discovery {
        assert_eq!(request["method"], "GET");
        assert!(!request.to_string().contains(&secret) && request["headers"].get("authorization").is_none());
    }
}
