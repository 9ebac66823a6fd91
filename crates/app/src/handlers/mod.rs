//! The request methods of `AppState` with their parameter and response types, one file per feature.

pub mod action;
pub mod change_action;
pub mod completions;
mod draft;
pub mod findings;
pub mod history;
pub mod import;
pub mod lost_servers;
pub mod overview;
pub mod probe;
pub mod project_list;
pub mod projects;
pub mod registry;
pub mod secret_sources;
pub mod secrets;
pub mod server_table;
pub mod settings;
pub mod setup;
pub mod status;
pub mod tool_call;
mod tools;
pub mod transfer;
pub mod versions;
