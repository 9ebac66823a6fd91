//! Three-way merge by field.

use std::collections::HashSet;

use serde::Deserialize;
use similar::TextMerge;
use ts_rs::TS;

use super::formatting::FormatStyle;
use super::{Document, Edit, InsertPosition, Member, Node, NodeKind, Pointer};

/// The pointers that both sides modified. The root pointer denotes a conflict over the entire text.
#[derive(Debug, PartialEq)]
pub struct MergeConflict(pub Vec<Pointer>);

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum MergeSide {
    Ours,
    Theirs,
}

/// The pointer depth of a server entry. If both sides add the same entry name, the entries conflict and their
/// fields are not merged.
const ENTRY_DEPTH: usize = 2;

/// Patches `theirs` with the diff between `base` and `ours`. Resolves conflicts to `preferred_side`, or
/// returns `MergeConflict` if `preferred_side` is `None`.
pub fn merge_documents(
    base: &str,
    ours: &str,
    theirs: &str,
    preferred_side: Option<MergeSide>,
) -> Result<String, MergeConflict> {
    if theirs == base {
        return Ok(ours.into());
    }
    if ours == base || ours == theirs {
        return Ok(theirs.into());
    }
    let by_lines = || {
        Some(TextMerge::from_lines(base, ours, theirs))
            .filter(|it| !it.is_conflicted())
            .map(|it| it.to_string())
    };
    let resolve_whole_file = || match preferred_side {
        Some(MergeSide::Ours) => Ok(ours.to_owned()),
        Some(MergeSide::Theirs) => Ok(theirs.to_owned()),
        None => Err(MergeConflict(vec![Pointer::default()])),
    };
    let (base, ours, theirs) = match [base, ours, theirs].map(Document::parse) {
        [Ok(base), Ok(ours), Ok(theirs)] => (base, ours, theirs),
        [Ok(_), _, Err(_)] => return resolve_whole_file(),
        _ => return by_lines().map_or_else(resolve_whole_file, Ok),
    };
    let indent_unit = FormatStyle::from_document(&ours).indent_unit;
    let mut merger = DocumentMerger {
        base: &base,
        ours: &ours,
        theirs: &theirs,
        indent_unit,
        preferred_side,
        edits: vec![],
        conflicts: vec![],
    };
    merger.merge_value(Pointer::default(), [base.root(), ours.root(), theirs.root()], InsertPosition::Last);
    if !merger.conflicts.is_empty() {
        return Err(MergeConflict(merger.conflicts));
    }
    let Ok(merged) = theirs.apply_edits(merger.edits) else { return resolve_whole_file() };

    // Prefer the line-based merge, which preserves comments and formatting, if its value equals the result of
    // the field-based merge.
    let is_equivalent = |it: &Document| {
        is_same_value(it.root(), merged.root()) && count_nodes(it.root()) == count_nodes(merged.root())
    };
    if let Some(by_lines) = by_lines().and_then(|text| Document::parse(text).ok()).filter(is_equivalent) {
        return Ok(by_lines.into_text());
    }
    let kept: HashSet<_> = iter_comments(&base).chain(iter_comments(&merged)).collect();
    if preferred_side.is_none()
        && !iter_comments(&ours).chain(iter_comments(&theirs)).all(|comment| kept.contains(comment))
    {
        return resolve_whole_file();
    }
    Ok(merged.text.clone())
}

struct DocumentMerger<'a> {
    base: &'a Document,
    ours: &'a Document,
    theirs: &'a Document,
    indent_unit: &'a str,
    preferred_side: Option<MergeSide>,
    edits: Vec<Edit>,
    conflicts: Vec<Pointer>,
}

impl DocumentMerger<'_> {
    fn merge_value(&mut self, pointer: Pointer, sides: [Option<&Node>; 3], position: InsertPosition) {
        let [base, ours, theirs] = sides;
        let base_text = base.map(|node| self.base.get_source(&node.span));
        if ours.map(|node| self.ours.get_source(&node.span)) == base_text {
            return;
        }
        let is_unchanged = theirs.map(|node| self.theirs.get_source(&node.span)) == base_text;
        // If `ours` removed the object and `theirs` only reformatted it, remove it instead of leaving it
        // empty.
        if (is_unchanged || ours.is_none() && is_same_value(base, theirs)) && !pointer.is_root() {
            return self.apply_our_value(pointer, ours, position);
        }
        let may_be_absent = pointer.iter_segments().count() != ENTRY_DEPTH;
        if sides.iter().all(|side| side.map_or(may_be_absent, |node| node.as_object().is_some())) {
            return self.merge_members(&pointer, sides);
        }
        if is_same_value(base, ours) || is_same_value(ours, theirs) {
            return;
        }
        if let [Some(base), Some(ours), Some(theirs)] = sides.map(|side| side?.as_array())
            && base.len() == ours.len()
            && base.len() == theirs.len()
            && !is_reordered(base, ours)
            && !is_reordered(base, theirs)
        {
            for index in 0..base.len() {
                self.merge_value(
                    pointer.join_index(index),
                    [base, ours, theirs].map(|items| items.get(index)),
                    InsertPosition::Last,
                );
            }
        } else if is_same_value(base, theirs) || self.preferred_side == Some(MergeSide::Ours) {
            self.apply_our_value(pointer, ours, position);
        } else if self.preferred_side.is_none() {
            self.conflicts.push(pointer);
        }
    }

    fn merge_members(&mut self, pointer: &Pointer, sides: [Option<&Node>; 3]) {
        let [base, ours, theirs] = sides;
        let field = |key: &str| sides.map(|side| side?.get(key));
        let old: Vec<&Member> = base.into_iter().flat_map(Node::members).collect();
        let mut renamed = HashSet::new();
        let is_in_theirs = |key: &str| theirs.is_some_and(|theirs| theirs.get(key).is_some());
        let has_shared_member = ours.into_iter().flat_map(Node::members).any(|it| is_in_theirs(&it.key));
        let mut position = if has_shared_member { InsertPosition::First } else { InsertPosition::Last };
        for (index, member) in ours.into_iter().flat_map(Node::members).enumerate() {
            let is_new = matches!(field(&member.key), [None, _, None]);
            let renamed_member = old.get(index).filter(|renamed_member| {
                is_new
                    && matches!(field(&renamed_member.key), [_, None, Some(_)])
                    && renamed_member.value.has_same_value(&member.value)
            });
            match renamed_member {
                Some(renamed_member) => {
                    renamed.insert(&renamed_member.key);
                    self.edits.push(Edit::Rename(pointer.join(&renamed_member.key), member.key.to_string()));
                }
                None => self.merge_value(pointer.join(&member.key), field(&member.key), position),
            }
            if is_in_theirs(&member.key) {
                position = InsertPosition::After(member.key.as_str());
            }
        }
        for member in old.iter().filter(|it| field(&it.key)[1].is_none() && !renamed.contains(&it.key)) {
            self.merge_value(pointer.join(&member.key), field(&member.key), InsertPosition::Last);
        }
    }

    fn apply_our_value(&mut self, pointer: Pointer, ours: Option<&Node>, position: InsertPosition) {
        self.edits.push(match ours {
            Some(node) => Edit::from_fragment(
                pointer,
                self.ours.extract_fragment_with_indent(node, self.indent_unit),
                position,
            ),
            None => Edit::Remove(pointer),
        });
    }
}

/// Returns whether an item moved to another index, which invalidates merging by index.
fn is_reordered(before: &[Node], after: &[Node]) -> bool {
    let changed = || before.iter().zip(after).filter(|(old, new)| !old.has_same_value(new));
    let replaced_values: HashSet<_> = changed().map(|(old, _)| old.to_value()).collect();
    changed().any(|(_, new)| replaced_values.contains(&new.to_value()))
}

fn is_same_value(a: Option<&Node>, b: Option<&Node>) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| a.has_same_value(b))
}

/// Counts the nodes in `node`, including shadowed duplicate keys, which a line-based merge can create.
fn count_nodes(node: Option<&Node>) -> usize {
    node.map_or(0, |node| match &node.kind {
        NodeKind::Object(object) => {
            1 + object.all_members().iter().map(|it| count_nodes(Some(&it.value))).sum::<usize>()
        }
        _ => 1 + node.items().iter().map(|item| count_nodes(Some(item))).sum::<usize>(),
    })
}

fn iter_comments(document: &Document) -> impl Iterator<Item = &str> {
    document.comments().iter().map(|comment| document.get_source(comment))
}
