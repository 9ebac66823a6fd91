//! `check` in CI and in a pre-commit hook.

use std::path::Path;

use serde_json::{Value, json};

use crate::test_environment::TestEnvironment;

const REPOSITORY_ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Returns an environment whose project is a repository with `servers` staged in `directory`.
fn create_repository(directory: &str, build_servers: impl Fn(&TestEnvironment) -> Value) -> TestEnvironment {
    let test_env = TestEnvironment::new();
    let text = json!({"mcpServers": build_servers(&test_env)}).to_string();
    test_env.write_file(&test_env.project.join(directory).join(".cursor/mcp.json"), text);
    test_env.run_git(&["init"]);
    test_env.run_git(&["add", "."]);
    test_env
}

/// Returns the first run of the log, after validating the log against the schema.
fn read_sarif_run(test_env: &TestEnvironment, expected_status: i32) -> Value {
    let log = test_env
        .run_cli(&["check", "--portable", "--format", "sarif", "."])
        .assert_status(expected_status)
        .stdout;
    let log_path = test_env.root.join("log.sarif");
    test_env.write_file(&log_path, &log);
    let validator = Path::new(REPOSITORY_ROOT).join("tests/servers/validate-sarif.mjs");
    let output = test_env.build_command("node").arg(validator).arg(log_path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(!test_env.contains_token(&log), "{log}");
    serde_json::from_str::<Value>(&log).unwrap()["runs"][0].take()
}

#[test]
fn documented_command_fails_for_entries_that_break_or_endanger_teammates() {
    let test_env = create_repository("", |_| {
        json!({
            "a": {"command": "docker", "args": ["run", "-i", "--privileged", "-v", "/:/host", "image:1.0.0"]},
            "b": {"command": "node", "args": ["--root=/Users/kim/notes"]},
            "c": {"command": "/opt/kim/mcpdesk", "args": ["run", "--", "srv"]},
        })
    });
    let output = test_env.run_cli(&["check", "--portable", "--strict", "."]).assert_status(1).stdout;
    for rule in ["privileged-container", "host-mount", "not-portable", "shared-launcher"] {
        assert!(output.contains(&format!("warning[{rule}]")), "{output}");
    }
}

#[test]
fn sarif_is_valid_and_has_relative_locations_and_stable_fingerprints() {
    let test_env = create_repository(
        "é #1",
        |test_env| json!({"😀é": {"url": "a.dev", "headers": {"X-Api-Key": test_env.generate_token()}}}),
    );
    let run = read_sarif_run(&test_env, 1);
    let result = &run["results"][0];
    let expected = json!({
        "artifactLocation": {"uri": "%C3%A9%20%231/.cursor/mcp.json"},
        "region": {"startLine": 1, "startColumn": 28, "endLine": 1, "endColumn": 35},
    });
    assert_eq!(result["locations"][0]["physicalLocation"], expected);
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(
        (&rule["id"], &run["results"][1]["ruleId"]),
        (&json!("invalid-url"), &json!("plaintext-secret"))
    );

    let path = test_env.project.join("é #1/.cursor/mcp.json");
    test_env
        .write_file(&path, test_env.read_text(&path).replacen(":{", ":{\n\"b\": {\"url\": \"b.dev\"},\n", 1));
    let results = read_sarif_run(&test_env, 1)["results"].take();
    assert_ne!(results[0]["partialFingerprints"], result["partialFingerprints"]);
    assert_eq!(results[1]["partialFingerprints"], result["partialFingerprints"]);
}

#[test]
fn github_format_escapes_text_and_has_repository_relative_paths() {
    let directory = "a,b%0A\n::error::c";
    let test_env = create_repository(directory, |_| json!({"s": {"url": "a.dev", "%0A\n::error::d": 1}}));
    test_env.write_file(&test_env.project.join("\n::error::e/file"), "");
    let mut command = test_env.build_command(env!("CARGO_BIN_EXE_mcpdesk"));
    command.current_dir(test_env.project.join(directory));
    let output = command.args(["check", "--format=github", ".", "../\n::error::e"]).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
    let expected = "::error file=a%2Cb%250A%0A%3A%3Aerror%3A%3Ac/.cursor/mcp.json,line=1,endLine=1,col=27,endColumn=34,title=mcpdesk invalid-url::";
    assert!(stdout.starts_with(expected), "{stdout}");
    assert!(
        stdout.contains("::warning title=mcpdesk::There is no .cursor/mcp.json below ../%0A"),
        "{stdout}"
    );
    assert!(!stdout.contains("\n::error::"), "{stdout}");
}

#[test]
fn both_formats_report_malformed_policy_and_ignored_findings() {
    let test_env = create_repository("", |_| json!({"s": {"command": "srv", "args": ["--insecure"]}}));
    let policy_path = test_env.project.join(".cursor/mcpdesk.json");
    let args = ["check", "--portable", "--strict", "--format", "github", "."];
    test_env.write_file(&policy_path, "{\n,}");
    let stdout = test_env.run_cli(&args).assert_status(1).stdout;
    assert!(stdout.starts_with("::error file=.cursor/mcpdesk.json,line=2,"), "{stdout}");
    assert_eq!(read_sarif_run(&test_env, 1)["results"][0]["ruleId"], "invalid-policy");

    test_env.write_file(&policy_path, r#"{"ignore": [{"rule": "insecure-tls", "reason": "Local only"}]}"#);
    let stdout = test_env.run_cli(&args).assert_status(0).stdout;
    assert!(stdout.starts_with("::notice file=.cursor/mcp.json,"), "{stdout}");
    assert!(stdout.ends_with("A policy ignores 1 finding.\n"), "{stdout}");
    assert!(stdout.contains("::Ignored by the project's policy: "), "{stdout}");
    let result = read_sarif_run(&test_env, 0)["results"][0].take();
    assert_eq!((&result["level"], &result["suppressions"]), (&json!("note"), &json!([{"kind": "external"}])));
}

#[test]
fn names_working_directory_without_config_file() {
    let stderr = TestEnvironment::new().run_cli(&["check", "--portable", "."]).assert_status(0).stderr;
    assert!(stderr.contains("below the working directory."), "{stderr}");
}

#[test]
fn pre_commit_hook_checks_each_staged_file() {
    let mut test_env =
        create_repository("-apps/web", |_| json!({"s": {"command": "cmd", "args": ["/c", "srv"]}}));
    let hook_repository = test_env.root.join("hook");
    let manifest = test_env.read_text(&Path::new(REPOSITORY_ROOT).join(".pre-commit-hooks.yaml"));
    test_env.write_file(&hook_repository.join(".pre-commit-hooks.yaml"), manifest);
    let git_options =
        ["-C", hook_repository.to_str().unwrap(), "-c", "user.name=a", "-c", "user.email=a@a.dev"];
    for args in [&["init"][..], &["add", "."], &["commit", "-m", "a"], &["tag", "v1"]] {
        test_env.run_git(&[&git_options, args].concat());
    }
    let config = json!({"repos": [{"repo": hook_repository, "rev": "v1", "hooks": [{"id": "mcpdesk"}]}]});
    test_env.write_file(&test_env.project.join(".pre-commit-config.yaml"), config.to_string());
    test_env.write_servers(&test_env.project_file, json!({"s": {"command": "srv"}}));
    let mut search_path = Path::new(env!("CARGO_BIN_EXE_mcpdesk")).parent().unwrap().as_os_str().to_owned();
    search_path.extend([":".as_ref(), test_env.env["PATH"].as_os_str()]);
    test_env.env.insert("PATH", search_path);
    let run_hook = || {
        test_env.run_git(&["add", "."]);
        let output =
            test_env.build_command("pre-commit").arg("run").output().expect("pre-commit should be on PATH");
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    let (status, stdout) = run_hook();
    assert!(status == Some(1) && stdout.contains("-apps/web/.cursor/mcp.json:1:"), "{stdout}");
    test_env.write_servers(
        &test_env.project.join("-apps/web/.cursor/mcp.json"),
        json!({"s": {"command": "srv"}}),
    );
    let (status, stdout) = run_hook();
    assert!(status == Some(0) && stdout.contains("Passed"), "{stdout}");
}
