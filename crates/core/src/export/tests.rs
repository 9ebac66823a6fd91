//! Tests that an import of each client's export yields an equivalent entry.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::client::ExportClient;
use super::client_export::{ClientExport, PortableEntry, export_for_client};
use crate::Scope;
use crate::import::other_clients::normalize_pair;
use crate::import::read_file;
use crate::presentation::flatten_fields;

fn export_entry(client: ExportClient, entry: &Value, enabled: bool) -> ClientExport {
    let entry = PortableEntry { name: "my.server", value: entry.clone(), is_enabled: enabled };
    export_for_client(client, &[entry], Scope::Project)
}

fn generate_text() -> impl Strategy<Value = String> {
    let parts =
        ["a", "é", " b", "\"", "'", "\\", "=", "#", "${env:MY_VALUE}", "${userHome}/", "${workspaceFolder}/"];
    prop::collection::vec(prop::sample::select(parts.to_vec()), 0..4)
        .prop_map(|parts| format!("x{}", parts.concat()))
}

fn generate_entry() -> impl Strategy<Value = Value> {
    let value = || prop_oneof![generate_text(), Just("${env:API_KEY}".to_owned())];
    let stdio = (prop::collection::vec(generate_text(), 0..3), value(), any::<bool>()).prop_map(
        |(args, value, has_file)| {
            let mut entry =
                json!({"command": "srv", "args": args, "env": {"API_KEY": value, "MODE": "fast"}});
            if has_file {
                entry["envFile"] = "${workspaceFolder}/.env".into();
            }
            entry
        },
    );
    let auth = prop::sample::select(vec![
        json!({}),
        json!({"CLIENT_ID": "app"}),
        json!({"CLIENT_ID": "app", "scopes": ["read", "write"]}),
        json!({"CLIENT_ID": "app", "CLIENT_SECRET": "${env:APP_SECRET}"}),
    ]);
    let remote = (prop::sample::select(vec!["http", "sse"]), value(), value(), auth).prop_map(
        |(kind, token, team, auth)| {
            let headers = json!({"Authorization": format!("Bearer {token}"), "X-Team": team});
            json!({"type": kind, "url": "https://h.test/mcp", "headers": headers, "auth": auth})
        },
    );
    prop_oneof![stdio, remote]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default() })]

    /// Each field either survives, once the reported placeholders are filled in, or is named in a note.
    #[test]
    fn export_round_trips_or_reports_loss(entry in generate_entry(), enabled: bool) {
        let home = tempfile::tempdir().unwrap();
        for client in ExportClient::ALL {
            let export = export_entry(client, &entry, enabled);
            let notes = export.notes.iter().map(|note| note.as_str()).collect::<String>();
            let path = home.path().join(export.file.trim_start_matches("~/"));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, export.snippet.as_str()).unwrap();
            let server = read_file(&path, home.path()).unwrap().servers.remove(0);
            prop_assert_eq!(&server.name, "my.server");
            prop_assert!(server.enabled == enabled || notes.contains("off in Cursor"), "{client:?}");

            let mut imported = server.entry.to_string();
            for name in ["MY_VALUE", "API_KEY", "APP_SECRET", "HOME", "USERPROFILE", "PROJECT_DIRECTORY"] {
                let placeholder = format!("<{name}>");
                prop_assert_eq!(imported.contains(&placeholder), notes.contains(&placeholder));
                let variable = if name == "PROJECT_DIRECTORY" { "workspaceFolder".into() } else { format!("env:{name}") };
                imported = imported.replace(&placeholder, &format!("${{{variable}}}"));
            }
            let pair = normalize_pair([entry.clone(), serde_json::from_str(&imported).unwrap()], home.path(), None);
            let [mut expected, mut actual] = pair.each_ref().map(flatten_fields);
            expected.retain(|(field, _)| {
                let is_reported = notes.contains(&format!("`{field}`"))
                    || field.starts_with("auth.") && notes.contains("`auth`")
                    || field == "auth.CLIENT_SECRET" && notes.contains("client secret");
                !is_reported
            });
            expected.sort();
            actual.sort();
            prop_assert_eq!(actual, expected, "{:?}\n{}", client, export.snippet);
        }
    }
}

#[test]
fn writes_each_dialect_with_its_own_keys() {
    let entry = json!({"url": "https://h.test/mcp", "headers": {"Authorization": "Bearer ${env:KEY}"}});
    for (name, expected) in [
        (
            "claude-code",
            r#"{"mcpServers":{"my.server":{"type":"http","url":"https://h.test/mcp","headers":{"Authorization":"Bearer${KEY}""#,
        ),
        (
            "claude-desktop",
            r#""Authorization:${HEADER_AUTHORIZATION}"],"env":{"HEADER_AUTHORIZATION":"Bearer<KEY>"}"#,
        ),
        ("vscode", r#"{"servers":{"my.server":{"type":"http""#),
        ("cline", r#""type":"streamableHttp""#),
        ("roo", r#""type":"streamable-http""#),
        ("gemini", r#"{"httpUrl":"#),
        ("devin", r#""transport":"http""#),
        ("zed", r#"{"context_servers":"#),
        (
            "opencode",
            r#""type":"remote","url":"https://h.test/mcp","headers":{"Authorization":"Bearer{env:KEY}""#,
        ),
        ("codex", r#"[mcp_servers."my.server"]url="https://h.test/mcp"bearer_token_env_var="KEY""#),
        ("grok", r#"[mcp_servers."my.server".headers]Authorization="Bearer${KEY}""#),
    ] {
        let snippet = export_entry(ExportClient::from_name(name).unwrap(), &entry, true).snippet;
        assert!(snippet.replace(char::is_whitespace, "").contains(expected), "{name}: {snippet}");
    }
    assert!(ExportClient::from_name("claude").is_err());
}
