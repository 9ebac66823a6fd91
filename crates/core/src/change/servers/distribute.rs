//! Copies or moves entries to any number of config files.

use std::collections::{HashMap, HashSet};

use super::copies::{CopyState, compare_copies, format_project_path, list_project_paths};
use super::error::ServerEditError;
use super::paths;
use super::transfer_error::TransferError;
use crate::change::file_label::{find_other_project_path, format_file_label};
use crate::change::list_format::format_list;
use crate::change::{Change, ChangePlan, SideEffectKind};
use crate::config::{PlaintextSecret, Server, ServerId};
use crate::history::Relocation;
use crate::jsonc::Edit;
use crate::{FileId, Remediation, Result, Scope, SuggestedAction, Workspace, filesystem};

#[derive(Debug, Clone, Copy, Default)]
pub struct TransferOptions {
    /// Whether each entry is removed from its file. For a global entry, this pushes it down to the targets.
    pub removes_source: bool,
    /// Whether a target is skipped if it has a different entry with the same name, does not parse, is not
    /// writable, or links to a source's file. Otherwise such a target is an error.
    pub skips_invalid_targets: bool,
}

/// Adds each of `servers` to each of `targets` that has no identical entry. Fails if an entry would be added
/// to no file.
pub fn transfer_servers(
    workspace: &Workspace,
    servers: &[Server],
    targets: &[FileId],
    options: TransferOptions,
) -> Result<Change> {
    let mut seen_ids = HashSet::new();
    let mut plan = ChangePlan::new(workspace, "");
    let targets = targets.iter().copied().filter(|id| seen_ids.insert(*id));
    let targets = select_valid_targets(&mut plan, servers, targets, options)?;
    let mut file_ids = targets.iter().copied().chain(servers.iter().map(Server::get_file_id));
    let is_cross_project = file_ids.any(|id| find_other_project_path(workspace, id).is_some());
    let mut indexes_by_target = HashMap::<FileId, Vec<usize>>::new();
    for (index, server) in servers.iter().enumerate() {
        let receivers = select_receivers(&mut plan, server, &targets, options)?;
        if is_cross_project {
            paths::check_target_paths(&mut plan, server, &receivers)?;
        }
        receivers.into_iter().for_each(|to| indexes_by_target.entry(to).or_default().push(index));
    }
    plan.set_title(format_title(workspace, servers, &targets, &indexes_by_target, options));
    let mut new_ids_by_index = vec![Vec::<ServerId>::new(); servers.len()];
    for &to in &targets {
        let Some(indexes) = indexes_by_target.get(&to) else { continue };
        let batch: Vec<_> = indexes.iter().map(|&index| servers[index]).collect();
        for (&index, id) in indexes.iter().zip(plan.transfer_entries(&batch, to, options.removes_source)?) {
            new_ids_by_index[index].push(id);
        }
    }
    let mut removals = Vec::new();
    for (server, new_ids) in servers.iter().zip(new_ids_by_index) {
        if is_cross_project {
            add_copy_notes(&mut plan, server, &new_ids)?;
        }
        if options.removes_source {
            removals.push((*server, plan_source_removal(&mut plan, server, &new_ids)));
        }
    }
    plan.detach_entries(removals)?;
    plan.update_linked_files();
    if options.removes_source {
        servers.iter().for_each(|server| add_losing_projects(&mut plan, server));
    }
    plan.change.needs_confirmation |= is_cross_project;
    plan.build_change()
}

/// Counts the `targets` that receive an entry, or all of them if a move only removes the global entry.
fn format_title(
    workspace: &Workspace,
    servers: &[Server],
    targets: &[FileId],
    indexes_by_target: &HashMap<FileId, Vec<usize>>,
    options: TransferOptions,
) -> String {
    let is_counted = |id: &FileId| indexes_by_target.is_empty() || indexes_by_target.contains_key(id);
    let receivers: Vec<_> = targets.iter().copied().filter(is_counted).collect();
    let target_label = match receivers[..] {
        [only] => format!("the {}", format_file_label(workspace, only)),
        _ => format!("{} projects", receivers.len()),
    };
    let verb = if options.removes_source { "Move" } else { "Copy" };
    let names = format_list(&Vec::from_iter(servers.iter().map(Server::get_name)));
    format!("{verb} {names} to {target_label}")
}

/// Returns the elements of `targets` to which `servers` can be written. Fails if there is none.
fn select_valid_targets(
    plan: &mut ChangePlan,
    servers: &[Server],
    targets: impl Iterator<Item = FileId>,
    options: TransferOptions,
) -> Result<Vec<FileId>> {
    let workspace = plan.before;
    let source_paths = servers.iter().map(|server| filesystem::resolve_symlinks(&server.file.path));
    let source_paths = source_paths.collect::<Result<HashSet<_>>>()?;
    let validate_target = |to: FileId| -> Result<()> {
        let file = workspace.get_file(to)?;
        file.require_document()?;
        if let Some(server) = servers.iter().find(|server| server.get_file_id() == to) {
            let name = server.get_name().into();
            return Err(ServerEditError::SameScope { scope: to.get_scope(), name }.into());
        }
        if source_paths.contains(&filesystem::resolve_symlinks(&file.path)?) {
            return Err(TransferError::LinkedFile { file_label: format_file_label(workspace, to) }.into());
        }
        // Without skipping, the commit reports this, and only for a file that it has to write.
        if options.skips_invalid_targets { filesystem::require_writable_file(&file.path) } else { Ok(()) }
    };
    let (mut valid_ids, mut first_error) = (Vec::new(), None);
    for to in targets {
        match validate_target(to) {
            Ok(()) => valid_ids.push(to),
            Err(error) if options.skips_invalid_targets => {
                let message = format!("The {} is left out. {error}", format_file_label(workspace, to));
                plan.change.add_side_effect(SideEffectKind::Transfer, message);
                first_error.get_or_insert(error);
            }
            Err(error) => return Err(error),
        }
    }
    match valid_ids.is_empty() {
        true => Err(first_error.unwrap_or_else(|| TransferError::NoTarget.into())),
        false => Ok(valid_ids),
    }
}

/// Returns the elements of `targets` that have no entry with the name of `server`.
fn select_receivers(
    plan: &mut ChangePlan,
    server: &Server,
    targets: &[FileId],
    options: TransferOptions,
) -> Result<Vec<FileId>> {
    let (workspace, name) = (plan.before, server.get_name());
    if let [only] = targets[..]
        && find_other_project_path(workspace, only).is_none()
    {
        return plan.require_available_name(only, name).map(|()| vec![only]);
    }
    let all_states = compare_copies(workspace, server);
    let states = targets.iter().map(|id| (*id, all_states[id])).collect();
    let [identical, different, uncompared] =
        [CopyState::Identical, CopyState::Different, CopyState::Uncompared]
            .map(|it| list_project_paths(workspace, &states, it));
    if !uncompared.is_empty() {
        if !options.skips_invalid_targets {
            return Err(TransferError::UncomparedSecret { name: name.into() }.into());
        }
        plan.add_note(format!("The entry named {name} stays in {}.", format_list(&uncompared)));
    }
    if !different.is_empty() {
        if !options.skips_invalid_targets {
            return Err(TransferError::NameClash { name: name.into(), projects: different }.into());
        }
        plan.add_note(format!("The different entry named {name} stays in {}.", format_list(&different)));
    }
    if !identical.is_empty() {
        plan.add_note(format!("An identical {name} is already in {}.", format_list(&identical)));
    }
    let receivers: Vec<_> = targets.iter().copied().filter(|id| states[id] == CopyState::Absent).collect();
    // A global entry can be removed once every chosen project has its own.
    let is_push_down = options.removes_source && server.get_scope() == Scope::Global;
    if receivers.is_empty() && !is_push_down {
        return Err(TransferError::AlreadyInTargets { name: name.into() }.into());
    }
    Ok(receivers)
}

/// `new_ids` are the copies of `server`.
fn add_copy_notes(plan: &mut ChangePlan, server: &Server, new_ids: &[ServerId]) -> Result<()> {
    let (current, name) = (plan.current.clone(), server.get_name());
    if new_ids.iter().any(|id| !id.on) {
        plan.add_note(format!("{name} is switched off, and stays off."));
    }
    for id in new_ids {
        if !PlaintextSecret::find_in_server(&current, &current.get_server(id)?).is_empty() {
            let help = format!("{name} has a secret in plaintext, which each private file gets too.");
            plan.change.add_help_note(Remediation::new(help).with_action(SuggestedAction::MoveSecrets));
            break;
        }
    }
    Ok(())
}

/// Records the relocation of `server` to `new_ids`, and returns the edit that removes it from its file.
fn plan_source_removal(plan: &mut ChangePlan, server: &Server, new_ids: &[ServerId]) -> Edit {
    // Undo follows an entry to a single new id. It treats an entry with several copies as removed.
    let to = if let [only] = new_ids { Some(only.clone()) } else { None };
    plan.change.relocations.push(Relocation { from: server.get_id(), to });
    let create_edit = if new_ids.is_empty() { Edit::Delete } else { Edit::Cut };
    create_edit(server.get_pointer())
}

/// Names the projects that no longer get the removed `server`, if that was a global entry.
fn add_losing_projects(plan: &mut ChangePlan, server: &Server) {
    let (current, name) = (&plan.current, server.get_name());
    if server.get_scope() == Scope::Global && server.is_enabled() {
        let files = current.files.iter().filter(|file| current.find_server(file.id, name, true).is_none());
        let projects: Vec<_> = files.filter_map(|file| format_project_path(current, file)).collect();
        if !projects.is_empty() {
            let message = format!("{name} will no longer be in {}.", format_list(&projects));
            plan.change.add_side_effect(SideEffectKind::Transfer, message);
        }
    }
}
