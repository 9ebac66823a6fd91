use insta::assert_snapshot;
#[cfg(target_os = "linux")]
mod history_secrets;
mod undo;

use serde_json::json;

use crate::test_environment::{MCPDESK, TestEnvironment};

#[test]
fn project_entry_overrides_global_and_show_prints_diff() {
    let mut test_env = TestEnvironment::new();
    test_env.env.insert("REGION", "eu".into());
    let global = json!({"command": "npx", "env": {"API_KEY": test_env.generate_token()}});
    test_env.write_servers(
        &test_env.global_file,
        json!({"db": global, "Docs": {"url": "https://example.com/mcp"}}),
    );
    let project =
        json!({"command": "npx", "args": ["${env:REGION}"], "env": {"API_KEY": test_env.generate_token()}});
    test_env.write_servers(&test_env.project_file, json!({ "db": project }));

    assert_snapshot!(test_env.run_cli_expecting_success(&["list"]), @r"
    db    project  active      npx ${env:REGION}
    db    global   overridden  npx
    Docs  global   active      https://example.com/mcp
    ");
    assert_snapshot!(test_env.run_cli_expecting_success(&["show", "db"]).replace('\\', "/"), @r#"
    db project, active, .cursor/mcp.json:3
    {
      "command": "npx",
      "args": [
        "${env:REGION}"
      ],
      "env": {
        "API_KEY": "••••••••"
      }
    }

    Resolves to
      args.0  eu

    Also in the global file overridden, ~/.cursor/mcp.json:3
    The project entry replaces the global one: fields are never merged. Cursor's desktop app may start both (reported).
      field        project        global
      args         ${env:REGION}  (not set)
      env.API_KEY  ••••••••       ••••••••
    "#);
}

#[test]
fn repeated_undo_reverts_changes_in_reverse_order() {
    let test_env = TestEnvironment::new();
    let original = "\u{feff}// mine\r\n{\r\n\t\"mcpServers\": {\r\n\t\t// why\r\n\t\t\"a\": { \"command\": \"x\" }, // note\r\n\t},\r\n}\r\n";
    test_env.write_file(&test_env.global_file, original);
    let mut versions = Vec::new();
    for command in [
        &["add", "b", "--env", "K=v=w", "--", "npx", "-y", "pkg"][..],
        &["set", "a", "args.0", "--flag"],
        &["set", "b", "env.dotted.key", "1"],
        &["unset", "b", "args.1"],
        &["disable", "a"],
        &["rename", "a", "c"],
        &["enable", "c"],
        &["move", "c", "--to", "project"],
        &["copy", "b", "--to", "project"],
        &["remove", "b", "--scope", "global"],
    ] {
        versions.push(test_env.read_text(&test_env.global_file));
        test_env.run_cli_expecting_success(command);
    }
    assert_snapshot!(test_env.read_text(&test_env.project_file), @r#"
    {
      "mcpServers": {
        // why
        "c": { "command": "x", "args": ["--flag"] }, // note
        "b": { "command": "npx", "args": ["-y"], "env": { "K": "v=w", "dotted.key": "1" } }
      }
    }
    "#);
    while let Some(version) = versions.pop() {
        test_env.run_cli_expecting_success(&["undo"]);
        assert_eq!(test_env.read_text(&test_env.global_file), version);
    }
    assert!(!test_env.project_file.exists());
    assert!(test_env.run_cli_expecting_failure(&["undo"]).contains("no change to undo"));
}

#[test]
fn read_only_commands_and_dry_runs_write_nothing() {
    let test_env = TestEnvironment::new();
    let before = test_env.write_servers(&test_env.project_file, json!({"a": {"command": "x"}}));
    for command in
        [&["list"][..], &["show", "a"], &["history"], &["secrets", "list"], &["remove", "a", "--dry-run"]]
    {
        test_env.run_cli_expecting_success(command);
    }
    assert_eq!(test_env.read_text(&test_env.project_file), before);
    assert_eq!(std::fs::read_dir(&test_env.home).unwrap().count(), 1);
}

#[test]
fn undo_rejects_edited_field_and_is_scoped_to_project() {
    let mut test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.project_file, json!({"a": {"command": "one"}}));
    test_env.run_cli_expecting_success(&["set", "a", "command", "two"]);
    let edited_text = test_env.write_servers(&test_env.project_file, json!({"a": {"command": "three"}}));
    assert!(test_env.run_cli_expecting_failure(&["undo"]).contains("mcpServers.a.command"));
    assert_eq!(test_env.read_text(&test_env.project_file), edited_text);

    test_env.project = test_env.home.join("other");
    test_env.write_file(&test_env.project.join(".git"), "");
    assert!(test_env.run_cli_expecting_failure(&["undo"]).contains("no change to undo"));
}

#[test]
fn disabling_project_entry_reports_global_fallback() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({"a": {"url": "https://example.com/mcp"}}));
    test_env.write_servers(&test_env.project_file, json!({"a": {"command": "x"}}));
    assert!(
        test_env
            .run_cli_expecting_success(&["disable", "a", "--dry-run"])
            .contains("The global entry takes over for a.")
    );
    assert!(test_env.run_cli_expecting_success(&["disable", "a", "--both"]).contains("sign in again"));
    assert!(
        test_env.run_cli_json(&["list"])["servers"]
            .as_array()
            .unwrap()
            .iter()
            .all(|server| server["state"] == "off")
    );
    assert!(
        test_env
            .run_cli_expecting_failure(&["add", "a", "--", "x"])
            .contains("already has a disabled server named a.")
    );
}

#[test]
fn syntax_error_reports_line_and_blocks_edits() {
    let test_env = TestEnvironment::new();
    let broken = format!(
        "{{\"mcpServers\": {{\n\"a\": {{\"env\": {{\"API_KEY\": \"{}\" \"B\": 1}}}}",
        test_env.generate_token()
    );
    test_env.write_file(&test_env.project_file, &broken);
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "x"}}));
    // The unparsable project file may override `a`, so the commands must not fall back to the global entry.
    for command in
        [&["list"][..], &["set", "a", "command", "y"], &["add", "b", "--scope", "project", "--", "x"]]
    {
        assert!(test_env.run_cli_expecting_failure(command).contains("mcp.json:2:"));
    }
    assert_eq!(test_env.read_text(&test_env.project_file), broken);
    test_env.run_cli_expecting_success(&["set", "a", "command", "y", "--scope", "global"]);
}

#[test]
fn masks_secrets_and_rejects_saving_masks() {
    let test_env = TestEnvironment::new();
    let (key, old) = (test_env.generate_token(), test_env.generate_token());
    let entry = format!(
        r#"{{"command": "x", /* old API_KEY={old} */ "description": "uses {key}", "env": {{"API_KEY": "{key}"}}}}"#
    );
    test_env.write_file(&test_env.global_file, format!("{{\"mcpServers\": {{\"a\": {entry}}}}}"));
    for command in [
        &["list", "--json"][..],
        &["show", "a"],
        &["set", "a", "command", "y"],
        &["history", "1"],
        &["remove", "a", "--dry-run"],
    ] {
        assert!(test_env.run_cli_expecting_success(command).contains("••••••••"));
    }
    test_env.run_cli_expecting_failure(&["add", "b", &format!("--api-key={key}")]);
    assert!(
        test_env
            .run_cli_expecting_failure(&["set", "a", "env.API_KEY", "••••••••"])
            .contains("Cannot save a masked value")
    );
    assert_eq!(test_env.read_entry(&test_env.global_file, "a")["env"]["API_KEY"], key);
}

#[test]
fn escapes_control_characters() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({"a\u{1b}[2J\u{202e}": {"command": "x\u{9b}\n"}}));
    assert_snapshot!(test_env.run_cli_expecting_success(&["list"]), @r"a\u001b[2J\u202e  global  active  x\u009b\u000a");
    assert!(test_env.run_cli_expecting_success(&["list", "--json"]).is_ascii());
}

#[test]
fn concurrent_writers_lose_no_updates() {
    let test_env = TestEnvironment::new();
    let add = |index| {
        test_env
            .build_command(MCPDESK)
            .args(["add", &format!("s{index}"), "--", "x"])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    let writers: Vec<_> = (0..12).map(add).collect();
    assert!(writers.into_iter().all(|mut writer| writer.wait().unwrap().success()));
    assert_eq!(test_env.run_cli_json(&["list"])["servers"].as_array().unwrap().len(), 12);
}

#[test]
fn rename_and_undo_update_allowlist() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({"git": {"command": "x"}}));
    let (permissions, before) = (
        test_env.project_file.with_file_name("permissions.json"),
        r#"{"mcpAllowlist": ["Git:log", "github:*"]}"#,
    );
    test_env.write_file(&permissions, before);
    test_env.run_cli_expecting_success(&["rename", "git", "vcs"]);
    assert_eq!(test_env.read_text(&permissions), before.replace("Git:", "vcs:"));
    test_env.run_cli_expecting_success(&["undo"]);
    assert_eq!(test_env.read_text(&permissions), before);
}

#[test]
fn redacts_token_in_server_name_or_key() {
    let test_env = TestEnvironment::new();
    let [name, key] = [(); 2].map(|()| format!("ghp_{}a", test_env.generate_token()));
    test_env.run_cli_expecting_success(&[
        "add",
        &name,
        "--env",
        &format!("KEY={}", test_env.generate_token()),
        "--",
        "x",
    ]);
    test_env.run_cli_expecting_success(&["set", &name, &format!("env.{key}"), "x"]);
    for args in
        [&["list"][..], &["list", "--json"], &["secrets", "list", "--json"], &["show", &name], &["history"]]
    {
        assert!(test_env.run_cli_expecting_success(args).contains('•'), "{args:?}");
    }
    test_env.run_cli_expecting_failure(&["add", &name, "--", "x"]);
    if cfg!(unix) {
        assert!(
            test_env
                .run_cli_expecting_success(&["secrets", "move", "--to", "env", "--dry-run"])
                .contains("MCP_SERVER_KEY")
        );
    }
}

#[test]
fn commands_redact_and_accept_masked_server_name() {
    for prefix in ["ghp_", ""] {
        let test_env = TestEnvironment::new();
        let [name, key] = [(); 2].map(|()| format!("{prefix}{}a", test_env.generate_token()));
        let entry = json!({"command": "no-such-program", "cwd": ".", "env": {&key: test_env.generate_token(), "A": [1]}});
        test_env.write_servers(&test_env.project_file, json!({&name: entry}));
        test_env.write_servers(&test_env.global_file, json!({&name: {"command": "x", &key: 1}}));
        for command in ["check", "test --yes", "secrets list", "list"] {
            let args: Vec<_> = command.split(' ').collect();
            assert!(test_env.run_cli(&args).stdout.contains('•'), "{command}");
            assert!(test_env.run_cli_json(&args).to_string().contains('•'), "{command}");
        }
        assert!(!test_env.run_cli(&["test", "--dry-run"]).stderr.contains("u{2022}"));
        assert!(test_env.run_cli_expecting_failure(&["export", &name]).contains("Rename"));
        test_env.run_cli_expecting_failure(&["unset", &name, &format!("headers.{key}")]);
        test_env.run_cli_expecting_success(&[
            "check",
            "--fix=all",
            "--dry-run",
            "--portable",
            "--skip=value-type,field-type",
        ]);
        test_env.run_cli_expecting_success(&["import", &test_env.project_file.to_string_lossy(), "--yes"]);
        test_env.run_cli_expecting_success(&["show", "••••••••"]);
        test_env.run_cli_expecting_success(&["unset", "••••••••", &format!("env.{key}")]);
        test_env.run_cli_expecting_success(&["undo"]);
        test_env.run_cli_expecting_success(&["rename", "••••••••", "plain"]);
        assert!(test_env.read_entry(&test_env.project_file, "plain").is_object());
        test_env.run_cli_expecting_success(&["history"]);
        let remote = json!({"url": "http://localhost/mcp", "headers": {&key: "x"}});
        test_env.write_servers(&test_env.project_file, json!({"web": remote}));
        assert!(test_env.run_cli(&["test", "web", "--dry-run"]).stderr.contains("••••••••: x"));
    }
}

#[test]
fn list_sorts_names_in_natural_order() {
    let test_env = TestEnvironment::new();
    let servers = ["s-10", "S-2b", "s", "s-02", "10", "9"].map(|name| (name.into(), json!({"command": "x"})));
    test_env.write_servers(&test_env.global_file, serde_json::Map::from_iter(servers).into());
    let listed = test_env.run_cli_expecting_success(&["list"]);
    let names: Vec<_> = listed.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["9", "10", "s", "s-02", "S-2b", "s-10"]);
}

#[test]
fn show_redacts_random_environment_value() {
    let mut test_env = TestEnvironment::new();
    let digest = format!("{:032x}", std::process::id() as u128 * 0x9e37_79b9_7f4a_7c15_f39c_c060);
    test_env.env.extend([("WORK", digest.clone().into()), ("MODE", "fast".into())]);
    test_env.write_servers(
        &test_env.global_file,
        json!({"a": {"command": "x", "args": ["${env:WORK}", "${env:MODE}"]}}),
    );
    let output = test_env.run_cli_expecting_success(&["show", "a"]);
    assert!(!output.contains(&digest) && output.contains("fast"), "{output}");
}

#[test]
fn edits_distinguish_arrays_from_objects() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(
        &test_env.global_file,
        json!({"a": {"command": "x"}, "b": {"command": "x", "args": null}}),
    );
    assert!(test_env.run_cli_expecting_failure(&["set", "a", "args.1", "y"]).contains("args.0"));
    test_env.run_cli_expecting_success(&["set", "b", "args.0", "y"]);
    assert_eq!(test_env.read_entry(&test_env.global_file, "b")["args"], json!(["y"]));
    for text in [r#"{"mcpServers": []}"#, "[1]"] {
        test_env.write_file(&test_env.global_file, text);
        assert!(test_env.run_cli_expecting_failure(&["add", "0", "--", "x"]).contains("an object"));
        assert!(test_env.run_cli_expecting_success(&["list"]).contains("mcpdesk check"));
    }
}

#[test]
fn undo_refuses_to_delete_later_comment() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({}));
    test_env.run_cli_expecting_success(&["add", "a", "--", "x"]);
    let edited = test_env.read_text(&test_env.global_file).replace(r#""x""#, r#""x" /* mine */"#);
    test_env.write_file(&test_env.global_file, &edited);
    assert!(test_env.run_cli_expecting_failure(&["undo"]).contains("history 1 --restore"));
    assert_eq!(test_env.read_text(&test_env.global_file), edited);
}

#[cfg(unix)]
#[test]
fn lists_symlinked_global_directory_once() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.project_file, json!({"a": {"command": "x"}}));
    std::os::unix::fs::symlink(test_env.project.join(".cursor"), test_env.home.join(".cursor")).unwrap();
    assert_eq!(test_env.run_cli_json(&["list"])["servers"].as_array().unwrap().len(), 1);
}

#[test]
fn rename_distinguishes_colon_in_tool_and_server_names() {
    let test_env = TestEnvironment::new();
    test_env
        .write_servers(&test_env.global_file, json!({"git": {"command": "x"}, "git:hub": {"command": "x"}}));
    let path = test_env.global_file.with_file_name("permissions.json");
    test_env.write_file(&path, r#"{"mcpAllowlist": ["git:log:all", "git:hub:issues"]}"#);
    test_env.run_cli_expecting_success(&["rename", "git", "vcs"]);
    assert_eq!(test_env.read_text(&path), r#"{"mcpAllowlist": ["vcs:log:all", "git:hub:issues"]}"#);
}

#[test]
fn edit_reports_error_in_resulting_entry() {
    let test_env = TestEnvironment::new();
    assert!(
        test_env
            .run_cli_expecting_success(&["add", "web", "--url", "example.com/mcp"])
            .contains("web has a configuration error. `url` has no scheme")
    );
    assert!(
        !test_env
            .run_cli_expecting_success(&["set", "web", "url", "https://example.com/mcp"])
            .contains("has a configuration error")
    );
}
