//! The redacted checklist that both front ends display.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::change::ValueTarget;
use crate::config::ServerId;
use crate::jsonc::Pointer;
use crate::lint::FindingId;
use crate::secrets::SecretId;
use crate::{FileId, Redacted, SuggestedAction};

#[derive(Clone, Default, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct Checklist {
    pub state: ChecklistState,
    /// The values to enter.
    pub inputs: Vec<SetupInput>,
    /// Everything else that is left to do, sorted by kind.
    pub steps: Vec<SetupStep>,
    /// What was not checked.
    pub omissions: Vec<Redacted>,
    #[serde(skip)]
    pub(super) launcher_fields: Vec<(FileId, Vec<Pointer>)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum ChecklistState {
    Incomplete,
    /// A file or the keychain cannot be read, so the checklist may lack items.
    #[default]
    Unknown,
    /// Nothing is left to do. Only a test shows that the servers work.
    Complete,
}

/// Not redacted: a digest that identifies an item across checks and processes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct SetupId(String);

#[derive(Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct SetupInput {
    pub id: SetupId,
    pub kind: SetupInputKind,
    pub name: Redacted,
    /// The servers that need the value. Never empty.
    pub servers: Vec<ServerId>,
    /// The comments of the field and its entry, or of the line in the env file's template.
    pub guidance: Redacted,
    /// Where the value is kept.
    pub storage: Redacted,
    /// The value in the env file's template, unless it is a secret or a placeholder.
    pub default: Option<Redacted>,
    #[serde(skip)]
    #[ts(skip)]
    pub(super) target: ValueTarget,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum SetupInputKind {
    Variable,
    Secret,
    /// One variable of a new env file.
    EnvFileVariable,
    /// The `NAME=value` lines of a new env file that has no template.
    EnvFile,
}

#[derive(Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct SetupStep {
    pub id: SetupId,
    pub kind: SetupStepKind,
    pub message: Redacted,
    pub servers: Vec<ServerId>,
    pub install: Option<InstallHint>,
    pub action: Option<SuggestedAction>,
    pub fix: Option<SetupFix>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum SetupStepKind {
    /// A file or the keychain cannot be read.
    Unreadable,
    Program,
    /// The path of another installation's launcher, which saving the values replaces.
    Launcher,
    Problem,
    Approval,
    SignIn,
}

/// How to install a program on this operating system.
#[derive(Clone, Serialize, TS)]
#[ts(export)]
pub struct InstallHint {
    pub command: Option<Redacted>,
    pub url: Redacted,
}

#[derive(Clone, Serialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum SetupFix {
    Finding { finding_id: FindingId, title: Redacted },
    ConfirmVariable { file_id: FileId, name: Redacted },
}

impl SetupId {
    pub(super) fn from_key(key: &str) -> Self {
        Self(SecretId::from_seed(key).to_string())
    }
}
