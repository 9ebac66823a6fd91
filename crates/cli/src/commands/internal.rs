//! Hidden subcommands, invoked by the mcpdesk executables, by the installer, and by the command that mcpdesk
//! adds to the shell profile.

use std::io::{self, Read};

use mcpdesk_core::secrets::keychain;
use mcpdesk_core::{Environment, Error, Result, environment};

use crate::context::CommandStatus;
use crate::output::SecretPipe;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum InternalCommand {
    #[command(name = environment::PRINT_COMMAND, hide = true)]
    PrintEnvironment { marker: String },
    #[command(name = keychain::SERVE_COMMAND, hide = true)]
    Keychain,
    #[cfg(unix)]
    #[command(name = mcpdesk_core::secrets::shell_profile::EXPORTS_COMMAND, hide = true)]
    Exports { shell: String, data: std::path::PathBuf },
    #[cfg(windows)]
    #[command(hide = true)]
    UserPath {
        #[arg(long)]
        remove: bool,
    },
}

pub fn run_internal(command: InternalCommand) -> Result<CommandStatus> {
    let pipe = SecretPipe::open()?;
    let create_pipe_error = |cause| Error::io("use", "the pipe".as_ref(), &cause);
    let output = match command {
        InternalCommand::PrintEnvironment { marker } => {
            Environment::from_process().serialize_with_marker(&marker).into_bytes()
        }
        InternalCommand::Keychain => {
            let mut request = Vec::new();
            io::stdin().read_to_end(&mut request).map_err(create_pipe_error)?;
            keychain::handle_request(&request)?
        }
        #[cfg(unix)]
        InternalCommand::Exports { shell, data } => {
            use mcpdesk_core::secrets::shell_profile::{self, ShellSyntax};
            let directories =
                mcpdesk_core::Directories { data, ..mcpdesk_core::Directories::from_environment()? };
            let syntax = match shell.as_str() {
                "fish" => ShellSyntax::Fish,
                "nu" => ShellSyntax::Nushell,
                _ => ShellSyntax::Posix,
            };
            shell_profile::format_exports(&directories, syntax).into_bytes()
        }
        #[cfg(windows)]
        InternalCommand::UserPath { remove } => {
            use mcpdesk_core::secrets::{launcher_path, shell_profile};
            let mut install_directory = launcher_path::get_cli_path()?;
            install_directory.pop();
            return shell_profile::update_user_path(&install_directory, !remove)
                .map(|()| CommandStatus::Success);
        }
    };
    pipe.write_bytes(&output).map_err(create_pipe_error)?;
    Ok(CommandStatus::Success)
}
