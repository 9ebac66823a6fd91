//! Checks that masking preserves line count and syntax, is reversible, and redacts a token at any position.
#![no_main]

mod seeds;

use std::ops::Range;

use mcpdesk_core::detection::{ValueContext, find_placeholder, find_secrets_in_text, find_secrets_in_value};
use mcpdesk_core::jsonc::Document;
use mcpdesk_core::secrets::redact::{Redacted, RedactionSource};
use mcpdesk_core::secrets::{MaskTable, SecretOverrides};

/// Each seed is a name and a value on two lines, or a file. `§` expands to a pseudorandom word.
const SEEDS: &[&str] = &[
    "DATABASE_URL\npostgres://me:p@§@db.example:5432/a?password=§&b=${env:B}",
    "--header\nAuthorization: Bearer §",
    "-c\nexport TOKEN=§ && srv --password 'a §' -p§ --user me:§ ^",
    "ODBC\nDriver={a};Pwd={§;b};Uid=me",
    "url\nhttps://§@mcp.a.example/s/§/sse?config=%7B%22apiKey%22%3A%22§%22%7D#eyJ§.§.§",
    "KEY\n-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----",
    "API_KEY\n<your key> ${A:-§} /path/to/a sk-... YOUR_TOKEN_HERE",
    "{\"mcpServers\": {\"a\": {\"args\": [\"--token\", \"^\", \"{\\\"key\\\": \\\"§\\\"}\"], // ^\n\"env\": {\"PASSWORD\": 48201739, \"A\": \"\\u0061^\"}}}}",
    "{\"a\": {“token”: '§' \"b: \"^\",\n/* the password is § */",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = seeds::mutate_seed(SEEDS, bytes) else { return };
    let text = &text.replace('§', &generate_word(24, 7));
    let (name, value) = text.split_once('\n').unwrap_or(("", text));
    let argument = ValueContext::Argument { previous: Some(name) };
    for context in [ValueContext::Command, ValueContext::Url, ValueContext::Named(name), argument] {
        assert_valid_ranges(
            value,
            find_secrets_in_value(value, context).into_iter().map(|secret_match| secret_match.range),
        );
        assert_valid_ranges(value, find_placeholder(value, context));
    }
    assert_valid_ranges(text, find_secrets_in_text(text));

    // `^` expands to a space-delimited token.
    let tail = generate_word(36, 5);
    let text = text.replace('^', &format!(" ghp_{tail} "));
    let document = Document::parse(&text);
    let source = document.as_ref().map_or(RedactionSource::Text(&text), RedactionSource::Parsed);
    let masked = Redacted::from_documents_except_names(&[source], &SecretOverrides::default(), &[])
        .remove(0)
        .into_string();
    assert_eq!(masked.matches('\n').count(), text.matches('\n').count(), "{masked:?}");
    assert!(document.is_err() || Document::parse(&masked).is_ok(), "{masked:?}");
    assert!(
        !masked.contains(&tail) || document.as_ref().is_ok_and(|it| is_in_unmasked_key(it, &tail)),
        "{masked:?}"
    );

    if !text.contains(|c| matches!(c, '\u{2061}'..='\u{2064}')) {
        let mut masks = MaskTable::default();
        let editable = masks.mask_secrets(source, &SecretOverrides::default());
        assert_eq!(masks.unmask_all(&editable), text);
    }
});

fn generate_word(length: usize, step: usize) -> String {
    (0..length).map(|index| char::from(b"aZ3kQ9xT7mB2w"[index * step % 13])).collect()
}

fn assert_valid_ranges(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) {
    let mut previous_end = 0;
    for range in ranges {
        assert!(previous_end <= range.start && text.get(range.clone()).is_some_and(|part| !part.is_empty()));
        previous_end = range.end;
    }
}

/// Returns whether `token` occurs in a root key or a server name, which are never masked.
fn is_in_unmasked_key(document: &Document, token: &str) -> bool {
    let roots =
        || document.root().and_then(|root| root.as_object()).into_iter().flat_map(|it| it.all_members());
    let servers = roots().filter_map(|root| root.value.as_object()).flat_map(|it| it.all_members());
    roots().chain(servers).any(|member| member.key.contains(token))
}
