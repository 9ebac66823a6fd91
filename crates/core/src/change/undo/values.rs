//! Loads the secret values that were removed from history records and that an undo needs.

use std::collections::{BTreeMap, BTreeSet};

use super::error::UndoError;
use crate::change::Change;
use crate::history::{self, HistoryRecord};
use crate::secrets::keychain::UnlockPolicy;
use crate::secrets::store::{self, SecretValues};
use crate::secrets::{SecretId, SecretString};
use crate::{Error, Result, Workspace};

/// The prefix of the placeholder for a value that failed to load; the secret id follows. A change that
/// contains a placeholder is never returned.
const PLACEHOLDER_PREFIX: &str = "mcpdesk-unavailable:";

#[derive(Default)]
pub struct RecordedValues {
    /// Values from the keychain or an env file.
    pub stored: SecretValues,
    pub decrypted: SecretValues,
    /// The union of `stored` and `decrypted`, plus a placeholder for each id in `missing`.
    pub all: SecretValues,
    missing: BTreeSet<SecretId>,
}

/// Calls `plan` with the secrets of `records` that load without a keychain prompt, and prompts only if `plan`
/// fails. A locked keychain or a deleted secret therefore blocks only the changes that need the value.
pub fn plan_with_recorded_values(
    workspace: &Workspace,
    records: &[HistoryRecord],
    plan: impl Fn(&RecordedValues) -> Result<Change>,
) -> Result<Change> {
    let get_title = || records[0].metadata.header.title.clone();
    let add_title = |source| Error::from(UndoError::ValueUnavailable { title: get_title(), source });
    let values = match RecordedValues::load(workspace, records, UnlockPolicy::SHORT_TIMEOUT) {
        Ok(values) => values,
        Err(_) => {
            let placeholders = RecordedValues::new(records, SecretValues::new(), SecretValues::new());
            match plan(&placeholders) {
                Ok(change) if !change.is_empty() && placeholders.find_placeholder(&change).is_none() => {
                    return Ok(change);
                }
                _ => RecordedValues::load(workspace, records, UnlockPolicy::MayPrompt).map_err(add_title)?,
            }
        }
    };
    let outcome = plan(&values);
    let blocking_id = match &outcome {
        Ok(change) => values.find_placeholder(change).cloned(),
        Err(_) => records[0].body.collect_secret_ids().intersection(&values.missing).next().cloned(),
    };
    let Some(id) = blocking_id else { return outcome };
    Err(if records.iter().any(|record| record.body.encrypted.contains_key(&id)) {
        UndoError::MissingEncryptionKey { title: get_title() }.into()
    } else {
        add_title(store::create_missing_secret_error(&workspace.user.secret_index, &id))
    })
}

impl RecordedValues {
    pub fn get_value(&self, workspace: &Workspace, id: &SecretId) -> Result<SecretString> {
        let value = self.all.get(id).filter(|_| !self.missing.contains(id));
        value.cloned().ok_or_else(|| store::create_missing_secret_error(&workspace.user.secret_index, id))
    }

    fn load(workspace: &Workspace, records: &[HistoryRecord], unlock_policy: UnlockPolicy) -> Result<Self> {
        let ciphertexts: BTreeMap<_, _> = records.iter().flat_map(|record| &record.body.encrypted).collect();
        let ids = records.iter().flat_map(|record| record.body.collect_secret_ids());
        let stored_ids = ids.filter(|id| !ciphertexts.contains_key(id)).collect();
        let stored = store::read_available_values(
            &workspace.user.keychain,
            &workspace.user.secret_index,
            &stored_ids,
            unlock_policy,
        )?;
        Ok(Self::new(
            records,
            stored,
            history::decrypt_values(&workspace.user.keychain, &ciphertexts, unlock_policy)?,
        ))
    }

    fn new(records: &[HistoryRecord], stored: SecretValues, decrypted: SecretValues) -> Self {
        let mut all: SecretValues = stored.clone().into_iter().chain(decrypted.clone()).collect();
        let ids = records.iter().flat_map(|record| record.body.collect_secret_ids());
        let missing: BTreeSet<_> = ids.filter(|id| !all.contains_key(id)).collect();
        all.extend(missing.iter().map(|id| (id.clone(), format!("{PLACEHOLDER_PREFIX}{id}").into())));
        Self { stored, decrypted, all, missing }
    }

    fn find_placeholder(&self, change: &Change) -> Option<&SecretId> {
        let mut suffixes = change
            .files
            .iter()
            .flat_map(|file| file.get_before_and_after_text()[1].split(PLACEHOLDER_PREFIX).skip(1));
        suffixes.find_map(|suffix| self.missing.iter().find(|id| suffix.starts_with(id.as_str())))
    }
}
