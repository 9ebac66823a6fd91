use std::time::Duration;

use mcpdesk_core::config::Server;
use mcpdesk_core::ops::probe::{self, CancelHandle, PendingProbes, ProbeReport, ProbeState, ProbeTotals};
use mcpdesk_core::ops::servers;
use mcpdesk_core::ops::tools::ResultCache;
use mcpdesk_core::{Redacted, Result};

use crate::context::{CommandContext, CommandStatus};
use crate::error::CliError;
use crate::output::json::{JsonOutput, ProbeJson};
use crate::output::tools::format_change_note;
use crate::output::{
    self, OutputStream, PLAIN, ProbeProgressBar, StyledText, format_approval_request, format_error_inline,
};

const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;

#[derive(clap::Args, Default)]
pub struct TestArgs {
    /// The servers to test; prints their tool descriptions [default: all active servers]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The timeout for each server to start and list its tools [default: the entry's startupTimeoutSec, or
    /// the test timeout in the window's Settings, or 60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    timeout: Option<Duration>,
    /// Preview and apply the fixes that failed tests offer
    #[arg(long, conflicts_with = "json")]
    fix: bool,
}

pub fn run_test(context: &CommandContext, args: &TestArgs) -> Result<CommandStatus> {
    let (workspace, tests_all) = (&context.workspace, args.names.is_empty());
    let servers = match tests_all {
        true => probe::list_testable_servers(workspace, context.scope)?,
        false => servers::resolve_server_names(workspace, &args.names, context.scope)?,
    };
    let mut pending = PendingProbes::from_servers(workspace, &servers);
    pending
        .iter_approval_requests()
        .for_each(|request| OutputStream::Stderr.print(&format_approval_request(request)));
    let reports = if context.dry_run {
        print_dry_run(&pending);
        Vec::new()
    } else {
        require_approval(context, &mut pending, "Test it?")?;
        let (cancel, progress_bar) = (CancelHandle::from_signals(), ProbeProgressBar::new(servers.len()));
        let reports = pending.run_all(args.timeout, &cancel, |_, _| progress_bar.increment_position());
        drop(progress_bar);
        print_reports(context, args, &pending, &reports);
        print_tool_changes(context, args, &servers);
        reports
    };
    if reports.iter().any(|report| report.state == ProbeState::Cancelled) {
        return Err(CliError::TestCancelled.into());
    }
    if args.fix
        && let Some(change) = pending.plan_fixes(&reports)?
    {
        context.apply_change(change)?;
    }
    if tests_all {
        context.report_file_errors()?;
    }
    Ok(if reports.iter().all(|report| report.ok) {
        CommandStatus::Success
    } else {
        CommandStatus::CheckFailed
    })
}

pub(super) fn print_dry_run(pending: &PendingProbes) {
    for probe in pending.get_probes() {
        if let Some(error) = probe.get_error() {
            OutputStream::Stderr.print_note(
                Redacted::from_name(&probe.name) + " cannot start. " + format_error_inline(error),
            );
        }
    }
    OutputStream::Stderr.print_line("Nothing was started (--dry-run).");
}

/// `question` is asked if one entry needs approval.
pub(super) fn require_approval(
    context: &CommandContext,
    pending: &mut PendingProbes,
    question: &'static str,
) -> Result<()> {
    if !context.assume_yes && pending.iter_approval_requests().any(|request| request.masks_code) {
        context.require_confirmation("Show what could be run? It may be a secret.")?;
        for (masked, revealed) in pending.iter_approval_requests().zip(pending.iter_revealed_requests()) {
            if masked.masks_code {
                OutputStream::Stderr.print(&format_approval_request(revealed));
            }
        }
    }
    match pending.iter_approval_requests().count() {
        0 => return Ok(()),
        1 => context.require_confirmation(question)?,
        _ => context.require_confirmation("Test them?")?,
    }
    if let Err(error) = pending.approve_all() {
        OutputStream::Stderr
            .print_note(Redacted::from("Cannot store the approval. ") + format_error_inline(error));
    }
    Ok(())
}

fn print_reports(
    context: &CommandContext,
    args: &TestArgs,
    pending: &PendingProbes,
    reports: &[ProbeReport],
) {
    let scoped_reports =
        reports.iter().zip(pending.get_probes().iter().map(|probe| probe.file_id.get_scope()));
    if args.json {
        output::print_json(&JsonOutput::Test {
            results: scoped_reports.map(|(report, scope)| ProbeJson::new(report, scope)).collect(),
            estimated_tokens: ProbeTotals::from_reports(reports).estimated_tokens,
        });
    } else if !reports.is_empty() {
        let mut text = StyledText::new();
        for (report, scope) in scoped_reports {
            text.append(&output::format_probe_report(report, scope, !args.names.is_empty()));
        }
        OutputStream::Stdout.print(text.push_line(PLAIN, output::format_probe_totals(reports)));
    } else if context.are_files_parsed() {
        OutputStream::Stdout.print_line("No server is enabled, so there is nothing to test.");
    }
}

fn print_tool_changes(context: &CommandContext, args: &TestArgs, servers: &[Server]) {
    let stream = if args.json { OutputStream::Stderr } else { OutputStream::Stdout };
    let cache = ResultCache::default();
    let results = cache.list_results(&context.workspace);
    for server in servers {
        if let Some(changes) = results.find_result(server).and_then(|result| result.changes) {
            let name = Redacted::from_name(server.get_name());
            stream.print_note(format_change_note(&name, &changes.comparison));
        }
    }
}

pub(super) fn parse_timeout(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= MAX_TIMEOUT_SECONDS);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or(format!("expected a number above 0 and at most {MAX_TIMEOUT_SECONDS}"))
}
