use std::fmt::Display;

use super::imported_server::ImportedServer;
use super::limits::TOTAL_EXPANSION_LIMIT;
use crate::Redacted;

/// The servers parsed from one input. There is at least one, and their names are unique.
#[derive(Clone)]
pub struct ParsedImport {
    /// The detected input format, such as "VS Code file" or "install link".
    pub source: Redacted,
    pub servers: Vec<ImportedServer>,
    /// Describes skipped or repaired input, with the reason. Notes never contain a field value.
    pub notes: Vec<Redacted>,
    /// The sum of the servers' `expansion_size`.
    pub(super) expansion_size: usize,
}

impl ParsedImport {
    pub fn new(source: impl Into<Redacted>) -> Self {
        Self { source: source.into(), servers: Vec::new(), notes: Vec::new(), expansion_size: 0 }
    }

    pub fn add_note(&mut self, note: impl Display) {
        self.notes.push(Redacted::from_message(note));
    }

    pub(super) fn is_oversized(&self) -> bool {
        self.expansion_size > TOTAL_EXPANSION_LIMIT
    }
}
