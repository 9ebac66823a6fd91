//! An iterative parser that repairs keys, colons, values and commas.

use super::error::{RepairError, SyntaxErrorKind};
use super::lexer::{BracketKind, Token, TokenKind, is_literal};
use super::plan::RepairPlan;
use super::schema::ContainerRole;
use super::state::{ParserState, SnippetState};

/// Adds the structural repairs to `plan`. `lexer_error` is the error that truncated `tokens`, if any.
pub(super) fn repair_structure(
    text: &str,
    tokens: &[Token],
    lexer_error: Option<RepairError>,
    plan: &mut RepairPlan,
) -> Result<(), RepairError> {
    let mut unclosed = [0, 0];
    // Bracket counts are invalid for a truncated token list.
    for token in tokens.iter().filter(|_| lexer_error.is_none()) {
        match token.kind {
            TokenKind::Open(bracket) => unclosed[bracket as usize] += 1,
            TokenKind::Close(bracket) => unclosed[bracket as usize] -= 1,
            _ => {}
        }
    }
    let mut parser = RepairParser {
        text,
        tokens,
        plan,
        next_index: 0,
        frames: Vec::new(),
        unclosed,
        value_end: 0,
        state: ParserState::Opening,
        closing_brackets_end: 0,
        has_bracket_edit: false,
        misplaced_offset: None,
        newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
        indent_unit: if text.contains("\n\t") { "\t" } else { " " },
        snippets: SnippetState::default(),
    };
    match (parser.parse_tokens(), lexer_error) {
        // A parser error in the last two tokens results from the truncation, so `lexer_error` takes
        // precedence.
        (Err(error), Some(_)) if parser.next_index + 2 < tokens.len() => Err(error),
        (_, Some(error)) => Err(error),
        (result, None) => result.and_then(|()| parser.close_remaining_frames()),
    }
}

pub(super) struct RepairParser<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub plan: &'a mut RepairPlan,
    /// The index of the next token.
    pub next_index: usize,
    pub frames: Vec<ContainerFrame>,
    /// The opening count minus the closing count for each `Bracket`, including the planned edits.
    pub unclosed: [isize; 2],
    /// The end offset of the last value or opening bracket, where a comma or closing bracket is inserted.
    pub value_end: usize,
    pub state: ParserState,
    /// The token index after the current run of closing brackets.
    pub closing_brackets_end: usize,
    /// Whether a bracket was inserted or removed. If `misplaced_offset` is also set, that edit is probably
    /// incorrect.
    pub has_bracket_edit: bool,
    pub misplaced_offset: Option<usize>,
    pub newline: &'static str,
    pub indent_unit: &'static str,
    pub snippets: SnippetState<'a>,
}

/// An open object or array.
#[derive(Clone, Copy)]
pub(super) struct ContainerFrame {
    pub bracket: BracketKind,
    pub role: ContainerRole,
    pub origin: FrameOrigin,
    /// The indentation width of the opening bracket's line.
    pub indent: u16,
    /// Whether the first item starts on a new line.
    pub is_multiline: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameOrigin {
    Source,
    /// The container's brackets are inserted to wrap a JSON fragment.
    Added,
    /// Part of a pasted snippet's wrapper, whose brackets are deleted.
    Pasted,
    /// The first `mcpServers`, reopened to merge a trailing snippet.
    Reopened,
}

const MAX_DEPTH: usize = 512;

impl RepairParser<'_> {
    fn parse_tokens(&mut self) -> Result<(), RepairError> {
        self.open_root()?;
        while let Some(&token) = self.tokens.get(self.next_index) {
            self.plan.check_edit_limit(token.start)?;
            match (token.kind, self.frames.last().copied()) {
                (TokenKind::Comma, Some(frame))
                    if self.state == ParserState::Opening
                        && self.unclosed[frame.bracket as usize] > 0
                        && self.frames.len() > 3 =>
                {
                    self.insert_closing_bracket()
                }
                (TokenKind::Comma, _) => self.parse_comma(token),
                (TokenKind::Close(bracket), _) => self.parse_closing_bracket(bracket)?,
                (_, None) => self.parse_trailing_content()?,
                (_, Some(frame)) if self.is_frame_end(frame) => self.insert_closing_bracket(),
                (_, Some(frame)) if frame.bracket == BracketKind::Square => {
                    self.ensure_comma()?;
                    if !self.insert_opening_bracket(token, ContainerRole::Other)? {
                        self.parse_value(ContainerRole::Other)?;
                    }
                }
                (_, Some(frame)) => self.parse_member(frame)?,
            }
        }
        Ok(())
    }

    pub(super) fn get_token_kind(&self, index: usize) -> Option<TokenKind> {
        self.tokens.get(index).map(|token| token.kind)
    }

    pub(super) fn create_error(&self, kind: SyntaxErrorKind) -> RepairError {
        match self.tokens.get(self.next_index) {
            Some(token) => RepairError::new(token.start, kind),
            None => self.create_truncation_error(),
        }
    }

    pub(super) fn create_truncation_error(&self) -> RepairError {
        RepairError::new(self.tokens.last().map_or(0, |token| token.end), SyntaxErrorKind::TruncatedFile)
    }

    fn parse_comma(&mut self, token: Token) {
        if self.state == ParserState::Value && !self.frames.is_empty() {
            self.state = ParserState::Comma(self.next_index);
        } else {
            if !self.snippets.is_after_deleted_token(self.next_index) {
                self.plan.record_error(token.start, SyntaxErrorKind::ExtraComma);
            }
            self.plan.delete_range(token.start..token.end);
        }
        self.next_index += 1;
    }

    /// Inserts a comma before the next member or item if it is missing.
    pub(super) fn ensure_comma(&mut self) -> Result<(), RepairError> {
        if self.state != ParserState::Value {
            return Ok(());
        }
        let (last, next) = (self.tokens[self.next_index - 1], self.tokens[self.next_index]);
        let is_bare = |index: usize| {
            self.get_token_kind(index) == Some(TokenKind::Word) && !is_literal(self.get_token_text(index))
        };
        if last.kind == TokenKind::String && last.end == next.start && !self.is_key(self.next_index) {
            return Err(self.create_error(SyntaxErrorKind::UnescapedQuote));
        }
        if is_bare(self.next_index - 1) && !(next.starts_line && self.is_key(self.next_index))
            || is_bare(self.next_index) && !self.is_key(self.next_index)
        {
            return Err(self.create_unexpected_word_error());
        }
        if !self.snippets.is_after_deleted_token(self.next_index) {
            self.plan.record_error(self.value_end, SyntaxErrorKind::MissingComma);
        }
        self.plan.insert_text(self.value_end, ",");
        Ok(())
    }

    fn create_unexpected_word_error(&self) -> RepairError {
        self.create_error(SyntaxErrorKind::UnexpectedText)
    }

    fn parse_member(&mut self, frame: ContainerFrame) -> Result<(), RepairError> {
        if self.merge_snippet_tokens(frame)? {
            return Ok(());
        }
        let (index, key) = (self.next_index, self.tokens[self.next_index]);
        if !matches!(key.kind, TokenKind::String | TokenKind::Word) {
            return Err(self.create_error(SyntaxErrorKind::MissingKey));
        }
        let lacks_colon = match self.tokens.get(index + 1) {
            None => return Err(self.create_truncation_error()),
            Some(next) if next.kind == TokenKind::Colon => false,
            _ if key.kind == TokenKind::Word => return Err(self.create_unexpected_word_error()),
            Some(next) if matches!(next.kind, TokenKind::Open(_)) => true,
            Some(next) if next.kind == TokenKind::Word && is_literal(self.get_token_text(index + 1)) => true,
            Some(next)
                if next.kind == TokenKind::String
                    && !next.starts_line
                    && next.start > key.end
                    && !self.is_key(index + 1) =>
            {
                true
            }
            _ => {
                return Err(self.create_error(SyntaxErrorKind::MissingColonAndValue));
            }
        };
        if !self.is_member_allowed(frame.role) {
            self.misplaced_offset.get_or_insert(key.start);
        }
        self.ensure_comma()?;
        if key.kind == TokenKind::Word {
            self.quote_word(key, SyntaxErrorKind::UnquotedKey);
        }
        self.next_index += 1;
        if lacks_colon {
            self.plan.record_error(key.end, SyntaxErrorKind::MissingColon);
            self.plan.insert_text(key.end, ":");
        } else {
            self.next_index += 1;
            while let Some(extra) =
                self.tokens.get(self.next_index).filter(|token| token.kind == TokenKind::Colon)
            {
                self.plan.check_edit_limit(extra.start)?;
                self.plan.record_error(extra.start, SyntaxErrorKind::ExtraColon);
                self.plan.delete_range(extra.start..extra.end);
                self.next_index += 1;
            }
        }
        let role = frame.role.get_child_role(self.get_token_text(index));
        if self.insert_opening_bracket(key, role)? { Ok(()) } else { self.parse_value(role) }
    }

    fn parse_value(&mut self, role: ContainerRole) -> Result<(), RepairError> {
        let token = *self.tokens.get(self.next_index).ok_or_else(|| self.create_truncation_error())?;
        match token.kind {
            TokenKind::Open(bracket) => {
                self.next_index += 1;
                return self.open_frame(bracket, role, FrameOrigin::Source, token);
            }
            TokenKind::String if !self.is_key(self.next_index) => {}
            TokenKind::Word if !self.is_key(self.next_index) => self.parse_word(token)?,
            _ => return Err(self.create_error(SyntaxErrorKind::MissingValue)),
        }
        (self.value_end, self.state) = (token.end, ParserState::Value);
        self.next_index += 1;
        Ok(())
    }

    fn parse_word(&mut self, token: Token) -> Result<(), RepairError> {
        let word = self.get_token_text(self.next_index);
        let canonical = match word {
            _ if is_literal(word) => return Ok(()),
            "True" | "TRUE" => "true",
            "False" | "FALSE" => "false",
            "None" | "Null" | "NULL" => "null",
            _ if !word.contains(char::is_alphanumeric) => return Err(self.create_unexpected_word_error()),
            _ if word == "undefined"
                || word.parse::<f64>().is_ok()
                || word.contains(['(', '`', '<'])
                || ["0x", "process.env", "os.environ"].iter().any(|start| word.starts_with(start)) =>
            {
                return Err(self.create_error(SyntaxErrorKind::InvalidValue));
            }
            _ if self.next_index + 1 == self.tokens.len() => return Err(self.create_truncation_error()),
            _ => {
                self.quote_word(token, SyntaxErrorKind::UnquotedValue);
                return Ok(());
            }
        };
        self.plan.record_error(token.start, SyntaxErrorKind::InvalidLiteral);
        self.plan.replace_range(token.start..token.end, canonical);
        Ok(())
    }

    fn quote_word(&mut self, word: Token, kind: SyntaxErrorKind) {
        self.plan.record_error(word.start, kind);
        let text = self.text[word.start..word.end].replace("\\\\", "\\");
        self.plan.replace_range(word.start..word.end, serde_json::Value::from(text).to_string());
    }

    /// Pushes a frame for the container opened by `opener`, whose content starts at the next token.
    pub(super) fn open_frame(
        &mut self,
        bracket: BracketKind,
        role: ContainerRole,
        origin: FrameOrigin,
        opener: Token,
    ) -> Result<(), RepairError> {
        if self.frames.len() == MAX_DEPTH {
            return Err(RepairError::new(opener.start, SyntaxErrorKind::NestingTooDeep));
        }
        let is_multiline = self.tokens.get(self.next_index).is_some_and(|token| token.starts_line);
        self.frames.push(ContainerFrame { bracket, role, origin, indent: opener.indent, is_multiline });
        if origin != FrameOrigin::Pasted {
            (self.value_end, self.state) = (opener.end, ParserState::Opening);
        }
        Ok(())
    }
}
