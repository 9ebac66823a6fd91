use std::path::PathBuf;

use super::RuleId;
use super::policy::PolicyErrorKind;
use crate::{Diagnostic, ErrorCode, Redacted, Remediation, SuggestedAction};

#[derive(Debug, thiserror::Error)]
pub enum LintError {
    #[error("Unknown rule {name}.")]
    UnknownRule { name: Redacted, known_rules: Vec<RuleId> },
    #[error("The selected finding no longer exists or has no fix.")]
    FixNotFound,
    #[error("The `{}` fix cannot be applied as a file edit.", RuleId::PlaintextSecret)]
    FixIsNotEdit,
    #[error("{}:{line}: {cause}", .path.display())]
    InvalidPolicy { path: PathBuf, line: usize, cause: PolicyErrorKind },
}

impl Diagnostic for LintError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::UnknownRule { .. } | Self::FixNotFound => ErrorCode::NotFound,
            Self::FixIsNotEdit | Self::InvalidPolicy { .. } => ErrorCode::Invalid,
        }
    }

    fn remediation(&self) -> Remediation {
        match self {
            Self::UnknownRule { known_rules, .. } => {
                let names: Vec<_> = known_rules.iter().map(|id| id.as_str()).collect();
                Remediation::new(format!("The rules are: {}.", names.join(", ")))
            }
            Self::FixNotFound => {
                Remediation::new("Select a current finding.").with_action(SuggestedAction::ShowFindings)
            }
            Self::FixIsNotEdit => SuggestedAction::MoveSecrets.into(),
            Self::InvalidPolicy { .. } => Remediation::new(
                "The policy sets the default destination of secrets. Correct it, or choose a destination.",
            ),
        }
    }
}
