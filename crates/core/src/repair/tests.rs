//! In the test cases, `~` represents a double quote.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

#[track_caller]
fn assert_repairs(cases: &[(&str, &str)]) {
    let mut failures = String::new();
    for (before, expected) in cases {
        let (before, expected) = (before.replace('~', "\""), expected.replace('~', "\""));
        let repaired = repair_json(&before);
        if repaired.as_ref().is_none_or(|repaired| repaired.text != expected || repaired.steps.is_empty()) {
            let actual = repaired.map_or_else(
                || format!("{:?}", plan_repair(&before).1.map(RepairStep::from)),
                |repaired| repaired.text,
            );
            failures += &format!("\ninput    {before}\nexpected {expected}\nactual   {actual}\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn repairs_punctuation() {
    assert_repairs(&[
        ("{~a~: 1 // one\r\n~b~: [~x~ ~y~]}", "{~a~: 1, // one\r\n~b~: [~x~, ~y~]}"),
        ("{,~a~:: 1,, ~b~ ~c~},", "{~a~: 1, ~b~: ~c~}"),
        ("{~a~ = 1; ~b~：［2，3］};", "{~a~ : 1, ~b~:[2,3]}"),
        ("\u{feff}{\u{a0}~a~:\u{200b} ~x\u{a0}y~}", "\u{feff}{ ~a~: ~x\u{a0}y~}"),
        ("# mine\n{~a~: ~#1~ # one\n}", "// mine\n{~a~: ~#1~ // one\n}"),
    ]);
}

#[test]
fn repairs_quotes_and_unquoted_words() {
    assert_repairs(&[
        ("{“a”: “it’s”, ~b”: ~“c”~}", "{~a~: ~it’s~, ~b~: ~“c”~}"),
        (r"{'a': 'say ~hi~', 'b': 'it\'s'}", r"{~a~: ~say \~hi\~~, ~b~: ~it's~}"),
        (
            "{a: True, b-c: None, d~: npx, e: https://a.example/${env:P}}",
            "{~a~: true, ~b-c~: null, ~d~: ~npx~, ~e~: ~https://a.example/${env:P}~}",
        ),
        ("{~a~: [~{~k~:~v~}~, ~x\ty~]}", r"{~a~: [~{\~k\~:\~v\~}~, ~x\ty~]}"),
    ]);
}

#[test]
fn escapes_backslashes() {
    assert_repairs(&[
        (r"{~a~: ~C:\Users\new\tools~}", r"{~a~: ~C:\\Users\\new\\tools~}"),
        (r"{~a~: ~C:\\half\done~, ~b~: ~D:\new~}", r"{~a~: ~C:\\half\\done~, ~b~: ~D:\\new~}"),
        (r"{~a~: ~\\host\share\temp~}", r"{~a~: ~\\\\host\\share\\temp~}"),
        (r"{~a~: [~C:\temp\~, ~--dir=D:\~]}", r"{~a~: [~C:\\temp\\~, ~--dir=D:\\~]}"),
        (r"{~a~: ~dist\tools\index.js~}", r"{~a~: ~dist\\tools\\index.js~}"),
        (r"{~a~: ~cd \~C:\My files\bin\~ && x~}", r"{~a~: ~cd \~C:\\My files\\bin\~ && x~}"),
        (r"{~a~: ~^\d+\n~, ~b~: ~x\ny~}", r"{~a~: ~^\\d+\n~, ~b~: ~x\ny~}"),
    ]);
}

#[test]
fn removes_surrounding_text_and_wraps_fragments() {
    assert_repairs(&[
        ("Here's the file:\n```json\n{~a~: 1}\n```\nRestart Cursor.\n", "{~a~: 1}\n"),
        ("1# note\njson {~a~: 1}%", "// note\n{~a~: 1}"),
        ("~mcpServers~: {}\n", "{~mcpServers~: {}}\n"),
        ("~s~: {~url~: ~u~},\n", "{~mcpServers~: {~s~: {~url~: ~u~}}}\n"),
    ]);
}

#[test]
fn balances_brackets() {
    assert_repairs(&[
        ("{~mcpServers~: {~s~: {~url~: ~u~}}", "{~mcpServers~: {~s~: {~url~: ~u~}}}"),
        ("{~mcpServers~: {~s~: {~url~: ~u~}}}}", "{~mcpServers~: {~s~: {~url~: ~u~}}}"),
        ("{~x~: [~a~}, ~b~: 1}", "{~x~: [~a~], ~b~: 1}"),
        ("{~x~: [~a~: 1}]}", "{~x~: [ {~a~: 1}]}"),
        ("{~mcpServers~: {~s~: {~env~: {, ~x~: ~y~}}}", "{~mcpServers~: {~s~: {~env~: {}, ~x~: ~y~}}}"),
        (
            "{\n\t~mcpServers~: {\n\t\t~a~: {\n\t\t\t~url~: ~u~\n\t\t~b~: {~url~: ~v~}\n\t}\n}",
            "{\n\t~mcpServers~: {\n\t\t~a~: {\n\t\t\t~url~: ~u~\n\t\t},\n\t\t~b~: {~url~: ~v~}\n\t}\n}",
        ),
    ]);
}

#[test]
fn merges_pasted_snippets() {
    let both = "{~mcpServers~: {~a~: {~url~: ~u~},~b~: {~url~: ~v~}}}";
    assert_repairs(&[
        ("{~mcpServers~: {~a~: {~url~: ~u~}}}\n{~mcpServers~: {~b~: {~url~: ~v~}}}", both),
        ("{~mcpServers~: {~a~: {~url~: ~u~}}},{~b~: {~url~: ~v~}, ~a~: {~url~: ~u~}}", both),
        ("{~mcpServers~: {~a~: {~url~: ~u~} {~mcpServers~: {~b~: {~url~: ~v~}}}}}", both),
        ("{~mcpServers~: {~a~: {~url~: ~u~}}, {~mcpServers~: {~b~: {~url~: ~v~}}}}", both),
        ("{~mcpServers~: {~a~: {~url~: ~u~}}}~b~: {~url~: ~v~}", both),
        ("{}{~mcpServers~: {}}", "{~mcpServers~: {}}"),
        (
            "{\n  ~mcpServers~: {\n    ~a~: {~url~: ~u~}\n  },\n  ~x~: 1\n}\n// new\n{\n  ~mcpServers~: {\n    ~b~: {~url~: ~v~}\n  }\n}\n",
            "{\n  ~mcpServers~: {\n    ~a~: {~url~: ~u~},\n// new\n\n    ~b~: {~url~: ~v~}\n  },\n  ~x~: 1\n}\n",
        ),
    ]);
}

#[test]
fn diagnoses_ambiguous_input_without_repair() {
    // `^` marks the offset.
    for (marked, cause) in [
        ("{~a~: 1\n^<<<<<<< HEAD\n~b~: 2\n=======\n>>>>>>> main\n}", "merge conflict"),
        ("{~a~: ^~one,\n~b~: 2}", "Unterminated string"),
        ("{~a~: ^~on", "truncated"),
        ("{~mcpServers~: {^", "truncated"),
        ("{~mcpServers~: {~s~: {~args~: [~a~^", "truncated"),
        ("{~a~: 1 ^/* note }", "Unterminated block comment"),
        ("{~a~: ^, ~b~: 1}", "Expected a JSON value before"),
        ("{~a~: 1,\n^main\n~b~: 1}", "expected a key or a value"),
        ("{~a~: [~x~, ^...]}", "expected a key or a value"),
        ("{~a~: ~K=~^v~~}", "quote"),
        ("{~a~: 1}\n^npx -y server", "outside"),
        ("{~a~: 1}\n^API_KEY=1", "outside"),
        ("^~command~: ~npx~", "Expected a JSON object at the start"),
        ("{~mcpServers~: {^{~command~: ~a~}}}", "snippet"),
        ("{~a~: ^007}", "Invalid token: expected a JSON value"),
    ] {
        let text = marked.replace('~', "\"").replace('^', "");
        let step = diagnose_syntax_error(&text).unwrap();
        assert!(step.cause.contains(cause) && Some(step.offset) == marked.find('^'), "{marked}: {step:?}");
        assert_eq!(repair_json(&text), None, "{marked}");
    }
    assert_eq!(
        repair_json(r#"{"mcpServers": {"a": {"url": "u"}}} {"mcpServers": {"a": {"url": "v"}}}"#),
        None
    );
    assert!(diagnose_syntax_error(&"{\"a\":".repeat(600)).unwrap().cause.contains("512"));
}

#[test]
fn returns_none_for_valid_input() {
    for text in ["", "\u{feff}// note\n{\"a\": [\"C:\\new\",],}", "[1]"] {
        assert_eq!((repair_json(text), diagnose_syntax_error(text)), (None, None), "{text}");
    }
}

fn create_sample_config() -> Value {
    json!({"mcpServers": {
        "a": {"command": "npx", "args": ["-y", "a"], "env": {"K": "1", "L": "2"}},
        "b": {"env": {"K": "1"}, "args": ["b"], "command": "uvx"},
        "c": {"url": "https://example.com", "auth": {"CLIENT_ID": "c", "scopes": ["x"]}},
        "d": {"type": "http", "url": "https://example.com", "headers": {"X": "y"}},
    }})
}

#[test]
fn repairs_single_missing_or_duplicated_delimiter() {
    let mut failures = String::new();
    for original in [format!("{:#}", create_sample_config()), create_sample_config().to_string()] {
        for (offset, delimiter) in original.match_indices([',', '{', '}', '[', ']']) {
            let doubled = if "{[".contains(delimiter) { String::new() } else { delimiter.repeat(2) };
            for replacement in ["", &doubled] {
                let text = format!("{}{replacement}{}", &original[..offset], &original[offset + 1..]);
                let repaired =
                    repair_json(&text).map(|repaired| serde_json::from_str::<Value>(&repaired.text).ok());
                if repaired != Some(Some(create_sample_config())) && !text.contains("\"-y\"\"a\"") {
                    failures +=
                        &format!("\n{text}\n{:?}\n", repair_json(&text).map(|repaired| repaired.text));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

fn generate_corrupted_config() -> impl Strategy<Value = String> {
    let pieces: Vec<&str> =
        "|\"|'|“|\\|,|:|{|}|[|]|\n|\t|#|//|/*|\u{a0}|é|x|```|C:\\|{\"mcpServers\": {|\"e\": {\"url\": \"u\"}|}}".split('|').collect();
    let mutations =
        prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, prop::sample::select(pieces)), 1..5);
    (any::<bool>(), mutations).prop_map(|(is_pretty, mutations)| {
        let mut text = if is_pretty {
            format!("{:#}", create_sample_config())
        } else {
            create_sample_config().to_string()
        };
        for (index, len, piece) in mutations {
            let start = text.floor_char_boundary(index.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + len), piece);
        }
        text
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn repair_output_parses_and_preserves_values(text in generate_corrupted_config()) {
        let diagnosis = diagnose_syntax_error(&text);
        prop_assert_eq!(diagnosis.is_some(), find_first_error_offset(&text).is_some());
        prop_assert!(diagnosis.is_none_or(|step| text.is_char_boundary(step.offset)));
        if let Some(repaired) = repair_json(&text) {
            prop_assert_eq!(find_first_error_offset(&repaired.text), None);
            prop_assert!(repaired.steps.iter().all(|step| text.is_char_boundary(step.offset)));
            for value in ["npx", "uvx", "example.com", "CLIENT_ID"] {
                prop_assert_eq!(repaired.text.matches(value).count(), text.matches(value).count());
            }
        }
    }
}
