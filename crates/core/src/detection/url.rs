//! Detects secrets in the userinfo, path and query parameters of a URL.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::ValueContext;
use super::credential::{is_credential, is_standalone_token};
use super::heuristics::{
    CharClassStats, get_scheme_length, has_rare_bigrams, has_url_scheme, is_hex, is_in_word_list, is_number,
    is_random_token, is_uuid, split_words,
};
use super::names::{NameKind, classify_name};
use super::reference::{find_literal_byte, find_literal_ranges};
use super::scanner::SecretScanner;

impl SecretScanner<'_> {
    /// The scheme of `url` is optional, because it is often omitted or supplied by a variable.
    pub(super) fn scan_url(&mut self, url: &str) {
        let mut rest = &url[get_scheme_length(url).unwrap_or(0)..];
        if let Some(offset) = find_userinfo_end(rest) {
            let userinfo = &rest[..offset];
            let user = &userinfo[..find_literal_byte(userinfo, b":").unwrap_or(offset)];
            let is_token = is_random_token(user) && (user.len() >= 20 || user.len() == offset);
            if is_token
                && is_credential(user, NameKind::Token)
                && (url.starts_with("http") || url.starts_with("git") || user.len() == offset)
            {
                self.push_match("TOKEN", user);
            }
            if user.len() < offset {
                self.scan_credential("PASSWORD", &userinfo[user.len() + 1..], NameKind::Password);
            } else if self.is_strict {
                self.scan_credential("TOKEN", user, NameKind::Ambiguous);
            }
            rest = &rest[offset + 1..];
        }
        let (host_and_path, parameters) =
            rest.split_at(find_literal_byte(rest, b"?#;&,").unwrap_or(rest.len()));
        if url.starts_with("http") || url.starts_with("ws") || !has_url_scheme(url) {
            self.scan_path(host_and_path);
        }
        let separators: &[char] = if parameters.starts_with(';') { &[';'] } else { &['?', '&', '#', ';'] };
        for parameter in parameters.split(separators) {
            match parameter.split_once('=') {
                Some((name, value)) if value.starts_with("%7B") || value.contains("%3A%2F%2F") => {
                    self.scan_encoded_value(name, value);
                }
                Some((name, value)) => {
                    self.scan_value(value, ValueContext::Named(name.rsplit(',').next().unwrap_or(name)));
                }
                None => self.scan_value(parameter, ValueContext::Argument { previous: None }),
            }
        }
    }

    /// Scans the path segments, which contain the credential in webhook and hosted server URLs.
    fn scan_path(&mut self, host_and_path: &str) {
        let Some((host, path)) = host_and_path.split_once('/') else { return };
        if path.len() < 12 || PUBLIC_HOSTS.iter().any(|public| host.ends_with(public)) {
            return;
        }
        let is_endpoint =
            host_and_path.contains("mcp") || host_and_path.contains("hook") || path.ends_with("/sse");
        let mut previous_segment = "";
        for segment in path.split('/') {
            let is_token = match segment
                .trim_end_matches('=')
                .split_once('=')
                .filter(|(name, _)| classify_name(name).is_secret())
            {
                Some((name, value)) => {
                    self.scan_value(value, ValueContext::Named(name));
                    false
                }
                None if is_in_word_list(previous_segment, &["key", "apikey", "api-key", "token"]) => {
                    if self.is_strict {
                        self.scan_credential("TOKEN", segment, NameKind::Ambiguous);
                    }
                    is_credential(segment, NameKind::Ambiguous)
                }
                None if segment.len() < 12 || is_resource_name(previous_segment) => false,
                None if is_hex(segment) && host.contains("mcp") => true,
                None if is_endpoint
                    && has_rare_bigrams(segment)
                    && CharClassStats::from_text(segment).transitions >= 5 =>
                {
                    is_credential(segment, NameKind::Token)
                }
                None if !is_random_token(segment) || !is_credential(segment, NameKind::Token) => false,
                None if is_uuid(segment) || !CharClassStats::from_text(segment).has_both_cases() => {
                    is_endpoint
                        || classify_name(previous_segment).is_secret()
                        || previous_segment.strip_prefix('v').is_some_and(is_number)
                }
                None => true,
            };
            if is_token {
                self.push_match("TOKEN", segment);
            }
            previous_segment = segment;
        }
    }

    /// Records the entire Base64 or percent-encoded `value` as a match if the decoded text contains a secret.
    pub(super) fn scan_encoded_value(&mut self, name: &str, value: &str) {
        let unescaped = percent_decode_str(value).decode_utf8_lossy();
        let bytes =
            STANDARD_NO_PAD.decode(unescaped.trim_end_matches('=').replace('-', "+").replace('_', "/"));
        let decoded = bytes.as_deref().map_or(unescaped, String::from_utf8_lossy);
        let has_secret = if decoded == value || decoded.contains(char::REPLACEMENT_CHARACTER) {
            is_standalone_token(value)
        } else {
            !self.scan_decoded_text(&decoded, ValueContext::Named(name)).is_empty()
        };
        if has_secret {
            self.push_match(name, value);
        }
    }
}

/// Hosts whose paths contain commit, document and tenant IDs.
const PUBLIC_HOSTS: [&str; 11] = [
    "github.com",
    "githubusercontent.com",
    "gitlab.com",
    "microsoftonline.com",
    "windows.net",
    "docs.google.com",
    "drive.google.com",
    "notion.so",
    "notion.site",
    "www.figma.com",
    "gitmcp.io",
];

/// Returns whether `segment` is a resource type that precedes an ID, as in `/projects/<id>`.
fn is_resource_name(segment: &str) -> bool {
    const RESOURCES: [&str; 26] = [
        "project",
        "workspace",
        "tenant",
        "org",
        "organization",
        "account",
        "team",
        "user",
        "database",
        "agent",
        "app",
        "space",
        "commit",
        "blob",
        "tree",
        "file",
        "document",
        "doc",
        "collection",
        "subscription",
        "environment",
        "instance",
        "genie",
        "flow",
        "dataset",
        "id",
    ];
    segment.len() < 20
        && split_words(segment)
            .last()
            .is_some_and(|word| is_in_word_list(word.trim_end_matches('s'), &RESOURCES))
}

/// Returns the offset of the `@` after `user:password`. The password may contain unescaped `@`, `/`, `?` or
/// `#`.
fn find_userinfo_end(rest: &str) -> Option<usize> {
    let first = rest.find('@').and_then(|_| find_literal_byte(rest, b"@"))?;
    let host_end = |from: usize| from + find_literal_byte(&rest[from..], b"/?#").unwrap_or(rest.len() - from);
    let authority = &rest[..find_literal_byte(rest, b"/?#;").unwrap_or(rest.len())];
    if first > authority.len() {
        let port = &authority[find_literal_byte(authority, b":")? + 1..];
        if authority.starts_with('[')
            || find_literal_ranges(port).all(|part| is_number(&port[part])) && !port.is_empty()
        {
            return None;
        }
    }
    let is_web_address = rest[first..host_end(first)].contains('.');
    let end = if is_web_address {
        host_end(first)
    } else {
        rest[first..].find('?').map_or(rest.len(), |offset| first + offset)
    };
    rest[..end].rfind('@')
}
