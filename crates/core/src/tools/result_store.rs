//! The last test result of each server, one file each in the data directory.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::error::ToolsError;
use super::result_file::{MAX_FILE_SIZE, ResultFile, TestResult};
use crate::config::Server;
use crate::cursor::LaunchResolver;
use crate::filesystem::state_file::{acquire_lock, encode_state};
use crate::filesystem::{FileError, get_file_stamp, read_file, remove_file_or_log_error, write_file};
use crate::jsonc::{apply_splices, escape_json_string};
use crate::probe::{LaunchFingerprint, ProbeReport};
use crate::secrets::redact::BULLETS;
use crate::secrets::scan::{MIN_SUBSTRING_MATCH_LENGTH, build_searcher};
use crate::{Directories, Redacted, Result, Scope, Workspace};

const DIRECTORY_NAME: &str = "test-results";
const MAX_FILE_COUNT: usize = 10_000;
const MAX_TOTAL_SIZE: u64 = 128 << 20;

/// Stores `report`, the result of testing `server` with `fingerprint`. `tested_at` is Unix time in milliseconds.
pub fn store_result(
    workspace: &Workspace,
    server: &Server,
    fingerprint: LaunchFingerprint,
    report: &ProbeReport,
    tested_at: u64,
) -> Result<()> {
    let (shared_path, project_path) = get_result_paths(workspace, server);
    let _lock = acquire_lock(&workspace.user.directories)?;
    let mut previous = None;
    for path in project_path.iter().chain([&shared_path]) {
        match ResultFile::read(path) {
            Ok(file) => previous = previous.or(file),
            Err(error) if matches!(error.downcast_ref(), Some(FileError::NewerStateVersion { .. })) => {
                return Err(error);
            }
            Err(error) => tracing::warn!("An earlier test result is replaced without a comparison: {error}"),
        }
    }
    let path = project_path.as_ref().filter(|_| varies_by_project(workspace, server)).unwrap_or(&shared_path);
    write_file(
        path,
        &encode_state(path, &ResultFile::new(path, fingerprint, report, tested_at, previous)?)?,
    )?;
    project_path.iter().filter(|it| *it != path).for_each(|it| remove_file_or_log_error(it));
    Ok(())
}

/// Makes the tools of the test at `tested_at` the baseline. Fails if that is no longer the last test.
pub fn accept_tool_changes(workspace: &Workspace, server: &Server, tested_at: u64) -> Result<()> {
    let (shared_path, project_path) = get_result_paths(workspace, server);
    let _lock = acquire_lock(&workspace.user.directories)?;
    let path = project_path.filter(|path| path.exists()).unwrap_or(shared_path);
    let mut file = ResultFile::read(&path)?
        .filter(|file| file.tested_at == tested_at && file.get_tools().is_some())
        .ok_or_else(|| ToolsError::ResultReplaced { name: Redacted::from_name(server.get_name()) })?;
    file.accepted_tools = None;
    write_file(&path, &encode_state(&path, &file)?)
}

/// Masks `values` in every stored result. A server may have printed one before it was known to be a secret.
pub fn mask_values_in_results(directories: &Directories, values: &[&str]) -> Result<()> {
    if values.is_empty() || list_result_paths(directories).next().is_none() {
        return Ok(());
    }
    let values = values.iter().filter(|value| value.len() >= MIN_SUBSTRING_MATCH_LENGTH);
    let Some(searcher) = build_searcher(values.map(|value| escape_json_string(value))) else { return Ok(()) };
    let _lock = acquire_lock(directories)?;
    for path in list_result_paths(directories) {
        // An unreadable file is never displayed, and must not prevent the masking of the others.
        let Ok(Some(bytes)) = read_file(&path, MAX_FILE_SIZE) else { continue };
        let text = String::from_utf8_lossy(&bytes);
        let masks: Vec<_> = searcher.find_iter(&*text).map(|found| (found.range(), BULLETS)).collect();
        if !masks.is_empty() {
            write_file(&path, apply_splices(&text, masks).as_bytes())?;
        }
    }
    Ok(())
}

/// Deletes the oldest results beyond `MAX_FILE_COUNT` and `MAX_TOTAL_SIZE`.
pub fn prune_results(directories: &Directories) -> Result<()> {
    let _lock = acquire_lock(directories)?;
    let mut files: Vec<_> =
        list_result_paths(directories).filter_map(|path| Some((get_file_stamp(&path).ok()?, path))).collect();
    files.sort_by_key(|((_, modified), _)| std::cmp::Reverse(*modified));
    let mut total_size = 0;
    for (index, ((size, _), path)) in files.iter().enumerate() {
        total_size += size;
        if index >= MAX_FILE_COUNT || total_size > MAX_TOTAL_SIZE {
            remove_file_or_log_error(path);
        }
    }
    Ok(())
}

/// The parsed result files with their size and modification time. `None` stands for an unusable file.
#[derive(Default)]
pub struct ResultCache(Mutex<HashMap<PathBuf, CachedFile>>);

type CachedFile = ((u64, SystemTime), Option<Arc<ResultFile>>);

/// A listing of the stored results. Files are read on demand.
pub struct StoredResults<'a> {
    workspace: &'a Workspace,
    cache: &'a ResultCache,
    paths: HashSet<PathBuf>,
}

impl ResultCache {
    pub fn list_results<'a>(&'a self, workspace: &'a Workspace) -> StoredResults<'a> {
        StoredResults {
            workspace,
            cache: self,
            paths: list_result_paths(&workspace.user.directories).collect(),
        }
    }

    fn read_file(&self, path: PathBuf) -> Option<Arc<ResultFile>> {
        let lock_files = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = get_file_stamp(&path).ok()?;
        if let Some((_, file)) = lock_files().get(&path).filter(|(cached_stamp, _)| *cached_stamp == stamp) {
            return file.clone();
        }
        let file = ResultFile::read(&path)
            .inspect_err(|error| tracing::warn!("A stored test result is ignored: {error}"))
            .unwrap_or_default()
            .map(|file| Arc::new(file.with_changes()));
        lock_files().insert(path, (stamp, file.clone()));
        file
    }
}

impl StoredResults<'_> {
    pub fn find_result(&self, server: &Server) -> Option<TestResult> {
        let file = self.find_file(server)?;
        file.get_result(Some(LaunchFingerprint::from_server(self.workspace, server.get_name(), server)))
    }

    /// Returns the result of `server`, which is stale unless it is for an edited entry with `fingerprint`.
    pub fn find_draft_result(
        &self,
        server: &Server,
        fingerprint: Option<LaunchFingerprint>,
    ) -> Option<TestResult> {
        self.find_file(server)?.get_result(fingerprint)
    }

    fn find_file(&self, server: &Server) -> Option<Arc<ResultFile>> {
        if self.paths.is_empty() {
            return None;
        }
        let (shared_path, project_path) = get_result_paths(self.workspace, server);
        let path = project_path.into_iter().chain([shared_path]).find(|path| self.paths.contains(path))?;
        self.cache.read_file(path)
    }
}

fn list_result_paths(directories: &Directories) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(directories.data.join(DIRECTORY_NAME)).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// Returns the path of the result that all projects share and, for a global entry, the path of the open
/// project's own result, which takes precedence.
fn get_result_paths(workspace: &Workspace, server: &Server) -> (PathBuf, Option<PathBuf>) {
    let get_path = |project_root: &Path| {
        let mut hasher = Sha256::new();
        for part in [server.file.path.as_os_str(), project_root.as_os_str(), server.get_name().as_ref()] {
            hasher.update(part.as_encoded_bytes());
            hasher.update([0]);
        }
        let file_name = hex::encode(&hasher.finalize()[..16]) + ".json";
        workspace.user.directories.data.join(DIRECTORY_NAME).join(file_name)
    };
    let project = server.file.project.as_ref().filter(|_| server.get_scope() == Scope::Global);
    (get_path("".as_ref()), project.map(|project| get_path(&project.root)))
}

/// Whether the entry resolves differently without its project, as with `${workspaceFolder}`.
fn varies_by_project(workspace: &Workspace, server: &Server) -> bool {
    let resolver = workspace.create_resolver(server.get_file_id());
    let launch = resolver.resolve_launch(server.get_entry());
    launch != LaunchResolver { project: None, ..resolver }.resolve_launch(server.get_entry())
}
