//! The subcommands and their dispatch.

mod add;
mod call;
mod check;
mod export;
mod history;
mod import;
mod internal;
mod list;
mod no_servers;
mod projects;
mod registry;
mod remove;
mod rename;
pub mod run;
mod search;
mod secrets;
mod set;
mod setup;
mod show;
mod status;
mod test;
mod toggle;
mod tools;
mod transfer;
mod undo;
mod unset;
mod versions;
mod window;

use clap::Subcommand;
use mcpdesk_core::{Result, ops};

use crate::context::{CommandContext, CommandStatus};
use crate::error::CliError;
use crate::options::GlobalOptions;
use crate::output;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the merged servers of both config files
    List(list::ListArgs),
    /// Show an entry, what it overrides, and what its variables resolve to
    Show(show::ShowArgs),
    /// Check the config files for problems, and optionally fix them
    Check(check::CheckArgs),
    /// Show what Cursor is doing with each server, why, and the next step
    Status(status::StatusArgs),
    /// List what this machine lacks for the servers; on a terminal, ask for the values and test the servers
    Setup(setup::SetupArgs),
    /// List the known projects, or add or remove a directory to search for them
    Projects(projects::ProjectsArgs),
    /// Add a server
    Add(add::AddArgs),
    /// Import servers from another client, a README, a link or the registry
    Import(import::ImportArgs),
    /// Print the JSON snippet and install links of servers, without their secrets
    Export(export::ExportArgs),
    /// Search the MCP registry
    Search(search::SearchArgs),
    /// Show or set the registry URL
    Registry(registry::RegistryArgs),
    /// Set one field of a server
    Set(set::SetArgs),
    /// Remove one field of a server
    Unset(unset::UnsetArgs),
    /// Remove servers
    Remove(remove::RemoveArgs),
    /// Rename a server, also in permissions.json
    Rename(rename::RenameArgs),
    /// Copy servers to the other config file, or to other projects
    Copy(transfer::TransferArgs),
    /// Move servers to the other config file, or to other projects
    Move(transfer::TransferArgs),
    /// Replace the identical copies of a server in all projects with one global entry
    Promote(transfer::PromoteArgs),
    /// Disable servers by moving them to disabledMcpServers
    Disable(toggle::ToggleArgs),
    /// Enable disabled servers
    Enable(toggle::ToggleArgs),
    /// Revert one change; without an id, repeated calls revert successively older changes
    Undo(undo::UndoArgs),
    /// List the changes to both config files, or show one
    History(history::HistoryArgs),
    /// Detect secrets, move them out of the config files, and manage stored secrets
    #[command(subcommand)]
    Secrets(secrets::SecretsCommand),
    /// Start or connect to servers as Cursor would, and list their tools
    Test(test::TestArgs),
    /// List the tools of the active servers from their last tests, with tokens, clashes and permissions
    Tools(tools::ToolsArgs),
    /// Call one tool of a server and print its result; asks first unless the tool is marked read-only
    Call(call::CallArgs),
    /// Write the exact version of each package, and the digest of each image; asks their registries
    Pin(versions::PackageArgs),
    /// List newer versions and deprecations of packages and images; asks their registries
    Outdated(versions::OutdatedArgs),
    /// Change packages and images to their latest versions; asks their registries
    Update(versions::UpdateArgs),
    /// Start a server with its secrets from the keychain; Cursor runs this
    #[command(override_usage = "mcpdesk run -- COMMAND [ARG]...\n       mcpdesk run --remote")]
    Run,
    #[command(flatten)]
    Internal(internal::InternalCommand),
}

pub fn run_command(command: Option<Command>, options: &GlobalOptions) -> Result<CommandStatus> {
    let command = match command {
        None => return window::open_window(options),
        // No logger is installed, because the command that mcpdesk adds to the shell profile must not write
        // to a login shell's stderr.
        Some(Command::Internal(command)) => return internal::run_internal(command),
        Some(command) => command,
    };
    output::install_logger();
    let context = CommandContext::open(options)?;
    if !context.dry_run {
        ops::history::remove_stale_plaintext_if_outdated(&context.workspace);
    }
    let status = dispatch_command(command, &context);
    // Skip the destructor: the process exits next, and freeing a large tree takes longer than the rest of
    // `check`.
    std::mem::forget(context);
    status
}

fn dispatch_command(command: Command, context: &CommandContext) -> Result<CommandStatus> {
    match command {
        Command::List(args) => list::run_list(context, &args),
        Command::Show(args) => show::run_show(context, &args),
        Command::Check(args) => check::run_check(context, &args),
        Command::Status(args) => status::run_status(context, &args),
        Command::Setup(args) => setup::run_setup(context, &args),
        Command::Projects(args) => projects::run_projects(context, &args),
        Command::Add(args) => add::run_add(context, &args),
        Command::Import(args) => import::run_import(context, &args),
        Command::Export(args) => export::run_export(context, &args),
        Command::Search(args) => search::run_search(context, &args),
        Command::Registry(args) => registry::run_registry(context, &args),
        Command::Set(args) => set::run_set(context, &args),
        Command::Unset(args) => unset::run_unset(context, &args),
        Command::Remove(args) => remove::run_remove(context, &args),
        Command::Rename(args) => rename::run_rename(context, &args),
        Command::Copy(args) => transfer::run_transfer(context, &args, false),
        Command::Move(args) => transfer::run_transfer(context, &args, true),
        Command::Promote(args) => transfer::run_promote(context, &args),
        Command::Disable(args) => toggle::run_toggle(context, &args, false),
        Command::Enable(args) => toggle::run_toggle(context, &args, true),
        Command::Undo(args) => undo::run_undo(context, &args),
        Command::History(args) => history::run_history(context, &args),
        Command::Secrets(command) => secrets::run_secrets(context, command),
        Command::Call(args) => call::run_call(context, &args),
        Command::Tools(args) => tools::run_tools(context, &args),
        Command::Test(args) => test::run_test(context, &args),
        Command::Pin(args) => versions::run_pin(context, &args),
        Command::Outdated(args) => versions::run_outdated(context, &args),
        Command::Update(args) => versions::run_update(context, &args),
        Command::Run | Command::Internal(_) => Err(CliError::OptionsBeforeRun.into()),
    }
}
