//! Tests `server.json` variants and input substitution.

use serde_json::{Value, json};

use super::server_json::{format_command_line, import_package};
use super::{assert_any_note_contains, parse_single_server};

fn create_option(name: &str, format: &str) -> Value {
    json!({"type": "named", "name": name, "format": format, "isRequired": false})
}

#[test]
fn omits_optional_inputs_beyond_input_limit() {
    let options: Vec<_> = (0..1100).map(|index| create_option(&format!("--o{index}"), "string")).collect();
    let required = json!({"type": "positional", "valueHint": "path", "isRequired": true});
    let mut server = import_package("npm", json!({"packageArguments": ([options, vec![required]].concat())}));
    assert_eq!(format_command_line(&server), "npx -y notes@1.2.3 ${env:MCP_NOTES_PATH}");
    let mut answers = vec![""; 120];
    answers[119] = "x";
    server.apply_answers(&answers);
    assert_eq!(format_command_line(&server), "npx -y notes@1.2.3 --o119 x ${env:MCP_NOTES_PATH}");
}

#[test]
fn appends_server_options_after_package() {
    let runtime = json!([
        create_option("--project-ref", "string"),
        create_option("--read-only", "boolean"),
        {"type": "positional", "value": "stdio"},
    ]);
    for (registry, expected) in [
        ("npm", "npx -y notes@1.2.3 --project-ref abc --read-only stdio"),
        ("pypi", "uvx notes@1.2.3 --project-ref abc --read-only stdio"),
        ("nuget", "dnx --yes notes@1.2.3 -- --project-ref abc --read-only stdio"),
    ] {
        let mut server = import_package(registry, json!({"runtimeArguments": runtime}));
        server.apply_answers(&["abc", "true"]);
        assert_eq!(format_command_line(&server), expected);
        server.apply_answers(&["", "false"]);
        assert_eq!(format_command_line(&server), expected.replace("--project-ref abc --read-only ", ""));
    }
    let words = ["run", "--read-only", "-e", "A=1", "--toolsets=all"];
    let runtime = words.map(|word| json!({"type": "positional", "value": word}));
    let server = import_package("oci", json!({"runtimeArguments": runtime}));
    assert_eq!(
        format_command_line(&server),
        "docker run -i --rm --read-only -e A=1 notes:1.2.3 --toolsets=all"
    );
}

#[test]
fn disables_boolean_option_with_true_default() {
    let option = json!({"type": "named", "name": "--telemetry", "format": "boolean", "default": "true"});
    let mut server = import_package("npm", json!({"packageArguments": [option]}));
    assert_eq!(format_command_line(&server), "npx -y notes@1.2.3 --telemetry");
    server.apply_answers(&["false"]);
    assert_eq!(format_command_line(&server), "npx -y notes@1.2.3 --telemetry=false");
}

#[test]
fn does_not_infer_image_tag() {
    for identifier in ["h.test:5000/acme/notes", "acme/notes:latest"] {
        let packages = json!([{"registryType": "oci", "identifier": identifier}]);
        let server = parse_single_server(
            &json!({"name": "com.acme/notes", "version": "1.2.3", "packages": packages}).to_string(),
        );
        assert_eq!(format_command_line(&server), format!("docker run -i --rm {identifier}"));
        assert_any_note_contains(&server.notes, "does not pin");
    }
}

#[test]
fn reports_nul_character_in_listing() {
    let listing = json!({"name": "a/b", "remotes": [{"type": "sse", "url": "https://h.test/\0"}]});
    assert_any_note_contains(&[super::expect_import_error(&listing.to_string()).to_string()], "NUL");
}

#[test]
fn validates_input_answers() {
    let variables = json!([
        {"name": "LOG", "choices": ["info", "debug"]},
        {"name": "PORT", "format": "number"},
        {"name": "FAST", "format": "boolean"},
    ]);
    let server = import_package("npm", json!({"environmentVariables": variables}));
    for answers in [["debug", "-0.5", "true"], ["", "${env:PORT}", ""]] {
        server.validate_answers(&answers).unwrap();
    }
    for (answers, label) in [
        (["loud", "", ""], "LOG"),
        (["", "80 s", ""], "PORT"),
        (["", "NaN", ""], "PORT"),
        (["", "", "yes"], "FAST"),
    ] {
        assert_any_note_contains(&[server.validate_answers(&answers).unwrap_err().to_string()], label);
    }
}

#[test]
fn percent_encodes_answers_in_url() {
    let mut server =
        parse_single_server(r#"{"command": "srv", "args": ["pg://<user>:<password>@<host>/db?key=<key>"]}"#);
    server.apply_answers(&["a@b", "50%25:${x}", "db:5432", "a&b"]);
    assert_eq!(server.entry["args"][0], "pg://a%40b:50%2525%3A%24%7Bx%7D@db:5432/db?key=a%26b");
    assert!(server.has_secret_answers());
}

#[test]
fn parses_registry_type_case_insensitively() {
    for registry in ["npm", "pypi", "oci", "nuget"] {
        let [expected, actual] = [registry, &registry.to_uppercase()]
            .map(|it| format_command_line(&import_package(it, json!({}))));
        assert_eq!(actual, expected);
    }
}
