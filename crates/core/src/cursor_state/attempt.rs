//! Finds the last connection attempt in a server's log, and its outcome.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::log_entry::{LogEntry, iter_entries_reversed};
use super::log_event::{LogEvent, classify_entry};
use crate::text::get_subslice_range;

/// Twice Cursor's start-up timeout. Older entries belong to an earlier attempt.
const MAX_ATTEMPT_SECONDS: i64 = 120;
/// A server's last output may be logged this long after the result.
const MAX_OUTPUT_DELAY_SECONDS: i64 = 2;
/// How long before an attempt's first entry, and after its result, the shared log may have its output.
pub(super) const OUTPUT_MARGIN: SignedDuration = SignedDuration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AttemptOutcome {
    Connected,
    ToolsRejected,
    NeedsSignIn,
    Failed,
    /// The attempt has no result yet.
    Pending,
    /// The connection was closed, without a failure.
    Closed,
}

pub struct ConnectionAttempt<'a> {
    pub outcome: AttemptOutcome,
    /// The local time of the entry that gives the outcome.
    pub time: DateTime,
    /// The earliest local time at which the server may have written output in this attempt.
    pub start_time: DateTime,
    /// The entry that best states the outcome or its cause.
    pub summary: LogEntry<'a>,
    /// Oldest first. Only a failure has entries other than `summary`.
    pub entries: Vec<LogEntry<'a>>,
    /// Whether earlier text in the log cannot change the attempt.
    pub is_complete: bool,
}

impl<'a> ConnectionAttempt<'a> {
    pub fn find_last(text: &'a str) -> Option<Self> {
        use LogEvent::*;
        let create_attempt = |outcome, summary: LogEntry<'a>, is_complete| {
            let time = summary.get_time()?;
            Some(Self { outcome, time, start_time: time, summary, entries: vec![summary], is_complete })
        };
        let entries = iter_entries_reversed(text);
        let mut older = entries.clone().map(|entry| (entry, resolve_event(entry, text))).enumerate();
        // Cursor also closes a connection that failed, so the event before the closing decides.
        let mut closing_entry = None;
        let found = older.find(|(_, (entry, event))| {
            closing_entry = closing_entry.or((*event == Closed).then_some(*entry));
            !matches!(event, Ignored | Closed)
        });
        let Some((index, (last, event))) = found else {
            return create_attempt(AttemptOutcome::Closed, closing_entry?, false);
        };
        let time = last.get_time()?;
        let get_age = |entry: LogEntry| entry.get_time().map(|it| time.duration_since(it).as_secs());
        if let Some(outcome) = get_outcome(event) {
            if outcome == AttemptOutcome::Connected && closing_entry.is_none() {
                let events = std::iter::once((last, event)).chain(older.clone().map(|(_, it)| it));
                if let Some(rejection) = find_standing_rejection(events) {
                    return create_attempt(AttemptOutcome::ToolsRejected, rejection, true);
                }
            }
            return match (closing_entry, event, older.next()) {
                (Some(entry), ..) => create_attempt(AttemptOutcome::Closed, entry, true),
                (_, TransportOpened, Some((_, (entry, TransportUnauthorized))))
                    if get_age(entry) == Some(0) =>
                {
                    create_attempt(AttemptOutcome::NeedsSignIn, entry, true)
                }
                (_, _, previous) => {
                    // A rejection may precede the other entries of a connection that is still open.
                    let mut earlier_events = previous.into_iter().chain(older).map(|(_, (_, event))| event);
                    create_attempt(
                        outcome,
                        last,
                        earlier_events.any(|event| !matches!(event, Ignored | ToolsListed)),
                    )
                }
            };
        }
        let mut events = vec![(last, event)];
        let mut has_result = event == FailureResult;
        let (mut boundary, mut is_complete) = (None, false);
        for (_, (entry, event)) in older {
            let age = get_age(entry).unwrap_or(i64::MAX);
            let is_earlier_attempt = match event {
                // The cause may be logged just after the result.
                FailureResult => std::mem::replace(&mut has_result, true) || age > 0,
                FailureCause => age > MAX_OUTPUT_DELAY_SECONDS && !has_result,
                _ => get_outcome(event).is_some(),
            };
            if is_earlier_attempt || age > MAX_ATTEMPT_SECONDS {
                boundary = entry.get_time().filter(|_| age <= MAX_ATTEMPT_SECONDS).map(|time| (time, event));
                is_complete = true;
                break;
            }
            events.push((entry, event));
        }
        let (outcome, summary) = resolve_failure(&events).unwrap_or((AttemptOutcome::Failed, last));
        let is_prompt = |entry: &LogEntry| get_age(*entry).is_some_and(|it| -it <= MAX_OUTPUT_DELAY_SECONDS);
        let mut entries: Vec<_> = entries.take(index).filter(is_prompt).collect();
        entries.extend(events.iter().map(|(entry, _)| *entry));
        entries.reverse();
        let first_time = entries.first().and_then(|it| it.get_time()).unwrap_or(time);
        let start_time = match boundary {
            Some((time, Started)) => time,
            _ => {
                first_time.saturating_sub(OUTPUT_MARGIN).max(boundary.map_or(DateTime::MIN, |(time, _)| time))
            }
        };
        Some(Self { outcome, time, start_time, summary, entries, is_complete })
    }
}

/// Classifies `entry`, which is a part of `text`, and resolves `ClosingError` by the event before it.
fn resolve_event(entry: LogEntry, text: &str) -> LogEvent {
    let event = classify_entry(entry);
    if event != LogEvent::ClosingError {
        return event;
    }
    let earlier_entries = iter_entries_reversed(&text[..get_subslice_range(text, entry.as_str()).start]);
    match earlier_entries.map(classify_entry).find(|it| !matches!(it, LogEvent::Ignored | LogEvent::Closed)) {
        Some(LogEvent::Started) => LogEvent::FailureCause,
        _ => LogEvent::Ignored,
    }
}

/// Returns the rejection of the tool list in the connection whose `events` are given, latest first. It stands
/// until another attempt connects.
fn find_standing_rejection<'a>(
    events: impl Iterator<Item = (LogEntry<'a>, LogEvent)>,
) -> Option<LogEntry<'a>> {
    let mut events = events.filter(|(_, event)| !matches!(event, LogEvent::Ignored | LogEvent::ToolsListed));
    let (result, (rejection, event)) = match events.next()? {
        (result, LogEvent::Connected) => (Some(result), events.next()?),
        other => (None, other),
    };
    // An attempt has one result, so a success is another attempt's if one precedes the rejection, or if it is late.
    let is_later_attempt = |result: LogEntry| {
        let delay = result.get_time().zip(rejection.get_time()).map(|(end, start)| end.duration_since(start));
        let previous_event = events.map(|(_, event)| event).find(|event| *event != LogEvent::ToolsRejected);
        delay.is_some_and(|it| it > OUTPUT_MARGIN) || previous_event == Some(LogEvent::Connected)
    };
    (event == LogEvent::ToolsRejected && !result.is_some_and(is_later_attempt)).then_some(rejection)
}

/// Returns the outcome that `event` gives by itself, or `None` if it depends on the attempt's other events.
fn get_outcome(event: LogEvent) -> Option<AttemptOutcome> {
    match event {
        LogEvent::Connected | LogEvent::TransportOpened | LogEvent::ToolsListed => {
            Some(AttemptOutcome::Connected)
        }
        LogEvent::ToolsRejected => Some(AttemptOutcome::ToolsRejected),
        LogEvent::Started => Some(AttemptOutcome::Pending),
        _ => None,
    }
}

/// Returns the outcome and the summary of an attempt that did not connect. `events` is ordered latest first.
fn resolve_failure<'a>(events: &[(LogEntry<'a>, LogEvent)]) -> Option<(AttemptOutcome, LogEntry<'a>)> {
    let find_event = |expected| events.iter().find(|(_, event)| *event == expected).map(|(entry, _)| *entry);
    if let Some(entry) = find_event(LogEvent::RegistrationUnsupported) {
        return Some((AttemptOutcome::Failed, entry));
    }
    // The rejected request that starts a sign-in is also logged as a failure.
    let is_unauthorized = |entry: &LogEntry| {
        let mut words = entry.get_message().split(|it: char| !it.is_ascii_alphanumeric());
        words.any(|word| word == "401" || word.contains("nauthorized"))
    };
    let decisive = events.iter().find_map(|(entry, event)| match event {
        LogEvent::SignInRequired | LogEvent::TransportUnauthorized => {
            Some((AttemptOutcome::NeedsSignIn, *entry))
        }
        LogEvent::FailureCause if !is_unauthorized(entry) => Some((AttemptOutcome::Failed, *entry)),
        _ => None,
    });
    decisive.or_else(|| Some((AttemptOutcome::Failed, find_event(LogEvent::FailureCause)?)))
}

#[cfg(test)]
mod tests {
    use super::AttemptOutcome::*;
    use super::*;

    const SUCCESS: &str = "[V2 FSM] connection:connect_success: conn=connecting,auth=valid -> conn=connected";
    const FAILURE: &str = "[V2 FSM] connection:connect_failure: conn=connecting,auth=unknown -> conn=failed";

    /// Returns the outcome, the summary and the number of entries of the last attempt in `messages`.
    fn summarize_log(messages: &[&str]) -> Option<(AttemptOutcome, String, usize)> {
        let lines = messages.iter().map(|it| format!("2026-12-01 10:00:00.000 [info] {it}\r\n"));
        let text = format!("truncated Connection failed: x\n{}", String::from_iter(lines));
        let attempt = ConnectionAttempt::find_last(&text)?;
        Some((attempt.outcome, attempt.summary.get_message().into(), attempt.entries.len()))
    }

    #[test]
    fn finds_outcome_of_last_attempt() {
        let (cause, sign_in) = ("Connection failed: closed\n  at main", "MCP OAuth needsAuth");
        let rejection = "listOfferingsForUI sub-call failed: tools: invalid";
        let registration = "Incompatible auth server: does not support dynamic client registration";
        let (stderr, old_cause) = ("[McpProcess stderr] Connection failed: db", "Client error for command x");
        let start = "[V2 FSM] connection:start: conn=failed,auth=unknown -> conn=connecting,auth=unknown";
        let cases: [(&[&str], _, _, _); 10] = [
            (&[cause, FAILURE, SUCCESS, stderr, "note\nConnection failed: db"], Connected, SUCCESS, 1),
            (&[old_cause, FAILURE, stderr, cause, FAILURE, stderr], Failed, cause, 4),
            (&[SUCCESS, stderr, FAILURE, cause], Failed, cause, 3),
            (&[SUCCESS, rejection, "Found 0 tools and 0 prompts"], ToolsRejected, rejection, 1),
            (&[sign_in, "Connection failed: Unauthorized", FAILURE], NeedsSignIn, sign_in, 3),
            (&[sign_in, cause, FAILURE], Failed, cause, 3),
            (&[registration, sign_in], Failed, registration, 2),
            (&[old_cause], Failed, old_cause, 1),
            (&[old_cause, "Found 2 tools and 0 prompts"], Connected, "Found 2 tools and 0 prompts", 1),
            (&[cause, FAILURE, start], Pending, start, 1),
        ];
        for (messages, outcome, summary, entry_count) in cases {
            assert_eq!(summarize_log(messages), Some((outcome, summary.into(), entry_count)), "{messages:?}");
        }
        assert_eq!(summarize_log(&[stderr, "Connection failed: 405, falling back to SSE"]), None);
    }

    #[test]
    fn reports_only_an_open_and_authorized_connection() {
        let (opened, closed) = ("Successfully connected to sse server", "Client closed for command");
        let unauthorized = "Auth-related error connecting to sse server, returning transport";
        let registration = "falling back to SSE: does not support dynamic client registration";
        let cases: [(&[&str], _); 11] = [
            (&["Starting new stdio process", closed, "Error in MCP: Client closed"], Failed),
            (&[opened, closed, "Error in MCP: Client closed"], Closed),
            (&[opened], Connected),
            (&[unauthorized, opened], NeedsSignIn),
            (&[unauthorized, opened, opened], Connected),
            (&["connection:connect_success: conn=connecting -> conn=connected,auth=needsAuth"], NeedsSignIn),
            (&[opened, "listOfferings: Found 2 tools", closed], Closed),
            (&[SUCCESS, "stopped connection: user-a"], Closed),
            (&["Client error for command x", closed], Failed),
            (&[registration], Failed),
            (&["MCP OAuth needsAuth", "Connection failed: ECONNREFUSED 127.0.0.1:4010", FAILURE], Failed),
        ];
        for (messages, expected) in cases {
            assert_eq!(summarize_log(messages).map(|it| it.0), Some(expected), "{messages:?}");
        }
    }

    #[test]
    fn tool_rejection_stands_until_another_attempt_connects() {
        let (opened, listed) = ("Successfully connected to stdio server", "Found 2 tools and 0 prompts");
        let (start, rejection) =
            ("Starting new stdio process", "listOfferingsForUI sub-call failed: tools: x");
        let cases: [(&[&str], _); 7] = [
            (&[rejection, SUCCESS], ToolsRejected),
            (&[SUCCESS, start, opened, rejection, SUCCESS], ToolsRejected),
            (&[SUCCESS, rejection, listed], ToolsRejected),
            (&[SUCCESS, rejection, start, SUCCESS, rejection], ToolsRejected),
            (&[rejection, SUCCESS, start, SUCCESS], Connected),
            (&[SUCCESS, rejection, opened, listed], Connected),
            (&[SUCCESS, rejection, SUCCESS], Connected),
        ];
        for (messages, expected) in cases {
            assert_eq!(summarize_log(messages).map(|it| it.0), Some(expected), "{messages:?}");
        }
    }

    #[test]
    fn ignores_unlabeled_server_output() {
        for output in [
            "Successfully connected to the database server",
            "Found 3 tools and 2 resources",
            "Redis Connection failed: retrying",
        ] {
            let text = format!("2026-12-01 10:00:00.000 [error] {output}");
            assert!(ConnectionAttempt::find_last(&text).is_none(), "{output}");
        }
    }
}
