//! Tests the known projects, `--all` and `check DIR`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::test_environment::TestEnvironment;

/// Writes a config file with `servers` in the directory `relative_path` of the home directory.
fn create_project(test_env: &TestEnvironment, relative_path: &str, servers: Value) -> PathBuf {
    let root = test_env.home.join(relative_path);
    test_env.write_servers(&root.join(".cursor").join("mcp.json"), servers);
    root
}

fn list_paths(test_env: &TestEnvironment, rows: &Value, key: &str) -> Vec<String> {
    let to_relative = |row: &Value| {
        let text = row[key].as_str().unwrap();
        let path = Path::new(text).strip_prefix(&test_env.home).expect(text);
        path.to_str().unwrap().replace('\\', "/")
    };
    rows.as_array().unwrap().iter().map(to_relative).collect()
}

fn list_projects(test_env: &TestEnvironment) -> Vec<String> {
    list_paths(test_env, &test_env.run_cli_json(&["projects"])["projects"], "path")
}

#[test]
fn added_directory_yields_nested_projects_but_no_dependencies() {
    let test_env = TestEnvironment::new();
    let expected = [
        "code/build",
        "code/shop",
        "code/shop/.hidden",
        "code/shop/dist",
        "code/shop/services/build/api",
        "code/shop/vendor/fork",
        "code/vendor/tool",
    ];
    let skipped = ["code/shop/node_modules/dep", "code/shop/target/package", "code/shop/env/lib"];
    for path in expected.iter().chain(&skipped) {
        create_project(&test_env, path, json!({}));
    }
    test_env.write_file(&test_env.home.join("code/shop/.gitignore"), "*\n");
    test_env.write_file(&test_env.home.join("code/shop/env/pyvenv.cfg"), "");
    fs::create_dir(test_env.home.join("code/shop/vendor/.git")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", test_env.home.join("code/shop/loop")).unwrap();

    test_env.run_cli_expecting_success(&["projects", "add", "../code", "--dry-run"]);
    assert!(list_projects(&test_env).is_empty());
    assert!(test_env.run_cli_expecting_success(&["projects", "add", "../code"]).contains("7 projects"));
    assert_eq!(list_projects(&test_env), expected);

    create_project(&test_env, "code/website", json!({}));
    assert_eq!(list_projects(&test_env).last().unwrap(), "code/website");
    let error = test_env.run_cli_expecting_failure(&["projects", "remove", "../code/shop"]);
    assert!(error.contains("below the added directory"), "{error}");
    test_env.run_cli_expecting_success(&["projects", "remove", "../code"]);
    assert!(list_projects(&test_env).is_empty());
    assert!(test_env.run_cli_expecting_failure(&["projects", "add", "../absent"]).contains("absent"));
}

#[cfg(target_os = "linux")]
#[test]
fn records_workspace_files_and_worktrees_are_known() {
    let test_env = TestEnvironment::new();
    let to_uri = |path: &str| format!("file://{}/{path}", test_env.home.display());
    for path in ["recent", "team/api", "team/web"] {
        create_project(&test_env, path, json!({}));
    }
    test_env.write_servers(&test_env.project_file, json!({}));
    test_env.run_git(&["init"]);
    test_env.run_git(&["add", "."]);
    test_env.run_git(&["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "Add"]);
    test_env.run_git(&["worktree", "add", "../linked"]);
    let workspace =
        format!("{{\"folders\": [{{\"path\": \"api\"}}, // Web\n{}, ]}}", json!({"uri": to_uri("team/web")}));
    test_env.write_file(&test_env.home.join("team/all.code-workspace"), workspace);
    test_env.write_file(&test_env.home.join("broken.code-workspace"), "{");
    let records = [
        json!({"folder": to_uri("my%20app")}),
        json!({"folder": to_uri("deleted")}),
        json!({"folder": "vscode-remote://ssh-remote+host/srv"}),
        json!({"workspace": to_uri("team/all.code-workspace")}),
        json!({"workspace": to_uri("broken.code-workspace")}),
    ];
    for (index, record) in records.iter().enumerate() {
        let path = format!(".config/Cursor/User/workspaceStorage/{index}/workspace.json");
        test_env.write_file(&test_env.home.join(path), record.to_string());
    }
    // The format of the first release.
    let list = json!({"version": 1, "last": null, "recent": [test_env.home.join("recent")]});
    test_env.write_file(&test_env.home.join(".local/share/mcpdesk/projects.json"), list.to_string());

    assert_eq!(list_projects(&test_env), ["linked", "my app", "recent", "team/api", "team/web"]);
    let output = test_env.run_cli(&["projects", "--json"]).assert_status(0);
    let listing: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(list_paths(&test_env, &listing["missing"], "path"), ["deleted"]);
    assert!(output.stderr.contains("broken.code-workspace"), "{}", output.stderr);
}

#[test]
fn list_all_shows_which_entry_wins_in_each_project() {
    let test_env = TestEnvironment::new();
    test_env.write_servers(&test_env.global_file, json!({"db": {"command": "global-db"}}));
    create_project(&test_env, "code/a", json!({"db": {"command": "a-db"}}));
    create_project(&test_env, "code/b", json!({"web": {"command": "b-web"}}));
    test_env.run_cli_expecting_success(&["projects", "add", "../code"]);

    let servers = &test_env.run_cli_json(&["list", "--all"])["servers"];
    let expected = ["code/a/.cursor/mcp.json", ".cursor/mcp.json", "code/b/.cursor/mcp.json"];
    assert_eq!(list_paths(&test_env, servers, "file"), expected);
    assert_eq!(servers[1]["overriddenIn"], json!([servers[0]["project"]]));
    let table = test_env.run_cli_expecting_success(&["list", "--all"]);
    assert!(table.contains("overrides global") && table.contains("overridden in 1 project"), "{table}");

    test_env.write_file(&test_env.home.join("code/a/.cursor/mcp.json"), "{ broken");
    assert!(test_env.run_cli(&["list", "--all"]).assert_status(2).stdout.contains("b-web"));
}

#[cfg(unix)]
#[test]
fn check_all_fixes_every_project_in_one_change_despite_broken_files() {
    let test_env = TestEnvironment::new();
    let servers = json!({"s": {"command": "srv", "env": {"PORT": 80}}});
    test_env.write_servers(&test_env.global_file, servers.clone());
    let [first, second] = ["code/a", "code/b"].map(|path| create_project(&test_env, path, servers.clone()));
    for name in ["fifo", "link"] {
        fs::create_dir_all(test_env.home.join("code").join(name).join(".cursor")).unwrap();
    }
    let link_path = test_env.home.join("code/link/.cursor/mcp.json");
    std::os::unix::fs::symlink(first.join(".cursor/mcp.json"), link_path).unwrap();
    assert!(
        test_env.build_command("mkfifo").arg("../code/fifo/.cursor/mcp.json").status().unwrap().success()
    );
    test_env.run_cli_expecting_success(&["projects", "add", "../code"]);
    let check_all = |extra_args: &[&str]| {
        let args =
            [&["check", "--all", "--portable", "--json", "--skip=name-in-both-files"], extra_args].concat();
        let output: Value = serde_json::from_str(&test_env.run_cli(&args).assert_status(1).stdout).unwrap();
        list_paths(&test_env, &output["findings"], "file").join(" ").replace(".cursor/mcp.json", "")
    };

    assert_eq!(check_all(&[]), " code/a/ code/b/ code/fifo/ code/link/");
    check_all(&["--fix"]);
    assert_eq!(check_all(&[]), "code/fifo/");
    assert_eq!(test_env.read_entry(&second.join(".cursor/mcp.json"), "s")["env"]["PORT"], "80");
}

#[test]
fn check_of_a_directory_uses_each_projects_context() {
    let test_env = TestEnvironment::new();
    test_env.write_file(&test_env.global_file, "{ broken");
    let output = test_env.run_cli(&["check", "."]).assert_status(0);
    assert!(output.stdout.contains("There is no mcp.json to check."), "{}", output.stdout);

    let servers = json!({"s": {"command": "git", "envFile": "${workspaceFolder}/.env"}});
    let root = create_project(&test_env, "my app/a", servers.clone());
    create_project(&test_env, "my app/b", servers);
    test_env.write_file(&root.join(".env"), "MODE=test\n");
    let skip_option = "--skip=desktop-only,command-not-found";
    let output = test_env.run_cli_json(&["check", skip_option, ".", "b"]);
    assert_eq!(list_paths(&test_env, &output["findings"], "file"), ["my app/b/.cursor/mcp.json"]);
    let output = test_env.run_cli_expecting_success(&["check", skip_option, "a/.cursor"]);
    assert_eq!(output, "Checked 1 file.\nNo problems.\n");
}

#[test]
fn check_is_inconclusive_if_search_fails() {
    let test_env = TestEnvironment::new();
    create_project(&test_env, "code/shop", json!({}));
    test_env.write_file(&test_env.home.join("code/team.code-workspace"), "{ broken");
    test_env.run_cli_expecting_success(&["projects", "add", "../code"]);

    let output = test_env.run_cli_expecting_success(&["check", "--all"]);
    assert!(
        output.contains("1 location could not be searched") && !output.contains("No problems"),
        "{output}"
    );
    assert_eq!(test_env.run_cli_json(&["check", "--all"])["searchErrors"].as_array().unwrap().len(), 1);
    test_env.run_cli(&["check", "--all", "--strict"]).assert_status(1);
}

#[test]
fn other_client_file_is_listed_beside_unreadable_config_file() {
    let test_env = TestEnvironment::new();
    fs::create_dir_all(test_env.home.join("code/shop/.cursor/mcp.json")).unwrap();
    test_env.write_servers(&test_env.home.join("code/shop/.mcp.json"), json!({"notes": {"command": "x"}}));
    test_env.run_cli_expecting_success(&["projects", "add", "../code"]);

    let output = test_env.run_cli(&["list", "--all"]).assert_status(2);
    assert!(output.stdout.contains("notes  Claude Code"), "{}", output.stdout);
}
