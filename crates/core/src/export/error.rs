use crate::{Diagnostic, ErrorCode, Redacted, Remediation};

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("Cannot export the server {name}: it has neither `command` nor `url`.")]
    MissingTarget { name: String },
    #[error("Cannot export two entries named {name} together.")]
    DuplicateName { name: String },
    #[error("The client name `{name}` is unknown or ambiguous.")]
    UnknownClient { name: Redacted },
    #[error("Cannot export JSON for {client}: its config file is TOML.")]
    NotJson { client: Redacted },
}

impl Diagnostic for ExportError {
    fn code(&self) -> ErrorCode {
        ErrorCode::Invalid
    }

    fn remediation(&self) -> Remediation {
        Remediation::new(match self {
            Self::MissingTarget { .. } => "Set `command` or `url`, then export it again.",
            Self::DuplicateName { .. } => "Leave one of them out.",
            Self::NotJson { .. } => "Omit `--json`.",
            Self::UnknownClient { .. } => {
                "Use one of claude-code, claude-desktop, cline, codex, copilot, gemini, grok, opencode, roo, vscode, \
                 windsurf and zed."
            }
        })
    }
}
