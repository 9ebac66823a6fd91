//! Plans the launcher entries of shared files, whose references are names that each user binds per project.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::list_format::format_list;
use super::source_error::SourceChangeError;
use super::source_update::{BindingUpdate, find_login_launcher};
use super::{ChangePlan, SideEffectKind};
use crate::config::{ConfigFile, Server};
use crate::cursor::launcher_entry::PROGRAM;
use crate::secret_id::{MAX_NAME_LENGTH, is_valid_reference_name};
use crate::secrets::{SecretId, SourceError, build_prefixed_name, find_references, launcher, launcher_path};
use crate::{Error, FileId, Result, Workspace};

/// Returns the reason that `server` cannot start through the portable launcher. Starts the login shell once.
pub fn find_portable_error(workspace: &Workspace, server: Option<&Server>) -> Option<Error> {
    if let Some(variable) = server.and_then(|it| launcher::find_data_directory_override(it.get_entry())) {
        return Some(SourceError::DataDirectoryOverride { variable: variable.into() }.into());
    }
    let has_launcher = |server: &&Server| {
        let resolver = workspace.create_resolver(server.get_file_id());
        resolver.locate_program(PROGRAM, &resolver.get_search_path(server.get_entry())).is_some()
    };
    find_login_launcher(workspace).err().or_else(|| {
        let server = server.filter(|it| it.get_config().get_path_variable().is_some() && !has_launcher(it));
        server.map(|_| SourceChangeError::PathOverride.into())
    })
}

/// Returns the names of the references in `file`.
pub(super) fn collect_names(file: &ConfigFile) -> BTreeSet<String> {
    find_references(file.get_text()).filter_map(|(_, id)| id.get_reference_name().map(String::from)).collect()
}

impl ChangePlan<'_> {
    /// Returns the text that stands for the secret `id` in the file `file_id`. In a shared file that is a
    /// reference by name, which this plan binds. `name` overrides the name derived from `server` and `label`.
    pub(super) fn create_reference(
        &mut self,
        file_id: FileId,
        (server, label): (&str, &str),
        id: SecretId,
        name: Option<&str>,
    ) -> Result<String> {
        let file = self.current.get_shared_file(file_id)?;
        if !file.get_git_status().is_shared() {
            return Ok(id.to_reference());
        }
        let name = self.reserve_reference_name(&file, (server, label), &id, name)?;
        let is_verified = !self.current.user.secret_index.commands.contains_key(&id);
        self.set_binding(&file, &name, Some(id), is_verified)?;
        Ok(SecretId::from_name(&name).to_reference())
    }

    /// Returns `name`, or else a name derived from `server` and `label`, that no secret but `id` has in `file`.
    pub(super) fn reserve_reference_name(
        &mut self,
        file: &ConfigFile,
        (server, label): (&str, &str),
        id: &SecretId,
        name: Option<&str>,
    ) -> Result<String> {
        let used_names = (self.change.secret_transaction.sources.used_names.entry(file.id))
            .or_insert_with(|| collect_names(file).into_iter().collect());
        let is_free =
            |name: &str| !used_names.contains(name) || self.current.find_binding(file, name) == Some(id);
        let name = match name {
            Some(name) if !is_valid_reference_name(name) => {
                return Err(SourceChangeError::InvalidName { name: name.into() }.into());
            }
            Some(name) if !is_free(name) => {
                return Err(SourceChangeError::NameTaken { name: name.into() }.into());
            }
            Some(name) => name.to_owned(),
            None => {
                // The name is no variable, so it needs no prefix. The limit leaves room for a suffix.
                let base: String =
                    build_prefixed_name("", server, label).chars().take(MAX_NAME_LENGTH - 8).collect();
                let numbered = (2..=used_names.len() + 2).map(|number| format!("{base}_{number}"));
                std::iter::once(base.clone()).chain(numbered).find(|name| is_free(name)).unwrap_or_default()
            }
        };
        used_names.insert(name.clone());
        Ok(name)
    }

    /// Returns the `command` of a launcher entry in `file`.
    pub(super) fn get_launcher_command(&mut self, file: &ConfigFile) -> Result<PathBuf> {
        if file.get_git_status().is_shared() {
            return Ok(PROGRAM.into());
        }
        self.change.secret_transaction.uses_launcher = true;
        launcher_path::get_launcher_path(&self.current.user.directories)
    }

    pub(super) fn set_binding(
        &mut self,
        file: &ConfigFile,
        name: &str,
        id: Option<SecretId>,
        is_verified: bool,
    ) -> Result<()> {
        let root = file.get_root_directory().to_owned();
        let key = file
            .compute_binding_key()
            .ok_or_else(|| SourceChangeError::UnreadableProject { path: root.clone() })?;
        let update = BindingUpdate { key, root, name: name.into(), id, is_verified };
        update.apply_to_index(Arc::make_mut(&mut self.current.user.secret_index));
        self.change.secret_transaction.sources.bindings.push(update);
        Ok(())
    }

    /// Binds the names of `server` in `target` as in its own file. `target` is the version before the change.
    pub(super) fn carry_entry_bindings(&mut self, server: &Server, target: &ConfigFile) -> Result<()> {
        let before = self.before;
        for (_, reference) in find_references(server.document.get_source(&server.get_entry().span)) {
            let Some(name) = reference.get_reference_name() else { continue };
            let Some(id) = before.find_binding(server.file, name) else { continue };
            match self.current.find_binding(target, name) {
                Some(bound) if bound == id => {}
                // The binding would also serve, or change, an entry that is already there.
                _ if target.get_text().contains(&reference.to_reference()) => {
                    let path = before.format_short_path(&target.path);
                    self.add_note(format!("{path} already uses the name {name}, so the server gets the secret that is bound there."));
                    self.change.needs_confirmation = true;
                }
                _ => {
                    self.set_binding(target, name, Some(id.clone()), false)?;
                    self.add_note(format!(
                        "The name {name} is bound to the same secret wherever {} goes.",
                        server.get_name()
                    ));
                }
            }
        }
        Ok(())
    }

    /// Binds the names of each moved entry in its new file, and lists the new names that have no value. A
    /// copied entry gets no binding.
    pub(super) fn carry_bindings(&mut self, file_ids: &[FileId]) -> Result<()> {
        let before = self.before;
        for relocation in self.change.relocations.clone() {
            let Some(to) = relocation.to.filter(|to| to.file_id != relocation.from.file_id) else { continue };
            let (Ok(server), Ok(target)) = (before.get_server(&relocation.from), before.get_file(to.file_id))
            else {
                continue;
            };
            self.carry_entry_bindings(&server, target)?;
        }
        for &file_id in file_ids {
            let file = self.current.get_shared_file(file_id)?;
            let mut names = collect_names(&file);
            names.retain(|name| self.current.find_binding(&file, name).is_none());
            if !names.is_empty() {
                names = &names - &collect_names(before.get_file(file_id)?);
            }
            if !names.is_empty() {
                let message = format!(
                    "{} has no value for {}. The server starts there once you give it one.",
                    before.format_short_path(&file.path),
                    format_list(&Vec::from_iter(names)),
                );
                self.change.add_side_effect(SideEffectKind::MissingValue, message);
            }
        }
        Ok(())
    }
}
