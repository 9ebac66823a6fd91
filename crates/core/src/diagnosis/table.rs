//! The table of causes, which `build.rs` generates from `causes/*.toml`.

use std::sync::LazyLock;

use super::entry_fix::EntryFix;
use super::pattern::Pattern;

pub static CAUSES: LazyLock<Vec<Cause>> = LazyLock::new(|| include!(concat!(env!("OUT_DIR"), "/causes.rs")));

#[derive(Default)]
pub struct Cause {
    pub id: &'static str,
    /// `cause` and the remedies are templates; see `render_template`.
    pub cause: &'static str,
    pub remedy: &'static str,
    /// Any one shows the cause, anywhere in the output. The first that matches supplies the evidence.
    pub patterns: Vec<Pattern>,
    /// Families of wordings, which show the cause only within a final error.
    pub errors: Vec<Pattern>,
    /// Rules the cause out.
    pub unless: Option<Pattern>,
    /// Matches the lines that are no evidence of this cause.
    pub ignored_lines: Option<Pattern>,
    /// Whether this is a symptom, which counts only if no final error shows a cause.
    pub symptom: bool,
    /// Whether a later successful connection rules out the output before it.
    pub transient: bool,
    /// Whether a line that shows a satisfied version requirement is no evidence.
    pub version_requirement: bool,
    /// Whether the captured `host` and `port` must be those of a proxy.
    pub proxy_address: bool,
    /// The exit codes that show the cause without a pattern.
    pub exit_codes: Vec<i32>,
    /// Whether `exit_codes` apply only if the output is empty or noise.
    pub silent: bool,
    /// Whether an exit rules the cause out. Only then are informational lines evidence.
    pub still_running: bool,
    /// Whether progress lines and other noise are evidence.
    pub progress: bool,
    /// The programs to which the cause is limited. `docker` includes Podman.
    pub programs: Vec<&'static str>,
    /// Whether the cause also applies to a remote entry. Implied by `remote_remedy`.
    pub remote: bool,
    /// Whether the cause also applies to a tool's error. False if the call's arguments can produce it.
    pub tool_calls: bool,
    pub remote_remedy: Option<&'static str>,
    pub container_remedy: Option<&'static str>,
    pub depends_on_values: bool,
    pub fix: Option<EntryFix>,
}
