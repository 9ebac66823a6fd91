use std::path::PathBuf;

use crate::jsonc::ParseError;
use crate::{Diagnostic, ErrorCode, Redacted, Remediation, Scope, SuggestedAction};

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("The project scope requires a project directory, but none was found.")]
    NoProject,
    #[error("The project config file is a link to the global config file.")]
    ProjectFileIsGlobal,
    #[error("The requested {scope} config file is not open.")]
    FileNotLoaded { scope: Scope },
    #[error("{}:{line}:{column}: {cause}", .path.display())]
    InvalidFile { path: PathBuf, line: usize, column: usize, cause: ParseError },
    #[error("{} is a symlink whose target is missing or is not named mcpdesk.json.", .path.display())]
    InvalidPolicyLink { path: PathBuf },
    #[error("There is no server named {name}{}.", .scope.map_or_default(|scope| format!(" in the {scope} file")))]
    ServerNotFound {
        name: Redacted,
        /// The scope to which the search was restricted.
        scope: Option<Scope>,
        /// The excluded scope, if it has a server with this name.
        other_scope: Option<Scope>,
        similar_name: Option<Redacted>,
    },
}

impl Diagnostic for ConfigError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::NoProject | Self::FileNotLoaded { .. } | Self::ServerNotFound { .. } => ErrorCode::NotFound,
            Self::ProjectFileIsGlobal | Self::InvalidPolicyLink { .. } => ErrorCode::Invalid,
            Self::InvalidFile { cause, .. } if cause.exceeds_depth_limit() => ErrorCode::Limit,
            Self::InvalidFile { .. } => ErrorCode::Syntax,
        }
    }

    fn remediation(&self) -> Remediation {
        match self {
            Self::NoProject => Remediation::new("Open a project.").with_action(SuggestedAction::OpenProject),
            Self::FileNotLoaded { .. } => {
                Remediation::new("Open its project.").with_action(SuggestedAction::OpenProject)
            }
            Self::InvalidPolicyLink { .. } => Remediation::new("Replace the symlink with a regular file."),
            Self::ProjectFileIsGlobal => Remediation::new("Use the global scope."),
            Self::InvalidFile { cause, .. } if cause.exceeds_depth_limit() => {
                Remediation::new("Check that the path is an MCP config file.")
            }
            Self::InvalidFile { .. } => {
                Remediation::new("Correct the file.").with_action(SuggestedAction::RepairFile)
            }
            Self::ServerNotFound { other_scope: Some(scope), .. } => {
                Remediation::new(format!("The server is in the {scope} file."))
            }
            Self::ServerNotFound { similar_name: Some(name), .. } => {
                Remediation::new(format!("Did you mean {name}?"))
            }
            Self::ServerNotFound { .. } => SuggestedAction::ListServers.into(),
        }
    }
}
