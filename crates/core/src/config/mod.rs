//! The merged global and project config files. Loading and querying are read-only.

mod bindings;
mod error;
mod file;
mod foreign_references;
mod multi_project;
mod plaintext_secret;
mod policy_file;
mod redacted_entry;
mod redacted_workspace;
mod server;
mod user_context;
mod workspace;

pub use error::ConfigError;
pub use file::{ConfigFile, FileContent};
pub use plaintext_secret::PlaintextSecret;
pub use policy_file::{POLICY_FILE_NAME, get_policy_path};
pub use redacted_entry::RedactedEntry;
pub use redacted_workspace::{RedactedServer, RedactedWorkspace, ServerOverrides};
pub use server::{Server, ServerId, ServerState, create_sort_key, get_section_key};
pub use user_context::UserContext;
pub use workspace::Workspace;
