use mcpdesk_core::Result;
use mcpdesk_core::config::FileContent;
use mcpdesk_core::ops::status::{self, CursorSettings, StatusReader};
use mcpdesk_core::readers::{self, Verdict};

use crate::context::{CommandContext, CommandStatus};
use crate::options::AllProjectsOption;
use crate::output::json::JsonOutput;
use crate::output::status::{StatusJson, format_status};
use crate::output::{self, OutputStream, StyledText};

#[derive(clap::Args)]
pub struct StatusArgs {
    /// The servers to report [default: all servers]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    projects: AllProjectsOption,
    /// Also print the end of Cursor's log for each server, with secrets masked
    #[arg(long)]
    log: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run_status(context: &CommandContext, args: &StatusArgs) -> Result<CommandStatus> {
    let context = &context.select_projects(&args.projects);
    // With `--all`, the output does not depend on the current directory's project.
    let workspace =
        &if args.projects.all { context.workspace.close_project() } else { context.workspace.clone() };
    let servers = status::select_servers(workspace, &args.names, context.scope)?;
    let settings = CursorSettings::load(workspace);
    let reader = StatusReader::new(workspace, &settings);
    let statuses = reader.read_statuses(&servers);
    let needs_attention = statuses.iter().any(|it| it.status.needs_attention());
    if !context.dry_run {
        reader.record_entries();
    }

    let mut rows = Vec::new();
    for (server, status) in servers.iter().zip(statuses) {
        let log = args.log.then(|| reader.read_log(server)).transpose();
        let log = log.inspect_err(output::print_error).ok().flatten();
        rows.push(StatusJson::new(workspace, server, status, log));
    }
    if args.json {
        output::print_json(&JsonOutput::Status { servers: rows });
    } else if rows.is_empty() && context.are_files_parsed() {
        super::no_servers::print_no_servers(context);
    } else {
        let mut text = StyledText::new();
        for row in &rows {
            text.append(&format_status(row, args.projects.all));
        }
        OutputStream::Stdout.print(&text);
    }
    if args.names.is_empty() {
        for file in workspace.files.iter().filter(|file| matches!(file.content, FileContent::Invalid(..))) {
            for note in readers::assess_file(file).format_notes(Verdict::Loads) {
                OutputStream::Stderr.print_note(context.format_short_path(&file.path) + ": " + note);
            }
        }
        context.report_file_errors()?;
    }
    Ok(if needs_attention { CommandStatus::CheckFailed } else { CommandStatus::Success })
}
