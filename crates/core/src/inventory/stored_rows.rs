//! Builds one inventory row for each stored secret, with the secret's verified status.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use ts_rs::TS;

use super::{SecretLocation, SecretRow, SecretUsage, SecretUse, find_stored_uses, is_variable_confirmed};
use crate::cursor::{ServerField, launcher_entry};
use crate::secrets::keychain::UnlockPolicy;
use crate::secrets::store::{self, StoredValues};
use crate::secrets::{Destination, SecretId, launcher};
use crate::{Error, Redacted, Remediation, Result, SuggestedAction, Workspace};

/// Determines which actions apply to a row.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum SecretState {
    /// An open file references the secret.
    InUse,
    /// An open file references the secret, but it has no value on this machine.
    NoValue,
    /// An open file references the secret again after its export or env file was removed as unused.
    Inactive,
    /// Another project references the secret, or an unparsable file may reference it.
    UsedElsewhere,
    /// The project that referenced the secret was moved or deleted.
    ProjectMissing,
    /// No known file references the secret, but it is still exported or in its env file.
    Unreleased,
    Unused,
    /// A project references the variable, but its value was given for another file.
    Unconfirmed,
    /// A command or another program provides the value, and looking runs neither.
    Unverified,
}

pub fn list_stored_rows(
    workspace: &Workspace,
    stored: &StoredValues,
    verifies_login: bool,
) -> Vec<SecretRow> {
    let mut uses_by_secret = BTreeMap::<(SecretId, Destination), Vec<SecretUse>>::new();
    for (id, destination, secret_use) in
        workspace.files.iter().flat_map(|file| find_stored_uses(workspace, file))
    {
        uses_by_secret.entry((id, destination)).or_default().push(secret_use);
    }
    let secret_index = &workspace.user.secret_index;
    let used_ids: BTreeSet<_> = uses_by_secret.keys().map(|(id, _)| id.clone()).collect();
    for secret in secret_index.secrets.values().filter(|secret| !used_ids.contains(&secret.id)) {
        uses_by_secret.insert((secret.id.clone(), secret_index.get_destination(secret)), Vec::new());
    }
    // The launcher does not depend on the index, so a reference that the index lacks may still have a value.
    let unindexed_ids: BTreeSet<_> =
        used_ids.into_iter().filter(|id| !secret_index.secrets.contains_key(id)).collect();
    let unindexed_values = store::read_available_values(
        &workspace.user.keychain,
        secret_index,
        &unindexed_ids,
        UnlockPolicy::SHORT_TIMEOUT,
    );
    let has_value = |id: &SecretId| match (unindexed_ids.contains(id), stored.errors.get(id)) {
        (true, _) => unindexed_values.as_ref().map(|values| values.contains_key(id)),
        (false, error) => error.map_or(Ok(stored.values.contains_key(id)), Err),
    };
    let (variable_names, usage) =
        (secret_index.get_variable_names(), LazyCell::new(|| SecretUsage::scan(workspace)));
    let unreleased = LazyCell::new(|| usage.list_unreleased_uses());
    let create_row = |((id, destination), uses): ((SecretId, Destination), Vec<SecretUse>)| {
        let name = match (secret_index.secrets.get(&id), variable_names.get(&id)) {
            (_, Some(variable)) if destination == Destination::Env => variable.to_string(),
            (Some(secret), _) if uses.is_empty() => secret.get_name(),
            (Some(secret), _) => secret.key.clone(),
            (None, _) => id.get_reference_name().unwrap_or_else(|| uses[0].get_key()).into(),
        };
        let (state, problem) = match uses.is_empty() {
            true => describe_other_uses(
                workspace,
                &usage,
                &id,
                unreleased.get(&(id.clone(), destination)).map(|it| it.1),
            ),
            false => find_delivery_problem(
                workspace,
                verifies_login,
                has_value(&id),
                (&id, destination, &name),
                &uses,
            ),
        };
        let delivered = problem.is_none();
        let Remediation { help: status, action } = problem.unwrap_or_else(|| Remediation::new("Ready"));
        SecretRow {
            name: Redacted::from_message(name),
            location: if secret_index.commands.contains_key(&id) {
                SecretLocation::Command
            } else {
                destination.into()
            },
            stored: Some(id),
            uses,
            tracked: false,
            delivered,
            status: Redacted::from_message(status),
            action,
            state,
        }
    };
    uses_by_secret
        .into_iter()
        .map(create_row)
        .flat_map(|row| split_unconfirmed_uses(workspace, row))
        .collect()
}

/// Gives each project for which the variable of `row` is not confirmed its own row.
fn split_unconfirmed_uses(workspace: &Workspace, row: SecretRow) -> Vec<SecretRow> {
    if row.location != SecretLocation::Env || !row.delivered {
        return vec![row];
    }
    let (mut rows, mut confirmed_uses) = (Vec::new(), Vec::new());
    let template = SecretRow { uses: Vec::new(), ..row.clone() };
    for uses in row.uses.chunk_by(|left, right| left.file_id == right.file_id) {
        if workspace
            .get_file(uses[0].file_id)
            .is_ok_and(|file| is_variable_confirmed(workspace, file, &row.name))
        {
            confirmed_uses.extend_from_slice(uses);
            continue;
        }
        rows.push(SecretRow {
            uses: uses.into(),
            delivered: false,
            status: "The server gets this value, but it was not given for this project.".into(),
            action: Some(SuggestedAction::ConfirmVariable),
            state: SecretState::Unconfirmed,
            ..template.clone()
        });
    }
    rows.extend((!confirmed_uses.is_empty()).then_some(SecretRow { uses: confirmed_uses, ..template }));
    rows
}

fn describe_other_uses(
    workspace: &Workspace,
    usage: &SecretUsage,
    id: &SecretId,
    unreleased: Option<Destination>,
) -> (SecretState, Option<Remediation>) {
    let shorten = |path| workspace.user.directories.format_tilde_path(path);
    let unparsed_file = usage.list_files().map(|(_, file)| file).find(|file| file.as_document().is_none());
    let (state, status) =
        match (usage.find_referencing_file(id), unparsed_file, usage.find_missing_project(id)) {
            (Some(path), ..) => (SecretState::UsedElsewhere, format!("{} uses it.", shorten(path))),
            (_, Some(file), _) => (
                SecretState::UsedElsewhere,
                format!("{} cannot be read, and may use it.", shorten(&file.path)),
            ),
            (.., Some(root)) => (
                SecretState::ProjectMissing,
                format!("{} used it and no longer exists. If it was renamed, open it once.", shorten(root)),
            ),
            _ if let Some(destination) = unreleased => {
                let location = if destination == Destination::Env { "exported" } else { "in its env file" };
                let status = Remediation::new(format!("No known file uses it, but it is still {location}."));
                return (SecretState::Unreleased, Some(status.with_action(SuggestedAction::RepairSecrets)));
            }
            _ => (SecretState::Unused, "No known file uses it.".into()),
        };
    (state, Some(Remediation::new(status)))
}

fn find_delivery_problem(
    workspace: &Workspace,
    verifies_login: bool,
    has_value: Result<bool, &Error>,
    (id, destination, name): (&SecretId, Destination, &str),
    uses: &[SecretUse],
) -> (SecretState, Option<Remediation>) {
    use SuggestedAction::{RepairSecrets, ReplaceSecret, ShowFindings};
    let secret_index = &workspace.user.secret_index;
    let (state, help, action) = match (has_value, destination) {
        _ if id.get_reference_name().is_some() => (
            SecretState::NoValue,
            "The name is not bound to a secret in this project.".into(),
            Some(SuggestedAction::BindSecret { secret: id.to_string() }),
        ),
        _ if let Some(command) = secret_index.commands.get(id) => {
            let status = format!(
                "Not verified: `{}` runs when the server starts. Rotate it at its source.",
                command.format_redacted()
            );
            let is_broken = uses.iter().any(|secret_use| is_launcher_missing(workspace, secret_use));
            (SecretState::Unverified, status, is_broken.then_some(ShowFindings))
        }
        (Err(error), _) => (SecretState::InUse, error.format_with_help(), error.remediation().action),
        (Ok(false), _) => {
            (SecretState::NoValue, "Its value is not on this machine.".into(), Some(ReplaceSecret))
        }
        (_, Destination::Env) if !secret_index.variables.contains_key(name) => (
            SecretState::Inactive,
            "Its export was removed when no file used it.".into(),
            Some(RepairSecrets),
        ),
        (_, Destination::EnvFile) if secret_index.archived_lines.contains_key(id) => (
            SecretState::Inactive,
            "Its env file was removed when no entry used it.".into(),
            Some(RepairSecrets),
        ),
        (_, Destination::Keychain)
            if uses.iter().any(|secret_use| is_launcher_missing(workspace, secret_use)) =>
        {
            (SecretState::InUse, "The entry's launcher is missing.".into(), Some(ShowFindings))
        }
        (_, Destination::Env)
            if verifies_login && let Some(failure) = workspace.user.get_login().failures.get(name) =>
        {
            (SecretState::InUse, failure.message.clone(), failure.is_repairable.then_some(ShowFindings))
        }
        _ => return (SecretState::InUse, None),
    };
    (state, Some(Remediation { help, action }))
}

fn is_launcher_missing(workspace: &Workspace, secret_use: &SecretUse) -> bool {
    let Some(server) = secret_use.server.as_ref().and_then(|id| workspace.get_server(id).ok()) else {
        return false;
    };
    let command =
        server.get_config().get_text(ServerField::Command).filter(|it| launcher_entry::is_launcher(it));
    let resolver = workspace.create_resolver(server.get_file_id());
    let exists = |it| {
        resolver
            .locate_program(&resolver.expand_variables(it), &resolver.get_search_path(server.get_entry()))
            .is_some()
    };
    launcher::needs_launcher(server.get_entry()) || command.is_some_and(|it| !exists(it))
}
