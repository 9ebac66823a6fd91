use crate::{Diagnostic, ErrorCode, Redacted, Remediation};

#[derive(Debug, thiserror::Error)]
pub enum ToolsError {
    #[error("The test result of {name} was replaced while you reviewed it.")]
    ResultReplaced { name: Redacted },
}

impl Diagnostic for ToolsError {
    fn code(&self) -> ErrorCode {
        ErrorCode::Conflict
    }

    fn remediation(&self) -> Remediation {
        Remediation::new("Review its tools again.")
    }
}
