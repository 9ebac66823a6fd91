//! Rewrites the notation of README examples as JSON: `...` for omitted parts, and an unquoted `<PLACEHOLDER>`.

use serde_json::Value;

use crate::text::truncate_chars;

const MAX_PLACEHOLDER_LENGTH: usize = 80;

/// Returns `text` without ellipses and with quoted placeholders. Strings, comments and line numbers are kept.
pub fn rewrite_readme_syntax(text: &str) -> String {
    let (mut output, mut rest) = (String::with_capacity(text.len()), text);
    let mut follows_key = false;
    while let Some(first) = rest.chars().next() {
        let ellipsis_length = get_ellipsis_length(rest);
        let (token, after) = rest.split_at(ellipsis_length.unwrap_or_else(|| get_token_length(rest, first)));
        rest = after;
        match ellipsis_length {
            // An omitted value becomes a placeholder, so that the import asks for it.
            Some(_) if follows_key => output += "\"<value>\"",
            Some(_) => rest = rest.trim_start_matches([' ', '\t']).strip_prefix(',').unwrap_or(rest),
            None if first == '<' && token.len() > 1 => output += &Value::from(token).to_string(),
            None => output += token,
        }
        if !first.is_whitespace() && first != '/' {
            follows_key = first == ':';
        }
    }
    output
}

/// Returns the byte length of the ellipsis at the start of `text`, with any prose such as `... other servers`.
fn get_ellipsis_length(text: &str) -> Option<usize> {
    (text.starts_with("...") || text.starts_with('…'))
        .then(|| text.find([',', '"', '{', '}', '[', ']', '\n']).unwrap_or(text.len()))
}

/// Returns the byte length of the string, comment, placeholder or single character at the start of `text`.
fn get_token_length(text: &str, first: char) -> usize {
    let rest = &text[first.len_utf8()..];
    let rest_length = match first {
        '"' | '\'' => get_string_length(rest, first),
        '“' => get_string_length(rest, '”'),
        '/' if rest.starts_with('*') => rest.find("*/").map_or(rest.len(), |end| end + 2),
        '/' if rest.starts_with('/') => rest.find('\n').unwrap_or(rest.len()),
        '<' => {
            let head = truncate_chars(rest, MAX_PLACEHOLDER_LENGTH);
            let end = head.find(['<', '>', '"', '\n']).filter(|end| head[*end..].starts_with('>'));
            end.map_or(0, |end| end + 1)
        }
        _ => 0,
    };
    first.len_utf8() + rest_length
}

/// Returns the byte length of `text` up to and including `closing_quote`, or up to the end of the line.
fn get_string_length(text: &str, closing_quote: char) -> usize {
    let mut characters = text.char_indices();
    while let Some((offset, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '\n' => return offset,
            _ if character == closing_quote => return offset + character.len_utf8(),
            _ => {}
        }
    }
    text.len()
}
