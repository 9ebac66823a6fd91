//! Tests that a secret is restored to a shared config file only if that file previously contained the value.

use std::fs;

use serde_json::Value;

use crate::secret_lifecycle::{get_data_file_path, write_server};
use crate::test_environment::TestEnvironment;

/// Writes a shared project file whose secret is the JSON text `source_text`, and moves the secret to
/// `destination`. Returns the file's text before the move.
fn move_secret_from_shared_file(test_env: &TestEnvironment, source_text: &str, destination: &str) -> String {
    let text = write_server(test_env, &test_env.project_file, "VALUE").replace("VALUE", source_text);
    test_env.write_file(&test_env.project_file, &text);
    test_env.run_git(&["init"]);
    test_env.run_cli_expecting_success(&["secrets", "move", "--to", destination, "--yes"]);
    text
}

/// Rewrites `secrets.json` in the format of the first release.
fn downgrade_index(test_env: &TestEnvironment) {
    let path = get_data_file_path(test_env, "secrets.json");
    let mut secret_index: Value = serde_json::from_str(&test_env.read_text(&path)).unwrap();
    let keys = ["version", "secrets", "variables", "profiles", "projects"];
    secret_index.as_object_mut().unwrap().retain(|key, _| keys.contains(&key.as_str()));
    test_env.write_file(&path, secret_index.to_string());
    fs::remove_file(get_data_file_path(test_env, "secrets.backup.json")).unwrap();
}

#[test]
fn restore_uses_history_to_verify_source_of_legacy_secret() {
    for (destination, command) in [("env", "restore"), ("env-file", "uninstall")] {
        let test_env = TestEnvironment::new();
        let _keyring = test_env.start_keyring();
        let before = move_secret_from_shared_file(&test_env, &test_env.generate_token(), destination);
        downgrade_index(&test_env);
        test_env.run_cli_expecting_success(&["secrets", command, "--yes"]);
        assert_eq!(test_env.read_text(&test_env.project_file), before);
    }
}

#[test]
fn restore_rejects_value_replaced_by_older_release() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    let before = move_secret_from_shared_file(&test_env, &test_env.generate_token(), "env");
    test_env.run_cli_with_stdin(&["secrets", "replace", "a"], &test_env.generate_token()).assert_status(0);
    downgrade_index(&test_env);
    assert!(test_env.run_cli_expecting_failure(&["secrets", "restore", "--yes"]).contains("never contained"));
    assert!(
        test_env
            .run_cli_expecting_failure(&["history", "1", "--restore", "--yes"])
            .contains("never contained")
    );
    test_env.run_cli_expecting_success(&["undo"]);
    downgrade_index(&test_env);
    test_env.run_cli_expecting_success(&["secrets", "restore", "--yes"]);
    assert_eq!(test_env.read_text(&test_env.project_file), before);
}

#[test]
fn restore_rejects_value_changed_in_env_file() {
    for is_replaced_by_cli in [false, true] {
        let test_env = TestEnvironment::new();
        let (token, rotated) = (test_env.generate_token(), test_env.generate_token());
        move_secret_from_shared_file(&test_env, &token, "env-file");
        let env_file = test_env.project.join(".cursor/secrets/a.env");
        if is_replaced_by_cli {
            fs::remove_file(&env_file).unwrap();
            test_env.run_cli_with_stdin(&["secrets", "replace", "a"], &rotated).assert_status(0);
        } else {
            test_env.write_file(&env_file, test_env.read_text(&env_file).replace(&token, &rotated));
        }
        assert!(
            test_env.run_cli_expecting_failure(&["secrets", "restore", "--yes"]).contains("never contained")
        );
        assert!(test_env.run_cli_expecting_failure(&["undo", "1", "--yes"]).contains("never contained"));
        assert!(
            test_env
                .run_cli_expecting_success(&["secrets", "uninstall", "--yes"])
                .contains("never contained")
        );
        assert_eq!(test_env.find_files_with_tokens(), [env_file]);
    }
}

#[test]
fn restore_accepts_value_with_json_escape() {
    for destination in ["env", "env-file"] {
        let test_env = TestEnvironment::new();
        let (_keyring, token) = (test_env.start_keyring(), test_env.generate_token());
        move_secret_from_shared_file(&test_env, &format!(r"{token}\/x"), destination);
        test_env.run_cli_expecting_success(&["secrets", "restore", "--yes"]);
        assert_eq!(
            test_env.read_entry(&test_env.project_file, "a")["env"]["API_TOKEN"],
            format!("{token}/x")
        );
    }
}
