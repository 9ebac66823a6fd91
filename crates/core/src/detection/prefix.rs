//! Parses the prefix of a value: its name, or an authentication scheme such as `Bearer`.

use super::heuristics::{CharClassStats, has_url_scheme, is_in_word_list};
use super::{names, reference};

/// Splits `NAME=value`, `--flag=value`, `/flag:value` or `Header: value` into name and value.
pub(super) fn split_name_and_value(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('/').unwrap_or(text);
    let end = text.bytes().position(|byte| !names::is_name_byte(byte))?;
    let (name, rest) = (&text[..end], text[end..].strip_prefix(['=', ':'])?);
    let is_url = has_url_scheme(text);
    (names::is_name(name) && !is_url && reference::find_literal_byte(text, b"=:") == Some(end))
        .then_some((name, rest))
}

/// Returns the possibly empty text after a scheme such as `Bearer`, or `None` if `value` has no known scheme.
pub(super) fn strip_auth_scheme(value: &str) -> Option<&str> {
    let (scheme, rest) = value.split_once(' ').unwrap_or((value, &value[value.len()..]));
    is_auth_scheme(scheme).then(|| rest.trim_start())
}

/// Returns whether `word` is a known scheme, or any non-random word if `name` is `Authorization`.
pub(super) fn is_auth_scheme_for_name(name: &str, word: &str) -> bool {
    is_auth_scheme(word)
        || name.eq_ignore_ascii_case("authorization") && CharClassStats::from_text(word).transitions < 2
}

fn is_auth_scheme(word: &str) -> bool {
    const SCHEMES: [&str; 12] = [
        "Bearer",
        "Bearer:",
        "Basic",
        "Token",
        "Bot",
        "Key",
        "ApiKey",
        "Api-Key",
        "Api-Token",
        "SSWS",
        "OAuth",
        "Sentry-Bearer",
    ];
    is_in_word_list(word, &SCHEMES)
}
