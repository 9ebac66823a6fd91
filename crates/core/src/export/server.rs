//! Builds the export of one or more servers.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::client::ExportClient;
use super::client_export::{ClientExport, PortableEntry, attribute_note, export_for_client};
use super::error::ExportError;
use super::link;
use super::substitution::{VariableAllocator, replace_secrets_with_variables};
use crate::config::Server;
use crate::cursor::ServerField;
use crate::cursor::variables::{self, VariableReference};
use crate::jsonc::apply_splices;
use crate::secrets::{launcher, redact};
use crate::{Redacted, Result, Scope, Workspace, import};

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct ServerExport {
    /// An install link contains one entry, so there is one per server.
    pub links: Vec<InstallLink>,
    pub snippet: Redacted,
    /// The environment variables that the recipient must set.
    pub variables: Vec<Redacted>,
    pub notes: Vec<Redacted>,
    /// The entries in the dialect of each of `ExportClient::ALL`.
    pub clients: Vec<ClientExport>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct InstallLink {
    pub name: Redacted,
    pub url: Redacted,
}

impl ServerExport {
    pub fn get_client_export(&self, client: ExportClient) -> Option<&ClientExport> {
        self.clients.iter().find(|export| export.client_name == client.get_name())
    }
}

pub fn export_servers(workspace: &Workspace, servers: &[Server]) -> Result<ServerExport> {
    let unwrapped: Vec<_> = servers.iter().map(|it| launcher::unwrap_launcher(it.get_entry())).collect();
    // One allocator serves all entries, so that different secrets never get the same variable.
    let mut allocator = VariableAllocator::new(find_env_variables(&unwrapped));
    let (mut entries, mut notes, mut seen_names) = (Vec::new(), Vec::new(), HashSet::new());
    for (server, unwrapped) in servers.iter().zip(unwrapped) {
        if !seen_names.insert(server.get_name()) {
            return Err(ExportError::DuplicateName { name: server.get_name().into() }.into());
        }
        let (entry, note) = create_portable_entry(workspace, server, unwrapped, &mut allocator)?;
        notes.extend(note.map(|note| attribute_note(note, &entry, servers.len())));
        entries.push(entry);
    }
    // The names and entries have been scanned, and every secret in them has been rejected or replaced. Another
    // scan would mask a link's base64 parameter.
    let create_link = |entry: &PortableEntry| InstallLink {
        name: Redacted::from_name(entry.name),
        url: Redacted::from_spans(&link::format_install_link(entry.name, &entry.value), []),
    };
    let snippet = link::format_snippet(entries.iter().map(|it| (it.name, &it.value)));
    let variables = find_env_variables(entries.iter().map(|it| &it.value));
    let is_project = servers.iter().all(|it| it.get_scope() == Scope::Project);
    let scope = if is_project { Scope::Project } else { Scope::Global };
    Ok(ServerExport {
        links: entries.iter().map(create_link).collect(),
        snippet: Redacted::from_spans(&snippet, []),
        variables: variables.iter().map(|name| Redacted::from_name(name)).collect(),
        notes,
        clients: ExportClient::ALL.into_iter().map(|it| export_for_client(it, &entries, scope)).collect(),
    })
}

/// `unwrapped` is the entry of `server` without the launcher. Also returns a note on what is left out.
fn create_portable_entry<'a>(
    workspace: &Workspace,
    server: &Server<'a>,
    unwrapped: Value,
    allocator: &mut VariableAllocator<'a>,
) -> Result<(PortableEntry<'a>, Option<&'static str>)> {
    let name = server.get_name();
    redact::reject_token_in_name(name)?;
    let create_missing_target_error = || ExportError::MissingTarget { name: name.into() };
    let unwrapped =
        Some(unwrapped).filter(import::has_command_or_url).ok_or_else(create_missing_target_error)?;
    allocator.server = name;
    let mut entry = replace_secrets_with_variables(workspace, server, unwrapped, allocator)
        .ok_or_else(create_missing_target_error)?;
    let mut note = None;
    if let Some(source_text) = entry[ServerField::EnvFile].as_str() {
        let path = workspace.create_resolver(server.get_file_id()).resolve_env_file_path(source_text);
        let managed_secrets: Vec<_> = workspace.user.secret_index.list_env_file_secrets(&path).collect();
        if managed_secrets.is_empty() {
            note = Some("The entry references an env file, whose contents are not exported.");
        } else if let Some(fields) = entry.as_object_mut() {
            fields.shift_remove(ServerField::EnvFile.as_str());
            if let Some(env) = fields.entry(ServerField::Env).or_insert(json!({})).as_object_mut() {
                for secret in managed_secrets {
                    env.entry(&secret.key).or_insert_with(|| {
                        allocator.allocate_reference(secret.id.as_str(), &secret.key).into()
                    });
                }
            }
        }
    }
    let user_directories = &workspace.user.directories;
    let project = workspace.project.as_ref().map(|project| (project.root.as_path(), "${workspaceFolder}"));
    let mut directories: Vec<_> =
        project.into_iter().chain([(&*user_directories.home, "${userHome}")]).collect();
    // Replaces the longer path first, because either directory may contain the other.
    directories.sort_by_key(|(directory, _)| std::cmp::Reverse(directory.as_os_str().len()));
    directories
        .into_iter()
        .for_each(|(directory, variable)| replace_directory(&mut entry, directory, variable));
    Ok((PortableEntry { name, value: entry, is_enabled: server.is_enabled() }, note))
}

fn find_env_variables<'a>(entries: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let text: String = entries.into_iter().map(Value::to_string).collect();
    let mut seen = HashSet::new();
    let env_names = variables::scan_variables(&text)
        .filter_map(|(_, it)| if let VariableReference::Env(name) = it { Some(name) } else { None });
    env_names.filter(|name| seen.insert(*name)).map(String::from).collect()
}

/// Replaces `directory` with `variable` at path boundaries only: `/home/al` matches neither `/home/alice` nor
/// `/mnt/home/al`.
fn replace_directory(value: &mut Value, directory: &Path, variable: &str) {
    let in_name = |character: char| character.is_alphanumeric() || "._-".contains(character);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| replace_directory(item, directory, variable)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|item| replace_directory(item, directory, variable))
        }
        Value::String(text) if directory.parent().is_some() => {
            let native = directory.to_string_lossy();
            let native = native.trim_end_matches(['/', '\\']);
            for variant in [native, &native.replace('\\', "/")] {
                let found = text.match_indices(variant).map(|(start, _)| start..start + variant.len());
                let bounded_matches = found.filter(|it| {
                    !text[..it.start].ends_with(in_name) && !text[it.end..].starts_with(in_name)
                });
                *text = apply_splices(text, bounded_matches.map(|span| (span, variable)).collect());
            }
        }
        _ => {}
    }
}
