//! Caches detector results for long values, which would otherwise be rescanned on every keystroke in their
//! entry. Stores only keyed hashes and ranges, never a value.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::detection::{SecretMatch, ValueContext};

const MIN_VALUE_LENGTH: usize = 64 << 10;
/// The cache capacity: the number of `MIN_VALUE_LENGTH` values in two config files of maximum size.
const MAX_ENTRY_COUNT: usize = 256;

static CACHE: LazyLock<Mutex<HashMap<u64, Vec<SecretMatch>>>> = LazyLock::new(Mutex::default);

/// `detect` must depend only on `text` and `context`.
pub fn get_or_detect_secrets(
    text: &str,
    context: ValueContext,
    detect: impl FnOnce() -> Vec<SecretMatch>,
) -> Vec<SecretMatch> {
    if text.len() < MIN_VALUE_LENGTH {
        return detect();
    }
    let label = match context {
        ValueContext::Named(name) => Some(name),
        ValueContext::Argument { previous } => previous,
        ValueContext::Command | ValueContext::Url => None,
    };
    let lock = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let hasher = lock().hasher().clone();
    let key = hasher.hash_one((text, std::mem::discriminant(&context), label));
    if let Some(matches) = lock().get(&key) {
        return matches.clone();
    }
    let matches = detect();
    let mut cache = lock();
    if cache.len() >= MAX_ENTRY_COUNT {
        cache.clear();
    }
    cache.insert(key, matches.clone());
    matches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detects_once_per_value_and_context() {
        let text = "cached ".repeat(MIN_VALUE_LENGTH);
        let get_label = |text: &str, context, label: &str| {
            get_or_detect_secrets(text, context, || vec![SecretMatch { range: 0..1, label: label.into() }])
                .remove(0)
                .label
        };
        assert_eq!(get_label(&text, ValueContext::Named("A"), "first"), "first");
        assert_eq!(get_label(&text, ValueContext::Named("A"), "repeated"), "first");
        assert_eq!(get_label(&text, ValueContext::Named("B"), "other key"), "other key");
        assert_eq!(get_label(&text[1..], ValueContext::Named("A"), "other text"), "other text");
    }
}
