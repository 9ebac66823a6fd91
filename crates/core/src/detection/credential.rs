//! Classifies a literal value as a credential, based on its content and the `NameKind` of its name.

use super::heuristics::{
    self, CharClassStats, contains_random_token, has_rare_bigrams, is_hex, is_in_word_list, is_number,
    is_random_token, lowercase_into_buffer, split_words,
};
use super::names::NameKind;
use super::{placeholder, placeholder_keywords, reference};

pub(super) fn is_credential(value: &str, kind: NameKind) -> bool {
    match kind {
        NameKind::Public => false,
        // Digests and IDs are usually single-case, so a value whose name does not indicate a credential must
        // be mixed-case.
        NameKind::Neutral => {
            value.len() >= 24
                && is_standalone_token(value)
                && CharClassStats::from_text(value).has_both_cases()
        }
        NameKind::Ambiguous => {
            let stats = CharClassStats::from_text(value);
            let is_irregular = stats.transitions >= 3 && stats.transitions * 6 >= value.len()
                || contains_random_token(value)
                || is_hex(value)
                || stats.upper + stats.digits > 2 && value.rsplit(':').next().is_some_and(has_rare_bigrams);
            is_irregular && value.len() >= 8 && !value.contains(' ') && is_literal_credential(value)
        }
        NameKind::Key if is_natural_language(value) && !value.contains('=') => false,
        NameKind::Token | NameKind::Key => {
            let is_word = value.len() < 12 && is_natural_language(value);
            let is_sentence = value.contains(' ')
                && !value.contains('=')
                && CharClassStats::from_text(value).transitions < 2;
            let is_count = is_number(value) && (value.len() < 8 || value.len() < 10 && value.ends_with("00"));
            value.len() >= 6 && !is_word && !is_sentence && !is_count && is_literal_credential(value)
        }
        NameKind::Password => value.len() >= 3 && is_literal_credential(value),
    }
}

/// Returns whether `value` consists of words without digits, irregular capitalization or rare bigrams.
fn is_natural_language(value: &str) -> bool {
    CharClassStats::from_text(value).transitions == 0
        && !value.contains(char::is_numeric)
        && !has_rare_bigrams(value)
}

/// Returns whether `word` is a token based on its content alone, as required for positional arguments.
pub(super) fn is_standalone_token(word: &str) -> bool {
    word.len() >= 20 && is_random_token(word) && is_literal_credential(word)
}

fn is_literal_credential(value: &str) -> bool {
    !(heuristics::is_path(value)
        || matches!(value, "id_ed25519" | "id_rsa")
        || heuristics::is_public_digest(value)
        || reference::is_external_reference(value)
        || is_well_known_value(value)
        || placeholder::is_placeholder_credential(value))
}

/// Returns whether `value` is a common default, setting or dummy value: `postgres`, `false`, `dev-token`,
/// `not-needed`.
#[rustfmt::skip]
fn is_well_known_value(value: &str) -> bool {
    split_words(value).all(|word| {
        is_in_word_list(word, &["123", "1234", "12345", "0", "1", "4"])
            || placeholder_keywords::is_credential_noun(word)
            || matches!(
                lowercase_into_buffer(word, &mut [0; 24]),
                b"true" | b"false" | b"yes" | b"no" | b"on" | b"off" | b"null" | b"none" | b"nil" | b"undefined"
                    | b"empty" | b"not" | b"needed" | b"required" | b"optional" | b"set" | b"unset" | b"used"
                    | b"unused" | b"missing" | b"invalid" | b"disabled" | b"enabled" | b"auto" | b"default"
                    | b"string" | b"dev" | b"development" | b"local" | b"test" | b"testing" | b"demo" | b"dummy"
                    | b"fake" | b"mock" | b"any" | b"anything" | b"only" | b"for" | b"sk" | b"mcp" | b"root"
                    | b"admin" | b"guest" | b"user" | b"postgres" | b"mysql" | b"redis" | b"neo" | b"j"
                    | b"minioadmin" | b"ollama" | b"lm" | b"studio" | b"include" | b"same" | b"origin" | b"x"
                    | b"oauth" | b"basic" | b"bearer" | b"given"
            )
    }) && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-.[]".contains(&byte))
}
