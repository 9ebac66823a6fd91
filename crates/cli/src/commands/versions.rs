//! `pin`, `outdated` and `update`.

use std::time::Duration;

use mcpdesk_core::config::Server;
use mcpdesk_core::ops::probe::{CancelHandle, PendingProbes, ProbeState};
use mcpdesk_core::ops::versions::{
    self, LookupGoal, PackageStatus, UpdateProbes, VersionAction, VersionEdit, VersionError, VersionState,
};
use mcpdesk_core::ops::{PendingChange, servers};
use mcpdesk_core::{Redacted, Result};

use super::test::{parse_timeout, require_approval};
use crate::context::{CommandContext, CommandStatus};
use crate::error::CliError;
use crate::output::json::JsonOutput;
use crate::output::versions::{
    PackageJson, format_package_notes, format_package_table, format_update_review,
};
use crate::output::{self, OutputStream, ProbeProgressBar, format_approval_request};

#[derive(clap::Args)]
pub struct PackageArgs {
    /// The servers [default: all that are on]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// The timeout for each registry request [default: 15]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    timeout: Option<Duration>,
}

#[derive(clap::Args)]
pub struct OutdatedArgs {
    #[command(flatten)]
    packages: PackageArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct UpdateArgs {
    #[command(flatten)]
    packages: PackageArgs,
    /// The version, range or tag for one server [default: the latest]
    #[arg(long, value_name = "VERSION", requires = "names")]
    to: Option<String>,
    /// Start the old and the new version, and show how their tools differ before saving
    #[arg(long)]
    test: bool,
}

pub fn run_pin(context: &CommandContext, args: &PackageArgs) -> Result<CommandStatus> {
    let statuses = check_packages(context, args, LookupGoal::Pin)?;
    OutputStream::Stderr.print(&format_package_notes(&statuses, |_| true));
    apply_edits(context, VersionAction::Pin, &VersionAction::Pin.create_edits(&statuses), &statuses)?;
    require_complete(context, args, &statuses)
}

pub fn run_outdated(context: &CommandContext, args: &OutdatedArgs) -> Result<CommandStatus> {
    let statuses = check_packages(context, &args.packages, LookupGoal::FindNewer)?;
    if args.json {
        output::print_json(&JsonOutput::Outdated {
            packages: statuses.iter().map(PackageJson::new).collect(),
        });
    } else if !statuses.is_empty() || context.are_files_parsed() {
        OutputStream::Stdout.print(&format_package_table(&statuses));
    }
    require_complete(context, &args.packages, &statuses)?;
    let needs_update = statuses.iter().any(|it| it.latest.is_some() || it.deprecation.is_some());
    Ok(if needs_update { CommandStatus::CheckFailed } else { CommandStatus::Success })
}

pub fn run_update(context: &CommandContext, args: &UpdateArgs) -> Result<CommandStatus> {
    let goal = args.to.as_deref().map_or(LookupGoal::FindNewer, LookupGoal::Select);
    let statuses = check_packages(context, &args.packages, goal)?;
    // The deprecation of a version that is being replaced is of no interest.
    OutputStream::Stderr
        .print(&format_package_notes(&statuses, |it| args.to.is_some() || it.latest.is_none()));
    let edits = VersionAction::Update.create_edits(&statuses);
    if args.test && !edits.is_empty() {
        let mut change = versions::set_versions(&context.workspace, VersionAction::Update, &edits)?;
        if !test_update(context, &edits)? {
            OutputStream::Stderr.print_line("Nothing was saved, because a new version failed its test.");
            return Ok(CommandStatus::CheckFailed);
        }
        change.needs_confirmation = true;
        context.apply_change(change)?;
    } else {
        apply_edits(context, VersionAction::Update, &edits, &statuses)?;
    }
    require_complete(context, &args.packages, &statuses)
}

fn check_packages(
    context: &CommandContext,
    args: &PackageArgs,
    goal: LookupGoal,
) -> Result<Vec<PackageStatus>> {
    let servers = match args.names.is_empty() {
        true => versions::list_enabled_servers(&context.workspace, context.scope)?,
        false => servers::resolve_server_names(&context.workspace, &args.names, context.scope)?,
    };
    let count_packages = |server: &Server| versions::iter_server_packages(&server.get_config()).count();
    if matches!(goal, LookupGoal::Select(_)) && servers.iter().map(count_packages).sum::<usize>() != 1 {
        return Err(VersionError::NoSinglePackage.into());
    }
    for server in servers.iter().filter(|it| !args.names.is_empty() && count_packages(it) == 0) {
        OutputStream::Stderr
            .print_note(Redacted::from_name(server.get_name()) + " runs no package or image.");
    }
    versions::check_packages(
        &context.workspace,
        &servers,
        goal,
        args.timeout.unwrap_or(versions::REQUEST_TIMEOUT),
    )
}

fn apply_edits(
    context: &CommandContext,
    action: VersionAction,
    edits: &[VersionEdit],
    statuses: &[PackageStatus],
) -> Result<()> {
    // "Nothing to change" would be wrong after a failed lookup.
    if edits.is_empty() && statuses.iter().any(|it| it.state == VersionState::Unknown) {
        return Ok(());
    }
    let change = versions::set_versions(&context.workspace, action, edits)?;
    context.commit_change(&PendingChange::new(&context.workspace, change), OutputStream::Stdout)
}

/// Fails if a lookup failed, or if a config file that was asked for could not be read.
fn require_complete(
    context: &CommandContext,
    args: &PackageArgs,
    statuses: &[PackageStatus],
) -> Result<CommandStatus> {
    if args.names.is_empty() {
        context.report_file_errors()?;
    }
    match statuses.iter().filter(|it| it.state == VersionState::Unknown).count() {
        0 => Ok(CommandStatus::Success),
        count => Err(VersionError::Incomplete { count }.into()),
    }
}

/// Prints how the tools differ. Returns `false` if a new version failed to start.
fn test_update(context: &CommandContext, edits: &[VersionEdit]) -> Result<bool> {
    let UpdateProbes { server_ids, mut before, mut after } =
        UpdateProbes::prepare(&context.workspace, edits)?;
    if context.dry_run {
        super::test::print_dry_run(&after);
        return Ok(true);
    }
    for (probes, question) in
        [(&mut before, "Test the saved version?"), (&mut after, "Test the new version?")]
    {
        probes
            .iter_approval_requests()
            .for_each(|it| OutputStream::Stderr.print(&format_approval_request(it)));
        require_approval(context, probes, question)?;
    }
    let (cancel, progress_bar) = (CancelHandle::from_signals(), ProbeProgressBar::new(server_ids.len() * 2));
    let run_probes =
        |probes: &PendingProbes| probes.run_all(None, &cancel, |_, _| progress_bar.increment_position());
    let (old_reports, new_reports) = (run_probes(&before), run_probes(&after));
    drop(progress_bar);
    if cancel.is_cancelled() {
        return Err(CliError::TestCancelled.into());
    }
    for review in versions::review_updates(server_ids, &old_reports, &new_reports) {
        OutputStream::Stdout.print(&format_update_review(&review));
    }
    Ok(new_reports.iter().all(|report| report.state != ProbeState::Failed))
}
