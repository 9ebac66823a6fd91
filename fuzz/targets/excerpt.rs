//! Checks that unchanged and edited excerpts round-trip. NUL separates the file from the edited text.
#![no_main]

use mcpdesk_core::jsonc::{Document, Excerpt};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (text, edited) = text.split_once('\0').unwrap_or((text, ""));
    // The editor normalizes line endings to `\n`.
    let edited = edited.replace(['\r', '\u{feff}'], "");
    let whole = Excerpt::from_text(text);
    assert_eq!(whole.replace_in_file(&whole.to_display_text()), text);
    assert_eq!(Excerpt::from_text(&whole.replace_in_file(&edited)).to_display_text(), edited);

    let Ok(document) = Document::parse(text) else { return };
    // A value's span never starts with whitespace.
    let edited = edited.trim_start();
    for member in document.root().into_iter().flat_map(|root| root.members()) {
        let span = member.value.span.clone();
        let excerpt = Excerpt::from_span(text, span.clone());
        assert_eq!(excerpt.replace_in_file(&excerpt.to_display_text()), text);
        let restored = excerpt.replace_in_file(edited);
        assert!(restored.starts_with(&text[..span.start]) && restored.ends_with(&text[span.end..]));
        let end = restored.len() - (text.len() - span.end);
        assert_eq!(Excerpt::from_span(&restored, span.start..end).to_display_text(), edited);
    }
});
