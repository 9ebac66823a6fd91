//! Prints the `tracing` warnings of mcpdesk's crates to stderr.
//!
//! Implements `Subscriber` directly, because the launcher's start-up time depends on the executable's size.

use std::collections::HashSet;
use std::fmt::{self, Write};
use std::sync::{Mutex, PoisonError};

use mcpdesk_core::Redacted;
use tracing::field::Field;
use tracing::{Event, Level, Metadata, Subscriber, span};

use super::styled_text::{PLAIN, StyledText, YELLOW};
use super::terminal::OutputStream;

/// Does no I/O.
///
/// # Panics
/// If called twice.
pub fn install_logger() {
    tracing::subscriber::set_global_default(StderrLogger::default())
        .expect("`install_logger` must be called only once");
}

#[derive(Default)]
struct StderrLogger {
    /// Deduplicates warnings, because a command may load a file several times and each load logs the same
    /// warning.
    printed_messages: Mutex<HashSet<Redacted>>,
}

impl Subscriber for StderrLogger {
    /// Excludes tracing events from dependencies, which may contain protocol messages and keychain items.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_event() && *metadata.level() <= Level::WARN && metadata.target().starts_with("mcpdesk")
    }

    fn event(&self, event: &Event) {
        let mut record = String::new();
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            // Writing to a `String` cannot fail.
            _ = match field.name() {
                "message" => write!(record, "{value:?}"),
                name => write!(record, " {name}={value:?}"),
            };
        });
        let message = Redacted::from_diagnostic_text(&record);
        if self.printed_messages.lock().unwrap_or_else(PoisonError::into_inner).insert(message.clone()) {
            OutputStream::Stderr
                .print(StyledText::new().push_label(YELLOW, "warning:").push_line(PLAIN, message));
        }
    }

    // `enabled` rejects every span, so the remaining methods are never called.
    fn new_span(&self, _: &span::Attributes) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}
