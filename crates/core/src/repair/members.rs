//! Classifies the members at the parser's position by the schema.

use super::confusables::is_quote;
use super::lexer::{BracketKind, TokenKind};
use super::parser::RepairParser;
use super::schema::{
    ContainerRole, MemberKind, is_distinctive_field, is_server_field, is_servers_key, is_table_key,
};

impl<'a> RepairParser<'a> {
    /// Classifies the member whose key is the token at `index`.
    pub(super) fn classify_member(&self, index: usize) -> MemberKind {
        if !self.is_key(index) {
            return MemberKind::Unknown;
        }
        let name = self.get_token_text(index);
        let is_object = self.get_token_kind(index + 2) == Some(TokenKind::Open(BracketKind::Curly));
        if is_object && is_servers_key(name) {
            MemberKind::Servers
        } else if is_object && self.has_server_fields(index + 3) && !is_table_key(name) && name != "transport"
        {
            MemberKind::Server
        } else if is_server_field(name) {
            MemberKind::Field
        } else {
            MemberKind::Unknown
        }
    }

    /// Returns whether the next member is valid in an object with `role`.
    pub(super) fn is_member_allowed(&self, role: ContainerRole) -> bool {
        let member = self.classify_member(self.next_index);
        let is_comment_key = self.get_token_text(self.next_index).starts_with(['_', '$', '/', '#'])
            || self.get_token_text(self.next_index) == "comment";
        match role {
            ContainerRole::Root => !matches!(member, MemberKind::Server | MemberKind::Field),
            ContainerRole::Servers => {
                member != MemberKind::Field
                    && (self.has_object_value()
                        || is_comment_key
                        || !self.is_key(self.next_index)
                        || self.is_key(self.next_index + 2))
            }
            ContainerRole::Server => member != MemberKind::Server,
            ContainerRole::Table => !self.has_object_value(),
            ContainerRole::Other => member != MemberKind::Server || self.frames.len() != 4,
        }
    }

    /// Returns whether a key such as `command` or `url` occurs within 40 tokens of `index`, before any brace.
    fn has_server_fields(&self, index: usize) -> bool {
        (index..index + 40)
            .take_while(|&token_index| {
                !matches!(
                    self.get_token_kind(token_index),
                    None | Some(TokenKind::Close(BracketKind::Curly) | TokenKind::Open(BracketKind::Curly))
                )
            })
            .any(|token_index| {
                self.is_key(token_index) && is_distinctive_field(self.get_token_text(token_index))
            })
    }

    pub(super) fn is_key(&self, index: usize) -> bool {
        matches!(self.get_token_kind(index), Some(TokenKind::String | TokenKind::Word))
            && self.get_token_kind(index + 1) == Some(TokenKind::Colon)
    }

    /// Returns the text of the token at `index` without its quotes.
    pub(super) fn get_token_text(&self, index: usize) -> &'a str {
        let text = &self.text[self.tokens[index].start..self.tokens[index].end];
        let text = text.strip_prefix(is_quote).unwrap_or(text);
        text.strip_suffix(is_quote).unwrap_or(text)
    }
}
