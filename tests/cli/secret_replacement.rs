//! Tests `secrets replace` and `secrets provide` for a secret that is a substring of its field.

use serde_json::json;

use crate::test_environment::TestEnvironment;

fn format_url(password: &str) -> String {
    format!("postgres://app:{password}@db/main")
}

#[test]
fn replace_accepts_secret_or_whole_field() {
    for destination in ["keychain", "env", "env-file"] {
        let test_env = TestEnvironment::new();
        let (_keyring, server) = (test_env.start_keyring(), test_env.create_echo_server());
        test_env.write_servers(
            &test_env.global_file,
            json!({
                "db": {"command": server, "env": {"DATABASE_URL": format_url(&test_env.generate_token())}},
                "api": {"command": server, "env": {"AUTHORIZATION": format!("Bearer {}", test_env.generate_token())}},
            }),
        );
        test_env.run_cli_expecting_success(&["secrets", "move", "--to", destination, "--yes"]);
        let read_variable = |name: &str, key: &str| {
            test_env.launch_entry_after_login(&test_env.read_entry(&test_env.global_file, name))["env"][key]
                .take()
        };
        let [first, second] = [test_env.generate_token(), test_env.generate_token()];
        for (name, key, input, expected) in [
            ("api", "AUTHORIZATION", format!("Bearer {first}\n"), format!("Bearer {first}")),
            ("api", "AUTHORIZATION", format!("{second} \n"), format!("Bearer {second}")),
            ("db", "DATABASE_URL", format_url(&first), format_url(&first)),
            ("db", "DATABASE_URL", format!("{second}@/%41"), format_url(&format!("{second}%40%2F%2541"))),
        ] {
            test_env.run_cli_with_stdin(&["secrets", "replace", name, "--yes"], &input).assert_status(0);
            assert_eq!(read_variable(name, key), expected, "{destination}");
        }
        let encoded = read_variable("db", "DATABASE_URL");
        let output =
            test_env.run_cli_with_stdin(&["secrets", "replace", "db", "--yes"], &first).assert_status(0);
        assert!(output.stderr.contains(&format_url("<new value>")), "{}", output.stderr);
        test_env.run_cli_expecting_success(&["undo", "--yes"]);
        assert_eq!(read_variable("db", "DATABASE_URL"), encoded, "undo must not encode the value again");
    }
}

#[test]
fn provide_accepts_whole_field_and_rejects_different_scheme() {
    let test_env = TestEnvironment::new();
    let (_keyring, token) = (test_env.start_keyring(), test_env.generate_token());
    let entry = json!({"command": test_env.create_echo_server(), "env": {"AUTHORIZATION": "Bearer ${env:TEAM_TOKEN}"}});
    test_env.write_servers(&test_env.project_file, json!({"api": entry}));
    let provide = ["secrets", "provide", "TEAM_TOKEN", "--yes"];
    test_env.run_cli_with_stdin(&provide, &format!("Basic {token}")).assert_status(2);
    test_env.run_cli_with_stdin(&provide, &format!("Bearer {token} ")).assert_status(0);
    assert_eq!(test_env.launch_entry_after_login(&entry)["env"]["AUTHORIZATION"], format!("Bearer {token}"));
}

#[test]
fn replace_does_not_print_value_passed_as_secret_name() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "node"}}));
    let output = test_env.run_cli_expecting_failure(&["secrets", "replace", "a", "opensesame"]);
    assert!(output.contains("No stored secret") && !output.contains("opensesame"), "{output}");
}
