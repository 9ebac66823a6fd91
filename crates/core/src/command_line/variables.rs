//! Variable syntax of shells and other MCP clients.

use crate::cursor::variables::format_reference;

/// Variable names equivalent to Cursor's `${workspaceFolder}`.
pub const PROJECT_DIRECTORY_VARIABLES: [&str; 6] =
    ["workspaceRoot", "workspacePath", "cwd", "PWD", "CLAUDE_PROJECT_DIR", "ZED_WORKTREE_ROOT"];

/// Returns the reference to the variable `name` in Cursor's syntax.
pub fn to_cursor_variable(name: &str) -> String {
    if PROJECT_DIRECTORY_VARIABLES.contains(&name) {
        "${workspaceFolder}".to_owned()
    } else {
        format_reference(name)
    }
}

/// Returns the longest prefix of `text` that is a valid variable name.
pub fn parse_leading_name(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    if text.starts_with(|c: char| c.is_ascii_digit()) { "" } else { &text[..end] }
}

/// Returns whether `%name%`, followed by `after`, is two percent-encoded bytes rather than a variable.
pub fn is_percent_encoding(name: &str, after: &str) -> bool {
    [name, after].iter().all(|text| text.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2)
}

/// Returns whether `name` follows variable naming conventions, unlike the topic `$SYS` or the password
/// `$SUMMER24`.
pub fn is_conventional_name(name: &str) -> bool {
    ["HOME", "PATH", "PWD", "USER", "TMPDIR"].contains(&name)
        || name.contains('_') && !name.ends_with(|c: char| c.is_ascii_digit())
        || !name.contains(|c: char| c.is_ascii_digit()) && crate::detection::is_secret_name(name)
}
