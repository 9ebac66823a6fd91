//! Imports servers in three steps: parse a source, resolve each server's inputs, and plan one change.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::error::OperationError;
use super::pending_change::PendingChange;
use super::secrets::set_secret_override;
pub use crate::change::{ImportSecretPolicy, ServerImport};
use crate::cursor::ServerField;
use crate::cursor::variables::{self, VariableReference};
pub use crate::import::{
    ImportConflict, ImportInput, ImportInputView, ImportedServer, ParsedImport, add_plugin_notes,
    find_conflicts, is_link, parse_import, read_file,
};
pub use crate::import::{RegistryListing, format_summary};
use crate::secrets::validate_variable_name;
use crate::{Redacted, Result, Scope, Workspace, change, filesystem, import};

/// A config file of another client.
pub struct ClientSummary {
    pub client: &'static str,
    pub path: PathBuf,
    pub short_path: Redacted,
    pub server_names: Result<Vec<Redacted>>,
}

/// Lists the config files of other clients that contain a server or cannot be read.
pub fn list_clients(workspace: &Workspace) -> Vec<ClientSummary> {
    let (home, project) = (&workspace.user.directories.home, workspace.project.as_ref());
    let summaries =
        import::read_client_files(home, project).into_iter().map(|(file, parsed)| ClientSummary {
            client: file.client,
            short_path: Redacted::from_message(workspace.format_short_path(&file.path)),
            path: file.path,
            server_names: parsed
                .map(|it| it.servers.iter().map(|server| Redacted::from_name(&server.name)).collect()),
        });
    summaries.collect()
}

/// Reads all config files of the client `name`. For a duplicate name and scope, keeps the server that has
/// precedence in that client. `scope` overrides each server's default scope.
pub fn read_client_servers(workspace: &Workspace, name: &str, scope: Option<Scope>) -> Result<ParsedImport> {
    let (home, project) = (&workspace.user.directories.home, workspace.project.as_ref());
    let mut files = import::read_client_files(home, project);
    files.retain(|(file, _)| file.matches_client(name));
    files.sort_by_key(|(file, _)| !file.in_project);
    let client = files.first().ok_or_else(|| OperationError::ClientNotFound { name: name.into() })?.0.client;
    if let Some((other, _)) = files.iter().find(|(file, _)| file.client != client) {
        return Err(
            OperationError::AmbiguousClient { name: name.into(), clients: [client, other.client] }.into()
        );
    }
    let (mut merged, mut seen_servers) = (ParsedImport::new(client), HashSet::new());
    for (file, parsed) in files {
        let parsed = parsed?;
        merged.notes.extend(parsed.notes);
        for server in parsed.servers {
            let scope = scope.unwrap_or_else(|| server.get_default_scope(project));
            if seen_servers.insert((server.name.clone(), scope)) {
                merged.servers.push(server);
            } else {
                let path = workspace.format_short_path(&file.path);
                merged.add_note(format_args!("Skipped the duplicate server {} in {path}.", server.name));
            }
        }
    }
    Ok(merged)
}

/// Validates and substitutes `answers`, which has one value per input of `server_import`, and adapts the
/// entry's paths to the target scope.
pub fn resolve_inputs(
    workspace: &Workspace,
    server_import: &mut ServerImport,
    answers: &[String],
) -> Result<()> {
    let ServerImport { server, file_id, .. } = server_import;
    server.validate_answers(answers)?;
    if !server.inputs.is_empty() {
        server.apply_answers(answers);
    }
    server.apply_scope(
        file_id.get_scope(),
        workspace.create_resolver(*file_id).project,
        &workspace.user.directories.home,
    );
    Ok(())
}

/// Plans one change for `imports`, whose inputs are resolved. A value entered for a secret input is treated
/// as a secret regardless of format, and the commit stores a secret override for that value.
pub fn plan_import(
    workspace: &Workspace,
    imports: &[ServerImport],
    secret_policy: ImportSecretPolicy,
) -> Result<PendingChange> {
    let (mut workspace, mut undetected_secrets) = (workspace.clone(), Vec::new());
    for ServerImport { server, .. } in imports {
        for value in server.find_undetected_secrets(&workspace.user.secret_overrides) {
            Arc::make_mut(&mut workspace.user.secret_overrides).assume_secret(&value);
            undetected_secrets.push(value.into());
        }
    }
    let change = change::import_servers(&workspace, imports, secret_policy)?;
    Ok(PendingChange { workspace, change, undetected_secrets })
}

/// Immediately stores a secret override for each value entered for a secret input of `server` that secret
/// detection does not match. Used when the entry is edited before saving. The overrides apply after
/// `workspace` is reloaded.
pub fn mark_secret_answers(workspace: &Workspace, server: &ImportedServer) -> Result<()> {
    let values = server.find_undetected_secrets(&workspace.user.secret_overrides);
    values.iter().try_for_each(|value| set_secret_override(workspace, value, true))
}

/// Returns the `envFile` of `server` if that file does not exist.
pub fn find_missing_env_file(workspace: &Workspace, server: &ImportedServer) -> Option<Redacted> {
    let raw_path = server.entry.get(ServerField::EnvFile.as_str())?.as_str()?;
    let path = workspace.create_global_resolver().resolve_env_file_path(raw_path);
    // Accessing a network path would contact its host.
    let is_missing = !filesystem::is_network_path(&path) && matches!(path.try_exists(), Ok(false));
    is_missing.then(|| Redacted::from_message(raw_path))
}

/// Returns the unset variables of `server` that can be given a value, except those that stand in for an input.
pub fn list_missing_variables(workspace: &Workspace, server: &ImportedServer) -> Vec<Redacted> {
    let (text, resolver) = (server.entry.to_string(), workspace.create_global_resolver());
    let fallbacks: HashSet<_> = server.inputs.iter().filter_map(|input| input.replaces.as_deref()).collect();
    let names = variables::scan_variables(&text).filter_map(|(span, variable)| match variable {
        VariableReference::Env(name) if !fallbacks.contains(&text[span.clone()]) => Some(name),
        _ => None,
    });
    let names = BTreeSet::from_iter(names).into_iter().filter(|name| {
        resolver.get_variable(name).is_none()
            && workspace.user.secret_index.find_variable(name).is_none()
            && validate_variable_name(name).is_ok()
    });
    names.map(Redacted::from_name).collect()
}
