//! Requests pages of servers from a registry.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;
use url::Url;

use super::base_url;
use super::error::RegistryError;
use crate::import::{self, ParsedImport, RegistryListing};
use crate::{Redacted, Result, http};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_RESPONSE_BYTES: usize = 16 << 20;
const MAX_REASON_LENGTH: usize = 200;
const PAGE_SIZE: &str = "30";
/// The maximum number of result pages that `find_server` scans for an exact name match.
const MAX_PAGE_COUNT: usize = 10;

#[derive(Clone)]
pub struct SearchPage {
    pub listings: Vec<RegistryListing>,
    /// The `cursor` argument of [`search_servers`] for the next page.
    pub next_cursor: Option<Redacted>,
}

/// Returns one page of the latest versions of servers whose names contain `text`. Blocks for at most 20 seconds.
pub fn search_servers(address: &str, text: &str, cursor: Option<&str>) -> Result<SearchPage> {
    search_servers_with_timeout(address, text, cursor, REQUEST_TIMEOUT)
}

/// Returns the server named exactly `name`, using the install option of `kind`, or the first if `kind` is `None`.
pub fn find_server(address: &str, name: &str, kind: Option<&str>) -> Result<ParsedImport> {
    let mut cursor = None;
    for _ in 0..MAX_PAGE_COUNT {
        let page = search_servers(address, name, cursor.as_deref())?;
        if let Some(listing) = page.listings.iter().find(|listing| listing.id == name) {
            return Ok(select_install_option(listing, kind)?);
        }
        cursor = page.next_cursor;
        if cursor.is_none() {
            break;
        }
    }
    Err(RegistryError::ServerNotFound { name: Redacted::from_name(name) }.into())
}

fn select_install_option(
    listing: &RegistryListing,
    kind: Option<&str>,
) -> Result<ParsedImport, RegistryError> {
    let available_kinds: Vec<_> = listing.install_options.iter().map(|option| option.kind).collect();
    let index = available_kinds.iter().position(|it| kind.is_none_or(|kind| kind.eq_ignore_ascii_case(it)));
    index.and_then(|index| listing.to_import(index)).ok_or_else(|| {
        let name = listing.name.clone();
        if available_kinds.is_empty() {
            RegistryError::NoSupportedOption { name, reasons: listing.notes.clone() }
        } else {
            RegistryError::KindNotFound { name, kind: kind.unwrap_or_default().into(), available_kinds }
        }
    })
}

pub(super) fn search_servers_with_timeout(
    address: &str,
    text: &str,
    cursor: Option<&str>,
    timeout: Duration,
) -> Result<SearchPage> {
    let url = build_search_url(address, text, cursor)?;
    let host = url.host_str().unwrap_or_default().to_owned();
    let (status, body) = http::block_on(fetch_response(url, &host, timeout))?;
    let response_json: Value = serde_json::from_slice(&body).unwrap_or_default();
    if !status.is_success() {
        // The OpenAPI specification defines `error`; the official registry returns RFC 9457's `detail`.
        let reason = response_json["error"].as_str().or(response_json["detail"].as_str());
        let reason = reason.map(|reason| {
            Redacted::from_message(Redacted::from_text(reason)).truncate_chars(MAX_REASON_LENGTH)
        });
        return Err(RegistryError::Status { host, status, reason }.into());
    }
    // Go encodes an empty slice as null.
    let servers = response_json.get("servers").filter(|servers| servers.is_array() || servers.is_null());
    let servers = servers.ok_or(RegistryError::MissingServers { host })?;
    let next = response_json["metadata"]["nextCursor"].as_str();
    Ok(SearchPage {
        listings: servers.as_array().into_iter().flatten().filter_map(import::parse_listing).collect(),
        next_cursor: next
            .filter(|next| !next.is_empty() && Some(*next) != cursor)
            .map(Redacted::from_pagination_cursor),
    })
}

fn build_search_url(address: &str, text: &str, cursor: Option<&str>) -> Result<Url> {
    let mut url = base_url::parse_base_url(address)?;
    let path = url.path().trim_end_matches('/');
    let root = ["/v0.1/servers", "/v0.1"].iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path);
    url.set_path(&format!("{root}/v0.1/servers"));
    // The registry matches a substring of the name, so spaces in the query are replaced with hyphens.
    let text = text.split_whitespace().collect::<Vec<_>>().join("-");
    url.query_pairs_mut()
        .extend_pairs([("search", text.as_str()), ("version", "latest"), ("limit", PAGE_SIZE)])
        .extend_pairs(cursor.map(|cursor| ("cursor", cursor)));
    Ok(url)
}

async fn fetch_response(url: Url, host: &str, timeout: Duration) -> Result<(StatusCode, Vec<u8>)> {
    let create_request_error = |cause: reqwest::Error| {
        let host = host.to_owned();
        if cause.is_timeout() {
            RegistryError::Timeout { host, timeout }
        } else {
            RegistryError::ConnectionFailed { host, cause: cause.without_url() }
        }
    };
    let client = http::create_client_builder(&url)?.timeout(timeout).build().map_err(create_request_error)?;
    let mut response =
        client.get(url).header("Accept", "application/json").send().await.map_err(create_request_error)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(create_request_error)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_RESPONSE_BYTES {
            return Err(RegistryError::ResponseTooLarge { host: host.into() }.into());
        }
    }
    Ok((response.status(), body))
}
