//! Reapplies a draft's comment edits after a field-level merge, which merges only values.

use std::collections::{HashMap, HashSet};

use mcpdesk_core::jsonc::{Document, Node, Pointer, Span, apply_splices};

/// The item that a comment is attached to, and the comment's position relative to it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct CommentAnchor {
    pointer: Pointer,
    side: AnchorSide,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum AnchorSide {
    Above,
    Beside,
    /// After the last item of the object or array that the anchor's JSON pointer identifies.
    LastInside,
}

/// Applies the comment insertions and deletions between `base` and `ours` to `merged`. Comments at or below a
/// pointer in `excluded` are not modified.
pub fn reapply_comment_edits(base: &str, ours: &str, merged: String, excluded: &[Pointer]) -> String {
    let [Ok(base), Ok(ours), Ok(document)] = [base, ours, &merged].map(Document::parse) else {
        return merged;
    };
    let [base_counts, our_counts, merged_counts] = [&base, &ours, &document].map(count_comments);
    let is_included =
        |anchor: &CommentAnchor| excluded.iter().all(|it| anchor.pointer.strip_prefix(it).is_none());

    let is_deleted = |text: &str| base_counts.contains_key(text) && !our_counts.contains_key(text);
    let deletions = (document.comments().iter())
        .filter(|span| is_deleted(document.get_source(span)) && is_included(&find_anchor(&document, span)))
        .map(|span| (extend_deletion_span(&merged, span), ""));
    let Ok(pruned) = Document::parse(apply_splices(&merged, deletions.collect())) else { return merged };

    let is_missing = |text: &str| our_counts.get(text) > base_counts.get(text).max(merged_counts.get(text));
    let find_missing = |document: &Document| -> Vec<_> {
        let spans = document.comments().iter().filter(|span| is_missing(document.get_source(span)));
        spans.map(|span| (find_anchor(document, span), document.get_source(span).to_owned())).collect()
    };
    // Identical comments are distinguished by their anchors.
    let existing: HashSet<_> = [&base, &pruned].into_iter().flat_map(find_missing).collect();
    let added = find_missing(&ours).into_iter().filter(|it| is_included(&it.0) && !existing.contains(it));
    apply_splices(pruned.text(), added.map(|(anchor, text)| plan_insertion(&pruned, anchor, &text)).collect())
}

fn count_comments(document: &Document) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    document.comments().iter().for_each(|span| *counts.entry(document.get_source(span)).or_default() += 1);
    counts
}

/// Returns the pointer segment, start offset and value of each item in `container`.
fn list_items(container: &Node) -> Vec<(String, usize, &Node)> {
    let members = container.members().map(|it| (it.key.to_string(), it.key_span.start, &it.value));
    let items =
        container.items().iter().enumerate().map(|(index, it)| (index.to_string(), it.span.start, it));
    members.chain(items).collect()
}

fn find_anchor(document: &Document, comment: &Span) -> CommentAnchor {
    let mut pointer = Pointer::default();
    let Some(mut node) = document.root().filter(|root| root.span.start < comment.start) else {
        return CommentAnchor { pointer, side: AnchorSide::Above };
    };
    if node.span.end <= comment.start {
        return CommentAnchor { pointer, side: AnchorSide::Beside };
    }
    loop {
        let items = list_items(node);
        let next_index = items.partition_point(|(_, _, value)| value.span.end <= comment.start);
        let is_on_same_line =
            |value: &Node| !document.get_source(&(value.span.end..comment.start)).contains('\n');
        match (items[..next_index].last(), items.get(next_index)) {
            (_, Some((step, _, value))) if value.span.start < comment.start => {
                (pointer, node) = (pointer.join(step), value);
            }
            (Some((step, _, value)), _) if is_on_same_line(value) => {
                return CommentAnchor { pointer: pointer.join(step), side: AnchorSide::Beside };
            }
            (_, Some((step, ..))) => {
                return CommentAnchor { pointer: pointer.join(step), side: AnchorSide::Above };
            }
            (_, None) => return CommentAnchor { pointer, side: AnchorSide::LastInside },
        }
    }
}

/// Returns the text edit that inserts `comment`. If `anchor` is not in `document`, inserts above its nearest
/// existing ancestor.
fn plan_insertion(document: &Document, mut anchor: CommentAnchor, comment: &str) -> (Span, String) {
    let text = document.text();
    let node = loop {
        match (document.get(&anchor.pointer), anchor.pointer.split_last()) {
            (Some(node), _) => break node,
            (None, Some((pointer, _))) => anchor = CommentAnchor { pointer, side: AnchorSide::Above },
            (None, None) => return (text.len()..text.len(), format!("\n{comment}\n")),
        }
    };
    let member = anchor
        .pointer
        .split_last()
        .and_then(|(parent, key)| document.get(&parent)?.as_object()?.get_member(&key));
    let start = member.map_or(node.span.start, |it| it.key_span.start);
    let line = &text[text[..start].rfind('\n').map_or(0, |index| index + 1)..];
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    let line_break = format!("{}{indent}", if text.contains("\r\n") { "\r\n" } else { "\n" });
    let is_container = node.as_object().is_some() || node.as_array().is_some();
    let offset = match anchor.side {
        AnchorSide::Above => return (start..start, format!("{comment}{line_break}")),
        AnchorSide::LastInside if is_container => node.span.end - 1,
        _ => node.span.end + usize::from(text[node.span.end..].starts_with(',')),
    };
    let ends_line = text[offset..].lines().next().is_none_or(|rest| rest.trim().is_empty());
    let needs_break = comment.starts_with("//") && !ends_line;
    (offset..offset, format!(" {comment}{}", if needs_break { &line_break } else { "" }))
}

/// Extends `comment` over the preceding whitespace, and over the line break if the line is otherwise empty.
fn extend_deletion_span(text: &str, comment: &Span) -> Span {
    let start = text[..comment.start].trim_end_matches([' ', '\t']).len();
    let line_break = ["\r\n", "\n"].into_iter().find(|it| text[comment.end..].starts_with(it));
    start..comment.end + line_break.filter(|_| text[..start].ends_with('\n')).map_or(0, str::len)
}
