//! Synchronizes exported variables and env files with the config files, before and after each commit.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::sync::Arc;

use super::error::CommitError;
use super::{Change, archive, delete_secrets, grants, variable_confirmation};
use crate::filesystem::state_file::{self, StateFile};
use crate::inventory::{self, SecretUsage};
use crate::secrets::{Destination, IndexIntegrity, SecretIndex, shell_profile};
use crate::{Directories, Error, Project, Result, Workspace, filesystem, history};

/// Held from before a value is stored until the file that references it is written, so that no other process
/// deletes the value as unused. Separate from the store lock, which would block every writer during a
/// keychain prompt.
pub struct SecretStoreLock {
    _file: File,
}

/// Registers the projects of `workspace`, and verifies the preconditions of `change` on stored secrets.
pub fn begin_commit(workspace: &Workspace, change: &Change) -> Result<Option<SecretStoreLock>> {
    let (transaction, directories) = (&change.secret_transaction, &workspace.user.directories);
    if transaction.is_empty() && transaction.added_uses.is_empty() && transaction.removed_uses.is_empty() {
        // A change without secrets must not block on the lock or fail on a state file error.
        if let Err(error) = register_project(workspace) {
            tracing::warn!("Cannot register the project: {error}");
        }
        return Ok(None);
    }
    let lock = lock_secret_store(directories, transaction.deleted_ids.is_empty())?
        .ok_or(CommitError::SecretStoreBusy)?;
    let is_written = |project: &&Project| change.files.iter().any(|it| it.path == project.get_config_path());
    let secret_index = update_secret_index(workspace, |current| {
        // Deletion needs the env files of the other projects, which only a full scan finds.
        let mut secret_index = if transaction.deleted_ids.is_empty() {
            record_loaded_projects(current)
        } else {
            SecretUsage::scan(current).secret_index
        };
        // Registered before the write, so that a crash cannot leave a reference in an unregistered project.
        for Project { root } in workspace.iter_projects().filter(is_written) {
            secret_index.projects.insert(root.clone());
            secret_index.project_uses.entry(root.clone()).or_default();
        }
        grants::grant_added_references(&mut secret_index, workspace, change);
        Ok(secret_index)
    })?;
    let planned = &workspace.user.secret_index;
    if let Some((id, _)) = transaction.added_uses.iter().find(|(id, _)| {
        secret_index.secrets.get(id) != planned.secrets.get(id)
            || secret_index.find_exported_variable(id) != planned.find_exported_variable(id)
    }) {
        return Err(CommitError::SecretChanged { name: planned.get_secret_name(id) }.into());
    }
    delete_secrets::verify_deletions_before_commit(workspace, transaction)?;
    Ok(Some(lock))
}

/// Stops exporting the variables that no known file uses, and archives the unused env file lines.
pub fn finish_commit(
    workspace: &Workspace,
    change: &Change,
    record: Option<u64>,
    lock: Option<SecretStoreLock>,
) -> Result<()> {
    match lock {
        Some(lock) => release_unused_secrets(workspace, change, record, &lock)
            .map_err(|source| CommitError::CleanupFailed { source }.into()),
        // An external edit may have removed a reference since the last commit.
        None if !workspace.user.secret_index.variables.is_empty() => {
            let released = lock_secret_store(&workspace.user.directories, false).and_then(|lock| {
                lock.map_or(Ok(()), |lock| release_unused_secrets(workspace, change, record, &lock))
            });
            if let Err(error) = released {
                tracing::warn!("Cannot release unused secrets: {error}");
            }
            Ok(())
        }
        None => Ok(()),
    }
}

/// Registers the open project if it uses a stored secret. Writes only to the data directory.
pub fn register_project(workspace: &Workspace) -> Result<()> {
    if workspace.user.secret_index.secrets.is_empty() {
        return Ok(());
    }
    update_secret_index(workspace, |current| Ok(record_loaded_projects(current))).map(drop)
}

fn release_unused_secrets(
    workspace: &Workspace,
    change: &Change,
    record: Option<u64>,
    _lock: &SecretStoreLock,
) -> Result<()> {
    let workspace = workspace.reload();
    let in_env_files = change.secret_transaction.new_values.iter().filter(|it| it.secret.env_file.is_some());
    let lost = change.secret_transaction.removed_uses.iter().filter(|(_, to)| *to == Destination::EnvFile);
    let mut lines: BTreeSet<_> =
        lost.map(|(id, _)| id).chain(in_env_files.map(|it| &it.secret.id)).cloned().collect();
    let secret_index = update_secret_index(&workspace, |current| {
        let open_uses = inventory::find_workspace_uses(current);
        lines.retain(|id| !open_uses.contains(&(id.clone(), Destination::EnvFile)));
        let mut exported = current.user.secret_index.variables.values();
        if lines.is_empty() && exported.all(|id| open_uses.contains(&(id.clone(), Destination::Env))) {
            return Ok(record_loaded_projects(current));
        }
        let usage = SecretUsage::scan(current);
        lines.retain(|id| !usage.may_be_used(id, Destination::EnvFile));
        let mut secret_index = usage.secret_index.clone();
        let unexported =
            secret_index.variables.extract_if(.., |_, id| !usage.may_be_used(id, Destination::Env));
        secret_index.inactive_variables.extend(unexported);
        Ok(secret_index)
    })?;
    // A repair creates no history record, so the archived `lines` are attributed to the latest record.
    let find_latest_record = || history::list_records(&workspace).next().map(|item| item.id);
    let record = record.or_else(|| lines.first().and_then(|_| find_latest_record()));
    archive::archive_env_file_values(&workspace, &secret_index, &lines, record.unwrap_or_default())
}

fn record_loaded_projects(workspace: &Workspace) -> SecretIndex {
    let mut secret_index = SecretIndex::clone(&workspace.user.secret_index);
    // An index written by an older release has no `project_uses`.
    if secret_index.projects.iter().any(|root| !secret_index.project_uses.contains_key(root)) {
        return SecretUsage::scan(workspace).secret_index;
    }
    inventory::record_project_uses(&mut secret_index, workspace);
    secret_index
}

/// Reloads the secret index of `workspace` under the store lock, calls `update`, and saves the index if it
/// changed. A variable removed from `variables` is no longer exported.
pub(super) fn update_secret_index(
    workspace: &Workspace,
    update: impl FnOnce(&Workspace) -> Result<SecretIndex>,
) -> Result<SecretIndex> {
    let lock = state_file::acquire_lock(&workspace.user.directories)?;
    let (saved, mut current) = (SecretIndex::load(&workspace.user.directories)?, workspace.clone());
    current.user.secret_index = Arc::new(saved.clone());
    current.discover_env_files();
    let inferred = variable_confirmation::infer_missing_confirmations(&current);
    Arc::make_mut(&mut current.user.secret_index).confirmed_projects.extend(inferred);
    if saved.grants.is_none() {
        let inferred_grants = grants::infer_grants(&current);
        Arc::make_mut(&mut current.user.secret_index).grants = Some(inferred_grants);
    }
    let mut secret_index = update(&current)?;
    let unexported: Vec<_> =
        saved.variables.keys().filter(|it| !secret_index.variables.contains_key(*it)).cloned().collect();
    if !unexported.is_empty() {
        shell_profile::unexport_variables(&mut secret_index, &unexported, &lock)?;
    }
    let lacks_backup =
        saved.integrity == IndexIntegrity::Intact && !SecretIndex::has_backup(&workspace.user.directories);
    if secret_index != saved || lacks_backup || matches!(saved.integrity, IndexIntegrity::Recovered(_)) {
        secret_index.save(&workspace.user.directories, &lock)?;
    }
    Ok(secret_index)
}

/// Returns `None` if another process holds the lock and `should_wait` is false.
fn lock_secret_store(directories: &Directories, should_wait: bool) -> Result<Option<SecretStoreLock>> {
    filesystem::create_private_directory(&directories.data)?;
    let path = directories.data.join("secrets.lock");
    let to_error = |cause| Error::io("lock", &path, &cause);
    let file = File::options().create(true).append(true).read(true).open(&path).map_err(to_error)?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) if should_wait => file.lock().map_err(to_error)?,
        Err(TryLockError::WouldBlock) => return Ok(None),
        Err(TryLockError::Error(cause)) => return Err(to_error(cause)),
    }
    Ok(Some(SecretStoreLock { _file: file }))
}
