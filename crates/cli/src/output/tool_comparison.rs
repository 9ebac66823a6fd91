//! Formats the comparison of two tool lists.

use mcpdesk_core::Redacted;
use mcpdesk_core::ops::DiffLineKind;
use mcpdesk_core::ops::tools::{ToolChangeKind, ToolComparison, ToolPart};

use super::styled_text::{BOLD, DIM, GREEN, PLAIN, RED, StyledText, YELLOW};

/// Formats a summary line, and then each tool that differs with its diffs.
pub fn format_tool_comparison(comparison: &ToolComparison) -> StyledText {
    let mut text = StyledText::new();
    text.push_line(PLAIN, format_comparison_summary(comparison));
    for tool in &comparison.tools {
        let style = match tool.kind {
            ToolChangeKind::Added => GREEN,
            ToolChangeKind::Removed => RED,
            ToolChangeKind::Changed => YELLOW,
        };
        text.push_label(style, get_kind_label(tool.kind)).push_line(BOLD, &tool.name);
        for diff in &tool.parts {
            text.push(PLAIN, "  ").push_line(DIM, get_part_label(diff.part));
            for (index, hunk) in diff.hunks.iter().enumerate() {
                if index > 0 {
                    text.push_line(DIM, "    …");
                }
                for line in hunk {
                    let (sign, style) = match line.kind {
                        DiffLineKind::Same => ("    ", PLAIN),
                        DiffLineKind::Removed => ("  - ", RED),
                        DiffLineKind::Added => ("  + ", GREEN),
                    };
                    text.push(style, sign);
                    for span in &line.spans {
                        text.push(if span.marked { style.invert() } else { style }, &span.text);
                    }
                    text.end_line();
                }
            }
        }
    }
    text
}

/// Formats the counts, such as "Tools: 1 added, 2 changed, 5 unchanged."
pub fn format_comparison_summary(comparison: &ToolComparison) -> Redacted {
    if comparison.is_empty() {
        return "No tool changed.".into();
    }
    let counts = [ToolChangeKind::Added, ToolChangeKind::Removed, ToolChangeKind::Changed]
        .map(|kind| (comparison.count_tools(kind), get_kind_label(kind)));
    let counts = counts.into_iter().chain([(comparison.unchanged_count, "unchanged")]);
    let parts = counts.filter(|(count, _)| *count > 0);
    let parts = parts.map(|(count, label)| Redacted::from_number(count) + " " + label);
    Redacted::from("Tools: ") + Redacted::join(parts, ", ") + "."
}

fn get_kind_label(kind: ToolChangeKind) -> &'static str {
    match kind {
        ToolChangeKind::Added => "added",
        ToolChangeKind::Removed => "removed",
        ToolChangeKind::Changed => "changed",
    }
}

fn get_part_label(part: ToolPart) -> &'static str {
    match part {
        ToolPart::Description => "description",
        ToolPart::InputSchema => "input schema",
        ToolPart::OutputSchema => "output schema",
        ToolPart::Annotations => "annotations",
    }
}
