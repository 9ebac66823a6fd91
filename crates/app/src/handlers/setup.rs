//! The set-up checklist of the open project and the global file.

use mcpdesk_core::ops::Change;
use mcpdesk_core::ops::secret_sources::BindingSource;
use mcpdesk_core::ops::setup::{self, Checklist, SetupId};
use mcpdesk_core::secrets::SecretId;
use mcpdesk_core::{Result, Workspace};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::state::AppState;

#[derive(Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct SetupView {
    pub checklist: Checklist,
    pub has_undismissed_items: bool,
}

/// Does not implement `Debug`, because it may contain a secret that the user entered.
#[derive(Clone, Deserialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum SetupAnswer {
    Value { id: SetupId, value: String },
    Stored { id: SetupId, secret: SecretId },
}

impl AppState {
    /// Waits for the login shell, since programs and variables come from its environment.
    pub fn get_setup(&self) -> SetupView {
        self.login.wait_for_result();
        let workspace = &self.get_snapshot().workspace;
        let checklist = setup::build_checklist(workspace, None);
        SetupView { has_undismissed_items: setup::has_undismissed_items(workspace, &checklist), checklist }
    }

    pub fn dismiss_setup(&self) -> Result<()> {
        let workspace = &self.get_snapshot().workspace;
        setup::dismiss_checklist(workspace, &setup::build_checklist(workspace, None))
    }
}

pub fn plan_setup(workspace: &Workspace, answers: Vec<SetupAnswer>) -> Result<Change> {
    let answers = answers.into_iter().map(|answer| match answer {
        SetupAnswer::Value { id, value } => (id, BindingSource::Value(value.into())),
        SetupAnswer::Stored { id, secret } => (id, BindingSource::Stored(secret)),
    });
    setup::save_answers(workspace, &setup::build_checklist(workspace, None), answers.collect())
}
