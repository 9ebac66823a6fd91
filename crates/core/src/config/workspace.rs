use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{
    ConfigError, ConfigFile, FileContent, Server, ServerId, ServerState, UserContext, create_sort_key,
    get_section_key,
};
use crate::cursor::{LaunchResolver, ProgramCache};
use crate::filesystem::git::GitStatus;
use crate::jsonc::{Member, Node};
use crate::secrets::{redact, redacted_id};
use crate::task_pool::{TASK_TIMEOUT, map_with_timeout};
use crate::{Directories, Error, FileId, Project, Redacted, Result, Scope, filesystem};

/// A set of config files, evaluated in the context of one project. Cheap to clone, so that a change can be
/// previewed on a copy.
#[derive(Clone)]
pub struct Workspace {
    pub user: UserContext,
    /// The open project: the one that `Scope::Project` denotes, and in which the global file is evaluated.
    pub project: Option<Project>,
    /// The global file, the file of `project`, and then the files that `with_projects` added.
    pub files: Vec<Arc<ConfigFile>>,
    /// Cached git status of paths that are not in `files`.
    git_status_cache: Arc<Mutex<HashMap<PathBuf, Arc<OnceLock<GitStatus>>>>>,
    /// Set only for the duration of a check of several projects, because programs are installed unobserved.
    pub(crate) program_cache: Option<Arc<ProgramCache>>,
}

impl Workspace {
    /// Loads the global file and the file of `project`.
    pub fn load(user: UserContext, project: Option<Project>) -> Self {
        let files = list_config_paths(&user.directories, project.as_ref())
            .map(|(scope, path)| ConfigFile::load(scope, path, project.clone()).into())
            .collect();
        let mut workspace =
            Self { user, project, files, git_status_cache: Arc::default(), program_cache: None };
        workspace.discover_env_files();
        workspace
    }

    /// Returns a workspace with only `file`, in the project of that file.
    pub fn from_file(user: UserContext, file: ConfigFile) -> Self {
        Self {
            user,
            project: file.project.clone(),
            files: vec![file.into()],
            git_status_cache: Arc::default(),
            program_cache: None,
        }
    }

    /// Returns a workspace of `files` that shares the user state and the caches.
    pub(super) fn with_files(&self, project: Option<Project>, files: Vec<Arc<ConfigFile>>) -> Self {
        let (git_status_cache, program_cache) = (self.git_status_cache.clone(), self.program_cache.clone());
        Self { user: self.user.clone(), project, files, git_status_cache, program_cache }
    }

    /// Whether the file of any project other than the open one is loaded.
    pub fn has_other_projects(&self) -> bool {
        self.files.last().is_some_and(|file| file.project != self.project)
    }

    /// Returns a workspace reloaded from disk.
    pub fn reload(&self) -> Self {
        let open_files =
            list_config_paths(&self.user.directories, self.project.as_ref()).map(|(scope, path)| {
                let load = || ConfigFile::load(scope, path, self.project.clone());
                self.find_scope_file(scope).map_or_else(load, |file| file.reload())
            });
        let other_files = Vec::from_iter(self.files.iter().filter(|it| it.project != self.project).cloned());
        let reloaded = map_with_timeout(other_files.clone(), TASK_TIMEOUT, |file| file.reload());
        let other_files = other_files.iter().zip(reloaded).filter_map(|(file, reloaded)| {
            reloaded.or_else(|| file.project.clone().map(ConfigFile::from_project_timeout))
        });
        let mut workspace = Self {
            user: self.user.reload(),
            project: self.project.clone(),
            files: open_files.chain(other_files).map(Arc::new).collect(),
            git_status_cache: Arc::default(),
            program_cache: None,
        };
        workspace.discover_env_files();
        workspace
    }

    /// Adds managed env files from a renamed or copied directory to the secret index.
    pub fn discover_env_files(&mut self) {
        // The directory of an unreadable file may block.
        let readable = self.iter_other_files().filter(|it| !matches!(it.content, FileContent::Unreadable(_)));
        let projects = self.project.iter().chain(readable.filter_map(|file| file.project.as_ref()));
        let roots = projects.map(|project| &project.root).chain([&self.user.directories.home]);
        for root in Vec::from_iter(roots.cloned()) {
            self.user.discover_env_files(&root);
        }
    }

    /// Iterates over the open project, and then the other projects whose file is loaded.
    pub fn iter_projects(&self) -> impl Iterator<Item = &Project> {
        self.project.iter().chain(self.iter_other_files().filter_map(|file| file.project.as_ref()))
    }

    /// Formats `path` for display: relative to the open project, or with `~` for the home directory. Among
    /// several projects, no path is relative.
    pub fn format_short_path(&self, path: &Path) -> String {
        let base = self.project.as_ref().filter(|_| !self.has_other_projects());
        match base.and_then(|project| path.strip_prefix(&project.root).ok()) {
            Some(relative_path) if !relative_path.as_os_str().is_empty() => {
                relative_path.display().to_string()
            }
            _ => self.user.directories.format_tilde_path(path),
        }
    }

    /// Like `format_short_path`, but among several projects omits the `.cursor/mcp.json` that all of them share.
    pub fn format_location(&self, file: &ConfigFile) -> String {
        match &file.project {
            Some(project) if file.get_scope() == Scope::Project && self.has_other_projects() => {
                self.user.directories.format_tilde_path(&project.root)
            }
            _ => self.format_short_path(&file.path),
        }
    }

    /// Returns a copy in which `file` replaces the file with the same id.
    pub fn with_file(&self, file: impl Into<Arc<ConfigFile>>) -> Self {
        let (mut workspace, file): (_, Arc<ConfigFile>) = (self.clone(), file.into());
        workspace.files.iter_mut().filter(|old| old.id == file.id).for_each(|old| *old = file.clone());
        workspace
    }

    pub fn get_file(&self, id: FileId) -> Result<&ConfigFile> {
        Ok(self.find_file(id).ok_or(ConfigError::FileNotLoaded { scope: id.get_scope() })?)
    }

    pub fn get_shared_file(&self, id: FileId) -> Result<Arc<ConfigFile>> {
        Ok(self.find_file(id).ok_or(ConfigError::FileNotLoaded { scope: id.get_scope() })?.clone())
    }

    /// Returns the id of the config file for `scope`, or an error if `scope` has no file.
    pub fn resolve_scope(&self, scope: Scope) -> Result<FileId> {
        self.find_scope_file(scope).map(|file| file.id).ok_or_else(|| self.create_missing_file_error())
    }

    /// Returns the global file, or the file of the open project.
    pub fn find_scope_file(&self, scope: Scope) -> Option<&Arc<ConfigFile>> {
        self.files.iter().take(2).find(|file| file.get_scope() == scope && file.project == self.project)
    }

    pub fn find_project_file(&self, project: &Project) -> Option<&Arc<ConfigFile>> {
        let iter_files = || self.files.iter().filter(|file| file.get_scope() == Scope::Project);
        // Comparing bytes is much faster than comparing the components of paths with a common prefix.
        let has_same_bytes = |it: &Project| it.root.as_os_str() == project.root.as_os_str();
        (iter_files().find(|file| file.project.as_ref().is_some_and(has_same_bytes)))
            .or_else(|| iter_files().find(|file| file.project.as_ref() == Some(project)))
    }

    /// Returns the global file for a project file, and the file of the open project for the global file.
    pub fn find_counterpart_file(&self, id: FileId) -> Option<&Arc<ConfigFile>> {
        self.find_scope_file(id.get_scope().get_opposite())
    }

    /// Returns all servers sorted by name, each active entry before the entry that it overrides.
    pub fn list_servers(&self) -> Vec<Server<'_>> {
        let mut servers: Vec<_> = self.iter_servers().collect();
        servers.sort_by_cached_key(|it| {
            (create_sort_key(it.get_name()), it.get_name(), it.state, it.get_scope() == Scope::Global)
        });
        servers
    }

    pub fn iter_servers(&self) -> impl Iterator<Item = Server<'_>> {
        self.files.iter().flat_map(|file| self.iter_file_servers(file))
    }

    /// Iterates over the servers of `file` in source order, enabled before disabled.
    pub fn iter_file_servers<'a>(&'a self, file: &'a ConfigFile) -> impl Iterator<Item = Server<'a>> {
        [true, false].into_iter().flat_map(move |enabled| {
            let members = get_section(file, enabled).into_iter().flat_map(Node::members);
            members.filter_map(move |member| self.to_server(file, enabled, member))
        })
    }

    pub fn find_server(&self, file_id: FileId, name: &str, enabled: bool) -> Option<Server<'_>> {
        let file = self.find_file(file_id)?;
        self.to_server(file, enabled, get_section(file, enabled)?.as_object()?.get_member(name)?)
    }

    /// Calls `find_server` on the config file that `find_scope_file` returns for `scope`.
    pub fn find_scope_server(&self, scope: Scope, name: &str, enabled: bool) -> Option<Server<'_>> {
        self.find_server(self.find_scope_file(scope)?.id, name, enabled)
    }

    pub fn get_server(&self, id: &ServerId) -> Result<Server<'_>> {
        self.get_file(id.file_id)?.require_document()?;
        self.find_server_by_display_name(id.file_id, &id.name, id.on)
            .ok_or_else(|| self.create_not_found_error(&id.name, Some(id.file_id.get_scope())))
    }

    /// Returns the highest-precedence entry named `name`, restricted to `scope` if given. Prefers an entry
    /// whose state matches `enabled`.
    pub fn resolve_server_name(&self, name: &str, scope: Option<Scope>, enabled: bool) -> Result<Server<'_>> {
        if let Some(scope) = scope {
            self.resolve_scope(scope)?;
        }
        for enabled in [enabled, !enabled] {
            let scopes = [Scope::Project, Scope::Global]
                .into_iter()
                .filter(|it| scope.is_none_or(|scope| scope == *it));
            for file in scopes.filter_map(|scope| self.find_scope_file(scope)) {
                // Fail on an invalid file, because it may contain the highest-precedence entry.
                file.require_document()?;
                if let Some(server) = self.find_server_by_display_name(file.id, name, enabled) {
                    return Ok(server);
                }
            }
        }
        Err(self.create_not_found_error(name, scope))
    }

    /// Returns the entry with the same name as `server` in the other scope.
    pub fn find_server_in_other_scope(&self, server: &Server) -> Option<Server<'_>> {
        [true, false].into_iter().find_map(|enabled| {
            self.find_scope_server(server.get_scope().get_opposite(), server.get_name(), enabled)
        })
    }

    /// Returns a resolver for the project of the file `file_id`, or for the open project if that file is not
    /// loaded.
    pub fn create_resolver(&self, file_id: FileId) -> LaunchResolver<'_> {
        let project = self.find_file(file_id).map_or(&self.project, |file| &file.project);
        LaunchResolver {
            scope: file_id.get_scope(),
            project: project.as_ref(),
            ..self.create_global_resolver()
        }
    }

    pub fn create_global_resolver(&self) -> LaunchResolver<'_> {
        LaunchResolver {
            directories: &self.user.directories,
            project: self.project.as_ref(),
            scope: Scope::Global,
            environment: &self.user.environment,
            exported: &self.user.secret_index.variables,
        }
    }

    /// Returns the git status of `path`, such as an env file. Reads it once per path.
    pub fn get_git_status(&self, path: &Path) -> GitStatus {
        let mut cache = self.git_status_cache.lock().unwrap_or_else(PoisonError::into_inner);
        let status = Arc::clone(cache.entry(path.into()).or_default());
        // Release the lock first, so that a slow read does not block lookups of other paths.
        drop(cache);
        *status.get_or_init(|| GitStatus::from_path(path))
    }

    /// Like `find_server`, but also accepts a masked or aliased `name` that matches exactly one entry.
    fn find_server_by_display_name(&self, file_id: FileId, name: &str, enabled: bool) -> Option<Server<'_>> {
        self.find_server(file_id, name, enabled).or_else(|| {
            let is_match = |it: &Server| {
                it.is_enabled() == enabled
                    && (redacted_id::to_redacted_name(it.get_name()) == name
                        || redact::redact_name(it.get_name()) == name)
            };
            let mut matches = self
                .iter_file_servers(self.find_file(file_id).filter(|_| !name.is_ascii())?)
                .filter(is_match);
            matches.next().filter(|_| matches.next().is_none())
        })
    }

    fn find_file(&self, id: FileId) -> Option<&Arc<ConfigFile>> {
        self.files.iter().find(|file| file.id == id)
    }

    fn iter_other_files(&self) -> impl Iterator<Item = &ConfigFile> {
        self.files.iter().filter(|file| file.project != self.project).map(|file| &**file)
    }

    fn to_server<'a>(&self, file: &'a ConfigFile, enabled: bool, member: &'a Member) -> Option<Server<'a>> {
        let state = match (enabled, file.get_scope()) {
            (false, _) => ServerState::Off,
            (true, Scope::Global) if self.find_scope_server(Scope::Project, &member.key, true).is_some() => {
                ServerState::Overridden
            }
            (true, _) => ServerState::Active,
        };
        Some(Server { file, document: file.as_document()?, member, state })
    }

    fn create_missing_file_error(&self) -> Error {
        match self.project {
            Some(_) => ConfigError::ProjectFileIsGlobal.into(),
            None => ConfigError::NoProject.into(),
        }
    }

    fn create_not_found_error(&self, name: &str, scope: Option<Scope>) -> Error {
        let is_in_scope = |server: &Server| scope.is_none_or(|scope| scope == server.get_scope());
        let mut names = self.iter_servers().filter(is_in_scope).map(|server| server.get_name());
        let is_similar = |other: &&str| {
            *other != name && strsim::osa_distance(&other.to_lowercase(), &name.to_lowercase()) <= 1
        };
        let other = self.iter_servers().find(|it| it.get_name() == name && !is_in_scope(it));
        ConfigError::ServerNotFound {
            name: Redacted::from_message(name),
            scope,
            other_scope: other.map(|other| other.get_scope()),
            similar_name: names.find(is_similar).map(Redacted::from_message),
        }
        .into()
    }
}

fn list_config_paths(
    directories: &Directories,
    project: Option<&Project>,
) -> impl Iterator<Item = (Scope, PathBuf)> + use<> {
    let global_path = directories.get_global_config_path();
    let project_path = project
        .map(Project::get_config_path)
        .filter(|path| !is_linked(path, &global_path, has_symlink(&global_path)));
    std::iter::once((Scope::Global, global_path)).chain(project_path.map(|path| (Scope::Project, path)))
}

/// Whether both paths resolve to one file, in which case the project has no separate entries.
/// `global_has_symlink` is the result of `has_symlink` for `global_path`.
pub(super) fn is_linked(project_path: &Path, global_path: &Path, global_has_symlink: bool) -> bool {
    (global_has_symlink || has_symlink(project_path))
        && filesystem::resolve_symlinks(project_path)
            .is_ok_and(|real| Ok(real) == filesystem::resolve_symlinks(global_path))
}

/// Whether the config file at `path` or its directory is a symlink.
pub(super) fn has_symlink(path: &Path) -> bool {
    path.ancestors().take(2).any(Path::is_symlink)
}

fn get_section(file: &ConfigFile, enabled: bool) -> Option<&Node> {
    file.as_document()?.root()?.get(get_section_key(enabled))
}
