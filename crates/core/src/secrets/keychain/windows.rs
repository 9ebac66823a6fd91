//! The Credential Manager backend. An item is limited to 2,560 bytes, so a longer value is split into chunks
//! named `ID`, `ID.1`, `ID.2` and so on.

use keyring_core::Error;
use keyring_core::api::CredentialStoreApi;
use windows_native_keyring_store::Store;

use super::error::KeychainError;
use super::operation::{KeychainOperation, ReadResults, SERVICE};
use crate::secrets::SecretId;

const MAX_ITEM_BYTES: usize = 2560;

pub fn execute_operations(
    operations: Vec<KeychainOperation>,
    _prompt: bool,
) -> Result<ReadResults, KeychainError> {
    apply_operations(operations).map_err(|error| KeychainError::Unavailable(error.to_string()))
}

fn apply_operations(operations: Vec<KeychainOperation>) -> Result<ReadResults, Error> {
    let store = Store::new()?;
    let build_chunk_entry = |id: &SecretId, index: usize| {
        store.build(SERVICE, &if index == 0 { id.to_string() } else { format!("{id}.{index}") }, None)
    };
    let delete_from = |id: &SecretId, mut index: usize| {
        while ignore_not_found_error(build_chunk_entry(id, index)?.delete_credential())?.is_some() {
            index += 1;
        }
        Ok::<_, Error>(())
    };
    let mut values = Vec::new();
    for operation in operations {
        match operation {
            KeychainOperation::Get(id) => {
                let mut chunks = Vec::new();
                while let Some(bytes) =
                    ignore_not_found_error(build_chunk_entry(&id, chunks.len())?.get_secret())?
                {
                    chunks.push(bytes);
                }
                values.push(String::from_utf8(chunks.concat()).ok().filter(|_| !chunks.is_empty()));
            }
            KeychainOperation::Set { id, value, .. } => {
                for (index, bytes) in value.as_bytes().chunks(MAX_ITEM_BYTES).enumerate() {
                    build_chunk_entry(&id, index)?.set_secret(bytes)?;
                }
                delete_from(&id, value.len().div_ceil(MAX_ITEM_BYTES))?;
            }
            KeychainOperation::Delete(id) => delete_from(&id, 0)?,
        }
    }
    Ok(values)
}

fn ignore_not_found_error<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::NoEntry) => Ok(None),
        other => other.map(Some),
    }
}
