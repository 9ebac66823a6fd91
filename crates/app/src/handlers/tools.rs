//! Merges the probes of this run with the stored results, and builds the table of tools.

use std::sync::Arc;

use mcpdesk_core::config::{Server, ServerId};
use mcpdesk_core::ops::probe::{LaunchFingerprint, ProbeReport};
use mcpdesk_core::ops::tools::{self, StoredResults, TestResult, ToolTable};
use mcpdesk_core::{Result, Workspace};

use crate::state::AppState;
use crate::stores::ProbeRecord;

/// What is known about the tests of one entry.
pub(super) struct ProbeHistory {
    pub last_result: Option<TestResult>,
    /// Whether `last_result` is from an earlier run, another project or the command line.
    pub is_restored: bool,
    pub is_running: bool,
    /// The report of a probe that was cancelled after `last_result`.
    pub cancellation: Option<Arc<ProbeReport>>,
}

impl AppState {
    pub fn get_tool_table(&self) -> ToolTable {
        let workspace = &self.get_snapshot().workspace;
        let stored = self.result_cache.list_results(workspace);
        tools::build_tool_table(workspace, |server| {
            self.get_probe_history(workspace, &stored, server).last_result
        })
    }

    pub fn accept_tool_changes(&self, id: &ServerId, tested_at: u64) -> Result<()> {
        let workspace = &self.get_snapshot().workspace;
        tools::accept_tool_changes(workspace, &workspace.get_server(id)?, tested_at)
    }

    /// Returns the history of `server`, a saved entry. Stores the result of a draft that has since been saved.
    pub(super) fn get_probe_history(
        &self,
        workspace: &Workspace,
        stored: &StoredResults,
        server: &Server,
    ) -> ProbeHistory {
        let records = self.probes.get_records(server.get_file_id(), server.get_name());
        let stored_result = stored.find_result(server);
        let is_saved = |record: &ProbeRecord| record.is_saved;
        if records.is_empty() {
            return ProbeHistory::new(&[], None, stored_result, is_saved);
        }
        let fingerprint = LaunchFingerprint::from_server(workspace, server.get_name(), server);
        let history = ProbeHistory::new(&records, Some(fingerprint), stored_result, is_saved);
        if let Some(record) =
            self.probes.mark_draft_saved(server.get_file_id(), server.get_name(), fingerprint)
            && let Some(report) = record.report.filter(|_| !history.is_restored)
        {
            if let Err(error) =
                tools::store_result(workspace, server, fingerprint, &report, record.finished_at)
            {
                tracing::warn!("Cannot store a test result: {error}");
            }
            let stored_result = self.result_cache.list_results(workspace).find_result(server);
            return ProbeHistory::new(&records, Some(fingerprint), stored_result, is_saved);
        }
        history
    }
}

impl ProbeHistory {
    /// Prefers the latest result for `fingerprint`, and falls back to a stale one that satisfies `is_fallback`. The
    /// staleness of `stored` must refer to `fingerprint`.
    pub fn new(
        records: &[ProbeRecord],
        fingerprint: Option<LaunchFingerprint>,
        stored: Option<TestResult>,
        is_fallback: impl Fn(&ProbeRecord) -> bool,
    ) -> Self {
        let is_current = |record: &&ProbeRecord| Some(record.fingerprint) == fingerprint;
        let relevant = || records.iter().filter(|record| is_current(record) || is_fallback(record));
        let changes = stored.as_ref().and_then(|result| result.changes.clone());
        let own_results = relevant().filter_map(|record| {
            let report = record.report.clone().filter(|_| !record.is_cancelled())?;
            let is_stale = !is_current(&record);
            let changes = changes.clone().filter(|_| !is_stale);
            Some((TestResult { report, tested_at: record.finished_at, is_stale, changes }, false))
        });
        // `max_by_key` returns the last maximum, so this run's result wins over its stored copy.
        let latest = (stored.map(|result| (result, true)).into_iter().chain(own_results))
            .max_by_key(|(result, _)| (!result.is_stale, result.tested_at));
        let current_time = latest.as_ref().filter(|(it, _)| !it.is_stale).map_or(0, |(it, _)| it.tested_at);
        let cancelled =
            records.iter().filter(is_current).rfind(|it| it.is_cancelled() && it.finished_at >= current_time);
        Self {
            is_restored: latest.as_ref().is_some_and(|(_, is_restored)| *is_restored),
            last_result: latest.map(|(result, _)| result),
            is_running: relevant().any(|record| record.report.is_none()),
            cancellation: cancelled.and_then(|record| record.report.clone()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.last_result.is_none() && !self.is_running && self.cancellation.is_none()
    }

    /// Returns `last_result` unless a running or cancelled probe supersedes it.
    pub fn get_displayed_result(&self) -> Option<&TestResult> {
        self.last_result.as_ref().filter(|_| !self.is_running && self.cancellation.is_none())
    }

    /// Returns `None` while a probe is running.
    pub fn get_displayed_report(&self) -> Option<&ProbeReport> {
        let last_report = self.last_result.as_ref().map(|result| &*result.report);
        self.cancellation.as_deref().or(last_report).filter(|_| !self.is_running)
    }
}
