//! Tests moves across projects, and the names and confirmations of variables.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::test_environment::TestEnvironment;

fn create_entry(test_env: &TestEnvironment, value: &str) -> Value {
    json!({"command": test_env.create_echo_server(), "args": ["--stdio"], "env": {"API_TOKEN": value}})
}

/// Writes the server `a` into the project `directory` below the home directory, and returns its config path.
fn write_project(test_env: &TestEnvironment, directory: &str, value: &str) -> PathBuf {
    let path = test_env.home.join(directory).join(".cursor/mcp.json");
    test_env.write_servers(&path, json!({"a": create_entry(test_env, value)}));
    path
}

fn create_repository(test_env: &TestEnvironment, directory: &str, remote_url: &str) {
    let root = test_env.home.join(directory).display().to_string();
    test_env.run_git(&["init", &root]);
    test_env.run_git(&["-C", &root, "remote", "add", "origin", remote_url]);
}

fn read_field(test_env: &TestEnvironment, path: &Path) -> String {
    test_env.read_entry(path, "a")["env"]["API_TOKEN"].as_str().unwrap().into()
}

fn get_received_token(test_env: &TestEnvironment, path: &Path) -> Value {
    test_env.launch_entry_after_login(&test_env.read_entry(path, "a"))["env"]["API_TOKEN"].take()
}

fn has_unconfirmed_variable(test_env: &TestEnvironment, root: &Path) -> bool {
    test_env
        .run_cli(&["check", "--json", "--project", root.to_str().unwrap()])
        .stdout
        .contains("unconfirmed-variable")
}

#[test]
fn move_all_stores_equal_values_once_and_names_variables_after_the_remote() {
    let test_env = TestEnvironment::new();
    let (_keyring, token) = (test_env.start_keyring(), test_env.generate_token());
    create_repository(&test_env, "code/shop", "git@example.com:acme/shop.git");
    create_repository(&test_env, "code/clone", "https://example.com/acme/shop");
    create_repository(&test_env, "code/fork/shop", "git@example.com:other/shop.git");
    let paths = ["one", "two", "shop", "clone", "shop/billing", "fork/shop"]
        .map(|directory| write_project(&test_env, &format!("code/{directory}"), &token));
    test_env.write_file(&test_env.home.join("code/broken/.cursor/mcp.json"), format!("{{\"{token}\" ["));
    test_env.run_cli_expecting_success(&["projects", "add", test_env.home.join("code").to_str().unwrap()]);

    let output = test_env.run_cli(&["secrets", "move", "--all", "--yes"]).assert_status(2);
    let result = output.stdout.split_once("Moved the secret").unwrap().1;
    assert!(result.contains("copy remains in ~/code/broken/.cursor/mcp.json"), "{result}");
    let [one, two, shop, clone, nested, fork] = paths.each_ref().map(|path| read_field(&test_env, path));
    assert!(one.starts_with("mcpdesk-secret:") && one == two);
    assert!(shop.starts_with("${env:MCP_SHOP_") && shop == clone, "{shop} {clone}");
    assert!(nested != shop && fork != shop);
    for path in [&paths[1], &paths[4]] {
        assert_eq!(get_received_token(&test_env, path), token);
    }
}

#[test]
fn moving_one_server_keeps_other_uses_of_its_secret() {
    let test_env = TestEnvironment::new();
    let (_keyring, entry) = (test_env.start_keyring(), create_entry(&test_env, &test_env.generate_token()));
    test_env.write_servers(&test_env.global_file, json!({"a": entry, "b": entry}));
    test_env.run_cli_expecting_success(&["secrets", "move", "--yes"]);
    let other_entry = test_env.read_entry(&test_env.global_file, "b");
    test_env.run_cli_expecting_success(&["secrets", "move", "a", "--name", "SHOP_TOKEN", "--yes"]);
    assert_eq!(read_field(&test_env, &test_env.global_file), "${env:SHOP_TOKEN}");
    assert_eq!(test_env.read_entry(&test_env.global_file, "b"), other_entry);
}

#[test]
fn validates_variable_name_and_reuses_own_variable_without_keychain() {
    let test_env = TestEnvironment::new();
    let token = test_env.generate_token();
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "x", "args": ["--token", token]}}));
    test_env.write_file(&test_env.home.join(".profile"), format!("export OWN={token} OTHER=1\n"));
    assert!(
        test_env.run_cli_expecting_failure(&["secrets", "move", "--yes"]).contains("nowhere to store it")
    );
    for (name, reason) in
        [("A-B", "letters"), ("PATH", "reserved"), ("OTHER", "another value"), ("NEW", "keychain")]
    {
        let error = test_env.run_cli_expecting_failure(&["secrets", "move", "a", "--name", name, "--yes"]);
        assert!(error.contains(reason), "{error}");
    }
    test_env.run_cli_expecting_success(&["secrets", "move", "a", "--name", "OWN", "--yes"]);
    assert_eq!(test_env.read_entry(&test_env.global_file, "a")["args"][1], "${env:OWN}");
}

#[test]
fn another_project_must_confirm_or_override_a_variable() {
    let test_env = TestEnvironment::new();
    let (_keyring, token, own_token) =
        (test_env.start_keyring(), test_env.generate_token(), test_env.generate_token());
    test_env.write_servers(&test_env.project_file, json!({"a": create_entry(&test_env, &token)}));
    test_env.run_cli_expecting_success(&["secrets", "move", "a", "--name", "DB_PASSWORD", "--yes"]);
    let [same_path, other_path] =
        ["same", "other"].map(|it| write_project(&test_env, it, "${env:DB_PASSWORD}"));
    let [same, other] = ["same", "other"].map(|it| test_env.home.join(it));
    assert!(!has_unconfirmed_variable(&test_env, &test_env.project));
    assert!(has_unconfirmed_variable(&test_env, &same));
    // A rotation from here would replace the password of the project that gave the value.
    let args = ["secrets", "rotate", "a", "-y", "--project", same.to_str().unwrap()];
    assert!(test_env.run_cli_with_stdin(&args, &own_token).assert_status(2).stderr.contains("was not given"));

    test_env.run_cli_expecting_success(&[
        "secrets",
        "confirm",
        "DB_PASSWORD",
        "-y",
        "--project",
        same.to_str().unwrap(),
    ]);
    assert!(!has_unconfirmed_variable(&test_env, &same) && has_unconfirmed_variable(&test_env, &other));
    let args = ["secrets", "override", "DB_PASSWORD", "-y", "--project", other.to_str().unwrap()];
    test_env.run_cli_with_stdin(&args, &own_token).assert_status(0);
    assert!(!has_unconfirmed_variable(&test_env, &other));

    test_env.run_cli_expecting_success(&["secrets", "rename-variable", "DB_PASSWORD", "SHOP_PASSWORD", "-y"]);
    assert_eq!(read_field(&test_env, &same_path), "${env:SHOP_PASSWORD}");
    assert!(!has_unconfirmed_variable(&test_env, &same));
    assert_eq!(get_received_token(&test_env, &other_path), own_token);
    test_env.run_cli_expecting_success(&["undo", "-y"]);
    assert_eq!(read_field(&test_env, &same_path), "${env:DB_PASSWORD}");
    assert_eq!(get_received_token(&test_env, &same_path), token);
}

#[test]
fn confirmation_follows_the_directory_and_not_its_path() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    let [first, renamed, other] = ["first", "renamed", "other"].map(|it| test_env.home.join(it));
    let run_in_project = |root: &Path, args: &[&str]| {
        test_env
            .run_cli(&[&["secrets"], args, &["--project", root.to_str().unwrap()]].concat())
            .assert_status(0)
    };
    write_project(&test_env, "first", &test_env.generate_token());
    run_in_project(&first, &["move", "a", "--name", "DB_PASSWORD", "-y"]);
    std::fs::rename(&first, &renamed).unwrap();
    assert!(!has_unconfirmed_variable(&test_env, &renamed));
    run_in_project(&renamed, &["list"]);
    assert!(!run_in_project(&renamed, &["list", "--all"]).stderr.contains("does not exist"));

    std::fs::remove_dir_all(&renamed).unwrap();
    for (directory, root) in [("other", &other), ("first", &first), ("renamed", &renamed)] {
        write_project(&test_env, directory, "${env:DB_PASSWORD}");
        assert!(has_unconfirmed_variable(&test_env, root), "{directory}");
        run_in_project(root, &["list"]);
        assert!(has_unconfirmed_variable(&test_env, root), "{directory}");
    }
    run_in_project(&renamed, &["confirm", "DB_PASSWORD", "-y"]);
    assert!(!has_unconfirmed_variable(&test_env, &renamed));
}

#[test]
fn named_server_gets_the_secret_of_its_tracked_env_file_from_a_variable() {
    let test_env = TestEnvironment::new();
    let (_keyring, token) = (test_env.start_keyring(), test_env.generate_token());
    let env_path = test_env.project.join(".env");
    test_env.write_servers(
        &test_env.project_file,
        json!({"a": {"command": test_env.create_echo_server(), "args": ["--stdio"], "envFile": ".env"}}),
    );
    test_env.write_file(&env_path, format!("API_TOKEN={token}\n"));
    test_env.run_git(&["init"]);
    test_env.run_git(&["add", "."]);
    let output = test_env.run_cli_expecting_success(&["secrets", "move", "a", "--yes"]);
    assert!(
        output.contains("delete the line yourself") && output.contains("copy remains in .env"),
        "{output}"
    );
    assert_eq!(test_env.find_files_with_tokens(), std::slice::from_ref(&env_path));
    test_env.write_file(&env_path, "");
    assert_eq!(get_received_token(&test_env, &test_env.project_file), token);
}

#[test]
fn moves_container_variable_to_env_file_but_not_an_argument_after_the_image() {
    let test_env = TestEnvironment::new();
    let [option, argument] =
        ["API_TOKEN", "OTHER_TOKEN"].map(|key| format!("{key}={}", test_env.generate_token()));
    let args = json!(["run", "-i", "-e", option, "image", "-e", argument]);
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "docker", "args": args}}));
    test_env.run_cli_expecting_failure(&["secrets", "move", "--to", "env-file", "--yes"]);
    let entry = test_env.read_entry(&test_env.global_file, "a");
    assert_eq!(entry["args"], json!(["run", "-i", "-e", "API_TOKEN", "image", "-e", argument]));
    assert!(test_env.read_text(&test_env.home.join(".cursor/secrets/a.env")).contains(&option));
}
