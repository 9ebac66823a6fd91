use std::io;
use std::path::PathBuf;

use crate::{Diagnostic, ErrorCode, Remediation};

#[derive(Debug, thiserror::Error)]
#[error("Cannot read the environment from the login shell {shell}: {source}.")]
pub struct LoginShellError {
    pub shell: PathBuf,
    pub source: ShellFailure,
}

#[derive(Debug, thiserror::Error)]
pub enum ShellFailure {
    #[error(transparent)]
    Io(io::Error),
    #[error("it exited before printing the variables")]
    EarlyExit,
    #[error("its output is not a JSON object of strings")]
    InvalidOutput,
}

impl Diagnostic for LoginShellError {
    fn code(&self) -> ErrorCode {
        ErrorCode::Io
    }

    fn remediation(&self) -> Remediation {
        Remediation::new(
            "Check its profile for a prompt, a slow command, `exit` or `exec`. The timeout is 10 s, as in Cursor.",
        )
    }
}
