//! URL helpers shared by several rules.

use url::Url;

use crate::cursor::expand_variables_with;
use crate::http;

/// Replaces each variable in `url` with a dummy value that is valid as a host, port or path segment.
pub fn substitute_dummy_values(url: &str) -> String {
    let marked = expand_variables_with(url, |_| Some("\0".into()));
    marked
        .replace(":\0", ":1")
        .replace(".\0", ".x")
        .replace("\0.", "x.")
        .replace("/\0", "/x")
        .replace("@\0", "@x")
        .replace('\0', "")
}

/// Whether the host of `url` is a loopback address or the Docker host.
pub fn is_local_url(url: &Url) -> bool {
    http::is_loopback(url) || url.domain() == Some("host.docker.internal")
}
