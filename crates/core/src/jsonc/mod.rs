//! A lossless JSONC document: source text and a syntax tree with byte spans. Edits are text splices.

mod container_edits;
mod edit;
mod edit_pass;
mod error;
mod excerpt;
mod formatting;
mod fragment;
mod line_index;
mod merge;
mod node;
mod parse;
mod pointer;
mod reserved_pointers;

use std::ops::Range;

pub use edit::{Edit, InsertPosition};
pub use error::{EditError, ParseError, ParseErrorKind};
pub use excerpt::Excerpt;
pub use formatting::escape_json_string;
pub use fragment::JsoncFragment;
pub use line_index::LineIndex;
pub use merge::{MergeConflict, MergeSide, merge_documents};
pub use node::{Member, Node, NodeKind, Object};
pub(crate) use parse::{PARSE_OPTIONS, replace_lone_surrogates};
pub use pointer::Pointer;
pub use reserved_pointers::ReservedPointers;

/// Byte offsets into a text.
pub type Span = Range<usize>;

#[derive(Debug, Clone, Default)]
pub struct Document {
    text: String,
    root: Option<Node>,
    comments: Vec<Span>,
}

impl Document {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// Returns the root node, or `None` if the text contains only whitespace and comments.
    pub fn root(&self) -> Option<&Node> {
        self.root.as_ref()
    }

    pub fn comments(&self) -> &[Span] {
        &self.comments
    }

    pub fn get(&self, pointer: &Pointer) -> Option<&Node> {
        self.root()?.resolve_pointer(pointer)
    }

    pub fn get_source(&self, span: &Span) -> &str {
        &self.text[span.clone()]
    }

    pub fn find_comments_in(&self, span: &Span) -> &[Span] {
        let first = self.comments.partition_point(|comment| comment.start < span.start);
        let end = self.comments.partition_point(|comment| comment.start < span.end);
        &self.comments[first..end.max(first)]
    }

    /// Maps `parts`, sorted byte ranges of the decoded `string`, to source spans that include escape
    /// sequences.
    pub fn map_to_source_spans(&self, string: &Node, parts: impl IntoIterator<Item = Span>) -> Vec<Span> {
        let (bytes, value) = (self.text.as_bytes(), string.as_str().unwrap_or_default());
        let (mut source, mut decoded) = (string.span.start + 1, 0);
        let mut advance = |to: usize| {
            for character in value[decoded..to].chars() {
                source += match (bytes[source], bytes[source + 1]) {
                    (b'\\', b'u') => 6 * character.len_utf16(),
                    (b'\\', _) => 2,
                    _ => character.len_utf8(),
                };
            }
            decoded = to;
            source
        };
        parts.into_iter().map(|part| advance(part.start)..advance(part.end)).collect()
    }
}

/// Applies `replacements` to `text`. If two spans overlap, the second replaces only its non-overlapping part.
pub fn apply_splices<T: AsRef<str>>(text: &str, mut replacements: Vec<(Span, T)>) -> String {
    replacements.sort_by_key(|(span, _)| (span.start, span.end));
    let mut result = String::with_capacity(text.len() + 64);
    let mut copied_end = 0;
    for (span, replacement) in &replacements {
        result.push_str(&text[copied_end..span.start.max(copied_end)]);
        result.push_str(replacement.as_ref());
        copied_end = copied_end.max(span.end);
    }
    result + &text[copied_end..]
}

#[cfg(test)]
mod tests;
