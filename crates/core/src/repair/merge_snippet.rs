//! Merges a snippet that was pasted inside or after the first `mcpServers` object.
//!
//! For a nested snippet, its wrapper tokens are deleted. For a trailing snippet, the end of the first object
//! is moved after the snippet, which reduces it to the nested case.

use super::error::{RepairError, SyntaxErrorKind};
use super::lexer::{BracketKind, Token, TokenKind};
use super::parser::{ContainerFrame, FrameOrigin, RepairParser};
use super::schema::{ContainerRole, MemberKind};
use super::state::{ParserState, ServersEndCheckpoint};

impl RepairParser<'_> {
    /// Consumes the next tokens if they are a snippet's wrapper or a duplicate server. Returns whether any
    /// token was consumed.
    pub(super) fn merge_snippet_tokens(&mut self, frame: ContainerFrame) -> Result<bool, RepairError> {
        let token = self.tokens[self.next_index];
        let is_brace = token.kind == TokenKind::Open(BracketKind::Curly);
        let member = self.classify_member(self.next_index);
        if frame.role == ContainerRole::Root && member == MemberKind::Servers {
            self.snippets.is_disabled_section = self.get_token_text(self.next_index) == "disabledMcpServers";
        }
        if frame.role == ContainerRole::Root && is_brace {
            return self.parse_trailing_content().map(|()| true);
        }
        if frame.role != ContainerRole::Servers || self.snippets.is_disabled_section {
            return Ok(false);
        }
        let is_pasted = matches!(frame.origin, FrameOrigin::Pasted | FrameOrigin::Reopened);
        let is_wrapper = member == MemberKind::Servers
            && self.get_token_text(self.next_index) != "disabledMcpServers"
            && self.classify_member(self.next_index + 3) != MemberKind::Field;
        if is_brace && self.classify_member(self.next_index + 1) == MemberKind::Field {
            return Err(self.create_error(SyntaxErrorKind::UnnamedSnippet));
        }
        if is_brace || is_wrapper {
            if !is_pasted
                || frame.origin == FrameOrigin::Reopened
                    && !self.snippets.is_after_deleted_token(self.next_index)
            {
                self.record_snippet_error(token);
            }
            self.delete_tokens(if is_brace { 1 } else { 3 });
            return self
                .open_frame(BracketKind::Curly, ContainerRole::Servers, FrameOrigin::Pasted, token)
                .map(|()| true);
        }
        if is_pasted && member != MemberKind::Server {
            return Err(self.create_error(SyntaxErrorKind::InvalidSnippetMember));
        }
        self.remove_duplicate_server(is_pasted)
    }

    fn record_snippet_error(&mut self, token: Token) {
        self.plan.record_error(token.start, SyntaxErrorKind::SecondSnippet);
    }

    fn remove_duplicate_server(&mut self, is_pasted: bool) -> Result<bool, RepairError> {
        let name = self.get_token_text(self.next_index);
        let (first, first_is_pasted) =
            *self.snippets.servers.entry(name).or_insert((self.next_index, is_pasted));
        if first == self.next_index || !is_pasted && !first_is_pasted {
            return Ok(false);
        }
        let mut depth = 0;
        for len in 0..self.tokens.len() - self.next_index {
            let (old, new) = (first + len, self.next_index + len);
            if self.get_token_kind(old) != self.get_token_kind(new)
                || self.get_token_text(old) != self.get_token_text(new)
            {
                break;
            }
            match self.tokens[new].kind {
                TokenKind::Open(_) => depth += 1,
                TokenKind::Close(_) if depth == 1 => {
                    self.delete_tokens(len + 1);
                    return Ok(true);
                }
                TokenKind::Close(_) => depth -= 1,
                _ => {}
            }
        }
        Err(self.create_error(SyntaxErrorKind::ConflictingServerName))
    }

    pub(super) fn delete_tokens(&mut self, count: usize) {
        for token in &self.tokens[self.next_index..self.next_index + count] {
            self.plan.delete_range(token.blank_start..token.end);
        }
        self.next_index += count;
        self.snippets.deleted_end_index = self.next_index;
    }

    pub(super) fn close_servers_object(&mut self, closer: Token) {
        if let ParserState::Comma(index) = self.state
            && self.snippets.deleted_end_index > index
        {
            self.plan.delete_range(self.tokens[index].start..self.tokens[index].end);
            self.state = ParserState::Value;
        }
        if !self.snippets.is_disabled_section {
            let end = ServersEndCheckpoint {
                offset: closer.blank_start,
                value_end: self.value_end,
                state: self.state,
            };
            self.snippets.end.get_or_insert(end);
        }
        (self.value_end, self.state) = (closer.end, ParserState::Value);
    }

    /// Parses content that follows the root object, or a value that has no key inside the root object.
    pub(super) fn parse_trailing_content(&mut self) -> Result<(), RepairError> {
        let token = self.tokens[self.next_index];
        let is_snippet = token.kind == TokenKind::Open(BracketKind::Curly)
            || matches!(self.classify_member(self.next_index), MemberKind::Servers | MemberKind::Server);
        if is_snippet && self.next_index == 2 && self.frames.is_empty() {
            self.plan.record_error(token.start, SyntaxErrorKind::SnippetAfterEmptyObject);
            self.plan.delete_range(self.tokens[0].start..self.tokens[0].end);
            self.plan.delete_range(self.tokens[1].blank_start..self.tokens[1].end);
            return self.open_root();
        }
        let Some(end) = self.snippets.end.take().filter(|_| is_snippet) else {
            return Err(self.create_error(SyntaxErrorKind::TrailingJson));
        };
        if let ParserState::Comma(index) = self.state {
            self.plan.delete_range(self.tokens[index].start..self.tokens[index].end);
        }
        self.record_snippet_error(token);
        self.snippets.tail = end.offset..self.value_end;
        (self.snippets.deleted_end_index, self.snippets.is_disabled_section) = (self.next_index, false);
        self.open_frame(BracketKind::Curly, ContainerRole::Servers, FrameOrigin::Reopened, token)?;
        (self.value_end, self.state) = (end.value_end, end.state);
        Ok(())
    }

    pub(super) fn close_reopened_frame(&mut self) {
        self.frames.pop();
        let tail = self.snippets.tail.clone();
        self.value_end = tail.end;
        self.plan.move_range(tail, self.tokens[self.tokens.len() - 1].end);
    }
}
