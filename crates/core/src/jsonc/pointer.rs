use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Not redacted: it identifies a field, so a view derives it from masked text or uses `serialize_pointer`.
///
/// An RFC 6901 pointer. The default refers to the document root.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Pointer(String);

impl Pointer {
    /// The segment that appends to an array.
    pub const END: &str = "-";

    pub fn from_segments<S: AsRef<str>>(segments: impl IntoIterator<Item = S>) -> Self {
        segments
            .into_iter()
            .fold(Self::default(), |pointer, segment| pointer.append_segment(segment.as_ref()))
    }

    pub fn join(&self, key: &str) -> Self {
        self.clone().append_segment(key)
    }

    pub fn join_index(&self, index: usize) -> Self {
        Self(format!("{}/{index}", self.0))
    }

    pub fn concat(&self, rest: &Self) -> Self {
        Self(format!("{}{}", self.0, rest.0))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter_segments(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.0.split('/').skip(1).map(unescape_segment)
    }

    /// Returns a pointer with `transform` applied to each segment.
    pub fn map_segments(&self, transform: impl Fn(&str) -> Cow<'_, str>) -> Self {
        self.iter_segments()
            .fold(Self::default(), |pointer, segment| pointer.append_segment(&transform(&segment)))
    }

    /// Returns the parent pointer and the last segment, or `None` for the root.
    pub fn split_last(&self) -> Option<(Self, Cow<'_, str>)> {
        self.0.rsplit_once('/').map(|(parent, last)| (Self(parent.to_owned()), unescape_segment(last)))
    }

    /// Returns this pointer relative to `ancestor`, or `None` if `ancestor` is not a prefix of it.
    pub fn strip_prefix(&self, ancestor: &Self) -> Option<Self> {
        let rest = self.0.strip_prefix(&ancestor.0)?;
        (rest.is_empty() || rest.starts_with('/')).then(|| Self(rest.to_owned()))
    }

    /// Formats the pointer in the CLI's dotted syntax, such as `env.KEY`.
    pub fn to_dotted_path(&self) -> String {
        self.iter_segments().collect::<Vec<_>>().join(".")
    }

    fn append_segment(mut self, key: &str) -> Self {
        self.0.push('/');
        if key.contains(['~', '/']) {
            self.0.push_str(&key.replace('~', "~0").replace('/', "~1"));
        } else {
            self.0.push_str(key);
        }
        self
    }
}

fn unescape_segment(segment: &str) -> Cow<'_, str> {
    if segment.contains('~') { segment.replace("~1", "/").replace("~0", "~").into() } else { segment.into() }
}

impl fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
