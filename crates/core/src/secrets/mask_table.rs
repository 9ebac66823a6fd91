//! Reversible masks for text that the user edits.

use std::borrow::Cow;
use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::error::SecretError;
use super::masked::{Masked, MaskedText};
use super::redact::{
    BULLETS, RedactedSpan, RedactionSource, find_redactions, find_redactions_with_names, replace_spans,
};
use super::{SecretOverrides, find_references};
use crate::Result;
use crate::jsonc::{Document, Span, apply_splices};

const HALF_MASK: &str = "••••";
/// Invisible base-4 digits. Placed between the two halves of a mask, they encode its table index.
const INDEX_DIGITS: [char; 4] = ['\u{2061}', '\u{2062}', '\u{2063}', '\u{2064}'];
/// The digit count is fixed, so that a mask with a deleted digit is invalid instead of decoding to another
/// index.
const DIGIT_COUNT: usize = 10;

/// Maps masks to their original values, independent of their positions in the edited text.
#[derive(Clone, Default)]
pub struct MaskTable {
    /// The JSON source text of each value, and whether it was an unquoted number.
    values: Vec<(String, bool)>,
    indexes: HashMap<(String, bool), usize>,
}

impl MaskTable {
    pub fn mask_secrets(&mut self, source: RedactionSource, overrides: &SecretOverrides) -> MaskedText {
        self.mask_spans(
            source,
            &find_redactions_with_names(&[source], overrides, &self.list_secret_values())[0],
        )
    }

    /// Like `mask_secrets`, but leaves server names unmasked so that servers can be looked up by name.
    pub fn mask_secrets_except_names(
        &mut self,
        source: RedactionSource,
        overrides: &SecretOverrides,
    ) -> MaskedText {
        self.mask_spans(source, &find_redactions(&[source], overrides, &self.list_secret_values())[0])
    }

    /// Unmasks the JSON `text` and masks it again, which also masks typed and revealed secrets.
    pub fn remask_secrets(&mut self, text: &str, overrides: &SecretOverrides) -> MaskedText {
        let unmasked = self.unmask_all(text);
        self.mask_secrets(
            RedactionSource::new(&unmasked, Document::parse(&unmasked).ok().as_ref()),
            overrides,
        )
    }

    /// Returns `key` as it appears in the output of `mask_secrets`.
    pub fn get_masked_key<'a>(&self, key: &'a str) -> Cow<'a, str> {
        super::redact::redact_name_with_mask(key, |token| {
            self.indexes.get(&(token.into(), false)).map_or(BULLETS.into(), |index| encode_mask(*index))
        })
    }

    fn mask_spans(&mut self, source: RedactionSource, redacted_spans: &[RedactedSpan]) -> MaskedText {
        Masked(replace_spans(source.as_text(), redacted_spans, |it| {
            self.get_or_insert_mask(&source.as_text()[it.span.clone()], it.is_number)
        }))
    }

    pub fn list_secret_values(&self) -> Vec<&str> {
        self.values
            .iter()
            .map(|(text, _)| text.as_str())
            .filter(|text| find_references(text).next().is_none())
            .collect()
    }

    /// Masks the references in `text`. References are not secrets, but the server form displays them as
    /// read-only values.
    pub fn mask_references(&mut self, text: &MaskedText) -> MaskedText {
        Masked(apply_splices(
            text,
            find_references(text)
                .map(|(span, id)| (span, self.get_or_insert_mask(&id.to_reference(), false)))
                .collect(),
        ))
    }

    pub fn unmask_references(&self, text: &MaskedText) -> MaskedText {
        Masked(apply_splices(
            text,
            self.find_masks(text)
                .filter(|(_, (source_text, _))| find_references(source_text).next().is_some())
                .map(|(span, it)| (span, &it.0))
                .collect(),
        ))
    }

    /// Returns the JSON `text` with the masks that start within `span` replaced by their values.
    /// Call this only when the user explicitly requests to reveal those values.
    pub fn reveal_span(&self, text: &MaskedText, span: Span) -> MaskedText {
        Masked(self.unmask_span(text, span))
    }

    fn unmask_span(&self, text: &str, span: Span) -> String {
        let replacements = self.find_masks(text).filter(|(mask, _)| span.contains(&mask.start)).map(
            |(mask, (source_text, is_number))| {
                let is_whole_string = text[..mask.start].ends_with('"') && text[mask.end..].starts_with('"');
                (if *is_number && is_whole_string { mask.start - 1..mask.end + 1 } else { mask }, source_text)
            },
        );
        apply_splices(text, replacements.collect())
    }

    /// Returns `text` with every mask replaced by its plaintext value, for saving, merging and linting.
    pub fn unmask_all(&self, text: &str) -> String {
        self.unmask_span(text, 0..text.len())
    }

    fn get_or_insert_mask(&mut self, source_text: &str, is_number: bool) -> String {
        let next_index = self.values.len();
        let index = *self.indexes.entry((source_text.into(), is_number)).or_insert(next_index);
        if index == next_index {
            self.values.push((source_text.into(), is_number));
        }
        encode_mask(index)
    }

    fn find_masks<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Span, &'a (String, bool))> {
        let text = if text.is_ascii() { "" } else { text };
        let first_digits =
            text.match_indices(INDEX_DIGITS).filter(|(offset, _)| text[..*offset].ends_with(HALF_MASK));
        first_digits.filter_map(move |(start, first)| {
            let end = start + DIGIT_COUNT * first.len();
            let digit = |it| INDEX_DIGITS.iter().position(|digit| *digit == it);
            let index =
                text.get(start..end)?.chars().rev().try_fold(0, |sum, it| Some(sum * 4 + digit(it)?))?;
            text[end..]
                .starts_with(HALF_MASK)
                .then_some((start - HALF_MASK.len()..end + HALF_MASK.len(), self.values.get(index)?))
        })
    }
}

/// Returns a mask that encodes the digest of `text`. The digest's high bit is set to prevent a collision with
/// a table index.
pub(super) fn create_digest_mask(text: &str) -> String {
    let digest = Sha256::digest(text)[..3].iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte));
    encode_mask(digest | 1 << (2 * DIGIT_COUNT - 1))
}

fn encode_mask(index: usize) -> String {
    let digits: String =
        (0..DIGIT_COUNT).map(|digit_index| INDEX_DIGITS[(index >> (2 * digit_index)) % 4]).collect();
    format!("{HALF_MASK}{digits}{HALF_MASK}")
}

/// Returns an error if `text` contains more mask characters than `original`.
pub fn reject_mask_characters(text: &str, original: &str) -> Result<()> {
    let count_mask_characters = |text: &str| text.matches("••").count() + text.matches(INDEX_DIGITS).count();
    if text.is_ascii() || count_mask_characters(text) <= count_mask_characters(original) {
        return Ok(());
    }
    Err(SecretError::MaskInInput.into())
}
