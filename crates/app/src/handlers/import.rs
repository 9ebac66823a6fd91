//! Server import and export. Pasted input is stored only in the backend; the frontend receives masked views
//! and refers to them by index.

use std::path::Path;

use mcpdesk_core::config::ServerId;
use mcpdesk_core::export::{self, ServerExport};
use mcpdesk_core::ops::import::{
    self, ImportConflict, ImportInput, ImportInputView, ImportSecretPolicy, ImportedServer, ServerImport,
};
use mcpdesk_core::ops::other_clients::{self, OtherClientsView};
use mcpdesk_core::ops::{PendingChange, servers};
use mcpdesk_core::{ErrorView, FileId, Redacted, Result, Scope, Workspace};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::projects::find_project_file_id;
use crate::draft::{Draft, DraftView};
use crate::error::AppError;
use crate::state::AppState;

/// Does not implement `Debug`, because it may contain a pasted secret.
#[derive(Deserialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ImportSource {
    Text { text: String },
    File { id: usize },
    OtherServer { import_id: String },
    Registry { listing_id: usize, option_index: usize },
}

#[derive(Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ImportPreview {
    pub id: u32,
    pub source: Redacted,
    /// The default destination: the project file if every server belongs to the open project, otherwise the
    /// first valid file.
    pub file_id: FileId,
    pub servers: Vec<ImportedServerView>,
    pub notes: Vec<Redacted>,
}

#[derive(Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ImportedServerView {
    pub name: Redacted,
    pub summary: Redacted,
    pub enabled: bool,
    pub notes: Vec<Redacted>,
    pub inputs: Vec<ImportInputView>,
    /// The variables that the entry references, and that are not set.
    pub missing_variables: Vec<Redacted>,
    pub missing_env_file: Option<Redacted>,
    /// At most one name conflict per config file.
    pub conflicts: Vec<ImportConflict>,
    /// At most one note per config file.
    pub file_notes: Vec<FileNote>,
}

/// A note that applies only if the server is imported into the config file `file_id`.
#[derive(Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct FileNote {
    pub file_id: FileId,
    pub message: Redacted,
}

/// The user's import options for one server. Does not implement `Debug`, because `input_values` may contain
/// secrets.
#[derive(Clone, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ImportChoice {
    pub import_id: u32,
    pub index: usize,
    pub name: String,
    pub input_values: Vec<String>,
    pub replaces_existing: bool,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ClientView {
    pub id: usize,
    pub client: Redacted,
    pub path: Redacted,
    pub server_count: usize,
    pub error: Option<ErrorView>,
}

impl AppState {
    pub fn parse_import(&self, source: ImportSource) -> Result<ImportPreview> {
        let id = self.imports.servers.reserve_id();
        let workspace = &self.get_snapshot().workspace;
        let directories = &workspace.user.directories;
        let mut parsed = match source {
            ImportSource::Text { text } => import::parse_import(&text)?,
            ImportSource::File { id } => import::read_file(
                &self.imports.files.get(id).ok_or(AppError::StaleImport)?,
                &directories.home,
            )?,
            ImportSource::OtherServer { import_id } => {
                other_clients::read_other_server(&self.load_view_workspace(), &import_id)
                    .ok_or(AppError::StaleImport)?
            }
            ImportSource::Registry { listing_id, option_index } => self
                .imports
                .listings
                .get(listing_id)
                .and_then(|it| it.to_import(option_index))
                .ok_or(AppError::StaleImport)?,
        };
        import::add_plugin_notes(&directories.home, &mut parsed.servers);
        let is_in_project =
            |server: &ImportedServer| server.get_default_scope(workspace.project.as_ref()) == Scope::Project;
        let default_file = workspace
            .find_scope_file(Scope::Project)
            .filter(|_| parsed.servers.iter().all(is_in_project))
            .or_else(|| workspace.files.iter().find(|file| file.as_document().is_some()));
        let preview = ImportPreview {
            id,
            source: parsed.source,
            file_id: default_file
                .map_or_else(|| workspace.resolve_scope(Scope::Global), |file| Ok(file.id))?,
            servers: build_server_views(workspace, &parsed.servers),
            notes: parsed.notes,
        };
        self.imports.servers.store(id, parsed.servers);
        Ok(preview)
    }

    /// Registers a dropped or selected `path` for import and returns its id.
    pub fn register_import_file(&self, path: &Path) -> usize {
        self.imports.files.intern(path.into())
    }

    /// Drops the parsed servers if `id` is the current import.
    pub fn discard_import(&self, id: u32) {
        self.imports.servers.take(id);
    }

    pub fn list_clients(&self) -> Vec<ClientView> {
        let build_view = |summary: import::ClientSummary| ClientView {
            id: self.register_import_file(&summary.path),
            client: summary.client.into(),
            path: summary.short_path,
            server_count: summary.server_names.as_ref().map_or(0, Vec::len),
            error: summary.server_names.err().map(ErrorView::from),
        };
        import::list_clients(&self.get_snapshot().workspace).into_iter().map(build_view).collect()
    }

    /// Opens the imported server that `choice` selects as a new draft in `file_id`.
    pub fn open_import_draft(&self, file_id: FileId, choice: ImportChoice) -> Result<DraftView> {
        let workspace = &self.get_snapshot().workspace;
        let server = self.resolve_import_choice(workspace, file_id, choice)?.server;
        import::mark_secret_answers(workspace, &server)?;
        self.reload_workspace_and_notify();
        self.open_draft_with_factory(|workspace, revision| {
            Draft::from_import(workspace, file_id, &server, revision)
        })
    }

    pub fn export_servers(&self, ids: &[ServerId]) -> Result<ServerExport> {
        let workspace = &match find_project_file_id(ids) {
            Some(file_id) => self.load_file_workspace(file_id)?,
            None => self.get_snapshot().workspace.clone(),
        };
        export::export_servers(workspace, &servers::get_servers(workspace, ids)?)
    }

    /// Lists the servers that plugins define. Separate from `get_overview`, because listing them traverses
    /// the plugin directories.
    pub fn list_plugin_servers(&self) -> OtherClientsView {
        other_clients::list_plugin_servers(&self.get_snapshot().workspace)
    }

    pub fn list_other_clients(&self) -> OtherClientsView {
        other_clients::list_other_clients(&self.load_view_workspace())
    }

    pub(super) fn plan_import(
        &self,
        workspace: &Workspace,
        file_id: FileId,
        choices: Vec<ImportChoice>,
        secret_policy: ImportSecretPolicy,
    ) -> Result<PendingChange> {
        let imports =
            choices.into_iter().map(|choice| self.resolve_import_choice(workspace, file_id, choice));
        import::plan_import(workspace, &imports.collect::<Result<Vec<_>>>()?, secret_policy)
    }

    fn resolve_import_choice(
        &self,
        workspace: &Workspace,
        file_id: FileId,
        choice: ImportChoice,
    ) -> Result<ServerImport> {
        let selected =
            self.imports.servers.read(choice.import_id, |servers| servers.get(choice.index).cloned());
        let server = selected.flatten().ok_or(AppError::StaleImport)?;
        let mut server_import = ServerImport { server, file_id, replaces: choice.replaces_existing };
        import::resolve_inputs(workspace, &mut server_import, &choice.input_values)?;
        // `choice.name` equals the redacted server name unless the user edited the name.
        if Redacted::from_id(&server_import.server.name) != choice.name {
            server_import.server.name = choice.name.trim().into();
        }
        Ok(server_import)
    }
}

fn build_server_views(workspace: &Workspace, servers: &[ImportedServer]) -> Vec<ImportedServerView> {
    let masked = workspace.redact_entries(servers.iter().map(|server| &server.entry));
    let conflicts: Vec<_> =
        workspace.files.iter().map(|file| import::find_conflicts(workspace, file.id, servers)).collect();
    let build_view = |(index, server): (usize, &ImportedServer)| ImportedServerView {
        name: Redacted::from_id(&server.name),
        summary: import::format_summary(&masked[index]),
        enabled: server.enabled,
        notes: server.notes.clone(),
        inputs: server.inputs.iter().map(ImportInput::to_view).collect(),
        missing_variables: import::list_missing_variables(workspace, server),
        missing_env_file: import::find_missing_env_file(workspace, server),
        conflicts: conflicts.iter().filter_map(|in_file| in_file[index].clone()).collect(),
        file_notes: (workspace.files.iter())
            .filter_map(|file| {
                let message = server
                    .describe_directory(
                        file.get_scope(),
                        file.project.as_ref(),
                        &workspace.user.directories.home,
                    )?
                    .into();
                Some(FileNote { file_id: file.id, message })
            })
            .collect(),
    };
    servers.iter().enumerate().map(build_view).collect()
}
