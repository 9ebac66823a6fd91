//! Formats converted entries as a snippet for another client's config file.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Map, Value, json};
use ts_rs::TS;

use super::client::ExportClient;
use super::dialect::{ConvertedEntry, convert_entry};
use crate::{Redacted, Scope};

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ClientExport {
    pub client_name: Redacted,
    /// The client's file that corresponds to the scope of the servers.
    pub file: Redacted,
    pub is_toml: bool,
    pub snippet: Redacted,
    /// The environment variables that the recipient must set.
    pub variables: Vec<Redacted>,
    /// Describes the placeholders, and each part of the entry that the dialect cannot express.
    pub notes: Vec<Redacted>,
}

/// An entry without its secrets and the launcher.
pub struct PortableEntry<'a> {
    pub name: &'a str,
    pub value: Value,
    pub is_enabled: bool,
}

/// Prefixes `note` with the name of `entry` if the export has several entries.
pub fn attribute_note(note: &str, entry: &PortableEntry, entry_count: usize) -> Redacted {
    Redacted::from_message(if entry_count > 1 { format!("{}: {note}", entry.name) } else { note.into() })
}

pub fn export_for_client(client: ExportClient, entries: &[PortableEntry], scope: Scope) -> ClientExport {
    let (mut servers, mut excluded_names) = (Map::new(), Vec::new());
    let (mut all_variables, mut all_notes) = (BTreeSet::new(), Vec::new());
    for source in entries {
        let ConvertedEntry { mut entry, variables, mut notes } = convert_entry(client, &source.value);
        if !source.is_enabled {
            match client.get_disabled_field() {
                Some((key, value)) => drop(entry.insert(key.into(), value.into())),
                None if client == ExportClient::Gemini => excluded_names.push(source.name),
                None => notes.push(format!(
                    "The server is off in Cursor. Switch it off in {} too: its entry cannot.",
                    client.get_name()
                )),
            }
        }
        servers.insert(source.name.into(), entry.into());
        all_variables.extend(variables);
        all_notes.extend(notes.iter().map(|note| attribute_note(note, source, entries.len())));
    }
    let mut root = json!({});
    if !excluded_names.is_empty() {
        root["mcp"] = json!({"excluded": excluded_names});
    }
    root[client.get_descriptor().root_key] = servers.into();
    let snippet = match client.uses_toml() {
        true => toml::to_string(&root).expect("a converted entry contains no null").trim_end().to_owned(),
        false => format!("{root:#}"),
    };
    let (user_path, project_path) = client.get_file_paths();
    ClientExport {
        client_name: client.get_name().into(),
        file: project_path.filter(|_| scope == Scope::Project).unwrap_or(user_path).into(),
        is_toml: client.uses_toml(),
        // Another scan would mask placeholders and the variable syntax of other clients.
        snippet: Redacted::from_spans(&snippet, []),
        variables: all_variables.iter().map(|name| Redacted::from_name(name)).collect(),
        notes: all_notes,
    }
}
