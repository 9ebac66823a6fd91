//! Maintains `SecretIndex::grants`, the references by id that mcpdesk wrote into each project's file.

use std::collections::{BTreeMap, BTreeSet};

use super::Change;
use crate::inventory::SecretUsage;
use crate::secrets::{Destination, SecretId, SecretIndex, binding};
use crate::{Scope, Workspace};

/// Grants the references that `change` adds to a project's file. An undo adds only those that the file had
/// before, which may have come from a clone.
pub(super) fn grant_added_references(secret_index: &mut SecretIndex, workspace: &Workspace, change: &Change) {
    let Some(grants) = secret_index.grants.as_mut().filter(|_| change.undoes.is_none()) else { return };
    for file_change in &change.files {
        let file = workspace.files.iter().find(|it| it.path == file_change.path);
        let Some(file) = file.filter(|it| it.get_scope() == Scope::Project) else { continue };
        let [old_ids, mut ids] = [&file_change.before, &file_change.after]
            .map(|contents| file.with_contents(contents.clone()).collect_reference_ids());
        ids.retain(|id| id.get_reference_name().is_none() && !old_ids.contains(id));
        if !ids.is_empty()
            && let Some(key) = binding::compute_directory_key(file.get_root_directory())
        {
            grants.entry(key).or_default().extend(ids);
        }
    }
}

/// Returns the current references of the projects that an older release wrote to.
pub(super) fn infer_grants(workspace: &Workspace) -> BTreeMap<String, BTreeSet<SecretId>> {
    let (roots, mut grants) = (&workspace.user.secret_index.projects, BTreeMap::new());
    if roots.is_empty() {
        return grants;
    }
    let usage = SecretUsage::scan(workspace);
    let readable_files = usage.list_files().map(|(_, file)| file).filter(|it| it.get_contents().is_ok());
    let readable_roots: BTreeSet<_> = readable_files.map(|it| it.get_root_directory()).collect();
    for (root, uses) in usage.secret_index.project_uses.iter().filter(|(root, _)| roots.contains(*root)) {
        let ids = uses.iter().filter(|(_, to)| *to == Destination::Keychain).map(|(id, _)| id.clone());
        // An unreadable directory may block on access. Its path still marks the ids as those of a project.
        let key = readable_roots.get(root.as_path()).and_then(|it| binding::compute_directory_key(it));
        grants.insert(key.unwrap_or_else(|| root.to_string_lossy().into()), ids.collect::<BTreeSet<_>>());
    }
    grants.retain(|_, ids| !ids.is_empty());
    grants
}
