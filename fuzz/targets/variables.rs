//! Checks that variable spans are complete and sorted, and that expansion preserves all other text.
#![no_main]

use mcpdesk_core::cursor::expand_variables_with;
use mcpdesk_core::cursor::variables::{VariableReference, format_reference, is_valid_name, scan_variables};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (mut previous_end, mut expanded) = (0, String::new());
    for (span, variable) in scan_variables(text) {
        assert!(!text[previous_end..span.start].contains("${"));
        assert_eq!(text[span.clone()], format_variable(variable));
        expanded = expanded + &text[previous_end..span.start] + "${env:AGAIN}";
        previous_end = span.end;
    }
    assert!(text[previous_end..].split_once("${").is_none_or(|(_, rest)| !rest.contains('}')));
    assert_eq!(
        expand_variables_with(text, |_| Some("${env:AGAIN}".into())),
        expanded + &text[previous_end..]
    );
    assert_eq!(expand_variables_with(text, |_| None), text);
    if is_valid_name(text) {
        assert!(
            scan_variables(&format_reference(text))
                .map(|(_, variable)| variable)
                .eq([VariableReference::Env(text)])
        );
    }
});

fn format_variable(variable: VariableReference) -> String {
    match variable {
        VariableReference::Env(name) => format_reference(name),
        VariableReference::Bare { name, default: Some(default) } => format!("${{{name}:-{default}}}"),
        VariableReference::Bare { name, .. }
        | VariableReference::BuiltIn(name)
        | VariableReference::Other(name) => {
            format!("${{{name}}}")
        }
    }
}
