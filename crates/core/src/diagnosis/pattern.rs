//! The patterns of the cause table: case-insensitive regular expressions with named placeholders.

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::meta::Regex;

use super::expression::compile_regex;
use super::lines::{find_line, is_source_line};
use crate::Redacted;
use crate::text::get_subslice_range;

/// A quoted string, or a word.
const VALUE: &str = r#"'[^'\n]+'|"[^"\n]+"|`[^`'\n]+[`']|[^\s'"`]+"#;
/// The placeholders, each written as `<name>` in a pattern and as `{name}` in a template.
const PLACEHOLDERS: [(&str, &str); 7] = [
    ("name", VALUE),
    ("path", VALUE),
    ("package", VALUE),
    ("host", r#"['"]?[\w\[:][\w.:\[\]-]*['"]?"#),
    ("port", r"\d\d+\b"),
    ("version", r"\d+(?:\.\d+)*"),
    (
        "variable",
        r#"['"`$]?\b(?-i:[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?:(?:,|,? and|,? or) [A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)*)\b['"`]?"#,
    ),
];
const MAX_EVIDENCE_CHARS: usize = 300;
const MAX_CAPTURE_CHARS: usize = 200;
/// Bounds the searches for one pattern, each of which may scan the whole output.
const MAX_MATCH_COUNT: usize = 32;

pub struct Pattern {
    pub source: &'static str,
    /// The clauses for `KeywordIndex::satisfies_clauses`.
    pub keywords: &'static [&'static [&'static str]],
    regex: OnceLock<Regex>,
}

#[derive(Default)]
pub struct PatternMatch {
    pub evidence: Redacted,
    /// The offset of the end of the match. `None` if the exit status is the only evidence.
    pub end: Option<usize>,
    pub captures: Vec<(&'static str, Redacted)>,
}

impl Pattern {
    pub fn new(source: &'static str, keywords: &'static [&'static [&'static str]]) -> Self {
        Self { source, keywords, regex: OnceLock::new() }
    }

    /// Returns the first match in `output` that is not in source code or in a line that `is_ignored`.
    pub fn find_match(&self, output: &Redacted, is_ignored: impl Fn(&str) -> bool) -> Option<PatternMatch> {
        let is_excluded = |line: &Range<usize>| {
            let text = &output[line.clone()];
            is_ignored(text) || is_source_line(output, line)
        };
        self.get_regex().captures_iter(output.as_str()).take(MAX_MATCH_COUNT).find_map(|captures| {
            let range = captures.get_match()?.range();
            let (first, last) = (find_line(output, range.start), find_line(output, range.end - 1));
            if is_excluded(&first) && is_excluded(&last) {
                return None;
            }
            let mut evidence = extract_excerpt(output, first.clone(), range.start);
            if last != first {
                evidence = evidence + " … " + extract_excerpt(output, last.clone(), last.start);
            }
            let values = PLACEHOLDERS.iter().filter_map(|(name, _)| {
                let value = trim_punctuation(output.get(captures.get_group_by_name(name)?.range())?);
                let value = output.slice(get_subslice_range(output, value)).truncate_chars(MAX_CAPTURE_CHARS);
                (!value.is_empty()).then_some((*name, value))
            });
            Some(PatternMatch { evidence, end: Some(range.end), captures: values.collect() })
        })
    }

    pub fn get_regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let expand = |source: String, (name, expression): &(&str, &str)| {
                // A pattern may also define the group itself.
                let group_start = format!("(?P<{name}>");
                let group = format!("{group_start}{expression})");
                let parts = source.split(&group_start).map(|it| it.replace(&format!("<{name}>"), &group));
                parts.collect::<Vec<_>>().join(&group_start)
            };
            compile_regex(&PLACEHOLDERS.iter().fold(self.source.to_owned(), expand))
        })
    }
}

impl PatternMatch {
    /// Adds the captures of `other`. Those of `self` take precedence.
    pub fn merge_captures(mut self, other: Self) -> Self {
        self.captures.extend(other.captures);
        self
    }

    /// Whether the match names a variable, a path or another subject of the error.
    pub fn has_subject(&self) -> bool {
        self.captures.iter().any(|(key, _)| *key != "origin")
    }

    pub fn get_capture(&self, name: &str) -> Option<&str> {
        self.captures.iter().find(|(key, _)| *key == name).map(|(_, value)| value.as_str())
    }
}

/// Returns `line`, or the part of a long line around `match_start`.
fn extract_excerpt(output: &Redacted, line: Range<usize>, match_start: usize) -> Redacted {
    let text = get_subslice_range(output, output[line].trim());
    let window_start = match_start.saturating_sub(MAX_EVIDENCE_CHARS / 2).clamp(text.start, text.end);
    let start =
        if text.len() > MAX_EVIDENCE_CHARS { output.ceil_char_boundary(window_start) } else { text.start };
    let excerpt = output.slice(start..text.end).truncate_chars(MAX_EVIDENCE_CHARS);
    let is_truncated = start + excerpt.len() < text.end;
    Redacted::from(if start > text.start { "…" } else { "" })
        + excerpt
        + if is_truncated { "…" } else { "" }
}

fn trim_punctuation(value: &str) -> &str {
    const QUOTES: [char; 7] = ['\'', '"', '`', '‘', '’', '“', '”'];
    value.trim_end_matches(['.', ',', ':', ';', '!', ')']).trim_matches(QUOTES).trim_start_matches('$')
}
