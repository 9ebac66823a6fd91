use mcpdesk_core::Result;
use mcpdesk_core::ops::secrets;
use mcpdesk_core::secrets::ExposeSecret;

use crate::context::{CommandContext, CommandStatus};
use crate::output::OutputStream;

#[derive(clap::Args)]
pub struct MarkArgs {
    name: String,
    field: String,
    /// Mark the value as not a secret
    #[arg(long)]
    not: bool,
}

pub fn run_mark(context: &CommandContext, args: &MarkArgs) -> Result<CommandStatus> {
    let value = secrets::get_field_value(&context.find_server(&args.name)?, &args.field)?;
    if !context.dry_run {
        secrets::set_secret_override(&context.workspace, value.expose_secret(), !args.not)?;
        OutputStream::Stdout.print_line(if args.not {
            "Marked the value as not a secret."
        } else {
            "Marked the value as a secret."
        });
    }
    Ok(CommandStatus::Success)
}
