//! A directory that Cursor opens, and whose config file overrides the global one.

use std::path::{Path, PathBuf};

use super::error::DirectoryError;
use super::{CURSOR_DIRECTORY, join_config_path};
use crate::{Directories, Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Project {
    pub root: PathBuf,
}

impl Project {
    /// Returns `None` if `root` is the home directory, whose config file is the global one.
    pub fn open(directories: &Directories, root: &Path) -> Result<Option<Self>> {
        let root = dunce::canonicalize(root).map_err(|cause| Error::io("open the project", root, &cause))?;
        if !root.is_dir() {
            return Err(DirectoryError::ProjectNotDirectory { path: root }.into());
        }
        Ok((!directories.is_home(&root)).then_some(Self { root }))
    }

    /// Returns the nearest ancestor of `start` (inclusive) that contains `.cursor` or `.git`.
    pub fn find_enclosing(directories: &Directories, start: &Path) -> Option<Self> {
        let is_root =
            |directory: &&Path| directory.join(CURSOR_DIRECTORY).exists() || directory.join(".git").exists();
        let root = start.ancestors().find(is_root).filter(|directory| !directories.is_home(directory))?;
        Some(Self { root: root.into() })
    }

    pub fn get_config_path(&self) -> PathBuf {
        join_config_path(&self.root)
    }
}
