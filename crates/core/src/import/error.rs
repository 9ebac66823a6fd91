//! Import errors. Each may contain a position or a name, but never source text or a value entered for an
//! input.

use super::limits::DEPTH_LIMIT;
use crate::{Diagnostic, ErrorCode, Redacted, Remediation};

pub type ImportResult<T> = Result<T, ImportError>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum ImportError {
    /// `path` is redacted, because it may be a command line that was passed in place of a file.
    #[error("{path} does not exist.")]
    FileNotFound { path: Redacted },
    /// `reasons` describe the input that was skipped.
    #[error("No MCP server was found.{}", reasons.iter().map(|reason| format!(" {reason}")).collect::<String>())]
    NoServerFound { reasons: Vec<Redacted> },
    #[error("The JSON has a syntax error at line {line}, column {column}.")]
    JsonSyntax { line: usize, column: usize },
    #[error("The TOML has a syntax error at line {line}.")]
    TomlSyntax { line: usize },
    #[error("The JSON nesting depth exceeds the limit of {DEPTH_LIMIT} levels.")]
    NestingTooDeep,
    #[error(
        "The input contains no JSON or TOML server config, and exceeds the limit of 1 MiB for other formats."
    )]
    TextTooLarge,
    #[error(
        "The servers exceed the limit for one import: 8 MiB, 500,000 JSON or TOML tokens, or 20,000 servers."
    )]
    ServersTooLarge,
    #[error("The servers' secrets exceed the limit of 1 MiB for one import.")]
    SecretsTooLarge,
    #[error("Invalid value for {quoted_label}: expected one of the allowed values.")]
    AnswerNotInChoices { quoted_label: Redacted, quoted_choices: Vec<Redacted> },
    #[error("The value for {quoted_label} is not a number.")]
    AnswerNotNumeric { quoted_label: Redacted },
}

impl ImportError {
    pub(super) fn from_json_offset(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|character| *character != '\n').count() + 1;
        Self::JsonSyntax { line: get_line_number(text, before.len()), column }
    }

    pub(super) fn from_toml_offset(text: &str, offset: usize) -> Self {
        Self::TomlSyntax { line: get_line_number(text, offset) }
    }
}

impl Diagnostic for ImportError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::FileNotFound { .. } | Self::NoServerFound { .. } => ErrorCode::NotFound,
            Self::JsonSyntax { .. } | Self::TomlSyntax { .. } => ErrorCode::Syntax,
            Self::NestingTooDeep | Self::TextTooLarge | Self::ServersTooLarge | Self::SecretsTooLarge => {
                ErrorCode::Limit
            }
            Self::AnswerNotInChoices { .. } | Self::AnswerNotNumeric { .. } => ErrorCode::Invalid,
        }
    }

    fn remediation(&self) -> Remediation {
        Remediation::new(match self {
            Self::FileNotFound { .. } => "Check the path, then try again.",
            Self::NoServerFound { .. } => {
                "Provide a server's JSON or TOML, its URL, its command line (such as npx, docker or claude mcp add), \
                 an install link or a registry server.json."
            }
            Self::JsonSyntax { .. } | Self::TomlSyntax { .. } => {
                "Fix the error, or copy the complete block again."
            }
            Self::NestingTooDeep | Self::TextTooLarge => "Import only the part that describes the server.",
            Self::ServersTooLarge => "Import only the part that describes the servers you need.",
            Self::SecretsTooLarge => "Import fewer servers at a time.",
            Self::AnswerNotInChoices { quoted_choices, .. } => {
                return Remediation::new(format!(
                    "Use one of {}.",
                    Redacted::join(quoted_choices.clone(), ", ")
                ));
            }
            Self::AnswerNotNumeric { .. } => "Use a number such as 30 or 0.5, without a unit.",
        })
    }
}

/// Returns the 1-based line number of `offset`. Avoids `LineIndex`, which allocates 8 bytes per line: up to
/// 512 MiB for one imported file.
fn get_line_number(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}
