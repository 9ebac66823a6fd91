//! Copies, moves and promotes server entries between the config files of any projects.

use std::path::{Path, PathBuf};

use super::error::OperationError;
pub use crate::change::{
    CopyState, TransferOptions, compare_all_copies, compare_copies, find_promotion_source, promote_servers,
    transfer_servers,
};
use crate::{FileId, Project, Result, Scope, Workspace};

/// Returns `workspace` with the projects in `directories` loaded, and the ids of their config files.
pub fn load_target_projects(
    workspace: &Workspace,
    directories: &[PathBuf],
) -> Result<(Workspace, Vec<FileId>)> {
    let to_error = |path: &Path| OperationError::TargetIsGlobal { path: path.into() };
    let mut projects = Vec::new();
    for path in directories {
        projects.push(Project::open(&workspace.user.directories, path)?.ok_or_else(|| to_error(path))?);
    }
    let workspace = workspace.clone().with_projects(projects.clone());
    let mut file_ids = Vec::new();
    for project in &projects {
        file_ids.push(workspace.find_project_file(project).ok_or_else(|| to_error(&project.root))?.id);
    }
    Ok((workspace, file_ids))
}

/// Returns the ids of the loaded project files that are not in `excluded`.
pub fn list_project_file_ids(workspace: &Workspace, excluded: &[FileId]) -> Vec<FileId> {
    let file_ids = workspace.files.iter().map(|file| file.id);
    file_ids.filter(|id| id.get_scope() == Scope::Project && !excluded.contains(id)).collect()
}
