//! Parses env files according to Cursor's reported behaviour. A dotenv library would accept lines that Cursor
//! misparses.

use std::path::Path;

use super::ResolveError;
use crate::Result;
use crate::filesystem::{self, CONFIG_LIMIT};
use crate::jsonc::Span;

pub struct EnvAssignment<'a> {
    pub line_number: usize,
    pub key: &'a str,
    pub value: &'a str,
    /// The byte range of `value` in the file's text.
    pub span: Span,
}

/// Like [`read_env_file_lossy`], but rejects NUL bytes, which occur in UTF-16 text. Environment variables
/// cannot contain NUL, and masking cannot match a secret interleaved with NUL bytes.
pub fn read_env_file(path: &Path) -> Result<Option<String>> {
    match read_env_file_lossy(path)? {
        Some(text) if text.contains('\0') => Err(ResolveError::BinaryEnvFile { path: path.into() }.into()),
        text => Ok(text),
    }
}

/// Reads `path` as Cursor's runtime does, replacing invalid UTF-8 with U+FFFD.
pub fn read_env_file_lossy(path: &Path) -> Result<Option<String>> {
    Ok(filesystem::read_file(path, CONFIG_LIMIT)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

pub fn parse_assignments(text: &str) -> impl Iterator<Item = EnvAssignment<'_>> {
    text.split('\n').enumerate().filter_map(move |(index, line)| {
        let line = line.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
        let (key, value) =
            line.split_once('=').filter(|(key, _)| !key.is_empty() && !key.starts_with('#'))?;
        let value = value.trim();
        let value =
            ['"', '\''].iter().find_map(|&quote| value.strip_circumfix(quote, quote)).unwrap_or(value);
        Some(EnvAssignment {
            line_number: index + 1,
            key: key.trim(),
            value,
            span: text.substr_range(value)?.into(),
        })
    })
}

/// Formats `key` and `value` as a line that round-trips through the parser, or returns `None` if no such line
/// exists.
pub fn format_assignment(key: &str, value: &str) -> Option<String> {
    let round_trips =
        |line: &String| parse_assignments(line).map(|pair| (pair.key, pair.value)).eq([(key, value)]);
    let mut candidates = [format!("{key}={value}\n"), format!("{key}=\"{value}\"\n")].into_iter();
    candidates.find(round_trips).filter(|_| !value.contains(['\r', '\0']))
}
