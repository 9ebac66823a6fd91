//! Reads whether git tracks or ignores a file, from the index and the ignore rules. No git process runs, so
//! no command in a repository's config can.

mod config;
mod error;
mod ignore_rules;
mod index;
mod repository;

use std::path::{Path, PathBuf};

use serde::Serialize;
use ts_rs::TS;

use self::config::LocalConfig;
use self::error::GitError;
use self::index::GitIndex;
use self::repository::Repository;
pub use self::repository::list_work_trees;
use super::resolve_symlinks;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum GitStatus {
    /// Outside any repository, or ignored.
    Private,
    /// Untracked and not ignored, so `git add` would stage it.
    WouldBeTracked,
    Tracked,
    /// The file is in a repository, but its index, config or ignore rules are unreadable.
    Unknown,
}

impl GitStatus {
    /// Returns the status of `path` after resolving symlinks.
    pub fn from_path(path: &Path) -> Self {
        read_status(path).unwrap_or_else(|error| {
            tracing::warn!("Cannot read the git status of {}: {error}", path.display());
            Self::Unknown
        })
    }

    pub fn is_shared(self) -> bool {
        self != Self::Private
    }

    pub fn may_be_tracked(self) -> bool {
        matches!(self, Self::Tracked | Self::Unknown)
    }
}

/// Returns the paths in and above the repository, existing or not, whose modification can change the
/// `GitStatus` of `path`.
pub fn list_state_paths(path: &Path) -> Vec<PathBuf> {
    let Ok(path) = resolve_symlinks(path) else { return Vec::new() };
    let repository = path.parent().and_then(|directory| Repository::discover(directory).ok()?);
    let is_relevant = |it: &&Path| repository.as_ref().is_none_or(|found| it.starts_with(&found.work_tree));
    let directories = path.ancestors().skip(1).filter(is_relevant);
    let mut paths: Vec<_> = directories.flat_map(|it| [it.join(".git"), it.join(".gitignore")]).collect();
    if let Some(Repository { git_directory, common_directory, .. }) = repository {
        paths.extend(["index", "HEAD"].map(|name| git_directory.join(name)));
        paths.extend([common_directory.join("config"), common_directory.join("info").join("exclude")]);
    }
    paths
}

/// Returns the common git directory of the repository that contains `directory`, and the path of `directory`
/// relative to its work tree.
pub fn locate_in_repository(directory: &Path) -> Option<(PathBuf, PathBuf)> {
    let repository = Repository::discover(directory).ok()??;
    Some((repository.common_directory, directory.strip_prefix(&repository.work_tree).ok()?.into()))
}

/// Whether `HEAD` moved after `path` was last written or deleted. A checkout, merge or reset writes the work tree
/// first, so git probably made that write.
pub fn has_head_moved_after(path: &Path) -> bool {
    let Some((path, repository)) = find_repository(path) else { return false };
    let read_time = |path: &Path| super::get_file_stamp(path).ok().map(|(_, time)| time);
    let write_time = path.ancestors().find_map(read_time);
    ["HEAD", "logs/HEAD"].iter().any(|name| read_time(&repository.git_directory.join(name)) >= write_time)
}

/// Whether a git command, such as a checkout, holds the index of the repository that contains `path`.
pub fn is_index_locked(path: &Path) -> bool {
    find_repository(path).is_some_and(|(_, repository)| repository.git_directory.join("index.lock").exists())
}

/// Whether git tracks `path` itself, which may be a symlink or a submodule. True if that cannot be determined.
pub fn may_track_directory_entry(path: &Path) -> bool {
    read_unresolved_status(path).map_or(true, GitStatus::may_be_tracked)
}

/// Returns `path` with symlinks resolved, and the repository that contains it.
fn find_repository(path: &Path) -> Option<(PathBuf, Repository)> {
    let path = resolve_symlinks(path).ok()?;
    let repository = Repository::discover(path.parent()?).ok()??;
    Some((path, repository))
}

fn read_status(path: &Path) -> Result<GitStatus, GitError> {
    read_unresolved_status(&resolve_symlinks(path)?)
}

fn read_unresolved_status(path: &Path) -> Result<GitStatus, GitError> {
    let Some(repository) = path.parent().map_or(Ok(None), Repository::discover)? else {
        return Ok(GitStatus::Private);
    };
    let relative_path = path.strip_prefix(&repository.work_tree).unwrap_or(path);
    let git_path = Vec::from_iter(relative_path.iter().map(|name| name.as_encoded_bytes())).join(&b'/');
    let config = LocalConfig::load(&repository)?;
    let index = GitIndex::load(&repository, config.get_hash_kind()?)?;
    if index.has_entry(&git_path) {
        return Ok(GitStatus::Tracked);
    }
    if index.has_opaque_ancestor(&git_path) {
        return Err(GitError::NotCheckedOut { path: path.into() });
    }
    let settings = config.resolve_settings(&repository)?;
    if index.has_equivalent_entry(&git_path, &settings, &repository.work_tree) {
        return Ok(GitStatus::Tracked);
    }
    let is_ignored = ignore_rules::is_ignored(&repository, &settings, &index, relative_path, &git_path)?;
    Ok(if is_ignored { GitStatus::Private } else { GitStatus::WouldBeTracked })
}
