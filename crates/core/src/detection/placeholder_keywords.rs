//! Keywords that identify placeholders, in several languages.

use super::heuristics::{contains_random_token, lowercase_into_buffer, split_words};

/// Returns whether `phrase` is a placeholder such as `YOUR_KEY`, `replace me` or `token aqui`.
pub(super) fn is_placeholder_phrase(phrase: &str) -> bool {
    let (mut has_noun, mut needs_noun, mut is_placeholder) = (false, false, false);
    let (mut last, mut count) = (None, 0);
    for word in split_words(phrase) {
        let mut buffer = [0; 24];
        let lower = lowercase_into_buffer(word, &mut buffer);
        let is_uppercase = !word.contains(char::is_lowercase);
        let after_verb = last == Some(KeywordKind::Verb);
        last = classify_keyword(lower);
        match last {
            Some(KeywordKind::Standalone) => is_placeholder = true,
            Some(KeywordKind::Possessive) => {
                needs_noun = true;
                is_placeholder |= lower == b"your" && (count == 0 || after_verb);
                is_placeholder |= lower == b"placeholder" && (is_uppercase || word == phrase);
            }
            Some(KeywordKind::Verb) => needs_noun |= count == 0 && is_uppercase && lower != b"change",
            Some(KeywordKind::Locative | KeywordKind::Path) | None => {
                has_noun |= is_placeholder_noun(lower);
                is_placeholder |=
                    after_verb && count <= 3 && matches!(lower, b"me" | b"this" | b"with" | b"in");
            }
        }
        count += 1;
    }
    let ends_in_here = last == Some(KeywordKind::Locative);
    (is_placeholder || has_noun && needs_noun || ends_in_here && (has_noun || count > 2))
        && !contains_random_token(phrase)
}

/// Returns whether `text` contains a placeholder keyword. Used as a prefilter, because most values contain
/// none.
pub(super) fn has_placeholder_keyword(text: &str) -> bool {
    split_words(text).any(|word| classify_keyword(lowercase_into_buffer(word, &mut [0; 24])).is_some())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum KeywordKind {
    /// Identifies a placeholder regardless of adjacent words.
    Standalone,
    /// Identifies a placeholder when combined with a noun.
    Possessive,
    Verb,
    Locative,
    /// Part of a sample path.
    Path,
}

#[rustfmt::skip]
fn classify_keyword(word: &[u8]) -> Option<KeywordKind> {
    Some(match word {
        b"changeme" | b"replaceme" | b"changethis" | b"fillme" | b"fillmein" | b"redacted" => KeywordKind::Standalone,
        b"your" | b"placeholder" | b"tu" | b"tua" | b"tuo" | b"sua" | b"seu" | b"votre" | b"vos" | b"dein"
        | b"deine" | b"ihr" | b"ihre" | b"jouw" | b"twoj" | b"anda" | b"coloque" => KeywordKind::Possessive,
        b"replace" | b"change" | b"fill" | b"insert" | b"paste" => KeywordKind::Verb,
        b"here" | b"aqui" | b"aqu\xc3\xad" | b"ici" | b"hier" | b"qui" | b"tutaj" | b"buraya" => KeywordKind::Locative,
        b"path" | b"ruta" | b"chemin" | b"caminho" | b"pfad" | b"username" => KeywordKind::Path,
        b"yourself" | b"yourkit" | b"yourls" => return None,
        [b'y', b'o', b'u', b'r', _, _, ..] | [.., b'x', b'x', b'x', b'x', b'x'] | b"xxx" | b"xxxx" => KeywordKind::Standalone,
        _ => return None,
    })
}

/// Returns whether `word` is a noun that is common in placeholders.
#[rustfmt::skip]
fn is_placeholder_noun(word: &[u8]) -> bool {
    is_credential_word(word) || matches!(
        word,
        b"id" | b"url" | b"uri" | b"host" | b"domain" | b"path" | b"dir" | b"directory" | b"folder" | b"name"
            | b"user" | b"username" | b"email" | b"org" | b"company" | b"project" | b"repo" | b"account"
            | b"workspace" | b"instance" | b"site" | b"team" | b"database" | b"db" | b"value" | b"app" | b"server"
            | b"usuario" | b"ruta" | b"dominio" | b"proyecto" | b"projeto" | b"projet" | b"caminho" | b"chemin"
    )
}

pub(super) fn is_credential_noun(word: &str) -> bool {
    is_credential_word(lowercase_into_buffer(word, &mut [0; 24]))
}

#[rustfmt::skip]
fn is_credential_word(word: &[u8]) -> bool {
    matches!(
        word,
        b"key" | b"api" | b"apikey" | b"token" | b"secret" | b"password" | b"passwd" | b"pass" | b"pwd" | b"pat"
            | b"credentials" | b"clave" | b"chave" | b"senha" | b"cle" | b"cl\xc3\xa9" | b"jeton" | b"chiave"
            | b"passwort" | b"schluessel" | b"schl\xc3\xbcssel" | b"contrase\xc3\xb1a" | b"klucz" | b"sleutel"
    )
}
