//! A problem in `permissions.json`.

use std::fmt::Display;

use serde::Serialize;
use ts_rs::TS;

use crate::Redacted;
use crate::lint::Severity;

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct AllowlistIssue {
    pub kind: AllowlistIssueKind,
    pub severity: Severity,
    pub file: Redacted,
    pub line: Option<usize>,
    pub pattern: Option<Redacted>,
    pub message: Redacted,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum AllowlistIssueKind {
    InvalidFile,
    Ignored,
    DestructiveTool,
    UnmatchedTool,
    /// Only a hint, because a server may come from a plugin, the team or another project.
    UnmatchedServer,
}

pub struct IssueLocation {
    pub file: Redacted,
    pub line: Option<usize>,
    pub pattern: Option<Redacted>,
}

impl IssueLocation {
    pub fn create_issue(&self, kind: AllowlistIssueKind, message: impl Display) -> AllowlistIssue {
        let severity = match kind {
            AllowlistIssueKind::InvalidFile => Severity::Error,
            AllowlistIssueKind::UnmatchedServer => Severity::Hint,
            _ => Severity::Warning,
        };
        let (file, pattern) = (self.file.clone(), self.pattern.clone());
        AllowlistIssue {
            kind,
            severity,
            file,
            line: self.line,
            pattern,
            message: Redacted::from_message(message),
        }
    }
}
