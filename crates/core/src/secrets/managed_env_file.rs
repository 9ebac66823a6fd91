//! Writes the managed env files that store secrets.

use std::path::Path;

use super::error::ManagedEnvFileError;
use super::{ExposeSecret, SecretId, SecretString};
use crate::cursor::env_file;
use crate::filesystem::git::GitStatus;
use crate::{Result, filesystem};

/// The name of the env file directory, a sibling of `mcp.json`.
pub const DIRECTORY: &str = "secrets";
/// The prefix of the first line, followed by a random id that identifies the file and its copies.
pub const HEADER: &str = "# mcpdesk: secrets for one MCP server, ";

/// Sets `key` to `value` in the env file at `path`. `None` removes the key, and deletes the file if no key
/// remains. The caller must hold the state lock.
pub fn set_variable(path: &Path, key: &str, value: Option<&SecretString>) -> Result<()> {
    // `env_file::read` decodes lossily, so writing its result back would corrupt invalid UTF-8.
    let previous_text =
        String::from_utf8(filesystem::read_file(path, filesystem::CONFIG_LIMIT)?.unwrap_or_default())
            .map_err(|_| ManagedEnvFileError::NotUtf8 { path: path.into() })?;
    let mut text: String = previous_text
        .lines()
        .filter(|line| env_file::parse_assignments(line).all(|it| it.key != key))
        .flat_map(|line| [line, "\n"])
        .collect();
    if let Some(value) = value {
        if previous_text.is_empty() {
            text = format!("{HEADER}{}\n", SecretId::generate_random()?);
        }
        text += &env_file::format_assignment(key, value.expose_secret())
            .ok_or_else(|| ManagedEnvFileError::UnrepresentableValue { key: key.into() })?;
        ensure_git_ignored(path)?;
    } else if text.lines().all(|line| line.starts_with(HEADER)) {
        return filesystem::replace_file_if_unchanged(path, Some(previous_text.as_bytes()), None).map(drop);
    }
    filesystem::write_file(path, text.as_bytes())
}

/// Ensures that git ignores `path` by creating a `.gitignore` in its directory. An existing `.gitignore` is
/// never modified.
fn ensure_git_ignored(path: &Path) -> Result<()> {
    const IGNORE_ALL_PATTERN: &[u8] = b"*\n";
    let gitignore_path = path.with_file_name(".gitignore");
    if gitignore_path.symlink_metadata().is_err() {
        filesystem::write_file(&gitignore_path, IGNORE_ALL_PATTERN)?;
    }
    let is_managed_gitignore = || {
        !gitignore_path.is_symlink()
            && filesystem::read_file(&gitignore_path, filesystem::CONFIG_LIMIT)
                .is_ok_and(|it| it.as_deref() == Some(IGNORE_ALL_PATTERN))
    };
    let error = match GitStatus::from_path(path) {
        GitStatus::Tracked => ManagedEnvFileError::Tracked { path: path.into() },
        GitStatus::Unknown if !is_managed_gitignore() => {
            ManagedEnvFileError::UnknownGitStatus { path: path.into() }
        }
        GitStatus::WouldBeTracked if !is_managed_gitignore() => {
            ManagedEnvFileError::NotIgnored { path: path.into() }
        }
        _ => return Ok(()),
    };
    Err(error.into())
}
