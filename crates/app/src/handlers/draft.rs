//! Opens, edits and closes the draft. An update loads the draft before the snapshot, so a concurrent project
//! switch causes a retry and no draft of the previous project is stored.

use std::path::Path;
use std::sync::Arc;

use mcpdesk_core::config::ServerId;
use mcpdesk_core::secrets::ExposeSecret;
use mcpdesk_core::{Result, Scope, Workspace, ops};

use crate::draft::{Draft, DraftEdit, DraftError, DraftTarget, DraftView};
use crate::state::AppState;
use crate::stores::DraftSlot;

impl AppState {
    pub fn open_draft(&self, target: DraftTarget) -> Result<DraftView> {
        self.open_draft_with_factory(|workspace, revision| Draft::open(workspace, target.clone(), revision))
    }

    pub fn edit_draft(&self, edit: DraftEdit) -> Result<DraftView> {
        if let DraftEdit::Mark { pointer, secret } = &edit {
            let workspace = &self.get_snapshot().workspace;
            let value = self.get_synced_draft(workspace)?.get_unmasked_value(pointer);
            ops::secrets::set_secret_override(workspace, value.expose_secret(), *secret)?;
            self.reload_workspace();
            self.notify_change();
        }
        self.draft.edit_draft(|draft| {
            let snapshot = self.get_snapshot();
            let options = snapshot.get_lint_options();
            draft.apply_edit_and_sync(&snapshot.workspace, &options, edit.clone())?;
            Ok(draft.build_view(&snapshot.workspace, &options))
        })
    }

    pub fn close_draft(&self) {
        self.draft.close_draft();
    }

    pub fn has_unsaved_draft(&self) -> bool {
        self.draft.load().draft.as_ref().is_some_and(Draft::has_unsaved_changes)
    }

    /// Formats `path`, which the user selected for the draft, relative to `${workspaceFolder}` (project drafts
    /// only) or `${userHome}` if possible.
    pub fn format_portable_path(&self, path: &Path) -> String {
        let (directories, project) = (self.get_directories(), self.get_project());
        let in_project_file =
            self.draft.load().draft.as_ref().is_some_and(|it| it.get_file_id().get_scope() == Scope::Project);
        let project =
            project.as_ref().filter(|_| in_project_file).map(|it| (it.root.as_path(), "workspaceFolder"));
        let relative =
            project.into_iter().chain([(&*directories.home, "userHome")]).find_map(|(root, variable)| {
                let parts: Vec<_> =
                    path.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
                Some(format!("${{{variable}}}/{}", parts.join("/")))
            });
        relative.unwrap_or_else(|| path.display().to_string())
    }

    /// Stores the draft that `open` returns. `open` receives the workspace and the last revision number.
    pub(super) fn open_draft_with_factory(
        &self,
        open: impl Fn(&Workspace, u32) -> Result<Draft>,
    ) -> Result<DraftView> {
        self.draft.open_draft(|revision| {
            let snapshot = self.get_snapshot();
            let mut draft = open(&snapshot.workspace, revision)?;
            let view = draft.build_view(&snapshot.workspace, &snapshot.get_lint_options());
            Ok((draft, view))
        })
    }

    /// Returns a copy of the draft with the external changes in `workspace` merged into it.
    pub(super) fn get_synced_draft(&self, workspace: &Workspace) -> Result<Draft> {
        let mut draft = self.draft.load().draft.clone().ok_or(DraftError::NotOpen)?;
        draft.sync_with_disk(workspace, None);
        Ok(draft)
    }

    /// Replaces `saved_slot` with an unmodified draft of `saved_server`, or else of the same target. Retains
    /// the draft if it was edited during the commit, and closes the draft if its target no longer exists.
    pub(super) fn reopen_draft(&self, saved_slot: &Arc<DraftSlot>, saved_server: Option<&ServerId>) {
        let Some(draft) = &saved_slot.draft else { return };
        let target = saved_server.map_or_else(
            || draft.get_target().clone(),
            |server| DraftTarget::Server { server: server.clone() },
        );
        self.draft
            .replace_if_unchanged(saved_slot, draft.reopen(&self.get_snapshot().workspace, target).ok());
    }
}
