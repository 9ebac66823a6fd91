//! Decides which operations revert the entries of a record, or which later edit prevents that.

use std::collections::HashSet;

use super::changes::{EntryChanges, get_fragment};
use crate::change::file_label::{format_file_label, format_server_label};
use crate::change::undo::error::{UndoConflict, UndoError};
use crate::config::{Server, ServerId};
use crate::cursor::ServerField;
use crate::history::{EntryEdit, EntryPart, TrackedEntry, find_entry, get_comments, select_causes};
use crate::jsonc::Pointer;
use crate::{Result, Workspace};

/// An entry that exists before the record, after it, and in the current files.
pub(super) struct RetainedEntry<'a> {
    pub before: Server<'a>,
    pub after: Server<'a>,
    pub current: Server<'a>,
    pub target: ServerId,
    pub edits: &'a [EntryEdit],
}

/// The operations to apply to the current files.
#[derive(Default)]
pub(super) struct RevertSteps<'a> {
    pub removals: Vec<Server<'a>>,
    /// The entries to insert, as they were before the record.
    pub insertions: Vec<Server<'a>>,
    pub retained_entries: Vec<RetainedEntry<'a>>,
}

impl<'a> EntryChanges<'a> {
    pub(super) fn find_revert_steps<'b>(
        &self,
        workspace: &'b Workspace,
        tracks: &'b [TrackedEntry],
    ) -> Result<RevertSteps<'b>>
    where
        'a: 'b,
    {
        let mut steps = RevertSteps::default();
        let get_label = |server: &Server| format_server_label(workspace, &server.get_id());
        for (&(before, after), track) in self.pairs.iter().zip(tracks) {
            let current = track.id.as_ref().map(|id| workspace.get_server(id)).transpose()?;
            let to_error = |conflict: UndoConflict, parts: &[EntryPart]| {
                conflict.into_error(self.record, &select_causes(&track.edits, parts))
            };
            match (before, after, current) {
                (None, _, None) | (_, None, Some(_)) => {}
                (Some(before), None, None) => steps.insertions.push(before),
                (Some(_), Some(after), None) => {
                    let conflict = UndoConflict::ServerRemoved { server: get_label(&after) };
                    return Err(to_error(conflict, &[EntryPart::Existence]));
                }
                (None, Some(after), Some(current)) => {
                    let comments: HashSet<_> = get_comments(&after).collect();
                    if !current.get_entry().has_same_value(after.get_entry())
                        || !get_comments(&current).all(|comment| comments.contains(comment))
                    {
                        let conflict = UndoConflict::ServerEdited { server: get_label(&current) };
                        return Err(to_error(
                            conflict,
                            &[EntryPart::Value(Pointer::default()), EntryPart::Comments],
                        ));
                    }
                    steps.removals.push(current);
                }
                (Some(before), Some(after), Some(current)) => {
                    let file_ids = [before, after].map(|it| it.get_file_id());
                    if file_ids[0] != file_ids[1] && !file_ids.contains(&current.get_file_id()) {
                        let conflict = UndoConflict::ServerMoved {
                            server: get_label(&after),
                            file_label: format_file_label(workspace, current.get_file_id()),
                        };
                        return Err(to_error(conflict, &[EntryPart::File]));
                    }
                    let target =
                        revert_id(before.get_id(), after.get_id(), current.get_id()).ok_or_else(|| {
                            let conflict = UndoConflict::ServerRenamed {
                                server: get_label(&after),
                                new_name: current.get_name().into(),
                            };
                            to_error(conflict, &[EntryPart::Name])
                        })?;
                    let retained_entry =
                        RetainedEntry { before, after, current, target, edits: &track.edits };
                    if retained_entry.has_incompatible_transport() {
                        let conflict = UndoConflict::TransportChanged { server: get_label(&current) };
                        return Err(to_error(conflict, &[EntryPart::Transport]));
                    }
                    steps.retained_entries.push(retained_entry);
                }
            }
        }
        steps.insertions.retain(|old| {
            find_entry(workspace, &old.get_id())
                .is_none_or(|current| !current.get_entry().has_same_value(old.get_entry()))
        });
        self.reject_name_collisions(workspace, &steps)?;
        Ok(steps)
    }

    fn reject_name_collisions(&self, workspace: &Workspace, steps: &RevertSteps) -> Result<()> {
        let relocated = || steps.retained_entries.iter().filter(|it| it.target != it.current.get_id());
        let released: HashSet<_> =
            relocated().map(|it| &it.current).chain(&steps.removals).map(Server::get_id).collect();
        let mut used_ids: HashSet<_> =
            workspace.iter_servers().map(|it| it.get_id()).filter(|id| !released.contains(id)).collect();
        for target in
            relocated().map(|it| it.target.clone()).chain(steps.insertions.iter().map(Server::get_id))
        {
            // An enabled and a disabled entry may share a name only if both existed before the record.
            let counterpart = ServerId { on: !target.on, ..target.clone() };
            let had_both = [&target, &counterpart].iter().all(|id| find_entry(self.before, id).is_some());
            if used_ids.contains(&target) || used_ids.contains(&counterpart) && !had_both {
                let title = self.record.metadata.header.title.clone();
                return Err(UndoError::NameTaken {
                    title,
                    file_label: format_file_label(workspace, target.file_id),
                    name: target.name,
                }
                .into());
            }
            used_ids.insert(target);
        }
        Ok(())
    }
}

impl RetainedEntry<'_> {
    pub(super) fn was_edited(&self) -> bool {
        get_fragment(&self.before).text != get_fragment(&self.after).text
    }

    /// Returns whether a later transport or launcher change altered the meaning of the edited fields, such as
    /// `args`.
    fn has_incompatible_transport(&self) -> bool {
        let get_transport = |it: &Server| (it.is_remote(), it.get_config().is_relay());
        let without_env = |server: &Server| {
            let mut value = server.get_entry().to_value();
            value.as_object_mut().map(|fields| fields.shift_remove(ServerField::Env.as_str()));
            value
        };
        let is_launcher_changed =
            self.after.get_config().is_launcher() != self.current.get_config().is_launcher();
        !self.before.get_entry().has_same_value(self.after.get_entry())
            && !self.before.get_entry().has_same_value(self.current.get_entry())
            && (get_transport(&self.after) != get_transport(&self.current)
                || is_launcher_changed && without_env(&self.before) != without_env(&self.after))
    }
}

/// Reverts `file_id`, `name` and the enabled state independently. Returns `None` if the entry was renamed
/// again.
fn revert_id(before: ServerId, after: ServerId, current: ServerId) -> Option<ServerId> {
    let is_renamed = before.name != after.name;
    if is_renamed && current.name != after.name && current.name != before.name {
        return None;
    }
    Some(ServerId {
        file_id: if before.file_id == after.file_id { current.file_id } else { before.file_id },
        name: if is_renamed { before.name } else { current.name },
        on: if before.on == after.on { current.on } else { before.on },
    })
}
