//! Tests the commands that take several server names.

use serde_json::{Value, json};

use crate::test_environment::TestEnvironment;

const CONFIG: &str = r#"{
  "mcpServers": {
    // About a
    "a": {"command": "x"},
    "b": {"command": "y"}, // About b
    "c": {"command": "z"}
  }
}
"#;

#[test]
fn several_names_are_one_change_or_none() {
    let test_env = TestEnvironment::new();
    test_env.write_file(&test_env.project_file, CONFIG);
    let read_config = || test_env.read_text(&test_env.project_file);
    for (command, options, result) in [
        ("disable", &[][..], "Switched off a and b"),
        ("remove", &[], "Removed a and b"),
        ("move", &["--to", "global"], "Moved a and b"),
        ("copy", &["--to", "global"], "Copied a and b"),
    ] {
        test_env.run_cli_expecting_failure(&[&[command, "a", "missing", "--yes"], options].concat());
        assert_eq!(read_config(), CONFIG);
        let output =
            test_env.run_cli_expecting_success(&[&[command, "a", "b", "a", "--yes"], options].concat());
        assert!(output.contains(result), "{output}");
        let servers = test_env.run_cli_json(&["list"]).to_string();
        assert_eq!(servers.contains(r#""name":"a""#), command != "remove", "{servers}");
        assert_eq!(read_config().contains("About b"), matches!(command, "disable" | "copy"));
        if !options.is_empty() {
            for (name, program) in [("a", "x"), ("b", "y")] {
                assert_eq!(test_env.read_entry(&test_env.global_file, name), json!({"command": program}));
            }
        }
        test_env.run_cli_expecting_success(&["undo", "--yes"]);
        assert_eq!(read_config(), CONFIG);
    }
    test_env.run_cli_expecting_success(&["disable", "a", "b", "c"]);
    test_env.run_cli_expecting_success(&["enable", "a", "b", "c"]);
    assert_eq!(read_config(), CONFIG);
}

#[cfg(target_os = "linux")]
#[test]
fn move_of_several_servers_to_a_shared_file_has_one_note_and_no_secret() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    let create_entry = || json!({"command": "x", "env": {"API_TOKEN": test_env.generate_token()}});
    test_env.write_servers(&test_env.global_file, json!({"a": create_entry(), "b": create_entry()}));
    test_env.write_servers(&test_env.project_file, json!({}));
    test_env.run_git(&["init"]);
    test_env.run_git(&["add", "."]);
    let output = test_env.run_cli_expecting_success(&["move", "a", "b", "--to", "project", "--yes"]);
    assert!(output.contains("Your other projects will no longer have a and b."), "{output}");
    assert!(!test_env.contains_token(&test_env.read_text(&test_env.project_file)));
    let entries = ["a", "b"].map(|name| test_env.read_entry(&test_env.project_file, name));
    assert_ne!(entries[0]["env"], entries[1]["env"]);
}

#[test]
fn export_gives_different_secrets_different_variables() {
    let test_env = TestEnvironment::new();
    let create_entry = || json!({"command": "x", "env": {"API_TOKEN": test_env.generate_token()}});
    test_env.write_servers(&test_env.project_file, json!({"a-b": create_entry(), "a_b": create_entry()}));
    for options in [&[][..], &["--for", "vscode"]] {
        let snippet = test_env.run_cli_json(&[&["export", "a-b", "a_b"], options].concat());
        assert!(!test_env.contains_token(&snippet.to_string()));
        let servers = snippet.get("mcpServers").unwrap_or(&snippet["servers"]);
        let values = ["a-b", "a_b"].map(|name| &servers[name]["env"]["API_TOKEN"]);
        assert!(values.into_iter().all(Value::is_string) && values[0] != values[1], "{snippet}");
    }
    let links = test_env.run_cli_expecting_success(&["export", "a-b", "a_b", "--link"]);
    assert_eq!(links.lines().filter(|line| line.starts_with("cursor://")).count(), 2);
}
