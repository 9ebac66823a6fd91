use serde_json::{Value, json};

use super::formatting::{self, FormatStyle};
use super::{Document, Node, NodeKind, Pointer, Span, apply_splices};

/// The source text of a value, including comments, for insertion at another pointer.
#[derive(Debug, Clone, PartialEq)]
pub struct JsoncFragment {
    /// The source text, dedented by the first line's indentation, with `\n` line endings.
    pub text: String,
    /// The comments on the lines directly above the value.
    pub leading_comments: Vec<String>,
    /// The comments after the value on its last line.
    pub trailing_comment: Option<String>,
    indent_unit: String,
}

impl Document {
    pub fn extract_fragment(&self, node: &Node) -> JsoncFragment {
        self.extract_fragment_with_indent(node, formatting::detect_indent_unit(self))
    }

    /// Returns the object member at `pointer` with its attached comments, or `None` if it does not exist.
    pub fn extract_fragment_with_comments(&self, pointer: &Pointer) -> Option<JsoncFragment> {
        self.extract_fragments_with_comments([pointer.clone()]).next().map(|(_, fragment)| fragment)
    }

    /// Like `extract_fragment_with_comments`, but infers the format once. Skips a pointer without a member.
    pub fn extract_fragments_with_comments(
        &self,
        pointers: impl IntoIterator<Item = Pointer>,
    ) -> impl Iterator<Item = (Pointer, JsoncFragment)> {
        let indent_unit = formatting::detect_indent_unit(self);
        pointers.into_iter().filter_map(move |pointer| {
            let (parent, key) = pointer.split_last()?;
            let object = self.get(&parent)?;
            let index = object.as_object()?.find_key_index(&key)?;
            Some((pointer, self.extract_member_fragment(object, index, indent_unit)))
        })
    }

    pub(super) fn extract_fragment_with_indent(&self, node: &Node, indent_unit: &str) -> JsoncFragment {
        let source = self.get_source(&node.span);
        let indent =
            if source.contains('\n') { formatting::get_line_indent(&self.text, node.span.start) } else { "" };
        let lines = source.lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
        JsoncFragment {
            text: lines.collect::<Vec<_>>().join("\n"),
            leading_comments: Vec::new(),
            trailing_comment: None,
            indent_unit: indent_unit.into(),
        }
    }

    pub(super) fn extract_member_fragment(
        &self,
        object: &Node,
        index: usize,
        indent_unit: &str,
    ) -> JsoncFragment {
        let member = &object.as_object().map_or(&[][..], |object| object.all_members())[index];
        let item = member.key_span.start..member.value.span.end;
        let extended_span = self.extend_to_comments(&item);
        let texts = |span: Span| {
            self.find_comments_in(&span).iter().map(|comment| self.get_source(comment).replace('\r', ""))
        };
        let trailing_comment = texts(item.end..extended_span.end).collect::<Vec<_>>().join(" ");
        JsoncFragment {
            leading_comments: texts(extended_span.start..member.value.span.start).collect(),
            trailing_comment: Some(trailing_comment).filter(|trailing_comment| !trailing_comment.is_empty()),
            ..self.extract_fragment_with_indent(&member.value, indent_unit)
        }
    }

    /// Extends `item` over its leading and trailing comments, unless it shares a line with another item.
    /// Commented-out JSON above `item` is treated as a separate item.
    pub fn extend_to_comments(&self, item: &Span) -> Span {
        let text = self.text();
        let after = formatting::skip_blanks(text, item.end);
        let line_end = formatting::find_line_end(text, after + usize::from(text[after..].starts_with(',')));
        let Some(end) = line_end.filter(|_| formatting::get_leading_indent(text, item.start).is_some())
        else {
            return item.clone();
        };
        let mut start = item.start;
        for comment in self.find_comments_in(&(0..item.start)).iter().rev() {
            let adjacent =
                formatting::skip_blanks(text, comment.end) == formatting::find_previous_line_end(text, start);
            if !adjacent
                || formatting::get_leading_indent(text, comment.start).is_none()
                || has_json_line(self.get_source(comment))
            {
                break;
            }
            start = comment.start;
        }
        start..end
    }

    /// Inserts an empty container into `value` for each missing key of `keys` whose root member contains
    /// commented-out lines. Otherwise, setting the root to `value` would delete those lines.
    pub fn keep_commented_out_lines(&self, value: &mut Value, keys: &[&str]) {
        let Some((root, members)) = self.root().zip(value.as_object_mut()) else { return };
        for (key, node) in keys.iter().filter_map(|key| Some((key, root.get(key)?))) {
            if self
                .find_comments_in(&node.span)
                .iter()
                .any(|comment| is_commented_out(self.get_source(comment)))
            {
                members.entry(*key).or_insert(if node.as_array().is_some() { json!([]) } else { json!({}) });
            }
        }
    }

    /// Like `extend_to_comments`, but starts below the last `KEY=value` line, which may be a saved value.
    pub(super) fn extend_to_description(&self, item: &Span) -> Span {
        let extended_span = self.extend_to_comments(item);
        let leading_comments = self.find_comments_in(&(extended_span.start..item.start));
        let description =
            leading_comments.iter().rev().take_while(|comment| !is_commented_out(self.get_source(comment)));
        description.last().map_or(item.start, |comment| comment.start)..extended_span.end
    }
}

/// Returns whether `comment` contains a JSON or `KEY=value` line.
fn is_commented_out(comment: &str) -> bool {
    let is_key = |key: &str| {
        !key.is_empty() && key.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    };
    has_json_line(comment)
        || split_comment(comment).any(|line| line.split_once('=').is_some_and(|(key, _)| is_key(key)))
}

fn has_json_line(comment: &str) -> bool {
    split_comment(comment).any(|line| {
        let is_string_item = line
            .strip_prefix('"')
            .and_then(|rest| rest.split_once('"'))
            .is_some_and(|(_, rest)| rest.is_empty() || rest.trim_start().starts_with([':', ',', '/']));
        is_string_item || line.starts_with(['{', '}', ']']) || line.ends_with(['{', '['])
    })
}

/// Returns the lines of `comment` without comment delimiters.
fn split_comment(comment: &str) -> impl Iterator<Item = &str> {
    let lines = comment.trim_end_matches("*/").lines();
    lines.map(|line| line.trim_start_matches(['/', '*', ' ', '\t']).trim_end())
}

impl JsoncFragment {
    pub fn has_attached_comments(&self) -> bool {
        !self.leading_comments.is_empty() || self.trailing_comment.is_some()
    }

    pub fn remove_trailing_commas(mut self) -> Self {
        fn collect_trailing_commas(text: &str, node: &Node, commas: &mut Vec<(Span, &'static str)>) {
            let last = formatting::count_items(node)
                .checked_sub(1)
                .and_then(|last| formatting::get_item_span(node, last));
            commas.extend(
                last.and_then(|last| formatting::find_comma_after_value(text, last.end))
                    .map(|offset| (offset..offset + 1, "")),
            );
            match &node.kind {
                NodeKind::Object(object) => object
                    .all_members()
                    .iter()
                    .for_each(|it| collect_trailing_commas(text, &it.value, commas)),
                _ => node.items().iter().for_each(|item| collect_trailing_commas(text, item, commas)),
            }
        }
        let mut commas = Vec::new();
        if let Some(root) = Document::parse(&self.text).ok().as_ref().and_then(Document::root) {
            collect_trailing_commas(&self.text, root, &mut commas);
        }
        self.text = apply_splices(&self.text, commas);
        self
    }

    pub(super) fn render(&self, style: &FormatStyle, indent: &str) -> String {
        let mut lines = self.text.split('\n');
        let mut text = lines.next().unwrap_or_default().to_owned();
        for line in lines {
            text.push_str(style.eol);
            if !line.is_empty() {
                let content = line.trim_start_matches(self.indent_unit.as_str());
                text.push_str(indent);
                text.push_str(
                    &style.indent_unit.repeat((line.len() - content.len()) / self.indent_unit.len()),
                );
                text.push_str(content);
            }
        }
        text
    }
}
