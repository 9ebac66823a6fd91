//! A wrapper type that guarantees that editor data derives from `MaskTable` output or from GUI input.

use std::ops::Deref;

use serde::Deserialize;

use crate::jsonc::{Excerpt, Span};

/// Data that may be sent to the editor: each secret in it is masked, or the user typed or revealed it.
///
/// Only `MaskTable` and the deserialization of a request create a non-default value. Transformations are `fn`
/// pointers, so they cannot capture unmasked text.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Masked<T>(pub(super) T);

pub type MaskedText = Masked<String>;

impl<T> Masked<T> {
    pub fn as_ref(&self) -> Masked<&T> {
        Masked(&self.0)
    }

    pub fn map<Output>(self, transform: fn(T) -> Output) -> Masked<Output> {
        Masked(transform(self.0))
    }

    pub fn zip<Other>(self, other: Masked<Other>) -> Masked<(T, Other)> {
        Masked((self.0, other.0))
    }

    /// Replaces each string that `select` returns with the result of `update`.
    pub fn update_texts(
        &mut self,
        select: fn(&mut T) -> Vec<&mut String>,
        mut update: impl FnMut(MaskedText) -> MaskedText,
    ) {
        for text in select(&mut self.0) {
            *text = update(Masked(std::mem::take(text))).0;
        }
    }
}

impl MaskedText {
    /// Returns the excerpt at `span`, or of the whole text if `span` is `None`.
    pub fn get_excerpt(&self, span: Option<Span>) -> Masked<Excerpt<'_>> {
        Masked(span.map_or_else(|| Excerpt::from_text(self), |span| Excerpt::from_span(self, span)))
    }
}

impl<First, Second> Masked<(First, Second)> {
    pub fn unzip(self) -> (Masked<First>, Masked<Second>) {
        (Masked(self.0.0), Masked(self.0.1))
    }
}

impl<T> Masked<Option<T>> {
    pub fn transpose(self) -> Option<Masked<T>> {
        self.0.map(Masked)
    }
}

impl<T, Failure> Masked<Result<T, Failure>> {
    pub fn transpose(self) -> Result<Masked<T>, Failure> {
        self.0.map(Masked)
    }
}

impl<T> Masked<Vec<T>> {
    pub fn into_items(self) -> Vec<Masked<T>> {
        self.0.into_iter().map(Masked).collect()
    }
}

impl<T> Deref for Masked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
