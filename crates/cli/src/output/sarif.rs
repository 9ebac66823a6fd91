//! The output of `check --format sarif`: a SARIF 2.1.0 log with one run.

use std::borrow::Cow;
use std::collections::BTreeSet;

use mcpdesk_core::Redacted;
use mcpdesk_core::ops::annotations::{Annotation, get_rule_explanation};
use mcpdesk_core::ops::lint::{RuleId, Severity};
use serde::Serialize;
use serde_json::{Value, json};

use super::findings::format_annotation_message;

const SCHEMA_URL: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Every string in it is a literal or `Redacted`.
#[derive(Serialize)]
pub struct SarifLog(Value);

impl SarifLog {
    /// `notes` describes what the check left out.
    pub fn new(annotations: &[Annotation], notes: &[Redacted]) -> Self {
        let rule_ids = Vec::from_iter(BTreeSet::from_iter(annotations.iter().map(|it| it.finding.rule)));
        let results = annotations.iter().map(|annotation| {
            build_result(annotation, rule_ids.partition_point(|id| *id < annotation.finding.rule))
        });
        let notifications =
            notes.iter().map(|note| json!({"level": "warning", "message": build_message(note.clone())}));
        Self(json!({
            "$schema": SCHEMA_URL,
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": "mcpdesk",
                    "semanticVersion": env!("CARGO_PKG_VERSION"),
                    "rules": Value::from_iter(rule_ids.iter().copied().map(build_rule)),
                }},
                "invocations": [{
                    "executionSuccessful": true,
                    "toolExecutionNotifications": Value::from_iter(notifications),
                }],
                "columnKind": "unicodeCodePoints",
                "results": Value::from_iter(results),
            }],
        }))
    }
}

fn build_rule(id: RuleId) -> Value {
    let explanation = get_rule_explanation(id);
    let first_sentence = explanation.find(". ").map_or(explanation, |offset| &explanation[..=offset]);
    json!({
        "id": id,
        "shortDescription": {"text": first_sentence},
        "fullDescription": {"text": explanation},
        "help": {"text": explanation, "markdown": explanation},
    })
}

fn build_result(annotation: &Annotation, rule_index: usize) -> Value {
    let Annotation { finding, start, end, fingerprint, .. } = annotation;
    let level = match finding.severity {
        // A service that does not read `suppressions` would fail the check for the original level.
        _ if annotation.is_suppressed => "note",
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    };
    let suppressions = annotation.is_suppressed.then(|| json!({"kind": "external"}));
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": level,
        "message": build_message(format_annotation_message(annotation)),
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": annotation.format_uri()},
            "region": {"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1},
        }}],
        "suppressions": Value::from_iter(suppressions),
        "partialFingerprints": {"mcpdeskField/v1": format!("{fingerprint:016x}")},
    })
}

fn build_message(text: Redacted) -> Value {
    json!({"text": text.reformat(escape_links)})
}

/// In a SARIF message, `[text](url)` is a link, which a name in the file could otherwise create.
fn escape_links(text: &str) -> Cow<'_, str> {
    text.replace("](", "] (").into()
}
