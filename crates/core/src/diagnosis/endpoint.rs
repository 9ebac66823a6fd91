//! The paths on a URL's own origin at which an MCP endpoint is commonly found.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A rewrite of a URL's path. It contains no part of the URL, which may hold a key.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct SiblingEndpoint {
    /// An index into `SIBLING_PATHS`.
    index: usize,
}

#[derive(Clone, Copy)]
enum BasePath {
    Current,
    Parent,
    Root,
}

/// In order of preference. Streamable HTTP precedes the deprecated HTTP+SSE.
const SIBLING_PATHS: [(BasePath, &str); 14] = [
    (BasePath::Current, "/mcp"),
    (BasePath::Parent, "/mcp"),
    (BasePath::Root, "/mcp"),
    (BasePath::Current, ""),
    (BasePath::Current, "/"),
    (BasePath::Parent, ""),
    (BasePath::Root, "/mcp/"),
    (BasePath::Root, "/api/mcp"),
    (BasePath::Root, "/v1/mcp"),
    (BasePath::Root, "/"),
    (BasePath::Current, "/sse"),
    (BasePath::Parent, "/sse"),
    (BasePath::Root, "/sse"),
    (BasePath::Root, "/mcp/sse"),
];

/// The last segments that name an endpoint or a transport. Any other segment may select a tenant.
const ENDPOINT_SEGMENTS: [&str; 9] =
    ["api", "http", "mcp", "message", "messages", "rpc", "sse", "stream", "streamable-http"];

impl SiblingEndpoint {
    /// Returns the distinct siblings of `url` with their URLs, in order of preference.
    pub fn list_for_url(url: &str) -> Vec<(Self, String)> {
        let mut siblings: Vec<(Self, String)> = Vec::new();
        for sibling in (0..SIBLING_PATHS.len()).map(|index| Self { index }) {
            let is_new = |new: &String| new != url && siblings.iter().all(|(_, other)| other != new);
            let new_url = sibling.rewrite_url(url).filter(is_new);
            siblings.extend(new_url.map(|new_url| (sibling, new_url)));
        }
        siblings.sort_by_key(|(sibling, _)| !sibling.keeps_tenant_segments(url));
        siblings
    }

    /// Whether the rewritten `url` keeps every path segment that may select a tenant.
    pub fn keeps_tenant_segments(self, url: &str) -> bool {
        let Some(new_url) = self.rewrite_url(url) else { return false };
        let [old_segments, new_segments] = [url, new_url.as_str()].map(|it| {
            let location = it.split(['?', '#']).next().unwrap_or_default();
            // The scheme and the host precede the path.
            Vec::from_iter(location.split('/').filter(|it| !it.is_empty()).skip(2))
        });
        new_segments.starts_with(match old_segments.split_last() {
            Some((last, leading)) if ENDPOINT_SEGMENTS.iter().any(|it| it.eq_ignore_ascii_case(last)) => {
                leading
            }
            _ => old_segments.as_slice(),
        })
    }

    /// Replaces the path of `url`, and keeps its origin and query. Returns `None` if a variable may supply the
    /// scheme or a part of the path.
    pub fn rewrite_url(self, url: &str) -> Option<String> {
        let (base, suffix) = *SIBLING_PATHS.get(self.index)?;
        let (location, query) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
        let host_start = location.find("://")? + 3;
        let path_start = location[host_start..].find('/').map_or(location.len(), |index| host_start + index);
        let (origin, path) = location.split_at(path_start);
        let path = path.trim_end_matches('/');
        let base_path = match base {
            BasePath::Current => path,
            BasePath::Parent => path.rsplit_once('/').map_or("", |(parent, _)| parent),
            BasePath::Root => "",
        };
        let new_path =
            Some(format!("{base_path}{suffix}")).filter(|it| !it.is_empty() && !path.contains("${"));
        Some(format!("{origin}{}{query}", new_path?))
    }
}
