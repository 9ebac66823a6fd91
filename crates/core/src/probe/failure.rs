//! Diagnoses a failed probe from the server's output, and adds the result to its report.

use super::ProbeReport;
use crate::Redacted;
use crate::cursor::LaunchConfig;
use crate::diagnosis::{Diagnosis, FailureEvidence, Termination};
use crate::mcp::output_redactor::OutputRedactor;
use crate::mcp::{ConnectError, FailureKind};

/// Returns the redacted output of a process: `stdout` without its MCP messages, then `stderr`.
pub fn redact_process_output(stdout: &str, stderr: &[u8], redactor: &OutputRedactor) -> Redacted {
    // Usage text or a stack trace can push the error out of the tail. The start of a truncated stream may be
    // part of a secret, and so may an incomplete last line, which only the tail masks.
    let is_complete = stderr.len() < redactor.get_context_size();
    let line_end = memchr::memrchr(b'\n', stderr).filter(|_| is_complete).unwrap_or_default();
    let lines = redactor.redact_all_secrets(&String::from_utf8_lossy(&stderr[..line_end]));
    Redacted::join([redactor.redact_tail(stdout.as_bytes()), lines, redactor.redact_tail(stderr)], "\n")
}

/// `output` is that of a stdio server.
pub fn diagnose_error(
    error: &ConnectError,
    launch: &LaunchConfig,
    output: Redacted,
    redactor: &OutputRedactor,
) -> Option<Diagnosis> {
    // These failures name their own cause, to which the output is unrelated.
    let is_malformed_reply = error.get_kind() == FailureKind::Protocol && error.server_output.is_empty();
    if is_malformed_reply
        || matches!(error.get_kind(), FailureKind::Limit | FailureKind::Redirect | FailureKind::StrayOutput)
    {
        return None;
    }
    let (reply, termination) = (redact_reply(&error.server_output, redactor), error.cause.get_termination());
    FailureEvidence { output, reply, launch: Some(launch), program: launch.get_program(), termination }
        .diagnose_failure()
}

/// `text` is the error that a tool call returned.
pub fn diagnose_tool_error(
    text: &str,
    launch: &LaunchConfig,
    redactor: &OutputRedactor,
) -> Option<Diagnosis> {
    let evidence = FailureEvidence {
        output: Redacted::default(),
        reply: redact_reply(text, redactor),
        launch: Some(launch),
        program: launch.get_program(),
        termination: Termination::ToolFailed,
    };
    evidence.diagnose_failure()
}

/// Shortens a long reply to its start, which has the message.
fn redact_reply(text: &str, redactor: &OutputRedactor) -> Redacted {
    match text.len() < redactor.get_context_size() {
        true => redactor.redact_all_secrets(text),
        false => redactor.redact_excerpt(text),
    }
}

/// Leads the message with the cause and quotes its evidence or, if the cause is unknown, the end of stderr.
pub fn attach_diagnosis(report: &mut ProbeReport, diagnosis: Option<Diagnosis>, redactor: &OutputRedactor) {
    let Some(diagnosis) = diagnosis else {
        if !report.stderr.is_empty() {
            let summary = redactor.redact_excerpt(&summarize_stderr(&report.stderr));
            report.message += Redacted::from(" On stderr: \"") + summary + "\"";
        }
        return;
    };
    report.message = diagnosis.cause.clone() + " " + &report.message;
    // The message quotes a reply with its escapes and without its line breaks, unlike the evidence.
    let remove_formatting = |text: &str| text.replace(['\\', ' '], "");
    if !remove_formatting(&report.message).contains(&remove_formatting(&diagnosis.evidence)) {
        report.message += Redacted::from(" The server wrote: \"") + &diagnosis.evidence + "\"";
    }
    report.next = diagnosis.remedy.clone();
    report.diagnosis = Some(diagnosis);
}

/// Returns the last lines of `stderr` that are not part of a stack trace, or the final error if they omit it.
fn summarize_stderr(stderr: &Redacted) -> String {
    let is_informative = |line: &&str| {
        !line.starts_with([' ', '\t'])
            && !line.starts_with("Node.js v")
            && line.contains(char::is_alphanumeric)
    };
    let mut lines: Vec<_> = stderr.lines().rev().filter(is_informative).take(3).collect();
    // Drop earlier lines so that the last, most relevant line fits in the excerpt.
    while lines.len() > 1 && lines.iter().map(|line| line.len()).sum::<usize>() > 280 {
        lines.pop();
    }
    lines.reverse();
    let summary = if lines.is_empty() { stderr.to_string() } else { lines.join(" / ") };
    let evidence = FailureEvidence {
        output: stderr.clone(),
        reply: Redacted::default(),
        launch: None,
        program: None,
        termination: Termination::Unknown,
    };
    let is_omitted = |error: &Redacted| error.lines().next().is_some_and(|line| !summary.contains(line));
    evidence.find_final_error().filter(is_omitted).map_or(summary, Redacted::into_string)
}
