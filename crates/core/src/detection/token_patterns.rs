//! Detects credentials by vendor-specific prefixes and formats, independently of context.

use std::ops::Range;

use super::heuristics::{CharClassStats, is_hex, is_number, is_random_uppercase, is_uuid};
use super::placeholder::is_placeholder_credential;

pub(super) fn for_each_token(text: &str, mut on_match: impl FnMut(Range<usize>)) {
    const MIN_TOKEN_LENGTH: usize = 20;
    let bytes = text.as_bytes();
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let mut offset = 0;
    while offset + MIN_TOKEN_LENGTH <= bytes.len() {
        let mut len = bytes[offset..].iter().take_while(is_part).count();
        if len > 0 {
            let rest = &text[offset..];
            if let Some((_, extra_characters)) =
                EXTRA_CHARACTERS_BY_PREFIX.iter().find(|(prefix, _)| rest.starts_with(prefix))
            {
                len = bytes[offset..]
                    .iter()
                    .take_while(|byte| is_part(byte) || extra_characters.contains(byte))
                    .count();
                len = rest[..len].trim_end_matches(['.', ':']).len();
            }
            if let Some(token_length) = get_private_key_length(rest)
                .or_else(|| get_dotted_token_length(rest))
                .or_else(|| get_asana_token_length(rest))
            {
                len = token_length;
                on_match(offset..offset + len);
            } else if len >= MIN_TOKEN_LENGTH && has_vendor_prefix(&rest[..len]) {
                on_match(offset..offset + len);
            } else if is_bot_token(rest, len)
                || is_airtable_token(rest, len)
                || is_salesforce_token(rest, len)
            {
                let tail = bytes[offset + len + 1..]
                    .iter()
                    .take_while(|byte| is_part(byte) || **byte == b'.')
                    .count();
                len = rest[..len + 1 + tail].trim_end_matches('.').len();
                on_match(offset..offset + len);
            }
        }
        offset += len.max(1);
    }
}

#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glptt-", "gldt-", "glrt-", "glsa_", "glc_",
    "sk-", "sk_", "rk_live_", "rk_test_", "whsec_", "xoxb-", "xoxp-", "xoxa-", "xoxc-", "xoxd-", "xoxe-", "xoxs-",
    "xapp-", "AIza", "GOCSPX-", "sbp_", "sb_secret_", "ntn_", "secret_", "figd_", "figu_", "lin_api_",
    "lin_oauth_", "pplx-", "tvly-", "fc-", "hf_", "r8_", "gsk_", "xai-", "nvapi-", "npm_", "pypi-", "dckr_pat_",
    "dop_v1_", "doo_v1_", "dapi", "shpat_", "shpss_", "shpca_", "ATATT", "ATCTT", "ATBB", "sntrys_", "sntryu_",
    "squ_", "sqp_", "sqa_", "PMAK-", "NRAK-", "napi_", "nfp_", "rnd_", "re_", "phx_", "pcsk_", "ctx7sk-",
    "apify_api_", "jina_", "lsv2_", "pat-na1-", "pat-eu1-", "xkeysib-", "pul-", "pscale_", "tskey-", "e2b_",
    "bb_live_", "cfut_", "sq0atp-", "sq0csp-", "ops_", "cfat_", "AVNS_", "AGE-SECRET-KEY-", "fm2_", "perm:", "perm-",
];

/// Token prefixes with the additional punctuation characters that their tokens can contain.
const EXTRA_CHARACTERS_BY_PREFIX: [(&str, &[u8]); 8] = [
    ("ATATT", b"="),
    ("ATCTT", b"="),
    ("sntrys_", b"+/="),
    ("glc_", b"+/="),
    ("fm2_", b"+/="),
    ("xoxd-", b"+/=%"),
    ("perm:", b":.="),
    ("perm-", b".="),
];

fn has_vendor_prefix(word: &str) -> bool {
    if word.starts_with("AKIA") || word.starts_with("ASIA") {
        let is_key_id = word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9'));
        return is_key_id && word.len() == 20 && !is_placeholder_credential(word);
    }
    // ClickUp keys contain a numeric user ID. Other keys with the `pk_` prefix are publishable.
    if let Some((user, tail)) = word.strip_prefix("pk_").and_then(|rest| rest.split_once('_')) {
        return is_number(user) && is_random_suffix(tail) && !is_placeholder_credential(word);
    }
    // Mailgun's `key-` prefix is too common to match alone. Mailchimp keys end with a data center ID.
    let mail_key = word
        .strip_prefix("key-")
        .or(word.split_once("-us").filter(|(_, centre)| is_number(centre)).map(|it| it.0));
    if mail_key.is_some_and(|key| key.len() == 32 && is_hex(key)) {
        return !is_placeholder_credential(word);
    }
    let first = word.as_bytes()[0];
    let mut candidates = PREFIXES.iter().filter(|prefix| prefix.as_bytes()[0] == first);
    candidates.find_map(|prefix| word.strip_prefix(prefix)).is_some_and(is_random_suffix)
        && !is_placeholder_credential(word)
}

/// Returns whether `tail`, the text after a token prefix, appears random. The threshold is lower than for
/// unprefixed tokens, but rejects names such as `sk-learn-model-server-v2`.
fn is_random_suffix(tail: &str) -> bool {
    let transitions = CharClassStats::from_text(tail).transitions;
    let is_mixed = transitions >= 4 && transitions * 7 >= tail.len();
    tail.len() >= 16 && (is_mixed || is_hex(tail) || is_uuid(tail) || is_random_uppercase(tail))
}

/// Returns the length of a leading JWT or other dot-separated token.
fn get_dotted_token_length(text: &str) -> Option<usize> {
    const PREFIXES: [&str; 9] =
        ["eyJ", "ya29.", "SG.", "AQ.", "hvs.", "sk.eyJ", "dp.st.", "dt0c01.", "dt0s16."];
    let prefix = PREFIXES.iter().find(|prefix| text.starts_with(**prefix))?;
    // The limit of four dots prevents quadratic rescanning of repeated prefixes.
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let mut dots = 0;
    let len = text
        .bytes()
        .take_while(|byte| {
            dots += usize::from(*byte == b'.');
            is_part(byte) && dots <= 4
        })
        .count();
    let token = text[..len].trim_end_matches('.');
    let is_complete = token.len() >= 30 && (*prefix != "eyJ" || token.contains('.'));
    (is_complete
        && is_random_suffix(token)
        && !is_placeholder_credential(token)
        && !text[token.len()..].starts_with("..."))
    .then_some(token.len())
}

/// Matches Telegram's `<bot id>:AA...`, where the ID is `len` bytes long.
fn is_bot_token(text: &str, len: usize) -> bool {
    (8..=13).contains(&len)
        && text[len..].starts_with(":AA")
        && is_number(text[..len].trim_start_matches("bot"))
        && text.get(len + 1..len + 33).is_some_and(is_random_suffix)
}

/// Matches Airtable's `pat<id>.<hex>`, whose first component is `len` bytes long.
fn is_airtable_token(text: &str, len: usize) -> bool {
    len == 17
        && text.starts_with("pat")
        && text.get(len..len + 65).and_then(|rest| rest.strip_prefix('.')).is_some_and(is_hex)
}

/// Matches Salesforce's `<organization id>!AQ...`, whose first component is `len` bytes long.
fn is_salesforce_token(text: &str, len: usize) -> bool {
    len == 15
        && text.starts_with("00D")
        && text[len..].starts_with("!A")
        && text.get(len + 1..len + 33).is_some_and(is_random_suffix)
}

/// Returns the length of a leading Asana token: `1/<user>:<hex>` or `2/<user>/<app>:<hex>`.
fn get_asana_token_length(text: &str) -> Option<usize> {
    let ids = text.strip_prefix("1/").or(text.strip_prefix("2/"))?;
    let colon = 2 + ids.bytes().take(40).position(|byte| !byte.is_ascii_digit() && byte != b'/')?;
    let key = text.get(colon..colon + 33)?.strip_prefix(':')?;
    (colon > 10 && is_hex(key) && !is_placeholder_credential(key)).then_some(colon + 33)
}

/// Returns the length of a leading PEM private key, including the footer if it is present.
fn get_private_key_length(text: &str) -> Option<usize> {
    let label = text.strip_prefix("-----BEGIN ")?;
    let label = &label[..label.bytes().take(40).position(|byte| byte == b'-')?];
    let rest = text[11 + label.len()..].strip_prefix("-----").filter(|_| label.contains("PRIVATE KEY"))?;
    let body = &rest[..rest.find(['-', '"', '\'']).unwrap_or(rest.len())];
    let footer = rest[body.len()..].strip_prefix("-----END ").and_then(|end| end.strip_prefix(label));
    let after = match footer {
        Some(footer) => footer.trim_start_matches('-').len(),
        None => rest.len() - body.trim_end_matches(['\\', ' ', '\n', '\r']).len(),
    };
    (CharClassStats::from_text(body).transitions >= 8).then_some(text.len() - after)
}
