use crate::change::{self, Change, FileDiff, SideEffectKind};
use crate::secrets::{ExposeSecret, SecretOverrides, SecretString};
use crate::{Result, Workspace, tools};

/// A change together with the snapshot on which it was planned.
#[derive(Clone)]
pub struct PendingChange {
    pub workspace: Workspace,
    pub change: Change,
    /// Values that the commit marks as secrets, because secret detection does not match them.
    pub(super) undetected_secrets: Vec<SecretString>,
}

/// Selects the side effects that require confirmation. A planner can require confirmation under any policy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ConfirmationPolicy {
    /// A CLI command, which always prints its diff and side effects.
    Command,
    /// The save of a draft, whose save bar already displays the effects on Cursor.
    SaveBar,
    /// A request from a form or a dialog, whose side effects are displayed only in a confirmation.
    Form,
    /// A request from a single click in the GUI, which displays no side effects beforehand.
    SingleClick,
}

impl PendingChange {
    pub fn new(workspace: &Workspace, change: Change) -> Self {
        Self { workspace: workspace.clone(), change, undetected_secrets: Vec::new() }
    }

    pub fn compute_diffs(&self) -> Vec<FileDiff> {
        self.change.compute_diffs(&self.workspace)
    }

    pub fn get_resulting_workspace(&self) -> Workspace {
        self.change.get_resulting_workspace(&self.workspace)
    }

    pub fn requires_confirmation(&self, policy: ConfirmationPolicy) -> bool {
        use SideEffectKind::*;
        let confirmed_kinds: &[_] = match policy {
            ConfirmationPolicy::Command => &[],
            ConfirmationPolicy::SaveBar => &[Transfer, MissingValue],
            ConfirmationPolicy::Form => &[Transfer, MissingValue, Approval],
            ConfirmationPolicy::SingleClick => {
                &[Transfer, MissingValue, Approval, SignIn, SharedFile, GlobalUnshadowed]
            }
        };
        self.change.needs_confirmation
            || self.change.side_effects.iter().any(|it| confirmed_kinds.contains(&it.kind))
    }

    /// Writes the change. Returns the id of its history record, or `None` if it cannot be undone.
    pub fn commit(&self) -> Result<Option<u64>> {
        // Set the overrides first, so that no file or history record contains these values while they are
        // undetected.
        for value in &self.undetected_secrets {
            SecretOverrides::set_override(&self.workspace.user.directories, value.expose_secret(), true)?;
        }
        let record_id = change::commit_change(&self.workspace, &self.change)?;
        let extracted_values = self.change.list_extracted_values();
        if let Err(error) = tools::mask_values_in_results(&self.workspace.user.directories, &extracted_values)
        {
            tracing::warn!("Cannot mask the moved secrets in the stored test results: {error}");
        }
        Ok(record_id.filter(|_| self.change.is_undoable()))
    }
}
