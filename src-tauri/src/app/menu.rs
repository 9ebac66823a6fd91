//! The menu bar. The id of a menu item is that of its action in `ui/src/layout/actions.ts`.

use std::thread;

use mcpdesk_app::api::AppEvent;
use tauri::menu::{AboutMetadata, Menu, MenuEvent, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Wry};

use crate::host::TauriHost;
use crate::ipc::get_backend;
use crate::window::request_quit;

const QUIT_ID: &str = "quit";
const OPEN_LOG_ID: &str = "open-log";

pub fn build_menu(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let item = |text, id, key| MenuItem::with_id(app, id, text, true, Some(format!("CmdOrCtrl+{key}")));
    // For a key that text fields also use. Only macOS offers a key to the page before the accelerator takes it.
    let page_item = |text, id, key| match cfg!(target_os = "macos") {
        true => item(text, id, key),
        false => MenuItem::with_id(app, id, text, true, None::<&str>),
    };
    let menu = |title| SubmenuBuilder::new(app, title);
    let about = Some(AboutMetadata {
        name: Some("mcpdesk".into()),
        version: Some(env!("CARGO_PKG_VERSION").into()),
        comments: Some(env!("CARGO_PKG_DESCRIPTION").into()),
        icon: app.default_window_icon().cloned(),
        ..AboutMetadata::default()
    });

    let file = menu("&File")
        .items(&[&item("&Add Server…", "add-server", "n")?, &item("&Open Folder…", "open-project", "o")?])
        .item(&item("&Save", "save", "s")?)
        .separator()
        .text("open-in-cursor", "Open in &Cursor")
        .text("reveal-file", "&Reveal the File")
        .separator();
    let edit = menu("&Edit").item(&page_item("&Undo", "undo", "z")?);
    // On macOS, text fields receive editing shortcuts only through the predefined items.
    let edit = if cfg!(target_os = "macos") { edit.redo() } else { edit };
    let edit = edit.separator().cut().copy().paste().select_all().separator();
    let edit = edit.item(&page_item("&Filter Servers", "filter", "f")?);
    let view = menu("&View").item(&item("&Command Palette…", "palette", "k")?).separator().items(&[
        &item("&Servers", "servers", "1")?,
        &item("&Problems", "problems", "2")?,
        &item("S&ecrets", "secrets", "3")?,
        &item("&Files", "files", "4")?,
        &item("&History", "history", "5")?,
    ]);
    let settings = item("Se&ttings…", "settings", ",")?;
    // The predefined Quit item would exit without confirming an unsaved draft.
    let quit = item("&Quit mcpdesk", QUIT_ID, "q")?;
    let help = menu("&Help")
        .item(&MenuItem::with_id(app, "manual", "&Manual", true, Some("F1"))?)
        .item(&item("&Keyboard Shortcuts", "shortcuts", "/")?)
        .separator()
        .text(OPEN_LOG_ID, "Open &Log");

    let menus = if cfg!(target_os = "macos") {
        let program = menu("mcpdesk").about(about).separator().item(&settings).separator().services();
        let program = program.separator().hide().hide_others().show_all().separator().item(&quit);
        let window = menu("Window").minimize().maximize().fullscreen();
        vec![program, file.close_window(), edit, view, window, help]
    } else {
        vec![file.item(&settings).separator().item(&quit), edit, view, help.about(about)]
    };
    let bar = Menu::new(app)?;
    menus.into_iter().try_for_each(|menu| bar.append(&menu.build()?))?;
    Ok(bar)
}

pub fn handle_menu_event(app: &AppHandle, event: MenuEvent) {
    // Quit and Open Log are handled in the backend, so that they work even if the webview has crashed.
    match event.id.0.as_str() {
        QUIT_ID => request_quit(app.clone()),
        OPEN_LOG_ID => open_log(app.clone()),
        id => _ = get_backend(app).emit_event(AppEvent::MenuItemActivated { id: id.into() }),
    }
}

fn open_log(app: AppHandle) {
    thread::spawn(move || {
        let backend = get_backend(&app);
        if let Err(error) = backend.open_log(&TauriHost(&app)) {
            backend.emit_event(AppEvent::MenuCommandFailed { error: error.into() });
        }
    });
}
