//! Handles quit requests from the macOS Dock, the application switcher and logout.
//!
//! These call `-[NSApplication terminate:]`, which only the delegate's `applicationShouldTerminate:` can
//! cancel. tao's delegate lacks that method, so Tauri emits no `ExitRequested` for them.

use std::sync::OnceLock;

use objc2::runtime::{AnyObject, Imp, Sel};
use objc2::{class, ffi, msg_send, sel};
use tauri::AppHandle;

use crate::ipc::get_backend;
use crate::window::raise_window;

/// Values of `NSApplicationTerminateReply`.
const TERMINATE_CANCEL: usize = 0;
const TERMINATE_NOW: usize = 1;

type TerminationHandler = extern "C-unwind" fn(*mut AnyObject, Sel, *mut AnyObject) -> usize;

static APP: OnceLock<AppHandle> = OnceLock::new();

/// Must run on the main thread, after building the event loop has set the application delegate.
pub fn install_handler(app: AppHandle) {
    APP.get_or_init(|| app);
    // SAFETY: both messages take no argument and return an object or nil. The type encoding describes
    // `TerminationHandler`, which is the signature that AppKit declares for this selector.
    unsafe {
        let application: *mut AnyObject = msg_send![class!(NSApplication), sharedApplication];
        let delegate: *mut AnyObject = msg_send![application, delegate];
        let Some(delegate) = delegate.as_ref() else { return };
        ffi::class_addMethod(
            std::ptr::from_ref(delegate.class()).cast_mut(),
            sel!(applicationShouldTerminate:),
            std::mem::transmute::<TerminationHandler, Imp>(should_terminate),
            c"Q@:@".as_ptr(),
        );
    }
}

extern "C-unwind" fn should_terminate(
    _this: *mut AnyObject,
    _selector: Sel,
    _sender: *mut AnyObject,
) -> usize {
    let Some(app) = APP.get().filter(|app| get_backend(*app).request_quit_confirmation()) else {
        return TERMINATE_NOW;
    };
    // The window may be hidden, minimized or behind another application.
    let _ = app.show();
    raise_window(app);
    TERMINATE_CANCEL
}
