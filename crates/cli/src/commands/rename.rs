use mcpdesk_core::Result;
use mcpdesk_core::ops::servers;

use crate::context::{CommandContext, CommandStatus};

#[derive(clap::Args)]
pub struct RenameArgs {
    name: String,
    new: String,
}

pub fn run_rename(context: &CommandContext, args: &RenameArgs) -> Result<CommandStatus> {
    let server = context.find_server(&args.name)?;
    context.apply_change(servers::rename_server(&context.workspace, &server, &args.new)?)
}
