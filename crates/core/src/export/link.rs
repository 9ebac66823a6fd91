//! Formats install links and the equivalent JSON snippet.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

use crate::cursor;

const INSTALL_LINK_BASE: &str = "cursor://anysphere.cursor-deeplink/mcp/install";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Formats Cursor's install link for `entry`. The caller must remove secrets from `entry` first.
pub fn format_install_link(name: &str, entry: &Value) -> String {
    let config = STANDARD.encode(entry.to_string());
    format!(
        "{INSTALL_LINK_BASE}?name={}&config={}",
        utf8_percent_encode(name, RESERVED),
        utf8_percent_encode(&config, RESERVED)
    )
}

/// Formats an `mcp.json` that contains only `entries`. The caller must remove secrets from them first.
pub fn format_snippet<'a>(entries: impl IntoIterator<Item = (&'a str, &'a Value)>) -> String {
    let servers: Map<_, _> = entries.into_iter().map(|(name, entry)| (name.into(), entry.clone())).collect();
    format!("{:#}", json!({ cursor::SERVERS: servers }))
}
