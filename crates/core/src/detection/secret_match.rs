use std::ops::Range;

/// The byte range of a secret in a string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecretMatch {
    pub range: Range<usize>,
    /// The base for a variable name: the key, flag, parameter or header name, defaulting to `PASSWORD` or
    /// `TOKEN`.
    pub label: String,
}

/// Sorts `matches` by start offset and merges overlapping ranges.
pub fn sort_and_merge_matches(matches: &mut Vec<SecretMatch>) {
    matches.sort_by_key(|secret_match| secret_match.range.start);
    matches.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
}
