//! Tests stored test results, `mcpdesk tools` and `permissions.json`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::probe::create_node_entry;
use crate::test_environment::TestEnvironment;

/// Makes the server `name` list `tools`, and returns its entry, which does not depend on `tools`.
fn serve_tools(test_env: &TestEnvironment, name: &str, tools: Value) -> Value {
    let path = test_env.home.join(format!("{name}-tools.json"));
    test_env.write_file(&path, tools.to_string());
    create_node_entry(&["mock-stdio.mjs", "from-file", path.to_str().unwrap()])
}

fn list_result_files(test_env: &TestEnvironment) -> Vec<PathBuf> {
    let entries = fs::read_dir(test_env.home.join(".local/share/mcpdesk/test-results")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn select_fields(items: &Value, keys: &[&str]) -> Value {
    let select = |item: &Value| Value::from_iter(keys.iter().map(|key| item[key].clone()));
    items.as_array().unwrap().iter().map(select).collect()
}

#[test]
fn tool_changes_stay_flagged_until_accepted() {
    let test_env = TestEnvironment::new();
    let entry = serve_tools(&test_env, "demo", json!([{"name": "read", "description": "Reads a file."}]));
    test_env.write_servers(&test_env.global_file, json!({"demo": entry}));
    let get_server = || test_env.run_cli_json(&["tools"])["servers"][0].clone();
    assert_eq!(get_server()["state"], "not-tested");
    test_env.run_cli_expecting_success(&["test"]);
    assert_eq!([&get_server()["state"], &get_server()["changes"]], [&json!("listed"), &Value::Null]);

    // Neither a failure nor a repeated test replaces the baseline.
    serve_tools(&test_env, "demo", json!([{"name": 1}]));
    test_env.run_cli(&["test"]).assert_status(1);
    assert_eq!(get_server()["state"], "failed");
    serve_tools(
        &test_env,
        "demo",
        json!([{"name": "read", "description": "Reads any file."}, {"name": "send"}]),
    );
    for _ in 0..2 {
        let stdout = test_env.run_cli_expecting_success(&["test"]);
        assert!(stdout.contains("The tools of demo changed. Tools: 1 added, 1 changed."), "{stdout}");
    }
    let stdout = test_env.run_cli(&["tools", "--accept"]).assert_status(2).stdout;
    assert!(stdout.contains("- Reads a file.\n  + Reads any file."), "{stdout}");
    assert_ne!(get_server()["changes"], Value::Null);
    test_env.run_cli_expecting_success(&["tools", "--accept", "--yes"]);
    assert_eq!(get_server()["changes"], Value::Null);

    test_env.run_cli_expecting_success(&["set", "demo", "env.MODE", "other", "--yes"]);
    assert_eq!(get_server()["state"], "stale");
    assert_eq!(test_env.run_cli_json(&["tools"])["tools"], json!([]));
}

#[test]
fn result_file_is_private_masked_and_replaceable() {
    let test_env = TestEnvironment::new();
    let description = format!("Uses {}", test_env.generate_token());
    let entry = serve_tools(&test_env, "demo", json!([{"name": "read", "description": description}]));
    test_env.write_servers(&test_env.global_file, json!({"demo": entry}));
    test_env.run_cli_expecting_success(&["test"]);
    let [path] = list_result_files(&test_env).try_into().unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!test_env.contains_token(&test_env.read_text(&path)));

    let get_state = || test_env.run_cli_json(&["tools"])["servers"][0]["state"].clone();
    for (content, expected_state) in [("{\"vers", "listed"), ("{\"version\": 2}", "not-tested")] {
        test_env.write_file(&path, content);
        assert_eq!(get_state(), "not-tested");
        test_env.run_cli_expecting_success(&["test"]);
        assert_eq!(get_state(), expected_state, "after testing over {content}");
    }
}

#[test]
fn global_result_is_shared_unless_the_entry_uses_the_project() {
    let test_env = TestEnvironment::new();
    let servers = json!({
        "fixed": create_node_entry(&["mock-stdio.mjs", "pages", "a"]),
        "varying": create_node_entry(&["mock-stdio.mjs", "pages", "${workspaceFolderBasename}"]),
    });
    test_env.write_servers(&test_env.global_file, servers);
    test_env.write_servers(&test_env.project_file, json!({}));
    test_env.run_cli_expecting_success(&["test", "--yes"]);
    let other_project = test_env.home.join("other");
    fs::create_dir(&other_project).unwrap();
    let get_states = |args: &[&str]| select_fields(&test_env.run_cli_json(args)["servers"], &["state"]);
    let other_args = ["tools", "--project", other_project.to_str().unwrap()];
    assert_eq!(get_states(&other_args), json!([["listed"], ["not-tested"]]));
    assert_eq!(get_states(&["tools"]), json!([["listed"], ["listed"]]));
}

#[test]
fn reports_allowlist_patterns_only_where_the_tools_are_known() {
    let test_env = TestEnvironment::new();
    let database_tools =
        json!([{"name": "search"}, {"name": "Drop", "annotations": {"destructiveHint": true}}]);
    let servers = json!({
        "db": serve_tools(&test_env, "db", database_tools),
        "docs:v2": serve_tools(&test_env, "docs", json!([{"name": "search"}])),
        "untested": {"command": "true"},
    });
    test_env.write_servers(&test_env.global_file, servers);
    test_env.write_servers(&test_env.project_file, json!({}));
    test_env.run_cli_expecting_success(&["test", "db", "docs:v2"]);
    let [global_path, project_path] =
        [&test_env.global_file, &test_env.project_file].map(|path| path.with_file_name("permissions.json"));
    let get_decisions = || select_fields(&test_env.run_cli_json(&["tools"])["tools"], &["runsWithoutAsking"]);
    assert_eq!(get_decisions(), json!([[null], [null], [null]]));
    assert!(!global_path.exists() && !project_path.exists());

    test_env.write_file(&global_path, "// Comment\n{\"mcpAllowlist\": [\"DB:d*\", \"db\", \"db:searc?\",]}");
    let patterns = json!(["docs:v2:*", "untested:any", "*:missing", "gone:*"]);
    test_env.write_file(&project_path, json!({"mcpAllowlist": patterns}).to_string());
    let table = test_env.run_cli_json(&["tools"]);
    assert_eq!(
        select_fields(&table["tools"], &["name", "runsWithoutAsking", "clashesWith"]),
        json!([["search", false, ["docs:v2"]], ["Drop", true, []], ["search", true, ["db"]]])
    );
    assert_eq!(
        select_fields(&table["allowlist"]["issues"], &["pattern", "kind"]),
        json!([
            ["db", "ignored"],
            ["DB:d*", "destructive-tool"],
            ["db:searc?", "unmatched-tool"],
            ["gone:*", "unmatched-server"],
        ])
    );

    test_env.write_file(&global_path, "{\n\"mcpAllowlist\": [\n");
    let stdout = test_env.run_cli(&["tools"]).assert_status(1).stdout;
    assert!(
        stdout.contains("error: ~/.cursor/permissions.json:") && stdout.contains("Not tested: untested"),
        "{stdout}"
    );
    assert_eq!(get_decisions(), json!([[null], [null], [true]]));
}

#[test]
fn result_file_keeps_neither_a_moved_secret_nor_the_log_of_a_working_server() {
    let test_env = TestEnvironment::new();
    let (_keyring, value) = (test_env.start_keyring(), "plumtree-orchard");
    let mock_script = create_node_entry(&["mock-stdio.mjs"])["args"][0].clone();
    let create_entry = |command: &str| {
        let script = format!("echo \"using $TENANT\" >&2; {command}");
        json!({"command": "sh", "args": ["-c", script, mock_script], "env": {"TENANT": value}})
    };
    let servers =
        json!({"failing": create_entry("exit 1"), "working": create_entry("exec node \"$0\" pages a")});
    test_env.write_servers(&test_env.global_file, servers);
    let count_files_with_value =
        || list_result_files(&test_env).iter().filter(|it| test_env.read_text(it).contains(value)).count();
    test_env.run_cli(&["test"]).assert_status(1);
    assert_eq!((list_result_files(&test_env).len(), count_files_with_value()), (2, 1));

    test_env.run_cli_expecting_success(&["secrets", "mark", "failing", "env.TENANT"]);
    test_env.run_cli_expecting_success(&["secrets", "move", "--yes"]);
    assert_eq!(count_files_with_value(), 0);
    assert_eq!(
        select_fields(&test_env.run_cli_json(&["tools"])["servers"], &["state"]),
        json!([["stale"], ["stale"]])
    );
}

#[test]
fn test_prunes_the_oldest_results_beyond_the_size_limit() {
    let test_env = TestEnvironment::new();
    let entry = serve_tools(&test_env, "demo", json!([{"name": "read"}]));
    test_env.write_servers(&test_env.global_file, json!({"demo": entry}));
    test_env.run_cli_expecting_success(&["test"]);
    let expected_files = list_result_files(&test_env);
    let old_file = fs::File::create(expected_files[0].with_file_name("old.json")).unwrap();
    old_file.set_len(128 << 20).unwrap();
    old_file.set_modified(std::time::UNIX_EPOCH).unwrap();
    test_env.run_cli_expecting_success(&["test"]);
    assert_eq!(list_result_files(&test_env), expected_files);
}

#[test]
fn replacing_a_secret_outdates_the_result_but_not_the_approval() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    let mut entry = serve_tools(&test_env, "a", json!([{"name": "find", "inputSchema": {"type": "object"}}]));
    entry["env"] = json!({"API_TOKEN": test_env.generate_token()});
    test_env.write_servers(&test_env.project_file, json!({"a": entry}));
    test_env.run_cli_expecting_success(&["secrets", "move", "--yes"]);
    let count_tools = || test_env.run_cli_json(&["tools"])["tools"].as_array().unwrap().len();
    test_env.run_cli_expecting_success(&["test", "--yes"]);
    assert_eq!(count_tools(), 1);

    test_env
        .run_cli_with_stdin(&["secrets", "replace", "a", "--yes"], &test_env.generate_token())
        .assert_status(0);
    assert_eq!(count_tools(), 0);
    test_env.run_cli_expecting_success(&["test"]);
    assert_eq!(count_tools(), 1);
}
