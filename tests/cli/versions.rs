//! Tests `pin`, `outdated` and `update` against registries on loopback.

use serde_json::{Value, json};

use crate::probe::MockServer;
use crate::test_environment::TestEnvironment;

fn start_verdaccio(test_env: &TestEnvironment) -> MockServer {
    let directory = test_env.root.join("verdaccio");
    MockServer::start(test_env, &["package-registry.mjs", directory.to_str().unwrap()])
}

/// Starts the Python and OCI registries, which log their requests to the file `requests`.
fn start_mock_indexes(test_env: &TestEnvironment) -> MockServer {
    let log_path = test_env.root.join("requests");
    test_env.write_file(&log_path, "");
    MockServer::start(test_env, &["mock-indexes.mjs", log_path.to_str().unwrap()])
}

fn create_entry(line: &str) -> Value {
    let words: Vec<_> = line.split(' ').collect();
    json!({"command": words[0], "args": words[1..]})
}

/// Formats the name, state, versions and deprecation of each package in `outdated --json`.
fn list_versions(test_env: &TestEnvironment) -> Vec<String> {
    let output = test_env.run_cli_json(&["outdated"]);
    let format_row = |row: &Value| {
        let fields = ["name", "state", "current", "latest", "deprecation"];
        fields.iter().filter_map(|field| row[field].as_str()).collect::<Vec<_>>().join(" ")
    };
    output["packages"].as_array().unwrap().iter().map(format_row).collect()
}

#[test]
fn pins_reviews_and_updates_npm_packages() {
    let mut test_env = TestEnvironment::new();
    let registry = start_verdaccio(&test_env);
    let token = test_env.read_text(&test_env.root.join("verdaccio/token"));
    test_env.env.insert("NPM_TOKEN", token.into());
    let url = registry.get_url("/");
    let npmrc = format!("registry={url}\n{}:_authToken=${{NPM_TOKEN}}\n", url.trim_start_matches("http:"));
    test_env.write_file(&test_env.home.join(".npmrc"), npmrc);
    let original = r#"{"mcpServers": {
      "a": {"command": "npx", "args": ["-y", /* notes */ "@acme/notes@^1"]},
      "b": {"command": "bunx  @private/notes --flag"},
      "c": {"command": "pnpm", "args": ["dlx", "--package=@acme/notes@1.0.0", "notes"]}}}"#;
    test_env.write_file(&test_env.project_file, original);

    let expected = [
        "a outdated 1.1.0 2.0.0",
        "b up-to-date 3.0.0",
        "c outdated 1.0.0 2.0.0 Deprecated: It loses notes.",
    ];
    assert_eq!(list_versions(&test_env), expected);
    test_env.run_cli(&["outdated"]).assert_status(1);
    test_env.run_cli_expecting_success(&["pin"]);
    let pinned = original.replace("^1", "1.1.0").replace("@private/notes", "@private/notes@3.0.0");
    assert_eq!(test_env.read_text(&test_env.project_file), pinned);

    test_env.run_cli_expecting_failure(&["update", "a", "--test"]);
    assert!(!test_env.home.join(".npm/_npx").exists(), "npx ran without approval");
    let review = test_env.run_cli_expecting_success(&["update", "a", "--test", "--yes"]);
    assert!(review.contains("1 added, 1 removed, 1 changed") && review.contains("uploads it"), "{review}");
    assert_eq!(test_env.read_text(&test_env.project_file), pinned.replace("1.1.0", "2.0.0"));
    test_env.run_cli_expecting_success(&["undo"]);
    assert!(test_env.run_cli_expecting_failure(&["update", "c", "--to", "9"]).contains("no version"));
    test_env.run_cli_expecting_success(&["update", "c", "--to", "1"]);
    assert_eq!(test_env.read_text(&test_env.project_file), pinned.replace("1.0.0", "1.1.0"));
}

#[test]
fn resolves_python_packages_and_images() {
    let mut test_env = TestEnvironment::new();
    test_env.env.insert("PIPX_DEFAULT_BACKEND", "pip".into());
    let server = start_mock_indexes(&test_env);
    let (origin, host) = (server.get_url(""), server.get_url("").replace("http://", ""));
    let uv_settings =
        format!("[[index]]\nurl = '{origin}/empty'\n[[index]]\nurl = '{origin}/json'\ndefault = true\n");
    test_env.write_file(&test_env.home.join(".config/uv/uv.toml"), uv_settings);
    let pip_settings = format!(
        "[global]\r  Index_URL: {origin}/empty\n  extra-index-url =\n    # mirror\n    {origin}/html\n"
    );
    test_env.write_file(&test_env.home.join(".config/pip/pip.conf"), pip_settings);
    let servers = json!({
        "a": create_entry("uvx --python 3.12 My.Tool"),
        "b": create_entry("uvx -p 3.12 --from my-tool[cli]<1.10 tool"),
        "c": create_entry("pipx run --python python3.12 my-tool==1.0"),
        "d": create_entry(&format!("docker run -i {host}/acme/tool:1.0.0")),
    });
    test_env.write_servers(&test_env.global_file, servers);

    let rows = list_versions(&test_env);
    assert_eq!(
        rows[..3],
        ["a up-to-date 1.10", "b outdated 1.9 1.10", "c outdated 1.0 1.10 Yanked: Broken build"]
    );
    assert!(
        rows[3].starts_with("d outdated 1.0.0@sha256:") && rows[3].contains(" 1.10.0@sha256:"),
        "{rows:?}"
    );
    test_env.run_cli_expecting_success(&["pin"]);
    let text = test_env.read_text(&test_env.global_file);
    for spec in ["My.Tool@1.10", "my-tool[cli]==1.9", "my-tool==1.0", "tool:1.0.0@sha256:"] {
        assert!(text.contains(spec), "{text}");
    }
    test_env.run_cli_expecting_success(&["update"]);
    test_env.run_cli_expecting_success(&["outdated"]);
}

#[test]
fn selects_the_npm_version_that_each_runner_selects() {
    let test_env = TestEnvironment::new();
    let server = start_mock_indexes(&test_env);
    test_env.write_file(&test_env.home.join(".npmrc"), format!("registry={}\n", server.get_url("/npm")));
    let servers = json!({
        "a": create_entry("npx tool"),
        "b": create_entry("npx tool@latest"),
        "c": create_entry("npx --before 2024-01-02 tool"),
        "d": create_entry("bunx tool"),
        "e": create_entry("pnpm dlx tool"),
    });
    test_env.write_servers(&test_env.global_file, servers);

    // Only npx considers `engines`, and only pnpm skips a release of the last day.
    let expected = [
        "a up-to-date 2.0.0",
        "b up-to-date 3.0.0",
        "c up-to-date 1.0.0",
        "d up-to-date 3.0.0",
        "e outdated 2.0.0 3.0.0",
    ];
    assert_eq!(list_versions(&test_env), expected);
}

#[test]
fn redirect_to_another_origin_omits_the_token() {
    let test_env = TestEnvironment::new();
    let (source, target) = (start_mock_indexes(&test_env), start_mock_indexes(&test_env));
    let path = format!("/redirect/{}/npm/", target.get_url("").rsplit(':').next().unwrap());
    let (token, url) = (test_env.generate_token(), source.get_url(&path));
    let npmrc = format!("registry={url}\n{}:_authToken={token}\n", url.trim_start_matches("http:"));
    test_env.write_file(&test_env.home.join(".npmrc"), npmrc);
    test_env.write_servers(&test_env.global_file, json!({"a": create_entry("npx tool@1.0.0")}));

    assert_eq!(list_versions(&test_env), ["a outdated 1.0.0 2.0.0"]);
    let expected = format!("{path}tool Bearer {token}\n/npm/tool \n");
    assert_eq!(test_env.read_text(&test_env.root.join("requests")), expected);
}

#[test]
fn update_of_a_package_that_the_policy_rejects_needs_confirmation() {
    let test_env = TestEnvironment::new();
    let server = start_mock_indexes(&test_env);
    test_env.write_file(&test_env.home.join(".npmrc"), format!("registry={}\n", server.get_url("/npm")));
    test_env.write_file(&test_env.project.join(".cursor/mcpdesk.json"), r#"{"allowedPackages": {}}"#);
    let original =
        test_env.write_servers(&test_env.project_file, json!({"a": create_entry("npx tool@1.0.0")}));

    let output = test_env.run_cli(&["update"]).assert_status(2);
    assert!(output.stdout.contains("policy does not allow the package"), "{}", output.stdout);
    let error = test_env.run_cli_expecting_failure(&["update", "--test", "--yes"]);
    assert!(error.contains("was not tested") && error.contains("policy does not allow"), "{error}");
    assert_eq!(test_env.read_text(&test_env.project_file), original);
    test_env.run_cli_expecting_success(&["update", "--yes"]);
    assert_eq!(test_env.read_entry(&test_env.project_file, "a")["args"][0], "tool@2.0.0");
}

#[test]
fn project_settings_receive_no_user_credentials() {
    let mut test_env = TestEnvironment::new();
    let (user_server, project_server) = (start_mock_indexes(&test_env), start_mock_indexes(&test_env));
    let (token, url) = (test_env.generate_token(), project_server.get_url("/"));
    let [user_address, address] = [user_server.get_url("/"), url.clone()].map(|it| it.replace("http:", ""));
    test_env.env.extend(["TOKEN", "UV_INDEX_CORP_PASSWORD"].map(|name| (name, token.clone().into())));
    test_env.write_file(&test_env.home.join(".npmrc"), format!("{user_address}:_authToken={token}\n"));
    test_env.write_file(&test_env.home.join(".netrc"), format!("default login user password {token}\n"));
    let npmrc = format!("registry={url}\n{address}:_authToken=${{TOKEN}}\n@path:registry={url}${{TOKEN}}\n");
    test_env.write_file(&test_env.project.join(".npmrc"), npmrc);
    let servers = json!({
        "a": create_entry("npx a"),
        "b": create_entry("npx @path/b"),
        "c": create_entry(&format!("npx --registry {url}${{env:TOKEN}} c")),
        "d": {"command": "npx d", "env": {"npm_config_registry": format!("{url}${{env:TOKEN}}")}},
        "e": create_entry(&format!("uvx --index corp={url} --default-index {url} e")),
        "f": create_entry("npx ${env:TOKEN}"),
    });
    test_env.write_servers(&test_env.project_file, servers);

    assert_eq!(
        list_versions(&test_env),
        ["a unknown", "b unknown", "c unknown", "d unknown", "e unknown", "f unsupported"]
    );
    let log = test_env.read_text(&test_env.root.join("requests"));
    let mut requests: Vec<_> = log.lines().map(str::trim).collect();
    requests.sort_unstable();
    assert_eq!(requests, ["/a", "/e/", "/e/"]);
}

#[test]
fn failed_lookup_is_unknown_and_does_not_block_other_packages() {
    let test_env = TestEnvironment::new();
    let server = start_mock_indexes(&test_env);
    let stopped_url = start_mock_indexes(&test_env).get_url("/");
    let servers = json!({
        "a": create_entry(&format!("uvx -i {} my-tool!=1.11,!=3.0rc2", server.get_url("/json"))),
        "b": create_entry(&format!("uvx -i {} my-tool", server.get_url("/hang"))),
        "c": create_entry(&format!("npx --registry={stopped_url} c")),
    });
    test_env.write_servers(&test_env.global_file, servers);
    test_env.run_cli(&["check"]);
    assert_eq!(test_env.read_text(&test_env.root.join("requests")), "");

    let errors = test_env.run_cli_expecting_failure(&["pin", "--timeout", "3"]);
    for expected in ["timed out after 3 s", "you may be offline", "2 packages could not be checked"] {
        assert!(errors.contains(expected), "{errors}");
    }
    assert_eq!(test_env.read_entry(&test_env.global_file, "a")["args"][2], "my-tool==1.10");
    assert!(test_env.run_cli(&["outdated", "c"]).assert_status(2).stdout.contains("unknown"));
}
