use std::io::{BufRead, BufReader, Lines, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use mcpdesk_core::cursor::RemoteLaunch;
use mcpdesk_core::http;
use mcpdesk_core::launcher::relay_streams;
use serde_json::{Value, json};

use crate::support::*;

/// The client-side handle of a relay that runs on another thread.
struct RelayClient {
    input: TcpStream,
    output: Lines<BufReader<TcpStream>>,
    /// Messages received while waiting for a different message.
    buffered_messages: Vec<Value>,
}

impl RelayClient {
    fn start(launch: RemoteLaunch) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let input = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        input.set_read_timeout(Some(TEST_TIMEOUT)).unwrap();
        let (stream, _) = listener.accept().unwrap();
        stream.set_nonblocking(true).unwrap();
        let secrets = launch.headers.iter().map(|(_, value)| value.as_str().into()).collect();
        std::thread::spawn(|| {
            http::block_on(async {
                let (input, output) = tokio::net::TcpStream::from_std(stream).unwrap().into_split();
                relay_streams(launch, secrets, input, output).await
            })
        });
        Self {
            output: BufReader::new(input.try_clone().unwrap()).lines(),
            input,
            buffered_messages: Vec::new(),
        }
    }

    /// Sends all handshake messages without waiting for a response.
    fn start_initialized(url: String) -> Self {
        let mut relay = Self::start(create_remote_launch(url));
        relay.send_request(0, "initialize", json!({"clientInfo": {"name": "the client"}}));
        relay.send_notification("notifications/initialized", json!({}));
        relay
    }

    fn write_line(&mut self, line: &str) {
        writeln!(self.input, "{line}").unwrap();
    }

    fn send_request(&mut self, id: u64, method: &str, params: Value) {
        self.write_line(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string());
    }

    fn send_notification(&mut self, method: &str, params: Value) {
        self.write_line(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    fn wait_for_message(&mut self, predicate: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.buffered_messages.iter().position(&predicate) {
                return self.buffered_messages.remove(index);
            }
            self.buffered_messages.push(serde_json::from_str(&self.output.next().unwrap().unwrap()).unwrap());
        }
    }

    fn call_method(&mut self, id: u64, method: &str) -> Value {
        self.send_request(id, method, json!({}));
        self.wait_for_message(|message| message["id"] == id)
    }

    /// Closes the input and returns all unread messages.
    fn close_and_drain(mut self) -> Vec<Value> {
        self.input.shutdown(Shutdown::Write).unwrap();
        self.buffered_messages
            .extend(self.output.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()));
        self.buffered_messages
    }
}

fn count_posts_containing(server: &MockServer, substring: &str) -> usize {
    server
        .fetch_requests()
        .iter()
        .filter(|request| request["body"].as_str().is_some_and(|body| body.contains(substring)))
        .count()
}

#[test]
fn forwards_messages_byte_for_byte() {
    let server = MockServer::start_http();
    let mut relay = RelayClient::start_initialized(server.format_url("/mcp"));
    relay.wait_for_message(|message| message["method"] == "listening");
    let request = r#"{"method":"odd",  "id":12345678901234, "x":1.0, "jsonrpc":"2.0"}"#;
    relay.write_line(request);
    assert_eq!(
        relay.output.next().unwrap().unwrap(),
        r#"{"id": 12345678901234,"result": {"n": 1.10e400, "s": "\ud800"}, "jsonrpc": "2.0"}"#
    );
    assert_eq!(count_posts_containing(&server, request), 1);
}

#[test]
fn drains_requests_before_closing_session() {
    let server = MockServer::start_http();
    let mut relay = RelayClient::start_initialized(server.format_url("/mcp"));
    relay.send_request(1, "ping", json!({}));
    assert!(
        relay
            .close_and_drain()
            .iter()
            .any(|message| message["id"] == 1 && message["result"]["session"] == "1")
    );
    wait_until(|| server.fetch_requests().iter().any(|request| request["method"] == "DELETE"));
}

#[test]
fn reinitializes_expired_session_once() {
    let server = MockServer::start_http();
    let mut relay = RelayClient::start_initialized(server.format_url("/mcp"));
    relay.call_method(1, "logging/setLevel");
    relay.call_method(2, "resources/subscribe");
    relay.call_method(3, "expire");
    (10..20).for_each(|id| relay.send_request(id, "tools/call", json!({})));
    (10..20).for_each(|id| {
        assert_eq!(relay.wait_for_message(|message| message["id"] == id)["result"]["session"], "2")
    });
    relay.wait_for_message(|message| message["params"]["session"] == "2");
    for substring in ["the client", "notifications/initialized", "logging/setLevel", "resources/subscribe"] {
        assert_eq!(count_posts_containing(&server, substring), 2, "{substring}");
    }
    assert!(relay.close_and_drain().iter().all(|message| !message["id"].is_string()));
}

#[test]
fn forwards_rpc_error_in_404_and_keeps_session() {
    let server = MockServer::start_http();
    let mut relay = RelayClient::start_initialized(server.format_url("/mcp"));
    assert_eq!(relay.call_method(1, "unknown")["error"], json!({"code": -32601, "message": "No"}));
    assert_eq!(relay.call_method(2, "ping")["result"]["session"], "1");
}

#[test]
fn retries_only_read_only_requests_after_disconnect() {
    let server = MockServer::start_http();
    let mut relay = RelayClient::start_initialized(server.format_url("/mcp"));
    assert!(relay.call_method(1, "drop")["error"]["message"].as_str().unwrap().contains("lost"));
    assert_eq!(count_posts_containing(&server, "\"drop\""), 1);
    assert_eq!(relay.call_method(2, "resources/read")["result"]["session"], "1");
}

#[test]
fn resumes_interrupted_streams() {
    let server = MockServer::start_http();
    let mut relay = RelayClient::start_initialized(server.format_url("/mcp"));
    assert_eq!(relay.call_method(1, "interrupt")["result"]["resumed"], true);
    relay.wait_for_message(|message| message["method"] == "listening");
    relay.call_method(2, "close-listener");
    assert_eq!(relay.wait_for_message(|message| message["method"] == "listening")["params"]["session"], "1");
}

#[test]
fn sse_disconnect_fails_pending_calls_and_reconnects() {
    let server = MockServer::start_http();
    let mut relay = RelayClient::start_initialized(server.format_url("/sse"));
    assert_eq!(relay.call_method(1, "drop")["error"]["code"], -32603);
    assert_eq!(relay.call_method(2, "tools/call")["result"]["session"], "2");
}

#[test]
fn pending_call_is_nonblocking_and_cancellable() {
    let modern = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}});
    for (params, expected_count) in [(json!({}), 1), (modern, 0)] {
        let server = MockServer::start_http();
        let mut relay = RelayClient::start_initialized(server.format_url("/mcp"));
        relay.send_request(1, "hang", params);
        relay.wait_for_message(|message| message["method"] == "hanging");
        assert!(relay.call_method(2, "ping")["result"].is_object());
        relay.send_notification("notifications/cancelled", json!({"requestId": 1}));
        wait_until(|| server.fetch_requests().iter().any(|request| request["method"] == "closed"));
        assert_eq!(count_posts_containing(&server, "notifications/cancelled"), expected_count);
        assert!(relay.close_and_drain().iter().all(|message| message["id"] != 1));
    }
}

#[test]
fn converts_401_to_redacted_rpc_error() {
    let (server, secret) = (MockServer::start_http(), generate_secret());
    let headers = vec![("X-Key".into(), secret.clone())];
    let mut relay = RelayClient::start(RemoteLaunch {
        headers,
        ..create_remote_launch(server.format_url("/status/401"))
    });
    let error = relay.call_method(1, "initialize")["error"].to_string();
    assert!(error.contains("401") && error.contains("••••••••") && !error.contains(&secret), "{error}");
}

#[test]
fn responds_to_invalid_line_and_batch() {
    let server = MockServer::start_http();
    let mut relay = RelayClient::start_initialized(server.format_url("/mcp"));
    relay.write_line("\r\nnonsense");
    assert_eq!(relay.wait_for_message(|message| message["error"].is_object())["error"]["code"], -32700);
    relay.write_line(
        r#"[{"jsonrpc":"2.0","id":1,"method":"ping"}, {"jsonrpc":"2.0","id":"1","method":"ping"}]"#,
    );
    let batch = relay.wait_for_message(Value::is_array);
    assert_eq!((&batch[0]["id"], &batch[1]["id"]), (&json!(1), &json!("1")));
}

#[test]
fn adds_2026_headers_without_prior_tools_list() {
    let server = MockServer::start(&["modern.mjs", "http"]);
    let mut relay = RelayClient::start(create_remote_launch(server.format_url("/mcp")));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    relay.send_request(
        1,
        "tools/call",
        json!({"name": "locate", "arguments": {"region": "north"}, "_meta": meta}),
    );
    assert_eq!(
        relay.wait_for_message(|message| message["id"] == 1)["result"]["content"][0]["text"],
        "in north"
    );
}

#[test]
fn excludes_tools_with_invalid_header_annotations() {
    let server = MockServer::start_http();
    let mut relay = RelayClient::start_initialized(server.format_url("/mcp"));
    let annotate = |kind: &str, header: &str| json!({"type": kind, "x-mcp-header": header});
    let tools = [
        ("nested", json!({"a": {"properties": {"b": annotate("integer", "B")}}})),
        ("keyword-as-data", json!({"x-mcp-header": {"type": "object", "default": {"x-mcp-header": ""}}})),
        ("empty", json!({"a": annotate("string", "")})),
        ("space", json!({"a": annotate("string", "A b")})),
        ("number", json!({"a": annotate("number", "A")})),
        ("duplicate", json!({"a": annotate("string", "Id"), "b": annotate("string", "ID")})),
        ("in-array", json!({"a": {"items": {"properties": {"b": annotate("string", "B")}}}})),
    ]
    .map(|(name, properties)| json!({"name": name, "inputSchema": {"type": "object", "properties": properties}}));
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    relay.send_request(1, "tools/list", json!({"tools": tools, "_meta": meta}));
    assert_eq!(
        relay.wait_for_message(|message| message["id"] == 1)["result"],
        json!({"tools": tools[..2], "nextCursor": "2"})
    );
    relay.send_request(2, "tools/call", json!({"name": "space", "_meta": meta}));
    assert!(
        relay.wait_for_message(|message| message["id"] == 2)["error"].to_string().contains("x-mcp-header")
    );
    assert_eq!(count_posts_containing(&server, "tools/call"), 0);

    // `x-mcp-header` is ignored before protocol revision 2026-07-28.
    relay.send_request(3, "tools/list", json!({"tools": tools}));
    assert_eq!(relay.wait_for_message(|message| message["id"] == 3)["result"]["tools"], json!(tools));
}

#[test]
fn delivers_large_replies_beyond_reservation_limit() {
    let server = MockServer::start_http();
    let mut relay = RelayClient::start_initialized(server.format_url("/mcp"));
    let create_request =
        |id: usize| json!({"jsonrpc": "2.0", "id": id, "method": (["large", "large-event"][id % 2])});
    let is_complete = |reply: &Value| reply["result"]["text"].as_str().is_some_and(|it| it.len() == 1 << 20);
    (1..=10).for_each(|id| relay.write_line(&create_request(id).to_string()));
    relay.write_line(&(11..=20).map(create_request).collect::<Value>().to_string());
    assert!((1..=10).all(|id| is_complete(&relay.wait_for_message(|message| message["id"] == id))));
    assert_eq!(
        relay
            .wait_for_message(Value::is_array)
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| is_complete(it))
            .count(),
        10
    );
}
