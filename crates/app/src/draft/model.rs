//! The draft's data, and the conversions between its masked text and the config file.

use std::sync::{Arc, OnceLock};

use mcpdesk_core::config::{ConfigFile, ServerId};
use mcpdesk_core::cursor::ServerField;
use mcpdesk_core::jsonc::{Document, Edit, Excerpt, Span};
use mcpdesk_core::ops::lint::{self, Finding, LintOptions};
use mcpdesk_core::secrets::redact::RedactionSource;
use mcpdesk_core::secrets::{MaskTable, Masked, MaskedText, SecretOverrides};
use mcpdesk_core::{Error, FileId, Result, Workspace};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::disk_state::DiskState;
use super::error::DraftError;
use super::form;
use super::form_state::FormState;
use super::partial_file::PartialFile;

/// The placeholder key of a new entry. Saving renames it, so it is never written to disk.
const PLACEHOLDER_KEY: &str = "\u{2060}";

/// The editor's unsaved state. Each edit mutates a clone, so fields that grow with the file size are shared.
#[derive(Clone)]
pub struct Draft {
    pub(super) target: DraftTarget,
    /// The on-disk config file that the draft is based on.
    pub(super) base: Arc<ConfigFile>,
    /// A snapshot of the other scope's config file, taken when the draft was opened. Distinguishes a moved
    /// entry from a preexisting entry with the same name.
    pub(super) other_file: Option<Arc<ConfigFile>>,
    pub(super) masked_file_text: Arc<MaskedText>,
    /// The entry's id and its span in `masked_file_text`. `None` if the draft targets the whole file.
    pub(super) entry_location: Option<(ServerId, Span)>,
    /// A cache derived from `base`, `masked_file_text` and `entry_location`.
    pub(super) partial_file: Arc<OnceLock<Option<PartialFile>>>,
    pub(super) name: String,
    pub(super) text: MaskedText,
    /// The text that form edits are applied to, so that reverting a value restores the original bytes.
    pub(super) form_base_text: Option<MaskedText>,
    pub(super) form_error: Option<Error>,
    pub(super) form_state: FormState,
    pub(super) masks: Arc<MaskTable>,
    pub(super) revision: u32,
    /// Whether a fix requires the text to be saved as UTF-8, even if it is unchanged.
    pub(super) needs_utf8_conversion: bool,
    pub(super) disk_state: DiskState,
    /// The entry draft that is suspended while this draft repairs its file.
    pub(super) suspended: Option<Arc<Draft>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DraftTarget {
    Server { server: ServerId },
    New { file_id: FileId },
    File { file_id: FileId },
}

impl Draft {
    pub fn open(workspace: &Workspace, mut target: DraftTarget, revision: u32) -> Result<Self> {
        let (DraftTarget::Server { server: ServerId { file_id, .. } }
        | DraftTarget::New { file_id }
        | DraftTarget::File { file_id }) = target;
        let base = workspace.get_shared_file(file_id)?;
        base.get_contents()?;
        let (key, name, text) = match &mut target {
            DraftTarget::Server { server } => {
                *server = workspace.get_server(server)?.get_id();
                (Some(server.clone()), server.name.clone(), base.get_text().to_owned())
            }
            DraftTarget::File { .. } => (None, String::new(), base.get_text().to_owned()),
            DraftTarget::New { .. } => {
                let key = ServerId { file_id, name: PLACEHOLDER_KEY.into(), on: true };
                let document = base
                    .require_document()?
                    .apply_edits(vec![Edit::Set(key.get_pointer(), json!({ServerField::Command: ""}))])?;
                (Some(key), String::new(), document.into_text())
            }
        };
        let mut draft = Self {
            target,
            base,
            other_file: workspace.find_counterpart_file(file_id).cloned(),
            masked_file_text: Arc::default(),
            entry_location: key.map(|key| (key, 0..0)),
            partial_file: Arc::default(),
            name,
            text: MaskedText::default(),
            form_base_text: None,
            form_error: None,
            form_state: FormState::default(),
            masks: Arc::default(),
            revision,
            needs_utf8_conversion: false,
            disk_state: DiskState::InSync,
            suspended: None,
        };
        draft.load_file_text(&text, &workspace.user.secret_overrides).ok_or(DraftError::NotOpen)?;
        Ok(draft)
    }

    /// Returns an unmodified draft of `target` that inherits the `revision` sequence and `suspended` from
    /// `self`.
    pub fn reopen(&self, workspace: &Workspace, target: DraftTarget) -> Result<Self> {
        Ok(Self { suspended: self.suspended.clone(), ..Self::open(workspace, target, self.revision)? })
    }

    pub fn get_target(&self) -> &DraftTarget {
        &self.target
    }

    pub fn get_revision(&self) -> u32 {
        self.revision
    }

    pub fn has_suspended_draft(&self) -> bool {
        self.suspended.is_some()
    }

    /// Returns whether this draft or its suspended draft is modified.
    pub fn has_unsaved_changes(&self) -> bool {
        self.is_changed() || self.suspended.as_ref().is_some_and(|draft| draft.is_changed())
    }

    pub fn get_file_id(&self) -> FileId {
        self.base.id
    }

    /// Returns the findings for the draft's target only. `snapshot` must contain the result of `build_file`.
    pub(super) fn collect_findings(&self, snapshot: &Workspace, options: &LintOptions) -> Vec<Finding> {
        match &self.entry_location {
            Some((key, _)) => snapshot
                .get_server(key)
                .map(|server| lint::check_server(snapshot, &server, options))
                .unwrap_or_default(),
            None => snapshot
                .get_file(self.get_file_id())
                .map(|file| {
                    lint::check_file(snapshot, file, options)
                        .findings
                        .into_iter()
                        .map(|it| it.finding)
                        .collect()
                })
                .unwrap_or_default(),
        }
    }

    /// Loads the draft from `unmasked`, the text of the whole file. Returns `None` without modifying the
    /// draft if the entry is missing.
    pub(super) fn load_file_text(&mut self, unmasked: &str, overrides: &SecretOverrides) -> Option<()> {
        self.set_file_text(unmasked, overrides)?;
        self.set_text(self.get_excerpt().map(|it| it.to_display_text()));
        Some(())
    }

    pub(super) fn set_file_text(&mut self, unmasked: &str, overrides: &SecretOverrides) -> Option<()> {
        let is_base = unmasked == self.base.get_text() && self.base.as_document().is_some();
        let document = if is_base { None } else { Document::parse(unmasked).ok() };
        let source = if is_base {
            self.base.get_scan_source()
        } else {
            RedactionSource::new(unmasked, document.as_ref())
        };
        let file_text = match self.entry_location {
            Some(_) => Arc::make_mut(&mut self.masks).mask_secrets_except_names(source, overrides),
            None => Arc::make_mut(&mut self.masks).mask_secrets(source, overrides),
        };
        if let Some((key, _)) = &self.entry_location {
            let with_masks =
                (*file_text != unmasked).then(|| Document::parse(&*file_text)).transpose().ok()?;
            let masked = with_masks.as_ref().or(source.as_document())?;
            // A fix may have disabled the entry.
            let mut keys = [key.on, !key.on].into_iter().map(|on| ServerId { on, ..key.clone() });
            self.entry_location =
                Some(keys.find_map(|key| Some((key.clone(), masked.get(&key.get_pointer())?.span.clone())))?);
        }
        (self.masked_file_text, self.partial_file) = (file_text.into(), Arc::default());
        Some(())
    }

    pub(super) fn set_text(&mut self, text: MaskedText) {
        (self.text, self.form_base_text, self.form_error) = (text, None, None);
        self.revision += 1;
    }

    pub(super) fn get_excerpt(&self) -> Masked<Excerpt<'_>> {
        self.masked_file_text.get_excerpt(self.entry_location.as_ref().map(|(_, span)| span.clone()))
    }

    /// Returns the unmasked text of the whole file with the draft spliced in under its original name.
    pub(super) fn unmask_file_text(&self) -> String {
        let text = if self.entry_location.is_some() { self.text.trim() } else { &self.text };
        self.masks.unmask_all(&self.get_excerpt().replace_in_file(text))
    }

    pub(super) fn build_file(&self) -> ConfigFile {
        let text = self.unmask_file_text();
        let is_unmodified = text == self.base.get_text() && !self.needs_utf8_conversion;
        self.base.with_contents(if is_unmodified {
            self.base.get_contents().unwrap_or_default()
        } else {
            Some(text.into())
        })
    }

    fn get_partial_file(&self) -> Option<&PartialFile> {
        let build_partial_file = || {
            let (key, _) = self.entry_location.as_ref()?;
            PartialFile::new(&self.base, key, self.masks.unmask_all(&self.masked_file_text))
        };
        self.partial_file.get_or_init(build_partial_file).as_ref()
    }

    fn unmask_entry_text(&self) -> String {
        self.masks.unmask_all(&self.get_excerpt().to_file_text(self.text.trim()))
    }

    /// Returns `base` and the edited file, both without the entries that are unrelated to the draft.
    pub(super) fn build_partial_files(&self) -> [Arc<ConfigFile>; 2] {
        match self.get_partial_file() {
            Some(it) => [
                it.base.clone(),
                it.base.with_contents(Some(it.splice_entry(&self.unmask_entry_text()).into())).into(),
            ],
            None => [self.base.clone(), self.build_file().into()],
        }
    }

    fn differs_from_base(&self) -> bool {
        match self.get_partial_file() {
            Some(it) => it.splice_entry(&self.unmask_entry_text()) != it.base.get_text(),
            None => self.unmask_file_text() != self.base.get_text(),
        }
    }

    pub(super) fn is_changed(&self) -> bool {
        if self.disk_state == DiskState::EntryRemoved {
            return false;
        }
        self.find_form_error().is_some()
            || match &self.target {
                DraftTarget::New { .. } => !self.name.is_empty() || !form::is_blank_entry(&self.text),
                DraftTarget::Server { server } => self.name != server.name || self.differs_from_base(),
                DraftTarget::File { .. } => {
                    self.differs_from_base()
                        || self.needs_utf8_conversion && self.base.as_document().is_none()
                }
            }
    }

    /// Returns an error if the form contains input that could not be written to the text.
    pub(super) fn find_form_error(&self) -> Option<Error> {
        self.form_error.clone().or_else(|| self.form_state.find_row_error(&self.text).map(Error::from))
    }
}
