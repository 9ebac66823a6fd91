//! Checks that install links round-trip, all encodings parse identically, and malformed links do not panic.
#![no_main]

mod seeds;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use mcpdesk_core::export::{format_install_link, format_snippet};
use mcpdesk_core::import::parse_import;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const CURSOR_LINK_PREFIX: &str = "cursor://anysphere.cursor-deeplink/mcp/install?";
/// Seed inputs: server configs, install link query strings, and a server name with arguments.
const SEEDS: &[&str] = &[
    r#"{"command": "npx -y a", "env": {"KEY": "<your key>", "A": "é?>~"}}"#,
    r#"{"a": {"url": "https://a.example/mcp", "headers": {"X-Key": "${input:k}"}}}"#,
    "name=a+b&amp;config=eyJ1cmwiOiJodHRwczovL2EuZXhhbXBsZSJ9)",
    "name=a&inputs=%5B%7B%22id%22%3A%22k%22%7D%5D&config=%7B%22command%22%3A%22%24%7Binput%3Ak%7D%22%7D",
    "%7B%22name%22%3A%22a%22%2C%22command%22%3A%22b%22%7D",
    "a (b)\n--dir\n${userHome}/é\n<token>",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = &seeds::mutate_seed(SEEDS, bytes) else { return };
    let percent = utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    parse_link_entries(&format!("{CURSOR_LINK_PREFIX}{text}"));
    parse_link_entries(&format!(
        "https://insiders.vscode.dev/redirect?url=vscode%3Amcp%2Finstall%3F{percent}"
    ));
    let [first, others @ ..] = [percent, BASE64_STANDARD.encode(text), BASE64_URL_SAFE_NO_PAD.encode(text)]
        .map(|config| parse_link_entries(&format!("{CURSOR_LINK_PREFIX}name=a&config={config}")));
    let is_object = serde_json::from_str::<Value>(text).is_ok_and(|value| value.is_object());
    assert!(!is_object || others.iter().all(|other| *other == first));

    // Links and snippets both convert variables and placeholders, so the parsed snippet is the expected
    // value.
    let (name, args) = text.split_once('\n').unwrap_or(("server", text));
    // A link encodes the name as a value, and values must not contain NUL.
    let name = &name.replace('\0', "");
    let entry = json!({"command": "server", "args": args.split('\n').collect::<Vec<_>>()});
    let parse_server = |text: &str| parse_import(text).ok().map(|mut parsed| parsed.servers.remove(0));
    let Some(expected) = parse_server(&format_snippet([(name.as_str(), &entry)])) else { return };
    let link = format_install_link(name, &entry);
    for text in [link.clone(), format!("[Add]({link})"), format!("<a href=\"{link}\">Add</a>")] {
        let server = parse_server(&text).expect("the generated install link should parse");
        assert_eq!(server.entry, expected.entry);
        assert!(name.trim() != name || name.is_empty() || server.name == expected.name);
    }
});

fn parse_link_entries(link: &str) -> Vec<Value> {
    let servers = parse_import(link).into_iter().flat_map(|parsed| parsed.servers);
    let entries: Vec<_> = servers.map(|server| server.entry).collect();
    assert!(entries.iter().all(|entry| entry["command"].is_string() != entry["url"].is_string()));
    entries
}
