//! Display initialization on Linux.

use std::env;
use std::path::Path;

use crate::error::WindowError;

const DISABLE_COMPOSITING_VARIABLE: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";

/// Must be called before any thread is spawned, because it sets an environment variable.
pub fn initialize_display() -> Result<(), WindowError> {
    // Without a GPU, WebKit would use emulated OpenGL, which is much slower than non-composited rendering.
    if !Path::new("/dev/dri").exists() && env::var_os(DISABLE_COMPOSITING_VARIABLE).is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { env::set_var(DISABLE_COMPOSITING_VARIABLE, "1") };
    }
    // Initialize GTK first, because Tauri panics if there is no display.
    gtk::init().map_err(|_| WindowError::NoDisplay)
}
