//! Every request that the frontend can send, with its parameters and its response type.

use std::marker::PhantomData;

use mcpdesk_core::config::ServerId;
use mcpdesk_core::export::ServerExport;
use mcpdesk_core::ops::FileDiff;
use mcpdesk_core::ops::other_clients::OtherClientsView;
use mcpdesk_core::ops::probe::{ApprovalRequest, CallOutcome};
use mcpdesk_core::ops::secret_moves::MoveChoice;
use mcpdesk_core::ops::secret_sources::BindingCandidate;
use mcpdesk_core::ops::secrets::{FieldTemplate, Inventory};
use mcpdesk_core::ops::tools::ToolTable;
use mcpdesk_core::ops::versions::{PackageStatus, UpdateReview, VersionEdit};
use mcpdesk_core::presentation::ServerComparison;
use mcpdesk_core::registry::RegistryBaseUrl;
use mcpdesk_core::secrets::catalog::Fingerprint;
use mcpdesk_core::settings::Theme;
use mcpdesk_core::{FileId, Redacted, Result};
use serde::{Deserialize, Deserializer, Serialize};
use ts_rs::TS;

use super::error::ApiError;
use crate::{
    ChangeAction, ChangePreview, ClientView, CommitResult, Completions, CursorStatusRow, DraftEdit,
    DraftProbeResult, DraftTarget, DraftView, FindingView, HistoryItem, ImportChoice, ImportPreview,
    ImportSource, Overview, ProbePlan, ProbeProgress, ProbeTarget, ProjectList, RegistryPage, SecretSource,
    SecretSubject, SettingsView, SetupView, StatusDetails, TableRow, ToolCallRequest, TransferTarget,
};

/// A frontend request. No parameter is a path: files and directories are named by backend-issued ids.
// Not `Debug`, because parameters may hold plaintext secrets.
#[derive(Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
#[rustfmt::skip]
pub enum Request {
    // Projects and servers
    GetOverview { response: Response<Overview> },
    ListProjects { response: Response<ProjectList> },
    ScanProjects { response: Response<()> },
    // Opens a dialog to choose the directory.
    AddSearchDirectory { response: Response<()> },
    RemoveSearchDirectory { directory_id: usize, response: Response<()> },
    GetServerTable { response: Response<Vec<TableRow>> },
    OpenProject { project_id: Option<usize>, response: Response<()> },
    OpenAllProjects { response: Response<()> },
    OpenFileProject { file_id: FileId, response: Response<()> },
    // The selected directory becomes the pending path, as a dropped directory does.
    ChooseProjectDirectory { response: Response<()> },
    ChooseCodeWorkspace { response: Response<()> },
    OpenPendingProject { response: Response<()> },
    ReadEnvironment { response: Response<()> },
    CompareServer { server: ServerId, response: Response<ServerComparison> },
    ListFindings { response: Response<Vec<FindingView>> },
    ListSuppressedFindings { response: Response<Vec<FindingView>> },
    ListCursorStatuses { response: Response<Vec<CursorStatusRow>> },
    GetStatusDetails { server: ServerId, response: Response<StatusDetails> },
    GetSetup { response: Response<SetupView> },
    DismissSetup { response: Response<()> },

    // Changes
    PreviewAction { action: ChangeAction, response: Response<ChangePreview> },
    PreviewMove { action: ChangeAction, choices: Vec<MoveChoice>, response: Response<ChangePreview> },
    CommitPreview { preview_id: u32, response: Response<CommitResult> },
    ListTransferTargets { servers: Vec<ServerId>, response: Response<Vec<TransferTarget>> },
    ListHistory { response: Response<Vec<HistoryItem>> },
    GetHistoryDiffs { change_id: u64, response: Response<Vec<FileDiff>> },
    ClearHistory { response: Response<()> },
    DismissLostServers { file_id: FileId, response: Response<()> },

    // Secrets
    ListSecrets { response: Response<Inventory> },
    RenameSecret { secret: Fingerprint, name: String, response: Response<()> },
    DismissSecretFlag { secret: Fingerprint, response: Response<()> },
    RevealSecret { source: SecretSource, response: Response<Redacted> },
    DescribeSecretFields { subject: SecretSubject, response: Response<Vec<FieldTemplate>> },
    ListBindingCandidates { response: Response<Vec<BindingCandidate>> },
    MarkNotSecret { source: SecretSource, response: Response<()> },

    // Draft editing
    OpenDraft { target: DraftTarget, response: Response<DraftView> },
    EditDraft { edit: DraftEdit, response: Response<DraftView> },
    CloseDraft { response: Response<()> },
    GetCompletions { response: Response<Completions> },
    ChooseEnvFile {
        /// Not redacted: the path that the user has just selected becomes form input.
        response: Response<Option<String>>,
    },

    // Import and export
    ParseImport { source: ImportSource, response: Response<ImportPreview> },
    DiscardImport { import_id: u32, response: Response<()> },
    OpenImportDraft { file_id: FileId, choice: ImportChoice, response: Response<DraftView> },
    ListClients { response: Response<Vec<ClientView>> },
    ChooseImportFile { response: Response<Option<usize>> },
    RegisterPendingImportFile { response: Response<Option<usize>> },
    SearchRegistry { query: String, cursor: Option<String>, response: Response<RegistryPage> },
    GetRegistryUrl { response: Response<RegistryBaseUrl> },
    SetRegistryUrl { url: String, response: Response<RegistryBaseUrl> },
    ExportServers { servers: Vec<ServerId>, response: Response<ServerExport> },
    ListPluginServers { response: Response<OtherClientsView> },
    ListOtherClients { response: Response<OtherClientsView> },

    // Probes
    PlanProbes { target: ProbeTarget, response: Response<ProbePlan> },
    RevealProbeCode { plan_id: u32, response: Response<Vec<ApprovalRequest>> },
    RunProbes { plan_id: u32, approved: bool, response: Response<Vec<ServerId>> },
    CancelProbes { response: Response<()> },
    GetProbeProgress { response: Response<ProbeProgress> },
    GetDraftProbe { response: Response<Option<DraftProbeResult>> },
    GetToolTable { response: Response<ToolTable> },
    AcceptToolChanges { server: ServerId, tested_at: u64, response: Response<()> },
    CallTool { call: ToolCallRequest, response: Response<CallOutcome> },
    CancelToolCalls { response: Response<()> },
    CloseToolSession { response: Response<()> },

    // Versions
    CheckVersions { server: Option<ServerId>, only_unpinned: bool, response: Response<Vec<PackageStatus>> },
    PlanUpdateTest { edits: Vec<VersionEdit>, response: Response<ProbePlan> },
    RevealUpdateCode { plan_id: u32, response: Response<Vec<ApprovalRequest>> },
    RunUpdateTest { plan_id: u32, response: Response<Vec<UpdateReview>> },

    // Settings and other programs
    GetSettings { response: Response<SettingsView> },
    SetTheme { theme: Theme, response: Response<SettingsView> },
    SetTestTimeout { seconds: String, response: Response<SettingsView> },
    InstallCliLink { response: Response<SettingsView> },
    OpenInCursor { file_id: FileId, response: Response<()> },
    RevealFile { file_id: FileId, response: Response<()> },

    // Logging and application lifecycle
    LogPageError { message: String, response: Response<()> },
    OpenLog { response: Response<()> },
    Quit { response: Response<()> },

    // For the end-to-end tests of panic recovery.
    #[cfg(debug_assertions)]
    #[ts(skip)]
    TriggerPanic { message: String, in_background: bool },
}

/// Declares a request's response type `T`. The handler and the caller are type-checked against `T`.
#[derive(TS)]
pub struct Response<T>(PhantomData<T>);

impl<T: Serialize> Response<T> {
    pub(super) fn encode(self, value: T) -> Result<String> {
        Ok(serde_json::to_string(&value).map_err(ApiError::EncodeResponse)?)
    }
}

/// Deserializes as an `Option`, so that the frontend can omit the field.
impl<'de, T> Deserialize<'de> for Response<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::<()>::deserialize(deserializer).map(|_| Self(PhantomData))
    }
}
