use std::cmp::Reverse;
use std::collections::HashSet;

use mcpdesk_core::config::{Server, ServerState};
use mcpdesk_core::ops::tools::{self, AllowlistState, ResultCache, StoredResults};
use mcpdesk_core::ops::{probe, servers};
use mcpdesk_core::{Redacted, Result};

use crate::context::{CommandContext, CommandStatus, DRY_RUN_MESSAGE};
use crate::output::json::JsonOutput;
use crate::output::tools::{ToolsJson, format_tool_changes, format_tool_table};
use crate::output::{self, OutputStream};

#[derive(clap::Args)]
pub struct ToolsArgs {
    /// The servers whose tools to list [default: all active servers]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// The order of the tools
    #[arg(long, value_enum, default_value_t = SortKey::Server)]
    sort: SortKey,
    /// Show the tool changes since the accepted test, and accept them
    #[arg(long, conflicts_with_all = ["json", "sort"])]
    accept: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SortKey {
    Server,
    Name,
    Tokens,
}

pub fn run_tools(context: &CommandContext, args: &ToolsArgs) -> Result<CommandStatus> {
    let (workspace, cache) = (&context.workspace, ResultCache::default());
    let servers = match args.names.is_empty() {
        true => probe::list_testable_servers(workspace, context.scope)?,
        false => servers::resolve_server_names(workspace, &args.names, context.scope)?,
    };
    let results = cache.list_results(workspace);
    if args.accept {
        accept_changes(context, &servers, &results)?;
        return context.report_file_errors();
    }
    for server in servers.iter().filter(|server| server.state != ServerState::Active) {
        let message = format!("{} is left out: it is {}.", server.get_name(), server.state);
        OutputStream::Stderr.print_note(Redacted::from_message(message));
    }
    // Clashes and patterns depend on all servers, so the selection applies to the finished table.
    let mut table = tools::build_tool_table(workspace, |server| results.find_result(server));
    let selected_ids: HashSet<_> = servers.iter().map(Server::get_id).collect();
    table.servers.retain(|server| selected_ids.contains(&server.id));
    let names: HashSet<_> = table.servers.iter().map(|server| Redacted::from_id(&server.id.name)).collect();
    table.tools.retain(|tool| names.contains(&tool.server));
    match args.sort {
        SortKey::Server => {}
        SortKey::Name => table.tools.sort_by_cached_key(|tool| tool.name.to_lowercase()),
        SortKey::Tokens => table.tools.sort_by_key(|tool| Reverse(tool.estimated_tokens)),
    }
    if args.json {
        output::print_json(&JsonOutput::Tools(ToolsJson::new(&table)));
    } else if !table.servers.is_empty() || context.are_files_parsed() {
        OutputStream::Stdout.print(&format_tool_table(&table));
    }
    context.report_file_errors()?;
    Ok(match table.allowlist_state {
        AllowlistState::Unknown => CommandStatus::CheckFailed,
        AllowlistState::NotSet | AllowlistState::Set => CommandStatus::Success,
    })
}

fn accept_changes(context: &CommandContext, servers: &[Server], results: &StoredResults) -> Result<()> {
    let changed: Vec<_> =
        servers.iter().filter_map(|server| Some((server, results.find_result(server)?.changes?))).collect();
    if changed.is_empty() {
        OutputStream::Stdout.print_line("No tool changes to accept.");
    }
    for (server, changes) in changed {
        let name = Redacted::from_name(server.get_name());
        OutputStream::Stdout.print(&format_tool_changes(&name, &changes.comparison));
        output::require_stdout_written()?;
        if context.dry_run {
            OutputStream::Stdout.print_line(DRY_RUN_MESSAGE);
            continue;
        }
        context.require_confirmation(Redacted::from("Accept the changes of ") + &name + "?")?;
        tools::accept_tool_changes(&context.workspace, server, changes.tested_at)?;
        OutputStream::Stdout.print_line(Redacted::from("Accepted the tools of ") + name + ".");
    }
    Ok(())
}
