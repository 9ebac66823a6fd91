//! Changes that revert history records.

mod entries;
mod error;
mod missing_values;
#[cfg(test)]
mod model_tests;
mod provided_values;
mod restore;
mod values;

use std::collections::{HashMap, HashSet};

pub use error::{UndoConflict, UndoError};
use provided_values::{RevertKind, revert_provided_values};
pub use restore::restore_version;
use values::RecordedValues;

use super::commit::rebase_file;
use super::{Change, ChangePlan, FileDiff, SideEffectKind, compute_diffs, source_files, stored_secrets};
use crate::config::ServerId;
use crate::filesystem::{FileChange, FileContents};
use crate::history::{
    self, ChangeCause, HistoryRecord, HistoryScope, ProvidedValue, RecordMetadata, RecordSelection,
    SecretReplacement,
};
use crate::secrets::store::SecretValues;
use crate::secrets::{SecretId, redact};
use crate::{Error, ErrorCode, FileId, Redacted, Result, Workspace};

/// Reverts the latest record that is not undone. If the files no longer contain that record's edits, the
/// change writes no file but is recorded, so that the next undo targets the preceding record.
pub fn undo_latest(workspace: &Workspace, scope: HistoryScope) -> Result<Change> {
    let mut change = plan_undo(workspace, scope, scope.find_latest_id(workspace)?)?;
    if change.is_empty() {
        let quoted_title = change.title.replacen("Undo ", "", 1);
        change.title =
            Redacted::from_message(format_args!("Skip {quoted_title}, of which nothing was left to undo"));
        let message = format!(
            "The files no longer contain {quoted_title}. The next undo reverts the preceding change."
        );
        change.add_side_effect(SideEffectKind::Note, message);
    }
    Ok(change)
}

/// Reverts the record `id` and preserves later edits.
pub fn revert_record(workspace: &Workspace, scope: HistoryScope, id: u64) -> Result<Change> {
    let change = plan_undo(workspace, scope, id)?;
    if change.is_empty() {
        return Err(UndoError::NoEffect { undo_title: change.title.into_string() }.into());
    }
    Ok(change)
}

/// Returns the diffs of the record `id`. Moved secrets are redacted, so the keychain is not accessed.
pub fn load_record_diffs(workspace: &Workspace, scope: HistoryScope, id: u64) -> Result<Vec<FileDiff>> {
    let HistoryRecord { metadata, body } = scope.find_record(workspace, id)?.load_record()?;
    let masks = body.collect_secret_ids().into_iter().map(|id| (id, redact::BULLETS.into())).collect();
    Ok(compute_diffs(workspace, &body.reconstruct_files(&metadata.header, &masks), &[]))
}

fn plan_undo(workspace: &Workspace, scope: HistoryScope, id: u64) -> Result<Change> {
    let RecordSelection { ref workspace, records: mut later, excluded } =
        scope.select_records_since(workspace, id)?;
    let record = later.remove(0).load_record()?;
    later.extend(excluded);
    later.sort_by_key(|metadata| metadata.id);
    let title = record.metadata.header.title.clone();
    if record.metadata.undone {
        return Err(UndoError::AlreadyUndone { title }.into());
    }
    history::require_project_directories(workspace, &record.metadata.header.paths)?;
    let is_cancelled = |metadata: &RecordMetadata| {
        metadata.undone || metadata.header.undoes.is_some_and(|undone| undone > id)
    };
    let paths: HashSet<_> = record.metadata.header.paths.iter().collect();
    let is_overlapping =
        |metadata: &&RecordMetadata| metadata.header.paths.iter().any(|it| paths.contains(it));
    let is_latest = later.iter().filter(is_overlapping).all(is_cancelled);
    let records: Vec<_> = std::iter::once(record)
        .chain(later.into_iter().flat_map(|it| it.load_record().inspect_err(history::log_skipped_record)))
        .collect();
    reject_later_replacement(&records)?;
    let change = values::plan_with_recorded_values(workspace, &records, |values| {
        let mut plan = ChangePlan::new(workspace, format!("Undo \"{title}\""));
        revert_files(&mut plan, &records, is_latest, values)?;
        revert_provided_values(&mut plan, &records[..1], RevertKind::Undo)?;
        finalize_revert_plan(plan, &records, values)
    });
    change.map(|change| Change { undoes: Some(id), ..change })
}

/// Reverts `records[0]`. `is_latest` is true if the later records have no net effect on its files.
///
/// - If its files are unchanged since the record, their previous bytes are restored.
/// - Otherwise each changed entry is tracked to its current id and reverted there.
/// - A text merge also preserves the order and covers content outside the entries. It does not track
///   entry identity, so it is used only if it produces the same entries.
fn revert_files(
    plan: &mut ChangePlan,
    records: &[HistoryRecord],
    is_latest: bool,
    values: &RecordedValues,
) -> Result<()> {
    let (workspace, record) = (plan.before, &records[0]);
    let (mut merged, mut merged_file_ids) = (workspace.clone(), Vec::new());
    let configs: HashMap<_, _> = workspace.files.iter().map(|config| (&config.path, config)).collect();
    let (mut is_unchanged, mut merge_failure) = (is_latest, None);
    // Reverse order, so that a moved entry is written to its destination before it is removed from its
    // source.
    for file in record.body.reconstruct_files(&record.metadata.header, &values.all).into_iter().rev() {
        let reversed = FileChange { path: file.path, before: file.after, after: file.before };
        let Some(config) = configs.get(&reversed.path) else {
            let rebased = rebase_file(&reversed, FileContents::read(&reversed.path)?);
            plan.change
                .files
                .push(rebased.map_err(|error| add_conflict_cause(error, records, &reversed, &values.all))?);
            continue;
        };
        let current = config.get_contents()?;
        // An interrupted commit may not have written this file.
        is_unchanged &= current == reversed.before || current == reversed.after;
        merged_file_ids.push(config.id);
        match rebase_file(&reversed, current) {
            Ok(rebased) => merged = merged.with_file(config.with_contents(rebased.after)),
            Err(error) => merge_failure = Some((error, reversed)),
        }
    }
    // Lazy, because finding the cause merges once for each later record, and the entries may revert anyway.
    let merged = match merge_failure {
        Some((error, reversed)) => Err(move || add_conflict_cause(error, records, &reversed, &values.all)),
        None => Ok(merged),
    };
    let [before, after] = record.get_versions(workspace, &values.all);
    let has_entries = before.files.iter().chain(&after.files).all(|file| file.as_document().is_some());
    let changes = entries::EntryChanges::new(&before, &after, record);
    if is_unchanged || !has_entries {
        let merged = merged.map_err(|create_error| create_error())?;
        merged_file_ids
            .into_iter()
            .try_for_each(|file_id| merged.get_shared_file(file_id).map(|file| plan.set_file(file)))?;
        changes.record_reversed_relocations(plan);
        return Ok(());
    }
    changes.revert_entries(plan, &records[1..], &values.all, merged)
}

/// Finalizes `plan` for both undo and restore. `records[0]` is the earliest reverted record.
fn finalize_revert_plan(
    mut plan: ChangePlan,
    records: &[HistoryRecord],
    values: &RecordedValues,
) -> Result<Change> {
    let (workspace, record) = (plan.before, &records[0]);
    plan.change.secret_transaction.reverted_record = Some(record.metadata.id);
    let mut previous_values = SecretValues::new();
    // The user may have forgotten an unused copy since the rotation.
    let is_stored = |it: &&SecretReplacement| workspace.user.secret_index.secrets.contains_key(&it.secret);
    let has_stored_copy = record.body.replaced.iter().any(|it| is_stored(&it));
    for replaced in record.body.replaced.iter().filter(|it| is_stored(it) || !has_stored_copy) {
        previous_values.insert(replaced.secret.clone(), values.get_value(workspace, &replaced.previous)?);
    }
    stored_secrets::replace_stored_values(&mut plan, previous_values)?;
    for (old, new) in workspace.files.iter().zip(plan.current.files.clone()) {
        if old.get_text() == new.get_text() {
            continue;
        }
        let file =
            FileChange { path: old.path.clone(), before: old.get_contents()?, after: new.get_contents()? };
        // A decrypted value was never extracted from the file, so only a shared file requires confirmation.
        if source_files::adds_plaintext(&file, &values.stored)
            || source_files::adds_plaintext(&file, &values.decrypted) && new.get_git_status().is_shared()
        {
            plan.add_plaintext_warning(&file.path);
        }
        // The file may have become shared through git after the launcher entry was removed from it.
        let launcher_entries = find_new_launcher_entries(workspace, &plan.current, old.id);
        plan.replace_references(&launcher_entries)?;
    }
    missing_values::add_missing_value_warning(&mut plan, records);
    (plan.change.known_values, plan.change.decrypted) = (values.stored.clone(), values.decrypted.clone());
    plan.build_change()
}

/// Fails if a later record replaced the same secret, since the undo would overwrite that value.
fn reject_later_replacement(records: &[HistoryRecord]) -> Result<()> {
    let is_reverted = |id: &SecretId| {
        let is_provided =
            |it: &ProvidedValue| matches!(it, ProvidedValue::Reference { secret, .. } if secret == id);
        records[0].body.replaced.iter().any(|it| it.secret == *id)
            || records[0].body.provided.iter().any(is_provided)
    };
    let later = records[1..].iter().filter(|it| !it.metadata.undone && it.metadata.header.undoes.is_none());
    let causes =
        list_causes(later.filter(|record| record.body.replaced.iter().any(|it| is_reverted(&it.secret))));
    if causes.is_empty() {
        Ok(())
    } else {
        Err(UndoConflict::SecretReplaced.into_error(&records[0], &causes))
    }
}

/// Names the latest record that introduced the conflict with `reversed`. Without one, it is an external edit.
fn add_conflict_cause(
    error: Error,
    records: &[HistoryRecord],
    reversed: &FileChange,
    values: &SecretValues,
) -> Error {
    if error.code() != ErrorCode::Conflict {
        return error;
    }
    let has_conflict = |contents| rebase_file(reversed, contents).is_err();
    let later = records[1..].iter().rev();
    let blocking_record = later
        .filter(|it| !it.metadata.undone && it.metadata.header.paths.contains(&reversed.path))
        .find(|record| {
            let files = record.body.reconstruct_files(&record.metadata.header, values);
            let file = files.into_iter().find(|file| file.path == reversed.path);
            file.is_some_and(|file| !has_conflict(file.before) && has_conflict(file.after))
        });
    let causes = list_causes(blocking_record.into_iter());
    UndoConflict::TextChanged { path: reversed.path.clone() }.into_error(&records[0], &causes)
}

fn list_causes<'a>(records: impl Iterator<Item = &'a HistoryRecord>) -> Vec<ChangeCause> {
    records.map(|record| record.metadata.to_cause()).collect()
}

fn find_new_launcher_entries(before: &Workspace, after: &Workspace, file_id: FileId) -> Vec<ServerId> {
    let was_launched = |name: &str| {
        [true, false]
            .iter()
            .filter_map(|&on| before.find_server(file_id, name, on))
            .any(|it| it.get_config().is_launcher())
    };
    let servers = after.get_file(file_id).into_iter().flat_map(|file| after.iter_file_servers(file));
    servers
        .filter(|it| it.get_config().is_launcher() && !was_launched(it.get_name()))
        .map(|it| it.get_id())
        .collect()
}
