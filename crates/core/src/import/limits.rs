//! Limits that bound the memory use of an import for any input.

use super::imported_server::ImportedServer;
use crate::jsonc::Document;
use crate::secrets::{SecretOverrides, redact, scan};

/// The maximum byte length of text that is parsed without counting its tokens first, or as a README.
pub const TEXT_LIMIT: usize = 1 << 20;
/// The maximum number of tokens in a syntax tree. Each uses a few hundred bytes.
pub const TOKEN_LIMIT: usize = 500_000;
/// The maximum total byte length of the tokens in a syntax tree, equal to the size limit of `mcp.json`.
pub const CONTENT_LIMIT: usize = crate::filesystem::CONFIG_LIMIT as usize;
pub const SERVER_LIMIT: usize = 20_000;
/// The maximum number of bytes that defaults, inputs and directories may add across all servers.
pub const TOTAL_EXPANSION_LIMIT: usize = 24 << 20;
pub const DEPTH_LIMIT: usize = 512;
/// The maximum total byte length of secrets. The masking automaton uses about 100 bytes per secret byte.
const SECRETS_LIMIT: usize = 1 << 20;

/// Returns whether the secrets in the values, keys and names of `servers` exceed [`SECRETS_LIMIT`].
pub fn exceeds_secrets_limit(servers: &[ImportedServer]) -> bool {
    let mut size = 0;
    for server in servers {
        let tables =
            server.entry.as_object().into_iter().flatten().filter_map(|(_, value)| value.as_object());
        let names = tables.flat_map(|table| table.keys()).chain([&server.name]);
        size +=
            names.flat_map(|name| redact::find_tokens_in_name(name)).map(|span| span.len()).sum::<usize>();
        let document = Document::parse(server.entry.to_string()).unwrap_or_default();
        let found = document
            .root()
            .map(|root| scan::find_plaintext(root, &SecretOverrides::default()))
            .unwrap_or_default();
        size += found
            .iter()
            .flat_map(|value| &value.matches)
            .map(|secret_match| secret_match.range.len())
            .sum::<usize>();
        if size > SECRETS_LIMIT {
            return true;
        }
    }
    false
}
