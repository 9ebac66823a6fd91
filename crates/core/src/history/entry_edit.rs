//! The effect of a later change on one entry, from which an undo selects the causes of a conflict.

use serde_json::Value;

use super::{ChangeCause, get_comments};
use crate::config::{Server, ServerId};
use crate::jsonc::Pointer;

pub struct EntryEdit {
    pub cause: ChangeCause,
    old: EntryState,
    /// `None` if the change removed the entry.
    new: Option<EntryState>,
}

struct EntryState {
    id: ServerId,
    value: Value,
    comments: Vec<String>,
    /// Whether the entry is remote, a relay entry and a launcher entry.
    transport: [bool; 3],
}

/// The part of an entry in which an undo conflicts with later changes.
pub enum EntryPart {
    Existence,
    File,
    Name,
    Transport,
    Comments,
    /// The value at a pointer relative to the entry.
    Value(Pointer),
}

impl EntryEdit {
    pub(super) fn new(cause: ChangeCause, old: &Server, new: Option<&Server>) -> Self {
        Self { cause, old: EntryState::from_server(old), new: new.map(EntryState::from_server) }
    }

    fn modifies_part(&self, part: &EntryPart) -> bool {
        let (old, Some(new)) = (&self.old, &self.new) else { return matches!(part, EntryPart::Existence) };
        match part {
            EntryPart::Existence => false,
            EntryPart::File => old.id.file_id != new.id.file_id,
            EntryPart::Name => old.id.name != new.id.name,
            EntryPart::Transport => old.transport != new.transport,
            EntryPart::Comments => old.comments != new.comments,
            EntryPart::Value(pointer) => {
                old.value.pointer(pointer.as_str()) != new.value.pointer(pointer.as_str())
            }
        }
    }
}

impl EntryState {
    fn from_server(server: &Server) -> Self {
        let config = server.get_config();
        Self {
            id: server.get_id(),
            value: server.get_entry().to_value(),
            comments: get_comments(server).map(String::from).collect(),
            transport: [server.is_remote(), config.is_relay(), config.is_launcher()],
        }
    }
}

/// Returns the causes of the `edits` that modified one of `parts`. If there is none, as when only whitespace
/// conflicts, every edit is a candidate.
pub fn select_causes(edits: &[EntryEdit], parts: &[EntryPart]) -> Vec<ChangeCause> {
    let is_blocking = |edit: &EntryEdit| parts.iter().any(|part| edit.modifies_part(part));
    let has_blocking_edit = edits.iter().any(is_blocking);
    edits.iter().filter(|edit| !has_blocking_edit || is_blocking(edit)).map(|it| it.cause.clone()).collect()
}
