//! The macOS backend, which stores generic passwords in the login keychain.

use security_framework::base::Error;
use security_framework::os::macos::keychain::SecKeychain;
use security_framework::os::macos::passwords::find_generic_password;
use security_framework::passwords::{self, PasswordOptions};

use super::error::KeychainError;
use super::operation::{KeychainOperation, ReadResults, SERVICE};

const NOT_FOUND: i32 = -25300;
const INTERACTION_NOT_ALLOWED: i32 = -25308;
const AUTH_FAILED: i32 = -25293;
const INVALID_OWNER_EDIT: i32 = -25244;
const CANCELLED: i32 = -128;

pub fn execute_operations(
    operations: Vec<KeychainOperation>,
    prompt: bool,
) -> Result<ReadResults, KeychainError> {
    apply_operations(operations, prompt).map_err(|error| match error.code() {
        INTERACTION_NOT_ALLOWED | AUTH_FAILED | CANCELLED => KeychainError::Locked,
        _ => KeychainError::Unavailable(error.to_string()),
    })
}

fn apply_operations(operations: Vec<KeychainOperation>, prompt: bool) -> Result<ReadResults, Error> {
    let _interaction_guard = (!prompt).then(SecKeychain::disable_user_interaction).transpose()?;
    let mut values = Vec::new();
    for operation in operations {
        match operation {
            KeychainOperation::Get(id) => {
                let bytes = ignore_not_found_error(passwords::get_generic_password(SERVICE, id.as_str()))?;
                values.push(bytes.and_then(|bytes| String::from_utf8(bytes).ok()));
            }
            KeychainOperation::Set { id, label, value } => {
                set_password(id.as_str(), &label, value.as_bytes())?
            }
            KeychainOperation::Delete(id) => drop(ignore_not_found_error(delete_password(id.as_str()))?),
        }
    }
    Ok(values)
}

fn set_password(account: &str, label: &str, value: &[u8]) -> Result<(), Error> {
    let mut options = PasswordOptions::new_generic_password(SERVICE, account);
    options.set_label(label);
    // An update also matches on the label, which a user edit or a server rename may have changed.
    match ignore_not_found_error(passwords::set_generic_password_options(value, options))? {
        Some(()) => Ok(()),
        None => passwords::set_generic_password(SERVICE, account, value),
    }
}

/// `SecItemDelete` rejects an item created by another copy of the executable, so this falls back to the
/// legacy API.
fn delete_password(account: &str) -> Result<(), Error> {
    match passwords::delete_generic_password(SERVICE, account) {
        Err(error) if error.code() == INVALID_OWNER_EDIT => {
            find_generic_password(None, SERVICE, account)?.1.delete();
            // The legacy call returns no status, so delete again: `NOT_FOUND` confirms the deletion.
            passwords::delete_generic_password(SERVICE, account)
        }
        result => result,
    }
}

fn ignore_not_found_error<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.code() == NOT_FOUND => Ok(None),
        other => other.map(Some),
    }
}
