//! The only code path that writes the user's config files.

use std::collections::HashMap;
use std::path::PathBuf;

use super::error::CommitError;
use super::{Change, catalog_update, lifecycle};
use crate::filesystem::state_file::{self, StoreLock};
use crate::filesystem::{self, FileChange, FileContents};
use crate::history::{self, RecordBody, RecordHeader, SecretReplacement, SecretScrubber};
use crate::inventory::SecretUsage;
use crate::jsonc::{MergeConflict, merge_documents};
use crate::secrets::{Destination, launcher_path};
use crate::{Result, Workspace, inventory};

/// Maximum number of write attempts. Another program may save between the comparison and the write.
const MAX_WRITE_ATTEMPTS: usize = 5;

/// Stores the secrets of `change`, merges `change` with the files on disk, adds a history record and writes
/// the files. Returns the id of the history record, or `None` if no record was created.
pub fn commit_change(workspace: &Workspace, change: &Change) -> Result<Option<u64>> {
    let paths = || change.files.iter().map(|file| &file.path);
    history::require_project_directories(workspace, paths())?;
    // A planner may have loaded further projects, whose uses of stored secrets the commit must register.
    let workspace = &history::load_projects(workspace, paths());
    let result = apply_change(workspace, change);
    // `remove_stale_plaintext` acquires the store lock, so it must run after `apply_change` has released that
    // lock.
    history::remove_stale_plaintext(workspace);
    result
}

fn apply_change(workspace: &Workspace, change: &Change) -> Result<Option<u64>> {
    change.rejection.clone().map_or(Ok(()), Err)?;
    // An empty undo is still recorded, so that the next undo targets the preceding record.
    if change.is_empty() && change.undoes.is_none() {
        return Ok(None);
    }
    if !change.secret_transaction.is_empty() || change.files.len() > 1 {
        // Checks write permissions first: a later failure would leave an unused secret in the store and an
        // unused export command in the shell profile, and Cursor would see the writes that are rolled back.
        change.files.iter().try_for_each(|file| filesystem::require_writable_file(&file.path))?;
    }
    let secret_store_lock = lifecycle::begin_commit(workspace, change)?;
    catalog_update::record_tracked_secrets(workspace, change);
    change.secret_transaction.store_values(workspace)?;
    let prepared = state_file::acquire_lock(&workspace.user.directories)
        .and_then(|lock| Ok((rebase_files(&change.files)?, lock)));
    // After this point a record may reference the stored values, so a failed write does not delete them.
    let (files, lock) =
        prepared.inspect_err(|error| change.secret_transaction.roll_back(workspace, error))?;
    let written = install_launcher(workspace, &files, &lock)
        .and_then(|()| write_and_record_change(workspace, change, files, &lock));
    drop(lock);
    let record =
        written.inspect_err(|_| _ = change.secret_transaction.try_restore_overwritten_values(workspace))?;
    catalog_update::record_stored_values(workspace, change);
    change.secret_transaction.delete_secrets(workspace)?;
    change.secret_transaction.remove_provided_values(workspace)?;
    lifecycle::finish_commit(workspace, change, record, secret_store_lock)?;
    // Clears the history last, so that the change can still be undone if an earlier step fails.
    if change.clears_history {
        history::clear_history(workspace)?;
    }
    if change.repairs_profile {
        crate::secrets::login::repair_profile(&workspace.user.directories, &workspace.user.keychain)?;
    }
    Ok(record)
}

fn write_and_record_change(
    workspace: &Workspace,
    change: &Change,
    mut files: Vec<FileChange>,
    lock: &StoreLock,
) -> Result<Option<u64>> {
    let provided = &change.secret_transaction.provided;
    if files.is_empty() && change.replaced.is_empty() && provided.values.is_empty() && change.undoes.is_none()
    {
        return Ok(None);
    }
    let scrubber = SecretScrubber::new(&change.secret_transaction.new_values, &change.known_values);
    let mut referencing_paths = list_referencing_paths(workspace, &change.replaced);
    referencing_paths.extend(provided.config_paths.iter().cloned());
    let lost_lines =
        change.secret_transaction.removed_uses.iter().filter(|(_, to)| *to == Destination::EnvFile);
    let unused_lines: Vec<_> =
        lost_lines.filter_map(|(id, _)| workspace.user.secret_index.secrets.get(id)).collect();
    let mut modified_path = PathBuf::new();
    for _ in 0..MAX_WRITE_ATTEMPTS {
        let mut header = RecordHeader::new(&change.title, &files, referencing_paths.clone(), change.undoes)
            .with_origin(workspace);
        header.restores.extend(&change.later_restored_ids);
        let mut body = RecordBody::new(&files, change.replaced.clone(), change.relocations.clone());
        body.unused_lines.extend(unused_lines.iter().copied().cloned());
        (body.provided, body.removed) = (provided.values.clone(), provided.removed.clone());
        let pending = history::begin_record(workspace, &header, body, scrubber.as_ref(), lock)?;
        let (written, result) = write_files(&files);
        if written == files.len() {
            let id = pending.id;
            pending.mark_committed();
            return Ok(Some(id));
        }
        // Keeps the change atomic: rolls back the written files in reverse order.
        let reverse_change = |file: &FileChange| FileChange {
            before: file.after.clone(),
            after: file.before.clone(),
            ..file.clone()
        };
        if write_files(&files[..written].iter().rev().map(reverse_change).collect::<Vec<_>>()).0 < written {
            pending.mark_committed();
            return Err(CommitError::PartialWrite { path: files[written].path.clone() }.into());
        }
        result?;
        modified_path.clone_from(&files[written].path);
        files = rebase_files(&change.files)?;
    }
    Err(CommitError::TooManyAttempts { path: modified_path, attempt_count: MAX_WRITE_ATTEMPTS }.into())
}

/// Returns the paths of the known config files that reference a secret in `replaced`.
fn list_referencing_paths(workspace: &Workspace, replaced: &[SecretReplacement]) -> Vec<PathBuf> {
    if replaced.is_empty() {
        return Vec::new();
    }
    let usage = SecretUsage::scan(workspace);
    let files = usage.list_files().filter(|(workspace, file)| {
        let used_ids = inventory::find_used_secret_ids(workspace, file);
        replaced.iter().any(|it| used_ids.contains(&it.secret))
    });
    files.map(|(_, file)| file.path.clone()).collect()
}

/// Returns the number of files written. Stops at the first error or concurrently modified file.
fn write_files(files: &[FileChange]) -> (usize, Result<()>) {
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.before != file.after) {
        let [before, after] =
            [&file.before, &file.after].map(|side| side.as_ref().map(FileContents::to_bytes));
        match filesystem::replace_file_if_unchanged(&file.path, before.as_deref(), after.as_deref()) {
            Ok(true) => {}
            other => return (index, other.map(drop)),
        }
    }
    (files.len(), Ok(()))
}

/// Rebases each of `files` onto the disk, or onto an earlier element whose path links to the same file.
fn rebase_files(files: &[FileChange]) -> Result<Vec<FileChange>> {
    let (mut rebased, mut indexes) = (Vec::<FileChange>::new(), HashMap::new());
    for file in files {
        let current = match indexes.insert(filesystem::resolve_symlinks(&file.path)?, rebased.len()) {
            Some(index) => rebased[index].after.clone(),
            None => FileContents::read(&file.path)?,
        };
        rebased.push(rebase_file(file, current)?);
    }
    Ok(rebased)
}

/// Rebases `file` from `file.before` onto `current` with a three-way merge.
pub(super) fn rebase_file(file: &FileChange, current: Option<FileContents>) -> Result<FileChange> {
    if current == file.before {
        return Ok(file.clone());
    }
    let [base, ours] = file.get_before_and_after_text();
    let theirs = current.clone().unwrap_or_default();
    let text = merge_documents(base, ours, &theirs.text, None).map_err(|MergeConflict(mut fields)| {
        fields.retain(|field| !field.is_root());
        CommitError::MergeConflict { path: file.path.clone(), fields }
    })?;
    filesystem::check_size_limit(&file.path, text.len() as u64, filesystem::CONFIG_LIMIT)?;
    let after = if text == theirs.text { current.clone() } else { Some(text.into()) };
    Ok(FileChange { path: file.path.clone(), before: current, after })
}

/// Installs the launcher binary if the new text of any of `files` contains the launcher's path.
fn install_launcher(workspace: &Workspace, files: &[FileChange], lock: &StoreLock) -> Result<()> {
    let directories = &workspace.user.directories;
    let launcher_path = crate::jsonc::escape_json_string(
        &launcher_path::get_launcher_copy_path(directories).to_string_lossy(),
    );
    if files.iter().any(|file| file.get_before_and_after_text()[1].contains(&launcher_path)) {
        launcher_path::install_launcher(directories, lock)?;
    }
    Ok(())
}
