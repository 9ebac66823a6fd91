//! The GUI's backend, independent of Tauri.
//!
//! A request loads an immutable snapshot of the config files and reads it without holding a lock. All mutable
//! state is in the `stores` module. Text in a response is `Redacted`, unless its field documents an
//! exemption.

pub mod api;
mod cursor_watcher;
mod draft;
mod error;
mod finding_view;
mod fix_view;
mod handlers;
mod lock;
pub mod log;
mod machine;
mod snapshot;
mod state;
mod stores;
#[cfg(test)]
mod tests;
mod watcher;

pub use draft::{DraftEdit, DraftTarget, DraftView};
pub use finding_view::FindingView;
pub use handlers::action::{ChangePreview, CommitResult};
pub use handlers::change_action::ChangeAction;
pub use handlers::completions::Completions;
pub use handlers::history::HistoryItem;
pub use handlers::import::{ClientView, ImportChoice, ImportPreview, ImportSource};
pub use handlers::overview::Overview;
pub use handlers::probe::{DraftProbeResult, ProbePlan, ProbeProgress, ProbeTarget};
pub use handlers::project_list::ProjectList;
pub use handlers::registry::RegistryPage;
pub use handlers::secrets::{SecretSource, SecretSubject};
pub use handlers::server_table::TableRow;
pub use handlers::settings::SettingsView;
pub use handlers::setup::SetupView;
pub use handlers::status::{CursorStatusRow, StatusDetails};
pub use handlers::tool_call::ToolCallRequest;
pub use handlers::transfer::TransferTarget;
pub use snapshot::EnvironmentState;
pub use state::AppState;
