use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::file::{FILE_NAME, MAX_FILE_SIZE, ROTATED_FILE_NAME};
use super::{LogFile, create_subscriber};

/// Runs `emit_events` with a log in a new data directory, and returns that directory.
fn capture_log(emit_events: impl FnOnce()) -> (TempDir, PathBuf) {
    let home = TempDir::new().unwrap();
    let directory = home.path().join("data");
    tracing::subscriber::with_default(create_subscriber(LogFile::new(directory.clone())), emit_events);
    (home, directory)
}

#[test]
fn creates_nothing_until_mcpdesk_logs_a_warning() {
    let (_home, directory) = capture_log(|| {
        tracing::info!("below the level");
        tracing::error!(target: "rmcp", "from a library");
    });
    assert!(!directory.exists());
}

#[test]
fn redacts_messages_and_fields_and_removes_control_characters() {
    let suffix = "B7nK2qX9w".repeat(4);
    let token = format!("ghp_{suffix}");
    let (_home, directory) = capture_log(|| {
        tracing::warn!("first {token}\nsecond \x1b{token}");
        tracing::warn!(error = %token, path = ?PathBuf::from(&token), "fields");
        tracing::warn!("Cannot connect to postgres://admin:{suffix}@localhost/shop");
        tracing::warn!("Authorization: Bearer {suffix}");
    });
    let text = fs::read_to_string(directory.join(FILE_NAME)).unwrap();
    assert!(!text.contains(&suffix[..9]) && !text.contains('\x1b'), "{text}");
    assert!(text.contains("first ••••••••\n    second "), "{text}");
    assert_eq!(text.lines().filter(|line| !line.starts_with(' ')).count(), 4, "{text}");
}

#[test]
fn redacts_debug_formatted_values_and_preserves_windows_paths() {
    let (token, password) = (format!("ghp_{}", "B7nK2qX9w".repeat(4)), "hunter2".repeat(2));
    let (_home, directory) = capture_log(|| {
        tracing::warn!("{:?}", format!("first\n{token}\t{token}\r\n{token}"));
        tracing::warn!("{:?}", Some(format!("{{\n  \"API_KEY\": \"{password}\"\n}}")));
        tracing::warn!(r"Cannot read C:\tools\new\mcp.json");
    });
    let text = fs::read_to_string(directory.join(FILE_NAME)).unwrap();
    assert!(!text.contains(&token[4..13]) && !text.contains(&password), "{text}");
    assert!(text.contains(r"C:\tools\new\mcp.json"), "{text}");
}

#[test]
fn rotates_private_files_at_the_size_limit() {
    let message = "long text ".repeat(1000);
    let (_home, directory) = capture_log(|| (0..300).for_each(|index| tracing::warn!("#{index} {message}")));
    for name in [FILE_NAME, ROTATED_FILE_NAME] {
        let metadata = directory.join(name).metadata().unwrap();
        assert!(metadata.len() <= MAX_FILE_SIZE, "{name} has {} bytes", metadata.len());
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o777, 0o600);
    }
    assert!(fs::read_to_string(directory.join(FILE_NAME)).unwrap().contains("#299 "));
}
