//! The user, project and application directories, and the identity of the config files in them.

mod error;
mod file_id;
mod project;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use self::error::DirectoryError;
pub use self::file_id::{FileId, Scope};
pub use self::project::Project;
use crate::Result;

/// Cursor's config directory, relative to the home or project directory.
pub const CURSOR_DIRECTORY: &str = ".cursor";
pub const CONFIG_FILE_NAME: &str = "mcp.json";

#[derive(Debug, Clone)]
pub struct Directories {
    pub home: PathBuf,
    /// mcpdesk's data directory: history, settings and the secret index.
    pub data: PathBuf,
    /// The config directory of other applications.
    pub config: PathBuf,
}

impl Directories {
    /// Returns the current user's directories.
    pub fn from_environment() -> Result<Self> {
        let (home, data, config) = find_user_directories().ok_or(DirectoryError::HomeNotFound)?;
        Ok(Self { home, data: data.join("mcpdesk"), config })
    }

    /// Returns the default directories of the user's account, ignoring environment variables. Not thread-safe.
    #[cfg(unix)]
    pub fn from_account() -> Option<Self> {
        use std::ffi::{CStr, OsStr};
        use std::os::unix::ffi::OsStrExt;

        // SAFETY: the record and its strings are valid until the next lookup, and `home` is copied before that.
        let home = unsafe {
            let path = libc::getpwuid(libc::getuid()).as_ref()?.pw_dir;
            (!path.is_null()).then(|| CStr::from_ptr(path))?
        };
        let mut directories = Self::from_home(OsStr::from_bytes(home.to_bytes()).as_ref());
        if cfg!(target_os = "macos") {
            directories.config = directories.home.join("Library/Application Support");
            directories.data = directories.config.join("mcpdesk");
        }
        Some(directories)
    }

    /// Returns `None`, because Cursor and mcpdesk locate the directories only by environment variables.
    #[cfg(windows)]
    pub fn from_account() -> Option<Self> {
        None
    }

    /// Derives all directories from `home`, ignoring environment variables.
    pub fn from_home(home: &Path) -> Self {
        let (data, config) = (home.join(".local/share/mcpdesk"), home.join(".config"));
        Self { home: home.into(), data, config }
    }

    pub fn get_global_config_path(&self) -> PathBuf {
        join_config_path(&self.home)
    }

    pub fn format_tilde_path(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(relative_path) => format!("~{MAIN_SEPARATOR}{}", relative_path.display()),
            Err(_) => path.display().to_string(),
        }
    }

    fn is_home(&self, directory: &Path) -> bool {
        directory == self.home || dunce::canonicalize(&self.home).is_ok_and(|home| home == directory)
    }
}

fn join_config_path(root: &Path) -> PathBuf {
    root.join(CURSOR_DIRECTORY).join(CONFIG_FILE_NAME)
}

/// Returns the home, local data and config directories.
#[cfg(unix)]
fn find_user_directories() -> Option<(PathBuf, PathBuf, PathBuf)> {
    let base = directories::BaseDirs::new()?;
    Some((base.home_dir().into(), base.data_local_dir().into(), base.config_dir().into()))
}

/// Reads the directories from environment variables, as Cursor does. The `directories` crate calls the
/// Windows API, which ignores those variables.
#[cfg(windows)]
fn find_user_directories() -> Option<(PathBuf, PathBuf, PathBuf)> {
    let home = std::env::home_dir()?;
    let directory = |variable, default_name| {
        let named = std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
        named.unwrap_or_else(|| home.join("AppData").join(default_name))
    };
    let (data, config) = (directory("LOCALAPPDATA", "Local"), directory("APPDATA", "Roaming"));
    Some((home, data, config))
}
