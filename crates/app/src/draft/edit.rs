//! The edits that the frontend can request.

use std::sync::Arc;

use mcpdesk_core::diagnosis::EntryFix;
use mcpdesk_core::jsonc::{Document, MergeSide, Pointer, Span};
use mcpdesk_core::lint::{self, FindingId, LintOptions};
use mcpdesk_core::secrets::{Masked, MaskedText, SecretString, launcher, redacted_id, scan};
use mcpdesk_core::{FileId, Result, Workspace, repair};
use serde::Deserialize;
use ts_rs::TS;

use super::disk_state::DiskState;
use super::error::DraftError;
use super::form::ServerForm;
use super::model::{Draft, DraftTarget};
use super::packages::PackageInput;

/// Does not implement `Debug`, because it may contain a secret that the user entered.
#[derive(Clone, Deserialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DraftEdit {
    Form {
        #[ts(as = "ServerForm")]
        form: Box<Masked<ServerForm>>,
    },
    Text {
        #[ts(as = "String")]
        text: MaskedText,
    },
    Package {
        #[ts(as = "PackageInput")]
        input: Masked<PackageInput>,
    },
    Name {
        name: String,
    },
    File {
        file_id: FileId,
    },
    Fix {
        finding_id: FindingId,
    },
    /// Applies the fix of a diagnosis to the draft's entry.
    EntryFix {
        fix: EntryFix,
    },
    Reveal {
        pointer: Option<Pointer>,
    },
    MaskAll,
    Mark {
        pointer: Pointer,
        secret: bool,
    },
    Resolve {
        side: MergeSide,
    },
    Discard,
    /// Opens a draft of the whole config file, and suspends the entry's draft until `Resume`.
    Suspend,
    Resume,
    Refresh,
}

impl Draft {
    /// Applies `edit`, then merges the external changes in `workspace`. The order matters, because `edit` is
    /// relative to the text that the frontend last received.
    pub fn apply_edit_and_sync(
        &mut self,
        workspace: &Workspace,
        options: &LintOptions,
        edit: DraftEdit,
    ) -> Result<()> {
        self.apply_edit(workspace, options, edit)?;
        self.sync_with_disk(workspace, None);
        self.write_valid_pending_rows();
        Ok(())
    }

    /// Returns the empty string if the form has no value at `pointer`.
    pub fn get_unmasked_value(&self, pointer: &Pointer) -> SecretString {
        let source_text = self.find_value_span(pointer).map(|span| self.masks.unmask_all(&self.text[span]));
        let value = source_text
            .and_then(|source_text| Some(Document::parse(source_text).ok()?.root()?.as_text()?.to_owned()));
        value.unwrap_or_default().into()
    }

    fn apply_edit(&mut self, workspace: &Workspace, options: &LintOptions, edit: DraftEdit) -> Result<()> {
        match edit {
            DraftEdit::Form { form } => self.form_error = self.apply_form(*form).err(),
            DraftEdit::Text { text } => {
                (self.text, self.form_base_text, self.form_error) = (text, None, None)
            }
            DraftEdit::Package { input } => self.set_package(input),
            DraftEdit::Name { name } => {
                let known = self.entry_location.iter().map(|(key, _)| &key.name).chain([&self.name]);
                let unmasked = known
                    .into_iter()
                    .find(|unmasked| redacted_id::to_redacted_name(unmasked) == name)
                    .cloned();
                self.name = unmasked.unwrap_or(name);
            }
            DraftEdit::File { file_id } if matches!(self.target, DraftTarget::New { .. }) => {
                let mut moved = Self::open(workspace, DraftTarget::New { file_id }, self.revision)?;
                (moved.name, moved.form_error, moved.revision) =
                    (self.name.clone(), self.form_error.clone(), self.revision);
                // The frontend's form still contains masks from this mask table.
                let file_text = moved.masks.unmask_all(&moved.masked_file_text);
                moved.masks = self.masks.clone();
                moved
                    .set_file_text(&file_text, &workspace.user.secret_overrides)
                    .ok_or(DraftError::NotOpen)?;
                (moved.text, moved.form_state) = (self.text.clone(), self.form_state.clone());
                *self = moved;
            }
            DraftEdit::Fix { finding_id } => self.apply_fix(workspace, options, &finding_id)?,
            DraftEdit::EntryFix { fix } => self.apply_entry_fix(workspace, fix)?,
            DraftEdit::Reveal { pointer } => {
                self.reveal_pending_rows(pointer.as_ref());
                let span = pointer.map_or(Some(0..self.text.len()), |pointer| self.find_value_span(&pointer));
                self.set_text(self.masks.reveal_span(&self.text, span.unwrap_or_default()));
            }
            DraftEdit::MaskAll | DraftEdit::Mark { .. } => {
                let masked_text = Arc::make_mut(&mut self.masks)
                    .remask_secrets(&self.text, &workspace.user.secret_overrides);
                self.set_text(masked_text);
                self.mask_form_state(&workspace.user.secret_overrides);
            }
            DraftEdit::Resolve { side } => self.sync_with_disk(workspace, Some(side)),
            DraftEdit::Discard => match self.reopen(workspace, self.target.clone()) {
                Ok(reopened) => *self = reopened,
                Err(_) => self.disk_state = DiskState::EntryRemoved,
            },
            DraftEdit::Suspend => self.suspend(workspace)?,
            DraftEdit::Resume => self.resume(),
            DraftEdit::File { .. } | DraftEdit::Refresh => {}
        }
        Ok(())
    }

    fn apply_fix(
        &mut self,
        workspace: &Workspace,
        options: &LintOptions,
        finding_id: &FindingId,
    ) -> Result<()> {
        if self.entry_location.is_some() && Document::parse(&*self.text).is_err() {
            let repaired = self.text.as_ref().map(|text| Some(repair::repair_json(text)?.text)).transpose();
            self.set_text(repaired.unwrap_or_else(|| self.text.clone()));
            return Ok(());
        }
        let snapshot = workspace.with_file(self.build_file());
        let fix = lint::find_fix(self.get_file_id(), self.collect_findings(&snapshot, options), finding_id)?;
        let fixed = lint::apply_fix(snapshot.get_file(self.get_file_id())?, &fix)?;
        self.needs_utf8_conversion = true;
        Ok(self
            .load_file_text(fixed.get_text(), &workspace.user.secret_overrides)
            .ok_or(DraftError::FixOutsideEntry)?)
    }

    fn apply_entry_fix(&mut self, workspace: &Workspace, fix: EntryFix) -> Result<()> {
        let snapshot = self.create_snapshot(workspace)?;
        let server = snapshot.workspace.get_server(&snapshot.entry)?;
        let fixed = server.file.with_document(server.document.apply_edits(fix.create_edits(&server)?)?);
        Ok(self
            .load_file_text(fixed.get_text(), &workspace.user.secret_overrides)
            .ok_or(DraftError::FixOutsideEntry)?)
    }

    /// Returns the span in `text` of the form value at `pointer`.
    fn find_value_span(&self, pointer: &Pointer) -> Option<Span> {
        let document = Document::parse(&*self.text).ok()?;
        let (root, mut span) = (document.root()?, None);
        scan::visit_values(root, &mut |json_path, node, _, _| {
            if launcher::to_inner_pointer(root, &json_path.to_pointer()) == *pointer {
                span = Some(node.span.clone());
            }
        });
        span
    }
}
