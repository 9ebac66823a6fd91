//! Tests with servers and a client built on the official MCP SDKs.

use std::net::TcpListener;
use std::process::Command;

use mcpdesk_core::http;
use mcpdesk_core::launcher::relay_streams;
use mcpdesk_core::mcp::TransportKind;
use mcpdesk_core::probe::ProbeReport;
use serde_json::{Value, json};

use crate::support::*;

#[track_caller]
fn assert_reference_server_report(report: &ProbeReport, transport: TransportKind) {
    assert!(get_tool_names(report).contains(&"get-sum"));
    assert_eq!(report.transport, Some(transport));
    assert_eq!(report.protocol.as_deref(), Some("2025-11-25"));
    assert_eq!(report.server_name.as_deref(), Some("mcp-servers/everything"));
    assert!(report.startup_ms.is_some() && report.estimated_tokens > 500);
    assert!(!report.prompts.is_empty() && !report.resources.is_empty());
    assert_eq!(report.warnings, [""; 0]);
}

#[track_caller]
fn assert_2026_server_report(report: &ProbeReport) {
    assert_eq!(get_tool_names(report), ["echo", "locate"]);
    assert_eq!(report.protocol.as_deref(), Some("2026-07-28"));
    assert_eq!(
        (report.server_name.as_deref(), report.server_version.as_deref()),
        (Some("modern"), Some("2.0.0"))
    );
    assert_eq!(report.message, "Connected: 2 tools, 1 prompt, 1 resource.");
    assert_eq!(
        json!(report.tools[0].parameters),
        json!([{"name": "message", "type": "string", "required": true, "description": "What to say"}])
    );
    assert_warning(report, "rejects `initialize`");
}

#[test]
fn probes_reference_server_over_stdio() {
    assert_reference_server_report(
        &probe_launch(create_node_launch(&["everything.mjs", "stdio"])),
        TransportKind::Stdio,
    );
}

#[test]
fn probes_reference_server_over_streamable_http() {
    let server = MockServer::start(&["everything.mjs", "streamableHttp"]);
    assert_reference_server_report(&probe_url(server.format_url("/mcp")), TransportKind::StreamableHttp);
    assert_eq!(assert_relay_matches_direct(&server.format_url("/mcp"), &[])["progress"], json!([1, 2, 3]));
}

#[test]
fn probes_reference_server_over_sse() {
    let server = MockServer::start(&["everything.mjs", "sse"]);
    assert_reference_server_report(&probe_url(server.format_url("/sse")), TransportKind::Sse);
    assert!(
        assert_relay_matches_direct(&server.format_url("/sse"), &[])["sampling"]
            .to_string()
            .contains("sampled by the client")
    );
}

#[test]
fn probes_2026_server_over_stdio() {
    assert_2026_server_report(&probe_launch(create_node_launch(&["modern.mjs", "stdio"])));
}

#[test]
fn probes_2026_server_over_http() {
    let server = MockServer::start(&["modern.mjs", "http"]);
    assert_2026_server_report(&probe_url(server.format_url("/mcp")));
    let results = assert_relay_matches_direct(&server.format_url("/mcp"), &["--modern"]);
    assert_eq!(results["mirroredHeader"]["content"][0]["text"], "in  Zürich");
}

fn assert_relay_matches_direct(url: &str, flags: &[&str]) -> Value {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, launch) =
        (listener.local_addr().unwrap().port().to_string(), create_remote_launch(url.into()));
    // The client may spawn its command more than once to detect the protocol revision.
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let launch = launch.clone();
            stream.set_nonblocking(true).unwrap();
            std::thread::spawn(|| {
                http::block_on(async {
                    let (input, output) = tokio::net::TcpStream::from_std(stream).unwrap().into_split();
                    relay_streams(launch, Vec::new(), input, output).await
                })
            });
        }
    });
    let client = |args: &[&str]| {
        let output = Command::new("node")
            .arg("compare-client.mjs")
            .args(flags)
            .args(args)
            .current_dir(get_servers_directory())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let direct = client(&[url]);
    let relayed = client(&["--", "node", "pipe.mjs", &port]);
    for (key, value) in direct.as_object().unwrap() {
        assert_eq!(&relayed[key], value, "{key}");
    }
    direct
}
