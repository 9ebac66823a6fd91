//! Input sources of the `import` command.

use std::io::{self, Read};
use std::path::Path;

use mcpdesk_core::ops::import::{self, ClientSummary, ParsedImport};
use mcpdesk_core::{Error, ErrorView, Redacted, Result, filesystem, registry};

use super::args::ImportArgs;
use crate::context::CommandContext;
use crate::output::{BOLD, DIM, OutputStream, PLAIN, RED, StyledText, TableCell};

pub const STDIN: &str = "-";

pub fn read_source(context: &CommandContext, args: &ImportArgs) -> Result<ParsedImport> {
    if let Some(client) = &args.from {
        return import::read_client_servers(&context.workspace, client, context.scope);
    }
    if let Some(name) = &args.from_registry {
        return registry::find_server(&args.registry.resolve_url(context)?, name, args.via.as_deref());
    }
    let path = args.source.as_deref().unwrap_or(STDIN.as_ref());
    match path.to_str() {
        Some(STDIN) => import::parse_import(&read_stdin()?),
        Some(link) if import::is_link(link) && !path.exists() => import::parse_import(link),
        _ => import::read_file(path, &context.workspace.user.directories.home),
    }
}

pub fn print_clients(context: &CommandContext) {
    let clients = import::list_clients(&context.workspace);
    if clients.is_empty() {
        return OutputStream::Stdout.print_line("No other client on this machine has a server.");
    }
    let mut text = StyledText::new();
    text.push_table(clients.into_iter().map(build_client_row));
    OutputStream::Stdout.print(text.push_line(PLAIN, "Import them with `mcpdesk import --from CLIENT`."));
}

fn build_client_row(summary: ClientSummary) -> [TableCell; 3] {
    let servers = match summary.server_names {
        Ok(names) => (PLAIN, Redacted::join(names, ", ")),
        Err(error) => (RED, ErrorView::from(error).message),
    };
    [(BOLD, summary.client.into()), (DIM, summary.short_path), servers]
}

fn read_stdin() -> Result<String> {
    let (name, mut bytes) = (Path::new("standard input"), Vec::new());
    let byte_count = (io::stdin().take(filesystem::IMPORT_LIMIT + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", name, &cause))?;
    filesystem::check_size_limit(name, byte_count as u64, filesystem::IMPORT_LIMIT)?;
    Ok(filesystem::FileContents::decode(name, bytes)?.text)
}
