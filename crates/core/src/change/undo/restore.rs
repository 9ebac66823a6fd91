//! Restores the config files to their state before a given record.

use std::collections::HashSet;

use super::error::UndoError;
use super::provided_values::{RevertKind, revert_provided_values};
use super::values::{self, RecordedValues};
use crate::change::file_label::find_other_project_path;
use crate::change::list_format::format_list;
use crate::change::{Change, ChangePlan, SideEffectKind};
use crate::config::ConfigFile;
use crate::filesystem::{FileChange, FileContents};
use crate::history::{
    self, HistoryRecord, HistoryScope, RESTORE_PREFIX, RecordMetadata, RecordSelection, Relocation,
    TrackedEntry,
};
use crate::secrets::store::SecretValues;
use crate::{Result, Scope, Workspace, cursor};

/// Restores every file written by the record `id` or a later record, and discards all later edits to those
/// files.
pub fn restore_version(workspace: &Workspace, scope: HistoryScope, id: u64) -> Result<Change> {
    let RecordSelection { ref workspace, records, excluded } = scope.select_records_since(workspace, id)?;
    let records = records.into_iter().map(RecordMetadata::load_record).collect::<Result<Vec<_>>>()?;
    let mut change = values::plan_with_recorded_values(workspace, &records, |values| {
        let mut plan =
            ChangePlan::new(workspace, format!("{RESTORE_PREFIX}{}\"", records[0].metadata.header.title));
        restore_files(&mut plan, &records, values)?;
        revert_provided_values(&mut plan, &records, RevertKind::Restore)?;
        super::finalize_revert_plan(plan, &records, values)
    })?;
    if change.is_empty() {
        change
            .add_side_effect(SideEffectKind::Note, "The files already match their state before that change.");
        return Ok(change);
    }
    history::require_project_directories(workspace, change.files.iter().map(|file| &file.path))?;
    reject_cross_project_data_loss(workspace, id, excluded, &change)?;
    // A restore does not revert a secret replacement that wrote no file.
    let later = records[1..]
        .iter()
        .filter(|it| !it.metadata.header.paths.is_empty() || it.body.has_provided_values());
    let later_restored_ids = later.map(|record| record.metadata.id).collect();
    Ok(Change { needs_confirmation: true, undoes: Some(id), later_restored_ids, ..change })
}

fn restore_files(plan: &mut ChangePlan, records: &[HistoryRecord], values: &RecordedValues) -> Result<()> {
    let workspace = plan.before;
    let (mut target, mut seen_paths) = (workspace.clone(), HashSet::new());
    for file in
        records.iter().flat_map(|record| record.body.reconstruct_files(&record.metadata.header, &values.all))
    {
        if !seen_paths.insert(file.path.clone()) {
            continue;
        }
        match workspace.files.iter().find(|config| config.path == file.path) {
            Some(config) => target = target.with_file(config.with_contents(file.before)),
            None => {
                let current = FileContents::read(&file.path)?;
                plan.change.files.push(FileChange { path: file.path, before: current, after: file.before });
            }
        }
    }
    let mut tracks: Vec<_> =
        target.iter_servers().map(|server| TrackedEntry::from_existing_entry(&server)).collect();
    history::advance_tracked_entries(&mut tracks, &target, records, &values.all, workspace);
    let mut kept_ids = HashSet::new();
    for (to, from) in
        target.iter_servers().map(|it| it.get_id()).zip(tracks).filter_map(|(to, it)| Some((to, it.id?)))
    {
        if from.file_id != to.file_id {
            // The destination file of an entry is written first.
            plan.set_file(target.get_shared_file(to.file_id)?);
        }
        kept_ids.insert(from.clone());
        plan.change.relocations.extend((from != to).then_some(Relocation { from, to: Some(to) }));
    }
    target
        .files
        .iter()
        .filter(|file| seen_paths.contains(&file.path))
        .for_each(|file| plan.set_file(file.clone()));

    let removed: Vec<_> =
        workspace.iter_servers().map(|it| it.get_id()).filter(|id| !kept_ids.contains(id)).collect();
    let format_location = |file_id| {
        find_other_project_path(workspace, file_id).unwrap_or_else(|| file_id.get_scope().to_string())
    };
    let names: Vec<_> =
        removed.iter().map(|id| format!("{} ({})", id.name, format_location(id.file_id))).collect();
    plan.change.relocations.extend(removed.into_iter().map(|from| Relocation { from, to: None }));
    if !names.is_empty() {
        plan.add_note(format!("This removes what was added since: {}.", format_list(&names)));
    }
    Ok(())
}

/// Fails if a later change in another project moved a server to the global file, since the restore would
/// delete that server.
fn reject_cross_project_data_loss(
    workspace: &Workspace,
    id: u64,
    excluded: Vec<RecordMetadata>,
    change: &Change,
) -> Result<()> {
    let template = workspace.get_file(workspace.resolve_scope(Scope::Global)?)?;
    let global_path = &template.path;
    if change.files.iter().all(|file| file.path != *global_path) {
        return Ok(());
    }
    let list_entries =
        |file: &ConfigFile| Vec::from_iter(workspace.iter_file_servers(file).map(|it| it.get_id()));

    for metadata in excluded {
        let is_relevant = !metadata.undone
            && metadata.header.undoes.is_none_or(|undone| undone < id)
            && metadata.header.paths.contains(global_path);
        let Some(HistoryRecord { metadata, body }) = is_relevant
            .then(|| metadata.load_record().inspect_err(history::log_skipped_record).ok())
            .flatten()
        else {
            continue;
        };
        for FileChange { path, before, after } in
            body.reconstruct_files(&metadata.header, &SecretValues::new())
        {
            if path == *global_path || !path.ends_with(cursor::CONFIG_FILE_NAME) {
                continue;
            }
            let [before, after] = [before, after].map(|it| list_entries(&template.with_contents(it)));
            if after.len() < before.len() {
                let remaining = HashSet::<_>::from_iter(after);
                let servers =
                    before.into_iter().filter(|it| !remaining.contains(it)).map(|it| it.name).collect();
                return Err(UndoError::CrossProjectMove { servers, cause: metadata.to_cause() }.into());
            }
        }
    }
    Ok(())
}
