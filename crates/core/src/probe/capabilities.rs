//! Converts a server's tool, prompt and resource lists to report fields.

use serde_json::Value;

use super::parameters::flatten_parameters;
use super::tool_warnings::ToolWarnings;
use super::{ProbeReport, ServerPrompt, ServerResource, ServerTool, ToolParameter};
use crate::Redacted;
use crate::cursor::TOOL_NAME_LIMIT;
use crate::mcp::RedactedJson;
use crate::mcp::client::ServerResponses;
use crate::mcp::message::LazyJson;
use crate::mcp::output_redactor::OutputRedactor;
use crate::text::format_count;

/// An approximate ratio of bytes to tokens. Exact token counts depend on the model's tokenizer.
const BYTES_PER_TOKEN: usize = 4;

/// What a tool's annotations state explicitly.
pub struct ToolHints {
    pub is_read_only: bool,
    pub is_destructive: bool,
}

impl ToolHints {
    /// `destructiveHint` applies only to a tool that is not read-only.
    pub fn from_definition(definition: &LazyJson) -> Self {
        let annotations = definition.get("annotations");
        let is_set = |key| annotations.get(key).deserialize_as() == Some(true);
        let is_read_only = is_set("readOnlyHint");
        Self { is_read_only, is_destructive: !is_read_only && is_set("destructiveHint") }
    }
}

pub fn populate_report(
    report: &mut ProbeReport,
    server_name: &str,
    data: &ServerResponses,
    redactor: &OutputRedactor,
) {
    let text =
        |item: &LazyJson, key| redactor.redact_known_secrets(&item.get_string(key).unwrap_or_default());
    let mut tool_warnings = ToolWarnings::default();
    for item in &data.tools {
        let name = item.get_string("name").unwrap_or_default();
        let description = item.get_string("description").unwrap_or_default();
        let raw_schema = item.get("inputSchema");
        let schema: Option<Value> = raw_schema.deserialize_as();
        let schema_size =
            schema.as_ref().map_or(raw_schema.as_str().len(), |schema| schema.to_string().len());
        let (schema, hints) = (schema.unwrap_or_default(), ToolHints::from_definition(item));
        let too_long = server_name.encode_utf16().chain(name.encode_utf16()).count() >= TOOL_NAME_LIMIT;
        tool_warnings.add_tool(&name, too_long, &schema);
        let read_json =
            |key| RedactedJson::from_schema(item.get(key).deserialize_as().unwrap_or_default(), redactor);
        let tool = ServerTool {
            name: redactor.redact_known_secrets(&name),
            description: redactor.redact_known_secrets(&description),
            parameters: flatten_parameters(&schema, schema_size, redactor),
            input_schema: RedactedJson::from_schema(schema, redactor),
            output_schema: read_json("outputSchema"),
            annotations: read_json("annotations"),
            read_only: hints.is_read_only,
            destructive: hints.is_destructive,
            too_long,
            estimated_tokens: estimate_tokens(name.len() + description.len() + schema_size),
        };
        report.tools.push(tool);
    }
    report.prompts.extend(data.prompts.iter().map(|item| {
        let arguments: Vec<LazyJson> = item.get("arguments").deserialize_as().unwrap_or_default();
        let parameters = arguments.iter().map(|argument| ToolParameter {
            name: text(argument, "name"),
            kind: "string".into(),
            required: argument.get("required").deserialize_as().unwrap_or(false),
            description: text(argument, "description"),
        });
        ServerPrompt {
            name: text(item, "name"),
            description: text(item, "description"),
            parameters: parameters.collect(),
        }
    }));
    report.resources.extend(data.resources.iter().map(|item| ServerResource {
        name: text(item, "name"),
        uri: redactor.redact_all_secrets(&item.get_string("uri").unwrap_or_default()),
        description: text(item, "description"),
    }));

    let instructions = data.handshake.as_ref().map_or(0, |handshake| handshake.instructions.len());
    report.estimated_tokens =
        estimate_tokens(instructions) + report.tools.iter().map(|tool| tool.estimated_tokens).sum::<u64>();
    report.message = Redacted::from_message(format_args!(
        "Connected: {}, {}, {}.",
        format_count(report.tools.len(), "tool", "tools"),
        format_count(report.prompts.len(), "prompt", "prompts"),
        format_count(report.resources.len(), "resource", "resources")
    ));

    report.warnings.extend(tool_warnings.format_warnings(redactor));
    if data.first_page_tool_count < data.tools.len() {
        report.warnings.push(Redacted::from_message(format_args!(
            "Cursor loads only the first page of a tool list (reported). That page has {} of {} tools. If tools \
             are missing in Cursor, raise the server's page size, or report this to its maintainer.",
            data.first_page_tool_count,
            data.tools.len()
        )));
    }
    if report.tools.is_empty() {
        report.warnings.push(
            "The server offers no tools. If it should, check the arguments, keys and permissions that enable them.".into(),
        );
    }
}

fn estimate_tokens(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN) as u64
}
