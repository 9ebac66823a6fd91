//! Writes to stdout and stderr.

#![expect(clippy::disallowed_methods, reason = "this module is the only writer")]

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::Duration;

use anstream::adapter::strip_bytes;
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressStyle};
use mcpdesk_core::{Error, ErrorView, Redacted, Result};

use super::json::JsonOutput;
use super::remediation::append_action;
use super::styled_text::{PLAIN, RED, StyledText, escape_json_control_chars};
use crate::error::CliError;

static STDOUT_ERROR: OnceLock<io::Error> = OnceLock::new();

#[derive(Clone, Copy)]
pub enum OutputStream {
    Stdout,
    Stderr,
}

impl OutputStream {
    /// Omits the styles if the stream is not a terminal.
    pub fn print(self, text: &StyledText) {
        let bytes = text.as_str().as_bytes();
        match self {
            // `anstream` would make one system call per line.
            Self::Stdout if AutoStream::choice(&io::stdout()) == ColorChoice::Never => {
                record_stdout_failure(io::stdout().write_all(&strip_bytes(bytes).into_vec()));
            }
            Self::Stdout => record_stdout_failure(anstream::stdout().lock().write_all(bytes)),
            // A failed write to stderr cannot be reported, so the error is ignored.
            Self::Stderr => _ = anstream::stderr().write_all(bytes),
        }
    }

    pub fn print_line(self, text: impl Into<Redacted>) {
        self.print(StyledText::new().push_line(PLAIN, text));
    }

    pub fn print_note(self, message: impl Into<Redacted>) {
        self.print(StyledText::new().push_note(message));
    }
}

pub fn print_json(output: &JsonOutput) {
    let json = serde_json::to_string_pretty(output).map_err(io::Error::from);
    record_stdout_failure(
        json.and_then(|json| io::stdout().write_all(escape_json_control_chars(&(json + "\n")).as_bytes())),
    );
}

pub fn print_error(error: &Error) {
    let ErrorView { message, help, action, .. } = error.into();
    let mut text = StyledText::new();
    text.push_label(RED.bold(), "error:").push_lines("", PLAIN, &message);
    OutputStream::Stderr.print(text.push_line(PLAIN, append_action(&help, action.as_ref())));
}

/// Prints a note for each location that could not be searched for projects.
pub fn print_search_errors(errors: &[Error]) {
    for error in errors {
        OutputStream::Stderr.print_note(format_search_error(error));
    }
}

pub fn format_search_error(error: &Error) -> Redacted {
    Redacted::from_message(error) + " Projects may be left out."
}

/// Prints the help, the version or a usage error.
pub fn print_usage(error: &clap::Error) {
    if !error.use_stderr() {
        return record_stdout_failure(error.print());
    }
    // clap quotes the unrecognized argument, which may be a secret.
    let usage = Redacted::from_text(&error.render().to_string());
    OutputStream::Stderr.print(StyledText::new().push_lines("", PLAIN, &usage));
}

pub(super) fn is_stderr_terminal() -> bool {
    io::stderr().is_terminal()
}

/// Returns the error of the first failed write to stdout, if any.
pub fn require_stdout_written() -> Result<()> {
    STDOUT_ERROR.get().map_or(Ok(()), |cause| Err(Error::io("write", "standard output".as_ref(), cause)))
}

/// Records the error in `result`, except `BrokenPipe`, which is expected in `mcpdesk list | head`.
fn record_stdout_failure(result: io::Result<()>) {
    if let Err(cause) = result
        && cause.kind() != io::ErrorKind::BrokenPipe
    {
        STDOUT_ERROR.get_or_init(|| cause);
    }
}

/// Stdout of an internal command, which sends plaintext secrets to its parent process.
pub struct SecretPipe(io::Stdout);

impl SecretPipe {
    pub fn open() -> Result<Self> {
        let stdout = io::stdout();
        if stdout.is_terminal() { Err(CliError::InternalCommandOnTerminal.into()) } else { Ok(Self(stdout)) }
    }

    pub fn write_bytes(mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes).and_then(|()| self.0.flush())
    }
}

/// A progress bar that is drawn on stderr if stderr is a terminal, and is cleared when dropped.
pub struct ProbeProgressBar(ProgressBar);

impl ProbeProgressBar {
    pub fn new(server_count: usize) -> Self {
        let bar = ProgressBar::new(server_count as u64);
        if !bar.is_hidden()
            && let Ok(style) =
                ProgressStyle::with_template("{spinner} Tested {pos} of {len} ({elapsed}). Ctrl+C cancels.")
        {
            bar.set_style(style);
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }

    pub fn increment_position(&self) {
        self.0.inc(1);
    }
}

impl Drop for ProbeProgressBar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
