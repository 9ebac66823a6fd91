//! The baseline for startup time and memory: an empty Tauri window of the same size as mcpdesk's.

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!("../bench/empty/tauri.conf.json"))
}
