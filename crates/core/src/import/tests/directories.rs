//! Tests the resolution of relative paths and `cwd`, inside and outside the source project.

use serde_json::{Value, json};

use super::files::write_file;
use super::parse_single_server;
use crate::import::read_file;
use crate::{Directories, Project, Scope};

#[test]
fn resolves_relative_paths_outside_source_project() {
    let home = tempfile::tempdir().unwrap();
    for file in ["app/tools/server.mjs", "app/data.db", "app/build/x", "app/notes/__main__.py", "other/x"] {
        write_file(home.path(), file, "");
    }
    let open_project =
        |name| Project::open(&Directories::from_home(home.path()), &home.path().join(name)).unwrap();
    let (source_project, other) = (open_project("app"), open_project("other"));
    let directory = source_project.as_ref().unwrap().root.to_str().unwrap();
    let expand = |entry: Value| -> Value {
        let escaped = crate::jsonc::escape_json_string(directory);
        serde_json::from_str(&entry.to_string().replace("APP", &escaped)).unwrap()
    };
    for (entry, expected) in [
        (
            json!({"command": "node", "args": ["tools/server.mjs", "serve", "--db=data.db", "owner/repo", "."]}),
            json!({"command": "node", "args": ["APP/tools/server.mjs", "serve", "--db=APP/data.db", "owner/repo", "APP"]}),
        ),
        (
            json!({"command": "./run", "env": {"DB": "./new.db", "MODE": "build"}, "envFile": ".env"}),
            json!({"command": "APP/run", "env": {"DB": "APP/new.db", "MODE": "build"}, "envFile": "APP/.env"}),
        ),
        (
            json!({"command": "npm", "args": ["run", "mcp"]}),
            json!({"command": "npm", "args": ["--prefix", "APP", "run", "mcp"]}),
        ),
        (
            json!({"command": "python3", "args": ["-m", "notes"]}),
            json!({"command": "python3", "args": ["-m", "notes"], "env": {"PYTHONPATH": "APP"}}),
        ),
        (
            json!({"command": "docker", "args": ["run", "-v", "./data:/data", "image", "./inside.js"]}),
            json!({"command": "docker", "args": ["run", "-v", "APP/data:/data", "image", "./inside.js"]}),
        ),
        (
            json!({"command": "npx", "args": ["next.js", "${workspaceFolder}/src"]}),
            json!({"command": "npx", "args": ["next.js", "APP/src"]}),
        ),
    ] {
        let servers = json!({"mcpServers": {"s": entry}});
        let project_file = write_file(home.path(), "app/.mcp.json", &servers.to_string());
        let user_file =
            write_file(home.path(), ".claude.json", &json!({"projects": {directory: servers}}).to_string());
        for path in [project_file, user_file] {
            let server = read_file(&path, home.path()).unwrap().servers.remove(0);
            assert_eq!(server.get_default_scope(source_project.as_ref()), Scope::Project);
            assert_eq!(server.get_default_scope(other.as_ref()), Scope::Global);
            assert_eq!(server.resolve_entry(Scope::Project, source_project.as_ref(), home.path()), entry);
            assert_eq!(
                server.resolve_entry(Scope::Global, source_project.as_ref(), home.path()),
                expand(expected.clone())
            );
            assert_eq!(
                server.resolve_entry(Scope::Project, other.as_ref(), home.path()),
                expand(expected.clone())
            );
        }
    }
}

#[test]
fn removes_cwd_only_if_equal_to_default() {
    let home = "/home/ann".as_ref();
    let server = parse_single_server(r#"{"command": "node", "args": ["server.js"], "cwd": "."}"#);
    assert_eq!(
        server.resolve_entry(Scope::Project, None, home),
        json!({"command": "node", "args": ["server.js"]})
    );
    assert_eq!(
        server.resolve_entry(Scope::Global, None, home),
        json!({"command": "node", "args": ["${workspaceFolder}/server.js"], "cwd": "${workspaceFolder}"})
    );
    let server = parse_single_server(r#"{"command": "node", "args": ["server.js"], "cwd": "./tools"}"#);
    assert_eq!(
        server.resolve_entry(Scope::Project, None, home)["args"],
        json!(["${workspaceFolder}/tools/server.js"])
    );
}

#[test]
#[cfg(unix)]
fn sets_required_working_directory_in_global_scope() {
    let home = tempfile::tempdir().unwrap();
    write_file(home.path(), "my app/artisan", "");
    write_file(home.path(), "my app/node_modules/.bin/local", "");
    let source_project =
        Project::open(&Directories::from_home(home.path()), &home.path().join("my app")).unwrap();
    let read_server = |entry: &Value| {
        let path =
            write_file(home.path(), "my app/.mcp.json", &json!({"mcpServers": {"s": entry}}).to_string());
        read_file(&path, home.path()).unwrap().servers.remove(0)
    };
    for words in [
        &["php", "artisan", "boost:mcp"][..],
        &["cargo", "run"],
        &["docker", "compose", "run", "mcp"],
        &["npx", "local"],
        &["bash", "-c", "node server.js"],
    ] {
        let entry = json!({"command": words[0], "args": words[1..]});
        let server = read_server(&entry);
        assert_eq!(server.resolve_entry(Scope::Project, source_project.as_ref(), home.path()), entry);
        let args = server.resolve_entry(Scope::Global, source_project.as_ref(), home.path())["args"].take();
        assert_eq!(args[2], source_project.as_ref().unwrap().root.to_str().unwrap());
        assert_eq!(args.as_array().unwrap()[3..], *words);
    }
    let server = read_server(&json!({"command": "uvx", "args": ["mcp-server-git"]}));
    assert_eq!(server.resolve_entry(Scope::Global, source_project.as_ref(), home.path()), server.entry);
    assert!(
        server
            .describe_directory(Scope::Global, source_project.as_ref(), home.path())
            .unwrap()
            .contains("that project's file")
    );
    assert_eq!(server.describe_directory(Scope::Project, source_project.as_ref(), home.path()), None);
}

#[test]
#[cfg(unix)]
fn applies_cwd_through_shell_wrapper() {
    let home = tempfile::tempdir().unwrap();
    write_file(home.path(), "it's; data/a b&c", "contents");
    let entry = json!({"command": "cat", "args": ["a b&c"], "cwd": home.path().join("it's; data")});
    let entry = parse_single_server(&entry.to_string()).resolve_entry(Scope::Global, None, home.path());
    let args = entry["args"].as_array().unwrap().iter().filter_map(Value::as_str);
    let output = std::process::Command::new(entry["command"].as_str().unwrap()).args(args).output().unwrap();
    assert_eq!((&*output.stdout, entry.get("cwd")), (&b"contents"[..], None));
}

#[test]
fn deduplicates_only_directory_independent_entries() {
    for (command, server_count) in [("cargo", 2), ("srv", 1)] {
        let project = json!({"mcpServers": {"s": {"command": command, "args": ["run"]}}});
        let text = json!({"projects": {"/code/one": project, "/code/two": project}}).to_string();
        assert_eq!(crate::import::parse_import(&text).unwrap().servers.len(), server_count);
    }
}
