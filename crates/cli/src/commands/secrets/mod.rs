//! The subcommands of `secrets` and their dispatch.

mod catalog;
mod list;
mod mark;
mod migrate;
mod restore;
mod set_value;
mod sources;
mod variables;

use mcpdesk_core::Result;
use mcpdesk_core::ops::secrets;

use crate::context::{CommandContext, CommandStatus};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum SecretsCommand {
    /// List each secret, its storage location and the servers that use it
    List(list::ListArgs),
    /// Move plaintext secrets out of the config files
    Move(migrate::MoveArgs),
    /// Rotate a secret in every project, or fill in a reference from another machine; reads the value from the
    /// terminal or standard input
    #[command(visible_alias = "rotate")]
    Replace(set_value::ReplaceArgs),
    /// Set the name of a secret
    Rename(catalog::RenameArgs),
    /// Remove the flag of a secret that git tracked, or that is outdated
    Dismiss(catalog::SecretArgs),
    /// Restore stored secrets to plaintext in the config files
    Restore(restore::RestoreArgs),
    /// Delete stored secrets that no config file references
    Forget {
        /// Only the secrets stored for these servers [default: all, except those of a missing project]
        names: Vec<String>,
    },
    /// Synchronize the exported variables and env files with the references in the config files
    Repair,
    /// Store the value of a referenced variable, read from the terminal or standard input
    Provide(set_value::ProvideArgs),
    /// Bind a name in a shared file to a secret in this project: a value from the terminal or standard
    /// input, or a stored secret
    Bind(sources::BindArgs),
    /// Remove a name's binding in this project; the secret stays stored
    Unbind { name: String },
    /// Get a secret from a command, such as `op read` or `pass show`, each time its server starts
    Command(sources::CommandArgs),
    /// Accept the value of a variable for this project
    Confirm(variables::ConfirmArgs),
    /// Give this project its own value for a variable under another name, read from the terminal or standard input
    Override(variables::OverrideArgs),
    /// Rename a variable in every file that uses it
    RenameVariable(variables::RenameVariableArgs),
    /// Mark a field's value as a secret
    Mark(mark::MarkArgs),
    /// Restore every secret to plaintext, and remove the shell profile line and the history
    Uninstall,
}

pub fn run_secrets(context: &CommandContext, command: SecretsCommand) -> Result<CommandStatus> {
    // Skipped for `repair`, which reports its own writes. A subcommand that requires the secret index returns
    // its own error.
    if !context.dry_run
        && !matches!(command, SecretsCommand::Repair)
        && let Err(error) = secrets::register_project(&context.workspace)
    {
        tracing::warn!("Cannot register the project: {error}");
    }
    // Registration may have linked a renamed project to its secrets. `list` reports the pre-registration
    // state.
    let reloaded = (!matches!(command, SecretsCommand::List(_)))
        .then(|| context.with_workspace(context.workspace.reload()));
    let context = reloaded.as_ref().unwrap_or(context);
    let workspace = &context.workspace;
    match command {
        SecretsCommand::List(args) => list::run_list(context, &args),
        SecretsCommand::Move(args) => migrate::run_move(context, &args),
        SecretsCommand::Replace(args) => set_value::run_replace(context, &args),
        SecretsCommand::Rename(args) => catalog::run_rename(context, &args),
        SecretsCommand::Dismiss(args) => catalog::run_dismiss(context, &args),
        SecretsCommand::Restore(args) => restore::run_restore(context, &args),
        SecretsCommand::Forget { names } => {
            context.apply_change(secrets::delete_unused_secrets(workspace, &names)?)
        }
        SecretsCommand::Repair => context.apply_change(secrets::repair_secrets(workspace)?),
        SecretsCommand::Provide(args) => set_value::run_provide(context, &args),
        SecretsCommand::Bind(args) => sources::run_bind(context, &args),
        SecretsCommand::Unbind { name } => sources::run_unbind(context, &name),
        SecretsCommand::Command(args) => sources::run_command(context, &args),
        SecretsCommand::Confirm(args) => variables::run_confirm(context, &args),
        SecretsCommand::Override(args) => variables::run_override(context, &args),
        SecretsCommand::RenameVariable(args) => variables::run_rename_variable(context, &args),
        SecretsCommand::Mark(args) => mark::run_mark(context, &args),
        SecretsCommand::Uninstall => context.apply_change(secrets::plan_uninstall(workspace)?),
    }
}
