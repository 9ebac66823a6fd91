//! Switches an entry between the stdio and remote transports. Switching back restores the removed fields and
//! their comments.

use serde_json::json;

use super::form::ServerForm;
use mcpdesk_core::Result;
use mcpdesk_core::cursor::{HTTP_TYPE, REMOTE_FIELDS, STDIO_FIELDS, STDIO_TYPE, ServerConfig, ServerField};
use mcpdesk_core::jsonc::{Document, Edit, Member, Node, Pointer};
use mcpdesk_core::secrets::launcher;

/// Converts `entry` to the other transport. `previous` is the entry's last version with that transport.
pub fn switch_transport(entry: &Document, previous: Option<&Document>) -> Result<Document> {
    let to_remote = !is_remote_entry(entry);
    let (switched, kind) = match previous.filter(|it| is_remote_entry(it) == to_remote) {
        Some(previous) if strip_transport(previous)? == strip_transport(entry)? => {
            return Ok(previous.clone());
        }
        Some(previous) => {
            let kind = previous.get(&ServerField::Type.to_pointer()).map(Node::to_value);
            (restore_fields(entry, previous)?, kind)
        }
        None => (initialize_transport(entry, to_remote)?, None),
    };
    let pointer = ServerField::Type.to_pointer();
    let kind = kind.unwrap_or_else(|| json!(if to_remote { HTTP_TYPE } else { STDIO_TYPE }));
    switched
        .apply_edits(switched.get(&pointer).map(|_| Edit::Set(pointer.clone(), kind)).into_iter().collect())
}

pub fn is_remote_entry(entry: &Document) -> bool {
    entry.root().is_some_and(|root| ServerForm::is_remote(&launcher::unwrap_launcher(root)))
}

fn list_transport_fields(entry: &Document) -> impl Iterator<Item = &Member> {
    let members = entry.root().into_iter().flat_map(Node::members);
    members.filter(|it| STDIO_FIELDS.iter().chain(&REMOTE_FIELDS).any(|field| it.key == field))
}

fn build_field_removal(key: &str) -> Edit {
    Edit::Cut(Pointer::from_segments([key]))
}

/// Returns the text of `entry` without its transport-specific fields.
fn strip_transport(entry: &Document) -> Result<String> {
    let removals = list_transport_fields(entry).map(|it| build_field_removal(&it.key));
    let kind = ServerField::Type.to_pointer();
    let blank_kind = entry.get(&kind).map(|_| Edit::Set(kind.clone(), json!("")));
    Ok(entry.apply_edits(removals.chain(blank_kind).collect())?.into_text())
}

fn initialize_transport(entry: &Document, to_remote: bool) -> Result<Document> {
    let (key, own_fields): (_, &[&str]) = if to_remote {
        (ServerField::Url.as_str(), &REMOTE_FIELDS)
    } else {
        (ServerField::Command.as_str(), &STDIO_FIELDS)
    };
    // A relayed entry stores its URL and headers in `command`, `args` and `env`.
    let is_relayed = entry.root().is_some_and(|root| ServerConfig::new(root).is_relay());
    let is_outgoing = |it: &&Member| is_relayed || !own_fields.contains(&it.key.as_str());
    let outgoing: Vec<_> = list_transport_fields(entry).filter(is_outgoing).map(|it| &*it.key).collect();
    let pointer = Pointer::from_segments([key]);
    let mut edits: Vec<_> =
        outgoing.iter().filter(|it| **it != key).map(|it| build_field_removal(it)).collect();
    if is_relayed || entry.get(&pointer).is_none() {
        let blank = Document::parse(r#""""#).unwrap_or_default();
        let after = outgoing.first().map(|it| it.to_string());
        edits.extend(blank.root().map(|root| Edit::Put(pointer, blank.extract_fragment(root), after)));
    }
    entry.apply_edits(edits)
}

fn restore_fields(entry: &Document, previous: &Document) -> Result<Document> {
    let is_incoming = |key: &str| list_transport_fields(previous).any(|it| it.key == key);
    let has_field = |key: &str| entry.get(&Pointer::from_segments([key])).is_some();
    let outgoing = list_transport_fields(entry).filter(|it| !is_incoming(&it.key));
    let mut edits: Vec<_> = outgoing.map(|it| build_field_removal(&it.key)).collect();
    // Insert each field after its former predecessor, or else at the position of the first removed field.
    let mut after = list_transport_fields(entry).next().map(|it| it.key.to_string());
    for member in previous.root().into_iter().flat_map(Node::members) {
        let pointer = Pointer::from_segments([&member.key]);
        if is_incoming(&member.key) {
            let fragment = previous.extract_fragment_with_comments(&pointer);
            edits.extend(fragment.map(|fragment| Edit::Put(pointer, fragment, after.clone())));
        }
        if has_field(&member.key) {
            after = Some(member.key.to_string());
        }
    }
    entry.apply_edits(edits)
}
