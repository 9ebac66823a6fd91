//! Renders findings as compiler-style diagnostics. The cost per finding is independent of line length.

use mcpdesk_core::jsonc::Span;
use mcpdesk_core::ops::annotations::Annotation;
use mcpdesk_core::ops::lint::{
    FileReport, Finding, Fix, FixAction, LocatedFinding, MAX_LISTED_PER_RULE, SeverityCounts,
};
use mcpdesk_core::secrets::redact::ScannedText;
use mcpdesk_core::text::format_count;
use mcpdesk_core::{Redacted, Workspace};

use super::remediation::append_action;
use super::snippet::FindingSnippet;
use super::styled_text::{BOLD, GREEN, PLAIN, StyledText};

/// The maximum number of bytes in an excerpt before and after the start of a finding.
const MAX_BYTES_BEFORE: usize = 56;
const MAX_BYTES_AFTER: usize = 72;

pub fn format_finding_message(finding: &Finding) -> Redacted {
    append_action(&finding.message, finding.action.as_ref())
}

pub(super) fn format_annotation_message(Annotation { finding, is_suppressed, .. }: &Annotation) -> Redacted {
    let prefix = if *is_suppressed { "Ignored by the project's policy: " } else { "" };
    let fix =
        finding.fix.as_ref().map_or_default(|fix| Redacted::from(" Fix: ") + format_fix(fix, false) + ".");
    Redacted::from(prefix) + format_finding_message(finding) + fix
}

/// Renders each finding of `report` as a block of lines. `path` is the displayed path of its file.
pub fn render_findings(workspace: &Workspace, report: &FileReport, path: &Redacted) -> Vec<StyledText> {
    if report.findings.is_empty() {
        return Vec::new();
    }
    // Include the other config file, so that a secret detected there is also masked in this one.
    let other_source = workspace.find_counterpart_file(report.file.id).map(|file| file.get_scan_source());
    let scanned =
        ScannedText::new(report.file.get_scan_source(), other_source, &workspace.user.secret_overrides);
    let is_other_project = report.file.project != workspace.project;
    let render = |located: &LocatedFinding| {
        let excerpt_parts = build_excerpt(report.file.get_text(), &located.finding.span, &scanned);
        render_snippet(located, path, excerpt_parts, is_other_project)
    };
    report.findings.iter().map(render).collect()
}

/// `counts` includes the `omitted_counts`.
pub fn format_finding_summary(
    counts: SeverityCounts,
    omitted_counts: SeverityCounts,
    has_file: bool,
    search_error_count: usize,
) -> StyledText {
    let mut text = StyledText::new();
    let kinds = [
        (counts.error, "error", "errors"),
        (counts.warning, "warning", "warnings"),
        (counts.hint, "hint", "hints"),
    ];
    let totals = kinds.into_iter().filter(|(count, ..)| *count > 0);
    let totals: Vec<_> =
        totals.map(|(count, singular, plural)| format_count(count, singular, plural)).collect();
    match (totals.is_empty(), has_file) {
        (true, _) if search_error_count > 0 => text.push(PLAIN, "The checked files have no findings."),
        (true, true) => text.push(GREEN, "No problems."),
        (true, false) => text.push(PLAIN, "There is no mcp.json to check."),
        (false, _) => text.push(BOLD, Redacted::from_message(totals.join(", ") + ".")),
    };
    if search_error_count > 0 {
        let locations = format_count(search_error_count, "location", "locations");
        text.push(BOLD, Redacted::from_message(format!(" {locations} could not be searched.")));
    }
    if let Some(note) = format_omitted_note(omitted_counts) {
        text.push(PLAIN, Redacted::from(" ") + note);
    }
    text.end_line();
    text
}

pub fn format_omitted_note(omitted_counts: SeverityCounts) -> Option<Redacted> {
    let count = omitted_counts.error + omitted_counts.warning + omitted_counts.hint;
    (count > 0).then(|| {
        Redacted::from_message(format!(
            "Not shown: {count}, beyond the first {MAX_LISTED_PER_RULE} of each rule and severity."
        ))
    })
}

fn render_snippet(
    located: &LocatedFinding,
    path: &Redacted,
    excerpt_parts: [Redacted; 3],
    is_other_project: bool,
) -> StyledText {
    let LocatedFinding { ref finding, line, column } = *located;
    let fix = finding.fix.as_ref().map(|fix| format_fix(fix, is_other_project));
    let (severity, rule, message) = (finding.severity, finding.rule, format_finding_message(finding));
    FindingSnippet { severity, rule, message, path, line, column, excerpt_parts, fix }.into()
}

fn format_fix(fix: &Fix, is_other_project: bool) -> Redacted {
    let command = match fix.action {
        FixAction::Safe(_) => "check --fix",
        FixAction::Unsafe(_) | FixAction::Rewrite(_) | FixAction::RepairProfile => "check --fix=all",
        FixAction::MoveSecret => "secrets move",
    };
    fix.title.clone() + " (mcpdesk " + command + if is_other_project { ", in that project)" } else { ")" }
}

/// Returns the text before, inside and after `span` on its first line. `scanned` is the scan of `text`.
fn build_excerpt(text: &str, span: &Span, scanned: &ScannedText) -> [Redacted; 3] {
    let min_offset = text.floor_char_boundary(span.start.saturating_sub(MAX_BYTES_BEFORE));
    let max_offset = text.floor_char_boundary(span.start + MAX_BYTES_AFTER);
    let line_start = text[min_offset..span.start].rfind(['\n', '\u{feff}']);
    let start = line_start.map_or(min_offset, |offset| text.ceil_char_boundary(min_offset + offset + 1));
    let line_end = text[span.start..max_offset].find(['\r', '\n']);
    let end = line_end.map_or(max_offset, |offset| span.start + offset);
    let redact_part = |part: Span| scanned.redact_excerpt(part).reformat(|it| it.replace('\t', "  ").into());
    let format_ellipsis = |is_truncated| Redacted::from(if is_truncated { "…" } else { "" });
    [
        format_ellipsis(line_start.is_none() && start > 0) + redact_part(start..span.start),
        redact_part(span.start..span.end.min(end)),
        redact_part(span.end.min(end)..end) + format_ellipsis(line_end.is_none() && end < text.len()),
    ]
}
