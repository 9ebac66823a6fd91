use mcpdesk_core::Redacted;
use mcpdesk_core::cursor::{CLIENT_ID, CLIENT_SECRET, SCOPES, ServerField, variables};
use serde::Serialize;
use ts_rs::TS;

use crate::state::AppState;

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct Completions {
    pub fields: Vec<Completion>,
    pub auth_fields: Vec<Completion>,
    /// Variable references including their delimiters, such as `${userHome}`.
    pub variables: Vec<Completion>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct Completion {
    pub label: Redacted,
    pub detail: Redacted,
}

const FIELDS: [(&str, &str); 8] = [
    (ServerField::Command.as_str(), "The program to start"),
    (ServerField::Args.as_str(), "Its arguments"),
    (ServerField::Env.as_str(), "Its environment variables"),
    (ServerField::EnvFile.as_str(), "A file of more variables"),
    (ServerField::Url.as_str(), "The address of a remote server"),
    (ServerField::Headers.as_str(), "Sent with each request"),
    (ServerField::Auth.as_str(), "A fixed OAuth client"),
    (ServerField::Type.as_str(), "stdio, http or sse"),
];
const AUTH_FIELDS: [(&str, &str); 3] =
    [(CLIENT_ID, "Required"), (CLIENT_SECRET, "Optional"), (SCOPES, "A list")];
const VARIABLES: [(&str, &str); 4] = [
    ("${workspaceFolder}", "The project's folder"),
    ("${workspaceFolderBasename}", "That folder's name"),
    ("${userHome}", "Your home folder"),
    ("${pathSeparator}", "/ or \\"),
];

impl AppState {
    /// Returns field and variable names for autocompletion. Variable values are never included.
    pub fn get_completions(&self) -> Completions {
        let workspace = &self.get_snapshot().workspace;
        let to_completions = |rows: &[(&'static str, &'static str)]| -> Vec<_> {
            rows.iter()
                .map(|&(label, detail)| Completion { label: label.into(), detail: detail.into() })
                .collect()
        };
        let managed_variables = &workspace.user.secret_index.variables;
        let environment_variables = workspace
            .user
            .environment
            .variables()
            .keys()
            .filter(|name| !managed_variables.contains_key(*name) && variables::is_valid_name(name));
        let described_variables = managed_variables
            .keys()
            .map(|name| (name, "In the keychain"))
            .chain(environment_variables.map(|name| (name, "Environment")));
        let mut variables = to_completions(&VARIABLES);
        variables.extend(described_variables.map(|(name, detail)| Completion {
            label: Redacted::from_message(variables::format_reference(name)),
            detail: detail.into(),
        }));
        Completions { fields: to_completions(&FIELDS), auth_fields: to_completions(&AUTH_FIELDS), variables }
    }
}
