use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use mcpdesk_core::FileId;
use mcpdesk_core::ops::probe::{
    CancelHandle, LaunchFingerprint, PendingProbes, PreparedProbe, ProbeReport, ProbeState,
};
use mcpdesk_core::ops::tools::get_unix_time_ms;

use super::latest_slot::LatestResultSlot;
use crate::lock::lock_ignoring_poison;

/// The plan that awaits approval, the running probes, and their reports.
#[derive(Default)]
pub struct ProbeStore {
    pub plans: LatestResultSlot<StoredProbePlan>,
    tracker: Mutex<ProbeTracker>,
    run_finished: Condvar,
}

pub struct StoredProbePlan {
    pub probes: PendingProbes,
    pub is_saved: bool,
}

#[derive(Clone, Copy, Default)]
pub struct ProbeStatus {
    pub finished_count: usize,
    pub started_count: usize,
}

#[derive(Clone)]
pub struct ProbeRecord {
    plan_id: u32,
    pub fingerprint: LaunchFingerprint,
    /// `true` if the saved entry was probed, `false` if an unsaved draft was.
    pub is_saved: bool,
    /// `None` while the probe is running.
    pub report: Option<Arc<ProbeReport>>,
    /// Unix time in milliseconds. Zero while the probe is running.
    pub finished_at: u64,
}

impl ProbeRecord {
    pub fn is_cancelled(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.state == ProbeState::Cancelled)
    }
}

/// A guard for a running probe plan. `Drop` marks the unreported probes as finished, so that no probe remains
/// in the running state after a panic.
pub struct ProbeRun<'a> {
    store: &'a ProbeStore,
    plan_id: u32,
    pub cancel_handle: CancelHandle,
}

#[derive(Default)]
struct ProbeTracker {
    status: ProbeStatus,
    /// The records of the current project by file and server name, oldest first.
    records: HashMap<(FileId, String), Vec<ProbeRecord>>,
    /// The number of unreported probes by plan id.
    running_counts: HashMap<u32, usize>,
    cancel_handle: CancelHandle,
}

impl ProbeStore {
    pub fn get_status(&self) -> ProbeStatus {
        lock_ignoring_poison(&self.tracker).status
    }

    pub fn get_records(&self, file_id: FileId, name: &str) -> Vec<ProbeRecord> {
        lock_ignoring_poison(&self.tracker).records.get(&(file_id, name.into())).cloned().unwrap_or_default()
    }

    /// Records the probes of `plan_id` as running. If `is_approved` is `false`, removes probes that require
    /// approval. Returns `None` if the plan was cancelled or replaced.
    pub fn start_run(&self, plan_id: u32, is_approved: bool) -> Option<(PendingProbes, ProbeRun<'_>)> {
        // Lock `tracker` before taking the plan, so that a concurrent `cancel_all` either removes the plan or
        // cancels the run.
        let tracker = &mut *lock_ignoring_poison(&self.tracker);
        let StoredProbePlan { mut probes, is_saved } = self.plans.take(plan_id)?;
        if !is_approved {
            probes.remove_unapproved();
        }
        let status = &mut tracker.status;
        if status.finished_count == status.started_count {
            (status.finished_count, status.started_count) = (0, 0);
        }
        status.started_count += probes.get_probes().len();
        for probe in probes.get_probes() {
            let record = ProbeRecord {
                plan_id,
                fingerprint: probe.fingerprint,
                is_saved,
                report: None,
                finished_at: 0,
            };
            tracker.records.entry((probe.file_id, probe.name.clone())).or_default().push(record);
        }
        tracker.running_counts.insert(plan_id, probes.get_probes().len());
        Some((probes, ProbeRun { store: self, plan_id, cancel_handle: tracker.cancel_handle.clone() }))
    }

    /// Marks the completed probe of a draft with `fingerprint` as one of the saved entry, and returns it.
    pub fn mark_draft_saved(
        &self,
        file_id: FileId,
        name: &str,
        fingerprint: LaunchFingerprint,
    ) -> Option<ProbeRecord> {
        let mut tracker = lock_ignoring_poison(&self.tracker);
        let record = tracker.records.get_mut(&(file_id, name.into()))?.iter_mut().find(|it| {
            !it.is_saved && it.fingerprint == fingerprint && it.report.is_some() && !it.is_cancelled()
        })?;
        record.is_saved = true;
        Some(record.clone())
    }

    pub fn cancel_all(&self) {
        let mut tracker = lock_ignoring_poison(&self.tracker);
        self.plans.clear();
        std::mem::take(&mut tracker.cancel_handle).cancel();
    }

    /// Cancels all probes and clears their records. Called on a project switch, because entries resolve
    /// differently per project.
    pub fn clear_records(&self) {
        self.cancel_all();
        lock_ignoring_poison(&self.tracker).records.clear();
    }

    /// Blocks until no probe is running, or until `timeout` elapses.
    pub fn wait_until_idle(&self, timeout: Duration) {
        let tracker = lock_ignoring_poison(&self.tracker);
        drop(self.run_finished.wait_timeout_while(tracker, timeout, |it| !it.running_counts.is_empty()));
    }
}

impl ProbeRun<'_> {
    /// Retains one report for the saved entry and one for a draft. A cancelled probe is retained beside
    /// the previous report, whose failure it does not refute.
    pub fn record_report(&self, probe: &PreparedProbe, report: &ProbeReport) {
        let report = Some(Arc::new(report.clone()));
        let mut tracker = lock_ignoring_poison(&self.store.tracker);
        tracker.status.finished_count += 1;
        tracker.running_counts.entry(self.plan_id).and_modify(|count| *count -= 1);
        let Some(records) = tracker.records.get_mut(&(probe.file_id, probe.name.clone())) else {
            return;
        };
        let Some(index) = records.iter().position(|it| it.plan_id == self.plan_id) else { return };
        let record = ProbeRecord { report, finished_at: get_unix_time_ms(), ..records.remove(index) };
        records.retain(|it| {
            it.report.is_none()
                || it.is_saved != record.is_saved
                || record.is_cancelled() && !it.is_cancelled()
        });
        records.push(record);
    }
}

impl Drop for ProbeRun<'_> {
    fn drop(&mut self) {
        let mut tracker = lock_ignoring_poison(&self.store.tracker);
        let unreported_count = tracker.running_counts.remove(&self.plan_id).unwrap_or(0);
        tracker.status.finished_count += unreported_count;
        for records in tracker.records.values_mut() {
            records.retain(|it| it.plan_id != self.plan_id || it.report.is_some());
        }
        self.store.run_finished.notify_all();
    }
}
