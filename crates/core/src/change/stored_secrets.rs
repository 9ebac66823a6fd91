//! Sets the value of a stored secret or a managed variable.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::bindings::{BindingSource, NameUse, bind_name};
use super::error::StoredSecretError;
use super::replacement::{SecretTarget, normalize_value};
use super::{Change, ChangePlan, SideEffectKind};
use crate::config::{ConfigFile, ServerId};
use crate::cursor::variables;
use crate::history::SecretReplacement;
use crate::inventory::{SecretUsage, SecretUse};
use crate::secrets::keychain::UnlockPolicy;
use crate::secrets::store::{self, PendingSecret, SecretValues};
use crate::secrets::{
    Destination, ExposeSecret, PREVIOUS_FILE_PREFIX, PREVIOUS_KEY_PREFIX, SecretId, SecretString,
    SourceError, StoredSecret, find_references, redact, reject_mask_characters, validate_variable_name,
};
use crate::{Result, Scope, Workspace, inventory};

/// Sets the value of the one copy `id`, which may have none yet. `Rotation` changes every copy of a value.
pub fn replace_secret(workspace: &Workspace, id: &SecretId, value: SecretString) -> Result<Change> {
    if id.get_reference_name().is_some() {
        return bind_name(workspace, &NameUse::find_by_id(workspace, id)?, BindingSource::Value(value));
    }
    let value = normalize_value(workspace, SecretTarget::Stored(id), &value)?;
    let Some(secret) = workspace.user.secret_index.secrets.get(id) else {
        return replace_unindexed_secret(workspace, id, value);
    };
    let mut uses = inventory::find_workspace_uses(workspace);
    uses.retain(|(used, _)| used == id);
    if uses.is_empty() && SecretUsage::scan(workspace).find_referencing_file(id).is_none() {
        return Err(StoredSecretError::Unused { name: secret.get_name() }.into());
    }
    if workspace.user.secret_index.archived_lines.contains_key(id) {
        return Err(StoredSecretError::Archived { name: secret.get_name() }.into());
    }
    let mut plan = ChangePlan::new(workspace, format!("Replace the secret {}", secret.get_name()));
    replace_stored_values(&mut plan, [(id.clone(), value)].into())?;
    plan.export_inactive_variables(&uses);
    plan.build_change()
}

/// Stores a value for a reference that is not in the secret index, such as one from another machine.
fn replace_unindexed_secret(workspace: &Workspace, id: &SecretId, value: SecretString) -> Result<Change> {
    validate_secret_value(&value)?;
    let (secret, _) = describe_unindexed_secret(workspace, id)?;
    let title = format!("Fill in the secret {}", secret.get_name());

    // The index was deleted but the keychain still has the previous value, which undo needs.
    if workspace.user.is_stored(id)? {
        let mut indexed = workspace.clone();
        Arc::make_mut(&mut indexed.user.secret_index).secrets.insert(id.clone(), secret);
        let mut plan = ChangePlan::new(&indexed, title);
        replace_stored_values(&mut plan, [(id.clone(), value)].into())?;
        return plan.build_change();
    }
    let mut plan = ChangePlan::new(workspace, title);
    let servers = plan_unindexed_value(&mut plan, id, value)?;
    plan.replace_references(&servers)?;
    plan.build_change()
}

/// Returns the index entry for the reference `id`, and its uses, of which there is at least one.
fn describe_unindexed_secret(workspace: &Workspace, id: &SecretId) -> Result<(StoredSecret, Vec<SecretUse>)> {
    workspace.user.secret_index.require_readable()?;
    let all_uses = workspace.files.iter().flat_map(|file| inventory::find_stored_uses(workspace, file));
    let uses: Vec<_> = all_uses.filter(|(used, ..)| used == id).map(|(.., used)| used).collect();
    let first_use = uses.first().ok_or(StoredSecretError::NotStored)?;
    let server = redact::redact_name(first_use.server.as_ref().map_or("file", |server| &server.name)).into();
    Ok((StoredSecret { id: id.clone(), server, key: first_use.get_key().into(), env_file: None }, uses))
}

/// Stores `value` for the reference `id`, which has neither an index entry nor a keychain item. Returns
/// the entries that now hold a reference of this machine, which the caller passes to `replace_references`.
pub(super) fn plan_unindexed_value(
    plan: &mut ChangePlan,
    id: &SecretId,
    value: SecretString,
) -> Result<Vec<ServerId>> {
    let (secret, uses) = describe_unindexed_secret(plan.before, id)?;
    plan.change
        .add_side_effect(SideEffectKind::Restart, "The server gets the value the next time it starts.");
    // The global file may be synchronized between machines, so its reference is not changed.
    if uses[0].file_id.get_scope() == Scope::Global {
        plan.change.secret_transaction.new_values.push(PendingSecret { secret, value, source_text: None });
        return Ok(Vec::new());
    }
    // Generates a new secret id: the project's reference may be public, and any cloned project could use that
    // reference to read the value.
    let new_id = plan.store_secret(&secret.server, &secret.key, value.expose_secret(), None, None)?;
    let file = plan.current.get_shared_file(plan.current.resolve_scope(Scope::Project)?)?;
    let spans = find_references(file.get_text()).filter(|(_, used)| used == id);
    let document =
        plan.splice_document(file.id, spans.map(|(span, _)| (span, new_id.to_reference())).collect())?;
    plan.set_file(file.with_document(document));
    let mut servers: Vec<_> = uses.into_iter().filter_map(|used| used.server).collect();
    servers.dedup();
    plan.change.needs_confirmation |= file.get_git_status().is_shared();
    Ok(servers)
}

/// Reads the current value of each copy in `new_values`, and calls `plan_replacements`.
pub(super) fn replace_stored_values(plan: &mut ChangePlan, new_values: SecretValues) -> Result<()> {
    let (user, ids) = (&plan.before.user, new_values.keys().cloned().collect());
    if let Some(id) = new_values.keys().find(|id| user.secret_index.commands.contains_key(id)) {
        return Err(SourceError::FromCommand { name: user.secret_index.get_secret_name(id) }.into());
    }
    let old_values =
        store::read_available_values(&user.keychain, &user.secret_index, &ids, UnlockPolicy::MayPrompt)?;
    plan_replacements(plan, &old_values, new_values)
}

/// Overwrites each copy in `new_values`, which is stored or pending in `plan`. Stores each distinct value of
/// `old_values` once, for undo.
pub(super) fn plan_replacements(
    plan: &mut ChangePlan,
    old_values: &SecretValues,
    new_values: SecretValues,
) -> Result<()> {
    let all_pending = &mut plan.change.secret_transaction.new_values;
    let superseded: Vec<_> =
        all_pending.extract_if(.., |it| new_values.contains_key(&it.secret.id)).collect();
    plan.change.known_values.retain(|id, _| !new_values.contains_key(id));
    let (mut previous_ids, mut replacements) = (HashMap::<&str, SecretId>::new(), Vec::new());
    for (id, value) in new_values {
        let secret = get_indexed_secret(&plan.current, &id)?.clone();
        validate_secret_value(&value)?;
        if let Some(old) = old_values.get(&id) {
            let previous = match previous_ids.entry(old.expose_secret()) {
                Entry::Occupied(entry) => entry.get().clone(),
                Entry::Vacant(entry) => {
                    let equal =
                        superseded.iter().filter(|it| it.value.expose_secret() == old.expose_secret());
                    let source_text = equal.filter_map(|it| it.source_text.as_ref()).next();
                    entry.insert(store_previous_value(plan, &secret, old, source_text)?).clone()
                }
            };
            plan.change.replaced.push(SecretReplacement { secret: id.clone(), previous });
            if plan.before.user.secret_index.secrets.contains_key(&id) {
                let overwritten =
                    PendingSecret { secret: secret.clone(), value: old.clone(), source_text: None };
                plan.change.secret_transaction.overwritten.push(overwritten);
            }
        }
        if let Some(name) = plan.current.user.secret_index.find_exported_variable(&id).map(String::from) {
            plan.export_variable(&name, id);
        }
        replacements.push(PendingSecret { secret, value, source_text: None });
    }
    if replacements.is_empty() {
        return Ok(());
    }
    let help = match plan.change.secret_transaction.exports.is_empty() {
        true => "The server gets the new value the next time it starts.",
        false => "Quit Cursor fully and start it again to pass on the new value.",
    };
    plan.change.add_side_effect(SideEffectKind::Restart, help);
    // After the previous values, so that a crash between two writes loses no value.
    plan.change.secret_transaction.new_values.extend(replacements);
    Ok(())
}

pub(super) fn store_previous_value(
    plan: &mut ChangePlan,
    secret: &StoredSecret,
    value: &SecretString,
    source_text: Option<&SecretString>,
) -> Result<SecretId> {
    let file_name = format!("{PREVIOUS_FILE_PREFIX}{}.env", SecretId::generate_random()?);
    // The previous value of an env file secret is stored in a sibling file, since no keychain may be available.
    let path = secret.env_file.as_ref().map(|path| path.with_file_name(file_name));
    let key =
        if path.is_some() { secret.key.clone() } else { format!("{PREVIOUS_KEY_PREFIX}{}", secret.key) };
    plan.add_note("The old value stays stored for undo, until you forget it.");
    plan.store_secret(
        &secret.server,
        &key,
        value.expose_secret(),
        path,
        source_text.map(|it| it.expose_secret()),
    )
}

/// Stores `value` for the variable `name`, such as one that an entry in a shared file references.
pub fn store_variable(workspace: &Workspace, name: &str, value: SecretString) -> Result<Change> {
    let mut plan = ChangePlan::new(workspace, format!("Fill in {name}"));
    let id = plan_variable(&mut plan, name, &value)?;
    if SecretUsage::scan(&plan.current).may_be_used(&id, Destination::Env) {
        plan.change.destination_summary.add_name(Destination::Env, name.into());
    } else {
        plan.change.secret_transaction.inactive_variables =
            std::mem::take(&mut plan.change.secret_transaction.exports);
        plan.add_note(format!("No known file uses {name}, so it is stored but not exported."));
    }
    plan.build_change()
}

/// Stores `value` and exports it as the variable `name`.
pub(super) fn plan_variable(plan: &mut ChangePlan, name: &str, value: &SecretString) -> Result<SecretId> {
    let workspace = plan.before;
    let value = normalize_value(workspace, SecretTarget::Variable(name), value)?;
    validate_secret_value(&value)?;
    if !variables::is_valid_name(name) {
        return Err(StoredSecretError::InvalidVariableName { variable: name.into() }.into());
    }
    validate_variable_name(name)?;
    workspace.user.secret_index.require_readable()?;
    // This process may have inherited a variable that is no longer exported.
    let is_inactive = workspace.user.secret_index.inactive_variables.contains_key(name);
    if !is_inactive && workspace.create_global_resolver().get_variable(name).is_some() {
        return Err(StoredSecretError::VariableAlreadySet { variable: name.into() }.into());
    }
    let missing_variable =
        inventory::find_missing_variables(workspace).into_iter().find(|missing| missing.name == *name);
    let server = missing_variable
        .and_then(|it| it.uses.into_iter().find_map(|it| it.server))
        .map_or("any server".into(), |it| it.name);
    let id = plan.store_secret(&server, name, value.expose_secret(), None, None)?;
    plan.export_variable(name, id.clone());
    // The value is for the open project, or else for the only project that references the variable.
    let mut files: Vec<_> = workspace.files.iter().filter(|it| it.get_scope() == Scope::Project).collect();
    files.retain(|file| inventory::list_referenced_variables(file.get_text()).contains(name));
    let open_file = workspace.find_scope_file(Scope::Project);
    let is_open = |file: &&Arc<ConfigFile>| file.project == workspace.project;
    let file = match files[..] {
        [] => open_file,
        [only] => Some(only),
        _ => files.into_iter().find(is_open),
    };
    if let Some(file) = file {
        plan.confirm_variable(name, file.id);
    }
    Ok(id)
}

pub(super) fn get_indexed_secret<'a>(workspace: &'a Workspace, id: &SecretId) -> Result<&'a StoredSecret> {
    workspace.user.secret_index.secrets.get(id).ok_or_else(|| StoredSecretError::NotStored.into())
}

pub(super) fn validate_secret_value(value: &SecretString) -> Result<()> {
    if value.expose_secret().is_empty() || value.expose_secret().contains('\0') {
        return Err(StoredSecretError::InvalidValue.into());
    }
    reject_mask_characters(value.expose_secret(), "")
}
