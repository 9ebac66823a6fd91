//! Redacted identifiers for the UI. A token in a server name or key is replaced by a mask that encodes its
//! digest, so distinct names stay distinct. Names without a token are unchanged.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::{mask_table, redact};
use crate::jsonc::Pointer;

pub fn to_redacted_name(name: &str) -> Cow<'_, str> {
    match redact::redact_name(name) {
        Cow::Owned(masked) => masked.replace(redact::BULLETS, &mask_table::create_digest_mask(name)).into(),
        unchanged => unchanged,
    }
}

pub fn to_redacted_pointer(pointer: &Pointer) -> Pointer {
    pointer.map_segments(to_redacted_name)
}

pub fn serialize_name<S: Serializer>(original: &str, serializer: S) -> Result<S::Ok, S::Error> {
    to_redacted_name(original).serialize(serializer)
}

pub fn serialize_pointer<S: Serializer>(original: &Pointer, serializer: S) -> Result<S::Ok, S::Error> {
    to_redacted_pointer(original).serialize(serializer)
}
