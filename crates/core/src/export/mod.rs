//! Exports entries with their secrets and user-specific paths replaced by variables, for Cursor or another client.

mod client;
mod client_export;
mod dialect;
mod error;
mod link;
mod possible_secrets;
mod server;
mod substitution;
#[cfg(test)]
mod tests;
mod variables;

pub use self::client::ExportClient;
pub use self::client_export::ClientExport;
pub use self::error::ExportError;
pub use self::link::{format_install_link, format_snippet};
pub use self::server::{ServerExport, export_servers};
