//! Scans multi-word text: command lines, valid or malformed JSON, connection strings and prose.
//!
//! One tokenizer handles their common syntax: words, quoted strings, and keys followed by `=` or `:`.

use super::ValueContext;
use super::credential::is_credential;
use super::heuristics::{CharClassStats, has_url_scheme, is_in_word_list};
use super::names::{self, NameKind, classify_name, is_next_flag};
use super::prefix::is_auth_scheme_for_name;
use super::scanner::{ScanMode, SecretScanner};
use super::words::{is_quote, is_word_boundary, read_unquoted_word, take_prefix_until};
use crate::cursor::ServerField;

/// The token that precedes the current token.
#[derive(Clone, Copy, Default)]
struct PreviousToken<'t> {
    text: &'t str,
    /// The following `=` or `:`, if the token is a key.
    separator: Option<char>,
    is_quoted: bool,
}

impl SecretScanner<'_> {
    pub(super) fn scan_tokens(&mut self, text: &str) {
        let mut previous = PreviousToken::default();
        // The key of the enclosing array, if that key indicates a secret.
        let mut list_name = None;
        let mut after_semicolon = false;
        let mut offset = 0;
        while let Some(c) = text[offset..].chars().next() {
            let rest = &text[offset..];
            // ODBC quotes a password with braces.
            let is_braced = c == '{'
                && after_semicolon
                && previous.separator == Some('=')
                && !rest.starts_with("{{")
                && !rest.starts_with("{env:");
            let opens_string = (is_quote(c) || is_braced)
                && self.mode != ScanMode::IgnoreQuotes
                && (c == '"' || !text[..offset].ends_with(char::is_alphanumeric));
            // Outside JSON, a password may start with a bracket.
            let is_bracketed = self.is_strict && !previous.is_quoted && matches!(c, '{' | '[');
            let expected_kind =
                self.get_expected_kind(previous).filter(|_| is_value_start(rest, previous) || is_bracketed);

            let (token, len) = if opens_string {
                read_quoted_string(rest, c)
            } else if let Some(kind) = expected_kind {
                let value = read_unquoted_value(
                    rest,
                    previous.text,
                    after_semicolon && previous.separator == Some('='),
                );
                let value = if self.is_strict { extend_past_inner_quote(rest, value) } else { value };
                if self.scan_unquoted_value(previous, kind, value) {
                    offset += value.len();
                    previous = PreviousToken::default();
                    continue;
                }
                read_unquoted_word(rest)
            } else {
                read_unquoted_word(rest)
            };
            if len == 0 {
                match c {
                    '[' if previous.separator.is_some() && classify_name(previous.text).is_secret() => {
                        list_name = Some(previous.text)
                    }
                    ']' | '{' => list_name = None,
                    _ => {}
                }
                let ends_value =
                    previous.separator.is_some() && (c == ',' || c == '\n' && !previous.is_quoted);
                if ends_value || matches!(c, '{' | '}' | '[' | ']' | ';' | '|' | '&') {
                    previous = PreviousToken::default();
                }
                after_semicolon =
                    c == ';' || after_semicolon && c != '\n' && self.mode != ScanMode::IgnoreQuotes;
                offset += c.len_utf8();
                continue;
            }

            offset += len;
            let separator = parse_separator(&text[offset..], self.mode);
            offset += separator.map_or(0, |(_, len)| len);
            if opens_string {
                self.scan_quoted_string(
                    token,
                    list_name.map_or(self.infer_context(previous, token), ValueContext::Named),
                );
            } else if has_url_scheme(token) {
                self.scan_url(token);
            } else if separator.is_none() || self.mode != ScanMode::Exact {
                let name = previous
                    .separator
                    .map(|_| previous.text)
                    .or(names::parse_flag_name(previous.text))
                    .filter(|name| *name != "y");
                self.scan_word(
                    name.unwrap_or_default(),
                    token.trim_end_matches("*/").trim_end_matches(['.', ':']),
                );
            }
            // Skip comment markers between a flag and its value, and words such as "is" between a name and
            // its value.
            if opens_string || !is_in_word_list(token, &["//", "#", "*", "is", "was", "to"]) {
                previous = PreviousToken {
                    text: token,
                    separator: separator.map(|(c, _)| c),
                    is_quoted: opens_string,
                };
            }
        }
    }

    fn infer_context<'c>(&self, previous: PreviousToken<'c>, string: &str) -> ValueContext<'c> {
        match previous.text {
            _ if previous.separator.is_none() => match self.get_expected_kind(previous) {
                Some(kind)
                    if !previous.text.starts_with('-')
                        && is_credential(string, NameKind::Ambiguous)
                        && kind.is_secret() =>
                {
                    ValueContext::Named(previous.text)
                }
                _ => ValueContext::Argument { previous: Some(previous.text) },
            },
            name if name == ServerField::Command => ValueContext::Command,
            name if name == ServerField::Url => ValueContext::Url,
            name => ValueContext::Named(name),
        }
    }

    /// Returns the kind of credential expected after `previous`, if any.
    fn get_expected_kind(&self, previous: PreviousToken) -> Option<NameKind> {
        let is_name = previous.separator.is_some() || names::parse_flag_name(previous.text).is_some();
        if !is_name && self.mode == ScanMode::Exact {
            return is_in_word_list(previous.text, &["Bearer", "Basic"]).then_some(NameKind::Ambiguous);
        }
        let kind = classify_name(previous.text);
        let is_expected = kind.is_secret() || kind == NameKind::Ambiguous;
        (is_expected && (is_name || names::is_name(previous.text))).then_some(kind)
    }

    /// Scans the unquoted `value` after a key that indicates a secret. Returns false if the caller must
    /// tokenize `value` instead.
    fn scan_unquoted_value(&mut self, previous: PreviousToken, kind: NameKind, value: &str) -> bool {
        let is_assigned =
            previous.separator == Some('=') || previous.is_quoted && previous.separator.is_some();
        let is_plain = CharClassStats::from_text(value).transitions == 0;
        let is_certain = is_assigned
            || names::parse_flag_name(previous.text).is_some()
            || previous.separator.is_some() && self.mode != ScanMode::Exact;
        if value.is_empty() || is_next_flag(value) || value.len() < 64 && is_plain && !is_certain {
            return false;
        }
        if is_certain || has_url_scheme(value) {
            self.scan_value(value, ValueContext::Named(previous.text));
        } else if value.contains(['=', '/', '(']) && value.len() < 20 {
            return false;
        } else {
            let is_aggressive = self.mode != ScanMode::Exact && kind.is_secret();
            let value = value.trim_end_matches('.');
            self.scan_credential(
                previous.text,
                value,
                if is_aggressive { NameKind::Token } else { NameKind::Ambiguous },
            );
            if self.mode != ScanMode::Exact {
                self.scan_value(value, ValueContext::Argument { previous: None });
            }
        }
        true
    }

    /// Decodes the escapes in `content`, scans the decoded text and maps the matches to source offsets.
    fn scan_quoted_string(&mut self, content: &str, context: ValueContext) {
        let needs_decoding =
            if self.mode == ScanMode::Exact { content.contains("\\\"") } else { content.contains('\\') };
        if !needs_decoding {
            return self.scan_value(content, context);
        }
        let decoded: String = decode_escapes(content).map(|(_, c)| c).collect();
        let mut chars = decode_escapes(content).peekable();
        let mut decoded_offset = 0;
        let mut source_offset = |target: usize| {
            while decoded_offset < target
                && let Some((_, c)) = chars.next()
            {
                decoded_offset += c.len_utf8();
            }
            chars.peek().map_or(content.len(), |&(offset, _)| offset)
        };
        for secret_match in self.scan_decoded_text(&decoded, context) {
            self.push_match(
                &secret_match.label,
                &content[source_offset(secret_match.range.start)..source_offset(secret_match.range.end)],
            );
        }
    }
}

/// Returns the content and total length of the string at the start of `text`. An unterminated string ends at
/// the line ending.
fn read_quoted_string(text: &str, open: char) -> (&str, usize) {
    let start = open.len_utf8();
    let mut is_escaped = false;
    for (index, c) in text.char_indices().skip(1) {
        let closes = match open {
            '"' | '\'' => c == open,
            '{' => c == '}',
            '‘' | '’' => matches!(c, '‘' | '’' | '\''),
            _ => matches!(c, '“' | '”' | '"'),
        };
        if closes && !is_escaped {
            return (&text[start..index], index + c.len_utf8());
        }
        if matches!(c, '\n' | '\r') {
            return (text[start..index].trim_end_matches(|c| c == ',' || is_word_boundary(c)), index);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    (text[start..].trim_end_matches(|c| c == ',' || is_word_boundary(c)), text.len())
}

/// Returns whether `text` may start with an unquoted value. After `=`, a password may start with punctuation.
fn is_value_start(text: &str, previous: PreviousToken) -> bool {
    let is_syntax = |c| matches!(c, ',' | ';' | '{' | '[' | ']' | '}' | '\\' | ':' | '=');
    !text.starts_with(|c| is_word_boundary(c) || is_syntax(c))
        && !text.starts_with("//")
        && (previous.separator.is_some() || !text.starts_with(['(', ')', '&', '|', '>', '`']))
}

/// Returns the unquoted value at the start of `text`, including punctuation and a scheme such as `Bearer`.
fn read_unquoted_value<'t>(text: &'t str, name: &str, allows_spaces: bool) -> &'t str {
    if text.starts_with("$(") || text.starts_with('<') {
        let bracketed =
            take_prefix_until(text, |c, offset| offset > 64 || matches!(c, ')' | '>' | '"' | '\n'));
        if text[bracketed.len()..].starts_with([')', '>']) {
            return &text[..=bracketed.len()];
        }
    }
    let is_url = has_url_scheme(text);
    let starts_pair = |rest: &str| {
        let name = rest.bytes().take(40).take_while(|&byte| names::is_name_byte(byte)).count();
        name > 1 && rest[name..].starts_with(['=', ':'])
    };
    let mut spaces = 0;
    let value = take_prefix_until(text, |c, offset| match c {
        ' ' => {
            spaces += 1;
            let continues = allows_spaces && text[offset..].bytes().take(64).any(|byte| byte == b';');
            !(continues || spaces == 1 && is_auth_scheme_for_name(name, &text[..offset]))
        }
        ';' => !is_url,
        ',' | '&' => !is_url && (starts_pair(&text[offset + 1..]) || text[offset..].starts_with("&&")),
        _ => is_word_boundary(c),
    });
    let is_balanced = value.contains(['{', '(', '[']);
    value.trim_end_matches(|c| {
        matches!(c, ',' | ' ' | '\\' | '`') || !is_balanced && matches!(c, '}' | ')' | ']')
    })
}

/// Extends `value`, a prefix of `text`, to the end of the word if a quote inside the word follows `value`.
fn extend_past_inner_quote<'t>(text: &'t str, value: &'t str) -> &'t str {
    let ends_word = |c: char| c.is_whitespace() || c == ';';
    let Some(rest) = text[value.len()..].strip_prefix(is_quote).filter(|_| !value.is_empty()) else {
        return value;
    };
    if rest.is_empty()
        || rest.starts_with(|c| ends_word(c) || is_quote(c) || matches!(c, ',' | '}' | ']' | ')'))
    {
        return value;
    }
    &text[..text.len() - rest.len() + rest.find(ends_word).unwrap_or(rest.len())]
}

/// Returns the leading `=` or `:` separator of `text` and its end offset, if any.
fn parse_separator(text: &str, mode: ScanMode) -> Option<(char, usize)> {
    let mut quotes_left = if mode == ScanMode::IgnoreQuotes { 8 } else { 0 };
    let rest = text.trim_start_matches(|c| {
        let skips_quote = quotes_left > 0 && (is_quote(c) || c == '\\');
        quotes_left -= u8::from(skips_quote);
        skips_quote || matches!(c, ' ' | '\t' | '\u{a0}')
    });
    let (separator, after) = match rest.strip_prefix("=>").or(rest.strip_prefix([':', '：'])) {
        Some(after) => (':', after),
        None => ('=', rest.strip_prefix('=')?),
    };
    // `NAME= next` assigns an empty value, so the next word is treated as prose.
    let is_empty = separator == '=' && rest.len() == text.len() && after.starts_with(' ');
    Some((if is_empty { ':' } else { separator }, text.len() - after.len()))
}

/// Returns the decoded characters of `content` with their source offsets. Invalid escapes are preserved.
fn decode_escapes(content: &str) -> impl Iterator<Item = (usize, char)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let rest = &content[offset..];
        let first = rest.chars().next()?;
        let escape = match rest.as_bytes() {
            [b'\\', byte @ (b'"' | b'\\' | b'/' | b'\''), ..] => Some((char::from(*byte), 2)),
            [b'\\', b'n', ..] => Some(('\n', 2)),
            [b'\\', b'r', ..] => Some(('\r', 2)),
            [b'\\', b't', ..] => Some(('\t', 2)),
            [b'\\', b'u', ..] => rest
                .get(2..6)
                .and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?))
                .map(|c| (c, 6)),
            _ => None,
        };
        let (c, len) = escape.unwrap_or((first, first.len_utf8()));
        offset += len;
        Some((offset - len, c))
    })
}
