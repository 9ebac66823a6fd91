//! Separates the exception that ended a process from the errors that the process survived.

use std::sync::LazyLock;

use regex_automata::meta::Regex;

use super::expression::compile_regex;
use super::final_error::{GENERIC_LINE, LOGGED_ERROR, STACK_FRAME, find_final_errors};
use super::lines::find_line;
use crate::text::get_subslice_range;

/// A line that shows that start-up continued.
static PROGRESS: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"\b(?:start(?:ed|ing)|listening|running|load(?:ed|ing)|ready|initiali[sz](?:ed|ing)|connect(?:ed|ing)|register(?:ed|ing)|continuing|using)\b",
    )
});
/// Advice, retries and shutdown, which follow a fatal error too.
static NOT_PROGRESS: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"\b(?:not?|try|by|if|is|are|please|sure|when|while|before|consider|retry\w*|attempt|again|shut\w*|stdio process)\b|n't|\w(?:Error|Exception)",
    )
});
/// The subject of an error that servers usually survive.
static OPTIONAL_COMPONENT: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"telemetry|analytics|sentry|posthog|metrics|update.check|check(?:ing)? for updates|[\s'/\\]\.env\b|dotenv",
    )
});
/// Links an exception to the previous one.
static CHAIN: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(r"During handling of|was the direct cause|^\W*(?:caused by|cause\]?:|-{3,}>)")
});
/// An exception that only summarises earlier errors.
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"giving up|retries|attempts|see (?:the )?(?:errors? |logs? )?above|exit(?:ed|ing)|non-zero|command failed|(?:failed|unable) to (?:start|initiali[sz]e)\W*(?:\w+\W*){0,3}$|(?:start-?up|initiali[sz]ation) failed\W*$",
    )
});

/// The offsets are those of the output.
pub struct FinalException {
    /// The start of the exception's stack trace, or of the first exception in its chain.
    pub trace_start: usize,
    /// The end of the last line before the trace that shows that the process survived its errors, or 0.
    pub recovery_end: usize,
}

impl FinalException {
    /// Returns the last exception in `output`, if it is no summary and its trace starts after `offset`.
    pub fn find_after(output: &str, offset: usize) -> Option<Self> {
        // Avoids compiling the expressions for most outputs.
        let rest = &output[find_line(output, offset).end..];
        if !["rror", "xception", "panic"].iter().any(|it| rest.contains(it)) {
            return None;
        }
        let message = find_final_errors(output, false).into_iter().find(|it| it.is_exception)?.message;
        let first_line = find_line(output, message.start);
        let trace_start = find_trace_start(output, first_line.start);
        if trace_start <= offset || SUMMARY.is_match(&output[first_line]) {
            return None;
        }
        let is_recovery = |line: &&str| {
            !STACK_FRAME.is_match(*line)
                && !line.starts_with([' ', '\t'])
                && (OPTIONAL_COMPONENT.is_match(*line) && LOGGED_ERROR.is_match(*line)
                    || PROGRESS.is_match(*line)
                        && [&NOT_PROGRESS, &LOGGED_ERROR, &GENERIC_LINE].iter().all(|it| !it.is_match(*line)))
        };
        let recovery_line = output[..trace_start].lines().rfind(is_recovery);
        Some(Self {
            trace_start,
            recovery_end: recovery_line.map_or(0, |it| get_subslice_range(output, it).end),
        })
    }
}

/// Walks back from the exception at `line_start` over its frames and the exceptions that it is chained to.
fn find_trace_start(output: &str, line_start: usize) -> usize {
    let mut trace_start = line_start;
    let mut is_chained = CHAIN.is_match(&output[find_line(output, line_start)]);
    for line in output[..line_start].lines().rev() {
        let is_frame = line.is_empty() || line.starts_with([' ', '\t']) || STACK_FRAME.is_match(line);
        if CHAIN.is_match(line) {
            is_chained = true;
        } else if !is_frame && !std::mem::take(&mut is_chained) {
            break;
        }
        trace_start = get_subslice_range(output, line).start;
    }
    trace_start
}
