use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use mcpdesk_core::Redacted;
use unicode_width::UnicodeWidthStr;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const PLAIN: Style = Style::new();

/// The maximum padded column width. A wider cell misaligns only its own row.
const MAX_COLUMN_WIDTH: usize = 36;

/// Redacted text with ANSI styles. The only other control characters are tabs and the line breaks that
/// `end_line` appends.
#[derive(Default)]
pub struct StyledText(String);

pub type TableCell = (Style, Redacted);

impl StyledText {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, style: Style, text: impl Into<Redacted>) -> &mut Self {
        self.push_escaped(style, &escape_control_chars(&text.into()))
    }

    /// Appends `count` copies of `character`, which must be printable.
    pub(super) fn push_repeated(&mut self, style: Style, character: char, count: usize) -> &mut Self {
        self.push_escaped(style, character.encode_utf8(&mut [0; 4]).repeat(count).as_str())
    }

    fn push_escaped(&mut self, style: Style, text: &str) -> &mut Self {
        if style.is_plain() {
            self.0 += text;
        } else {
            // Writing to a `String` cannot fail.
            _ = write!(self.0, "{style}{text}{style:#}");
        }
        self
    }

    pub fn end_line(&mut self) -> &mut Self {
        self.0.push('\n');
        self
    }

    pub fn push_line(&mut self, style: Style, text: impl Into<Redacted>) -> &mut Self {
        self.push(style, text).end_line()
    }

    /// Appends each line of `text` after `indent`.
    pub fn push_lines(&mut self, indent: &'static str, style: Style, text: &Redacted) -> &mut Self {
        for line in text.iter_lines() {
            self.push(PLAIN, indent).push_line(style, line);
        }
        self
    }

    /// Appends `text` and a space.
    pub fn push_label(&mut self, style: Style, text: impl Into<Redacted>) -> &mut Self {
        self.push(style, text);
        self.0.push(' ');
        self
    }

    pub fn push_note(&mut self, message: impl Into<Redacted>) -> &mut Self {
        self.push_label(YELLOW, "note:").push_line(PLAIN, message)
    }

    pub fn push_table<const COLUMNS: usize>(
        &mut self,
        rows: impl IntoIterator<Item = [TableCell; COLUMNS]>,
    ) -> &mut Self {
        let rows: Vec<_> = rows.into_iter().collect();
        let column_widths: [usize; COLUMNS] = std::array::from_fn(|column| {
            let widths = rows.iter().map(|row| get_display_width(&row[column].1));
            widths.filter(|width| *width <= MAX_COLUMN_WIDTH).max().unwrap_or(0)
        });
        for row in rows {
            let last_column = row.iter().rposition(|(_, cell)| !cell.is_empty()).unwrap_or(0);
            for (column, (style, cell)) in row.into_iter().enumerate().take(last_column + 1) {
                let padding = match column == last_column {
                    true => 0,
                    false => column_widths[column].saturating_sub(get_display_width(&cell)) + 2,
                };
                self.push(style, cell).push_repeated(PLAIN, ' ', padding);
            }
            self.end_line();
        }
        self
    }

    pub fn append(&mut self, other: &Self) -> &mut Self {
        self.0 += &other.0;
        self
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

pub fn format_optional_cell(value: Option<&Redacted>) -> TableCell {
    value.map_or_else(|| (DIM, "(not set)".into()), |value| (PLAIN, value.clone()))
}

/// Returns the number of terminal columns that `StyledText::push` uses for `text`.
pub(super) fn get_display_width(text: &str) -> usize {
    escape_control_chars(text).width()
}

/// Replaces control and bidirectional formatting characters, except tabs, with JSON-style `\u` escapes.
pub(super) fn escape_control_chars(text: &str) -> Cow<'_, str> {
    escape_matching_chars(text, |character| is_control_char(character) && character != '\t')
}

/// Escapes the control characters that a JSON serializer leaves in `json`.
pub(super) fn escape_json_control_chars(json: &str) -> Cow<'_, str> {
    escape_matching_chars(json, |character| character > '~' && is_control_char(character))
}

fn is_control_char(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape_matching_chars(text: &str, must_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    // The first test is vectorised, and decides for most text.
    let is_printable_ascii = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if is_printable_ascii || !text.contains(&must_escape) {
        return text.into();
    }
    let escape = |it: char| if must_escape(it) { format!("\\u{:04x}", it as u32) } else { it.into() };
    text.chars().map(escape).collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_control_characters_in_lines_and_cells() {
        let mut text = StyledText::new();
        text.push_line(PLAIN, "a\n\u{1b}[2J\u{202e}");
        text.push_table([["\u{7}", "b"], ["c", "d"]].map(|row| row.map(|cell| (PLAIN, cell.into()))));
        assert_eq!(text.as_str(), "a\\u000a\\u001b[2J\\u202e\n\\u0007  b\nc       d\n");
    }
}
