//! Windows-specific tests. Credential Manager and the registry cannot be isolated, so tests that write to
//! them are ignored except under Wine and in CI, and restore the previous state.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use mcpdesk_core::Environment;
use mcpdesk_core::secrets::keychain::UnlockPolicy;
use mcpdesk_core::secrets::{ExposeSecret, Keychain, SecretId, SecretString};
use serde_json::{Value, json};
use windows_registry::{CURRENT_USER, Type};

use crate::test_environment::{MCPDESK, TestEnvironment};

#[test]
fn resolves_directories_from_windows_variables() {
    let mut test_env = TestEnvironment::new();
    test_env.env.insert("HOME", test_env.root.join("not this").into());
    test_env.env.insert("LOCALAPPDATA", test_env.root.join("local").into());
    test_env.run_cli_expecting_success(&["add", "a", "--", r"C:\Program Files\é\a.exe", r"D:\data\"]);
    assert_eq!(test_env.read_entry(&test_env.global_file, "a")["args"], json!([r"D:\data\"]));
    assert!(test_env.root.join(r"local\mcpdesk").is_dir());
    assert_eq!(test_env.run_cli_json(&["list"])["servers"][0]["file"], json!(test_env.global_file));
}

#[test]
fn normalizes_equivalent_project_paths() {
    let test_env = TestEnvironment::new();
    test_env.run_cli_expecting_success(&["add", "a", "--scope", "project", "--", "x"]);
    let path = test_env.project.to_str().unwrap();
    for equivalent_path in [format!(r"\\?\{path}"), path.replace('\\', "/"), format!(r"{path}\.cursor\..\")] {
        let listed = test_env.run_cli_json(&["list", "--project", &equivalent_path]);
        assert_eq!(listed["servers"][0]["file"], json!(test_env.project_file), "{equivalent_path}");
    }
}

#[test]
fn resolves_shim_with_or_without_pathext() {
    let mut test_env = TestEnvironment::new();
    let bin = install_shims(&mut test_env);
    test_env.write_file(&bin.join("tool.bat"), "@exit /b 1");
    test_env.write_file(&bin.join("tool.cmd"), "@exit /b 7");
    test_env.write_file(&bin.join("tool"), "#!/bin/sh");
    test_env.write_file(&test_env.project.join("tool.cmd"), "@exit /b 9");
    test_env.env.insert("PATHEXT", ".EXE;.CMD;.BAT".into());
    test_env.run_cli(&["run", "--", "tool"]).assert_status(7);
    test_env.run_cli(&["run", "--", "TOOL.BAT"]).assert_status(1);
    test_env.run_cli(&["run", "--", "./tool"]).assert_status(9);

    test_env.env.remove("PATHEXT");
    fs::remove_file(bin.join("tool.bat")).unwrap();
    test_env.run_cli(&["run", "--", "tool"]).assert_status(7);
    assert!(test_env.run_cli_expecting_failure(&["run", "--", "absent"]).contains("Cannot start absent"));
}

#[test]
fn shim_receives_arguments_unchanged() {
    let mut test_env = TestEnvironment::new();
    install_shims(&mut test_env);
    let args = [
        "-y",
        "@scope/pkg@^1",
        "two words",
        "",
        r"C:\my dir\",
        "a&b|c>d",
        "(x)",
        "k=v,w;z",
        "hi!",
        r#"{"a": "b & c"}"#,
        "é",
    ];
    assert_eq!(
        capture_server_inputs(test_env.build_command(MCPDESK).args(["run", "--", "npx"]).args(args)).args,
        args
    );
}

#[test]
fn shim_receives_percent_signs_unchanged() {
    let mut test_env = TestEnvironment::new();
    install_shims(&mut test_env);
    let args = ["p%40ss%PATH%", "100%"];
    assert_eq!(
        capture_server_inputs(test_env.build_command(MCPDESK).args(["run", "--", "npx"]).args(args)).args,
        args
    );
}

#[test]
fn launcher_propagates_server_exit_status() {
    let test_env = TestEnvironment::new();
    for status in [0, 3, 9009] {
        test_env.run_cli(&["run", "--", "cmd", "/c", "exit", &status.to_string()]).assert_status(status);
    }
}

#[test]
fn killing_launcher_kills_shimmed_server() {
    let mut test_env = TestEnvironment::new();
    install_shims(&mut test_env);
    let mut command = test_env.build_command(MCPDESK);
    let mut launcher = command
        .args(["run", "--", "npx"])
        .env(KEEP_ALIVE_VARIABLE, "1")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(launcher.stdout.take().unwrap());
    assert!(output.by_ref().lines().any(|line| line.unwrap().contains(REPORT_PREFIX)));
    launcher.kill().unwrap();
    launcher.wait().unwrap();
    // The pipe reaches EOF only after every process with its write handle has exited.
    let mut rest = String::new();
    output.read_to_string(&mut rest).unwrap();
    assert!(!rest.contains(KEEP_ALIVE_VARIABLE), "{rest}");
}

#[test]
fn variable_names_are_case_insensitive() {
    let mut test_env = TestEnvironment::new();
    let bin = install_shims(&mut test_env);
    test_env.env.insert("PATH", test_env.home.clone().into());
    test_env.env.insert("Region", "europe".into());
    let entry = json!({"command": "npx", "args": ["-y", "${env:rEGION}"], "env": {"Path": bin}});
    test_env.write_servers(&test_env.global_file, json!({ "a": entry }));
    assert!(test_env.run_cli_expecting_success(&["show", "a"]).contains("europe"));
    assert_eq!(test_env.run_cli_json(&["check"])["findings"], json!([]));
}

#[test]
fn write_retries_on_transient_sharing_violation() {
    for share_mode in [SHARE_NOTHING, SHARE_READ, SHARE_READ_AND_WRITE] {
        let test_env = TestEnvironment::new();
        let open_file = open_config_with_share_mode(&test_env, share_mode);
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(300));
            drop(open_file);
        });
        test_env.run_cli_expecting_success(&["set", "a", "command", "y"]);
        assert_eq!(test_env.read_entry(&test_env.global_file, "a")["command"], "y");
    }
}

#[test]
fn persistent_sharing_violation_leaves_file_unchanged() {
    for share_mode in [SHARE_NOTHING, SHARE_READ, SHARE_READ_AND_WRITE] {
        let test_env = TestEnvironment::new();
        let open_file = open_config_with_share_mode(&test_env, share_mode);
        let stderr = test_env.run_cli_expecting_failure(&["set", "a", "command", "y"]);
        assert!(stderr.contains("the file is locked by another program"), "{stderr}");
        drop(open_file);
        assert_eq!(test_env.read_entry(&test_env.global_file, "a")["command"], "x");
        assert_eq!(fs::read_dir(test_env.home.join(".cursor")).unwrap().count(), 1);
    }
}

#[test]
#[ignore = "writes to Credential Manager"]
fn replaces_and_deletes_all_chunks_of_long_secret() {
    let (id, keychain) = (SecretId::generate_random().unwrap(), Keychain::Subprocess(MCPDESK.into()));
    let ids = [id.clone()];
    let _cleanup = CleanupGuard(|| drop(keychain.delete_secrets(&ids, UnlockPolicy::SHORT_TIMEOUT)));
    // The first value has a multi-byte character that spans two credential items.
    for value in ["€".repeat(3000), "x".repeat(2561), "y".repeat(2560), "z".into()] {
        keychain.set_secrets(&[(&id, "a test".into(), &SecretString::from(value.clone()))]).unwrap();
        assert_eq!(
            keychain.get_secrets(&ids, UnlockPolicy::SHORT_TIMEOUT).unwrap()[0]
                .as_ref()
                .unwrap()
                .expose_secret(),
            value
        );
    }
    keychain.delete_secrets(&ids, UnlockPolicy::SHORT_TIMEOUT).unwrap();
    assert!(keychain.get_secrets(&ids, UnlockPolicy::SHORT_TIMEOUT).unwrap()[0].is_none());
}

#[test]
#[ignore = "writes to Credential Manager"]
fn launcher_delivers_stored_secrets() {
    let mut test_env = TestEnvironment::new();
    install_shims(&mut test_env);
    test_env.env.remove("PATHEXT");
    let (short, long) = (test_env.generate_token(), test_env.generate_token().repeat(150));
    let entry = json!({"command": "npx", "args": ["--api-key", short], "env": {"Api_Token": long}});
    let before = test_env.write_servers(&test_env.global_file, json!({ "a": entry }));
    let cleanup = CleanupGuard(|| drop(test_env.run_cli(&["secrets", "uninstall", "--yes"])));
    test_env.run_cli_expecting_success(&["secrets", "move", "--yes"]);
    assert_eq!(test_env.find_files_with_tokens(), [] as [PathBuf; 0]);

    let moved = test_env.read_entry(&test_env.global_file, "a");
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut command = test_env.build_command(text(&moved["command"]));
    command.args(moved["args"].as_array().unwrap().iter().map(text));
    command.env("Api_Token", text(&moved["env"]["Api_Token"]));
    let server = capture_server_inputs(&mut command);
    assert_eq!(server.args, ["--api-key", &short]);
    assert_eq!(server.env["Api_Token"], long);

    drop(cleanup);
    assert_eq!(test_env.read_text(&test_env.global_file), before);
    assert_eq!(command.output().unwrap().status.code(), Some(2));
}

#[test]
#[ignore = "writes to Credential Manager and the registry"]
fn remote_secret_round_trips_through_user_environment() {
    let test_env = TestEnvironment::new();
    let token = format!("{}%TEMP%", test_env.generate_token());
    let entry = json!({"url": "https://example.com/mcp", "headers": {"X-Api-Key": token}});
    let before = test_env.write_servers(&test_env.global_file, json!({ generate_unique_name(): entry }));
    let cleanup = CleanupGuard(|| drop(test_env.run_cli(&["secrets", "uninstall", "--yes"])));
    test_env.run_cli_expecting_success(&["secrets", "move", "--to", "env", "--yes"]);

    let text = test_env.read_text(&test_env.global_file);
    let (name, _) = text.split_once("${env:").unwrap().1.split_once('}').unwrap();
    let key = CURRENT_USER.open("Environment").unwrap();
    assert_eq!((key.get_type(name).unwrap(), key.get_string(name).unwrap()), (Type::String, token));
    drop(cleanup);
    assert!(key.get_type(name).is_err());
    assert_eq!(test_env.read_text(&test_env.global_file), before);
}

#[test]
#[ignore = "writes to the registry"]
fn login_environment_expands_registry_variables() {
    let key = CURRENT_USER.create("Environment").unwrap();
    let [outer, inner] = ["A", "Z"].map(|letter| format!("{letter}{}", generate_unique_name()));
    let _cleanup = CleanupGuard(|| drop([&outer, &inner].map(|name| key.remove_value(name))));
    key.set_expand_string(&outer, format!(r"%NO_SUCH%;%{inner}%\bin;5%")).unwrap();
    key.set_string(&inner, "here").unwrap();
    let fresh = Environment::from_login_shell(MCPDESK.as_ref(), Path::new(""), &[]).unwrap();
    assert_eq!(fresh.get(&outer.to_lowercase()), Some(r"%NO_SUCH%;here\bin;5%"));
    assert!(fresh.get("Path").unwrap().to_lowercase().contains(r"\windows\system32"));
}

#[test]
#[ignore = "writes to the registry"]
fn installer_appends_directory_to_long_path_once() {
    let (test_env, key) = (TestEnvironment::new(), CURRENT_USER.create("Environment").unwrap());
    let original = key.get_value("Path");
    let _cleanup = CleanupGuard(|| match &original {
        Ok(value) => key.set_value("Path", value).unwrap(),
        Err(_) => key.remove_value("Path").unwrap(),
    });
    let long = r"%USERPROFILE%\some\tool;".repeat(400);
    key.set_expand_string("Path", &long).unwrap();
    test_env.run_cli_expecting_success(&["user-path"]);
    test_env.run_cli_expecting_success(&["user-path"]);
    let install_directory = std::path::absolute(Path::new(MCPDESK).parent().unwrap()).unwrap();
    assert_eq!(key.get_string("Path").unwrap(), format!("{long};{}", install_directory.display()));
    test_env.run_cli_expecting_success(&["user-path", "--remove"]);
    assert_eq!((key.get_type("Path").unwrap(), key.get_string("Path").unwrap()), (Type::ExpandString, long));
}

const SHARE_NOTHING: u32 = 0;
const SHARE_READ: u32 = 1;
const SHARE_READ_AND_WRITE: u32 = 3;

fn open_config_with_share_mode(test_env: &TestEnvironment, share_mode: u32) -> File {
    test_env.write_servers(&test_env.global_file, json!({"a": {"command": "x"}}));
    File::options().read(true).share_mode(share_mode).open(&test_env.global_file).unwrap()
}

fn generate_unique_name() -> String {
    format!("test{}", std::process::id())
}

struct CleanupGuard<F: FnMut()>(F);

impl<F: FnMut()> Drop for CleanupGuard<F> {
    fn drop(&mut self) {
        self.0();
    }
}

const REPORT_PREFIX: &str = "RECEIVED:";
const KEEP_ALIVE_VARIABLE: &str = "STILL_ALIVE";

/// Sets PATH to a directory with an `npx.cmd` shim that forwards its arguments, as npm's shim does, to
/// `run_stub_server`. Returns that directory.
fn install_shims(test_env: &mut TestEnvironment) -> PathBuf {
    let (bin, tests) = (test_env.root.join("my tools"), std::env::current_exe().unwrap());
    let line =
        format!("@\"{}\" --ignored --nocapture --exact windows::run_stub_server -- %*\r\n", tests.display());
    test_env.write_file(&bin.join("npx.cmd"), line);
    test_env.env.insert("PATH", bin.clone().into());
    bin
}

#[test]
#[ignore = "stub server process spawned by other tests"]
fn run_stub_server() {
    if !std::env::args().any(|arg| arg == "windows::run_stub_server") {
        return;
    }
    let args: Vec<_> = std::env::args().skip_while(|arg| arg != "--").skip(1).collect();
    println!("{REPORT_PREFIX}{}", json!([args, std::env::vars().collect::<BTreeMap<_, _>>()]));
    if std::env::var_os(KEEP_ALIVE_VARIABLE).is_some() {
        std::thread::sleep(Duration::from_secs(20));
        println!("{KEEP_ALIVE_VARIABLE}");
    }
}

struct ServerInputs {
    args: Vec<String>,
    env: BTreeMap<String, String>,
}

#[track_caller]
fn capture_server_inputs(command: &mut Command) -> ServerInputs {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    let report = text.lines().find_map(|line| Some(line.split_once(REPORT_PREFIX)?.1));
    let (args, env) =
        serde_json::from_str(report.unwrap_or_else(|| panic!("no {REPORT_PREFIX} line in {output:?}")))
            .unwrap();
    ServerInputs { args, env }
}
