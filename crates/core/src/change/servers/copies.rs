//! Compares an entry with the entries of the same name in the other config files.

use std::collections::HashMap;

use serde::Serialize;
use ts_rs::TS;

use crate::config::{ConfigFile, Server};
use crate::secrets::launcher;
use crate::{FileId, Workspace, presentation};

/// What a config file has under the name of a given entry.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum CopyState {
    /// The given entry itself.
    Source,
    Absent,
    /// An entry that gives its server the same values, and has the same enabled state.
    Identical,
    Different,
    /// An entry that is identical except for a stored secret whose value is unavailable.
    Uncompared,
    /// The file is unreadable or does not parse.
    Unknown,
}

/// Returns the state of `server` in every file of `workspace`. Stored secrets are compared by value.
pub fn compare_copies(workspace: &Workspace, server: &Server) -> HashMap<FileId, CopyState> {
    let find_copy = |file: &ConfigFile, on| workspace.find_server(file.id, server.get_name(), on);
    let (mut states, mut copies) = (HashMap::new(), Vec::new());
    for file in &workspace.files {
        let copy = find_copy(file, server.is_enabled());
        let state = match copy {
            _ if file.id == server.get_file_id() => CopyState::Source,
            _ if file.as_document().is_none() => CopyState::Unknown,
            None if find_copy(file, !server.is_enabled()).is_none() => CopyState::Absent,
            _ => CopyState::Different,
        };
        copies.extend(copy.filter(|_| state == CopyState::Different));
        states.insert(file.id, state);
    }
    let entry = launcher::unwrap_launcher(server.get_entry());
    let entries: Vec<_> =
        copies.iter().map(|it| (it.get_file_id(), launcher::unwrap_launcher(it.get_entry()))).collect();
    let pairs: Vec<_> =
        entries.iter().map(|(file_id, other)| [(server.get_file_id(), &entry), (*file_id, other)]).collect();
    for ((file_id, _), comparison) in entries.iter().zip(presentation::compare_entries(workspace, &pairs)) {
        if comparison.unequal_fields.is_empty() {
            states.insert(*file_id, CopyState::Identical);
        } else if comparison.is_inconclusive() {
            states.insert(*file_id, CopyState::Uncompared);
        }
    }
    states
}

/// Like `compare_copies`, for the transfer of all `servers` together. A state that prevents the transfer takes
/// precedence, and a file is `Identical` only if it has every entry.
pub fn compare_all_copies(workspace: &Workspace, servers: &[Server]) -> HashMap<FileId, CopyState> {
    use CopyState::*;
    let get_rank = |state: &CopyState| {
        [Identical, Absent, Uncompared, Different, Unknown, Source].iter().position(|it| it == state)
    };
    let mut states = HashMap::new();
    for (file_id, state) in servers.iter().flat_map(|server| compare_copies(workspace, server)) {
        let combined = states.entry(file_id).or_insert(state);
        *combined = std::cmp::max_by_key(*combined, state, get_rank);
    }
    states
}

/// Returns the short paths of the projects whose file has the state `expected` in `states`.
pub(super) fn list_project_paths(
    workspace: &Workspace,
    states: &HashMap<FileId, CopyState>,
    expected: CopyState,
) -> Vec<String> {
    let files = workspace.files.iter().filter(|file| states.get(&file.id) == Some(&expected));
    files.filter_map(|file| format_project_path(workspace, file)).collect()
}

/// Returns `None` for the global file.
pub(super) fn format_project_path(workspace: &Workspace, file: &ConfigFile) -> Option<String> {
    let project = file.project.as_ref().filter(|_| file.get_scope() == crate::Scope::Project)?;
    Some(workspace.user.directories.format_tilde_path(&project.root))
}
