//! The output of `check --format github`: workflow commands that GitHub Actions shows as annotations.
//!
//! All text from a file or a path is the escaped argument of a command, so it cannot start another command.

use std::borrow::Cow;

use mcpdesk_core::Redacted;
use mcpdesk_core::ops::annotations::Annotation;
use mcpdesk_core::ops::lint::Severity;

use super::findings::format_annotation_message;
use super::styled_text::{PLAIN, StyledText};

/// `notes` describes what the check left out.
pub fn format_github_annotations(annotations: &[Annotation], notes: &[Redacted]) -> StyledText {
    let mut text = StyledText::new();
    for annotation in annotations {
        let Annotation { finding, path, start, end, is_suppressed, .. } = annotation;
        let command = match finding.severity {
            _ if *is_suppressed => "::notice",
            Severity::Error => "::error",
            Severity::Warning => "::warning",
            Severity::Hint => "::notice",
        };
        let mut line = Redacted::from(command) + " file=" + path.clone().reformat(escape_property);
        let positions =
            [(",line=", start.0), (",endLine=", end.0), (",col=", start.1), (",endColumn=", end.1)];
        // GitHub accepts columns only within one line.
        for (key, number) in positions.into_iter().take(if start.0 == end.0 { 4 } else { 2 }) {
            line = line + key + Redacted::from_number(number);
        }
        let message = format_annotation_message(annotation).reformat(escape_data);
        text.push_line(PLAIN, line + ",title=mcpdesk " + finding.rule.as_str() + "::" + message);
    }
    for note in notes {
        text.push_line(
            PLAIN,
            Redacted::from("::warning title=mcpdesk::") + note.clone().reformat(escape_data),
        );
    }
    text
}

fn escape_data(text: &str) -> Cow<'_, str> {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").into()
}

fn escape_property(text: &str) -> Cow<'_, str> {
    escape_data(text).replace(':', "%3A").replace(',', "%2C").into()
}
