//! The names of the fields that Cursor reads from an entry.

use std::fmt;
use std::ops::{Index, IndexMut};

use serde_json::Value;

use crate::jsonc::Pointer;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ServerField {
    Command,
    Args,
    Env,
    EnvFile,
    Url,
    Headers,
    Auth,
    Type,
}

pub const STDIO_FIELDS: [&str; 4] = [
    ServerField::Command.as_str(),
    ServerField::Args.as_str(),
    ServerField::Env.as_str(),
    ServerField::EnvFile.as_str(),
];
pub const REMOTE_FIELDS: [&str; 3] =
    [ServerField::Url.as_str(), ServerField::Headers.as_str(), ServerField::Auth.as_str()];

pub const CLIENT_ID: &str = "CLIENT_ID";
pub const CLIENT_SECRET: &str = "CLIENT_SECRET";
pub const SCOPES: &str = "scopes";
/// The keys of `Field::Auth`.
pub const AUTH_FIELDS: [&str; 3] = [CLIENT_ID, CLIENT_SECRET, SCOPES];

pub const STDIO_TYPE: &str = "stdio";
pub const HTTP_TYPE: &str = "http";
pub const SSE_TYPE: &str = "sse";
/// The values of `Field::Type`.
pub const TYPES: [&str; 3] = [STDIO_TYPE, HTTP_TYPE, SSE_TYPE];

impl ServerField {
    pub const ALL: [Self; 8] = [
        Self::Command,
        Self::Args,
        Self::Env,
        Self::EnvFile,
        Self::Url,
        Self::Headers,
        Self::Auth,
        Self::Type,
    ];

    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|field| field.as_str() == key)
    }

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Args => "args",
            Self::Env => "env",
            Self::EnvFile => "envFile",
            Self::Url => "url",
            Self::Headers => "headers",
            Self::Auth => "auth",
            Self::Type => "type",
        }
    }

    /// Returns the key after this field in `dotted_path`, such as `TOKEN` in `env.TOKEN`.
    pub fn strip_from_path(self, dotted_path: &str) -> Option<&str> {
        dotted_path.strip_prefix(self.as_str())?.strip_prefix('.')
    }

    /// Returns the pointer of this field relative to its entry.
    pub fn to_pointer(self) -> Pointer {
        Pointer::from_segments([self.as_str()])
    }
}

impl fmt::Display for ServerField {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// Converts a `Field` to a key for `json!` and `Map::insert`.
impl From<ServerField> for String {
    fn from(field: ServerField) -> Self {
        field.as_str().into()
    }
}

impl PartialEq<ServerField> for &str {
    fn eq(&self, field: &ServerField) -> bool {
        *self == field.as_str()
    }
}

impl IndexMut<ServerField> for Value {
    fn index_mut(&mut self, field: ServerField) -> &mut Self {
        &mut self[field.as_str()]
    }
}

impl Index<ServerField> for Value {
    type Output = Self;

    fn index(&self, field: ServerField) -> &Self {
        &self[field.as_str()]
    }
}
