//! The `secrets move` subcommand.

use mcpdesk_core::ops::SideEffectKind;
use mcpdesk_core::ops::secret_moves::{self, AvailabilityPolicy, MoveOptions, SecretSelection};
use mcpdesk_core::ops::servers::ServerFilter;
use mcpdesk_core::secrets::Destination;
use mcpdesk_core::{ErrorCode, Result};

use crate::context::{CommandContext, CommandStatus};
use crate::error::CliError;
use crate::options::AllProjectsOption;
use crate::output::{OutputStream, format_error_inline};

#[derive(clap::Args)]
pub struct MoveArgs {
    /// Only the secrets of these servers; with --to, also their stored secrets [default: all]
    names: Vec<String>,
    /// [default: keychain; env for an entry with an auth block, and for a file shared through git unless its
    /// policy says keychain]
    #[arg(long)]
    to: Option<DestinationArg>,
    /// The name of the variable, which may already have the value; with --to keychain, of the reference in a
    /// shared file [default destination: env]
    #[arg(long, value_name = "VARIABLE")]
    name: Option<String>,
    #[command(flatten)]
    projects: AllProjectsOption,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DestinationArg {
    Keychain,
    Env,
    EnvFile,
}

pub fn run_move(context: &CommandContext, args: &MoveArgs) -> Result<CommandStatus> {
    let context = &context.select_projects(&args.projects);
    let to = args.to.map(Destination::from).or(args.name.as_ref().map(|_| Destination::Env));
    if args.name.is_some() && to == Some(Destination::EnvFile) {
        return Err(CliError::NameWithoutVariable.into());
    }
    let create_filter = if args.projects.all { ServerFilter::from_all_files } else { ServerFilter::new };
    let selection = SecretSelection::Servers(create_filter(&context.workspace, &args.names, context.scope)?);
    let plan_move = |availability| {
        let options = MoveOptions { to, variable: args.name.clone(), choices: Vec::new(), availability };
        secret_moves::move_secrets(&context.workspace, &selection, &options)
    };
    let (mut planned, keychain_error) = match plan_move(AvailabilityPolicy::Require) {
        // A dry run needs no keychain.
        Err(error) if context.dry_run && error.code() == ErrorCode::Keychain => {
            (plan_move(AvailabilityPolicy::AssumeKeychain)?, Some(error))
        }
        result => (result?, None),
    };
    let notes = planned.change.side_effects.iter().filter(|it| it.kind == SideEffectKind::RemainingCopy);
    let remaining_notes: Vec<_> = notes.map(|it| it.message.clone()).collect();
    let partial_error = planned.change.partial_error.take();
    context.apply_change(planned.change)?;
    if let Some(error) = keychain_error {
        OutputStream::Stdout.print_note(format_error_inline(error));
    } else if !context.dry_run {
        // Repeated after the result, which would otherwise suggest that no copy is left.
        remaining_notes.into_iter().for_each(|note| OutputStream::Stdout.print_note(note));
    }
    if planned.skips_env_secrets {
        OutputStream::Stdout.print_line(
            "Pass a server name to give that server the secrets of its env file from the keychain.",
        );
    }
    if planned.skips_stored_secrets {
        OutputStream::Stdout
            .print_line("Stored secrets were not moved. Pass a server name to move its stored secrets.");
    }
    partial_error.map_or(Ok(()), Err)?;
    // An unreadable config file may still contain a secret.
    if args.names.is_empty() || args.projects.all {
        context.report_file_errors()
    } else {
        Ok(CommandStatus::Success)
    }
}

impl From<DestinationArg> for Destination {
    fn from(to: DestinationArg) -> Self {
        match to {
            DestinationArg::Keychain => Self::Keychain,
            DestinationArg::Env => Self::Env,
            DestinationArg::EnvFile => Self::EnvFile,
        }
    }
}
