//! Checks that stdout parsing is independent of chunk boundaries, and that messages serialize to one
//! equivalent line.
#![no_main]

mod seeds;

use futures_util::FutureExt;
use mcpdesk_core::mcp::wire::{LineReader, ParsedLine, RpcMessage};
use serde_json::Value;

const SEEDS: &[&str] = &[
    "{\"jsonrpc\": \"2.0\", \"id\": 1, \"result\": {\"tools\": []}}\n",
    "\u{feff}{\"jsonrpc\": \"2.0\", \"id\": \"a\", \"method\": \"ping\", \"params\": {}}\r\n\r\n",
    "[{\"jsonrpc\": \"2.0\", \"method\": \"a\"}, {\"jsonrpc\": \"2.0\", \"error\": {\"code\": 1, \"message\": \"b\"}}]\n",
    "Listening\n{\"level\": \"info\"}\nStarting... {\"jsonrpc\": \"2.0\", \"id\": 1, \"result\": {}}\nProceed? ",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&size, bytes)) = bytes.split_first() else { return };
    let Some(text) = seeds::mutate_seed(SEEDS, bytes) else { return };
    assert_round_trip(&text);
    text.lines().for_each(assert_round_trip);
    // The raw fuzzer input covers invalid UTF-8.
    for stream in [text.as_bytes(), bytes] {
        assert_eq!(read_messages(stream, usize::from(size % 16) + 1), compute_expected_messages(stream));
    }
});

/// Returns the messages in `stream` and its first non-protocol line.
fn read_messages(stream: &[u8], chunk: usize) -> (Vec<String>, Option<String>) {
    let (mut lines, mut received) = (LineReader::new(stream, chunk), Vec::new());
    loop {
        lines.read_line().now_or_never().expect("reading an in-memory stream should not block");
        match lines.take_line().ok().expect("the input should be within the size limits") {
            ParsedLine::Messages(messages) => {
                received.extend(messages.into_iter().map(|message| message.text))
            }
            ParsedLine::Stray | ParsedLine::PrefixedReply(_) => {}
            ParsedLine::Incomplete => {
                return (received, lines.into_unexpected_output_error().map(|error| error.server_output));
            }
        }
    }
}

fn compute_expected_messages(stream: &[u8]) -> (Vec<String>, Option<String>) {
    let (mut received, mut invalid_line) = (Vec::new(), None);
    for line in String::from_utf8_lossy(stream).split_inclusive('\n') {
        match RpcMessage::parse_all(line).filter(|_| line.ends_with('\n')) {
            Some(messages) => received.extend(messages.into_iter().map(|message| message.text)),
            None if invalid_line.is_none() && !line.trim().is_empty() => invalid_line = Some(line.to_owned()),
            None => {}
        }
    }
    (received, invalid_line)
}

fn assert_round_trip(line: &str) {
    let Some(messages) = RpcMessage::parse_all(line) else { return };
    let sent = serde_json::from_str::<Value>(line.trim_start_matches('\u{feff}').trim());
    assert!(!messages.is_empty());
    for (index, message) in messages.into_iter().enumerate() {
        assert!(!message.text.contains(['\r', '\n']));
        assert_eq!(
            RpcMessage::parse(&message.text).expect("the serialized message should parse").text,
            message.text
        );
        let Ok(sent) = &sent else { continue };
        let sent = sent.get(index).unwrap_or(sent);
        assert_eq!(serde_json::from_str::<Value>(&message.text).ok().as_ref(), Some(sent));
        assert_eq!(message.id.as_ref().unwrap_or(&Value::Null), &sent["id"]);
        assert_eq!(message.method.as_deref(), sent["method"].as_str());
        assert_eq!(message.parse_error().is_none(), sent["error"].is_null());
    }
}
