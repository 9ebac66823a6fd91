//! The environment variables that Cursor has at startup.

#[cfg(unix)]
mod error;

use std::collections::BTreeMap;
use std::path::Path;

#[cfg(unix)]
pub use self::error::{LoginShellError, ShellFailure};
use crate::Result;

/// The hidden subcommand that a login shell runs to print its environment.
pub const PRINT_COMMAND: &str = "print-environment";

/// VS Code sets this variable while it reads the environment, and shell profiles test it to skip interactive
/// steps.
#[cfg(unix)]
const RESOLVING_VARIABLE: &str = "VSCODE_RESOLVING_ENVIRONMENT";

/// A map of environment variables. Does not implement `Debug`, because the values may contain secrets.
#[derive(Clone, Default)]
pub struct Environment {
    variables: BTreeMap<String, String>,
}

impl Environment {
    pub fn from_process() -> Self {
        let text = |value: std::ffi::OsString| value.into_string().ok();
        std::env::vars_os().filter_map(|(name, value)| text(name).zip(text(value))).collect()
    }

    /// Reads the environment of an interactive login shell, as Cursor is reported to do at startup. The shell
    /// runs `cli`, the mcpdesk executable, to print the environment. The variables in `excluded` are not
    /// inherited, so they are set only if the shell profile sets them.
    #[cfg(unix)]
    pub fn from_login_shell(cli: &Path, home: &Path, excluded: &[&str]) -> Result<Self> {
        const PROGRAM_VARIABLE: &str = "MCPDESK_PROGRAM";
        const INTERACTIVE_LOGIN: &[&str] = &["-i", "-l", "-c"];
        // Passes the path in an environment variable, to avoid shell-specific quoting.
        let (flags, program): (&[&str], _) = match get_shell_name().as_str() {
            "nu" => (INTERACTIVE_LOGIN, format!("^$env.{PROGRAM_VARIABLE}")),
            "pwsh" | "pwsh-preview" => (&["-Login", "-Command"], format!("& $env:{PROGRAM_VARIABLE}")),
            "csh" | "tcsh" | "bsd-csh" => (&["-ic"], format!("\"${PROGRAM_VARIABLE}\"")),
            "xonsh" => (INTERACTIVE_LOGIN, format!("/usr/bin/env ${PROGRAM_VARIABLE}")),
            _ => (INTERACTIVE_LOGIN, format!("\"${PROGRAM_VARIABLE}\"")),
        };
        let output = query_shell(home, |command, marker| {
            command.args(flags).arg(format!("{program} {PRINT_COMMAND} {marker}")).env(PROGRAM_VARIABLE, cli);
            excluded.iter().for_each(|name| _ = command.env_remove(name));
        })?;
        let mut variables: BTreeMap<String, String> =
            serde_json::from_slice(&output).map_err(|_| build_shell_error(ShellFailure::InvalidOutput))?;
        variables.retain(|name, _| name != PROGRAM_VARIABLE && name != RESOLVING_VARIABLE);
        Ok(Self { variables })
    }

    /// Reads from the Windows registry the environment that a new Cursor process would receive.
    #[cfg(windows)]
    pub fn from_login_shell(_cli: &Path, _home: &Path, excluded: &[&str]) -> Result<Self> {
        use windows_registry::{CURRENT_USER, LOCAL_MACHINE, Type};

        let mut environment = Self::from_process();
        environment.variables.retain(|name, _| !excluded.iter().any(|it| it.eq_ignore_ascii_case(name)));
        let mut paths = Vec::new();
        let system = LOCAL_MACHINE.open(r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment");
        for key in [system, CURRENT_USER.open("Environment")].into_iter().flatten() {
            let mut values: Vec<_> = key.values().into_iter().flatten().collect();
            // Processes literal values first, because expandable values may reference them.
            values.sort_by_key(|(_, value)| value.ty() == Type::ExpandString);
            for (name, value) in values {
                let expands = value.ty() == Type::ExpandString;
                let Ok(text) = String::try_from(value) else { continue };
                let text = if expands { environment.expand_percent_variables(&text) } else { text };
                match name.to_uppercase() {
                    name if name == "PATH" => paths.push(text),
                    // In the system key, `USERNAME` is always SYSTEM.
                    name if name == "USERNAME" => {}
                    name => drop(environment.variables.insert(name, text)),
                }
            }
        }
        environment.variables.insert("PATH".into(), paths.join(";"));
        Ok(environment)
    }

    /// Expands `%NAME%` in `text` from `self`. The Windows API would use this process's variables, which may
    /// be stale.
    #[cfg(windows)]
    fn expand_percent_variables(&self, mut text: &str) -> String {
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('%') {
            let known = after.split_once('%').and_then(|(name, rest)| Some((self.get(name)?, rest)));
            let (value, rest) = known.unwrap_or(("%", after));
            expanded.extend([before, value]);
            text = rest;
        }
        expanded + text
    }

    /// Serializes the variables as JSON between two copies of `marker`, for `from_login_shell` to parse.
    pub fn serialize_with_marker(&self, marker: &str) -> String {
        format!("{marker}{}{marker}", serde_json::json!(self.variables))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let value =
            if cfg!(windows) { self.variables.get(&name.to_uppercase()) } else { self.variables.get(name) };
        value.map(String::as_str)
    }

    pub fn variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }
}

impl FromIterator<(String, String)> for Environment {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        let normalize_name =
            |(name, value): (String, String)| (if cfg!(windows) { name.to_uppercase() } else { name }, value);
        Self { variables: pairs.into_iter().map(normalize_name).collect() }
    }
}

#[cfg(unix)]
pub fn get_login_shell() -> std::path::PathBuf {
    let default = if cfg!(target_os = "macos") { "/bin/zsh" } else { "/bin/sh" };
    std::env::var_os("SHELL").filter(|shell| !shell.is_empty()).unwrap_or_else(|| default.into()).into()
}

#[cfg(unix)]
pub fn get_shell_name() -> String {
    get_login_shell().file_name().unwrap_or_default().display().to_string()
}

/// Returns the directory of zsh's `.zprofile`. Queries zsh, because `~/.zshenv` may set `ZDOTDIR` without
/// exporting it.
#[cfg(unix)]
pub fn query_zsh_directory(home: &Path) -> Result<std::path::PathBuf> {
    use std::os::unix::ffi::OsStrExt;

    let output = query_shell(home, |command, marker| {
        command.arg("-c").arg(format!("builtin print -rn -- {marker}\"${{ZDOTDIR:-$HOME}}\"{marker}"));
    })?;
    Ok(home.join(std::ffi::OsStr::from_bytes(&output)))
}

/// Runs the login shell with the arguments that `configure` adds, and returns its output between two copies
/// of the marker. Output from startup files outside the markers is discarded.
#[cfg(unix)]
fn query_shell(home: &Path, configure: impl FnOnce(&mut std::process::Command, &str)) -> Result<Vec<u8>> {
    use std::os::unix::process::CommandExt;

    use crate::process;

    // The leading letter prevents shells from parsing the marker as a number.
    let marker = format!("m{}", crate::secret_id::SecretId::generate_random()?);
    let mut command = process::create_background_command(get_login_shell());
    configure(command.env("HOME", home).env(RESOLVING_VARIABLE, "1").current_dir(home), &marker);
    // SAFETY: setsid is async-signal-safe. Without a new session, an interactive shell would acquire the
    // controlling terminal.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let extract_payload = move |output: &[u8]| {
        let mut offsets = memchr::memmem::find_iter(output, &marker);
        let (start, end) = (offsets.next()? + marker.len(), offsets.next()?);
        Some(output[start..end].to_vec())
    };
    let extract = extract_payload.clone();
    let timeout = std::time::Duration::from_secs(10);
    let (_, output) = process::run_command_until_output_complete(command, &[], timeout, move |output| {
        extract(output).is_some()
    })
    .map_err(|cause| build_shell_error(ShellFailure::Io(cause)))?;
    extract_payload(&output).ok_or_else(|| build_shell_error(ShellFailure::EarlyExit))
}

#[cfg(unix)]
fn build_shell_error(source: ShellFailure) -> crate::Error {
    LoginShellError { shell: get_login_shell(), source }.into()
}
