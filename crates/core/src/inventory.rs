//! Lists every secret with its location, its uses, and whether a newly started Cursor would receive it.

mod confirmation;
mod error;
mod grouping;
mod op_references;
mod project_env_files;
mod scan;
mod stored_rows;
mod usage;
mod uses;

use std::collections::BTreeMap;

pub use confirmation::{infer_confirmed_projects, is_variable_confirmed, list_referenced_variables};
pub use error::IncompleteUsageError;
pub use grouping::{ClientCopyRow, Secret, SecretCategory, SecretFlagKind};
pub use project_env_files::list_project_env_files;
pub use scan::{MIN_SEARCHED_LENGTH, SecretScan, get_secret_part};
use serde::Serialize;
pub use stored_rows::{SecretState, list_stored_rows};
use ts_rs::TS;
pub use usage::{SecretUsage, record_project_uses};
pub use uses::{
    SecretUse, find_env_file_secrets, find_stored_uses, find_used_secret_ids, find_workspace_uses,
    is_env_file_line_used, overrides_env_variable,
};

use crate::config::create_sort_key;
use crate::cursor::variables::{self, VariableReference};
use crate::detection::ValueContext;
use crate::filesystem::git::GitStatus;
use crate::secrets::catalog::SecretCatalog;
use crate::secrets::scan::{find_secrets, visit_values};
use crate::secrets::{Destination, IndexIntegrity, SecretId};
use crate::{ErrorView, Redacted, Scope, SuggestedAction, Workspace};

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    /// Sorted by urgency.
    pub secrets: Vec<Secret>,
    pub missing: Vec<MissingVariable>,
    /// One message per location that could not be searched, other than Cursor's config files.
    pub omissions: Vec<Redacted>,
    /// The reason that the secret index was loaded from its backup.
    pub index_warning: Option<Redacted>,
    /// The error from loading the secret index. If set, `secrets` and `missing` are incomplete.
    pub index_error: Option<ErrorView>,
}

/// One copy of a secret: a stored one with its uses, or one plaintext occurrence.
#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct SecretRow {
    pub name: Redacted,
    pub location: SecretLocation,
    pub stored: Option<SecretId>,
    /// Empty for a stored secret that no open config file references.
    pub uses: Vec<SecretUse>,
    /// Whether the secret is plaintext in a file that git tracks or whose git status is unknown.
    pub tracked: bool,
    pub delivered: bool,
    pub status: Redacted,
    /// The operation that resolves the problem in `status`.
    pub action: Option<SuggestedAction>,
    pub state: SecretState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum SecretLocation {
    Plaintext,
    Keychain,
    Env,
    EnvFile,
    /// A command prints the value when the server starts.
    Command,
    /// An `op://` reference, which 1Password's own programs resolve.
    OnePassword,
}

/// An unset variable that an enabled server references.
#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct MissingVariable {
    pub name: Redacted,
    pub uses: Vec<SecretUse>,
}

/// `catalog` must have the fingerprints of `scan`. With `verifies_login`, spawns one login shell if an exported
/// variable is in use.
pub fn build_inventory(
    workspace: &Workspace,
    scan: &SecretScan,
    catalog: &SecretCatalog,
    verifies_login: bool,
) -> Inventory {
    let mut rows = stored_rows::list_stored_rows(workspace, &scan.stored, verifies_login);
    rows.extend(op_references::list_op_rows(workspace));
    let secrets = grouping::group_copies(workspace, scan, catalog, rows);
    let omissions = scan.client_errors.iter().map(|it| Redacted::from_message(it) + " It was not searched.");
    let index_warning = match &workspace.user.secret_index.integrity {
        IndexIntegrity::Recovered(reason) => Some(Redacted::from_message(reason) + " Its backup is in use."),
        _ => None,
    };
    let index_error = workspace.user.secret_index.require_readable().err().map(ErrorView::from);
    Inventory {
        secrets,
        missing: find_missing_variables(workspace),
        omissions: omissions.collect(),
        index_warning,
        index_error,
    }
}

impl Inventory {
    /// Returns every copy in Cursor's files or in storage with its secret: plaintext first, then by server.
    pub fn list_rows(&self) -> Vec<(&Secret, &SecretRow)> {
        let mut rows: Vec<_> =
            self.secrets.iter().flat_map(|it| it.copies.iter().map(move |row| (it, row))).collect();
        rows.sort_by_cached_key(|(_, row)| {
            let first_use = row.uses.first();
            let server = first_use.and_then(|it| it.server.as_ref()).map(|it| create_sort_key(&it.name));
            let position =
                first_use.map(|it| (it.file_id.get_scope() == Scope::Project, it.project.clone(), it.line));
            (
                row.location != SecretLocation::Plaintext,
                row.uses.is_empty(),
                server,
                row.name.clone(),
                position,
            )
        });
        rows
    }
}

pub fn find_missing_variables(workspace: &Workspace) -> Vec<MissingVariable> {
    let mut missing = BTreeMap::<String, Vec<SecretUse>>::new();
    for server in workspace.iter_servers().filter(|server| server.is_enabled()) {
        visit_values(server.get_entry(), &mut |trail, node, text, _| {
            for (_, variable) in variables::scan_variables(text) {
                // Skip a token used as a variable name, because it must not be displayed.
                if let VariableReference::Env(name) = variable
                    && workspace.create_resolver(server.get_file_id()).get_variable(name).is_none()
                    && workspace.user.secret_index.find_variable(name).is_none()
                    && find_secrets(
                        &variables::format_reference(name),
                        ValueContext::Named(""),
                        &workspace.user.secret_overrides,
                    )
                    .is_empty()
                {
                    let pointer = server.get_pointer().concat(&trail.to_pointer());
                    missing.entry(name.into()).or_default().push(SecretUse::new(
                        server.file,
                        pointer,
                        node.span.start,
                    ));
                }
            }
        });
    }
    missing
        .into_iter()
        .map(|(name, uses)| MissingVariable { name: Redacted::from_name(&name), uses })
        .collect()
}

const UNKNOWN_GIT_STATUS_MESSAGE: &str =
    "It is unknown whether git tracks the file. Rotate the secret if it was committed.";

impl SecretRow {
    fn from_plaintext(workspace: &Workspace, copy: &scan::PlaintextCopy) -> Self {
        let status = match (copy.git_status, copy.is_in_env_file) {
            (GitStatus::Unknown, _) => UNKNOWN_GIT_STATUS_MESSAGE.into(),
            (GitStatus::Tracked, false) => "In a file that git tracks. Rotate it.".into(),
            (GitStatus::Tracked, true) => {
                "In an env file that git tracks. Untrack that file, and rotate the secret.".into()
            }
            (_, false) => "Readable by any process with access to the file.".into(),
            (_, true) => Redacted::from_message(format_args!(
                "In your env file {}, which mcpdesk does not write.",
                workspace.format_short_path(&copy.path)
            )),
        };
        Self {
            name: Redacted::from_message(&copy.label),
            location: SecretLocation::Plaintext,
            stored: None,
            uses: vec![copy.secret_use.clone()],
            tracked: copy.git_status.may_be_tracked(),
            delivered: true,
            state: SecretState::InUse,
            status,
            action: None,
        }
    }

    /// Returns false only if no known file uses this copy.
    pub fn may_be_used(&self) -> bool {
        !matches!(self.state, SecretState::Unused | SecretState::Unreleased)
    }
}

impl From<Destination> for SecretLocation {
    fn from(destination: Destination) -> Self {
        match destination {
            Destination::Keychain => Self::Keychain,
            Destination::Env => Self::Env,
            Destination::EnvFile => Self::EnvFile,
        }
    }
}
