//! Infers a document's formatting, so that inserted text matches it.

use serde_json::Value;

use super::{Document, Node, NodeKind, Span};

#[derive(Clone, Copy)]
pub struct FormatStyle<'a> {
    pub eol: &'a str,
    /// One level of indentation.
    pub indent_unit: &'a str,
    pub colon: &'a str,
    /// The whitespace after an inline comma.
    pub space: &'a str,
    /// The whitespace inside the braces of a single-line object.
    pub padding: &'a str,
    pub multiline_arrays: bool,
}

impl<'a> FormatStyle<'a> {
    /// Infers each formatting property from its first occurrence in `document`.
    pub fn from_document(document: &'a Document) -> Self {
        let text = document.text();
        let first = |extractor: &dyn Fn(&Node) -> Option<&'a str>| {
            document.root().and_then(|root| find_first_match(root, extractor))
        };
        let first_key =
            |node: &Node| node.as_object()?.all_members().first().map(|member| member.key_span.clone());
        let colon = first(&|node| find_key_separator(text, node, 0)).unwrap_or(": ");
        let padding = first(&|node| {
            Some(&text[node.span.start + 1..first_key(node)?.start]).filter(|gap| matches!(*gap, "" | " "))
        });
        let array_start = first(&|node| Some(&text[node.span.start..node.as_array()?.first()?.span.start]));
        Self {
            eol: detect_line_ending(text, 0),
            indent_unit: detect_indent_unit(document),
            colon,
            space: if colon.ends_with(' ') { " " } else { "" },
            padding: padding.unwrap_or(""),
            multiline_arrays: array_start.is_some_and(|gap| gap.contains('\n')),
        }
    }

    /// Formats `value` on multiple lines relative to `indent`, or on one line if `indent` is `None`.
    pub fn render_value(&self, value: &Value, indent: Option<&str>) -> String {
        let inner = indent.map(|indent| format!("{indent}{}", self.indent_unit));
        match value {
            Value::Object(members) if !members.is_empty() => {
                let member = |(key, value): (&String, _)| {
                    format!(
                        "{}{}{}",
                        quote_string(key),
                        self.colon,
                        self.render_value(value, inner.as_deref())
                    )
                };
                format!("{{{}}}", self.join_items(members.iter().map(member).collect(), indent, self.padding))
            }
            Value::Array(items) if !items.is_empty() => {
                let is_multiline = self.multiline_arrays || items.iter().any(Value::is_object);
                let items = items
                    .iter()
                    .map(|item| self.render_value(item, inner.as_deref().filter(|_| is_multiline)));
                format!("[{}]", self.join_items(items.collect(), indent.filter(|_| is_multiline), ""))
            }
            _ => value.to_string(),
        }
    }

    fn join_items(&self, items: Vec<String>, indent: Option<&str>, padding: &str) -> String {
        let Self { eol, indent_unit: unit, space, .. } = self;
        match indent {
            Some(indent) => {
                format!("{eol}{indent}{unit}{}{eol}{indent}", items.join(&format!(",{eol}{indent}{unit}")))
            }
            None => format!("{padding}{}{padding}", items.join(&format!(",{space}"))),
        }
    }
}

/// Unlike `FormatStyle::from_document`, this stops at the root of a multi-line document.
pub fn detect_indent_unit(document: &Document) -> &str {
    let text = document.text();
    let find_unit = |node: &Node| {
        let first_member = node.as_object()?.all_members().first()?;
        let inner = get_leading_indent(text, first_member.key_span.start)?;
        inner.strip_prefix(get_line_indent(text, node.span.start)).filter(|unit| !unit.is_empty())
    };
    document.root().and_then(|root| find_first_match(root, &find_unit)).unwrap_or("  ")
}

fn find_first_match<'a>(node: &Node, extractor: &dyn Fn(&Node) -> Option<&'a str>) -> Option<&'a str> {
    extractor(node).or_else(|| match &node.kind {
        NodeKind::Array(items) => items.iter().find_map(|item| find_first_match(item, extractor)),
        NodeKind::Object(object) => {
            object.all_members().iter().find_map(|member| find_first_match(&member.value, extractor))
        }
        _ => None,
    })
}

/// Returns the separator after the key at `index`, or `None` unless it is a colon with standard spacing.
pub fn find_key_separator<'a>(text: &'a str, object: &Node, index: usize) -> Option<&'a str> {
    let member = object.as_object()?.all_members().get(index)?;
    Some(&text[member.key_span.end..member.value.span.start])
        .filter(|gap| matches!(*gap, ":" | ": " | " : " | ":  "))
}

pub fn quote_string(text: &str) -> String {
    Value::from(text).to_string()
}

pub fn is_multiline(text: &str, span: &Span) -> bool {
    memchr::memchr(b'\n', text[span.clone()].as_bytes()).is_some()
}

/// Returns the indentation of the line that contains `offset`.
pub fn get_line_indent(text: &str, offset: usize) -> &str {
    // An unbounded backward scan would make batch edits of a single-line file quadratic.
    let from = offset.saturating_sub(4096);
    let start = memchr::memrchr(b'\n', &text.as_bytes()[from..offset]).map_or(0, |index| from + index + 1);
    &text[start..skip_blanks(text, start)]
}

/// Returns the indentation before `offset`, or `None` if other text precedes `offset` on its line.
pub fn get_leading_indent(text: &str, offset: usize) -> Option<&str> {
    let start = skip_blanks_backward(text, offset);
    text[..start].ends_with('\n').then(|| &text[start..offset])
}

/// Returns the line ending of the line that contains `offset`, falling back to the last one in `text`.
pub fn detect_line_ending(text: &str, offset: usize) -> &'static str {
    let bytes = text.as_bytes();
    let index = memchr::memchr(b'\n', &bytes[offset..])
        .map(|index| offset + index)
        .or_else(|| memchr::memrchr(b'\n', bytes));
    if index.is_some_and(|index| text[..index].ends_with('\r')) { "\r\n" } else { "\n" }
}

pub fn skip_blanks(text: &str, offset: usize) -> usize {
    text.len() - text[offset..].trim_start_matches([' ', '\t']).len()
}

pub fn skip_blanks_backward(text: &str, offset: usize) -> usize {
    text[..offset].trim_end_matches([' ', '\t']).len()
}

/// Returns the offset of the previous line ending. Only indentation may precede `offset` on its line.
pub fn find_previous_line_end(text: &str, offset: usize) -> usize {
    let newline = skip_blanks_backward(text, offset) - 1;
    newline - usize::from(text[..newline].ends_with('\r'))
}

/// Returns the offset of the next line ending, or `None` if text other than whitespace and comments follows
/// `offset` on its line.
pub fn find_line_end(text: &str, mut offset: usize) -> Option<usize> {
    loop {
        offset = skip_blanks(text, offset);
        match text.as_bytes().get(offset)? {
            b'/' => offset += get_comment_length(&text[offset..]),
            b'\r' | b'\n' => return Some(offset),
            _ => return None,
        }
    }
}

/// Returns the offset of the comma after the value that ends at `offset`, skipping whitespace and comments.
pub fn find_comma_after_value(text: &str, mut offset: usize) -> Option<usize> {
    loop {
        match text.as_bytes().get(offset)? {
            b'/' => offset += get_comment_length(&text[offset..]),
            b',' => return Some(offset),
            byte if byte.is_ascii_whitespace() => offset += 1,
            _ => return None,
        }
    }
}

/// Returns the span of the item at `index`. A member's span includes its key and value.
pub fn get_item_span(container: &Node, index: usize) -> Option<Span> {
    match &container.kind {
        NodeKind::Object(object) => {
            object.all_members().get(index).map(|member| member.key_span.start..member.value.span.end)
        }
        _ => container.items().get(index).map(|item| item.span.clone()),
    }
}

pub fn count_items(container: &Node) -> usize {
    container.as_object().map_or(container.items().len(), |object| object.all_members().len())
}

pub fn get_bom_length(text: &str) -> usize {
    if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
}

/// Returns the byte length of the comment at the start of `text`, excluding the line ending.
pub(super) fn get_comment_length(text: &str) -> usize {
    if text.starts_with("//") {
        text.find(['\r', '\n']).unwrap_or(text.len())
    } else {
        text[2..].find("*/").map_or(text.len(), |offset| offset + 4)
    }
}

/// Returns `value` escaped as JSON string content, without the enclosing quotes.
pub fn escape_json_string(value: &str) -> String {
    let quoted = quote_string(value);
    quoted[1..quoted.len() - 1].to_owned()
}
