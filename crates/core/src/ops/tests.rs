use serde_json::json;

use super::import::{ImportSecretPolicy, ServerImport};
use super::*;
use crate::secrets::ExposeSecret;
use crate::{Directories, Environment, Workspace, filesystem};

fn create_workspace(config_text: &str) -> (tempfile::TempDir, Workspace) {
    let home = tempfile::tempdir().unwrap();
    let directories = Directories::from_home(&filesystem::resolve_symlinks(home.path()).unwrap());
    let path = directories.get_global_config_path();
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    std::fs::write(path, config_text).unwrap();
    (home, Workspace::load(crate::UserContext::load(directories, Environment::from_process().into()), None))
}

#[test]
fn import_marks_secret_answer_on_commit_and_not_on_preview() {
    let (_home, workspace) = create_workspace("{}");
    let source = json!({
        "inputs": [{"id": "word", "type": "promptString", "password": true}],
        "servers": {"notes": {"command": "notes", "env": {"WORD": "${input:word}"}}},
    });
    let server = import::parse_import(&source.to_string()).unwrap().servers.remove(0);
    let mut server_import = ServerImport { server, file_id: workspace.files[0].id, replaces: false };
    import::resolve_inputs(&workspace, &mut server_import, &["opensesame".into()]).unwrap();

    let pending = import::plan_import(&workspace, &[server_import], ImportSecretPolicy::Keep).unwrap();
    assert!(!serde_json::to_string(&pending.compute_diffs()).unwrap().contains("opensesame"));
    assert_eq!(workspace.reload().user.secret_overrides.is_secret("opensesame"), None);
    pending.commit().unwrap();
    assert_eq!(workspace.reload().user.secret_overrides.is_secret("opensesame"), Some(true));
}

#[test]
fn field_value_of_number_is_its_source_text() {
    let (_home, workspace) =
        create_workspace(r#"{"mcpServers": {"a": {"command": "a", "env": {"PIN": 1234.50}}}}"#);
    let server = workspace.resolve_server_name("a", None, true).unwrap();
    assert_eq!(secrets::get_field_value(&server, "env.PIN").unwrap().expose_secret(), "1234.50");
}

#[test]
fn possible_sign_in_loss_requires_confirmation_only_after_single_click() {
    let (_home, workspace) = create_workspace(r#"{"mcpServers": {"a": {"url": "https://a.example/mcp"}}}"#);
    let server = workspace.resolve_server_name("a", None, true).unwrap();
    let change = servers::set_servers_enabled(&workspace, &[server], false, false).unwrap();
    let pending = PendingChange::new(&workspace, change);
    let policies = [ConfirmationPolicy::Command, ConfirmationPolicy::Form, ConfirmationPolicy::SingleClick];
    assert_eq!(policies.map(|policy| pending.requires_confirmation(policy)), [false, false, true]);
}
