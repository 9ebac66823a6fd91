//! Names the findings that a project's policy ignores, so that a cloned policy cannot hide them.

use std::collections::BTreeSet;

use mcpdesk_core::Redacted;
use mcpdesk_core::ops::lint::{FileReport, LocatedFinding, Severity};
use mcpdesk_core::text::format_count;

use super::styled_text::{BOLD, DIM, PLAIN, StyledText};

/// Lists each ignored error and warning, and the rules of the ignored hints. `path` is the displayed path of
/// the config file.
pub fn format_suppressed_findings(report: &FileReport, path: &Redacted) -> StyledText {
    let mut text = StyledText::new();
    let count = Redacted::from_message(format_count(report.suppressed_count, "finding", "findings"));
    text.push_line(BOLD, Redacted::from("The policy of ") + path.clone() + " ignores " + count + ":");
    let mut hint_rules = BTreeSet::new();
    for LocatedFinding { finding, line, .. } in &report.suppressed {
        let severity = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Hint => {
                hint_rules.insert(finding.rule.as_str());
                continue;
            }
        };
        let server = report.find_server_id(finding).map_or_default(|id| format!("{}, ", id.name));
        text.push(
            DIM,
            Redacted::from_message(format!("  {severity}[{}] {server}line {line}: ", finding.rule)),
        );
        text.push_line(PLAIN, finding.message.clone());
    }
    if !hint_rules.is_empty() {
        text.push_line(
            DIM,
            Redacted::from_message(format!("  hints of {}", Vec::from_iter(hint_rules).join(", "))),
        );
    }
    let omitted_count = report.suppressed_count - report.suppressed.len();
    if omitted_count > 0 {
        text.push_line(DIM, Redacted::from_message(format!("  and {omitted_count} more of the same rules")));
    }
    text
}
