//! The interface between the frontend and the backend, independent of Tauri.
//!
//! To add a request, add a variant to [`Request`] and its arm in `dispatch.rs`. The frontend's client is
//! typed by the generated bindings.

mod backend;
mod dispatch;
mod error;
mod event;
mod host;
mod request;

pub use backend::Backend;
pub use event::AppEvent;
pub use host::{PathDialog, PathKind, WindowHost};
pub use request::Request;

#[cfg(test)]
mod redaction_tests;
#[cfg(test)]
mod tests;
