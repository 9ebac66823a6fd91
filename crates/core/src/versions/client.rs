//! Sends requests to one registry.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::header::{ACCEPT, HeaderMap};
use reqwest::{Certificate, Client, Method, NoProxy, Proxy, StatusCode};
use serde::de::DeserializeOwned;
use url::{Origin, Url};

use super::error::VersionError;
use super::settings::{NetworkSettings, read_settings_file};
use crate::{Result, http};

const MAX_RESPONSE_MIB: usize = 64;

/// Contains credentials, so it does not implement `Debug`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Registry {
    /// Ends with a slash, and has no user name or password.
    pub url: Url,
    /// The value of the `Authorization` header.
    pub authorization: Option<String>,
    pub network: NetworkSettings,
}

pub struct RegistryClient {
    timeout: Duration,
    /// Building a client loads the system's certificates, so each origin has one.
    clients: RefCell<HashMap<(Origin, NetworkSettings), Client>>,
}

pub struct RegistryResponse {
    pub host: String,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// Whether a redirect led to an origin that the user did not configure.
    pub is_redirected: bool,
}

impl Registry {
    /// Credentials in `url` take precedence over `stored_authorization`. Unless `is_trusted`, the latter is not
    /// sent without TLS, so that a project cannot downgrade the connection.
    pub fn new(
        mut url: Url,
        is_trusted: bool,
        stored_authorization: Option<String>,
        network: NetworkSettings,
    ) -> Self {
        let decode = |text| percent_decode_str(text).decode_utf8_lossy();
        let authorization = match (url.username(), url.password()) {
            ("", None) => stored_authorization.filter(|_| is_trusted || is_confidential(&url)),
            (_, None) if is_trusted && stored_authorization.is_some() => stored_authorization,
            (user, password) => Some(format_basic_auth(&decode(user), &decode(password.unwrap_or_default()))),
        };
        // Both fail only for a URL without a host.
        let _ = (url.set_username(""), url.set_password(None));
        Self { url, authorization, network }
    }

    /// `path` must be relative, and must not contain `..` segments.
    pub fn join_path(&self, path: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{path}", self.url.path()));
        url
    }
}

impl RegistryClient {
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, clients: RefCell::default() }
    }

    /// Follows a redirect to another origin, unless it drops TLS or leads from another host to this machine.
    pub async fn send_request(
        &self,
        registry: &Registry,
        method: Method,
        mut url: Url,
        accept: &str,
    ) -> Result<RegistryResponse> {
        let mut response = self.send_to_origin(registry, method.clone(), url.clone(), accept).await?;
        for _ in 0..http::MAX_REDIRECTS {
            let Some(target) = find_redirect_target(&url, &response) else { break };
            url = target;
            response = self.send_to_origin(registry, method.clone(), url.clone(), accept).await?;
            response.is_redirected = true;
        }
        Ok(response)
    }

    /// Sends the authorization of `registry` only if `url` has the registry's origin.
    async fn send_to_origin(
        &self,
        registry: &Registry,
        method: Method,
        url: Url,
        accept: &str,
    ) -> Result<RegistryResponse> {
        let host = format_host(&url);
        let convert_error = |cause: reqwest::Error| {
            let (host, cause) = (host.clone(), cause.without_url());
            if cause.is_timeout() {
                return VersionError::Timeout { host, timeout: self.timeout };
            }
            let causes = std::iter::successors(Some(&cause as &dyn std::error::Error), |&it| it.source());
            let cause = causes.last().map_or_default(ToString::to_string);
            match cause.contains("certificate") {
                true => VersionError::UntrustedCertificate { host, cause },
                false => VersionError::ConnectionFailed { host, cause },
            }
        };
        let authorization = registry.authorization.as_ref().filter(|_| url.origin() == registry.url.origin());
        let mut request =
            self.get_client(&url, &registry.network)?.request(method, url).header(ACCEPT, accept);
        if let Some(authorization) = authorization {
            request = request.header(reqwest::header::AUTHORIZATION, authorization);
        }
        let mut response = request.send().await.map_err(convert_error)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(convert_error)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_RESPONSE_MIB << 20 {
                return Err(VersionError::ResponseTooLarge { host, limit_mib: MAX_RESPONSE_MIB }.into());
            }
        }
        let (status, headers) = (response.status(), response.headers().clone());
        Ok(RegistryResponse { host, status, headers, body, is_redirected: false })
    }

    fn get_client(&self, url: &Url, network: &NetworkSettings) -> Result<Client> {
        let key = (url.origin(), network.clone());
        if let Some(client) = self.clients.borrow().get(&key) {
            return Ok(client.clone());
        }
        let reject = |key: &str, expected| VersionError::InvalidSetting { key: key.into(), expected };
        let mut builder = http::create_client_builder(url)?.timeout(self.timeout);
        if let Some(proxy) = network.proxy.as_ref().filter(|_| !http::is_loopback(url)) {
            let proxy = Proxy::all(proxy).map_err(|_| reject("proxy", "a proxy URL"))?;
            builder = builder
                .no_proxy()
                .proxy(proxy.no_proxy(network.no_proxy.as_deref().and_then(NoProxy::from_string)));
        }
        if url.scheme() == "https" {
            let file_text = network.certificate_file.as_deref().map(read_settings_file).transpose()?;
            let text = file_text.or_else(|| network.certificates.clone()).unwrap_or_default();
            let certificates = Certificate::from_pem_bundle(text.as_bytes());
            builder = builder.tls_certs_merge(certificates.map_err(|_| reject("cafile", "a PEM file"))?);
        }
        let client = builder.build().map_err(|cause| VersionError::ConnectionFailed {
            host: format_host(url),
            cause: cause.without_url().to_string(),
        })?;
        self.clients.borrow_mut().insert(key, client.clone());
        Ok(client)
    }
}

impl RegistryResponse {
    pub fn require_success(self) -> Result<Self> {
        match self.status {
            status if status.is_success() => Ok(self),
            StatusCode::NOT_FOUND => Err(VersionError::PackageNotFound { host: self.host }.into()),
            status => Err(VersionError::Status { host: self.host, status }.into()),
        }
    }

    pub fn get_header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn parse_json<T: DeserializeOwned>(&self, expected: &'static str) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|_| self.reject(expected))
    }

    pub fn reject(&self, expected: &'static str) -> crate::Error {
        VersionError::InvalidResponse { host: self.host.clone(), expected }.into()
    }
}

pub fn format_basic_auth(user: &str, password: &str) -> String {
    format!("Basic {}", STANDARD.encode(format!("{user}:{password}")))
}

/// Returns the host of `url` with its port, unless that is the default.
pub fn format_host(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    url.port().map_or_else(|| host.into(), |port| format!("{host}:{port}"))
}

fn find_redirect_target(url: &Url, response: &RegistryResponse) -> Option<Url> {
    let location = response.get_header("location").filter(|_| response.status.is_redirection())?;
    let target = url.join(location).ok()?;
    let keeps_tls = target.scheme() == "https" || target.scheme() == "http" && url.scheme() == "http";
    // The client itself follows redirects within an origin.
    let is_allowed = keeps_tls && target.origin() != url.origin();
    (is_allowed && (http::is_loopback(url) || !http::is_loopback(&target))).then_some(target)
}

fn is_confidential(url: &Url) -> bool {
    url.scheme() == "https" || http::is_loopback(url)
}

/// The versions that a registry reports for one spec.
#[derive(Clone)]
pub struct Resolution {
    /// The exact version that the spec selects.
    pub current: String,
    /// The deprecation message or yank reason of `current`.
    pub deprecation: Option<String>,
    /// `None` unless there is a newer version than `current`.
    pub newer: Option<String>,
}
