//! Checks that a policy parses or has sorted errors with valid spans, and that a BOM does not affect the result.
#![no_main]

mod seeds;

use mcpdesk_core::jsonc::Document;
use mcpdesk_core::lint::policy::parse_policy;

const SEEDS: &[&str] = &[
    r#"{"$schema": "", "rules": {"placeholder": "off", "tilde": "error"}, "secretDestination": "keychain"}"#,
    r#"{"ignore": [{"rule": "plain-http", "servers": ["a", "é"], "reason": "VPN\n"}], /* c */ "ruls": 1,}"#,
    r#"{"requirePinnedVersions": true, "allowedHosts": ["*.Example.com.", "[::1]", "bücher.example", "*"]}"#,
    r#"{"allowedPackages": {"npm": ["@a/*"], "pypi": ["A_b"], "images": ["a.io:1/*", "b"], "programs": ["./*"]}}"#,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(text) = &seeds::mutate_seed(SEEDS, bytes) else { return };
    let Ok(document) = Document::parse(text) else { return };
    let result = parse_policy(&document);
    if let Ok(with_bom) = Document::parse(format!("\u{feff}{text}")) {
        assert_eq!(parse_policy(&with_bom).is_ok(), result.is_ok());
    }
    match result {
        Ok(policy) => {
            policy.allowed_hosts.iter().for_each(|hosts| _ = hosts.allows_host(text));
            policy.allowed_packages.iter().for_each(|packages| _ = packages.allows_image(text));
        }
        Err(errors) => {
            assert!(!errors.is_empty() && errors.is_sorted_by_key(|error| error.span.start));
            for error in errors {
                assert!(text.get(error.span).is_some());
                assert!(!error.kind.to_string().contains(char::is_control));
            }
        }
    }
});
