//! The GUI's log: the warnings and errors of mcpdesk's crates, and the panics of every thread.

mod file;

use std::path::PathBuf;
use std::sync::Arc;
use std::{panic, thread};

use tracing::{Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

pub use file::LogFile;

/// Sends all `tracing` events and panics of this process to a log file in `data_directory`. Does no I/O.
///
/// # Panics
/// If called twice.
pub fn install_logger(data_directory: PathBuf) -> Arc<LogFile> {
    let log_file = LogFile::new(data_directory);
    tracing::subscriber::set_global_default(create_subscriber(log_file.clone()))
        .expect("`install_logger` must be called only once");
    // Replaces the default hook, which would print the payload unredacted.
    panic::set_hook(Box::new(|info| {
        let (version, thread) = (env!("CARGO_PKG_VERSION"), thread::current());
        tracing::error!("mcpdesk {version}: thread `{}` {info}", thread.name().unwrap_or("unnamed"));
    }));
    log_file
}

fn create_subscriber(log_file: Arc<LogFile>) -> impl Subscriber + Send + Sync {
    // Excludes tracing events from dependencies, which may contain protocol messages and keychain items.
    let filter = Targets::new().with_target("mcpdesk", Level::WARN);
    // `LogFile` removes control characters itself, because an escape sequence adjacent to a token prevents
    // the redactor from detecting the token.
    let layer = tracing_subscriber::fmt::layer().with_ansi_sanitization(false).with_writer(log_file);
    tracing_subscriber::registry().with(layer).with(filter)
}

#[cfg(test)]
mod tests;
