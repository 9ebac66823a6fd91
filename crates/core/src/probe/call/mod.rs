//! Calls tools. A session is a probe that stays connected, so it starts, fails and stops as a test does.

mod content;
mod error;
mod queue;
mod report;
mod schema_check;
mod structured_content;
mod worker;

pub use self::content::ContentItem;
pub use self::error::CallError;
pub use self::queue::ToolCall;
pub(super) use self::queue::{CallQueue, CallSender};
pub use self::report::{CallOutcome, CallReport, CallState, SchemaVerdict};
pub(super) use self::schema_check::preload_meta_schemas;
use self::structured_content::StructuredContent;
pub(super) use self::worker::serve_calls;
