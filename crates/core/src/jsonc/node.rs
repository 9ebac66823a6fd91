use std::collections::HashMap;
use std::sync::OnceLock;

use compact_str::CompactString;
use serde_json::Value;

use super::{Pointer, Span};

#[derive(Debug, Clone)]
pub struct Node {
    pub span: Span,
    pub kind: NodeKind,
}

#[derive(Debug, Clone)]
pub enum NodeKind {
    Null,
    Bool(bool),
    /// The source text of the number literal.
    Number(CompactString),
    String(CompactString),
    Array(Box<[Node]>),
    Object(Object),
}

/// Preserves duplicate keys. Lookups return the last occurrence, matching Cursor.
#[derive(Debug, Clone)]
pub struct Object {
    members: Box<[Member]>,
    /// Boxed to reduce the size of `Node`, because few objects are indexed.
    index: OnceLock<Box<KeyIndex>>,
}

#[derive(Debug, Clone, Default)]
struct KeyIndex {
    last: HashMap<CompactString, usize>,
    /// Maps a member's index to the index of the previous member with the same key.
    previous: HashMap<usize, usize>,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub key: CompactString,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    pub fn as_str(&self) -> Option<&str> {
        if let NodeKind::String(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Node]> {
        if let NodeKind::Array(items) = &self.kind { Some(items) } else { None }
    }

    pub fn as_object(&self) -> Option<&Object> {
        if let NodeKind::Object(object) = &self.kind { Some(object) } else { None }
    }

    /// Returns a string, number or boolean as the text passed to a server, or `None` for other types.
    pub fn as_text(&self) -> Option<&str> {
        match &self.kind {
            NodeKind::String(text) | NodeKind::Number(text) => Some(text),
            NodeKind::Bool(value) => Some(if *value { "true" } else { "false" }),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        Some(&self.as_object()?.get_member(key)?.value)
    }

    pub fn get_child(&self, step: &str) -> Option<&Node> {
        match &self.kind {
            NodeKind::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => self.get(step),
        }
    }

    pub fn resolve_pointer(&self, pointer: &Pointer) -> Option<&Node> {
        pointer.iter_segments().try_fold(self, |node, step| node.get_child(&step))
    }

    /// Iterates over the non-shadowed members. Empty if this node is not an object.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.as_object().into_iter().flat_map(Object::iter_effective_members)
    }

    /// Returns the array items, or an empty slice if this node is not an array.
    pub fn items(&self) -> &[Node] {
        self.as_array().unwrap_or_default()
    }

    /// Returns the type name with an indefinite article, for error messages.
    pub fn describe_type(&self) -> &'static str {
        match self.kind {
            NodeKind::Null => "null",
            NodeKind::Bool(_) => "a boolean",
            NodeKind::Number(_) => "a number",
            NodeKind::String(_) => "a string",
            NodeKind::Array(_) => "an array",
            NodeKind::Object(_) => "an object",
        }
    }

    pub fn to_value(&self) -> Value {
        match &self.kind {
            NodeKind::Null => Value::Null,
            NodeKind::Bool(value) => Value::Bool(*value),
            NodeKind::Number(text) => text.parse().map_or_else(|_| text.as_str().into(), Value::Number),
            NodeKind::String(text) => text.as_str().into(),
            NodeKind::Array(items) => items.iter().map(Node::to_value).collect(),
            NodeKind::Object(object) => object
                .iter_effective_members()
                .map(|member| (member.key.as_str(), member.value.to_value()))
                .collect(),
        }
    }

    /// Compares JSON values, ignoring formatting, comments and key order.
    pub fn has_same_value(&self, other: &Node) -> bool {
        match (&self.kind, &other.kind) {
            (NodeKind::Null, NodeKind::Null) => true,
            (NodeKind::Bool(a), NodeKind::Bool(b)) => a == b,
            (NodeKind::Number(a), NodeKind::Number(b)) | (NodeKind::String(a), NodeKind::String(b)) => a == b,
            (NodeKind::Array(a), NodeKind::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.has_same_value(b))
            }
            (NodeKind::Object(a), NodeKind::Object(b)) => {
                a.iter_effective_members().count() == b.iter_effective_members().count()
                    && a.iter_effective_members()
                        .all(|member| other.get(&member.key).is_some_and(|b| b.has_same_value(&member.value)))
            }
            _ => false,
        }
    }
}

/// The resulting node has no source text, so all its spans are empty.
impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        let to_member =
            |(key, value): (&String, &Value)| Member { key: key.into(), key_span: 0..0, value: value.into() };
        let kind = match value {
            Value::Null => NodeKind::Null,
            Value::Bool(value) => NodeKind::Bool(*value),
            Value::Number(number) => NodeKind::Number(number.to_string().into()),
            Value::String(text) => NodeKind::String(text.into()),
            Value::Array(items) => NodeKind::Array(items.iter().map(Self::from).collect()),
            Value::Object(members) => NodeKind::Object(Object::new(members.iter().map(to_member).collect())),
        };
        Self { span: 0..0, kind }
    }
}

impl Object {
    /// Below this member count, a linear scan is faster than a hash table.
    const MIN_INDEXED_MEMBER_COUNT: usize = 24;

    pub(super) fn new(members: Box<[Member]>) -> Self {
        Self { members, index: OnceLock::new() }
    }

    /// Returns all members in source order, including shadowed duplicates.
    pub fn all_members(&self) -> &[Member] {
        &self.members
    }

    pub fn iter_effective_members(&self) -> impl Iterator<Item = &Member> {
        let unique = self.is_known_unique();
        let is_effective = move |(position, member): &(usize, &Member)| {
            unique || self.find_key_index(&member.key) == Some(*position)
        };
        self.members.iter().enumerate().filter(is_effective).map(|(_, member)| member)
    }

    /// Iterates over the members shadowed by a later member with the same key.
    pub fn iter_shadowed_members(&self) -> impl Iterator<Item = &Member> {
        let unique = self.is_known_unique();
        let is_shadowed = move |(position, member): &(usize, &Member)| {
            !unique && self.find_key_index(&member.key) != Some(*position)
        };
        self.members.iter().enumerate().filter(is_shadowed).map(|(_, member)| member)
    }

    pub fn get_member(&self, key: &str) -> Option<&Member> {
        self.find_key_index(key).map(|position| &self.members[position])
    }

    pub fn find_key_index(&self, key: &str) -> Option<usize> {
        match self.get_or_build_index() {
            Some(index) => index.last.get(key).copied(),
            None => self.members.iter().rposition(|member| member.key == key),
        }
    }

    /// Returns the indexes of all members named `key`, in ascending order.
    pub(super) fn find_key_indexes(&self, key: &str) -> Vec<usize> {
        if let Some(index) = self.get_or_build_index() {
            let mut positions: Vec<_> = std::iter::successors(self.find_key_index(key), |position| {
                index.previous.get(position).copied()
            })
            .collect();
            positions.reverse();
            return positions;
        }
        (0..self.members.len()).filter(|&position| self.members[position].key == key).collect()
    }

    fn is_known_unique(&self) -> bool {
        self.get_or_build_index().is_some_and(|index| index.previous.is_empty())
    }

    fn get_or_build_index(&self) -> Option<&KeyIndex> {
        let build = || {
            let mut index =
                KeyIndex { last: HashMap::with_capacity(self.members.len()), ..KeyIndex::default() };
            for (position, member) in self.members.iter().enumerate() {
                if let Some(previous) = index.last.insert(member.key.clone(), position) {
                    index.previous.insert(position, previous);
                }
            }
            Box::new(index)
        };
        (self.members.len() >= Self::MIN_INDEXED_MEMBER_COUNT).then(|| &**self.index.get_or_init(build))
    }
}
