//! A line diff of redacted text, with the changed words of each line marked.

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};
use ts_rs::TS;

use crate::Redacted;
use crate::change::DiffLineKind;
use crate::text::get_subslice_range;

const CONTEXT_LINE_COUNT: usize = 3;
/// Myers's algorithm is quadratic for dissimilar texts. After this time it yields a coarser, valid diff.
const DIFF_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct MarkedLine {
    pub kind: DiffLineKind,
    pub spans: Vec<MarkedSpan>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct MarkedSpan {
    pub text: Redacted,
    /// Whether the line that this line replaces, or is replaced by, lacks `text`.
    pub marked: bool,
}

pub fn compute_marked_hunks(old: &Redacted, new: &Redacted) -> Vec<Vec<MarkedLine>> {
    let deadline = Instant::now() + DIFF_TIMEOUT;
    let [old_lines, new_lines] = [old, new].map(|text| {
        let text = text.clone().reformat(escape_invisible_chars);
        let lines = text.split('\n').filter(|_| !text.is_empty());
        Vec::from_iter(lines.map(|line| text.slice(get_subslice_range(&text, line))))
    });
    let operations = capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, Some(deadline));
    let convert_operation = |operation: &DiffOp| {
        let (old, new) = (&old_lines[operation.old_range()], &new_lines[operation.new_range()]);
        if operation.tag() == DiffTag::Equal {
            return old.iter().map(|line| create_plain_line(DiffLineKind::Same, line)).collect();
        }
        let (mut removed, mut added): (Vec<_>, Vec<_>) =
            old.iter().zip(new).map(|(old, new)| mark_changed_words(old, new, deadline)).unzip();
        removed.extend(old.iter().skip(new.len()).map(|line| create_plain_line(DiffLineKind::Removed, line)));
        added.extend(new.iter().skip(old.len()).map(|line| create_plain_line(DiffLineKind::Added, line)));
        removed.append(&mut added);
        removed
    };
    let groups = group_diff_ops(operations, CONTEXT_LINE_COUNT);
    groups.iter().map(|group| group.iter().flat_map(convert_operation).collect()).collect()
}

fn create_plain_line(kind: DiffLineKind, line: &Redacted) -> MarkedLine {
    MarkedLine { kind, spans: vec![MarkedSpan { text: line.clone(), marked: false }] }
}

fn mark_changed_words(old: &Redacted, new: &Redacted, deadline: Instant) -> (MarkedLine, MarkedLine) {
    let [old_words, new_words] = [old, new].map(|line| split_words(line));
    let operations = capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, Some(deadline));
    let build_line = |kind, line: &Redacted, words: &[&str], get_range: fn(&DiffOp) -> Range<usize>| {
        let spans = operations.iter().filter_map(|operation| {
            let words = words.get(get_range(operation))?;
            let [first, last] = [words.first()?, words.last()?].map(|word| get_subslice_range(line, word));
            let marked = operation.tag() != DiffTag::Equal;
            Some(MarkedSpan { text: line.slice(first.start..last.end), marked })
        });
        MarkedLine { kind, spans: spans.collect() }
    };
    (
        build_line(DiffLineKind::Removed, old, &old_words, DiffOp::old_range),
        build_line(DiffLineKind::Added, new, &new_words, DiffOp::new_range),
    )
}

/// Splits `line` into runs of alphanumeric characters, and single other characters.
fn split_words(line: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|it: char| !it.is_alphanumeric()).unwrap_or(rest.len());
        let (word, remainder) = rest.split_at(length.max(first.len_utf8()));
        words.push(word);
        rest = remainder;
    }
    words
}

/// A model reads zero-width and tag characters, so a reviewer must see them.
fn escape_invisible_chars(text: &str) -> Cow<'_, str> {
    let is_invisible = |character: char| {
        matches!(
            character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0e}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}'
        )
    };
    if !text.contains(is_invisible) {
        return text.into();
    }
    let escape = |it: char| if is_invisible(it) { it.escape_unicode().to_string() } else { it.into() };
    text.chars().map(escape).collect::<String>().into()
}
