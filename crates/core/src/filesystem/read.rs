use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::SystemTime;

use super::error::FileError;
use super::retry;
use crate::{Error, Result};

const MIB: u64 = 1 << 20;
pub const CONFIG_LIMIT: u64 = 8 * MIB;
pub const IMPORT_LIMIT: u64 = 64 * MIB;

/// Reads a regular file of at most `limit` bytes. Returns `None` if `path` does not exist.
pub fn read_file(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let to_error = |cause| Error::io("read", path, &cause);
    if cfg!(windows) {
        resolve_symlinks(path)?;
    }
    // Opening a pipe or a device could block, so the file type is checked first.
    let metadata = match fs::metadata(path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.map_err(to_error)?,
    };
    if !metadata.is_file() {
        return Err(FileError::NotRegular { path: path.into() }.into());
    }
    check_size_limit(path, metadata.len(), limit)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    retry::retry_on_lock_error(|| File::open(path)?.take(limit + 1).read_to_end(&mut bytes))
        .map_err(to_error)?;
    check_size_limit(path, bytes.len() as u64, limit)?;
    Ok(Some(bytes))
}

pub fn check_size_limit(path: &Path, size: u64, limit: u64) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(FileError::TooLarge { path: path.into(), limit_mib: limit / MIB }.into())
}

/// Returns `path` with all symlinks resolved. Its trailing components need not exist.
pub fn resolve_symlinks(path: &Path) -> Result<PathBuf> {
    const MAX_SYMLINK_COUNT: usize = 40;
    let mut rest = std::path::absolute(path).map_err(|cause| Error::io("find", path, &cause))?;
    #[cfg(target_os = "linux")]
    if is_free_of_symlinks(&rest) && !rest.components().any(|it| it == Component::ParentDir) {
        return Ok(rest.components().collect());
    }
    'links: for _ in 0..MAX_SYMLINK_COUNT {
        let (mut real, mut components) = (PathBuf::new(), rest.components());
        while let Some(component) = components.next() {
            if component == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(component);
            let Ok(target) = fs::read_link(&real) else { continue };
            if is_network_path(&target) && !is_network_path(&real) {
                return Err(FileError::NetworkSymlink { path: real }.into());
            }
            real.pop();
            rest = real.join(dunce::simplified(&target)).join(components.as_path());
            continue 'links;
        }
        return Ok(real);
    }
    Err(FileError::SymlinkLoop { path: path.into() }.into())
}

/// Returns `true` only if `path` exists and has no symlink. Needs one lookup instead of one per component.
#[cfg(target_os = "linux")]
fn is_free_of_symlinks(path: &Path) -> bool {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
    openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS).is_ok()
}

/// Returns whether `path` is a network path. Accessing such a path makes Windows authenticate to the remote
/// host.
pub fn is_network_path(path: &Path) -> bool {
    let is_local = |prefix| match prefix {
        // A volume mounted on a directory.
        Prefix::Verbatim(name) => name.as_encoded_bytes().starts_with(b"Volume{"),
        _ => matches!(prefix, Prefix::Disk(_) | Prefix::VerbatimDisk(_)),
    };
    matches!(path.components().next(), Some(Component::Prefix(prefix)) if !is_local(prefix.kind()))
}

/// Returns the size and modification time of `path`.
pub fn get_file_stamp(path: &Path) -> std::io::Result<(u64, SystemTime)> {
    path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?)))
}
