//! Reads the desktop app's own switches, approvals and logs. Their formats are private, so anything unexpected
//! is an error or `Unknown`. See `docs/status-reference.md`.

mod approval_hash;
mod attempt;
mod cache;
mod database;
mod error;
mod log_entry;
mod log_event;
mod log_files;
mod settings;
mod watch_list;
mod workspaces;

pub use self::approval_hash::compute_approval_hash;
pub use self::attempt::{AttemptOutcome, ConnectionAttempt};
pub use self::cache::load_cached_approvals;
pub use self::log_entry::LogEntry;
pub use self::log_files::{CursorLogs, ServerLog};
pub use self::settings::{CursorApproval, CursorSettings, CursorSwitch, LogOwner};
pub use self::watch_list::{
    CursorFileKind, classify_cursor_file, is_state_directory, list_cursor_directories,
};
