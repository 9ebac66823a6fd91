//! Constructs all HTTP clients and their async runtime.

mod error;
mod system_proxy;

use std::net::IpAddr;

use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use reqwest::redirect::Policy;
use reqwest::{ClientBuilder, Proxy};
use url::{Host, Url};

pub use self::error::HttpError;
use crate::Result;

pub const MAX_REDIRECTS: usize = 10;

/// Creates a client builder for the origin of `url`, with the system's proxy and certificates. Cross-origin
/// redirects are not followed, to avoid leaking headers: the caller receives the 3xx response.
pub fn create_client_builder(url: &Url) -> Result<ClientBuilder, HttpError> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(HttpError::UnsupportedScheme);
    }
    // Fails only if a provider is already installed.
    #[cfg(target_os = "linux")]
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far smaller than AWS-LC")]
    let _ = rustls::crypto::ring::default_provider().install_default();

    let origin = url.origin();
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("mcpdesk/", env!("CARGO_PKG_VERSION")))
        .referer(false)
        .redirect(Policy::custom(move |attempt| {
            let allowed = attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS;
            if allowed { attempt.follow() } else { attempt.stop() }
        }));
    let intercept = find_proxy_intercept(url);
    builder = match &intercept {
        Some(intercept) => builder.proxy(build_proxy(intercept)?),
        None => builder.no_proxy(),
    };
    // Skips loading the system's certificates, which takes longer than a complete loopback request.
    if url.scheme() == "http" && intercept.is_none_or(|it| it.uri().scheme_str() != Some("https")) {
        builder = builder.tls_certs_only([]);
    }
    Ok(builder)
}

/// Runs `future` on a dedicated runtime. Must not be called from async code.
pub fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|cause| HttpError::RuntimeUnavailable { cause: cause.into() })?;
    let output = runtime.block_on(future);
    // Does not wait for pending DNS lookups or stdin reads, which cannot be cancelled.
    runtime.shutdown_background();
    output
}

/// Returns the proxy for `url`, without credentials. As in browsers, loopback addresses bypass the proxy.
pub(crate) fn find_proxy_url(url: &Url) -> Option<Url> {
    Url::parse(&find_proxy_intercept(url)?.uri().to_string()).ok()
}

/// The proxy variables take precedence over the system's settings, and `NO_PROXY` applies to both.
fn find_proxy_intercept(url: &Url) -> Option<Intercept> {
    if is_loopback(url) {
        return None;
    }
    let target = url.origin().ascii_serialization().parse().ok()?;
    Matcher::from_env().intercept(&target).or_else(|| {
        let settings = system_proxy::read_settings()?;
        let no_proxy = std::env::var("NO_PROXY").or_else(|_| std::env::var("no_proxy")).unwrap_or_default();
        Matcher::builder().all(settings.select_proxy(url)?).no(no_proxy).build_lossy().intercept(&target)
    })
}

fn build_proxy(intercept: &Intercept) -> Result<Proxy, HttpError> {
    let uri = intercept.uri().to_string();
    let proxy = Proxy::all(&uri).map_err(|cause| HttpError::InvalidProxy { uri, cause: cause.into() })?;
    Ok(match intercept.basic_auth() {
        Some(credentials) => proxy.custom_http_auth(credentials.clone()),
        None => proxy,
    })
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    let local = |address: IpAddr| address.to_canonical().is_loopback() || address.is_unspecified();
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => local(address.into()),
        Some(Host::Ipv6(address)) => local(address.into()),
        None => false,
    }
}
