//! The policy file, `.cursor/mcpdesk.json`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::test_environment::TestEnvironment;

fn write_policy(test_env: &TestEnvironment, text: impl AsRef<[u8]>) -> PathBuf {
    let path = test_env.project_file.with_file_name("mcpdesk.json");
    test_env.write_file(&path, text);
    path
}

fn check_as_json(test_env: &TestEnvironment, args: &[&str], expected_status: i32) -> Value {
    let output = test_env.run_cli(&[&["check", "--portable", "--json"], args].concat());
    serde_json::from_str(&output.assert_status(expected_status).stdout).unwrap()
}

fn format_findings(findings: &Value) -> Vec<String> {
    let format_finding =
        |it: &Value| ["severity", "rule", "pointer"].map(|key| it[key].as_str().unwrap()).join(" ");
    findings.as_array().unwrap().iter().map(format_finding).collect()
}

#[test]
fn policy_changes_only_its_own_file_and_names_what_it_ignores() {
    let test_env = TestEnvironment::new();
    let entry = json!({"command": "node", "args": [1]});
    test_env.write_servers(&test_env.global_file, json!({"g": entry}));
    test_env.write_servers(&test_env.project_file, json!({"a": entry, "b": entry}));
    test_env.write_file(&test_env.global_file.with_file_name("mcpdesk.json"), "not read");
    let ignore = json!([{"rule": "value-type", "servers": ["a", "g"], "reason": "Agreed\u{1b}[2J"}]);
    write_policy(&test_env, json!({"rules": {"value-type": "hint"}, "ignore": ignore}).to_string());

    let report = check_as_json(&test_env, &[], 0);
    assert_eq!(
        format_findings(&report["findings"]),
        ["warning value-type /mcpServers/g/args/0", "hint value-type /mcpServers/b/args/0"]
    );
    assert_eq!(format_findings(&report["suppressed"]), ["warning value-type /mcpServers/a/args/0"]);
    let text = test_env.run_cli_expecting_success(&["check", "--portable", "--fix"]);
    assert!(text.contains("ignores 1 finding:\n  warning[value-type] a, line "), "{text}");
    assert!(text.contains("Agreed") && !text.contains('\u{1b}'), "{text}");
    assert_eq!(test_env.read_entry(&test_env.project_file, "a"), entry);
    assert!(report["findings"][1]["message"].as_str().unwrap().ends_with("lowers this from a warning."));
}

#[test]
fn required_pins_cover_dependencies_variables_and_scripts() {
    let test_env = TestEnvironment::new();
    let servers = json!({
        "a": {"command": "npx", "args": ["-y", "a@1.0.0"]},
        "b": {"command": "uvx", "args": ["--with", "c", "b==1.0"]},
        "c": {"command": "npx", "args": ["-y", "c@${env:VERSION}"]},
        "d": {"command": "sh", "args": ["-c", "npx -y $(cat name)"]},
        "e": {"command": "node", "args": ["server.js"]},
    });
    test_env.write_servers(&test_env.project_file, servers);
    write_policy(&test_env, r#"{"requirePinnedVersions": true}"#);
    assert_eq!(
        format_findings(&check_as_json(&test_env, &[], 1)["findings"]),
        ["b", "c", "d"].map(|name| format!("error unpinned-package /mcpServers/{name}/args/1"))
    );
}

#[test]
fn malformed_policy_is_an_error_with_its_line() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.project_file, json!({}));
    let path = write_policy(&test_env, "{\n  // Team rules\n  \"rules\": {\"tilda\": \"off\"}\n}");
    test_env.run_cli_expecting_success(&["projects", "add", "."]);
    for args in [&[][..], &["."], &["--all"], &[".cursor/mcp.json", ".cursor/mcpdesk.json"]] {
        let report = check_as_json(&test_env, args, 1);
        assert_eq!(format_findings(&report["findings"]), ["error invalid-policy /rules/tilda"], "{args:?}");
        let finding = &report["findings"][0];
        assert!(finding["file"].as_str().unwrap().ends_with("mcpdesk.json") && finding["line"] == 3);
    }
    let assert_error = |expected: &str| {
        let output = test_env.run_cli(&["check"]).assert_status(1).stdout;
        assert!(output.contains(expected) && !output.contains("hunter2"), "{output}");
    };
    assert_error("Did you mean `tilde`?");
    write_policy(&test_env, "{\n\n  \"rules\" {}}");
    assert_error("mcpdesk.json:3:");
    write_policy(&test_env, " ".repeat(2 << 20));
    assert_error("limit of 1 MiB");
    std::fs::remove_file(&path).unwrap();
    #[cfg(unix)]
    for target in [test_env.home.join(".netrc"), test_env.home.join("missing/mcpdesk.json")] {
        test_env.write_file(&test_env.home.join(".netrc"), "hunter2");
        std::os::unix::fs::symlink(target, &path).unwrap();
        assert_error("is a symlink");
        std::fs::remove_file(&path).unwrap();
    }
    std::fs::create_dir(&path).unwrap();
    assert_error("not a regular file");
}

#[cfg(target_os = "linux")]
#[test]
fn policy_selects_the_keychain_but_never_an_export() {
    let test_env = crate::portable_launcher::create_shared_project();
    let _keyring = test_env.start_keyring();
    let create_servers =
        |name: &str| json!({name: {"command": "node", "env": {"API_TOKEN": test_env.generate_token()}}});
    let profile = test_env.read_text(&test_env.home.join(".profile"));
    let assert_in_keychain = |name| {
        assert!(
            test_env.read_entry(&test_env.project_file, name)["env"]["API_TOKEN"]
                .to_string()
                .contains("mcpdesk-secret:")
        );
        assert_eq!(test_env.read_text(&test_env.home.join(".profile")), profile);
    };
    test_env.write_servers(&test_env.project_file, create_servers("a"));
    write_policy(&test_env, r#"{"secretDestination": "keychian"}"#);
    assert!(test_env.run_cli_expecting_failure(&["secrets", "move", "--yes"]).contains("mcpdesk.json:1:"));

    write_policy(&test_env, r#"{"secretDestination": "keychain"}"#);
    test_env.run_cli_expecting_success(&["secrets", "move", "--yes"]);
    assert_in_keychain("a");
    assert_eq!(test_env.read_entry(&test_env.project_file, "a")["command"], "mcpdesk");
    test_env.write_servers(&test_env.global_file, create_servers("b"));
    test_env.run_cli_expecting_success(&["move", "b", "--to", "project", "--yes"]);
    assert_in_keychain("b");
    // A private launcher entry keeps its keychain item, and gets a reference by name.
    let token = test_env.generate_token();
    let entry = json!({"command": "printenv", "args": ["API_TOKEN"], "env": {"API_TOKEN": token}});
    test_env.write_servers(&test_env.global_file, json!({"d": entry}));
    test_env.run_cli_expecting_success(&["secrets", "move", "--yes"]);
    test_env.run_cli_expecting_success(&["move", "d", "--to", "project", "--yes"]);
    assert_in_keychain("d");
    let entry = test_env.read_entry(&test_env.project_file, "d");
    assert_eq!(
        (&entry["command"], &entry["env"]["API_TOKEN"]),
        (&json!("mcpdesk"), &json!("mcpdesk-secret:{D_API_TOKEN}"))
    );
    assert_eq!(crate::portable_launcher::start_entry(&test_env, &entry, &test_env.project), Ok(token));

    test_env.write_file(&test_env.project.join(".gitignore"), "mcp.json");
    test_env.write_servers(&test_env.project_file, create_servers("c"));
    write_policy(&test_env, r#"{"secretDestination": "env"}"#);
    test_env.run_cli_expecting_success(&["secrets", "move", "--yes"]);
    assert_in_keychain("c");
}
