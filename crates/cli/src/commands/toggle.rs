//! `enable` and `disable`, which have the same arguments.

use mcpdesk_core::config::{Server, ServerState};
use mcpdesk_core::ops::servers;
use mcpdesk_core::{Result, Scope};

use crate::context::{CommandContext, CommandStatus};
use crate::output::OutputStream;

#[derive(clap::Args)]
pub struct ToggleArgs {
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Also apply to the entry with the same name in the other config file
    #[arg(long)]
    both: bool,
}

pub fn run_toggle(context: &CommandContext, args: &ToggleArgs, enabled: bool) -> Result<CommandStatus> {
    let workspace = &context.workspace;
    let entries = servers::resolve_names_by_state(workspace, &args.names, context.scope, !enabled)?;
    let status =
        context.apply_change(servers::set_servers_enabled(workspace, &entries, enabled, args.both)?)?;
    let is_active_global = |it: &Server| it.state == ServerState::Active && it.get_scope() == Scope::Global;
    if !enabled && entries.iter().any(is_active_global) && workspace.project.is_some() {
        OutputStream::Stdout.print_note(
            "A global server is switched off in every project. To keep it out of one only, run `mcpdesk move NAME --to-all --except DIR` instead. Cursor's own switch turns it off in one project just for you.",
        );
    }
    Ok(status)
}
