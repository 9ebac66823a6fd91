//! Reads the policy file of a project. `lint::policy` interprets it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::ConfigError;
use crate::cursor::{CONFIG_FILE_NAME, CURSOR_DIRECTORY};
use crate::filesystem::{self, FileContents};
use crate::{Error, Result};

pub const POLICY_FILE_NAME: &str = "mcpdesk.json";
const POLICY_LIMIT: u64 = 1 << 20;

/// Returns the path of the policy beside `config_path`, unless that is not a `.cursor/mcp.json`.
pub fn get_policy_path(config_path: &Path) -> Option<PathBuf> {
    let is_governed =
        config_path.ends_with(CONFIG_FILE_NAME) && config_path.parent()?.ends_with(CURSOR_DIRECTORY);
    is_governed.then(|| config_path.with_file_name(POLICY_FILE_NAME))
}

/// Returns `None`, after one system call, if nothing exists at `path`.
pub(super) fn read_policy(path: &Path) -> Result<Option<FileContents>> {
    let metadata = match path.symlink_metadata() {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.map_err(|cause| Error::io("read", path, &cause))?,
    };
    let create_link_error = || ConfigError::InvalidPolicyLink { path: path.into() };
    // A finding quotes its line, so a link to any other file could print that file into a CI log.
    if metadata.is_symlink() && !filesystem::resolve_symlinks(path)?.ends_with(POLICY_FILE_NAME) {
        return Err(create_link_error().into());
    }
    match filesystem::read_file(path, POLICY_LIMIT)? {
        Some(bytes) => FileContents::decode(path, bytes).map(Some),
        None if metadata.is_symlink() => Err(create_link_error().into()),
        None => Ok(None),
    }
}
