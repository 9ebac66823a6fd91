//! Detects global entries whose behaviour depends on project files. Such entries require approval, like
//! project entries.

use std::path::{Path, PathBuf};

use super::resolved_launch::ResolvedLaunch;
use crate::Project;
use crate::cursor::{LaunchConfig, LaunchResolver, ServerConfig, ServerField};
use crate::filesystem;
use crate::jsonc::Node;

/// Returns whether the entry's env file or program is in the project, or its command, an argument or a
/// variable contains a project path. It is undecidable whether the server reads or executes such a path.
pub fn depends_on_project(resolver: &LaunchResolver, entry: &Node, resolved: &ResolvedLaunch) -> bool {
    let (Some(Project { root: project }), LaunchConfig::Stdio(launch)) = (resolver.project, &resolved.launch)
    else {
        return false;
    };
    let real_project = filesystem::resolve_symlinks(project).unwrap_or_else(|_| project.clone());
    let is_in_project = |path: PathBuf| {
        path.starts_with(project)
            || !filesystem::is_network_path(&path)
                && filesystem::resolve_symlinks(&path).is_ok_and(|real| real.starts_with(&real_project))
    };
    let env_file = ServerConfig::new(entry).get_text(ServerField::EnvFile);
    // A missing env file adds no variable.
    let env_file = env_file
        .map(|it| resolver.resolve_env_file_path(it))
        .filter(|it| !filesystem::is_network_path(it) && it.is_file());
    let mut values = std::iter::once(&launch.program).chain(&launch.args).chain(launch.env.values());
    env_file.into_iter().chain(resolved.program.clone()).any(is_in_project)
        || values.any(|value| {
            contains_directory(value, project)
                || value.contains(['/', '\\']) && is_in_project(launch.working_directory.join(value))
        })
}

/// Returns whether `value`, such as a script, a PATH or `--config=DIR/a`, contains `directory`.
fn contains_directory(value: &str, directory: &Path) -> bool {
    let continues_name = |next: char| next.is_alphanumeric() || matches!(next, '-' | '_' | '.');
    value.split(&*directory.to_string_lossy()).skip(1).any(|rest| !rest.starts_with(continues_name))
}
