//! The list of known projects with their counts, and the directories in which projects are searched.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use mcpdesk_core::config::create_sort_key;
use mcpdesk_core::filesystem::FileError;
use mcpdesk_core::{ErrorView, FileId, Redacted, Result, projects};
use serde::Serialize;
use ts_rs::TS;

use super::projects::ProjectView;
use crate::error::AppError;
use crate::machine::{CheckedProject, ProjectOrigin, ScanState, ScannedProject};
use crate::snapshot::ProjectSelection;
use crate::state::AppState;

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ProjectList {
    pub projects: Vec<ProjectRow>,
    pub code_workspaces: Vec<ProjectView>,
    pub search_directories: Vec<ProjectView>,
    /// Whether `projects` may still grow.
    pub is_searching: bool,
    /// The reasons why `projects` may be incomplete.
    pub errors: Vec<ErrorView>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ProjectRow {
    pub id: usize,
    /// The directory's name, followed by its parent directories if another project has that name.
    pub name: Redacted,
    pub path: Redacted,
    pub origin: ProjectOrigin,
    pub file_id: Option<FileId>,
    pub status: ProjectStatus,
    /// Whether All projects, or the open `.code-workspace`, covers the project.
    pub is_selected: bool,
    /// Whether a change to its file appears only on window focus or on request.
    pub is_unwatched: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ProjectStatus {
    Pending,
    Missing,
    TimedOut,
    /// The directory or its file is unreadable, or the file does not parse.
    Failed {
        error: ErrorView,
    },
    Checked {
        server_count: usize,
        problem_count: usize,
        plaintext_secret_count: usize,
    },
}

impl AppState {
    /// Returns the results of the scan so far.
    pub fn list_projects(&self) -> ProjectList {
        let (snapshot, result) = (self.get_snapshot(), self.scanner.get_result());
        let (directories, selection) = (&snapshot.workspace.user.directories, &snapshot.selection);
        let is_outdated = |check: &CheckedProject| check.is_partial && !snapshot.get_lint_options().portable;
        let is_in_code_workspace =
            |root: &Path| *selection != ProjectSelection::All && selection.includes(root);
        // Cursor never forgets a deleted directory, so only a directory that the user chose is listed as missing.
        let is_listed = |it: &&ScannedProject| {
            !matches!(it.state, ScanState::Missing)
                || it.origin == ProjectOrigin::Recent
                || is_in_code_workspace(&it.root)
        };
        let mut scanned: Vec<_> = result.projects.iter().filter(is_listed).collect();
        // Opened projects stay in the order of their last use.
        scanned.sort_by_cached_key(|it| {
            let is_opened = matches!(it.origin, ProjectOrigin::Recent | ProjectOrigin::Cursor);
            (it.origin, (!is_opened).then(|| create_sort_key(&it.root.to_string_lossy())))
        });
        let names = assign_unique_names(&Vec::from_iter(scanned.iter().map(|it| &*it.root)));
        let to_error_view = |error: &_| ErrorView::with_tilde_paths(error, directories);
        let build_row = |(project, name): (&ScannedProject, String)| {
            let file = project.get_check().and_then(|it| it.file.as_ref());
            let status = match (&project.state, file.and_then(|it| it.require_document().err())) {
                (ScanState::Pending, _) => ProjectStatus::Pending,
                (ScanState::Missing, _) => ProjectStatus::Missing,
                (ScanState::Unavailable(error), _) => match error.downcast_ref() {
                    Some(FileError::TimedOut { .. }) => ProjectStatus::TimedOut,
                    _ => ProjectStatus::Failed { error: to_error_view(error) },
                },
                (ScanState::Checked(_), Some(error)) => {
                    ProjectStatus::Failed { error: to_error_view(&error) }
                }
                (ScanState::Checked(check), None) => ProjectStatus::Checked {
                    server_count: check.server_count,
                    problem_count: check.counts.error + check.counts.warning,
                    plaintext_secret_count: check.plaintext_secrets.len(),
                },
            };
            let ProjectView { id, path, .. } = self.build_project_view(directories, &project.root);
            ProjectRow {
                id,
                name: Redacted::from_message(name),
                path,
                origin: project.origin,
                file_id: file.map(|it| it.id),
                status,
                is_selected: selection.includes(&project.root),
                is_unwatched: project.is_unwatched,
            }
        };
        let build_views =
            |paths: &[PathBuf]| paths.iter().map(|it| self.build_project_view(directories, it)).collect();
        ProjectList {
            projects: scanned.into_iter().zip(names).map(build_row).collect(),
            code_workspaces: build_views(&result.code_workspaces),
            search_directories: build_views(&projects::list_added_directories(directories)),
            is_searching: result.is_searching
                || result.selection.as_ref() != Some(selection)
                || result.iter_checks(selection).any(is_outdated),
            errors: match selection {
                ProjectSelection::CodeWorkspace { .. } => Vec::new(),
                _ => result.errors.iter().map(to_error_view).collect(),
            },
        }
    }

    /// Starts a search for projects, and a check of each, in the background.
    pub fn scan_projects(&self) {
        self.scanner.start_scan(self.get_directories(), false);
    }

    pub fn add_search_directory(&self, directory: &Path) -> Result<()> {
        projects::add_directory(&self.get_directories(), directory)?;
        self.scanner.start_scan(self.get_directories(), true);
        Ok(())
    }

    pub fn remove_search_directory(&self, id: usize) -> Result<()> {
        let directory = self.projects.get(id).ok_or(AppError::UnknownProject { id })?;
        projects::remove_directory(&self.get_directories(), &directory)?;
        self.scanner.start_scan(self.get_directories(), true);
        Ok(())
    }
}

/// Returns the name of each of `roots`. An ambiguous name is followed by the nearest ancestor that tells it
/// apart, or else by its whole parent path.
fn assign_unique_names(roots: &[&Path]) -> Vec<String> {
    let components: Vec<Vec<Component>> =
        roots.iter().map(|root| root.components().rev().collect()).collect();
    let mut counts = HashMap::<_, usize>::new();
    for parts in &components {
        parts
            .iter()
            .enumerate()
            .for_each(|(depth, part)| *counts.entry((parts[0], depth, *part)).or_default() += 1);
    }
    let format_name = |(root, parts): (&&Path, &Vec<Component>)| {
        let name = root.file_name().unwrap_or(root.as_os_str()).display();
        match parts.iter().enumerate().find(|(depth, part)| counts[&(parts[0], *depth, **part)] == 1) {
            Some((0, _)) => name.to_string(),
            Some((_, ancestor)) => format!("{name} ({})", ancestor.as_os_str().display()),
            None => format!("{name} ({})", root.parent().unwrap_or(root).display()),
        }
    };
    roots.iter().zip(&components).map(format_name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_names_get_distinguishing_ancestor() {
        let roots = ["/code/blog", "/code/shop/apps/api", "/code/bank/apps/api"].map(Path::new);
        assert_eq!(assign_unique_names(&roots), ["blog", "api (shop)", "api (bank)"]);
    }
}
