//! Checks that the last attempt in Cursor's log quotes the log, and that CRLF does not affect its outcome.
#![no_main]

mod seeds;

use mcpdesk_core::cursor_state::ConnectionAttempt;

const SEEDS: &[&str] = &[
    "2026-03-01 10:00:00.000 [info] Starting new stdio process with command: srv\n\
     2026-03-01 10:00:00.200 [error] [McpProcess stderr] Error: é\n    at main\n\
     2026-03-01 10:00:00.300 [error] Connection failed: closed\n\
     2026-03-01 10:00:00.400 [warning] connection:connect_failure\n\
     2026-03-01 10:00:01.000 [info] Client closed for command\n",
    "2026-03-01 23:59:59.000 [info] [V2] conn=idle -> conn=connecting\n\
     2026-03-01 23:59:59.500 [warning] Auth-related error connecting to server\n\
     2026-03-01 23:59:59.900 [info] Successfully connected to streamableHttp server\n",
    "9999-12-31 23:59:59.000 [info] connection:connect_success\n\
     9999-12-31 23:59:59.100 [info] Found 2 tools\n\
     0000-01-01 00:00:00.000 [error] Error listing offerings: [{}]\n",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = &seeds::mutate_seed(SEEDS, bytes) else { return };
    let attempt = ConnectionAttempt::find_last(text);
    if let Some(attempt) = &attempt {
        assert!(!attempt.entries.is_empty());
        for entry in attempt.entries.iter().chain([&attempt.summary]) {
            assert!(text.contains(entry.as_str()) && entry.as_str().ends_with(entry.get_message()));
        }
    }
    let crlf_text = text.replace('\n', "\r\n");
    let crlf_outcome = ConnectionAttempt::find_last(&crlf_text).map(|it| it.outcome);
    assert_eq!(crlf_outcome, attempt.map(|it| it.outcome));
});
