//! `mcpdesk setup`, with and without a terminal.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::test_environment::{MCPDESK, TestEnvironment};

const MOCK_SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/servers/mock-stdio.mjs");

/// Returns an environment whose PATH has `mcpdesk` and `node`, and whose project is a git repository.
fn create_clone() -> TestEnvironment {
    let mut test_env = TestEnvironment::new();
    let directory = test_env.root.join("path");
    fs::create_dir(&directory).unwrap();
    symlink(MCPDESK, directory.join("mcpdesk")).unwrap();
    let search_path = format!("{}:{}", directory.display(), test_env.env["PATH"].display());
    test_env.env.insert("PATH", search_path.into());
    test_env.run_git(&["init"]);
    test_env
}

fn create_launcher_entry(launcher: &str, reference: &str) -> Value {
    let args = ["run", "--", "node", MOCK_SERVER, "pages", "find"];
    json!({"command": launcher, "args": args, "env": {"API_TOKEN": reference}})
}

/// Runs `setup` on a pseudoterminal, and types each answer after its prompt. Returns the status and the output.
fn run_setup_in_terminal(test_env: &TestEnvironment, answers: &[(&str, &str)]) -> (i32, String) {
    let mut command = test_env.build_command("timeout");
    command.args(["60", "script", "-qec", "\"$PROGRAM\" setup", "/dev/null"]).env("PROGRAM", MCPDESK);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut transcript = Vec::new();
    for (prompt, answer) in answers {
        let (start, mut byte) = (transcript.len(), [0]);
        while !transcript[start..].ends_with(prompt.as_bytes()) {
            let is_open = output.read(&mut byte).unwrap() == 1;
            assert!(is_open, "No prompt {prompt:?} in {}", String::from_utf8_lossy(&transcript));
            transcript.extend(byte);
        }
        // The echo is disabled just after the prompt is printed.
        std::thread::sleep(std::time::Duration::from_millis(300));
        writeln!(input, "{answer}").unwrap();
    }
    output.read_to_end(&mut transcript).unwrap();
    let transcript = String::from_utf8(transcript).unwrap();
    assert!(!test_env.contains_token(&transcript), "{transcript}");
    (child.wait().unwrap().code().unwrap(), transcript)
}

fn list_fields(items: &Value, key: &str) -> Vec<String> {
    items.as_array().unwrap().iter().map(|it| it[key].as_str().unwrap().into()).collect()
}

#[test]
fn setup_without_terminal_only_reports() {
    let mut test_env = create_clone();
    let (_keyring, token) = (test_env.start_keyring(), test_env.generate_token());
    let text = test_env.write_servers(
        &test_env.project_file,
        json!({
            "shop": create_launcher_entry("mcpdesk", "mcpdesk-secret:{SHOP_TOKEN}"),
            "fetch": {"command": "bunx", "args": ["fetch@1.0.0", "${env:REGION}-${env:ZONE}"], "envFile": ".env"},
            "profile": {"command": "mcpdesk", "args": ["list"], "envFile": "${userHome}/.bash_login"},
        }),
    );
    let comment = format!("// Ask \u{1b}[31mAda. Not API_TOKEN=ghp_{token}\n    \"shop\"");
    test_env.write_file(&test_env.project_file, text.replace("\"shop\"", &comment));
    test_env.env.insert("PATH", test_env.root.join("path").into());

    let report = test_env.run_cli_json(&["setup"]);
    assert_eq!(report["state"], "incomplete", "{report}");
    assert_eq!(list_fields(&report["values"], "name"), ["SHOP_TOKEN", "REGION", "ZONE"]);
    let messages = list_fields(&report["steps"], "message").join("\n");
    for expected in ["Install Bun", "git does not ignore .env", "does not create it"] {
        assert!(messages.contains(expected), "{messages}");
    }
    let output = test_env.run_cli_with_stdin(&["setup", "--yes"], "value\n").assert_status(1).stdout;
    assert!(
        output.contains("Ada") && output.contains("https://bun.sh") && !output.contains('\u{1b}'),
        "{output}"
    );
    assert_eq!(test_env.run_cli_json(&["setup"]), report);
}

#[test]
fn setup_in_terminal_saves_one_undoable_change_and_tests_servers() {
    let test_env = create_clone();
    let _keyring = test_env.start_keyring();
    let [global_token, shop_token, file_token] = [(); 3].map(|()| test_env.generate_token());
    let reference = format!("mcpdesk-secret:{}", "0123456789abcdef".repeat(2));
    let global_text = test_env.write_servers(
        &test_env.global_file,
        json!({"copied": create_launcher_entry("/Users/ada/bin/mcpdesk", &reference)}),
    );
    let notes =
        json!({"command": "node", "args": [MOCK_SERVER, "pages", "${env:REGION}"], "envFile": ".env"});
    let shop = create_launcher_entry("mcpdesk", "mcpdesk-secret:{SHOP_TOKEN}");
    test_env.write_servers(&test_env.project_file, json!({"shop": shop, "notes": notes}));
    test_env.write_file(&test_env.project.join(".gitignore"), ".env\n");
    let (before, env_file) = (test_env.run_cli_json(&["setup"]), test_env.project.join(".env"));
    assert_eq!(list_fields(&before["values"], "name"), ["API_TOKEN", "SHOP_TOKEN", "REGION", ".env"]);

    let line = format!("NOTES_TOKEN={file_token}");
    // The first text of the env file is invalid, and only its prompt is repeated.
    let values = [&*global_token, &shop_token, "europe", "no assignment", "", &line, ""];
    let values = values.map(|value| ("):", value));
    let (status, transcript) = run_setup_in_terminal(&test_env, &[&values[..], &[("[y/N]", "y")]].concat());
    assert_eq!(status, 0, "{transcript}");
    assert!(
        transcript.contains("Line 1 is not") && transcript.contains("Nothing is missing."),
        "{transcript}"
    );
    assert_eq!(test_env.find_files_with_tokens(), std::slice::from_ref(&env_file));
    assert_eq!(env_file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(test_env.read_entry(&test_env.global_file, "copied")["env"]["API_TOKEN"], reference);
    assert_eq!(test_env.read_login_environment()["REGION"], "europe");
    test_env.run_cli_expecting_success(&["setup"]);

    test_env.write_file(&env_file, "EDITED=1\n");
    assert!(test_env.run_cli_expecting_failure(&["undo", "--yes"]).contains("was edited"));
    test_env.write_file(&env_file, format!("{line}\n"));
    test_env.run_cli_expecting_success(&["undo", "--yes"]);
    assert_eq!(test_env.run_cli_json(&["setup"]), before);
    assert_eq!(test_env.read_text(&test_env.global_file), global_text);
    assert!(!env_file.exists() && !test_env.read_login_environment().contains_key("REGION"));

    // Undoing the undo returns every value except the env file.
    let assert_only_env_file_missing = || {
        assert_eq!(list_fields(&test_env.run_cli_json(&["setup"])["values"], "name"), [".env"]);
        assert_eq!(test_env.read_login_environment()["REGION"], "europe");
    };
    assert!(test_env.run_cli_expecting_success(&["undo", "2", "--yes"]).contains("No copy of .env"));
    assert_only_env_file_missing();
    test_env.run_cli_expecting_success(&["history", "1", "--restore", "--yes"]);
    assert_eq!(test_env.run_cli_json(&["setup"]), before);
    test_env.run_cli_expecting_success(&["undo", "4", "--yes"]);
    assert_only_env_file_missing();
    test_env.run_cli_expecting_success(&["test", "copied", "shop", "--yes"]);
    test_env.run_cli_expecting_success(&["undo", "1", "--yes"]);
    assert_eq!(test_env.run_cli_json(&["setup"]), before);
    assert_eq!(test_env.find_files_with_tokens(), Vec::<std::path::PathBuf>::new());

    // A stored secret is linked only after it is selected and confirmed.
    test_env.write_servers(&test_env.global_file, json!({}));
    test_env.write_servers(&test_env.project_file, json!({"shop": shop}));
    let answers = [("):", "?"), ("skips):", "2"), ("[y/N]", "y")];
    let (status, transcript) = run_setup_in_terminal(&test_env, &answers);
    assert!(status == 0 && transcript.contains("shop will receive SHOP_TOKEN of shop"), "{transcript}");

    test_env.lock_keyring();
    let report = test_env.run_cli_json(&["setup"]);
    assert_eq!((&report["state"], &report["values"]), (&json!("unknown"), &json!([])), "{report}");
}

#[test]
fn setup_state_is_unknown_without_keychain_or_readable_file() {
    let test_env = create_clone();
    let shop = create_launcher_entry("mcpdesk", "mcpdesk-secret:{SHOP_TOKEN}");
    test_env.write_servers(&test_env.project_file, json!({"shop": shop}));
    assert!(test_env.run_cli(&["setup"]).assert_status(1).stdout.contains("The keychain is not available"));
    assert_eq!(test_env.run_cli_json(&["setup"])["state"], "unknown");

    test_env.write_file(&test_env.project_file, "{");
    test_env.run_cli(&["setup"]).assert_status(1);
    assert_eq!(test_env.run_cli_json(&["setup"])["state"], "unknown");
}

#[test]
fn clone_cannot_redirect_a_global_env_file_or_use_a_global_reference_unreported() {
    let test_env = create_clone();
    let _keyring = test_env.start_keyring();
    let variables = json!({"API_TOKEN": test_env.generate_token()});
    let servers = json!({
        "notes": {"command": "node", "args": [MOCK_SERVER], "envFile": "${workspaceFolder}/.env"},
        "shop": {"command": "node", "args": [MOCK_SERVER], "env": variables},
    });
    test_env.write_servers(&test_env.global_file, servers);
    test_env.run_cli_expecting_success(&["secrets", "move", "shop", "--yes"]);
    let global_entry = test_env.read_entry(&test_env.global_file, "shop");
    let entry = create_launcher_entry("mcpdesk", global_entry["env"]["API_TOKEN"].as_str().unwrap());
    test_env.write_servers(&test_env.project_file, json!({"cloned": entry}));
    symlink(test_env.home.join("outside"), test_env.project.join(".env")).unwrap();

    let report = test_env.run_cli_json(&["setup"]);
    assert_eq!(report["values"], json!([]));
    let messages = list_fields(&report["steps"], "message").join("\n");
    for expected in ["does not create it", "has the same reference as your global file"] {
        assert!(messages.contains(expected), "{messages}");
    }
    let approval_request = test_env.run_cli_expecting_failure(&["test", "cloned"]);
    assert!(approval_request.contains("API_TOKEN of shop"), "{approval_request}");
}
