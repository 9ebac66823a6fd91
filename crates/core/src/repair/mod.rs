//! Diagnoses and repairs JSON syntax errors.
//!
//! `lexer` and `strings` repair individual tokens; `parser`, `brackets` and `merge_snippet` repair the
//! structure.

mod brackets;
mod confusables;
mod error;
mod lexer;
mod members;
mod merge_snippet;
mod parser;
mod plan;
mod schema;
mod state;
mod strings;
#[cfg(test)]
mod tests;

use error::{RepairError, SyntaxErrorKind};
use plan::RepairPlan;

use crate::jsonc::Document;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepairResult {
    pub text: String,
    /// The repair steps, sorted by `offset`.
    pub steps: Vec<RepairStep>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepairStep {
    /// A byte offset in the input.
    pub offset: usize,
    /// The error description. Never includes source text, which may contain secrets.
    pub cause: String,
    pub action: String,
}

/// Returns the unambiguous repair of `text`, preserving comments, formatting, line endings and the BOM.
///
/// Returns `None` if `text` is valid, the repair is ambiguous, or a server or value might be lost.
pub fn repair_json(text: &str) -> Option<RepairResult> {
    find_first_error_offset(text)?;
    let (mut plan, fatal_error) = plan_repair(text);
    if fatal_error.is_some() {
        return None;
    }
    let repaired = plan.apply_edits(text);
    plan.errors.sort_by_key(|error| error.offset);
    let steps = plan.errors.into_iter().map(RepairStep::from).collect();
    find_first_error_offset(&repaired).is_none().then_some(RepairResult { text: repaired, steps })
}

/// Returns the root cause of the first syntax error, even if it is not repairable, or `None` if `text` is
/// valid.
pub fn diagnose_syntax_error(text: &str) -> Option<RepairStep> {
    let offset = find_first_error_offset(text)?;
    let (plan, fatal_error) = plan_repair(text);
    let first = plan.errors.into_iter().chain(fatal_error).min_by_key(|error| error.offset);
    Some(first.unwrap_or(RepairError::new(offset, SyntaxErrorKind::Unclassified)).into())
}

/// Returns the repair plan for `text` and the unrecoverable error, if any.
fn plan_repair(text: &str) -> (RepairPlan, Option<RepairError>) {
    let mut plan = RepairPlan::default();
    // Conflict markers cause all other syntax errors in the file, so report only the markers.
    if let Some(offset) = find_conflict_marker(text) {
        return (plan, Some(RepairError::new(offset, SyntaxErrorKind::ConflictMarkers)));
    }
    let (tokens, lexer_error) = lexer::tokenize(text, &mut plan);
    let fatal_error = parser::repair_structure(text, &tokens, lexer_error, &mut plan).err();
    (plan, fatal_error)
}

fn find_conflict_marker(text: &str) -> Option<usize> {
    let mut offset = 0;
    text.split_inclusive('\n').find_map(|line| {
        offset += line.len();
        let start = line.trim_start_matches([' ', '\t', '\u{feff}']);
        let is_marker = start.starts_with("<<<<<<<") || start.starts_with(">>>>>>>");
        is_marker.then_some(offset - start.len())
    })
}

/// Returns the byte offset of the first JSONC syntax error, or `None` if `text` is valid.
fn find_first_error_offset(text: &str) -> Option<usize> {
    Document::parse(text).err().map(|error| error.offset)
}

impl From<RepairError> for RepairStep {
    fn from(error: RepairError) -> RepairStep {
        RepairStep {
            offset: error.offset,
            cause: error.kind.to_string(),
            action: error.kind.get_correction().to_owned(),
        }
    }
}
