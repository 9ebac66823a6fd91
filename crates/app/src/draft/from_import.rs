use mcpdesk_core::jsonc::Edit;
use mcpdesk_core::ops::import::ImportedServer;
use mcpdesk_core::{FileId, Result, Workspace};

use super::error::DraftError;
use super::model::{Draft, DraftTarget};

impl Draft {
    /// Opens a new draft in `file_id`, initialized from the imported `server`.
    pub fn from_import(
        workspace: &Workspace,
        file_id: FileId,
        server: &ImportedServer,
        revision: u32,
    ) -> Result<Self> {
        let mut draft = Self::open(workspace, DraftTarget::New { file_id }, revision)?;
        let (key, _) = draft.entry_location.as_ref().ok_or(DraftError::NotOpen)?;
        let edit = Edit::Set(key.get_pointer(), server.entry.clone());
        let document = draft.base.require_document()?.apply_edits(vec![edit])?;
        draft.load_file_text(document.text(), &workspace.user.secret_overrides).ok_or(DraftError::NotOpen)?;
        draft.name.clone_from(&server.name);
        Ok(draft)
    }
}
