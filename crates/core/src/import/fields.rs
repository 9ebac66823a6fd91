//! Reads and writes the fields of a Cursor entry.

use serde_json::{Map, Value};

use crate::cursor::ServerField;

pub type EntryFields = Map<String, Value>;

/// Returns `command` followed by `args`.
pub fn get_command_words(entry: &EntryFields) -> Vec<String> {
    let args = entry.get(ServerField::Args.as_str()).and_then(Value::as_array).into_iter().flatten();
    entry
        .get(ServerField::Command.as_str())
        .into_iter()
        .chain(args)
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect()
}

/// Sets `command` and `args` from `words`, which must not be empty.
pub fn set_command_words(entry: &mut EntryFields, mut words: Vec<String>) {
    entry.insert(ServerField::Command.into(), words.remove(0).into());
    if !words.is_empty() || entry.contains_key(ServerField::Args.as_str()) {
        entry.insert(ServerField::Args.into(), words.into());
    }
}

/// Creates the `command` and `args` fields from `words`.
pub fn create_command_fields(mut words: Vec<String>) -> EntryFields {
    let args = words.split_off(words.len().min(1));
    let mut fields: Map<_, _> =
        words.into_iter().map(|program| (ServerField::Command.into(), program.into())).collect();
    if !args.is_empty() {
        fields.insert(ServerField::Args.into(), args.into());
    }
    fields
}

/// Calls `visit` with the field name, the nested key (empty if none) and the value of every string in `entry`.
pub fn for_each_string(entry: &mut EntryFields, mut visit: impl FnMut(&str, &str, &mut String)) {
    for (field, value) in entry.iter_mut().filter(|(field, _)| field.as_str() != ServerField::Type) {
        let values: Vec<(&str, &mut Value)> = match value {
            Value::Array(items) => items.iter_mut().map(|item| ("", item)).collect(),
            Value::Object(pairs) => pairs.iter_mut().map(|(key, value)| (key.as_str(), value)).collect(),
            single => vec![("", single)],
        };
        for (key, value) in values {
            // Only `auth.scopes` is an array at this depth.
            let texts = match value {
                Value::Array(items) => items.as_mut_slice(),
                single => std::slice::from_mut(single),
            };
            for text in texts {
                if let Value::String(text) = text {
                    visit(field, key, text);
                }
            }
        }
    }
}
