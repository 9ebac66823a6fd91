//! The persistent list of recently opened projects and added directories.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::code_workspace::{is_code_workspace, read_code_workspace};
use super::error::ProjectError;
use crate::filesystem::native_paths;
use crate::filesystem::state_file::StateFile;
use crate::{Directories, Error, Project, Result, filesystem};

const MAX_RECENT_PROJECT_COUNT: usize = 12;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ProjectList {
    last: Option<PathBuf>,
    /// Whether All projects was opened after `last`.
    #[serde(default, rename = "allProjects", skip_serializing_if = "std::ops::Not::not")]
    all_projects: bool,
    pub recent: Vec<PathBuf>,
    /// The canonical paths of the directories and workspace files that the user added, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "native_paths")]
    pub directories: Vec<PathBuf>,
}

/// What the window displays, and restores after a restart.
#[derive(PartialEq)]
pub enum OpenLocation {
    AllProjects,
    /// The path of a project or workspace file, or `None` for the global file alone.
    Path(Option<PathBuf>),
}

impl ProjectList {
    fn get_last_location(&self) -> OpenLocation {
        if self.all_projects { OpenLocation::AllProjects } else { OpenLocation::Path(self.last.clone()) }
    }

    /// Returns the added directories without the workspace files.
    pub fn list_start_directories(&self) -> Vec<PathBuf> {
        self.directories.iter().filter(|it| !is_code_workspace(it)).cloned().collect()
    }
}

impl StateFile for ProjectList {
    const FILE: &str = "projects.json";
}

pub fn list_recent_projects(directories: &Directories) -> Vec<PathBuf> {
    load_project_list(directories).recent
}

pub fn list_added_directories(directories: &Directories) -> Vec<PathBuf> {
    load_project_list(directories).directories
}

/// Adds a directory or a workspace file. The next scan finds its projects.
pub fn add_directory(directories: &Directories, path: &Path) -> Result<()> {
    let path = resolve_added_path(path)?;
    ProjectList::update(directories, |list| {
        if let Err(index) = list.directories.binary_search(&path) {
            list.directories.insert(index, path);
        }
    })
}

/// Removes an added directory or a recent project, which need not exist.
pub fn remove_directory(directories: &Directories, path: &Path) -> Result<()> {
    let path = resolve_listed_path(directories, path)?;
    ProjectList::update(directories, |list| {
        list.directories.retain(|it| *it != path);
        list.recent.retain(|it| *it != path);
        list.last.take_if(|it| *it == path);
    })
}

/// Returns the path that `add_directory` would store.
pub fn resolve_added_path(path: &Path) -> Result<PathBuf> {
    let reject_network_path = |path: &Path| match filesystem::is_network_path(path) {
        true => Err(ProjectError::NetworkDirectory { path: path.into() }),
        false => Ok(()),
    };
    reject_network_path(path)?;
    let real_path = dunce::canonicalize(path).map_err(|cause| Error::io("add", path, &cause))?;
    reject_network_path(&real_path)?;
    if is_code_workspace(&real_path) {
        read_code_workspace(&real_path)?;
    } else if !real_path.is_dir() {
        return Err(ProjectError::NotDirectory { path: real_path }.into());
    }
    Ok(real_path)
}

/// Returns the stored path that `remove_directory` would remove.
pub fn resolve_listed_path(directories: &Directories, path: &Path) -> Result<PathBuf> {
    let list = ProjectList::load(directories)?;
    let is_listed = |path: &PathBuf| list.directories.contains(path) || list.recent.contains(path);
    // The literal path comes first, so that a directory on an unresponsive mount can be removed.
    if let Some(path) = std::path::absolute(path).ok().filter(is_listed) {
        return Ok(path);
    }
    let path = dunce::canonicalize(path).or_else(|_| filesystem::resolve_symlinks(path))?;
    if is_listed(&path) {
        return Ok(path);
    }
    let added_ancestor = list.directories.iter().find(|it| path.starts_with(it)).cloned();
    Err(ProjectError::NotAdded { path, added_ancestor }.into())
}

/// Returns the last open project, if it still exists.
pub fn find_last_project(directories: &Directories) -> Option<Project> {
    Project::open(directories, &load_project_list(directories).last?).ok().flatten()
}

/// Returns the workspace file that was open last, if no project was opened since.
pub fn find_last_code_workspace(directories: &Directories) -> Option<PathBuf> {
    load_project_list(directories).last.filter(|path| is_code_workspace(path))
}

pub fn was_all_projects_open(directories: &Directories) -> bool {
    load_project_list(directories).all_projects
}

/// `get_location` is called again under the file lock, so that concurrent calls record the latest location.
pub fn record_open_project(directories: &Directories, get_location: impl Fn() -> OpenLocation) -> Result<()> {
    if load_project_list(directories).get_last_location() == get_location() {
        return Ok(());
    }
    ProjectList::update(directories, |projects| {
        let location = get_location();
        projects.all_projects = location == OpenLocation::AllProjects;
        let OpenLocation::Path(path) = location else { return };
        projects.last = path;
        projects.recent.retain(|directory| Some(directory) != projects.last.as_ref());
        projects.recent.splice(0..0, projects.last.clone());
        projects.recent.truncate(MAX_RECENT_PROJECT_COUNT);
    })
}

fn load_project_list(directories: &Directories) -> ProjectList {
    ProjectList::load(directories)
        .inspect_err(|error| tracing::warn!("Cannot load the list of recent projects: {error}"))
        .unwrap_or_default()
}
