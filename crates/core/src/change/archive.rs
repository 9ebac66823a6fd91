//! Archives secret values for undo. An env file contains a variable only while an entry references it. When
//! the last reference is removed, the value is archived under the same id: in the keychain, or in a separate
//! file if no keychain is available.

use std::collections::{BTreeMap, BTreeSet};

use crate::filesystem::state_file::{self, StateFile};
use crate::secrets::keychain::UnlockPolicy;
use crate::secrets::{ArchivedLine, SecretId, SecretIndex, StoredSecret, managed_env_file, store};
use crate::{Result, Workspace};

/// Moves the values of `ids` from their env files to the archive. `record` is the id of the history record
/// that removed the last reference to those values.
pub fn archive_env_file_values(
    workspace: &Workspace,
    secret_index: &SecretIndex,
    ids: &BTreeSet<SecretId>,
    record: u64,
) -> Result<()> {
    let mut ids = ids.clone();
    ids.retain(|id| {
        !secret_index.archived_lines.contains_key(id)
            && secret_index.secrets.get(id).is_some_and(|it| it.env_file.is_some())
    });
    let values = store::read_available_values(
        &workspace.user.keychain,
        secret_index,
        &ids,
        UnlockPolicy::SHORT_TIMEOUT,
    )?;
    let items: Vec<_> =
        values.iter().map(|(id, value)| (id, secret_index.secrets[id].get_label(), value)).collect();
    let Some((first_id, ..)) = items.first() else { return Ok(()) };
    // Checks keychain access first: an edit that does not require the keychain must not trigger an unlock
    // prompt.
    let is_in_keychain = workspace
        .user
        .keychain
        .get_secrets(std::slice::from_ref(first_id), UnlockPolicy::SHORT_TIMEOUT)
        .is_ok()
        && workspace
            .user
            .keychain
            .set_secrets(&items)
            .inspect_err(|error| tracing::warn!("Archiving to a file instead of the keychain: {error}"))
            .is_ok();

    let lock = state_file::acquire_lock(&workspace.user.directories)?;
    let (mut updated, mut lines) = (SecretIndex::load(&workspace.user.directories)?, Vec::new());
    for (id, value) in &values {
        let Some(StoredSecret { key, env_file, .. }) = updated.secrets.get_mut(id) else { continue };
        let Some(path) = env_file.take() else { continue };
        if !is_in_keychain {
            let archive_path = path.with_file_name(format!("unused-{id}.env"));
            managed_env_file::set_variable(&archive_path, key, Some(value))?;
            *env_file = Some(archive_path);
        }
        lines.push((path.clone(), key.clone()));
        updated.archived_lines.insert(id.clone(), ArchivedLine { env_file: path, record });
    }
    updated.save(&workspace.user.directories, &lock)?;
    lines.iter().try_for_each(|(path, key)| managed_env_file::set_variable(path, key, None))
}

/// Writes the archived `lines` back into their env files.
pub fn restore_lines(workspace: &Workspace, lines: &BTreeMap<SecretId, ArchivedLine>) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let values = store::read_all_values(
        &workspace.user.keychain,
        &workspace.user.secret_index,
        lines.keys().cloned().collect(),
    )?;
    let lock = state_file::acquire_lock(&workspace.user.directories)?;
    let (mut secret_index, mut archive_files, mut keychain_ids) =
        (SecretIndex::load(&workspace.user.directories)?, vec![], vec![]);
    for (id, line) in lines {
        let (Some(secret), Some(_)) =
            (secret_index.secrets.get_mut(id), secret_index.archived_lines.remove(id))
        else {
            continue;
        };
        managed_env_file::set_variable(&line.env_file, &secret.key, Some(&values[id]))?;
        match secret.env_file.replace(line.env_file.clone()) {
            Some(path) => archive_files.push((path, secret.key.clone())),
            None => keychain_ids.push(id.clone()),
        }
    }
    secret_index.save(&workspace.user.directories, &lock)?;
    archive_files.iter().try_for_each(|(path, key)| managed_env_file::set_variable(path, key, None))?;
    drop(lock);
    workspace.user.keychain.delete_secrets(&keychain_ids, UnlockPolicy::SHORT_TIMEOUT)
}
