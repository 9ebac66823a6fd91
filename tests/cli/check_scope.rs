//! Tests the limits of `check`: it does not fix other clients' files, and it caps the reported findings.

use serde_json::json;

use crate::test_environment::TestEnvironment;

#[test]
fn fix_skips_other_client_configs() {
    let test_env = TestEnvironment::new();
    let servers = json!({"a": {"type": "local", "command": "node", "disabled": true}});
    for (path, root_key) in [
        (".vscode/mcp.json", "servers"),
        ("../other/.roo/mcp.json", "mcpServers"),
        (".mcp.json", "mcpServers"),
        ("backup/settings.json", "context_servers"),
        ("backup/amp.json", "amp.mcpServers"),
        ("backup/codex.json", "mcp_servers"),
    ] {
        let before = json!({root_key: servers}).to_string();
        test_env.write_file(&test_env.project.join(path), &before);
        let output = test_env.run_cli(&["check", "--fix=all", "--yes", path]);
        assert_eq!(test_env.read_text(&test_env.project.join(path)), before);
        assert!(output.stderr.contains("never fixed") && !output.stdout.contains("--fix"), "{path}");
    }

    let (broken_file, before) = (
        test_env.project.join("backup/broken.json"),
        r#"{"servers": {"a": {"command": "node" "args": []}}}"#,
    );
    test_env.write_file(&broken_file, before);
    test_env.run_cli(&["check", "--fix=all", "--yes", "backup/broken.json"]).assert_status(1);
    assert_eq!(test_env.read_text(&broken_file), before);

    let template = test_env.project.join("templates/mcp.json");
    test_env.write_servers(&template, json!({"a": {"command": "node", "args": [1]}}));
    test_env.run_cli_expecting_success(&["check", "--fix", "templates/mcp.json"]);
    assert_eq!(test_env.read_entry(&template, "a")["args"], json!(["1"]));
}

#[cfg(unix)]
#[test]
fn fix_preserves_root_key_of_symlinked_vscode_config() {
    let test_env = TestEnvironment::new();
    let (target, before) =
        (test_env.project.join(".vscode/mcp.json"), r#"{"servers": {"a": {"command": "node"}}}"#);
    test_env.write_file(&target, before);
    std::os::unix::fs::symlink(&target, &test_env.project_file).unwrap();
    test_env.run_cli(&["check", "--fix=all", "--yes"]).assert_status(1);
    assert_eq!(test_env.read_text(&target), before);
}

#[test]
fn counts_and_fixes_findings_beyond_limit() {
    let test_env = TestEnvironment::new();
    let servers = json!({"a": {"command": "node", "args": vec![1; 1200]}, "last": {}});
    test_env.write_servers(&test_env.project_file, servers);
    let text = test_env.run_cli(&["check", "--portable"]).assert_status(1).stdout;
    assert!(text.contains("1 error, 1200 warnings. Not shown: 200,") && text.contains("not-a-server"));
    assert_eq!(test_env.run_cli_json(&["check"])["omitted"], json!({"error": 0, "warning": 200, "hint": 0}));
    test_env.run_cli(&["check", "--fix"]).assert_status(1);
    assert_eq!(test_env.read_entry(&test_env.project_file, "a")["args"], json!(vec!["1"; 1200]));
}

#[test]
fn reports_secret_in_tracked_utf16_env_file() {
    let test_env = TestEnvironment::new();
    let line = format!("\u{feff}API_TOKEN={}\r\n", test_env.generate_token());
    test_env.write_file(
        &test_env.project.join(".env"),
        line.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    test_env.write_servers(&test_env.project_file, json!({"s": {"command": "node", "envFile": ".env"}}));
    test_env.run_git(&["init"]);
    test_env.run_git(&["add", "."]);
    assert!(
        test_env
            .run_cli(&["check", "--portable"])
            .assert_status(1)
            .stdout
            .contains("Git tracks this env file")
    );
}
