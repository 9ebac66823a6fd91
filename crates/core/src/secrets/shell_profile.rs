//! Manages the command that mcpdesk adds to the shell profile to export the managed variables. Windows uses
//! `user_environment.rs`.
//!
//! Profiles are often tracked in git, which cannot always be detected. The command is therefore identical on
//! every machine: it runs a private script, which contains all machine-specific paths.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::error::VariableExportError;
use super::keychain::UnlockPolicy;
use super::{ExposeSecret, Keychain, SecretIndex, SecretString};
use crate::cursor::variables;
use crate::filesystem::git::GitStatus;
use crate::filesystem::state_file::{self, StateFile, StoreLock};
use crate::filesystem::{self, CONFIG_LIMIT};
use crate::{Directories, Error, Result, environment};

/// The hidden subcommand that exports the managed variables when the shell profile is loaded.
pub const EXPORTS_COMMAND: &str = "exports";
pub const VARIABLE_VISIBILITY: &str = "every program started from your login shell";
const FISH_FILE: &str = "fish/conf.d/mcpdesk.fish";
/// The script path, relative to the home directory on every platform and independent of the data directory.
const SCRIPT_FILE: &str = ".local/share/mcpdesk/profile/exports.sh";
const LINE_MARKER: &str = "# mcpdesk: secrets for Cursor's MCP servers";

#[derive(Clone, Copy, PartialEq)]
pub enum ShellSyntax {
    Posix,
    Fish,
    Nushell,
}

#[derive(Clone, Copy, PartialEq)]
enum LinePosition {
    /// The index of mcpdesk's existing line in the shell profile, or the end of the file if absent.
    Current,
    Start,
    End,
}

/// The last error from exporting variables at shell startup, persisted for display in the UI.
#[derive(Default, Serialize, Deserialize)]
struct LastExportFailure {
    message: Option<String>,
}

impl StateFile for LastExportFailure {
    const FILE: &str = "profile-failure.json";
}

/// Returns an error if the login shell is unsupported. Does not spawn a shell.
pub fn require_supported_shell() -> Result<()> {
    get_syntax().map(drop)
}

/// Returns a description of the export mechanism for the change preview.
pub fn describe_export(directories: &Directories) -> Result<String> {
    let path = find_profile_path(directories)?;
    let sharing = match GitStatus::from_path(&path) {
        GitStatus::Private => "",
        GitStatus::Tracked => " (git tracks that file; the line holds no value and no path of this machine)",
        _ => " (git may share that file; the line holds no value and no path of this machine)",
    };
    Ok(format!("one marked line in {}{sharing}", directories.format_tilde_path(&path)))
}

/// Ensures that the shell profile contains mcpdesk's export command exactly once, and rewrites the export
/// script with the current paths.
pub fn export_variables(
    directories: &Directories,
    secret_index: &mut SecretIndex,
    _values: &[(&str, &SecretString)],
    lock: &StoreLock,
) -> Result<()> {
    let path = find_profile_path(directories)?;
    let script_path = directories.home.join(SCRIPT_FILE);
    let launcher = super::launcher_path::install_launcher(directories, lock)?;
    let [program, data_directory] = [&launcher, &directories.data]
        .map(|path| quote_argument(&path.to_string_lossy(), ShellSyntax::Posix));
    let script =
        format!("if [ -x {program} ]; then exec {program} {EXPORTS_COMMAND} \"$1\" {data_directory}; fi\n");
    replace_marked_line(&path, &format_profile_line(get_syntax()?), LinePosition::Current)?;
    secret_index.profiles.extend([path, script_path.clone()]);
    filesystem::write_file(&script_path.with_file_name(".gitignore"), b"*\n")?;
    filesystem::write_file(&script_path, script.as_bytes())
}

/// Moves mcpdesk's export command to the start of the shell profile if `to_start` is set, else to the end.
pub fn move_profile_line(directories: &Directories, to_start: bool, _lock: &StoreLock) -> Result<()> {
    let position = if to_start { LinePosition::Start } else { LinePosition::End };
    replace_marked_line(&find_profile_path(directories)?, &format_profile_line(get_syntax()?), position)
}

/// Returns the paths of the standard shell startup files and the indexed profiles, whether or not they exist.
pub fn list_startup_files(directories: &Directories, secret_index: &SecretIndex) -> Vec<PathBuf> {
    let names =
        [".profile", ".bash_profile", ".bash_login", ".bashrc", ".zshenv", ".zprofile", ".zshrc", ".zlogin"];
    names
        .iter()
        .map(|name| directories.home.join(name))
        .chain(secret_index.profiles.iter().cloned())
        .collect()
}

/// Removes mcpdesk's export command from the shell profile and deletes the export script, if `secret_index`
/// has no exported variables.
pub fn unexport_variables(
    secret_index: &mut SecretIndex,
    _names: &[String],
    _lock: &StoreLock,
) -> Result<()> {
    while secret_index.variables.is_empty()
        && let Some(path) = secret_index.profiles.pop_first()
    {
        if path.ends_with(SCRIPT_FILE) {
            remove_script(&path)?;
        } else {
            replace_marked_line(&path, "", LinePosition::Current)?;
        }
    }
    Ok(())
}

/// Returns the export statements, in `syntax`, that the shell evaluates at startup. Never prompts. Errors are
/// written to `LastExportFailure::FILE` instead of returned.
pub fn format_exports(directories: &Directories, syntax: ShellSyntax) -> String {
    let mut exported = BTreeMap::new();
    let mut read_values = || -> Result<()> {
        let secret_index = SecretIndex::load(directories)?;
        let ids: Vec<_> = secret_index.variables.values().cloned().collect();
        let values = Keychain::Direct.get_secrets(&ids, UnlockPolicy::Silent(Duration::from_millis(850)))?;
        let mut result = Ok(());
        for (name, value) in
            secret_index.variables.keys().zip(values).filter(|(name, _)| variables::is_valid_name(name))
        {
            match value {
                Some(value) => _ = exported.insert(name.clone(), value),
                None => result = Err(VariableExportError::MissingValue { variable: name.clone() }.into()),
            }
        }
        result
    };
    let message = read_values().err().map(|error| error.format_with_help());
    if message != read_last_failure(directories) {
        // Write the file without locking, so that shell startup never blocks. Readers treat a partially
        // written file as no failure.
        let path = directories.data.join(LastExportFailure::FILE);
        let written = state_file::encode_state(&path, &LastExportFailure { message }).and_then(|bytes| {
            std::fs::write(&path, bytes).map_err(|cause| Error::io("write", &path, &cause))
        });
        if let Err(error) = written {
            tracing::warn!("Cannot record the result of the profile line: {error}");
        }
    }
    let pairs = exported.iter().map(|(name, value)| (name, value.expose_secret()));
    match syntax {
        ShellSyntax::Posix => {
            pairs.map(|(name, value)| format!("export {name}={}\n", quote_argument(value, syntax))).collect()
        }
        ShellSyntax::Fish => {
            pairs.map(|(name, value)| format!("set -gx {name} {}\n", quote_argument(value, syntax))).collect()
        }
        ShellSyntax::Nushell => pairs.collect::<serde_json::Value>().to_string(),
    }
}

pub fn read_last_failure(directories: &Directories) -> Option<String> {
    LastExportFailure::load(directories).ok()?.message
}

fn get_syntax() -> Result<ShellSyntax> {
    match environment::get_shell_name().as_str() {
        "bash" | "zsh" | "sh" | "dash" | "ash" | "ksh" | "mksh" => Ok(ShellSyntax::Posix),
        "fish" => Ok(ShellSyntax::Fish),
        "nu" => Ok(ShellSyntax::Nushell),
        _ => Err(VariableExportError::UnsupportedShell { shell: environment::get_login_shell() }.into()),
    }
}

fn find_profile_path(directories: &Directories) -> Result<PathBuf> {
    require_supported_shell()?;
    let home = &directories.home;
    let config_home = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    Ok(match environment::get_shell_name().as_str() {
        "bash" => {
            // Bash reads only the first existing profile, so creating one of higher precedence would shadow
            // it.
            let candidates = [".bash_profile", ".bash_login"].map(|name| home.join(name));
            candidates.into_iter().find(|it| it.exists()).unwrap_or_else(|| home.join(".profile"))
        }
        "zsh" => environment::query_zsh_directory(home)?.join(".zprofile"),
        "fish" => config_home.unwrap_or_else(|| home.join(".config")).join(FISH_FILE),
        "nu" => config_home.unwrap_or_else(|| directories.config.clone()).join("nushell/login.nu"),
        _ => home.join(".profile"),
    })
}

fn format_profile_line(syntax: ShellSyntax) -> String {
    let script = format!("\"$HOME/{SCRIPT_FILE}\"");
    let command = match syntax {
        ShellSyntax::Posix => {
            format!("if [ -r {script} ]; then eval \"$(/bin/sh {script} sh 2>/dev/null)\"; fi")
        }
        ShellSyntax::Fish => format!("if test -r {script}; /bin/sh {script} fish 2>/dev/null | source; end"),
        // Nushell has no `eval`, and its `source` fails on a missing file.
        ShellSyntax::Nushell => format!(
            "try {{ ^/bin/sh ($env.HOME | path join '{SCRIPT_FILE}') nu e> /dev/null | from json | load-env }}"
        ),
    };
    format!("{command} {LINE_MARKER}\n")
}

fn remove_script(path: &Path) -> Result<()> {
    for path in [path, &path.with_file_name(".gitignore")] {
        if let Some(bytes) = filesystem::read_file(path, CONFIG_LIMIT)? {
            filesystem::replace_file_if_unchanged(path, Some(&bytes), None)?;
        }
    }
    // `remove_dir` fails for a non-empty directory, such as the data directory on Linux.
    path.ancestors().skip(1).take(2).for_each(|directory| _ = std::fs::remove_dir(directory));
    Ok(())
}

/// Replaces the marked line in `path` with `line`. Operates on bytes, because a profile may not be UTF-8.
fn replace_marked_line(path: &Path, line: &str, position: LinePosition) -> Result<()> {
    let before = filesystem::read_file(path, CONFIG_LIMIT)?;
    let (mut after, mut line) = (Vec::new(), line.as_bytes());
    if position == LinePosition::Start {
        after.extend(std::mem::take(&mut line));
    }
    for existing_line in before.as_deref().unwrap_or_default().split_inclusive(|&byte| byte == b'\n') {
        if !existing_line.trim_ascii_end().ends_with(LINE_MARKER.as_bytes()) {
            after.extend(existing_line);
        } else if position == LinePosition::Current {
            after.extend(std::mem::take(&mut line));
        }
    }
    if !line.is_empty() && after.last().is_some_and(|&byte| byte != b'\n') {
        after.push(b'\n');
    }
    after.extend(line);
    // An empty profile may shadow another profile, so only `FISH_FILE` is deleted when empty.
    let after =
        Some(after).filter(|after| !after.is_empty() || before.is_some() && !path.ends_with(FISH_FILE));
    if after != before && !filesystem::replace_file_if_unchanged(path, before.as_deref(), after.as_deref())? {
        return Err(VariableExportError::ProfileModified { path: path.into() }.into());
    }
    Ok(())
}

fn quote_argument(text: &str, syntax: ShellSyntax) -> String {
    if syntax == ShellSyntax::Fish {
        format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
