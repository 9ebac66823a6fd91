//! Normalises the lines of a server's output, and recognises those that are no evidence.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

use super::expression::compile_regex;

const STDERR_LABEL: &str = "[McpProcess stderr]";

/// Warnings, progress, recovered errors, and source code that a stack trace quotes.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(concat!(
        r"^\s*$|^\W*warn|npm (?:warn|notice)|(?-i:\b(?:WARN|WARNING|DEBUG)\b|[a-z]Warning:|\) Warning:)",
        r"|\[(?:warn|warning|debug)\]|level\W+(?:warn|debug)|--trace-(?:warnings|deprecation)",
        r"|\(optional\)|\bis optional|using (?:the )?default|defaulting to|falling back|continuing",
        r"|will be (?:disabled|unavailable|skipped)|\bskipping\b|Starting new stdio process|non-?fatal",
        r"|(?:tools|features?|telemetry|analytics) (?:is |are )?disabled|anonymous(?:ly| mode)|, trying |^\W*ignoring ",
        r"|, running (?:in|without) |/\.(?:bashrc|zshrc|zshenv|bash_profile|z?profile):",
        r"|^\s*(?:raise |throw |at .*:\d+|(?:Installed|Resolved|Prepared) \d+ package|Download(?:ing|ed) )",
    ))
});
/// Informational lines, which show what a server is doing but not why it failed.
static INFORMATION: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"(?-i:\bINFO\b)|^\W*(?:info|note|tip)\b|\[info\]|level\W+info"));
static PARTIAL_REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(concat!(
        r"(?:required|needed|be set) (?:only|if you|to (?:enable|unlock|write|publish|upload|modify|edit)\b",
        r"|(?:for|to \w+) (?:writ|privat|premium|paid|advanced|admin|some|certain|optional|higher|additional|full)",
        r"|for .*\b(?:operations|tools|features|commands)\b)|only (?:required|needed)",
        r"|^\W*(?:writes|(?:write|some|certain|admin|premium) \w+) (?:may |will )?(?:requires?|needs?)\b",
        r"|read-only mode|(?:some|write|certain) \w+ (?:may|might|will|won't)|(?:will|may) be (?:rate.)?limited",
    ))
});
static ERROR_LABEL: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"error|exception|fatal|panic|failed|exiting|aborting|❌"));
/// Marks a line as the reason for an exit, whatever its level.
static FATAL: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"\b(?:exiting|aborting)\b"));

/// Removes the prefixes of Cursor's log, carriage returns, and the escapes in lines of JSON.
pub fn normalize_output(output: &str) -> Cow<'_, str> {
    let normalize_line = |line| match strip_log_prefix(line) {
        line if line.contains("{\"") && line.contains('\\') => {
            let parts = line.split(r"\\").map(|part| part.replace("\\\"", "\"").replace(r"\n", " "));
            Cow::Owned(Vec::from_iter(parts).join("\\"))
        }
        line => line.into(),
    };
    Vec::from_iter(output.lines().map(normalize_line)).join("\n").into()
}

/// Removes the timestamp, level and labels of a line in Cursor's log. Its level says nothing about the text.
fn strip_log_prefix(line: &str) -> &str {
    let after_time = line.trim_start_matches(|it: char| it.is_ascii_digit() || "-:. ".contains(it));
    let has_time = line.starts_with(|it: char| it.is_ascii_digit()) && after_time.starts_with('[');
    let level_and_text = after_time.strip_prefix('[').and_then(|it| it.split_once("] "));
    let text = match level_and_text.filter(|(level, _)| level.bytes().all(|it| it.is_ascii_lowercase())) {
        Some((_, text)) if has_time => match text.split_once(": ") {
            Some((label, text)) if label.starts_with("user-") || label.starts_with("project-") => text,
            _ => text,
        },
        Some(("warning", text))
            if text.starts_with(STDERR_LABEL) || text.starts_with("Connection failed") =>
        {
            text
        }
        _ => line,
    };
    // Status 404 or 405 is expected of an SSE server. Any other error precedes that of the fallback.
    let is_cause = |error: &&str| {
        !["404", "405", "Not Found", "Not Allowed", "Cannot POST"].iter().any(|it| error.contains(it))
    };
    let text =
        text.split_once("falling back to SSE: ").map(|(_, error)| error).filter(is_cause).unwrap_or(text);
    text.strip_prefix(STDERR_LABEL).map_or(text, |text| text.strip_prefix(' ').unwrap_or(text))
}

pub fn is_noise(line: &str) -> bool {
    NOISE.is_match(line) && !FATAL.is_match(line) || is_notice(line)
}

/// Whether `line` states a requirement of only some features, and is not marked as an error.
fn is_notice(line: &str) -> bool {
    // Avoids compiling the expressions for most lines.
    let lowercase = line.to_ascii_lowercase();
    ["requir", "need", "must", "missing", "not set", "no ", "without"].iter().any(|it| lowercase.contains(it))
        && PARTIAL_REQUIREMENT.is_match(line)
        && !ERROR_LABEL.is_match(line)
}

pub fn is_informational(line: &str) -> bool {
    INFORMATION.is_match(line) && !FATAL.is_match(line)
}

/// Whether a stack trace quotes `line`: Python's does after a `File` line, and Node.js's above a caret.
pub fn is_source_line(output: &str, line: &Range<usize>) -> bool {
    let (previous, next) = (output[..line.start].lines().next_back(), output[line.end..].lines().nth(1));
    let is_frame = |it: &str| it.trim_start_matches([' ', '|']).starts_with("File \"");
    output[line.clone()].contains("    ") && previous.is_some_and(is_frame)
        || next.is_some_and(|it| it.contains('^') && it.trim_matches([' ', '^', '~', '|']).is_empty())
}

/// Returns the range of the line that contains `offset`.
pub fn find_line(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset);
    memchr::memrchr(b'\n', before).map_or(0, |index| index + 1)
        ..memchr::memchr(b'\n', after).map_or(text.len(), |index| offset + index)
}
