//! Adds entries to another config file, and adapts them to that file.

use std::collections::HashMap;

use super::error::ServerEditError;
use super::paths::PathFields;
use crate::change::file_label::find_other_project_path;
use crate::change::list_format::format_list;
use crate::change::{ChangePlan, SideEffectKind};
use crate::config::{Server, ServerId};
use crate::cursor::ServerField;
use crate::jsonc::{Edit, JsoncFragment};
use crate::{FileId, Result, Scope};

impl ChangePlan<'_> {
    /// Adds copies of `servers` to the file `to` in one batch of edits, and returns their ids in the same order.
    /// If `is_move` is true, the copies include the attached comments, and the caller removes `servers`.
    pub(super) fn transfer_entries(
        &mut self,
        servers: &[Server],
        to: FileId,
        is_move: bool,
    ) -> Result<Vec<ServerId>> {
        let is_in_open_project = find_other_project_path(self.before, to).is_none();
        let (mut transfers, mut edits, mut states_by_name) = (Vec::new(), Vec::new(), HashMap::new());
        for (server, fragment) in servers.iter().zip(extract_fragments(servers, is_move)) {
            let name = server.get_name();
            self.require_available_name(to, name)?;
            // An entry that is off overrides nothing, so the open project's copy of a global entry is on.
            let is_override = !is_move && server.get_scope() == Scope::Global && is_in_open_project;
            let target = ServerId { file_id: to, on: server.is_enabled() || is_override, ..server.get_id() };
            if let Some(is_enabled) = states_by_name.insert(name, target.on) {
                let scope = to.get_scope();
                return Err(ServerEditError::NameTaken { scope, name: name.into(), is_enabled }.into());
            }
            if target.on != server.is_enabled() {
                self.add_note(format!("{name} is on in this project. The global entry stays off."));
            }
            edits.push(Edit::Put(target.get_pointer(), fragment.remove_trailing_commas(), None));
            transfers.push((server.get_file_id(), target));
        }
        self.edit_file(to, edits)?;
        self.adapt_entries_to_file(&transfers, !is_move)?;
        for server in servers {
            if is_move {
                self.carry_entry_bindings(server, self.before.get_file(to)?)?;
            }
            self.add_transfer_side_effects(server, to, is_move);
        }
        if let Some((_, target)) = transfers.last().filter(|_| is_in_open_project) {
            self.select_server(target.clone());
        }
        Ok(transfers.into_iter().map(|(_, target)| target).collect())
    }

    /// Rewrites transferred entries so that their secret references still resolve, and neither a secret nor a
    /// path of this machine is written to a file shared through git. Each of `transfers` is the id of a source
    /// file and the entry's new id. The new ids must be in one file.
    pub(in crate::change) fn adapt_entries_to_file(
        &mut self,
        transfers: &[(FileId, ServerId)],
        value_is_kept: bool,
    ) -> Result<()> {
        for (source_file_id, target) in transfers {
            self.inherit_confirmations(*source_file_id, target)?;
            self.retarget_managed_env_file(*source_file_id, target)?;
        }
        let targets: Vec<_> = transfers.iter().map(|(_, target)| target.clone()).collect();
        self.sanitize_shared_entries(&targets, value_is_kept)?;
        transfers.iter().try_for_each(|(file_id, target)| self.replace_machine_paths(*file_id, target))
    }

    /// A private project file references the source's env file, so that its values are not duplicated. The
    /// global file and a shared file get a copy, since they must not depend on another project's directory.
    fn retarget_managed_env_file(&mut self, source_file_id: FileId, target: &ServerId) -> Result<()> {
        let (workspace, server) = (self.before, self.current.get_server(target)?);
        let Some(raw_path) = server.get_config().get_text(ServerField::EnvFile) else { return Ok(()) };
        let [path, target_path] = [source_file_id, target.file_id]
            .map(|id| workspace.create_resolver(id).resolve_env_file_path(raw_path));
        let is_global = target.file_id.get_scope() == Scope::Global;
        if workspace.user.secret_index.list_env_file_secrets(&path).next().is_none()
            || !is_global && path == target_path
        {
            return Ok(());
        }
        if is_global || server.file.get_git_status().is_shared() {
            return self.copy_env_file(&path, target);
        }
        let pointer = target.get_pointer().join(ServerField::EnvFile.as_str());
        self.edit_file(target.file_id, vec![Edit::Set(pointer, path.to_string_lossy().into())])
    }

    /// Adds side effects for the projects in which `server` becomes unavailable, and for the paths that
    /// resolve differently in the file `to`.
    pub(in crate::change) fn add_transfer_side_effects(
        &mut self,
        server: &Server,
        to: FileId,
        is_move: bool,
    ) {
        let (name, fields) = (server.get_name(), PathFields::find(self.before, server));
        if is_move && server.get_scope() == Scope::Global {
            self.demoted_names.insert(name.into());
        }
        let mut add_message =
            |message: String| self.change.add_side_effect(SideEffectKind::Transfer, message);
        let (working_directory, project) = match (server.get_scope(), to.get_scope()) {
            (_, Scope::Global) => ("your home directory", Some("whichever project is open")),
            (Scope::Global, _) => ("the project directory", None),
            _ => ("the target project", Some("the target project")),
        };
        if !fields.relative.is_empty() {
            add_message(format!(
                "{name} will now start in {working_directory}, so the relative path in {} points elsewhere.",
                format_list(&fields.relative)
            ));
        }
        if let Some(project) = project.filter(|_| !fields.in_project.is_empty()) {
            let fields = format_list(&fields.in_project);
            add_message(format!("The path in {fields} of {name} will now point into {project}."));
        }
    }
}

/// Returns the source text of each of `servers`. Infers a file's format once for consecutive entries, because
/// that may traverse the whole document.
fn extract_fragments(servers: &[Server], includes_comments: bool) -> Vec<JsoncFragment> {
    let mut fragments = Vec::new();
    for chunk in servers.chunk_by(|left, right| left.get_file_id() == right.get_file_id()) {
        let (document, pointers) = (chunk[0].document, chunk.iter().map(|server| server.get_pointer()));
        let mut members = document.extract_fragments_with_comments(pointers).peekable();
        for server in chunk {
            let mut fragment = match members.next_if(|(pointer, _)| *pointer == server.get_pointer()) {
                Some((_, fragment)) => fragment,
                None => document.extract_fragment(server.get_entry()),
            };
            if !includes_comments {
                fragment.leading_comments.clear();
                fragment.trailing_comment = None;
            }
            fragments.push(fragment);
        }
    }
    fragments
}
