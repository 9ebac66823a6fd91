use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::RuleId;
use crate::jsonc::{Edit, Pointer, Span};
use crate::{Redacted, SuggestedAction};

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub rule: RuleId,
    pub severity: Severity,
    /// Describes Cursor's behaviour and the corrective action, without referring to a CLI command or GUI
    /// view.
    pub message: Redacted,
    pub action: Option<SuggestedAction>,
    /// Points to the invalid value, or to the parent of a missing one. Empty for a syntax error.
    pub pointer: Pointer,
    /// The byte range to highlight.
    pub span: Span,
    pub fix: Option<Fix>,
}

/// Ordered from most to least severe.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    /// The config fails on every machine according to Cursor's documentation, or a git-tracked file contains
    /// a secret.
    Error,
    /// The config fails on this machine, or fails according to observed or reported Cursor behaviour.
    Warning,
    /// The reported setting has no effect, or the problem affects only Cursor's CLI.
    Hint,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fix {
    pub title: Redacted,
    pub action: FixAction,
}

#[derive(Debug, Clone, PartialEq)]
pub enum FixAction {
    /// Edits that preserve the launch configurations and OAuth sessions of Cursor's desktop app.
    Safe(Vec<Edit>),
    /// Edits that may change behaviour and require review.
    Unsafe(Vec<Edit>),
    /// Replaces the file's text, saved as UTF-8. Requires review.
    Rewrite(String),
    /// Moves a plaintext secret to secret storage. The `secrets` module applies this fix.
    MoveSecret,
    /// Modifies the shell profile instead of the config file. Requires review.
    RepairProfile,
}

impl Fix {
    pub fn is_safe(&self) -> bool {
        matches!(self.action, FixAction::Safe(_))
    }
}
