//! Finds the references by id in a cloned project's file that name a secret stored for another file.
//!
//! An id cannot be guessed, but it can be published, as with a global file in a dotfiles repository.

use std::collections::BTreeSet;

use super::ConfigFile;
use crate::filesystem::{git, resolve_symlinks};
use crate::secrets::{SecretId, SecretIndex, binding, find_references};
use crate::{Directories, Scope};

impl ConfigFile {
    /// Returns the ids of the references in this file, including those written with JSON escapes.
    pub fn collect_reference_ids(&self) -> BTreeSet<SecretId> {
        let root = self.as_document().and_then(|it| it.root()).filter(|_| self.get_text().contains('\\'));
        let decoded = root.map(|it| it.to_value().to_string());
        find_references(decoded.as_deref().unwrap_or(self.get_text())).map(|(_, id)| id).collect()
    }

    /// Returns whether the root directory is the home directory, or contains the global file's symlink target.
    pub fn has_global_root(&self, directories: &Directories) -> bool {
        let root = self.get_root_directory();
        resolve_symlinks(&directories.home).is_ok_and(|it| it == root)
            || resolve_symlinks(&directories.get_global_config_path()).is_ok_and(|it| it.starts_with(root))
    }

    /// Returns those of `ids` that this file's entries must not receive: git tracks the file, mcpdesk did not write
    /// the id into it, and the secret was stored for another file.
    pub fn find_foreign_ids(
        &self,
        mut ids: BTreeSet<SecretId>,
        directories: &Directories,
        secret_index: &SecretIndex,
    ) -> BTreeSet<SecretId> {
        let (root, grants) = (self.get_root_directory(), secret_index.grants.as_ref());
        ids.retain(|id| id.get_reference_name().is_none());
        let is_legacy_project = grants.is_none() && secret_index.projects.contains(root);
        if ids.is_empty() || self.get_scope() == Scope::Global || is_legacy_project {
            return BTreeSet::new();
        }
        let granted_ids = grants.and_then(|it| it.get(&binding::compute_directory_key(root)?));
        ids.retain(|id| {
            !granted_ids.is_some_and(|it| it.contains(id))
                && !secret_index.source_files.get(id).is_some_and(|paths| paths.contains(&self.path))
        });
        if ids.is_empty() || self.has_global_root(directories) {
            return BTreeSet::new();
        }
        let global_ids =
            Self::load(Scope::Global, directories.get_global_config_path(), None).collect_reference_ids();
        let project_ids: Option<BTreeSet<_>> = grants.map(|it| it.values().flatten().collect());
        // What remains is an id that an older release wrote into a project, which works in all of its clones.
        ids.retain(|id| {
            global_ids.contains(id)
                || secret_index.source_files.get(id).is_some_and(|paths| !paths.is_empty())
                || secret_index.secrets.contains_key(id)
                    && project_ids.as_ref().is_some_and(|it| !it.contains(id))
        });
        if ids.is_empty() || self.may_come_from_clone() { ids } else { BTreeSet::new() }
    }

    /// Whether git tracks this file or its directory. Either may be a symlink, even to the global file.
    pub fn may_come_from_clone(&self) -> bool {
        self.path.ancestors().take(2).any(git::may_track_directory_entry)
    }
}
