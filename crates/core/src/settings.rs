//! The user's preferences. The registry URL and the search directories have their own state files.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::cursor::timeout::{DEFAULT_STARTUP_TIMEOUT, MAX_STARTUP_TIMEOUT};
use crate::filesystem::state_file::StateFile;
use crate::{Diagnostic, Directories, ErrorCode, Remediation, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub theme: Theme,
    /// The test timeout for an entry without `startupTimeoutSec`. `None` selects Cursor's default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_timeout_seconds: Option<TimeoutSeconds>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

/// A number of seconds from 1 to `MAX_STARTUP_TIMEOUT`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub struct TimeoutSeconds(u64);

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("The test timeout must be a whole number of seconds from 1 to {}.", MAX_STARTUP_TIMEOUT.as_secs())]
    InvalidTimeout,
}

impl StateFile for Settings {
    const FILE: &str = "settings.json";
}

impl Settings {
    /// Logs a warning and returns the defaults if the file is unreadable, because no preference is essential.
    pub fn load_or_default(directories: &Directories) -> Self {
        Self::load(directories)
            .inspect_err(|error| tracing::warn!("Using the default settings: {error}"))
            .unwrap_or_default()
    }

    pub fn get_test_timeout(&self) -> Duration {
        self.test_timeout_seconds.map_or(DEFAULT_STARTUP_TIMEOUT, |it| Duration::from_secs(it.0))
    }
}

pub fn set_theme(directories: &Directories, theme: Theme) -> Result<()> {
    Settings::update(directories, |settings| settings.theme = theme)
}

/// Parses and stores `seconds`. Blank text restores the default.
pub fn set_test_timeout(directories: &Directories, seconds: &str) -> Result<()> {
    let timeout = match seconds.trim() {
        "" => None,
        digits => {
            let number: u64 = digits.parse().map_err(|_| SettingsError::InvalidTimeout)?;
            Some(TimeoutSeconds::try_from(number)?)
        }
    };
    Settings::update(directories, |settings| settings.test_timeout_seconds = timeout)
}

impl TryFrom<u64> for TimeoutSeconds {
    type Error = SettingsError;

    fn try_from(seconds: u64) -> Result<Self, SettingsError> {
        let is_in_range = (1..=MAX_STARTUP_TIMEOUT.as_secs()).contains(&seconds);
        is_in_range.then_some(Self(seconds)).ok_or(SettingsError::InvalidTimeout)
    }
}

impl Diagnostic for SettingsError {
    fn code(&self) -> ErrorCode {
        ErrorCode::Invalid
    }

    fn remediation(&self) -> Remediation {
        Remediation::new("Leave it empty for the default.")
    }
}
