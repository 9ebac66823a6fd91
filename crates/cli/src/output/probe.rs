//! Formats approval requests and probe reports.

use mcpdesk_core::ops::lint::Severity;
use mcpdesk_core::ops::probe::{ApprovalRequest, ProbeReport, ProbeState, ProbeTotals};
use mcpdesk_core::text::format_count;
use mcpdesk_core::{Redacted, Scope};

use super::remediation::append_action;
use super::styled_text::{BOLD, DIM, GREEN, PLAIN, RED, StyledText, TableCell, YELLOW};

const MAX_STDERR_LINE_COUNT: usize = 20;
const MAX_SUMMARY_BYTES: usize = 72;
const INDENT: &str = "  ";

pub fn format_approval_request(request: &ApprovalRequest) -> StyledText {
    let reason = match request.scope {
        _ if request.changed => "has changed since you approved it:",
        Scope::Global => "is global, but uses this project's files:",
        Scope::Project => "comes from this project:",
    };
    let [action_label, values_label, reads_label] = match request.remote {
        true => ["Calls", "Headers", "Sends your"],
        false => ["Runs", "Variables", "Uses your"],
    };
    let reads = (!request.referenced_variables.is_empty())
        .then(|| Redacted::join(request.referenced_variables.iter().cloned(), ", "));
    let inherits = (!request.remote).then(|| Redacted::from("all of your environment"));
    let sections: [(_, &[Redacted]); _] = [
        (action_label, std::slice::from_ref(&request.target)),
        ("Found at", request.program.as_slice()),
        ("In", request.working_directory.as_slice()),
        ("Env file", request.env_file.as_slice()),
        ("Secrets", request.stored_secrets.as_slice()),
        (values_label, &request.values),
        (reads_label, reads.as_slice()),
        ("Inherits", inherits.as_slice()),
    ];
    let rows = sections.into_iter().flat_map(|(label, lines)| {
        let labels = std::iter::once(label).chain(std::iter::repeat(""));
        labels.zip(lines).map(|(label, line)| [(DIM, Redacted::from(INDENT) + label), (PLAIN, line.clone())])
    });
    let mut text = StyledText::new();
    text.push_label(BOLD, &request.name).push_line(PLAIN, reason).push_table(rows);
    if request.masks_code {
        text.push_note("Part of what is masked here could be run.");
    }
    text.end_line();
    text
}

pub fn format_probe_report(report: &ProbeReport, scope: Scope, is_verbose: bool) -> StyledText {
    let (style, state) = match report.state {
        ProbeState::Connected if !report.findings.is_empty() => {
            (YELLOW, "connected, but the entry has problems")
        }
        ProbeState::Connected => (GREEN, "connected"),
        ProbeState::NeedsSignIn => (YELLOW, "needs sign-in"),
        ProbeState::Failed => (RED, "failed"),
        ProbeState::Cancelled => (DIM, "cancelled"),
    };
    let mut text = StyledText::new();
    text.push_label(BOLD, &report.name)
        .push_label(DIM, Redacted::from_message(scope))
        .push_line(style, state);
    match report.state {
        ProbeState::Cancelled => {}
        ProbeState::Connected => {
            text.push_lines(INDENT, DIM, &format_server_info(report));
            text.push_lines(INDENT, PLAIN, &format_capability_counts(report));
        }
        ProbeState::NeedsSignIn | ProbeState::Failed => {
            text.push_lines(INDENT, PLAIN, &report.message);
            text.push_lines(INDENT, PLAIN, &append_action(&report.next, report.action.as_ref()));
            if report.diagnosis.as_ref().is_some_and(|it| it.fix.is_some()) {
                text.push(PLAIN, INDENT).push_line(DIM, "`mcpdesk test NAME --fix` applies this fix.");
            }
        }
    }
    // `report.message` already includes single-line stderr output.
    let stderr_line_count = report.stderr.lines().count();
    if report.state == ProbeState::Failed && stderr_line_count > 1 {
        for line in report.stderr.iter_lines().skip(stderr_line_count.saturating_sub(MAX_STDERR_LINE_COUNT)) {
            text.push(PLAIN, INDENT).push_line(DIM, Redacted::from("| ") + line);
        }
    }
    if is_verbose {
        text.push_table(build_capability_rows(report));
    } else {
        text.push_lines(
            INDENT,
            DIM,
            &Redacted::join(report.tools.iter().map(|tool| tool.name.clone()), ", "),
        );
    }
    let is_printed = |message: &str| report.message.contains(message) || report.next.contains(message);
    for finding in report.findings.iter().filter(|it| !is_printed(&it.message)) {
        let (style, label) =
            if finding.severity == Severity::Error { (RED, "error:") } else { (YELLOW, "warning:") };
        text.push(PLAIN, INDENT).push_label(style, label);
        if !finding.field.is_empty() {
            text.push_label(PLAIN, finding.field.clone() + ":");
        }
        text.push_line(PLAIN, append_action(&finding.message, finding.action.as_ref()));
    }
    for warning in &report.warnings {
        text.push(PLAIN, INDENT).push_label(YELLOW, "warning:").push_line(PLAIN, warning);
    }
    text.end_line();
    text
}

pub fn format_probe_totals(reports: &[ProbeReport]) -> Redacted {
    let states = [
        (ProbeState::Connected, "connected"),
        (ProbeState::NeedsSignIn, "waiting for a sign-in"),
        (ProbeState::Failed, "failed"),
        (ProbeState::Cancelled, "cancelled"),
    ];
    let counts = states.into_iter().filter_map(|(state, label)| {
        let count = reports.iter().filter(|report| report.state == state).count();
        (count > 0).then(|| format!("{count} {label}"))
    });
    let mut summary = counts.collect::<Vec<_>>().join(", ");
    let ProbeTotals { tool_count, estimated_tokens, not_connected_count, .. } =
        ProbeTotals::from_reports(reports);
    if tool_count > 0 {
        let tools = format_count(tool_count, "tool", "tools");
        summary += &format!(". In all, {tools} and an estimated {estimated_tokens} tokens of context");
        if not_connected_count > 0 {
            let servers = format_count(not_connected_count, "server", "servers");
            summary += &format!(", without the {servers} that did not connect");
        }
    }
    Redacted::from_message(summary + ".")
}

fn format_server_info(report: &ProbeReport) -> Redacted {
    let server =
        Redacted::join([&report.server_name, &report.server_version].into_iter().flatten().cloned(), " ");
    let details = [
        Some(server).filter(|server| !server.is_empty()),
        report.transport.map(Redacted::from_message),
        report.protocol.as_ref().map(|revision| Redacted::from("revision ") + revision),
        report.startup_ms.map(|time| Redacted::from("started in ") + Redacted::from_number(time) + " ms"),
    ];
    Redacted::join(details.into_iter().flatten(), ", ")
}

fn format_capability_counts(report: &ProbeReport) -> Redacted {
    let counts = [
        format_count(report.tools.len(), "tool", "tools"),
        format_count(report.prompts.len(), "prompt", "prompts"),
        format_count(report.resources.len(), "resource", "resources"),
    ];
    Redacted::from_message(format!("{}; an estimated {} tokens", counts.join(", "), report.estimated_tokens))
}

fn build_capability_rows(report: &ProbeReport) -> impl Iterator<Item = [TableCell; 3]> {
    let tools = report.tools.iter().map(|it| ("tool", &it.name, &it.description));
    let prompts = report.prompts.iter().map(|it| ("prompt", &it.name, &it.description));
    let resources = report.resources.iter().map(|it| ("resource", &it.name, &it.uri));
    tools.chain(prompts).chain(resources).map(|(kind, name, description)| {
        let first_line =
            description.clone().reformat(|it| it.trim().lines().next().unwrap_or_default().into());
        let end = first_line.floor_char_boundary(MAX_SUMMARY_BYTES);
        let summary = first_line.slice(0..end) + if end < first_line.len() { "…" } else { "" };
        [(DIM, Redacted::from(INDENT) + kind), (PLAIN, name.clone()), (DIM, summary)]
    })
}
