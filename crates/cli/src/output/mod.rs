//! All terminal output. Functions accept only `Redacted` or string literals, and escape control characters.
//! `clippy.toml` disallows all other writes to stdout and stderr.

mod call;
mod change;
mod findings;
mod github;
pub mod json;
mod log;
pub mod other_clients;
mod probe;
mod prompt;
mod remediation;
pub mod sarif;
pub mod secrets;
pub mod setup;
mod snippet;
pub mod status;
mod styled_text;
mod suppressed;
mod terminal;
pub mod tool_comparison;
pub mod tools;
pub mod versions;

pub use call::{format_call_content, format_call_summary};
pub use change::{format_change, format_diffs};
pub use findings::{format_finding_message, format_finding_summary, format_omitted_note, render_findings};
pub use github::format_github_annotations;
pub use log::install_logger;
pub use probe::{format_approval_request, format_probe_report, format_probe_totals};
pub use prompt::{InputKind, prompt_user, read_secret, require_confirmation};
pub use remediation::format_error_inline;
pub use styled_text::{BOLD, DIM, PLAIN, RED, StyledText, TableCell, YELLOW, format_optional_cell};
pub use suppressed::format_suppressed_findings;
pub use terminal::{
    OutputStream, ProbeProgressBar, SecretPipe, format_search_error, print_error, print_json,
    print_search_errors, print_usage, require_stdout_written,
};
