//! Applies the operations of an undo to the current files.

use std::collections::HashMap;

use super::changes::{EntryChanges, get_fragment, get_fragment_with_comments};
use super::steps::{RetainedEntry, RevertSteps};
use crate::Result;
use crate::change::ChangePlan;
use crate::change::file_label::find_other_project_path;
use crate::change::undo::error::UndoConflict;
use crate::config::{Server, ServerId};
use crate::history::{ChangeCause, EntryPart, find_entry, select_causes};
use crate::jsonc::{Edit, InsertPosition, MergeConflict, Pointer, merge_documents};
use crate::secrets::launcher;

impl EntryChanges<'_> {
    /// Merges field by field, with both recorded versions of each entry placed at its current pointer.
    pub(super) fn revert_values(
        &self,
        plan: &mut ChangePlan,
        retained_entries: &[RetainedEntry],
    ) -> Result<()> {
        for file in &plan.before.files {
            let is_edited = |it: &&RetainedEntry| it.current.get_file_id() == file.id && it.was_edited();
            let edited: Vec<_> = retained_entries.iter().filter(is_edited).collect();
            if edited.is_empty() {
                continue;
            }
            let (mut base_edits, mut reverted_edits) = (Vec::new(), Vec::new());
            for it in &edited {
                base_edits.push(Edit::Put(it.current.get_pointer(), get_fragment(&it.after), None));
                reverted_edits.push(Edit::Put(it.current.get_pointer(), get_fragment(&it.before), None));
            }
            let document = file.require_document()?;
            let (base, reverted) = (document.apply_edits(base_edits)?, document.apply_edits(reverted_edits)?);
            let text = merge_documents(base.text(), reverted.text(), document.text(), None).map_err(
                |MergeConflict(fields)| {
                    let is_involved = |it: &&&RetainedEntry| {
                        fields
                            .iter()
                            .any(|at| at.is_root() || at.strip_prefix(&it.current.get_pointer()).is_some())
                    };
                    let causes: Vec<_> = edited
                        .iter()
                        .filter(is_involved)
                        .flat_map(|it| it.find_conflict_causes(&fields))
                        .collect();
                    let fields: Vec<_> = fields.iter().filter(|at| !at.is_root()).cloned().collect();
                    let conflict = if fields.is_empty() {
                        let servers =
                            edited.iter().filter(is_involved).map(|it| it.current.get_name().into());
                        UndoConflict::CommentChanged { servers: servers.collect() }
                    } else {
                        UndoConflict::FieldsChanged { fields }
                    };
                    match find_other_project_path(plan.before, file.id) {
                        Some(short_path) => UndoConflict::InProject { short_path, conflict: conflict.into() },
                        None => conflict,
                    }
                    .into_error(self.record, &causes)
                },
            )?;
            plan.set_file(file.with_contents(Some(text.into())));
            for it in edited {
                let needs_launcher = |server: &Server| launcher::needs_launcher(server.get_entry());
                if find_entry(&plan.current, &it.current.get_id()).is_some_and(|it| needs_launcher(&it))
                    && !needs_launcher(&it.before)
                    && !needs_launcher(&it.current)
                {
                    let conflict = UndoConflict::SecretAdded { server: it.current.get_name().into() };
                    let causes = select_causes(it.edits, &[EntryPart::Value(Pointer::default())]);
                    return Err(conflict.into_error(self.record, &causes));
                }
            }
        }
        Ok(())
    }

    /// Applies removals before insertions, so that two entries can swap names. Returns whether any entry was
    /// inserted. `final_ids` maps the id before the record to the id after the undo, for entries that keep
    /// their position.
    pub(super) fn relocate_entries<'b>(
        &self,
        plan: &mut ChangePlan,
        steps: &'b RevertSteps,
        mut final_ids: HashMap<ServerId, &'b ServerId>,
        lost_comments: &HashMap<String, isize>,
    ) -> Result<bool> {
        let start = plan.current.clone();
        let mut removals: Vec<_> =
            steps.removals.iter().map(|it| (it.get_file_id(), Edit::Delete(it.get_pointer()))).collect();
        let mut insertions = Vec::new();
        for RetainedEntry { before, current, target, .. } in &steps.retained_entries {
            let (file_id, pointer) = (current.get_file_id(), current.get_pointer());
            if *target == current.get_id() {
                final_ids.insert(before.get_id(), target);
            } else if is_same_section(&current.get_id(), target) && find_entry(&start, target).is_none() {
                final_ids.insert(before.get_id(), target);
                removals.push((file_id, Edit::Rename(pointer, target.name.clone())));
            } else {
                let fragment = get_fragment_with_comments(&start.get_server(&current.get_id())?);
                insertions.push((before, target.clone(), fragment.remove_trailing_commas()));
                removals.push((file_id, Edit::Cut(pointer)));
            }
        }
        for before in &steps.insertions {
            // Restores only the comments that were removed with the entry.
            let mut fragment = get_fragment_with_comments(before);
            let is_lost = |comment: &String| lost_comments.get(comment).is_some_and(|count| *count > 0);
            fragment.leading_comments.retain(is_lost);
            fragment.trailing_comment = fragment.trailing_comment.filter(is_lost);
            insertions.push((before, before.get_id(), fragment));
        }
        let (positions, has_insertions) = (self.find_positions(&final_ids), !insertions.is_empty());
        insertions.sort_by_key(|(before, ..)| before.get_entry().span.start);
        let insertions = insertions.into_iter().map(|(before, target, fragment)| {
            let position =
                positions.get(&before.get_id()).filter(|_| is_same_section(&before.get_id(), &target));
            (
                target.file_id,
                Edit::from_fragment(
                    target.get_pointer(),
                    fragment,
                    *position.unwrap_or(&InsertPosition::Last),
                ),
            )
        });
        for edits in [removals, insertions.collect()] {
            for file_id in start.files.iter().map(|file| file.id) {
                let edits: Vec<_> =
                    edits.iter().filter(|it| it.0 == file_id).map(|it| it.1.clone()).collect();
                if !edits.is_empty() {
                    plan.edit_file(file_id, edits)?;
                }
            }
        }
        Ok(has_insertions)
    }

    /// Returns the insert position of each previous entry: after its nearest predecessor still in the same
    /// section.
    fn find_positions<'b>(
        &self,
        final_ids: &HashMap<ServerId, &'b ServerId>,
    ) -> HashMap<ServerId, InsertPosition<'b>> {
        let (mut positions, mut predecessor) = (HashMap::new(), None::<&ServerId>);
        for id in self.before.iter_servers().map(|server| server.get_id()) {
            predecessor = predecessor.filter(|it| is_same_section(it, &id));
            let position = predecessor.map_or(InsertPosition::First, |it| InsertPosition::After(&it.name));
            predecessor = final_ids.get(&id).copied().filter(|it| is_same_section(it, &id)).or(predecessor);
            positions.insert(id, position);
        }
        positions
    }
}

impl RetainedEntry<'_> {
    /// Returns the later changes to `fields`, the pointers of a `MergeConflict`. The root denotes the comments.
    fn find_conflict_causes(&self, fields: &[Pointer]) -> Vec<ChangeCause> {
        let entry_pointer = self.current.get_pointer();
        let parts = fields.iter().filter_map(|field| match field.is_root() {
            true => Some(EntryPart::Comments),
            false => field.strip_prefix(&entry_pointer).map(EntryPart::Value),
        });
        select_causes(self.edits, &Vec::from_iter(parts))
    }
}

fn is_same_section(left: &ServerId, right: &ServerId) -> bool {
    (left.file_id, left.on) == (right.file_id, right.on)
}
