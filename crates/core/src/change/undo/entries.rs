//! Reverts the edits of one record per entry, at the current id of each entry.

mod changes;
mod edits;
mod steps;

use std::collections::HashMap;

pub use changes::EntryChanges;
use steps::RetainedEntry;

use super::error::UndoConflict;
use crate::change::ChangePlan;
use crate::config::{Server, ServerId};
use crate::history::{self, HistoryRecord, Relocation, TrackedEntry, find_entry, get_comments};
use crate::secrets::store::SecretValues;
use crate::{Error, Result, Workspace};

impl EntryChanges<'_> {
    /// Records the reversed relocations for a `plan` that restored whole files.
    pub fn record_reversed_relocations(&self, plan: &mut ChangePlan) {
        for (before, after) in &self.pairs {
            if let Some(current) = after.and_then(|after| find_entry(plan.before, &after.get_id())) {
                record_relocation(plan, &current, before.map(|before| before.get_id()));
            }
        }
    }

    /// `merged` is the result of the three-way text merge. Its error is created only if it is returned.
    pub fn revert_entries(
        &self,
        plan: &mut ChangePlan,
        later: &[HistoryRecord],
        values: &SecretValues,
        merged: Result<Workspace, impl FnOnce() -> Error>,
    ) -> Result<()> {
        let workspace = plan.before;
        self.after
            .files
            .iter()
            .try_for_each(|file| workspace.get_file(file.id)?.require_document().map(drop))?;
        let tracks = self.pairs.iter().filter_map(|(before, after)| match after {
            Some(after) => Some(TrackedEntry::from_existing_entry(after)),
            None => before.map(|before| TrackedEntry::from_removed_entry(&before, self.record)),
        });
        let mut tracks: Vec<_> =
            tracks.chain(self.unchanged.iter().map(TrackedEntry::from_existing_entry)).collect();
        history::advance_tracked_entries(&mut tracks, self.after, later, values, workspace);
        let (tracks, unchanged_tracks) = tracks.split_at(self.pairs.len());
        let steps = self.find_revert_steps(workspace, tracks)?;
        let current_ids = (self.unchanged.iter().zip(unchanged_tracks))
            .filter_map(|(server, track)| Some((server.get_id(), track.id.as_ref()?)))
            .collect();

        let moved =
            || steps.retained_entries.iter().filter(|it| it.target.file_id != it.current.get_file_id());
        // The destination file of an entry is written first.
        for file_id in
            moved().map(|it| it.target.file_id).chain(steps.insertions.iter().map(Server::get_file_id))
        {
            plan.set_file(workspace.get_shared_file(file_id)?);
        }
        self.revert_values(plan, &steps.retained_entries)?;
        let lost_comments = self.count_lost_comments();
        let has_insertions = self.relocate_entries(plan, &steps, current_ids, &lost_comments)?;

        let is_complete = self.changes_only_entries(lost_comments);
        let list_ids = |version: &Workspace| Vec::from_iter(version.iter_servers().map(|it| it.get_id()));
        // The text merge cannot insert an entry after one that was renamed after the record.
        let is_misordered =
            |merged| is_complete && has_insertions && list_ids(merged) != list_ids(&plan.current);
        match merged {
            Ok(ref merged)
                if has_same_entries(merged, &plan.current, is_complete) && !is_misordered(merged) =>
            {
                let parsed_files = merged.files.iter().filter(|file| file.as_document().is_some());
                parsed_files.for_each(|file| plan.set_file(file.clone()));
            }
            _ if is_complete => {}
            Err(create_error) => return Err(create_error()),
            Ok(_) => {
                let edits = tracks.iter().flat_map(|track| &track.edits);
                let causes: Vec<_> = edits.map(|edit| edit.cause.clone()).collect();
                return Err(UndoConflict::EntriesChanged.into_error(self.record, &causes));
            }
        }
        let relocated =
            steps.retained_entries.iter().filter(|it| it.target != it.current.get_id()).map(|it| &it.current);
        let released: HashMap<_, _> = relocated
            .chain(&steps.removals)
            .filter(|it| !it.is_enabled())
            .map(|it| (it.get_file_id(), it))
            .collect();
        released.into_values().try_for_each(|server| plan.remove_empty_disabled_section(server))?;
        steps.removals.iter().for_each(|server| record_relocation(plan, server, None));
        apply_cross_file_transfer_rules(plan, &steps.retained_entries)
    }
}

/// Applies the secret handling of a cross-file transfer to each value that the undo adds to a file, so that
/// no secret is written to a file shared through git.
fn apply_cross_file_transfer_rules(plan: &mut ChangePlan, retained_entries: &[RetainedEntry]) -> Result<()> {
    for RetainedEntry { before, current, target, .. } in retained_entries {
        record_relocation(plan, current, Some(target.clone()));
        let Some(value) = find_entry(&plan.current, target).map(|server| server.get_entry().to_value())
        else {
            continue;
        };
        let was_in_file = |server: &Server| {
            server.get_file_id() == target.file_id && server.get_entry().to_value() == value
        };
        let crosses_files = target.file_id != current.get_file_id() || target.file_id != before.get_file_id();
        if crosses_files && !was_in_file(before) && !was_in_file(current) {
            plan.adapt_entries_to_file(&[(current.get_file_id(), target.clone())], false)?;
        }
    }
    Ok(())
}

fn record_relocation(plan: &mut ChangePlan, current: &Server, target: Option<ServerId>) {
    if let Some(file_id) =
        target.as_ref().map(|id| id.file_id).filter(|file_id| *file_id != current.get_file_id())
    {
        plan.add_transfer_side_effects(current, file_id, true);
    }
    if target != Some(current.get_id()) {
        plan.change.relocations.push(Relocation { from: current.get_id(), to: target });
    }
}

/// If `compares_comments` is true, also compares the comments of each entry and the comment count of each
/// file.
fn has_same_entries(left: &Workspace, right: &Workspace, compares_comments: bool) -> bool {
    let count_comments = |version: &Workspace| {
        Vec::from_iter(version.files.iter().map(|file| Some(file.as_document()?.comments().len())))
    };
    let is_in_right = |server: Server| {
        find_entry(right, &server.get_id()).is_some_and(|other| {
            other.get_entry().has_same_value(server.get_entry())
                && (!compares_comments || get_comments(&other).eq(get_comments(&server)))
        })
    };
    left.iter_servers().count() == right.iter_servers().count()
        && left.iter_servers().all(is_in_right)
        && (!compares_comments || count_comments(left) == count_comments(right))
}
