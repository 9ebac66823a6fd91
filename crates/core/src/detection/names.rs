//! Classifies variable, header, flag and parameter names by the type of value that they indicate.

use super::heuristics::{contains_random_token, is_in_word_list, lowercase_into_buffer, split_words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NameKind {
    /// A user-chosen secret with no fixed format.
    Password,
    /// A credential that is usually issued by a service.
    Token,
    /// A credential unless the value is natural-language text, because a key may also be an identifier.
    Key,
    /// A credential only if the value matches the randomness heuristics.
    Ambiguous,
    Neutral,
    /// An ID, digest, location or setting, which is non-secret even if the value is random.
    Public,
}

impl NameKind {
    pub(super) fn is_secret(self) -> bool {
        matches!(self, NameKind::Password | NameKind::Token | NameKind::Key)
    }
}

const MAX_NAME_LENGTH: usize = 128;

/// Later words of `name` take precedence: `TOKEN_URL` is a URL, and `URL_TOKEN` is a token.
pub(super) fn classify_name(name: &str) -> NameKind {
    if name.len() > MAX_NAME_LENGTH {
        return NameKind::Neutral;
    }
    let mut kind = NameKind::Neutral;
    let mut has_setting_prefix = false;
    let (mut last, mut last_len) = ([0; 24], 0);
    for word in split_words(name) {
        let mut buffer = [0; 24];
        let lower = lowercase_into_buffer(word, &mut buffer);
        has_setting_prefix |= last_len == 0 && is_setting_prefix(lower);
        kind = classify_word(kind, &last[..last_len], lower);
        (last_len, last) = (lower.len(), buffer);
    }
    if has_setting_prefix && kind.is_secret() { NameKind::Ambiguous } else { kind }
}

/// Returns the name in `--name` or `-n`, or `None` if `argument` is not a flag or has an inline value.
pub(super) fn parse_flag_name(argument: &str) -> Option<&str> {
    let name = argument.strip_prefix('-')?.trim_start_matches('-');
    is_name(name).then_some(name)
}

/// Returns whether `name` is a key for human-readable text, such as `description`.
pub(super) fn is_free_text_key(name: &str) -> bool {
    const KEYS: [&str; 8] =
        ["description", "comment", "comments", "note", "notes", "instructions", "title", "//"];
    is_in_word_list(name.trim_start_matches(['_', '$']), &KEYS)
}

pub(super) fn is_next_flag(value: &str) -> bool {
    let name = value.split('=').next().unwrap_or(value);
    parse_flag_name(name).is_some()
        && (value.starts_with("--") || name.len() <= 3)
        && !contains_random_token(name)
}

pub(super) fn is_name(text: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&text.len()) && text.bytes().all(is_name_byte)
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

#[rustfmt::skip]
fn classify_word(kind: NameKind, previous_word: &[u8], word: &[u8]) -> NameKind {
    match (previous_word, word) {
        (b"api", b"hash") | (b"session", b"string") | (b"li", b"at") | (b"honeycomb", b"team") => NameKind::Token,
        (b"seed" | b"recovery" | b"pass", b"phrase") => NameKind::Password,
        (b"session" | b"secret", b"id") | (b"auth" | b"access" | b"authorization", b"code") => NameKind::Ambiguous,
        (b"key", b"id") if kind == NameKind::Token => NameKind::Ambiguous,
        (b"page" | b"next" | b"max" | b"per" | b"eos" | b"bos" | b"pad" | b"stop", b"token") => NameKind::Public,
        (
            b"public" | b"pub" | b"publishable" | b"project" | b"space" | b"issue" | b"partition" | b"sort"
            | b"foreign" | b"cache" | b"site" | b"host" | b"object" | b"row" | b"routing" | b"idempotency"
            | b"team" | b"org" | b"organization" | b"board" | b"hot" | b"metadata" | b"file",
            b"key",
        ) => NameKind::Public,
        (
            b"api" | b"access" | b"secret" | b"private" | b"auth" | b"license" | b"licence" | b"master"
            | b"admin" | b"service" | b"role" | b"app" | b"application" | b"subscription" | b"account"
            | b"encryption" | b"signing" | b"client" | b"consumer",
            b"key" | b"keys",
        ) => NameKind::Token,
        (b"", b"key" | b"k" | b"t" | b"p" | b"code") => NameKind::Ambiguous,
        (_, b"pass" | b"pwd" | b"pw" | b"passphrase" | b"mnemonic" | b"senha" | b"passwort" | b"contrasena") => {
            NameKind::Password
        }
        (
            _,
            b"key" | b"pat" | b"jwt" | b"cookie" | b"cookies" | b"credential" | b"credentials" | b"creds"
            | b"sessdata" | b"sessionid",
        ) => NameKind::Key,
        (_, b"authorization" | b"bearer") => NameKind::Token,
        // A suffix that identifies the owner of the credential, as in `TOKEN_ORG`.
        (_, b"user" | b"org" | b"project" | b"account" | b"workspace" | b"env") if kind.is_secret() => NameKind::Ambiguous,
        (
            _,
            b"auth" | b"authentication" | b"oauth" | b"api" | b"keys" | b"secrets" | b"session" | b"sig"
            | b"signature" | b"salt" | b"license" | b"licence" | b"ak" | b"sk" | b"dsn" | b"webhook" | b"access"
            | b"private" | b"sas" | b"hmac" | b"psk" | b"totp" | b"appid" | b"basic" | b"clave" | b"chave"
            | b"wallet",
        ) => if kind.is_secret() { kind } else { NameKind::Ambiguous },
        (b"" | b"api" | b"access" | b"auth", b"tokens") => NameKind::Ambiguous,
        _ if is_non_secret_word(word) => NameKind::Public,
        _ if word.ends_with(b"password") || word.ends_with(b"passwd") => NameKind::Password,
        _ if TOKEN_SUFFIXES.iter().any(|suffix| word.ends_with(suffix.as_bytes())) => NameKind::Token,
        _ if word.ends_with(b"key") || word.ends_with(b"pass") || word.ends_with(b"pwd") => NameKind::Ambiguous,
        _ if kind == NameKind::Token => NameKind::Key,
        _ => kind,
    }
}

const TOKEN_SUFFIXES: [&str; 7] =
    ["token", "secret", "apikey", "accesskey", "secretkey", "privatekey", "appkey"];

/// Returns whether a name that starts with `word` denotes a boolean or a number: `--no-auth`, `USE_TOKEN`,
/// `MAX_TOKENS`.
#[rustfmt::skip]
fn is_setting_prefix(word: &[u8]) -> bool {
    matches!(
        word,
        b"no" | b"use" | b"enable" | b"disable" | b"skip" | b"require" | b"allow" | b"max" | b"min" | b"show"
            | b"hide" | b"ask" | b"has" | b"is" | b"without" | b"ignore" | b"mask" | b"redact"
    )
}

#[rustfmt::skip]
fn is_non_secret_word(word: &[u8]) -> bool {
    matches!(
        word,
        b"id" | b"ids" | b"uuid" | b"guid" | b"sid" | b"clientid" | b"sha" | b"hash" | b"digest" | b"checksum"
            | b"commit" | b"rev" | b"revision" | b"ref" | b"fingerprint" | b"thumbprint" | b"stamp" | b"integrity"
            | b"url" | b"uri" | b"endpoint" | b"host" | b"hostname" | b"port" | b"domain" | b"address" | b"addr"
            | b"file" | b"files" | b"filename" | b"keyfile" | b"path" | b"dir" | b"directory" | b"folder"
            | b"location" | b"store" | b"storage" | b"vault" | b"cache" | b"bucket" | b"region" | b"arn"
            | b"name" | b"names" | b"user" | b"username" | b"email" | b"alias" | b"label" | b"prefix" | b"field"
            | b"type" | b"kind" | b"mode" | b"method" | b"scheme" | b"format" | b"algorithm" | b"provider"
            | b"source" | b"backend" | b"strategy" | b"policy" | b"scope" | b"scopes" | b"issuer" | b"audience"
            | b"env" | b"var" | b"variable" | b"stdin" | b"command" | b"cmd" | b"helper" | b"prompt" | b"param"
            | b"limit" | b"count" | b"length" | b"size" | b"budget" | b"tokens" | b"threshold" | b"usage"
            | b"ttl" | b"timeout" | b"expiry" | b"expires" | b"expiration" | b"lifetime" | b"interval"
            | b"enabled" | b"disabled" | b"required" | b"version" | b"model" | b"tag" | b"branch" | b"image"
            | b"project" | b"tenant" | b"workspace" | b"org" | b"organization" | b"profile" | b"account"
            | b"subscription" | b"database" | b"channel" | b"contract" | b"mint" | b"symbol" | b"pubkey"
            | b"publickey" | b"cert" | b"certificate" | b"sheet" | b"spreadsheet" | b"page"
            | b"encoding" | b"estimator" | b"hasher" | b"curve" | b"mount" | b"namespace" | b"retries"
    )
}

/// Returns whether the environment variable, header or flag `name` indicates a credential.
pub fn is_secret_name(name: &str) -> bool {
    classify_name(name).is_secret()
}
