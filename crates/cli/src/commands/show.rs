use mcpdesk_core::config::RedactedServer;
use mcpdesk_core::presentation::{self, ServerComparison};
use mcpdesk_core::secrets::scan;
use mcpdesk_core::{Redacted, Result, Workspace};

use crate::context::{CommandContext, CommandStatus};
use crate::output::{BOLD, DIM, OutputStream, PLAIN, StyledText, TableCell, format_optional_cell};

#[derive(clap::Args)]
pub struct ShowArgs {
    name: String,
}

pub fn run_show(context: &CommandContext, args: &ShowArgs) -> Result<CommandStatus> {
    let (workspace, unredacted_server) = (&context.workspace, context.find_server(&args.name)?);
    let redacted = workspace.redact();
    let server = redacted.get_server(&unredacted_server.get_id())?;

    let mut text = StyledText::new();
    let details =
        Redacted::from_message(server.get_scope()) + ", " + format_state_and_location(context, &server);
    text.push_label(BOLD, server.get_name()).push_line(DIM, details).push_lines(
        "",
        PLAIN,
        &server.format_source(),
    );

    let resolved_rows = build_resolved_rows(workspace, &server);
    if !resolved_rows.is_empty() {
        text.end_line().push_line(BOLD, "Resolves to").push_table(resolved_rows);
    }
    if let Some(other) = redacted.find_server_in_other_scope(&server)
        && let Some(comparison) = presentation::compare_scopes(workspace, &redacted, &unredacted_server)
    {
        text.end_line()
            .push_label(BOLD, Redacted::from_message(format!("Also in the {} file", other.get_scope())));
        text.push_line(DIM, format_state_and_location(context, &other))
            .append(&format_comparison(&comparison));
    }
    OutputStream::Stdout.print(&text);
    Ok(CommandStatus::Success)
}

fn format_state_and_location(context: &CommandContext, server: &RedactedServer) -> Redacted {
    let location =
        context.format_short_path(server.get_path()) + ":" + Redacted::from_number(server.get_line_number());
    Redacted::from_message(server.get_state()) + ", " + location
}

/// Returns one row for each value that variable expansion changes.
fn build_resolved_rows(workspace: &Workspace, server: &RedactedServer) -> Vec<[TableCell; 2]> {
    let (entry, mut rows) = (server.get_entry(), Vec::new());
    scan::visit_values(entry, &mut |path, _, value, context| {
        if !path.shadowed
            && let Some(value) =
                presentation::resolve_masked_value(workspace, server.get_id().file_id, entry, value, context)
        {
            rows.push([
                (PLAIN, Redacted::from("  ") + Redacted::from_field_path(&path.to_pointer())),
                if value.is_empty() { (DIM, "(empty)".into()) } else { (PLAIN, value) },
            ]);
        }
    });
    rows
}

fn format_comparison(comparison: &ServerComparison) -> StyledText {
    let headers = ["  field", "project", "global"].map(|header| (DIM, header.into()));
    let rows = comparison.fields.iter().filter(|it| it.differs).map(|it| {
        let [project, global] = [&it.project, &it.global].map(|value| format_optional_cell(value.as_ref()));
        [(PLAIN, Redacted::from("  ") + &it.field), project, global]
    });
    let mut text = StyledText::new();
    text.push_line(PLAIN, &comparison.note);
    match comparison.differing {
        0 => text.push_line(PLAIN, "They are the same."),
        _ => text.push_table(std::iter::once(headers).chain(rows)),
    };
    text
}
