//! Resolves entries to probes. Preparation executes nothing from the entry and never prompts.

use std::time::Duration;

use super::approval::{ApprovalStatus, ApprovalStore};
use super::approval_request::{ApprovalRequest, CodeVisibility};
use super::entry_findings::collect_findings;
use super::error::ProbeError;
use super::known_secrets::KnownSecrets;
use super::project_inputs::depends_on_project;
use super::resolved_launch::{LaunchFingerprint, ResolvedLaunch};
use super::{ProbeFinding, ProbeReport};
use crate::config::Server;
use crate::cursor::LaunchConfig;
use crate::cursor::timeout::get_startup_timeout;
use crate::secrets::{SourceError, substitution};
use crate::settings::Settings;
use crate::{Directories, Error, FileId, Project, Result, Scope, Workspace};

/// A resolved probe. The user approves this snapshot, so later file changes do not affect it. Contains
/// plaintext secrets, so it implements neither `Debug` nor `Serialize`.
pub struct PreparedProbe {
    pub name: String,
    pub file_id: FileId,
    /// The project for which an approval applies.
    pub(super) project: Option<Project>,
    pub fingerprint: LaunchFingerprint,
    pub(super) resolved: Result<ResolvedLaunch>,
    pub(super) timeout: Duration,
    pub(super) findings: Vec<ProbeFinding>,
    /// The masked request, and the variant with executable text unmasked.
    approval_request: Option<[ApprovalRequest; 2]>,
}

/// `servers` pairs each server with its probe name, which a draft may have changed.
pub fn prepare_probes<'a>(
    workspace: &Workspace,
    servers: impl IntoIterator<Item = (&'a str, Server<'a>)>,
) -> Vec<PreparedProbe> {
    let (known_secrets, approvals) = (
        KnownSecrets::from_workspace(workspace),
        ApprovalStore::load_or_default(&workspace.user.directories),
    );
    let default_timeout = Settings::load_or_default(&workspace.user.directories).get_test_timeout();
    let prepare = |(name, server): (&str, Server)| {
        let (resolver, entry) = (workspace.create_resolver(server.get_file_id()), server.get_entry());
        let launch = resolver.resolve_launch(entry);
        let fingerprint = LaunchFingerprint::new(workspace, name, &server, &launch);
        let has_foreign_id = |mut launch: LaunchConfig| {
            let (ids, user) = (substitution::collect_secret_ids(&mut launch), &workspace.user);
            !server.file.find_foreign_ids(ids, &user.directories, &user.secret_index).is_empty()
        };
        let resolved = match launch {
            Ok(launch) if server.get_config().is_launcher() && has_foreign_id(launch.clone()) => {
                Err(SourceError::ForeignReference { path: server.file.path.clone() }.into())
            }
            Ok(mut launch) => {
                // Without the launcher, the server receives the reference as it is written.
                if server.get_config().is_launcher() {
                    workspace.resolve_bindings(server.get_file_id(), &mut launch);
                }
                Ok(ResolvedLaunch::new(&resolver, entry, launch, &known_secrets))
            }
            Err(cause) => {
                let reason = known_secrets.redact_message(&cause.to_string());
                Err(ProbeError::UnresolvedEntry { reason, cause }.into())
            }
        };
        let needs_approval = |resolved: &&ResolvedLaunch| {
            server.get_scope() == Scope::Project || depends_on_project(&resolver, entry, resolved)
        };
        let approval_request = resolved.as_ref().ok().filter(needs_approval).and_then(|resolved| {
            let status =
                approvals.get_status(resolver.project, server.get_scope(), name, fingerprint, resolved);
            (status != ApprovalStatus::Approved).then(|| {
                let [masked, unmasked] =
                    [CodeVisibility::Masked, CodeVisibility::Unmasked].map(|code| ApprovalRequest {
                        changed: status == ApprovalStatus::Changed,
                        ..ApprovalRequest::new(&resolver, name, entry, resolved, &known_secrets, code)
                    });
                [ApprovalRequest { masks_code: masked != unmasked, ..masked }, unmasked]
            })
        });
        let (timeout, findings) = (
            get_startup_timeout(entry, default_timeout),
            collect_findings(workspace, &server, &known_secrets),
        );
        PreparedProbe {
            name: name.into(),
            file_id: server.get_file_id(),
            project: resolver.project.cloned(),
            fingerprint,
            resolved,
            timeout,
            findings,
            approval_request,
        }
    };
    servers.into_iter().map(prepare).collect()
}

/// Approves all pending requests. The approval applies to `probes` even if persisting it fails.
pub fn approve_probes(directories: &Directories, probes: &mut [PreparedProbe]) -> Result<()> {
    let approved = probes.iter_mut().filter_map(|probe| {
        probe.approval_request.take()?;
        Some((
            probe.project.as_ref(),
            probe.file_id.get_scope(),
            probe.name.as_str(),
            probe.fingerprint,
            probe.resolved.as_ref().ok()?,
        ))
    });
    let approved: Vec<_> = approved.collect();
    if approved.is_empty() { Ok(()) } else { ApprovalStore::record_approvals(directories, &approved) }
}

impl PreparedProbe {
    /// Returns the masked approval request, or `None` if no approval is required.
    pub fn approval_request(&self) -> Option<&ApprovalRequest> {
        self.approval_request.as_ref().map(|[masked, _]| masked)
    }

    /// Returns the request with executable text unmasked. It may contain a secret, so display it only on
    /// demand.
    pub fn get_unmasked_request(&self) -> Option<&ApprovalRequest> {
        self.approval_request.as_ref().map(|[_, unmasked]| unmasked)
    }

    /// Returns the error if the entry could not be resolved.
    pub fn get_error(&self) -> Option<&Error> {
        self.resolved.as_ref().err()
    }

    pub(super) fn create_failure_report(&self, error: &Error) -> ProbeReport {
        ProbeReport::from_resolution_error(&self.name, error)
    }
}
