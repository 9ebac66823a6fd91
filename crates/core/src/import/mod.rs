//! Imports servers from text, links, registry listings and other clients' config files.
//!
//! This module writes no file, runs no command and does not use the network. Entries may contain secrets,
//! so the types that store them implement neither `Debug` nor `Serialize`.

mod add_command;
mod blocks;
pub(crate) mod bridge;
mod clients;
mod command;
mod command_paths;
mod conflicts;
mod directory;
mod entry;
mod error;
mod extract_sections;
mod extract_text;
mod fields;
mod imported_server;
mod infer_name;
mod input;
mod limits;
mod link;
mod locate_servers;
mod normalize_command;
pub mod other_clients;
mod parse;
mod parsed_import;
mod placeholders;
mod plugins;
mod quote;
mod readme_syntax;
mod server_json;
mod source;
#[cfg(test)]
mod tests;
mod values;
mod variables;
mod working_directory;

pub(crate) use clients::{ClientDescriptor, detect_client_by_path};
pub use clients::{ClientFile, find_client_files};
pub use conflicts::{ImportConflict, find_conflicts, format_summary};
pub(crate) use entry::has_command_or_url;
pub use imported_server::ImportedServer;
pub(crate) use infer_name::format_variable_name;
pub use infer_name::identify_server;
pub use link::is_link;
pub use other_clients::add_plugin_notes;
pub(crate) use server_json::parse_listing;
pub use server_json::{InstallOption, RegistryListing};

pub use error::ImportError;
pub use input::{ImportInput, ImportInputView};
pub use parsed_import::ParsedImport;
use quote::quote_name;
pub use source::{parse_import, read_client_files, read_file};
pub(crate) use variables::ReferenceSyntax;
