use mcpdesk_core::Result;
use mcpdesk_core::ops::servers;

use crate::context::{CommandContext, CommandStatus};
use crate::error::CliError;

#[derive(clap::Args)]
pub struct SetArgs {
    name: String,
    /// The field path, such as url, args.0, env.KEY, headers.X-Key or auth.CLIENT_ID
    field: String,
    #[arg(allow_hyphen_values = true)]
    value: String,
    /// Read VALUE as JSON instead of as a string
    #[arg(long)]
    json: bool,
}

pub fn run_set(context: &CommandContext, args: &SetArgs) -> Result<CommandStatus> {
    let value = match args.json {
        true => serde_json::from_str(&args.value).map_err(|source| CliError::InvalidJsonValue { source })?,
        false => args.value.as_str().into(),
    };
    let (server, pointer) = (context.find_server(&args.name)?, servers::parse_field_pointer(&args.field)?);
    context.apply_entry_change(servers::set_field(&context.workspace, &server, &pointer, value)?)
}
