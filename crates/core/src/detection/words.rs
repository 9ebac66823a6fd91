//! Finds the end of an unquoted word.

use super::heuristics::has_url_scheme;
use super::names::classify_name;
use super::reference;

pub(super) fn is_single_word(text: &str) -> bool {
    read_unquoted_word(text).1 == text.len()
}

pub(super) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '“' | '”' | '„' | '‘' | '’')
}

pub(super) fn is_word_boundary(c: char) -> bool {
    c.is_whitespace() || is_quote(c)
}

/// Returns the word or URL at the start of `text`, and its length. A key ends before its `=` or `:`.
pub(super) fn read_unquoted_word(text: &str) -> (&str, usize) {
    if has_url_scheme(text) {
        let url = take_prefix_until(text, |c, _| is_word_boundary(c))
            .trim_end_matches([',', '.', ';', ')', ']', '\\']);
        return (url, url.len());
    }
    let mut is_name = true;
    let word = take_prefix_until(text, |c, offset| {
        let ends = match c {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-' | '.' => return false,
            '/' if offset == 0 => return false,
            ',' | ';' | '{' | '}' | '[' | ']' | '(' | ')' | '&' | '|' | '<' | '>' | '`' | '?' | '：'
            | '，' => true,
            // A trailing `=` may be Base64 padding.
            '=' => {
                offset == 0
                    || text[offset..].trim_start_matches('=').starts_with(|c: char| !c.is_whitespace())
                        && !text[..offset].ends_with('=')
                    || offset < 20
            }
            ':' => {
                let after = &text[offset + 1..];
                offset == 0
                    || after.is_empty()
                    || after.starts_with(is_word_boundary)
                    || has_url_scheme(after)
                    || is_name && classify_name(&text[..offset]).is_secret()
            }
            _ => is_word_boundary(c),
        };
        is_name = false;
        ends
    });
    (word, word.len())
}

/// Returns the prefix of `text` before the first character that satisfies `ends`, skipping `${...}` and
/// references.
pub(super) fn take_prefix_until(text: &str, mut ends: impl FnMut(char, usize) -> bool) -> &str {
    let mut offset = 0;
    while let Some(c) = text[offset..].chars().next() {
        let whole = if c == '$' {
            reference::get_variable_length(&text[offset..])
        } else {
            reference::get_reference_length(text, offset)
        };
        offset += match whole {
            Some(len) => len,
            None if ends(c, offset) => break,
            None => c.len_utf8(),
        };
    }
    &text[..offset]
}
