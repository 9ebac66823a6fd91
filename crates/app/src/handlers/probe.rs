//! Plans, runs and reports probes.

use std::time::Duration;

use mcpdesk_core::config::{Server, ServerId, ServerState};
use mcpdesk_core::ops::probe::{
    self, ApprovalRequest, LaunchFingerprint, PendingProbes, ProbeReport, ProbeState, ProbeTotals,
};
use mcpdesk_core::ops::servers;
use mcpdesk_core::ops::tools::{TestResult, ToolChanges};
use mcpdesk_core::{Redacted, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::tools::ProbeHistory;
use crate::draft::DraftTarget;
use crate::error::AppError;
use crate::state::AppState;
use crate::stores::StoredProbePlan;

/// The timeout for probe shutdown. Must exceed the time required to kill an unresponsive server process.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum ProbeTarget {
    Draft,
    All,
    /// The saved entries, in any state.
    Servers(Vec<ServerId>),
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ProbePlan {
    pub id: u32,
    pub approval_requests: Vec<ApprovalRequest>,
    /// The number of servers, including those that need no approval.
    pub server_count: usize,
}

#[derive(Debug, Clone, Default, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ProbeProgress {
    /// One row per entry with a running or finished probe.
    pub rows: Vec<ServerProbeSummary>,
    /// `finished_count` and `started_count` are reset when a probe starts while no other is running.
    pub finished_count: usize,
    pub started_count: usize,
    pub totals: ToolTotals,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ServerProbeSummary {
    pub id: ServerId,
    /// `None` while the probe is running.
    pub state: Option<ProbeState>,
    pub tool_count: usize,
    pub tool_names: Vec<Redacted>,
    pub estimated_tokens: u64,
    /// Whether the entry had errors or warnings when it was probed.
    pub has_findings: bool,
    /// Whether the entry or its resolved values changed after the probe.
    pub stale: bool,
    /// The Unix time of the last completed probe, in milliseconds.
    pub tested_at: Option<u64>,
    /// Whether that probe is from an earlier run, another project or the command line.
    pub restored: bool,
    /// Whether the tools differ from those that the user accepted.
    pub tools_changed: bool,
    /// Present if the server is active, and the last completed probe of its current entry failed.
    pub failure: Option<ProbeFailure>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct ProbeFailure {
    pub message: Redacted,
    pub next: Redacted,
}

/// Totals over the active servers that a probe connected to with their current configuration.
#[derive(Debug, Clone, Default, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ToolTotals {
    pub active_count: usize,
    pub connected_count: usize,
    /// The number of active servers excluded from the totals because they changed after their probe.
    pub stale_count: usize,
    /// The number of servers excluded from the totals because the probe failed or requires sign-in. The
    /// remaining servers have no report yet.
    pub not_connected_count: usize,
    pub tool_count: usize,
    pub estimated_tokens: u64,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct DraftProbeResult {
    /// `None` while the probe is running.
    pub report: Option<ProbeReport>,
    pub stale: bool,
    pub tested_at: Option<u64>,
    pub restored: bool,
    pub changes: Option<ToolChanges>,
}

impl AppState {
    /// Prepares the probes for `target` without starting them. Blocks until the login shell environment is
    /// loaded, because servers must receive the same environment as in Cursor.
    pub fn plan_probes(&self, target: ProbeTarget) -> Result<ProbePlan> {
        // Capture the project and draft before blocking, because the user may switch them in the meantime.
        let initial_workspace = &self.get_snapshot().workspace;
        let draft =
            (target == ProbeTarget::Draft).then(|| self.get_synced_draft(initial_workspace)).transpose()?;
        self.login.wait_for_result();
        let id = self.probes.plans.reserve_id();
        self.reload_workspace_and_notify();
        let workspace = &self.get_snapshot().workspace;
        if workspace.project != initial_workspace.project {
            return Err(AppError::StaleProbePlan.into());
        }
        let (probes, is_saved) = match draft {
            Some(draft) => {
                let snapshot = draft.create_snapshot(workspace)?;
                let server = snapshot.workspace.get_server(&snapshot.entry)?;
                (
                    PendingProbes::from_renamed_server(&snapshot.workspace, &snapshot.name, server),
                    snapshot.is_saved,
                )
            }
            None => {
                let workspace = &self.get_displayed_workspace();
                let entries = match &target {
                    ProbeTarget::Servers(ids) => servers::get_servers(workspace, ids)?,
                    _ => probe::list_testable_servers(workspace, None)?,
                };
                (PendingProbes::from_servers(workspace, &entries), true)
            }
        };
        let server_count = probes.get_probes().len();
        if server_count == 0 {
            return Err(AppError::NoEnabledServer.into());
        }
        let approval_requests = probes.iter_approval_requests().cloned().collect();
        self.probes.plans.store(id, StoredProbePlan { probes, is_saved });
        Ok(ProbePlan { id, approval_requests, server_count })
    }

    /// Returns the approval requests of `plan_id`. Values that may be executed as code are unmasked.
    pub fn reveal_probe_code(&self, plan_id: u32) -> Result<Vec<ApprovalRequest>> {
        let requests =
            self.probes.plans.read(plan_id, |plan| plan.probes.iter_revealed_requests().cloned().collect());
        Ok(requests.ok_or(AppError::StaleProbePlan)?)
    }

    /// Runs the probes of `plan_id` and blocks until they finish. If `is_approved` is `false`, skips probes
    /// that require approval. Calls `on_progress` whenever the status changes. Returns the entries that were probed.
    pub fn run_probes(
        &self,
        plan_id: u32,
        is_approved: bool,
        on_progress: impl Fn() + Sync,
    ) -> Result<Vec<ServerId>> {
        let (mut probes, run) =
            self.probes.start_run(plan_id, is_approved).ok_or(AppError::StaleProbePlan)?;
        on_progress();
        // A second instance of the server could fail on a port or a lock.
        self.close_tool_session();
        let approval_result = probes.approve_all();
        probes.run_all(None, &run.cancel_handle, |probe, report| {
            run.record_report(probe, report);
            on_progress();
        });
        approval_result.map(|()| probes.list_server_ids())
    }

    pub fn cancel_probes(&self) {
        self.probes.cancel_all();
    }

    /// Ends the tool session, cancels all probes and waits up to `SHUTDOWN_TIMEOUT` for their processes to exit.
    pub fn shut_down_probes(&self) {
        self.probes.cancel_all();
        self.close_tool_session();
        self.probes.wait_until_idle(SHUTDOWN_TIMEOUT);
    }

    pub fn get_probe_progress(&self) -> ProbeProgress {
        let workspace = &self.get_displayed_workspace();
        let (status, stored) = (self.probes.get_status(), self.result_cache.list_results(workspace));
        let (mut rows, mut current_reports) = (Vec::new(), Vec::new());
        let (mut active_count, mut stale_count) = (0, 0);
        for server in workspace.iter_servers() {
            let is_active = server.state == ServerState::Active;
            active_count += usize::from(is_active);
            let history = self.get_probe_history(workspace, &stored, &server);
            if !history.is_empty() {
                rows.push(ServerProbeSummary::new(&server, &history));
            }
            match history.last_result.filter(|_| is_active && !history.is_running) {
                Some(result) if result.is_stale => stale_count += 1,
                result => current_reports.extend(result.map(|it| it.report)),
            }
        }
        let totals = ProbeTotals::from_reports(current_reports.iter().map(|report| &**report));
        let totals = ToolTotals {
            active_count,
            connected_count: totals.connected_count,
            stale_count,
            not_connected_count: totals.not_connected_count,
            tool_count: totals.tool_count,
            estimated_tokens: totals.estimated_tokens,
        };
        ProbeProgress {
            rows,
            finished_count: status.finished_count,
            started_count: status.started_count,
            totals,
        }
    }

    /// Returns the probe that matches the current draft, or else the latest probe of its server.
    pub fn get_draft_probe(&self) -> Option<DraftProbeResult> {
        let (workspace, slot) = (&self.get_snapshot().workspace, self.draft.load());
        let draft = slot.draft.as_ref()?;
        // An invalid draft has no fingerprint.
        let snapshot = draft.create_snapshot(workspace).ok();
        let fingerprint = snapshot.as_ref().and_then(|it| {
            Some(LaunchFingerprint::from_server(
                &it.workspace,
                &it.name,
                &it.workspace.get_server(&it.entry).ok()?,
            ))
        });
        let saved_id =
            if let DraftTarget::Server { server } = draft.get_target() { Some(server) } else { None };
        let saved_name = saved_id.map(|id| &id.name);
        let mut histories = snapshot.iter().map(|it| &it.name).chain(saved_name).map(|name| {
            let is_saved_name = Some(name) == saved_name;
            let stored = saved_id.filter(|_| is_saved_name).and_then(|id| {
                let server = workspace.get_server(id).ok()?;
                self.result_cache.list_results(workspace).find_draft_result(&server, fingerprint)
            });
            let records = self.probes.get_records(draft.get_file_id(), name);
            ProbeHistory::new(&records, fingerprint, stored, |_| is_saved_name)
        });
        let history = histories.find(|history| !history.is_empty())?;
        let result = history.get_displayed_result();
        Some(DraftProbeResult {
            report: history.get_displayed_report().cloned(),
            stale: result.is_some_and(|it| it.is_stale),
            tested_at: result.map(|it| it.tested_at),
            restored: history.is_restored,
            changes: result.and_then(|it| it.changes.as_deref().cloned()),
        })
    }
}

impl ServerProbeSummary {
    fn new(server: &Server, history: &ProbeHistory) -> Self {
        let (report, result) = (history.get_displayed_report(), history.get_displayed_result());
        // A running or cancelled probe resolves neither a failure nor a change of tools.
        let current = history.last_result.as_ref().filter(|it| !it.is_stale);
        let failed =
            current.filter(|it| it.report.state == ProbeState::Failed && server.state == ServerState::Active);
        Self {
            id: server.get_id(),
            state: report.map(|it| it.state),
            tool_count: report.map_or(0, |it| it.tools.len()),
            tool_names: report.map_or_default(|it| it.tools.iter().map(|tool| tool.name.clone()).collect()),
            estimated_tokens: report.map_or(0, |it| it.estimated_tokens),
            has_findings: report.is_some_and(|it| !it.findings.is_empty()),
            stale: result.is_some_and(|it| it.is_stale),
            tested_at: history.last_result.as_ref().map(|it| it.tested_at),
            restored: history.is_restored,
            tools_changed: current.is_some_and(|it| it.changes.is_some()),
            failure: failed.map(|TestResult { report, .. }| ProbeFailure {
                message: report.diagnosis.as_ref().map_or(&report.message, |it| &it.cause).clone(),
                next: report.next.clone(),
            }),
        }
    }
}
