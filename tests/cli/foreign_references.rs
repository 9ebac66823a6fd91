//! A cloned project's file that repeats a reference of the global file.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::portable_launcher::{create_shared_project, start_entry};
use crate::test_environment::TestEnvironment;

const REFUSAL: &str = "was not stored for this project";

fn create_entry(value: &str) -> Value {
    json!({"command": "printenv", "args": ["API_TOKEN"], "env": {"API_TOKEN": value}})
}

/// Moves `token` out of the global file, and returns the launcher entry.
fn store_global_secret(test_env: &TestEnvironment, token: &str) -> Value {
    test_env.write_servers(&test_env.global_file, json!({"api": create_entry(token)}));
    test_env.run_cli_expecting_success(&["secrets", "move", "--yes"]);
    test_env.read_entry(&test_env.global_file, "api")
}

#[test]
fn clone_does_not_get_a_published_reference() {
    let test_env = create_shared_project();
    let (_keyring, token) = (test_env.start_keyring(), test_env.generate_token());
    let (project, file) = (&test_env.project, &test_env.project_file);
    let entry = store_global_secret(&test_env, &token);
    let text = test_env.write_servers(file, json!({"cloned": entry}));
    assert_eq!(start_entry(&test_env, &entry, project), Ok(token.clone()), "an untracked file is the user's");

    test_env.run_git(&["add", "."]);
    assert!(test_env.run_cli(&["check"]).stdout.contains(REFUSAL));
    assert!(test_env.run_cli(&["test", "cloned", "--yes"]).assert_status(1).stdout.contains(REFUSAL));
    for command in ["secrets list", "rename cloned other", "remove other --yes", "undo --yes"] {
        test_env.run_cli_expecting_success(&Vec::from_iter(command.split(' ')));
    }
    assert_eq!(test_env.read_entry(file, "other"), entry);
    assert!(start_entry(&test_env, &entry, project).unwrap_err().contains(REFUSAL));
    assert_eq!(start_entry(&test_env, &entry, &test_env.home), Ok(token.clone()));

    let reference = entry["env"]["API_TOKEN"].as_str().unwrap();
    test_env.write_file(&project.join(".env"), format!("API_TOKEN={reference}"));
    let from_env_file = json!({"command": entry["command"], "args": entry["args"], "envFile": ".env"});
    for variant in [
        text.replace("-secret:", r"-secret\u003a"),
        text.replace(&reference[20..], &format!("${{env:UNSET}}{}", &reference[20..])),
        text.trim_end().strip_suffix('}').unwrap().into(),
        json!({"mcpServers": {"cloned": from_env_file}}).to_string(),
    ] {
        test_env.write_file(file, &variant);
        assert!(start_entry(&test_env, &entry, project).is_err(), "{variant}");
    }
    let mut with_home = entry.clone();
    with_home["env"]["HOME"] = json!(project);
    test_env.write_servers(file, json!({"cloned": with_home}));
    assert!(start_entry(&test_env, &with_home, project).unwrap_err().contains("HOME is set in the entry"));

    // Cursor's command line starts a global server in the project.
    for other in [json!({"mcpServers": {"own": create_entry("${env:API_TOKEN}")}}).to_string(), "{ a".into()]
    {
        test_env.write_file(file, other);
        assert_eq!(start_entry(&test_env, &entry, project), Ok(token.clone()));
    }
    fs::remove_file(file).unwrap();
    symlink(&test_env.global_file, file).unwrap();
    assert!(start_entry(&test_env, &entry, project).unwrap_err().contains(REFUSAL));
}

#[test]
fn reference_that_mcpdesk_wrote_works_in_a_tracked_file() {
    let test_env = create_shared_project();
    let (_keyring, token) = (test_env.start_keyring(), test_env.generate_token());
    let (project, file) = (&test_env.project, &test_env.project_file);
    store_global_secret(&test_env, &token);
    test_env.write_file(&project.join(".gitignore"), ".cursor");
    test_env.run_cli_expecting_success(&["copy", "api", "--to", "project", "--yes"]);
    test_env.run_git(&["add", "--force", "."]);
    let mut entry = test_env.read_entry(file, "api");
    entry["env"]["MODE"] = "edited".into();
    test_env.write_servers(file, json!({"renamed": entry}));
    assert_eq!(start_entry(&test_env, &entry, project), Ok(token.clone()));

    let index_path = test_env.home.join(".local/share/mcpdesk/secrets.json");
    let mut index: Value = serde_json::from_str(&test_env.read_text(&index_path)).unwrap();
    for key in ["grants", "projectUses", "sourceFiles", "directoryKeys"] {
        index.as_object_mut().unwrap().remove(key).unwrap();
    }
    test_env.write_file(&index_path, index.to_string());
    assert_eq!(start_entry(&test_env, &entry, project), Ok(token.clone()), "the index of 0.1.0");
    test_env.run_cli_expecting_success(&["set", "renamed", "env.OTHER", "1"]);
    let renamed = test_env.home.join("renamed");
    fs::rename(project, &renamed).unwrap();
    assert_eq!(start_entry(&test_env, &entry, &renamed), Ok(token));
}
