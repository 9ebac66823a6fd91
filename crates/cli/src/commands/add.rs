use mcpdesk_core::cursor::ServerField;
use mcpdesk_core::cursor::launcher_entry::split_header;
use mcpdesk_core::ops::servers;
use mcpdesk_core::{Result, Scope};
use serde_json::{Map, Value};

use crate::context::{CommandContext, CommandStatus};
use crate::error::CliError;

#[derive(clap::Args)]
#[command(
    override_usage = "mcpdesk add <NAME> --url <URL> [--header 'K: V']...\n       mcpdesk add <NAME> [--env K=V]... -- <COMMAND> [ARG]..."
)]
pub struct AddArgs {
    name: String,
    /// The URL of a remote server
    #[arg(long, conflicts_with = "command", required_unless_present = "command")]
    url: Option<String>,
    /// An environment variable for a local server
    #[arg(long, value_name = "K=V", conflicts_with = "url")]
    env: Vec<String>,
    /// A header for a remote server
    #[arg(long, value_name = "K: V", conflicts_with = "command")]
    header: Vec<String>,
    /// The program and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run_add(context: &CommandContext, args: &AddArgs) -> Result<CommandStatus> {
    let mut entry = Map::new();
    entry.extend(args.url.as_deref().map(|url| (ServerField::Url.into(), url.into())));
    if let [command, arguments @ ..] = &args.command[..] {
        entry.insert(ServerField::Command.into(), command.as_str().into());
        entry.extend((!arguments.is_empty()).then(|| (ServerField::Args.into(), arguments.into())));
    }
    if !args.env.is_empty() {
        entry.insert(
            ServerField::Env.into(),
            parse_pairs(&args.env, "--env", "K=V", |pair| pair.split_once('='))?,
        );
    }
    if !args.header.is_empty() {
        entry.insert(
            ServerField::Headers.into(),
            parse_pairs(&args.header, "--header", "'K: V'", split_header)?,
        );
    }
    let file_id = context.workspace.resolve_scope(context.scope.unwrap_or(Scope::Global))?;
    context.apply_entry_change(servers::add_server(&context.workspace, file_id, &args.name, entry.into())?)
}

fn parse_pairs(
    pairs: &[String],
    option: &'static str,
    syntax: &'static str,
    split_pair: fn(&str) -> Option<(&str, &str)>,
) -> Result<Value> {
    let members = pairs.iter().zip(1..).map(|(pair, position)| {
        split_pair(pair)
            .filter(|(key, _)| !key.is_empty())
            .ok_or_else(|| CliError::MalformedPair { option, position, syntax }.into())
    });
    members.collect()
}
