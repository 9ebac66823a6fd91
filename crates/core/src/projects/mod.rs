//! The projects on this machine: those that Cursor or mcpdesk has opened, and those below added directories.

mod code_workspace;
mod discovery;
mod discovery_cache;
mod error;
mod known;
mod project_list;

pub use code_workspace::{is_code_workspace, read_code_workspace, read_workspace_folders};
pub use discovery::{Discovery, ScanProgress, discover_projects, has_config_file};
pub use known::{
    KnownProject, KnownProjects, ProjectSource, ProjectState, list_known_projects, scan_known_projects,
};
pub use project_list::{
    OpenLocation, add_directory, find_last_code_workspace, find_last_project, list_added_directories,
    list_recent_projects, record_open_project, remove_directory, resolve_added_path, resolve_listed_path,
    was_all_projects_open,
};
