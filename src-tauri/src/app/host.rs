//! File dialogs and the other desktop services that requests use.

use std::io;
use std::path::{Path, PathBuf};

use mcpdesk_app::api::{PathDialog, PathKind, WindowHost};
use mcpdesk_core::settings::Theme;
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::DialogExt;

use crate::theme::to_native_theme;

/// The window label in `tauri.conf.json`.
pub const WINDOW_LABEL: &str = "main";

pub struct TauriHost<'a>(pub &'a AppHandle);

impl WindowHost for TauriHost<'_> {
    fn choose_path(&self, PathDialog { kind, title, initial_directory }: PathDialog) -> Option<PathBuf> {
        let window = self.0.get_webview_window(WINDOW_LABEL)?;
        let dialog = self.0.dialog().file().set_parent(&window);
        let dialog = dialog.set_title(title).set_directory(initial_directory);
        let selection = match kind {
            PathKind::File => dialog.blocking_pick_file(),
            PathKind::CodeWorkspace => {
                dialog.add_filter("Workspace", &["code-workspace"]).blocking_pick_file()
            }
            PathKind::Directory => dialog.blocking_pick_folder(),
        };
        selection?
            .into_path()
            .inspect_err(|error| tracing::warn!("The selection is not a path: {error}"))
            .ok()
    }

    fn open_file(&self, path: &Path) -> io::Result<()> {
        // `open::that` reports the launcher's exit status. On Windows, only `open::that_detached` avoids a
        // shell.
        if cfg!(windows) { open::that_detached(path) } else { open::that(path) }
    }

    fn set_theme(&self, theme: Theme) {
        self.0.set_theme(to_native_theme(theme));
    }

    fn quit(&self) {
        self.0.exit(0);
    }
}
