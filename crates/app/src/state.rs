//! The GUI's state, and the operations that replace its snapshot.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use mcpdesk_core::ops::tools::ResultCache;
use mcpdesk_core::projects::OpenLocation;
use mcpdesk_core::secrets::Keychain;
use mcpdesk_core::secrets::login::LoginResult;
use mcpdesk_core::{Directories, Environment, Error, Project, Result, UserContext, Workspace, ops, projects};

use crate::api::AppEvent;
use crate::cursor_watcher::CursorWatcher;
use crate::error::AppError;
use crate::machine::{CopiesCache, ProjectScanner};
use crate::snapshot::{AppSnapshot, EnvironmentState, ProjectSelection};
use crate::stores::{
    ArcCell, DraftStore, IdTable, ImportStore, LoginStore, LostServerStore, PreviewStore, ProbeStore,
    ToolSessionStore, UpdateTestStore,
};
use crate::watcher::ConfigWatcher;

pub struct AppState {
    snapshot: ArcCell<AppSnapshot>,
    pub(crate) draft: DraftStore,
    pub(crate) previews: PreviewStore,
    pub(crate) imports: ImportStore,
    pub(crate) probes: ProbeStore,
    pub(crate) result_cache: ResultCache,
    pub(crate) update_tests: UpdateTestStore,
    pub(crate) tool_session: ToolSessionStore,
    /// Maps project ids to project directories.
    pub(crate) projects: IdTable<PathBuf>,
    pub(crate) login: LoginStore,
    pub(crate) lost_servers: LostServerStore,
    pub(crate) watcher: ConfigWatcher,
    pub(crate) cursor_watcher: CursorWatcher,
    pub(crate) scanner: ProjectScanner,
    pub(crate) copies_cache: CopiesCache,
    /// The path of the `mcpdesk` executable, which is spawned to access the keychain and the login shell.
    cli_path: PathBuf,
    on_change: Arc<dyn Fn(AppEvent) + Send + Sync>,
    weak_self: Weak<Self>,
}

impl AppState {
    /// Opens the project or `.code-workspace` at `project_directory`, or the last open location if it is
    /// `None`. Calls `on_change` whenever the overview or the project list becomes stale.
    pub fn open(
        directories: Directories,
        cli_path: PathBuf,
        project_directory: Option<&Path>,
        on_change: impl Fn(AppEvent) + Send + Sync + 'static,
    ) -> Result<Arc<Self>> {
        let selection = match project_directory {
            Some(path) if projects::is_code_workspace(path) => {
                Some(ProjectSelection::read_code_workspace(path)?)
            }
            Some(_) => None,
            None if projects::was_all_projects_open(&directories) => Some(ProjectSelection::All),
            None => projects::find_last_code_workspace(&directories)
                .and_then(|path| ProjectSelection::read_code_workspace(&path).ok()),
        };
        let project = match project_directory {
            _ if selection.is_some() => None,
            Some(project_directory) => Project::open(&directories, project_directory)?,
            None => projects::find_last_project(&directories),
        };
        let app_state = Self::new_without_login_shell(directories, project, cli_path, on_change);
        if let Some(selection) = selection {
            app_state.set_selection(selection);
            app_state.scanner.start_scan(app_state.get_directories(), true);
        }
        app_state.spawn_background_task(Self::record_recent_project);
        app_state.spawn_background_task(|app_state| {
            ops::history::remove_stale_plaintext(&app_state.get_snapshot().workspace)
        });
        app_state.read_environment();
        Ok(app_state)
    }

    pub(crate) fn new_without_login_shell(
        directories: Directories,
        project: Option<Project>,
        cli_path: PathBuf,
        on_change: impl Fn(AppEvent) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let mut user = UserContext::load(directories, Environment::from_process().into());
        user.keychain = Keychain::Subprocess(cli_path.as_path().into());
        let workspace = Workspace::load(user, project);
        let on_change = Arc::new(on_change);
        let app_state = Arc::new_cyclic(|weak_self: &Weak<Self>| {
            let (weak_state, on_scan_change) = (weak_self.clone(), on_change.clone());
            let weak_observer = weak_self.clone();
            let scanner = ProjectScanner::new(
                move || Some(weak_state.upgrade()?.get_snapshot()),
                move || {
                    if let Some(app_state) = weak_observer.upgrade() {
                        app_state.check_for_lost_servers();
                    }
                    on_scan_change(AppEvent::ProjectsChanged);
                },
            );
            let weak_state = weak_self.clone();
            let watcher = ConfigWatcher::start(move |has_lint_input_changed| {
                if let Some(app_state) = weak_state.upgrade() {
                    app_state.handle_disk_change(has_lint_input_changed);
                }
            });
            let on_cursor_change = on_change.clone();
            Self {
                snapshot: ArcCell::new(AppSnapshot {
                    workspace,
                    selection: ProjectSelection::Single,
                    environment: EnvironmentState::Reading,
                }),
                draft: DraftStore::default(),
                previews: PreviewStore::default(),
                imports: ImportStore::default(),
                probes: ProbeStore::default(),
                result_cache: ResultCache::default(),
                update_tests: UpdateTestStore::default(),
                tool_session: ToolSessionStore::default(),
                projects: IdTable::default(),
                login: LoginStore::default(),
                lost_servers: LostServerStore::default(),
                watcher,
                cursor_watcher: CursorWatcher::new(move || on_cursor_change(AppEvent::CursorStateChanged)),
                scanner,
                copies_cache: CopiesCache::default(),
                cli_path,
                on_change,
                weak_self: weak_self.clone(),
            }
        });
        app_state.check_for_lost_servers();
        app_state.watcher.watch_workspace(&app_state.get_snapshot().workspace);
        app_state
    }

    pub(crate) fn get_snapshot(&self) -> Arc<AppSnapshot> {
        self.snapshot.load()
    }

    pub(crate) fn get_directories(&self) -> Arc<Directories> {
        self.get_snapshot().workspace.user.directories.clone()
    }

    pub(crate) fn get_project(&self) -> Option<Project> {
        self.get_snapshot().workspace.project.clone()
    }

    pub(crate) fn notify_change(&self) {
        self.scanner.refresh_results();
        (self.on_change)(AppEvent::WorkspaceChanged);
    }

    /// Reloads the config files. Returns `true` if their contents changed. A snapshot is stored only if it
    /// was read after the previous snapshot was stored, so concurrent reloads cannot restore older contents.
    pub(crate) fn reload_workspace(&self) -> bool {
        let has_changed = self.snapshot.update(|old| {
            let new = old.with_workspace(old.workspace.reload());
            let has_changed = !new.has_same_file_contents(old);
            (new, has_changed)
        });
        self.check_for_lost_servers();
        has_changed
    }

    pub(crate) fn reload_workspace_and_notify(&self) {
        if self.reload_workspace() {
            self.notify_change();
        }
    }

    pub(crate) fn switch_project(&self, project: Option<Project>) {
        self.switch_selection(ProjectSelection::Single, project);
    }

    /// Loads `project`, and discards the draft and preview of the previous project. The probes are retained
    /// only within a selection of several projects.
    pub(crate) fn switch_selection(&self, selection: ProjectSelection, project: Option<Project>) {
        let is_within_selection =
            selection != ProjectSelection::Single && self.get_snapshot().selection == selection;
        // Runs atomically with the snapshot swap, so that no request reads the new project with stale stores.
        let reset_stores = |new: &AppSnapshot| {
            self.draft.close_draft();
            self.previews.clear();
            self.tool_session.request_shutdown();
            if !is_within_selection {
                self.probes.clear_records();
            }
            self.watcher.watch_workspace(&new.workspace);
        };
        loop {
            let old = self.get_snapshot();
            if old.workspace.project == project && old.selection == selection {
                return;
            }
            let workspace = Workspace::load(old.workspace.user.reload(), project.clone());
            let new = AppSnapshot { selection: selection.clone(), ..old.with_workspace(workspace) };
            if self.snapshot.compare_and_swap_then(&old, new, reset_stores) {
                break;
            }
        }
        self.check_for_lost_servers();
        if is_within_selection {
            // No file has changed, so the scan's results remain valid.
            return (self.on_change)(AppEvent::WorkspaceChanged);
        }
        self.record_recent_project();
        self.notify_change();
    }

    /// Refreshes what no file event reports: failed exports, and the projects of a selection.
    pub fn handle_window_focus(&self) {
        self.retry_failed_exports();
        let selection = self.get_snapshot().selection.clone();
        if let ProjectSelection::CodeWorkspace { path, .. } = &selection {
            match ProjectSelection::read_code_workspace(path) {
                Ok(current) if current != selection => self.set_selection(current),
                Ok(_) => {}
                Err(error) => tracing::warn!("Cannot read the workspace file again: {error}"),
            }
        }
        if selection != ProjectSelection::Single {
            self.copies_cache.clear();
            self.scanner.start_scan(self.get_directories(), false);
        }
    }

    /// Unlike `switch_selection`, retains the open project and the draft.
    fn set_selection(&self, selection: ProjectSelection) {
        self.snapshot.update(|old| {
            (AppSnapshot { selection: selection.clone(), ..old.with_workspace(old.workspace.clone()) }, ())
        });
    }

    /// Reloads the login shell environment on a background thread.
    pub fn read_environment(&self) {
        let run_id = self.login.start_run();
        self.spawn_background_task(move |app_state| {
            let login = catch_unwind(AssertUnwindSafe(|| app_state.run_login_shell()));
            if app_state.store_login_result(run_id, login.map_err(|_| AppError::LoginPanicked.into())) {
                app_state.reload_workspace();
                app_state.notify_change();
            }
        });
    }

    /// Reloads the login shell environment if exporting a secret as an environment variable failed. The file
    /// watcher cannot trigger this retry, because unlocking the keychain emits no file event.
    fn retry_failed_exports(&self) {
        if self.get_snapshot().workspace.user.login.get().is_some_and(LoginResult::expire_if_failed) {
            self.read_environment();
        }
    }

    fn run_login_shell(&self) -> LoginResult {
        self.reload_workspace_and_notify();
        let UserContext { directories, secret_index, keychain, .. } = &self.get_snapshot().workspace.user;
        LoginResult::run_login_shell(&self.cli_path, directories, secret_index, keychain)
    }

    /// Returns `false` without storing `login` if a later run of the login shell has started.
    pub(crate) fn store_login_result(&self, run_id: u64, login: Result<LoginResult>) -> bool {
        let environment = login.as_ref().map_err(Error::clone).and_then(|it| it.environment.clone());
        let login = login.ok().map(|it| Arc::new(it.into()));
        let outcome = self.snapshot.try_update(|old| {
            if !self.login.is_latest_run(run_id) {
                return Err(());
            }
            let mut workspace = old.workspace.clone();
            workspace.user.login = login.clone().unwrap_or(workspace.user.login);
            let environment = match &environment {
                Ok(environment) => {
                    workspace.user.environment = environment.clone();
                    EnvironmentState::Ready
                }
                Err(error) => EnvironmentState::Failed { failure: error.into() },
            };
            Ok((AppSnapshot { environment, ..old.with_workspace(workspace) }, ()))
        });
        outcome.inspect(|()| self.login.notify_result()).is_ok()
    }

    fn handle_disk_change(&self, has_lint_input_changed: bool) {
        if self.reload_workspace() || has_lint_input_changed {
            self.notify_change();
        }
        self.spawn_background_task(|app_state| {
            ops::history::remove_stale_plaintext_if_outdated(&app_state.get_snapshot().workspace)
        });
        let UserContext { secret_index, login, .. } = &self.get_snapshot().workspace.user;
        if !secret_index.variables.is_empty() && login.get().is_some_and(LoginResult::expire_if_stale) {
            self.read_environment();
        }
    }

    /// Adds the open project to the secret index and the recent projects. Errors are only logged, because the
    /// project is usable without these records.
    fn record_recent_project(&self) {
        if let Err(error) = ops::secrets::register_project(&self.get_snapshot().workspace) {
            tracing::warn!("Cannot add the project to the secret index: {error}");
        }
        let get_location = || match &self.get_snapshot().selection {
            ProjectSelection::CodeWorkspace { path, .. } => OpenLocation::Path(Some(path.clone())),
            ProjectSelection::All => OpenLocation::AllProjects,
            ProjectSelection::Single => OpenLocation::Path(self.get_project().map(|project| project.root)),
        };
        if let Err(error) = projects::record_open_project(&self.get_directories(), get_location) {
            tracing::warn!("Cannot update the list of recent projects: {error}");
        }
    }

    pub(crate) fn spawn_background_task(&self, task: impl FnOnce(&Self) + Send + 'static) {
        let weak_state = self.weak_self.clone();
        std::thread::spawn(move || weak_state.upgrade().map(|app_state| task(&app_state)));
    }
}
