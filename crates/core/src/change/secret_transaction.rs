//! The part of a change that stores or deletes secret values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::archive;
use super::error::CommitError;
use super::lifecycle::update_secret_index;
use super::provided_values::ProvidedValues;
use super::source_files::{SourcePathsBySecret, collect_values, find_source_files, hash_value};
use super::source_update::SourceUpdate;
use crate::cursor::launcher_entry::RUN_COMMAND;
use crate::filesystem::state_file::{self, StateFile};
use crate::history::ProvidedValue;
use crate::inventory::SecretUsage;
use crate::secrets::keychain::UnlockPolicy;
use crate::secrets::store::{PendingSecret, SecretValues, read_all_values};
use crate::secrets::{
    ArchivedLine, ExposeSecret, SecretId, SecretIndex, SecretString, SecretUseSet, StoredSecret,
    VariableExportError, launcher_path, login, managed_env_file, shell_profile,
};
use crate::{Error, Result, Workspace, environment, process};

#[derive(Clone, Default)]
pub struct SecretTransaction {
    pub new_values: Vec<PendingSecret>,
    /// The previous values that `new_values` overwrite, restored if the change fails.
    pub overwritten: Vec<PendingSecret>,
    pub exports: BTreeMap<String, SecretId>,
    /// Variables that are stored but not exported, since no file uses them yet.
    pub inactive_variables: BTreeMap<String, SecretId>,
    /// Whether an entry receives a value through the launcher.
    pub uses_launcher: bool,
    /// Whether to create the launcher's copy even if no file changes. A file from another machine may have its path.
    pub installs_launcher: bool,
    /// The secrets to delete after the files are written.
    pub deleted_ids: BTreeSet<SecretId>,
    /// The secrets from a command whose earlier keychain item is deleted. The secrets themselves remain.
    pub superseded_ids: BTreeSet<SecretId>,
    /// The subset of `deleted_ids` for which the user was warned of a missing project directory.
    pub orphaned_ids: BTreeSet<SecretId>,
    /// If true, stops exporting every variable that no readable file uses, even if it is not in
    /// `deleted_ids`.
    pub uninstalls: bool,
    pub added_uses: SecretUseSet,
    pub removed_uses: SecretUseSet,
    /// The history record that the change reverts, either individually or together with all later records.
    pub reverted_record: Option<u64>,
    pub restored_lines: BTreeMap<SecretId, ArchivedLine>,
    /// The `SecretIndex::source_files` entry for each of `new_values`.
    pub source_files: SourcePathsBySecret,
    pub rewrites_index: bool,
    pub sources: SourceUpdate,
    pub provided: ProvidedValues,
    /// The project roots to add to `SecretIndex::confirmed_projects`.
    pub confirmed_projects: BTreeMap<String, BTreeSet<PathBuf>>,
}

impl SecretTransaction {
    pub fn is_empty(&self) -> bool {
        self.new_values.is_empty()
            && self.exports.is_empty()
            && self.deleted_ids.is_empty()
            && self.superseded_ids.is_empty()
            && self.restored_lines.is_empty()
            && self.sources.is_empty()
            && self.provided.is_empty()
            && !self.uninstalls
            && !self.installs_launcher
            && !self.rewrites_index
            && self.confirmed_projects.is_empty()
    }

    /// Stores the values and verifies that the launcher and the login shell return them. Rolls back on
    /// failure.
    pub fn store_values(&self, workspace: &Workspace) -> Result<()> {
        if self.installs_launcher {
            let directories = &workspace.user.directories;
            launcher_path::install_launcher(directories, &state_file::acquire_lock(directories)?)?;
        }
        archive::restore_lines(workspace, &self.restored_lines)?;
        self.save_confirmations(workspace)?;
        let has_values = !self.new_values.is_empty() || !self.exports.is_empty();
        let stored = if has_values { self.write_and_verify_values(workspace) } else { Ok(()) };
        stored
            .and_then(|()| self.sources.save_and_verify(workspace))
            .and_then(|()| self.provided.create_env_files(workspace))
            .inspect_err(|error| self.roll_back(workspace, error))
    }

    /// Rolls back on a best-effort basis: a value that cannot be deleted remains in the index as unused.
    /// `cause` is the error that the caller returns, so a deletion that fails with the same error is not
    /// logged.
    pub fn roll_back(&self, workspace: &Workspace, cause: &Error) {
        self.sources.roll_back(workspace);
        self.provided.roll_back();
        // Skips deletion if the restore fails: the only copy of a previous value is then one of the new
        // items.
        if !self.try_restore_overwritten_values(workspace) {
            return;
        }
        let ids = self.new_values.iter().map(|pending| &pending.secret.id);
        let new: BTreeSet<_> =
            ids.filter(|id| !workspace.user.secret_index.secrets.contains_key(id)).cloned().collect();
        if let Err(error) = delete_values(workspace, &new, UnlockPolicy::SHORT_TIMEOUT)
            && error != *cause
        {
            tracing::warn!("Cannot delete the secrets of a failed change: {error}");
        }
        // Another process may have exported a different secret under the same name.
        let is_new = |name: &String, id: &SecretId| {
            self.exports.get(name) == Some(id) && !workspace.user.secret_index.variables.contains_key(name)
        };
        if let Err(error) = remove_from_index(workspace, &new, is_new) {
            tracing::warn!("Cannot remove the secrets of a failed change from the index: {error}");
        }
    }

    /// Restores the `overwritten` values, and returns `true` on success. A failure is logged, since the
    /// caller returns the original error.
    pub fn try_restore_overwritten_values(&self, workspace: &Workspace) -> bool {
        if self.overwritten.is_empty() {
            return true;
        }
        let (values, mut exports) = (collect_values(&self.overwritten), self.exports.clone());
        exports.retain(|_, id| values.contains_key(id));
        Self {
            new_values: self.overwritten.clone(),
            exports,
            source_files: find_source_files(workspace, &values),
            ..Self::default()
        }
        .write_values(workspace)
        .inspect_err(|error| tracing::warn!("Cannot restore the overwritten secrets: {error}"))
        .is_ok()
    }

    pub fn delete_secrets(&self, workspace: &Workspace) -> Result<()> {
        if !self.superseded_ids.is_empty() {
            // Another process may have removed a command since planning.
            let commands = SecretIndex::load(&workspace.user.directories)?.commands;
            let ids = self.superseded_ids.iter().filter(|id| commands.contains_key(id)).cloned().collect();
            delete_values(workspace, &ids, UnlockPolicy::MayPrompt)?;
        }
        if self.deleted_ids.is_empty() && !self.uninstalls {
            return Ok(());
        }
        // The commit merged with the files on disk, which may have added a reference since planning.
        let usage = SecretUsage::scan(&workspace.reload());
        usage.require_complete_scan()?;
        let ids =
            self.deleted_ids.iter().filter(|id| usage.find_referencing_file(id).is_none()).cloned().collect();
        delete_values(workspace, &ids, UnlockPolicy::MayPrompt)?;
        remove_from_index(workspace, &ids, |_, id| {
            self.uninstalls && usage.find_referencing_file(id).is_none()
        })
    }

    /// Completes the undo of a set-up. The secret of a binding or a variable stays stored.
    pub fn remove_provided_values(&self, workspace: &Workspace) -> Result<()> {
        if self.provided.removed.is_empty() {
            return Ok(());
        }
        let references = self.provided.removed.iter().filter_map(|value| match value {
            ProvidedValue::Reference { secret, .. } => Some(secret.clone()),
            _ => None,
        });
        delete_values(workspace, &references.collect(), UnlockPolicy::MayPrompt)?;
        update_secret_index(workspace, |current| {
            Ok(self.provided.remove_from_index(&current.user.secret_index))
        })?;
        self.provided.delete_env_files()
    }

    /// A variable that gets another secret loses its earlier confirmations.
    fn save_confirmations(&self, workspace: &Workspace) -> Result<()> {
        if self.confirmed_projects.is_empty() && self.exports.is_empty() && self.inactive_variables.is_empty()
        {
            return Ok(());
        }
        let update = |current: &Workspace| {
            let mut secret_index = SecretIndex::clone(&current.user.secret_index);
            for (name, id) in self.exports.iter().chain(&self.inactive_variables) {
                if !secret_index.variables.contains_key(name) && secret_index.find_variable(name) != Some(id)
                {
                    secret_index.confirmed_projects.insert(name.clone(), BTreeSet::new());
                }
            }
            for (name, roots) in &self.confirmed_projects {
                // Skips a name that another process took since planning; the export then fails.
                if self
                    .exports
                    .get(name)
                    .is_none_or(|id| secret_index.variables.get(name).is_none_or(|it| it == id))
                {
                    secret_index.confirmed_projects.entry(name.clone()).or_default().extend(roots.clone());
                }
            }
            Ok(secret_index)
        };
        update_secret_index(workspace, update).map(drop)
    }

    fn write_and_verify_values(&self, workspace: &Workspace) -> Result<()> {
        let values = self.write_values(workspace)?;
        let in_keychain = self.new_values.iter().rfind(|pending| pending.secret.env_file.is_none());
        if let Some(PendingSecret { secret, value, .. }) = in_keychain.filter(|_| self.uses_launcher) {
            let launcher = launcher_path::install_launcher(
                &workspace.user.directories,
                &state_file::acquire_lock(&workspace.user.directories)?,
            )?;
            verify_launcher(&launcher, &secret.id, value)?;
        }
        verify_environment(workspace, &self.list_exported_values(&values))
    }

    fn list_exported_values<'a>(&'a self, values: &'a SecretValues) -> Vec<(&'a str, &'a SecretString)> {
        self.exports.iter().map(|(name, id)| (name.as_str(), &values[id])).collect()
    }

    /// Returns all stored and exported values.
    fn write_values(&self, workspace: &Workspace) -> Result<SecretValues> {
        let directories = &workspace.user.directories;
        // Updates the index first, so that a crash leaves no unindexed keychain item.
        SecretIndex::update(directories, |it| {
            it.secrets.extend(self.new_values.iter().map(|it| (it.secret.id.clone(), it.secret.clone())));
            it.inactive_variables.extend(self.inactive_variables.clone());
            it.source_files.extend(self.source_files.clone());
            for PendingSecret { secret, value, .. } in &self.new_values {
                *it.revisions.entry(secret.id.clone()).or_default() += 1;
                it.value_hashes.remove(&secret.id);
                if secret.env_file.is_some() {
                    it.value_hashes.insert(secret.id.clone(), hash_value(&secret.id, value));
                }
            }
        })?;
        let for_keychain = self.new_values.iter().filter(|pending| pending.secret.env_file.is_none());
        let items: Vec<_> =
            for_keychain.map(|it| (&it.secret.id, it.secret.get_label(), &it.value)).collect();
        workspace.user.keychain.set_secrets(&items)?;

        let mut known = collect_values(&self.new_values);
        let older = self.exports.values().filter(|id| !known.contains_key(id)).cloned().collect();
        known.extend(read_all_values(&workspace.user.keychain, &workspace.user.secret_index, older)?);
        let exported = self.list_exported_values(&known);

        let lock = state_file::acquire_lock(directories)?;
        for PendingSecret { secret, value, .. } in &self.new_values {
            if let Some(path) = &secret.env_file {
                managed_env_file::set_variable(path, &secret.key, Some(value))?;
            }
        }
        if !exported.is_empty() {
            let mut secret_index = SecretIndex::load(directories)?;
            for (name, id) in &self.exports {
                secret_index.inactive_variables.remove(name);
                if secret_index.variables.insert(name.clone(), id.clone()).is_some_and(|other| other != *id) {
                    return Err(VariableExportError::ConcurrentExport { variable: name.clone() }.into());
                }
            }
            shell_profile::export_variables(directories, &mut secret_index, &exported, &lock)?;
            secret_index.save(directories, &lock)?;
        }
        Ok(known)
    }
}

fn verify_launcher(launcher: &Path, id: &SecretId, value: &SecretString) -> Result<()> {
    const PROBE: &str = "MCPDESK_PROBE";
    let mut command = process::create_background_command(launcher);
    command
        .args([RUN_COMMAND, "--"])
        .arg(launcher)
        .args([environment::PRINT_COMMAND, ""])
        .env(PROBE, id.to_reference());
    // The working directory may be in a project for which the launcher refuses `id`.
    command.current_dir(launcher.ancestors().last().unwrap_or(launcher));
    let (_, output) = process::run_command_with_timeout(command, &[], Duration::from_secs(120))
        .map_err(|cause| Error::io("start", launcher, &cause))?;
    let received: BTreeMap<String, String> = serde_json::from_slice(&output).unwrap_or_default();
    if received.get(PROBE).is_some_and(|received| received == value.expose_secret()) {
        return Ok(());
    }
    Err(CommitError::LauncherFailed { launcher_path: launcher.into() }.into())
}

fn verify_environment(workspace: &Workspace, exported: &[(&str, &SecretString)]) -> Result<()> {
    if exported.is_empty() {
        return Ok(());
    }
    let directories = &workspace.user.directories;
    let find_missing_variable = || -> Result<_> {
        let login_environment = login::read_environment(
            &launcher_path::get_cli_path()?,
            directories,
            &SecretIndex::load(directories)?,
        )?;
        Ok(exported.iter().find(|(name, value)| login_environment.get(name) != Some(value.expose_secret())))
    };
    let mut missing = find_missing_variable()?;
    // Retries once: the command that mcpdesk adds to the shell profile has a timeout under 1 s, and the
    // keychain may still be saving the value.
    if missing.is_some() && shell_profile::read_last_failure(directories).is_some() {
        missing = find_missing_variable()?;
    }
    let Some((name, _)) = missing else { return Ok(()) };
    let (mechanism, last_failure) =
        (shell_profile::describe_export(directories)?, shell_profile::read_last_failure(directories));
    Err(VariableExportError::NotReceived { variable: name.to_string(), mechanism, last_failure }.into())
}

fn delete_values(workspace: &Workspace, ids: &BTreeSet<SecretId>, unlock_policy: UnlockPolicy) -> Result<()> {
    let (secret_index, mut in_keychain) = (SecretIndex::load(&workspace.user.directories)?, Vec::new());
    // Two concurrent moves may have indexed the same env file line.
    let others = secret_index.secrets.values().filter(|it| !ids.contains(&it.id));
    let kept: BTreeSet<_> = others.filter_map(|it| Some((it.env_file.as_ref()?, &it.key))).collect();
    for id in ids {
        match secret_index.secrets.get(id) {
            Some(StoredSecret { key, env_file: Some(path), .. }) if kept.contains(&(path, key)) => {}
            Some(StoredSecret { key, env_file: Some(path), .. }) => {
                let _lock = state_file::acquire_lock(&workspace.user.directories)?;
                managed_env_file::set_variable(path, key, None)?;
            }
            // The machine may have no keychain, in which case the secret never had an item.
            _ if secret_index.commands.contains_key(id) => {
                if workspace.user.keychain.is_available() {
                    in_keychain.push(id.clone());
                }
            }
            _ => in_keychain.push(id.clone()),
        }
    }
    workspace.user.keychain.delete_secrets(&in_keychain, unlock_policy)
}

/// Removes `ids` from the index, and stops exporting their variables and those that match `should_unexport`.
fn remove_from_index(
    workspace: &Workspace,
    ids: &BTreeSet<SecretId>,
    should_unexport: impl Fn(&String, &SecretId) -> bool,
) -> Result<()> {
    let update = |current: &Workspace| {
        let mut secret_index = SecretIndex::clone(&current.user.secret_index);
        let ended =
            secret_index.variables.extract_if(.., |name, id| ids.contains(id) || should_unexport(name, id));
        secret_index.inactive_variables.extend(ended);
        secret_index.remove_secrets(ids);
        Ok(secret_index)
    };
    update_secret_index(workspace, update).map(drop)
}
