use serde_json::{Value, json};

use super::parse::{DESTINATIONS, IGNORE_KEYS, LEVELS, PACKAGE_KEYS, ROOT_KEYS};
use super::*;
use crate::jsonc::Document;
use crate::lint::{RETIRED_RULE_IDS, RULES};

const SCHEMA_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/policy.schema.json");

fn parse_text(text: &str) -> std::result::Result<Policy, Vec<PolicyError>> {
    parse_policy(&Document::parse(text).unwrap())
}

fn read_schema() -> Value {
    serde_json::from_str(&std::fs::read_to_string(SCHEMA_PATH).unwrap()).unwrap()
}

#[test]
fn schema_in_docs_lists_current_keys_and_rules() {
    let ids = RULES.iter().map(|rule| rule.id).chain(RETIRED_RULE_IDS);
    let mut names = Vec::from_iter(ids.filter(|id| !FIXED_RULES.contains(id)).map(RuleId::as_str));
    names.sort_unstable();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        let text = std::fs::read_to_string(SCHEMA_PATH).unwrap();
        let (start, _) = text.rsplit_once("\"enum\"").unwrap();
        let items = names.join("\",\n        \"");
        let text = format!("{start}\"enum\": [\n        \"{items}\"\n      ]\n    }}\n  }}\n}}\n");
        std::fs::write(SCHEMA_PATH, text).unwrap();
    }
    let schema = read_schema();
    assert_eq!(schema["definitions"]["rule"]["enum"], json!(names), "Run this test with UPDATE_DOCS=1.");
    let properties = &schema["properties"];
    for (object, expected_keys) in [
        (&schema, ROOT_KEYS),
        (&properties["ignore"]["items"], IGNORE_KEYS),
        (&properties["allowedPackages"], PACKAGE_KEYS),
    ] {
        assert_eq!(Vec::from_iter(object["properties"].as_object().unwrap().keys()), expected_keys);
    }
    assert_eq!(properties["rules"]["additionalProperties"]["enum"], json!(LEVELS));
    assert_eq!(properties["secretDestination"]["enum"], json!(DESTINATIONS));
}

/// Replaces each value of a complete policy with each candidate.
#[test]
fn schema_and_parser_accept_the_same_policies() {
    let validator = jsonschema::validator_for(&read_schema()).unwrap();
    let complete = json!({
        "$schema": "x", "rules": {"tilde": "off"}, "requirePinnedVersions": true, "secretDestination": "env",
        "ignore": [{"rule": "cwd", "servers": ["a"], "reason": "r"}], "allowedHosts": ["a.dev"],
        "allowedPackages": {"npm": ["a"], "pypi": ["a"], "images": ["a"], "programs": ["a"]},
    });
    assert!(validator.is_valid(&complete));
    let candidates = json!([
        null, true, 1, [], ["a"], [1], {}, {"x": 1}, {"syntax": "off"}, {"rule": "tilde"}, {"cwd": "hint"},
        "", "*", "a b", "off", "warn", "keychain", "env-file", "tilde", "syntax", "@a/*", "@a", "a@1", "a==1",
        "a:1", "a/b", "a.io:5000/b/*", "*.a.dev", "*a.dev", "a.*", "A.dev.", "https://a.dev", "[::1]", "../a"
    ]);
    let mut pointers = vec![String::new()];
    while let Some(pointer) = pointers.pop() {
        match complete.pointer(&pointer).unwrap() {
            Value::Object(members) => pointers.extend(members.keys().map(|key| format!("{pointer}/{key}"))),
            Value::Array(_) => pointers.push(format!("{pointer}/0")),
            _ => {}
        }
        for candidate in candidates.as_array().unwrap() {
            let mut policy = complete.clone();
            *policy.pointer_mut(&pointer).unwrap() = candidate.clone();
            let is_parsed = parse_text(&policy.to_string()).is_ok();
            assert_eq!(is_parsed, validator.is_valid(&policy), "{pointer} = {candidate}");
        }
    }
}

#[test]
fn errors_name_their_cause_and_span() {
    for (text, expected_span_text, expected_message) in [
        ("// nothing", "", "must be an object, but is empty"),
        (r#"{"allowHosts": []}"#, r#""allowHosts""#, "Did you mean `allowedHosts`?"),
        (r#"{"command": "x"}"#, r#""command""#, "Expected one of `$schema`, `rules`"),
        (r#"{"rules": {"plaintext-secrets": "off"}}"#, r#""plaintext-secrets""#, "`plaintext-secret`?"),
        (r#"{"rules": {"tilde": "warn"}}"#, r#""warn""#, "Did you mean `warning`?"),
        (r#"{"rules": {"syntax": "off"}}"#, r#""syntax""#, "cannot change `syntax`"),
        (r#"{"ignore": [{"servers": ["a"]}]}"#, r#"{"servers": ["a"]}"#, "needs the key `rule`"),
        (r#"{"requirePinnedVersions": "yes"}"#, r#""yes""#, "must be a boolean, but is a string"),
        (r#"{"allowedHosts": [], "allowedHosts": ["*"]}"#, r#""allowedHosts""#, "occurs twice"),
        (r#"{"allowedHosts": ["*example.com"]}"#, r#""*example.com""#, "is not a host"),
        (r#"{"allowedPackages": {"npm": ["a@1"]}}"#, r#""a@1""#, "without a version"),
        (r#"{"secretDestination": "env-file"}"#, r#""env-file""#, "plaintext"),
    ] {
        let errors = parse_text(text).unwrap_err();
        let [PolicyError { span, kind }] = &errors[..] else { panic!("{errors:?}") };
        assert_eq!(&text[span.clone()], expected_span_text);
        assert!(kind.to_string().contains(expected_message), "{kind}");
    }
}
