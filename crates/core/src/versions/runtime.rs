//! Finds the Node.js and Python versions of a runner, which affect the release that it selects.

use std::path::PathBuf;
use std::time::Duration;

use super::settings::RunnerContext;
use crate::process::{create_background_command, run_command_with_timeout};

const QUERY_TIMEOUT: Duration = Duration::from_secs(10);

/// What `pipx environment` reports.
#[derive(Default)]
pub struct PipxDefaults {
    pub python: Option<String>,
    pub backend: Option<String>,
}

pub fn query_node_version(context: &RunnerContext) -> Option<String> {
    Some(run_query(context, "node", &["--version"])?.trim_start_matches('v').into())
}

pub fn query_uv_python_version(context: &RunnerContext) -> Option<String> {
    run_query(context, "uv", &["python", "find", "--system", "--no-project", "--offline", "--show-version"])
}

pub fn query_python_version(context: &RunnerContext, program: &str) -> Option<String> {
    Some(run_query(context, program, &["--version"])?.strip_prefix("Python ")?.into())
}

pub fn query_pipx_defaults(context: &RunnerContext) -> PipxDefaults {
    let output = run_query(context, "pipx", &["environment"]).unwrap_or_default();
    // The derived values follow those that the user set.
    let get_value =
        |prefix: &str| output.lines().rev().find_map(|line| line.strip_prefix(prefix)).map(String::from);
    PipxDefaults { python: get_value("PIPX_DEFAULT_PYTHON="), backend: get_value("PIPX_RESOLVED_BACKEND=") }
}

/// Returns the trimmed output of `program`. Returns `None` if it fails, or if a project chose or contains it.
fn run_query(context: &RunnerContext, program: &str, args: &'static [&'static str]) -> Option<String> {
    let (resolver, home) = (&context.resolver, &context.resolver.directories.home);
    let search_path = context.variables.get("PATH").filter(|it| it.is_trusted)?;
    let path = resolver.locate_program(program, search_path.value)?;
    if resolver.project.is_some_and(|project| path.starts_with(&project.root) && project.root != *home) {
        return None;
    }
    let run = |(path, args): &(PathBuf, &'static [&'static str])| {
        let mut command = create_background_command(path);
        // A version manager's shim reads the files of its working directory.
        command.args(args.iter()).envs(resolver.environment.variables()).current_dir(home);
        let (status, output) = run_command_with_timeout(command, &[], QUERY_TIMEOUT).ok()?;
        status.success().then(|| String::from_utf8_lossy(&output).trim().to_owned())
    };
    context.query_cache.borrow_mut().entry((path, args)).or_insert_with_key(run).clone()
}
