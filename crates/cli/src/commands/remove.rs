use mcpdesk_core::Result;
use mcpdesk_core::ops::servers;

use crate::context::{CommandContext, CommandStatus};

#[derive(clap::Args)]
pub struct RemoveArgs {
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
}

pub fn run_remove(context: &CommandContext, args: &RemoveArgs) -> Result<CommandStatus> {
    let entries = servers::resolve_server_names(&context.workspace, &args.names, context.scope)?;
    context.apply_change(servers::remove_servers(&context.workspace, &entries)?)
}
