//! Discovers managed env files in a renamed or copied project, since the index stores absolute paths.

use std::fs;
use std::path::{Path, PathBuf};

use super::managed_env_file::{DIRECTORY, HEADER};
use super::{SecretId, SecretIndex, SecretOverrides, StoredSecret, scan};
use crate::cursor::{self, env_file};
use crate::detection::ValueContext;

/// Adds the unindexed managed env files under `root`, a project or the home directory, to `secret_index`.
///
/// An indexed secret with the same file name and key whose root directory no longer exists is treated as
/// moved and keeps its id. Any other secret gets an id derived from the matching secret's id or from the file
/// header, so the id is deterministic across processes until the index is saved.
pub fn discover_env_files(secret_index: &mut SecretIndex, root: &Path, overrides: &SecretOverrides) {
    for path in list_env_files(root) {
        if secret_index.list_env_file_secrets(&path).next().is_some() {
            continue;
        }
        let Ok(Some(text)) = env_file::read_env_file(&path) else { continue };
        let header = text.lines().next().unwrap_or_default();
        for pair in env_file::parse_assignments(&text) {
            let is_counterpart = |secret: &&StoredSecret| {
                secret.key == pair.key
                    && secret.env_file.as_ref().is_some_and(|it| it.file_name() == path.file_name())
            };
            let counterparts: Vec<_> = secret_index.secrets.values().filter(is_counterpart).collect();
            let moved = counterparts.iter().find(|it| it.env_file.as_deref().is_some_and(is_root_missing));
            let (server, seed) = match counterparts.first() {
                Some(counterpart) => (moved.unwrap_or(counterpart).server.clone(), counterpart.id.as_str()),
                None if header.starts_with(HEADER)
                    && !scan::find_secrets(pair.value, ValueContext::Named(pair.key), overrides)
                        .is_empty() =>
                {
                    (path.file_stem().unwrap_or_default().display().to_string(), header)
                }
                None => continue,
            };
            let derive_id =
                |attempt| SecretId::from_seed(&format!("{seed} {} {} {attempt}", path.display(), pair.key));
            let find_unused_id = || {
                (0..=secret_index.secrets.len())
                    .map(derive_id)
                    .find(|id| !secret_index.secrets.contains_key(id))
            };
            let Some(id) = moved.map(|secret| secret.id.clone()).or_else(find_unused_id) else { continue };
            let secret = StoredSecret { id, server, key: pair.key.into(), env_file: Some(path.clone()) };
            secret_index.secrets.insert(secret.id.clone(), secret);
        }
    }
}

/// Skips symbolic links, because a link in a cloned project can target any of the user's files.
fn list_env_files(root: &Path) -> Vec<PathBuf> {
    let directory = root.join(cursor::CURSOR_DIRECTORY).join(DIRECTORY);
    if !directory.symlink_metadata().is_ok_and(|it| it.is_dir()) || root.to_str().is_none() {
        return Vec::new();
    }
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_file()));
    files
        .map(|entry| entry.path())
        .filter(|path| path.to_str().is_some_and(|it| it.ends_with(".env")))
        .collect()
}

fn is_root_missing(env_file: &Path) -> bool {
    env_file.ancestors().nth(3).is_some_and(|root| matches!(root.try_exists(), Ok(false)))
}
