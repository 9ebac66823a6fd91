use mcpdesk_core::Result;
use mcpdesk_core::ops::servers;

use crate::context::{CommandContext, CommandStatus};

#[derive(clap::Args)]
pub struct UnsetArgs {
    name: String,
    field: String,
}

pub fn run_unset(context: &CommandContext, args: &UnsetArgs) -> Result<CommandStatus> {
    let (server, pointer) = (context.find_server(&args.name)?, servers::parse_field_pointer(&args.field)?);
    context.apply_change(servers::unset_field(&context.workspace, &server, &pointer)?)
}
