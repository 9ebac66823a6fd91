//! Tests `mcpdesk call`.

use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::keyring::wait_until;
use crate::probe::{MockServer, create_node_entry};
use crate::test_environment::{MCPDESK, TestEnvironment};

fn create_environment() -> TestEnvironment {
    let test_env = TestEnvironment::new();
    let mut entry = create_node_entry(&["mock-tools.mjs"]);
    entry["env"] = json!({"MOCK_LOG": test_env.root.join("log"), "API_TOKEN": test_env.generate_token(), "DB_PASSWORD": "plum/tree~walrus"});
    test_env.write_servers(&test_env.global_file, json!({"s": entry}));
    test_env.write_servers(&test_env.project_file, json!({"cloned": entry}));
    test_env
}

fn read_log(test_env: &TestEnvironment) -> String {
    std::fs::read_to_string(test_env.root.join("log")).unwrap_or_default()
}

#[test]
fn calls_nothing_without_approval_confirmation_and_valid_arguments() {
    let test_env = create_environment();
    assert!(
        test_env.run_cli_expecting_failure(&["call", "cloned", "fail"]).contains("comes from this project")
    );
    assert_eq!(read_log(&test_env), "");
    for (args, expected) in [
        (&["erase"][..], "erase is marked destructive"),
        (&["cuont"], "closest names are: count"),
        (&["count"], "\"count\" is a required property"),
        (&["count", "--args", r#"{"count": "1"}"#], "at `count`, the value is not of type \"integer\""),
        (&["count", "--args", "[]"], "must be a JSON object"),
    ] {
        let text = test_env.run_cli_expecting_failure(&[&["call", "s"], args].concat());
        assert!(text.contains(expected), "{text}");
    }
    assert!(!read_log(&test_env).contains("tools/call"));
    assert!(test_env.run_cli_expecting_success(&["call", "cloned", "erase", "--yes"]).contains("Erased"));
}

#[test]
fn prints_masked_results_and_fails_on_errors() {
    let test_env = create_environment();
    let text = test_env.run_cli(&["call", "s", "leak"]).assert_status(0).stdout;
    assert!(text.starts_with("<b>••••••••</b> \"••••••••\"\n{") && !test_env.contains_token(&text), "{text}");
    let text = test_env.run_cli_expecting_success(&["call", "s", "ask"]);
    assert!(text.contains("/home/my%20app") && text.contains("decline"), "{text}");
    assert_eq!(test_env.run_cli(&["call", "s", "fail"]).assert_status(1).stdout, "Invalid key\n");
    assert!(test_env.run_cli(&["call", "s", "exit"]).assert_status(1).stderr.contains("3"));
    for (arguments, status) in [(r#"{"count": 1}"#, 0), (r#"{"count": 1, "other": 2}"#, 1)] {
        let output =
            test_env.run_cli(&["call", "s", "count", "--json", "--args", arguments]).assert_status(status);
        let report: Value = serde_json::from_str(&output.stdout).unwrap();
        assert_eq!(report["outputSchema"]["valid"], status == 0, "{report}");
        assert!(report["structuredContent"]["count"] == 1 && report["durationMs"].is_u64(), "{report}");
    }
}

#[test]
fn masks_structured_content_without_losing_members_or_identifiers() {
    let test_env = create_environment();
    let output = test_env.run_cli(&["call", "s", "counts"]).assert_status(1);
    assert_eq!(output.stdout.matches("••••••••").count(), 2, "{}", output.stdout);
    assert!(!output.stderr.contains("walrus"), "{}", output.stderr);

    let public = json!({
        "id": "550e8400-e29b-41d4-a716-446655440000",
        "sha": "9fb4d5e3a1b2c3d4e5f60718293a4b5c6d7e8f90",
        "total_tokens": 12345678,
    });
    let secret = json!({"password": 12345678, "id": test_env.generate_token()});
    let result = json!({"structuredContent": {"public": public, "secret": secret}});
    let arguments = json!({"json": result.to_string()}).to_string();
    let content = &test_env.run_cli_json(&["call", "s", "reply", "--args", &arguments])["structuredContent"];
    assert_eq!(*content, json!({"public": public, "secret": {"password": "••••••••", "id": "••••••••"}}));
}

#[test]
fn sends_arguments_as_typed_and_validates_results_as_the_sdk_does() {
    let test_env = create_environment();
    let text = test_env.run_cli_expecting_success(&[
        "call",
        "s",
        "echo",
        "--args",
        "{\"amount\":\n100000000000000000001}",
    ]);
    assert!(text.contains(r#"{"amount":100000000000000000001}"#), "{text}");
    for (result, status, expected) in [
        (r#"{"content": [{"type": "text", "text": "truncated \ud83d"}]}"#, 0, "truncated \u{fffd}"),
        (r#"{"content": [{"type": "text", "text": {}}]}"#, 1, "`content.0.text` must be a string"),
        (r#"{"content": [{"type": "json"}]}"#, 1, "`content.0.type` must be"),
        (r#"{"isError": "true"}"#, 1, "`isError` must be a boolean"),
    ] {
        let arguments = json!({"json": result}).to_string();
        let output = test_env.run_cli(&["call", "s", "reply", "--args", &arguments]).assert_status(status);
        let text = output.stdout + &output.stderr;
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn structured_content_keeps_large_integers() {
    let test_env = create_environment();
    let result =
        r#"{"structuredContent": {"totals": [100000000000000000001], "password": 738291650473829165047}}"#;
    let arguments = json!({"json": result}).to_string();
    for options in [&[][..], &["--json"]] {
        let args = [&["call", "s", "reply", "--args", &arguments], options].concat();
        let text = test_env.run_cli(&args).assert_status(0).stdout;
        assert!(text.contains(" 100000000000000000001\n") && text.contains("••••••••"), "{text}");
    }
}

#[test]
fn shows_error_data_and_names_cause_of_tool_error() {
    let test_env = create_environment();
    let data = json!({"detail": "Request failed with status code 401", "key": test_env.generate_token()});
    let error = json!({"code": -32603, "message": "Internal error", "data": data}).to_string();
    let output = test_env.run_cli(&["call", "s", "reject", "--args", &error]).assert_status(1);
    assert!(
        output.stdout.contains("code 401") && !test_env.contains_token(&output.stdout),
        "{}",
        output.stdout
    );
    assert!(output.stderr.contains("rejected the key"), "{}", output.stderr);

    let content = json!([{"type": "text", "text": "No module named 'board'"}]);
    let arguments = json!({"json": json!({"isError": true, "content": content}).to_string()}).to_string();
    let stderr = test_env.run_cli(&["call", "s", "reply", "--args", &arguments]).assert_status(1).stderr;
    assert!(stderr.contains("install the module `board`"), "{stderr}");
}

#[test]
fn interrupt_cancels_call_and_stops_server() {
    let test_env = create_environment();
    let mut child =
        test_env.build_command(MCPDESK).args(["call", "s", "hang"]).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the call to start", || read_log(&test_env).contains("tools/call"));
    assert!(
        test_env
            .build_command("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(2));
    let log = read_log(&test_env);
    assert!(log.contains("notifications/cancelled"), "{log}");
    assert!(!Path::new("/proc").join(log.split(' ').next().unwrap()).exists());
}

#[test]
fn calls_sdk_servers_over_each_remote_transport() {
    let test_env = TestEnvironment::new();
    for (args, path) in [
        (["everything.mjs", "streamableHttp"], "/mcp"),
        (["everything.mjs", "sse"], "/sse"),
        (["modern.mjs", "http"], "/mcp"),
    ] {
        let server = MockServer::start(&test_env, &args);
        test_env.write_servers(&test_env.global_file, json!({"s": {"url": server.get_url(path)}}));
        let text = test_env.run_cli_expecting_success(&[
            "call",
            "s",
            "echo",
            "--args",
            r#"{"message": "héllo"}"#,
            "--yes",
        ]);
        assert!(text.contains("héllo"), "{text}");
    }
}

#[test]
fn test_warns_of_tools_that_are_reported_to_fail_later() {
    let test_env = TestEnvironment::new();
    test_env
        .write_servers(&test_env.global_file, json!({"s": create_node_entry(&["mock-stdio.mjs", "risky"])}));
    let warnings = test_env.run_cli_json(&["test"])["results"][0]["warnings"].to_string();
    for expected in ["a__b", "inputSchema.properties.day.type", "inputSchema.anyOf", "#/$defs/missing"] {
        assert!(warnings.contains(expected) && !warnings.contains("harmless"), "{warnings}");
    }
}
