use mcpdesk_core::config::{RedactedServer, ServerOverrides, ServerState};
use mcpdesk_core::ops::other_clients;
use mcpdesk_core::text::format_count;
use mcpdesk_core::{Redacted, Result, presentation};

use crate::context::{CommandContext, CommandStatus};
use crate::options::AllProjectsOption;
use crate::output::json::{JsonOutput, ServerJson};
use crate::output::other_clients::{OtherClientsJson, format_other_clients};
use crate::output::{self, BOLD, DIM, OutputStream, PLAIN, StyledText, TableCell};

#[derive(clap::Args)]
pub struct ListArgs {
    #[command(flatten)]
    projects: AllProjectsOption,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run_list(context: &CommandContext, args: &ListArgs) -> Result<CommandStatus> {
    let context = &context.select_projects(&args.projects);
    // With `--all`, the output does not depend on the current directory's project.
    let redacted = match args.projects.all {
        true => context.workspace.close_project().redact(),
        false => context.workspace.redact(),
    };
    let overrides = args.projects.all.then(|| ServerOverrides::new(&redacted));
    let mut servers = redacted.list_servers();
    servers.retain(|server| context.scope.is_none_or(|scope| scope == server.get_scope()));
    let others = (args.projects.all && context.scope.is_none())
        .then(|| other_clients::list_other_clients(&context.workspace));
    if args.json {
        let mut rows = ServerJson::from_servers(&servers);
        if let Some(overrides) = &overrides {
            for (row, server) in rows.iter_mut().zip(&servers) {
                row.project = server.get_project_root().map(Redacted::from_path);
                let roots = overrides.list_overriding_projects(server);
                row.overridden_in = roots.iter().map(|root| Redacted::from_path(root)).collect();
            }
        }
        output::print_json(&JsonOutput::List {
            servers: rows,
            other_clients: others.as_ref().map(OtherClientsJson::from_view),
        });
    } else if servers.is_empty() && context.are_files_parsed() {
        super::no_servers::print_no_servers(context);
    } else if let Some(overrides) = &overrides {
        let rows = servers.iter().map(|server| build_project_table_row(context, server, overrides));
        OutputStream::Stdout.print(StyledText::new().push_table(rows));
    } else {
        OutputStream::Stdout.print(StyledText::new().push_table(servers.iter().map(build_table_row)));
    }
    if let Some(others) = others.filter(|_| !args.json) {
        OutputStream::Stdout.print(&format_other_clients(&others));
    }
    context.report_file_errors()
}

fn build_table_row(server: &RedactedServer) -> [TableCell; 4] {
    let (name_style, style) =
        if server.get_state() == ServerState::Active { (BOLD, PLAIN) } else { (DIM, DIM) };
    [
        (name_style, server.get_name()),
        (style, Redacted::from_message(server.get_scope())),
        (style, Redacted::from_message(server.get_state())),
        (style, presentation::format_server_summary(server)),
    ]
}

/// Like `build_table_row`, with the project's directory as the scope and the overrides in the state.
fn build_project_table_row(
    context: &CommandContext,
    server: &RedactedServer,
    overrides: &ServerOverrides,
) -> [TableCell; 4] {
    let [name, mut scope, mut state, summary] = build_table_row(server);
    if let Some(root) = server.get_project_root() {
        scope.1 = Redacted::from_message(context.workspace.user.directories.format_tilde_path(root));
    }
    let project_count = overrides.list_overriding_projects(server).len();
    if project_count > 0 {
        let projects = format_count(project_count, "project", "projects");
        state.1 = Redacted::from_message(format!("overridden in {projects}"));
    } else if overrides.is_overriding(server) {
        state.1 = "overrides global".into();
    }
    [name, scope, state, summary]
}
