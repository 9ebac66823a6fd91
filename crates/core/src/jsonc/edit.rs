//! Describes an edit of a document by pointer.

use serde_json::Value;

use super::{JsoncFragment, Pointer};

#[derive(Debug, Clone, PartialEq)]
pub enum Edit {
    /// Sets the value at the pointer, preserving the source text of unchanged children. Missing parents are
    /// created, and `Pointer::END` appends to an array.
    Set(Pointer, Value),
    /// Like `Set`, but inserts source text. A new member is inserted after the given key, or last if `None`.
    Put(Pointer, JsoncFragment, Option<String>),
    /// Like `Put`, but a new member is inserted first.
    Prepend(Pointer, JsoncFragment),
    /// Removes the value and its shadowed duplicates, so that none becomes effective. Preserves comments
    /// outside the value.
    Remove(Pointer),
    /// Like `Remove`, but also removes the attached comments, which were copied with the member.
    Cut(Pointer),
    /// Like `Remove`, but also removes the item's descriptive comments. Preserves commented-out lines above
    /// the item.
    Delete(Pointer),
    Rename(Pointer, String),
    /// Moves a member and its comments to an unused key.
    Move(Pointer, Pointer),
    /// `RemoveShadowed` and `RenameShadowed` apply to every occurrence of a duplicate key except the last.
    RemoveShadowed(Pointer),
    RenameShadowed(Pointer, String),
}

/// The insertion position of a new member in its object.
#[derive(Clone, Copy)]
pub enum InsertPosition<'a> {
    First,
    After(&'a str),
    Last,
}

impl Edit {
    pub fn from_fragment(pointer: Pointer, fragment: JsoncFragment, position: InsertPosition) -> Self {
        match position {
            InsertPosition::First => Self::Prepend(pointer, fragment),
            InsertPosition::After(key) => Self::Put(pointer, fragment, Some(key.into())),
            InsertPosition::Last => Self::Put(pointer, fragment, None),
        }
    }

    pub(super) fn get_position(&self) -> InsertPosition<'_> {
        match self {
            Self::Prepend(..) => InsertPosition::First,
            Self::Put(_, _, Some(key)) => InsertPosition::After(key),
            _ => InsertPosition::Last,
        }
    }

    /// Returns the pointers of the subtrees that this edit reads or modifies.
    pub fn get_affected_pointers(&self) -> Vec<Pointer> {
        match self {
            Self::Remove(pointer) | Self::Cut(pointer) | Self::Delete(pointer) => {
                match pointer.split_last() {
                    // Removing an array item shifts the subsequent indexes.
                    Some((array, step)) if step.parse::<usize>().is_ok() => vec![array],
                    _ => vec![pointer.clone()],
                }
            }
            Self::Set(pointer, _) | Self::Put(pointer, ..) | Self::Prepend(pointer, _) => {
                match pointer.split_last() {
                    // A later edit may reference the index of the appended item.
                    Some((array, step)) if step == Pointer::END => vec![array],
                    _ => vec![pointer.clone()],
                }
            }
            Self::RemoveShadowed(pointer) => vec![pointer.clone()],
            Self::Rename(pointer, to) | Self::RenameShadowed(pointer, to) => {
                vec![pointer.clone(), pointer.split_last().unwrap_or_default().0.join(to)]
            }
            Self::Move(from, to) => vec![from.clone(), to.clone()],
        }
    }
}
