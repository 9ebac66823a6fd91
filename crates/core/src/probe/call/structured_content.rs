//! The structured result of a tool, redacted, with each number as the server wrote it.

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Redacted;
use crate::jsonc::{Document, Node, NodeKind};
use crate::mcp::RedactedJson;
use crate::mcp::message::LazyJson;
use crate::mcp::output_redactor::OutputRedactor;

#[derive(Debug, Clone, Serialize)]
pub struct StructuredContent(ExactJson);

/// Unlike `Value`, does not round a number that exceeds 64 bits.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
enum ExactJson {
    Number(Box<RawValue>),
    Array(Vec<Self>),
    Object(#[serde(serialize_with = "serialize_members")] Vec<(String, Self)>),
    Other(Value),
}

impl StructuredContent {
    /// Returns `None` if `source` is absent.
    pub(super) fn parse(source: &LazyJson, redactor: &OutputRedactor) -> Option<Self> {
        let document = Document::parse(source.as_str()).ok()?;
        let root = document.root()?;
        let redacted = serde_json::to_value(RedactedJson::from_result(quote_numbers(root), redactor)).ok()?;
        Some(Self(unquote_numbers(redacted, root)))
    }

    pub fn format_pretty(&self) -> Redacted {
        Redacted::from_spans(&serde_json::to_string_pretty(self).unwrap_or_default(), [])
    }
}

/// Converts each number to a string, so that all of its digits are searched for secrets.
fn quote_numbers(node: &Node) -> Value {
    match &node.kind {
        NodeKind::Number(text) => text.as_str().into(),
        NodeKind::Array(items) => items.iter().map(quote_numbers).collect(),
        NodeKind::Object(_) => node.members().map(|it| (it.key.as_str(), quote_numbers(&it.value))).collect(),
        _ => node.to_value(),
    }
}

/// Restores the numbers of `source` that are not masked in `redacted`.
fn unquote_numbers(redacted: Value, source: &Node) -> ExactJson {
    match (redacted, &source.kind) {
        (Value::String(text), NodeKind::Number(number)) if text == number.as_str() => {
            RawValue::from_string(text).map_or(ExactJson::Other(Value::Null), ExactJson::Number)
        }
        (Value::Array(items), NodeKind::Array(nodes)) => ExactJson::Array(
            items.into_iter().zip(nodes).map(|(item, node)| unquote_numbers(item, node)).collect(),
        ),
        (Value::Object(members), _) => {
            let pairs = members.into_iter().zip(source.members());
            ExactJson::Object(
                pairs.map(|((key, value), it)| (key, unquote_numbers(value, &it.value))).collect(),
            )
        }
        (value, _) => ExactJson::Other(value),
    }
}

fn serialize_members<S: Serializer>(
    members: &[(String, ExactJson)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(members.iter().map(|(key, value)| (key, value)))
}
