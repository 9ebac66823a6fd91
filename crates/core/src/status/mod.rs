//! Joins Cursor's switch, approval and log into one status per server. See `docs/status-reference.md`.

mod description;
mod entry_age;
mod entry_times;
mod log_redactor;
mod reader;
mod reason;
mod view;

pub use self::reader::StatusReader;
pub use self::view::{LogTime, ServerLogView, ServerStatus, StatusKind};
