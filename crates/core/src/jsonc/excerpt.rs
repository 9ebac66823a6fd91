use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Span, formatting};

/// A span of a file, normalized for the editor: dedented, with `\n` line endings and no BOM. Unchanged lines
/// keep their original bytes when written back.
pub struct Excerpt<'a> {
    text: &'a str,
    span: Span,
    indent: &'a str,
}

impl<'a> Excerpt<'a> {
    pub fn from_span(text: &'a str, span: Span) -> Self {
        Self { text, indent: formatting::get_line_indent(text, span.start), span }
    }

    pub fn from_text(text: &'a str) -> Self {
        Self { text, span: formatting::get_bom_length(text)..text.len(), indent: "" }
    }

    pub fn to_display_text(&self) -> String {
        self.split_lines().map(|line| self.dedent_line(line)).collect::<Vec<_>>().join("\n")
    }

    /// Returns the file's text with the excerpt replaced by `edited`.
    pub fn replace_in_file(&self, edited: &str) -> String {
        [&self.text[..self.span.start], &self.to_file_text(edited), &self.text[self.span.end..]].concat()
    }

    /// Converts `edited` to the file's indentation and line endings.
    pub fn to_file_text(&self, edited: &str) -> String {
        let original_lines: Vec<_> = self.split_lines().collect();
        let old: Vec<_> = original_lines.iter().map(|line| self.dedent_line(line)).collect();
        let new: Vec<_> = edited.split('\n').collect();
        let file_uses_crlf = formatting::detect_line_ending(self.text, self.span.start) == "\r\n";
        let mut text = String::new();
        let mut next_index = 0;
        for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
            for (offset, index) in operation.new_range().enumerate() {
                let original_index = (next_index + offset).min(original_lines.len() - 1);
                if operation.tag() == DiffTag::Equal && (index == 0) == (original_index == 0) {
                    // A `\r` without a following `\n` is line content.
                    let is_last = original_index + 1 == original_lines.len() && index + 1 == new.len();
                    let line = original_lines[original_index];
                    text.push_str(line.strip_suffix('\r').filter(|_| !is_last).unwrap_or(line));
                } else {
                    text.push_str(if index > 0 && !new[index].is_empty() { self.indent } else { "" });
                    text.push_str(new[index]);
                }
                if index + 1 < new.len() {
                    let crlf = if original_index + 1 < original_lines.len() {
                        original_lines[original_index].ends_with('\r')
                    } else {
                        file_uses_crlf
                    };
                    text.push_str(if crlf { "\r\n" } else { "\n" });
                }
            }
            next_index += operation.old_range().len();
        }
        text
    }

    fn split_lines(&self) -> impl Iterator<Item = &'a str> {
        self.text[self.span.clone()].split('\n')
    }

    fn dedent_line(&self, line: &'a str) -> &'a str {
        let line = line.strip_suffix('\r').unwrap_or(line);
        line.strip_prefix(self.indent).unwrap_or(line)
    }
}
