//! The `run` subcommand bypasses clap, because `run` adds to every server's startup time and forwards its
//! arguments to the server.

use std::ffi::OsString;

use mcpdesk_core::cursor::launcher_entry::RUN_COMMAND;
use mcpdesk_core::{Result, launcher};

use crate::context::CommandStatus;
use crate::error::CliError;
use crate::output;

/// Returns `args` without the program name if `args` invokes the `run` subcommand, except `run --help`.
pub fn find_launcher_args(args: &[OsString]) -> Option<&[OsString]> {
    match args {
        [_, _, only_argument] if only_argument == "--help" => None,
        [_, command, ..] if command == RUN_COMMAND => Some(&args[1..]),
        _ => None,
    }
}

pub fn launch_server(args: &[OsString]) -> Result<CommandStatus> {
    output::install_logger();
    let args = args.iter().zip(1..).map(|(arg, position)| {
        arg.to_str().map(String::from).ok_or(CliError::NonUtf8LauncherArgument { position })
    });
    std::process::exit(launcher::run_launcher(&args.collect::<Result<Vec<_>, _>>()?)?)
}
