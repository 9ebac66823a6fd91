//! Tests servers in three steps: prepare the probes, approve the probes of project-controlled entries, and
//! run the probes.

use std::collections::HashMap;
use std::sync::mpsc;
use std::time::Duration;

use crate::change::{self, Change};
use crate::config::{Server, ServerId, ServerState};
pub use crate::diagnosis::EntryFix;
use crate::probe::{self, ProbeError};
pub use crate::probe::{
    ApprovalRequest, CallOutcome, CallReport, CallState, CancelHandle, LaunchFingerprint, PreparedProbe,
    ProbeFinding, ProbeReport, ProbeState, ToolCall, ToolSession,
};
use crate::{FileId, Result, Scope, Workspace, tools};

/// Prepared probes together with the snapshot from which they were resolved.
pub struct PendingProbes {
    workspace: Workspace,
    probes: Vec<PreparedProbe>,
    /// The entry of each probe, by its file and probe name.
    server_ids: HashMap<(FileId, String), ServerId>,
}

/// Totals over a set of reports. Only a connected server contributes tools and tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ProbeTotals {
    pub connected_count: usize,
    pub not_connected_count: usize,
    pub tool_count: usize,
    pub estimated_tokens: u64,
}

/// Returns the active servers or, if `scope` is set, the enabled servers of that config file.
pub fn list_testable_servers(workspace: &Workspace, scope: Option<Scope>) -> Result<Vec<Server<'_>>> {
    scope.map(|scope| workspace.resolve_scope(scope)).transpose()?;
    let mut servers = workspace.list_servers();
    servers.retain(|server| match scope {
        Some(scope) => server.get_scope() == scope && server.is_enabled(),
        None => server.state == ServerState::Active,
    });
    Ok(servers)
}

impl PendingProbes {
    pub fn from_servers(workspace: &Workspace, servers: &[Server]) -> Self {
        Self::from_named_servers(workspace, servers.iter().map(|it| (it.get_name(), *it)).collect())
    }

    /// Prepares one probe under `name`, for an entry whose new name is not saved yet.
    pub fn from_renamed_server(workspace: &Workspace, name: &str, server: Server) -> Self {
        Self::from_named_servers(workspace, vec![(name, server)])
    }

    fn from_named_servers(workspace: &Workspace, servers: Vec<(&str, Server)>) -> Self {
        let server_ids =
            servers.iter().map(|&(name, it)| ((it.get_file_id(), name.into()), it.get_id())).collect();
        Self { workspace: workspace.clone(), probes: probe::prepare_probes(workspace, servers), server_ids }
    }

    pub fn get_probes(&self) -> &[PreparedProbe] {
        &self.probes
    }

    /// Returns the entry of each probe, in the order of `get_probes`.
    pub fn list_server_ids(&self) -> Vec<ServerId> {
        self.probes.iter().filter_map(|probe| Some(self.find_server(probe)?.get_id())).collect()
    }

    pub fn iter_approval_requests(&self) -> impl Iterator<Item = &ApprovalRequest> {
        self.probes.iter().filter_map(PreparedProbe::approval_request)
    }

    /// Returns the requests of `iter_approval_requests` in the same order, with executable text unmasked.
    /// Display these requests only on an explicit user action.
    pub fn iter_revealed_requests(&self) -> impl Iterator<Item = &ApprovalRequest> {
        self.probes.iter().filter_map(PreparedProbe::get_unmasked_request)
    }

    /// Approves every request. On an error the approval is not stored, but still applies to this run.
    pub fn approve_all(&mut self) -> Result<()> {
        probe::approve_probes(&self.workspace.user.directories, &mut self.probes)
    }

    /// Returns the probe that `start_tool_session` would run. Fails unless it is the only one, and approved.
    pub fn get_callable_probe(&self) -> Result<&PreparedProbe> {
        match self.probes.as_slice() {
            [probe] if probe.approval_request().is_none() => Ok(probe),
            _ => Err(ProbeError::NotApproved.into()),
        }
    }

    /// Starts the server for tool calls, without blocking. `startup_timeout` overrides the entry's.
    pub fn start_tool_session(mut self, startup_timeout: Option<Duration>) -> Result<ToolSession> {
        self.get_callable_probe()?;
        Ok(ToolSession::start(self.workspace, self.probes.remove(0), startup_timeout))
    }

    pub fn remove_unapproved(&mut self) {
        self.probes.retain(|probe| probe.approval_request().is_none());
    }

    /// Blocks until all probes finish, and returns reports in the order of `get_probes`. `timeout` overrides
    /// each entry's timeout. The report of a saved entry is stored before `on_report` receives it.
    pub fn run_all(
        &self,
        timeout: Option<Duration>,
        cancel: &CancelHandle,
        on_report: impl Fn(&PreparedProbe, &ProbeReport) + Sync,
    ) -> Vec<ProbeReport> {
        let (sender, finished) = mpsc::channel::<(usize, ProbeReport)>();
        let reports = std::thread::scope(|scope| {
            // A write waits for the lock and the disk, which must not delay the running probes.
            scope.spawn(|| {
                let (saved_workspace, mut is_any_stored) = (self.workspace.reload(), false);
                for (index, report) in finished {
                    let probe = &self.probes[index];
                    is_any_stored |= store_report(&saved_workspace, probe, &report);
                    on_report(probe, &self.remove_inapplicable_fix(probe, report));
                }
                if is_any_stored && let Err(error) = tools::prune_results(&self.workspace.user.directories) {
                    tracing::warn!("Cannot delete old test results: {error}");
                }
            });
            // Sending fails only after a panic of the receiver, which the scope propagates.
            let send_report = move |index, report: &ProbeReport| _ = sender.send((index, report.clone()));
            probe::run_prepared_probes(&self.workspace, &self.probes, timeout, cancel, send_report)
        });
        self.probes.iter().zip(reports).map(|(probe, it)| self.remove_inapplicable_fix(probe, it)).collect()
    }

    /// Plans the fixes of `reports`, the result of `run_all`. Returns `None` if no report has a fix.
    pub fn plan_fixes(&self, reports: &[ProbeReport]) -> Result<Option<Change>> {
        let fixes = self.probes.iter().zip(reports).filter_map(|(probe, report)| {
            Some((self.find_server(probe)?, report.diagnosis.as_ref()?.fix.as_ref()?.edit))
        });
        let fixes: Vec<_> = fixes.collect();
        (!fixes.is_empty()).then(|| change::apply_entry_fixes(&self.workspace, &fixes)).transpose()
    }

    fn remove_inapplicable_fix(&self, probe: &PreparedProbe, mut report: ProbeReport) -> ProbeReport {
        if let (Some(diagnosis), Some(server)) = (&mut report.diagnosis, self.find_server(probe)) {
            diagnosis.remove_inapplicable_fix(&server);
        }
        report
    }

    fn find_server(&self, probe: &PreparedProbe) -> Option<Server<'_>> {
        self.workspace.get_server(self.server_ids.get(&(probe.file_id, probe.name.clone()))?).ok()
    }
}

/// Stores `report` if the probe ran to its end, and `saved_workspace` has the entry that it tested. Returns
/// whether it was stored.
fn store_report(saved_workspace: &Workspace, probe: &PreparedProbe, report: &ProbeReport) -> bool {
    if report.state == ProbeState::Cancelled || probe.approval_request().is_some() {
        return false;
    }
    let mut servers = [true, false]
        .into_iter()
        .filter_map(|enabled| saved_workspace.find_server(probe.file_id, &probe.name, enabled));
    let is_tested =
        |it: &Server| LaunchFingerprint::from_server(saved_workspace, &probe.name, it) == probe.fingerprint;
    servers.find(is_tested).is_some_and(|server| {
        tools::store_result(saved_workspace, &server, probe.fingerprint, report, tools::get_unix_time_ms())
            .inspect_err(|error| tracing::warn!("Cannot store a test result: {error}"))
            .is_ok()
    })
}

impl ProbeTotals {
    pub fn from_reports<'a>(reports: impl IntoIterator<Item = &'a ProbeReport>) -> Self {
        let mut totals = Self::default();
        for report in reports {
            if report.state == ProbeState::Connected {
                totals.connected_count += 1;
                totals.tool_count += report.tools.len();
                totals.estimated_tokens += report.estimated_tokens;
            } else {
                totals.not_connected_count += 1;
            }
        }
        totals
    }
}
