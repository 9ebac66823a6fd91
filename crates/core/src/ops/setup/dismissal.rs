//! Remembers the checklist items that the user dismissed, so that only a new item prompts again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::checklist::{Checklist, SetupId};
use crate::filesystem::state_file::StateFile;
use crate::{Result, Scope, Workspace};

#[derive(Default, Serialize, Deserialize)]
struct DismissedItems {
    /// By project directory, or by the home directory for the items of global servers.
    dismissed: BTreeMap<String, BTreeSet<SetupId>>,
}

impl StateFile for DismissedItems {
    const FILE: &str = "setup.json";
}

pub fn dismiss_checklist(workspace: &Workspace, checklist: &Checklist) -> Result<()> {
    DismissedItems::update(&workspace.user.directories, |state| {
        for (directory, id) in list_items(workspace, checklist) {
            state.dismissed.entry(directory).or_default().insert(id.clone());
        }
    })
}

pub fn has_undismissed_items(workspace: &Workspace, checklist: &Checklist) -> bool {
    let state = DismissedItems::load(&workspace.user.directories)
        .inspect_err(|error| tracing::warn!("Cannot load the dismissed set-up items: {error}"))
        .unwrap_or_default();
    list_items(workspace, checklist)
        .any(|(directory, id)| state.dismissed.get(&directory).is_none_or(|it| !it.contains(id)))
}

/// Pairs each item with its key in `DismissedItems::dismissed`.
fn list_items<'a>(
    workspace: &'a Workspace,
    checklist: &'a Checklist,
) -> impl Iterator<Item = (String, &'a SetupId)> {
    let inputs = checklist.inputs.iter().map(|it| (&it.id, &it.servers));
    let items = inputs.chain(checklist.steps.iter().map(|it| (&it.id, &it.servers)));
    items.map(|(id, servers)| {
        let is_in_project = servers.iter().any(|it| it.file_id.get_scope() == Scope::Project);
        let project = workspace.project.as_ref().filter(|_| is_in_project);
        (project.map_or(&workspace.user.directories.home, |it| &it.root).to_string_lossy().into(), id)
    })
}
