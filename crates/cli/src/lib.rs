//! The CLI: parses arguments and prints text or JSON. `mcpdesk_core::ops` implements the use cases.

#![deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::print_stderr, clippy::print_stdout)]

mod commands;
mod context;
#[cfg(test)]
mod docs_generator;
mod error;
mod options;
mod output;

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::context::CommandStatus;
use crate::options::GlobalOptions;

/// A safe, fast editor for Cursor's mcp.json. With no command, opens the window.
#[derive(Parser)]
#[command(name = "mcpdesk", version, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<commands::Command>,
    #[command(flatten)]
    global_options: GlobalOptions,
}

pub fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().collect();
    let result = match commands::run::find_launcher_args(&args) {
        Some(launcher_args) => commands::run::launch_server(launcher_args),
        None => match parse_args(args) {
            Ok(cli) => commands::run_command(cli.command, &cli.global_options),
            Err(error) => {
                output::print_usage(&error);
                if error.use_stderr() {
                    return ExitCode::from(2);
                }
                Ok(CommandStatus::Success)
            }
        },
    };
    match result.and_then(|status| output::require_stdout_written().map(|()| status)) {
        Ok(CommandStatus::Success) => ExitCode::SUCCESS,
        Ok(CommandStatus::CheckFailed) => ExitCode::from(1),
        Err(error) => {
            output::print_error(&error);
            ExitCode::from(2)
        }
    }
}

/// Like `Cli::try_parse_from`, but leaks the parser, whose destructor takes a twentieth of a short command.
fn parse_args(args: Vec<OsString>) -> Result<Cli, clap::Error> {
    let mut command = ManuallyDrop::new(Cli::command());
    let mut matches = command.try_get_matches_from_mut(args)?;
    Cli::from_arg_matches_mut(&mut matches).map_err(|error| error.format(&mut command))
}
