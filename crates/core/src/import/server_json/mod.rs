//! Imports a registry's `server.json`.

mod convert;
mod fields;
mod listing;
mod runner;

use serde_json::Value;

pub use self::convert::parse_listing;
pub use self::listing::{InstallOption, RegistryListing};
use super::ParsedImport;

/// Parses `value` as a `server.json`, using the first supported package or remote. Returns `None` if `value`
/// is not a `server.json`.
pub(super) fn parse_server_json(value: &Value) -> Option<ParsedImport> {
    let is_listing = |item: &&Value| {
        let server = item.get("server").unwrap_or(item);
        server["name"].is_string() && (server["packages"].is_array() || server["remotes"].is_array())
    };
    let items = value["servers"].as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let mut listings = items.iter().filter(is_listing).filter_map(parse_listing);
    let RegistryListing { install_options, notes, deprecated, .. } = listings.next()?;
    let mut parsed = ParsedImport { notes, ..ParsedImport::new("registry server.json") };
    if let [first, _, ..] = &install_options[..] {
        parsed.add_note(format_args!(
            "It can be run in {} ways. This is the first, {}.",
            install_options.len(),
            first.kind
        ));
    }
    if deprecated {
        parsed.notes.push("The registry marks it as deprecated.".into());
    }
    if listings.next().is_some() {
        parsed.notes.push("This is a page of search results, and only its first server was imported.".into());
    }
    parsed.servers.extend(install_options.into_iter().next().map(|install_option| install_option.server));
    parsed.expansion_size = parsed.servers.iter().map(|server| server.expansion_size).sum();
    Some(parsed)
}
