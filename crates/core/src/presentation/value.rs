use serde_json::Value;

use crate::Redacted;
use crate::secrets::find_references;

/// Formats `value` without quotes if it is a string, and as JSON otherwise.
pub fn format_value(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

pub(super) fn quote_argument(word: String) -> String {
    if word.is_empty() || word.contains(' ') { format!("\"{word}\"") } else { word }
}

/// The plaintext secrets in `masked_text` must be masked already.
pub(super) fn mask_references(masked_text: &str) -> Redacted {
    Redacted::from_spans(masked_text, find_references(masked_text).map(|(span, _)| span))
}

/// Flattens `entry` into name and value pairs, with names such as `command`, `args` and `env.KEY`.
pub fn flatten_fields(entry: &Value) -> Vec<(String, String)> {
    let display_value = |value: &Value| match value.as_array() {
        Some(items) => items.iter().map(format_value).map(quote_argument).collect::<Vec<_>>().join(" "),
        None => format_value(value),
    };
    let rows = entry.as_object().into_iter().flatten().flat_map(|(field, value)| match value.as_object() {
        Some(table) => {
            table.iter().map(|(key, value)| (format!("{field}.{key}"), display_value(value))).collect()
        }
        None => vec![(field.clone(), display_value(value))],
    });
    rows.collect()
}
