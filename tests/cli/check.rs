use serde_json::{Value, json};

use crate::test_environment::TestEnvironment;

fn create_test_env(text: &str) -> TestEnvironment {
    let test_env = TestEnvironment::new();
    test_env.write_file(&test_env.project_file, text);
    test_env
}

/// Runs `command_line`, asserts `expected_status`, and returns stdout followed by stderr.
#[track_caller]
fn run_and_capture_output(test_env: &TestEnvironment, command_line: &str, expected_status: i32) -> String {
    let command_output =
        test_env.run_cli(&command_line.split(' ').collect::<Vec<_>>()).assert_status(expected_status);
    command_output.stdout + &command_output.stderr
}

fn get_findings(test_env: &TestEnvironment, options: &[&str]) -> Vec<Value> {
    test_env.run_cli_json(&[&["check"], options].concat())["findings"].as_array().unwrap().clone()
}

fn format_config(entry: &str) -> String {
    format!("{{\n  \"mcpServers\": {{\n    \"s\": {entry}\n  }}\n}}\n")
}

#[test]
fn prints_compiler_style_diagnostics() {
    let output =
        run_and_capture_output(&create_test_env(&format_config(r#"{"url": "localhost:3000"}"#)), "check", 1)
            .replace('\\', "/");
    for part in [
        "error[invalid-url]: `url` has no scheme",
        ".cursor/mcp.json:3:18\n  |\n3 |",
        "3 |     \"s\": {\"url\": \"localhost:3000\"}\n  |                  ^^^^^^^^^^^^^^^^\n",
        "fix: Start it with `http://` (mcpdesk check --fix=all)",
        "\n1 error.\n",
    ] {
        assert!(output.contains(part), "{output}");
    }
}

#[test]
fn options_determine_exit_status() {
    let test_env = create_test_env(&format_config(r#"{"command": "no-such-server"}"#));
    run_and_capture_output(&test_env, "check", 0);
    run_and_capture_output(&test_env, "check --strict", 1);
    assert_eq!(run_and_capture_output(&test_env, "check --strict --portable", 0), "No problems.\n");
    run_and_capture_output(&test_env, "check --strict --skip cwd,command-not-found", 0);
    assert!(run_and_capture_output(&test_env, "check --skip cdw", 2).contains("Unknown rule cdw"));
    assert!(
        run_and_capture_output(&test_env, "check none.json", 2).contains("file none.json does not exist")
    );
}

#[test]
fn columns_count_characters_not_bytes() {
    let test_env =
        create_test_env("\u{feff}{\"mcpServers\": {\"é\": {\"command\": \"a\", \"args\": [1, 2]}}}");
    let positions: Vec<_> = get_findings(&test_env, &["--portable"])
        .iter()
        .map(|it| json!([it["line"], it["column"], it["pointer"]]))
        .collect();
    assert_eq!(positions, [json!([1, 48, "/mcpServers/é/args/0"]), json!([1, 51, "/mcpServers/é/args/1"])]);
}

#[test]
fn fix_applies_safe_fixes_and_requires_confirmation_for_unsafe() {
    let invalid_config = format_config(r#"{"command": "a", /* ours */ "env": {"A": 1, "B": "$HOME"}}"#);
    let test_env = create_test_env(&invalid_config);
    run_and_capture_output(&test_env, "check --fix --dry-run", 0);
    assert!(run_and_capture_output(&test_env, "check --fix=all", 2).contains("--yes"));
    assert_eq!(test_env.read_text(&test_env.project_file), invalid_config);
    assert_eq!(get_findings(&test_env, &["--fix", "--portable"]).len(), 1);
    assert_eq!(test_env.read_text(&test_env.project_file), invalid_config.replace('1', "\"1\""));
    run_and_capture_output(&test_env, "undo", 0);
    assert_eq!(test_env.read_text(&test_env.project_file), invalid_config);
    run_and_capture_output(&test_env, "check --fix=all --yes --portable --strict", 0);
    assert!(test_env.read_text(&test_env.project_file).contains("${env:HOME}"));
}

#[test]
fn file_argument_resolves_against_its_own_project() {
    let invalid_config = format_config(r#"{"url": "a.dev"}"#);
    let test_env = create_test_env(&invalid_config);
    test_env.write_file(&test_env.project.join("app/.env"), "export A=1");
    test_env.write_file(
        &test_env.project.join("app/.cursor/mcp.json"),
        format_config(r#"{"command": "a" "envFile": ".env"}"#),
    );
    run_and_capture_output(&test_env, "check app/.cursor/mcp.json", 1);
    assert!(
        run_and_capture_output(&test_env, "check app/.cursor/mcp.json --fix=all --yes", 0)
            .contains("env-file-line")
    );
    assert_eq!(test_env.read_text(&test_env.project_file), invalid_config);
}

#[test]
fn output_excludes_secrets_and_control_characters() {
    let token = format!("ghp_{}Zq7K", mcpdesk_core::secrets::SecretId::generate_random().unwrap());
    let valid_config = format_config(&format!(
        "{{\"command\": \"a\u{202e}\u{9b}\", \"\\u001b[2J\": 1, \"env\": {{\"K\": \"{token}\", \"{token}\": 1}}}}"
    ));
    for (text, expected_status) in
        [(valid_config.clone(), 0), (valid_config.replace("\"K\":", "\"K\" \u{1b}"), 1)]
    {
        for arguments in ["check", "check --json"] {
            let output = run_and_capture_output(&create_test_env(&text), arguments, expected_status);
            assert!(!output.contains(&token[4..12]) && !output.contains(&token[28..]), "{output}");
            assert!(!output.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{output:?}");
        }
    }
}

#[test]
fn truncates_long_source_line_in_findings() {
    let text = json!({"mcpServers": {"s": {"command": "a", "args": vec![1_000_000; 1000]}}}).to_string();
    let output = run_and_capture_output(&create_test_env(&text), "check --portable", 0);
    assert!(output.contains(&format!("mcp.json:1:{}\n", text.rfind("1000000").unwrap() + 1)));
    assert!(output.ends_with("1000 warnings.\n") && output.len() < 1000 * 600);
}
