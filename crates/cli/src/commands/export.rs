use mcpdesk_core::export::{self, ExportClient, ExportError};
use mcpdesk_core::ops::servers;
use mcpdesk_core::{Redacted, Result};

use crate::context::{CommandContext, CommandStatus};
use crate::output::{OutputStream, PLAIN, StyledText};

#[derive(clap::Args)]
pub struct ExportArgs {
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Print only the install links, one per line
    #[arg(long, conflicts_with = "json")]
    link: bool,
    /// Print only the JSON snippet
    #[arg(long)]
    json: bool,
    /// Print the entries for another client: claude-code, claude-desktop, cline, codex, copilot, gemini, grok,
    /// opencode, roo, vscode, windsurf or zed
    #[arg(long = "for", value_name = "CLIENT", conflicts_with = "link")]
    client: Option<String>,
}

pub fn run_export(context: &CommandContext, args: &ExportArgs) -> Result<CommandStatus> {
    let client = args.client.as_deref().map(ExportClient::from_name).transpose()?;
    let entries = servers::resolve_server_names(&context.workspace, &args.names, context.scope)?;
    let exported = export::export_servers(&context.workspace, &entries)?;
    let mut text = StyledText::new();
    if let Some(export) = client.and_then(|client| exported.get_client_export(client)) {
        if args.json && export.is_toml {
            return Err(ExportError::NotJson { client: export.client_name.clone() }.into());
        }
        OutputStream::Stdout.print(text.push_lines("", PLAIN, &export.snippet));
        OutputStream::Stderr.print_note(
            Redacted::from("For ") + &export.client_name + ", merge this into " + &export.file + ".",
        );
        print_notes(&export.variables, &export.notes);
        return Ok(CommandStatus::Success);
    }
    if !args.link {
        text.push_lines("", PLAIN, &exported.snippet);
    }
    if !args.link && !args.json {
        text.end_line();
    }
    if !args.json {
        for link in exported.links {
            text.push_line(PLAIN, link.url);
        }
    }
    OutputStream::Stdout.print(&text);
    print_notes(&exported.variables, &exported.notes);
    Ok(CommandStatus::Success)
}

fn print_notes(variables: &[Redacted], notes: &[Redacted]) {
    if !variables.is_empty() {
        OutputStream::Stderr.print_note(
            Redacted::from("The recipient must set ") + Redacted::join(variables.to_vec(), ", ") + ".",
        );
    }
    notes.iter().for_each(|note| OutputStream::Stderr.print_note(note));
}
