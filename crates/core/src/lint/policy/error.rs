use crate::jsonc::{ParseErrorKind, Span};
use crate::lint::RuleId;
use crate::{Error, Redacted};

#[derive(Debug)]
pub struct PolicyError {
    /// The byte range in the policy file.
    pub span: Span,
    pub kind: PolicyErrorKind,
}

#[derive(Debug, thiserror::Error)]
pub enum PolicyErrorKind {
    #[error("{}", .0.format_with_help())]
    Unreadable(Error),
    #[error("The file is UTF-16. Save it with the encoding UTF-8.")]
    Utf16,
    #[error("{0}")]
    Syntax(ParseErrorKind),
    #[error("{subject} must be {expected}, but is {actual}.")]
    WrongType { subject: String, expected: &'static str, actual: &'static str },
    #[error("Unknown key `{key}`. {}", format_choices(*.suggestion, .known_keys))]
    UnknownKey { key: Redacted, suggestion: Option<&'static str>, known_keys: &'static [&'static str] },
    #[error("The key `{key}` occurs twice. Merge the two values.")]
    DuplicateKey { key: Redacted },
    #[error("An item of `ignore` needs the key `rule`.")]
    MissingRule,
    #[error("`servers` is empty. Name a server, or remove the key to ignore the rule in the whole file.")]
    NoServers,
    #[error("Unknown rule `{name}`. {}", format_rule_help(*.suggestion))]
    UnknownRule { name: Redacted, suggestion: Option<&'static str> },
    #[error("A policy cannot change `{rule}`, because its findings mean that a file was not checked.")]
    FixedRule { rule: RuleId },
    #[error("Unknown value `{value}`. {}", format_choices(*.suggestion, .known_values))]
    UnknownValue { value: Redacted, suggestion: Option<&'static str>, known_values: &'static [&'static str] },
    #[error("A policy cannot choose `env-file`, which stores secrets in plaintext. Use `keychain` or `env`.")]
    PlaintextDestination,
    #[error(
        "`{pattern}` is not a host. Write `example.com` or `*.example.com`, without a scheme, port or path."
    )]
    InvalidHost { pattern: Redacted },
    #[error("`{pattern}` is not a name. Write it without a version, tag or digest; `*` matches any text.")]
    InvalidPackage { pattern: Redacted },
}

impl From<ParseErrorKind> for PolicyErrorKind {
    fn from(kind: ParseErrorKind) -> Self {
        if kind == ParseErrorKind::Utf16 { Self::Utf16 } else { Self::Syntax(kind) }
    }
}

fn format_choices(suggestion: Option<&str>, choices: &[&str]) -> String {
    match suggestion {
        Some(suggestion) => format!("Did you mean `{suggestion}`?"),
        None => format!("Expected one of `{}`.", choices.join("`, `")),
    }
}

fn format_rule_help(suggestion: Option<&str>) -> String {
    match suggestion {
        Some(suggestion) => format!("Did you mean `{suggestion}`?"),
        None => "Copy the id from a finding, or update mcpdesk if the rule is new.".into(),
    }
}
