use super::error::{DraftError, DraftOperation};
use super::model::Draft;
use mcpdesk_core::config::ServerId;
use mcpdesk_core::{Result, Workspace};

/// An in-memory workspace with the current draft applied. `name` may be empty.
pub struct DraftSnapshot {
    pub workspace: Workspace,
    pub entry: ServerId,
    pub name: String,
    pub is_saved: bool,
}

impl Draft {
    pub fn create_snapshot(&self, workspace: &Workspace) -> Result<DraftSnapshot> {
        let (entry, _) = self.entry_location.clone().ok_or(DraftError::NotAnEntry)?;
        let file = self.build_file();
        self.validate_file(&file, &self.base, DraftOperation::Test)?;
        let name = if self.name == entry.name { &self.name } else { self.name.trim() };
        Ok(DraftSnapshot {
            workspace: workspace.with_file(file),
            name: name.into(),
            entry,
            is_saved: !self.is_changed(),
        })
    }
}
