//! The manual proxy settings of Windows and macOS, interpreted as Chromium does.
//!
//! hyper-util also reads these settings, but interprets Windows' `https=HOST` as a TLS proxy and ignores most
//! bypass rules.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

/// The bypass rule for host names without a dot.
const SIMPLE_HOSTS: &str = "<local>";

#[derive(Default)]
pub struct ProxySettings {
    /// The proxies by request scheme. Each is the `HOST:PORT` of a plain HTTP proxy, or a URL.
    http: Option<String>,
    https: Option<String>,
    bypass_rules: Vec<String>,
}

impl ProxySettings {
    pub fn select_proxy(&self, url: &Url) -> Option<&str> {
        let proxy = if url.scheme() == "https" { &self.https } else { &self.http };
        proxy.as_deref().filter(|_| !self.bypass_rules.iter().any(|rule| matches_rule(rule, url)))
    }
}

/// `proxy_server` is one proxy for all schemes, or a list of `SCHEME=PROXY`.
#[cfg(any(windows, test))]
fn parse_windows_settings(proxy_server: &str, proxy_override: &str) -> ProxySettings {
    let items = || split_list(proxy_server);
    let find_proxy = |scheme: &str| {
        let mut pairs = items().filter_map(|item| item.split_once('='));
        let specific = pairs.find(|(key, proxy)| key.eq_ignore_ascii_case(scheme) && !proxy.is_empty());
        specific
            .map(|(_, proxy)| proxy)
            .or_else(|| items().find(|item| !item.contains('=')))
            .map(String::from)
    };
    let bypass_rules = split_list(proxy_override).map(String::from).collect();
    ProxySettings { http: find_proxy("http"), https: find_proxy("https"), bypass_rules }
}

/// `dictionary` is the result of `SCDynamicStoreCopyProxies`.
#[cfg(any(target_os = "macos", test))]
fn parse_macos_settings(dictionary: &serde_json::Value) -> ProxySettings {
    let find_proxy = |prefix: &str| {
        let get_field = |suffix: &str| &dictionary[format!("{prefix}{suffix}")];
        let host =
            get_field("Proxy").as_str().filter(|host| !host.is_empty() && *get_field("Enable") == 1)?;
        let port = get_field("Port").as_u64().unwrap_or(80);
        let is_ipv6 = host.parse::<std::net::Ipv6Addr>().is_ok();
        Some(if is_ipv6 { format!("[{host}]:{port}") } else { format!("{host}:{port}") })
    };
    let exceptions = dictionary["ExceptionsList"].as_array().into_iter().flatten();
    let rules = exceptions.filter_map(|it| it.as_str()).flat_map(split_list);
    let simple_hosts = (dictionary["ExcludeSimpleHostnames"] == 1).then_some(SIMPLE_HOSTS);
    let bypass_rules = rules.chain(simple_hosts).map(String::from).collect();
    ProxySettings { http: find_proxy("HTTP"), https: find_proxy("HTTPS"), bypass_rules }
}

#[cfg(any(windows, target_os = "macos", test))]
fn split_list(list: &str) -> impl Iterator<Item = &str> {
    list.split(|it: char| it == ';' || it == ',' || it.is_whitespace()).filter(|item| !item.is_empty())
}

/// A rule is `<local>`, `[SCHEME://]NETWORK/BITS` or `[SCHEME://]PATTERN[:PORT]`.
fn matches_rule(rule: &str, url: &Url) -> bool {
    let rule = rule.to_lowercase();
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let address = match url.host() {
        Some(Host::Ipv4(address)) => Some(IpAddr::from(address)),
        Some(Host::Ipv6(address)) => Some(IpAddr::from(address)),
        _ => None,
    };
    if rule == SIMPLE_HOSTS {
        return address.is_none() && !host.contains('.');
    }
    let (scheme, rule) = rule.split_once("://").unwrap_or((url.scheme(), &rule));
    if scheme != url.scheme() {
        return false;
    }
    let rule = rule.trim_end_matches('/');
    if let Some(network) = parse_network(rule) {
        return address.is_some_and(|address| network.contains(&address));
    }
    let with_port = rule.rsplit_once(':').and_then(|(pattern, port)| Some((pattern, port.parse().ok()?)));
    let pattern = match with_port {
        Some((_, port)) if Some(port) != url.port_or_known_default() => return false,
        Some((pattern, _)) => pattern,
        None => rule,
    };
    let pattern = pattern.trim_end_matches('.');
    if pattern.starts_with('.') {
        matches_wildcard(&format!("*{pattern}"), host)
    } else {
        matches_wildcard(pattern, host)
    }
}

/// Parses an IP address or a CIDR network. macOS omits trailing zero octets, as in `169.254/16`.
fn parse_network(rule: &str) -> Option<IpNet> {
    let Some((prefix, bit_count)) = rule.split_once('/') else {
        return rule.trim_matches(['[', ']']).parse::<IpAddr>().ok().map(IpNet::from);
    };
    let missing_octets =
        if prefix.contains(':') { 0 } else { 4usize.checked_sub(prefix.split('.').count())? };
    format!("{}{}/{bit_count}", prefix.trim_matches(['[', ']']), ".0".repeat(missing_octets)).parse().ok()
}

/// `*` matches any sequence of characters.
fn matches_wildcard(pattern: &str, text: &str) -> bool {
    let mut literals = pattern.split('*');
    let (prefix, Some(suffix)) = (literals.next().unwrap_or_default(), literals.next_back()) else {
        return pattern == text;
    };
    let middle = text.strip_circumfix(prefix, suffix);
    middle.is_some_and(|middle| {
        literals.try_fold(middle, |rest, literal| Some(rest.split_once(literal)?.1)).is_some()
    })
}

#[cfg(windows)]
pub fn read_settings() -> Option<ProxySettings> {
    let path = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings";
    let key = windows_registry::CURRENT_USER.open(path).ok()?;
    key.get_u32("ProxyEnable").ok().filter(|enabled| *enabled != 0)?;
    let proxy_override = key.get_string("ProxyOverride").unwrap_or_default();
    Some(parse_windows_settings(&key.get_string("ProxyServer").ok()?, &proxy_override))
}

#[cfg(target_os = "macos")]
pub fn read_settings() -> Option<ProxySettings> {
    use serde_json::Value;
    use system_configuration::core_foundation::array::CFArray;
    use system_configuration::core_foundation::base::{CFType, TCFType};
    use system_configuration::core_foundation::boolean::CFBoolean;
    use system_configuration::core_foundation::number::CFNumber;
    use system_configuration::core_foundation::string::CFString;
    use system_configuration::dynamic_store::SCDynamicStoreBuilder;

    fn convert_value(value: &CFType) -> Option<Value> {
        if let Some(array) = value.downcast::<CFArray>() {
            // SAFETY: the array is part of a property list, so each element is a Core Foundation object.
            let items = array.iter().map(|item| unsafe { CFType::wrap_under_get_rule(*item) });
            return Some(items.filter_map(|item| convert_value(&item)).collect());
        }
        (value.downcast::<CFString>().map(|text| Value::from(text.to_string())))
            .or_else(|| value.downcast::<CFNumber>()?.to_i64().map(Value::from))
            .or_else(|| value.downcast::<CFBoolean>().map(|flag| i64::from(bool::from(flag)).into()))
    }

    let dictionary = SCDynamicStoreBuilder::new("mcpdesk").build()?.get_proxies()?;
    let keys = ["HTTPEnable", "HTTPProxy", "HTTPPort", "HTTPSEnable", "HTTPSProxy", "HTTPSPort"];
    let fields = keys.into_iter().chain(["ExceptionsList", "ExcludeSimpleHostnames"]).filter_map(|key| {
        let value = dictionary.find(CFString::new(key))?;
        Some((key, convert_value(&value)?))
    });
    Some(parse_macos_settings(&fields.collect()))
}

#[cfg(target_os = "linux")]
pub fn read_settings() -> Option<ProxySettings> {
    None
}

#[cfg(test)]
mod tests {
    use hyper_util::client::proxy::matcher::Matcher;
    use serde_json::json;

    use super::*;

    /// Returns the proxy URL that the client uses for `url`, or "direct".
    fn resolve_proxy(settings: &ProxySettings, url: &str) -> String {
        let Some(proxy) = settings.select_proxy(&url.parse().unwrap()) else { return "direct".into() };
        Matcher::builder()
            .all(proxy)
            .build_lossy()
            .intercept(&url.parse().unwrap())
            .unwrap()
            .uri()
            .to_string()
    }

    #[test]
    fn selects_windows_proxy_by_request_scheme() {
        for (proxy_server, expected) in [
            ("http=a:1;https=b:2;ftp=c:3", ["http://a:1/", "http://b:2/"]),
            (" HTTPS=b:2 http=a:1; ", ["http://a:1/", "http://b:2/"]),
            ("https=b:2", ["direct", "http://b:2/"]),
            ("a:1", ["http://a:1/", "http://a:1/"]),
            ("a:1;https=b:2", ["http://a:1/", "http://b:2/"]),
            ("http=http://a:1;https=https://b:2", ["http://a:1/", "https://b:2/"]),
            ("https=[fd00::1]:2", ["direct", "http://[fd00::1]:2/"]),
            ("socks=c:3;https=", ["direct", "direct"]),
            ("", ["direct", "direct"]),
        ] {
            let settings = parse_windows_settings(proxy_server, "");
            let actual = ["http://x.test", "https://x.test"].map(|url| resolve_proxy(&settings, url));
            assert_eq!(actual, expected, "{proxy_server}");
        }
    }

    #[test]
    fn bypass_rules_match_only_specified_hosts() {
        for (rule, bypassed, proxied) in [
            ("<local>", "https://intranet", "https://intranet.test"),
            ("<LOCAL>", "https://intranet:8443", "https://[fd00::1]"),
            ("*.Corp.test", "https://a.b.corp.test.", "https://corp.test"),
            (".corp.test", "https://a.corp.test", "https://notcorp.test"),
            ("corp.test", "https://corp.test", "https://a.corp.test"),
            ("*corp*", "https://mycorp.test", "https://other.test"),
            ("mcp-*.*.test", "https://mcp-1.eu.test", "https://mcp-1.test"),
            ("a*a", "https://aa", "https://a"),
            ("10.*", "https://10.1.2.3", "https://110.1.2.3"),
            ("192.168.*.7", "https://192.168.4.7", "https://192.168.4.8"),
            ("10.0.0.1", "https://10.0.0.1:8443", "https://10.0.0.10"),
            ("10.0.0.1:8443", "https://10.0.0.1:8443", "https://10.0.0.1"),
            ("corp.test:443", "https://corp.test", "https://corp.test:8443"),
            ("http://corp.test/", "http://corp.test", "https://corp.test"),
            ("172.16.0.0/12", "https://172.31.0.1", "https://172.32.0.1"),
            ("fd00::/8", "https://[fd12::1]", "https://[fe80::1]"),
            ("[fd00::1]", "https://[fd00::1]", "https://[fd00::2]"),
            ("[fd00::1]:8443", "https://[fd00::1]:8443", "https://[fd00::1]"),
        ] {
            let settings = parse_windows_settings("a:1", &format!("<-loopback>; 1.2.3.4.5/8;{rule};"));
            let actual = [bypassed, proxied].map(|url| resolve_proxy(&settings, url));
            assert_eq!(actual, ["direct", "http://a:1/"], "{rule}");
        }
    }

    #[test]
    fn bypasses_macos_exceptions_and_disabled_proxies() {
        let mut dictionary = json!({
            "HTTPEnable": 0, "HTTPProxy": "a", "HTTPPort": 1,
            "HTTPSEnable": 1, "HTTPSProxy": "b", "HTTPSPort": 2,
            "ExceptionsList": ["*.local", "169.254/16", "a.test, b.test"],
        });
        let settings = parse_macos_settings(&dictionary);
        for url in ["http://x.test", "https://nas.local", "https://169.254.7.7", "https://b.test"] {
            assert_eq!(resolve_proxy(&settings, url), "direct", "{url}");
        }
        for url in ["https://x.test", "https://169.255.0.1", "https://intranet"] {
            assert_eq!(resolve_proxy(&settings, url), "http://b:2/", "{url}");
        }
        dictionary["ExcludeSimpleHostnames"] = 1.into();
        assert_eq!(resolve_proxy(&parse_macos_settings(&dictionary), "https://intranet"), "direct");
    }
}
