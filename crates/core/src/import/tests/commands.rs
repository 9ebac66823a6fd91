use serde_json::json;

use super::{
    assert_any_note_contains, assert_import_result, expect_import_error, format_input_labels,
    parse_single_server,
};
use crate::ErrorCode;

#[test]
fn parses_shell_prompts_and_line_continuations() {
    for text in [
        "npx -y @acme/files-mcp --root docs",
        "$ npx -y @acme/files-mcp --root docs # starts it",
        "ann@box:~/code$ npx -y @acme/files-mcp --root docs",
        "ann@Mac code % npx -y @acme/files-mcp --root docs",
        "PS C:\\Users\\Ann Lee> npx -y '@acme/files-mcp' `\n>> --root docs",
        "C:\\Users\\ann>npx -y @acme/files-mcp ^\n  --root docs",
        "npx -y \\\n  @acme/files-mcp \\  \n  --root docs",
        "npx -y \\ @acme/files-mcp \\ --root docs",
        "npx\u{a0}-y “@acme/files-mcp” --root docs 2>/dev/null",
        "`npx -y @acme/files-mcp --root docs`",
        "Start it with `npx -y @acme/files-mcp --root docs`, and that's all.",
        "Then run: npx -y @acme/files-mcp --root docs",
        "npm install -g other && npx -y @acme/files-mcp --root docs",
    ] {
        assert_import_result(
            text,
            json!({"files": {"command": "npx", "args": ["-y", "@acme/files-mcp", "--root", "docs"]}}),
        );
    }
}

#[test]
fn imports_preceding_variable_assignments() {
    for text in [
        "MODE=\"very fast\" uvx mcp-server-time",
        "env MODE='very fast' uvx mcp-server-time",
        "export MODE=very\\ fast\nuvx mcp-server-time",
        "$env:MODE = \"very fast\"; uvx mcp-server-time",
        "set \"MODE=very fast\" && uvx mcp-server-time",
    ] {
        assert_import_result(
            text,
            json!({"time": {"command": "uvx", "args": ["mcp-server-time"], "env": {"MODE": "very fast"}}}),
        );
    }
}

#[test]
fn preserves_argument_quoting_and_variables() {
    let server = parse_single_server(
        r#"npx pkg C:\Users\ann "C:\My Files\" \\nas\share '$LITERAL' "$HOME/x" $env:TEMP %APPDATA%\x $(pwd) "" a\"b https://h.test/?a=1&b=%C3%A9"#,
    );
    let expected = json!([
        "pkg",
        r"C:\Users\ann",
        r"C:\My Files\",
        r"\\nas\share",
        "$LITERAL",
        "${env:HOME}/x",
        "${env:TEMP}",
        r"${env:APPDATA}\x",
        "${workspaceFolder}",
        "",
        "a\"b",
        "https://h.test/?a=1&b=%C3%A9"
    ]);
    assert_eq!(server.entry["args"], expected);
}

#[test]
fn converts_command_substitution_to_input() {
    let mut server = parse_single_server("TOKEN=$(gh auth token) npx pkg --team <your team>");
    assert_eq!(format_input_labels(&server), ["output of gh!*", "--team!"]);
    server.apply_answers(&["t", "red"]);
    assert_eq!(
        server.entry,
        json!({"command": "npx", "args": ["pkg", "--team", "red"], "env": {"TOKEN": "t"}})
    );
}

#[test]
fn keeps_cmd_wrapper_only_on_windows() {
    let entry = if cfg!(windows) {
        json!({"command": "cmd", "args": ["/c", "npx", "-y", "pkg"]})
    } else {
        json!({"command": "npx", "args": ["-y", "pkg"]})
    };
    assert_import_result("cmd /c npx -y pkg", json!({"pkg": entry}));
    assert_import_result("claude mcp add a -- cmd /c npx -y pkg", json!({"a": entry}));
}

#[test]
fn removes_docker_tty_option() {
    let expected = json!({"fetch": {"command": "docker", "args": ["run", "-i", "--rm", "mcp/fetch", "-it"]}});
    assert_any_note_contains(
        &assert_import_result("docker run -it --rm mcp/fetch -it", expected).servers[0].notes,
        "no -t",
    );
    for text in ["docker run --rm image", "docker run -t --rm image", "docker run -i -t --rm image"] {
        assert_import_result(
            text,
            json!({"image": {"command": "docker", "args": ["run", "-i", "--rm", "image"]}}),
        );
    }
    assert_any_note_contains(&parse_single_server("docker run -p 80:80 image").notes, "HTTP");
}

#[test]
fn parses_stdio_add_commands() {
    for text in [
        "claude mcp add a -e A=1 -e B=x=y -- npx -y pkg",
        "claude mcp add --scope user --env A=1 B=x=y a -- npx -y pkg",
        "claude mcp add a npx -y pkg -e A=1 --env=B=x=y -s user",
        "codex mcp add a --env A=1 --env B=x=y -- npx -y pkg",
        "gemini mcp add -e A=1 -e B=x=y a npx -- -y pkg",
        "claude mcp add-json -s user a '{\n \"command\": \"npx\",\n \"args\": [\"-y\", \"pkg\"], \"env\": {\"A\": 1, \"B\": \"x=y\"}}'",
        r#"code --add-mcp '{"name":"a","command":"npx","args":["-y","pkg"],"env":{"A":"1","B":"x=y"}}'"#,
        r#"code-insiders --add-mcp "{\"name\":\"a\",\"command\":\"npx\",\"args\":[\"-y\",\"pkg\"],\"env\":{\"A\":\"1\",\"B\":\"x=y\"}}""#,
    ] {
        assert_import_result(
            text,
            json!({"a": {"command": "npx", "args": ["-y", "pkg"], "env": {"A": "1", "B": "x=y"}}}),
        );
    }
    let docker = json!({"a": {"command": "docker", "args": ["run", "-i", "-e", "A=1", "image"]}});
    assert_import_result("gemini mcp add a docker run -i -e A=1 image", docker);
}

#[test]
fn parses_remote_add_commands() {
    let (url, headers) = ("https://h.test/mcp", json!({"Authorization": "Bearer ${env:KEY}"}));
    for text in [
        "claude mcp add --transport http a https://h.test/mcp --header \"Authorization: Bearer $KEY\"",
        "claude mcp add -H 'Authorization: Bearer ${KEY}' -t http a https://h.test/mcp",
        "gemini mcp add --transport=http --trust --timeout 5000 a https://h.test/mcp -H 'Authorization: Bearer $KEY'",
    ] {
        assert_import_result(text, json!({"a": {"type": "http", "url": url, "headers": headers}}));
    }
    assert_import_result(
        "codex mcp add a --url https://h.test/mcp --bearer-token-env-var KEY",
        json!({"a": {"url": url, "headers": headers}}),
    );
    let server = parse_single_server(
        "claude mcp add -t sse --client-id me --client-secret --callback-port 80 a https://h.test/sse",
    );
    assert_eq!(
        server.entry["auth"],
        json!({"CLIENT_ID": "me", "CLIENT_SECRET": "${env:MCP_A_CLIENT_SECRET}"})
    );
    assert_any_note_contains(&server.notes, "callbackPort");
}

#[test]
fn imports_one_server_per_add_command() {
    assert_import_result(
        "claude mcp add a -- srv\nclaude mcp add b -e X=1 -- srv\nclaude mcp list",
        json!({"a": {"command": "srv"}, "b": {"command": "srv", "env": {"X": "1"}}}),
    );
}

#[test]
fn infers_name_from_command_or_url() {
    for (text, name) in [
        ("npx -y @modelcontextprotocol/server-github", "github"),
        ("npx @playwright/mcp@latest --headless", "playwright"),
        ("pnpm dlx @upstash/context7-mcp", "context7"),
        ("npx -y mcp-remote https://mcp.sentry.dev/sse", "sentry"),
        ("npx -y sql-server", "sql-server"),
        ("uvx --python 3.12 mcp-server-git==1.2", "git"),
        ("uvx --from git+https://h.test/oraios/serena serena start", "serena"),
        ("uv --directory /srv/weather run main.py", "weather"),
        ("python3.12 -m mcp_server_time", "time"),
        ("node /srv/notes-mcp/dist/index.js", "notes"),
        ("docker run -i --rm -e KEY --name x -v a:/b ghcr.io/github/github-mcp-server:v1", "github"),
        ("/usr/local/bin/terraform-mcp-server stdio", "terraform"),
        ("specd mcp --root .", "specd"),
        ("$ gk mcp", "gk"),
        ("wsl -e npx -y notes-mcp", "notes"),
        ("bash -lc 'uvx notes-mcp'", "notes"),
        ("https://mcp.linear.app/mcp", "linear"),
        ("<https://ann:pw@api.shop.co.uk/v1/mcp?key=1>", "shop"),
        ("https://weather.ann.workers.dev/sse", "weather"),
        ("localhost:3000/mcp", "local"),
        ("http://192.0.2.7:8080/mcp", "server"),
    ] {
        assert_eq!(parse_single_server(text).name, name, "{text}");
    }
}

#[test]
fn rejects_non_server_commands() {
    for text in [
        "",
        "hello world",
        "github mcp",
        "mcp-server-git",
        "docker is what I'd use",
        "python server",
        "npm install -g some-mcp",
        "git clone https://h.test/some-mcp.git --depth 1",
        "See https://h.test/docs for more.",
        "~/.cursor/mcp.json",
        "/mcp list",
        "echo -e .mcp.json >> .gitignore",
    ] {
        let error = expect_import_error(text);
        assert_eq!(error.code(), ErrorCode::NotFound, "{text}");
        assert!(error.remediation().help.contains("install link"));
    }
    for (text, reason) in [
        ("npx pkg | tee log", "pipe"),
        ("npx pkg \"open", "not closed"),
        ("npx -y @smithery/cli install x --client cursor", "installs"),
        ("npx add-mcp@latest https://example.com/mcp", "installs"),
        ("npx -y notes-mcp setup --cursor", "installs"),
        ("npx shadcn@latest mcp init --client cursor", "installs"),
        ("uvx --from notes notes-mcp install", "installs"),
        ("claude mcp add only-a-name", "neither a command nor a URL"),
        ("https://github.com/acme/files-mcp", "README"),
    ] {
        assert_any_note_contains(&[expect_import_error(text).to_string()], reason);
    }
}

#[test]
fn substitutes_exported_value_in_all_references() {
    let entry = parse_single_server("export A=1\nB=$A npx -y pkg --first $A --second $A").entry;
    assert_eq!(entry["args"], json!(["-y", "pkg", "--first", "1", "--second", "1"]));
    assert_eq!(entry["env"], json!({"A": "1", "B": "1"}));
}

#[test]
fn accepts_installer_subcommand_as_option_value() {
    assert_import_result(
        "npx notes-mcp --tools setup",
        json!({"notes": {"command": "npx", "args": ["notes-mcp", "--tools", "setup"]}}),
    );
}
