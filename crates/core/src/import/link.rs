//! Parses install links.

use base64::Engine;
use base64::alphabet::STANDARD as ALPHABET;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{ParsedImport, entry, locate_servers, parse};

/// The path suffixes that precede the query in Cursor and VS Code links, for any scheme, host or locale.
const LINK_PATH_SUFFIXES: [&str; 3] = ["/install-mcp?", "mcp/install?", "mcp%2Finstall%3F"];
const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &ALPHABET,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// Returns whether `text` is an install link or a URL rather than a path.
pub fn is_link(text: &str) -> bool {
    text.contains("://") || LINK_PATH_SUFFIXES.iter().any(|suffix| text.contains(suffix))
}

/// Parses each install link in `line` (plain text, Markdown or HTML). The returned boolean is true for Cursor
/// links.
pub(super) fn find_install_links(line: &str) -> impl Iterator<Item = (ParsedImport, bool)> {
    let line = if line.contains("install") { line } else { "" };
    let words =
        line.split(|c: char| c.is_whitespace() || "<>`".contains(c)).flat_map(|word| word.split("]("));
    words.filter_map(|word| {
        let (address, query) = LINK_PATH_SUFFIXES.iter().find_map(|suffix| word.split_once(suffix))?;
        // A VS Code redirect URL contains the complete link, percent-encoded a second time.
        let is_wrapped = word[address.len()..].starts_with(LINK_PATH_SUFFIXES[2]);
        let query = trim_trailing_markup(query);
        let query = if is_wrapped {
            decode_percent_encoding(query)
        } else {
            query.replace("&amp;", "&").replace("\\&", "&")
        };
        let found = parse_link_query(&query)
            .map(|value| locate_servers::extract_servers(&value, None))
            .unwrap_or_else(|| ParsedImport {
                notes: vec![
                    "An install link was skipped: its configuration is missing, truncated or malformed."
                        .into(),
                ],
                ..ParsedImport::new("")
            });
        Some((ParsedImport { source: "install link".into(), ..found }, address.contains("cursor")))
    })
}

/// Removes trailing markup from `query`. `encodeURIComponent` does not escape parentheses, so only an
/// unmatched `)` ends a Markdown link.
fn trim_trailing_markup(query: &str) -> &str {
    let mut depth = 0;
    let is_raw_json = query.contains('{');
    let end = query.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0 || (c == '"' && !is_raw_json)
    });
    query[..end.unwrap_or(query.len())].trim_end_matches(['.', ',', ';', '\''])
}

/// Decodes `query` to a value with the structure of a config file or an entry.
fn parse_link_query(query: &str) -> Option<Value> {
    if let Some(link_object) = decode_json_object(query) {
        return Some(link_object);
    }
    let parameter = |key: &str| query.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
    let mut config = decode_json_object(parameter("config")?)?;
    if !entry::is_server_entry(&config) {
        return Some(config);
    }
    if let Some(name) = parameter("name").filter(|name| !name.is_empty()) {
        config["name"] = decode_percent_encoding(&name.replace('+', " ")).into();
    }
    if let Some(inputs) =
        parameter("inputs").and_then(|inputs| parse::parse_json(&decode_percent_encoding(inputs)).ok())
    {
        config["inputs"] = inputs;
    }
    Some(config)
}

/// Decodes a JSON object that is percent-encoded, base64-encoded (either alphabet), or both.
fn decode_json_object(encoded: &str) -> Option<Value> {
    let parsed = |text: &str| parse::parse_json(text).ok().filter(Value::is_object);
    let text = decode_percent_encoding(encoded);
    parsed(&text).or_else(|| {
        let base64 = decode_percent_encoding(&text).replace(['-', ' '], "+").replace('_', "/");
        let text = String::from_utf8(LENIENT_BASE64.decode(base64.trim_end_matches('=')).ok()?).ok()?;
        parsed(&text).or_else(|| parsed(&decode_percent_encoding(&text)))
    })
}

fn decode_percent_encoding(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
