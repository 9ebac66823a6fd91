//! Watches the config files, their policies, permissions and env files, their git state, and the shell startup
//! files.
//!
//! An atomic save invalidates a file watch, and deleting a directory invalidates that directory's watch. This
//! module therefore watches the ancestor directories of each file and of its symlink target, and registers
//! the watches again after each change.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};

use notify::{Event, RecursiveMode, Watcher};

use mcpdesk_core::config::get_policy_path;
use mcpdesk_core::cursor::{PERMISSIONS_FILE, ServerField};
use mcpdesk_core::filesystem::git;
use mcpdesk_core::filesystem::state_file::StateFile;
use mcpdesk_core::secrets::{SecretIndex, shell_profile};
use mcpdesk_core::{Directories, Project, Workspace, filesystem};

/// File events are debounced, because one save emits several events and an editor may truncate the file
/// before writing it.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(12);
const MAX_DEBOUNCE_COUNT: usize = 4;
/// Polling is used only while a watch cannot be registered, e.g. when the system's watch limit is reached.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// The maximum number of watched env files, because the OS limits the number of watches.
const MAX_ENV_FILE_COUNT: usize = 100;

/// Size and modification time of the lint inputs that `Workspace` does not load: policies, env files and git
/// state files.
type InputStamps = BTreeMap<PathBuf, Option<(u64, SystemTime)>>;

pub struct ConfigWatcher(mpsc::Sender<WatcherMessage>);

struct WatchedRoots {
    directories: Arc<Directories>,
    projects: Vec<Project>,
}

enum WatcherMessage {
    WatchRoots(WatchedRoots),
    WatchEnvFiles(BTreeSet<PathBuf>),
    Event(Event),
    Stop,
}

impl ConfigWatcher {
    /// Starts the watcher thread. `on_change` receives `true` if a policy, an env file or the git state changed.
    pub fn start(on_change: impl Fn(bool) + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let event_sender = sender.clone();
        std::thread::spawn(move || {
            let forward_event = move |event: notify::Result<Event>| match event {
                // Ignore access events, which this process's own reads also emit.
                Ok(event) if event.kind.is_access() => {}
                // Sending fails only after the event loop has stopped.
                Ok(event) => _ = event_sender.send(WatcherMessage::Event(event)),
                Err(error) => tracing::warn!("The file watcher reported an error: {error}"),
            };
            let watcher = notify::recommended_watcher(forward_event).inspect_err(|error| {
                tracing::warn!("Cannot create a file watcher, so files are polled: {error}")
            });
            // The panic hook logs a panic in `on_change`. Later changes must still be reported.
            run_event_loop(watcher.ok(), &messages, |has_lint_input_changed| {
                _ = catch_unwind(AssertUnwindSafe(|| on_change(has_lint_input_changed)));
            });
        });
        Self(sender)
    }

    pub fn watch_workspace(&self, workspace: &Workspace) {
        self.send_message(WatcherMessage::WatchRoots(WatchedRoots {
            directories: workspace.user.directories.clone(),
            projects: workspace.iter_projects().cloned().collect(),
        }));
    }

    pub fn watch_env_files(&self, workspace: &Workspace) {
        let paths = workspace.iter_servers().filter_map(|server| {
            let env_file = server.get_config().get_text(ServerField::EnvFile)?;
            Some(workspace.create_resolver(server.get_file_id()).resolve_env_file_path(env_file))
        });
        let paths: BTreeSet<_> = paths.filter(|path| !filesystem::is_network_path(path)).collect();
        self.send_message(WatcherMessage::WatchEnvFiles(
            paths.into_iter().take(MAX_ENV_FILE_COUNT).collect(),
        ));
    }

    fn send_message(&self, message: WatcherMessage) {
        if self.0.send(message).is_err() {
            tracing::warn!("Cannot send a message to the file watcher: its thread has exited.");
        }
    }
}

impl Drop for ConfigWatcher {
    fn drop(&mut self) {
        self.send_message(WatcherMessage::Stop);
    }
}

fn run_event_loop(
    mut watcher: Option<impl Watcher>,
    messages: &mpsc::Receiver<WatcherMessage>,
    on_change: impl Fn(bool),
) {
    let (mut roots, mut paths, mut watched) = (None, BTreeSet::new(), BTreeSet::new());
    let (mut stale, mut debounce_count, mut is_polling) = (false, 0, false);
    let (mut env_files, mut input_stamps, mut next_poll) =
        (BTreeSet::new(), InputStamps::new(), Instant::now());
    loop {
        let message = match stale {
            true if debounce_count >= MAX_DEBOUNCE_COUNT => {
                messages.try_recv().ok().filter(|it| !matches!(it, WatcherMessage::Event(_)))
            }
            true => messages.recv_timeout(DEBOUNCE_INTERVAL).ok(),
            false if is_polling => next_poll
                .checked_duration_since(Instant::now())
                .and_then(|timeout| messages.recv_timeout(timeout).ok()),
            false => Some(messages.recv().unwrap_or(WatcherMessage::Stop)),
        };
        match message {
            Some(WatcherMessage::Stop) => return,
            Some(WatcherMessage::WatchRoots(new)) => {
                (input_stamps, roots, stale) = (read_input_stamps(&new, &env_files), Some(new), true)
            }
            Some(WatcherMessage::WatchEnvFiles(new)) => (stale, env_files) = (stale || new != env_files, new),
            Some(WatcherMessage::Event(event)) => {
                stale |= event.need_rescan() || event.paths.iter().any(|path| paths.contains(path));
                debounce_count += usize::from(stale);
            }
            None => {
                let list_paths =
                    || roots.iter().flat_map(|roots| list_watched_paths(roots, &env_files)).collect();
                paths = list_paths();
                is_polling =
                    !watcher.as_mut().is_some_and(|watcher| register_watches(watcher, &mut watched, &paths));
                // A repository or symlink created during watch registration emitted no event.
                (stale, debounce_count, next_poll) =
                    (paths != list_paths(), 0, Instant::now() + POLL_INTERVAL);
                let stamps = roots.as_ref().map(|it| read_input_stamps(it, &env_files)).unwrap_or_default();
                on_change(stamps != input_stamps);
                input_stamps = stamps;
            }
        }
    }
}

/// Replaces `watched` with the parent directories of `paths`. Returns `false` if an existing directory cannot
/// be watched.
fn register_watches(
    watcher: &mut impl Watcher,
    watched: &mut BTreeSet<PathBuf>,
    paths: &BTreeSet<PathBuf>,
) -> bool {
    for directory in watched.iter() {
        // `unwatch` fails if the directory was deleted or never existed, so the error is ignored.
        let _ = watcher.unwatch(directory);
    }
    *watched = paths.iter().filter_map(|path| path.parent()).map(Path::to_owned).collect();
    let mut complete = true;
    for directory in watched.iter() {
        complete &= watcher.watch(directory, RecursiveMode::NonRecursive).is_ok() || !directory.is_dir();
    }
    complete
}

/// Returns each path both with its parent directory canonicalized and with its symlink target resolved.
fn list_watched_paths(roots: &WatchedRoots, env_files: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let canonicalize_parent =
        |path: &Path| Some(filesystem::resolve_symlinks(path.parent()?).ok()?.join(path.file_name()?));
    let with_target = |path: PathBuf| filesystem::resolve_symlinks(&path).ok().into_iter().chain([path]);
    let mut paths = Vec::new();
    for file in list_config_files(roots, env_files).chain(list_auxiliary_files(roots)).flat_map(with_target) {
        // On macOS a watch on the root directory would receive every event of the system.
        let is_below_root = |path: &&Path| path.parent().and_then(Path::parent).is_some();
        paths.extend(file.ancestors().filter(is_below_root).filter_map(canonicalize_parent));
    }
    let secret_index = SecretIndex::load_or_empty(&roots.directories);
    let startup_files = shell_profile::list_startup_files(&roots.directories, &secret_index)
        .into_iter()
        .flat_map(with_target);
    paths.extend(startup_files.filter_map(|path| canonicalize_parent(&path)));
    let git_paths = list_config_files(roots, env_files).flat_map(|file| git::list_state_paths(&file));
    paths.extend(git_paths.filter(|path| path.parent().and_then(Path::parent).is_some()));
    paths
}

/// Records only the existence of a directory, because every git command changes its modification time.
fn read_input_stamps(roots: &WatchedRoots, env_files: &BTreeSet<PathBuf>) -> InputStamps {
    let git_paths = list_config_files(roots, env_files).flat_map(|file| git::list_state_paths(&file));
    let paths = git_paths.chain(env_files.iter().cloned()).chain(list_auxiliary_files(roots));
    let read_stamp = |path: &Path| filesystem::get_file_stamp(path).ok().filter(|_| path.is_file());
    paths.filter(|path| path.exists()).map(|path| (path.clone(), read_stamp(&path))).collect()
}

fn list_config_files(roots: &WatchedRoots, env_files: &BTreeSet<PathBuf>) -> impl Iterator<Item = PathBuf> {
    let mcp_files = roots
        .projects
        .iter()
        .map(Project::get_config_path)
        .chain([roots.directories.get_global_config_path()]);
    mcp_files.chain(env_files.iter().cloned())
}

/// Returns the policy and `permissions.json` beside each config file, and the secret index, which changes when
/// another process replaces a secret.
fn list_auxiliary_files(roots: &WatchedRoots) -> Vec<PathBuf> {
    let policies = roots.projects.iter().filter_map(|project| get_policy_path(&project.get_config_path()));
    list_config_files(roots, &BTreeSet::new())
        .map(|path| path.with_file_name(PERMISSIONS_FILE))
        .chain(policies)
        .chain([roots.directories.data.join(SecretIndex::FILE)])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polls_when_watcher_is_unavailable() {
        let home = tempfile::tempdir().unwrap();
        let ((sender, messages), (notify, notifications)) = (mpsc::channel(), mpsc::channel());
        let on_change = move |_| _ = notify.send(());
        std::thread::spawn(move || run_event_loop(None::<notify::RecommendedWatcher>, &messages, on_change));
        let watcher = ConfigWatcher(sender);
        watcher.watch_workspace(&Workspace::load(
            mcpdesk_core::UserContext::load(Directories::from_home(home.path()), Arc::default()),
            None,
        ));
        let receive_notification = || notifications.recv_timeout(Duration::from_secs(60));
        assert_eq!([receive_notification(), receive_notification()], [Ok(()), Ok(())]);
    }
}
