use std::time::Duration;

use mcpdesk_core::cursor::{LaunchConfig, RemoteLaunch};
use mcpdesk_core::mcp::{FailureKind, TransportKind};

use crate::support::*;

#[test]
fn sends_headers_session_id_and_revision_with_every_request() {
    let (server, secret) = (MockServer::start_http(), generate_secret());
    assert_eq!(get_tool_names(&probe_url_with_key(server.format_url("/mcp"), &secret)), ["one"]);
    let requests = server.fetch_requests();
    assert!(requests.iter().all(|request| request["headers"]["x-key"] == secret));
    for request in &requests[1..] {
        assert_eq!(request["headers"]["mcp-session-id"], "1");
        assert_eq!(request["headers"]["mcp-protocol-version"], "2025-06-18");
    }
    assert_eq!(probe_url(server.format_url("/sse")).transport, Some(TransportKind::Sse));
}

#[test]
fn classifies_error_responses() {
    let (server, secret) = (MockServer::start_http(), generate_secret());
    for (path, cause, expected_text) in [
        ("/status/401", FailureKind::Unauthorized, "401"),
        ("/status/403", FailureKind::Forbidden, "403 Forbidden). Server output: \"no luck with ••••••••\""),
        ("/status/404", FailureKind::NotFound, "404"),
        ("/status/400", FailureKind::HttpStatus, "400"),
        ("/status/503", FailureKind::HttpStatus, "503"),
        ("/page", FailureKind::NotMcp, "web page"),
        ("/api", FailureKind::NotMcp, "hello"),
        ("/drop", FailureKind::Dropped, "lost"),
        ("/huge", FailureKind::Limit, "16 MiB"),
        ("/endless", FailureKind::Limit, "16 MiB"),
        ("/redirect", FailureKind::Redirect, "redirect limit"),
    ] {
        let report = probe_url_with_key(server.format_url(&format!("{path}?key={secret}")), &secret);
        assert_failure(&report, cause, expected_text);
        assert!(!format!("{report:?}").contains(&secret), "{path}");
    }
    let unresponsive =
        create_target(LaunchConfig::Remote(create_remote_launch(server.format_url("/silent"))));
    assert_failure(
        &probe_server_with_timeout(Duration::from_millis(200), unresponsive),
        FailureKind::Timeout,
        "initialize",
    );
}

#[test]
fn reports_connection_refused_for_closed_port() {
    // Bound but not listening, so that no other process can use the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    assert_failure(&probe_url(format!("http://{address}/mcp")), FailureKind::ConnectionRefused, &address);
}

#[test]
fn reports_tls_error_for_plaintext_port() {
    let server = MockServer::start_http();
    assert_failure(&probe_url(server.format_url("/mcp").replace("http:", "https:")), FailureKind::Tls, "TLS");
}

#[cfg(target_os = "linux")]
#[test]
fn requires_trusted_certificate() {
    use std::process::Command;

    // `SSL_CERT_FILE` is process-wide, so the trusted-certificate case runs in a subprocess.
    if let Ok(url) = std::env::var("MCPDESK_TEST_URL") {
        return assert_eq!(get_tool_names(&probe_url(url)), ["one"]);
    }
    let directory = tempfile::tempdir().unwrap();
    let [key, certificate] =
        ["key", "certificate"].map(|name| directory.path().join(name).display().to_string());
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let openssl_output = Command::new("openssl")
        .args(request.split(' '))
        .args(["-keyout", &key, "-out", &certificate])
        .output();
    assert!(openssl_output.unwrap().status.success());
    let server = MockServer::start(&["mock-http.mjs", &key, &certificate]);
    let url = server.format_url("/mcp").replace("http:", "https:");

    assert_failure(&probe_url(url.clone()), FailureKind::Tls, "certificate");
    assert_passes_with_env(
        "requires_trusted_certificate",
        &[("MCPDESK_TEST_URL", &url), ("SSL_CERT_FILE", &certificate)],
    );
}

#[test]
fn uses_system_proxy_except_for_loopback() {
    if let Ok(url) = std::env::var("MCPDESK_TEST_URL") {
        assert_eq!(get_tool_names(&probe_url("http://server.invalid/mcp".into())), ["one"]);
        return assert_eq!(get_tool_names(&probe_url(url)), ["one"]);
    }
    let (proxy, server) = (MockServer::start_http(), MockServer::start_http());
    let variables = [
        ("MCPDESK_TEST_URL", &*server.format_url("/mcp")),
        ("HTTP_PROXY", &proxy.format_url("")),
        ("NO_PROXY", ""),
    ];
    assert_passes_with_env("uses_system_proxy", &variables);
    assert!(proxy.fetch_requests().iter().all(|request| request["url"] == "http://server.invalid/mcp"));
}

/// Runs `test` in a subprocess with the additional environment `variables`, and asserts that it passes.
fn assert_passes_with_env(test: &str, variables: &[(&str, &str)]) {
    let mut subprocess = std::process::Command::new(std::env::current_exe().unwrap());
    let output = subprocess.arg(test).envs(variables.iter().copied()).output().unwrap();
    let output = String::from_utf8_lossy(&output.stdout);
    assert!(output.contains("ok. 1 passed"), "{output}");
}

#[test]
fn never_sends_headers_cross_origin() {
    let (server, other, secret) = (MockServer::start_http(), MockServer::start_http(), generate_secret());
    assert_eq!(get_tool_names(&probe_url_with_key(server.format_url("/redirect?to=/mcp"), &secret)), ["one"]);
    let redirected =
        probe_url_with_key(server.format_url(&format!("/redirect?to={}", other.format_url("/mcp"))), &secret);
    assert_failure(&redirected, FailureKind::Redirect, &other.format_url("/mcp"));
    let cross_origin =
        probe_url_with_key(server.format_url(&format!("/sse?to={}", other.format_url(""))), &secret);
    assert_failure(&cross_origin, FailureKind::Redirect, "is cross-origin");
    assert!(other.fetch_requests().is_empty());
}

#[test]
fn rejects_invalid_url_or_header_before_sending() {
    let server = MockServer::start_http();
    assert_failure(&probe_url("/mcp".into()), FailureKind::InvalidEntry, "URL");
    assert_failure(
        &probe_url(server.format_url("").replace("http:", "ws:")),
        FailureKind::InvalidEntry,
        "http://",
    );
    for (name, value) in [("X Key", "a"), ("X-Key", "a\r\nX-Other: b"), ("X-Key", "“a”")] {
        let launch = RemoteLaunch {
            headers: vec![(name.into(), value.into())],
            ..create_remote_launch(server.format_url("/mcp"))
        };
        assert_failure(&probe_launch(LaunchConfig::Remote(launch)), FailureKind::InvalidEntry, name);
    }
    assert!(server.fetch_requests().is_empty());
}
