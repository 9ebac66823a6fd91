use mcpdesk_core::{Redacted, Result, registry};

use crate::context::{CommandContext, CommandStatus, DRY_RUN_MESSAGE};
use crate::output::OutputStream;

#[derive(clap::Args)]
pub struct RegistryArgs {
    /// The registry URL to store; the window also uses it
    url: Option<String>,
    /// Reset to the official registry
    #[arg(long, conflicts_with = "url")]
    reset: bool,
}

#[derive(clap::Args)]
pub struct RegistryOption {
    /// The registry URL [default: MCPDESK_REGISTRY, else the URL stored by `mcpdesk registry`]
    #[arg(long, value_name = "URL")]
    registry: Option<String>,
}

pub fn run_registry(context: &CommandContext, args: &RegistryArgs) -> Result<CommandStatus> {
    if context.dry_run {
        args.url.as_deref().map(registry::validate_base_url).transpose()?;
        OutputStream::Stdout.print_line(DRY_RUN_MESSAGE);
    } else if args.url.is_some() || args.reset {
        registry::set_base_url(&context.workspace.user.directories, args.url.as_deref())?;
    }
    let address = registry::load_base_url(&context.workspace)?;
    OutputStream::Stdout.print_line(Redacted::from_message(address.url));
    if address.overridden {
        OutputStream::Stderr
            .print_note(Redacted::from(registry::URL_VARIABLE) + " overrides the stored address.");
    }
    Ok(CommandStatus::Success)
}

impl RegistryOption {
    pub fn resolve_url(&self, context: &CommandContext) -> Result<String> {
        match &self.registry {
            Some(url) => registry::validate_base_url(url),
            None => Ok(registry::load_base_url(&context.workspace)?.url),
        }
    }
}
