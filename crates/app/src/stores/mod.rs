//! The mutable state, in separately locked stores. Lock guards are private to this module, and no store
//! performs I/O.

mod arc_cell;
mod draft;
mod id_table;
mod import;
mod latest_slot;
mod login;
mod lost_servers;
mod preview;
mod probe;
mod tool_session;
mod update_test;

pub use arc_cell::ArcCell;
pub use draft::{DraftSlot, DraftStore};
pub use id_table::IdTable;
pub use import::ImportStore;
pub use login::LoginStore;
pub use lost_servers::LostServerStore;
pub use preview::{PreviewStore, StoredPreview};
pub use probe::{ProbeRecord, ProbeStore, StoredProbePlan};
pub use tool_session::ToolSessionStore;
pub use update_test::UpdateTestStore;
