//! Write operations of the GUI. Each action is previewed, then committed by its preview id.

use mcpdesk_core::config::ServerId;
use mcpdesk_core::ops::import::ImportSecretPolicy;
use mcpdesk_core::ops::lint::{self, FindingId};
use mcpdesk_core::ops::secret_moves::{
    self, AvailabilityPolicy, MoveChoice, MoveOptions, MoveRow, SecretSelection,
};
use mcpdesk_core::ops::servers::ServerFilter;
use mcpdesk_core::ops::{self, Change, FileDiff, PendingChange, SideEffect, SideEffectKind};
use mcpdesk_core::presentation::format_past_tense;
use mcpdesk_core::{Error, ErrorView, FileId, Redacted, Result, Workspace};
use serde::Serialize;
use ts_rs::TS;

use super::change_action::{ChangeAction, FilePointer, WorkspaceKind};
use super::secret_sources::plan_source_action;
use super::setup::plan_setup;
use crate::draft::NewSecretPolicy;
use crate::error::AppError;
use crate::snapshot::AppSnapshot;
use crate::state::AppState;
use crate::stores::StoredPreview;

#[derive(Debug, Clone, Default, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ChangePreview {
    pub id: u32,
    pub title: Redacted,
    pub diffs: Vec<FileDiff>,
    pub side_effects: Vec<SideEffect>,
    /// Whether the change requires confirmation.
    pub requires_confirmation: bool,
    pub move_rows: Vec<MoveRow>,
    /// If set, the preview cannot be committed, and only `move_rows` offers other choices.
    pub error: Option<ErrorView>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct CommitResult {
    /// The title of the change in the past tense.
    pub title: Redacted,
    /// The id of the history record, or `None` if the change cannot be undone.
    pub change_id: Option<u64>,
    /// The id of the entry after the change.
    pub selected_server: Option<ServerId>,
    /// The next step that the user must perform, if any.
    pub help: Option<Redacted>,
}

impl AppState {
    pub fn preview_action(&self, action: ChangeAction) -> Result<ChangePreview> {
        self.preview_move(action, Vec::new())
    }

    /// Like `preview_action`, with the user's `choices` for the secrets that `action` moves.
    pub fn preview_move(&self, action: ChangeAction, choices: Vec<MoveChoice>) -> Result<ChangePreview> {
        let id = self.previews.reserve_id();
        self.reload_workspace_and_notify();
        let snapshot = self.get_snapshot();
        let snapshot = snapshot.with_workspace(match action.get_workspace_kind()? {
            WorkspaceKind::Open => snapshot.workspace.clone(),
            WorkspaceKind::File(file_id) => self.load_file_workspace(file_id)?,
            WorkspaceKind::View => self.load_view_workspace(),
            WorkspaceKind::Machine => self.load_machine_workspace(),
        });
        let availability = AvailabilityPolicy::Preselect;
        let options = MoveOptions { to: action.get_destination(), variable: None, choices, availability };
        let pending_change = (self.plan_action(&snapshot, action.clone(), &options))
            .map_err(|error| abbreviate_paths(error, &snapshot.workspace))?;
        let change = &pending_change.change;
        let preview = ChangePreview {
            id,
            title: change.title.clone(),
            diffs: if change.rejection.is_some() { Vec::new() } else { pending_change.compute_diffs() },
            side_effects: change.side_effects.clone(),
            requires_confirmation: pending_change.requires_confirmation(action.get_confirmation_policy()),
            move_rows: change.move_rows.clone(),
            error: change.rejection.clone().map(|error| abbreviate_paths(error, &snapshot.workspace).into()),
        };
        let saves_draft =
            matches!(action, ChangeAction::SaveDraft { .. } | ChangeAction::MoveDraftSecret { .. });
        self.previews.store(id, StoredPreview { pending_change, saves_draft });
        Ok(preview)
    }

    /// Commits the preview `id`. Fails with `ErrorCode::Conflict` unless it is the latest preview.
    pub fn commit_preview(&self, id: u32) -> Result<CommitResult> {
        let draft_slot = self.draft.load();
        let preview = self.previews.take(id).ok_or(AppError::StalePreview { id })?;
        let record_id = match preview.pending_change.commit() {
            Ok(record_id) => record_id,
            Err(error) => {
                let error = abbreviate_paths(error, &preview.pending_change.workspace);
                // Restore the preview for a retry, e.g. after the keychain is unlocked.
                self.previews.store(id, preview);
                self.reload_workspace_and_notify();
                return Err(error);
            }
        };
        let change = preview.pending_change.change;
        self.copies_cache.clear();
        self.reload_workspace();
        if preview.saves_draft {
            self.reopen_draft(&draft_slot, change.selected_server.as_ref());
        }
        let restart = change.side_effects.iter().find(|it| it.kind == SideEffectKind::Restart);
        if restart.is_some() || !change.is_undoable() {
            self.read_environment();
        }
        self.notify_change();
        let remaining = change.side_effects.iter().filter(|it| it.kind == SideEffectKind::RemainingCopy);
        let notes = remaining.chain(restart).map(|it| it.message.clone());
        let help = Redacted::join(change.partial_error.iter().map(Redacted::from_message).chain(notes), " ");
        Ok(CommitResult {
            change_id: record_id,
            title: change.title.reformat(format_past_tense),
            help: Some(help).filter(|it| !it.is_empty()),
            selected_server: change.selected_server,
        })
    }

    fn plan_action(
        &self,
        snapshot: &AppSnapshot,
        action: ChangeAction,
        options: &MoveOptions,
    ) -> Result<PendingChange> {
        use ops::{history, secrets, servers, transfer};
        let workspace = &snapshot.workspace;
        let plan_save =
            |policy, pointer| self.get_synced_draft(workspace)?.plan_save(workspace, policy, pointer);
        let get_servers = |ids: &[ServerId]| servers::get_servers(workspace, ids);
        let plan_transfer = |ids: &[ServerId], targets: &[FileId], removes_source| {
            let options = transfer::TransferOptions { removes_source, skips_invalid_targets: false };
            transfer::transfer_servers(workspace, &get_servers(ids)?, targets, options)
        };
        let change = match action {
            ChangeAction::Remove { servers: ids } => servers::remove_servers(workspace, &get_servers(&ids)?),
            ChangeAction::Duplicate { server } => {
                servers::duplicate_server(workspace, &workspace.get_server(&server)?)
            }
            ChangeAction::Copy { servers: ids, to } => plan_transfer(&ids, &[to], false),
            ChangeAction::Move { servers: ids, to } => plan_transfer(&ids, &[to], true),
            ChangeAction::Transfer { servers: ids, targets, removes_source } => {
                plan_transfer(&ids, &targets, removes_source)
            }
            ChangeAction::Promote { servers: ids } => {
                transfer::promote_servers(workspace, &get_servers(&ids)?)
            }
            ChangeAction::SetEnabled { servers: ids, enabled, both_scopes } => {
                servers::set_servers_enabled(workspace, &get_servers(&ids)?, enabled, both_scopes)
            }
            ChangeAction::SetVersions { action, edits } => {
                ops::versions::set_versions(workspace, action, &edits)
            }
            ChangeAction::Undo => history::undo_change(workspace, self.get_history_scope(), None),
            ChangeAction::Revert { change_id } => {
                history::undo_change(workspace, history::HistoryScope::AllProjects, Some(change_id))
            }
            ChangeAction::Restore { change_id } => {
                history::restore_version(workspace, self.get_history_scope(), change_id)
            }
            ChangeAction::RestoreLostServers { file_id } => self.plan_lost_server_restore(workspace, file_id),
            ChangeAction::Fix { finding_id } => plan_fix(snapshot, &finding_id),
            ChangeAction::FixRule { rule, severity } => {
                lint::apply_rule_fixes(workspace, &snapshot.get_lint_options(), rule, severity)
            }
            ChangeAction::RepairProfile => lint::repair_profile(workspace),
            ChangeAction::FixAllSafe => lint::apply_all_fixes(workspace, &snapshot.get_lint_options(), false),
            ChangeAction::MoveSecrets { pointers, .. } => plan_plaintext_move(workspace, pointers, options),
            ChangeAction::MoveStoredSecret { secret, .. } => {
                secret_moves::move_secrets(workspace, &SecretSelection::Stored(secret), options)
                    .map(|it| it.change)
            }
            ChangeAction::RestoreSecret { secret } => {
                secrets::restore_secrets(workspace, [secret].into(), None)
            }
            ChangeAction::ReplaceSecret { secret, value } => {
                secrets::replace_secret(workspace, &secret, value.into())
            }
            ChangeAction::RotateSecret { secret, only_server, value } => {
                let request = secrets::RotationRequest { secret, only_server, options: options.clone() };
                let change = secrets::Rotation::prepare(workspace, &request)?.build_change(&value.into())?;
                if change.is_empty() { Err(AppError::UnchangedSecret.into()) } else { Ok(change) }
            }
            ChangeAction::ForgetSecret { secret } => secrets::delete_secrets(workspace, [secret].into()),
            ChangeAction::ProvideVariable { name, value } => {
                secrets::store_variable(workspace, &name, value.into())
            }
            ChangeAction::ChangeSecretSource { change } => plan_source_action(workspace, change),
            ChangeAction::RenameVariable { name, new_name } => {
                secret_moves::rename_variable(workspace, &name, &new_name)
            }
            ChangeAction::ConfirmVariable { file_id, name } => {
                secret_moves::confirm_variable(workspace, file_id, &name)
            }
            ChangeAction::OverrideVariable { file_id, name, new_name, value } => {
                secret_moves::override_variable(workspace, file_id, &name, new_name.as_deref(), &value.into())
            }
            ChangeAction::SaveSetup { answers } => plan_setup(workspace, answers),
            ChangeAction::RepairSecrets => secrets::repair_secrets(workspace),
            ChangeAction::Uninstall => secrets::plan_uninstall(workspace),
            ChangeAction::Import { file_id, choices, keep_secrets_in_file, .. } => {
                let policy = if keep_secrets_in_file {
                    ImportSecretPolicy::Keep
                } else {
                    ImportSecretPolicy::Move(options)
                };
                return self.plan_import(workspace, file_id, choices, policy);
            }
            ChangeAction::SaveDraft { keep_secrets_in_file: true, .. } => {
                plan_save(NewSecretPolicy::Keep, None)
            }
            ChangeAction::SaveDraft { .. } => plan_save(NewSecretPolicy::Move(options), None),
            ChangeAction::MoveDraftSecret { ref pointer, .. } => {
                plan_save(NewSecretPolicy::Move(options), Some(pointer))
            }
        };
        Ok(PendingChange::new(workspace, change?))
    }
}

fn plan_fix(snapshot: &AppSnapshot, finding_id: &FindingId) -> Result<Change> {
    let (workspace, file_id) = (&snapshot.workspace, finding_id.get_file_id()?);
    let report = lint::check_file(workspace, workspace.get_file(file_id)?, &snapshot.get_lint_options());
    let findings = report.findings.into_iter().map(|it| it.finding).collect();
    lint::apply_fix(workspace, file_id, &lint::find_fix(file_id, findings, finding_id)?)
}

/// Selects every plaintext secret if `fields` is `None`.
fn plan_plaintext_move(
    workspace: &Workspace,
    fields: Option<Vec<FilePointer>>,
    options: &MoveOptions,
) -> Result<Change> {
    let selection = match fields {
        Some(fields) => {
            SecretSelection::Fields(fields.into_iter().map(|it| (it.file_id, it.pointer)).collect())
        }
        None => SecretSelection::Servers(ServerFilter::default()),
    };
    let mut change = secret_moves::move_secrets(workspace, &selection, options)?.change;
    if change.is_empty() && change.move_rows.is_empty() {
        // The notes explain a secret in a tracked env file.
        if change.side_effects.is_empty() {
            return Err(change.partial_error.unwrap_or_else(|| AppError::NoMatchingSecret.into()));
        }
        (change.needs_confirmation, change.rejection) = (true, Some(AppError::NoMatchingSecret.into()));
    }
    Ok(change)
}

fn abbreviate_paths(source: Error, workspace: &Workspace) -> Error {
    AppError::ActionFailed { source, directories: workspace.user.directories.clone() }.into()
}
