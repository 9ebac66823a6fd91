use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use crate::{Diagnostic, ErrorCode, Remediation};

#[derive(Debug, thiserror::Error)]
pub enum DesktopError {
    #[error("Cannot find Cursor: the `cursor` command is not on PATH.")]
    CursorNotFound,
    #[error("Cannot find a file manager: the `{program}` command is not on PATH.")]
    FileManagerNotFound { program: &'static str },
    #[error("The file {short_path} does not exist yet.")]
    FileNotFound { short_path: String },
    #[error("Cannot start {}: {source}.", program.display())]
    Spawn { program: PathBuf, source: io::Error },
    #[error("{} failed with {status}.", program.display())]
    ProgramFailed { program: PathBuf, status: ExitStatus },
    #[error("Cannot install the command line: mcpdesk runs from the temporary path {}.", path.display())]
    TransientCliPath { path: PathBuf },
    #[error("Cannot install the command line: another file exists at {}.", path.display())]
    LinkPathOccupied { path: PathBuf },
    #[error("The link {} was not created: authorization was cancelled or failed.", path.display())]
    LinkNotCreated { path: PathBuf },
}

impl Diagnostic for DesktopError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::CursorNotFound | Self::FileManagerNotFound { .. } | Self::FileNotFound { .. } => {
                ErrorCode::NotFound
            }
            Self::Spawn { .. } | Self::ProgramFailed { .. } => ErrorCode::Io,
            Self::TransientCliPath { .. } | Self::LinkPathOccupied { .. } => ErrorCode::Invalid,
            Self::LinkNotCreated { .. } => ErrorCode::Refused,
        }
    }

    fn remediation(&self) -> Remediation {
        Remediation::new(match self {
            Self::CursorNotFound => "Install Cursor, or add its `cursor` command to PATH.",
            Self::FileManagerNotFound { .. } => "Install a file manager, or open the file by its path.",
            Self::FileNotFound { .. } => "It is created when you save a server in it.",
            Self::Spawn { .. } | Self::ProgramFailed { .. } => {
                "Run that program in a terminal to see its error."
            }
            Self::TransientCliPath { .. } => "Move mcpdesk to Applications, and open it from there.",
            Self::LinkPathOccupied { .. } => "Remove that file, and try again.",
            Self::LinkNotCreated { .. } => "Try again with an administrator's password.",
        })
    }
}
