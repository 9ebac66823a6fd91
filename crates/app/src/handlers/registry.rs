use std::sync::Arc;

use mcpdesk_core::ops::import::RegistryListing;
use mcpdesk_core::registry::{self, RegistryBaseUrl};
use mcpdesk_core::{Redacted, Result};
use serde::Serialize;
use ts_rs::TS;

use crate::state::AppState;

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct RegistryPage {
    pub listings: Vec<ListingView>,
    /// Not redacted: the opaque pagination cursor of the next page, which is never displayed.
    pub next_cursor: Option<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ListingView {
    pub id: usize,
    pub name: Redacted,
    pub title: Redacted,
    pub description: Redacted,
    pub version: Redacted,
    pub deprecated: bool,
    pub install_options: Vec<Redacted>,
    pub notes: Vec<Redacted>,
}

impl AppState {
    pub fn search_registry(&self, text: &str, cursor: Option<&str>) -> Result<RegistryPage> {
        let page = registry::search_servers(&self.get_registry_url()?.url, text, cursor)?;
        let listings = page.listings.into_iter().map(Arc::new);
        let views = listings.map(|it| ListingView::new(self.imports.listings.push(it.clone()), &it));
        Ok(RegistryPage {
            listings: views.collect(),
            next_cursor: page.next_cursor.map(Redacted::into_string),
        })
    }

    pub fn get_registry_url(&self) -> Result<RegistryBaseUrl> {
        registry::load_base_url(&self.get_snapshot().workspace)
    }

    /// An empty `url` resets the setting to the official registry.
    pub fn set_registry_url(&self, url: &str) -> Result<RegistryBaseUrl> {
        registry::set_base_url(&self.get_directories(), Some(url).filter(|url| !url.trim().is_empty()))?;
        self.get_registry_url()
    }
}

impl ListingView {
    fn new(id: usize, listing: &RegistryListing) -> Self {
        Self {
            id,
            name: listing.name.clone(),
            title: listing.title.clone(),
            description: listing.description.clone(),
            version: listing.version.clone(),
            deprecated: listing.deprecated,
            install_options: listing.install_options.iter().map(|option| option.kind.into()).collect(),
            notes: listing.notes.clone(),
        }
    }
}
