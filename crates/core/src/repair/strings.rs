//! Scans string literals and repairs their quotes, backslashes and control characters.

use std::ops::Range;

use super::confusables::{is_invalid_whitespace, is_quote};
use super::error::{RepairError, SyntaxErrorKind};
use super::plan::RepairPlan;

/// Scans the string literal at `start` and returns its end offset.
pub(super) fn scan_string(text: &str, start: usize, plan: &mut RepairPlan) -> Result<usize, RepairError> {
    let open = get_char_at(text, start);
    let from = start + open.len_utf8();
    let rest = &text[from..];
    let to = from
        + find_closing_quote(rest, open).ok_or_else(|| {
            if rest.contains(['\n', '\r']) {
                RepairError::new(start, SyntaxErrorKind::UnterminatedString)
            } else {
                RepairError::new(start, SyntaxErrorKind::TruncatedString)
            }
        })?;
    let close = get_char_at(text, to);
    let end = to + close.len_utf8();

    if open == '\'' {
        plan.record_error(start, SyntaxErrorKind::SingleQuotes);
    } else if open != '"' || close != '"' {
        plan.record_error(start, SyntaxErrorKind::CurlyQuotes);
    }
    for (quote, range) in [(open, start..from), (close, to..end)] {
        if quote != '"' {
            plan.replace_range(range, "\"");
        }
    }
    repair_content(text, from..to, open, plan)?;
    Ok(end)
}

fn is_single_quote(quote: char) -> bool {
    matches!(quote, '\'' | '‘' | '’')
}

fn get_char_at(text: &str, offset: usize) -> char {
    text[offset..].chars().next().unwrap_or('"')
}

/// Returns the index of the closing quote in `rest`, the text after the opening quote `open`.
fn find_closing_quote(rest: &str, open: char) -> Option<usize> {
    // The index of a curly quote or of a quote after a path's trailing backslash, used if no valid terminator
    // follows.
    let mut fallback = None;
    let mut is_escaped = false;
    for (index, c) in rest.char_indices().take_while(|(_, c)| !matches!(c, '\n' | '\r')) {
        if is_quote(c) && is_single_quote(c) == is_single_quote(open) {
            let is_terminator = is_value_end(&rest[index + c.len_utf8()..]);
            if open == '"' && c == '"' && !is_escaped {
                return match fallback {
                    _ if is_terminator && !is_separator_only(rest, fallback, index) => Some(index),
                    Some(_) => fallback,
                    None => get_unescaped_json_length(rest, index).or(Some(index)),
                };
            }
            if is_terminator && open != '"' && (!is_escaped || has_path_prefix(&rest[..index])) {
                return Some(index);
            }
            if is_terminator && fallback.is_none() && (!is_escaped || has_path_prefix(&rest[..index])) {
                fallback = Some(index);
            }
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    fallback
}

/// Returns whether only a comma separates a path's `\"` from `next_quote`, as in `"C:\a\", ""`.
fn is_separator_only(rest: &str, fallback: Option<usize>, next_quote: usize) -> bool {
    fallback.is_some_and(|index| rest[index..next_quote].trim_end() == "\",")
}

/// Returns the length of an unescaped JSON object embedded in a string, as in `"{"key": "value"}"`.
fn get_unescaped_json_length(rest: &str, first_quote: usize) -> Option<usize> {
    if rest[..first_quote].trim_end() != "{" {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<serde_json::Value>();
    values.next()?.ok()?;
    let (json, after) = rest.split_at(values.byte_offset());
    (after.starts_with('"') && !json.contains(['\\', '\n', '\r'])).then_some(json.len())
}

/// Returns whether `after` can follow a string literal.
fn is_value_end(after: &str) -> bool {
    let next = after.trim_start_matches(|c| c == ' ' || c == '\t' || is_invalid_whitespace(c));
    let is_spaced = next.len() < after.len();
    next.is_empty()
        || next.starts_with([',', ':', '}', ']', '\n', '\r', '，', '：', '｝', '］'])
        || is_spaced && (next.starts_with(is_quote) || next.starts_with(['#', '=', '{', '[']))
        || next.starts_with("//")
        || next.starts_with("/*")
}

fn repair_content(
    text: &str,
    range: Range<usize>,
    open: char,
    plan: &mut RepairPlan,
) -> Result<(), RepairError> {
    let content = &text[range.clone()];
    if !content.contains(|c| matches!(c, '\\' | '"' | '\0'..='\u{1f}')) {
        return Ok(());
    }
    let has_invalid_escape =
        find_unpaired_backslashes(content).any(|index| !is_escape_sequence(&content[index + 1..]));
    let is_path = if has_invalid_escape {
        contains_windows_path(content)
    } else {
        starts_with_drive(content) && find_unpaired_backslashes(content).next() == Some(2)
    };

    let mut first_error = None;
    let is_unc_path =
        content.strip_prefix("\\\\").is_some_and(|host| !host.starts_with('\\') && !host.contains("\\\\"));
    if is_path && is_unc_path {
        plan.insert_text(range.start, "\\\\");
    }
    for index in find_unpaired_backslashes(content) {
        let (offset, after) = (range.start + index, &content[index + 1..]);
        plan.check_edit_limit(offset)?;
        if after.starts_with('\'') && (is_single_quote(open) || !starts_with_drive(content)) {
            plan.delete_range(offset..offset + 1);
            if !is_single_quote(open) {
                first_error.get_or_insert((offset, SyntaxErrorKind::EscapedApostrophe));
            }
        } else if after.starts_with(' ') && content.starts_with(['/', '~']) {
            return Err(RepairError::new(offset, SyntaxErrorKind::EscapedSpace));
        } else if is_path && !after.starts_with('"') {
            plan.insert_text(offset, "\\");
            first_error.get_or_insert((offset, SyntaxErrorKind::UnescapedWindowsPath));
        } else if !is_escape_sequence(after) {
            plan.insert_text(offset, "\\");
            first_error.get_or_insert((offset, SyntaxErrorKind::InvalidEscape));
        }
    }

    let mut is_escaped = false;
    for (index, byte) in content.bytes().enumerate() {
        let offset = range.start + index;
        plan.check_edit_limit(offset)?;
        if byte == b'"' && !is_escaped {
            plan.insert_text(offset, "\\");
            if open == '"' {
                first_error.get_or_insert((offset, SyntaxErrorKind::UnescapedNestedJson));
            }
        } else if byte == b'\t' {
            plan.replace_range(offset..offset + 1, "\\t");
            first_error.get_or_insert((offset, SyntaxErrorKind::TabInString));
        } else if byte < b' ' {
            return Err(RepairError::new(offset, SyntaxErrorKind::ControlCharacterInString));
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    if let Some((offset, kind)) = first_error {
        plan.record_error(offset, kind);
    }
    Ok(())
}

/// Returns the offsets of the backslashes in `content` that are not part of a `\\` escape.
fn find_unpaired_backslashes(content: &str) -> impl Iterator<Item = usize> {
    let mut index = 0;
    std::iter::from_fn(move || {
        loop {
            index += content[index..].find('\\')? + 1;
            if !content[index..].starts_with('\\') {
                return Some(index - 1);
            }
            index += 1;
        }
    })
}

fn is_escape_sequence(after_backslash: &str) -> bool {
    match after_backslash.as_bytes() {
        [b'u', digits @ ..] => digits.get(..4).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
        [first, ..] => b"\"/bfnrt".contains(first),
        [] => false,
    }
}

fn starts_with_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':', b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Returns whether `text` starts with a Windows path, optionally after a `--flag=` of up to 40 bytes.
fn has_path_prefix(text: &str) -> bool {
    let value = text.bytes().take(40).position(|byte| byte == b'=').map_or(text, |index| &text[index + 1..]);
    [text, value].iter().any(|text| {
        starts_with_drive(text)
            || ["\\\\", ".\\", "..\\", "~\\", "%", "${"].iter().any(|start| text.starts_with(start))
    })
}

/// Returns whether `content`, which has an invalid escape, contains a Windows path rather than a regex or
/// prose.
fn contains_windows_path(content: &str) -> bool {
    let is_relative =
        !content.starts_with('\\') && !content.contains(['^', '+', '*', '?', '|', '[', '(', ' ', '"']);
    is_relative || has_path_prefix(content) || content.split([' ', '=', '"', ';', ',']).any(starts_with_drive)
}
