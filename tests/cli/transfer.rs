//! Tests `copy`, `move` and `promote` across projects, and their undo from any project.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::test_environment::TestEnvironment;

/// Creates a project beside the current one, makes it known, and returns the path of its config file.
fn create_project(test_env: &TestEnvironment, name: &str, servers: Value) -> PathBuf {
    let path = test_env.home.join(name).join(".cursor").join("mcp.json");
    test_env.write_servers(&path, servers);
    test_env.run_cli_expecting_success(&["projects", "add", &format!("../{name}")]);
    path
}

fn run_command(test_env: &TestEnvironment, command: &str) -> String {
    test_env
        .run_cli_expecting_success(&Vec::from_iter(command.split(' ').chain(["--yes"])))
        .replace('\\', "/")
}

fn run_failing_command(test_env: &TestEnvironment, command: &str) -> String {
    test_env
        .run_cli_expecting_failure(&Vec::from_iter(command.split(' ').chain(["--yes"])))
        .replace('\\', "/")
}

#[test]
fn names_the_shared_file_when_two_files_change() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "x"}}));
    test_env.write_servers(&test_env.project_file, json!({}));
    test_env.run_git(&["init"]);
    let output = run_command(&test_env, "move a --to project");
    assert!(output.contains(".cursor/mcp.json is shared through git"), "{output}");
}

#[test]
fn move_to_several_projects_keeps_comments_and_state_and_is_one_undo() {
    let test_env = TestEnvironment::new();
    let original = "{\n  \"mcpServers\": {\n    // The wiki\n    \"a\": {\"command\": \"x\"}\n  },\n  \"disabledMcpServers\": {\"b\": {\"command\": \"y\"}}\n}";
    test_env.write_file(&test_env.project_file, original);
    let targets = ["one", "two"].map(|name| create_project(&test_env, name, json!({})));
    create_project(&test_env, "clash", json!({"a": {"command": "other"}}));
    let read_targets = || targets.each_ref().map(|path| test_env.read_text(path));
    let before = read_targets();

    let error = run_failing_command(&test_env, "move a b --to-project ../one --to-project ../clash");
    assert!(error.contains("A different server named a is already in ~/clash"), "{error}");
    run_command(&test_env, "move a b --to-project ../one --to-project ../two");
    assert!(read_targets().iter().all(|it| it.contains("// The wiki") && it.contains("disabledMcpServers")));
    assert!(!test_env.read_text(&test_env.project_file).contains("command"));

    run_command(&test_env, "set a command z --project ../two");
    let error = run_failing_command(&test_env, "undo --project ../clash");
    assert!(error.contains("the server a in ~/two was edited by change 2"), "{error}");
    run_command(&test_env, "undo --all");
    run_command(&test_env, "undo --project ../clash");
    assert_eq!((read_targets(), test_env.read_text(&test_env.project_file)), (before, original.into()));
}

#[test]
fn promote_removes_identical_copies_and_names_the_other_projects() {
    let test_env = TestEnvironment::new();
    let servers = json!({"a": {"command": "x", "args": ["${workspaceFolder}"]}, "b": {"command": "./run"}});
    let original = test_env.write_servers(&test_env.project_file, servers.clone());
    let identical = create_project(&test_env, "identical", servers);
    let drifted = create_project(&test_env, "drifted", json!({"a": {"command": "y"}}));
    create_project(&test_env, "empty", json!({}));
    test_env.write_file(&create_project(&test_env, "broken", json!({})), "{ broken");

    assert!(run_failing_command(&test_env, "promote b").contains("relative path in command"));
    assert!(run_failing_command(&test_env, "promote a --project ../empty").contains("not all identical"));
    let output = run_command(&test_env, "promote a");
    for expected in ["open later: ~/empty.", "stays in: ~/drifted.", "does not parse: ~/broken."] {
        assert!(output.contains(expected), "{output}");
    }
    let commands = [&test_env.global_file, &test_env.project_file, &identical, &drifted]
        .map(|path| test_env.read_entry(path, "a")["command"].clone());
    assert_eq!(commands, [json!("x"), Value::Null, Value::Null, json!("y")]);
    run_command(&test_env, "history 1 --restore --project ..");
    assert!(!test_env.global_file.exists());
    assert_eq!([&test_env.project_file, &identical].map(|it| test_env.read_text(it)), [&*original; 2]);
}

#[test]
fn copy_to_all_counts_only_the_projects_that_receive_the_entry() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.project_file, json!({"a": {"command": "x"}}));
    create_project(&test_env, "identical", json!({"a": {"command": "x"}}));
    create_project(&test_env, "different", json!({"a": {"command": "y"}}));
    for name in ["one", "two"] {
        create_project(&test_env, name, json!({}));
    }
    let output = run_command(&test_env, "copy a --to-all");
    assert!(output.contains("Copied a to 2 projects"), "{output}");
}

#[test]
fn push_down_keeps_a_global_server_out_of_one_project() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "x"}}));
    let empty = create_project(&test_env, "empty", json!({}));
    let own = create_project(&test_env, "own", json!({"a": {"command": "y"}}));
    assert!(run_command(&test_env, "disable a --dry-run").contains("--to-all --except DIR"));
    let output = run_command(&test_env, "move a --to-all --except .");
    assert!(
        output.contains("a will no longer be in ~/my app.") && output.contains("stays in ~/own"),
        "{output}"
    );
    let commands =
        [&test_env.global_file, &empty, &own].map(|it| test_env.read_entry(it, "a")["command"].clone());
    assert_eq!(commands, [Value::Null, json!("x"), json!("y")]);
    assert!(!test_env.project_file.exists());
}

#[test]
fn copy_checks_paths_in_the_target_and_replaces_machine_paths_in_a_shared_file() {
    let test_env = TestEnvironment::new();
    let [data, notes] = ["data", "notes"].map(|name| test_env.home.join(name));
    test_env.write_servers(
        &test_env.project_file,
        json!({
            "script": {"command": "node", "args": ["${workspaceFolder}/server.js"]},
            "files": {"command": "x", "args": [data], "envFile": ".env"},
            "fixed": {"command": "x", "cwd": notes},
        }),
    );
    ["server.js", ".env"].iter().for_each(|name| test_env.write_file(&test_env.project.join(name), ""));
    let shared = create_project(&test_env, "shared", json!({}));
    test_env.run_git(&["init", "../shared"]);

    let error = run_failing_command(&test_env, "copy script --to-project ../shared");
    assert!(error.contains("server.js, which does not exist in ~/shared"), "{error}");
    assert!(run_failing_command(&test_env, "copy fixed --to-project ../shared").contains("cwd of fixed"));
    let output = run_command(&test_env, "copy files --to-project ../shared");
    assert!(output.contains("files uses .env, which does not exist in ~/shared"), "{output}");
    assert_eq!(
        test_env.read_entry(&shared, "files")["args"][0].as_str().unwrap().replace('\\', "/"),
        "${userHome}/data"
    );

    fs::rename(test_env.home.join("shared"), test_env.home.join("renamed")).unwrap();
    assert!(run_failing_command(&test_env, "undo").contains("~/shared no longer exists"));
    assert!(!shared.exists());
}

#[cfg(target_os = "linux")]
#[test]
fn copies_use_one_stored_secret_and_a_shared_file_gets_a_variable() {
    for destination in ["keychain", "env-file"] {
        let test_env = TestEnvironment::new();
        let _keyring = test_env.start_keyring();
        let servers = json!({"a": {"command": "x", "env": {"API_KEY": test_env.generate_token()}}});
        test_env.write_servers(&test_env.project_file, servers);
        let [private, shared] = ["private", "shared"].map(|name| create_project(&test_env, name, json!({})));
        test_env.run_git(&["init", "../shared"]);
        run_command(&test_env, &format!("secrets move --to {destination}"));
        run_command(&test_env, "copy a --to-all");

        let text = test_env.read_text(&shared);
        assert!(!text.contains("mcpdesk") && !text.contains(test_env.home.to_str().unwrap()), "{text}");
        assert!(!test_env.contains_token(&(text + &test_env.read_text(&private))));
        let [source_row, private_row, shared_row] = [".", "../private", "../shared"].map(|project| {
            test_env.run_cli_json(&["secrets", "list", "--project", project])["secrets"][0].clone()
        });
        for row in [private_row, shared_row] {
            assert_eq!((&row["delivered"], &row["secret"]), (&json!(true), &source_row["secret"]), "{row}");
        }
    }
}

#[test]
#[cfg(unix)]
fn change_to_two_paths_of_one_file_is_written_once_and_undone() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.project_file, json!({"a": {"command": "x"}}));
    let target = create_project(&test_env, "one", json!({}));
    let (before, link) = (test_env.read_text(&target), create_project(&test_env, "two", json!({})));
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    run_command(&test_env, "copy a --to-all");
    assert_eq!(test_env.read_entry(&link, "a")["command"], "x");
    assert!(
        run_failing_command(&test_env, "move a --project ../one --to-project ../two").contains("same file")
    );
    run_command(&test_env, "undo");
    assert_eq!(test_env.read_text(&target), before);
}

#[test]
#[cfg(unix)]
fn to_all_skips_invalid_targets_and_names_linked_files() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "x"}}));
    let [target, linked, broken] =
        ["one", "linked", "broken"].map(|it| create_project(&test_env, it, json!({})));
    fs::remove_file(&linked).unwrap();
    std::os::unix::fs::symlink(&target, &linked).unwrap();
    test_env.write_file(&broken, "{ broken");

    let output = run_command(&test_env, "move a --to-all --except ../linked");
    assert!(output.contains("The project ~/broken is left out."), "{output}");
    assert!(output.contains("also changes ~/linked/.cursor/mcp.json."), "{output}");
    assert!(output.contains("a will no longer be in ~/broken."), "{output}");
    assert_eq!(test_env.read_entry(&target, "a"), json!({"command": "x"}));

    test_env.write_servers(&target, json!({"b": {"command": "sh", "env": {"PORT": 80}}}));
    test_env.write_servers(&broken, json!({}));
    let output = run_command(&test_env, "check --all --fix --portable");
    assert!(output.contains("\nPut the value in quotes") && !output.contains("value-type"), "{output}");
}

#[test]
fn copies_with_unavailable_secret_are_neither_identical_nor_different() {
    let test_env = TestEnvironment::new();
    let create_servers = |value: String| json!({"a": {"command": "x", "env": {"API_KEY": value}}});
    let create_reference = |digit: &str| format!("mcpdesk-secret:{}", digit.repeat(32));
    test_env.write_servers(&test_env.project_file, create_servers(create_reference("1")));
    create_project(&test_env, "one", create_servers(create_reference("2")));
    test_env.write_servers(&test_env.project_file.with_file_name("../.mcp.json"), create_servers("x".into()));

    let error = run_failing_command(&test_env, "copy a --to-project ../one");
    assert!(error.contains("cannot be compared"), "{error}");
    assert_eq!(test_env.run_cli_json(&["list", "--all"])["otherClients"]["servers"][0]["drift"], "unknown");
}
