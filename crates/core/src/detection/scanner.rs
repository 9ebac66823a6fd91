//! Parses a string by its structure and collects the ranges of its secrets.

use std::ops::Range;

use super::credential::{is_credential, is_standalone_token};
use super::heuristics::{has_password_punctuation, has_url_scheme, is_in_word_list, is_number};
use super::names::{self, NameKind, classify_name, is_free_text_key, is_next_flag};
use super::prefix::{is_auth_scheme_for_name, split_name_and_value, strip_auth_scheme};
use super::{SecretMatch, ValueContext, reference, sort_and_merge_matches, token_patterns, words};
use crate::text::get_subslice_range;

/// Invariant: every `&str` that the methods scan is a subslice of `text`, from which match ranges are
/// computed.
pub(super) struct SecretScanner<'t> {
    text: &'t str,
    pub mode: ScanMode,
    /// Enables strict detection. Set by `find_possible_secrets`.
    pub is_strict: bool,
    depth: u8,
    matches: Vec<SecretMatch>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScanMode {
    /// Weights false positives and false negatives equally.
    Exact,
    /// Prefers false positives to false negatives, for masking.
    Aggressive,
    /// Like `Aggressive`, but treats quotes as whitespace.
    IgnoreQuotes,
}

/// Limits string nesting, because each level rescans the text.
const MAX_DEPTH: u8 = 12;

impl<'t> SecretScanner<'t> {
    pub(super) fn new(text: &'t str, mode: ScanMode) -> Self {
        SecretScanner { text, mode, is_strict: false, depth: 0, matches: Vec::new() }
    }

    pub(super) fn scan_value(&mut self, value: &str, context: ValueContext) {
        let trimmed = value.trim();
        if trimmed.len() < 3 && !self.is_strict || self.depth >= MAX_DEPTH {
            return;
        }
        self.depth += 1;
        match context {
            ValueContext::Command => self.scan_tokens(trimmed),
            ValueContext::Url if !trimmed.contains(' ') || self.is_strict => self.scan_url(trimmed),
            ValueContext::Url => self.scan_tokens(trimmed),
            ValueContext::Named(name) => self.scan_named_value(name, value),
            ValueContext::Argument { previous } => self.scan_argument(value, previous.unwrap_or_default()),
        }
        self.depth -= 1;
    }

    fn scan_argument(&mut self, value: &str, previous: &str) {
        let (previous, value) =
            value.strip_prefix("--env=").map_or((previous, value), |pair| ("--env", pair));
        match names::parse_flag_name(previous) {
            _ if is_in_word_list(previous, &["-c", "-lc", "-ic", "-lic", "/c", "/k", "-Command"]) => {
                self.scan_tokens(value)
            }
            Some("e" | "env") => match split_name_and_value(value) {
                Some((name, rest)) => self.scan_value(rest, ValueContext::Named(name)),
                None => self.scan_structure("", value.trim()),
            },
            // Boolean flags that commonly precede the positional arguments.
            Some("y" | "yes" | "stdio" | "read-only" | "readonly" | "verbose" | "debug" | "headless") => {
                self.scan_structure("", value.trim())
            }
            // A name and its value passed as two consecutive arguments. Docker's `-e NAME` is followed by an
            // image name, not a value.
            None if is_named_credential(previous, value) => self.push_match(previous, value),
            None if self.is_strict && is_punctuated_named_value(previous, value) => {
                self.scan_credential(previous, value, NameKind::Ambiguous)
            }
            None => self.scan_structure("", value.trim()),
            Some(_) if is_next_flag(value) => self.scan_structure("", value.trim()),
            Some(name) => self.scan_named_value(name, value),
        }
    }

    fn scan_named_value(&mut self, name: &str, value: &str) {
        let kind = classify_name(name);
        let trimmed = value.trim();
        let is_valid_json = || serde_json::from_str::<serde::de::IgnoredAny>(trimmed).is_ok();
        let is_structured =
            is_json(trimmed) && (!self.is_strict || is_valid_json()) || has_url_scheme(trimmed);
        let is_entirely_secret = self.is_strict && kind == NameKind::Password;
        if matches!(kind, NameKind::Neutral | NameKind::Public) || is_structured && !is_entirely_secret {
            return self.scan_structure(name, trimmed);
        }
        let previous_count = self.matches.len();
        match strip_auth_scheme(trimmed) {
            _ if kind == NameKind::Password => self.scan_credential(name, strip_quotes(value), kind),
            Some(token) => self.scan_credential(name, strip_quotes(token), NameKind::Token),
            None if kind == NameKind::Ambiguous => {
                self.scan_structure(name, trimmed);
                if self.matches.len() == previous_count {
                    self.scan_credential(name, trimmed, kind);
                }
            }
            None => {
                let token =
                    trimmed.split_once(' ').filter(|(scheme, _)| is_auth_scheme_for_name(name, scheme));
                let is_word = |scheme: &str| scheme.chars().all(|it| it.is_ascii_alphabetic() || it == '-');
                let token = token.filter(|(scheme, _)| !self.is_strict || is_word(scheme));
                self.scan_credential(
                    name,
                    strip_quotes(token.map_or(trimmed, |(_, token)| token.trim())),
                    kind,
                );
            }
        }
    }

    /// Scans `value` by its syntax when `name` is empty or does not determine whether `value` is secret.
    fn scan_structure(&mut self, name: &str, value: &str) {
        if self.is_strict {
            self.scan_unsplit_value(name, value);
        }
        if has_url_scheme(value) && !value.contains(' ') {
            self.scan_url(value);
        } else if let Some((key, rest)) =
            split_name_and_value(value).filter(|(_, rest)| !has_more_pairs(rest))
            && (classify_name(key).is_secret() && (!rest.starts_with(' ') || !is_free_text_key(name)))
        {
            let rest =
                if value[..value.len() - rest.len()].ends_with(':') { rest.trim_start() } else { rest };
            self.scan_value(rest, ValueContext::Named(key));
        } else if words::is_single_word(value) {
            self.scan_word(name, value);
        } else {
            self.scan_tokens(value);
        }
    }

    /// Scans a single `word` for a login password, encoded JSON or a random token.
    pub(super) fn scan_word(&mut self, name: &str, word: &str) {
        if word.len() < 8 {
            return;
        }
        if let Some(password) = find_login_password(name, word) {
            self.scan_credential("PASSWORD", password, NameKind::Password);
        } else if word.starts_with("eyJ") && !word.contains('.') {
            self.scan_encoded_value(name, word);
        } else if is_standalone_token(word) {
            let kind = classify_name(name);
            let is_aggressive = (self.mode != ScanMode::Exact || self.is_strict) && kind != NameKind::Public;
            if name.is_empty() || is_aggressive || is_credential(word, kind) {
                self.push_match(name, word);
            }
        } else if let Some(password) = word.strip_prefix("-p").filter(|rest| !rest.contains('-')) {
            self.scan_credential("PASSWORD", password, NameKind::Ambiguous);
        }
    }

    /// Records `value` if it is a credential of `kind`. Text adjacent to a reference must match the
    /// randomness heuristics.
    pub(super) fn scan_credential(&mut self, name: &str, value: &str, kind: NameKind) {
        if self.is_strict {
            return self.push_possible_secret(name, value, kind);
        }
        for part in reference::find_literal_ranges(value) {
            let is_whole = part.len() == value.len();
            let part = &value[part];
            // Only a password may contain spaces.
            let mut words = part.trim().split(|it| it == ' ' && kind == NameKind::Password);
            if is_whole && is_credential(part, kind) {
                self.push_match(name, part);
            } else if !is_whole && words.any(|word| is_credential(word, NameKind::Ambiguous)) {
                self.push_match(name, part.trim_matches([' ', ':']));
            }
        }
    }

    /// Scans `decoded`, a decoded substring of `text`. The returned ranges are relative to `decoded`.
    pub(super) fn scan_decoded_text(&self, decoded: &str, context: ValueContext) -> Vec<SecretMatch> {
        let mut inner = SecretScanner { text: decoded, matches: Vec::new(), ..*self };
        inner.scan_value(decoded, context);
        if self.is_strict { inner.into_matches() } else { inner.finalize_matches("") }
    }

    pub(super) fn push_match(&mut self, name: &str, secret: &str) {
        if !secret.is_empty() {
            self.matches.push(create_match(name, get_subslice_range(self.text, secret)));
        }
    }

    pub(super) fn into_matches(mut self) -> Vec<SecretMatch> {
        sort_and_merge_matches(&mut self.matches);
        self.matches
    }

    /// Adds vendor-prefix matches labelled `name` and returns all matches, sorted and excluding references.
    pub(super) fn finalize_matches(mut self, name: &str) -> Vec<SecretMatch> {
        token_patterns::for_each_token(self.text, |range| self.matches.push(create_match(name, range)));
        sort_and_merge_matches(&mut self.matches);
        if self.matches.is_empty() { self.matches } else { exclude_references(self.text, self.matches) }
    }
}

fn create_match(name: &str, range: Range<usize>) -> SecretMatch {
    let name = name.trim_start_matches('-');
    SecretMatch {
        range,
        label: if names::is_name(name) && name.len() > 1 { name } else { "TOKEN" }.to_owned(),
    }
}

/// Subtracts the ranges of the references in `text` from `matches`, which must be sorted.
fn exclude_references(text: &str, matches: Vec<SecretMatch>) -> Vec<SecretMatch> {
    let mut parts = reference::find_literal_ranges(text).peekable();
    let mut kept = Vec::with_capacity(matches.len());
    for secret_match in matches {
        while let Some(part) = parts.peek().filter(|part| part.start < secret_match.range.end) {
            let range = part.start.max(secret_match.range.start)..part.end.min(secret_match.range.end);
            if !range.is_empty() {
                kept.push(SecretMatch { range, label: secret_match.label.clone() });
            }
            if part.end > secret_match.range.end {
                break;
            }
            parts.next();
        }
    }
    kept
}

fn is_named_credential(name: &str, value: &str) -> bool {
    value.len() >= 8
        && names::is_name(name)
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && classify_name(name).is_secret()
        && is_credential(value, NameKind::Ambiguous)
}

fn is_punctuated_named_value(name: &str, value: &str) -> bool {
    names::is_name(name)
        && classify_name(name).is_secret()
        && has_password_punctuation(value)
        && !value.starts_with('-')
}

/// Returns whether `rest` contains further settings, as in a connection string or a command line.
fn has_more_pairs(rest: &str) -> bool {
    rest.contains(" -")
        || rest.contains(" && ")
        || rest.split([';', ',', '&', ' ', '\n']).skip(1).any(|piece| {
            piece
                .split_once('=')
                .is_some_and(|(name, value)| names::is_name(name) && !value.trim_matches('=').is_empty())
        })
}

pub(super) fn is_json(value: &str) -> bool {
    value.strip_prefix(['{', '[']).is_some_and(|rest| rest.trim_start().starts_with(['"', '\'', '\\', '{']))
}

fn strip_quotes(value: &str) -> &str {
    ['"', '\''].iter().find_map(|&quote| value.strip_circumfix(quote, quote)).unwrap_or(value)
}

/// Returns the password in `user:password@host` without a scheme, Oracle's `user/password@host:port`, or
/// `--user name:password`.
fn find_login_password<'w>(name: &str, word: &'w str) -> Option<&'w str> {
    let word = word.strip_prefix("jdbc:oracle:thin:").unwrap_or(word);
    let Some((login, host)) = word.rsplit_once('@') else {
        let password =
            &word[reference::find_literal_byte(word, b":").filter(|_| matches!(name, "u" | "user"))? + 1..];
        return (!is_number(password) && !word.starts_with(password)).then_some(password);
    };
    let has_port = host
        .split_once(':')
        .is_some_and(|(name, rest)| name != "sha256" && rest.starts_with(|c: char| c.is_ascii_digit()));
    let is_host = has_port
        || matches!(host, "tcp" | "unix")
        || host.starts_with("localhost")
        || host.starts_with(char::is_alphabetic) && host.contains('.');
    let split = reference::find_literal_byte(login, if has_port { b":/" } else { b":" })?;
    let is_package =
        split <= 1 || is_in_word_list(&login[..split], &["npm", "jsr", "github", "mailto", "git", "pypi"]);
    (is_host && !is_package).then(|| &login[split + 1..])
}
