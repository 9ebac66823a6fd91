//! The Tauri application. Connects the native window to [`mcpdesk_app::api::Backend`].

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

#[cfg(target_os = "linux")]
mod display;
mod error;
mod host;
mod ipc;
mod menu;
#[cfg(target_os = "macos")]
mod termination;
mod theme;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, thread};

use mcpdesk_app::api::Backend;
use mcpdesk_app::log::install_logger;
use mcpdesk_core::settings::Settings;
use mcpdesk_core::{Directories, ErrorView, Project, Result, projects};
use tauri_plugin_window_state::StateFlags;

use error::{USAGE, WindowError};

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let result = match arguments.as_slice() {
        [] => run_app(None),
        [flag] if flag == "--help" || flag == "-h" => return print_info(USAGE),
        [flag] if flag == "--version" || flag == "-V" => {
            return print_info(concat!("mcpdesk-app ", env!("CARGO_PKG_VERSION")));
        }
        [project_path] => run_app(Some(project_path.into())),
        _ => Err(WindowError::TooManyArguments { count: arguments.len() }.into()),
    };
    let Err(error) = result.map_err(ErrorView::from) else { return ExitCode::SUCCESS };
    eprintln!("error: {}\n{}", error.message, error.help);
    ExitCode::from(2)
}

fn print_info(text: &str) -> ExitCode {
    println!("{text}");
    ExitCode::SUCCESS
}

fn run_app(project_path: Option<PathBuf>) -> Result<()> {
    let directories = Directories::from_environment()?;
    match &project_path {
        Some(path) if projects::is_code_workspace(path) => _ = projects::read_code_workspace(path)?,
        Some(path) => _ = Project::open(&directories, path)?,
        None => {}
    }
    #[cfg(target_os = "linux")]
    display::initialize_display()?;
    let backend = Backend::new(install_logger(directories.data.clone()));

    let Settings { theme, .. } = Settings::load_or_default(&directories);
    let mut context = tauri::generate_context!();
    for window in &mut context.config_mut().app.windows {
        window.theme = theme::to_native_theme(theme);
    }

    let persisted_flags = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;
    let builder = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(window::handle_second_instance))
        .plugin(tauri_plugin_window_state::Builder::new().with_state_flags(persisted_flags).build())
        .plugin(tauri_plugin_dialog::init())
        .append_invoke_initialization_script(theme::get_initialization_script(theme))
        .setup(|app| {
            for window in tauri::Manager::webview_windows(app).values() {
                if let Err(error) = theme::set_initial_background(window) {
                    tracing::warn!("Cannot set the webview's background color: {error}");
                }
            }
            Ok(())
        })
        .manage(backend.clone())
        .invoke_handler(tauri::generate_handler![ipc::handle_request])
        .on_window_event(window::handle_window_event)
        .menu(menu::build_menu)
        .on_menu_event(menu::handle_menu_event);
    let app = builder.build(context).map_err(WindowError::Build)?;
    // Load the config files while the webview starts.
    thread::spawn(move || backend.initialize_state(directories, get_cli_path(), project_path.as_deref()));
    #[cfg(target_os = "macos")]
    termination::install_handler(app.handle().clone());
    app.run(window::handle_run_event);
    Ok(())
}

/// Returns the path of `mcpdesk` in the current executable's directory, or only the file name if that
/// directory is unknown.
fn get_cli_path() -> PathBuf {
    let own_path =
        env::current_exe().inspect_err(|error| tracing::warn!("Cannot locate mcpdesk-app: {error}"));
    own_path.unwrap_or_default().with_file_name(format!("mcpdesk{}", env::consts::EXE_SUFFIX))
}
