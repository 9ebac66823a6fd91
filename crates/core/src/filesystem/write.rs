use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use super::error::FileError;
use super::{IMPORT_LIMIT, permissions, read_file, resolve_symlinks, retry};
use crate::{Error, Result};

/// Writes `bytes` atomically, following symlinks and preserving permissions. A new file is owner-only. The
/// caller must hold the store lock, because the staging file has a fixed name.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_file_atomically(path, bytes, || Ok(true)).map(drop)
}

/// Writes `bytes`, or deletes `path` for `None`, only if the contents equal `expected`. Returns whether the
/// contents matched.
pub fn replace_file_if_unchanged(path: &Path, expected: Option<&[u8]>, bytes: Option<&[u8]>) -> Result<bool> {
    let unchanged = || Ok(read_file(path, IMPORT_LIMIT)?.as_deref() == expected);
    match bytes {
        Some(bytes) => write_file_atomically(path, bytes, unchanged),
        None if unchanged()? => {
            let target = resolve_symlinks(path)?;
            retry::retry_with_precondition(|| fs::remove_file(&target), unchanged)
                .map_err(|cause| Error::io("delete", path, &cause))
        }
        None => Ok(false),
    }
}

/// Returns the error that a write would return if `path` is read-only.
pub fn require_writable_file(path: &Path) -> Result<()> {
    open_existing_file(&resolve_symlinks(path)?).map(drop)
}

/// Deletes the staging file of an interrupted write to `path`.
pub(super) fn remove_staging_file(path: &Path) {
    drop(resolve_symlinks(path).map(|target| StagingFile::from_target(&target)));
}

/// Deletes `path` if it exists. Errors are only logged, because a cleanup failure must not fail the
/// operation.
pub fn remove_file_or_log_error(path: &Path) {
    if let Err(cause) = fs::remove_file(path)
        && cause.kind() != ErrorKind::NotFound
    {
        tracing::warn!("{}", Error::io("delete", path, &cause));
    }
}

pub fn has_staging_file(path: &Path) -> bool {
    resolve_symlinks(path).is_ok_and(|target| StagingFile::get_path(&target).symlink_metadata().is_ok())
}

/// Returns write options that create a file with owner-only permissions.
pub fn create_private_open_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

pub fn create_private_directory(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|cause| Error::io("create", path, &cause))
}

/// Creates the private data directory and its `.gitignore`, since the home directory may be a git repository.
pub fn create_data_directory(path: &Path) -> Result<()> {
    create_private_directory(path)?;
    let gitignore_path = path.join(".gitignore");
    if !gitignore_path.exists() {
        fs::write(&gitignore_path, "*\n").map_err(|cause| Error::io("write", &gitignore_path, &cause))?;
    }
    Ok(())
}

fn write_file_atomically(path: &Path, bytes: &[u8], precondition: impl Fn() -> Result<bool>) -> Result<bool> {
    let to_error = |cause| Error::io("write", path, &cause);
    let target = resolve_symlinks(path)?;
    let directory = target.parent().unwrap_or(&target);
    let existing = open_existing_file(&target)?;
    if existing.is_none() {
        create_private_directory(directory)?;
    }
    let staged = StagingFile::from_target(&target);
    let in_place = match &existing {
        Some(file) if get_link_count(file).map_err(to_error)? > 1 => true,
        _ => match staged.write_contents(bytes, existing.as_ref().map(|file| (file, &*target))) {
            // The directory is not writable, or the owner and ACL cannot be copied to a new file.
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied && existing.is_some() => true,
            other => other.map(|()| false).map_err(to_error)?,
        },
    };
    if !precondition()? {
        return Ok(false);
    }
    match existing.filter(|_| in_place) {
        Some(file) => overwrite_file_in_place(file, bytes).map_err(to_error)?,
        None => {
            if !retry::retry_with_precondition(|| fs::rename(&staged.0, &target), precondition)
                .map_err(to_error)?
            {
                return Ok(false);
            }
            // The error is ignored: the rename succeeded, and some file systems cannot sync a directory.
            let _ = File::open(directory).and_then(|directory| directory.sync_all());
        }
    }
    Ok(true)
}

/// Opens `path` for writing to check its permissions, which a rename would bypass.
fn open_existing_file(path: &Path) -> Result<Option<File>> {
    let to_error = |cause| Error::io("write", path, &cause);
    let metadata = match fs::metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        other => other.map_err(to_error)?,
    };
    if metadata.permissions().readonly() {
        return Err(FileError::ReadOnly { path: path.into() }.into());
    }
    retry::retry_on_lock_error(|| OpenOptions::new().write(true).open(path)).map(Some).map_err(to_error)
}

/// A temporary file for an atomic write. The name is fixed so that the next write deletes a file left by a
/// crash, which may contain secrets.
struct StagingFile(PathBuf);

impl StagingFile {
    fn get_path(target: &Path) -> PathBuf {
        let name = target.file_name().unwrap_or_default().display();
        target.with_file_name(format!(".{name}.mcpdesk-new"))
    }

    fn from_target(target: &Path) -> Self {
        let staged = Self(Self::get_path(target));
        remove_file_or_log_error(&staged.0);
        staged
    }

    fn write_contents(&self, bytes: &[u8], permission_source: Option<(&File, &Path)>) -> io::Result<()> {
        let write_and_sync = |mut file: &File| {
            if let Some(permission_source) = permission_source {
                permissions::copy_permissions(permission_source, (file, &self.0))?;
            }
            file.write_all(bytes)?;
            file.sync_all()
        };
        #[cfg(target_os = "linux")]
        if let Ok(file) = self.create_unnamed_file() {
            write_and_sync(&file)?;
            if self.link_file(&file).is_ok() {
                return Ok(());
            }
        }
        write_and_sync(&create_private_open_options().create_new(true).open(&self.0)?)
    }

    /// Creates an `O_TMPFILE` file, so that a process killed during the slow sync leaves no file. Some file
    /// systems do not support `O_TMPFILE`.
    #[cfg(target_os = "linux")]
    fn create_unnamed_file(&self) -> io::Result<File> {
        use std::os::unix::fs::OpenOptionsExt;
        create_private_open_options().custom_flags(libc::O_TMPFILE).open(self.0.parent().unwrap_or(&self.0))
    }

    #[cfg(target_os = "linux")]
    fn link_file(&self, file: &File) -> io::Result<()> {
        use rustix::fs::{AtFlags, CWD, linkat};
        let source = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
        Ok(linkat(CWD, source, CWD, &self.0, AtFlags::SYMLINK_FOLLOW)?)
    }
}

impl Drop for StagingFile {
    fn drop(&mut self) {
        remove_file_or_log_error(&self.0);
    }
}

/// Overwrites `file` in place to preserve its inode. Space padding first allocates the new length and then
/// overwrites the old trailing bytes, so a full disk leaves the contents unchanged and the text is valid
/// after each step.
fn overwrite_file_in_place(mut file: File, bytes: &[u8]) -> io::Result<()> {
    let old_length = file.seek(io::SeekFrom::End(0))?;
    let mut padded = bytes.to_vec();
    padded.resize(bytes.len().max(old_length as usize), b' ');
    if let Err(cause) = file.write_all(&vec![b' '; padded.len() - old_length as usize]) {
        file.set_len(old_length)?;
        return Err(cause);
    }
    file.rewind()?;
    file.write_all(&padded)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

#[cfg(unix)]
fn get_link_count(file: &File) -> io::Result<u64> {
    file.metadata().map(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata))
}

#[cfg(windows)]
fn get_link_count(file: &File) -> io::Result<u64> {
    winapi_util::file::information(file).map(|information| information.number_of_links())
}
