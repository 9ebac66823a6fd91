//! Finds the hosts of the web URLs in a string, as written: no variable is resolved.

use url::Url;

use super::commands::has_variable;
use crate::text::truncate_chars;

const WEB_SCHEMES: [&str; 4] = ["http", "https", "ws", "wss"];
const MAX_AUTHORITY_LENGTH: usize = 2048;

/// A normalized host, or the reason that it cannot be determined, as a clause.
pub type HostResult = Result<String, &'static str>;

/// Returns the host of `text`, which is one URL as a whole.
pub fn parse_url_host(text: &str) -> HostResult {
    let text = remove_ignored_characters(text);
    match text.trim().split_once(':') {
        Some((scheme, rest)) if is_web_scheme(scheme) => parse_authority(rest),
        _ if has_variable(&text) => Err("the URL comes from a variable"),
        _ => Err("the value is not an HTTP URL"),
    }
}

/// Returns the first result among the URLs in `text` that is an error or whose host `is_allowed` rejects.
pub fn find_rejected_host(text: &str, is_allowed: impl Fn(&str) -> bool) -> Option<HostResult> {
    let text = remove_ignored_characters(text);
    let mut results = text.match_indices(':').filter_map(|(offset, _)| {
        let (before, rest) = (&text[..offset], &text[offset + 1..]);
        let scheme = &before[before.trim_end_matches(|it: char| it.is_ascii_alphanumeric()).len()..];
        let has_variable_scheme =
            rest.starts_with("//") && before[..offset - scheme.len()].ends_with(['}', '$']);
        let is_url = is_web_scheme(scheme) && rest.starts_with(|it: char| it != ' ') || has_variable_scheme;
        is_url.then(|| parse_authority(rest))
    });
    results.find(|result| !result.as_deref().is_ok_and(&is_allowed))
}

/// URL parsers remove these characters wherever they occur.
fn remove_ignored_characters(text: &str) -> String {
    text.replace(['\t', '\n', '\r'], "")
}

fn is_web_scheme(scheme: &str) -> bool {
    WEB_SCHEMES.iter().any(|it| it.eq_ignore_ascii_case(scheme))
}

/// `text` follows the colon of a scheme, and may continue past the end of the URL.
fn parse_authority(text: &str) -> HostResult {
    const AMBIGUOUS: &str = "programs may read the URL in different ways";
    let text = text.trim_start_matches('/');
    let head = truncate_chars(text, MAX_AUTHORITY_LENGTH);
    let end =
        head.find(['/', '?', '#']).or((head.len() == text.len()).then_some(text.len())).ok_or(AMBIGUOUS)?;
    let authority = &head[..end];
    // A variable in the user name or the port can contain `/` or `@`, which moves the host.
    if has_variable(authority) {
        return Err("the URL has a variable before its path");
    }
    let (user_info, address) = authority.rsplit_once('@').unwrap_or(("", authority));
    let is_host_character = |it: char| !it.is_ascii() || it.is_ascii_alphanumeric() || "-._:[]%".contains(it);
    let (address, trailer) =
        address.split_at(address.find(|it| !is_host_character(it)).unwrap_or(address.len()));
    if authority.contains('\\')
        || user_info.contains([' ', '"', '\'', ','])
        || trailer.contains(|it: char| matches!(it, '.' | '%') || !it.is_ascii())
    {
        return Err(AMBIGUOUS);
    }
    let url = Url::parse(&format!("https://{address}")).map_err(|_| "the URL is malformed")?;
    Ok(url.host_str().unwrap_or_default().into())
}
