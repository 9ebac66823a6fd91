//! Pins and updates packages. Only `check_packages` contacts a registry.

use std::collections::HashSet;
use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use super::probe::{PendingProbes, ProbeReport, ProbeState};
use super::tools::{ToolComparison, compare_tool_lists};
use crate::change::list_policy_violations;
pub use crate::change::{VersionAction, VersionEdit, set_versions};
pub use crate::command_line::package::iter_server_packages;
pub use crate::command_line::package_spec::{Ecosystem, PackageSource};
use crate::config::{Server, ServerId};
pub use crate::versions::{LookupGoal, PackageStatus, VersionError, VersionState, check_packages};
use crate::{Redacted, Result, Scope, Workspace};

/// The default timeout of one registry request.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);

/// The probes of the same servers before and after an update. Run them one after the other, because two
/// instances of a server may conflict over a port or a lock.
pub struct UpdateProbes {
    /// In the order of the probes.
    pub server_ids: Vec<ServerId>,
    pub before: PendingProbes,
    pub after: PendingProbes,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct UpdateReview {
    pub server: ServerId,
    /// `None` unless both versions connected.
    pub comparison: Option<ToolComparison>,
    /// Why the saved version did not connect.
    pub old_failure: Option<Redacted>,
    pub new_failure: Option<Redacted>,
}

/// Includes overridden entries, because they run in other projects.
pub fn list_enabled_servers(workspace: &Workspace, scope: Option<Scope>) -> Result<Vec<Server<'_>>> {
    scope.map(|scope| workspace.resolve_scope(scope)).transpose()?;
    let mut servers = workspace.list_servers();
    servers.retain(|server| server.is_enabled() && scope.is_none_or(|scope| scope == server.get_scope()));
    Ok(servers)
}

impl UpdateProbes {
    /// Fails if the project's policy rejects an updated entry, because a probe would run it.
    pub fn prepare(workspace: &Workspace, edits: &[VersionEdit]) -> Result<Self> {
        let updated =
            set_versions(workspace, VersionAction::Update, edits)?.get_resulting_workspace(workspace);
        let violations = list_policy_violations(&updated, edits)?;
        if !violations.is_empty() {
            return Err(VersionError::RejectedByPolicy {
                violations: Redacted::from_message(violations.join(" ")),
            }
            .into());
        }
        let mut seen_ids = HashSet::new();
        let ids: Vec<_> =
            edits.iter().map(|it| &it.server).filter(|id| seen_ids.insert(*id)).cloned().collect();
        let prepare_probes = |workspace: &Workspace| -> Result<_> {
            let servers: Vec<_> = ids.iter().map(|id| workspace.get_server(id)).collect::<Result<_>>()?;
            Ok(PendingProbes::from_servers(workspace, &servers))
        };
        Ok(Self { before: prepare_probes(workspace)?, after: prepare_probes(&updated)?, server_ids: ids })
    }
}

/// `old_reports` and `new_reports` are in the order of `ids`.
pub fn review_updates(
    ids: Vec<ServerId>,
    old_reports: &[ProbeReport],
    new_reports: &[ProbeReport],
) -> Vec<UpdateReview> {
    let describe_failure = |report: &ProbeReport| {
        let sentences = [&report.message, &report.next].into_iter().filter(|it| !it.is_empty()).cloned();
        (report.state != ProbeState::Connected).then(|| Redacted::join(sentences, " "))
    };
    let create_review = |(server, (old, new)): (ServerId, (&ProbeReport, &ProbeReport))| {
        let (old_failure, new_failure) = (describe_failure(old), describe_failure(new));
        let is_comparable = old_failure.is_none() && new_failure.is_none();
        let comparison = is_comparable.then(|| compare_tool_lists(&old.tools, &new.tools));
        UpdateReview { server, comparison, old_failure, new_failure }
    };
    ids.into_iter().zip(old_reports.iter().zip(new_reports)).map(create_review).collect()
}
