//! The Settings dialog, and the requests that open a file in another program.

use mcpdesk_core::desktop::{self, CliLinkState};
use mcpdesk_core::filesystem::state_file::StateFile;
use mcpdesk_core::settings::{self, Settings, Theme};
use mcpdesk_core::{ErrorView, FileId, Result};
use serde::Serialize;
use ts_rs::TS;

use crate::state::AppState;

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct SettingsView {
    pub theme: Theme,
    pub test_timeout_seconds: u64,
    /// `None` if the platform's package puts the command line on PATH.
    pub cli_link: Option<CliLinkState>,
    /// Set if the settings file is unreadable. The other fields then have the defaults.
    pub error: Option<ErrorView>,
}

impl AppState {
    pub fn get_settings(&self) -> SettingsView {
        let user = &self.get_snapshot().workspace.user;
        let loaded = Settings::load(&user.directories);
        let error = loaded.as_ref().err().map(|error| ErrorView::with_tilde_paths(error, &user.directories));
        let settings = loaded.unwrap_or_default();
        SettingsView {
            theme: settings.theme,
            test_timeout_seconds: settings.get_test_timeout().as_secs(),
            cli_link: desktop::get_cli_link_state(user),
            error,
        }
    }

    pub fn set_theme(&self, theme: Theme) -> Result<SettingsView> {
        settings::set_theme(&self.get_directories(), theme).map(|()| self.get_settings())
    }

    pub fn set_test_timeout(&self, seconds: &str) -> Result<SettingsView> {
        settings::set_test_timeout(&self.get_directories(), seconds).map(|()| self.get_settings())
    }

    pub fn install_cli_link(&self) -> Result<SettingsView> {
        desktop::install_cli_link(&self.get_snapshot().workspace.user).map(|()| self.get_settings())
    }

    /// Blocks until the login shell has supplied PATH.
    pub fn open_in_cursor(&self, file_id: FileId) -> Result<()> {
        self.login.wait_for_result();
        desktop::open_in_cursor(&self.load_file_workspace(file_id)?, file_id)
    }

    /// Blocks until the login shell has supplied PATH.
    pub fn reveal_file(&self, file_id: FileId) -> Result<()> {
        self.login.wait_for_result();
        desktop::reveal_file(&self.load_file_workspace(file_id)?, file_id)
    }
}
