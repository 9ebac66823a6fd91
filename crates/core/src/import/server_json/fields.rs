//! Reads the fields of a `server.json` in any schema version.

use serde_json::Value;

/// Returns the field `key` of `object`, falling back to snake case, which early schema versions used.
pub fn get_field<'a>(object: &'a Value, key: &str) -> &'a Value {
    object.get(key).unwrap_or_else(|| {
        let mut snake = String::new();
        for c in key.chars() {
            snake.extend(c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]));
        }
        &object[snake]
    })
}

pub fn get_string<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    get_field(object, key).as_str().filter(|text| !text.is_empty())
}

pub fn iter_array<'a>(object: &'a Value, key: &str) -> std::slice::Iter<'a, Value> {
    get_field(object, key).as_array().map_or(&[][..], Vec::as_slice).iter()
}
