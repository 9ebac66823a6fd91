//! Searches the official MCP registry, or any registry that implements its OpenAPI specification.

mod base_url;
mod error;
mod search;
#[cfg(test)]
mod tests;

pub use self::base_url::{
    OFFICIAL_URL, RegistryBaseUrl, URL_VARIABLE, load_base_url, set_base_url, validate_base_url,
};
pub use self::error::RegistryError;
pub use self::search::{SearchPage, find_server, search_servers};
