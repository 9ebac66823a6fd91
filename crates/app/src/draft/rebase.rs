//! Rebases a draft onto external changes to its config file.

use std::sync::Arc;

use super::comments::reapply_comment_edits;
use super::disk_state::{DiskState, FieldConflict};
use super::error::DraftError;
use super::model::{Draft, DraftTarget};
use super::relocation::get_entry;
use crate::error::AppError;
use mcpdesk_core::change::FileDiff;
use mcpdesk_core::config::{ConfigFile, FileContent};
use mcpdesk_core::jsonc::{Document, Excerpt, MergeConflict, MergeSide, Pointer, merge_documents};
use mcpdesk_core::secrets::redact::RedactionSource;
use mcpdesk_core::{Error, Redacted, Workspace};

impl Draft {
    /// Merges external changes into the draft. `preferred_side`, if set, resolves conflicts.
    pub fn sync_with_disk(&mut self, workspace: &Workspace, preferred_side: Option<MergeSide>) {
        if self.disk_state != DiskState::EntryRemoved
            && workspace.get_file(self.get_file_id()).is_ok_and(|file| self.is_entry_missing_from(file))
        {
            self.retarget_entry(workspace);
        }
        let Ok(theirs) = workspace.get_shared_file(self.get_file_id()) else { return };
        if Arc::ptr_eq(&theirs, &self.base) && self.disk_state == DiskState::InSync {
            return;
        }
        let readable = if self.entry_location.is_some() {
            theirs.require_document().map(drop)
        } else {
            theirs.get_contents().map(drop)
        };
        let is_outdated = readable.is_ok() && theirs.get_text() != self.base.get_text();
        if self.disk_state == DiskState::EntryRemoved || is_outdated && !self.is_changed() {
            let text = self.masks.unmask_all(&self.text);
            match self.reopen(workspace, self.target.clone()) {
                Ok(reopened)
                    if self.disk_state == DiskState::EntryRemoved
                        || self.entry_location.is_none()
                        || self.form_state.is_empty()
                            && reopened.masks.unmask_all(&reopened.text) != text =>
                {
                    return *self = reopened;
                }
                Ok(_) => {}
                Err(_) => return self.disk_state = DiskState::EntryRemoved,
            }
        }
        if let Err(error) = readable {
            return self.disk_state = DiskState::Invalid(describe_invalid_file(error, &theirs, workspace));
        }
        if is_outdated && let Err(disk_state) = self.rebase(&theirs, workspace, preferred_side) {
            return self.disk_state = disk_state;
        }
        (self.base, self.partial_file, self.disk_state) = (theirs, Arc::default(), DiskState::InSync);
    }

    fn rebase(
        &mut self,
        theirs: &ConfigFile,
        workspace: &Workspace,
        preferred_side: Option<MergeSide>,
    ) -> Result<(), DiskState> {
        if self.is_entry_missing_from(theirs) {
            return match preferred_side {
                Some(MergeSide::Theirs) => Err(DiskState::EntryRemoved),
                Some(MergeSide::Ours) if self.reinsert_entry(theirs, workspace).is_some() => Ok(()),
                _ => {
                    let entry: Vec<_> =
                        self.entry_location.iter().map(|(key, _)| key.get_pointer()).collect();
                    Err(DiskState::Conflict(self.describe_conflicts(
                        &entry,
                        [&self.unmask_file_text(), theirs.get_text()],
                        workspace,
                    )))
                }
            };
        }
        if self.try_rebase_unchanged_entry(theirs.get_text(), workspace) {
            return Ok(());
        }
        self.merge_external_change(theirs.get_text(), workspace, preferred_side)?;
        if let DraftTarget::Server { server } = &self.target
            && let [Some(old), Some(new)] = [&*self.base, theirs].map(|file| {
                Some(
                    Excerpt::from_span(file.get_text(), get_entry(file, server)?.span.clone())
                        .to_display_text(),
                )
            })
        {
            self.merge_inactive_text(&old, &new, &workspace.user.secret_overrides);
        }
        Ok(())
    }

    /// Rebases without modifying `text` if only other entries changed. Returns `false` otherwise.
    fn try_rebase_unchanged_entry(&mut self, theirs: &str, workspace: &Workspace) -> bool {
        let get_entry_text = |draft: &Self| draft.masks.unmask_all(&draft.get_excerpt().to_display_text());
        let Some((key, _)) = &self.entry_location else { return false };
        let Ok(merged) = merge_documents(
            self.base.get_text(),
            &self.masks.unmask_all(&self.masked_file_text),
            theirs,
            None,
        ) else {
            return false;
        };
        let mut moved = self.clone();
        let is_same = moved.set_file_text(&merged, &workspace.user.secret_overrides).is_some()
            && moved.entry_location.as_ref().is_some_and(|(current_key, _)| current_key == key)
            && get_entry_text(&moved) == get_entry_text(self);
        if is_same {
            *self = moved;
        }
        is_same
    }

    fn merge_external_change(
        &mut self,
        theirs: &str,
        workspace: &Workspace,
        preferred_side: Option<MergeSide>,
    ) -> Result<(), DiskState> {
        let ours = self.unmask_file_text();
        let entry = self.entry_location.as_ref().map(|(key, _)| key.get_pointer()).unwrap_or_default();
        let conflict = |draft: &Self, fields: &[Pointer]| {
            DiskState::Conflict(draft.describe_conflicts(fields, [&ours, theirs], workspace))
        };
        let merged = match merge_documents(self.base.get_text(), &ours, theirs, preferred_side) {
            // Unparsable text cannot be merged by field, and selecting all of `ours` would revert the rest of
            // the file.
            _ if self.entry_location.is_some() && Document::parse(&ours).is_err() => match preferred_side {
                Some(MergeSide::Theirs) => theirs.to_owned(),
                Some(MergeSide::Ours) => {
                    return self
                        .set_file_text(theirs, &workspace.user.secret_overrides)
                        .ok_or_else(|| conflict(self, &[entry]));
                }
                None => return Err(conflict(self, &[entry])),
            },
            Ok(merged) if preferred_side.is_none() => merged,
            Ok(merged) => {
                let overridden_fields =
                    match (preferred_side, merge_documents(self.base.get_text(), &ours, theirs, None)) {
                        (Some(MergeSide::Theirs), Err(MergeConflict(fields))) => fields,
                        _ => Vec::new(),
                    };
                reapply_comment_edits(self.base.get_text(), &ours, merged, &overridden_fields)
            }
            Err(MergeConflict(fields)) => return Err(conflict(self, &fields)),
        };
        if self.load_file_text(&merged, &workspace.user.secret_overrides).is_some() {
            return Ok(());
        }
        match preferred_side {
            Some(MergeSide::Theirs) => Err(DiskState::EntryRemoved),
            _ => Err(conflict(self, &[entry])),
        }
    }

    fn describe_conflicts(
        &self,
        fields: &[Pointer],
        texts: [&str; 2],
        workspace: &Workspace,
    ) -> Vec<FieldConflict> {
        let documents = texts.map(|text| Document::parse(text).ok());
        let sources = [0, 1].map(|side| RedactionSource::new(texts[side], documents[side].as_ref()));
        let known_values = self.masks.list_secret_values();
        let masked =
            Redacted::from_documents_except_names(&sources, &workspace.user.secret_overrides, &known_values);
        let masked_documents = [0, 1].map(|side| Document::parse(masked[side].as_str()).ok());
        let entry = self.entry_location.as_ref().map(|(key, _)| key.get_pointer()).unwrap_or_default();
        let described = fields.iter().map(|field| {
            // Server names were left unmasked for the pointer lookup, so `from_message` masks them now.
            let [ours, theirs] = [0, 1].map(|side| match &masked_documents[side] {
                Some(document) if !field.is_root() => document
                    .get(field)
                    .map(|node| Redacted::from_message(document.extract_fragment(node).text)),
                None if self.entry_location.is_some() => {
                    Some(Redacted::from_message(Redacted::from_text(&self.text)))
                }
                _ => Some(Redacted::from_message(&masked[side])),
            });
            let name = Redacted::from_field_path(field.strip_prefix(&entry).as_ref().unwrap_or(field));
            let name = if name.is_empty() { "the entire text".into() } else { name };
            let sides = theirs.clone().zip(ours.clone()).map(<[Redacted; 2]>::from);
            let diff = sides.filter(|sides| sides.iter().any(|it| it.contains('\n'))).map(|sides| {
                // A whole file is compared unmasked, so that a line whose secret differs is marked.
                let compared = if field.is_root() {
                    [texts[1], texts[0]]
                } else {
                    sides.each_ref().map(Redacted::as_str)
                };
                FileDiff::from_texts(name.clone(), compared, &sides)
            });
            FieldConflict { field: name, ours, theirs, diff: diff.filter(|it| !it.hunks.is_empty()) }
        });
        described.collect()
    }
}

fn describe_invalid_file(error: Error, file: &ConfigFile, workspace: &Workspace) -> Error {
    let source = AppError::from_file_error(error, file, workspace).into();
    match file.content {
        FileContent::Invalid(..) => DraftError::MalformedFile { source }.into(),
        _ => source,
    }
}
