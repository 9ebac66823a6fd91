//! Reads and parses JSON and TOML.

use std::path::Path;

use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::error::{ImportError, ImportResult};
use super::extract_sections;
use super::limits::TEXT_LIMIT;
use super::readme_syntax::rewrite_readme_syntax;
use super::values::{convert_toml_value, parse_json_range};
use crate::filesystem::{self, FileContents, IMPORT_LIMIT};
use crate::jsonc::replace_lone_surrogates;
use crate::repair::repair_json;
use crate::{Diagnostic, ErrorCode, Redacted};

pub fn read_text(path: &Path) -> crate::Result<String> {
    let bytes = filesystem::read_file(path, IMPORT_LIMIT)?
        .ok_or_else(|| ImportError::FileNotFound { path: Redacted::from_text(&path.to_string_lossy()) })?;
    Ok(FileContents::decode(path, bytes)?.text)
}

/// Parses `text` as one JSON or TOML document. Returns `None` if it is neither, and fails only if it exceeds
/// a limit.
pub fn parse_document(text: &str) -> ImportResult<Option<Value>> {
    let is_limit = |error: &ImportError| error.code() == ErrorCode::Limit && text.len() > TEXT_LIMIT;
    match parse_json(text) {
        Ok(value) => Ok(Some(value).filter(|value| value.is_object() || value.is_array())),
        Err(error) if is_limit(&error) => Err(error),
        Err(_) if find_first_code_line(text).starts_with('{') => Ok(None),
        Err(_) => match parse_toml(text) {
            Err(error) if is_limit(&error) => Err(error),
            parsed => {
                Ok(parsed.ok().filter(|value| value.as_object().is_some_and(|table| !table.is_empty())))
            }
        },
    }
}

/// Parses JSON with the only extensions that Cursor accepts: comments and trailing commas.
///
/// If `text` exceeds the size limits, returns only its server sections.
pub fn parse_json(text: &str) -> ImportResult<Value> {
    let text = replace_lone_surrogates(text.trim_start_matches('\u{feff}'));
    if text.len() > TEXT_LIMIT
        && let Some(sections) = extract_sections::extract_json_sections(&text)?
    {
        return Ok(sections);
    }
    parse_json_range(&text, 0..text.len())
}

/// Parses JSON that may be a fragment, or contain ellipses, unquoted placeholders or common syntax errors. The returned flag
/// is true if a repair was applied.
pub fn parse_lenient_json(text: &str) -> ImportResult<(Value, bool)> {
    let is_ellipsis = |line: &&str| matches!(line.trim().trim_end_matches(','), "..." | "…");
    let lines: Vec<_> = text.lines().map(|line| if is_ellipsis(&line) { "" } else { line }).collect();
    let text = lines.join("\n");
    let text = text.trim_end().trim_end_matches([',', ';']);
    let is_fragment = !find_first_code_line(text).starts_with(['{', '[']);
    let text = if is_fragment { format!("{{{text}\n}}") } else { text.to_owned() };
    match parse_json(&text) {
        Ok(value) => Ok((value, false)),
        Err(error) if error.code() == ErrorCode::Limit => Err(error),
        Err(error) => {
            let text = rewrite_readme_syntax(&text);
            let repaired = parse_json(&text).ok().or_else(|| parse_json(&repair_json(&text)?.text).ok());
            repaired.map(|value| (value, true)).ok_or(error)
        }
    }
}

/// Parses TOML. If `text` exceeds `TEXT_LIMIT`, returns only its server tables.
pub fn parse_toml(text: &str) -> ImportResult<Value> {
    let is_large = text.len() > TEXT_LIMIT;
    let ranges = if is_large {
        extract_sections::find_toml_sections(text)?
    } else {
        Vec::from_iter(Some(0..text.len()))
    };
    let retained: String = ranges.iter().map(|range| &text[range.clone()]).collect();
    DeTable::parse(&retained).map(|table| convert_toml_value(DeValue::Table(table.into_inner()))).map_err(
        |error| {
            let retained_offset = error.span().map_or(0, |span| span.start);
            let offset = ranges.iter().cloned().flatten().nth(retained_offset).unwrap_or(text.len());
            ImportError::from_toml_offset(text, offset)
        },
    )
}

/// Returns whether `text` is delimited as a single JSON object, even if its contents are malformed.
pub fn is_single_object(text: &str) -> bool {
    find_first_code_line(text).starts_with('{')
        && text.trim_end().ends_with('}')
        && text.lines().filter(|line| line.starts_with('{')).count() <= 1
        && !text.contains("```")
}

fn find_first_code_line(text: &str) -> &str {
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with(['/', '*', '#']);
    text.lines().map(str::trim).find(is_code).unwrap_or_default()
}
