//! Removes, enables or disables any number of entries in one change.

use std::collections::{HashMap, HashSet};

use super::error::ServerEditError;
use crate::change::list_format::format_list;
use crate::change::{Change, ChangePlan};
use crate::config::{Server, ServerId};
use crate::history::Relocation;
use crate::jsonc::Edit;
use crate::{Result, Workspace};

pub fn remove_servers(workspace: &Workspace, servers: &[Server]) -> Result<Change> {
    let mut plan = ChangePlan::new(workspace, format!("Remove {}", format_names(servers)));
    plan.detach_entries(servers.iter().map(|server| (*server, Edit::Delete(server.get_pointer()))))?;
    plan.build_change()
}

/// Enables or disables `servers`. If `both` is true, also updates the entries with the same names in the other
/// scope.
pub fn set_servers_enabled(
    workspace: &Workspace,
    servers: &[Server],
    on: bool,
    both: bool,
) -> Result<Change> {
    let title = format!("Switch {} {}", if on { "on" } else { "off" }, format_names(servers));
    let mut plan = ChangePlan::new(workspace, title);
    let counterparts =
        servers.iter().filter(|_| both).filter_map(|it| workspace.find_server_in_other_scope(it));
    let (mut edits, mut seen_ids) = (Vec::new(), HashSet::new());
    for server in counterparts.chain(servers.iter().copied()) {
        if server.is_enabled() == on || !seen_ids.insert(server.get_id()) {
            continue;
        }
        let target = ServerId { on, ..server.get_id() };
        if workspace.find_server(target.file_id, &target.name, on).is_some() {
            let scope = target.file_id.get_scope();
            return Err(ServerEditError::EnabledAndDisabled { scope, name: target.name }.into());
        }
        edits.push((server, Edit::Move(server.get_pointer(), target.get_pointer())));
        plan.change.relocations.push(Relocation { from: server.get_id(), to: Some(target) });
    }
    plan.detach_entries(edits)?;
    if let [server] = servers {
        plan.select_server(ServerId { on, ..server.get_id() });
    }
    plan.build_change()
}

fn format_names(servers: &[Server]) -> String {
    format_list(&Vec::from_iter(servers.iter().map(Server::get_name)))
}

impl ChangePlan<'_> {
    /// Applies `edits`, each of which takes its entry out of its section, in one batch per file.
    pub(super) fn detach_entries<'s>(
        &mut self,
        edits: impl IntoIterator<Item = (Server<'s>, Edit)>,
    ) -> Result<()> {
        let (mut file_ids, mut edits_by_file) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let mut disabled_by_file = HashMap::new();
        for (server, edit) in edits {
            let file_edits = edits_by_file.entry(server.get_file_id()).or_default();
            file_ids.extend(file_edits.is_empty().then(|| server.get_file_id()));
            file_edits.push(edit);
            if !server.is_enabled() {
                disabled_by_file.insert(server.get_file_id(), server);
            }
        }
        for file_id in file_ids {
            self.edit_file(file_id, edits_by_file.remove(&file_id).unwrap_or_default())?;
        }
        disabled_by_file.values().try_for_each(|server| self.remove_empty_disabled_section(server))
    }
}
