//! Applies the stored theme before the window is created, so that the first frame already has it.

use mcpdesk_core::settings::Theme;
use tauri::webview::Color;
use tauri::{Webview, WebviewWindow};

/// The dark value of `--page` in `ui/src/theme.css`.
const DARK_PAGE_COLOR: Color = Color(0x17, 0x19, 0x1e, 0xff);

/// Sets the color that the webview paints until the page has loaded, which is white by default.
pub fn set_initial_background(window: &WebviewWindow) -> tauri::Result<()> {
    let webview: &Webview = window.as_ref();
    match window.theme()? {
        tauri::Theme::Dark => webview.set_background_color(Some(DARK_PAGE_COLOR)),
        _ => Ok(()),
    }
}

pub fn to_native_theme(theme: Theme) -> Option<tauri::Theme> {
    match theme {
        Theme::System => None,
        Theme::Light => Some(tauri::Theme::Light),
        Theme::Dark => Some(tauri::Theme::Dark),
    }
}

/// Returns a script that sets `data-theme` before the first paint. The native theme alone is insufficient: a
/// dark GTK theme overrides it. In WebView2 the root element does not exist yet, but the native theme applies.
pub fn get_initialization_script(theme: Theme) -> &'static str {
    match theme {
        Theme::System => "",
        Theme::Light => ";document.documentElement?.setAttribute('data-theme', 'light');",
        Theme::Dark => ";document.documentElement?.setAttribute('data-theme', 'dark');",
    }
}
