use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::{fs, io};

use mcpdesk_core::settings::Theme;
use mcpdesk_core::{Directories, ErrorCode, ErrorView, SuggestedAction};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{AppEvent, Backend, PathDialog, Request, WindowHost};
use crate::log::LogFile;

struct TestBackend {
    home: TempDir,
    backend: Arc<Backend>,
}

/// A `WindowHost` stub: the closure supplies the file dialog's result, and no default application is available.
struct TestHost<F>(F);

impl<F: Fn() -> Option<PathBuf>> WindowHost for TestHost<F> {
    fn choose_path(&self, _: PathDialog) -> Option<PathBuf> {
        self.0()
    }

    fn open_file(&self, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn set_theme(&self, _: Theme) {}

    fn quit(&self) {}
}

impl TestBackend {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        let directories = Directories::from_home(home.path());
        let backend = Backend::new(LogFile::new(directories.data.clone()));
        backend.initialize_state(directories, home.path().join("missing-cli"), None);
        Self { home, backend }
    }

    fn send_request(&self, request: Value) -> Result<Value, ErrorView> {
        self.send_request_with_dialog(request, || None)
    }

    fn send_request_with_dialog(
        &self,
        request: Value,
        dialog: impl Fn() -> Option<PathBuf>,
    ) -> Result<Value, ErrorView> {
        let request: Request = serde_json::from_value(request).unwrap();
        let response = self.backend.handle_request(request, &TestHost(dialog))?;
        Ok(serde_json::from_str(&response).unwrap())
    }
}

#[test]
fn panic_in_request_returns_redacted_error_and_keeps_draft() {
    let fixture = TestBackend::new();
    let file_id = &fixture.send_request(json!({"getOverview": {}})).unwrap()["files"][0]["id"];
    fixture.send_request(json!({"openDraft": {"target": {"kind": "new", "fileId": file_id}}})).unwrap();
    fixture.send_request(json!({"editDraft": {"edit": {"kind": "name", "name": "unsaved"}}})).unwrap();

    let token = format!("ghp_{}", "B7nK2qX9w".repeat(4));
    let dialog = || panic!("invalid value {token}");
    let error = fixture.send_request_with_dialog(json!({"chooseEnvFile": {}}), dialog).unwrap_err();
    assert_eq!(error.message, "Internal error in mcpdesk: invalid value ••••••••");
    assert_eq!((error.code, error.action), (ErrorCode::Internal, Some(SuggestedAction::OpenLog)));

    let draft = fixture.send_request(json!({"editDraft": {"edit": {"kind": "refresh"}}})).unwrap();
    assert_eq!(draft["name"], "unsaved");
}

#[test]
fn selected_directory_opens_only_on_request() {
    let fixture = TestBackend::new();
    let directory = fixture.home.path().join("shop");
    fs::create_dir(&directory).unwrap();
    let get_project = || fixture.send_request(json!({"getOverview": {}})).unwrap()["project"].take();

    let request = json!({"chooseProjectDirectory": {}});
    fixture.send_request_with_dialog(request, || Some(directory.clone())).unwrap();
    assert_eq!(get_project(), Value::Null);

    // A listener that is registered later still receives `ProjectPending`.
    let (sender, events) = mpsc::channel();
    fixture.backend.set_event_listener(move |event| sender.send(event).is_ok());
    assert!(events.try_iter().any(|event| event == AppEvent::ProjectPending));
    fixture.send_request(json!({"openPendingProject": {}})).unwrap();
    assert_eq!(get_project()["name"], "shop");
}

#[test]
fn selected_env_file_path_is_not_masked() {
    let fixture = TestBackend::new();
    let name = format!(".env.{}", "B7nK2qX9w".repeat(4));
    let dialog = || Some(fixture.home.path().join(&name));
    let path = fixture.send_request_with_dialog(json!({"chooseEnvFile": {}}), dialog).unwrap();
    assert_eq!(path, format!("${{userHome}}/{name}"));
}

#[test]
fn open_log_error_names_the_file() {
    let error = TestBackend::new().send_request(json!({"openLog": {}})).unwrap_err();
    assert!(error.message.contains("mcpdesk.log"), "{}", error.message);
}
