//! The result of a tool call, redacted.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::schema_check::{self, SchemaRole};
use super::{ContentItem, StructuredContent};
use crate::mcp::message::LazyJson;
use crate::mcp::output_redactor::OutputRedactor;
use crate::mcp::validation::validate_call_result;
use crate::probe::{ProbeReport, ProbeState};
use crate::{Redacted, SuggestedAction};

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum CallOutcome {
    /// The tool is not marked read-only, and was not called.
    NeedsConfirmation {
        destructive: bool,
    },
    Finished {
        report: Box<CallReport>,
    },
}

#[derive(Debug, Clone, Default, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct CallReport {
    /// Whether the tool succeeded, and its result does not contradict its `outputSchema`.
    pub ok: bool,
    pub state: CallState,
    pub message: Redacted,
    pub next: Redacted,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub action: Option<SuggestedAction>,
    /// Milliseconds from the request to the response.
    pub duration_ms: Option<u64>,
    pub content: Vec<ContentItem>,
    #[ts(type = "unknown")]
    pub structured_content: Option<StructuredContent>,
    /// `None` unless the tool succeeded and has an `outputSchema`.
    pub output_schema: Option<SchemaVerdict>,
    pub warnings: Vec<Redacted>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum CallState {
    Succeeded,
    /// The result has `isError`.
    ToolError,
    /// There is no valid result.
    #[default]
    Failed,
    Cancelled,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct SchemaVerdict {
    /// `None` if the schema is unusable.
    pub valid: Option<bool>,
    pub message: Redacted,
}

impl CallReport {
    pub(super) fn new(state: CallState, message: impl Into<Redacted>) -> Self {
        Self { state, message: message.into(), ..Self::default() }
    }

    pub fn new_cancelled() -> Self {
        let next = "The server may already have done some of the work.".into();
        Self { next, ..Self::new(CallState::Cancelled, "The call was cancelled.") }
    }

    pub(super) fn new_timeout(timeout: Duration) -> Self {
        let message = format!("Timed out: the tool did not respond within {} s.", timeout.as_secs_f64());
        Self { state: CallState::Failed, message: Redacted::from_message(message), ..Self::new_cancelled() }
    }

    /// Moves the structured content to `content` as text, because JavaScript would round its large integers.
    pub fn convert_structured_content_to_text(&mut self) {
        self.content
            .extend(self.structured_content.take().as_ref().map(ContentItem::from_structured_content));
    }

    /// Creates the report of a call whose session ended with `report`.
    pub(in crate::probe) fn from_final_report(report: &ProbeReport) -> Self {
        match report.state {
            ProbeState::Connected | ProbeState::Cancelled => {
                Self::new(CallState::Cancelled, "The call was cancelled.")
            }
            ProbeState::NeedsSignIn => Self {
                next: "Call the tool in Cursor, or give the entry a token in `headers`.".into(),
                ..Self::new(
                    CallState::Failed,
                    "The server requires a sign-in, and mcpdesk does not use Cursor's.",
                )
            },
            ProbeState::Failed => Self {
                next: report.next.clone(),
                action: report.action.clone(),
                ..Self::new(CallState::Failed, &report.message)
            },
        }
    }

    pub(super) fn from_result(
        result: &LazyJson,
        output_schema: &LazyJson,
        uses_sdk_revision: bool,
        redactor: &OutputRedactor,
    ) -> Self {
        let is_valid = |it: &Value| it.is_object() && it.get("content").is_none_or(Value::is_array);
        let Some(mut parsed) = result.deserialize_as::<Value>().filter(is_valid) else {
            let message = "The response is not a readable tool result.";
            return Self::new(CallState::Failed, redactor.redact_diagnosis(message, result.as_str()));
        };
        if parsed["resultType"] == "input_required" {
            return Self::new(
                CallState::Failed,
                "The tool asks for further input, which mcpdesk cannot give.",
            );
        }
        let violation = uses_sdk_revision.then(|| validate_call_result(&parsed).err()).flatten();
        let structured = Some(parsed["structuredContent"].take()).filter(|it| !it.is_null());
        let content = parsed["content"].as_array().into_iter().flatten();
        let is_error = parsed["isError"] == true;
        let verdict = (output_schema.is_present() && !is_error)
            .then(|| SchemaVerdict::from_content(structured.as_ref(), output_schema, redactor));
        Self {
            ok: !is_error && violation.is_none() && verdict.as_ref().is_none_or(|it| it.valid != Some(false)),
            content: content.map(|block| ContentItem::from_block(block, redactor)).collect(),
            structured_content: structured
                .and_then(|_| StructuredContent::parse(&result.get("structuredContent"), redactor)),
            output_schema: verdict,
            ..match violation {
                Some(violation) => Self {
                    next: "Update the server, or report this to its maintainer.".into(),
                    ..Self::new(
                        CallState::Failed,
                        Redacted::from("The tool ran, but Cursor would reject its result: ")
                            + redactor.redact_excerpt(&violation.to_string())
                            + ".",
                    )
                },
                None if is_error => Self::new(CallState::ToolError, "The tool reported an error."),
                None => Self::new(CallState::Succeeded, "The tool returned a result."),
            }
        }
    }
}

impl From<CallReport> for CallOutcome {
    fn from(report: CallReport) -> Self {
        Self::Finished { report: Box::new(report) }
    }
}

impl SchemaVerdict {
    fn from_content(structured: Option<&Value>, schema: &LazyJson, redactor: &OutputRedactor) -> Self {
        let violations = structured.map_or_else(
            || Ok(vec!["it has no `structuredContent`".into()]),
            |value| schema_check::list_violations(schema, value, SchemaRole::Output, redactor),
        );
        let (valid, message) = match violations {
            Ok(violations) if violations.is_empty() => {
                (Some(true), "The result matches `outputSchema`.".into())
            }
            Ok(violations) => (
                Some(false),
                Redacted::from("The result does not match `outputSchema`: ")
                    + Redacted::join(violations, "; ")
                    + ".",
            ),
            Err(reason) => {
                (None, Redacted::from("The result was not checked against `outputSchema`. ") + reason)
            }
        };
        Self { valid, message }
    }
}
