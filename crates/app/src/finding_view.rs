use mcpdesk_core::config::ServerId;
use mcpdesk_core::ops::lint::{self, FileReport, FindingId, LocatedFinding, RuleId, Severity};
use mcpdesk_core::{FileId, Redacted, SuggestedAction, Workspace};
use serde::Serialize;
use ts_rs::TS;

use crate::fix_view::FixView;

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct FindingView {
    pub id: FindingId,
    pub rule: RuleId,
    pub severity: Severity,
    pub message: Redacted,
    pub action: Option<SuggestedAction>,
    pub file_id: FileId,
    pub server: Option<ServerId>,
    pub pointer: Redacted,
    pub field: Redacted,
    pub path: Redacted,
    pub line: usize,
    pub fix: Option<FixView>,
}

/// Includes the errors of the file's policy, under the id of the config file.
pub fn build_finding_views(workspace: &Workspace, mut report: FileReport) -> Vec<FindingView> {
    let mut views = report.policy_report.take().map_or_default(|it| build_finding_views(workspace, *it));
    views.iter_mut().for_each(|view| view.file_id = report.file.id);
    let findings = std::mem::take(&mut report.findings);
    views.extend(convert_findings(workspace, &report, findings));
    views
}

/// Removes the findings that the policy ignores from `report`, and returns their views.
pub fn take_suppressed_views(workspace: &Workspace, report: &mut FileReport) -> Vec<FindingView> {
    let findings = std::mem::take(&mut report.suppressed);
    convert_findings(workspace, report, findings)
}

fn convert_findings(
    workspace: &Workspace,
    report: &FileReport,
    findings: Vec<LocatedFinding>,
) -> Vec<FindingView> {
    let file = report.file;
    let path = Redacted::from_message(workspace.format_short_path(&file.path));
    let (findings, lines): (_, Vec<_>) = findings.into_iter().map(|it| (it.finding, it.line)).unzip();
    let views =
        lint::assign_finding_ids(file.id, findings).zip(lines).map(|((id, finding), line)| FindingView {
            id,
            rule: finding.rule,
            severity: finding.severity,
            file_id: file.id,
            server: report.find_server_id(&finding),
            pointer: Redacted::from_pointer_id(&finding.pointer),
            field: Redacted::from_field_path(&report.get_field_pointer(&finding)),
            path: path.clone(),
            line,
            fix: finding.fix.as_ref().map(FixView::from_fix),
            message: finding.message,
            action: finding.action,
        });
    views.collect()
}
