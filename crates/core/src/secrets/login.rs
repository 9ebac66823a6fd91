//! Verifies that a new login shell exports the managed variables, and repairs the shell profile otherwise.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use super::error::VariableExportError;
use super::keychain::UnlockPolicy;
use super::{ExposeSecret, Keychain, SecretIndex, launcher_path, shell_profile, store};
use crate::filesystem::state_file::{self, StateFile};
use crate::{Directories, Environment, Error, Result, filesystem};

/// The result of running one new login shell.
pub struct LoginResult {
    pub environment: Result<Arc<Environment>>,
    /// The failure of each managed variable that was not exported with its stored value.
    pub failures: BTreeMap<String, ExportFailure>,
    /// The size and modification time of each shell startup file, read after the shell exits because a
    /// profile may modify those files.
    startup_stamps: Vec<(PathBuf, Option<(u64, SystemTime)>)>,
    is_expired: AtomicBool,
}

#[derive(Clone)]
pub struct ExportFailure {
    /// The failure description, as complete sentences in which "it" refers to the variable.
    pub message: String,
    /// Whether `repair_profile` can resolve the failure.
    pub is_repairable: bool,
}

impl LoginResult {
    /// Runs the login shell, and reads the keychain without prompting if `secret_index` has variables.
    pub fn run_login_shell(
        cli_path: &Path,
        directories: &Directories,
        secret_index: &SecretIndex,
        keychain: &Keychain,
    ) -> Self {
        let mut environment = read_environment(cli_path, directories, secret_index);
        let ids = secret_index.variables.values().cloned().collect();
        let values = store::read_available_values(keychain, secret_index, &ids, UnlockPolicy::SHORT_TIMEOUT);
        let find_failures = |environment: &Result<Environment>| -> BTreeMap<_, _> {
            let failures = secret_index.variables.iter().filter_map(|(name, id)| {
                let expected = values.as_ref().map(|values| values.get(id).map(|it| it.expose_secret()));
                let actual = environment.as_ref().map(|environment| environment.get(name));
                Some((name.clone(), diagnose_export(directories, expected, actual)?))
            });
            failures.collect()
        };
        let mut failures = find_failures(&environment);
        // The export command in the shell profile has a keychain timeout under 1 s, which a busy keychain can
        // exceed, so retry once.
        if failures.values().any(|it| it.is_repairable)
            && shell_profile::read_last_failure(directories).is_some()
        {
            environment = read_environment(cli_path, directories, secret_index);
            failures = find_failures(&environment);
        }
        let stamp_file = |path: PathBuf| (path.clone(), filesystem::get_file_stamp(&path).ok());
        let startup_stamps = shell_profile::list_startup_files(directories, secret_index)
            .into_iter()
            .map(stamp_file)
            .collect();
        Self { environment: environment.map(Arc::new), failures, startup_stamps, is_expired: false.into() }
    }

    /// Returns `true` only on the first call after a startup file changes, so that the caller reruns the
    /// login shell once.
    pub fn expire_if_stale(&self) -> bool {
        self.startup_stamps.iter().any(|(path, stamp)| filesystem::get_file_stamp(path).ok() != *stamp)
            && !self.is_expired.swap(true, Ordering::Relaxed)
    }

    /// Marks this result as expired if `failures` is not empty. Returns `true` only if this call expired it.
    pub fn expire_if_failed(&self) -> bool {
        !self.failures.is_empty() && !self.is_expired.swap(true, Ordering::Relaxed)
    }
}

/// Returns the environment of a new login shell. Managed variables are unset first, because this process may
/// have inherited them from an earlier login.
pub fn read_environment(
    cli_path: &Path,
    directories: &Directories,
    secret_index: &SecretIndex,
) -> Result<Environment> {
    let names: Vec<_> = secret_index
        .variables
        .keys()
        .chain(secret_index.inactive_variables.keys())
        .map(String::as_str)
        .collect();
    Environment::from_login_shell(cli_path, &directories.home, &names)
}

/// Compares the keychain value `expected` with the login shell's value `actual`. Returns `None` if they are
/// equal.
fn diagnose_export(
    directories: &Directories,
    expected: Result<Option<&str>, &Error>,
    actual: Result<Option<&str>, &Error>,
) -> Option<ExportFailure> {
    const UNSET: &str = "A fresh login does not set it";
    let (message, is_repairable) = match (expected, actual) {
        (Ok(Some(expected)), Ok(Some(actual))) if expected == actual => return None,
        (Ok(None), Ok(None)) => (format!("{UNSET}: its value is not in the keychain. Replace it."), false),
        (Err(error), Ok(None)) => (format!("{UNSET}. {}", error.format_with_help()), false),
        (_, Err(error)) | (Err(error), _) => {
            (format!("Whether a fresh login sets it is unknown. {}", error.format_with_help()), false)
        }
        (_, Ok(Some(_))) => (
            "A fresh login sets it to a value that differs from the stored secret. Remove the other definition.".into(),
            false,
        ),
        (Ok(Some(_)), Ok(None)) => {
            match (shell_profile::require_supported_shell(), shell_profile::read_last_failure(directories)) {
                (Err(error), _) => (format!("{UNSET}. {}", error.format_with_help()), false),
                (_, Some(failure)) => (format!("{UNSET}. The profile line last reported: {failure}"), true),
                _ if cfg!(windows) => (format!("{UNSET}: it is no longer in your user environment."), true),
                _ => (format!("{UNSET}: your shell no longer runs mcpdesk's profile line."), true),
            }
        }
    };
    Some(ExportFailure { message, is_repairable })
}

/// Adds mcpdesk's export command to the login shell's profile and verifies the exports in a new login shell.
/// The command is appended, or prepended if the profile returns early.
pub fn repair_profile(directories: &Directories, keychain: &Keychain) -> Result<()> {
    let secret_index = SecretIndex::load(directories)?;
    let ids = secret_index.variables.values().cloned().collect();
    let values = store::read_available_values(keychain, &secret_index, &ids, UnlockPolicy::MayPrompt)?;
    let exported: Vec<_> = secret_index
        .variables
        .iter()
        .filter_map(|(name, id)| Some((name.as_str(), values.get(id)?)))
        .collect();
    if exported.is_empty() {
        return Err(VariableExportError::NoStoredValues.into());
    }
    let lock = state_file::acquire_lock(directories)?;
    let mut current = SecretIndex::load(directories)?;
    if current.variables != secret_index.variables {
        return Err(VariableExportError::ConcurrentRepair.into());
    }
    shell_profile::export_variables(directories, &mut current, &exported, &lock)?;
    current.save(directories, &lock)?;
    drop(lock);

    let move_line = |to_start| {
        shell_profile::move_profile_line(directories, to_start, &state_file::acquire_lock(directories)?)
    };
    let cli_path = launcher_path::get_cli_path()?;
    let find_unset = || -> Result<_> {
        let login = LoginResult::run_login_shell(&cli_path, directories, &current, keychain);
        let environment = login.environment?;
        Ok(exported.iter().map(|(name, _)| *name).find(|name| environment.get(name).is_none()))
    };
    move_line(false)?;
    let Some(name) = find_unset()? else { return Ok(()) };
    move_line(true)?;
    if find_unset()?.is_none() {
        return Ok(());
    }
    move_line(false)?;
    let (mechanism, last_failure) =
        (shell_profile::describe_export(directories)?, shell_profile::read_last_failure(directories));
    Err(VariableExportError::RepairFailed { variable: name.into(), mechanism, last_failure }.into())
}
