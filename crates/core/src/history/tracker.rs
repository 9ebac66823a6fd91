//! Tracks entry identity through later records and the external edits between them.

use std::collections::HashMap;

use serde_json::Value;

use super::{ChangeCause, EntryEdit, EntryMapping, HistoryRecord, find_entry, get_comments};
use crate::Workspace;
use crate::config::{Server, ServerId};
use crate::secrets::store::SecretValues;

/// The identity of one entry across file versions.
#[derive(Default)]
pub struct TrackedEntry {
    /// The current id, or `None` while the entry is in no loaded file.
    pub id: Option<ServerId>,
    /// The changes that modified the entry and are not undone, for error messages.
    pub edits: Vec<EntryEdit>,
    /// Each previous id, with the last record before which the entry may have had that id.
    earlier_ids: Vec<(ServerId, u64)>,
    value_at_removal: Value,
}

/// A transition between two consecutive versions of the files.
#[derive(Clone, Copy)]
enum VersionTransition<'a> {
    Recorded(&'a HistoryRecord),
    External { previous_record: u64 },
}

/// Advances `tracks` from the version `start` through `records`, oldest first, to `workspace`.
pub fn advance_tracked_entries(
    tracks: &mut [TrackedEntry],
    start: &Workspace,
    records: &[HistoryRecord],
    values: &SecretValues,
    workspace: &Workspace,
) {
    let mut known = start.clone();
    for record in records {
        let (metadata, [before, after]) = (&record.metadata, record.get_versions(workspace, values));
        // Neither an undo of a record in `records` nor the undone record is reported as a cause.
        let is_active =
            !metadata.undone && metadata.header.undoes.is_none_or(|id| id < records[0].metadata.id);
        let external_step = VersionTransition::External { previous_record: metadata.id.saturating_sub(1) };
        apply_transition(tracks, &mut known, before, external_step, Some(ChangeCause::ExternalEdit));
        apply_transition(
            tracks,
            &mut known,
            after,
            VersionTransition::Recorded(record),
            is_active.then(|| metadata.to_cause()),
        );
    }
    apply_transition(
        tracks,
        &mut known,
        workspace.clone(),
        VersionTransition::External { previous_record: u64::MAX },
        Some(ChangeCause::ExternalEdit),
    );
}

impl TrackedEntry {
    pub fn from_existing_entry(server: &Server) -> Self {
        Self { id: Some(server.get_id()), ..Self::default() }
    }

    pub fn from_removed_entry(server: &Server, record: &HistoryRecord) -> Self {
        let mut track = Self::default();
        track.record_step(server, None, VersionTransition::Recorded(record));
        track
    }

    fn record_step(&mut self, old: &Server, new_id: Option<&ServerId>, step: VersionTransition) {
        let last_record = match step {
            VersionTransition::Recorded(record) => record.metadata.id,
            VersionTransition::External { previous_record } => previous_record,
        };
        self.earlier_ids.push((old.get_id(), last_record));
        self.id = new_id.cloned();
        if new_id.is_none() {
            self.value_at_removal = old.get_entry().to_value();
        }
    }

    /// Returns whether `added`, which has a previous name of this removed entry, is the same entry restored.
    fn is_restored_as(&self, added: &Server, step: VersionTransition) -> bool {
        let has_same_value = || added.get_entry().to_value() == self.value_at_removal;
        let VersionTransition::Recorded(HistoryRecord { metadata, .. }) = step else {
            return has_same_value();
        };
        let added_id = added.get_id();
        let mut records =
            self.earlier_ids.iter().filter(|(id, _)| *id == added_id).map(|(_, record)| *record);
        match (metadata.header.undoes, metadata.header.get_restored_id()) {
            (Some(undone), _) => records.any(|record| record == undone || has_same_value()),
            (_, Some(restored)) => records.any(|record| record >= restored),
            // Only one file of another project's record is visible, so a move appears as an addition.
            _ => metadata.other_project.is_some() && has_same_value(),
        }
    }
}

/// Updates `tracks` for the transition from `known`, the latest parsable version of each file, to `next`. The
/// first version of a file does not update `tracks`.
fn apply_transition(
    tracks: &mut [TrackedEntry],
    known: &mut Workspace,
    mut next: Workspace,
    step: VersionTransition,
    cause: Option<ChangeCause>,
) {
    next.files.retain(|file| file.as_document().is_some());
    let mut previous = next.clone();
    for file in &mut previous.files {
        match known.files.iter_mut().find(|known| known.id == file.id) {
            Some(known) => std::mem::swap(known, file),
            None => known.files.push(file.clone()),
        }
    }
    if previous.files.iter().map(|file| file.get_text()).eq(next.files.iter().map(|file| file.get_text())) {
        return;
    }
    let record = if let VersionTransition::Recorded(record) = step { Some(record) } else { None };
    let mapping = EntryMapping::new(&previous, &next, record);
    let mut added = HashMap::<_, Vec<_>>::new();
    for server in next.iter_servers().filter(|server| mapping.added.contains(&server.get_id())) {
        added.entry(server.get_name()).or_default().push(server);
    }
    for track in tracks {
        if let Some(id) = track.id.clone()
            && let Some(old) = find_entry(&previous, &id)
        {
            let new_id = mapping.map_id(&id);
            let new = new_id.and_then(|id| find_entry(&next, id));
            let is_unchanged = new_id == Some(&id)
                && new.is_some_and(|new| {
                    new.get_entry().has_same_value(old.get_entry())
                        && get_comments(&new).eq(get_comments(&old))
                });
            if !is_unchanged {
                track.record_step(&old, new_id, step);
                track.edits.extend(cause.clone().map(|cause| EntryEdit::new(cause, &old, new.as_ref())));
            }
        } else if track.id.is_none() {
            track.id = track.earlier_ids.iter().rev().find_map(|(id, _)| {
                let servers = added.get_mut(id.name.as_str())?;
                let index = servers.iter().position(|server| track.is_restored_as(server, step))?;
                Some(servers.remove(index).get_id())
            });
        }
    }
}
