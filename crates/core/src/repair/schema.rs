//! The `mcp.json` schema used for repair: `mcpServers`, server names and server fields.

use crate::cursor::{DISABLED_SERVERS, SERVERS, ServerField};

/// The role of an object or array in the schema.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ContainerRole {
    Root,
    Servers,
    Server,
    /// `env` or `headers`, which contain only strings.
    Table,
    Other,
}

/// The kind of a member, inferred from its key and the first tokens of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MemberKind {
    Servers,
    Server,
    Field,
    Unknown,
}

impl ContainerRole {
    pub(super) fn get_child_role(self, name: &str) -> ContainerRole {
        match self {
            ContainerRole::Root if is_servers_key(name) => ContainerRole::Servers,
            ContainerRole::Servers => ContainerRole::Server,
            ContainerRole::Server if is_table_key(name) => ContainerRole::Table,
            _ => ContainerRole::Other,
        }
    }
}

impl MemberKind {
    /// Returns the role of the container for this kind of member, or `None` for `Unknown`.
    pub(super) fn get_parent_role(self) -> Option<ContainerRole> {
        match self {
            MemberKind::Servers => Some(ContainerRole::Root),
            MemberKind::Server => Some(ContainerRole::Servers),
            MemberKind::Field => Some(ContainerRole::Server),
            MemberKind::Unknown => None,
        }
    }
}

pub(super) fn is_servers_key(name: &str) -> bool {
    matches!(name, SERVERS | DISABLED_SERVERS | "servers")
}

pub(super) fn is_table_key(name: &str) -> bool {
    matches!(ServerField::from_key(name), Some(ServerField::Env | ServerField::Headers))
}

/// Whether an object with the key `name` is probably a server.
pub(super) fn is_distinctive_field(name: &str) -> bool {
    matches!(ServerField::from_key(name), Some(ServerField::Command | ServerField::Url | ServerField::Args))
        || is_table_key(name)
        || name == "serverUrl"
}

/// Returns whether `name` is a server field in Cursor or a common server field in other MCP clients.
pub(super) fn is_server_field(name: &str) -> bool {
    ServerField::from_key(name).is_some()
        || matches!(
            name,
            "cwd"
                | "disabled"
                | "enabled"
                | "autoApprove"
                | "alwaysAllow"
                | "transport"
                | "timeout"
                | "serverUrl"
        )
}
