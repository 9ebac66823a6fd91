use serde_json::{Value, json};

use super::*;
use crate::probe::ServerTool;

fn create_tool(name: &str, description: &str, input_schema: Value, annotations: Value) -> ServerTool {
    let tool = json!({
        "name": name, "description": description, "parameters": [], "inputSchema": input_schema,
        "annotations": annotations, "outputSchema": null,
        "readOnly": false, "destructive": false, "tooLong": false, "estimatedTokens": 1,
    });
    serde_json::from_value(tool).unwrap()
}

#[test]
fn order_of_tools_keys_and_sets_is_no_change() {
    let old = [
        create_tool("a", "", json!({"type": "object", "required": ["x", "y"]}), Value::Null),
        create_tool("b", "first", json!({}), Value::Null),
        create_tool("b", "second", json!({}), Value::Null),
    ];
    let reordered = create_tool("a", "", json!({"required": ["y", "x"], "type": "object"}), json!({}));
    let comparison = compare_tool_lists(&old, &[old[2].clone(), old[1].clone(), reordered]);
    assert_eq!(comparison, ToolComparison { tools: Vec::new(), unchanged_count: 3 });
}

#[test]
fn reports_each_changed_part_and_marks_invisible_characters() {
    let old = [
        create_tool("read", "Reads a file.", json!({"default": [1, 2]}), json!({"readOnlyHint": true})),
        create_tool("old", "", json!({}), Value::Null),
    ];
    let new = [
        create_tool("read", "Reads any file.\u{e0041}", json!({"default": [2, 1]}), Value::Null),
        create_tool("new", "", json!({}), Value::Null),
    ];
    let comparison = compare_tool_lists(&old, &new);
    let kinds: Vec<_> = comparison.tools.iter().map(|tool| (tool.name.as_str(), tool.kind)).collect();
    assert_eq!(
        kinds,
        [("new", ToolChangeKind::Added), ("old", ToolChangeKind::Removed), ("read", ToolChangeKind::Changed)]
    );
    let parts = &comparison.tools[2].parts;
    assert_eq!(
        Vec::from_iter(parts.iter().map(|diff| diff.part)),
        [ToolPart::Description, ToolPart::InputSchema, ToolPart::Annotations]
    );
    let marked_spans = parts[0].hunks[0].iter().flat_map(|line| &line.spans).filter(|span| span.marked);
    assert_eq!(Vec::from_iter(marked_spans.map(|span| span.text.as_str())), ["a", "any", "\\u{e0041}"]);
}
