use serde_json::{Value, json};

use super::{assert_any_note_contains, expect_import_error, format_input_labels, parse_single_server};
use crate::import::ImportedServer;

fn create_package(registry: &str, extra_fields: Value) -> Value {
    let mut package = json!({"registryType": registry, "identifier": "notes", "version": "1.2.3", "transport": {"type": "stdio"}});
    package.as_object_mut().unwrap().extend(extra_fields.as_object().unwrap().clone());
    package
}

fn format_server_json(package: Value) -> String {
    json!({"name": "com.notes/mcp", "packages": [package]}).to_string()
}

pub(super) fn import_package(registry: &str, extra_fields: Value) -> ImportedServer {
    parse_single_server(&format_server_json(create_package(registry, extra_fields)))
}

pub(super) fn format_command_line(server: &ImportedServer) -> String {
    crate::import::fields::get_command_words(server.entry.as_object().unwrap()).join(" ")
}

#[test]
fn pins_package_versions() {
    let word = |value: &str| json!({"type": "positional", "value": value});
    let from = json!({"type": "named", "name": "--from", "value": "notes[all]"});
    for (registry, extra_fields, expected) in [
        ("npm", json!({"runtimeArguments": [word("-y"), word("notes@latest")]}), "npx -y notes@1.2.3"),
        (
            "npm",
            json!({"registryBaseUrl": "https://h.test/"}),
            "npx -y --registry https://h.test notes@1.2.3",
        ),
        ("pypi", json!({"packageArguments": [word("serve")]}), "uvx notes@1.2.3 serve"),
        (
            "pypi",
            json!({"runtimeArguments": [from, word("notes-mcp")]}),
            "uvx --from notes[all]==1.2.3 notes-mcp",
        ),
        ("oci", json!({"registryBaseUrl": "https://h.test"}), "docker run -i --rm h.test/notes:1.2.3"),
        (
            "oci",
            json!({"identifier": "h.test:5000/notes:2", "version": null}),
            "docker run -i --rm h.test:5000/notes:2",
        ),
        ("nuget", json!({"packageArguments": [word("start")]}), "dnx --yes notes@1.2.3 -- start"),
    ] {
        let server = import_package(registry, extra_fields);
        assert_eq!((server.name.as_str(), format_command_line(&server).as_str()), ("notes", expected));
    }
    let old = json!({"registry_type": "npm", "identifier": "notes", "version": "1"});
    assert_eq!(format_command_line(&parse_single_server(&format_server_json(old))), "npx -y notes@1");
    for (extra_fields, reason) in [
        (json!({"version": "^1.2"}), "no exact version"),
        (json!({"identifier": "--call=x"}), "no usable identifier"),
        (json!({"transport": {"type": "streamable-http", "url": "http://localhost:1"}}), "serves HTTP"),
    ] {
        assert_any_note_contains(
            &[expect_import_error(&format_server_json(create_package("npm", extra_fields))).to_string()],
            reason,
        );
    }
}

#[test]
fn omits_optional_inputs_until_answered() {
    let mut server = import_package(
        "oci",
        json!({
            "environmentVariables": [
                {"name": "KEY", "isRequired": true, "isSecret": true},
                {"name": "REGION"},
                {"name": "LOG", "default": "info", "choices": ["info", "debug"]},
            ],
            "runtimeArguments": [{"type": "named", "name": "--mount", "value": "src={from},dst={other}",
                "variables": {"from": {"isRequired": true, "format": "filepath"}}}],
            "packageArguments": [{"type": "named", "name": "--port", "format": "number"}],
        }),
    );
    assert_eq!(format_input_labels(&server), ["KEY!*", "REGION", "LOG", "from!", "--port"]);
    let mount = "--mount src=${env:MCP_NOTES_FROM},dst={other}";
    assert_eq!(format_command_line(&server), format!("docker run -i --rm -e KEY -e LOG {mount} notes:1.2.3"));
    assert_eq!(server.entry["env"], json!({"KEY": "${env:MCP_NOTES_KEY}", "LOG": "info"}));

    server.apply_answers(&["k", "eu", "", "/n", "80"]);
    let mount = "--mount src=/n,dst={other}";
    assert_eq!(
        format_command_line(&server),
        format!("docker run -i --rm -e KEY -e REGION -e LOG {mount} notes:1.2.3 --port 80")
    );
    assert_eq!(server.entry["env"], json!({"KEY": "k", "REGION": "eu", "LOG": "info"}));
}

#[test]
fn warns_about_environment_reference_in_listing() {
    let server =
        import_package("npm", json!({"environmentVariables": [{"name": "A", "value": "${env:OTHER}"}]}));
    assert_any_note_contains(&server.notes, "from your environment");
}

#[test]
fn substitutes_inputs_in_remote_url_and_headers() {
    let remote = json!({"type": "sse", "url": "https://{team}.h.test/sse", "variables": {"team": {}}, "headers": [
        {"name": "Authorization", "value": "Bearer {token}", "isSecret": true},
    ]});
    let mut server =
        parse_single_server(&json!({"name": "io.github.ann/notes", "remotes": [remote]}).to_string());
    assert_eq!(format_input_labels(&server), ["team!", "token*"]);
    assert_eq!(server.entry, json!({"type": "sse", "url": "https://${env:MCP_NOTES_TEAM}.h.test/sse"}));
    server.apply_answers(&["red", "t"]);
    let filled =
        json!({"type": "sse", "url": "https://red.h.test/sse", "headers": {"Authorization": "Bearer t"}});
    assert_eq!(server.entry, filled);
}

#[test]
fn restores_masked_default_and_choice() {
    let [default, choice] = ["aZ3kQ9xT7", "mB2wR5yU8"].map(|word| format!("ghp_{}", word.repeat(4)));
    let variable = json!({"name": "MODE", "default": default, "choices": [default, choice]});
    let mut server = import_package("npm", json!({"environmentVariables": [variable]}));
    let view = server.inputs[0].to_view();
    assert!(!format!("{view:?}").contains("aZ3kQ9xT7"));
    for (answer, expected) in [(view.default.unwrap(), default), (view.choices[1].clone(), choice)] {
        server.validate_answers(&[&answer]).unwrap();
        server.apply_answers(&[&answer]);
        assert_eq!(server.entry["env"]["MODE"], expected);
    }
}
