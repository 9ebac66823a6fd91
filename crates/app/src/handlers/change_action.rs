//! The writes that the page can request.

use mcpdesk_core::config::ServerId;
use mcpdesk_core::jsonc::Pointer;
use mcpdesk_core::ops::ConfirmationPolicy;
use mcpdesk_core::ops::lint::{FindingId, RuleId, Severity};
use mcpdesk_core::ops::versions::{VersionAction, VersionEdit};
use mcpdesk_core::secrets::catalog::Fingerprint;
use mcpdesk_core::secrets::{Destination, SecretId};
use mcpdesk_core::{FileId, Result};
use serde::Deserialize;
use ts_rs::TS;

use super::import::ImportChoice;
use super::projects::find_project_file_id;
use super::secret_sources::SourceAction;
use super::setup::SetupAnswer;

/// Does not implement `Debug`, because it may contain a secret that the user entered.
#[derive(Clone, Deserialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ChangeAction {
    Remove {
        servers: Vec<ServerId>,
    },
    Duplicate {
        server: ServerId,
    },
    Copy {
        servers: Vec<ServerId>,
        to: FileId,
    },
    Move {
        servers: Vec<ServerId>,
        to: FileId,
    },
    /// Copies or moves `servers` to the project files `targets`.
    Transfer {
        servers: Vec<ServerId>,
        targets: Vec<FileId>,
        removes_source: bool,
    },
    Promote {
        servers: Vec<ServerId>,
    },
    SetEnabled {
        servers: Vec<ServerId>,
        enabled: bool,
        both_scopes: bool,
    },
    Undo,
    Revert {
        change_id: u64,
    },
    Restore {
        change_id: u64,
    },
    RestoreLostServers {
        file_id: FileId,
    },
    Fix {
        finding_id: FindingId,
    },
    SetVersions {
        action: VersionAction,
        edits: Vec<VersionEdit>,
    },
    /// Fixes every finding of the view that has this `rule` and `severity`.
    FixRule {
        rule: RuleId,
        severity: Severity,
    },
    FixAllSafe,
    RepairProfile,
    MoveSecrets {
        pointers: Option<Vec<FilePointer>>,
        to: Option<Destination>,
    },
    MoveStoredSecret {
        secret: SecretId,
        to: Destination,
    },
    RestoreSecret {
        secret: SecretId,
    },
    ReplaceSecret {
        secret: SecretId,
        value: String,
    },
    RotateSecret {
        secret: Fingerprint,
        only_server: Option<ServerId>,
        value: String,
    },
    ForgetSecret {
        secret: SecretId,
    },
    ProvideVariable {
        name: String,
        value: String,
    },
    ChangeSecretSource {
        change: SourceAction,
    },
    RenameVariable {
        name: String,
        new_name: String,
    },
    ConfirmVariable {
        file_id: FileId,
        name: String,
    },
    OverrideVariable {
        file_id: FileId,
        name: String,
        new_name: Option<String>,
        value: String,
    },
    SaveSetup {
        answers: Vec<SetupAnswer>,
    },
    RepairSecrets,
    Uninstall,
    Import {
        file_id: FileId,
        choices: Vec<ImportChoice>,
        keep_secrets_in_file: bool,
        to: Option<Destination>,
    },
    SaveDraft {
        keep_secrets_in_file: bool,
        to: Option<Destination>,
    },
    MoveDraftSecret {
        pointer: Pointer,
        to: Option<Destination>,
    },
}

/// The files on which an action is planned.
pub(super) enum WorkspaceKind {
    /// The global file and the open project.
    Open,
    /// The global file and the project of this file.
    File(FileId),
    /// The global file and the selected projects.
    View,
    Machine,
}

impl ChangeAction {
    pub(super) fn get_workspace_kind(&self) -> Result<WorkspaceKind> {
        Ok(match self {
            Self::SaveDraft { .. } | Self::MoveDraftSecret { .. } | Self::RepairProfile => {
                WorkspaceKind::Open
            }
            Self::SaveSetup { .. } => WorkspaceKind::Open,
            Self::Remove { servers } | Self::SetEnabled { servers, .. } => {
                find_project_file_id(servers).map_or(WorkspaceKind::Open, WorkspaceKind::File)
            }
            Self::Duplicate { server } => WorkspaceKind::File(server.file_id),
            Self::Import { file_id, .. } | Self::RestoreLostServers { file_id } => {
                WorkspaceKind::File(*file_id)
            }
            Self::Fix { finding_id } => WorkspaceKind::File(finding_id.get_file_id()?),
            Self::Undo
            | Self::Restore { .. }
            | Self::SetVersions { .. }
            | Self::FixRule { .. }
            | Self::FixAllSafe
            | Self::MoveSecrets { pointers: None, .. } => WorkspaceKind::View,
            _ => WorkspaceKind::Machine,
        })
    }

    pub(super) fn get_confirmation_policy(&self) -> ConfirmationPolicy {
        match self {
            Self::Remove { .. }
            | Self::Duplicate { .. }
            | Self::Copy { .. }
            | Self::Move { .. }
            | Self::SetEnabled { .. } => ConfirmationPolicy::SingleClick,
            Self::SaveDraft { .. } => ConfirmationPolicy::SaveBar,
            _ => ConfirmationPolicy::Form,
        }
    }

    /// Returns the requested destination of the secrets that the action moves.
    pub(super) fn get_destination(&self) -> Option<Destination> {
        match self {
            Self::Import { to, .. }
            | Self::SaveDraft { to, .. }
            | Self::MoveSecrets { to, .. }
            | Self::MoveDraftSecret { to, .. } => *to,
            Self::MoveStoredSecret { to, .. } => Some(*to),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct FilePointer {
    pub file_id: FileId,
    pub pointer: Pointer,
}
