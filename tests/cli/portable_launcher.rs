//! Launcher entries in shared files, and secrets that come from commands.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::keyring::wait_until;
use crate::test_environment::{MCPDESK, TestEnvironment};

/// Returns an environment whose login shell finds `mcpdesk`, and whose project is a git repository.
pub fn create_shared_project() -> TestEnvironment {
    let mut test_env = TestEnvironment::new();
    let directory = test_env.root.join("path");
    fs::create_dir(&directory).unwrap();
    symlink(MCPDESK, directory.join("mcpdesk")).unwrap();
    let search_path = format!("{}:/usr/bin:/bin", directory.display());
    test_env.write_file(&test_env.home.join(".profile"), format!("export PATH={search_path}\n"));
    test_env.env.insert("PATH", search_path.into());
    test_env.run_git(&["init"]);
    test_env
}

fn create_entry(token: &str) -> Value {
    json!({"command": "printenv", "args": ["API_TOKEN"], "env": {"API_TOKEN": token}})
}

fn create_script(test_env: &TestEnvironment, path: PathBuf, body: &str) -> String {
    test_env.write_file(&path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path.display().to_string()
}

fn run_entry(mut command: Command, entry: &Value) -> Output {
    command.args(entry["args"].as_array().unwrap().iter().filter_map(Value::as_str));
    command.envs(entry["env"].as_object().unwrap().iter().map(|(name, it)| (name, it.as_str().unwrap())));
    command.output().unwrap()
}

/// Starts `entry` in `directory`, and returns the token that it prints or the launcher's error.
pub fn start_entry(test_env: &TestEnvironment, entry: &Value, directory: &Path) -> Result<String, String> {
    let mut command = test_env.build_command(entry["command"].as_str().unwrap());
    command.current_dir(directory);
    let Output { status, stdout, stderr } = run_entry(command, entry);
    let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(!test_env.contains_token(&stderr), "{stderr}");
    if status.success() { Ok(stdout.strip_suffix('\n').unwrap().into()) } else { Err(stderr) }
}

fn list_rule_ids(test_env: &TestEnvironment, args: &[&str]) -> Vec<Value> {
    let report = test_env.run_cli_json(&[&["check"], args].concat());
    report["findings"].as_array().unwrap().iter().map(|it| it["rule"].clone()).collect()
}

#[test]
fn binding_serves_only_its_own_project() {
    let test_env = create_shared_project();
    let (_keyring, token) = (test_env.start_keyring(), test_env.generate_token());
    let (project, file) = (test_env.project.clone(), test_env.project_file.clone());
    let remote = json!({"url": format!("https://example.com/mcp?api_key={}", test_env.generate_token()),
        "headers": {"Authorization": format!("Bearer {}", test_env.generate_token())}});
    let before = test_env.write_servers(&file, json!({"api": create_entry(&token), "remote": remote}));
    test_env.run_cli_expecting_success(&["secrets", "move", "--to", "keychain", "--yes"]);
    let (entry, moved) = (test_env.read_entry(&file, "api"), test_env.read_text(&file));
    let expected = json!({"command": "mcpdesk", "args": ["run", "--", "printenv", "API_TOKEN"],
        "env": {"API_TOKEN": "mcpdesk-secret:{API_TOKEN}"}});
    assert_eq!(entry, expected);
    assert_eq!(test_env.read_entry(&file, "remote")["command"], "mcpdesk");
    assert_eq!(test_env.find_files_with_tokens(), Vec::<PathBuf>::new());
    assert_eq!(list_rule_ids(&test_env, &[]), Vec::<Value>::new(), "{moved}");
    symlink(&project, test_env.home.join("link")).unwrap();
    for directory in [project.clone(), project.join(".cursor"), test_env.home.join("link")] {
        assert_eq!(start_entry(&test_env, &entry, &directory), Ok(token.clone()));
    }

    let nested = project.join("vendor/copy");
    for copy in [test_env.home.join("copy"), nested.clone()] {
        test_env.write_servers(&copy.join(".cursor/mcp.json"), json!({"api": entry}));
        let error = start_entry(&test_env, &entry, &copy).unwrap_err();
        assert!(error.contains("mcpdesk secrets bind API_TOKEN"), "{error}");
    }
    // The shell stands for Cursor's command line, which runs in the copy and honours `cwd`.
    let mut with_cwd = entry.clone();
    with_cwd["cwd"] = json!(project);
    test_env.write_servers(&nested.join(".cursor/mcp.json"), json!({"api": with_cwd}));
    let mut shell = test_env.build_command("sh");
    shell.current_dir(&nested).args(["-c", r#"(cd "$0" && exec mcpdesk "$@"); exit"#]).arg(&project);
    assert!(String::from_utf8(run_entry(shell, &entry).stderr).unwrap().contains("is not bound"));
    let mut other = entry.clone();
    other["args"][2] = "env".into();
    assert!(start_entry(&test_env, &other, &project).unwrap_err().contains("has this entry"));
    let mut with_home = entry.clone();
    with_home["env"]["HOME"] = json!(project);
    test_env.write_servers(&nested.join(".cursor/mcp.json"), json!({"api": with_home}));
    assert!(start_entry(&test_env, &with_home, &nested).unwrap_err().contains("HOME is set in the entry"));

    let renamed = test_env.home.join("renamed");
    fs::rename(&project, &renamed).unwrap();
    assert_eq!(start_entry(&test_env, &entry, &renamed), Ok(token.clone()));
    test_env.write_file(&file, &moved);
    test_env.run_git(&["init"]);
    assert!(start_entry(&test_env, &entry, &project).is_err(), "a new clone at the path has no binding");
    assert!(list_rule_ids(&test_env, &[]).contains(&json!("secret-reference")));
    assert_eq!(list_rule_ids(&test_env, &["--portable"]), Vec::<Value>::new());
    test_env.run_cli_expecting_success(&["secrets", "bind", "API_TOKEN", "--from", "../renamed", "--yes"]);
    assert_eq!(start_entry(&test_env, &entry, &project), Ok(token.clone()));
    test_env.run_cli_expecting_success(&["secrets", "unbind", "API_TOKEN", "--yes"]);
    assert!(start_entry(&test_env, &entry, &project).is_err());
    let own_token = test_env.generate_token();
    test_env.run_cli_with_stdin(&["secrets", "bind", "API_TOKEN"], &own_token).assert_status(0);
    assert_eq!(start_entry(&test_env, &entry, &project), Ok(own_token));
    assert_eq!(start_entry(&test_env, &entry, &renamed), Ok(token));

    fs::remove_dir_all(&project).unwrap();
    fs::rename(&renamed, &project).unwrap();
    test_env.run_cli_expecting_success(&["undo", "--yes"]);
    assert_eq!(test_env.read_text(&file), before);
}

#[test]
fn portable_entry_follows_edits_rotation_and_restore() {
    let test_env = create_shared_project();
    let (_keyring, file) = (test_env.start_keyring(), &test_env.project_file);
    let before = test_env.write_servers(file, json!({"api": create_entry(&test_env.generate_token())}));
    let move_args = ["secrets", "move", "--to", "keychain", "--yes"];
    let launcher = test_env.root.join("path/mcpdesk");
    fs::remove_file(&launcher).unwrap();
    assert!(test_env.run_cli_expecting_failure(&move_args).contains("not in your login shell's PATH"));
    create_script(&test_env, launcher.clone(), "exit 1");
    assert!(test_env.run_cli_expecting_failure(&move_args).contains("did not deliver"));
    assert_eq!(test_env.read_text(file), before);
    create_script(&test_env, launcher, &format!(r#"exec "{MCPDESK}" "$@""#));

    test_env.run_cli_expecting_success(&move_args);
    test_env.run_cli_expecting_success(&["secrets", "restore", "api", "--yes"]);
    assert_eq!(test_env.read_text(file), before);
    test_env.run_cli_expecting_success(&move_args);
    test_env.run_cli_expecting_success(&["rename", "api", "shop"]);
    test_env.run_cli_expecting_success(&["set", "shop", "env.MODE", "fast"]);
    assert!(!test_env.run_cli_expecting_success(&["export", "shop"]).contains("mcpdesk"));
    let token = test_env.generate_token();
    test_env.run_cli_with_stdin(&["secrets", "replace", "shop", "--yes"], &token).assert_status(0);
    let entry = test_env.read_entry(file, "shop");
    assert_eq!(start_entry(&test_env, &entry, &test_env.project), Ok(token.clone()));
    test_env.run_cli_expecting_success(&["move", "shop", "--to", "global", "--yes"]);
    for directory in [&test_env.home, &test_env.project] {
        assert_eq!(start_entry(&test_env, &entry, directory), Ok(token.clone()));
    }
    let copy = test_env.home.join("copy");
    test_env.write_servers(&copy.join(".cursor/mcp.json"), json!({"shop": entry}));
    assert!(start_entry(&test_env, &entry, &copy).is_err(), "a copy gets no global binding");
}

#[test]
fn pass_provides_a_secret_without_a_keychain() {
    let test_env = create_shared_project();
    let (token, file) = (test_env.generate_token(), &test_env.project_file);
    let run_shell = |script: &str| {
        let output =
            test_env.build_command("sh").args(["-ec", script]).env("TOKEN", &token).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    run_shell(
        r#"gpg --batch --passphrase '' --quick-generate-key test@example.com future-default default never
        pass init test@example.com; printf '%s\nuser: me\n' "$TOKEN" | pass insert --multiline api"#,
    );
    let mut entry = create_entry(&token);
    let project_program = create_script(&test_env, test_env.project.join("bin/pass"), "echo wrong");
    entry["env"]["PASSWORD_STORE_DIR"] = json!(test_env.project);
    entry["env"]["BASH_ENV"] = project_program.into();
    entry["env"]["PATH"] =
        format!("{}/bin:{}", test_env.project.display(), test_env.env["PATH"].display()).into();
    test_env.write_servers(file, json!({"api": entry}));
    test_env.run_git(&["add", ".cursor"]);
    let command_args = ["secrets", "command", "api", "env.API_TOKEN", "--yes", "--", "pass", "show"];
    let error = test_env.run_cli_expecting_failure(&[&command_args[..], &["absent"]].concat());
    assert!(error.contains("absent is not in the password store"), "{error}");
    test_env.run_cli_expecting_success(&[&command_args[..], &["api"]].concat());
    assert!(
        !test_env.contains_token(&test_env.read_text(file)) && !test_env.read_text(file).contains("show")
    );
    let received = start_entry(&test_env, &test_env.read_entry(file, "api"), &test_env.project);
    run_shell("gpgconf --kill all");
    assert_eq!(received, Ok(token));
    assert!(test_env.run_cli_expecting_success(&["secrets", "list"]).contains("Git tracked this value"));
    let error =
        test_env.run_cli_with_stdin(&["secrets", "replace", "api", "--yes"], "new").assert_status(2).stderr;
    assert!(error.contains("at its source"), "{error}");
    test_env.run_cli_expecting_success(&["remove", "api", "--yes"]);
    test_env.run_cli_expecting_success(&["secrets", "forget", "--yes"]);
}

#[test]
fn command_failures_are_bounded_and_looking_runs_nothing() {
    let test_env = TestEnvironment::new();
    let (file, token) = (&test_env.global_file, test_env.generate_token());
    let op_entry = create_entry("op://Private/My API/key");
    test_env.write_servers(
        file,
        json!({"api": create_entry("postgres://app:YOUR_PASSWORD@db/x"), "a": op_entry, "b": op_entry}),
    );
    let set_script = |body: &str| create_script(&test_env, test_env.root.join("source"), body);
    let script = set_script(r#"cat; echo run >>"$0.log"; echo 'p@ss word'"#);
    let args = ["secrets", "command", "api", "env.API_TOKEN", "--timeout", "1", "--yes", "--", &script];
    test_env.run_cli_expecting_success(&args);
    let listing = test_env.run_cli_expecting_success(&["secrets", "list"]);
    assert!(listing.contains("Not verified") && listing.contains("1Password"), "{listing}");
    test_env.run_cli(&["check"]);
    assert_eq!(test_env.read_text(&test_env.root.join("source.log")), "run\n");
    let entry = test_env.read_entry(file, "api");
    // The index's backup has the command too.
    fs::remove_file(test_env.home.join(".local/share/mcpdesk/secrets.json")).unwrap();
    assert_eq!(
        start_entry(&test_env, &entry, &test_env.home),
        Ok("postgres://app:p%40ss%20word@db/x".into())
    );

    for (body, expected) in [
        (&*format!("echo {token}; echo denied {token} >&2; exit 3"), "exit status: 3): denied"),
        ("echo", "printed no value"),
        ("yes", "more than the limit"),
        (r#"setsid sleep 600 & echo $! >"$0.pid"; wait"#, "timeout of 1 s"),
    ] {
        set_script(body);
        let error = start_entry(&test_env, &entry, &test_env.home).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    let status_path = format!("/proc/{}/stat", test_env.read_text(&test_env.root.join("source.pid")).trim());
    wait_until("the descendant's exit", || {
        !fs::read_to_string(&status_path).is_ok_and(|it| !it.contains(") Z "))
    });
    fs::remove_file(script).unwrap();
    assert!(start_entry(&test_env, &entry, &test_env.home).unwrap_err().contains("was not found"));
}

#[test]
fn bindings_follow_multi_target_move_and_promotion() {
    let test_env = create_shared_project();
    let (_keyring, token) = (test_env.start_keyring(), test_env.generate_token());
    let run_command = |line: &str| {
        test_env.run_cli_expecting_success(&Vec::from_iter(line.split(' ').chain(["--yes"])));
    };
    let start_server = |root: &Path| {
        start_entry(&test_env, &test_env.read_entry(&root.join(".cursor/mcp.json"), "api"), root)
    };
    test_env.write_servers(&test_env.project_file, json!({"api": create_entry(&token)}));
    run_command("secrets move --to keychain");
    let targets = ["one", "two"].map(|name| test_env.home.join(name));
    for root in &targets {
        test_env.run_git(&["init", root.to_str().unwrap()]);
    }

    run_command("move api --to-project ../one --to-project ../two");
    assert!(targets.iter().all(|root| start_server(root) == Ok(token.clone())));
    run_command("promote api");
    assert_eq!(start_server(&test_env.home), Ok(token.clone()));
    assert!(targets.iter().all(|root| !test_env.read_text(&root.join(".cursor/mcp.json")).contains("api")));
    run_command("undo");
    assert!(targets.iter().all(|root| start_server(root) == Ok(token.clone())));
    run_command("undo");
    assert_eq!(start_server(&test_env.project), Ok(token));
}
