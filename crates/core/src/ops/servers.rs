//! Selects and edits server entries.

use std::collections::HashSet;

pub use crate::change::{
    ChangePlan, add_server, duplicate_server, parse_field_pointer, remove_servers, rename_server, set_field,
    set_servers_enabled, unset_field,
};
use crate::config::{Server, ServerId};
use crate::{FileId, Result, Scope, Workspace};

/// Selects entries by name or by config file. The default filter selects all entries.
#[derive(Default)]
pub struct ServerFilter {
    ids: HashSet<ServerId>,
    scope: Option<Scope>,
}

impl ServerFilter {
    /// Selects the entries named `names` or, if `names` is empty, all entries in `scope`. Among several projects,
    /// a name selects its entry in every file.
    pub fn new(workspace: &Workspace, names: &[String], scope: Option<Scope>) -> Result<Self> {
        let mut servers = Vec::new();
        if workspace.has_other_projects() && !names.is_empty() {
            let is_in_scope = |server: &Server| scope.is_none_or(|scope| scope == server.get_scope());
            let is_named = |server: &Server| names.iter().any(|name| name == server.get_name());
            servers.extend(workspace.iter_servers().filter(is_named).filter(is_in_scope));
        }
        let is_unresolved = |name: &&String| !servers.iter().any(|server| server.get_name() == *name);
        let unresolved: Vec<_> = names.iter().filter(is_unresolved).cloned().collect();
        servers.extend(resolve_server_names(workspace, &unresolved, scope)?);
        Ok(Self { ids: servers.iter().map(Server::get_id).collect(), scope })
    }

    /// Like `new`, but selects the entries named `names` in every loaded file.
    pub fn from_all_files(workspace: &Workspace, names: &[String], scope: Option<Scope>) -> Result<Self> {
        let mut ids = HashSet::new();
        for name in names {
            let files = workspace.files.iter().filter(|it| scope.is_none_or(|scope| scope == it.get_scope()));
            let servers: Vec<_> = files
                .flat_map(|file| [true, false].map(|on| workspace.find_server(file.id, name, on)))
                .flatten()
                .collect();
            if servers.is_empty() {
                ids.insert(workspace.resolve_server_name(name, scope, true)?.get_id());
            }
            ids.extend(servers.iter().map(Server::get_id));
        }
        Ok(Self { ids, scope })
    }

    pub(super) fn has_names(&self) -> bool {
        !self.ids.is_empty()
    }

    /// `server` is `None` for a location outside every entry, such as a top-level comment.
    pub(super) fn matches(&self, file_id: FileId, server: Option<&ServerId>) -> bool {
        match self.has_names() {
            true => server.is_some_and(|id| self.ids.contains(id)),
            false => self.scope.is_none_or(|scope| scope == file_id.get_scope()),
        }
    }
}

/// Returns the effective entry for each distinct element of `names`, or the entry in `scope` if `scope` is
/// set.
pub fn resolve_server_names<'a>(
    workspace: &'a Workspace,
    names: &[String],
    scope: Option<Scope>,
) -> Result<Vec<Server<'a>>> {
    resolve_names_by_state(workspace, names, scope, true)
}

/// Like `resolve_server_names`, but prefers the entries whose state matches `enabled`.
pub fn resolve_names_by_state<'a>(
    workspace: &'a Workspace,
    names: &[String],
    scope: Option<Scope>,
    enabled: bool,
) -> Result<Vec<Server<'a>>> {
    let mut seen_names = HashSet::new();
    let distinct_names = names.iter().filter(|name| seen_names.insert(*name));
    distinct_names.map(|name| workspace.resolve_server_name(name, scope, enabled)).collect()
}

/// Fails unless every element of `ids` exists.
pub fn get_servers<'a>(workspace: &'a Workspace, ids: &[ServerId]) -> Result<Vec<Server<'a>>> {
    ids.iter().map(|id| workspace.get_server(id)).collect()
}
