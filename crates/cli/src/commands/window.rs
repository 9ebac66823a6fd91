use std::process::Command;

use mcpdesk_core::secrets::launcher_path;
use mcpdesk_core::{Directories, Error, Result};

use crate::context::CommandStatus;
use crate::error::CliError;
use crate::options::GlobalOptions;

pub fn open_window(options: &GlobalOptions) -> Result<CommandStatus> {
    let app_path =
        launcher_path::get_cli_path()?.with_file_name(format!("mcpdesk-app{}", std::env::consts::EXE_SUFFIX));
    if !app_path.exists() {
        return Err(CliError::WindowNotInstalled { path: app_path }.into());
    }
    let mut command = Command::new(&app_path);
    command.args(options.resolve_project(&Directories::from_environment()?)?.map(|project| project.root));
    let spawn_result = cfg_select! {
        unix => Err(std::os::unix::process::CommandExt::exec(&mut command)),
        _ => command.spawn().map(|_| CommandStatus::Success),
    };
    spawn_result.map_err(|cause| Error::io("start", &app_path, &cause))
}
