use std::path::PathBuf;
use std::sync::Arc;

use mcpdesk_core::ops::import::{ImportedServer, RegistryListing};

use super::id_table::IdTable;
use super::latest_slot::LatestResultSlot;

/// Import input, which is never sent to the frontend because it may contain secrets.
#[derive(Default)]
pub struct ImportStore {
    /// The servers of the latest parsed import.
    pub servers: LatestResultSlot<Vec<ImportedServer>>,
    pub files: IdTable<PathBuf>,
    pub listings: IdTable<Arc<RegistryListing>>,
}
