//! The form state that JSON cannot represent: rows with an empty or duplicate key, and the fields of the
//! unselected transport.

use mcpdesk_core::cursor::ServerField;
use mcpdesk_core::jsonc::{Document, Pointer};
use mcpdesk_core::secrets::{Masked, MaskedText};
use mcpdesk_core::{Redacted, Result, presentation};
use serde_json::json;

use super::error::DraftError;
use super::form::{KeyValueRow, PendingRow};
use super::transport;

#[derive(Clone, Default)]
pub struct FormState {
    pub pending_env: Vec<Masked<PendingRow>>,
    pub pending_headers: Vec<Masked<PendingRow>>,
    /// The draft's masked text before the last transport switch.
    pub inactive_text: Option<MaskedText>,
}

impl FormState {
    pub fn is_empty(&self) -> bool {
        self.pending_env.is_empty() && self.pending_headers.is_empty() && self.inactive_text.is_none()
    }

    fn get_pending_rows(&self, remote: bool) -> &[Masked<PendingRow>] {
        if remote { &self.pending_headers } else { &self.pending_env }
    }

    /// Searches the pending rows of the transport that `entry_text` uses.
    pub fn find_pending_row(
        &self,
        entry_text: &str,
        predicate: impl Fn(&KeyValueRow) -> bool,
    ) -> Option<&KeyValueRow> {
        let find_row =
            |remote| self.get_pending_rows(remote).iter().map(|row| &row.1).find(|it| predicate(it));
        // Return before parsing if no pending row matches, which is the common case.
        find_row(false).or(find_row(true))?;
        find_row(transport::is_remote_entry(&parse_entry(entry_text).ok()?))
    }

    /// Returns an error if a pending row is not blank, because saving would drop it.
    pub fn find_row_error(&self, entry_text: &str) -> Option<DraftError> {
        let row = self.find_pending_row(entry_text, |row| !row.key.is_empty() || !row.value.is_empty())?;
        let is_remote = transport::is_remote_entry(&parse_entry(entry_text).ok()?);
        let field = if is_remote { ServerField::Headers } else { ServerField::Env };
        Some(match row.key.is_empty() {
            true => DraftError::EmptyRowKey { field },
            false => DraftError::DuplicateRowKey { field, key: Redacted::from_name(&row.key) },
        })
    }

    /// Applies `update` to the value of each pending row at `pointer`, or of every row if `pointer` is `None`.
    pub fn update_pending_values(
        &mut self,
        pointer: Option<&Pointer>,
        mut update: impl FnMut(&MaskedText) -> MaskedText,
    ) {
        for (field, rows) in
            [(ServerField::Env, &mut self.pending_env), (ServerField::Headers, &mut self.pending_headers)]
        {
            for row in rows {
                if pointer.is_none_or(|it| *it == Pointer::from_segments([field.as_str(), &row.1.key])) {
                    row.update_texts(
                        |(_, row)| vec![&mut row.value],
                        |value| map_as_json(value, &mut update),
                    );
                }
            }
        }
    }
}

/// Masks replace JSON source text, so `value` is passed to `transform` as a one-element JSON array.
fn map_as_json(value: MaskedText, transform: impl FnOnce(&MaskedText) -> MaskedText) -> MaskedText {
    let array_text = transform(&value.as_ref().map(|value| json!([value]).to_string()));
    let transformed = array_text.map(|text| {
        let [item] = serde_json::from_str::<[_; 1]>(&text).ok()?;
        Some(presentation::format_value(&item))
    });
    transformed.transpose().unwrap_or(value)
}

pub fn parse_entry(text: &str) -> Result<Document> {
    Ok(Document::parse(text).map_err(|_| DraftError::FormSyntax)?)
}
