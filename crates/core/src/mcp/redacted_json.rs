//! JSON from a server, redacted value by value so that it stays valid.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::output_redactor::OutputRedactor;
use crate::Redacted;
use crate::detection::ValueContext;
use crate::secrets::SecretOverrides;

/// The suffixes of keys whose hexadecimal values and UUIDs are the arguments of the next call, and not secrets.
const IDENTIFIER_KEY_SUFFIXES: [&str; 6] = ["id", "ids", "sha", "hash", "digest", "commit"];

/// JSON whose keys and values are redacted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct RedactedJson(#[ts(type = "unknown")] Value);

impl RedactedJson {
    /// Masks only known secrets, so that the descriptions and choices of a schema stay usable.
    pub(crate) fn from_schema(schema: Value, redactor: &OutputRedactor) -> Self {
        Self(redact_value(schema, "", &|text, _| redactor.redact_known_secrets(text)))
    }

    /// Masks known and detected secrets.
    pub(crate) fn from_result(result: Value, redactor: &OutputRedactor) -> Self {
        let overrides = SecretOverrides::default();
        Self(redact_value(result, "", &|text, key| {
            let redacted = match is_identifier(text, key) {
                true => redactor.redact_known_secrets(text),
                false => redactor.redact_all_secrets(text),
            };
            match key {
                "" => redacted,
                _ => Redacted::from_value(&redacted, ValueContext::Named(key), &overrides),
            }
        }))
    }

    pub fn format_pretty(&self) -> Redacted {
        Redacted::from_spans(&format!("{:#}", self.0), [])
    }

    /// Formats a schema or annotations so that equivalent values have equal text. `null` and `{}` are empty.
    pub fn format_canonical(&self) -> Redacted {
        if self.0.is_null() || self.0.as_object().is_some_and(Map::is_empty) {
            return Redacted::default();
        }
        let mut value = self.0.clone();
        sort_unordered_values(&mut value, "");
        Self(value).format_pretty()
    }
}

impl<'de> Deserialize<'de> for RedactedJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        Ok(Self(redact_value(value, "", &|text, _| Redacted::from_message(text))))
    }
}

/// Sorts object keys, and the arrays that JSON Schema treats as sets. `value` is the value of `key`.
fn sort_unordered_values(value: &mut Value, key: &str) {
    match value {
        Value::Object(members) => {
            members.sort_keys();
            members.iter_mut().for_each(|(key, member)| sort_unordered_values(member, key));
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| sort_unordered_values(item, ""));
            if matches!(key, "required" | "enum" | "type") {
                items.sort_by_cached_key(Value::to_string);
            }
        }
        _ => {}
    }
}

fn is_identifier(text: &str, key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    IDENTIFIER_KEY_SUFFIXES.iter().any(|suffix| key.ends_with(suffix))
        && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// `redact` receives a text, and the key whose value it is.
fn redact_value(value: Value, key: &str, redact: &dyn Fn(&str, &str) -> Redacted) -> Value {
    match value {
        Value::String(text) => redact(&text, key).into_string().into(),
        Value::Number(number) => match redact(&number.to_string(), key) {
            redacted if redacted == number.to_string() => number.into(),
            redacted => redacted.into_string().into(),
        },
        Value::Array(items) => items.into_iter().map(|item| redact_value(item, key, redact)).collect(),
        Value::Object(members) => {
            let mut redacted_members = Map::new();
            for (index, (key, value)) in members.into_iter().enumerate() {
                let mut redacted_key = redact(&key, "").into_string();
                // Distinct keys can be equal after masking.
                if redacted_members.contains_key(&redacted_key) {
                    redacted_key += &format!(" ({})", index + 1);
                }
                redacted_members.insert(redacted_key, redact_value(value, &key, redact));
            }
            redacted_members.into()
        }
        Value::Null | Value::Bool(_) => value,
    }
}
