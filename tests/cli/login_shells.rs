//! Tests the export command that mcpdesk adds to the shell profile in real login shells, including detection
//! and repair when the command no longer runs.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::keyring::wait_until;
use crate::test_environment::TestEnvironment;

const VARIABLE: &str = "MCP_S_API_TOKEN";
const MOVE: &[&str] = &["secrets", "move", "--to", "env", "--yes"];

/// Writes server `s` and returns its secret, which requires quoting in every shell.
fn write_server(test_env: &TestEnvironment) -> String {
    let value = format!("a b'\"$(id)\\é\n#{}", test_env.generate_token());
    test_env
        .write_servers(&test_env.global_file, json!({"s": {"command": "sh", "env": {"API_TOKEN": value}}}));
    value
}

fn find_export_finding(test_env: &TestEnvironment) -> Option<Value> {
    let output = test_env.run_cli_json(&["check"]);
    output["findings"].as_array().unwrap().iter().find(|it| it["rule"] == "variable-not-exported").cloned()
}

#[track_caller]
fn assert_variable_exported(test_env: &TestEnvironment, value: &str) {
    assert_eq!(test_env.read_login_environment()[VARIABLE], value);
    assert_eq!(find_export_finding(test_env), None);
    assert_eq!(test_env.run_cli_json(&["secrets", "list"])["secrets"][0]["delivered"], true);
}

#[track_caller]
fn assert_variable_not_exported(test_env: &TestEnvironment, expected_cause: &str) {
    let (finding, row) =
        (find_export_finding(test_env).unwrap(), &test_env.run_cli_json(&["secrets", "list"])["secrets"][0]);
    assert_eq!((&finding["severity"], &row["delivered"]), (&json!("warning"), &json!(false)));
    for message in [&finding["message"], &row["status"]] {
        assert!(message.as_str().unwrap().contains(expected_cause), "{message}");
    }
}

fn prepend_text(test_env: &TestEnvironment, file_name: &str, text: &str) {
    let path = test_env.home.join(file_name);
    test_env.write_file(&path, format!("{text}{}", test_env.read_text(&path)));
}

#[test]
fn reports_and_repairs_inactive_profile_line() {
    let failure_setups: [fn(&mut TestEnvironment); 6] = [
        |test_env| test_env.write_file(&test_env.home.join(".bash_profile"), "export EDITOR=vi\n"),
        |test_env| test_env.write_file(&test_env.home.join(".profile"), ""),
        |test_env| prepend_text(test_env, ".profile", "# "),
        |test_env| prepend_text(test_env, ".profile", "return\n"),
        |test_env| _ = test_env.env.insert("SHELL", "/usr/bin/fish".into()),
        |test_env| fs::remove_dir_all(test_env.home.join(".local/share/mcpdesk/profile")).unwrap(),
    ];
    for break_line in failure_setups {
        let mut test_env = TestEnvironment::new();
        let (_keyring, value) = (test_env.start_keyring(), write_server(&test_env));
        test_env.run_cli_expecting_success(MOVE);
        break_line(&mut test_env);
        // Simulate a terminal that inherited the variable from an earlier login.
        test_env.env.insert(VARIABLE, value.clone().into());
        assert_variable_not_exported(&test_env, "no longer runs");
        test_env.run_cli_expecting_success(&["check", "--fix=all", "--yes", "--dry-run"]);
        assert!(test_env.run_cli_expecting_success(&["check", "--fix"]).contains("variable-not-exported"));
        assert!(test_env.run_cli_expecting_success(&["check", "--fix=all", "--yes"]).contains("No problems"));
        test_env.env.remove(VARIABLE);
        assert_variable_exported(&test_env, &value);
    }
}

#[test]
fn reports_unrepairable_export_failures_without_fix() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    write_server(&test_env);
    test_env.run_cli_expecting_success(MOVE);
    let (path, assert_no_fix) = (test_env.home.join(".profile"), || {
        assert!(!test_env.run_cli_expecting_success(&["check"]).contains("--fix"))
    });
    let profile = test_env.read_text(&path);

    test_env.write_file(&path, format!("{profile}export {VARIABLE}=other\n"));
    assert_variable_not_exported(&test_env, "differs from the stored secret");
    assert_no_fix();
    test_env.write_file(&path, format!("exit\n{profile}"));
    assert_variable_not_exported(&test_env, "exited before printing");
    assert_no_fix();
    test_env.write_file(&path, profile);
    test_env.lock_keyring();
    assert_variable_not_exported(&test_env, "locked");
    assert_no_fix();
}

#[test]
fn repair_fails_if_variable_remains_unset() {
    let mut test_env = TestEnvironment::new();
    test_env.env.insert("SHELL", "/usr/bin/zsh".into());
    let _keyring = test_env.start_keyring();
    write_server(&test_env);
    test_env.write_file(&test_env.home.join(".zprofile"), "export EDITOR=vi\n");
    test_env.run_cli_expecting_success(MOVE);
    let profile = test_env.read_text(&test_env.home.join(".zprofile"));
    test_env.write_file(&test_env.home.join(".zshrc"), format!("unset {VARIABLE}\n"));
    assert!(
        test_env
            .run_cli_expecting_failure(&["check", "--fix=all", "--yes"])
            .contains("still does not export")
    );
    assert_eq!(test_env.read_text(&test_env.home.join(".zprofile")), profile);
}

#[test]
fn spawns_login_shell_only_to_check_managed_variable() {
    let test_env = TestEnvironment::new();
    let (_keyring, log) = (test_env.start_keyring(), test_env.home.join("logins"));
    write_server(&test_env);
    test_env.run_cli_expecting_success(MOVE);
    prepend_text(&test_env, ".profile", "echo \"$VSCODE_RESOLVING_ENVIRONMENT\" >> ~/logins\n");
    test_env.run_cli_expecting_success(&["check", "--portable"]);
    let mut entry = test_env.read_entry(&test_env.global_file, "s");
    entry["env"]["PORT"] = 1.into();
    test_env.write_servers(&test_env.global_file, json!({"s": entry}));
    assert!(
        test_env
            .run_cli_expecting_success(&["check", "--portable", "--fix=all", "--yes"])
            .contains("\nPut the value in quotes")
    );
    test_env.run_cli_expecting_success(&["check", "--skip", "variable-not-exported"]);
    test_env.run_cli_expecting_success(&["list"]);
    assert!(!log.exists());
    test_env.run_cli_expecting_success(&["check"]);
    assert_eq!(test_env.read_text(&log), "1\n");

    test_env.write_servers(&test_env.global_file, json!({"s": {"command": "sh", "args": ["${env:HOME}"]}}));
    test_env.run_cli_expecting_success(&["check"]);
    test_env.run_cli_expecting_success(&["secrets", "list"]);
    assert_eq!(test_env.read_text(&log), "1\n");
}

#[test]
fn reads_zdotdir_from_zshenv_with_or_without_export() {
    for keyword in ["export", ""] {
        let mut test_env = TestEnvironment::new();
        test_env.env.insert("SHELL", "/usr/bin/zsh".into());
        test_env.write_file(
            &test_env.home.join(".zshenv"),
            format!("echo noise\n{keyword} ZDOTDIR=\"$HOME/my zsh\"\n"),
        );
        test_env.write_file(&test_env.home.join("my zsh/.zshrc"), "");
        let (_keyring, value) = (test_env.start_keyring(), write_server(&test_env));
        assert!(test_env.run_cli_expecting_success(MOVE).contains("~/my zsh/.zprofile"));
        assert_variable_exported(&test_env, &value);
        assert!(!test_env.home.join(".zprofile").exists());
    }
}

/// Searches PATH, then the directory where `scripts/setup --test` installs Nushell.
fn find_nushell() -> Option<PathBuf> {
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/nushell/bin");
    let mut directories: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    directories.push(installed);
    directories.into_iter().map(|directory| directory.join("nu")).find(|path| path.is_file())
}

#[test]
fn nushell_exports_value_and_tolerates_missing_script() {
    let Some(nushell) = find_nushell() else {
        // The test harness would capture `eprintln!`.
        let notice =
            b"SKIPPED: Nushell is not installed. `scripts/setup --test` installs it with micromamba.\n";
        return std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
    };
    let mut test_env = TestEnvironment::new();
    test_env.env.insert("SHELL", nushell.clone().into());
    let (_keyring, value) = (test_env.start_keyring(), write_server(&test_env));
    let evaluate = |code: &str| {
        let output = test_env.build_command(&nushell).args(["-l", "-c", code]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(test_env.run_cli_expecting_success(MOVE).contains("~/.config/nushell/login.nu"));
    assert_eq!(evaluate(&format!("^printenv {VARIABLE}")), format!("{value}\n"));
    assert_eq!(find_export_finding(&test_env), None);

    fs::remove_dir_all(test_env.home.join(".local/share/mcpdesk/profile")).unwrap();
    assert_eq!(evaluate(&format!("'{VARIABLE}' in $env")), "false\n");
    assert_variable_not_exported(&test_env, "no longer runs");
}

#[test]
fn hanging_profile_runs_once_and_leaks_no_process() {
    let test_env = TestEnvironment::new();
    let _keyring = test_env.start_keyring();
    write_server(&test_env);
    // `set -m` puts the second child in a separate process group.
    let profile = "sleep 600 & echo $! >> ~/children; set -m; sleep 600 & echo $! >> ~/children; wait\n";
    test_env.write_file(&test_env.home.join(".profile"), profile);
    assert!(test_env.run_cli_expecting_failure(MOVE).contains("timed out"));
    let children = test_env.read_text(&test_env.home.join("children"));
    assert_eq!(children.lines().count(), 2);
    // A zombie process has an empty `cmdline`.
    let has_exited = |id: &str| fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default().is_empty();
    wait_until("the children to exit", || children.lines().all(has_exited));
    assert_eq!(test_env.read_text(&test_env.home.join(".profile")), profile);
}

#[test]
fn tracked_profile_is_reported_and_contains_no_local_path() {
    let mut test_env = TestEnvironment::new();
    test_env.env.insert("XDG_DATA_HOME", test_env.root.join("data").into());
    let (dotfiles, home) = (test_env.home.join("dotfiles"), test_env.home.display().to_string());
    test_env.write_file(&dotfiles.join("profile"), "export EDITOR=vi\n");
    std::os::unix::fs::symlink(dotfiles.join("profile"), test_env.home.join(".profile")).unwrap();
    test_env.run_git(&["-C", &home, "init"]);
    test_env.run_git(&["-C", &home, "add", "dotfiles"]);
    let (_keyring, value) = (test_env.start_keyring(), write_server(&test_env));

    assert!(test_env.run_cli_expecting_success(MOVE).contains("git tracks that file"));
    assert_variable_exported(&test_env, &value);
    assert!(!test_env.read_text(&dotfiles.join("profile")).contains(test_env.root.to_str().unwrap()));
    test_env.run_git(&["-C", &home, "check-ignore", ".local/share/mcpdesk/profile/exports.sh"]);

    test_env.run_cli_expecting_success(&["secrets", "uninstall", "--yes"]);
    assert_eq!(test_env.read_text(&dotfiles.join("profile")), "export EDITOR=vi\n");
    assert!(!test_env.home.join(".local/share/mcpdesk").exists());
}

#[test]
fn legacy_profile_line_exports_value_and_is_upgraded() {
    let test_env = TestEnvironment::new();
    let (_keyring, value) = (test_env.start_keyring(), write_server(&test_env));
    test_env.run_cli_expecting_success(MOVE);
    let (path, data) = (test_env.home.join(".profile"), test_env.home.join(".local/share/mcpdesk"));
    let (current_line, program) = (test_env.read_text(&path), crate::test_environment::MCPDESK);
    fs::remove_dir_all(data.join("profile")).unwrap();
    let command = format!("'{program}' exports sh '{}' 2>/dev/null", data.display());
    let line_marker = "# mcpdesk: secrets for Cursor's MCP servers";
    test_env
        .write_file(&path, format!("if [ -x '{program}' ]; then eval \"$({command})\"; fi {line_marker}\n"));
    assert_variable_exported(&test_env, &value);
    test_env
        .run_cli_with_stdin(&["secrets", "replace", "s", "--yes"], &test_env.generate_token())
        .assert_status(0);
    assert_eq!(test_env.read_text(&path), current_line);
}
