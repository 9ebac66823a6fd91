//! Watches the config files of many projects, with one watch per project. Their env files and git state are
//! not watched; a scan on window focus covers those.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use mcpdesk_core::Project;
use mcpdesk_core::config::POLICY_FILE_NAME;
use mcpdesk_core::cursor::{CONFIG_FILE_NAME, CURSOR_DIRECTORY};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::lock::lock_ignoring_poison;

/// Older Linux kernels allow 8,192 watches per user, which editors share.
const MAX_WATCH_COUNT: usize = 512;

pub struct ProjectWatcher(Mutex<WatchTable>);

struct WatchTable {
    watcher: RecommendedWatcher,
    /// Maps a project's root to its watched directory and that directory's modification time. A different time
    /// may mean that the directory was replaced, which invalidates its watch.
    watches: HashMap<PathBuf, (PathBuf, Option<SystemTime>)>,
}

impl ProjectWatcher {
    /// `on_change` receives the root of a changed project, or `None` if events were lost.
    pub fn start(on_change: impl Fn(Option<&Path>) + Send + 'static) -> notify::Result<Self> {
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            Ok(event) if event.kind.is_access() => {}
            Ok(event) if !event.need_rescan() => {
                event.paths.iter().filter_map(|path| find_root(path)).for_each(|root| on_change(Some(root)));
            }
            _ => on_change(None),
        })?;
        Ok(Self(Mutex::new(WatchTable { watcher, watches: HashMap::new() })))
    }

    /// Returns `false` if a change to the config file of `project` would emit no event.
    pub fn watch_project(&self, project: &Project) -> bool {
        let cursor_directory = project.root.join(CURSOR_DIRECTORY);
        let is_linked = cursor_directory.is_symlink()
            || [CONFIG_FILE_NAME, POLICY_FILE_NAME]
                .iter()
                .any(|name| cursor_directory.join(name).is_symlink());
        let directory = if cursor_directory.is_dir() { cursor_directory } else { project.root.clone() };
        let modified = directory.metadata().and_then(|it| it.modified()).ok();
        let watch = (directory, modified);

        let WatchTable { watcher, watches } = &mut *lock_ignoring_poison(&self.0);
        if watches.get(&project.root) != Some(&watch) {
            if let Some((old_directory, _)) = watches.remove(&project.root) {
                // `unwatch` fails if the directory was deleted, which also ends the watch.
                let _ = watcher.unwatch(&old_directory);
            }
            if watches.len() >= MAX_WATCH_COUNT
                || watcher.watch(&watch.0, RecursiveMode::NonRecursive).is_err()
            {
                return false;
            }
            watches.insert(project.root.clone(), watch);
        }
        !is_linked
    }

    /// Ends the watches of the projects whose root does not satisfy `is_retained`.
    pub fn retain_projects(&self, is_retained: impl Fn(&Path) -> bool) {
        let WatchTable { watcher, watches } = &mut *lock_ignoring_poison(&self.0);
        for (_, (directory, _)) in watches.extract_if(|root, _| !is_retained(root)) {
            let _ = watcher.unwatch(&directory);
        }
    }
}

/// Returns the project root of `path`, if that is a config file, a policy file or their directory.
fn find_root(path: &Path) -> Option<&Path> {
    let is_file = path.ends_with(CONFIG_FILE_NAME) || path.ends_with(POLICY_FILE_NAME);
    let directory = if is_file { path.parent()? } else { path };
    directory.parent().filter(|_| directory.ends_with(CURSOR_DIRECTORY))
}
