//! Tracks which files contained each stored value in plaintext. A value is restored to a file shared through
//! git only if that file previously contained the value.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::ChangePlan;
use super::undo::UndoError;
use crate::filesystem::FileChange;
use crate::jsonc::{Document, escape_json_string};
use crate::secrets::store::{PendingSecret, SecretValues};
use crate::secrets::{ExposeSecret, SecretId, SecretString, scan};
use crate::{Result, Workspace, history};

pub(super) type SourcePathsBySecret = BTreeMap<SecretId, BTreeSet<PathBuf>>;

/// Returns the files that contained each of `values` in plaintext. For a secret stored by an older release,
/// infers the files from the history.
pub(super) fn find_source_files(workspace: &Workspace, values: &SecretValues) -> SourcePathsBySecret {
    let secret_index = &workspace.user.secret_index;
    let (mut sources, mut unrecorded_ids) = (SourcePathsBySecret::new(), Vec::new());
    for (id, value) in values {
        let was_edited = secret_index.value_hashes.get(id).is_some_and(|hash| *hash != hash_value(id, value));
        match secret_index.source_files.get(id) {
            _ if was_edited => _ = sources.insert(id.clone(), BTreeSet::new()),
            Some(paths) => _ = sources.insert(id.clone(), paths.clone()),
            None => unrecorded_ids.push(id.clone()),
        }
    }
    sources.extend(history::infer_source_files(&workspace.user.directories, unrecorded_ids));
    sources
}

/// Hashes `id` and `value` for `SecretIndex::value_hashes`.
pub(super) fn hash_value(id: &SecretId, value: &SecretString) -> String {
    SecretId::from_seed(&format!("{id} {}", value.expose_secret())).to_string()
}

pub(super) fn collect_values(pending_secrets: &[PendingSecret]) -> SecretValues {
    pending_secrets.iter().map(|it| (it.secret.id.clone(), it.value.clone())).collect()
}

pub(super) fn adds_plaintext(file: &FileChange, values: &SecretValues) -> bool {
    find_added_plaintext(file, values).is_some()
}

/// Returns the id of the first of `values` that occurs more often in `file.after` than in `file.before`.
pub(super) fn find_added_plaintext<'a>(file: &FileChange, values: &'a SecretValues) -> Option<&'a SecretId> {
    let encodings = values
        .values()
        .flat_map(|it| [it.expose_secret().to_owned(), escape_json_string(it.expose_secret())]);
    let searcher = scan::build_searcher(encodings)?;
    let mut count_deltas = vec![0isize; searcher.patterns_len()];
    for (text, step) in file.get_before_and_after_text().into_iter().zip([-1, 1]) {
        searcher.find_iter(text).for_each(|found| count_deltas[found.pattern().as_usize()] += step);
    }
    // Each value has two patterns: raw and JSON-escaped.
    values.keys().nth(count_deltas.iter().position(|count| *count > 0)? / 2)
}

impl ChangePlan<'_> {
    /// Records which of `files` contained each new value. An already stored value inherits its source files.
    pub(super) fn record_source_files(&mut self, files: &[FileChange]) {
        let transaction = &mut self.change.secret_transaction;
        let values: BTreeSet<_> = transaction.new_values.iter().map(|it| it.value.expose_secret()).collect();
        let encodings = values.iter().flat_map(|value| [(*value).to_owned(), escape_json_string(value)]);
        let Some(searcher) = scan::build_searcher(encodings) else { return };

        let mut stored = collect_values(&transaction.overwritten);
        stored.extend(self.change.known_values.clone());
        stored.retain(|_, value| values.contains(value.expose_secret()));
        let mut sources = BTreeMap::<&str, BTreeSet<PathBuf>>::new();
        for (id, paths) in find_source_files(self.before, &stored) {
            sources.entry(stored[&id].expose_secret()).or_default().extend(paths);
        }
        let values = Vec::from_iter(values);
        for file in files {
            let text = file.get_before_and_after_text()[0];
            for found in searcher.find_iter(text).chain(searcher.find_iter(&normalize_escapes(text))) {
                sources.entry(values[found.pattern().as_usize() / 2]).or_default().insert(file.path.clone());
            }
        }
        let get_sources =
            |it: &PendingSecret| sources.get(it.value.expose_secret()).cloned().unwrap_or_default();
        transaction.source_files =
            transaction.new_values.iter().map(|it| (it.secret.id.clone(), get_sources(it))).collect();
    }

    /// Fails if an undo would write a replaced secret's new value to a shared file. Records reference secrets
    /// by id, which resolves to the current value.
    pub(super) fn reject_new_plaintext_in_shared_files(&self, files: &[FileChange]) -> Result<()> {
        let transaction = &self.change.secret_transaction;
        let mut values = self.change.known_values.clone();
        values.retain(|id, value| {
            let is_reverted =
                |it: &PendingSecret| it.secret.id == *id && it.value.expose_secret() == value.expose_secret();
            !transaction.new_values.iter().any(is_reverted)
        });
        for file in files.iter().filter(|_| transaction.reverted_record.is_some()) {
            if !adds_plaintext(file, &values) || !self.before.get_git_status(&file.path).is_shared() {
                continue;
            }
            // Excludes values with known source files: those are the values that the recorded file contained.
            let sources = find_source_files(self.before, &values);
            values.retain(|id, _| sources[id].is_empty());
            if let Some(id) = find_added_plaintext(file, &values) {
                let name = self.before.user.secret_index.get_secret_name(id);
                let short_path = self.before.format_short_path(&file.path).into();
                return Err(UndoError::SecretInSharedFile { name, short_path }.into());
            }
        }
        Ok(())
    }
}

/// Returns the JSON of `text` with escapes such as `\/` decoded, or an empty string if it has no escape.
fn normalize_escapes(text: &str) -> String {
    let document = text.contains('\\').then(|| Document::parse(text).ok()).flatten();
    document.and_then(|it| Some(it.root()?.to_value().to_string())).unwrap_or_default()
}
