//! Tests secret redaction in `export`, and entry equality in `import` and `show`.

use serde_json::json;

use crate::import::export_entry;
use crate::test_environment::TestEnvironment;

/// Returns `text` with its first `${env:NAME}` replaced by `^`, or `None` if it has no variable.
fn replace_variable(text: &str) -> Option<String> {
    let (prefix, rest) = text.split_once("${env:")?;
    Some(format!("{prefix}^{}", rest.split_once('}')?.1))
}

#[test]
fn export_redacts_passwords_that_resemble_templates() {
    let test_env = TestEnvironment::new();
    for password in
        ["ab<cd>ef12", "P@ss***1", "Summer...24", "$SUMMER24", "a${b}\"c", "{{x9Fk2}}q", "%Winter%"]
    {
        let entries = [
            json!({"command": "srv", "env": {"DB_PASSWORD": "^"}}),
            json!({"command": "srv", "env": {"API_KEY": "^"}}),
            json!({"command": "srv", "env": {"DATABASE_URL": "postgres://ann:^@db.test/app"}}),
            json!({"command": "srv", "env": {"CONNECTION": "Server=db;Password=^;Port=1"}}),
            json!({"command": "srv", "args": ["--password", "^"]}),
            json!({"command": "srv", "args": ["--token=^"]}),
            json!({"command": "srv", "args": ["-p", "^"]}),
            json!({"command": "srv", "args": ["-u", "ann:^"]}),
            json!({"command": "srv", "args": ["--dsn=mysql://ann:^@db.test/app"]}),
            json!({"command": "srv", "args": ["--header", "X-Api-Key: ^"]}),
            json!({"command": "docker", "args": ["run", "-e", "DB_PASSWORD=^", "image"]}),
            json!({"command": "sh", "args": ["-c", "srv --password '^' --port 1"]}),
            json!({"url": "https://h.test/mcp", "headers": {"Authorization": "Bearer ^"}}),
            json!({"url": "https://h.test/mcp?api_key=^&page=1"}),
            json!({"command": "srv --password ^ --port 1"}),
            json!({"command": "srv", "args": ["ann:^@tcp(db:3306)/app"]}),
            json!({"url": "https://ann:^@h.test/mcp"}),
            json!({"url": "https://h.test/mcp", "auth": {"CLIENT_ID": "id", "CLIENT_SECRET": "^"}}),
        ];
        let escaped = password.replace('"', "\\\"");
        for template in entries.map(|entry| entry.to_string()) {
            let entry = template.replace('^', &escaped);
            test_env.write_file(&test_env.global_file, format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#));
            let exported_entry = export_entry(&test_env, "s").to_string();
            assert_eq!(
                replace_variable(&exported_entry).as_deref(),
                Some(&*template),
                "{entry} was exported as {exported_entry}"
            );
        }
    }
}

#[test]
fn export_preserves_variables_paths_and_settings() {
    let test_env = TestEnvironment::new();
    let entry = json!({
        "command": "docker",
        "args": ["run", "-p", "8080:8080", "-e", "API_TOKEN", "mcp/postgres", "--header", "Authorization:${AUTH_HEADER}",
                 "--from=git+ssh://git@h.test/a", "--filter", "<name>"],
        "env": {"API_TOKEN": "${env:TOKEN}", "AUTH_HEADER": "Bearer ${env:A}", "BASIC_TOKEN": "${env:A}:${env:B}",
                "GOOGLE_APPLICATION_CREDENTIALS": "/etc/key.json", "USE_TOKEN": "true", "MAX_TOKENS": "4096",
                "DB_PASSWORD": "postgres"},
    });
    test_env.write_servers(&test_env.global_file, json!({"s": entry}));
    let mut expected = entry;
    expected["env"]["DB_PASSWORD"] = "${env:MCP_S_DB_PASSWORD}".into();
    assert_eq!(export_entry(&test_env, "s"), expected);
}

#[test]
#[cfg(target_os = "linux")]
fn export_redacts_value_entered_as_secret_input() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    let registry = crate::import::start_mock_registry();
    let input = "PIN=ot${ter}";
    test_env.run_cli_expecting_success(&[
        "import",
        "--from-registry",
        "com.acme/notes",
        "--input",
        input,
        "-y",
        "--registry",
        &registry,
    ]);
    assert!(!test_env.read_text(&test_env.global_file).contains("ot${ter}"));
    test_env.write_servers(&test_env.global_file, json!({"s": {"command": "srv", "args": ["ot${ter}"]}}));
    assert_eq!(export_entry(&test_env, "s")["args"], json!(["${env:MCP_S_TOKEN}"]));
}

#[test]
#[cfg(target_os = "linux")]
fn entry_equality_ignores_secret_destination() {
    for destination in ["keychain", "env", "env-file"] {
        let test_env = TestEnvironment::new();
        let _keyring = test_env.start_keyring();
        let (token, other_token) = (test_env.generate_token(), test_env.generate_token());
        test_env.write_servers(
            &test_env.global_file,
            json!({"s": {"command": "srv -v", "env": {"API_KEY": token}}}),
        );
        test_env.run_cli_expecting_success(&["secrets", "move", "--to", destination, "-y"]);
        for (token, is_same) in [(token, true), (other_token, false)] {
            let entry = json!({"type": "stdio", "command": "srv", "args": ["-v"], "env": {"API_KEY": token}});
            let text = test_env.write_servers(&test_env.project_file, json!({"s": entry}));
            let imported = test_env.run_cli_with_stdin(&["import", "-", "-y"], &text).assert_status(0).stdout;
            assert_eq!(imported.contains("has the same server"), is_same, "{destination}: {imported}");
            let show_output = test_env.run_cli_expecting_success(&["show", "s"]);
            assert_eq!(show_output.contains("They are the same"), is_same, "{destination}: {show_output}");
        }
    }
}

#[test]
fn export_redacts_short_option_password() {
    let test_env = TestEnvironment::new();
    for password in ["${x9}", "hunter2", "otter", "12345678", "my pass 1", "-dash-9x", "x=y9"] {
        for args in [
            json!(["-uroot", "-p^"]),
            json!(["-u", "root", "-p", "^", "db"]),
            json!(["-c", "mysql -P 3306 -u root -p'^' db"]),
            json!(["--header", "X-Api-Key: ^"]),
        ] {
            let template = json!({"command": "srv", "args": args}).to_string();
            let entry = template.replace('^', password);
            test_env.write_file(&test_env.global_file, format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#));
            let exported_entry = export_entry(&test_env, "s").to_string();
            assert_eq!(
                replace_variable(&exported_entry).as_deref(),
                Some(&*template),
                "{entry} was exported as {exported_entry}"
            );
        }
    }
    for args in [
        json!(["-u", "ann", "-p", "5432", "-p8080:80", "-port=1", "-p", "${env:PASSWORD}"]),
        json!(["-y", "-p", "notes@1.2.3", "-pretty", "-profile", "dev"]),
        json!(["-u", "server.py", "-p", "dev"]),
    ] {
        let entry = json!({"command": "srv", "args": args});
        test_env.write_servers(&test_env.global_file, json!({"s": entry}));
        assert_eq!(export_entry(&test_env, "s"), entry);
    }
}

#[test]
fn export_redacts_password_containing_shell_operators() {
    let test_env = TestEnvironment::new();
    for template in ["srv --password ^ --port 1", "srv --token=^"] {
        test_env.write_servers(
            &test_env.global_file,
            json!({"s": {"command": template.replace('^', "a;b&c|d")}}),
        );
        let exported_entry = export_entry(&test_env, "s");
        assert_eq!(replace_variable(exported_entry["command"].as_str().unwrap()).as_deref(), Some(template));
    }
}
