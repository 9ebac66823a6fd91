//! The requests and results that every backend handles.

use serde::{Deserialize, Serialize};

use crate::secrets::SecretId;

/// The service name of every keychain item.
pub const SERVICE: &str = "mcpdesk";

/// The only type that serializes a secret value. It is written only to the pipe that `handle_request` reads.
#[derive(Clone, Serialize, Deserialize)]
pub enum KeychainOperation {
    Get(SecretId),
    Set { id: SecretId, label: String, value: String },
    Delete(SecretId),
}

/// One element per `Get` operation, `None` if the item does not exist.
pub type ReadResults = Vec<Option<String>>;

impl KeychainOperation {
    pub fn id(&self) -> &SecretId {
        let (Self::Get(id) | Self::Set { id, .. } | Self::Delete(id)) = self;
        id
    }
}
