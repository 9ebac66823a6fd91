//! The syntax errors that a repair recognizes. Messages never include source text, which may contain secrets.

#[derive(Clone, Copy)]
pub(super) struct RepairError {
    pub offset: usize,
    pub kind: SyntaxErrorKind,
}

#[derive(Debug, Clone, Copy, thiserror::Error)]
pub(super) enum SyntaxErrorKind {
    #[error("The file contains Git merge conflict markers.")]
    ConflictMarkers,
    #[error("Invalid JSON syntax.")]
    Unclassified,
    #[error("The repair exceeds the limit of 200,000 edits.")]
    TooManyEdits,
    #[error("The JSON nesting depth exceeds the limit of 512 levels.")]
    NestingTooDeep,
    #[error("Invalid comment delimiter #: expected // or /*.")]
    HashComment,
    #[error("Unterminated block comment: expected */.")]
    UnterminatedComment,
    #[error("Unexpected Markdown code fence in the JSON.")]
    CodeFence,
    #[error("The file contains a control character, so it may be corrupt or binary.")]
    ControlCharacter,
    #[error("Invalid whitespace: a no-break space or an invisible Unicode character.")]
    InvalidWhitespace,
    #[error("Expected a colon after the key, found an equals sign.")]
    EqualsSign,
    #[error("A semicolon is not a valid JSON separator.")]
    Semicolon,
    #[error("Full-width punctuation is not valid JSON syntax.")]
    FullWidthPunctuation,
    #[error("Missing opening quote before the key.")]
    MissingKeyQuote,
    #[error("Missing opening quote, or an unescaped quote in a string.")]
    MissingOpeningQuote,
    #[error("Unexpected text outside the root JSON object.")]
    DataOutsideObject,
    #[error("Unexpected text outside the root JSON object.")]
    TextOutsideObject,
    #[error("Unterminated string: expected a closing quote before the end of the line.")]
    UnterminatedString,
    #[error("Unexpected end of file in a string: the file may be truncated.")]
    TruncatedString,
    #[error("Single-quoted string: expected double quotes.")]
    SingleQuotes,
    #[error("Invalid string delimiter: expected ASCII double quotes, found curly quotes.")]
    CurlyQuotes,
    #[error("An escaped apostrophe is not a valid JSON escape sequence.")]
    EscapedApostrophe,
    #[error("Invalid JSON escape sequence: a backslash before a space is shell syntax.")]
    EscapedSpace,
    #[error("Unescaped backslashes in a Windows path.")]
    UnescapedWindowsPath,
    #[error("Invalid JSON escape sequence in a string.")]
    InvalidEscape,
    #[error("Unescaped quotes in a string that contains JSON.")]
    UnescapedNestedJson,
    #[error("Unescaped tab in a string: expected \\t.")]
    TabInString,
    #[error("Unescaped control character in a string.")]
    ControlCharacterInString,
    #[error("Unexpected end of file: the JSON may be truncated.")]
    TruncatedFile,
    #[error("Unexpected extra comma.")]
    ExtraComma,
    #[error("A string may contain an unescaped quote.")]
    UnescapedQuote,
    #[error("Expected a comma after the value.")]
    MissingComma,
    #[error("Unexpected text: expected a key or a value.")]
    UnexpectedText,
    #[error("Expected an object key before the token.")]
    MissingKey,
    #[error("Expected a colon and a value after the key.")]
    MissingColonAndValue,
    #[error("Unquoted key: expected a double-quoted string.")]
    UnquotedKey,
    #[error("Expected a colon after the key.")]
    MissingColon,
    #[error("Unexpected extra colon.")]
    ExtraColon,
    #[error("Expected a JSON value before the token.")]
    MissingValue,
    #[error("Invalid token: expected a JSON value.")]
    InvalidValue,
    #[error("Unquoted value: expected a double-quoted string.")]
    UnquotedValue,
    #[error("Invalid literal: expected true, false or null.")]
    InvalidLiteral,
    #[error("The JSON fragment has no enclosing braces.")]
    MissingOuterBraces,
    #[error("Expected a JSON object at the start of the file.")]
    MissingRootObject,
    #[error("Expected an opening bracket.")]
    MissingOpeningBracket,
    #[error("Expected a closing brace after the value.")]
    MissingClosingBrace,
    #[error("Expected a closing bracket after the value.")]
    MissingClosingBracket,
    #[error("Mismatched brackets: the closing bracket does not match the opening bracket.")]
    MismatchedBracket,
    #[error("Unexpected extra closing bracket.")]
    ExtraClosingBracket,
    #[error("The brackets are unbalanced near this position, and the repair is ambiguous.")]
    UnbalancedBrackets,
    #[error("Unnamed server snippet: expected a server name as its key.")]
    UnnamedSnippet,
    #[error("Invalid member in a second JSON snippet: expected a named server entry.")]
    InvalidSnippetMember,
    #[error("Unexpected second JSON snippet: expected a single root object.")]
    SecondSnippet,
    #[error("A pasted snippet contains a duplicate server name with different settings.")]
    ConflictingServerName,
    #[error("Unexpected JSON snippet after an empty root object.")]
    SnippetAfterEmptyObject,
    #[error("Unexpected trailing JSON after the root object.")]
    TrailingJson,
}

impl RepairError {
    pub fn new(offset: usize, kind: SyntaxErrorKind) -> Self {
        Self { offset, kind }
    }
}

impl SyntaxErrorKind {
    /// Returns an imperative phrase without a full stop, which also serves as the title of a fix.
    pub fn get_correction(self) -> &'static str {
        match self {
            Self::ConflictMarkers => "Resolve the conflict and delete the conflict markers",
            Self::Unclassified => "Correct the syntax manually",
            Self::TooManyEdits => "Restore an earlier version",
            Self::NestingTooDeep => "Reduce the nesting depth",
            Self::HashComment => "Start the comment with //",
            Self::UnterminatedComment => "End the comment with */",
            Self::CodeFence => "Remove the fence",
            Self::ControlCharacter => "Delete the character, or save the file as UTF-8",
            Self::InvalidWhitespace => "Use ASCII spaces",
            Self::EqualsSign => "Use a colon",
            Self::Semicolon => "Use a comma between values, and nothing after the last",
            Self::FullWidthPunctuation => "Use the ASCII character",
            Self::MissingKeyQuote => "Add the quote",
            Self::MissingOpeningQuote => "Add the opening quote, or write \\\" inside the string",
            Self::DataOutsideObject | Self::TrailingJson => "Move it into the object or delete it",
            Self::TextOutsideObject => "Remove the text",
            Self::UnterminatedString => "Add the closing quote, or write a line break as \\n",
            Self::TruncatedString | Self::TruncatedFile => "Restore the rest of the file",
            Self::SingleQuotes => "Use double quotes",
            Self::CurlyQuotes => "Use straight double quotes",
            Self::EscapedApostrophe => "Remove the backslash",
            Self::EscapedSpace => "Remove the backslash, or double it if a shell reads this",
            Self::UnescapedWindowsPath => "Double each backslash",
            Self::InvalidEscape => "Double the backslash",
            Self::UnescapedNestedJson => "Escape the quotes",
            Self::TabInString => "Escape the tab",
            Self::ControlCharacterInString => "Delete the character",
            Self::ExtraComma => "Remove the comma",
            Self::UnescapedQuote => "Write \\\" inside the string, or add a comma",
            Self::MissingComma => "Add the comma",
            Self::UnexpectedText => "Enclose the text in double quotes, or delete it",
            Self::MissingKey => "Add a key in double quotes and a colon",
            Self::MissingColonAndValue => "Add the colon and value, or delete the key",
            Self::UnquotedKey | Self::UnquotedValue => "Enclose it in double quotes",
            Self::MissingColon => "Add the colon",
            Self::ExtraColon => "Remove the colon",
            Self::MissingValue => "Add the value",
            Self::InvalidValue => "Write a string in double quotes or a plain number",
            Self::InvalidLiteral => "Use the JSON literal",
            Self::MissingOuterBraces => "Add the outer braces",
            Self::MissingRootObject => "Put the servers inside { \"mcpServers\": { } }",
            Self::MissingOpeningBracket | Self::MissingClosingBracket => "Add the bracket",
            Self::MissingClosingBrace => "Add the brace",
            Self::MismatchedBracket => "Use the matching bracket",
            Self::ExtraClosingBracket => "Remove the bracket",
            Self::UnbalancedBrackets => "Check that each { and [ has a matching } or ]",
            Self::UnnamedSnippet => "Insert a double-quoted name and a colon before the entry",
            Self::InvalidSnippetMember => "Merge the snippets manually",
            Self::SecondSnippet => "Merge its servers into mcpServers",
            Self::ConflictingServerName => "Delete or rename one of the two servers",
            Self::SnippetAfterEmptyObject => "Remove the empty object",
        }
    }
}
