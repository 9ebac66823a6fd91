//! Decides whether the address of a failed connection is a proxy's.

use url::{Host, Url};

use crate::cursor::LaunchConfig;

/// A process's proxy is in its variables. Cursor's is a loopback port to which it connects for a URL elsewhere.
pub fn is_proxy_address(host: &str, port: u16, launch: &LaunchConfig) -> bool {
    match launch {
        LaunchConfig::Stdio(launch) => launch.env.iter().any(|(name, value)| {
            let is_same_address = |url: Url| {
                let is_same_host = |it| it == host || is_loopback(it) && is_loopback(host);
                url.port_or_known_default() == Some(port) && url.host_str().is_some_and(is_same_host)
            };
            name.to_ascii_lowercase().ends_with("_proxy") && Url::parse(value).is_ok_and(is_same_address)
        }),
        LaunchConfig::Remote(launch) => Url::parse(&launch.url).is_ok_and(|url| {
            is_loopback(host)
                && url.host_str().is_some_and(|it| !is_loopback(it))
                && url.port_or_known_default() != Some(port)
        }),
    }
}

fn is_loopback(host: &str) -> bool {
    match Host::parse(host) {
        Ok(Host::Domain(domain)) => domain == "localhost" || domain.ends_with(".localhost"),
        Ok(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Ok(Host::Ipv6(address)) => address.is_loopback(),
        Err(_) => host == "::1",
    }
}
