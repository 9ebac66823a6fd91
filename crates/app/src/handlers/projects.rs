//! Opens one project, all projects, or the projects of a `.code-workspace`.

use std::path::{Path, PathBuf};

use mcpdesk_core::config::ServerId;
use mcpdesk_core::{Directories, FileId, Project, Redacted, Result, Scope, cursor, projects};
use serde::Serialize;
use ts_rs::TS;

use crate::error::AppError;
use crate::snapshot::ProjectSelection;
use crate::state::AppState;

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct ProjectView {
    pub id: usize,
    pub name: Redacted,
    pub path: Redacted,
}

impl AppState {
    /// Opens the project or `.code-workspace` `id`. `None` closes the project, so that only the global file is
    /// loaded.
    pub fn open_project(&self, id: Option<usize>) -> Result<()> {
        let Some(id) = id else {
            self.switch_project(None);
            return Ok(());
        };
        self.open_project_directory(&self.projects.get(id).ok_or(AppError::UnknownProject { id })?)
    }

    pub fn open_all_projects(&self) {
        self.switch_selection(ProjectSelection::All, None);
        // The project menu starts a scan when it opens.
        if !self.scanner.has_started() {
            self.scan_projects();
        }
    }

    /// Opens the project of the file `file_id`, or closes the project if that is the global file. Retains the
    /// selection if it includes that project.
    pub fn open_file_project(&self, file_id: FileId) -> Result<()> {
        let project = match file_id.get_scope() {
            Scope::Global => None,
            Scope::Project => self.load_file_workspace(file_id)?.project,
        };
        let selection = self.get_snapshot().selection.clone();
        let is_included = project.as_ref().is_none_or(|it| selection.includes(&it.root));
        self.switch_selection(if is_included { selection } else { ProjectSelection::Single }, project);
        Ok(())
    }

    /// `directory` may also be the project's `.cursor` directory, a file in it, or a `.code-workspace`.
    pub fn open_project_directory(&self, directory: &Path) -> Result<()> {
        if projects::is_code_workspace(directory) {
            self.switch_selection(ProjectSelection::read_code_workspace(directory)?, None);
            self.scan_projects();
            return Ok(());
        }
        let cursor_directory =
            directory.ancestors().take(2).find(|it| it.ends_with(cursor::CURSOR_DIRECTORY));
        let directory = cursor_directory.and_then(Path::parent).unwrap_or(directory);
        self.switch_project(Project::open(&self.get_directories(), directory)?);
        Ok(())
    }

    /// Returns the initial directory for file dialogs: the project directory, or else the home directory.
    pub fn get_dialog_directory(&self) -> PathBuf {
        self.get_project().map_or_else(|| self.get_directories().home.clone(), |project| project.root)
    }

    pub(super) fn build_project_view(&self, directories: &Directories, path: &Path) -> ProjectView {
        let name = if projects::is_code_workspace(path) { path.file_stem() } else { path.file_name() };
        ProjectView {
            id: self.projects.intern(path.into()),
            name: Redacted::from_path(name.map_or(path, Path::new)),
            path: Redacted::from_message(directories.format_tilde_path(path)),
        }
    }
}

/// Returns the file whose workspace contains all of `servers`, which belong to at most one project.
pub(super) fn find_project_file_id(servers: &[ServerId]) -> Option<FileId> {
    servers.iter().map(|it| it.file_id).max_by_key(|file_id| file_id.get_scope() == Scope::Project)
}
