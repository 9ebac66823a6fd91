//! `mcpdesk run`, which Cursor starts in place of a server whose secrets are in the keychain.

mod error;
mod exec;
mod foreign_references;
mod origin;
mod relay;
mod sequencer;
mod values;

pub use self::error::LauncherError;
pub use self::exec::run_launcher;
pub use self::relay::relay_streams;
