//! Tests `status` against databases and logs in Cursor's formats.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::test_environment::TestEnvironment;

const SUCCESS: &str = "[info] [V2 FSM] connection:connect_success: conn=connecting -> conn=connected";
const APPROVALS: &str = "cursor/approvedProjectMcpServers";
/// Later than any file's modification time.
const FUTURE_TIME: &str = "2999-01-01 00:00:00";

fn get_cursor_path(test_env: &TestEnvironment, relative_path: &str) -> PathBuf {
    test_env.home.join(".config/Cursor").join(relative_path)
}

/// The writes stay in the WAL while the returned connection is open.
fn write_list(test_env: &TestEnvironment, storage: &str, key: &str, items: &[&str]) -> Connection {
    let directory = get_cursor_path(test_env, "User").join(storage);
    std::fs::create_dir_all(&directory).unwrap();
    let connection = Connection::open(directory.join("state.vscdb")).unwrap();
    let schema = "PRAGMA journal_mode = WAL;
        CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)";
    connection.execute_batch(schema).unwrap();
    connection.execute("INSERT INTO ItemTable VALUES (?1, ?2)", [key, &json!(items).to_string()]).unwrap();
    connection
}

fn write_workspace(test_env: &TestEnvironment, id: &str, key: &str, path: &Path) {
    let metadata_path = get_cursor_path(test_env, &format!("User/workspaceStorage/{id}/workspace.json"));
    test_env.write_file(&metadata_path, json!({key: format!("file://{}", path.display())}).to_string());
}

fn write_log(test_env: &TestEnvironment, relative_path: &str, time: &str, lines: &[&str]) {
    let text: String = lines.iter().map(|line| format!("{time}.000 {line}\n")).collect();
    test_env.write_file(&get_cursor_path(test_env, "logs").join(relative_path), text);
}

fn get_statuses(test_env: &TestEnvironment) -> Value {
    let output = test_env.run_cli_json(&["status"]);
    output["servers"].as_array().unwrap().iter().map(|it| it["status"].clone()).collect()
}

#[test]
fn reads_switches_and_approvals_of_running_cursor() {
    let test_env = TestEnvironment::new();
    let entry = json!({"command": "npx", "args": ["@playwright/mcp@latest"]});
    test_env.write_servers(&test_env.project_file, json!({"a": entry, "b:1": entry, "c": entry}));
    assert_eq!(get_statuses(&test_env), json!(["unknown", "unknown", "unknown"]));

    let workspace_file = test_env.home.join("team.code-workspace");
    let folders = json!([{"uri": "vscode-remote://host/x"}, {"path": test_env.project, "name": "My app"}]);
    test_env.write_file(&workspace_file, json!({"folders": folders}).to_string());
    write_workspace(&test_env, "1", "workspace", &workspace_file);
    let approvals = ["project-1-My app-a:62809ed2", "project-1-My app-b:1:-1f"];
    let global = write_list(&test_env, "globalStorage", APPROVALS, &approvals);
    let _workspace =
        write_list(&test_env, "workspaceStorage/1", "cursor/disabledMcpServers", &["project-1-My app-c"]);
    let log_path = "20260101T000000/window2/exthost/anysphere.cursor-mcp/MCP project-1-My app-a.log";
    write_log(&test_env, log_path, FUTURE_TIME, &[SUCCESS]);
    assert_eq!(get_statuses(&test_env), json!(["connected", "needs-approval", "disabled-in-cursor"]));
    assert!(test_env.run_cli(&["status", "b:1"]).assert_status(1).stdout.contains("different version"));
    test_env.run_cli_expecting_success(&["status", "a", "c"]);

    global.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").unwrap();
    assert_eq!(get_statuses(&test_env), json!(["unknown", "unknown", "disabled-in-cursor"]));
}

#[test]
fn edit_outdates_only_its_own_log_entries() {
    let test_env = TestEnvironment::new();
    let write_servers = |last_command| {
        let servers = json!({"a": {"command": "a"}, "b": {"command": "b"}, "c": {"command": last_command}});
        test_env.write_servers(&test_env.global_file, servers);
    };
    write_servers("c");
    let old_time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    File::open(&test_env.global_file).unwrap().set_modified(old_time).unwrap();
    for name in ["a", "b", "c"] {
        let path = format!("20200101T000000/mcp-server-user-{name}.log");
        write_log(&test_env, &path, "2020-01-01 00:00:00", &[SUCCESS]);
    }
    let output = test_env.run_cli_json(&["status", "--dry-run"]);
    assert!(output["servers"][0]["time"].as_str().unwrap().starts_with("2020-01-01T00:00:00.000"));
    // No fingerprint is recorded yet, so only the history shows that `a` and `c` are unchanged.
    test_env.run_cli_expecting_success(&["set", "b", "command", "other"]);
    assert_eq!(get_statuses(&test_env), json!(["connected", "unknown", "connected"]));
    write_servers("other");
    assert_eq!(get_statuses(&test_env), json!(["connected", "unknown", "unknown"]));
}

#[test]
fn reports_log_shared_with_project_of_same_name() {
    let test_env = TestEnvironment::new();
    let project_name = test_env.project.file_name().unwrap().to_str().unwrap();
    let other_project = test_env.home.join("other").join(project_name);
    test_env.write_servers(&test_env.project_file, json!({"a": {"command": "a"}, "b": {"command": "b"}}));
    test_env.write_servers(&other_project.join(".cursor/mcp.json"), json!({"a": {"command": "x"}}));
    for name in ["a", "b"] {
        let path = format!("20260101T000000/mcp-server-project-0-{project_name}-{name}.log");
        write_log(&test_env, &path, FUTURE_TIME, &[SUCCESS]);
    }
    write_workspace(&test_env, "1", "folder", &other_project);
    assert_eq!(get_statuses(&test_env), json!(["unknown", "unknown"]));
    write_workspace(&test_env, "2", "folder", &test_env.project);
    assert_eq!(get_statuses(&test_env), json!(["unknown", "connected"]));
    assert!(test_env.run_cli_expecting_success(&["status", "a"]).contains("~/other/"));
}

#[test]
fn diagnoses_shared_log_and_masks_stored_secrets() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    let password = format!("plain{}words", std::process::id());
    test_env.write_servers(
        &test_env.global_file,
        json!({"a": {"command": "true", "env": {"PASSWORD": password}}}),
    );
    test_env.run_cli_expecting_success(&["secrets", "move", "--to", "keychain", "--yes"]);
    let own_lines =
        [&format!("[info] started\n  with {password}"), "[warning] Connection failed: Connection closed"];
    write_log(&test_env, "20260101T000000/mcp-server-user-a.log", FUTURE_TIME, &own_lines);
    write_log(&test_env, "20250101T000000/mcp-server-user-a.log", FUTURE_TIME, &[SUCCESS]);
    write_log(
        &test_env,
        "20260101T000000/mcpprocess.log",
        FUTURE_TIME,
        &[
            "[warning] [McpProcess stderr] user-a Error: listen EADDRINUSE: address already in use :::3000",
            "[warning] [McpProcess stderr] user-ab Error: Cannot find module 'other'",
        ],
    );

    assert_eq!(test_env.run_cli_json(&["status"])["servers"][0]["cause"], "port-in-use");
    let text = test_env.run_cli(&["status", "a", "--log"]).assert_status(1).stdout;
    assert!(text.contains("with ••") && !text.contains(&password) && !text.contains("user-ab"), "{text}");
}

#[test]
fn warns_only_of_edits_that_void_an_approval() {
    let test_env = TestEnvironment::new();
    let entry = json!({"command": "npx", "args": ["@playwright/mcp@latest"]});
    let has_warning = |args: &[&str]| {
        test_env.write_servers(&test_env.project_file, json!({"a": entry, "bare": entry, "new": entry}));
        let output = test_env.run_cli(&[args, &["--yes"]].concat()).assert_status(0);
        output.stdout.contains("approv") || output.stderr.contains("approv")
    };
    assert!(!has_warning(&["set", "a", "env.MODE", "fast"]));

    let prefix = format!("project-0-{}", test_env.project.file_name().unwrap().display());
    let (hashed, bare) = (format!("{prefix}-a:62809ed2"), format!("{prefix}-bare"));
    let _database = write_list(&test_env, "globalStorage", APPROVALS, &[&hashed, &bare]);
    for (args, expected) in [
        (&["set", "a", "env.MODE", "fast"][..], true),
        (&["rename", "a", "b"], true),
        (&["rename", "bare", "b"], true),
        (&["set", "a", "type", "stdio"], false),
        (&["set", "bare", "env.MODE", "fast"], false),
        (&["set", "new", "env.MODE", "fast"], false),
        (&["disable", "a"], false),
        (&["remove", "a"], false),
    ] {
        assert_eq!(has_warning(args), expected, "{args:?}");
    }
}

#[test]
fn masks_replaced_plaintext_secret_in_log() {
    // With a keychain, the history encrypts the replaced value.
    for has_keychain in [false, true] {
        let test_env = TestEnvironment::new();
        let _keyring = has_keychain.then(|| test_env.start_keyring());
        let password = format!("plain{}words", std::process::id());
        let entry = json!({"command": "true", "env": {"PASSWORD": password}});
        test_env.write_servers(&test_env.global_file, json!({"a": entry}));
        let line = format!("[warning] Connection failed: rejected {password}");
        write_log(&test_env, "20200101T000000/mcp-server-user-a.log", "2020-01-01 00:00:00", &[&line]);
        test_env.run_cli_expecting_success(&["set", "a", "env.PASSWORD", "${env:PASSWORD}", "--yes"]);
        let text = test_env.run_cli(&["status", "--log", "--json"]).assert_status(0).stdout;
        assert!(text.contains("rejected ••") && !text.contains(&password), "{text}");
    }
}

#[test]
fn attributes_logs_by_file_name() {
    let test_env = TestEnvironment::new();
    let entry = json!({"command": "a"});
    test_env.write_servers(&test_env.global_file, json!({"a/b": entry, "ab": entry, "c/d": entry}));
    write_log(&test_env, "20260101T000000/mcp-server-user-ab.log", FUTURE_TIME, &[SUCCESS]);
    let path = "20260101T000000/window1/exthost/anysphere.cursor-mcp/MCP user-cd.workspaceId-1f.log";
    write_log(&test_env, path, FUTURE_TIME, &[SUCCESS]);
    assert_eq!(get_statuses(&test_env), json!(["unknown", "connected", "connected"]));
}

#[test]
fn reports_unknown_for_approval_with_other_index_or_format() {
    let test_env = TestEnvironment::new();
    let entry = json!({"command": "a"});
    test_env.write_servers(&test_env.project_file, json!({"a": entry, "b": entry, "c": entry}));
    let name = test_env.project.file_name().unwrap().display();
    let approvals = [format!("project-2-{name}-a:1f"), format!("project-0-{name}-b:sha256-00")];
    let _database = write_list(&test_env, "globalStorage", APPROVALS, &[&approvals[0], &approvals[1]]);
    assert_eq!(get_statuses(&test_env), json!(["unknown", "unknown", "needs-approval"]));
    write_workspace(&test_env, "1", "folder", &test_env.project);
    assert_eq!(get_statuses(&test_env), json!(["needs-approval", "unknown", "needs-approval"]));
}

#[test]
fn applies_command_line_switch_without_desktop_log() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "a"}, "b": {"command": "b"}}));
    let _database = write_list(&test_env, "globalStorage", APPROVALS, &[]);
    write_log(&test_env, "20260101T000000/mcp-server-user-b.log", FUTURE_TIME, &[SUCCESS]);
    let root = test_env.project.to_str().unwrap();
    let words = root.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let directory = test_env.home.join(".cursor/projects").join(Vec::from_iter(words).join("-"));
    for (text, status, verdict) in
        [(r#"["a", "b"]"#, "disabled-in-cursor", "skipped"), ("{", "unknown", "unknown")]
    {
        test_env.write_file(&directory.join("mcp-disabled.json"), text);
        assert_eq!(get_statuses(&test_env), json!([status, "connected"]));
        assert_eq!(test_env.run_cli_json(&["status"])["servers"][1]["readers"]["cli"], verdict);
    }
}

#[test]
fn empty_list_names_the_files_that_cursor_does_not_load() {
    let test_env = TestEnvironment::new();
    let assert_output = |expected: &str| {
        for command in ["status", "list"] {
            let output = test_env.run_cli_expecting_success(&[command]);
            assert!(output.contains(expected), "{output}");
            assert_eq!(output.contains("No servers yet"), expected == "No servers yet", "{output}");
        }
    };
    assert_output("No servers yet");
    let (unread_path, text) =
        (test_env.project.join(".cursor/mcp_servers.json"), r#"{"mcpServers": {"a": {"command": "srv"}}}"#);
    for text in [text, &text[..text.len() - 1]] {
        test_env.write_file(&unread_path, text);
        assert_output("never reads `.cursor/mcp_servers.json`");
    }
    std::fs::remove_file(&unread_path).unwrap();
    test_env.write_file(&test_env.project_file, text.replace("mcpServers", "servers"));
    assert_output("has other content");
    std::fs::remove_file(&test_env.project_file).unwrap();
    std::os::unix::fs::symlink(unread_path, &test_env.project_file).unwrap();
    assert_output("target does not exist");
}
