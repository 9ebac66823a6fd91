//! Resolves the paths of a check to config files, each in the workspace in which Cursor would load it.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::error::OperationError;
use crate::config::{ConfigFile, get_policy_path};
use crate::{Error, FileId, Project, Result, Scope, Workspace, cursor, filesystem, projects};

/// Config files to check, with the workspace in which Cursor would load them.
pub struct CheckTarget {
    pub workspace: Workspace,
    pub file_ids: Vec<FileId>,
}

#[derive(Default)]
pub struct CheckTargets {
    pub targets: Vec<CheckTarget>,
    /// The requested directories that contain no config file.
    pub empty_directories: Vec<PathBuf>,
    /// One error per subdirectory that could not be searched.
    pub search_errors: Vec<Error>,
}

/// Resolves `paths` or, if that is empty, selects the files of `workspace` in `scope`. A directory stands for
/// every `.cursor/mcp.json` below it.
pub fn resolve_targets(
    workspace: &Workspace,
    paths: &[PathBuf],
    scope: Option<Scope>,
) -> Result<CheckTargets> {
    let mut resolved = CheckTargets::default();
    if paths.is_empty() {
        let file_ids = match scope {
            Some(scope) if !workspace.has_other_projects() => vec![workspace.resolve_scope(scope)?],
            _ => workspace.files.iter().map(|file| file.id).filter(|id| is_in_scope(*id, scope)).collect(),
        };
        resolved.targets.push(CheckTarget { workspace: workspace.clone(), file_ids });
        return Ok(resolved);
    }
    // A directory in the place of a config file is a finding of that file.
    let (directories, files): (Vec<_>, Vec<_>) =
        paths.iter().partition(|path| !path.ends_with(cursor::CONFIG_FILE_NAME) && path.is_dir());
    let mut seen_paths = HashSet::new();
    if !directories.is_empty() {
        let target = resolved.search_directories(workspace, &directories, scope)?;
        if !files.is_empty() {
            let searched = target.workspace.files.iter().filter(|file| target.file_ids.contains(&file.id));
            seen_paths.extend(searched.filter_map(|file| filesystem::resolve_symlinks(&file.path).ok()));
        }
        resolved.targets.push(target);
    }
    let mut follows_open_file = false;
    for path in files {
        // A policy file stands for the config file that it governs, which need not exist yet.
        let config_path =
            std::path::absolute(path).map_or_default(|it| it.with_file_name(cursor::CONFIG_FILE_NAME));
        let is_policy = get_policy_path(&config_path).is_some_and(|it| it.file_name() == path.file_name())
            && path.symlink_metadata().is_ok();
        let path = if is_policy { &config_path } else { path };
        let real_path = filesystem::resolve_symlinks(path)?;
        let is_same_file = |path: &Path| filesystem::resolve_symlinks(path).is_ok_and(|it| it == real_path);
        let open_file = workspace.files.iter().find(|file| is_same_file(&file.path));
        if !seen_paths.insert(real_path) {
            continue;
        }
        let (file_workspace, file_id) = match open_file {
            Some(file) => (workspace.clone(), file.id),
            None => {
                let file = load_file(workspace, path, scope.unwrap_or(Scope::Project))?;
                let (mut user, file_id) = (workspace.user.clone(), file.id);
                file.project.iter().for_each(|project| user.discover_env_files(&project.root));
                (Workspace::from_file(user, file), file_id)
            }
        };
        if !is_policy && !file_workspace.get_file(file_id)?.exists() {
            return Err(OperationError::FileNotFound { path: path.clone() }.into());
        }
        match resolved.targets.last_mut().filter(|_| follows_open_file && open_file.is_some()) {
            Some(target) => target.file_ids.push(file_id),
            None => resolved.targets.push(CheckTarget { workspace: file_workspace, file_ids: vec![file_id] }),
        }
        follows_open_file = open_file.is_some();
    }
    Ok(resolved)
}

impl CheckTargets {
    /// Returns one target for all of `paths`, so that their fixes are one change.
    fn search_directories(
        &mut self,
        workspace: &Workspace,
        paths: &[&PathBuf],
        scope: Option<Scope>,
    ) -> Result<CheckTarget> {
        let directories = &workspace.user.directories;
        let canonicalize =
            |path: &Path| dunce::canonicalize(path).map_err(|it| Error::io("search", path, &it));
        let mut roots = Vec::new();
        for &path in paths {
            let directory = canonicalize(path)?;
            let found = match directory.parent().filter(|_| directory.ends_with(cursor::CURSOR_DIRECTORY)) {
                Some(root) => Vec::from_iter(projects::has_config_file(root).then(|| root.into())),
                None => {
                    let start_directories = std::slice::from_ref(&directory);
                    let discovery = projects::discover_projects(directories, start_directories, |_| {
                        ControlFlow::Continue(())
                    });
                    for (failed_directory, error) in discovery.failures {
                        if failed_directory == directory {
                            return Err(error);
                        }
                        self.search_errors.push(error);
                    }
                    discovery.roots
                }
            };
            if found.is_empty() {
                self.empty_directories.push(path.clone());
            }
            roots.extend(found);
        }
        let home = canonicalize(&directories.home).ok();
        let projects = roots.iter().filter(|root| Some(*root) != home.as_ref());
        let workspace = workspace.clone().with_projects(projects.map(|root| Project { root: root.clone() }));
        let project_files = workspace.files.iter().filter(|file| file.get_scope() == Scope::Project);
        let ids_by_root: HashMap<_, _> =
            project_files.filter_map(|file| Some((&file.project.as_ref()?.root, file.id))).collect();
        // A root without its own file is the home directory, or links to the global file.
        let global_id = workspace.resolve_scope(Scope::Global)?;
        let mut seen_ids = HashSet::new();
        let file_ids = roots.iter().map(|root| ids_by_root.get(root).copied().unwrap_or(global_id));
        let file_ids = file_ids.filter(|id| is_in_scope(*id, scope) && seen_ids.insert(*id)).collect();
        Ok(CheckTarget { workspace, file_ids })
    }
}

fn is_in_scope(file_id: FileId, scope: Option<Scope>) -> bool {
    scope.is_none_or(|scope| scope == file_id.get_scope())
}

/// Loads the config file at `path`. A file in a `.cursor` directory belongs to the enclosing project; any
/// other file belongs to the project of `workspace`.
fn load_file(workspace: &Workspace, path: &Path, scope: Scope) -> Result<ConfigFile> {
    let path = std::path::absolute(path).map_err(|cause| Error::io("find", path, &cause))?;
    let cursor_directory = path.parent().filter(|it| it.ends_with(cursor::CURSOR_DIRECTORY) && it.is_dir());
    let project = match cursor_directory.and_then(Path::parent) {
        Some(root) => Project::open(&workspace.user.directories, root)?,
        None => workspace.project.clone(),
    };
    Ok(ConfigFile::load(scope, path, project))
}
