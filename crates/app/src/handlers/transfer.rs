//! The project list of the dialog that copies, moves or promotes a server.

use std::path::Path;

use mcpdesk_core::config::{ServerId, create_sort_key};
use mcpdesk_core::ops::servers;
use mcpdesk_core::ops::transfer::{self, CopyState};
use mcpdesk_core::{FileId, Redacted, Result, Scope};
use serde::Serialize;
use ts_rs::TS;

use crate::state::AppState;

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct TransferTarget {
    pub file_id: FileId,
    pub name: Redacted,
    pub path: Redacted,
    pub state: CopyState,
}

impl AppState {
    /// Returns every known project, with what it has under the names of `ids`.
    pub fn list_transfer_targets(&self, ids: &[ServerId]) -> Result<Vec<TransferTarget>> {
        let workspace = self.load_machine_workspace();
        let states = transfer::compare_all_copies(&workspace, &servers::get_servers(&workspace, ids)?);
        let files = workspace.files.iter().filter(|file| file.get_scope() == Scope::Project);
        let targets = files.filter_map(|file| {
            let root = file.project.as_ref()?.root.as_path();
            Some(TransferTarget {
                file_id: file.id,
                name: Redacted::from_path(root.file_name().map_or(root, Path::new)),
                path: Redacted::from_message(workspace.user.directories.format_tilde_path(root)),
                state: *states.get(&file.id)?,
            })
        });
        let mut targets: Vec<_> = targets.collect();
        // The open project, which precedes the others in the workspace, stays first.
        let first_index = usize::from(workspace.find_scope_file(Scope::Project).is_some());
        targets[first_index..].sort_by_cached_key(|target| create_sort_key(&target.path));
        Ok(targets)
    }
}
