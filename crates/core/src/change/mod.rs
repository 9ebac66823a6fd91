//! Every write is a `Change`: new file contents, planned without writing to disk and then committed.

mod archive;
mod bindings;
mod catalog_update;
mod commit;
mod delete_secrets;
mod diff;
mod error;
mod extract_secrets;
mod file_label;
mod fixes;
mod grants;
mod import;
mod lifecycle;
mod linked_files;
mod list_format;
pub(crate) mod lost_servers;
#[cfg(test)]
mod multi_project_tests;
mod name_allocator;
mod other_clients;
mod permissions;
mod plan;
mod portable_launcher;
mod provided_values;
mod replacement;
mod restore_secrets;
mod rotation;
mod rotation_input;
mod rotation_split;
mod secret_commands;
mod secret_transaction;
mod servers;
mod setup;
mod side_effects;
mod source_error;
mod source_files;
mod source_update;
mod stored_copies;
mod stored_secrets;
mod undo;
mod uses;
mod variable_confirmation;
mod variables;
mod versions;
mod voided_approvals;

pub use bindings::{
    BindingCandidate, BindingSource, NameUse, bind_name, find_candidate_by_name, find_candidate_by_project,
    list_binding_candidates, unbind_secret,
};
pub use catalog_update::update_catalog;
pub use commit::commit_change;
pub use delete_secrets::{delete_secrets, delete_unused_secrets, plan_uninstall};
pub use diff::{DiffLine, DiffLineKind, FileDiff, compute_diffs};
pub use error::{CommitError, OrphanedSecret, StoredSecretError};
pub use extract_secrets::{
    AvailabilityPolicy, DestinationChoice, DestinationError, ExtractionError, MoveChoice, MoveOptions,
    MoveRequest, MoveRow, TrackedEnvSecret, find_tracked_env_secrets, move_secrets,
};
pub use fixes::{
    apply_all_fixes, apply_entry_fixes, apply_file_fixes, apply_fix, apply_rule_fixes, repair_profile,
};
pub use import::{ImportSecretPolicy, ServerImport, import_servers};
pub use lifecycle::register_project;
pub use other_clients::find_other_client;
pub use plan::ChangePlan;
pub use provided_values::SetupError;
pub use replacement::{FieldTemplate, SecretTarget, list_redacted_field_templates};
pub use restore_secrets::restore_secrets;
pub use rotation::{Rotation, RotationRequest};
pub use secret_commands::{
    create_secret_command, find_field_secret, remove_secret_command, set_field_command, set_secret_command,
};
use secret_transaction::SecretTransaction;
pub use servers::{
    CopyState, ServerEditError, TransferOptions, add_server, compare_all_copies, compare_copies,
    duplicate_server, find_promotion_source, parse_field_pointer, promote_servers, remove_servers,
    rename_server, set_field, set_servers_enabled, transfer_servers, unset_field,
};
pub use setup::{SetupValue, ValueTarget, save_setup, validate_env_file_path};
pub use side_effects::{SideEffect, SideEffectKind};
pub use stored_secrets::{replace_secret, store_variable};
pub use undo::{UndoConflict, UndoError, load_record_diffs, restore_version, revert_record, undo_latest};
pub use uses::repair_secrets;
pub use variables::{VariableError, confirm_variable, override_variable, rename_variable};
pub use versions::{VersionAction, VersionEdit, list_policy_violations, set_versions};

use crate::config::ServerId;
use crate::filesystem::FileChange;
use crate::history::{Relocation, SecretReplacement};
use crate::secrets::store::SecretValues;
use crate::secrets::{ExposeSecret, SecretString};
use crate::{Error, Redacted, Remediation, Workspace};

/// Contains plaintext secrets, so it implements neither `Debug` nor `Serialize`.
#[derive(Clone, Default)]
pub struct Change {
    pub title: Redacted,
    /// In write order: the destination file of a moved entry precedes its source file.
    pub files: Vec<FileChange>,
    pub side_effects: Vec<SideEffect>,
    /// Whether the user must confirm the change before it is committed.
    pub needs_confirmation: bool,
    /// The secrets that the change moves, or was asked to move.
    pub move_rows: Vec<MoveRow>,
    /// If set, the change cannot be committed. It is built only to display `move_rows`.
    pub rejection: Option<Error>,
    /// The id of the affected entry after the change.
    pub selected_server: Option<ServerId>,
    /// The error for a skipped part of the requested change. The remaining edits can still be committed.
    pub partial_error: Option<Error>,
    planned_workspace: Option<Workspace>,
    secret_transaction: SecretTransaction,
    destination_summary: extract_secrets::DestinationSummary,
    move_groups: extract_secrets::MoveGroups,
    /// Secret values in `files` that the change may not store. They are redacted.
    unstored_values: Vec<SecretString>,
    repairs_profile: bool,
    /// Stored values that occur in `files`. Like new values, they are redacted and removed from the history.
    known_values: SecretValues,
    /// Values in `files` that were decrypted from the history. They are redacted, but not stored.
    decrypted: SecretValues,
    /// The entries that the change renames, enables, disables or moves.
    relocations: Vec<Relocation>,
    undoes: Option<u64>,
    /// The ids of the records after `undoes` that a restore also reverts.
    later_restored_ids: Vec<u64>,
    replaced: Vec<SecretReplacement>,
    /// Whether `replaced` covers only one entry, so that the old value remains current for the others.
    splits_secret: bool,
    /// Whether the commit deletes all history records, including its own.
    clears_history: bool,
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.secret_transaction.is_empty() && !self.repairs_profile
    }

    pub fn is_undoable(&self) -> bool {
        let has_values = !self.replaced.is_empty() || !self.secret_transaction.provided.is_empty();
        !self.clears_history && (!self.files.is_empty() || has_values)
    }

    /// Returns the values that an edit of the files stores, without those that a set-up provides.
    pub fn list_extracted_values(&self) -> Vec<&str> {
        let transaction = &self.secret_transaction;
        if self.files.is_empty() || !transaction.provided.is_empty() {
            return Vec::new();
        }
        transaction.new_values.iter().map(|pending| pending.value.expose_secret()).collect()
    }

    /// Returns the state of `workspace` after this change.
    pub fn get_resulting_workspace(&self, workspace: &Workspace) -> Workspace {
        self.planned_workspace.clone().unwrap_or_else(|| workspace.clone())
    }

    pub fn compute_diffs(&self, workspace: &Workspace) -> Vec<FileDiff> {
        let new_values = self.secret_transaction.new_values.iter().map(|pending| &pending.value);
        let values = self
            .known_values
            .values()
            .chain(self.decrypted.values())
            .chain(new_values)
            .chain(&self.unstored_values);
        compute_diffs(workspace, &self.files, &values.map(ExposeSecret::expose_secret).collect::<Vec<_>>())
    }

    fn add_side_effect(&mut self, kind: SideEffectKind, message: impl Into<String>) {
        self.insert_side_effect(SideEffect {
            kind,
            message: Redacted::from_message(message.into()),
            action: None,
        });
    }

    fn add_help_note(&mut self, Remediation { help, action }: Remediation) {
        self.insert_side_effect(SideEffect {
            kind: SideEffectKind::Note,
            message: Redacted::from_message(help),
            action,
        });
    }

    fn insert_side_effect(&mut self, side_effect: SideEffect) {
        if !self.side_effects.contains(&side_effect) {
            self.side_effects.push(side_effect);
        }
    }
}

#[cfg(test)]
mod tests;
