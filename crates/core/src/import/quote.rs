use crate::Redacted;

/// Formats `name` for a message: quoted, truncated to 80 characters, with control characters escaped.
pub fn quote_name(name: &str) -> Redacted {
    Redacted::from_name(name).truncate_chars(80).reformat(|name| format!("{name:?}").into())
}
