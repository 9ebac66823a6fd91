use jsonc_parser::errors::ParseErrorKind as JsoncErrorKind;

use super::pointer::Pointer;
use crate::{Diagnostic, ErrorCode, Remediation, SuggestedAction};

/// A syntax error at a byte offset. Its message never includes source text, which may contain secrets.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{kind}")]
pub struct ParseError {
    pub offset: usize,
    pub kind: ParseErrorKind,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ParseErrorKind {
    #[error("{0}.")]
    Syntax(JsoncErrorKind),
    #[error("Invalid whitespace character: JSON allows only space, tab, CR and LF.")]
    InvalidWhitespace,
    #[error("The JSON nesting depth exceeds the limit of 512 levels.")]
    NestingTooDeep,
    #[error("The file is UTF-16, and Cursor reads only UTF-8.")]
    Utf16,
}

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("The edit produces invalid JSON: {cause}")]
    InvalidResult { cause: ParseError },
    #[error("The destination key {} already exists or is invalid.", destination.to_dotted_path())]
    InvalidDestination { destination: Pointer },
    #[error("Index {index} is out of range for {}, which has {item_count} items.", array.to_dotted_path())]
    IndexOutOfRange { array: Pointer, index: usize, item_count: usize },
    #[error(
        "{} is {parent_type}, but setting the key {key} requires an object.",
        if parent.is_root() { "The file".into() } else { parent.to_dotted_path() }
    )]
    ParentNotObject { parent: Pointer, parent_type: &'static str, key: String },
}

impl ParseError {
    pub fn exceeds_depth_limit(&self) -> bool {
        self.kind == ParseErrorKind::NestingTooDeep
    }
}

impl Diagnostic for EditError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::InvalidResult { cause } if cause.exceeds_depth_limit() => ErrorCode::Limit,
            Self::InvalidResult { .. } => ErrorCode::Syntax,
            _ => ErrorCode::Invalid,
        }
    }

    fn remediation(&self) -> Remediation {
        match self {
            Self::InvalidResult { .. } => Remediation::new("Edit the file as JSON."),
            Self::InvalidDestination { .. } => {
                Remediation::new("Rename the source or destination key first.")
            }
            Self::IndexOutOfRange { item_count, .. } => Remediation::new(format!(
                "Use an index from 0 to {item_count}; index {item_count} appends an item."
            )),
            Self::ParentNotObject { .. } => {
                Remediation::new("Correct its type first.").with_action(SuggestedAction::ShowFindings)
            }
        }
    }
}
