//! Retries file operations on Windows, where a virus scanner or an editor may briefly lock a file.

use std::io::{self, ErrorKind};
use std::time::Duration;

use crate::Result;

const SHARING_VIOLATION: i32 = 32;
const LOCK_VIOLATION: i32 = 33;

/// Retries `attempt` for up to 1 s while the file is locked, then fails with `ResourceBusy`.
pub fn retry_on_lock_error<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..20 {
        match attempt() {
            Err(cause) if is_lock_error(&cause) => std::thread::sleep(Duration::from_millis(50)),
            result => return result,
        }
    }
    Err(io::Error::new(ErrorKind::ResourceBusy, "the file is locked by another program"))
}

/// Retries a rename or deletion, and returns whether it was performed. The lock holder may have modified the
/// file, so `precondition` is checked before each retry.
pub fn retry_with_precondition(
    attempt: impl Fn() -> io::Result<()>,
    precondition: impl Fn() -> Result<bool>,
) -> io::Result<bool> {
    let mut has_waited = false;
    retry_on_lock_error(|| {
        if std::mem::replace(&mut has_waited, true) && !precondition().map_err(io::Error::other)? {
            return Ok(false);
        }
        match attempt() {
            // Windows reports a rename onto an open file as `PermissionDenied`.
            Err(cause) if cfg!(windows) && cause.kind() == ErrorKind::PermissionDenied => {
                Err(io::Error::from_raw_os_error(SHARING_VIOLATION))
            }
            result => result.map(|()| true),
        }
    })
}

fn is_lock_error(cause: &io::Error) -> bool {
    cfg!(windows) && matches!(cause.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}
