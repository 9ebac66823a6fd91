//! The operations of a workspace that has the files of several projects.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::workspace::{has_symlink, is_linked};
use super::{ConfigFile, Workspace};
use crate::task_pool::{TASK_TIMEOUT, map_with_timeout};
use crate::{Project, Scope};

impl Workspace {
    /// Also loads the file of each of `projects`, in parallel. A file that times out is unreadable. The open
    /// project is unchanged.
    pub fn with_projects(self, projects: impl IntoIterator<Item = Project>) -> Self {
        let loaded: HashSet<_> = self.iter_projects().collect();
        let projects: Vec<_> = projects.into_iter().filter(|it| !loaded.contains(it)).collect();
        let global_path = self.user.directories.get_global_config_path();
        let global_has_symlink = has_symlink(&global_path);
        let files = map_with_timeout(projects.clone(), TASK_TIMEOUT, move |project| {
            (!is_linked(&project.get_config_path(), &global_path, global_has_symlink))
                .then(|| ConfigFile::load_project(project.clone()))
        });
        let files = projects.into_iter().zip(files).filter_map(|(project, file)| {
            file.unwrap_or_else(|| Some(ConfigFile::from_project_timeout(project)))
        });
        self.with_project_files(files.map(Arc::new))
    }

    /// Adds those of the loaded project `files` that the workspace does not have.
    pub fn with_project_files(mut self, files: impl IntoIterator<Item = Arc<ConfigFile>>) -> Self {
        let mut ids: HashSet<_> = self.files.iter().map(|file| file.id).collect();
        for file in files.into_iter().filter(|file| ids.insert(file.id)) {
            if let Some(project) = file.project.as_ref().filter(|_| file.is_accessible()) {
                self.user.discover_env_files(&project.root);
            }
            self.files.push(file);
        }
        self
    }

    /// Omits the files whose path may block on access.
    pub fn iter_accessible_files(&self) -> impl Iterator<Item = &ConfigFile> {
        self.files.iter().map(|file| &**file).filter(|file| file.is_accessible())
    }

    /// Returns the roots of the projects of `iter_accessible_files`.
    pub fn list_accessible_roots(&self) -> BTreeSet<&Path> {
        self.iter_accessible_files().filter_map(|file| Some(&*file.project.as_ref()?.root)).collect()
    }

    /// Returns the workspace that Cursor sees in `project`: the global file and that project's, as loaded.
    pub fn select_project(&self, project: &Project) -> Self {
        let global_file =
            self.find_scope_file(Scope::Global).map(|it| it.with_project(Some(project.clone())));
        let files = global_file.map(Arc::new).into_iter().chain(self.find_project_file(project).cloned());
        self.with_files(Some(project.clone()), files.collect())
    }

    /// Returns the same files without an open project, so that no project's entry overrides a global one.
    pub fn close_project(&self) -> Self {
        let files = self.files.iter().map(|file| match file.get_scope() {
            Scope::Global => file.with_project(None).into(),
            Scope::Project => file.clone(),
        });
        self.with_files(None, files.collect())
    }
}
