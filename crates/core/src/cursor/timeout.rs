//! The server startup timeout of Cursor's SDK.

use std::time::Duration;

use crate::jsonc::{Node, NodeKind};

pub const STARTUP_TIMEOUT_FIELD: &str = "startupTimeoutSec";
pub const DEFAULT_STARTUP_TIMEOUT: Duration = Duration::from_secs(60);
pub const MAX_STARTUP_TIMEOUT: Duration = Duration::from_secs(300);

/// Returns `default` if `entry` has no valid timeout.
pub fn get_startup_timeout(entry: &Node, default: Duration) -> Duration {
    let seconds = entry.get(STARTUP_TIMEOUT_FIELD).and_then(parse_timeout_seconds);
    seconds.map_or(default, |it| Duration::from_secs_f64(it.min(MAX_STARTUP_TIMEOUT.as_secs_f64())))
}

/// Returns `None` unless `value` is a positive, finite number. For any other value, the SDK uses its default
/// timeout.
pub fn parse_timeout_seconds(value: &Node) -> Option<f64> {
    let digits = value.as_text().filter(|_| matches!(value.kind, NodeKind::Number(_)))?;
    digits.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jsonc::Document;

    #[test]
    fn timeout_is_capped_and_invalid_values_give_the_default() {
        for (value, expected_ms) in [
            ("120", 120_000),
            ("0.5", 500),
            ("1e9", 300_000),
            ("0", 60_000),
            ("-1", 60_000),
            ("\"90\"", 60_000),
        ] {
            let document = Document::parse(format!(r#"{{"startupTimeoutSec": {value}}}"#)).unwrap();
            let timeout = get_startup_timeout(document.root().unwrap(), DEFAULT_STARTUP_TIMEOUT);
            assert_eq!(timeout.as_millis(), expected_ms, "{value}");
        }
    }
}
