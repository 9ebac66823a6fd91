//! Finds the secrets in one value or in unstructured text.

use std::ops::Range;

use super::names::{self, NameKind};
use super::scanner::{ScanMode, SecretScanner};
use super::{SecretMatch, ValueContext, heuristics, reference, sort_and_merge_matches};
use crate::text::get_subslice_range;

/// Returns the sorted, non-overlapping secret ranges of `value`, a decoded JSON string.
///
/// Matches never overlap a variable. If a `${...}` contains a credential instead of a variable name, the
/// entire expression is the match.
pub fn find_secrets_in_value(value: &str, context: ValueContext) -> Vec<SecretMatch> {
    // Fast path for the common case of a string without secrets.
    let name = match context {
        ValueContext::Named(name) => Some(name),
        ValueContext::Argument { previous } => previous.and_then(names::parse_flag_name),
        ValueContext::Command | ValueContext::Url => None,
    };
    let is_variable =
        || value.starts_with("${env:") && reference::get_reference_length(value, 0) == Some(value.len());
    let has_secret_indicator = || match name.map(names::classify_name) {
        Some(kind) if kind.is_secret() => true,
        Some(NameKind::Ambiguous) => value.len() >= 8,
        _ => matches!(context, ValueContext::Argument { .. }) && heuristics::is_random_uppercase(value),
    };
    if value.len() < 3
        || is_variable()
        || heuristics::is_trivially_non_secret(value) && !has_secret_indicator()
    {
        return Vec::new();
    }
    let mut scanner = SecretScanner::new(value, ScanMode::Exact);
    scanner.scan_value(value, context);
    scanner.finalize_matches(match context {
        ValueContext::Named(name) => name,
        _ => "",
    })
}

/// Returns the secret ranges of unstructured `text`, such as a comment, a malformed file or a server's
/// stderr.
///
/// Prefers false positives, because the result is used for masking. No range contains a line break or a
/// closing quote.
pub fn find_secrets_in_text(text: &str) -> Vec<Range<usize>> {
    let mut scanner = SecretScanner::new(text, ScanMode::Aggressive);
    scanner.scan_tokens(text);
    // A missing quote inverts the string boundaries on its line, so rescan with quotes ignored.
    scanner.mode = ScanMode::IgnoreQuotes;
    scanner.scan_tokens(text);

    let mut matches = scanner.finalize_matches("");
    // A variable's default value cannot be extracted, but it can be masked.
    for (name, default) in
        reference::find_variable_defaults(text).filter(|(_, default)| !default.contains("${"))
    {
        let start = get_subslice_range(text, default).start;
        for secret_match in find_secrets_in_value(default, ValueContext::Named(name)) {
            matches.push(SecretMatch {
                range: start + secret_match.range.start..start + secret_match.range.end,
                ..secret_match
            });
        }
    }
    sort_and_merge_matches(&mut matches);

    let mut ranges = Vec::new();
    for secret_match in matches {
        let mut start = secret_match.range.start;
        for line in text[secret_match.range].split(['\n', '\r']) {
            let kept = line.strip_suffix("*/").unwrap_or(line).len();
            if kept > 0 {
                ranges.push(start..start + kept);
            }
            start += line.len() + 1;
        }
    }
    ranges
}
