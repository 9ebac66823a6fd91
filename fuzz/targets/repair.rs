//! Checks that repaired text parses and that no value is removed or added.
#![no_main]

use mcpdesk_core::jsonc::Document;
use mcpdesk_core::repair::{diagnose_syntax_error, repair_json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let diagnosis = diagnose_syntax_error(text);
    assert_eq!(diagnosis.is_none(), Document::parse(text).is_ok());
    assert!(diagnosis.is_none_or(|step| text.is_char_boundary(step.offset)));
    let Some(repaired) = repair_json(text) else { return };
    assert!(Document::parse(&repaired.text).is_ok());
    assert!(!repaired.steps.is_empty() && repaired.steps.is_sorted_by_key(|step| step.offset));
    assert!(repaired.steps.iter().all(|step| text.is_char_boundary(step.offset)));

    let values = text.split("\": \"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0));
    for value in values.filter(|value| value.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
        assert!(repaired.text.contains(value), "input value {value:?} is missing from {:?}", repaired.text);
    }
    // Escape sequences introduce letters and digits that are absent from the input.
    let lower = text.to_ascii_lowercase();
    for part in repaired.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '\\') {
        let is_generated = part.contains('\\') || ["mcpServers", "null"].contains(&part);
        assert!(
            is_generated || lower.contains(&part.to_ascii_lowercase()),
            "unexpected text {part:?} in {:?}",
            repaired.text
        );
    }
});
