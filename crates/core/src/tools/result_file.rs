//! The stored form of one server's last test.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::comparison::{ToolComparison, compare_tool_lists};
use crate::filesystem::state_file::{decode_state, encode_state};
use crate::filesystem::{CONFIG_LIMIT, check_size_limit, read_file};
use crate::probe::{LaunchFingerprint, ProbeReport, ProbeState, ServerTool};
use crate::secrets::SecretId;
use crate::{Redacted, Result};

/// The limit of one report. A file also holds the accepted tools, which were part of an earlier report.
const MAX_REPORT_SIZE: u64 = CONFIG_LIMIT;
pub const MAX_FILE_SIZE: u64 = 3 * MAX_REPORT_SIZE;

/// The last completed test of an entry.
#[derive(Clone)]
pub struct TestResult {
    pub report: Arc<ProbeReport>,
    /// Milliseconds since the Unix epoch.
    pub tested_at: u64,
    /// Whether the entry or its resolved values changed after the test.
    pub is_stale: bool,
    pub changes: Option<Arc<ToolChanges>>,
}

/// The differences between the accepted tools of a server and those of its last test.
#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ToolChanges {
    /// Identifies the test, so that a later list cannot be accepted unseen.
    pub tested_at: u64,
    pub comparison: ToolComparison,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResultFile {
    salt: String,
    /// The salted hash of the entry and its resolved values.
    digest: String,
    pub tested_at: u64,
    /// `None` if the report exceeded the limits.
    report: Option<Arc<ProbeReport>>,
    /// The baseline of the comparison. `None` if that is the tool list of `report`, or if there is none yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted_tools: Option<Vec<ServerTool>>,
    #[serde(skip)]
    changes: Option<Arc<ToolChanges>>,
}

impl ResultFile {
    /// Creates the successor of `previous`, which passes on its baseline. `path` is used only in messages.
    pub fn new(
        path: &Path,
        fingerprint: LaunchFingerprint,
        report: &ProbeReport,
        tested_at: u64,
        previous: Option<Self>,
    ) -> Result<Self> {
        let report = convert_to_stored_form(path, report)
            .inspect_err(|error| tracing::warn!("The test result of {} is not stored: {error}", report.name))
            .ok();
        let salt = SecretId::generate_random()?.to_string();
        let mut file = Self {
            digest: fingerprint.compute_salted_digest(&salt),
            salt,
            tested_at,
            report: report.map(Arc::new),
            accepted_tools: previous.and_then(|previous| {
                previous.accepted_tools.as_deref().or(previous.get_tools()).map(<[_]>::to_vec)
            }),
            changes: None,
        };
        if file.compare_with_accepted().is_some_and(|comparison| comparison.is_empty()) {
            file.accepted_tools = None;
        }
        Ok(file)
    }

    pub fn read(path: &Path) -> Result<Option<Self>> {
        read_file(path, MAX_FILE_SIZE)?.map(|bytes| decode_state(path, &bytes)).transpose()
    }

    pub fn with_changes(self) -> Self {
        let comparison = self.compare_with_accepted().filter(|comparison| !comparison.is_empty());
        let changes = comparison.map(|comparison| ToolChanges { tested_at: self.tested_at, comparison });
        Self { changes: changes.map(Arc::new), ..self }
    }

    /// `fingerprint` is that of the entry as it is now, or `None` if that is invalid.
    pub fn get_result(&self, fingerprint: Option<LaunchFingerprint>) -> Option<TestResult> {
        let is_stale = fingerprint.is_none_or(|it| it.compute_salted_digest(&self.salt) != self.digest);
        Some(TestResult {
            report: self.report.clone()?,
            tested_at: self.tested_at,
            is_stale,
            changes: self.changes.clone().filter(|_| !is_stale),
        })
    }

    /// Returns `None` unless the server connected, because its tools are otherwise unknown.
    pub fn get_tools(&self) -> Option<&[ServerTool]> {
        self.report.as_ref().filter(|it| it.state == ProbeState::Connected).map(|it| it.tools.as_slice())
    }

    fn compare_with_accepted(&self) -> Option<ToolComparison> {
        Some(compare_tool_lists(self.accepted_tools.as_ref()?, self.get_tools()?))
    }
}

pub fn get_unix_time_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64)
}

/// Returns `report` as a later read yields it, which also masks the tokens that are not the entry's secrets.
fn convert_to_stored_form(path: &Path, report: &ProbeReport) -> Result<ProbeReport> {
    #[derive(Serialize, Deserialize)]
    struct Envelope<Report> {
        report: Report,
    }
    let bytes = encode_state(path, &Envelope { report })?;
    check_size_limit(path, bytes.len() as u64, MAX_REPORT_SIZE)?;
    let Envelope::<ProbeReport> { mut report } = decode_state(path, &bytes)?;
    // A server's log may contain credentials that no detector knows, so it is kept only to explain a failure.
    if report.state != ProbeState::Failed {
        report.stderr = Redacted::default();
    }
    Ok(report)
}
