//! Binds a name in a config file to a secret, and unbinds it.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use ts_rs::TS;

use super::list_format::format_list;
use super::portable_launcher::collect_names;
use super::replacement::{SecretTarget, normalize_value};
use super::source_error::SourceChangeError;
use super::{Change, ChangePlan, SideEffectKind, StoredSecretError};
use crate::config::ConfigFile;
use crate::secrets::{
    ExposeSecret, SecretId, SecretString, StoredSecret, binding, reject_mask_characters, store,
};
use crate::{FileId, Redacted, Result, Scope, Workspace, inventory};

#[derive(Clone)]
pub enum BindingSource {
    Value(SecretString),
    Stored(SecretId),
}

/// A stored secret to which a name can be bound.
#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct BindingCandidate {
    pub id: SecretId,
    pub name: Redacted,
    /// The projects that last used the secret.
    pub projects: Vec<Redacted>,
}

/// A name that a config file uses.
pub struct NameUse<'a> {
    pub file: &'a ConfigFile,
    pub name: String,
}

impl<'a> NameUse<'a> {
    /// Finds `name` in the file of `scope`, or else in the project's file and then the global one.
    pub fn find_by_name(workspace: &'a Workspace, name: &str, scope: Option<Scope>) -> Result<Self> {
        let scopes =
            [Scope::Project, Scope::Global].into_iter().filter(|it| scope.is_none_or(|scope| scope == *it));
        let mut files = scopes.filter_map(|scope| workspace.find_scope_file(scope));
        let file = files.find(|file| collect_names(file).contains(name));
        let file = file.ok_or_else(|| SourceChangeError::NameNotUsed { name: name.into() })?;
        Ok(Self { file, name: name.into() })
    }

    /// Finds the name for which `id` stands. See `Workspace::resolve_secret_id`.
    pub fn find_by_id(workspace: &'a Workspace, id: &SecretId) -> Result<Self> {
        let name = id.get_reference_name().ok_or(StoredSecretError::NotStored)?;
        if *id == SecretId::from_name(name) {
            return Self::find_by_name(workspace, name, None);
        }
        let file = workspace.files.iter().find(|file| SecretId::from_unbound_name(name, &file.path) == *id);
        let file = file.ok_or_else(|| SourceChangeError::NameNotUsed { name: name.into() })?;
        Ok(Self { file, name: name.into() })
    }

    /// Returns the bound secret, or the id of the unbound name.
    pub fn resolve_id(&self, workspace: &Workspace) -> SecretId {
        workspace.resolve_secret_id(self.file, SecretId::from_name(&self.name))
    }

    /// Returns the names of the servers that use the name.
    pub(super) fn list_servers(&self, workspace: &Workspace) -> Vec<String> {
        let id = self.resolve_id(workspace);
        let uses = inventory::find_stored_uses(workspace, self.file).into_iter();
        let servers = uses.filter(|(used, ..)| *used == id).filter_map(|(.., it)| Some(it.server?.name));
        servers.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

pub fn bind_name(workspace: &Workspace, target: &NameUse, source: BindingSource) -> Result<Change> {
    let mut plan = ChangePlan::new(workspace, format!("Bind {}", target.name));
    plan_binding(&mut plan, target, source)?;
    plan.build_change()
}

pub(super) fn plan_binding(plan: &mut ChangePlan, target: &NameUse, source: BindingSource) -> Result<()> {
    let workspace = plan.before;
    let (NameUse { file, name }, user) = (target, &workspace.user);
    user.secret_index.require_readable()?;
    let servers = target.list_servers(workspace);
    let id = match source {
        BindingSource::Value(value) => {
            let value =
                normalize_value(workspace, SecretTarget::Stored(&target.resolve_id(workspace)), &value)?;
            let value = value.expose_secret();
            if value.is_empty() || value.contains('\0') {
                return Err(StoredSecretError::InvalidValue.into());
            }
            reject_mask_characters(value, "")?;
            match plan.find_stored_copies(value).into_iter().find(|it| is_bindable(workspace, it)) {
                Some(copy) => copy.id,
                None => plan.store_secret(
                    servers.first().map_or("file", String::as_str),
                    name,
                    value,
                    None,
                    None,
                )?,
            }
        }
        BindingSource::Stored(id) => {
            let secret = user.secret_index.secrets.get(&id).filter(|it| is_bindable(workspace, it));
            let secret_name = secret.ok_or(StoredSecretError::NotStored)?.get_name();
            if !user.secret_index.commands.contains_key(&id) {
                store::read_all_values(&user.keychain, &user.secret_index, [id.clone()].into())?;
            }
            plan.add_note(format!(
                "{} will receive {secret_name}, as will any entry of {} that uses the name {name}.",
                if servers.is_empty() { "No server".into() } else { format_list(&servers) },
                user.directories.format_tilde_path(&file.path),
            ));
            plan.change.needs_confirmation = true;
            id
        }
    };
    plan.set_binding(file, name, Some(id), false)?;
    plan.change
        .add_side_effect(SideEffectKind::Restart, "The server gets the value the next time it starts.");
    Ok(())
}

/// Unbinds each name in the file `file_id` that is bound to `id`, or only `only_name`.
pub fn unbind_secret(
    workspace: &Workspace,
    file_id: FileId,
    id: &SecretId,
    only_name: Option<&str>,
) -> Result<Change> {
    let file = workspace.get_file(file_id)?;
    let mut names = Vec::from_iter(collect_names(file));
    names.retain(|name| {
        only_name.is_none_or(|it| it == name) && workspace.find_binding(file, name) == Some(id)
    });
    if names.is_empty() {
        return Err(SourceChangeError::NotBound { path: file.path.clone() }.into());
    }
    let mut plan = ChangePlan::new(workspace, format!("Unbind {}", format_list(&names)));
    names.iter().try_for_each(|name| plan.set_binding(file, name, None, false))?;
    plan.add_note(format!(
        "The servers in {} that use it will no longer start. The secret stays stored, so you can bind it again.",
        workspace.user.directories.format_tilde_path(&file.path)
    ));
    plan.change.needs_confirmation = true;
    plan.build_change()
}

pub fn list_binding_candidates(workspace: &Workspace) -> Vec<BindingCandidate> {
    let secret_index = &workspace.user.secret_index;
    let mut roots_by_id = std::collections::HashMap::<_, BTreeSet<&Path>>::new();
    for (root, uses) in &secret_index.project_uses {
        uses.iter().for_each(|(id, _)| _ = roots_by_id.entry(id).or_default().insert(root));
    }
    for bindings in secret_index.bindings.values() {
        bindings
            .names
            .values()
            .for_each(|id| _ = roots_by_id.entry(id).or_default().insert(bindings.root.as_ref()));
    }
    let format_root =
        |root: &&Path| Redacted::from_message(workspace.user.directories.format_tilde_path(root));
    let mut candidates: Vec<_> = (secret_index.secrets.values().filter(|it| is_bindable(workspace, it)))
        .map(|secret| BindingCandidate {
            id: secret.id.clone(),
            name: Redacted::from_message(secret.get_name()),
            projects: roots_by_id.get(&secret.id).into_iter().flatten().map(format_root).collect(),
        })
        .collect();
    candidates.sort_by(|left, right| left.name.cmp(&right.name));
    candidates
}

/// Returns the only bindable secret whose id, key or name is `query`.
pub fn find_candidate_by_name(workspace: &Workspace, query: &str) -> Result<SecretId> {
    let secrets = workspace.user.secret_index.secrets.values().filter(|it| is_bindable(workspace, it));
    let matches = secrets.filter(|it| it.id.as_str() == query || it.key == query || it.get_name() == query);
    require_unique_id(matches.map(|it| &it.id).collect(), query.into())
}

/// Returns the secret to which `name` is bound in the project `root`, or was bound before that directory was
/// deleted or replaced.
pub fn find_candidate_by_project(workspace: &Workspace, name: &str, root: &Path) -> Result<SecretId> {
    let bindings = &workspace.user.secret_index.bindings;
    let root = crate::filesystem::resolve_symlinks(&std::path::absolute(root).unwrap_or_default())?;
    let current = binding::compute_project_key(&root).and_then(|key| bindings.get(&key)?.names.get(name));
    let recorded =
        bindings.values().filter(|it| Path::new(&it.root) == root).filter_map(|it| it.names.get(name));
    let ids = current.map_or_else(|| recorded.collect(), |id| BTreeSet::from([id]));
    require_unique_id(ids, format!("{name} in {}", root.display()))
}

fn require_unique_id(mut ids: BTreeSet<&SecretId>, query: String) -> Result<SecretId> {
    let match_count = ids.len();
    let id = ids.pop_first().filter(|_| match_count == 1).cloned();
    id.ok_or_else(|| SourceChangeError::NoUniqueSecret { query, match_count }.into())
}

/// The launcher reads only keychain items and commands.
fn is_bindable(workspace: &Workspace, secret: &StoredSecret) -> bool {
    let secret_index = &workspace.user.secret_index;
    secret.env_file.is_none()
        && !secret_index.is_previous_value(secret)
        && !secret_index.archived_lines.contains_key(&secret.id)
}
