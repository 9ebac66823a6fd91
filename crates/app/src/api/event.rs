use mcpdesk_core::ErrorView;
use serde::Serialize;
use ts_rs::TS;

/// An event that the backend pushes to the frontend.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum AppEvent {
    /// The overview is stale.
    WorkspaceChanged,
    /// The scan of the known projects has new results.
    ProjectsChanged,
    /// Cursor's switches, approvals or logs have changed.
    CursorStateChanged,
    /// A probe started or finished.
    ProbeProgressChanged,
    /// A directory was selected, dropped, or passed to a second instance.
    ProjectPending,
    /// A file was dropped for import.
    ImportFilePending,
    /// The user requested to quit, and an unsaved draft requires confirmation.
    QuitRequested,
    /// A menu item that the frontend handles was activated.
    MenuItemActivated {
        /// Not redacted: the id of an action in `ui/src/layout/actions.ts` is a constant.
        id: String,
    },
    /// A menu item that the backend handles has failed.
    MenuCommandFailed { error: ErrorView },
}
