//! Computes the splices that insert items into an object or array, or remove them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::formatting::{self, FormatStyle};
use super::{Document, JsoncFragment, Member, Node, NodeKind, Span};

pub type SpliceList = Vec<(Span, String)>;

pub struct NewItem {
    pub key: Option<String>,
    pub content: ItemContent,
}

pub enum ItemContent {
    Value(Value),
    Source(JsoncFragment),
}

/// Selects the comments that are removed with an item.
#[derive(Clone, Copy)]
pub enum RemovalExtent {
    Item,
    /// The item and its leading and trailing comments.
    WithComments,
    /// Like `WithComments`, but excludes comments up to the last commented-out line.
    WithDescription,
}

pub struct ContainerEditor<'a> {
    pub document: &'a Document,
    pub style: FormatStyle<'a>,
    pub node: &'a Node,
    /// Whether the parent of `node` spans multiple lines.
    pub is_parent_multiline: bool,
}

impl ContainerEditor<'_> {
    /// Appends the splices that insert `items` before `index`. No existing bytes are deleted.
    pub fn insert_items(&self, index: usize, items: &[NewItem], splices: &mut SpliceList) {
        let text = self.document.text();
        let count = formatting::count_items(self.node);
        let Some(adjacent_span) = formatting::get_item_span(self.node, index.saturating_sub(1)) else {
            return self.insert_into_empty_container(items, splices);
        };
        let comma = formatting::find_comma_after_value(text, adjacent_span.end).filter(|_| index > 0);
        let from = if index == 0 {
            self.node.span.start + 1
        } else {
            comma.map_or(adjacent_span.end, |offset| offset + 1)
        };
        if index > 0 && comma.is_none() {
            splices.push((from..from, ",".into()));
        }
        // Preserve the container's trailing comma after the new last item.
        let has_trailing_comma =
            index < count || comma.is_some() && text[from..self.node.span.end - 1].trim().is_empty();
        let mut style = self.style;
        style.colon =
            formatting::find_key_separator(text, self.node, index.saturating_sub(1)).unwrap_or(style.colon);

        let indent = formatting::get_leading_indent(text, adjacent_span.start);
        if indent.is_none() && !items.iter().any(NewItem::requires_separate_line) {
            let gap = formatting::get_item_span(self.node, 0).zip(formatting::get_item_span(self.node, 1));
            style.space =
                gap.map_or(style.space, |(a, b)| if &text[a.end..b.start] == "," { "" } else { " " });
            let line = self.format_inline_items(items, &style) + if has_trailing_comma { "," } else { "" };
            return splices.push(match index {
                0 => {
                    // Insert before the first item's inline leading comments, so that they remain attached to
                    // that item.
                    let comments = self.document.find_comments_in(&(from..adjacent_span.start)).iter().rev();
                    let start = comments.fold(adjacent_span.start, |start, comment| {
                        if formatting::skip_blanks(text, comment.end) == start {
                            comment.start
                        } else {
                            start
                        }
                    });
                    (start..start, line + style.space)
                }
                _ => (from..from, format!("{}{line}", style.space)),
            });
        }
        style.eol = formatting::detect_line_ending(text, from);
        let indent = indent.unwrap_or_else(|| formatting::get_line_indent(text, adjacent_span.start));
        let mut lines = self.format_multiline_items(items, &style, indent, has_trailing_comma);
        let offset = formatting::find_line_end(text, from).unwrap_or_else(|| {
            if items.last().is_some_and(NewItem::requires_separate_line) {
                lines += style.eol;
            }
            from
        });
        splices.push((offset..offset, lines));
    }

    fn insert_into_empty_container(&self, items: &[NewItem], splices: &mut SpliceList) {
        let (text, Span { start, end }) = (self.document.text(), self.node.span.clone());
        let is_object = self.node.as_object().is_some();
        let is_multiline = formatting::is_multiline(text, &self.node.span)
            || items.iter().any(NewItem::requires_separate_line)
            || self.is_parent_multiline && (is_object || self.style.multiline_arrays);
        if !is_multiline {
            let padding = if is_object { self.style.padding } else { "" };
            let closing = if end - start == 2 { padding } else { "" };
            return splices.push((
                start + 1..start + 1,
                format!("{padding}{}{closing}", self.format_inline_items(items, &self.style)),
            ));
        }
        let style = FormatStyle { eol: formatting::detect_line_ending(text, start), ..self.style };
        let outer = formatting::get_line_indent(text, start);
        let lines =
            self.format_multiline_items(items, &style, &format!("{outer}{}", style.indent_unit), false);
        splices.push(match formatting::find_line_end(text, start + 1) {
            Some(offset) => (offset..offset, lines),
            None => {
                let offset = formatting::skip_blanks_backward(text, end - 1);
                (
                    offset..offset,
                    format!(
                        "{lines}{}{}",
                        style.eol,
                        outer.strip_suffix(&text[offset..end - 1]).unwrap_or(outer)
                    ),
                )
            }
        });
    }

    fn format_inline_items(&self, items: &[NewItem], style: &FormatStyle) -> String {
        let item = |item: &NewItem| {
            item.format_key(style)
                + &match &item.content {
                    ItemContent::Value(value) => style.render_value(value, None),
                    ItemContent::Source(fragment) => fragment.render(
                        style,
                        formatting::get_line_indent(self.document.text(), self.node.span.start),
                    ),
                }
        };
        items.iter().map(item).collect::<Vec<_>>().join(&format!(",{}", style.space))
    }

    /// Formats `items` with a line break and `indent` before each.
    fn format_multiline_items(
        &self,
        items: &[NewItem],
        style: &FormatStyle,
        indent: &str,
        has_trailing_comma: bool,
    ) -> String {
        let new_line = format!("{}{indent}", style.eol);
        let has_inline_objects = self.has_inline_objects();
        let mut text = String::new();
        for (index, item) in items.iter().enumerate() {
            let comma = if has_trailing_comma || index + 1 < items.len() { "," } else { "" };
            let label = item.format_key(style);
            match &item.content {
                ItemContent::Value(value) => {
                    let value = style
                        .render_value(value, (!(has_inline_objects && value.is_object())).then_some(indent));
                    text += &format!("{new_line}{label}{value}{comma}");
                }
                ItemContent::Source(fragment) => {
                    for comment in &fragment.leading_comments {
                        text += &format!("{new_line}{}", comment.replace('\n', style.eol));
                    }
                    text += &format!("{new_line}{label}{}{comma}", fragment.render(style, indent));
                    if let Some(comment) = &fragment.trailing_comment {
                        text += &format!(" {}", comment.replace('\n', style.eol));
                    }
                }
            }
        }
        text
    }

    fn has_inline_objects(&self) -> bool {
        let NodeKind::Object(object) = &self.node.kind else { return false };
        let mut values = object.all_members().iter().rev().map(|member| &member.value);
        let last = values.find(|value| value.members().next().is_some());
        last.is_some_and(|value| !formatting::is_multiline(self.document.text(), &value.span))
    }

    /// Appends the splices that remove the items whose indexes are the keys of `removed`.
    pub fn remove_items(&self, removed: &BTreeMap<usize, RemovalExtent>, splices: &mut SpliceList) {
        let text = self.document.text();
        let count = formatting::count_items(self.node);
        let span = |index| formatting::get_item_span(self.node, index).unwrap_or_default();
        let last_kept = (0..count).rev().find(|index| !removed.contains_key(index));
        let mut deletions = Vec::new();
        for (&index, extent) in removed {
            let item = span(index);
            let mut deletion = match extent {
                RemovalExtent::Item => item.clone(),
                RemovalExtent::WithComments => self.document.extend_to_comments(&item),
                RemovalExtent::WithDescription => self.document.extend_to_description(&item),
            };
            match formatting::find_comma_after_value(text, item.end) {
                Some(comma) if comma < deletion.end => {}
                Some(comma) if comma == formatting::skip_blanks(text, deletion.end) => {
                    deletion.end = comma + 1
                }
                Some(comma) => deletions.push(comma..comma + 1),
                None => {}
            }
            let next = formatting::skip_blanks(text, deletion.end);
            let (starts_line, ends_line) = (
                formatting::get_leading_indent(text, deletion.start).is_some(),
                text[next..].starts_with(['\r', '\n']),
            );
            deletions.push(match (starts_line, ends_line) {
                (true, true) => formatting::find_previous_line_end(text, deletion.start)..next,
                (false, _) if ends_line || last_kept < Some(index) => {
                    formatting::skip_blanks_backward(text, deletion.start)..deletion.end
                }
                _ => deletion.start..next,
            });
        }
        let inside = self.node.span.start + 1..self.node.span.end - 1;
        let is_deleted = |comment: &Span| deletions.iter().any(|deletion| deletion.contains(&comment.start));
        match last_kept {
            None if self.document.find_comments_in(&inside).iter().all(is_deleted) => {
                deletions = vec![inside]
            }
            Some(kept) if formatting::find_comma_after_value(text, span(count - 1).end).is_none() => {
                deletions.extend(
                    formatting::find_comma_after_value(text, span(kept).end).map(|comma| comma..comma + 1),
                );
            }
            _ => {}
        }
        splices.extend(deletions.into_iter().map(|deletion| (deletion, String::new())));
    }
}

impl NewItem {
    fn format_key(&self, style: &FormatStyle) -> String {
        self.key.as_ref().map(|key| formatting::quote_string(key) + style.colon).unwrap_or_default()
    }

    fn requires_separate_line(&self) -> bool {
        matches!(&self.content, ItemContent::Source(fragment) if fragment.has_attached_comments())
    }
}

impl Document {
    /// Returns a splice that removes `member`, preserving line breaks and replacing its comments with `/**/`.
    pub fn build_removal_splice(&self, member: &Member) -> (Span, String) {
        let end = member.value.span.end;
        let end = formatting::find_comma_after_value(&self.text, end).map_or(end, |comma| comma + 1);
        let span = self.text[..member.key_span.start].trim_end().len()..end;
        let line_ends = self.get_source(&span).bytes().filter(|byte| b"\r\n".contains(byte));
        let comment_marker = if self.find_comments_in(&span).is_empty() { "" } else { "/**/" };
        (span, line_ends.map(char::from).chain(comment_marker.chars()).collect())
    }
}
