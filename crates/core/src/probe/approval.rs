//! Persisted probe approvals. A project is untrusted, so a project-controlled entry requires user approval.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::resolved_launch::{LaunchFingerprint, ResolvedLaunch};
use crate::filesystem::state_file::StateFile;
use crate::secrets::SecretId;
use crate::{Directories, Project, Result, Scope};

/// The maximum number of approved digests per server name. The limit covers the saved entry and an unsaved
/// draft, each resolved with the GUI's PATH and with a terminal's PATH.
const MAX_DIGEST_COUNT: usize = 4;

/// Digests by project directory and server name, latest first.
type ApprovalDigests = BTreeMap<String, BTreeMap<String, Vec<String>>>;

#[derive(Default, Serialize, Deserialize)]
pub struct ApprovalStore {
    salt: String,
    projects: ApprovalDigests,
    /// Digests of global entries that use project files. An identical project entry has a different working
    /// directory, so the two never share an approval.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    global: ApprovalDigests,
}

impl StateFile for ApprovalStore {
    const FILE: &str = "approvals.json";
}

#[derive(PartialEq)]
pub enum ApprovalStatus {
    Approved,
    /// An earlier version of the entry was approved.
    Changed,
    New,
}

impl ApprovalStore {
    /// Returns no approvals if the state file is unreadable or corrupt.
    pub fn load_or_default(directories: &Directories) -> Self {
        Self::load(directories)
            .inspect_err(|error| tracing::warn!("Cannot load the approvals: {error}"))
            .unwrap_or_default()
    }

    pub fn get_status(
        &self,
        project: Option<&Project>,
        scope: Scope,
        name: &str,
        fingerprint: LaunchFingerprint,
        resolved: &ResolvedLaunch,
    ) -> ApprovalStatus {
        let digests = if scope == Scope::Global { &self.global } else { &self.projects };
        match digests.get(&get_project_key(project)).and_then(|project| project.get(name)) {
            Some(digests) if digests.contains(&self.compute_digest(fingerprint, resolved)) => {
                ApprovalStatus::Approved
            }
            Some(_) => ApprovalStatus::Changed,
            None => ApprovalStatus::New,
        }
    }

    pub fn record_approvals(
        directories: &Directories,
        approved: &[(Option<&Project>, Scope, &str, LaunchFingerprint, &ResolvedLaunch)],
    ) -> Result<()> {
        let salt = SecretId::generate_random()?;
        Self::update(directories, |approvals| {
            if approvals.salt.is_empty() {
                approvals.salt = salt.to_string();
            }
            for &(project, scope, name, fingerprint, resolved) in approved {
                let digest = approvals.compute_digest(fingerprint, resolved);
                let by_project =
                    if scope == Scope::Global { &mut approvals.global } else { &mut approvals.projects };
                let project = by_project.entry(get_project_key(project)).or_default();
                let digests = project.entry(name.into()).or_default();
                digests.insert(0, digest);
                digests.truncate(MAX_DIGEST_COUNT);
            }
        })
    }

    fn compute_digest(&self, fingerprint: LaunchFingerprint, resolved: &ResolvedLaunch) -> String {
        let program = resolved.program.as_deref().unwrap_or("".as_ref()).as_os_str().as_encoded_bytes();
        let salted = Sha256::new().chain_update(&self.salt);
        hex::encode(salted.chain_update(fingerprint.entry_hash).chain_update(program).finalize())
    }
}

fn get_project_key(project: Option<&Project>) -> String {
    project.map_or_default(|project| project.root.to_string_lossy().into())
}
