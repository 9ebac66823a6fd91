use mcpdesk_core::Redacted;
use mcpdesk_core::ops::lint::{Fix, FixAction};
use serde::Serialize;
use ts_rs::TS;

/// The frontend's view of a fix. Omits the text edits, because they may contain a secret.
#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct FixView {
    pub title: Redacted,
    pub kind: FixKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum FixKind {
    Safe,
    Review,
    MoveSecret,
    RepairProfile,
}

impl FixView {
    pub fn from_fix(fix: &Fix) -> Self {
        let kind = match fix.action {
            FixAction::Safe(_) => FixKind::Safe,
            FixAction::Unsafe(_) | FixAction::Rewrite(_) => FixKind::Review,
            FixAction::MoveSecret => FixKind::MoveSecret,
            FixAction::RepairProfile => FixKind::RepairProfile,
        };
        Self { title: fix.title.clone(), kind }
    }
}
