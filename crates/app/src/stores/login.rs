use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// Tracks the runs of the login shell. The result of the latest run is part of the snapshot.
#[derive(Default)]
pub struct LoginStore {
    run_count: AtomicU64,
    first_result: OnceLock<()>,
}

impl LoginStore {
    /// Returns the id of the new run.
    pub fn start_run(&self) -> u64 {
        self.run_count.fetch_add(1, Ordering::SeqCst) + 1
    }

    pub fn is_latest_run(&self, run_id: u64) -> bool {
        self.run_count.load(Ordering::SeqCst) == run_id
    }

    pub fn notify_result(&self) {
        self.first_result.get_or_init(|| ());
    }

    /// Blocks until the snapshot contains the result of a login shell run.
    pub fn wait_for_result(&self) {
        self.first_result.wait();
    }
}
