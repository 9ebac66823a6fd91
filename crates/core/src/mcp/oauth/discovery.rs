//! Discovers the authorization server as the official TypeScript SDK 1.x does, which is more lenient than the
//! MCP specification. A specification violation that the SDK accepts produces a warning.

use reqwest::StatusCode;
use serde_json::Value;
use url::Url;

use super::error::{DiscoveryError, OAuthStep, OAuthWarning};
use super::fetch::MetadataFetcher;
use crate::http;
use crate::mcp::challenge::AuthChallenge;

pub struct AuthorizationServerInfo {
    pub issuer: Url,
    pub supports_registration: bool,
    pub scopes: Vec<String>,
    pub warnings: Vec<OAuthWarning>,
}

/// Discovers the authorization server. Returns `None` if the MCP server has neither OAuth metadata nor
/// default endpoints.
pub async fn find_authorization_server(
    fetcher: &MetadataFetcher<'_>,
    url: &Url,
    challenge: &AuthChallenge,
) -> Result<Option<AuthorizationServerInfo>, (OAuthStep, DiscoveryError)> {
    let to_resource_error = |reason| (OAuthStep::ResourceMetadata, reason);
    let (resource, resource_error) = match fetch_resource_metadata(fetcher, url, challenge).await {
        Ok(resource) => (resource, None),
        Err(reason) => (None, Some(reason)),
    };
    if let Some(resource) = &resource {
        validate_resource_metadata(resource, url).map_err(to_resource_error)?;
    }
    let declared_issuer =
        resource.as_ref().and_then(|resource| parse_http_url(&resource["authorization_servers"][0]));
    // Revision 2025-03-26 had no resource metadata: the server's own origin was the authorization server.
    let issuer = declared_issuer.clone().unwrap_or_else(|| build_origin_url(url, "/"));
    let to_server_error = |reason| (OAuthStep::AuthorizationServerMetadata, reason);
    let urls = build_issuer_metadata_urls(&issuer);
    let (supports_registration, mut warnings) = match fetcher.fetch_first_document(&urls[0], &urls[1..]).await
    {
        Ok(metadata) => {
            let warnings =
                validate_server_metadata(&metadata, declared_issuer.as_ref()).map_err(to_server_error)?;
            (metadata["registration_endpoint"].is_string(), warnings)
        }
        Err(DiscoveryError::Status { status, .. })
            if !status.is_server_error() && has_default_endpoints(fetcher, &issuer, status).await =>
        {
            (true, vec![OAuthWarning::MissingServerMetadata])
        }
        Err(fetch_error) => {
            return match resource_error {
                Some(reason) => Err(to_resource_error(reason)),
                None if declared_issuer.is_some() || !fetch_error.is_document_unavailable() => {
                    Err(to_server_error(fetch_error))
                }
                None if resource.is_some() => {
                    Err(to_resource_error(DiscoveryError::MissingAuthorizationServer))
                }
                None => Ok(None),
            };
        }
    };
    warnings.extend(resource_error.map(OAuthWarning::InvalidResourceMetadata));
    let scopes = match &challenge.scope {
        Some(scopes) => scopes.split_whitespace().map(String::from).collect(),
        None => resource
            .and_then(|mut resource| serde_json::from_value(resource["scopes_supported"].take()).ok())
            .unwrap_or_default(),
    };
    Ok(Some(AuthorizationServerInfo { issuer, supports_registration, scopes, warnings }))
}

/// Fetches the protected resource metadata. Returns `None` if `challenge` has no metadata URL and no
/// well-known URL serves a document.
async fn fetch_resource_metadata(
    fetcher: &MetadataFetcher<'_>,
    url: &Url,
    challenge: &AuthChallenge,
) -> Result<Option<Value>, DiscoveryError> {
    let urls = match &challenge.resource_metadata {
        Some(declared_url) => {
            vec![
                url.join(declared_url)
                    .map_err(|_| DiscoveryError::InvalidMetadataUrl { text: declared_url.clone() })?,
            ]
        }
        None => build_resource_metadata_urls(url),
    };
    match fetcher.fetch_first_document(&urls[0], &urls[1..]).await {
        Ok(resource) if parse_http_url(&resource["resource"]).is_some() => Ok(Some(resource)),
        Ok(_) => Err(DiscoveryError::InvalidUrlField { key: "resource" }),
        Err(error) if error.is_document_unavailable() && challenge.resource_metadata.is_none() => Ok(None),
        Err(fetch_error) => Err(fetch_error),
    }
}

/// Without metadata the SDK tries the default endpoints of revision 2025-03-26. A server that only accepts
/// API keys has none, and responds to `/authorize` with `unknown_path_status`.
async fn has_default_endpoints(
    fetcher: &MetadataFetcher<'_>,
    issuer: &Url,
    unknown_path_status: StatusCode,
) -> bool {
    let status = fetcher.get_status(&build_origin_url(issuer, "/authorize")).await;
    status.is_ok_and(|status| {
        status != unknown_path_status && !matches!(status.as_u16(), 401 | 403 | 404 | 410)
    })
}

fn build_resource_metadata_urls(url: &Url) -> Vec<Url> {
    let path = url.path().trim_end_matches('/');
    let mut urls = [path, ""]
        .map(|path| build_origin_url(url, &format!("/.well-known/oauth-protected-resource{path}")))
        .to_vec();
    urls.dedup();
    urls
}

fn build_issuer_metadata_urls(issuer: &Url) -> Vec<Url> {
    let path = issuer.path().trim_end_matches('/');
    let paths = [
        format!("/.well-known/oauth-authorization-server{path}"),
        format!("/.well-known/openid-configuration{path}"),
        format!("{path}/.well-known/openid-configuration"),
    ];
    let mut urls = paths.map(|path| build_origin_url(issuer, &path)).to_vec();
    urls.dedup();
    urls
}

/// Returns `path` at the origin of `url`, without credentials, query or fragment.
fn build_origin_url(url: &Url, path: &str) -> Url {
    let mut origin_url = url.clone();
    origin_url.set_path(path);
    origin_url.set_query(None);
    origin_url.set_fragment(None);
    let _ = (origin_url.set_username(""), origin_url.set_password(None));
    origin_url
}

fn validate_resource_metadata(resource: &Value, url: &Url) -> Result<(), DiscoveryError> {
    let directory = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    let covers_url = |declared_url: &Url| {
        declared_url.origin() == url.origin() && directory(url).starts_with(&directory(declared_url))
    };
    match parse_http_url(&resource["resource"]) {
        Some(declared_url) if !covers_url(&declared_url) => {
            Err(DiscoveryError::ResourceMismatch { resource: declared_url })
        }
        _ => Ok(()),
    }
}

/// Validates `metadata`. Returns the warnings, or the reason why the TypeScript SDK would reject `metadata`.
fn validate_server_metadata(
    metadata: &Value,
    expected_issuer: Option<&Url>,
) -> Result<Vec<OAuthWarning>, DiscoveryError> {
    let mut warnings = Vec::new();
    let issuer = metadata["issuer"].as_str().ok_or(DiscoveryError::MissingIssuer)?;
    let normalize = |url: &Url| url.as_str().trim_end_matches('/').to_owned();
    if let Some(expected) = expected_issuer.map(normalize)
        && Url::parse(issuer).map(|it| normalize(&it)).as_ref() != Ok(&expected)
    {
        warnings.push(OAuthWarning::IssuerMismatch { expected, actual: issuer.into() });
    }
    for key in ["authorization_endpoint", "token_endpoint"] {
        let endpoint = parse_http_url(&metadata[key]).ok_or(DiscoveryError::InvalidUrlField { key })?;
        if endpoint.scheme() != "https" && !http::is_loopback(&endpoint) {
            warnings.push(OAuthWarning::UnencryptedEndpoint { key });
        }
    }
    for (key, expected, is_optional) in
        [("code_challenge_methods_supported", "S256", true), ("response_types_supported", "code", false)]
    {
        if !metadata[key]
            .as_array()
            .map_or(is_optional, |supported| supported.iter().any(|value| value == expected))
        {
            return Err(DiscoveryError::MissingCapability { key, expected });
        }
    }
    Ok(warnings)
}

fn parse_http_url(value: &Value) -> Option<Url> {
    Url::parse(value.as_str()?).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}
