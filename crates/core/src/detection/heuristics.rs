//! Heuristics that classify text by its characters, independently of the field name.

/// Returns whether `text` is a single generated token rather than words, a path or a version.
pub(super) fn is_random_token(text: &str) -> bool {
    if text.len() < 16 || !text.bytes().all(is_token_byte) || is_file_name(text) {
        return false;
    }
    let unprefixed = text.split_once('_').filter(|(_, rest)| rest.len() >= 32).map_or(text, |(_, rest)| rest);
    if is_uuid(unprefixed) || is_hex(unprefixed) || is_random_uppercase(text) {
        return true;
    }
    let stats = CharClassStats::from_text(text);
    if text.contains(['/', '.', ':']) && !stats.has_both_cases() {
        return false;
    }
    let unpronounceable = stats.vowels * 10 < (stats.upper + stats.lower) * 3;
    let min_transition_percent = match stats.digits {
        _ if unpronounceable => 20,
        0 => 38,
        1 => 33,
        _ => 28,
    };
    stats.transitions >= 4
        && stats.transitions * 100 >= (stats.upper + stats.lower + stats.digits) * min_transition_percent
}

/// Returns whether a delimited substring of `text` is a random token.
pub(super) fn contains_random_token(text: &str) -> bool {
    text.len() >= 16
        && (text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random_token)
            || text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').any(is_random_token))
}

/// Returns whether the alphanumeric `text` has a high proportion of bigrams that are rare in words.
///
/// Short and single-case tokens have too few class transitions for [`CharClassStats`] to distinguish them
/// from words.
pub(super) fn has_rare_bigrams(text: &str) -> bool {
    /// For each letter, the letters that commonly follow it in English and in identifiers.
    #[rustfmt::skip]
    const FOLLOWERS: [&str; 26] = [
        "bcdfgiklmnprstuvwxyz", "abceijloprstuy", "acdehiklmnoprstuy", "abcdefilmnoprstu",
        "abcdefghiklmnopqrstuvwxy", "acdefilorstuy", "aeghilmnorsu", "aeilortuy", "abcdefgklmnoprstvxz", "aeosu",
        "aeilnsw", "acdefilnopstuvy", "abcdeilmnopstuy", "acdefghiklmnoprstuvy", "abcdefgiklmnoprstuvwx",
        "acdefhiloprstuy", "lu", "abcdefgiklmnoprstuvwy", "acdefghiklmnopqrstuwy", "abcdefhilmnoprstuvwy",
        "abcdefgilmnoprst", "aeiov", "adehinors", "aceipt", "eilmnprst", "aeio",
    ];
    let is_rare = |pair: &&[u8]| match [pair[0], pair[1]].map(|byte| byte.to_ascii_lowercase()) {
        [first @ b'a'..=b'z', next @ b'a'..=b'z'] => {
            !FOLLOWERS[usize::from(first - b'a')].as_bytes().contains(&next)
        }
        [first, next] => first.is_ascii_digit() != next.is_ascii_digit(),
    };
    text.len() >= 8
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && text.as_bytes().windows(2).filter(is_rare).count() >= (text.len() / 4).max(3)
}

/// Matches Base32 and similar encodings. Lowercase IDs are common, so a lowercase value matches only if its
/// field name indicates a secret.
pub(super) fn is_random_uppercase(text: &str) -> bool {
    !text.bytes().any(|byte| byte.is_ascii_lowercase()) && has_rare_bigrams(text)
}

/// Returns whether `text` is a name, package, path or URL without random substrings or nested values.
pub(super) fn is_trivially_non_secret(text: &str) -> bool {
    let is_plain =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'/' | b'\\' | b'@');
    let host =
        text.strip_prefix("https://").or(text.strip_prefix("http://")).filter(|rest| !rest.contains('@'));
    let is_natural_text = |stats: CharClassStats| {
        stats.transitions < 3 && (stats.upper < 12 || text.contains('_') && stats.lower == 0)
    };
    host.unwrap_or(text).bytes().all(is_plain) && is_natural_text(CharClassStats::from_text(text))
}

/// Character counts per character class.
#[derive(Default)]
pub(super) struct CharClassStats {
    pub upper: usize,
    pub lower: usize,
    pub digits: usize,
    vowels: usize,
    /// The number of letter/digit and case transitions, excluding the one in a capitalized word.
    pub transitions: usize,
}

impl CharClassStats {
    pub(super) fn from_text(text: &str) -> CharClassStats {
        let mut stats = CharClassStats::default();
        let (mut second_last, mut last) = (b' ', b' ');
        for byte in text.bytes() {
            let changed = match byte {
                b'0'..=b'9' => {
                    stats.digits += 1;
                    last.is_ascii_alphabetic()
                }
                b'A'..=b'Z' => {
                    stats.upper += 1;
                    last.is_ascii_digit() || last.is_ascii_lowercase()
                }
                b'a'..=b'z' => {
                    stats.lower += 1;
                    last.is_ascii_digit() || last.is_ascii_uppercase() && second_last.is_ascii_uppercase()
                }
                _ => false,
            };
            stats.transitions += usize::from(changed);
            stats.vowels += usize::from(matches!(byte | 0x20, b'a' | b'e' | b'i' | b'o' | b'u'));
            (second_last, last) = (last, byte);
        }
        stats
    }

    /// Returns true for Base64 and similar encodings, and false for digests, IDs and capitalized words.
    pub(super) fn has_both_cases(&self) -> bool {
        let rarer = self.upper.min(self.lower);
        rarer > 0 && rarer * 5 >= self.upper + self.lower
    }
}

pub(super) fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
        || matches!(byte, b'_' | b'-' | b'+' | b'/' | b'=' | b'.' | b'~' | b':' | b'%')
}

pub(super) fn is_uuid(text: &str) -> bool {
    text.len() == 36
        && text.bytes().enumerate().all(|(index, byte)| match index {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        })
}

pub(super) fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
        && text.bytes().any(|byte| byte.is_ascii_digit())
        && text.bytes().any(|byte| byte.is_ascii_alphabetic())
}

pub(super) fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns whether `text` is a digest with an algorithm prefix, or a blockchain address.
pub(super) fn is_public_digest(text: &str) -> bool {
    ["sha1", "sha256", "sha384", "sha512", "md5"].iter().any(|name| {
        strip_prefix_ignore_case(text, name).is_some_and(|rest| rest.starts_with([':', '-', '=']))
    }) || text.len() == 42 && text.strip_prefix("0x").is_some_and(is_hex)
}

pub(super) fn has_url_scheme(text: &str) -> bool {
    get_scheme_length(text).is_some()
}

/// Returns the length of a leading scheme such as `https://` or `jdbc:mysql://`.
pub(super) fn get_scheme_length(text: &str) -> Option<usize> {
    let start = if text.starts_with("jdbc:") { 5 } else { 0 };
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
    let end = start + text.bytes().skip(start).take(32).take_while(is_part).count();
    (end > start && text[end..].starts_with("://")).then_some(end + 3)
}

pub(super) fn is_path(text: &str) -> bool {
    let rooted = match text.as_bytes() {
        [b'~' | b'.', b'/' | b'\\', ..] | [b'.', b'.', b'/' | b'\\', ..] | [b'\\', b'\\', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        // Base64 can also start with a slash, but its first segment is rarely a word.
        [b'/', ..] => {
            text[1..].split_once('/').is_some_and(|(top, _)| is_word(top) || !is_random_token(text))
        }
        _ => false,
    };
    rooted || is_file_name(text)
}

fn is_word(text: &str) -> bool {
    let lower_case = text.strip_prefix(|first: char| first.is_ascii_uppercase()).unwrap_or(text);
    lower_case.len() >= 3 && lower_case.bytes().all(|byte| byte.is_ascii_lowercase())
}

#[rustfmt::skip]
fn is_file_name(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(_, extension)| matches!(
        extension,
        "json" | "pem" | "key" | "p8" | "p12" | "pfx" | "crt" | "pub" | "txt" | "env" | "yaml" | "yml" | "toml"
            | "ini" | "js" | "mjs" | "cjs" | "ts" | "py" | "sh" | "exe" | "jar" | "db" | "md" | "log" | "pickle"
    ))
}

/// Splits `SNAKE_CASE`, `kebab-case`, `camelCase` or a sentence into words. A digit sequence is a separate
/// word.
pub(super) fn split_words(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let is_lower = |byte: &u8| byte.is_ascii_lowercase() || !byte.is_ascii();
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = offset
            + bytes[offset..].iter().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())?;
        let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let capitals = bytes[start..].iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        offset = start + digits + capitals;
        if capitals > 1 {
            // The last capital of `APIKey` starts the next word.
            offset -= usize::from(bytes.get(offset).is_some_and(u8::is_ascii_lowercase));
        } else if digits == 0 {
            offset += bytes[offset..].iter().take_while(|byte| is_lower(byte)).count();
        }
        Some(&text[start..offset])
    })
}

/// Writes the last 24 bytes of `word` to `buffer` in lowercase, for matching without allocation.
pub(super) fn lowercase_into_buffer<'b>(word: &str, buffer: &'b mut [u8; 24]) -> &'b [u8] {
    let tail = &word.as_bytes()[word.len().saturating_sub(buffer.len())..];
    let lower = &mut buffer[..tail.len()];
    for (to, from) in lower.iter_mut().zip(tail) {
        *to = from.to_ascii_lowercase();
    }
    lower
}

pub(super) fn strip_prefix_ignore_case<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

pub(super) fn is_in_word_list(word: &str, list: &[&str]) -> bool {
    list.iter().any(|item| item.eq_ignore_ascii_case(word))
}

/// Returns whether `value` contains punctuation that does not occur in names, numbers, paths, images or URLs.
pub(super) fn has_password_punctuation(value: &str) -> bool {
    value.contains("...") || value.contains(|it: char| !it.is_alphanumeric() && !"-_.,:/\\@=+~ ".contains(it))
}
