//! Changes to the versions of packages and images.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use ts_rs::TS;

use super::{Change, ChangePlan, SideEffectKind};
use crate::command_line::package::find_packages;
use crate::command_line::package_spec::PackageSource;
use crate::config::ServerId;
use crate::jsonc::{Edit, apply_splices};
use crate::lint::{self, LintOptions, RuleId};
use crate::text::format_count;
use crate::versions::{PackageStatus, VersionError};
use crate::{Redacted, Result, Workspace};

#[derive(Debug, Clone, Deserialize, TS)]
#[ts(export)]
pub struct VersionEdit {
    pub server: ServerId,
    /// `index`, `package` and `requested` are those of the `PackageStatus`, and must still match the entry.
    pub index: usize,
    pub package: String,
    pub requested: String,
    pub version: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum VersionAction {
    Pin,
    Update,
}

impl VersionAction {
    /// Returns an edit for each of `statuses` to which the action applies.
    pub fn create_edits(self, statuses: &[PackageStatus]) -> Vec<VersionEdit> {
        let create_edit = |status: &PackageStatus| {
            let version = match self {
                Self::Pin => status.current.as_ref().filter(|_| status.can_pin),
                Self::Update => status.latest.as_ref(),
            };
            Some(VersionEdit {
                server: status.server.clone(),
                index: status.index,
                package: status.package.to_string(),
                requested: status.requested.to_string(),
                version: version?.to_string(),
            })
        };
        statuses.iter().filter_map(create_edit).collect()
    }
}

/// Replaces only the version text of each package in `edits`.
pub fn set_versions(workspace: &Workspace, action: VersionAction, edits: &[VersionEdit]) -> Result<Change> {
    let verb = if action == VersionAction::Pin { "Pin" } else { "Update" };
    let title = match edits {
        [edit] => {
            let (name, version) = (workspace.get_server(&edit.server)?.get_name(), &edit.version);
            format!(
                "{verb} {name} to {}",
                version.split_once('@').map_or(version.clone(), |it| format!("a digest of {}", it.0))
            )
        }
        _ => format!("{verb} {}", format_count(edits.len(), "package", "packages")),
    };
    // One string may contain several packages.
    let mut splices_by_string = HashMap::new();
    for edit in edits {
        let is_valid_byte = |it: u8| it.is_ascii_alphanumeric() || b".-_+!:@".contains(&it);
        if edit.version.is_empty() || !edit.version.bytes().all(is_valid_byte) {
            return Err(VersionError::InvalidVersion { version: Redacted::from_name(&edit.version) }.into());
        }
        let server = workspace.get_server(&edit.server)?;
        let config = server.get_config();
        let reference = find_packages(&config).into_iter().nth(edit.index).filter(|it| {
            (it.spec.source, it.spec.name, it.spec.version)
                == (PackageSource::Registry, &*edit.package, &*edit.requested)
        });
        let reference =
            reference.ok_or_else(|| VersionError::EntryChanged { server: server.get_name().into() })?;
        let key = (server.get_file_id(), server.get_pointer().concat(&reference.find_pointer(&config)));
        let text = reference.node.as_str().unwrap_or_default();
        let (_, splices) = splices_by_string.entry(key).or_insert((text, HashMap::new()));
        splices.insert(
            reference.span.clone(),
            reference.format_spec(reference.get_package_text(), &edit.version),
        );
    }
    let mut edits_by_file = HashMap::<_, Vec<_>>::new();
    for ((file_id, pointer), (text, splices)) in splices_by_string {
        let splices: Vec<_> = splices.into_iter().collect();
        edits_by_file
            .entry(file_id)
            .or_default()
            .push(Edit::Set(pointer, apply_splices(text, splices).into()));
    }
    let mut plan = ChangePlan::new(workspace, title);
    for file in &workspace.files {
        edits_by_file.remove(&file.id).map_or(Ok(()), |edits| plan.edit_file(file.id, edits))?;
    }
    let mut change = plan.build_change()?;
    add_policy_side_effects(workspace, edits, &mut change)?;
    Ok(change)
}

/// Lists the policy's findings on the packages and hosts of the edited entries, and requires a confirmation.
fn add_policy_side_effects(workspace: &Workspace, edits: &[VersionEdit], change: &mut Change) -> Result<()> {
    for message in list_policy_violations(&change.get_resulting_workspace(workspace), edits)? {
        change.needs_confirmation = true;
        change.add_side_effect(SideEffectKind::Note, message);
    }
    Ok(())
}

/// Returns the policy's findings on the packages and hosts of the entries of `edits` in `updated`.
pub fn list_policy_violations(updated: &Workspace, edits: &[VersionEdit]) -> Result<Vec<String>> {
    let options = LintOptions { portable: true, without_git: true, ..LintOptions::default() };
    let (mut seen_ids, mut messages) = (HashSet::new(), Vec::new());
    for id in edits.iter().map(|it| &it.server).filter(|id| seen_ids.insert(*id)) {
        let server = updated.get_server(id)?;
        if server.file.get_policy_file().is_none() {
            continue;
        }
        for finding in lint::check_server(updated, &server, &options) {
            if matches!(finding.rule, RuleId::PackageNotAllowed | RuleId::HostNotAllowed) {
                messages.push(format!("{}: {}", server.get_name(), finding.message));
            }
        }
    }
    Ok(messages)
}
