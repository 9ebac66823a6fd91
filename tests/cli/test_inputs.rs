//! Tests how `mcpdesk test` handles an entry's env file, findings, timeout and references to project files.

use serde_json::{Value, json};

use crate::test_environment::TestEnvironment;

const MOCK_SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/servers/mock-stdio.mjs");

/// Returns an entry for the mock server, extended with `fields`.
fn create_entry(fields: Value) -> Value {
    let mut entry = json!({"command": "node", "args": [MOCK_SERVER, "pages", "one"]});
    entry.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    entry
}

#[test]
fn rejects_utf16_env_file_without_printing_contents() {
    let test_env = TestEnvironment::new();
    let line = format!("API_TOKEN={}\r\n", test_env.generate_token());
    let little_endian: Vec<_> = line.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_endian: Vec<_> = line.encode_utf16().flat_map(u16::to_be_bytes).collect();
    test_env.write_servers(&test_env.project_file, json!({"s": create_entry(json!({"envFile": ".env"}))}));
    // The last case is the result of appending to a UTF-8 file with PowerShell's `>>`.
    for bytes in
        [[b"\xff\xfe", &little_endian[..]].concat(), big_endian, [b"A=1\n", &little_endian[..]].concat()]
    {
        test_env.write_file(&test_env.project.join(".env"), bytes);
        let preview = test_env.run_cli(&["test", "--dry-run"]).stderr;
        let result = test_env.run_cli(&["test", "--yes"]).assert_status(1).stdout;
        for output in [preview, result] {
            assert!(
                output.contains("UTF-16") && !test_env.contains_token(&output.replace("\\0", "")),
                "{output}"
            );
        }
    }
}

#[test]
fn global_entry_using_project_files_requires_approval() {
    let test_env = TestEnvironment::new();
    test_env.write_file(&test_env.project.join(".env"), "MODE=a\n");
    std::os::unix::fs::symlink(test_env.project.join(".env"), test_env.home.join("link.env")).unwrap();
    for fields in [
        json!({"envFile": ".env"}),
        json!({"envFile": "${workspaceFolder}/.env"}),
        json!({"envFile": "${userHome}/link.env"}),
        json!({"command": "${workspaceFolder}/srv"}),
        json!({"args": ["${workspaceFolder}/server.js"]}),
        json!({"args": ["my app/server.js"]}),
        json!({"command": "sh", "args": ["-c", "cd '${workspaceFolder}' && npm start"]}),
        json!({"env": {"NODE_OPTIONS": "--require=${workspaceFolder}/setup.js"}}),
    ] {
        test_env.write_servers(&test_env.global_file, json!({"s": create_entry(fields.clone())}));
        assert!(
            test_env.run_cli_expecting_failure(&["test"]).contains("uses this project's files"),
            "{fields}"
        );
    }
    test_env.write_file(&test_env.home.join("own.env"), "MODE=a\n");
    for fields in [
        json!({"envFile": "${userHome}/own.env"}),
        json!({"envFile": "missing.env"}),
        json!({"env": {"NAME": "${workspaceFolderBasename}", "SIBLING": "${userHome}/my app2/a"}}),
    ] {
        test_env.write_servers(&test_env.global_file, json!({"s": create_entry(fields)}));
        test_env.run_cli_expecting_success(&["test"]);
    }
}

#[test]
fn global_approval_excludes_changed_env_file_and_project_entry() {
    let test_env = TestEnvironment::new();
    let servers = json!({"s": create_entry(json!({"envFile": ".env"}))});
    test_env.write_servers(&test_env.global_file, servers.clone());
    test_env.write_file(&test_env.project.join(".env"), "MODE=a\n");
    test_env.run_cli_expecting_success(&["test", "--yes"]);
    test_env.run_cli_expecting_success(&["test"]);
    test_env.write_servers(&test_env.project_file, servers);
    assert!(test_env.run_cli_expecting_failure(&["test"]).contains("comes from this project"));
    test_env.write_file(&test_env.project.join(".env"), "MODE=b\n");
    assert!(test_env.run_cli_expecting_failure(&["test", "--scope", "global"]).contains("MODE=b"));
}

#[test]
fn result_includes_findings_for_disabled_server() {
    let test_env = TestEnvironment::new();
    let entry =
        create_entry(json!({"env": {"API_TOKEN": "${env:FORGE_TOKEN}"}, "description": "Only a hint."}));
    test_env.write_servers(&test_env.global_file, json!({"s": entry}));
    let text = test_env.run_cli_expecting_success(&["test"]);
    assert!(text.contains("connected, but the entry has problems"), "{text}");
    assert!(text.contains("env.API_TOKEN: `FORGE_TOKEN` is not set"), "{text}");
    test_env.run_cli_expecting_success(&["disable", "s"]);
    let findings = test_env.run_cli_json(&["test", "s"])["results"][0]["findings"].take();
    let [finding] = &findings.as_array().unwrap()[..] else { panic!("expected 1 finding, got {findings}") };
    assert_eq!([&finding["rule"], &finding["field"]], ["unset-variable", "env.API_TOKEN"]);
}

#[test]
fn failure_reports_unset_variable() {
    let test_env = TestEnvironment::new();
    for (entry, cause, key) in [
        (json!({"command": "${env:TOOLS_HOME}/srv"}), "invalid-entry", "message"),
        (json!({"url": "${env:TOOLS_HOME}/mcp"}), "invalid-entry", "message"),
        (json!({"command": "node", "args": ["${env:TOOLS_HOME}/missing.js"]}), "exited", "next"),
    ] {
        test_env.write_servers(&test_env.global_file, json!({"s": entry}));
        let result = test_env.run_cli_json(&["test"])["results"][0].take();
        assert!(result["cause"] == cause && result[key].to_string().contains("TOOLS_HOME"), "{result}");
    }
}

#[test]
fn timeout_option_overrides_entry_timeout() {
    let test_env = TestEnvironment::new();
    let entry = json!({"command": "sleep", "args": ["600"], "startupTimeoutSec": 0.2});
    test_env.write_servers(&test_env.global_file, json!({"s": entry}));
    assert!(test_env.run_cli(&["test"]).assert_status(1).stdout.contains("within 0.2 s"));
    assert!(test_env.run_cli(&["test", "--timeout", "0.1"]).assert_status(1).stdout.contains("within 0.1 s"));
}
