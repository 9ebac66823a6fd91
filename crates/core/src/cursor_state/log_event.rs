//! Classifies the entries of a server's log by their effect on its connection.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::log_entry::LogEntry;

pub(super) const STDERR_MARKER: &str = "[McpProcess stderr]";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum LogEvent {
    /// Text that has no effect on the outcome, even if it contains another marker.
    Ignored,
    Started,
    Connected,
    /// Means `Connected`, except directly after `TransportUnauthorized`.
    TransportOpened,
    /// Cursor keeps the transport for a sign-in, and then logs it as connected.
    TransportUnauthorized,
    ToolsListed,
    ToolsRejected,
    RegistrationUnsupported,
    SignInRequired,
    FailureResult,
    FailureCause,
    Closed,
    /// Follows every closing in builds of 2025, so it means a failure only directly after `Started`.
    ClosingError,
}

/// Where a marker counts. Some builds log a server's stderr without `STDERR_MARKER`, at the level `error`, so a
/// server's own words must not match.
#[derive(Clone, Copy)]
enum MarkerPosition {
    Anywhere,
    /// At the start of the message, or after a label such as `[V2]` or `name:`.
    Start,
    /// Like `Start`, in an entry at the level `info` that also contains this text.
    InfoWith(&'static str),
    /// In the new state of a transition `old -> new`.
    NewState,
}

/// If a line contains several markers, the first in this table applies.
const MARKERS: &[(&str, MarkerPosition, LogEvent)] = {
    use LogEvent::*;
    use MarkerPosition::*;
    &[
        (STDERR_MARKER, Anywhere, Ignored),
        ("does not support dynamic client registration", Anywhere, RegistrationUnsupported),
        ("falling back to SSE", Anywhere, Ignored),
        ("MCP OAuth needsAuth", Anywhere, SignInRequired),
        ("Auth-related error connecting to ", Start, TransportUnauthorized),
        ("Unauthorized error connecting to ", Start, TransportUnauthorized),
        ("listOfferingsForUI sub-call failed: tools", Anywhere, ToolsRejected),
        ("Error listing offerings: [", Start, ToolsRejected),
        ("Error listing offerings: MCP error -3260", Start, ToolsRejected),
        ("Error connecting to SSE server after fallback:", Start, FailureCause),
        ("Failed to reload client:", Start, FailureCause),
        ("Connection failed:", Start, FailureCause),
        ("Client error for command", Anywhere, FailureCause),
        ("connection:connect_failure", Anywhere, FailureResult),
        ("conn=connecting", NewState, Started),
        ("needsAuth", NewState, SignInRequired),
        ("connection:connect_success", Anywhere, Connected),
        ("conn=connected", NewState, Ignored),
        (": conn=connected", Anywhere, Closed),
        ("Error in MCP: Client closed", Start, ClosingError),
        ("Client closed for command", Start, Closed),
        ("stopped connection: ", InfoWith(""), Closed),
        ("Starting new stdio process", Start, Started),
        ("Successfully connected to ", InfoWith(" server"), TransportOpened),
        ("Found 0 tools", Anywhere, Ignored),
        ("Found ", InfoWith(" tools"), ToolsListed),
    ]
};

/// Reads only the first line, because continuation lines are the server's own output.
pub(super) fn classify_entry(entry: LogEntry) -> LogEvent {
    // Only a leftmost search is vectorized, and a DFA costs more to build than it saves.
    static MATCHER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        builder.build(MARKERS.iter().map(|it| it.0)).ok()
    });
    let message = entry.get_message();
    if message.starts_with(STDERR_MARKER) {
        return LogEvent::Ignored;
    }
    let line = entry.as_str().lines().next().unwrap_or_default();
    if MATCHER.as_ref().is_some_and(|it| !it.is_match(line)) {
        return LogEvent::Ignored;
    }
    let found = MARKERS.iter().find(|(marker, position, _)| position.contains_marker(line, marker));
    found.map_or(LogEvent::Ignored, |it| it.2)
}

impl MarkerPosition {
    fn contains_marker(self, line: &str, marker: &str) -> bool {
        let is_at_start = || {
            let prefix = line.split_once(marker).map_or("", |(prefix, _)| prefix);
            prefix.trim_end().ends_with([']', ':'])
        };
        line.contains(marker)
            && match self {
                Self::Anywhere => true,
                Self::Start => is_at_start(),
                Self::InfoWith(text) => {
                    is_at_start()
                        && line.split_once('[').is_some_and(|(_, rest)| rest.starts_with("info]"))
                        && line.contains(text)
                }
                Self::NewState => line.rsplit_once("->").is_some_and(|(_, state)| state.contains(marker)),
            }
    }
}
