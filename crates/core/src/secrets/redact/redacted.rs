//! The only string type that terminal output, the UI and the log accept.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::ops::{Add, AddAssign, Deref};
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize};
use ts_rs::TS;

use super::{
    BULLETS, RedactedSpan, RedactionSource, find_redactions, find_redactions_with_names,
    redact_diagnostic_text, redact_message, redact_name, redact_text, redact_value, replace_spans,
};
use crate::detection::ValueContext;
use crate::jsonc::{Pointer, Span, apply_splices};
use crate::secrets::{
    ExposeSecret, Masked, MaskedText, SecretOverrides, SecretString, find_references, redacted_id,
};
use crate::text::truncate_chars;

/// Text in which every detected secret is masked. Only this module's constructors create it.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, TS)]
#[ts(export)]
pub struct Redacted(String);

/// Constructors of `Redacted`.
impl Redacted {
    /// Redacts tokens in `name`, a server name or a key.
    pub fn from_name(name: &str) -> Self {
        Self(redact_name(name).into_owned())
    }

    /// Like `from_name`, but maps distinct names to distinct strings, so the result identifies `name`.
    pub fn from_id(name: &str) -> Self {
        Self(redacted_id::to_redacted_name(name).into_owned())
    }

    pub fn from_path(path: &Path) -> Self {
        Self::from_message(path.display())
    }

    /// Formats `pointer` as a JSON pointer, such as `/env/KEY`.
    pub fn from_pointer(pointer: &Pointer) -> Self {
        Self(pointer.map_segments(redact_name).as_str().into())
    }

    /// Like `from_pointer`, but maps distinct pointers to distinct strings.
    pub fn from_pointer_id(pointer: &Pointer) -> Self {
        Self(redacted_id::to_redacted_pointer(pointer).as_str().into())
    }

    /// Formats `pointer` as a dotted path, such as `env.KEY`.
    pub fn from_field_path(pointer: &Pointer) -> Self {
        Self(pointer.map_segments(redact_name).to_dotted_path())
    }

    /// Redacts `message`, an mcpdesk message that may quote names and paths but no values.
    pub fn from_message(message: impl Display) -> Self {
        Self(redact_message(message.to_string()))
    }

    /// Redacts unstructured external `text`, such as a command line.
    pub fn from_text(text: &str) -> Self {
        Self(redact_text(text))
    }

    /// Redacts `text`, a panic message or a log record, which may quote both names and values.
    pub fn from_diagnostic_text(text: &str) -> Self {
        Self(redact_diagnostic_text(text))
    }

    /// Redacts `text`, a single value of an entry.
    pub fn from_value(text: &str, context: ValueContext, overrides: &SecretOverrides) -> Self {
        Self(redact_value(text, context, overrides))
    }

    /// Redacts whole files. A secret that is detected in any of `sources`, or listed in `known`, is masked in
    /// all of them.
    pub fn from_documents(
        sources: &[RedactionSource],
        overrides: &SecretOverrides,
        known: &[&str],
    ) -> Vec<Self> {
        let redactions = find_redactions_with_names(sources, overrides, known);
        sources.iter().zip(&redactions).map(|(source, spans)| Self::from_document(*source, spans)).collect()
    }

    /// Like `from_documents`, but leaves server names unmasked so that servers can be looked up by name. Pass
    /// any part that includes a name through `from_message`.
    pub fn from_documents_except_names(
        sources: &[RedactionSource],
        overrides: &SecretOverrides,
        known: &[&str],
    ) -> Vec<Self> {
        let redactions = find_redactions(sources, overrides, known);
        sources.iter().zip(&redactions).map(|(source, spans)| Self::from_document(*source, spans)).collect()
    }

    /// Masks `redactions` in the whole text of `source`. Preserves the line count and JSON validity.
    pub(crate) fn from_document(source: RedactionSource, redactions: &[RedactedSpan]) -> Self {
        Self(replace_spans(source.as_text(), redactions, |_| BULLETS.into()))
    }

    /// Redacts the byte range `span` of `text`. `redactions` must be sorted and cover all of `text`.
    pub(super) fn from_excerpt(text: &str, span: Span, redactions: &[RedactedSpan]) -> Self {
        let first_index = redactions.partition_point(|it| it.span.end <= span.start);
        let overlapping =
            redactions[first_index..].iter().take_while(|it| it.span.start < span.end && !span.is_empty());
        let to_relative = |offset: usize| offset.clamp(span.start, span.end) - span.start;
        Self::from_spans(
            &text[span.clone()],
            overlapping.map(|it| to_relative(it.span.start)..to_relative(it.span.end)),
        )
    }

    /// Converts the strings in `masked` to `Redacted`. `traverse` applies its callback to each string.
    pub fn from_masked_fields<T, Output>(
        masked: Masked<T>,
        traverse: fn(T, &dyn Fn(String) -> Self) -> Output,
    ) -> Output {
        traverse(masked.0, &Self)
    }

    /// Masks each of `secret_spans` in `text`. The caller performs the secret detection.
    pub(crate) fn from_spans(text: &str, secret_spans: impl IntoIterator<Item = Span>) -> Self {
        Self(apply_splices(text, secret_spans.into_iter().map(|span| (span, BULLETS)).collect()))
    }

    /// Wraps `value` without redaction. Use only for a value that the user explicitly revealed.
    pub(crate) fn from_revealed(value: &SecretString) -> Self {
        Self(value.expose_secret().into())
    }

    /// Wraps `cursor` without redaction. Use only for a registry's opaque pagination cursor, which contains
    /// no user data and must round-trip unchanged.
    pub(crate) fn from_pagination_cursor(cursor: &str) -> Self {
        Self(cursor.into())
    }

    /// Formats `number`, such as a count, an id or a line number.
    pub fn from_number(number: impl TryInto<i128> + Display) -> Self {
        Self(number.to_string())
    }
}

/// Operations that preserve redaction.
impl Redacted {
    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &'static str) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect::<Vec<_>>().join(separator))
    }

    /// Returns the substring in the byte range `span`.
    pub fn slice(&self, span: Span) -> Self {
        Self(self.0[span].into())
    }

    pub fn iter_lines(&self) -> impl Iterator<Item = Self> {
        self.0.lines().map(|line| Self(line.into()))
    }

    /// Keeps the first `max_chars` characters.
    pub fn truncate_chars(mut self, max_chars: usize) -> Self {
        self.0.truncate(truncate_chars(&self.0, max_chars).len());
        self
    }

    /// Applies `reformat`, which may escape, trim, pad or style the text but must not add other data.
    pub fn reformat(self, reformat: fn(&str) -> Cow<'_, str>) -> Self {
        match reformat(&self.0) {
            Cow::Borrowed(text) if text == self.0 => self,
            text => Self(text.into_owned()),
        }
    }

    /// Masks the references to stored secrets in the already redacted text.
    pub fn mask_references(&self) -> Self {
        Self::from_spans(self, find_references(self).map(|(span, _)| span))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl From<&'static str> for Redacted {
    fn from(literal: &'static str) -> Self {
        Self(literal.into())
    }
}

/// Redacts like `from_message`, so that deserialization cannot create unmasked text.
impl<'de> Deserialize<'de> for Redacted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self(redact_message(text)))
    }
}

impl From<MaskedText> for Redacted {
    fn from(text: MaskedText) -> Self {
        Self(text.0)
    }
}

impl From<&Redacted> for Redacted {
    fn from(text: &Redacted) -> Self {
        text.clone()
    }
}

impl<T: Into<Redacted>> AddAssign<T> for Redacted {
    fn add_assign(&mut self, suffix: T) {
        self.0 += &suffix.into();
    }
}

impl<T: Into<Redacted>> Add<T> for Redacted {
    type Output = Self;

    fn add(mut self, suffix: T) -> Self {
        self += suffix;
        self
    }
}

impl FromIterator<Redacted> for Redacted {
    fn from_iter<I: IntoIterator<Item = Redacted>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Redacted {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Display for Redacted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl PartialEq<&str> for Redacted {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl PartialEq<str> for Redacted {
    fn eq(&self, other: &str) -> bool {
        self.0 == other
    }
}

impl PartialEq<String> for Redacted {
    fn eq(&self, other: &String) -> bool {
        self.0 == *other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `Marker` can be inferred only if exactly one of the two implementations applies.
    trait AmbiguousIfConvertible<Marker> {
        fn assert_not_convertible() {}
    }
    impl<T> AmbiguousIfConvertible<()> for T {}
    impl<T: Into<Redacted>> AmbiguousIfConvertible<bool> for T {}

    #[test]
    fn unredacted_types_do_not_convert() {
        <String as AmbiguousIfConvertible<_>>::assert_not_convertible();
        <&String as AmbiguousIfConvertible<_>>::assert_not_convertible();
        <Cow<str> as AmbiguousIfConvertible<_>>::assert_not_convertible();
        <SecretString as AmbiguousIfConvertible<_>>::assert_not_convertible();
    }

    #[test]
    fn message_masks_tokens_between_any_delimiters() {
        let token = format!("ghp_{}", "aZ3kQ9xT7".repeat(4));
        for template in ["{}", "The server \"{}\" is off.", "env.{}: missing", "a\n({}), {} b "] {
            let redacted = Redacted::from_message(template.replace("{}", &token));
            assert_eq!(redacted, template.replace("{}", BULLETS));
        }
    }

    #[test]
    fn excerpt_masks_partially_included_secrets() {
        let redactions = [2..5, 7..9].map(|span| RedactedSpan { span, is_number: false });
        let get_excerpt = |span| Redacted::from_excerpt("abXXXcdYYe", span, &redactions);
        assert_eq!(get_excerpt(3..8), format!("{BULLETS}cd{BULLETS}"));
        assert_eq!(get_excerpt(5..7), "cd");
        assert_eq!(get_excerpt(3..3), "");
    }
}
