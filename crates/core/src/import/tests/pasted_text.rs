use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::{
    assert_any_note_contains, assert_import_result, expect_import_error, format_input_labels,
    parse_single_server,
};
use crate::ErrorCode;
use crate::export::format_install_link;

#[test]
fn extracts_json_from_surrounding_text() {
    for text in [
        r#"{"mcpServers": {"a": {"command": "srv"}}}"#,
        r#""mcpServers": {"a": {"command": "srv"}},"#,
        r#"{"a": {"command": "srv"}}"#,
        r#"{"history": ["cut \ud83d"], "mcpServers": {"a": {"command": "srv"}}}"#,
        r#"{"name": "a", "command": "srv"}"#,
        r#"{"mcpServers": [{"name": "a", "command": "srv"}]}"#,
        r#"{"mcpServers": {"mcpServers": {"a": {"command": "srv"}}}}"#,
        "  \"a\": {\n    \"command\": \"srv\"\n  },",
        "  \"a\": {\n    \"command\": \"srv\"\n  }\n }\n}",
        "// ~/.cursor/mcp.json\n{\"mcpServers\": {\n  // it's {this} one\n  \"a\": {\"command\": \"srv\",},\n}}",
        "{\n  \"mcpServers\": {\n    ...\n    \"a\": {\"command\": \"srv\"}\n  }\n}",
        "Add this:\n```json\n{\"mcpServers\": {\"a\": {\"command\": \"srv\"}}}\n```\nThat's it.",
        "1. Add:\n   ~~~jsonc title=\"mcp.json\"\n   \"a\": {\"command\": \"srv\"},\n   ~~~",
        "> ```\n> {\"a\":\n> {\"command\": \"srv\"}}\n> ```",
        "```json\n{\"a\": {\"command\": \"srv\"}}",
        "```json {\"a\": {\"command\": \"srv\"}}```",
        "```diff\n {\n-  \"b\": {\"command\": \"old\"}\n+  \"a\": {\"command\": \"srv\"}\n }\n```",
        "json\nCopy code\n{\n\"a\": {\"command\": \"srv\"}\n}\nThen restart.",
        "Use this: {\"a\": {\"command\": \"srv\"}} and restart.",
        "Put this in config.toml\n\n[mcp_servers.a]\ncommand = \"srv\"\n\nThen restart.",
    ] {
        assert_import_result(text, json!({"a": {"command": "srv"}}));
    }
}

#[test]
fn repairs_or_rejects_malformed_json() {
    let expected = json!({"a": {"command": "C:\\Users\\srv", "args": ["x", "y"]}});
    for text in [
        "{\"mcpServers\": {\"a\": {\"command\": \"C:\\Users\\srv\"\n\"args\": [\"x\", \"y\"]}}}",
        "“a”: {“command”: “C:\\\\Users\\\\srv”, “args”: [“x”, “y”]}",
        "```js\n{a: {command: 'C:\\\\Users\\\\srv', args: ['x', 'y']}}\n```",
    ] {
        assert_any_note_contains(&assert_import_result(text, expected.clone()).notes, "repaired");
    }
    let error = expect_import_error(
        "// Mine\n\n{\"mcpServers\": {\n\"a\": {\"command\": \"srv\"},\n<<<<<<< HEAD\n\"b\": {\"command\": \"srv\"}}}",
    );
    assert_any_note_contains(&[error.to_string()], "line 5");
}

#[test]
fn treats_token_in_input_id_as_value() {
    let token: String = ["gh", "p_"]
        .concat()
        .chars()
        .chain((0..36).map(|n| char::from(b"aZ3kQ9xB7mW1"[n * n % 11])))
        .collect();
    let server = parse_single_server(
        &json!({"command": "srv", "env": {"TOKEN": format!("${{input:{token}}}")}}).to_string(),
    );
    assert_eq!(
        (&server.entry["env"]["TOKEN"], server.inputs.len(), server.notes.len()),
        (&json!(token), 0, 0)
    );
}

#[test]
fn reports_server_outside_root_key() {
    let text = r#"{"mcpServers": {"a": {"command": "srv"}}, "b": {"command": "srv"}}"#;
    assert_any_note_contains(
        &assert_import_result(text, json!({"a": {"command": "srv"}})).notes,
        "\"b\" was skipped",
    );
}

#[test]
fn infers_name_for_unnamed_entry() {
    let expected = json!({"time": {"command": "uvx", "args": ["mcp-server-time"]}});
    assert_import_result(r#"{"command": "uvx", "args": ["mcp-server-time"]}"#, expected.clone());
    assert_import_result("\"command\": \"uvx\",\n\"args\": [\n\"mcp-server-time\"\n],", expected.clone());
    assert_import_result("command = \"uvx\"\nargs = [\"mcp-server-time\"]", expected);
}

#[test]
fn accepts_reserved_key_as_server_name() {
    for name in ["mcp", "servers", "command", "url", "inputs", "transport"] {
        let servers = json!({name: {"command": "srv"}});
        assert_import_result(&json!({"mcpServers": servers}).to_string(), servers.clone());
        assert_import_result(&json!({"mcp": servers}).to_string(), servers);
    }
}

#[test]
fn deduplicates_readme_servers_preferring_cursor_block() {
    let readme = r#"# Notes server
It's at https://h.test/docs. You'll need `node`.
```sh
git clone https://h.test/notes.git && cd notes
npx @modelcontextprotocol/inspector node dist/index.js
```
## Claude Desktop
```json
{"mcpServers": {"notes": {"command": "docker", "args": ["run", "-i", "notes"]}}}
```
## Cursor
Add this:
```json
{"mcpServers": {"notes": {"command": "npx", "args": ["notes"]}}}
```
## Others
```toml
[mcp_servers.notes_mcp]
command = "npx"
args = ["notes"]
```
    claude mcp add notes -- npx notes
A tool returns:
```json
{"title": "A note", "tags": []}
```"#;
    let parsed = assert_import_result(readme, json!({"notes": {"command": "npx", "args": ["notes"]}}));
    assert_eq!(parsed.notes.len(), 1, "{:?}", parsed.notes);
    assert_any_note_contains(&parsed.notes, "another way to run \"notes\"");
}

#[test]
fn parses_cursor_link_variants() {
    let entry = json!({"command": "srv", "args": ["é?>~??>>"]});
    let (standard_base64, url_safe_base64) =
        (STANDARD.encode(entry.to_string()), URL_SAFE_NO_PAD.encode(entry.to_string()));
    assert!(standard_base64.contains('+') && standard_base64.contains('/'));
    let wrapped = STANDARD.encode(json!({"my db": entry}).to_string());
    let encoded = STANDARD.encode(utf8_percent_encode(&entry.to_string(), NON_ALPHANUMERIC).to_string());
    for text in [
        format_install_link("my db", &entry),
        format!("cursor://anysphere.cursor-deeplink/mcp/install?name=my+db&config={standard_base64}"),
        format!("https://cursor.com/install-mcp?config={url_safe_base64}&name=my%20db"),
        format!("https://cursor.com/en/install-mcp?name=my%20db&config={wrapped}"),
        format!("https://cursor.com/en-US/install-mcp?name=my%20db&config={encoded}"),
        format!(
            "[![Add](https://cursor.com/add.svg)](https://cursor.com/install-mcp?name=my%20db&config={standard_base64})."
        ),
        format!(
            "<a href=\"https://cursor.com/install-mcp?name=my%20db&amp;config={url_safe_base64}\"><img src=\"a.svg\"></a>"
        ),
    ] {
        assert_eq!(assert_import_result(&text, json!({"my db": entry})).source, "install link");
    }
    let truncation_error = expect_import_error(&format!(
        "https://cursor.com/install-mcp?name=a&config={}",
        &url_safe_base64[..20]
    ));
    assert_any_note_contains(&[truncation_error.to_string()], "truncated");
}

#[test]
fn parses_vs_code_link_variants() {
    let encode = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    let encoded_entry = encode(
        r#"{"name": "a", "url": "https://h.test/${input:team}", "inputs": [{"id": "team", "default": "red"}]}"#,
    );
    let config = encode(r#"{"url": "https://h.test/${input:team}"}"#);
    let inputs = encode(r#"[{"id": "team", "default": "red"}]"#);
    for text in [
        format!("vscode:mcp/install?{encoded_entry}"),
        format!(
            "https://insiders.vscode.dev/redirect?url={}",
            encode(&format!("vscode-insiders:mcp/install?{encoded_entry}"))
        ),
        format!(
            "[Add](https://vscode.dev/redirect/mcp/install?name=a&inputs={inputs}&config={config}&quality=insiders)"
        ),
    ] {
        assert_import_result(&text, json!({"a": {"url": "https://h.test/red"}}));
    }
}

#[test]
fn converts_placeholders_to_inputs() {
    let text = r#"{"command": "npx", "args": ["pkg", "/path/to/your/notes", "--db", "pg://ann:<password>@<host>/db"],
        "env": {"API_KEY": "YOUR_KEY_HERE", "OTHER_TOKEN": "YOUR_KEY_HERE", "SPARE_TOKEN": "", "MODE": "fast"}}"#;
    let mut server = parse_single_server(text);
    let original_entry: serde_json::Value = serde_json::from_str(text).unwrap();
    assert_eq!(server.entry, original_entry);
    assert_eq!(
        format_input_labels(&server),
        ["/path/to/your/notes!", "password!*", "host!", "API_KEY!*", "OTHER_TOKEN!*", "SPARE_TOKEN*"]
    );
    server.apply_answers(&["/n", "p@ss/1", "db:5432", "<host>", "two"]);
    let expected = json!({"command": "npx", "args": ["pkg", "/n", "--db", "pg://ann:p%40ss%2F1@db:5432/db"],
        "env": {"API_KEY": "<host>", "OTHER_TOKEN": "two", "SPARE_TOKEN": "", "MODE": "fast"}});
    assert_eq!(server.entry, expected);
    server.apply_answers(&[""]);
    assert_eq!(server.entry, original_entry);
}

#[test]
fn errors_include_position_but_not_source_text() {
    let secret = "hunter2".repeat(3);
    for (text, code) in [
        (format!("[mcp_servers.a]\ncommand = \"srv\"\nenv = {{ KEY = {secret} }}"), ErrorCode::Syntax),
        (format!("{{\"perplexity\": {{\"apiKey\": \"{secret}\"}}}}"), ErrorCode::NotFound),
        (
            format!("{{\"name\": \"{secret}\", \"repository\": {{\"url\": \"https://h.test/a\"}}}}"),
            ErrorCode::NotFound,
        ),
        (format!("{{\"a\": {}", "[".repeat(600)), ErrorCode::Limit),
        (format!("{secret} ").repeat(60_000), ErrorCode::Limit),
    ] {
        let error = expect_import_error(&text);
        assert_eq!(error.code(), code, "{error}");
        assert!(!error.to_string().contains(&secret) && !error.remediation().help.contains(&secret));
    }
    assert_any_note_contains(
        &[expect_import_error("model = 1\n[mcp_servers.a]\ncommand = srv").to_string()],
        "line 3",
    );
}

#[test]
fn strips_ansi_escape_codes() {
    assert_eq!(
        parse_single_server("\u{1b}[32mnpx -y notes --port 8080\u{1b}[0m").entry["args"],
        json!(["-y", "notes", "--port", "8080"])
    );
}

#[test]
fn accepts_ellipses_and_unquoted_placeholders() {
    let expected = json!({"a": {"command": "srv", "args": ["x...", "<b> ..."]}});
    for servers in [
        r#"..., "a": {"command": "srv", "args": ["x...", "<b> ..."]}"#,
        r#""a": {"command": "srv", "args": ["x...", "<b> ...", ...], ...}, …"#,
        "... your other servers ...\n \"a\": {\"command\": \"srv\", \"args\": [\"x...\", \"<b> ...\"]} ...",
        r#""other": { ... }, /* it's <1> */ "a": {"command": "srv", "args": ["x...", "<b> ..."]}"#,
    ] {
        let block = format!("{{\n  \"mcpServers\": {{\n    {servers}\n  }}\n}}");
        for text in [format!("Add this:\n\n```json\n{block}\n```\n"), block] {
            assert_any_note_contains(
                &assert_import_result(&text, expected.clone()).notes,
                "check the result",
            );
        }
    }
    let server = parse_single_server(
        r#"{"mcpServers": {"a": {"command": "srv", "args": ["--db", <your database>],
            "env": {"API_KEY": <YOUR_KEY>, "REGION": ...}}}}"#,
    );
    assert_eq!(format_input_labels(&server), ["--db!", "API_KEY!*", "REGION!"]);
}
