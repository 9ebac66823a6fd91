//! Loads, validates and stores the registry's base URL.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use super::error::RegistryError;
use crate::filesystem::state_file::StateFile;
use crate::{Directories, Result, Workspace};

pub const OFFICIAL_URL: &str = "https://registry.modelcontextprotocol.io";
/// The environment variable that overrides the stored setting.
pub const URL_VARIABLE: &str = "MCPDESK_REGISTRY";

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct RegistryBaseUrl {
    /// Not redacted: the user edits the URL, and `validate_base_url` rejects credentials and query strings.
    pub url: String,
    /// Whether `url` comes from the environment variable rather than the stored setting.
    pub overridden: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct RegistrySetting {
    address: Option<String>,
}

impl StateFile for RegistrySetting {
    const FILE: &str = "registry.json";
}

/// Returns the registry's base URL. Fails if the stored setting is corrupt, so that a private query is never
/// sent to the public registry.
pub fn load_base_url(workspace: &Workspace) -> Result<RegistryBaseUrl> {
    Ok(match workspace.user.environment.get(URL_VARIABLE).filter(|url| !url.is_empty()) {
        Some(url) => RegistryBaseUrl { url: validate_base_url(url)?, overridden: true },
        None => {
            let url = RegistrySetting::load(&workspace.user.directories)?
                .address
                .unwrap_or_else(|| OFFICIAL_URL.into());
            RegistryBaseUrl { url, overridden: false }
        }
    })
}

/// Stores `url` as the registry's base URL. `None` restores the official registry.
pub fn set_base_url(directories: &Directories, url: Option<&str>) -> Result<()> {
    RegistrySetting { address: url.map(validate_base_url).transpose()? }
        .save(directories, &crate::filesystem::state_file::acquire_lock(directories)?)
}

pub fn validate_base_url(address: &str) -> Result<String> {
    let url = parse_base_url(address)?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err(RegistryError::CredentialsInUrl.into());
    }
    Ok(address.trim().into())
}

pub(super) fn parse_base_url(address: &str) -> Result<Url, RegistryError> {
    let url = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or(RegistryError::InvalidUrl)
}
