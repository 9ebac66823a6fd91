//! Reverts what a set-up provided, and what its undo removed. These values are in no config file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::change::list_format::format_list;
use crate::change::provided_values::{SetupError, read_unedited_file};
use crate::change::stored_secrets::store_previous_value;
use crate::change::{ChangePlan, SideEffectKind};
use crate::history::{HistoryRecord, ProvidedValue};
use crate::secrets::keychain::UnlockPolicy;
use crate::secrets::store::{self, PendingSecret};
use crate::secrets::{PREVIOUS_KEY_PREFIX, SecretId, SecretString, StoredSecret};
use crate::{Result, Workspace, inventory};

#[derive(Clone, Copy, PartialEq)]
pub enum RevertKind {
    Undo,
    /// Keeps env files, because a restore must be undoable and the history has no copy of them.
    Restore,
}

/// Identifies what a `ProvidedValue` is the value of.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ValueKey<'a> {
    Binding(&'a str, &'a str),
    Variable(&'a str),
    Reference(&'a SecretId),
    EnvFile(&'a Path),
}

/// Plans the return of each value that `records` provided or removed to its state before `records[0]`. Skips a
/// value that the user has since removed or replaced.
pub fn revert_provided_values(
    plan: &mut ChangePlan,
    records: &[HistoryRecord],
    kind: RevertKind,
) -> Result<()> {
    let (mut initial_values, mut config_paths) = (BTreeMap::new(), BTreeSet::new());
    for HistoryRecord { metadata, body } in records.iter().filter(|it| it.body.has_provided_values()) {
        let removed = body.removed.iter().map(|value| (get_key(value), Some(value)));
        for (key, value) in removed.chain(body.provided.iter().map(|value| (get_key(value), None))) {
            initial_values.entry(key).or_insert(value);
        }
        config_paths.extend(metadata.header.users.iter().cloned());
    }
    if initial_values.is_empty() {
        return Ok(());
    }
    plan.before.user.secret_index.require_readable()?;
    let mut added: Vec<_> = records.iter().flat_map(|record| &record.body.provided).collect();
    added.retain(|value| initial_values[&get_key(value)].is_none());
    remove_values(plan, &added, kind)?;
    let mut lost_names = Vec::new();
    for value in initial_values.into_values().flatten() {
        lost_names.extend(restore_value(plan, value, &config_paths)?);
    }
    if !lost_names.is_empty() {
        let names = format_list(&lost_names);
        if kind == RevertKind::Undo && plan.change.secret_transaction.is_empty() && !has_file_changes(records)
        {
            return Err(SetupError::ValuesRemoved { names }.into());
        }
        let message = format!("No copy of {names} was kept. The set-up checklist asks for it again.");
        plan.change.add_side_effect(SideEffectKind::MissingValue, message);
    }
    plan.change.secret_transaction.provided.config_paths = config_paths;
    Ok(())
}

fn has_file_changes(records: &[HistoryRecord]) -> bool {
    records.iter().any(|record| !record.metadata.header.paths.is_empty())
}

fn get_key(value: &ProvidedValue) -> ValueKey<'_> {
    match value {
        ProvidedValue::Binding { key, name, .. } => ValueKey::Binding(key, name),
        ProvidedValue::Variable { name, .. } => ValueKey::Variable(name),
        ProvidedValue::Reference { secret, .. } => ValueKey::Reference(secret),
        ProvidedValue::EnvFile { path, .. } => ValueKey::EnvFile(path),
    }
}

fn remove_values(plan: &mut ChangePlan, values: &[&ProvidedValue], kind: RevertKind) -> Result<()> {
    let workspace = plan.before;
    let secret_index = &workspace.user.secret_index;
    let (mut released_names, mut deleted_paths, mut kept_paths) = (Vec::new(), Vec::new(), BTreeSet::new());
    let mut removed_keys = BTreeSet::new();
    for &value in values {
        if removed_keys.contains(&get_key(value)) {
            continue;
        }
        let mut removed = value.clone();
        match &mut removed {
            ProvidedValue::Binding { key, name, secret } => {
                if find_bound_secret(workspace, key, name) != Some(&*secret) {
                    continue;
                }
                released_names.push(name.clone());
            }
            ProvidedValue::Variable { name, secret } => {
                if secret_index.find_variable(name) != Some(&*secret) {
                    continue;
                }
                released_names.push(name.clone());
            }
            ProvidedValue::Reference { secret, backup, .. } => {
                let Some(stored) = secret_index.secrets.get(&*secret) else { continue };
                let Some(current_value) = read_stored_value(workspace, secret)? else { continue };
                *backup = Some(store_previous_value(plan, stored, &current_value, None)?);
                released_names.push(stored.get_name());
            }
            ProvidedValue::EnvFile { path, .. } if kind == RevertKind::Restore => {
                kept_paths.extend(path.exists().then(|| workspace.format_short_path(path)));
                continue;
            }
            ProvidedValue::EnvFile { path, salt, hash } => {
                if read_unedited_file(path, salt, hash)?.is_none() {
                    continue;
                }
                deleted_paths.push(workspace.format_short_path(path));
            }
        }
        removed_keys.insert(get_key(value));
        plan.change.secret_transaction.provided.removed.push(removed);
    }
    if !released_names.is_empty() {
        let message = format!(
            "This removes the value of {}. The secrets stay stored until you forget them.",
            format_list(&released_names)
        );
        plan.change.add_side_effect(SideEffectKind::Restart, message);
    }
    if !deleted_paths.is_empty() {
        plan.add_note(format!("This deletes {}. No copy is kept.", format_list(&deleted_paths)));
        plan.change.needs_confirmation = true;
    }
    if !kept_paths.is_empty() {
        plan.add_note(format!(
            "This keeps {}, which a set-up created.",
            format_list(&Vec::from_iter(kept_paths))
        ));
    }
    Ok(())
}

/// Provides `value` again unless another one replaced it. Returns its name if no copy of it exists.
fn restore_value(
    plan: &mut ChangePlan,
    value: &ProvidedValue,
    config_paths: &BTreeSet<PathBuf>,
) -> Result<Option<String>> {
    let workspace = plan.before;
    let secret_index = &workspace.user.secret_index;
    let mut files = workspace.files.iter().filter(|file| config_paths.contains(&file.path));
    match value {
        ProvidedValue::Binding { key, name, secret } => {
            if find_bound_secret(workspace, key, name).is_some() {
                return Ok(None);
            }
            // The key differs if another directory replaced the project, which must not inherit the secret.
            let file = files.find(|file| file.compute_binding_key().as_ref() == Some(key));
            let Some(file) = file.filter(|_| secret_index.secrets.contains_key(secret)) else {
                return Ok(Some(name.clone()));
            };
            plan.set_binding(file, name, Some(secret.clone()), false)?;
        }
        ProvidedValue::Variable { name, secret } => {
            if secret_index.find_variable(name).is_some() {
                return Ok(None);
            }
            if !secret_index.secrets.contains_key(secret) {
                return Ok(Some(name.clone()));
            }
            plan.export_variable(name, secret.clone());
            for file in files {
                if inventory::list_referenced_variables(file.get_text()).contains(name.as_str()) {
                    plan.confirm_variable(name, file.id);
                }
            }
        }
        ProvidedValue::Reference { secret: id, backup, .. } => {
            if secret_index.commands.contains_key(id) || read_stored_value(workspace, id)?.is_some() {
                return Ok(None);
            }
            let backup = backup.as_ref().and_then(|it| secret_index.secrets.get(it));
            let backup_value = backup.map(|it| read_stored_value(workspace, &it.id)).transpose()?.flatten();
            let (Some(backup), Some(value)) = (backup, backup_value) else {
                return Ok(Some("a forgotten secret".into()));
            };
            let secret = secret_index.secrets.get(id).cloned().unwrap_or_else(|| StoredSecret {
                id: id.clone(),
                server: backup.server.clone(),
                key: backup.key.strip_prefix(PREVIOUS_KEY_PREFIX).unwrap_or(&backup.key).into(),
                env_file: None,
            });
            plan.change.secret_transaction.new_values.push(PendingSecret {
                secret,
                value,
                source_text: None,
            });
        }
        ProvidedValue::EnvFile { path, .. } => {
            return Ok((!path.exists()).then(|| workspace.format_short_path(path)));
        }
    }
    plan.change.secret_transaction.provided.values.push(value.clone());
    Ok(None)
}

fn find_bound_secret<'a>(workspace: &'a Workspace, key: &str, name: &str) -> Option<&'a SecretId> {
    workspace.user.secret_index.bindings.get(key)?.names.get(name)
}

/// Returns `None` if `id` has no stored value, or comes from a command.
fn read_stored_value(workspace: &Workspace, id: &SecretId) -> Result<Option<SecretString>> {
    let user = &workspace.user;
    if user.secret_index.commands.contains_key(id) {
        return Ok(None);
    }
    let ids = BTreeSet::from([id.clone()]);
    Ok(store::read_available_values(&user.keychain, &user.secret_index, &ids, UnlockPolicy::MayPrompt)?
        .remove(id))
}
