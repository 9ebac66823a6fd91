//! Redacts excerpts of a text that is scanned only once.

use super::redacted::Redacted;
use super::{RedactedSpan, RedactionSource, find_redactions_with_names};
use crate::jsonc::Span;
use crate::secrets::SecretOverrides;

pub struct ScannedText<'a> {
    text: &'a str,
    redactions: Vec<RedactedSpan>,
}

impl<'a> ScannedText<'a> {
    /// A secret that is detected in `related` is also masked in `source`.
    pub fn new(
        source: RedactionSource<'a>,
        related: Option<RedactionSource<'a>>,
        overrides: &SecretOverrides,
    ) -> Self {
        let sources: Vec<_> = std::iter::once(source).chain(related).collect();
        Self {
            text: source.as_text(),
            redactions: find_redactions_with_names(&sources, overrides, &[]).swap_remove(0),
        }
    }

    /// Returns the redacted excerpt for `span`, a byte range of the unredacted text.
    pub fn redact_excerpt(&self, span: Span) -> Redacted {
        Redacted::from_excerpt(self.text, span, &self.redactions)
    }
}
