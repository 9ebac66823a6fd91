//! Tests that draft edits are preserved across external changes, secret reveals and transport switches.

use super::*;
use crate::draft::ServerForm;

const CONFIG: &str = r#"{
  "mcpServers": {
    "a": {
      // The runtime
      "command": "one", // pinned
      "args": [
        "x" // first
      ],
      "cwd": "here",
      "env": {"LEVEL": "info"}
    },
    "b": {"url": "https://b.dev", "type": "sse", "headers": {"X-Team": "core"}}
  }
}
"#;
const CONFIG_WITHOUT_A: &str = "{\n  \"mcpServers\": {\n    \"b\": {\"url\": \"https://b.dev\"}\n  }\n}\n";

fn list_rows(view: &DraftView) -> Vec<String> {
    let form = view.form.as_ref().unwrap();
    let rows = if form.remote { &form.headers } else { &form.env };
    rows.iter().map(|row| format!("{}={}", row.key, row.value)).collect()
}

fn add_row(form: &mut ServerForm, key: &str, value: &str) {
    let rows = if form.remote { &mut form.headers } else { &mut form.env };
    rows.push(serde_json::from_value(json!({"key": key, "value": value})).unwrap());
}

fn write_config_file(fixture: &AppFixture, text: &str) -> DraftView {
    std::fs::write(&fixture.file, text).unwrap();
    fixture.app_state.reload_workspace_and_notify();
    fixture.edit_draft(DraftEdit::Refresh)
}

fn create_target(file_id: FileId, name: &str, on: bool) -> DraftTarget {
    DraftTarget::Server { server: ServerId { file_id, name: name.into(), on } }
}

fn get_removal_message(view: &DraftView) -> Option<&str> {
    view.side_effects.iter().map(|it| &*it.message).find(|it| it.starts_with("Saving removes"))
}

#[test]
fn preserves_unnamed_row_across_text_rewrites() {
    for (name, first_row) in [("a", "LEVEL=info"), ("b", "X-Team=core")] {
        let fixture = AppFixture::with_config(CONFIG);
        let view = fixture.edit_form(&fixture.open_server_draft(name), |form| add_row(form, "", "typed"));
        let views = [
            fixture.replace_text(&view, "{", "{ "),
            fixture.edit_draft(DraftEdit::Reveal { pointer: None }),
            fixture.edit_draft(DraftEdit::MaskAll),
            fixture.replace_file_text("here", "there"),
            fixture.replace_file_text("b.dev", "c.dev"),
        ];
        for view in &views {
            assert_eq!(list_rows(view), [first_row, "=typed"]);
            assert!(view.save_error.as_ref().unwrap().message.contains("the name is empty"));
        }
        fixture.edit_form(&views[4], |form| {
            form.env.iter_mut().chain(&mut form.headers).last().unwrap().key = "K".into()
        });
        assert!(fixture.save_draft().unwrap().contains(r#""K": "typed""#));
    }
}

#[test]
fn reveals_and_masks_unnamed_row() {
    let secret = generate_token();
    let fixture =
        AppFixture::with_config(&CONFIG.replace(r#""LEVEL": "info""#, &format!(r#""API_KEY": "{secret}""#)));
    fixture.edit_form(&fixture.open_server_draft("a"), |form| form.env[0].key.clear());
    let revealed =
        fixture.edit_draft(DraftEdit::Reveal { pointer: Some(Pointer::from_segments(["env", ""])) });
    assert_eq!(list_rows(&revealed), [format!("={secret}")]);
    assert!(!json!(fixture.edit_draft(DraftEdit::MaskAll)).to_string().contains(&secret));
}

#[test]
fn writes_duplicate_row_once_key_is_unique() {
    let fixture = AppFixture::with_config(CONFIG);
    fixture.edit_form(&fixture.open_server_draft("a"), |form| add_row(form, "LEVEL", "debug"));
    assert_eq!(list_rows(&fixture.replace_file_text("here", "there")), ["LEVEL=info", "LEVEL=debug"]);
    assert_eq!(list_rows(&fixture.replace_file_text("LEVEL", "MODE")), ["MODE=info", "LEVEL=debug"]);
    assert!(fixture.save_draft().unwrap().contains(r#"{"MODE": "info", "LEVEL": "debug"}"#));
}

#[test]
fn resolving_to_ours_preserves_comment_edits() {
    for (from, to, saved_as) in [
        (r#""here","#, r#""here", // typed"#, r#""here", // typed"#),
        (r#""cwd""#, "/* typed */\n  \"cwd\"", "/* typed */\n      \"cwd\""),
        ("// pinned", "// edited", "// edited"),
        (" // pinned", "", ""),
    ] {
        let fixture = AppFixture::with_config(CONFIG);
        let view = fixture.replace_text(&fixture.open_server_draft("a"), "info", "mine");
        fixture.replace_text(&view, from, to);
        let theirs = CONFIG.replace("info", "theirs").replace("one", "two").replace("// first", "// second");
        assert!(write_config_file(&fixture, &theirs).conflicts.is_some());
        fixture.edit_draft(DraftEdit::Resolve { side: MergeSide::Ours });
        assert_eq!(fixture.save_draft().unwrap(), theirs.replace("theirs", "mine").replace(from, saved_as));
    }
}

#[test]
fn resolving_to_theirs_preserves_comment_on_other_field() {
    let fixture = AppFixture::with_config(CONFIG);
    let view = fixture.replace_text(&fixture.open_server_draft("a"), "info", "mine");
    fixture.replace_text(&view, "// pinned", "// edited");
    fixture.replace_file_text("info", "theirs");
    fixture.edit_draft(DraftEdit::Resolve { side: MergeSide::Theirs });
    assert_eq!(fixture.save_draft().unwrap(), CONFIG.replace("info", "theirs").replace("pinned", "edited"));
}

#[test]
fn resolving_to_ours_restores_deleted_entry() {
    let edits: [fn(&AppFixture, &DraftView) -> DraftView; 4] = [
        |fixture, _| fixture.edit_draft(DraftEdit::Name { name: "renamed".into() }),
        |fixture, view| fixture.replace_text(view, "\"here\"", "\"half"),
        |fixture, view| fixture.replace_text(view, "// pinned", "// edited"),
        |fixture, view| fixture.edit_form(view, |form| add_row(form, "", "typed")),
    ];
    for edit in edits {
        let fixture = AppFixture::with_config(CONFIG);
        let original = fixture.open_server_draft("a");
        let typed = edit(&fixture, &original);
        assert!(write_config_file(&fixture, CONFIG_WITHOUT_A).conflicts.is_some());
        let resolved = fixture.edit_draft(DraftEdit::Resolve { side: MergeSide::Ours });
        assert!(resolved.conflicts.is_none() && !resolved.is_deleted && resolved.change_count > 0);
        assert!(resolved.text == typed.text && resolved.name == typed.name && resolved.form == typed.form);

        fixture.edit_draft(DraftEdit::Text { text: deserialize_input(&original.text) });
        fixture.edit_form(&original, |_| ());
        fixture.save_draft().unwrap();
        assert_eq!(fixture.open_server_draft(&typed.name).text, original.text);
        assert_eq!(fixture.app_state.get_overview().rows.len(), 2);
    }
}

#[test]
fn retargets_draft_after_external_rename_or_disable() {
    let renamed = CONFIG.replace(r#""a":"#, r#""c":"#);
    for (theirs, name, on) in [
        (renamed.clone(), "c", true),
        (renamed.replace("here", "there"), "c", true),
        (renamed.replace("\"x\"", "\"y\""), "c", true),
        (CONFIG.replace("mcpServers", "disabledMcpServers"), "a", false),
    ] {
        let fixture = AppFixture::with_config(CONFIG);
        fixture.replace_text(&fixture.open_server_draft("a"), "info", "mine");
        let view = write_config_file(&fixture, &theirs);
        assert_eq!(
            (view.target, &*view.name),
            (create_target(fixture.get_file_id(Scope::Global), name, on), name)
        );
        assert_eq!(fixture.save_draft().unwrap(), theirs.replace("info", "mine"));
    }
}

#[test]
fn preserves_unparsable_text_after_rename() {
    let fixture = AppFixture::with_config(CONFIG);
    let typed = fixture.replace_text(&fixture.open_server_draft("a"), "\"here\"", "\"half");
    let view = fixture.replace_file_text(r#""a":"#, r#""c":"#);
    assert!(view.conflicts.is_none() && view.text == typed.text && view.name == "c");
}

#[test]
fn does_not_retarget_draft_to_unrelated_entry() {
    let fixture = AppFixture::with_config(CONFIG);
    fixture.replace_text(&fixture.open_server_draft("a"), "info", "mine");
    let view = write_config_file(&fixture, &CONFIG.replace(r#""a":"#, r#""c":"#).replace("one", "two"));
    assert!(view.conflicts.is_some() && view.name == "a");
}

#[test]
fn retargets_draft_by_package_or_origin() {
    let stdio_entry = |package: &str| json!({"command": "npx", "args": ["-y", package], "timeout": "info"});
    let remote_entry = |url: &str| json!({"url": url, "timeout": "info"});
    for (old, new, is_followed) in [
        (stdio_entry("notes@1"), stdio_entry("notes@2"), true),
        (stdio_entry("notes@1"), stdio_entry("weather@1"), false),
        (remote_entry("https://a.test/sse"), remote_entry("https://a.test/mcp"), true),
        (remote_entry("http://localhost:1/mcp"), remote_entry("http://localhost:2/mcp"), false),
    ] {
        let fixture = AppFixture::with_config(&json!({"mcpServers": {"a": old}}).to_string());
        fixture.replace_text(&fixture.open_server_draft("a"), "info", "mine");
        let theirs = json!({"mcpServers": {"c": new}}).to_string();
        let view = write_config_file(&fixture, &theirs);
        assert!(view.text.contains("mine") && view.conflicts.is_none() == is_followed, "{theirs}");
        if is_followed {
            assert_eq!(fixture.save_draft().unwrap(), theirs.replace("info", "mine"));
        }
    }
}

#[test]
fn retargets_draft_to_moved_entry_but_not_existing_entry() {
    for is_move in [true, false] {
        let fixture = AppFixture::with_config(CONFIG);
        let project = fixture.file.ancestors().nth(2).unwrap().join("project");
        let project_file = project.join(".cursor/mcp.json");
        std::fs::create_dir_all(project_file.parent().unwrap()).unwrap();
        std::fs::write(&project_file, if is_move { "{}" } else { CONFIG }).unwrap();
        fixture.app_state.open_project_directory(&project).unwrap();
        fixture.replace_text(&fixture.open_server_draft("a"), "info", "mine");

        std::fs::write(&project_file, CONFIG).unwrap();
        write_config_file(&fixture, CONFIG);
        let view = write_config_file(&fixture, CONFIG_WITHOUT_A);
        assert_eq!(view.conflicts.is_none(), is_move);
        if is_move {
            assert_eq!(view.target, create_target(fixture.get_file_id(Scope::Project), "a", true));
            assert_eq!(fixture.save_draft().unwrap(), CONFIG_WITHOUT_A);
            assert_eq!(std::fs::read_to_string(&project_file).unwrap(), CONFIG.replace("info", "mine"));
        }
    }
}

#[test]
fn transport_switch_reports_removed_fields() {
    let fixture = AppFixture::with_config(CONFIG);
    let remote = fixture.edit_form(&fixture.open_server_draft("a"), |form| form.remote = true);
    assert_eq!(get_removal_message(&remote), Some("Saving removes `command`, `args`, `env` and 3 comments."));
    let local = fixture.edit_form(&fixture.open_server_draft("b"), |form| form.remote = false);
    assert_eq!(get_removal_message(&local), Some("Saving removes `url` and `headers`."));
    fixture.edit_form(&local, |form| form.command = "two".into());
    assert!(fixture.save_draft().unwrap().contains(r#""b": {"command": "two", "type": "stdio"}"#));
}

#[test]
fn reports_removed_keys_items_and_servers() {
    let fixture = AppFixture::with_config(CONFIG);
    let view = fixture.open_server_draft("a");
    assert_eq!(get_removal_message(&fixture.replace_text(&view, "info", "debug")), None);
    assert_eq!(
        get_removal_message(&fixture.replace_text(&view, "LEVEL", "MODE")),
        Some("Saving removes `env.LEVEL`.")
    );
    let expected = "Saving removes 1 item of `args` and 1 comment.";
    assert_eq!(get_removal_message(&fixture.replace_text(&view, "\"x\" // first", "")), Some(expected));
    fixture.app_state.open_draft(DraftTarget::File { file_id: fixture.get_file_id(Scope::Global) }).unwrap();
    let expected = "Saving removes the server `a`, `b.type`, `b.headers` and 3 comments.";
    assert_eq!(
        get_removal_message(
            &fixture.edit_draft(DraftEdit::Text { text: deserialize_input(CONFIG_WITHOUT_A) })
        ),
        Some(expected)
    );
}

#[test]
fn reverting_transport_restores_fields_and_comments() {
    let fixture = AppFixture::with_config(CONFIG);
    let view = fixture.edit_form(&fixture.open_server_draft("a"), |form| {
        (form.remote, form.command) = (true, "two".into())
    });
    let view = fixture.edit_form(&view, |form| form.url = "https://a.dev".into());
    fixture.replace_text(&view, "here", "there");
    let view = fixture.edit_form(&fixture.edit_draft(DraftEdit::MaskAll), |form| form.remote = false);
    assert_eq!(view.form.unwrap().url, "https://a.dev");
    assert_eq!(fixture.save_draft().unwrap(), CONFIG.replace("one", "two").replace("here", "there"));

    let saved = std::fs::read_to_string(&fixture.file).unwrap();
    fixture.edit_form(&fixture.open_server_draft("b"), |form| form.remote = false);
    let view = fixture.replace_file_text("\"core\"", "\"core\", \"X-New\": \"1\"");
    assert_eq!(fixture.edit_form(&view, |form| form.remote = true).change_count, 0);
    assert_eq!(fixture.save_draft().unwrap(), saved.replace("\"core\"", "\"core\", \"X-New\": \"1\""));
}

#[test]
fn transport_round_trip_restores_launcher_entry() {
    let reference = mcpdesk_core::secrets::SecretId::generate_random().unwrap().to_reference();
    for entry in [
        json!({"command": "x", "env": {"API_KEY": reference}}),
        json!({"url": "https://a.dev", "headers": {"X-Key": reference}}),
    ] {
        let mut launched = mcpdesk_core::secrets::launcher::wrap_entry(&entry, "/opt/mcpdesk".as_ref());
        launched["note"] = "old".into();
        let fixture = AppFixture::with_config(&format!("{:#}", json!({"mcpServers": {"a": launched}})));
        let original = fixture.open_server_draft("a");
        let switched = fixture.edit_form(&original, |form| form.remote = !form.remote);
        assert!(!switched.text.contains("mcpdesk"), "{}", switched.text);
        let view = fixture
            .edit_form(&fixture.replace_text(&switched, "old", "new"), |form| form.remote = !form.remote);
        assert_eq!(view.text, original.text.replace("old", "new"));
    }
}

#[test]
fn repairs_malformed_file_while_draft_is_suspended() {
    let fixture = AppFixture::with_config(CONFIG);
    fixture.replace_text(&fixture.open_server_draft("a"), "info", "mine");
    let save_error = fixture.replace_file_text(r#""b":"#, r#""b"?"#);
    assert!(save_error.is_file_repairable && !save_error.save_error.unwrap().help.contains("mcpdesk"));

    fixture.edit_draft(DraftEdit::Suspend);
    let file = fixture.edit_draft(DraftEdit::Discard);
    assert!(file.has_suspended_draft && file.change_count == 0 && fixture.app_state.has_unsaved_draft());
    fixture.replace_text(&file, r#""b"?"#, r#""c":"#);
    fixture.save_draft().unwrap();
    assert!(fixture.edit_draft(DraftEdit::Resume).save_error.is_none());
    assert_eq!(fixture.save_draft().unwrap(), CONFIG.replace("info", "mine").replace(r#""b":"#, r#""c":"#));
}

#[test]
fn removing_last_row_preserves_commented_out_lines() {
    let env = "\"env\": {\n        // \"LEVEL\": \"debug\",\n        \"LEVEL\": \"info\"\n      }";
    let original = CONFIG.replace(r#""env": {"LEVEL": "info"}"#, env);
    let fixture = AppFixture::with_config(&original);
    fixture.edit_form(&fixture.open_server_draft("a"), |form| form.env.clear());
    assert_eq!(fixture.save_draft().unwrap(), original.replace("\n        \"LEVEL\": \"info\"", ""));
}
