//! The HTTP headers that duplicate request fields in revision 2026-07-28. A stdio client does not send them.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use rmcp::transport::common::http_header::{
    BASE64_HEADER_PREFIX, BASE64_HEADER_SUFFIX, HEADER_MCP_METHOD, HEADER_MCP_NAME,
    HEADER_MCP_PROTOCOL_VERSION,
};
use serde_json::Value;

use super::header_annotations::{AnnotationResult, HeaderAnnotation, parse_annotations};
use crate::mcp::message::{LazyJson, RpcMessage};

/// The header annotations of each tool, by tool name.
#[derive(Default)]
pub struct ToolHeaderCache(HashMap<String, AnnotationResult>);

impl ToolHeaderCache {
    pub fn build_headers(&self, message: &RpcMessage) -> HeaderMap {
        let mut headers = HeaderMap::new();
        let Some(revision) = get_protocol_revision(message) else { return headers };
        let mut add = |name: &str, value: &str| {
            if let (Ok(name), Ok(value)) =
                (HeaderName::try_from(name), HeaderValue::try_from(encode_header_value(value)))
            {
                let _ = headers.try_insert(name, value);
            }
        };
        add(HEADER_MCP_PROTOCOL_VERSION, &revision);
        add(HEADER_MCP_METHOD, message.method());
        let name = match message.method() {
            "tools/call" | "prompts/get" => message.params.get_string("name"),
            "resources/read" => message.params.get_string("uri"),
            method if method.starts_with("tasks/") => message.params.get_string("taskId"),
            _ => None,
        };
        let Some(name) = name else { return headers };
        add(HEADER_MCP_NAME, &name);
        for HeaderAnnotation { header, path } in
            self.0.get(&name).filter(|_| message.method() == "tools/call").into_iter().flatten().flatten()
        {
            match path
                .iter()
                .fold(message.params.get("arguments"), |parent, key| parent.get(key))
                .deserialize_as()
            {
                Some(Value::String(text)) => add(header.as_str(), &text),
                Some(value @ (Value::Number(_) | Value::Bool(_))) => add(header.as_str(), &value.to_string()),
                _ => {}
            }
        }
        headers
    }

    /// Caches the annotations of the tools in `page`, a `tools/list` response.
    pub fn cache_annotations(&mut self, page: &RpcMessage) {
        for tool in page.result.get("tools").deserialize_as::<Vec<LazyJson>>().unwrap_or_default() {
            self.0.insert(tool.get_string("name").unwrap_or_default(), parse_annotations(&tool));
        }
    }

    /// Returns the validation error if `request` calls a tool with an invalid annotation.
    pub fn find_annotation_error(&self, request: &RpcMessage) -> Option<&'static str> {
        if request.method() != "tools/call"
            || self.0.values().all(Result::is_ok)
            || !has_protocol_metadata(request)
        {
            return None;
        }
        self.0.get(&request.params.get_string("name")?)?.as_ref().err().copied()
    }
}

pub fn has_protocol_metadata(message: &RpcMessage) -> bool {
    get_protocol_revision(message).is_some()
}

/// Returns the revision in `_meta`, which messages include since revision 2026-07-28.
fn get_protocol_revision(message: &RpcMessage) -> Option<String> {
    message.params.get("_meta").get_string("io.modelcontextprotocol/protocolVersion")
}

fn encode_header_value(value: &str) -> String {
    let is_header_safe = value.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && value.trim() == value
        && !(value.starts_with(BASE64_HEADER_PREFIX) && value.ends_with(BASE64_HEADER_SUFFIX));
    if is_header_safe {
        return value.to_owned();
    }
    format!("{BASE64_HEADER_PREFIX}{}{BASE64_HEADER_SUFFIX}", BASE64_STANDARD.encode(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodes_specification_examples() {
        assert_eq!(encode_header_value("us-west1"), "us-west1");
        assert_eq!(encode_header_value("Hello, 世界"), "=?base64?SGVsbG8sIOS4lueVjA==?=");
        assert_eq!(encode_header_value(" padded "), "=?base64?IHBhZGRlZCA=?=");
        assert_eq!(encode_header_value("line1\nline2"), "=?base64?bGluZTEKbGluZTI=?=");
        assert_eq!(encode_header_value("=?base64?literal?="), "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?=");
    }
}
