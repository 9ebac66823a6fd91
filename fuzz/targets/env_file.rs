//! Checks that parsed pairs have correct spans, a BOM and CRLF do not affect parsing, and formatted lines
//! round-trip.
#![no_main]

use mcpdesk_core::cursor::env_file::{format_assignment, parse_assignments};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lines: Vec<_> = text.split('\n').collect();
    for assignment in parse_assignments(text) {
        assert_eq!(&text[assignment.span], assignment.value);
        assert!(!assignment.key.is_empty() && lines[assignment.line_number - 1].contains(assignment.key));
    }
    assert_eq!(parse_key_values(text), parse_key_values(&format!("\u{feff}{}", text.replace('\n', "\r\n"))));

    let (key, value) = text.split_once('=').unwrap_or(("KEY", text));
    if let Some(line) = format_assignment(key, value) {
        assert_eq!(parse_key_values(&format!("A=1\n{line}B=2")), [("A", "1"), (key, value), ("B", "2")]);
    }
});

fn parse_key_values(text: &str) -> Vec<(&str, &str)> {
    parse_assignments(text).map(|assignment| (assignment.key, assignment.value)).collect()
}
