//! The detected syntax errors and the text edits that repair them.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use super::error::{RepairError, SyntaxErrorKind};

#[derive(Default)]
pub(super) struct RepairPlan {
    pub errors: Vec<RepairError>,
    edits: Vec<TextEdit>,
    /// A byte range to move with its edits, and its destination offset, which follows the range.
    moved: Option<(Range<usize>, usize)>,
}

struct TextEdit {
    range: Range<usize>,
    text: Cow<'static, str>,
}

impl RepairPlan {
    pub(super) fn record_error(&mut self, offset: usize, kind: SyntaxErrorKind) {
        self.errors.push(RepairError::new(offset, kind));
    }

    pub(super) fn replace_range(&mut self, range: Range<usize>, text: impl Into<Cow<'static, str>>) {
        self.edits.push(TextEdit { range, text: text.into() });
    }

    pub(super) fn insert_text(&mut self, offset: usize, text: impl Into<Cow<'static, str>>) {
        self.replace_range(offset..offset, text);
    }

    pub(super) fn delete_range(&mut self, range: Range<usize>) {
        self.replace_range(range, "");
    }

    pub(super) fn move_range(&mut self, range: Range<usize>, offset: usize) {
        self.moved = Some((range, offset));
    }

    /// Returns an error located at `offset` if the plan has more than 200,000 edits, to bound memory usage.
    pub(super) fn check_edit_limit(&self, offset: usize) -> Result<(), RepairError> {
        if self.edits.len() > 200_000 {
            return Err(RepairError::new(offset, SyntaxErrorKind::TooManyEdits));
        }
        Ok(())
    }

    pub(super) fn apply_edits(&mut self, text: &str) -> String {
        // The sort is stable for insertions, and a deletion supersedes the edits inside its range.
        self.edits.sort_by_key(|TextEdit { range, text }| {
            (range.start, !range.is_empty(), Reverse(range.end), !text.is_empty())
        });
        let segments = match self.moved.clone() {
            Some((moved, to)) => vec![0..moved.start, moved.end..to, moved, to..text.len()],
            None => std::iter::once(0..text.len()).collect(),
        };
        let mut result = String::with_capacity(text.len());
        for segment in segments {
            let mut offset = segment.start;
            // An insertion at a segment boundary belongs to the preceding segment.
            let is_inside = |edit: &&TextEdit| {
                edit.range.end <= segment.end && (edit.range.end > segment.start || segment.start == 0)
            };
            for edit in self.edits.iter().filter(is_inside) {
                if edit.range.start >= offset {
                    result.push_str(&text[offset..edit.range.start]);
                    result.push_str(&edit.text);
                    offset = edit.range.end;
                }
            }
            result.push_str(&text[offset..segment.end]);
        }
        result
    }
}
