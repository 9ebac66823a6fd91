//! Adds an entry's lint findings to its probe report.

use super::known_secrets::KnownSecrets;
use super::{ProbeFinding, ProbeReport, ProbeState};
use crate::config::Server;
use crate::cursor::ServerField;
use crate::lint::{self, RuleId, Severity};
use crate::mcp::FailureKind;
use crate::secrets::launcher;
use crate::{Redacted, Workspace};

/// Rules that detect unintended variable resolution. The probe reports only the symptom, such as "permission
/// denied" for `${env:UNSET}/srv`.
const RESOLUTION_RULES: [RuleId; 4] =
    [RuleId::UnsetVariable, RuleId::VariableSyntax, RuleId::EnvFileOverridden, RuleId::EnvFileMissing];

/// Rules that detect a value that does not reach the server, or a server that cannot start as configured.
const ROOT_CAUSE_RULES: [RuleId; 11] = [
    RuleId::EnvNotForwarded,
    RuleId::DockerOption,
    RuleId::DockerWithoutInput,
    RuleId::OpReference,
    RuleId::UrlPassword,
    RuleId::Authorization,
    RuleId::Placeholder,
    RuleId::PathNotFound,
    RuleId::InterpreterNotFound,
    RuleId::OutdatedNpx,
    RuleId::EmptyArgument,
];

/// Returns the errors and warnings for `server`, the most severe first.
pub fn collect_findings(
    workspace: &Workspace,
    server: &Server,
    known_secrets: &KnownSecrets,
) -> Vec<ProbeFinding> {
    let mut findings = lint::collect_launch_findings(workspace, server);
    findings.retain(|finding| finding.severity != Severity::Hint);
    findings.sort_by_key(|finding| finding.severity);
    let entry_pointer = server.get_pointer();
    let convert = |finding: lint::Finding| ProbeFinding {
        rule: finding.rule,
        severity: finding.severity,
        field: known_secrets.redact_message(&Redacted::from_field_path(
            &finding.pointer.strip_prefix(&entry_pointer).unwrap_or_default(),
        )),
        is_command: finding.pointer.strip_prefix(&entry_pointer).is_some_and(|pointer| {
            launcher::to_inner_pointer(server.get_entry(), &pointer) == ServerField::Command.to_pointer()
        }),
        message: known_secrets.redact_message(&finding.message),
        action: finding.action,
    };
    findings.into_iter().map(convert).collect()
}

pub fn attach_findings(report: &mut ProbeReport, findings: &[ProbeFinding]) {
    if report.state == ProbeState::Cancelled {
        return;
    }
    report.findings = findings.to_vec();
    if report.state != ProbeState::Failed {
        return;
    }
    let mut candidates = findings.iter().filter(|finding| RESOLUTION_RULES.contains(&finding.rule));
    let failure_kind = report.cause;
    let is_failed_field = |finding: &ProbeFinding| match failure_kind {
        Some(FailureKind::CommandNotFound | FailureKind::CannotStart) => finding.is_command,
        Some(FailureKind::InvalidEntry) => finding.field.as_str() == ServerField::Url.as_str(),
        _ => false,
    };
    if let Some(cause) = candidates.clone().find(|finding| is_failed_field(finding)) {
        report.cause = Some(FailureKind::InvalidEntry);
        report.message =
            Redacted::from("`") + &cause.field + "` does not resolve to a usable value. " + &cause.message;
        (report.next, report.action) = ("Correct the value, then test again.".into(), cause.action.clone());
    } else if report.cause == Some(FailureKind::CommandNotFound)
        && let Some(cause) = findings.iter().find(|it| {
            matches!(it.rule, RuleId::CommandNotFound | RuleId::ShellSyntax) && is_failed_field(it)
        })
    {
        // The rule knows why the lookup failed, and where the program is installed.
        report.next = cause.message.clone();
    } else if is_program_failure(report) {
        // Only a value that locates the program can be the cause.
        let is_relevant = |it: &&ProbeFinding| match it.rule {
            RuleId::InterpreterNotFound | RuleId::OutdatedNpx => true,
            _ => RESOLUTION_RULES.contains(&it.rule) && locates_program(&it.field, report),
        };
        if let Some(candidate) = findings.iter().find(is_relevant) {
            prepend_finding(report, candidate);
        }
    } else if let Some(candidate) =
        candidates.next().or_else(|| findings.iter().find(|it| ROOT_CAUSE_RULES.contains(&it.rule)))
        && report.diagnosis.as_ref().is_none_or(|it| it.depends_on_values)
    {
        prepend_finding(report, candidate);
    }
}

fn prepend_finding(report: &mut ProbeReport, finding: &ProbeFinding) {
    report.next = finding.message.clone() + " If that is not the cause: " + &report.next;
    report.action = report.action.take().or_else(|| finding.action.clone());
}

/// Whether the entry's command, or a program that it starts, is missing or not executable.
fn is_program_failure(report: &ProbeReport) -> bool {
    matches!(report.cause, Some(FailureKind::CommandNotFound | FailureKind::CannotStart))
        || report
            .diagnosis
            .as_ref()
            .is_some_and(|it| matches!(it.id.as_str(), "program-not-found" | "missing-interpreter"))
}

/// Whether the value of `field` can determine the path of the program that `report` failed on.
fn locates_program(field: &str, report: &ProbeReport) -> bool {
    // A wrapper or a shell takes the program from `args`. A path there may have lost its variable.
    let is_wrapped_path = report.diagnosis.as_ref().is_some_and(|it| it.cause.contains(['/', '\\']));
    field.eq_ignore_ascii_case("env.PATH") || is_wrapped_path && field.starts_with(ServerField::Args.as_str())
}
