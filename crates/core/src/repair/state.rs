//! The parser's position in the grammar, and its progress in merging snippets.

use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ParserState {
    Opening,
    Value,
    /// A comma, identified by its token index.
    Comma(usize),
}

#[derive(Default)]
pub(super) struct SnippetState<'a> {
    /// The token index of each server's name, and whether the server is from a pasted snippet.
    pub servers: HashMap<&'a str, (usize, bool)>,
    /// The parser state at the end of the first `mcpServers`.
    pub end: Option<ServersEndCheckpoint>,
    /// The byte range from the closing brace of the first `mcpServers` to the first snippet.
    pub tail: Range<usize>,
    /// The index after the last deleted token.
    pub deleted_end_index: usize,
    /// Whether the open section is `disabledMcpServers`, into which snippets are not merged.
    pub is_disabled_section: bool,
}

#[derive(Clone, Copy)]
pub(super) struct ServersEndCheckpoint {
    pub offset: usize,
    pub value_end: usize,
    pub state: ParserState,
}

impl SnippetState<'_> {
    /// Returns whether `index` directly follows a deleted token, so that a comma error there results from
    /// merging.
    pub(super) fn is_after_deleted_token(&self, index: usize) -> bool {
        self.deleted_end_index == index && index > 0
    }
}
