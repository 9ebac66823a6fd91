//! Writes the shell completions and man pages to an output directory. It is an example target, so that the
//! `mcpdesk` binary does not link the generators.

use std::path::PathBuf;
use std::{env, fs, io};

use clap::{Command, CommandFactory};
use clap_complete::Shell;

fn main() -> io::Result<()> {
    let output_directory =
        PathBuf::from(env::args_os().nth(1).ok_or(io::Error::other("missing argument: output directory"))?);
    let man_directory = output_directory.join("man1");
    fs::create_dir_all(&man_directory)?;
    for shell in [Shell::Bash, Shell::Fish, Shell::PowerShell, Shell::Zsh] {
        clap_complete::generate_to(shell, &mut build_visible_command(), "mcpdesk", &output_directory)?;
    }
    clap_mangen::generate_to(mcpdesk_cli::Cli::command(), man_directory)
}

/// Returns the CLI without its hidden subcommands, which `clap_complete` would otherwise include.
fn build_visible_command() -> Command {
    let all = mcpdesk_cli::Cli::command();
    Command::new("mcpdesk")
        .version(env!("CARGO_PKG_VERSION"))
        .args(all.get_arguments())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()))
}
