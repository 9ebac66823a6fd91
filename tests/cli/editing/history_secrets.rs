//! Tests that history contains a plaintext secret only while a config file contains it.

use std::fs;

use serde_json::{Value, json};

use crate::test_environment::{MCPDESK, TestEnvironment};

fn create_entry(token: &str) -> Value {
    json!({"command": "srv", "env": {"API_TOKEN": token}})
}

/// Writes a global file with server `a`, which has a token, and server `b`. Returns the file's text.
fn write_servers(test_env: &TestEnvironment) -> String {
    test_env.write_servers(
        &test_env.global_file,
        json!({"a": create_entry(&test_env.generate_token()), "b": {"command": "x"}}),
    )
}

#[test]
fn removed_token_is_purged_from_disk_and_restored_by_undo() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    for command in
        [&["remove", "a"][..], &["unset", "a", "env.API_TOKEN"], &["set", "a", "env.API_TOKEN", ""]]
    {
        let original = write_servers(&test_env);
        test_env.run_cli_expecting_success(&["set", "b", "command", "y"]);
        test_env.run_cli_expecting_success(command);
        assert_eq!(test_env.find_files_with_tokens(), [] as [std::path::PathBuf; 0], "{command:?}");
        let listed = test_env.run_cli_json(&["secrets", "list"]);
        assert_eq!((&listed["secrets"], &listed["unused"]), (&json!([]), &json!([])));
        test_env.run_cli_expecting_success(&["undo"]);
        test_env.run_cli_expecting_success(&["undo"]);
        assert_eq!(test_env.read_text(&test_env.global_file), original);
    }
}

#[test]
fn next_command_purges_externally_removed_token_from_history() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    for command in [&["list"][..], &["set", "b", "command", "z"]] {
        write_servers(&test_env);
        test_env.run_cli_expecting_success(&["set", "b", "command", "y"]);
        test_env.write_servers(&test_env.global_file, json!({"b": {"command": "y"}}));
        test_env.run_cli_expecting_success(command);
        assert!(test_env.find_files_with_tokens().is_empty(), "{command:?}");
    }
    test_env.run_cli_expecting_success(&["history", "1", "--restore", "--yes"]);
    assert!(test_env.contains_token(&test_env.read_text(&test_env.global_file)));
}

#[test]
fn legacy_record_is_encrypted_and_remains_undoable() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    let before = write_servers(&test_env);
    let after = test_env.write_servers(&test_env.global_file, json!({"b": {"command": "x"}}));
    let header = json!({"version": 1, "title": "Remove a", "time": "2026-01-01T00:00:00Z", "paths": [test_env.global_file], "stamp": null});
    let versions =
        json!({"start": [""], "before": [[before], "utf8"], "after": [[after], "utf8"], "end": [""]});
    let record = format!("{header}\n{}\n", json!({"version": 1, "files": [versions]}));
    test_env.write_file(&test_env.home.join(".local/share/mcpdesk/history/00000001.json"), record);
    test_env.run_cli_expecting_success(&["list"]);
    assert!(test_env.find_files_with_tokens().is_empty());
    assert!(test_env.run_cli_expecting_success(&["history", "1"]).contains("••••••••"));
    test_env.run_cli_expecting_success(&["undo"]);
    assert_eq!(test_env.read_text(&test_env.global_file), before);
}

#[test]
fn history_encryption_is_deferred_until_keychain_is_available() {
    let test_env = TestEnvironment::new();
    let original = write_servers(&test_env);
    test_env.run_cli_expecting_success(&["remove", "a"]);
    test_env.run_cli_expecting_success(&["undo"]);
    assert_eq!(test_env.read_text(&test_env.global_file), original);
    test_env.run_cli_expecting_success(&["remove", "a"]);
    let _keyring = test_env.start_keyring();
    test_env.run_cli_expecting_success(&["set", "b", "command", "y"]);
    assert!(test_env.find_files_with_tokens().is_empty());
}

#[test]
fn unavailable_keychain_blocks_only_undo_that_requires_secret() {
    let test_env = TestEnvironment::new();
    let keyring = test_env.start_keyring();
    write_servers(&test_env);
    test_env.run_cli_expecting_success(&["set", "b", "command", "y"]);
    test_env.run_cli_expecting_success(&["set", "a", "env.API_TOKEN", &test_env.generate_token()]);
    test_env.lock_keyring();
    test_env.run_cli_expecting_success(&["undo", "1"]);
    assert_eq!(test_env.read_entry(&test_env.global_file, "b")["command"], "x");
    assert!(test_env.run_cli_expecting_failure(&["undo", "2"]).contains("locked"));
    test_env.run_cli_expecting_success(&["remove", "a"]);
    keyring.send_signal("STOP");
    test_env.run_cli_expecting_success(&["remove", "b"]);
}

fn count_keychain_items(test_env: &TestEnvironment) -> usize {
    let mut command = test_env.build_command("dbus-send");
    command.args([
        "--session",
        "--print-reply",
        "--dest=org.freedesktop.secrets",
        "/org/freedesktop/secrets",
    ]);
    command.args(["org.freedesktop.Secret.Service.SearchItems", "dict:string:string:service,mcpdesk"]);
    String::from_utf8(command.output().unwrap().stdout).unwrap().matches("object path").count()
}

#[test]
fn deletes_key_without_index_and_reports_deletion_failure() {
    for command in [&["history", "--clear"][..], &["secrets", "uninstall", "--yes"]] {
        let mut test_env = TestEnvironment::new();
        let _keyring = test_env.start_keyring();
        write_servers(&test_env);
        test_env.run_cli_expecting_success(&["remove", "a"]);
        fs::remove_file(test_env.home.join(".local/share/mcpdesk/history/index")).unwrap();

        let missing_bus = format!("unix:path={}/missing", test_env.root.display());
        let address = test_env.env.insert("DBUS_SESSION_BUS_ADDRESS", missing_bus.into()).unwrap();
        assert!(
            test_env
                .run_cli_expecting_failure(command)
                .contains("cleared, but its encryption key is still in the keychain")
        );
        assert!(test_env.run_cli_expecting_success(&["history"]).contains("No changes yet"));
        test_env.env.insert("DBUS_SESSION_BUS_ADDRESS", address);
        assert_eq!(count_keychain_items(&test_env), 1);
        test_env.run_cli_expecting_success(command);
        assert_eq!(count_keychain_items(&test_env), 0);
    }
}

#[test]
fn encrypts_record_with_reused_id() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    test_env.run_cli_expecting_success(&["add", "c", "--", "srv"]);
    fs::remove_file(test_env.home.join(".local/share/mcpdesk/history/00000001.json")).unwrap();
    write_servers(&test_env);
    test_env.run_cli_expecting_success(&["remove", "a"]);
    assert!(test_env.find_files_with_tokens().is_empty());
}

#[test]
fn clearing_history_deletes_its_single_keychain_item() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    let count_items = || count_keychain_items(&test_env);
    write_servers(&test_env);
    test_env.run_cli_expecting_success(&["set", "b", "command", "y"]);
    assert_eq!(count_items(), 0);
    test_env.run_cli_expecting_success(&["set", "a", "env.API_TOKEN", &test_env.generate_token()]);
    test_env.run_cli_expecting_success(&["remove", "a"]);
    assert_eq!(count_items(), 1);
    test_env.run_cli_expecting_success(&["history", "--clear"]);
    assert_eq!(count_items(), 0);
}

#[test]
fn next_command_removes_staging_file_of_killed_write() {
    let test_env = TestEnvironment::new();
    let staged_path = test_env.global_file.with_file_name(".mcp.json.mcpdesk-new");
    let cases = [("fsync", false), ("/^rename", true)];
    for ((syscall, is_ever_staged), has_index) in cases.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut was_staged = false;
        for step in 1..=4 {
            let _ = fs::remove_dir_all(test_env.home.join(".local"));
            test_env.write_servers(&test_env.global_file, json!({"a": {"command": "x"}}));
            if has_index {
                test_env.run_cli_expecting_success(&["set", "a", "command", "y"]);
            }
            let mut strace = test_env.build_command("strace");
            strace.args([
                "-o",
                "/dev/null",
                "-e",
                &format!("inject={syscall}:signal=KILL:when={step}"),
                MCPDESK,
            ]);
            strace.args(["set", "a", "env.API_TOKEN", &test_env.generate_token()]).output().unwrap();
            was_staged |= staged_path.exists();
            test_env.run_cli_expecting_success(&["list"]);
            let is_written = test_env.contains_token(&test_env.read_text(&test_env.global_file));
            assert!(
                !staged_path.exists() && (is_written || test_env.find_files_with_tokens().is_empty()),
                "{syscall} {step} {has_index}"
            );
        }
        assert_eq!(was_staged, is_ever_staged, "{syscall}");
    }
}

#[test]
fn undo_reports_deleted_secret() {
    for (destination, field) in
        [("keychain", "env.API_TOKEN"), ("env", "env.API_TOKEN"), ("env-file", "envFile")]
    {
        let test_env = TestEnvironment::new();
        let _keyring = test_env.start_keyring();
        write_servers(&test_env);
        test_env.run_cli_expecting_success(&["secrets", "move", "--to", destination, "--yes"]);
        test_env.run_cli_expecting_success(&["remove", "a"]);
        assert!(!test_env.run_cli_expecting_success(&["undo"]).contains("no value"), "{destination}");
        test_env.run_cli_expecting_success(&["remove", "a"]);
        test_env.run_cli_expecting_success(&["secrets", "forget", "--yes"]);
        let output = test_env.run_cli_expecting_success(&["undo"]);
        assert!(
            output.contains(&format!("There is no value for {field} of a: it was forgotten")),
            "{output}"
        );
    }
}

#[test]
fn undo_writes_no_new_token_to_shared_file() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    test_env.run_git(&["init"]);
    write_servers(&test_env);
    test_env.run_cli_expecting_success(&["unset", "a", "env.API_TOKEN"]);
    test_env.run_cli_expecting_success(&["move", "a", "--to", "project"]);
    test_env.run_cli_expecting_success(&["undo", "1", "--yes"]);
    let entry = test_env.read_entry(&test_env.project_file, "a");
    assert!(entry["env"]["API_TOKEN"].as_str().unwrap().starts_with("${env:"));
    assert!(test_env.find_files_with_tokens().is_empty());
}

#[test]
fn undo_reports_deleted_env_file_variable() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    let env = json!({"API_TOKEN": test_env.generate_token(), "API_KEY": test_env.generate_token()});
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "srv", "env": env}}));
    test_env.run_cli_expecting_success(&["secrets", "move", "--to", "env-file", "--yes"]);
    test_env.run_cli_expecting_success(&["remove", "a"]);
    assert!(!test_env.run_cli_expecting_success(&["undo"]).contains("no value"));

    // After `API_KEY` is overridden, its line in the env file is the only unused secret.
    test_env.run_cli_expecting_success(&["set", "a", "env.API_KEY", "none"]);
    test_env.run_cli_expecting_success(&["secrets", "forget", "--yes"]);
    test_env.run_cli_expecting_success(&["remove", "a"]);
    assert!(!test_env.run_cli_expecting_success(&["undo"]).contains("no value"));
    let output = test_env.run_cli_expecting_success(&["undo"]);
    assert!(output.contains("no value for API_KEY in the env file of a: it was forgotten"), "{output}");
}

#[test]
fn forget_keeps_secret_moved_to_another_project() {
    for (destination, verb) in
        [("keychain", "move"), ("keychain", "copy"), ("env", "move"), ("env-file", "move")]
    {
        let test_env = TestEnvironment::new();
        let _keyring = test_env.start_keyring();
        let other_project = test_env.home.join("other");
        fs::create_dir_all(other_project.join(".cursor")).unwrap();
        let in_other_project = ["--yes", "--project", other_project.to_str().unwrap()];
        write_servers(&test_env);
        test_env.run_cli_expecting_success(&["secrets", "move", "--to", destination, "--yes"]);
        test_env.run_cli_expecting_success(&[verb, "a", "--to", "project", "--yes"]);
        if verb == "copy" {
            test_env.run_cli_expecting_success(&[&["remove", "a"], &in_other_project[..]].concat());
        }
        let error =
            test_env.run_cli_expecting_failure(&[&["secrets", "forget"], &in_other_project[..]].concat());
        assert!(error.contains("no unused secret"), "{destination} {verb}: {error}");
    }
}
