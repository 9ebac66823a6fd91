//! Converts the content blocks of a tool result to inert, redacted items.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::StructuredContent;
use crate::Redacted;
use crate::mcp::RedactedJson;
use crate::mcp::output_redactor::OutputRedactor;

#[derive(Debug, Clone, Default, Serialize, TS)]
#[ts(export, optional_fields)]
#[serde(rename_all = "camelCase")]
pub struct ContentItem {
    /// The block's type, such as `text`, `image`, `audio`, `resource` or `resource_link`.
    #[serde(rename = "type")]
    pub kind: Redacted,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uri: Option<Redacted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<Redacted>,
    /// The size of binary content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub byte_count: Option<usize>,
    /// Not redacted: the base64 of a PNG, JPEG, GIF or WebP image whose bytes contain no known secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
}

impl ContentItem {
    pub(super) fn from_structured_content(content: &StructuredContent) -> Self {
        Self { kind: "structured".into(), text: Some(content.format_pretty()), ..Self::default() }
    }

    /// `data` is the member of that name in a JSON-RPC error.
    pub(super) fn from_error_data(data: Value, redactor: &OutputRedactor) -> Self {
        let text = match data {
            Value::String(text) => redactor.redact_all_secrets(&text),
            data => RedactedJson::from_result(data, redactor).format_pretty(),
        };
        Self { kind: "error-data".into(), text: Some(text), ..Self::default() }
    }

    pub(super) fn from_block(block: &Value, redactor: &OutputRedactor) -> Self {
        let kind = block["type"].as_str().unwrap_or("unknown");
        let source = if kind == "resource" { &block["resource"] } else { block };
        let redact_member = |key: &str| source[key].as_str().map(|it| redactor.redact_all_secrets(it));
        let bytes = source["data"].as_str().or(source["blob"].as_str()).and_then(|encoded| {
            BASE64_STANDARD_NO_PAD.decode(encoded.replace(['\r', '\n'], "").trim_end_matches('=')).ok()
        });
        let text = match (kind, &bytes) {
            ("resource_link", _) => redact_member("name"),
            ("resource", Some(bytes)) => str::from_utf8(bytes).ok().map(|it| redactor.redact_all_secrets(it)),
            ("text" | "resource", _) if source["text"].is_string() => redact_member("text"),
            ("image" | "audio", Some(_)) => None,
            ("image" | "audio", None) => Some("The data is not valid base64.".into()),
            _ => Some(RedactedJson::from_result(block.clone(), redactor).format_pretty()),
        };
        let image = bytes.as_ref().filter(|bytes| {
            is_raster_image(bytes) && !redactor.contains_secret(&String::from_utf8_lossy(bytes))
        });
        Self {
            kind: redactor.redact_excerpt(kind),
            text,
            uri: redact_member("uri"),
            mime_type: source["mimeType"].as_str().map(|it| redactor.redact_excerpt(it)),
            byte_count: bytes.as_ref().map(Vec::len),
            data: image.map(|bytes| BASE64_STANDARD.encode(bytes)),
        }
    }
}

/// Checks the signature, because the declared type could hide an SVG document.
fn is_raster_image(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0x89, b'P', b'N', b'G', ..]
            | [0xff, 0xd8, 0xff, ..]
            | [b'G', b'I', b'F', b'8', ..]
            | [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..]
    )
}
