//! Manages exported variables in the Windows user environment. Other platforms use `shell_profile.rs`.

use std::path::{Path, PathBuf};

use windows_registry::CURRENT_USER;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    HWND_BROADCAST, SMTO_ABORTIFHUNG, SendMessageTimeoutW, WM_SETTINGCHANGE,
};

use super::error::VariableExportError;
use super::{ExposeSecret, SecretIndex, SecretString};
use crate::filesystem::state_file::StoreLock;
use crate::{Directories, Error, Result};

pub const VARIABLE_VISIBILITY: &str = "every program that you start";
const KEY: &str = "Environment";

pub fn require_supported_shell() -> Result<()> {
    Ok(())
}

/// A no-op, because Windows registry values are unordered.
pub fn move_profile_line(_directories: &Directories, _to_start: bool, _lock: &StoreLock) -> Result<()> {
    Ok(())
}

pub fn list_startup_files(_directories: &Directories, _secret_index: &SecretIndex) -> Vec<PathBuf> {
    Vec::new()
}

pub fn describe_export(_directories: &Directories) -> Result<String> {
    Ok("your user environment, where Windows keeps it unencrypted".into())
}

pub fn export_variables(
    _directories: &Directories,
    _secret_index: &mut SecretIndex,
    values: &[(&str, &SecretString)],
    _lock: &StoreLock,
) -> Result<()> {
    let key = CURRENT_USER.create(KEY).map_err(create_registry_error)?;
    values
        .iter()
        .try_for_each(|(name, value)| key.set_string(name, value.expose_secret()))
        .map_err(create_registry_error)?;
    broadcast_environment_change();
    Ok(())
}

pub fn unexport_variables(
    _secret_index: &mut SecretIndex,
    names: &[String],
    _lock: &StoreLock,
) -> Result<()> {
    let key = CURRENT_USER.create(KEY).map_err(create_registry_error)?;
    let mut existing_names = names.iter().filter(|name| key.get_type(name).is_ok());
    existing_names.try_for_each(|name| key.remove_value(name)).map_err(create_registry_error)?;
    broadcast_environment_change();
    Ok(())
}

/// Adds `directory` to the user's PATH if `should_include` is set, otherwise removes it. Called by the
/// installer, whose string length limit is too small for a long PATH.
pub fn update_user_path(directory: &Path, should_include: bool) -> Result<()> {
    let key = CURRENT_USER.create(KEY).map_err(create_registry_error)?;
    let previous_path = if key.get_type("Path").is_ok() {
        key.get_string("Path").map_err(create_registry_error)?
    } else {
        String::new()
    };
    let directory = directory.to_string_lossy();
    let matches_directory =
        |entry: &&str| entry.trim_end_matches('\\').to_lowercase() == directory.to_lowercase();
    let mut entries: Vec<_> = previous_path.split(';').filter(|_| !previous_path.is_empty()).collect();
    match (entries.iter().any(matches_directory), should_include) {
        (false, true) => entries.push(&directory),
        (true, false) => entries.retain(|entry| !matches_directory(entry)),
        _ => return Ok(()),
    }
    key.set_expand_string("Path", entries.join(";")).map_err(create_registry_error)?;
    broadcast_environment_change();
    Ok(())
}

/// Always `None`: Cursor inherits the variables from the registry, so no mcpdesk code runs at login.
pub fn read_last_failure(_directories: &Directories) -> Option<String> {
    None
}

/// Broadcasts `WM_SETTINGCHANGE`, which makes Explorer reload the environment.
fn broadcast_environment_change() {
    let area: Vec<u16> = KEY.encode_utf16().chain([0]).collect();
    let no_result = std::ptr::null_mut();
    // SAFETY: `area` is NUL-terminated and outlives the call, and the result pointer may be null.
    unsafe {
        SendMessageTimeoutW(
            HWND_BROADCAST,
            WM_SETTINGCHANGE,
            0,
            area.as_ptr() as isize,
            SMTO_ABORTIFHUNG,
            1000,
            no_result,
        )
    };
}

fn create_registry_error(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    VariableExportError::Registry { key: KEY, source: Box::new(cause) }.into()
}
