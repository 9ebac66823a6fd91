//! Fetches discovery documents with unauthenticated GET requests. For a public server, rejects URLs that
//! resolve to a private address.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use reqwest::header::{ACCEPT, LOCATION};
use reqwest::redirect::Policy;
use reqwest::{Response, StatusCode};
use serde_json::Value;
use tokio::time;
use url::{Host, Url};

use super::error::DiscoveryError;
use crate::http;
use crate::mcp::http_transport::{diagnose_request_error, read_body};
use crate::mcp::output_redactor::OutputRedactor;

pub struct MetadataFetcher<'a> {
    server: &'a Url,
    server_is_private: bool,
    redactor: &'a OutputRedactor,
    started: Instant,
    timeout: Duration,
}

impl<'a> MetadataFetcher<'a> {
    /// `peer` is the IP address that responded for `server`.
    pub async fn new(
        server: &'a Url,
        peer: Option<IpAddr>,
        redactor: &'a OutputRedactor,
        timeout: Duration,
    ) -> Self {
        let started = Instant::now();
        // With a proxy, `peer` is the proxy's address and not the server's.
        let addresses = match peer.filter(|_| http::find_proxy_url(server).is_none()) {
            Some(peer) => vec![peer],
            None => time::timeout(timeout, resolve_host(server)).await.unwrap_or_default(),
        };
        let server_is_private = !addresses.is_empty() && addresses.into_iter().all(is_private_address);
        Self { server, server_is_private, redactor, started, timeout }
    }

    /// Returns the JSON object at `first_url`, or else at the first of `fallback_urls` that exists.
    pub async fn fetch_first_document(
        &self,
        first_url: &Url,
        fallback_urls: &[Url],
    ) -> Result<Value, DiscoveryError> {
        let first_error = match self.run_with_timeout(first_url, self.get_document(first_url.clone())).await {
            Err(error) if error.is_not_found() => error,
            result => return result,
        };
        for url in fallback_urls {
            match self.run_with_timeout(url, self.get_document(url.clone())).await {
                Err(error) if error.is_not_found() => {}
                result => return result,
            }
        }
        Err(first_error)
    }

    /// Returns the HTTP status of `url` without following redirects.
    pub async fn get_status(&self, url: &Url) -> Result<StatusCode, DiscoveryError> {
        Ok(self.run_with_timeout(url, self.send_request(url)).await?.status())
    }

    async fn run_with_timeout<T>(
        &self,
        url: &Url,
        request: impl Future<Output = Result<T, DiscoveryError>>,
    ) -> Result<T, DiscoveryError> {
        let result = time::timeout(self.timeout.saturating_sub(self.started.elapsed()), request).await;
        result.map_err(|_| DiscoveryError::Timeout { url: url.clone() })?
    }

    /// Follows redirects manually, so that each hop is validated.
    async fn get_document(&self, mut url: Url) -> Result<Value, DiscoveryError> {
        for _ in 0..=http::MAX_REDIRECTS {
            let _ = (url.set_username(""), url.set_password(None));
            let response = self.send_request(&url).await?;
            let status = response.status();
            let location = response.headers().get(LOCATION).and_then(|to| url.join(to.to_str().ok()?).ok());
            if let Some(location) = location.filter(|_| status.is_redirection()) {
                url = location;
                continue;
            }
            if !status.is_success() {
                return Err(DiscoveryError::Status { url, status });
            }
            let body = read_body(response).await.map_err(|error| DiscoveryError::Connection(error.cause))?;
            let document =
                serde_json::from_str(body.trim_start_matches('\u{feff}')).ok().filter(Value::is_object);
            return document.ok_or(DiscoveryError::NotJsonObject { url });
        }
        Err(DiscoveryError::TooManyRedirects { url })
    }

    async fn send_request(&self, url: &Url) -> Result<Response, DiscoveryError> {
        if self.redactor.contains_secret(url.as_str()) {
            return Err(DiscoveryError::SecretInUrl { url: url.clone() });
        }
        let builder =
            http::create_client_builder(url).map_err(|_| DiscoveryError::NotHttpUrl { url: url.clone() })?;
        let mut builder = builder.redirect(Policy::none());
        if !self.server_is_private {
            let addresses = resolve_host(url).await;
            validate_destination(url, &addresses, http::find_proxy_url(url).is_some(), self.server)?;
            // Pin the validated addresses to prevent DNS rebinding.
            if let Some(name) = url.domain().filter(|_| !addresses.is_empty()) {
                let pinned: Vec<_> =
                    addresses.into_iter().map(|address| SocketAddr::new(address, 0)).collect();
                builder = builder.resolve_to_addrs(name, &pinned);
            }
        }
        let convert_error = |error| DiscoveryError::Connection(diagnose_request_error(url, &error).cause);
        let request =
            builder.build().map_err(convert_error)?.get(url.clone()).header(ACCEPT, "application/json");
        request.send().await.map_err(convert_error)
    }
}

async fn resolve_host(url: &Url) -> Vec<IpAddr> {
    match url.host() {
        Some(Host::Ipv4(address)) => vec![address.into()],
        Some(Host::Ipv6(address)) => vec![address.into()],
        Some(Host::Domain(_)) if http::is_loopback(url) => vec![Ipv4Addr::LOCALHOST.into()],
        Some(Host::Domain(name)) => tokio::net::lookup_host((name, 0))
            .await
            .into_iter()
            .flatten()
            .map(|address| address.ip())
            .collect(),
        None => Vec::new(),
    }
}

/// Returns an error if discovery for the public `server` is not permitted to request `url`. `addresses` are
/// the resolved IP addresses of the host of `url`.
fn validate_destination(
    url: &Url,
    addresses: &[IpAddr],
    proxied: bool,
    server: &Url,
) -> Result<(), DiscoveryError> {
    let host = url.host_str().unwrap_or_default().to_owned();
    if addresses.iter().copied().any(is_private_address) {
        let server_host = server.host_str().unwrap_or_default().to_owned();
        return Err(DiscoveryError::PrivateAddress { host, server_host });
    }
    // On some networks only the proxy can resolve host names.
    if addresses.is_empty() && !proxied {
        return Err(DiscoveryError::UnresolvedHost { host });
    }
    Ok(())
}

fn is_private_address(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => {
            // Non-public IPv4 ranges: `0.0.0.0/8`, carrier-grade NAT, protocol assignments, benchmarking,
            // multicast and reserved.
            matches!(
                address.octets(),
                [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
            ) || address.is_private()
                || address.is_loopback()
                || address.is_link_local()
        }
        IpAddr::V6(address) => {
            let embedded = |high: u16, low: u16| {
                is_private_address(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            };
            match address.segments() {
                // IPv4 inside IPv6: mapped, NAT64 and 6to4.
                [0, 0, 0, 0, 0, 0xffff, high, low]
                | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
                | [0x2002, high, low, ..] => embedded(high, low),
                [first, ..] => !(0x2000..0x4000).contains(&first),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classifies_private_and_public_addresses() {
        let private = "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 255.255.255.255 \
                       :: ::1 fd00::1 fe80::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:c0a8:101::";
        for address in private.split(' ') {
            assert!(is_private_address(address.parse().unwrap()), "{address}");
        }
        for address in ["203.0.113.7", "172.32.0.1", "100.128.0.1", "2001:db8::1", "::ffff:203.0.113.7"] {
            assert!(!is_private_address(address.parse().unwrap()), "{address}");
        }
    }

    #[test]
    fn accepts_host_only_if_all_addresses_are_public() {
        let url = Url::parse("https://auth.invalid").unwrap();
        let (public, private) = ("203.0.113.7".parse().unwrap(), "10.0.0.1".parse().unwrap());
        assert!(validate_destination(&url, &[public], false, &url).is_ok());
        assert!(validate_destination(&url, &[public, private], false, &url).is_err());
        assert!(validate_destination(&url, &[private], true, &url).is_err());
        assert!(validate_destination(&url, &[], false, &url).is_err());
        assert!(validate_destination(&url, &[], true, &url).is_ok());
    }

    #[test]
    fn rejects_loopback_url_from_public_server() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let (server, redactor) =
            (Url::parse("https://server.invalid/mcp").unwrap(), OutputRedactor::new(&[]));
        let timeout = Duration::from_secs(5);
        let fetcher = MetadataFetcher {
            server: &server,
            server_is_private: false,
            redactor: &redactor,
            started: Instant::now(),
            timeout,
        };
        for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
            let url = Url::parse(&format!("http://{host}:{port}/")).unwrap();
            let fetch_error = http::block_on(async { Ok(fetcher.fetch_first_document(&url, &[]).await) })
                .unwrap()
                .err()
                .unwrap();
            assert!(fetch_error.to_string().contains("is a private address"), "{host}");
        }
        assert!(listener.accept().is_err());
    }
}
