//! Tokenizes malformed JSON and repairs punctuation, whitespace, comments and surrounding non-JSON text.

use super::confusables::{is_invalid_whitespace, is_quote};
use super::error::{RepairError, SyntaxErrorKind};
use super::plan::RepairPlan;
use super::strings;
use crate::detection;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TokenKind {
    Open(BracketKind),
    Close(BracketKind),
    Colon,
    Comma,
    String,
    /// An unquoted token: a number, a keyword or invalid text.
    Word,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BracketKind {
    Curly,
    Square,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
    /// The start offset of the preceding whitespace that can be deleted with the token.
    pub blank_start: usize,
    /// The indentation width of the token's line.
    pub indent: u16,
    pub starts_line: bool,
}

/// Returns the tokens before the first unrecoverable error, and that error if there is one.
pub(super) fn tokenize(text: &str, plan: &mut RepairPlan) -> (Vec<Token>, Option<RepairError>) {
    let offset = if text.starts_with('\u{feff}') { 3 } else { 0 };
    let mut lexer = Lexer {
        text,
        plan,
        offset,
        tokens: Vec::new(),
        depth: 0,
        blank_start: Some(offset),
        indent: 0,
        starts_line: true,
    };
    let error = lexer.scan_tokens().err();
    (lexer.tokens, error)
}

struct Lexer<'a> {
    text: &'a str,
    plan: &'a mut RepairPlan,
    offset: usize,
    tokens: Vec<Token>,
    depth: usize,
    /// The start offset of the preceding whitespace, or `None` after a line comment, whose line break must be
    /// preserved.
    blank_start: Option<usize>,
    indent: u16,
    starts_line: bool,
}

impl Lexer<'_> {
    fn scan_tokens(&mut self) -> Result<(), RepairError> {
        let text = self.text;
        while let Some(c) = text[self.offset..].chars().next() {
            self.plan.check_edit_limit(self.offset)?;
            let rest = &text[self.offset..];
            match c {
                '\n' | '\r' => {
                    (self.indent, self.starts_line) = (0, true);
                    self.offset += 1;
                }
                ' ' | '\t' => self.skip_whitespace(1),
                _ if is_invalid_whitespace(c) => self.replace_invalid_whitespace(),
                '#' => {
                    self.plan.record_error(self.offset, SyntaxErrorKind::HashComment);
                    self.plan.replace_range(self.offset..self.offset + 1, "//");
                    self.skip_line_comment();
                }
                '/' if rest.starts_with("//") => self.skip_line_comment(),
                '/' if rest.starts_with("/*") => {
                    let unclosed = RepairError::new(self.offset, SyntaxErrorKind::UnterminatedComment);
                    self.offset += rest[2..].find("*/").ok_or(unclosed)? + 4;
                    self.blank_start = Some(self.offset);
                }
                '`' if rest.starts_with("```") => {
                    self.plan.record_error(self.offset, SyntaxErrorKind::CodeFence);
                    let language = rest.trim_start_matches('`');
                    self.delete_text(rest.len() - language.trim_start_matches(char::is_alphanumeric).len());
                }
                _ if c.is_control() => {
                    return Err(RepairError::new(self.offset, SyntaxErrorKind::ControlCharacter));
                }
                _ if is_quote(c) => {
                    let end = strings::scan_string(text, self.offset, self.plan)?;
                    self.push_token(TokenKind::String, end - self.offset);
                }
                _ => match classify_punctuation(c) {
                    Some((kind, canonical)) => self.scan_punctuation(kind, canonical),
                    None if self.is_outside_root() && !is_member_start(rest) => {
                        self.remove_non_json_text()?
                    }
                    None => self.scan_word()?,
                },
            }
        }
        Ok(())
    }

    fn push_token(&mut self, kind: TokenKind, len: usize) {
        let (start, end) = (self.offset, self.offset + len);
        let blank_start = self.blank_start.unwrap_or(start);
        self.tokens.push(Token {
            kind,
            start,
            end,
            blank_start,
            indent: self.indent,
            starts_line: self.starts_line,
        });
        (self.offset, self.blank_start, self.starts_line) = (end, Some(end), false);
    }

    fn skip_whitespace(&mut self, len: usize) {
        self.indent = self.indent.saturating_add(self.starts_line.into());
        self.offset += len;
    }

    fn replace_invalid_whitespace(&mut self) {
        self.plan.record_error(self.offset, SyntaxErrorKind::InvalidWhitespace);
        let (text, start) = (self.text, self.offset);
        let mut spaces = String::new();
        for c in text[start..].chars().take_while(|&c| c == ' ' || is_invalid_whitespace(c)) {
            if c.is_whitespace() {
                spaces.push(' ');
                self.skip_whitespace(c.len_utf8());
            } else {
                self.offset += c.len_utf8();
            }
        }
        self.plan.replace_range(start..self.offset, spaces);
    }

    fn skip_line_comment(&mut self) {
        self.offset += self.text[self.offset..].find(['\n', '\r']).unwrap_or(self.text.len() - self.offset);
        self.blank_start = None;
    }

    fn scan_punctuation(&mut self, kind: TokenKind, canonical: &'static str) {
        let rest = &self.text[self.offset..];
        let len = if rest.starts_with("=>") { 2 } else { rest.chars().next().map_or(1, char::len_utf8) };
        if !rest.starts_with(canonical) {
            let error_kind = match rest.as_bytes()[0] {
                b'=' => SyntaxErrorKind::EqualsSign,
                b';' => SyntaxErrorKind::Semicolon,
                _ => SyntaxErrorKind::FullWidthPunctuation,
            };
            self.plan.record_error(self.offset, error_kind);
            self.plan.replace_range(self.offset..self.offset + len, canonical);
        }
        match kind {
            TokenKind::Open(_) => self.depth += 1,
            TokenKind::Close(_) => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.push_token(kind, len);
    }

    fn scan_word(&mut self) -> Result<(), RepairError> {
        let rest = &self.text[self.offset..];
        // A value may be a URL or contain a variable.
        let is_value =
            self.tokens.last().is_some_and(|token| token.kind == TokenKind::Colon) && !self.starts_line;
        let mut in_variable = false;
        let ends = |&(index, c): &(usize, char)| match c {
            '{' if rest[..index].ends_with('$') => std::mem::replace(&mut in_variable, true),
            '}' if in_variable => !std::mem::replace(&mut in_variable, false),
            ':' | '=' | ';' if is_value || in_variable => {
                c == ';' && rest[index + 1..].starts_with(['\n', '\r', ' ', '"'])
            }
            '/' => is_literal(&rest[..index]) && rest[index + 1..].starts_with(['/', '*']),
            _ => {
                c == ' '
                    || c.is_control()
                    || is_invalid_whitespace(c)
                    || is_quote(c)
                    || classify_punctuation(c).is_some()
            }
        };
        let len = rest.char_indices().find(ends).map_or(rest.len(), |(index, _)| index);
        if rest[len..].starts_with("\":") && !is_value {
            self.plan.record_error(self.offset, SyntaxErrorKind::MissingKeyQuote);
            self.plan.insert_text(self.offset, "\"");
            self.push_token(TokenKind::String, len + 1);
        } else if rest[len..].starts_with(is_quote) {
            return Err(RepairError::new(self.offset, SyntaxErrorKind::MissingOpeningQuote));
        } else {
            self.push_token(TokenKind::Word, len);
        }
        Ok(())
    }

    fn is_outside_root(&self) -> bool {
        self.depth == 0 && self.tokens.last().is_none_or(|token| matches!(token.kind, TokenKind::Close(_)))
    }

    fn remove_non_json_text(&mut self) -> Result<(), RepairError> {
        let rest = &self.text[self.offset..];
        let non_json_text =
            rest[..rest.find(['\n', '\r', '{', '#']).unwrap_or(rest.len())].trim_end_matches([' ', '\t']);
        if is_possible_data(non_json_text) {
            return Err(RepairError::new(self.offset, SyntaxErrorKind::DataOutsideObject));
        }
        self.plan.record_error(self.offset, SyntaxErrorKind::TextOutsideObject);
        self.delete_text(non_json_text.len());
        Ok(())
    }

    /// Deletes `len` bytes at the current offset, and the line ending if the line becomes empty.
    fn delete_text(&mut self, len: usize) {
        let after = self.text[self.offset + len..].trim_start_matches([' ', '\t']);
        let next_line = after.strip_prefix("\r\n").or(after.strip_prefix('\n')).filter(|_| self.starts_line);
        let end = self.text.len() - next_line.unwrap_or(after).len();
        self.plan.delete_range(self.offset..end);
        self.offset = end;
    }
}

fn classify_punctuation(c: char) -> Option<(TokenKind, &'static str)> {
    Some(match c {
        '{' | '｛' => (TokenKind::Open(BracketKind::Curly), "{"),
        '}' | '｝' => (TokenKind::Close(BracketKind::Curly), "}"),
        '[' | '［' | '【' => (TokenKind::Open(BracketKind::Square), "["),
        ']' | '］' | '】' => (TokenKind::Close(BracketKind::Square), "]"),
        ':' | '：' | '=' => (TokenKind::Colon, ":"),
        ',' | '，' | '、' | ';' | '；' => (TokenKind::Comma, ","),
        _ => return None,
    })
}

/// Returns whether `word` is `true`, `false`, `null` or a number.
pub(super) fn is_literal(word: &str) -> bool {
    matches!(word, "true" | "false" | "null")
        || word.len() < 400
            && word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            && serde_json::from_str::<serde_json::Number>(word).is_ok()
}

/// Returns whether `text` starts with a member such as `name: {`, which begins a JSON fragment.
fn is_member_start(text: &str) -> bool {
    let after_name = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    let value =
        after_name.trim_start_matches(' ').strip_prefix(':').map(|value| value.trim_start_matches(' '));
    value.is_some_and(|value| value.starts_with(['{', '[', '"', '\'']))
}

/// Returns whether `text` may be a setting, a command line or a secret, which must not be deleted.
fn is_possible_data(text: &str) -> bool {
    let is_assignment = text.trim_end_matches([' ', '=', ':']).contains(['=', ':']);
    let is_command = text.split(' ').any(|word| {
        word.starts_with('@')
            || word.starts_with('-') && word.contains(char::is_alphabetic)
            || matches!(word, "npx" | "uvx" | "bunx" | "docker" | "node" | "python")
    });
    is_assignment
        || is_command
        || text.contains(['}', '[', ']'])
        || text.starts_with("mcpServers")
        || !detection::find_secrets_in_text(text).is_empty()
}
