//! Checks that importing arbitrary text returns valid servers with unique names, or an error.
#![no_main]

mod seeds;

use std::collections::HashSet;

use mcpdesk_core::import::{ParsedImport, parse_import};
use serde_json::Value;

const SEEDS: &[&str] = &[
    r#"{"mcpServers": {"a": {"command": "cmd", "args": ["/c", "node", "a.js", 1.10], "cwd": "/a", "env": {"KEY": "<your key>", "B": "%HOME%"}, "disabled": true}}}"#,
    r#"{"inputs": [{"id": "k", "password": true}], "servers": {"a": {"type": "http", "url": "https://a.example/mcp?k=${input:k}", "oauth": {"clientId": "a", "scope": "b c"}}}}"#,
    r#"{"mcp": {"a": {"type": "local", "command": ["uvx", "--from", "a", "b"], "environment": {"A": "{env:A}", "B": "{file:~/b}"}}}}"#,
    r#"{"projects": {"/a": {"mcpServers": {"a": {"url": "https://a.example"}}}, "/b": {"mcpServers": {"a": {"command": "$HOME/a"}}}}}"#,
    r#"{"name": "io.a/b", "version": "1", "packages": [{"registryType": "oci", "identifier": "a/b", "environmentVariables": [{"name": "K", "isRequired": true}], "packageArguments": [{"name": "--a", "value": "{b}", "variables": {"b": {}}}]}]}"#,
    r#"{"name": "io.a/b", "remotes": [{"type": "sse", "url": "https://{h}/sse", "variables": {"h": {}}, "headers": [{"name": "K", "value": "Bearer {k}", "isSecret": true}]}]}"#,
    "\"a\": {\n  \"command\": \"npx -y\",\n  “args”: [\"/path/to/a\"]\n  ...\n},",
    "[mcp_servers.a]\nurl = \"https://a.example\"\nbearer_token_env_var = \"A\"\n[mcp_servers.b]\ncommand = \"b\"\nenv = { A = 1.10, B = 2024-03-01 }\n",
    "# Cursor\n\n```json\n{\"a\": {\"url\": \"https://a.example/mcp\"}}\n```\n\n## Others\n\nRun `uvx a`, or:\n\n```yaml\nb:\n  command: b\n```\n",
    "$ export A=1 && cd /a\n$ B=\"$A\" docker run -it --rm -e B -v $(pwd):/a \\\n  a/mcp-b:1 '<token>' 2>/dev/null\n",
    "claude mcp add -t http a https://a.example/mcp -H 'X-Key: YOUR_KEY' --client-id a --client-secret\ncodex mcp add b --env A=1 -- npx -y b\n",
    "PS C:\\a> $env:A = \"1\"; code --add-mcp '{\\\"name\\\": \\\"a\\\", \\\"command\\\": \\\"a\\\"}'",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = &seeds::mutate_seed(SEEDS, bytes) else { return };
    let Ok(parsed) = parse_import(text) else { return };
    let with_bom = parse_import(&format!("\u{feff}{text}")).expect("the input should also parse with a BOM");
    assert_eq!(collect_entries(&with_bom), collect_entries(&parsed));

    assert!(!parsed.servers.is_empty());
    let mut names = HashSet::new();
    for mut server in parsed.servers {
        assert!(!server.name.is_empty() && names.insert(server.name.clone()));
        for answer in ["", "x"] {
            server.apply_answers(&vec![answer; server.inputs.len()]);
            let entry = &server.entry;
            assert!(entry["command"].is_string() != entry["url"].is_string(), "{entry}");
            let args = entry["args"].as_array().into_iter().flatten();
            let tables = ["env", "headers"].into_iter().filter_map(|field| entry[field].as_object());
            for value in args.chain(tables.flat_map(|table| table.values())) {
                assert!(value.as_str().is_some_and(|text| !text.contains('\0')), "{entry}");
            }
        }
    }
});

fn collect_entries(parsed: &ParsedImport) -> Vec<(&str, &Value)> {
    parsed.servers.iter().map(|server| (server.name.as_str(), &server.entry)).collect()
}
