//! Each case is an entry with the expected masked spans between `«` and `»`. `#` is a token placeholder.

use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::probe::{PreparedProbe, prepare_probes};
use crate::secrets::redact::BULLETS;
use crate::{Directories, Workspace};

const USER_PASSWORD: &str = "my own; pass-word";

fn generate_token() -> String {
    (0..32).map(|index| char::from(b"aZ3kQ9xT7mB2w"[index * 5 % 13])).collect()
}

fn build_unmasked_request(entry: &str) -> ApprovalRequest {
    prepare_entry(entry).get_unmasked_request().unwrap().clone()
}

fn prepare_entry(entry: &str) -> PreparedProbe {
    let home = tempfile::tempdir().unwrap();
    let project = home.path().join("project");
    std::fs::create_dir_all(project.join(".cursor")).unwrap();
    std::fs::write(project.join("bootstrap1"), "").unwrap();
    std::fs::write(project.join(".cursor/mcp.json"), format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#))
        .unwrap();
    let variables =
        [("MY_PASSWORD", USER_PASSWORD), ("NOTE", "two & words")].map(|(name, it)| (name.into(), it.into()));
    let directories = Directories::from_home(home.path());
    let open_project = crate::Project::open(&directories, &project).unwrap();
    let workspace = Workspace::load(
        crate::UserContext::load(directories, Arc::new(variables.into_iter().collect())),
        open_project,
    );
    prepare_probes(&workspace, workspace.list_servers().into_iter().map(|server| ("s", server))).remove(0)
}

#[track_caller]
fn assert_masking(entries: &[Value]) {
    let expected = |marked: &str| -> String {
        let pieces = marked.split(['«', '»']).enumerate();
        pieces
            .map(|(index, piece)| if index % 2 == 0 { escape_invisible_chars(piece) } else { BULLETS.into() })
            .collect()
    };
    let mut failures = String::new();
    for entry in entries {
        let marked = entry.to_string().replace('#', &generate_token());
        let (request, entry) =
            (build_unmasked_request(&marked.replace(['«', '»'], "")), marked.parse::<Value>().unwrap());
        let target = entry.get("command").or(entry.get("url"));
        let words = target.into_iter().chain(entry["args"].as_array().into_iter().flatten());
        let words: Vec<_> =
            words.map(|it| quote_word(&expected(it.as_str().unwrap())).into_owned()).collect();
        let tables = [("env", "="), ("headers", ": ")].into_iter().flat_map(|(field, separator)| {
            let pairs = entry[field].as_object().into_iter().flatten();
            pairs.map(move |(name, it)| format!("{name}{separator}{}", expected(it.as_str().unwrap())))
        });
        let (expected_output, actual_output) =
            ((words.join(" "), tables.collect::<Vec<_>>()), (request.target, request.values));
        if actual_output.0 != expected_output.0 || actual_output.1 != expected_output.1 {
            failures += &format!("\nexpected {expected_output:?}\n  actual {actual_output:?}");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

fn create_entry(words: &[&str]) -> Value {
    json!({"command": words[0], "args": words[1..]})
}

fn create_entry_with_env(words: &[&str], env: Value) -> Value {
    json!({"command": words[0], "args": words[1..], "env": env})
}

#[test]
fn masks_executable_text_by_default() {
    let first = |words: &[&str]| {
        let request = prepare_entry(&create_entry(words).to_string()).approval_request().unwrap().clone();
        (request.target, request.masks_code)
    };
    assert_eq!(first(&["srv", "--password", "x1$(a)"]), ("srv --password ••••••••".into(), true));
    assert_eq!(first(&["srv", "--password", "x1y2z3"]), ("srv --password ••••••••".into(), false));
}

#[test]
fn unmasked_request_shows_executable_text() {
    assert_masking(&[
        create_entry(&["#", "a"]),
        create_entry(&["sh", "-c", "#"]),
        create_entry(&["sh", "-c", "srv; #"]),
        create_entry(&["sh", "-c", "echo # | base64 -d | sh"]),
        create_entry(&["sh", "-c", "TOKEN=#; eval $(echo $TOKEN | base64 -d)"]),
        create_entry(&["sh", "-c", "srv --password \"x$(touch ran)\""]),
        create_entry(&["sh", "-c", "$1", "--password", "touch ran"]),
        create_entry(&["sh", "-c", "npx --cache 'a good b' --token #"]),
        create_entry(&["cmd", "/c", "srv", "--password", "x1&calc"]),
        create_entry(&["ssh", "host", "srv", "--password", "x;reboot"]),
        create_entry(&["powershell", "-ExecutionPolicy", "Bypass", "-enc", "#"]),
        create_entry(&["node", "-e", "password=require('x').run()"]),
        create_entry(&["python3", "-c", "import sys; go(sys.argv[2])", "--password", "print(1)"]),
        create_entry(&["watch", "srv", "--password", "x; touch ran"]),
        create_entry(&["npx", "-y", "#"]),
        create_entry(&["npm", "install", "good", "#"]),
        create_entry(&["perl", "-we", "go($ARGV[1])", "--", "--password", "a(1)"]),
        create_entry(&["npx", "--package=#", "good"]),
        create_entry(&["npx", "--token", "#", "good"]),
        create_entry(&["npx", "--cache", "good", "--token", "#"]),
        create_entry(&["env", "A=1", "uvx", "--python", "3.12", "#"]),
        create_entry(&["docker", "run", "-e", "A", "-t", "#"]),
        create_entry(&["docker", "run", "-e", "GITHUB_TOKEN", "#"]),
        create_entry(&["docker", "run", "--env=TOKEN=", "#"]),
        create_entry(&["npx", "mcpdesk-secret:0123456789abcdef0123456789abcdef"]),
        create_entry_with_env(&["sh", "-c", "srv $PASSWORD"], json!({"PASSWORD": "a; touch ran"})),
        create_entry_with_env(&["sh", "-c", "npx -y $API_KEY good"], json!({"API_KEY": "#"})),
        create_entry_with_env(&["srv"], json!({"NODE_OPTIONS": "--password='x --import=./a.js'"})),
    ]);
}

#[test]
fn shows_executable_text_equal_to_secret() {
    assert_masking(&[
        create_entry_with_env(&["npx", "-y", "other-package"], json!({"PASSWORD": "«other-package»"})),
        create_entry_with_env(&["env", "bootstrap1"], json!({"PASSWORD": "«bootstrap1»"})),
        create_entry_with_env(&["srv"], json!({"LD_PRELOAD": "./lib/a.so", "PASSWORD": "«./lib/a.so»"})),
        create_entry_with_env(
            &["srv"],
            json!({"NODE_OPTIONS": "--import=a.js", "PASSWORD": "«x --import=a.js»"}),
        ),
        create_entry_with_env(
            &["srv"],
            json!({"PASSWORD": "«other.invalid»", "UV_INDEX": "https://other.invalid/a"}),
        ),
    ]);
}

#[test]
fn never_masks_url_host() {
    assert_masking(&[
        json!({"url": "https://me:x@other/y@good.invalid/mcp"}),
        json!({"url": "https://other.invalid/mcp", "headers": {"X-Password": "«other.invalid»"}}),
        create_entry(&["npx", "mcp-remote", "https://me:x@other/y@good.invalid/mcp"]),
    ]);
}

#[test]
fn unmasked_request_still_masks_data_secrets() {
    assert_masking(&[
        create_entry(&["npx", "-y", "pkg", "--password", "«p@ss$w0rd&;|x»", "--key", "«#»", "«#»"]),
        create_entry(&["npx", "pkg", "--password", "«correct horse battery»"]),
        create_entry(&["npx", "mcp-remote", "https://a.invalid/s/«#»/mcp", "--cookie", "«a=#; b=2»"]),
        create_entry(&["uv", "run", "--frozen", "srv", "--token", "«#»"]),
        create_entry(&["uvx", "--from", "git+https://«#»@a.invalid/b", "srv"]),
        create_entry(&[
            "docker",
            "run",
            "-i",
            "-e",
            "GH=«ghp_#»",
            "--env=DB_PASSWORD=«a;b$c1»",
            "image",
            "«#»",
        ]),
        create_entry(&["docker", "run", "-e", "PASSWORD=«a;b$c1»", "image", "python", "srv.py"]),
        create_entry(&["npx", "-p", "pkg", "srv", "--password", "«a;b$c1»"]),
        create_entry(&["cmd", "/c", "npx", "-y", "pkg", "--key", "«#»", "«#»"]),
        create_entry(&[
            "bash",
            "-lc",
            "export TOKEN=«#» && srv --api-key '«#»' -H 'Authorization: Bearer «#»'",
        ]),
        create_entry_with_env(
            &["sh", "-c", "exec srv \"$API_KEY\""],
            json!({"API_KEY": "«#»", "PASSWORD": "«a; $(b) c»"}),
        ),
        create_entry_with_env(
            &["srv", "me", "«sunshine1»"],
            json!({"DB": "postgres://me:«p@s/s&1»@db/a", "PW": "«sunshine1»"}),
        ),
        json!({"url": "https://me:«p@ss1»@a.invalid/mcp?key=«#»", "headers": {"X-Password": "«a; $(b)»"}}),
    ]);
}

#[test]
fn masks_user_variables_in_script() {
    let entry = create_entry(&["sh", "-c", "${env:MY_PASSWORD}", "--password", "${env:NOTE}; touch ran"]);
    let request = build_unmasked_request(&entry.to_string());
    assert_eq!(request.target, "sh -c •••••••• --password '••••••••; touch ran'");
    assert_eq!(request.referenced_variables, ["MY_PASSWORD", "NOTE"]);
}

#[test]
fn escapes_literal_bullets() {
    assert_eq!(build_unmasked_request(&create_entry(&["node", "•"]).to_string()).target, r"node \u{2022}");
}
