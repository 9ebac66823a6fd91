//! Applies the form to a draft's text.

use std::sync::Arc;

use mcpdesk_core::Result;
use mcpdesk_core::cursor::ServerField;
use mcpdesk_core::jsonc::{Document, Edit, MergeSide, Node, Pointer, merge_documents};
use mcpdesk_core::secrets::redact::RedactionSource;
use mcpdesk_core::secrets::{Masked, MaskedText, SecretOverrides, launcher};
use serde_json::{Value, json};

use super::form::{KeyValueRow, PendingRow, ServerForm};
use super::form_state::parse_entry;
use super::model::Draft;
use super::transport;

impl Draft {
    pub(super) fn apply_form(&mut self, mut form: Masked<ServerForm>) -> Result<()> {
        form.update_texts(ServerForm::list_values_mut, |value| self.masks.unmask_references(&value));
        let start = parse_masked_entry(self.form_base_text.get_or_insert_with(|| self.text.clone()))?;
        if transport::is_remote_entry(&start) == form.remote {
            return self.write_form(&start, form);
        }
        // One form update may contain both a transport switch and an edit to the previous transport's fields.
        self.write_form(&start, form.clone().map(|form| ServerForm { remote: !form.remote, ..form }))?;
        let switched = parse_masked_entry(&self.text)?
            .zip(self.parse_inactive_text())
            .map(|(outgoing, previous)| transport::switch_transport(&outgoing, previous.as_ref()))
            .transpose()?;
        self.form_state.inactive_text = Some(self.text.clone());
        self.set_text(switched.as_ref().map(|it| it.text().into()));
        // The set of fields without a form control depends on the transport.
        let form = form.zip(switched.as_ref()).map(|(form, switched)| ServerForm {
            other: read_form(switched).unwrap_or_default().other,
            ..form
        });
        self.form_base_text = Some(self.text.clone());
        self.write_form(&switched, form)
    }

    /// Builds the form for `entry`, which is the draft's entry with any launcher unwrapped.
    pub(super) fn build_form(&self, entry: Masked<&Value>) -> Masked<ServerForm> {
        let mut form = entry.zip(self.parse_inactive_text()).map(|(entry, inactive)| {
            let mut form = ServerForm::from_entry(entry);
            if let Some(inactive) = inactive.as_ref().and_then(read_form) {
                form.fill_inactive_fields(inactive);
            }
            form
        });
        for row in &self.form_state.pending_env {
            form = form
                .zip(row.clone())
                .map(|(form, row)| ServerForm { env: insert_row(form.env, row), ..form });
        }
        for row in &self.form_state.pending_headers {
            form = form
                .zip(row.clone())
                .map(|(form, row)| ServerForm { headers: insert_row(form.headers, row), ..form });
        }
        form
    }

    /// Writes pending rows whose keys are now non-empty and unique to the draft's text.
    pub(super) fn write_valid_pending_rows(&mut self) {
        let entry = self.form_state.find_pending_row(&self.text, |row| !row.key.is_empty()).and_then(|_| {
            let document = parse_masked_entry(&self.text).ok()?;
            document.map(|it| it.root().map(launcher::unwrap_launcher)).transpose()
        });
        let Some(entry) = entry else { return };
        let table =
            &entry[if ServerForm::is_remote(&entry) { ServerField::Headers } else { ServerField::Env }];
        if self
            .form_state
            .find_pending_row(&self.text, |row| !row.key.is_empty() && table.get(&row.key).is_none())
            .is_some()
        {
            self.set_text(self.text.clone());
            self.form_error = self.apply_form(self.build_form(entry.as_ref())).err();
        }
    }

    /// Unmasks the pending rows at `pointer`, or all pending rows if `pointer` is `None`.
    pub(super) fn reveal_pending_rows(&mut self, pointer: Option<&Pointer>) {
        self.form_state.update_pending_values(pointer, |text| self.masks.reveal_span(text, 0..text.len()));
    }

    pub(super) fn mask_form_state(&mut self, overrides: &SecretOverrides) {
        let mut conceal = |text: &MaskedText| Arc::make_mut(&mut self.masks).remask_secrets(text, overrides);
        self.form_state.update_pending_values(None, &mut conceal);
        self.form_state.inactive_text = self.form_state.inactive_text.as_ref().map(conceal);
    }

    /// Merges the entry's external change from `base` to `theirs` into `inactive_text`.
    pub(super) fn merge_inactive_text(&mut self, base: &str, theirs: &str, overrides: &SecretOverrides) {
        let Some(ours) = self.form_state.inactive_text.as_deref().map(|it| self.masks.unmask_all(it)) else {
            return;
        };
        // If the draft uses the file's transport, the file has no inactive fields to merge.
        let is_remote = |text: &str| parse_entry(text).ok().map(|it| transport::is_remote_entry(&it));
        if [base, theirs].iter().all(|it| is_remote(it) == is_remote(&ours))
            && let Ok(merged) = merge_documents(base, &ours, theirs, Some(MergeSide::Ours))
        {
            let merged = super::comments::reapply_comment_edits(base, &ours, merged, &[]);
            let source = Document::parse(&merged).ok();
            self.form_state.inactive_text = Some(
                Arc::make_mut(&mut self.masks)
                    .mask_secrets(RedactionSource::new(&merged, source.as_ref()), overrides),
            );
        }
    }

    fn parse_inactive_text(&self) -> Masked<Option<Document>> {
        let text = self.form_state.inactive_text.as_ref();
        text.map_or_default(|text| text.as_ref().map(|text| Document::parse(text).ok()))
    }

    /// Applies `form` to the document `start` and stores the result. Both must use the same transport.
    fn write_form(&mut self, start: &Masked<Document>, form: Masked<ServerForm>) -> Result<()> {
        let is_remote = form.remote;
        let (text, pending) = start
            .as_ref()
            .zip(form)
            .map(|(start, form)| apply_to_document(start, &form))
            .transpose()?
            .unzip();
        self.text = text;
        let state = &mut self.form_state;
        *(if is_remote { &mut state.pending_headers } else { &mut state.pending_env }) = pending.into_items();
        Ok(())
    }
}

/// Returns the text of `start` with the changes of `form` applied, and the pending rows.
fn apply_to_document(start: &Document, form: &ServerForm) -> Result<(String, Vec<PendingRow>)> {
    let original = start.root().map_or(json!({}), Node::to_value);
    let inner = launcher::unwrap_entry(&original);
    let (entry, pending) = form.apply_to_entry(inner.as_ref().unwrap_or(&original));
    let mut entry = if inner.is_some() { launcher::rewrap_entry(entry, &original) } else { entry };
    let tables = if form.remote {
        [ServerField::Headers, ServerField::Auth]
    } else {
        [ServerField::Env, ServerField::Args]
    };
    start.keep_commented_out_lines(&mut entry, &tables.map(ServerField::as_str));
    Ok((start.apply_edits(vec![Edit::Set(Pointer::default(), entry)])?.into_text(), pending))
}

fn parse_masked_entry(text: &MaskedText) -> Result<Masked<Document>> {
    text.as_ref().map(|text| parse_entry(text)).transpose()
}

fn read_form(entry: &Document) -> Option<ServerForm> {
    Some(ServerForm::from_entry(&launcher::unwrap_launcher(entry.root()?)))
}

fn insert_row(mut rows: Vec<KeyValueRow>, (index, row): PendingRow) -> Vec<KeyValueRow> {
    rows.insert(rows.len().min(index), row);
    rows
}
