//! State files in the data directory. Each is JSON with a format version.

use std::fs::{File, OpenOptions};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::FileError;
use super::{IMPORT_LIMIT, create_data_directory, read_file, write, write_file};
use crate::{Directories, Error, Result};

pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct VersionedState<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// An exclusive file lock, held during every write to serialize mcpdesk processes.
pub struct StoreLock {
    _file: File,
}

pub fn acquire_lock(directories: &Directories) -> Result<StoreLock> {
    create_data_directory(&directories.data)?;
    let path = directories.data.join("lock");
    let file = OpenOptions::new().create(true).append(true).read(true).open(&path);
    let file =
        file.and_then(|file| file.lock().map(|()| file)).map_err(|cause| Error::io("lock", &path, &cause))?;
    Ok(StoreLock { _file: file })
}

impl StoreLock {
    /// Deletes the staging file of an interrupted write to `path`. Requires the lock, because another process
    /// could otherwise be writing that file.
    pub fn remove_staging_file(&self, path: &Path) {
        write::remove_staging_file(path);
    }
}

pub trait StateFile: Default + Serialize + DeserializeOwned {
    const FILE: &str;

    fn load(directories: &Directories) -> Result<Self> {
        let path = directories.data.join(Self::FILE);
        read_file(&path, IMPORT_LIMIT)?
            .map_or_else(|| Ok(Self::default()), |bytes| decode_state(&path, &bytes))
    }

    fn save(&self, directories: &Directories, _lock: &StoreLock) -> Result<()> {
        let path = directories.data.join(Self::FILE);
        write_file(&path, &encode_state(&path, self)?)
    }

    fn update(directories: &Directories, change: impl FnOnce(&mut Self)) -> Result<()> {
        let lock = acquire_lock(directories)?;
        let mut content = Self::load(directories)?;
        change(&mut content);
        content.save(directories, &lock)
    }
}

/// Serializes `content` as one line of JSON. `path` is used only in the error message.
pub fn encode_state<T: Serialize>(path: &Path, content: &T) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec(&VersionedState { version: VERSION, content })
        .map_err(|source| FileError::UnserializableState { path: path.into(), source })?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub fn decode_state<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T> {
    #[derive(Deserialize)]
    struct IgnoredContent {}
    if serde_json::from_slice::<VersionedState<IgnoredContent>>(bytes)
        .is_ok_and(|file| file.version > VERSION)
    {
        return Err(FileError::NewerStateVersion { path: path.into() }.into());
    }
    serde_json::from_slice::<VersionedState<T>>(bytes).map(|file| file.content).map_err(|error| {
        FileError::CorruptState { path: path.into(), line: error.line(), column: error.column() }.into()
    })
}
