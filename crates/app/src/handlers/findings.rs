use mcpdesk_core::ops::lint;

use crate::finding_view::{FindingView, build_finding_views, take_suppressed_views};
use crate::snapshot::ProjectSelection;
use crate::state::AppState;

impl AppState {
    /// Returns the findings of the global file and the selected projects, sorted by descending severity. For
    /// several projects, these are the results of the scan so far.
    pub fn list_findings(&self) -> Vec<FindingView> {
        let snapshot = self.get_snapshot();
        let (workspace, options) = (&snapshot.workspace, snapshot.get_lint_options());
        let mut finding_views: Vec<_> = match &snapshot.selection {
            ProjectSelection::Single => (workspace.files.iter())
                .flat_map(|file| build_finding_views(workspace, lint::check_file(workspace, file, &options)))
                .collect(),
            selection => {
                self.scanner.get_result().iter_checks(selection).flat_map(|it| it.findings.clone()).collect()
            }
        };
        finding_views.sort_by_key(|finding_view| finding_view.severity);
        finding_views
    }

    /// Returns the findings that the policies of the selected projects ignore, sorted by descending severity.
    pub fn list_suppressed_findings(&self) -> Vec<FindingView> {
        let snapshot = self.get_snapshot();
        let (workspace, options) = (&snapshot.workspace, snapshot.get_lint_options());
        let mut finding_views: Vec<_> = match &snapshot.selection {
            ProjectSelection::Single => (workspace.files.iter())
                .filter(|file| file.get_policy_file().is_some())
                .flat_map(|file| {
                    take_suppressed_views(workspace, &mut lint::check_file(workspace, file, &options))
                })
                .collect(),
            selection => (self.scanner.get_result().iter_checks(selection))
                .flat_map(|it| it.suppressed_findings.clone())
                .collect(),
        };
        finding_views.sort_by_key(|finding_view| finding_view.severity);
        finding_views
    }
}
