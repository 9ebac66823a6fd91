//! Provides a stable path to the `mcpdesk` CLI executable.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::cursor::launcher_entry::PROGRAM;
use crate::filesystem::{self, state_file::StoreLock};
use crate::{Directories, Error, Result};

/// Returns the path of `mcpdesk` in the directory of the current executable.
pub fn get_cli_path() -> Result<PathBuf> {
    let current_executable =
        std::env::current_exe().map_err(|cause| Error::io("find", PROGRAM.as_ref(), &cause))?;
    // On macOS and Windows `current_exe` can return a symlink, but the CLI is in its target's directory.
    let resolved_path =
        current_executable.is_symlink().then(|| dunce::canonicalize(&current_executable).ok()).flatten();
    Ok(dunce::simplified(&resolved_path.unwrap_or(current_executable)).with_file_name(get_executable_name()))
}

/// Returns the launcher path to write into server entries and the shell profile. `install_launcher` creates
/// the file.
pub fn get_launcher_path(directories: &Directories) -> Result<PathBuf> {
    let installed = get_cli_path()?;
    Ok(if is_transient_path(&installed) { get_launcher_copy_path(directories) } else { installed })
}

/// Returns the launcher path. If the path is in the data directory, first creates or updates the copy of the
/// executable at that path.
pub fn install_launcher(directories: &Directories, _lock: &StoreLock) -> Result<PathBuf> {
    let (source, launcher) = (get_cli_path()?, get_launcher_path(directories)?);
    let source_stamp =
        filesystem::get_file_stamp(&source).map_err(|cause| Error::io("find", &source, &cause))?;
    if filesystem::get_file_stamp(&launcher).is_ok_and(|stamp| stamp == source_stamp) {
        return Ok(launcher);
    }
    filesystem::create_private_directory(launcher.parent().unwrap_or(&directories.data))?;
    let (staged_path, previous_path) = (launcher.with_extension("new"), launcher.with_extension("old"));
    let copy = || {
        // Copy only the contents: `fs::copy` would preserve a quarantine attribute or a read-only mode.
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
        let mut file = options.write(true).create(true).truncate(true).open(&staged_path)?;
        std::io::copy(&mut File::open(&source)?, &mut file)?;
        file.set_modified(source_stamp.1).and_then(|()| file.sync_all())?;
        drop(file);
        // Windows allows renaming a running executable, but not overwriting it.
        if cfg!(windows) {
            let _ = std::fs::remove_file(&previous_path);
            let _ = std::fs::rename(&launcher, &previous_path);
        }
        std::fs::rename(&staged_path, &launcher)
    };
    copy().map_err(|cause| Error::io("write", &launcher, &cause))?;
    Ok(launcher)
}

pub fn get_launcher_copy_path(directories: &Directories) -> PathBuf {
    directories.data.join("bin").join(get_executable_name())
}

fn get_executable_name() -> String {
    format!("{PROGRAM}{}", std::env::consts::EXE_SUFFIX)
}

/// Returns whether `program` is in a build directory, a disk image, an AppImage or a versioned directory.
fn is_transient_path(program: &Path) -> bool {
    let has_transient_name = |directory: &Path| {
        let name = directory.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(".mount_")
            || name.starts_with("appimage_extracted")
            || name == "AppTranslocation"
            || name == "Cellar"
            || name == "Caskroom"
    };
    let is_build_directory =
        |directory: &Path| directory.ends_with("debug") || directory.ends_with("release");
    program.starts_with("/Volumes")
        || program.starts_with("/nix/store")
        || program.parent().is_some_and(is_build_directory)
        || program.ancestors().any(has_transient_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detects_transient_executable_paths() {
        for path in [
            "/src/mcpdesk/target/release/mcpdesk",
            "/Volumes/mcpdesk/mcpdesk.app/Contents/MacOS/mcpdesk",
            "/private/var/folders/x/AppTranslocation/1/d/mcpdesk.app/Contents/MacOS/mcpdesk",
            "/opt/homebrew/Cellar/mcpdesk/0.1.0/bin/mcpdesk",
            "/tmp/.mount_mcpdesAbC/usr/bin/mcpdesk",
        ] {
            assert!(is_transient_path(path.as_ref()), "{path}");
        }
        for path in ["/usr/bin/mcpdesk", "/Applications/mcpdesk.app/Contents/MacOS/mcpdesk"] {
            assert!(!is_transient_path(path.as_ref()), "{path}");
        }
    }
}
