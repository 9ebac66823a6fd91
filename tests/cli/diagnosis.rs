//! Tests the causes and fixes that `mcpdesk test` reports.

use serde_json::{Value, json};

use crate::probe::{MockServer, create_node_entry};
use crate::test_environment::{MCPDESK, TestEnvironment};

fn run_failing_tests(test_env: &TestEnvironment) -> Value {
    let stdout = test_env.run_cli(&["test", "--json"]).assert_status(1).stdout;
    assert!(!test_env.contains_token(&stdout), "{stdout}");
    serde_json::from_str::<Value>(&stdout).unwrap()["results"].take()
}

#[test]
fn names_cause_with_masked_evidence_or_reports_it_as_unknown() {
    let test_env = TestEnvironment::new();
    let create_entry = |script: &str| json!({"command": "node", "args": ["-e", format!("{script}; process.exitCode = 1")], "env": {"KEY": test_env.generate_token()}});
    let servers = json!({
        "a": create_entry("console.error(process.env.KEY, 'EADDRINUSE 127.0.0.1:3456', '\\nhelp text'.repeat(900))"),
        "b": create_entry("console.log('Starting'); console.log('BOARD_URL is required')"),
        "c": create_entry("console.error('Warning: BOARD_URL is not set\\nboom')"),
    });
    test_env.write_servers(&test_env.global_file, servers);
    let results = run_failing_tests(&test_env);
    assert_eq!(results[0]["diagnosis"]["evidence"], "•••••••• EADDRINUSE 127.0.0.1:3456");
    for (result, expected) in results.as_array().unwrap().iter().zip(["`3456`", "`BOARD_URL`", "not known"]) {
        assert!(result["next"].as_str().unwrap().contains(expected), "{result}");
    }
    assert!(results[2]["message"].as_str().unwrap().contains("boom") && results[2]["diagnosis"].is_null());
}

#[test]
fn fix_changes_url_to_sibling_endpoint() {
    let test_env = TestEnvironment::new();
    let (mock, query) =
        (MockServer::start(&test_env, &["mock-http.mjs"]), format!("?key={}", test_env.generate_token()));
    // `/page` may select a tenant, so `/mcp` is named but not applied.
    test_env.write_servers(&test_env.global_file, json!({"a": {"url": mock.get_url("/page")}}));
    let result = run_failing_tests(&test_env)[0].take();
    assert!(
        result["next"].as_str().unwrap().contains("/mcp") && result["diagnosis"]["fix"].is_null(),
        "{result}"
    );

    test_env.write_servers(&test_env.global_file, json!({"a": {"url": mock.get_url("/api") + &query}}));
    let results = run_failing_tests(&test_env);
    assert!(results[0]["next"].as_str().unwrap().contains(&mock.get_url("/mcp")), "{results}");

    test_env.run_cli(&["test", "--fix", "--yes"]).assert_status(1);
    assert_eq!(test_env.read_entry(&test_env.global_file, "a")["url"], mock.get_url("/mcp") + &query);
    test_env.run_cli_expecting_success(&["test"]);
}

#[test]
fn names_missing_endpoint_event_and_assignment_in_command() {
    let test_env = TestEnvironment::new();
    let mock = MockServer::start(&test_env, &["mock-http.mjs"]);
    let servers = json!({
        "a": {"url": mock.get_url("/no-endpoint"), "startupTimeoutSec": 2},
        "b": {"command": "REGION=eu node"},
    });
    test_env.write_servers(&test_env.global_file, servers);
    let results = run_failing_tests(&test_env);
    assert!(results[0]["message"].as_str().unwrap().contains("no `endpoint` event"), "{results}");
    assert!(results[1]["next"].as_str().unwrap().contains("Put the variable in `env`"), "{results}");
}

#[test]
fn warns_only_of_tools_after_first_page() {
    let test_env = TestEnvironment::new();
    let servers = json!({
        "a": create_node_entry(&["mock-stdio.mjs", "pages", "one"]),
        "b": create_node_entry(&["mock-stdio.mjs", "pages", "one", "two", "three"]),
    });
    test_env.write_servers(&test_env.global_file, servers);
    let results = test_env.run_cli_json(&["test"])["results"].take();
    assert!(!results[0]["warnings"].to_string().contains("first page"), "{results}");
    assert!(results[1]["warnings"].to_string().contains("1 of 3 tools"), "{results}");
}

#[test]
fn blames_unset_variable_for_missing_program_only_if_it_locates_the_program() {
    let test_env = TestEnvironment::new();
    let create_entry = |command: &str, args: &[&str]| json!({"command": command, "args": args, "env": {"REGION": "${env:UNSET}"}});
    let servers = json!({
        "a": create_entry(MCPDESK, &["run", "--", "absent-program"]),
        "b": create_entry("sh", &["-c", "absent-program"]),
        "c": create_entry("absent-program --stdio", &["a"]),
        "d": create_entry("/absent/mcpdesk", &["run", "--", "node"]),
        "e": create_entry(MCPDESK, &["run", "--", "${env:UNSET}/absent-program"]),
        "f": create_entry("sh", &["-c", "${env:UNSET}/absent-program"]),
    });
    test_env.write_servers(&test_env.global_file, servers);
    let results = run_failing_tests(&test_env);
    let is_blamed = |it: &Value| format!("{}{}", it["message"], it["next"]).contains("`UNSET`");
    let actual = Vec::from_iter(results.as_array().unwrap().iter().map(is_blamed));
    assert_eq!(actual, [false, false, false, false, true, true], "{results}");
}
