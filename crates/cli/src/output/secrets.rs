//! The statuses and the JSON of `secrets list`. Field names are a public contract.

use mcpdesk_core::ops::secrets::{
    ClientCopyRow, Inventory, Secret, SecretFlagKind, SecretLocation, SecretRow,
};
use mcpdesk_core::secrets::catalog::Fingerprint;
use mcpdesk_core::{Redacted, Workspace};
use serde::Serialize;

use super::remediation::append_action;

#[derive(Serialize, Default)]
pub struct InventoryJson<'a> {
    elsewhere: Vec<StoredSecretJson<'a>>,
    missing: Vec<MissingVariableJson<'a>>,
    secrets: Vec<SecretUseJson<'a>>,
    unused: Vec<StoredSecretJson<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SecretUseJson<'a> {
    server: Option<Redacted>,
    file: Option<Redacted>,
    pointer: Redacted,
    #[serde(rename = "where")]
    location: SecretLocation,
    line: usize,
    name: &'a Redacted,
    /// Whether git tracks this copy, or the secret is flagged because git tracked any copy.
    tracked: bool,
    delivered: bool,
    status: Redacted,
    secret: &'a Fingerprint,
    secret_name: &'a Redacted,
    outdated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    client: Option<&'a Redacted>,
}

/// A stored secret that no loaded config file references.
#[derive(Serialize)]
struct StoredSecretJson<'a> {
    name: &'a Redacted,
    #[serde(rename = "where")]
    location: SecretLocation,
    status: Redacted,
    secret: &'a Fingerprint,
}

#[derive(Serialize)]
struct MissingVariableJson<'a> {
    name: &'a Redacted,
}

impl<'a> InventoryJson<'a> {
    pub fn new(inventory: &'a Inventory, workspace: &Workspace) -> Self {
        let missing = inventory.missing.iter().map(|variable| MissingVariableJson { name: &variable.name });
        let mut json = Self { missing: missing.collect(), ..Self::default() };
        for (secret, row) in inventory.list_rows() {
            let status = match row.tracked && has_flag(secret, SecretFlagKind::Tracked) {
                // The status of a tracked copy already recommends the rotation.
                true => format_row_status(secret, row),
                false => append_flag(secret, format_row_status(secret, row)),
            };
            json.secrets.extend(row.uses.iter().map(|secret_use| SecretUseJson {
                server: secret_use.server.as_ref().map(|id| Redacted::from_name(&id.name)),
                file: workspace.get_file(secret_use.file_id).ok().map(|file| Redacted::from_path(&file.path)),
                pointer: Redacted::from_pointer(&secret_use.pointer),
                location: row.location,
                line: secret_use.line,
                name: &row.name,
                tracked: row.tracked || has_flag(secret, SecretFlagKind::Tracked),
                delivered: row.delivered,
                status: status.clone(),
                secret: &secret.fingerprint,
                secret_name: &secret.name,
                outdated: has_flag(secret, SecretFlagKind::Outdated),
                client: None,
            }));
            if row.uses.is_empty() {
                let list = if row.may_be_used() { &mut json.elsewhere } else { &mut json.unused };
                let (name, location, secret) = (&row.name, row.location, &secret.fingerprint);
                list.push(StoredSecretJson { name, location, status, secret });
            }
        }
        for secret in &inventory.secrets {
            json.secrets.extend(secret.client_copies.iter().map(|copy| SecretUseJson {
                server: copy.server.clone(),
                file: Some(copy.path.clone()),
                pointer: copy.pointer.clone(),
                location: SecretLocation::Plaintext,
                line: copy.line,
                name: &copy.name,
                tracked: copy.tracked || has_flag(secret, SecretFlagKind::Tracked),
                delivered: true,
                status: append_flag(secret, format_client_status(copy)),
                secret: &secret.fingerprint,
                secret_name: &secret.name,
                outdated: has_flag(secret, SecretFlagKind::Outdated),
                client: Some(&copy.client),
            }));
        }
        json
    }
}

pub fn format_row_status(secret: &Secret, row: &SecretRow) -> Redacted {
    let status = append_action(&row.status, row.action.as_ref());
    match &secret.replaced_on {
        Some(date) => Redacted::from("Replaced on ") + date + ". " + status,
        None => status,
    }
}

pub fn format_client_status(copy: &ClientCopyRow) -> Redacted {
    Redacted::from("In ") + &copy.short_path + ", which mcpdesk does not write."
}

fn append_flag(secret: &Secret, status: Redacted) -> Redacted {
    let separator = if status.as_str().ends_with('.') { " " } else { ". " };
    Redacted::join(
        [status].into_iter().chain(secret.flag.as_ref().map(|flag| flag.message.clone())),
        separator,
    )
}

fn has_flag(secret: &Secret, kind: SecretFlagKind) -> bool {
    secret.flag.as_ref().is_some_and(|flag| flag.kind == kind)
}
