//! Inserts missing brackets and removes excess ones, using the config schema first and indentation second.
//!
//! A bracket is inserted or removed only if the file's total bracket count is unbalanced.

use super::error::{RepairError, SyntaxErrorKind};
use super::lexer::{BracketKind, Token, TokenKind};
use super::parser::{ContainerFrame, FrameOrigin, RepairParser};
use super::schema::{ContainerRole, MemberKind};
use super::state::ParserState;

impl RepairParser<'_> {
    /// Opens the root frame, inserting the outer braces if the input is a fragment.
    pub(super) fn open_root(&mut self) -> Result<(), RepairError> {
        let no_object = RepairError::new(
            self.tokens.first().map_or(0, |token| token.start),
            SyntaxErrorKind::MissingRootObject,
        );
        let first = *self.tokens.get(self.next_index).ok_or(no_object)?;
        if first.kind == TokenKind::Open(BracketKind::Curly) {
            self.next_index += 1;
            return self.open_frame(BracketKind::Curly, ContainerRole::Root, FrameOrigin::Source, first);
        }
        let (opening, roles): (_, &[ContainerRole]) = match self.classify_member(self.next_index) {
            MemberKind::Server => ("{\"mcpServers\": {", &[ContainerRole::Root, ContainerRole::Servers]),
            MemberKind::Servers => ("{", &[ContainerRole::Root]),
            MemberKind::Unknown
                if self.is_key(self.next_index) && self.unclosed[BracketKind::Curly as usize] < 0 =>
            {
                ("{", &[ContainerRole::Root])
            }
            _ => return Err(no_object),
        };
        self.plan.record_error(first.start, SyntaxErrorKind::MissingOuterBraces);
        self.plan.insert_text(first.start, opening);
        for &role in roles {
            self.unclosed[BracketKind::Curly as usize] += 1;
            self.open_frame(BracketKind::Curly, role, FrameOrigin::Added, first)?;
        }
        Ok(())
    }

    /// Inserts a missing opening bracket after `key` and opens its frame. Returns whether one was inserted.
    pub(super) fn insert_opening_bracket(
        &mut self,
        key: Token,
        role: ContainerRole,
    ) -> Result<bool, RepairError> {
        let is_list = || {
            let is_item = |index: &usize| {
                matches!(
                    self.get_token_kind(*index),
                    Some(TokenKind::String | TokenKind::Word | TokenKind::Comma)
                )
            };
            (self.next_index..).find(|index| !is_item(index)).and_then(|end| self.get_token_kind(end))
                == Some(TokenKind::Close(BracketKind::Square))
        };
        let is_indented_object = |token: &Token| {
            token.kind == TokenKind::Open(BracketKind::Curly)
                && token.starts_line
                && token.indent > key.indent
        };
        let (bracket, text) = match self.unclosed {
            [..0, _] if self.is_key(self.next_index) => (BracketKind::Curly, " {"),
            [_, ..0]
                if self.get_token_kind(self.next_index - 1) == Some(TokenKind::Colon)
                    && (is_list() || self.tokens.get(self.next_index).is_some_and(is_indented_object)) =>
            {
                (BracketKind::Square, " [")
            }
            _ => return Ok(false),
        };
        let end = self.tokens[self.next_index - 1].end;
        self.plan.record_error(end, SyntaxErrorKind::MissingOpeningBracket);
        self.plan.insert_text(end, text);
        self.unclosed[bracket as usize] += 1;
        self.has_bracket_edit = true;
        self.open_frame(bracket, role, FrameOrigin::Source, Token { end, ..key })?;
        Ok(true)
    }

    /// Returns whether the next member is invalid in `frame`, which implies a missing closing bracket.
    pub(super) fn is_frame_end(&self, frame: ContainerFrame) -> bool {
        if self.unclosed[frame.bracket as usize] <= 0 || self.state == ParserState::Opening {
            return false;
        }
        if frame.bracket == BracketKind::Square {
            return self.is_key(self.next_index);
        }
        let token = self.tokens[self.next_index];
        let is_outdented =
            frame.is_multiline && token.starts_line && token.indent <= frame.indent && self.is_indented();
        let member = self.classify_member(self.next_index);
        let is_snippet = token.kind == TokenKind::Open(BracketKind::Curly);
        match frame.role {
            ContainerRole::Root => false,
            ContainerRole::Servers => {
                frame.origin == FrameOrigin::Source
                    && is_outdented
                    && member != MemberKind::Server
                    && !is_snippet
                    && !self.has_object_value()
                    || frame.origin == FrameOrigin::Source
                        && member == MemberKind::Servers
                        && self.get_token_text(self.next_index) != "mcpServers"
            }
            ContainerRole::Server => {
                is_snippet
                    || member != MemberKind::Field
                        && (member != MemberKind::Unknown || is_outdented && self.has_object_value())
            }
            ContainerRole::Table => {
                is_snippet
                    || member != MemberKind::Unknown
                    || self.has_object_value()
                    || is_outdented && self.get_token_text(self.next_index).starts_with(char::is_lowercase)
            }
            ContainerRole::Other => {
                is_snippet || is_outdented || member == MemberKind::Server && self.frames.len() == 4
            }
        }
    }

    pub(super) fn has_object_value(&self) -> bool {
        self.get_token_kind(self.next_index + 2) == Some(TokenKind::Open(BracketKind::Curly))
    }

    /// Returns whether the innermost frame is indented relative to its parent, so that indentation is
    /// reliable.
    fn is_indented(&self) -> bool {
        matches!(self.frames[..], [.., outer, inner] if inner.indent > outer.indent)
    }

    /// Closes the innermost frame after the last value.
    pub(super) fn insert_closing_bracket(&mut self) {
        let Some(frame) = self.frames.pop() else { return };
        self.unclosed[frame.bracket as usize] -= 1;
        if frame.origin == FrameOrigin::Pasted {
            return;
        }
        let (bracket, kind) = match frame.bracket {
            BracketKind::Curly => ("}", SyntaxErrorKind::MissingClosingBrace),
            BracketKind::Square => ("]", SyntaxErrorKind::MissingClosingBracket),
        };
        if frame.origin == FrameOrigin::Source {
            self.plan.record_error(self.value_end, kind);
            self.has_bracket_edit = true;
        }
        if frame.is_multiline && frame.origin == FrameOrigin::Source {
            let indent = self.indent_unit.repeat(frame.indent.min(64).into());
            self.plan.insert_text(self.value_end, format!("{}{indent}", self.newline));
        }
        self.plan.insert_text(self.value_end, bracket);
        if self.state == ParserState::Opening {
            self.state = ParserState::Value;
        }
    }

    /// Consumes the next token, a closing bracket of type `bracket`.
    pub(super) fn parse_closing_bracket(&mut self, bracket: BracketKind) -> Result<(), RepairError> {
        let token = self.tokens[self.next_index];
        let has_excess = self.unclosed[bracket as usize] < 0;
        let Some(frame) = self.frames.last().copied().filter(|frame| frame.origin != FrameOrigin::Reopened)
        else {
            self.remove_closing_bracket(token, bracket);
            return Ok(());
        };
        let lacks_closer = self.unclosed[frame.bracket as usize] > 0;
        if frame.bracket != bracket {
            match (lacks_closer, has_excess) {
                (true, true) => {
                    self.plan.record_error(token.start, SyntaxErrorKind::MismatchedBracket);
                    self.plan.replace_range(
                        token.start..token.end,
                        if bracket == BracketKind::Curly { "]" } else { "}" },
                    );
                    self.unclosed[bracket as usize] += 1;
                    self.unclosed[frame.bracket as usize] -= 1;
                    self.close_frame(frame, token);
                }
                (true, false) => self.insert_closing_bracket(),
                // After a value, an unmatched `]` is ambiguous: its `[` may be missing.
                (false, true)
                    if bracket == BracketKind::Curly
                        || self.get_token_kind(self.next_index - 1) == Some(token.kind)
                        || frame.role != ContainerRole::Server && frame.role != ContainerRole::Other =>
                {
                    self.remove_closing_bracket(token, bracket);
                }
                (false, _) => return Err(Self::create_unbalanced_error(token.start)),
            }
        } else if has_excess && self.is_excess_bracket(frame, token) {
            self.remove_closing_bracket(token, bracket);
        } else if lacks_closer && self.is_outer_frame_bracket(frame, token) {
            self.insert_closing_bracket();
        } else {
            self.close_frame(frame, token);
        }
        Ok(())
    }

    fn close_frame(&mut self, frame: ContainerFrame, token: Token) {
        self.frames.pop();
        if frame.origin == FrameOrigin::Pasted {
            self.delete_tokens(1);
            return;
        }
        if frame.role == ContainerRole::Servers {
            self.close_servers_object(token);
        } else {
            (self.value_end, self.state) = (token.end, ParserState::Value);
        }
        self.next_index += 1;
    }

    fn remove_closing_bracket(&mut self, token: Token, bracket: BracketKind) {
        self.plan.record_error(token.start, SyntaxErrorKind::ExtraClosingBracket);
        self.plan.delete_range(token.blank_start..token.end);
        self.unclosed[bracket as usize] += 1;
        self.has_bracket_edit = true;
        self.next_index += 1;
    }

    /// Returns the excess and required counts for the current run of closing brackets, based on the next
    /// member's depth. Returns `None` if that depth is unknown.
    fn count_excess_closing_brackets(&mut self) -> Option<(isize, usize)> {
        if self.closing_brackets_end <= self.next_index {
            let is_closer = |index: &usize| matches!(self.get_token_kind(*index), Some(TokenKind::Close(_)));
            self.closing_brackets_end = (self.next_index..).find(|index| !is_closer(index))?;
        }
        let next = self.closing_brackets_end
            + usize::from(self.get_token_kind(self.closing_brackets_end) == Some(TokenKind::Comma));
        let member = self.classify_member(next);
        let by_schema = member
            .get_parent_role()
            .and_then(|parent| self.frames.iter().take(8).position(|frame| frame.role == parent));
        let by_indent = self
            .tokens
            .get(next)
            .filter(|token| token.starts_line && token.indent > 0)
            .and_then(|token| self.frames.iter().take(32).rposition(|frame| frame.indent < token.indent));
        // Schema key names are not significant inside a custom field.
        let is_custom_field = by_indent.is_some_and(|index| self.frames[index].role == ContainerRole::Other)
            && member != MemberKind::Server;
        let parent = if is_custom_field { by_indent } else { by_schema.or(by_indent) };
        if parent.is_some_and(|index| self.frames[index].bracket == BracketKind::Square) && self.is_key(next)
        {
            return None;
        }
        let is_known = parent.is_some() || next >= self.tokens.len();
        let open_frame_count = parent.map_or(usize::from(next < self.tokens.len()), |index| index + 1);
        let required_count = self.frames.len() - open_frame_count;
        let excess_count = (self.closing_brackets_end - self.next_index) as isize - required_count as isize;
        (is_known || excess_count > 0 && self.is_key(next)).then_some((excess_count, required_count))
    }

    fn is_excess_bracket(&mut self, frame: ContainerFrame, token: Token) -> bool {
        let is_misaligned = frame.is_multiline && (!token.starts_line || token.indent > frame.indent);
        let is_aligned = token.starts_line && token.indent == frame.indent;
        if is_aligned && frame.role == ContainerRole::Other {
            return false;
        }
        self.count_excess_closing_brackets().is_some_and(|(excess_count, required_count)| {
            excess_count > 0 && (required_count == 0 || is_misaligned)
        })
    }

    /// Returns whether `token` closes a container that encloses `frame`, based on the indentation of `token`
    /// and the nesting depth of the next member.
    fn is_outer_frame_bracket(&mut self, frame: ContainerFrame, token: Token) -> bool {
        frame.is_multiline
            && frame.origin == FrameOrigin::Source
            && token.starts_line
            && token.indent < frame.indent
            && self.count_excess_closing_brackets().is_none_or(|(excess_count, _)| excess_count < 0)
    }

    /// Closes the frames that are open at end of input. Returns an error if the input may be truncated.
    pub(super) fn close_remaining_frames(&mut self) -> Result<(), RepairError> {
        let only_added = self
            .frames
            .iter()
            .all(|frame| matches!(frame.origin, FrameOrigin::Added | FrameOrigin::Reopened));
        if let ParserState::Comma(index) = self.state
            && only_added
        {
            self.plan.delete_range(self.tokens[index].start..self.tokens[index].end);
        }
        if !only_added
            && self.get_token_kind(self.tokens.len() - 1) != Some(TokenKind::Close(BracketKind::Curly))
        {
            return Err(self.create_truncation_error());
        }
        while let Some(frame) = self.frames.last() {
            if frame.origin == FrameOrigin::Reopened {
                self.close_reopened_frame();
            } else {
                self.insert_closing_bracket();
            }
        }
        self.misplaced_offset
            .filter(|_| self.has_bracket_edit)
            .map_or(Ok(()), |offset| Err(Self::create_unbalanced_error(offset)))
    }

    fn create_unbalanced_error(offset: usize) -> RepairError {
        RepairError::new(offset, SyntaxErrorKind::UnbalancedBrackets)
    }
}
