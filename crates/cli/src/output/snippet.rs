//! Renders one finding in the layout of a compiler's diagnostic.

use anstyle::{AnsiColor, Style};
use mcpdesk_core::Redacted;
use mcpdesk_core::ops::lint::{RuleId, Severity};

use super::styled_text::{BOLD, GREEN, PLAIN, RED, StyledText, YELLOW, get_display_width};

const GUTTER: Style = AnsiColor::BrightBlue.on_default().bold();

pub struct FindingSnippet<'a> {
    pub severity: Severity,
    pub rule: RuleId,
    pub message: Redacted,
    pub path: &'a Redacted,
    pub line: usize,
    pub column: usize,
    /// The source text before, inside and after the underline.
    pub excerpt_parts: [Redacted; 3],
    pub fix: Option<Redacted>,
}

impl From<FindingSnippet<'_>> for StyledText {
    fn from(snippet: FindingSnippet) -> Self {
        let FindingSnippet { severity, rule, message, path, line, column, excerpt_parts, fix } = snippet;
        let (label, color) = match severity {
            Severity::Error => ("error[", RED.bold()),
            Severity::Warning => ("warning[", YELLOW.bold()),
            Severity::Hint => ("hint[", GREEN.bold()),
        };
        let line = Redacted::from_number(line);
        let indent = line.len();
        let mut text = Self::new();
        text.push(color, Redacted::from(label) + rule.as_str() + "]");
        text.push_line(BOLD, Redacted::from(": ") + message);
        text.push_repeated(PLAIN, ' ', indent).push_label(GUTTER, "-->");
        text.push_line(PLAIN, path.clone() + ":" + &line + ":" + Redacted::from_number(column));
        if excerpt_parts.iter().any(|part| !part.is_empty()) {
            let [before, inside, after] = excerpt_parts;
            let (underline_start, underline_width) = (get_display_width(&before), get_display_width(&inside));
            text.push_repeated(PLAIN, ' ', indent).push_line(GUTTER, " |");
            text.push_label(GUTTER, line + " |").push_line(PLAIN, before + inside + after);
            text.push_repeated(PLAIN, ' ', indent).push_label(GUTTER, " |");
            text.push_repeated(PLAIN, ' ', underline_start);
            text.push_repeated(color, '^', underline_width.max(1)).end_line();
        }
        if let Some(fix) = fix {
            text.push_repeated(PLAIN, ' ', indent).push_line(GUTTER, " |");
            text.push_repeated(PLAIN, ' ', indent).push_label(GUTTER, " =");
            text.push(BOLD, "fix").push(PLAIN, ": ").push_line(PLAIN, fix);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aligns_underline_after_wide_and_escaped_characters() {
        let text = StyledText::from(FindingSnippet {
            severity: Severity::Warning,
            rule: RuleId::Tilde,
            message: "Message.".into(),
            path: &"mcp.json".into(),
            line: 12,
            column: 4,
            excerpt_parts: ["日本\u{1b}", "語", ","].map(Redacted::from),
            fix: Some("Title".into()),
        });
        let expected_lines = [
            "warning[tilde]: Message.",
            "  --> mcp.json:12:4",
            "   |",
            "12 | 日本\\u001b語,",
            "   |           ^^",
            "   |",
            "   = fix: Title\n",
        ];
        assert_eq!(anstream::adapter::strip_str(text.as_str()).to_string(), expected_lines.join("\n"));
    }
}
