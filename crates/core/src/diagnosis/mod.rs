//! Names the cause of a failure from a server's output or Cursor's log. See `docs/diagnosis.md`.

mod classifier;
mod endpoint;
mod entry_fix;
mod expression;
mod final_error;
mod final_exception;
#[cfg(test)]
mod keywords;
mod lines;
mod pattern;
mod prefilter;
mod proxy;
mod recovery;
mod table;
mod template;
#[cfg(test)]
mod tests;

use serde::Serialize;
use ts_rs::TS;

pub use self::endpoint::SiblingEndpoint;
pub use self::entry_fix::{DiagnosisFix, EntryFix, InapplicableFixError};
use crate::Redacted;
use crate::config::Server;
use crate::cursor::LaunchConfig;

/// The remedy for a failure that `diagnose_failure` does not recognise.
pub const UNKNOWN_CAUSE_HELP: &str = "The cause is not known. Read any output of the server, and run the \
    entry's command with the same arguments and variables in a terminal to compare.";

pub struct FailureEvidence<'a> {
    /// The server's output, or the lines of one connection attempt in Cursor's log, with or without their
    /// timestamps and levels.
    pub output: Redacted,
    /// The text of a JSON-RPC error, a tool's error or an HTTP error response. Empty without one.
    pub reply: Redacted,
    /// The resolved entry, by which a proxy's address is recognised.
    pub launch: Option<&'a LaunchConfig>,
    /// The program that the entry starts, or `None` for a remote server.
    pub program: Option<&'a str>,
    pub termination: Termination,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Termination {
    /// The process exited. A signal is represented as 128 plus its number, as in a shell.
    Exited(i32),
    /// The server was still running, but had not responded.
    TimedOut,
    /// The server is connected, and a tool call returned an error.
    ToolFailed,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    /// The cause's id in `docs/diagnosis.md`, such as `port-in-use`.
    pub id: Redacted,
    pub cause: Redacted,
    /// The output line that shows the cause. Empty if the exit status is the only evidence.
    pub evidence: Redacted,
    pub remedy: Redacted,
    /// The edit that performs `remedy`. Call `remove_inapplicable_fix` before offering it.
    pub fix: Option<DiagnosisFix>,
    /// Whether a wrong or missing value in the entry can produce this failure.
    #[serde(skip)]
    pub depends_on_values: bool,
}

impl Diagnosis {
    pub fn remove_inapplicable_fix(&mut self, server: &Server) {
        self.fix.take_if(|fix| fix.edit.create_edits(server).is_err());
    }
}
