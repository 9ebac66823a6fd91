use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::ConfigFile;
use crate::cursor::{ServerConfig, Transport};
use crate::jsonc::{Document, Member, Node, Pointer, Span};
use crate::secrets::redacted_id;
use crate::{FileId, Scope, cursor};

/// A server entry in a config file.
#[derive(Clone, Copy)]
pub struct Server<'a> {
    pub file: &'a ConfigFile,
    pub document: &'a Document,
    pub member: &'a Member,
    pub state: ServerState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[ts(export, rename = "ServerState")]
#[serde(rename_all = "camelCase")]
pub enum ServerState {
    Active,
    Overridden,
    Off,
}

impl std::fmt::Display for ServerState {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Active => "active",
            Self::Overridden => "overridden",
            Self::Off => "off",
        })
    }
}

/// Identifies an entry. A file may contain an enabled and a disabled entry with the same name.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ServerId {
    pub file_id: FileId,
    /// Serialized for the frontend as an alias, which `Workspace::get_server` also accepts.
    #[serde(serialize_with = "redacted_id::serialize_name")]
    #[ts(as = "crate::Redacted")]
    pub name: String,
    pub on: bool,
}

impl<'a> Server<'a> {
    pub fn get_name(&self) -> &'a str {
        &self.member.key
    }

    pub fn get_entry(&self) -> &'a Node {
        &self.member.value
    }

    pub fn get_scope(&self) -> Scope {
        self.file.get_scope()
    }

    pub fn get_file_id(&self) -> FileId {
        self.file.id
    }

    pub fn is_enabled(&self) -> bool {
        self.state != ServerState::Off
    }

    pub fn get_line_number(&self) -> usize {
        self.file.get_line_number(self.member.key_span.start)
    }

    /// Returns the span of the entry, including its leading and trailing comments.
    pub fn get_span_with_comments(&self) -> Span {
        self.document.extend_to_comments(&(self.member.key_span.start..self.get_entry().span.end))
    }

    pub fn get_id(&self) -> ServerId {
        ServerId { file_id: self.file.id, name: self.get_name().into(), on: self.is_enabled() }
    }

    pub fn get_pointer(&self) -> Pointer {
        Pointer::from_segments([get_section_key(self.is_enabled()), self.get_name()])
    }

    pub fn get_config(&self) -> ServerConfig<'a> {
        ServerConfig::new(self.get_entry())
    }

    /// Returns whether the server is remote, even if its entry is incomplete. Returns false for a relay
    /// entry.
    pub fn is_remote(&self) -> bool {
        self.get_config().get_intended_transport() == Transport::Remote
    }
}

impl ServerId {
    pub fn get_pointer(&self) -> Pointer {
        Pointer::from_segments([get_section_key(self.on), &self.name])
    }

    /// Returns the id of the entry that contains `pointer`, or `None` if it is outside all entries.
    pub fn from_pointer(file_id: FileId, pointer: &Pointer) -> Option<Self> {
        let mut segments = pointer.iter_segments();
        let key = segments.next()?;
        let enabled = [true, false].into_iter().find(|&enabled| get_section_key(enabled) == key)?;
        Some(Self { file_id, name: segments.next()?.into(), on: enabled })
    }
}

pub fn get_section_key(enabled: bool) -> &'static str {
    if enabled { cursor::SERVERS } else { cursor::DISABLED_SERVERS }
}

/// Returns a case-insensitive natural sort key for `name`: `server-2` sorts before `server-10`.
pub fn create_sort_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 8);
    for run in name.to_lowercase().as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let number = &run[run.iter().take_while(|digit| **digit == b'0').count()..];
            key.extend([b'0', number.len().try_into().unwrap_or(u8::MAX)]);
            key.extend(number);
        } else {
            key.extend(run);
        }
    }
    key
}
