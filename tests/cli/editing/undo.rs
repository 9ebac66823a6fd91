//! Tests undo by id, restore, and the handling of comments and paths in removed or moved entries.

use serde_json::{Value, json};

use crate::test_environment::TestEnvironment;

fn create_test_env() -> TestEnvironment {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "srv"}, "b": {"command": "node"}}));
    test_env
}

fn run_commands(test_env: &TestEnvironment, commands: &[&str]) {
    for command in commands {
        test_env.run_cli_expecting_success(&command.split(' ').chain(["--yes"]).collect::<Vec<_>>());
    }
}

/// Returns each server formatted as "name scope state command".
fn list_servers(test_env: &TestEnvironment) -> Vec<String> {
    let describe = |server: &Value| {
        let fields = [&server["name"], &server["scope"], &server["state"], &server["entry"]["command"]];
        fields.map(|field| field.as_str().unwrap()).join(" ")
    };
    test_env.run_cli_json(&["list"])["servers"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn undo_tracks_entry_across_later_changes() {
    for (commands, expected) in [
        (&["rename b c", "disable c", "undo 1"][..], "b global off node"),
        (&["disable b", "rename b c", "undo 1"], "c global active node"),
        (&["set b command deno", "rename b c", "move c --to project", "undo 1"], "c project active node"),
        (&["move b --to project", "rename b c", "set c command deno", "undo 1"], "c global active deno"),
        (&["set b command deno", "remove b", "undo", "undo 1"], "b global active node"),
        (&["rename b c", "undo", "disable b", "undo 2"], "c global off node"),
    ] {
        let test_env = create_test_env();
        run_commands(&test_env, commands);
        assert_eq!(list_servers(&test_env), ["a global active srv", expected], "{commands:?}");
    }
}

#[test]
fn rejected_undo_of_a_repair_names_only_the_change_to_the_same_text() {
    let test_env = TestEnvironment::new();
    let entries = ["a", "b", "c", "d"].map(|name| format!("    \"{name}\": {{\"command\": \"srv\"}}"));
    let text = format!("{{\n  \"mcpServers\": {{\n{}\n  }}\n}}\n", entries.join(",\n"));
    test_env.write_file(&test_env.global_file, text.replacen(',', "", 1));
    run_commands(
        &test_env,
        &["check --fix=all --portable", "set d command x", "set a command x", "set d command y"],
    );
    let message = test_env.run_cli_expecting_failure(&["undo", "1"]);
    assert!(message.contains("by change 3 (Set command of a)."), "{message}");
}

#[test]
fn rejected_undo_reports_conflicting_change_and_writes_nothing() {
    for (commands, expected) in [
        (&["rename b c", "remove c"][..], "was removed by change 2 (Remove c)"),
        (&["rename b c", "rename c d"], "was renamed to d by change 2"),
        (&["set b command x", "rename b c", "set c command y"], "by change 3 (Set command of c)."),
        (&["set b command x", "set b env.A 1", "set b command y"], "by change 3 (Set command of b)."),
        (&["rename b c", "disable c", "remove c"], "by change 3 (Remove c)."),
        (&["rename b c", "set c command x", "rename c d"], "by change 3 (Rename c to d)."),
        (&["rename b c", "rename a b"], "another server named b"),
        (&["disable b", "enable b"], "would have no effect"),
        (&["disable b", "undo"], "already undone"),
    ] {
        let test_env = create_test_env();
        run_commands(&test_env, commands);
        let before = test_env.read_text(&test_env.global_file);
        let message = test_env.run_cli_expecting_failure(&["undo", "1"]);
        assert!(message.contains(expected) && !message.contains("elsewhere"), "{commands:?}: {message}");
        assert_eq!(test_env.read_text(&test_env.global_file), before);
    }
    assert!(
        create_test_env().run_cli_expecting_failure(&["undo", "7"]).contains("Change id 7 was not found")
    );
}

#[test]
fn undo_tracks_externally_moved_entry() {
    let test_env = create_test_env();
    run_commands(
        &test_env,
        &["move a --to project", "move a --to global", "set b command deno", "copy a --to project"],
    );
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "srv"}}));
    test_env.write_servers(&test_env.project_file, json!({"b": {"command": "deno"}}));
    test_env.run_cli_expecting_success(&["undo", "3"]);
    assert_eq!(list_servers(&test_env), ["a global active srv", "b project active node"]);
}

#[test]
fn restore_reverts_all_changed_files_and_is_undoable() {
    let test_env = create_test_env();
    let original = test_env.read_text(&test_env.global_file);
    run_commands(&test_env, &["copy b --to project", "move a --to project"]);
    let latest = list_servers(&test_env);
    run_commands(&test_env, &["history 1 --restore"]);
    assert!(test_env.read_text(&test_env.global_file) == original && !test_env.project_file.exists());
    assert_eq!(test_env.run_cli_expecting_success(&["history"]).matches("(undone)").count(), 2);
    test_env.run_cli_expecting_success(&["undo"]);
    assert_eq!(list_servers(&test_env), latest);
}

#[test]
fn restore_refuses_to_delete_server_moved_from_another_project() {
    let test_env = create_test_env();
    test_env.write_servers(&test_env.project.join("other/.cursor/mcp.json"), json!({"c": {"command": "x"}}));
    run_commands(&test_env, &["disable a", "move c --to global --project other"]);
    assert!(
        test_env
            .run_cli_expecting_failure(&["history", "1", "--restore", "--yes"])
            .contains("Cannot restore: c would be deleted from both config files")
    );
    run_commands(&test_env, &["undo --project other", "history 1 --restore"]);
    assert_eq!(list_servers(&test_env), ["a global active srv", "b global active node"]);
}

#[test]
fn remove_deletes_attached_comments_and_keeps_commented_out_lines() {
    let test_env = TestEnvironment::new();
    let original = r#"{
  "mcpServers": {
    // Retired
    // "old": {
    //   "command": "x"
    // },
    // "a" reads the wiki
    "a": { "command": "srv" }, // ask Kim
    // The database
    "b": {
      "command": "node",
      "env": {
        // "LEVEL": "debug",
        // Keeps the log short
        "LEVEL": "warn"
      }
    }
  }
}"#;
    test_env.write_file(&test_env.global_file, original);
    run_commands(&test_env, &["remove a", "unset b env.LEVEL"]);
    let removed_lines = ["reads the wiki", "ask Kim", "Keeps the log", "\"warn\""];
    let kept_lines =
        original.lines().filter(|line| removed_lines.iter().all(|removed| !line.contains(removed)));
    assert_eq!(test_env.read_text(&test_env.global_file), kept_lines.collect::<Vec<_>>().join("\n"));
    run_commands(&test_env, &["undo 2", "undo 1"]);
    assert_eq!(test_env.read_text(&test_env.global_file), original);
}

#[test]
fn move_reports_paths_that_resolve_differently() {
    let test_env = TestEnvironment::new();
    test_env.write_file(&test_env.project.join("data/notes.db"), "");
    let args =
        ["-y", "@scope/package", "tools/server.mjs", "--database=data/notes.db", "${workspaceFolder}/src"];
    let entry = json!({"command": "npx", "args": args, "env": {"CONFIG": "./config"}, "envFile": ".env"});
    test_env.write_servers(
        &test_env.project_file,
        json!({"a": entry, "b": {"command": "npx", "args": ["owner/name"]}}),
    );
    let output = test_env.run_cli_expecting_success(&["move", "a", "--to", "global"]);
    assert!(
        output.contains("home directory, so the relative path in args.2, args.3 and env.CONFIG points"),
        "{output}"
    );
    assert!(output.contains("The path in args.4 and envFile of a will now point into whichever"), "{output}");
    assert!(
        test_env.run_cli_expecting_success(&["undo"]).contains("Your other projects will no longer have a.")
    );
    assert!(!test_env.run_cli_expecting_success(&["move", "b", "--to", "global"]).contains("path"));
}

#[cfg(target_os = "linux")]
#[test]
fn non_utf8_project_path_supports_history_and_rejects_env_file() {
    use std::os::unix::ffi::OsStrExt;

    let mut test_env = TestEnvironment::new();
    test_env.project = test_env.home.join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    let path = test_env.project.join(".cursor/mcp.json");
    let original = test_env.write_servers(
        &path,
        json!({"a": {"command": "srv", "env": {"API_KEY": test_env.generate_token()}}}),
    );
    test_env.run_cli_expecting_success(&["add", "b", "--scope", "project", "--", "srv"]);
    assert!(test_env.run_cli_expecting_success(&["history"]).contains("Add b"));
    test_env.run_cli_expecting_success(&["undo"]);
    assert!(
        test_env
            .run_cli_expecting_failure(&["secrets", "move", "--to", "env-file", "--yes"])
            .contains("not UTF-8")
    );
    assert_eq!(test_env.read_text(&path), original);
    assert!(!test_env.home.join("caf\u{fffd}").exists());

    let _keyring = test_env.start_keyring();
    for to in ["keychain", "env"] {
        test_env.run_cli_expecting_success(&["secrets", "move", "--to", to, "--yes"]);
        assert!(!test_env.contains_token(&test_env.read_text(&path)));
        assert_eq!(test_env.run_cli_json(&["secrets", "list"])["secrets"][0]["delivered"], true);
        test_env.run_cli_expecting_failure(&["secrets", "forget", "--yes", "--project", ".."]);
        test_env.run_cli_expecting_success(&["secrets", "uninstall", "--yes", "--project", ".."]);
        assert!(test_env.contains_token(&test_env.read_text(&path)));
    }
    assert_eq!(test_env.read_text(&path), original);
}

#[test]
fn undo_restores_entry_and_field_order() {
    let list_keys = |value: &Value| value.as_object().unwrap().keys().cloned().collect::<String>();
    for (commands, expected_names, expected_keys) in [
        (&["remove a", "rename b x", "add d --env K=1 -- srv", "undo 1"][..], "axcd", "PQ"),
        (&["remove b", "rename a x", "undo 1"], "xbc", "PQ"),
        (&["remove b", "remove a", "undo 1", "undo 2"], "abc", "PQ"),
        (&["remove a", "add a -- srv", "rename a d", "undo 1"], "abcd", "PQ"),
        (&["disable a", "rename b x", "undo 1"], "axc", "PQ"),
        (&["move a --to project", "remove b", "undo 1"], "ac", "PQ"),
        (&["unset c env.P", "set c env.Q 3", "undo 1"], "abc", "PQ"),
    ] {
        let test_env = TestEnvironment::new();
        let last = json!({"command": "z", "env": {"P": "1", "Q": "2"}});
        test_env.write_servers(
            &test_env.global_file,
            json!({"a": {"command": "x"}, "b": {"command": "y"}, "c": last}),
        );
        for command in commands {
            test_env.run_cli_expecting_success(&Vec::from_iter(command.split(' ')));
        }
        let root: Value = serde_json::from_str(&test_env.read_text(&test_env.global_file)).unwrap();
        assert_eq!(list_keys(&root["mcpServers"]), expected_names, "{commands:?}");
        assert_eq!(list_keys(&root["mcpServers"]["c"]["env"]), expected_keys, "{commands:?}");
    }
}

#[test]
fn undo_reports_conflicting_change_in_another_project() {
    let test_env = create_test_env();
    test_env.write_servers(&test_env.project.join("other/.cursor/mcp.json"), json!({}));
    run_commands(&test_env, &["set b command deno", "move b --to project --project other"]);
    let error = test_env.run_cli_expecting_failure(&["undo"]);
    assert!(error.contains("by change 2 (Move b to the project file) in ~"), "{error}");
    run_commands(&test_env, &["move b --to global --project other", "undo"]);
    assert_eq!(list_servers(&test_env), ["a global active srv", "b global active node"]);
}

#[test]
fn move_and_disable_relocate_attached_comments_only() {
    let commented_out = "    // \"old\": {\"command\": \"x\"},\n";
    let entry = "    // The wiki\n    // PORT=80 is its default\n    \"a\": {\"command\": \"srv\"}";
    let original = format!("{{\n  \"mcpServers\": {{\n{commented_out}{entry}\n  }}\n}}\n");
    for command in ["move a --to project", "disable a"] {
        let test_env = TestEnvironment::new();
        test_env.write_file(&test_env.global_file, &original);
        test_env.write_servers(&test_env.project_file, json!({}));
        run_commands(&test_env, &[command]);
        let texts = test_env.read_text(&test_env.global_file) + &test_env.read_text(&test_env.project_file);
        assert!(texts.contains(&format!("{commented_out}  }}")) && texts.contains(entry), "{texts}");
    }
}

#[test]
fn undo_preserves_inline_comment_of_next_entry() {
    let test_env = TestEnvironment::new();
    let original = r#"{"mcpServers": {"a": {"command": "x"}, /* the wiki */ "b": {"command": "y"}}}"#;
    test_env.write_file(&test_env.global_file, original);
    run_commands(&test_env, &["remove a", "rename b c", "undo 1"]);
    assert_eq!(test_env.read_text(&test_env.global_file), original.replace("\"b\"", "\"c\""));
}

#[test]
fn undo_reports_skipped_change() {
    let test_env = create_test_env();
    run_commands(&test_env, &["disable a", "copy b --to project"]);
    test_env.write_servers(&test_env.project_file, json!({}));
    assert!(
        test_env
            .run_cli_expecting_success(&["undo"])
            .contains("no longer contain \"Copy b to the project file\"")
    );
    assert!(test_env.run_cli_expecting_success(&["undo"]).contains("Undid \"Switch off a\""));
}
