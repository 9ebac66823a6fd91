//! Suspends an entry's draft while its malformed config file is open for repair.

use std::sync::Arc;

use super::disk_state::DiskState;
use super::model::{Draft, DraftTarget};
use mcpdesk_core::{Result, Workspace};

impl Draft {
    /// Returns `true` if the draft targets an entry whose file is readable but does not parse.
    pub(super) fn is_file_repairable(&self, workspace: &Workspace) -> bool {
        self.entry_location.is_some()
            && matches!(self.disk_state, DiskState::Invalid(_))
            && workspace.get_file(self.get_file_id()).is_ok_and(|file| file.get_contents().is_ok())
    }

    /// Replaces this draft with a draft of the whole file, until `resume` is called.
    pub(super) fn suspend(&mut self, workspace: &Workspace) -> Result<()> {
        if self.entry_location.is_some() {
            let file_draft = self.reopen(workspace, DraftTarget::File { file_id: self.get_file_id() })?;
            self.suspended = Some(Arc::new(std::mem::replace(self, file_draft)));
        }
        Ok(())
    }

    pub(super) fn resume(&mut self) {
        if let Some(suspended) = self.suspended.take() {
            *self = Self { revision: self.revision + 1, ..Arc::unwrap_or_clone(suspended) };
        }
    }
}
