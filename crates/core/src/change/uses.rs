//! Updates exported variables and env files when a change adds or removes a reference to a stored secret.

use std::collections::BTreeSet;

use super::list_format::format_list;
use super::{Change, ChangePlan, SideEffectKind};
use crate::config::Server;
use crate::cursor::{ServerField, env_file};
use crate::inventory::{self, SecretUsage};
use crate::jsonc::Edit;
use crate::secrets::{ArchivedLine, Destination, IndexIntegrity, SecretUseSet};
use crate::{FileId, Result, Scope, Workspace};

/// Re-exports the inactive variables and restores the env files that the open files use, removes the exports
/// and env file lines that no known file uses, and rewrites a corrupt secret index.
pub fn repair_secrets(workspace: &Workspace) -> Result<Change> {
    let secret_index = &workspace.user.secret_index;
    secret_index.require_readable()?;
    let mut plan = ChangePlan::new(workspace, "Repair the stored secrets");
    let uses = inventory::find_workspace_uses(workspace);
    plan.export_inactive_variables(&uses);
    for (id, _) in uses.iter().filter(|(_, to)| *to == Destination::EnvFile) {
        if let Some(line) = secret_index.archived_lines.get(id) {
            plan.change.secret_transaction.restored_lines.insert(id.clone(), line.clone());
            plan.change
                .destination_summary
                .add_name(Destination::EnvFile, secret_index.secrets[id].key.clone());
            plan.change.destination_summary.env_files.insert(line.env_file.clone());
        }
    }
    if let IndexIntegrity::Recovered(reason) = &secret_index.integrity {
        plan.add_note(format!("{reason} It is rewritten from its backup."));
        plan.change.secret_transaction.rewrites_index = true;
    }
    let usage = SecretUsage::scan(workspace);
    let unreleased = usage.list_unreleased_uses();
    for (id, _) in unreleased.iter().filter(|(_, to)| *to == Destination::EnvFile) {
        let name = usage.secret_index.secrets[id].get_name();
        plan.add_note(format!("{name} leaves its env file, and stays stored until you forget it."));
    }
    plan.change.needs_confirmation |=
        !plan.change.secret_transaction.restored_lines.is_empty() || !unreleased.is_empty();
    plan.change.secret_transaction.rewrites_index |= !unreleased.is_empty();
    plan.change.secret_transaction.removed_uses = unreleased;
    plan.build_change()
}

impl ChangePlan<'_> {
    /// Compares the stored secrets that the loaded config files reference before and after the change.
    pub(super) fn track_uses(&mut self) {
        let secret_index = &self.before.user.secret_index;
        if secret_index.secrets.is_empty() {
            return;
        }
        let [before, after] = [self.before, &self.current].map(inventory::find_workspace_uses);
        // A secret reference moved from another file is new to the project, so the project must be
        // registered.
        let mut added_to_project = BTreeSet::new();
        for (old, new) in self.before.files.iter().zip(&self.current.files) {
            if old.get_scope() == Scope::Project {
                let old_ids = inventory::find_used_secret_ids(self.before, old);
                added_to_project.extend(&inventory::find_used_secret_ids(&self.current, new) - &old_ids);
            }
        }
        let mut gained_uses = after.clone();
        gained_uses.retain(|used @ (id, _)| {
            secret_index.secrets.contains_key(id) && (!before.contains(used) || added_to_project.contains(id))
        });
        self.export_inactive_variables(&gained_uses);
        self.select_archived_lines();
        let lost_uses = &(&before - &after) | &self.change.secret_transaction.removed_uses;
        self.add_unexport_side_effect(&lost_uses);
        (self.change.secret_transaction.added_uses, self.change.secret_transaction.removed_uses) =
            (gained_uses, lost_uses);
    }

    /// Removes `envFile` from an entry that now overrides every variable in that env file, since a managed
    /// env file is deleted when its last line is removed. Does nothing for an undo, which must restore the
    /// recorded entry exactly.
    pub(super) fn remove_overridden_env_files(&mut self, file_id: FileId) -> Result<()> {
        if self.before.user.secret_index.secrets.is_empty()
            || self.change.secret_transaction.reverted_record.is_some()
        {
            return Ok(());
        }
        let env_files = self.current.user.secret_index.group_by_env_file();
        let is_overridden = |server: &Server| {
            let raw_path = server.get_config().get_text(ServerField::EnvFile)?;
            let path = self.current.create_resolver(file_id).resolve_env_file_path(raw_path);
            let overrides = |key: &str| inventory::overrides_env_variable(server.get_entry(), key);
            let secrets = env_files.get(path.as_path())?;
            let is_used = |workspace| {
                secrets.iter().any(|secret| inventory::is_env_file_line_used(workspace, &path, &secret.key))
            };
            Some(
                secrets.iter().all(|secret| overrides(&secret.key))
                    && is_used(self.before)
                    && !is_used(&self.current)
                    && env_file::parse_assignments(&env_file::read_env_file(&path).ok()??)
                        .all(|pair| overrides(pair.key)),
            )
        };
        let servers = self
            .current
            .iter_file_servers(self.current.get_file(file_id)?)
            .filter(|it| is_overridden(it) == Some(true));
        let edits: Vec<_> = servers
            .map(|server| Edit::Remove(server.get_pointer().join(ServerField::EnvFile.as_str())))
            .collect();
        if edits.is_empty() { Ok(()) } else { self.edit_file(file_id, edits) }
    }

    pub(super) fn export_inactive_variables(&mut self, uses: &SecretUseSet) {
        for (name, id) in &self.before.user.secret_index.inactive_variables {
            if uses.contains(&(id.clone(), Destination::Env))
                && !self.change.secret_transaction.exports.contains_key(name)
            {
                self.export_variable(name, id.clone());
                self.change.destination_summary.add_name(Destination::Env, name.clone());
                // Requires confirmation, since imported text or a cloned project may reference the variable.
                self.change.needs_confirmation |= self.change.secret_transaction.reverted_record.is_none();
            }
        }
    }

    /// Selects the lines archived by the reverted record or a later one. If a line has several archived
    /// values, selects the earliest.
    fn select_archived_lines(&mut self) {
        let (secret_index, Some(record)) =
            (&self.before.user.secret_index, self.change.secret_transaction.reverted_record)
        else {
            return;
        };
        let mut lines: Vec<_> =
            secret_index.archived_lines.iter().filter(|(_, line)| line.record >= record).collect();
        lines.sort_by_key(|(_, line)| line.record);
        let mut selected = BTreeSet::new();
        for (id, line @ ArchivedLine { env_file, .. }) in lines {
            let Some(key) = secret_index.secrets.get(id).map(|secret| &secret.key) else { continue };
            let is_used = |workspace| inventory::is_env_file_line_used(workspace, env_file, key);
            if is_used(&self.current)
                && !is_used(self.before)
                && secret_index.list_env_file_secrets(env_file).all(|secret| secret.key != *key)
                && selected.insert((env_file, key))
            {
                self.change.secret_transaction.restored_lines.insert(id.clone(), line.clone());
            }
        }
    }

    fn add_unexport_side_effect(&mut self, lost_uses: &SecretUseSet) {
        let mut variables: Vec<_> = self.before.user.secret_index.variables.iter().collect();
        variables.retain(|(_, id)| lost_uses.contains(&((*id).clone(), Destination::Env)));
        if variables.is_empty() {
            return;
        }
        let usage = SecretUsage::scan(&self.current);
        let ended = variables.into_iter().filter(|(_, id)| !usage.may_be_used(id, Destination::Env));
        let names: Vec<_> = ended.map(|(name, _)| name).collect();
        if !names.is_empty() {
            let message = format!(
                "{} will no longer be exported. Cursor and open terminals keep it until they are restarted.",
                format_list(&names)
            );
            self.change.add_side_effect(SideEffectKind::Restart, message);
        }
    }
}
