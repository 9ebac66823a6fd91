//! An isolated home directory with one project. Tests cannot access the developer's files or keychain.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use mcpdesk_core::jsonc::Document;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const MCPDESK: &str = env!("CARGO_BIN_EXE_mcpdesk");

pub struct TestEnvironment {
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    pub global_file: PathBuf,
    pub project_file: PathBuf,
    pub env: BTreeMap<&'static str, OsString>,
    tokens: Mutex<Vec<String>>,
    _temp_directory: TempDir,
}

pub struct CommandOutput {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl TestEnvironment {
    pub fn new() -> Self {
        let directory = TempDir::new().unwrap();
        let root = mcpdesk_core::filesystem::resolve_symlinks(directory.path()).unwrap();
        let (home, runtime_directory) = (root.join("home"), root.join("run"));
        let project = home.join("my app");
        fs::create_dir_all(project.join(".cursor")).unwrap();
        mcpdesk_core::filesystem::create_private_directory(&runtime_directory).unwrap();
        let inherited = ["PATH", "PATHEXT", "SystemRoot", "ComSpec", "WINEPREFIX", "WINEPATH"];
        let mut env: BTreeMap<_, _> =
            inherited.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))).collect();
        env.extend([
            ("HOME", home.clone().into()),
            ("USERPROFILE", home.clone().into()),
            ("LOCALAPPDATA", home.join("AppData/Local").into()),
            ("APPDATA", home.join("AppData/Roaming").into()),
            ("SHELL", "/bin/bash".into()),
            ("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/bus", runtime_directory.display()).into()),
            ("XDG_RUNTIME_DIR", runtime_directory.into()),
        ]);
        let [global_file, project_file] = [&home, &project].map(|root| root.join(".cursor").join("mcp.json"));
        Self {
            root,
            home,
            project,
            global_file,
            project_file,
            env,
            tokens: Mutex::default(),
            _temp_directory: directory,
        }
    }

    /// Generates a random credential. Any later command that prints it fails the test.
    pub fn generate_token(&self) -> String {
        // Alternate uppercase, digit and lowercase, so that the detector never classifies the token as a
        // word.
        let choose_character =
            |alphabet: &[u8]| char::from(alphabet[RandomState::new().hash_one(0) as usize % alphabet.len()]);
        let token: String = (0..12)
            .flat_map(|_| {
                [
                    choose_character(b"BCDFGHJKLM"),
                    choose_character(b"23456789"),
                    choose_character(b"npqrstvwz"),
                ]
            })
            .collect();
        self.tokens.lock().unwrap().push(token.clone());
        token
    }

    pub fn write_file(&self, path: &Path, content: impl AsRef<[u8]>) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Writes a config file with `servers` to `path`, and returns its text.
    pub fn write_servers(&self, path: &Path, servers: Value) -> String {
        let text = format!("{:#}\n", json!({ "mcpServers": servers }));
        self.write_file(path, &text);
        text
    }

    pub fn read_text(&self, path: &Path) -> String {
        fs::read_to_string(path).unwrap()
    }

    pub fn read_entry(&self, path: &Path, name: &str) -> Value {
        Document::parse(self.read_text(path)).unwrap().root().unwrap().to_value()["mcpServers"][name].take()
    }

    /// Builds a command that runs `program` in the project directory with the isolated environment.
    pub fn build_command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    pub fn run_git(&self, args: &[&str]) {
        assert!(self.build_command("git").args(args).output().unwrap().status.success(), "git {args:?}");
    }

    #[track_caller]
    pub fn run_cli_with_stdin(&self, args: &[&str], input: &str) -> CommandOutput {
        let mut command = self.build_command(MCPDESK);
        let mut child = command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            !self.contains_token(&stdout) && !self.contains_token(&stderr),
            "{args:?} printed a secret:\n{stdout}{stderr}"
        );
        CommandOutput { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub fn run_cli(&self, args: &[&str]) -> CommandOutput {
        self.run_cli_with_stdin(args, "")
    }

    /// Asserts exit status 0 and returns stdout.
    #[track_caller]
    pub fn run_cli_expecting_success(&self, args: &[&str]) -> String {
        self.run_cli(args).assert_status(0).stdout
    }

    /// Asserts exit status 2 and returns stderr.
    #[track_caller]
    pub fn run_cli_expecting_failure(&self, args: &[&str]) -> String {
        self.run_cli(args).assert_status(2).stderr
    }

    #[track_caller]
    pub fn run_cli_json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run_cli(&[args, &["--json"]].concat()).stdout).unwrap()
    }

    pub fn contains_token(&self, text: &str) -> bool {
        self.tokens.lock().unwrap().iter().any(|token| text.contains(token))
    }

    /// Returns the paths of all files under `root` that contain a generated token.
    pub fn find_files_with_tokens(&self) -> Vec<PathBuf> {
        let (mut pending_directories, mut matching_paths) = (vec![self.root.clone()], Vec::new());
        while let Some(directory) = pending_directories.pop() {
            for path in fs::read_dir(directory).unwrap().map(|item| item.unwrap().path()) {
                if path.is_dir() {
                    pending_directories.push(path);
                } else if path.is_file()
                    && !path.ends_with("bin/mcpdesk")
                    && self.contains_token(&String::from_utf8_lossy(&fs::read(&path).unwrap()))
                {
                    matching_paths.push(path);
                }
            }
        }
        matching_paths
    }
}

impl CommandOutput {
    #[track_caller]
    pub fn assert_status(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }
}
