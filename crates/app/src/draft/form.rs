//! Converts between a server entry and the editor form's fields.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use mcpdesk_core::cursor::{CLIENT_ID, CLIENT_SECRET, SCOPES, ServerConfig, ServerField, Transport};
use mcpdesk_core::jsonc::Document;
use mcpdesk_core::presentation;

/// The fields of the server form. The type parameter `Text` is `Redacted` in a response.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ServerForm<Text = String> {
    pub remote: bool,
    pub command: Text,
    pub args: Vec<Text>,
    pub env: Vec<KeyValueRow<Text>>,
    pub env_file: Text,
    pub url: Text,
    pub headers: Vec<KeyValueRow<Text>>,
    pub client_id: Text,
    pub client_secret: Text,
    pub scopes: Vec<Text>,
    /// Fields without a form control, serialized as JSON. Each is preserved unless the user removes its row.
    pub other: Vec<KeyValueRow<Text>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct KeyValueRow<Text = String> {
    pub key: Text,
    pub value: Text,
}

/// A row with an empty or duplicate key, which a JSON object cannot represent, with its index.
pub type PendingRow = (usize, KeyValueRow);

impl<Text> ServerForm<Text> {
    /// Applies `convert` to every key and value of the form.
    pub fn map_text<Output>(self, convert: &dyn Fn(Text) -> Output) -> ServerForm<Output> {
        let convert_items = |items: Vec<Text>| items.into_iter().map(convert).collect();
        let convert_rows = |rows: Vec<KeyValueRow<Text>>| {
            rows.into_iter()
                .map(|row| KeyValueRow { key: convert(row.key), value: convert(row.value) })
                .collect()
        };
        ServerForm {
            remote: self.remote,
            command: convert(self.command),
            args: convert_items(self.args),
            env: convert_rows(self.env),
            env_file: convert(self.env_file),
            url: convert(self.url),
            headers: convert_rows(self.headers),
            client_id: convert(self.client_id),
            client_secret: convert(self.client_secret),
            scopes: convert_items(self.scopes),
            other: convert_rows(self.other),
        }
    }
}

impl ServerForm {
    pub fn from_entry(entry: &Value) -> Self {
        let get_text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let list_items =
            |value: &Value| value.as_array().into_iter().flatten().map(presentation::format_value).collect();
        let list_rows = |value: &Value| {
            value
                .as_object()
                .into_iter()
                .flatten()
                .map(|(key, value)| KeyValueRow {
                    key: key.clone(),
                    value: presentation::format_value(value),
                })
                .collect()
        };
        let remote = Self::is_remote(entry);
        let other = entry
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, value)| !has_form_control(key, value, remote));
        Self {
            remote,
            command: get_text(&entry[ServerField::Command]),
            args: list_items(&entry[ServerField::Args]),
            env: list_rows(&entry[ServerField::Env]),
            env_file: get_text(&entry[ServerField::EnvFile]),
            url: get_text(&entry[ServerField::Url]),
            headers: list_rows(&entry[ServerField::Headers]),
            client_id: get_text(&entry[ServerField::Auth][CLIENT_ID]),
            client_secret: get_text(&entry[ServerField::Auth][CLIENT_SECRET]),
            scopes: list_items(&entry[ServerField::Auth][SCOPES]),
            other: other
                .map(|(key, value)| KeyValueRow { key: key.clone(), value: value.to_string() })
                .collect(),
        }
    }

    pub fn is_remote(entry: &Value) -> bool {
        ServerConfig::new(&entry.into()).get_intended_transport() == Transport::Remote
    }

    /// Copies the fields of the unselected transport from `inactive`, if `inactive` uses that transport.
    pub fn fill_inactive_fields(&mut self, inactive: Self) {
        match (self.remote, inactive.remote) {
            (true, false) => {
                (self.command, self.args) = (inactive.command, inactive.args);
                (self.env, self.env_file) = (inactive.env, inactive.env_file);
            }
            (false, true) => {
                (self.url, self.headers, self.scopes) = (inactive.url, inactive.headers, inactive.scopes);
                (self.client_id, self.client_secret) = (inactive.client_id, inactive.client_secret);
            }
            _ => {}
        }
    }

    /// Returns the values of the form controls, without the keys.
    pub fn list_values_mut(&mut self) -> Vec<&mut String> {
        let row_values = self.env.iter_mut().chain(&mut self.headers).map(|row| &mut row.value);
        let scalar_fields = [
            &mut self.command,
            &mut self.env_file,
            &mut self.url,
            &mut self.client_id,
            &mut self.client_secret,
        ];
        scalar_fields.into_iter().chain(&mut self.args).chain(&mut self.scopes).chain(row_values).collect()
    }

    /// Returns `entry` with the form's changes applied, and the pending rows. `entry` must use the form's
    /// transport.
    pub fn apply_to_entry(&self, entry: &Value) -> (Value, Vec<PendingRow>) {
        let old = Self::from_entry(entry);
        let mut fields = entry.as_object().cloned().unwrap_or_default();
        let retained_keys: HashSet<_> = self.other.iter().map(|pair| &pair.key).collect();
        let removed_rows = old.other.iter().filter(|pair| !retained_keys.contains(&pair.key));
        removed_rows.for_each(|pair| drop(fields.shift_remove(&pair.key)));
        let mut pending = Vec::new();
        if self.remote {
            update_field(
                &mut fields,
                ServerField::Url.as_str(),
                self.url != old.url,
                Some(self.url.as_str().into()),
            );
            update_field(
                &mut fields,
                ServerField::Headers.as_str(),
                self.headers != old.headers,
                build_json_object(&self.headers, &entry[ServerField::Headers], &mut pending),
            );
            let mut auth = entry[ServerField::Auth].as_object().cloned().unwrap_or_default();
            update_field(
                &mut auth,
                CLIENT_ID,
                self.client_id != old.client_id,
                to_optional_string(&self.client_id),
            );
            update_field(
                &mut auth,
                CLIENT_SECRET,
                self.client_secret != old.client_secret,
                to_optional_string(&self.client_secret),
            );
            update_field(
                &mut auth,
                SCOPES,
                self.scopes != old.scopes,
                build_json_array(&self.scopes, &entry[ServerField::Auth][SCOPES]),
            );
            let changed = auth != entry[ServerField::Auth].as_object().cloned().unwrap_or_default();
            update_field(
                &mut fields,
                ServerField::Auth.as_str(),
                changed,
                (!auth.is_empty()).then(|| auth.into()),
            );
        } else {
            update_field(
                &mut fields,
                ServerField::Command.as_str(),
                self.command != old.command,
                Some(self.command.as_str().into()),
            );
            update_field(
                &mut fields,
                ServerField::Args.as_str(),
                self.args != old.args,
                build_json_array(&self.args, &entry[ServerField::Args]),
            );
            update_field(
                &mut fields,
                ServerField::Env.as_str(),
                self.env != old.env,
                build_json_object(&self.env, &entry[ServerField::Env], &mut pending),
            );
            update_field(
                &mut fields,
                ServerField::EnvFile.as_str(),
                self.env_file != old.env_file,
                to_optional_string(&self.env_file),
            );
        }
        (fields.into(), pending)
    }
}

/// Returns `true` if the entry `text` has no comments and every form field is empty.
pub fn is_blank_entry(text: &str) -> bool {
    let form = Document::parse(text)
        .ok()
        .filter(|it| it.comments().is_empty())
        .map(|it| ServerForm::from_entry(&it.root().map(|it| it.to_value()).unwrap_or_default()));
    form.is_some_and(|form| ServerForm { remote: false, ..form } == ServerForm::default())
}

fn has_form_control(key: &str, value: &Value, remote: bool) -> bool {
    let Some(field) = ServerField::from_key(key) else { return false };
    match (field, remote) {
        (ServerField::Command | ServerField::EnvFile, false) | (ServerField::Url, true) => value.is_string(),
        (ServerField::Args, false) => value.is_array(),
        (ServerField::Env, false) | (ServerField::Headers | ServerField::Auth, true) => value.is_object(),
        _ => false,
    }
}

fn update_field(fields: &mut Map<String, Value>, key: &str, changed: bool, value: Option<Value>) {
    match value {
        _ if !changed => {}
        Some(value) => drop(fields.insert(key.into(), value)),
        None => drop(fields.shift_remove(key)),
    }
}

fn to_optional_string(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| text.into())
}

/// Converts `items` to a JSON array. An item whose text equals a number or boolean in `old` retains that
/// type.
fn build_json_array(items: &[String], old: &Value) -> Option<Value> {
    let non_strings = old.as_array().into_iter().flatten().filter(|it| !it.is_string());
    let by_text: HashMap<_, _> = non_strings.map(|it| (presentation::format_value(it), it)).collect();
    let to_value = |item: &String| by_text.get(item).map_or_else(|| item.as_str().into(), |&it| it.clone());
    (!items.is_empty()).then(|| items.iter().map(to_value).collect())
}

fn build_json_object(pairs: &[KeyValueRow], old: &Value, pending: &mut Vec<PendingRow>) -> Option<Value> {
    let mut table = Map::new();
    for (index, pair @ KeyValueRow { key, value }) in pairs.iter().enumerate() {
        if key.is_empty() && old.get("").is_none() || table.contains_key(key) {
            pending.push((index, pair.clone()));
        } else {
            let unchanged =
                old.get(key).filter(|old| !old.is_string() && presentation::format_value(old) == *value);
            table.insert(key.clone(), unchanged.cloned().unwrap_or_else(|| value.as_str().into()));
        }
    }
    (!table.is_empty()).then(|| table.into())
}
