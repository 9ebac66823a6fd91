//! Replaces the identical copies of a project entry with one global entry.

use super::copies::{CopyState, compare_copies, format_project_path, list_project_paths};
use super::paths::PathFields;
use super::transfer_error::TransferError;
use crate::change::list_format::format_list;
use crate::change::{Change, ChangePlan, SideEffectKind};
use crate::config::{PlaintextSecret, Server};
use crate::history::{Relocation, get_comments};
use crate::jsonc::Edit;
use crate::{Result, Scope, Workspace};

/// Moves each of `servers` to the global file, and removes its identical copies from the loaded projects. If
/// the global file already has an identical entry, only the copies are removed.
pub fn promote_servers(workspace: &Workspace, servers: &[Server]) -> Result<Change> {
    let names = format_list(&Vec::from_iter(servers.iter().map(Server::get_name)));
    let mut plan = ChangePlan::new(workspace, format!("Promote {names} to the global file"));
    servers.iter().try_for_each(|server| promote_server(&mut plan, server))?;
    plan.change.needs_confirmation = true;
    let mut change = plan.build_change()?;
    // A promotion is meant to put the global entry in force.
    change.side_effects.retain(|it| it.kind != SideEffectKind::GlobalUnshadowed);
    Ok(change)
}

/// Returns the project entry named `name` to promote: the open project's, or else the one that all the loaded
/// projects agree on.
pub fn find_promotion_source<'a>(workspace: &'a Workspace, name: &str) -> Result<Server<'a>> {
    if let Some(server) = workspace.find_scope_server(Scope::Project, name, true) {
        return Ok(server);
    }
    let files = workspace.files.iter().filter(|file| file.get_scope() == Scope::Project);
    let copies: Vec<_> = files.filter_map(|file| workspace.find_server(file.id, name, true)).collect();
    let first = *copies.first().ok_or_else(|| TransferError::NoProjectEntry { name: name.into() })?;
    let states = compare_copies(workspace, &first);
    if copies.iter().any(|copy| states[&copy.get_file_id()] == CopyState::Different) {
        let projects = copies.iter().filter_map(|copy| format_project_path(workspace, copy.file)).collect();
        return Err(TransferError::AmbiguousSource { name: name.into(), projects }.into());
    }
    if states.values().any(|state| *state == CopyState::Uncompared) {
        return Err(TransferError::UncomparedSecret { name: name.into() }.into());
    }
    Ok(first)
}

fn promote_server(plan: &mut ChangePlan, server: &Server) -> Result<()> {
    let (workspace, name) = (plan.before, server.get_name());
    let global_id = workspace.resolve_scope(Scope::Global)?;
    workspace.get_file(global_id)?.require_document()?;
    let states = compare_copies(workspace, server);
    let identical_files = (workspace.files.iter())
        .filter(|file| file.id != global_id && states[&file.id] == CopyState::Identical);
    let copies: Vec<_> = std::iter::once(*server)
        .chain(identical_files.filter_map(|file| workspace.find_server(file.id, name, server.is_enabled())))
        .collect();
    if server.get_file_id() == global_id {
        return Err(TransferError::NoProjectEntry { name: name.into() }.into());
    }
    if let Some(fields) =
        copies.iter().map(|it| PathFields::find(workspace, it).relative).find(|it| !it.is_empty())
    {
        return Err(TransferError::RelativePath { name: name.into(), fields }.into());
    }
    // Prefers a copy whose secrets are stored, so that the global file gets no plaintext.
    let source = copies.iter().find(|it| PlaintextSecret::find_in_server(workspace, it).is_empty());
    let source = source.unwrap_or(server);
    let is_added = match states[&global_id] {
        CopyState::Absent => plan.transfer_entries(&[*source], global_id, true).map(|_| true)?,
        CopyState::Identical => false,
        CopyState::Uncompared => return Err(TransferError::UncomparedSecret { name: name.into() }.into()),
        _ => return Err(TransferError::GlobalNameClash { name: name.into() }.into()),
    };
    let mut commented_projects = Vec::new();
    for copy in &copies {
        let is_moved = is_added && copy.get_file_id() == source.get_file_id();
        let is_kept = |comment| is_added && get_comments(source).any(|kept| kept == comment);
        if !get_comments(copy).all(is_kept) {
            commented_projects.extend(format_project_path(workspace, copy.file));
        }
        let create_edit = if is_moved { Edit::Cut } else { Edit::Delete };
        plan.edit_file(copy.get_file_id(), vec![create_edit(copy.get_pointer())])?;
        plan.remove_empty_disabled_section(copy)?;
        plan.change.relocations.push(Relocation { from: copy.get_id(), to: None });
    }

    let gaining_files = workspace.files.iter().filter(|file| {
        is_added
            && server.is_enabled()
            && states[&file.id] != CopyState::Unknown
            && workspace.find_server(file.id, name, true).is_none()
    });
    let gaining: Vec<_> = gaining_files.filter_map(|file| format_project_path(workspace, file)).collect();
    let shared_copies = copies.iter().filter(|copy| copy.file.get_git_status().is_shared());
    let shared: Vec<_> = shared_copies.filter_map(|copy| format_project_path(workspace, copy.file)).collect();
    let [different, uncompared, unknown] = [CopyState::Different, CopyState::Uncompared, CopyState::Unknown]
        .map(|it| list_project_paths(workspace, &states, it));
    for (projects, message) in [
        (gaining, format!("These projects newly get {name}, as does any that you open later")),
        (different, format!("A different entry named {name} stays in")),
        (uncompared, "Left out, because the value of a stored secret is unavailable".into()),
        (unknown, "Left out, because the file cannot be read or does not parse".into()),
        (shared, format!("Teammates will no longer get {name} from")),
        (commented_projects, format!("The comments on {name} are removed with its copy in")),
    ] {
        if !projects.is_empty() {
            let message = format!("{message}: {}.", format_list(&projects));
            plan.change.add_side_effect(SideEffectKind::Transfer, message);
        }
    }
    Ok(())
}
