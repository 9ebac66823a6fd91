use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The category of a failure, reported in the `cause` field of a probe report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    InvalidEntry,
    CommandNotFound,
    CannotStart,
    Exited,
    StrayOutput,
    Timeout,
    Limit,
    ConnectionRefused,
    Dns,
    Tls,
    Proxy,
    Unreachable,
    Dropped,
    Redirect,
    Unauthorized,
    Forbidden,
    NotFound,
    HttpStatus,
    NotMcp,
    Protocol,
}
