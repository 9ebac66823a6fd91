//! The change log: one owner-only file per record, numbered sequentially. An undo is also a record.

mod cause;
mod encryption;
mod entry_edit;
mod entry_mapping;
mod error;
mod plaintext;
mod record;
mod relocation;
mod selection;
mod source_files;
mod tracker;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

pub use cause::ChangeCause;
pub use encryption::decrypt_values;
pub use entry_edit::{EntryEdit, EntryPart, select_causes};
pub use entry_mapping::{EntryMapping, find_entry, get_comments};
pub use error::HistoryError;
pub use plaintext::{remove_stale_plaintext, remove_stale_plaintext_if_outdated};
pub use record::{
    ProvidedValue, RESTORE_PREFIX, RecordBody, RecordHeader, SecretReplacement, SecretScrubber,
};
pub use relocation::Relocation;
pub use selection::{
    HistoryScope, RecordSelection, list_records, load_projects, require_project_directories,
};
pub use source_files::{find_replacements, infer_source_files};
pub use tracker::{TrackedEntry, advance_tracked_entries};

use crate::filesystem;
use crate::filesystem::state_file::{self, StoreLock};
use crate::secrets::SecretId;
use crate::secrets::store::SecretValues;
use crate::{Directories, Error, Redacted, Result, Workspace};

const MAX_RECORD_COUNT: usize = 500;
const MAX_HISTORY_BYTES: u64 = 256 << 20;
const COMMITTED_EXTENSION: &str = "json";
/// The file extension of a pending record, whose config files are not yet written.
const PENDING_EXTENSION: &str = "pending";

pub struct RecordMetadata {
    pub id: u64,
    pub header: RecordHeader,
    pub undone: bool,
    /// The directory of the record's project, for messages. `None` if the workspace has loaded that project.
    other_project: Option<PathBuf>,
    path: PathBuf,
}

pub struct HistoryRecord {
    pub metadata: RecordMetadata,
    pub body: RecordBody,
}

impl RecordMetadata {
    pub fn load_record(self) -> Result<HistoryRecord> {
        Ok(HistoryRecord { body: read_record(&self.path)?.1, metadata: self })
    }

    pub fn get_title(&self) -> Redacted {
        Redacted::from_message(&self.header.title)
    }

    pub fn to_cause(&self) -> ChangeCause {
        ChangeCause::Record {
            id: self.id,
            title: self.header.title.clone(),
            other_project: self.other_project.clone(),
        }
    }
}

impl HistoryRecord {
    /// Returns `workspace` with only the `mcp.json` files of this record, before and after the change.
    pub fn get_versions(&self, workspace: &Workspace, values: &SecretValues) -> [Workspace; 2] {
        let mut versions = [workspace.clone(), workspace.clone()];
        versions.iter_mut().for_each(|version| version.files.clear());
        let configs: HashMap<_, _> = workspace.files.iter().map(|config| (&config.path, config)).collect();
        for file in self.body.reconstruct_files(&self.metadata.header, values) {
            if let Some(config) = configs.get(&file.path) {
                versions[0].files.push(config.with_contents(file.before).into());
                versions[1].files.push(config.with_contents(file.after).into());
            }
        }
        versions
    }
}

fn list_all_records(directories: &Directories) -> impl Iterator<Item = RecordMetadata> {
    let mut undone = HashSet::new();
    list_record_paths(directories).into_iter().filter_map(move |(id, path)| {
        let header = read_header(&path)
            .inspect_err(log_skipped_record)
            .ok()
            .filter(|header| !is_pending_record_path(&path) || header.is_applied())?;
        let metadata = RecordMetadata { id, undone: undone.contains(&id), other_project: None, header, path };
        // An undo or a restore that was itself undone has no effect.
        if !metadata.undone {
            undone.extend(metadata.header.undoes.iter().chain(&metadata.header.restores).copied());
        }
        Some(metadata)
    })
}

/// Returns the titles of the records, in any project, whose undo needs one of `secrets`.
pub fn find_dependent_titles(directories: &Directories, secrets: &BTreeSet<SecretId>) -> Vec<String> {
    let loaded = list_record_paths(directories)
        .into_iter()
        .filter_map(|(_, path)| read_record(&path).inspect_err(log_skipped_record).ok());
    loaded
        .filter(|(_, body)| !body.collect_secret_ids().is_disjoint(secrets))
        .map(|(header, _)| header.title)
        .collect()
}

/// Deletes the records of every project, and then their encryption keys.
pub fn clear_history(workspace: &Workspace) -> Result<()> {
    let directories = &workspace.user.directories;
    let (lock, directory) = (state_file::acquire_lock(directories)?, get_history_directory(directories));
    let key_ids = plaintext::find_key_ids(directories);
    if let Err(cause) = fs::remove_dir_all(&directory)
        && directory.exists()
    {
        return Err(Error::io("delete", &directory, &cause));
    }
    // Releases the lock first, so that a keychain prompt does not block other writers.
    drop(lock);
    plaintext::delete_keys(workspace, key_ids)
}

/// A record whose files are not yet written. Dropping it deletes the record file.
pub struct PendingRecord {
    pub id: u64,
    path: PathBuf,
}

/// Writes a pending record, and removes the secrets that `scrubber` matches from the new record and all older
/// records.
pub fn begin_record(
    workspace: &Workspace,
    header: &RecordHeader,
    mut body: RecordBody,
    scrubber: Option<&SecretScrubber>,
    lock: &StoreLock,
) -> Result<PendingRecord> {
    let directories = &workspace.user.directories;
    recover_from_crash(directories, lock);
    let records = list_record_paths(directories);
    let mut bytes = 0;
    for (index, (_, path)) in records.iter().enumerate() {
        bytes += path.metadata().map_or(0, |metadata| metadata.len());
        if index + 1 >= MAX_RECORD_COUNT || bytes > MAX_HISTORY_BYTES {
            filesystem::remove_file_or_log_error(path);
        }
    }
    if let Some(scrubber) = scrubber {
        scrub_records(directories, scrubber)?;
        body.scrub_secrets(scrubber);
    }
    let id = records.first().map_or(1, |(id, _)| id + 1);
    let path = get_record_path(directories, id, PENDING_EXTENSION);
    write_record(&path, header, &body)?;
    Ok(PendingRecord { id, path })
}

impl PendingRecord {
    pub fn mark_committed(self) {
        // If the rename fails the pending record is still listed, since its change was applied.
        if let Err(cause) = fs::rename(&self.path, self.path.with_extension(COMMITTED_EXTENSION)) {
            tracing::warn!("{}", Error::io("rename", &self.path, &cause));
        }
        std::mem::forget(self);
    }

    /// Finalizes the record of an interrupted commit if a file was written, and otherwise deletes the record.
    fn commit_if_applied(self) {
        if read_header(&self.path).is_ok_and(|header| header.is_applied()) {
            self.mark_committed();
        }
    }
}

impl Drop for PendingRecord {
    fn drop(&mut self) {
        filesystem::remove_file_or_log_error(&self.path);
    }
}

/// Recovers the record of an interrupted commit, and deletes its staging files in any project and in the
/// history.
fn recover_from_crash(directories: &Directories, lock: &StoreLock) {
    for path in fs::read_dir(get_history_directory(directories))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
    {
        match parse_record_id(&path) {
            Some(id) if is_pending_record_path(&path) => {
                read_header(&path)
                    .iter()
                    .flat_map(|header| &header.paths)
                    .for_each(|it| lock.remove_staging_file(it));
                PendingRecord { id, path }.commit_if_applied();
            }
            None if !path.ends_with(plaintext::INDEX_FILE) => filesystem::remove_file_or_log_error(&path),
            _ => {}
        }
    }
}

fn scrub_records(directories: &Directories, scrubber: &SecretScrubber) -> Result<()> {
    for (_, path) in list_record_paths(directories) {
        match read_record(&path).inspect_err(log_skipped_record).ok() {
            Some((header, mut body)) => {
                if body.scrub_secrets(scrubber) {
                    write_record(&path, &header, &body)?;
                }
            }
            // A corrupt record cannot be undone and may contain the secret.
            None => filesystem::remove_file_or_log_error(&path),
        }
    }
    Ok(())
}

pub(crate) fn log_skipped_record(error: &Error) {
    tracing::warn!("Skipped a history record: {error}");
}

fn get_record_path(directories: &Directories, id: u64, extension: &str) -> PathBuf {
    get_history_directory(directories).join(format!("{id:08}.{extension}"))
}

/// Returns whether the record `id` exists, including a pending or staged one from an interrupted commit.
fn has_record(directories: &Directories, id: u64) -> bool {
    let pending_path = get_record_path(directories, id, PENDING_EXTENSION);
    get_record_path(directories, id, COMMITTED_EXTENSION).exists()
        || pending_path.exists()
        || filesystem::has_staging_file(&pending_path)
}

fn is_pending_record_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == PENDING_EXTENSION)
}

fn get_history_directory(directories: &Directories) -> PathBuf {
    directories.data.join("history")
}

fn parse_record_id(path: &Path) -> Option<u64> {
    path.extension()
        .filter(|extension| *extension == COMMITTED_EXTENSION || *extension == PENDING_EXTENSION)?;
    path.file_stem()?.to_str()?.parse().ok()
}

fn list_record_paths(directories: &Directories) -> Vec<(u64, PathBuf)> {
    let paths = fs::read_dir(get_history_directory(directories))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut records: Vec<_> = paths.filter_map(|path| Some((parse_record_id(&path)?, path))).collect();
    records.sort_unstable_by_key(|(id, _)| std::cmp::Reverse(*id));
    records
}

fn read_header(path: &Path) -> Result<RecordHeader> {
    let mut line = Vec::new();
    let read = File::open(path).and_then(|file| BufReader::new(file).read_until(b'\n', &mut line));
    read.map_err(|cause| Error::io("read", path, &cause))?;
    state_file::decode_state(path, &line)
}

fn read_record(path: &Path) -> Result<(RecordHeader, RecordBody)> {
    let bytes = filesystem::read_file(path, MAX_HISTORY_BYTES)?.unwrap_or_default();
    let (header, body) = bytes.split_at(memchr::memchr(b'\n', &bytes).unwrap_or(0));
    Ok((state_file::decode_state(path, header)?, state_file::decode_state(path, body)?))
}

fn write_record(path: &Path, header: &RecordHeader, body: &RecordBody) -> Result<()> {
    filesystem::write_file(
        path,
        &[state_file::encode_state(path, header)?, state_file::encode_state(path, body)?].concat(),
    )
}
