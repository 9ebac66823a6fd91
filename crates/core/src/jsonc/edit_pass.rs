//! Minimal text edits that modify only the targeted values.
//!
//! Independent edits are planned against one parse and spliced in one pass, so a batch requires one reparse.
//! An edit that depends on an earlier one is deferred to the next pass.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Map, Value, json};
use similar::{Algorithm, capture_diff_slices};

use super::container_edits::{ContainerEditor, ItemContent, NewItem, RemovalExtent, SpliceList};
use super::error::EditError;
use super::formatting::{self, FormatStyle};
use super::{
    Document, Edit, InsertPosition, Node, NodeKind, Object, Pointer, ReservedPointers, apply_splices,
};
use crate::Result;

impl Document {
    /// Returns a new document equivalent to applying `edits` in order.
    pub fn apply_edits(&self, mut edits: Vec<Edit>) -> Result<Document> {
        let mut current = None;
        while !edits.is_empty() {
            let document: &Document = current.as_ref().unwrap_or(self);
            // Defer removals until after insertions, which copy the formatting of adjacent items.
            let mut splices = EditPass::plan_splices(document, &mut edits, false)?;
            if splices.is_empty() && !edits.is_empty() {
                splices = EditPass::plan_splices(document, &mut edits, true)?;
            }
            if !splices.is_empty() {
                current = Some(
                    Document::parse(apply_splices(&document.text, splices))
                        .map_err(|cause| EditError::InvalidResult { cause })?,
                );
            }
        }
        Ok(current.unwrap_or_else(|| self.clone()))
    }
}

/// A node, and whether its parent spans multiple lines.
#[derive(Clone, Copy)]
struct NodeLocation<'a>(&'a Node, bool);

struct EditPass<'a> {
    document: &'a Document,
    style: FormatStyle<'a>,
    allows_removals: bool,
    reserved_pointers: ReservedPointers,
    /// Whether the current edit requires another pass.
    is_deferred: bool,
    splices: SpliceList,
    inserts: BTreeMap<(usize, usize), (NodeLocation<'a>, Vec<NewItem>)>,
    removals: BTreeMap<usize, (NodeLocation<'a>, BTreeMap<usize, RemovalExtent>)>,
}

impl<'a> EditPass<'a> {
    /// Returns the splices for this pass, leaving only the deferred edits in `edits`.
    fn plan_splices(
        document: &'a Document,
        edits: &mut Vec<Edit>,
        allows_removals: bool,
    ) -> Result<SpliceList> {
        let mut pass = EditPass {
            document,
            style: FormatStyle::from_document(document),
            allows_removals,
            reserved_pointers: ReservedPointers::default(),
            is_deferred: false,
            splices: Vec::new(),
            inserts: BTreeMap::new(),
            removals: BTreeMap::new(),
        };
        for mut edit in std::mem::take(edits) {
            let affected_pointers = edit.get_affected_pointers();
            pass.is_deferred =
                affected_pointers.iter().any(|pointer| pass.reserved_pointers.overlaps(pointer));
            if !pass.is_deferred {
                pass.plan_edit(&mut edit)?;
            }
            affected_pointers.iter().for_each(|pointer| pass.reserved_pointers.reserve_pointer(pointer));
            if pass.is_deferred {
                edits.push(edit);
            }
        }
        let container = |NodeLocation(node, is_parent_multiline)| ContainerEditor {
            document,
            style: pass.style,
            node,
            is_parent_multiline,
        };
        for ((_, index), (location, items)) in &pass.inserts {
            container(*location).insert_items(*index, items, &mut pass.splices);
        }
        for (location, removed) in pass.removals.values() {
            container(*location).remove_items(removed, &mut pass.splices);
        }
        Ok(pass.splices)
    }

    fn plan_edit(&mut self, edit: &mut Edit) -> Result<()> {
        match &*edit {
            Edit::Set(pointer, value) => match self.find_node(pointer) {
                Some(location) => self.update_value(location, value),
                None => {
                    self.add_value(pointer, vec![ItemContent::Value(value.clone())], InsertPosition::Last)?
                }
            },
            Edit::Put(pointer, fragment, _) | Edit::Prepend(pointer, fragment) => match self
                .find_node(pointer)
            {
                Some(NodeLocation(node, _)) => {
                    let indent = formatting::get_line_indent(&self.document.text, node.span.start);
                    self.splices.push((node.span.clone(), fragment.render(&self.style, indent)));
                }
                None => {
                    self.add_value(pointer, vec![ItemContent::Source(fragment.clone())], edit.get_position())?
                }
            },
            Edit::Remove(pointer)
            | Edit::Cut(pointer)
            | Edit::Delete(pointer)
            | Edit::RemoveShadowed(pointer) => {
                let extent = match edit {
                    Edit::Cut(_) => RemovalExtent::WithComments,
                    Edit::Delete(_) => RemovalExtent::WithDescription,
                    _ => RemovalExtent::Item,
                };
                if let Some((parent, positions)) =
                    self.find_occurrences(pointer, matches!(edit, Edit::RemoveShadowed(_)))
                {
                    positions.into_iter().for_each(|index| self.remove_item(parent, index, extent));
                }
            }
            Edit::Rename(pointer, to) | Edit::RenameShadowed(pointer, to) => {
                let found = self.find_occurrences(pointer, matches!(edit, Edit::RenameShadowed(..)));
                if let Some((NodeLocation(Node { kind: NodeKind::Object(object), .. }, _), positions)) = found
                {
                    positions.into_iter().for_each(|index| self.rename_key(object, index, to));
                }
            }
            Edit::Move(from, to) => {
                let Some((NodeLocation(parent, _), positions)) = self.find_occurrences(from, false) else {
                    return Ok(());
                };
                if parent.as_object().is_none()
                    || self.find_node(to).is_some()
                    || to.strip_prefix(from).is_some()
                {
                    return Err(EditError::InvalidDestination { destination: to.clone() }.into());
                }
                let fragment = |index| {
                    ItemContent::Source(self.document.extract_member_fragment(
                        parent,
                        index,
                        self.style.indent_unit,
                    ))
                };
                self.add_value(to, positions.into_iter().map(fragment).collect(), InsertPosition::Last)?;
                if !self.is_deferred {
                    (*edit, self.is_deferred) = (Edit::Cut(from.clone()), true);
                }
            }
        }
        Ok(())
    }

    fn find_node(&self, pointer: &Pointer) -> Option<NodeLocation<'a>> {
        let root = NodeLocation(self.document.root()?, true);
        pointer.iter_segments().try_fold(root, |NodeLocation(node, _), step| {
            Some(self.locate_child(node, node.get_child(&step)?))
        })
    }

    fn locate_child(&self, parent: &Node, node: &'a Node) -> NodeLocation<'a> {
        // Scan only the whitespace before the first item, so that lookups stay fast in a large single-line
        // file.
        let first = formatting::get_item_span(parent, 0).unwrap_or_default();
        NodeLocation(node, formatting::is_multiline(&self.document.text, &(parent.span.start..first.start)))
    }

    fn find_occurrences(
        &self,
        pointer: &Pointer,
        only_shadowed: bool,
    ) -> Option<(NodeLocation<'a>, Vec<usize>)> {
        let (parent, step) = pointer.split_last()?;
        let location = self.find_node(&parent).filter(|location| location.0.get_child(&step).is_some())?;
        let mut positions = match location.0.as_object() {
            Some(object) => object.find_key_indexes(&step),
            None => vec![step.parse().ok()?],
        };
        positions.truncate(positions.len() - usize::from(only_shadowed));
        Some((location, positions))
    }

    /// Inserts `contents` at `pointer`. If an ancestor is missing, creates it and defers the edit.
    fn add_value(
        &mut self,
        pointer: &Pointer,
        contents: Vec<ItemContent>,
        position: InsertPosition,
    ) -> Result<()> {
        let Some((parent, step)) = pointer.split_last() else {
            self.create_root();
            return Ok(());
        };
        let Some(location) =
            self.find_node(&parent).filter(|location| !matches!(location.0.kind, NodeKind::Null))
        else {
            let empty = if step == Pointer::END { json!([]) } else { json!({}) };
            match self.find_node(&parent) {
                Some(null) => self.update_value(null, &empty),
                None => self.add_value(&parent, vec![ItemContent::Value(empty)], InsertPosition::Last)?,
            }
            self.reserved_pointers.reserve_pointer(&parent);
            self.is_deferred = true;
            return Ok(());
        };
        let count = formatting::count_items(location.0);
        let (index, key) = match &location.0.kind {
            NodeKind::Object(object) => (
                match position {
                    InsertPosition::First => 0,
                    InsertPosition::After(key) => object.find_key_index(key).map_or(count, |index| index + 1),
                    InsertPosition::Last => count,
                },
                Some(step.into_owned()),
            ),
            NodeKind::Array(_) if step == Pointer::END || step.parse() == Ok(count) => (count, None),
            NodeKind::Array(_) if let Ok(index) = step.parse() => {
                return Err(
                    EditError::IndexOutOfRange { array: parent.clone(), index, item_count: count }.into()
                );
            }
            _ => {
                let parent_type = location.0.describe_type();
                return Err(EditError::ParentNotObject {
                    parent: parent.clone(),
                    parent_type,
                    key: step.into(),
                }
                .into());
            }
        };
        contents.into_iter().for_each(|content| self.insert_item(location, index, key.clone(), content));
        Ok(())
    }

    fn create_root(&mut self) {
        let (text, eol) = (self.document.text(), self.style.eol);
        let end =
            self.document.comments.last().map_or(formatting::get_bom_length(text), |comment| comment.end);
        let gap = if self.document.comments.is_empty() { "" } else { eol };
        self.splices.push((end..text.len(), format!("{gap}{{}}{eol}")));
        self.is_deferred = true;
    }

    fn update_value(&mut self, location: NodeLocation<'a>, value: &Value) {
        let NodeLocation(node, is_parent_multiline) = location;
        match (&node.kind, value) {
            (NodeKind::Object(object), Value::Object(members)) => {
                self.update_object(location, object, members)
            }
            (NodeKind::Array(items), Value::Array(values)) => self.update_array(location, items, values),
            _ if node.to_value() == *value => {}
            _ => {
                let is_multiline = is_parent_multiline && (value.is_object() || value.is_array());
                let indent =
                    is_multiline.then(|| formatting::get_line_indent(&self.document.text, node.span.start));
                self.splices.push((node.span.clone(), self.style.render_value(value, indent)));
            }
        }
    }

    fn update_object(
        &mut self,
        location: NodeLocation<'a>,
        object: &'a Object,
        members: &Map<String, Value>,
    ) {
        let existing_members = object.all_members();
        let mut renamed = HashSet::new();
        let mut next_index = 0;
        for (key, value) in members {
            // Treat a new key as a rename if a removed key had the same index and value.
            let position = object.find_key_index(key).or_else(|| {
                let old =
                    existing_members.get(next_index).filter(|old| !members.contains_key(old.key.as_str()))?;
                (old.value.to_value() == *value && renamed.insert(next_index)).then_some(next_index)
            });
            match position {
                Some(index) => {
                    self.rename_key(object, index, key);
                    self.update_value(self.locate_child(location.0, &existing_members[index].value), value);
                    next_index = index + 1;
                }
                None => self.insert_item(
                    location,
                    next_index,
                    Some(key.clone()),
                    ItemContent::Value(value.clone()),
                ),
            }
        }
        for (index, member) in existing_members.iter().enumerate() {
            if !members.contains_key(member.key.as_str()) && !renamed.contains(&index) {
                self.remove_item(location, index, RemovalExtent::Item);
            }
        }
    }

    fn update_array(&mut self, location: NodeLocation<'a>, items: &'a [Node], values: &[Value]) {
        let old: Vec<_> = items.iter().map(|item| item.to_value().to_string()).collect();
        let new: Vec<_> = values.iter().map(Value::to_string).collect();
        let mut next_index = 0;
        for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
            let (items, values) = (
                &items[next_index..next_index + operation.old_range().len()],
                &values[operation.new_range()],
            );
            let paired = items.len().min(values.len());
            items
                .iter()
                .zip(values)
                .for_each(|(item, value)| self.update_value(self.locate_child(location.0, item), value));
            (next_index + paired..next_index + items.len())
                .for_each(|index| self.remove_item(location, index, RemovalExtent::Item));
            next_index += items.len();
            values[paired..].iter().for_each(|value| {
                self.insert_item(location, next_index, None, ItemContent::Value(value.clone()))
            });
        }
    }

    fn rename_key(&mut self, object: &Object, index: usize, to: &str) {
        let member = &object.all_members()[index];
        if member.key != to {
            self.splices.push((member.key_span.clone(), formatting::quote_string(to)));
        }
    }

    fn insert_item(
        &mut self,
        location: NodeLocation<'a>,
        index: usize,
        key: Option<String>,
        content: ItemContent,
    ) {
        let (_, items) = self.inserts.entry((location.0.span.start, index)).or_insert((location, Vec::new()));
        items.push(NewItem { key, content });
    }

    fn remove_item(&mut self, location: NodeLocation<'a>, index: usize, extent: RemovalExtent) {
        if self.allows_removals {
            self.removals
                .entry(location.0.span.start)
                .or_insert((location, BTreeMap::new()))
                .1
                .insert(index, extent);
        } else {
            self.is_deferred = true;
        }
    }
}
