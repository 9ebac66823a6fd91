use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Workspace;
use crate::jsonc::{Document, Node};
use crate::secrets::redact::{self, RedactedSpan, RedactionSource};
use crate::{Redacted, cursor};

/// The JSON value of an entry in which every detected secret is masked.
#[derive(Serialize)]
pub struct RedactedEntry(pub(super) Value);

impl RedactedEntry {
    pub(crate) fn as_value(&self) -> &Value {
        &self.0
    }

    /// Returns the entry as indented JSON.
    pub fn format_json(&self) -> Redacted {
        Redacted::from_message(format!("{:#}", self.0))
    }
}

impl Workspace {
    /// Masks the secrets detected in `entries`, which are not in this workspace, and the secrets detected in
    /// the workspace's config files.
    pub fn redact_entries<'a>(&self, entries: impl IntoIterator<Item = &'a Value>) -> Vec<RedactedEntry> {
        let numbered =
            entries.into_iter().enumerate().map(|(index, entry)| (index.to_string(), entry.clone()));
        let numbered: Map<_, _> = numbered.collect();
        let count = numbered.len();
        if count == 0 {
            return Vec::new();
        }
        let document = Document::parse(json!({ cursor::SERVERS: numbered }).to_string()).unwrap_or_default();
        let redacted_spans = self.find_redacted_spans(&document, &[]);
        let masked = Redacted::from_document(RedactionSource::Parsed(&document), &redacted_spans);
        let masked = Document::parse(masked.into_string()).unwrap_or_default();
        let get_entry =
            |index: usize| masked.root()?.get(cursor::SERVERS)?.get(&index.to_string()).map(Node::to_value);
        (0..count).map(|index| RedactedEntry(get_entry(index).unwrap_or_default())).collect()
    }

    /// Returns the spans to redact in `document`: the secrets detected in `document` or in this workspace's
    /// files, and the values in `known`.
    pub(crate) fn find_redacted_spans(&self, document: &Document, known: &[&str]) -> Vec<RedactedSpan> {
        let files = self.files.iter().map(|file| file.get_scan_source());
        let sources: Vec<_> = [RedactionSource::Parsed(document)].into_iter().chain(files).collect();
        redact::find_redactions(&sources, &self.user.secret_overrides, known).swap_remove(0)
    }
}
