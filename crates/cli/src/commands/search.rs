use mcpdesk_core::ops::import::RegistryListing;
use mcpdesk_core::{Redacted, Result, registry};

use super::registry::RegistryOption;
use crate::context::{CommandContext, CommandStatus};
use crate::output::json::{JsonOutput, ListingJson};
use crate::output::{self, BOLD, DIM, OutputStream, PLAIN, StyledText};

#[derive(clap::Args)]
pub struct SearchArgs {
    /// A substring of the server name
    #[arg(required = true)]
    text: Vec<String>,
    /// The pagination cursor from a previous search
    #[arg(long, allow_hyphen_values = true)]
    cursor: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    registry: RegistryOption,
}

pub fn run_search(context: &CommandContext, args: &SearchArgs) -> Result<CommandStatus> {
    let url = args.registry.resolve_url(context)?;
    let page = registry::search_servers(&url, &args.text.join(" "), args.cursor.as_deref())?;
    let next_cursor = page.next_cursor;
    if args.json {
        let servers = page.listings.iter().map(ListingJson::new).collect();
        output::print_json(&JsonOutput::Search { servers, next_cursor });
        return Ok(CommandStatus::Success);
    }
    let mut text = StyledText::new();
    for listing in &page.listings {
        text.append(&format_listing(listing)).end_line();
    }
    if !page.listings.is_empty() {
        text.push_line(PLAIN, "Add one with `mcpdesk import --from-registry NAME`.");
    } else if next_cursor.is_none() {
        text.push_line(PLAIN, "No server's name contains the search text.");
    }
    if let Some(cursor) = next_cursor {
        // Quote the cursor, because it is untrusted registry output that users paste into a shell.
        let quoted_cursor = cursor.reformat(|it| format!("'{}'", it.replace('\'', r"'\''")).into());
        text.push_label(PLAIN, "For more, add --cursor").push_line(PLAIN, quoted_cursor);
    }
    OutputStream::Stdout.print(&text);
    Ok(CommandStatus::Success)
}

fn format_listing(listing: &RegistryListing) -> StyledText {
    let kinds = listing.install_options.iter().map(|option| option.kind);
    let labels = kinds.chain(listing.deprecated.then_some("deprecated")).map(Redacted::from);
    let details = Redacted::join(std::iter::once(listing.version.clone()).chain(labels), ", ");
    let mut text = StyledText::new();
    text.push_label(BOLD, &listing.name).push_line(DIM, details);
    let reasons = listing.notes.iter().filter(|_| listing.install_options.is_empty());
    for line in std::iter::once(&listing.description).chain(reasons).filter(|line| !line.is_empty()) {
        text.push(PLAIN, "  ").push_line(PLAIN, line);
    }
    text
}
