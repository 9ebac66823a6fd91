//! The `x-mcp-header` annotations of revision 2026-07-28. An HTTP client must drop a tool with an invalid
//! annotation. A stdio client need not, so the relay drops such tools.

use reqwest::header::HeaderName;
use rmcp::transport::common::http_header::HEADER_MCP_PARAM_PREFIX;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::mcp::message::{LazyJson, RpcMessage};
use crate::text::get_subslice_range;

const KEYWORD: &str = "x-mcp-header";
/// JSON Schema keywords whose value is a subschema or a list of them.
#[rustfmt::skip]
const SUBSCHEMA_KEYWORDS: [&str; 16] = [
    "additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "contentSchema", "else", "if", "items",
    "not", "oneOf", "prefixItems", "propertyNames", "then", "unevaluatedItems", "unevaluatedProperties",
];
/// Keywords other than `properties` whose value maps names to subschemas.
const SUBSCHEMA_MAP_KEYWORDS: [&str; 4] = ["$defs", "definitions", "dependentSchemas", "patternProperties"];

pub struct HeaderAnnotation {
    pub header: HeaderName,
    /// The property path of the parameter.
    pub path: Vec<String>,
}

/// A tool's annotations, or the validation error.
pub type AnnotationResult = Result<Vec<HeaderAnnotation>, &'static str>;

pub fn parse_annotations(tool: &LazyJson) -> AnnotationResult {
    let mut annotations = Vec::new();
    if tool.as_str().contains(KEYWORD) {
        visit_schema(
            &tool.get("inputSchema").deserialize_as().unwrap_or_default(),
            Some(&[]),
            &mut annotations,
        )?;
    }
    Ok(annotations)
}

/// Collects the annotations of `schema`. `path` is `None` inside any keyword other than `properties`.
fn visit_schema(
    schema: &Value,
    path: Option<&[String]>,
    annotations: &mut Vec<HeaderAnnotation>,
) -> Result<(), &'static str> {
    if let Some(name) = schema.get(KEYWORD) {
        let path = path
            .filter(|it| !it.is_empty())
            .ok_or("x-mcp-header is not on a parameter nested only under `properties`")?;
        let header = (name.as_str().filter(|it| !it.is_empty()))
            .and_then(|name| HeaderName::try_from(format!("{HEADER_MCP_PARAM_PREFIX}{name}")).ok())
            .ok_or("x-mcp-header is not a valid header name")?;
        if !matches!(schema["type"].as_str(), Some("string" | "integer" | "boolean")) {
            return Err("x-mcp-header is on a parameter whose type is not string, integer or boolean");
        }
        if annotations.iter().any(|it| it.header == header) {
            return Err("two parameters have the same x-mcp-header");
        }
        annotations.push(HeaderAnnotation { header, path: path.to_vec() });
    }
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        if keyword == "properties" || SUBSCHEMA_MAP_KEYWORDS.contains(&keyword.as_str()) {
            for (name, subschema) in value.as_object().into_iter().flatten() {
                let path = path
                    .filter(|_| keyword == "properties")
                    .map(|it| [it, std::slice::from_ref(name)].concat());
                visit_schema(subschema, path.as_deref(), annotations)?;
            }
        } else if SUBSCHEMA_KEYWORDS.contains(&keyword.as_str()) {
            for subschema in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                visit_schema(subschema, None, annotations)?;
            }
        }
    }
    Ok(())
}

/// Removes invalid tools from the text of a `tools/list` reply, and returns their names and validation
/// errors. The text of the other tools is unchanged.
pub fn remove_invalid_tools(reply: &mut RpcMessage) -> Vec<(String, &'static str)> {
    #[derive(Deserialize)]
    struct ToolListReply<'a> {
        #[serde(borrow)]
        result: ToolListPage<'a>,
    }
    #[derive(Deserialize)]
    struct ToolListPage<'a> {
        #[serde(borrow)]
        tools: &'a RawValue,
    }
    let Ok(ToolListReply { result: ToolListPage { tools } }) = serde_json::from_str(&reply.text) else {
        return Vec::new();
    };
    let range = get_subslice_range(&reply.text, tools.get());
    let tools: Vec<LazyJson> = serde_json::from_str(tools.get()).unwrap_or_default();
    let (mut valid, mut removed) = (Vec::new(), Vec::new());
    for tool in tools.iter().filter(|tool| tool.is_present()) {
        match parse_annotations(tool) {
            Ok(_) => valid.push(tool.as_str()),
            Err(reason) => removed.push((tool.get_string("name").unwrap_or_default(), reason)),
        }
    }
    if !removed.is_empty() {
        reply.text.replace_range(range, &format!("[{}]", valid.join(",")));
    }
    removed
}
