//! Shared string utilities.

use std::ops::Range;

/// Returns the first `max_chars` characters of `text`.
pub fn truncate_chars(text: &str, max_chars: usize) -> &str {
    text.char_indices().nth(max_chars).map_or(text, |(end, _)| &text[..end])
}

/// Returns the byte range of `subslice` in `text`. Panics if `subslice` is not a slice of `text`.
pub fn get_subslice_range(text: &str, subslice: &str) -> Range<usize> {
    let range = text.substr_range(subslice).expect("`subslice` should be a slice of `text`");
    range.start..range.end
}

/// Sorts `ranges` and merges those that overlap. Adjacent ranges stay separate.
pub fn merge_overlapping_ranges(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    ranges
}

pub fn format_count(count: usize, singular: &str, plural: &str) -> String {
    format!("{count} {}", if count == 1 { singular } else { plural })
}
