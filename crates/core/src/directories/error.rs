use std::path::PathBuf;

use crate::{Diagnostic, ErrorCode, Remediation};

#[derive(Debug, thiserror::Error)]
pub enum DirectoryError {
    #[error("Cannot determine the home directory.")]
    HomeNotFound,
    #[error("The project path {} is not a directory.", .path.display())]
    ProjectNotDirectory { path: PathBuf },
}

impl Diagnostic for DirectoryError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::HomeNotFound => ErrorCode::NotFound,
            Self::ProjectNotDirectory { .. } => ErrorCode::Invalid,
        }
    }

    fn remediation(&self) -> Remediation {
        Remediation::new(match self {
            Self::HomeNotFound if cfg!(windows) => "Set USERPROFILE, then try again.",
            Self::HomeNotFound => "Set HOME, then try again.",
            Self::ProjectNotDirectory { .. } => "Choose the project directory.",
        })
    }
}
