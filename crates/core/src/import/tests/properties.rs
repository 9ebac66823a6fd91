use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::{collect_entries, parse_valid_import};
use crate::export::{format_install_link, format_snippet};
use crate::import::parse_import;

/// Tokens that the parsers recognize, so that generated text covers their branches.
#[rustfmt::skip]
const SYNTAX_TOKENS: [&str; 60] = [
    "{", "}", "[", "]", "\"", "'", ":", ",", " ", " ", "\n", "\n", "\\", "^", "`", "```", "$", "${", "$(", ")", "%", "<",
    ">", "=", "&&", ";", "|", "#", "//", "é", "“", "\0", "-", "--", "-e", "A=1", "a", "C:\\", "@", "npx ", "cmd /c ",
    "docker run ", "env ", "export ", "cd ", "claude mcp add ", "claude mcp add-json ", "code --add-mcp ", "https://",
    "cursor://x/mcp/install?config=", "[mcp_servers.a]\n", "\"mcpServers\":", "\"command\":", "\"url\":", "input:",
    "{env:", "YOUR_KEY", "/path/to/", "PS ", "mcp",
];

fn generate_token_sequence() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&SYNTAX_TOKENS[..]), 0..16).prop_map(|parts| parts.concat())
}

fn assert_import_valid_or_rejected(text: &str) {
    let Ok(parsed) = parse_import(text) else { return };
    assert!(!parsed.servers.is_empty());
    for mut server in parsed.servers {
        for answer in ["", "x"] {
            server.apply_answers(&vec![answer; server.inputs.len()]);
            assert!(
                server.entry["command"].is_string() != server.entry["url"].is_string(),
                "{}",
                server.entry
            );
            assert!(
                !server.name.is_empty() && !server.entry.to_string().contains("\\u0000"),
                "{}",
                server.entry
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn arbitrary_text_returns_valid_servers_or_error(texts in prop::collection::vec(generate_token_sequence(), 8)) {
        for (start, text) in ["", "", "", "", "npx ", "claude mcp add ", "docker run ", "https://"].iter().zip(texts) {
            assert_import_valid_or_rejected(&format!("{start}{text}"));
        }
    }

    #[test]
    fn arbitrary_field_values_return_valid_servers_or_error(a in generate_token_sequence(), b in generate_token_sequence(), c in generate_token_sequence()) {
        let input = json!({"name": a, "value": b, "isRequired": true, "variables": {"a": {"default": c}}});
        for value in [
            json!({"command": a, "args": [b, c], "env": {"KEY": c}, "cwd": b}),
            json!({"url": a, "headers": {"Authorization": b}, "oauth": {"clientId": c}}),
            json!({"name": c, "packages": [{"registryType": "oci", "identifier": "a:1", "runtimeArguments": [input]}]}),
        ] {
            assert_import_valid_or_rejected(&value.to_string());
        }
    }

    #[test]
    fn exported_entry_round_trips(
        name in "[^\\s\\p{Cc}]\\P{Cc}{0,12}",
        args in prop::collection::vec("[^$%{\\x00]{0,12}", 0..4),
    ) {
        let entry = json!({"command": "srv", "args": args, "env": {"KEY": "${env:KEY}"}});
        for text in [format_install_link(&name, &entry), format_snippet([(name.as_str(), &entry)])] {
            prop_assert_eq!(collect_entries(&parse_valid_import(&text)), json!({&name: entry}));
        }
    }
}
