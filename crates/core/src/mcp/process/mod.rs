//! Spawns a server's command as Cursor does, in a process tree that can be terminated as a unit.

#[cfg(unix)]
mod descendants;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

#[cfg(unix)]
pub use self::unix::{ProcessTree, listen_for_termination};
#[cfg(windows)]
pub use self::windows::{ProcessTree, listen_for_termination};
use super::error::ProcessError;
use crate::cursor::{StdioLaunch, find_program, is_path_variable};

/// The delay before the process tree is killed, which allows a server such as `docker run` to clean up.
const GRACE_PERIOD: Duration = Duration::from_millis(250);
/// A process in uninterruptible sleep does not exit on a kill signal, so the wait is bounded.
const KILL_TIMEOUT: Duration = Duration::from_secs(2);

/// The system's default search path when PATH is unset.
const DEFAULT_PATH: &str = if cfg!(windows) { "" } else { "/usr/bin:/bin" };

type StdioPipes = (ChildStdin, ChildStdout, ChildStderr);

pub fn spawn_server(
    launch: &StdioLaunch,
    environment: &BTreeMap<String, String>,
) -> Result<(ProcessTree, StdioPipes), ProcessError> {
    if !launch.working_directory.is_dir() {
        return Err(ProcessError::MissingWorkingDirectory { path: launch.working_directory.clone() });
    }
    let program = resolve_program(launch, get_search_path(launch, environment))?;

    // Given the full path of a `.cmd` shim, the standard library runs it through cmd.exe with safe quoting.
    let mut command = Command::new(&program);
    command
        .args(&launch.args)
        .env_clear()
        .envs(environment)
        .envs(&launch.env)
        .current_dir(&launch.working_directory);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    ProcessTree::spawn(command).map_err(|cause| ProcessError::SpawnFailed { program, cause: cause.into() })
}

/// Returns the PATH used to resolve the server's command.
pub fn get_search_path<'a>(launch: &'a StdioLaunch, environment: &'a BTreeMap<String, String>) -> &'a str {
    let path = launch.env.iter().chain(environment).find(|(name, _)| is_path_variable(name));
    path.map_or(DEFAULT_PATH, |(_, value)| value)
}

fn resolve_program(launch: &StdioLaunch, path: &str) -> Result<PathBuf, ProcessError> {
    let StdioLaunch { program, working_directory: directory, .. } = launch;
    if let Some(found) = find_program(program, path, directory) {
        return Ok(found);
    }
    if program.contains(std::path::is_separator) && directory.join(program).exists() {
        let cause = io::Error::from(io::ErrorKind::PermissionDenied).into();
        return Err(ProcessError::SpawnFailed { program: directory.join(program), cause });
    }
    Err(ProcessError::CommandNotFound { program: program.clone(), has_args: !launch.args.is_empty() })
}
