//! Tests each client's variable syntax, OAuth fields and file locations.

use serde_json::{Value, json};

use super::files::write_file;
use super::parse_single_server;
use crate::import::clients::find_client_files_for_os;
use crate::import::read_file;

fn import_arguments(file: &str, root_key: &str, args: &[&str]) -> Value {
    let home = tempfile::tempdir().unwrap();
    let text = json!({root_key: {"s": {"command": "srv", "args": args}}}).to_string();
    read_file(&write_file(home.path(), file, &text), home.path()).unwrap().servers[0].entry["args"].clone()
}

#[test]
fn converts_only_syntax_expanded_by_client() {
    let literals = ["$SYS/broker", "pa$word1", "$SUMMER24", "50%OFF%"];
    let references = ["$API_TOKEN", "${NAME}", "{env:NAME}", "%NAME%"];
    let converted = ["${env:API_TOKEN}", "${env:NAME}", "${env:NAME}", "${env:NAME}"];
    for (file, root_key, expanded_indices) in [
        ("claude_desktop_config.json", "mcpServers", &[][..]),
        (".codex/config.toml", "mcp_servers", &[]),
        (".zed/settings.json", "context_servers", &[]),
        (".vscode/mcp.json", "servers", &[]),
        (".devin/mcp_config.json", "mcpServers", &[]),
        (".roo/mcp.json", "mcpServers", &[]),
        ("cline_mcp_settings.json", "mcpServers", &[]),
        (".mcp.json", "mcpServers", &[1]),
        (".copilot/mcp-config.json", "mcpServers", &[1]),
        ("opencode.json", "mcp", &[2]),
        (".gemini/settings.json", "mcpServers", &[0, 1, 3]),
        ("unknown.json", "mcpServers", &[0, 1, 2, 3]),
    ] {
        assert_eq!(import_arguments(file, root_key, &literals), json!(literals), "{file}");
        let mut expected = references;
        expanded_indices.iter().for_each(|&index| expected[index] = converted[index]);
        assert_eq!(import_arguments(file, root_key, &references), json!(expected), "{file}");
    }
}

#[test]
fn converts_oauth_settings_to_auth() {
    let expected = json!({"CLIENT_ID": "id", "CLIENT_SECRET": "${env:S}", "scopes": ["a", "b"]});
    for mut entry in [
        json!({"oauthClientId": "id", "oauthClientSecret": "${env:S}", "oauthScopes": ["a", "b"]}),
        json!({"oauth": {"client_id": "id", "client_secret": "${env:S}"}, "scopes": ["a", "b"]}),
        json!({"oauthClient": {"clientId": "id", "clientSecret": "${env:S}", "scope": "a b"},
               "oauth": {"tokens": {"access_token": "session"}}}),
    ] {
        entry["url"] = "https://h.test/mcp".into();
        assert_eq!(
            parse_single_server(&entry.to_string()).entry,
            json!({"url": "https://h.test/mcp", "auth": expected})
        );
    }
}

#[test]
fn preserves_startup_timeout() {
    let server = parse_single_server("[mcp_servers.a]\ncommand = 'srv'\nstartup_timeout_sec = 90");
    assert_eq!(server.entry, json!({"command": "srv", "startupTimeoutSec": 90}));
}

#[test]
fn orders_current_paths_before_legacy_paths() {
    let home = tempfile::tempdir().unwrap();
    let stale = ".config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json";
    write_file(home.path(), stale, "{}");
    let expected = [
        "AppData/Local/Claude-Data/claude_pzs8sxrjxfjjc/claude_desktop_config.json",
        ".copilot/mcp-config.json",
        ".config/Code/User/mcp.json",
        ".config/devin/mcp_config.json",
        ".codeium/windsurf/mcp_config.json",
        ".cline/data/settings/cline_mcp_settings.json",
    ]
    .map(|file| write_file(home.path(), file, "{}"));
    let found = find_client_files_for_os("linux", home.path(), None, |_| None);
    assert_eq!(found.into_iter().map(|file| file.path).collect::<Vec<_>>(), expected);

    let override_path = write_file(home.path(), "elsewhere.json", "{}");
    let get_variable = |name: &str| (name == "CLINE_MCP_SETTINGS_PATH").then(|| override_path.clone());
    assert_eq!(
        find_client_files_for_os("linux", home.path(), None, get_variable).pop().unwrap().path,
        override_path
    );
}
