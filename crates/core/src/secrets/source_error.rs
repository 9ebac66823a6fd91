//! Errors in obtaining the value of a reference by name, or of a secret that comes from a command.

use super::SecretId;
use crate::{Diagnostic, ErrorCode, Remediation, SuggestedAction};

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("The name {} is not bound to a secret in this project.", .id.get_reference_name().unwrap_or_default())]
    Unbound { id: SecretId },
    #[error("The secret {name} comes from a command, so mcpdesk does not hold its value.")]
    FromCommand { name: String },
    #[error("The secret {name} is in 1Password, so mcpdesk does not hold its value.")]
    FromOnePassword { name: String },
    #[error(
        "{variable} is set in the entry, which changes where the launcher looks for your data directory."
    )]
    DataDirectoryOverride { variable: String },
    #[error("Git tracks {path}, and the secret that it references was not stored for this project.")]
    ForeignReference { path: std::path::PathBuf },
}

impl Diagnostic for SourceError {
    fn code(&self) -> ErrorCode {
        ErrorCode::Invalid
    }

    fn remediation(&self) -> Remediation {
        match self {
            Self::Unbound { id } => Remediation::new("If you trust the project, give the name a value.")
                .with_action(SuggestedAction::BindSecret { secret: id.to_string() }),
            Self::FromCommand { .. } | Self::FromOnePassword { .. } => Remediation::new(
                "Read or change it at its source. The server gets a new value at its next start.",
            ),
            Self::ForeignReference { .. } => Remediation::new(
                "If you trust the project, replace the reference with `mcpdesk-secret:{NAME}` and run `mcpdesk secrets bind NAME`. Otherwise remove the entry.",
            ),
            Self::DataDirectoryOverride { variable } => Remediation::new(format!(
                "Remove {variable} from the entry, or set it for the server alone, as in `env {variable}=… COMMAND`."
            )),
        }
    }
}
