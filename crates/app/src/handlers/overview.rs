use std::collections::{HashMap, HashSet};

use mcpdesk_core::config::{ConfigFile, FileContent, RedactedServer, ServerId, ServerState};
use mcpdesk_core::cursor::Transport;
use mcpdesk_core::filesystem::state_file::StateFile;
use mcpdesk_core::ops::lint::{self, SeverityCounts};
use mcpdesk_core::presentation::{self, ServerComparison};
use mcpdesk_core::secrets::catalog::SecretCatalog;
use mcpdesk_core::secrets::shell_profile;
use mcpdesk_core::{Error, ErrorView, FileId, Redacted, Result, Scope, Workspace};
use serde::Serialize;
use ts_rs::TS;

use super::lost_servers::LostServersView;
use super::projects::ProjectView;
use crate::error::AppError;
use crate::snapshot::{EnvironmentState, ProjectSelection};
use crate::state::AppState;

pub(super) const MAX_SUMMARY_LENGTH: usize = 200;

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub project: Option<ProjectView>,
    /// Set if the views cover several projects. `project`, `files` and `rows` then describe only the project of
    /// the entry or file in the editor, and the counts are those of the scan so far.
    pub all_projects: Option<AllProjectsView>,
    pub files: Vec<FileView>,
    /// An overridden global entry directly follows the project entry that overrides it.
    pub rows: Vec<ServerRow>,
    pub error_count: usize,
    pub warning_count: usize,
    /// Counts of the findings that exceed the list limit. `error_count` and `warning_count` include them.
    pub omitted_findings: SeverityCounts,
    pub plaintext_secret_count: usize,
    /// The number of stored secrets that need rotation because git tracked them.
    pub flagged_secret_count: usize,
    pub environment: EnvironmentState,
    /// Covers every file that the window has watched, in any project.
    pub lost_servers: Vec<LostServersView>,
    /// The last error from the command that mcpdesk adds to the shell profile to export secrets.
    pub profile_failure: Option<Redacted>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct AllProjectsView {
    pub name: Redacted,
    /// The path of the `.code-workspace`, if the views cover only its projects.
    pub path: Option<Redacted>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct FileView {
    pub id: FileId,
    pub scope: Scope,
    pub path: Redacted,
    pub exists: bool,
    pub error: Option<ErrorView>,
    pub editable: bool,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ServerRow {
    pub id: ServerId,
    pub state: ServerState,
    pub summary: Redacted,
    pub remote: bool,
    pub error_count: usize,
    pub warning_count: usize,
    pub has_counterpart: bool,
    /// The index of the entry in the order of the files.
    pub source_index: usize,
}

impl AppState {
    pub fn get_overview(&self) -> Overview {
        let snapshot = self.get_snapshot();
        let (workspace, directories) = (&snapshot.workspace, &snapshot.workspace.user.directories);
        // The findings depend on the env files.
        self.watcher.watch_env_files(workspace);

        let mut counts_by_server = HashMap::new();
        let (mut total_counts, mut omitted_counts) = (SeverityCounts::default(), SeverityCounts::default());
        let mut plaintext_secrets = HashSet::new();
        for file in &workspace.files {
            let report = lint::check_file(workspace, file, &snapshot.get_lint_options());
            counts_by_server.extend(report.count_findings_by_server());
            total_counts += report.count_findings();
            omitted_counts += report.omitted_counts;
            plaintext_secrets.extend(report.fingerprint_movable_secrets(workspace));
        }
        let all_projects = match &snapshot.selection {
            ProjectSelection::Single => None,
            ProjectSelection::All => Some(AllProjectsView { name: "All projects".into(), path: None }),
            ProjectSelection::CodeWorkspace { path, .. } => {
                let ProjectView { name, path, .. } = self.build_project_view(directories, path);
                Some(AllProjectsView { name, path: Some(path) })
            }
        };
        if all_projects.is_some() {
            (total_counts, omitted_counts, plaintext_secrets) = Default::default();
            for check in self.scanner.get_result().iter_checks(&snapshot.selection) {
                total_counts += check.counts;
                omitted_counts += check.omitted_counts;
                plaintext_secrets.extend(check.plaintext_secrets.iter().cloned());
            }
        }
        let redacted = workspace.redact();
        let source_indexes: HashMap<_, _> = workspace.iter_servers().map(|it| it.get_id()).zip(0..).collect();
        let build_row = |server: &RedactedServer| {
            let counts = counts_by_server.get(&Some(server.get_id())).copied().unwrap_or_default();
            let config = server.get_config();
            ServerRow {
                id: server.get_id(),
                state: server.get_state(),
                summary: presentation::format_server_summary(server).truncate_chars(MAX_SUMMARY_LENGTH),
                remote: config.get_intended_transport() == Transport::Remote || config.is_relay(),
                error_count: counts.error,
                warning_count: counts.warning,
                has_counterpart: redacted.find_server_in_other_scope(server).is_some(),
                source_index: source_indexes.get(&server.get_id()).copied().unwrap_or_default(),
            }
        };
        Overview {
            project: workspace.project.as_ref().map(|it| self.build_project_view(directories, &it.root)),
            all_projects,
            files: workspace.files.iter().map(|file| FileView::from_file(file, workspace)).collect(),
            rows: redacted.list_servers().iter().map(build_row).collect(),
            error_count: total_counts.error,
            warning_count: total_counts.warning,
            omitted_findings: omitted_counts,
            plaintext_secret_count: plaintext_secrets.len(),
            // The Secrets view reports an unreadable catalog.
            flagged_secret_count: SecretCatalog::load(directories)
                .map_or_default(|catalog| catalog.count_flagged_stored_values()),
            environment: snapshot.environment.clone(),
            lost_servers: self.list_lost_servers(),
            profile_failure: shell_profile::read_last_failure(directories)
                .filter(|_| !workspace.user.secret_index.variables.is_empty())
                .map(Redacted::from_message),
        }
    }

    pub fn compare_server(&self, id: &ServerId) -> Result<ServerComparison> {
        let workspace = &self.get_snapshot().workspace;
        presentation::compare_scopes(workspace, &workspace.redact(), &workspace.get_server(id)?).ok_or_else(
            || {
                AppError::NoCounterpart {
                    scope: id.file_id.get_scope().get_opposite(),
                    name: Redacted::from_name(&id.name),
                }
                .into()
            },
        )
    }
}

impl FileView {
    fn from_file(file: &ConfigFile, workspace: &Workspace) -> Self {
        let to_error_view = |error| Error::from(AppError::from_file_error(error, file, workspace)).into();
        Self {
            id: file.id,
            scope: file.get_scope(),
            path: Redacted::from_message(workspace.format_short_path(&file.path)),
            exists: file.exists(),
            error: file.require_document().err().map(to_error_view),
            editable: !matches!(file.content, FileContent::Unreadable(_)),
        }
    }
}
