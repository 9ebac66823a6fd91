//! The core library of mcpdesk, independent of the GUI and the CLI. See `docs/architecture.md`.

pub mod change;
mod command_line;
pub mod config;
pub mod cursor;
pub mod detection;
mod directories;
pub mod environment;
pub mod error;
mod error_view;
pub mod export;
pub mod filesystem;
pub mod history;
pub mod http;
pub mod import;
pub mod inventory;
pub mod jsonc;
pub mod launcher;
pub mod lint;
pub mod mcp;
pub mod ops;
pub mod presentation;
pub mod probe;
pub mod process;
pub mod registry;
pub mod repair;
mod secret_id;
pub mod secrets;
pub mod text;
pub mod url_encoding;

pub use config::{UserContext, Workspace};
pub use directories::{Directories, FileId, Project, Scope};
pub use environment::Environment;
pub use error::{Diagnostic, Error, ErrorCode, Remediation, Result, SuggestedAction};
pub use error_view::{ErrorView, RemediationView};
pub use secrets::redact::Redacted;
