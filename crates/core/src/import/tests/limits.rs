//! Tests inputs that exceed the parse limits or the expansion limits.

use serde_json::json;

use super::{collect_entries, expect_import_error, parse_valid_import};
use crate::ErrorCode;
use crate::import::limits::{SERVER_LIMIT, TOKEN_LIMIT};

#[test]
fn extracts_servers_from_large_json() {
    let history = format!(r#"["\ud83d", {}0]"#, "[], ".repeat(TOKEN_LIMIT));
    let text = format!(
        r#"{{"projects": {{"/a": {{"history": {history}, "mcpServers": {{"a": {{"command": "a", "args": [1.10]}}}},
        "disabledMcpServers": ["a"]}}}}, /* comment */ "mcpServers": {{"b": {{"command": "b"}}}},}}"#
    );
    let expected = json!({"b": {"command": "b"}, "a (off)": {"command": "a", "args": ["1.10"]}});
    assert_eq!(collect_entries(&parse_valid_import(&text)), expected);
    let error = expect_import_error(&text.replace(r#""command": "b""#, r#""command" "b""#));
    assert!(error.to_string().contains("line 2"), "{error}");
}

#[test]
fn extracts_servers_from_large_toml() {
    let projects = "[projects.a]\ntrust = [\n[1],\n]\n".repeat(50_000);
    let text = format!(
        "note = '''\n[mcp_servers.quoted]\n'''\n[mcp_servers.a]\ncommand = 'a'\nargs = [\n'x', # why\n]\n\
         {projects}[\"mcp_servers\".a.env]\nKEY = 'v'"
    );
    assert_eq!(
        collect_entries(&parse_valid_import(&text)),
        json!({"a": {"command": "a", "args": ["x"], "env": {"KEY": "v"}}})
    );
}

#[test]
fn rejects_oversized_servers() {
    let many_servers: serde_json::Map<_, _> =
        (0..=SERVER_LIMIT).map(|index| (index.to_string(), json!({"command": "a"}))).collect();
    let entry = json!({"command": "a", "args": ["${input:a}".repeat(200)]});
    let repeated_default = json!({
        "inputs": [{"id": "a", "default": "x".repeat(4096)}],
        "servers": (0..20).map(|index| (index.to_string(), entry.clone())).collect::<serde_json::Map<_, _>>(),
    });
    for text in [
        json!({"mcpServers": many_servers}).to_string(),
        repeated_default.to_string(),
        json!({"command": "a", "env": {"PASSWORD": "k9Xq".repeat(300_000)}}).to_string(),
        format!(r#"{{"mcpServers": {{"a": {{"command": "a", "args": [{}0]}}}}}}"#, "0, ".repeat(TOKEN_LIMIT)),
        format!("[mcp_servers.a]\nargs = [{}]", "0, ".repeat(TOKEN_LIMIT)),
        "Some prose.\n".repeat(100_000),
    ] {
        assert_eq!(expect_import_error(&text).code(), ErrorCode::Limit, "{}", &text[..40]);
    }
}
