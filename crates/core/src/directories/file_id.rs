//! The identity of a config file, and its precedence.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use ts_rs::TS;

/// The precedence of a config file: a project entry overrides a global one. Many files may have one scope.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    Global,
    Project,
}

impl Scope {
    pub fn get_opposite(self) -> Self {
        if self == Self::Global { Self::Project } else { Self::Global }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Global { "global" } else { "project" })
    }
}

/// Not redacted: an opaque id of one config file. It is stable within a process and must not be stored. It
/// resolves only to a file that a workspace has loaded, so a front end cannot use it to name another path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, TS)]
#[ts(export, type = "string & { readonly brand: \"FileId\" }")]
pub struct FileId(u64);

/// The bit of a `FileId` that is set for `Scope::Project`. The other bits are a hash of the path.
const PROJECT_BIT: u64 = 1;

impl FileId {
    pub(crate) fn new(scope: Scope, path: &Path) -> Self {
        // Randomly keyed, so that no one can derive an id or choose two paths that collide.
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        let hash = HASHER.hash_one(path);
        Self(if scope == Scope::Project { hash | PROJECT_BIT } else { hash & !PROJECT_BIT })
    }

    pub fn get_scope(self) -> Scope {
        if self.0 & PROJECT_BIT == 0 { Scope::Global } else { Scope::Project }
    }

    /// Formats the id as hex; the inverse of `from_str`. `FileId` does not implement `Display`, because an id
    /// must not appear in a message.
    pub(crate) fn to_hex(self) -> String {
        format!("{:016x}", self.0)
    }
}

impl FromStr for FileId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

/// Serializes the id as a string, because a JavaScript number has only 53 bits of integer precision.
impl Serialize for FileId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_hex())
    }
}

impl<'de> Deserialize<'de> for FileId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
