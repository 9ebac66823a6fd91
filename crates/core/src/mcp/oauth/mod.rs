//! Runs OAuth discovery after an HTTP 401 response. Discovery never authenticates.

mod discovery;
mod error;
mod fetch;

pub use self::discovery::find_authorization_server;
pub use self::error::{OAuthStep, OAuthWarning};
pub use self::fetch::MetadataFetcher;
