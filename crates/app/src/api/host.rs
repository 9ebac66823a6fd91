//! The `WindowHost` trait: the OS operations that request handlers require. `src-tauri` implements it.

use std::io;
use std::path::{Path, PathBuf};

use mcpdesk_core::settings::Theme;

pub trait WindowHost {
    /// Blocks until the dialog closes. Returns `None` if the user cancels.
    fn choose_path(&self, dialog: PathDialog) -> Option<PathBuf>;
    /// Opens `path` in the default application for its type.
    fn open_file(&self, path: &Path) -> io::Result<()>;
    /// Applies `theme` to the title bar, the menus and the native dialogs.
    fn set_theme(&self, theme: Theme);
    /// Exits the application without confirmation.
    fn quit(&self);
}

pub struct PathDialog {
    pub kind: PathKind,
    pub title: &'static str,
    pub initial_directory: PathBuf,
}

pub enum PathKind {
    File,
    Directory,
    CodeWorkspace,
}
