//! Checks package versions, and tests an update before it is saved.

use mcpdesk_core::Result;
use mcpdesk_core::config::ServerId;
use mcpdesk_core::ops::probe::ApprovalRequest;
use mcpdesk_core::ops::versions::{self, LookupGoal, PackageStatus, UpdateProbes, UpdateReview, VersionEdit};

use super::probe::ProbePlan;
use crate::error::AppError;
use crate::state::AppState;
use crate::stores::StoredProbePlan;

impl AppState {
    /// Asks the registries about `server` or, if it is `None`, about every enabled server in the view.
    pub fn check_versions(
        &self,
        server: Option<ServerId>,
        only_unpinned: bool,
    ) -> Result<Vec<PackageStatus>> {
        // Registry settings may come from the login shell's variables.
        self.login.wait_for_result();
        self.reload_workspace_and_notify();
        let workspace = match &server {
            Some(id) => self.load_file_workspace(id.file_id)?,
            None => self.load_view_workspace(),
        };
        let servers = match &server {
            Some(id) => vec![workspace.get_server(id)?],
            None => versions::list_enabled_servers(&workspace, None)?,
        };
        let goal = if only_unpinned { LookupGoal::Pin } else { LookupGoal::FindNewer };
        versions::check_packages(&workspace, &servers, goal, versions::REQUEST_TIMEOUT)
    }

    /// Prepares the probes of the saved and the updated entries without starting them.
    pub fn plan_update_test(&self, edits: &[VersionEdit]) -> Result<ProbePlan> {
        self.login.wait_for_result();
        let id = self.probes.plans.reserve_id();
        self.reload_workspace_and_notify();
        let UpdateProbes { server_ids, before, after } =
            UpdateProbes::prepare(&self.load_view_workspace(), edits)?;
        let approval_requests: Vec<_> =
            before.iter_approval_requests().chain(after.iter_approval_requests()).cloned().collect();
        self.update_tests.store(id, (server_ids, after));
        self.probes.plans.store(id, StoredProbePlan { probes: before, is_saved: true });
        // A comparison needs every probe, so the approval cannot be partial.
        Ok(ProbePlan { id, server_count: approval_requests.len(), approval_requests })
    }

    /// Like `reveal_probe_code`, for both halves of `plan_id`.
    pub fn reveal_update_code(&self, plan_id: u32) -> Result<Vec<ApprovalRequest>> {
        let requests =
            self.update_tests.read(plan_id, |(_, probes)| probes.iter_revealed_requests().cloned().collect());
        Ok([self.reveal_probe_code(plan_id)?, requests.ok_or(AppError::StaleProbePlan)?].concat())
    }

    /// Approves and runs both halves of `plan_id`. Returns no reviews if the test is cancelled.
    pub fn run_update_test(&self, plan_id: u32, on_progress: impl Fn() + Sync) -> Result<Vec<UpdateReview>> {
        let (server_ids, mut after) = self.update_tests.take(plan_id).ok_or(AppError::StaleProbePlan)?;
        let (mut before, run) = self.probes.start_run(plan_id, true).ok_or(AppError::StaleProbePlan)?;
        on_progress();
        self.close_tool_session();
        if let Err(error) = before.approve_all().and(after.approve_all()) {
            tracing::warn!("Cannot store the approval: {error}");
        }
        let old_reports = before.run_all(None, &run.cancel_handle, |probe, report| {
            run.record_report(probe, report);
            on_progress();
        });
        let new_reports = after.run_all(None, &run.cancel_handle, |_, _| {});
        Ok(match run.cancel_handle.is_cancelled() {
            true => Vec::new(),
            false => versions::review_updates(server_ids, &old_reports, &new_reports),
        })
    }
}
