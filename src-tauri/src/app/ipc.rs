//! The only Tauri command. `ui/src/api/client.ts` calls it.

use std::sync::Arc;

use mcpdesk_app::api::{Backend, Request};
use mcpdesk_core::{Error, ErrorView};
use tauri::ipc::{JavaScriptChannelId, Response};
use tauri::{Manager, Webview, async_runtime};

use crate::error::WindowError;
use crate::host::TauriHost;

/// Handles `request` on a blocking thread. If `event_channel` is given, first subscribes it to events.
#[tauri::command]
pub async fn handle_request(
    webview: Webview,
    request: Request,
    event_channel: Option<JavaScriptChannelId>,
) -> Result<Response, ErrorView> {
    let task = async_runtime::spawn_blocking(move || {
        let backend = get_backend(&webview);
        if let Some(channel) = event_channel.map(|id| id.channel_on(webview.clone())) {
            backend.set_event_listener(move |event| channel.send(event).is_ok());
        }
        backend.handle_request(request, &TauriHost(webview.app_handle()))
    });
    task.await.map_err(|cause| Error::from(WindowError::RequestTask(cause)))?.map(Response::new)
}

pub fn get_backend(manager: &impl Manager<tauri::Wry>) -> &Arc<Backend> {
    manager.state::<Arc<Backend>>().inner()
}
