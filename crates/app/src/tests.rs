mod concurrency;
mod draft_preservation;

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde_json::json;

use super::*;
use mcpdesk_core::config::ServerId;
use mcpdesk_core::jsonc::{MergeSide, Pointer};
use mcpdesk_core::{Directories, FileId, Redacted, Result, Scope};

struct AppFixture {
    app_state: Arc<AppState>,
    changes: mpsc::Receiver<()>,
    file: PathBuf,
    _home: tempfile::TempDir,
}

impl AppFixture {
    fn with_config(text: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let directories =
            Directories::from_home(&mcpdesk_core::filesystem::resolve_symlinks(home.path()).unwrap());
        let file = directories.get_global_config_path();
        std::fs::create_dir(file.parent().unwrap()).unwrap();
        std::fs::write(&file, text).unwrap();
        let (sender, changes) = mpsc::channel();
        let app_state =
            AppState::new_without_login_shell(directories, None, home.path().join("no-cli"), move |_| {
                sender.send(()).unwrap_or_default()
            });
        Self { app_state, changes, file, _home: home }
    }

    fn get_file_id(&self, scope: Scope) -> FileId {
        self.app_state.get_snapshot().workspace.resolve_scope(scope).unwrap()
    }

    fn open_server_draft(&self, name: &str) -> DraftView {
        self.app_state
            .open_draft(DraftTarget::Server {
                server: ServerId { file_id: self.get_file_id(Scope::Global), name: name.into(), on: true },
            })
            .unwrap()
    }

    fn edit_draft(&self, edit: DraftEdit) -> DraftView {
        self.app_state.edit_draft(edit).unwrap()
    }

    fn replace_text(&self, view: &DraftView, from: &str, to: &str) -> DraftView {
        self.edit_draft(DraftEdit::Text { text: deserialize_input(view.text.replace(from, to)) })
    }

    fn edit_form(&self, view: &DraftView, change: impl FnOnce(&mut draft::ServerForm)) -> DraftView {
        let mut form = view.form.clone().unwrap().map_text(&Redacted::into_string);
        change(&mut form);
        self.edit_draft(DraftEdit::Form { form: deserialize_input(form) })
    }

    fn save_draft(&self) -> Result<String> {
        let preview = self
            .app_state
            .preview_action(ChangeAction::SaveDraft { keep_secrets_in_file: true, to: None })?;
        self.app_state.commit_preview(preview.id)?;
        Ok(std::fs::read_to_string(&self.file).unwrap())
    }

    fn replace_file_text(&self, from: &str, to: &str) -> DraftView {
        std::fs::write(&self.file, std::fs::read_to_string(&self.file).unwrap().replace(from, to)).unwrap();
        self.app_state.reload_workspace_and_notify();
        self.edit_draft(DraftEdit::Refresh)
    }

    /// Blocks until the file watcher, without an explicit reload, updates the first row to `summary`.
    fn wait_for_summary(&self, summary: &str) {
        while self.app_state.get_overview().rows.first().map_or("", |row| &row.summary) != summary {
            self.changes
                .recv_timeout(Duration::from_secs(20))
                .unwrap_or_else(|_| panic!("timed out waiting for the row summary {summary:?}"));
        }
    }
}

/// Converts `input` as the request decoder does, which is the only way to create a `Masked` from plain data.
fn deserialize_input<T: serde::de::DeserializeOwned>(input: impl serde::Serialize) -> T {
    serde_json::from_value(json!(input)).unwrap()
}

const TWO_SERVER_CONFIG: &str = "{\r\n  \"mcpServers\": {\r\n    \"a\": {\r\n      \"command\": \"one\", // why\r\n      \"args\": [\"x\", 80]\r\n    },\r\n    \"b\": {\"command\": \"two\"}\r\n  }\r\n}\r\n";

fn generate_token() -> String {
    format!("Zq{}", mcpdesk_core::secrets::SecretId::generate_random().unwrap())
}

#[test]
fn form_edit_changes_only_edited_fields() {
    let fixture = AppFixture::with_config(TWO_SERVER_CONFIG);
    let view = fixture.open_server_draft("a");
    assert_eq!(fixture.edit_form(&view, |form| form.remote = true).change_count, 3);
    assert_eq!(fixture.edit_form(&view, |_| ()).change_count, 0);
    fixture.edit_form(&view, |form| form.args[0] = "y".into());
    assert_eq!(fixture.save_draft().unwrap(), TWO_SERVER_CONFIG.replace("\"x\"", "\"y\""));
    assert!(!fixture.app_state.has_unsaved_draft());
}

#[test]
fn moved_mask_resolves_to_original_value() {
    let (first, second) = (generate_token(), generate_token());
    let file = |args: String| format!(r#"{{"mcpServers": {{"a": {{"command": "x", "args": [{args}]}}}}}}"#);
    let fixture = AppFixture::with_config(&file(format!(r#""--token={first}\u0041", "--api-key={second}""#)));
    fixture.open_server_draft("a");
    let displayed =
        fixture.edit_draft(DraftEdit::Reveal { pointer: Some(Pointer::from_segments(["args", "1"])) });
    assert!(
        displayed.text.contains(&second) && !displayed.text.contains(&first) && displayed.change_count == 0
    );
    let masked_view = fixture.edit_draft(DraftEdit::MaskAll);
    assert!(!masked_view.text.contains(&second) && !masked_view.text.contains(&first));
    assert!(
        fixture.replace_text(&masked_view, "=•", "=").save_error.is_some() && fixture.save_draft().is_err()
    );

    let view = fixture.edit_form(&fixture.edit_draft(DraftEdit::Discard), |form| form.args.reverse());
    let view = fixture.replace_text(&view, "--token=", "--plain=");
    let serialized = serde_json::to_string(&(
        &view,
        fixture
            .app_state
            .preview_action(ChangeAction::SaveDraft { keep_secrets_in_file: true, to: None })
            .unwrap(),
    ))
    .unwrap();
    assert!(!serialized.contains(&first) && !serialized.contains(&second));
    assert_eq!(
        fixture.save_draft().unwrap(),
        file(format!(r#""--api-key={second}", "--plain={first}\u0041""#))
    );
}

#[test]
fn external_change_merges_or_reports_conflict() {
    let fixture = AppFixture::with_config(TWO_SERVER_CONFIG);
    let view = fixture.open_server_draft("a");
    let incomplete = fixture.replace_text(&view, "\"one\"", "\"mine");
    let rebased = fixture.replace_file_text("two", "2");
    assert!(
        rebased.text == incomplete.text && rebased.revision == view.revision && rebased.conflicts.is_none()
    );

    fixture.replace_text(&view, "one", "mine");
    assert!(fixture.replace_file_text("80", "81").text.contains("81"));
    let conflict = fixture.replace_file_text("one", "theirs").conflicts.unwrap();
    assert_eq!((&*conflict[0].field, conflict[0].theirs.as_deref()), ("command", Some("\"theirs\"")));
    assert!(fixture.save_draft().is_err());
    fixture.edit_draft(DraftEdit::Resolve { side: MergeSide::Ours });
    assert_eq!(
        fixture.save_draft().unwrap(),
        TWO_SERVER_CONFIG.replace("one", "mine").replace("80", "81").replace("two", "2")
    );
}

#[test]
fn draft_is_preserved_after_syntax_error_and_entry_removal() {
    let fixture = AppFixture::with_config(TWO_SERVER_CONFIG);
    let view = fixture.open_server_draft("b");
    fixture.replace_text(&view, "two", "mine");
    assert!(fixture.replace_file_text("\"a\":", "\"a\"?").save_error.is_some());
    assert!(fixture.replace_file_text("\"a\"?", "\"a\":").save_error.is_none());
    assert!(fixture.replace_file_text(",\r\n    \"b\": {\"command\": \"two\"}", "").conflicts.is_some());
    fixture.edit_draft(DraftEdit::Resolve { side: MergeSide::Ours });
    assert_eq!(fixture.save_draft().unwrap(), TWO_SERVER_CONFIG.replace("two", "mine"));
}

#[test]
fn new_server_requires_unique_name() {
    let fixture = AppFixture::with_config(TWO_SERVER_CONFIG);
    let view = fixture
        .app_state
        .open_draft(DraftTarget::New { file_id: fixture.get_file_id(Scope::Global) })
        .unwrap();
    assert!(!fixture.app_state.has_unsaved_draft());
    assert!(fixture.edit_form(&view, |form| form.command = "three".into()).save_error.is_some());
    assert!(fixture.edit_draft(DraftEdit::Name { name: "a".into() }).save_error.is_some());
    fixture.edit_draft(DraftEdit::Name { name: "c".into() });
    assert_eq!(
        fixture.save_draft().unwrap(),
        TWO_SERVER_CONFIG.replace("two\"}", "two\"},\r\n    \"c\": {\"command\": \"three\"}")
    );
}

#[test]
fn validates_draft_against_full_file() {
    let fixture = AppFixture::with_config(
        "{\"mcpServers\": {\n\"a\": {\"command\": // why\n\"one\"}, \"b\": {\"url\": \"https://b.dev\"},\n\"c\": {\n}\n}}",
    );
    let view = fixture.open_server_draft("b");
    assert_eq!(view.change_count, 0);
    let typed = fixture.replace_text(&view, "{", "{/* new */ \"url\": \"https://a.dev\", ");
    let duplicate_finding =
        typed.findings.iter().find(|finding| finding.rule.as_str() == "duplicate-key").unwrap();
    assert!(duplicate_finding.message.contains("line 3"), "{}", duplicate_finding.message);
    let preview = fixture
        .app_state
        .preview_action(ChangeAction::SaveDraft { keep_secrets_in_file: true, to: None })
        .unwrap();
    assert_eq!(typed.side_effects, preview.side_effects);
    assert!(fixture.edit_draft(DraftEdit::Name { name: "c".into() }).save_error.is_some());
    assert!(fixture.edit_draft(DraftEdit::Name { name: "d".into() }).save_error.is_none());
}

#[test]
fn token_in_name_or_key_is_masked_and_editable() {
    let tokens @ [first, second, key] =
        &["aZ3kQ9xT7", "bY4mR8wV6", "cX5nS7vW2"].map(|it| format!("ghp_{}", it.repeat(4)));
    let entry = format!(
        r#"{{"command": "x", "cwd": ".", "env": {{"{key}": [1], "API_KEY": "{}"}}}}"#,
        generate_token()
    );
    let text = format!(r#"{{"mcpServers": {{"{first}": {entry}, "{second}": {entry}}}}}"#);
    let fixture = AppFixture::with_config(&text);
    let app_state = &fixture.app_state;
    let assert_masked = |value: serde_json::Value| {
        assert!(!tokens.iter().any(|token| value.to_string().contains(token)), "{value}");
        value
    };
    let rows = assert_masked(json!(app_state.get_overview()))["rows"].take();
    assert_ne!(rows[0]["id"], rows[1]["id"]);
    let finding_id = assert_masked(json!(app_state.list_findings()))[0]["id"].take();
    assert_masked(json!(
        app_state
            .preview_action(ChangeAction::Fix { finding_id: serde_json::from_value(finding_id).unwrap() })
            .map(|it| it.diffs)
            .map_err(|error| error.to_string())
    ));
    let secret_use =
        assert_masked(json!(app_state.list_secrets().unwrap()))["secrets"][0]["copies"][0]["uses"][0].take();
    let source = json!({"kind": "plaintext", "fileId": secret_use["fileId"], "pointer": secret_use["pointer"], "line": 1});
    assert!(app_state.reveal_secret(serde_json::from_value(source).unwrap()).is_ok());
    assert_masked(json!(
        app_state.open_draft(DraftTarget::File { file_id: fixture.get_file_id(Scope::Global) }).unwrap()
    ));

    let displayed = |name: &str| mcpdesk_core::secrets::redacted_id::to_redacted_name(name).into_owned();
    let view = fixture.open_server_draft(&displayed(second));
    assert_eq!(assert_masked(json!(view))["name"], displayed(second));
    let masked_key = Pointer::from_segments(["env", view.form.as_ref().unwrap().env[0].key.as_str()]);
    assert!(view.findings.iter().any(|finding| finding.pointer == masked_key));
    fixture.edit_draft(DraftEdit::Reveal { pointer: None });
    let view = fixture.edit_draft(DraftEdit::MaskAll);
    assert_masked(json!(view));
    assert!(fixture.edit_draft(DraftEdit::Name { name: displayed(second) + "x" }).save_error.is_some());
    assert_eq!(fixture.edit_draft(DraftEdit::Name { name: displayed(second) }).change_count, 0);
    fixture.replace_text(&view, "\"x\"", "\"y\"");
    fixture.edit_draft(DraftEdit::Name { name: "plain".into() });
    let saved = fixture.save_draft().unwrap();
    assert_eq!(saved, text.replace(&format!(r#"{second}": {{"command": "x""#), r#"plain": {"command": "y""#));
    assert_masked(json!(app_state.list_history()));
}

#[test]
fn reload_reuses_document_for_unchanged_text() {
    let fixture = AppFixture::with_config(TWO_SERVER_CONFIG);
    let before = fixture.app_state.get_snapshot();
    assert!(!fixture.app_state.reload_workspace());
    let [before, after] = [before, fixture.app_state.get_snapshot()].map(|it| it.workspace.files[0].clone());
    assert!(std::ptr::eq(before.require_document().unwrap(), after.require_document().unwrap()));
}

#[test]
fn watcher_detects_write_rename_recreate_and_symlink() {
    let text = |command: &str| format!(r#"{{"mcpServers": {{"a": {{"command": "{command}"}}}}}}"#);
    let fixture = AppFixture::with_config(&text("start"));
    let (file, directory) = (&fixture.file, fixture.file.parent().unwrap());
    for command in ["in-place", "IN-PLACE"] {
        std::fs::write(file, text(command)).unwrap();
        fixture.wait_for_summary(command);
    }
    for command in ["renamed", "again"] {
        std::fs::write(directory.join("new"), text(command)).unwrap();
        // On Windows, the rename fails while the backend is reading `file`.
        let is_renamed = (0..100).any(|attempt| {
            std::thread::sleep(Duration::from_millis(attempt));
            std::fs::rename(directory.join("new"), file).is_ok()
        });
        assert!(is_renamed);
        fixture.wait_for_summary(command);
    }
    std::fs::remove_dir_all(directory).unwrap();
    fixture.wait_for_summary("");
    std::fs::create_dir(directory).unwrap();
    std::fs::write(file, text("recreated")).unwrap();
    fixture.wait_for_summary("recreated");

    #[cfg(unix)]
    {
        let target = directory.with_file_name("dotfiles").join("cursor.json");
        std::fs::create_dir(target.parent().unwrap()).unwrap();
        std::fs::write(&target, text("linked")).unwrap();
        std::fs::remove_file(file).and_then(|()| std::os::unix::fs::symlink(&target, file)).unwrap();
        fixture.wait_for_summary("linked");
        std::fs::write(&target, text("target")).unwrap();
        fixture.wait_for_summary("target");
    }
}

#[test]
fn form_treats_blank_command_with_url_as_remote() {
    let config = json!({"mcpServers": {"a": {"command": "", "url": "https://a.invalid/old"}}}).to_string();
    let fixture = AppFixture::with_config(&config);
    let view = fixture.open_server_draft("a");
    assert!(view.form.as_ref().unwrap().remote);
    fixture.edit_form(&view, |form| form.url = "https://a.invalid/new".into());
    assert_eq!(fixture.save_draft().unwrap(), config.replace("old", "new"));
}
