//! Probe results. Their text contains no control characters except line feeds and tabs.
//!
//! A stored report is read without its findings, which may be outdated, and without its diagnosis.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::diagnosis::Diagnosis;
use crate::lint::{RuleId, Severity};
use crate::mcp::{FailureKind, OAuthStep, RedactedJson, TransportKind};
use crate::{Error, Redacted, SuggestedAction};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ProbeReport {
    pub name: Redacted,
    /// Whether the server connected or requires only authentication.
    pub ok: bool,
    pub state: ProbeState,
    /// The failure kind, present when the state is `failed`.
    pub cause: Option<FailureKind>,
    pub message: Redacted,
    /// The suggested remediation. Empty if no action is required.
    pub next: Redacted,
    /// The operation that performs the remediation in `next`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub action: Option<SuggestedAction>,
    /// The recognised cause of a failure, which `message` and `next` also state.
    #[serde(skip_deserializing)]
    pub diagnosis: Option<Diagnosis>,
    /// The tail of the server's stderr.
    pub stderr: Redacted,
    pub server_name: Option<Redacted>,
    pub server_version: Option<Redacted>,
    pub transport: Option<TransportKind>,
    /// The negotiated protocol revision, such as `2025-11-25`.
    pub protocol: Option<Redacted>,
    /// Milliseconds from startup to the handshake response.
    pub startup_ms: Option<u64>,
    pub tools: Vec<ServerTool>,
    pub prompts: Vec<ServerPrompt>,
    pub resources: Vec<ServerResource>,
    /// The estimated token count of the tool definitions and server instructions.
    pub estimated_tokens: u64,
    pub warnings: Vec<Redacted>,
    /// The lint errors and warnings for the entry. They do not imply a connection failure.
    #[serde(skip_deserializing)]
    pub findings: Vec<ProbeFinding>,
    /// The OAuth discovery result, present if the server returned HTTP 401.
    pub oauth: Option<OAuthStatus>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ProbeFinding {
    pub rule: RuleId,
    pub severity: Severity,
    /// The field path, such as `env.API_TOKEN`. Empty if the finding applies to the whole entry.
    pub field: Redacted,
    /// Whether `field` is `command`, or the program that the launcher starts.
    #[serde(skip)]
    pub(super) is_command: bool,
    pub message: Redacted,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub action: Option<SuggestedAction>,
}

impl ProbeReport {
    /// Creates a failure report for an unresolvable entry, such as one whose secret is not in the keychain.
    pub fn from_resolution_error(name: &str, error: &Error) -> Self {
        let remediation = error.remediation();
        Self {
            name: Redacted::from_name(name),
            cause: Some(FailureKind::InvalidEntry),
            message: Redacted::from_message(error),
            next: Redacted::from_message(remediation.help),
            action: remediation.action,
            ..Self::default()
        }
    }

    pub(super) fn new_cancelled(name: &str) -> Self {
        Self {
            name: Redacted::from_name(name),
            state: ProbeState::Cancelled,
            message: "The test was cancelled.".into(),
            ..Self::default()
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum ProbeState {
    Connected,
    NeedsSignIn,
    #[default]
    Failed,
    Cancelled,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ServerTool {
    pub name: Redacted,
    pub description: Redacted,
    pub parameters: Vec<ToolParameter>,
    pub input_schema: RedactedJson,
    /// `null` if the tool has none, like `annotations`.
    pub output_schema: RedactedJson,
    pub annotations: RedactedJson,
    /// Whether the server marks the tool as read-only.
    pub read_only: bool,
    /// Whether the server marks the tool as destructive.
    pub destructive: bool,
    /// Whether the combined server and tool name reaches the length at which Cursor is reported to omit the
    /// tool.
    pub too_long: bool,
    pub estimated_tokens: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct ToolParameter {
    /// Nested parameters use paths such as `filter.owner` and `edits[].path`.
    pub name: Redacted,
    /// The parameter type, such as `string`, `integer[]` or `"asc" | "desc"`.
    #[serde(rename = "type")]
    pub kind: Redacted,
    pub required: bool,
    pub description: Redacted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct ServerPrompt {
    pub name: Redacted,
    pub description: Redacted,
    pub parameters: Vec<ToolParameter>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct ServerResource {
    pub name: Redacted,
    pub uri: Redacted,
    pub description: Redacted,
}

/// The result of OAuth discovery.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(tag = "case", rename_all = "kebab-case")]
pub enum OAuthStatus {
    /// The authorization server supports dynamic client registration.
    Automatic {
        issuer: Redacted,
    },
    /// Cursor authenticates with the client ID in the entry's `auth` block.
    Configured {
        issuer: Redacted,
        callbacks: Vec<Redacted>,
    },
    /// The user must register a client with these callback URLs and add an `auth` block.
    NeedsAuthBlock {
        issuer: Redacted,
        callbacks: Vec<Redacted>,
        scopes: Vec<Redacted>,
    },
    /// The server publishes no OAuth metadata.
    NotOffered,
    Broken {
        step: OAuthStep,
        reason: Redacted,
    },
}
