//! Converts the imperative title of a change into the message that reports it. The history stores the
//! imperative title, which previews and undo also quote.

use std::borrow::Cow;

/// The verbs whose past tense the spelling rules of `inflect_verb` do not give.
const IRREGULAR_VERBS: &[(&str, &str)] = &[
    ("Bind", "Bound"),
    ("Cut", "Cut"),
    ("Forget", "Forgot"),
    ("Get", "Got"),
    ("Give", "Gave"),
    ("Keep", "Kept"),
    ("Leave", "Left"),
    ("Let", "Let"),
    ("Make", "Made"),
    ("Put", "Put"),
    ("Read", "Read"),
    ("Reset", "Reset"),
    ("Rewrite", "Rewrote"),
    ("Run", "Ran"),
    ("Send", "Sent"),
    ("Set", "Set"),
    ("Split", "Split"),
    ("Take", "Took"),
    ("Unbind", "Unbound"),
    ("Undo", "Undid"),
    ("Unpin", "Unpinned"),
    ("Unset", "Unset"),
    ("Unwrap", "Unwrapped"),
    ("Write", "Wrote"),
];

/// Inflects the first word of `title`. An empty title is that of a change without edits.
pub fn format_past_tense(title: &str) -> Cow<'_, str> {
    let (verb, rest) = title.split_at(title.find(' ').unwrap_or(title.len()));
    if verb.is_empty() { "Nothing to change".into() } else { (inflect_verb(verb) + rest).into() }
}

fn inflect_verb(verb: &str) -> String {
    if let Some((_, past)) = IRREGULAR_VERBS.iter().find(|(present, _)| *present == verb) {
        return (*past).into();
    }
    let is_vowel = |letter: &char| "aeiouAEIOU".contains(*letter);
    let letters: Vec<char> = verb.chars().collect();
    let vowel_count = letters.iter().filter(|it| is_vowel(it)).count();
    match letters.as_slice() {
        [.., 'e'] => format!("{verb}d"),
        [.., previous, 'y'] if !is_vowel(previous) => format!("{}ied", &verb[..verb.len() - 1]),
        // A monosyllable doubles a single final consonant.
        [.., previous, last] if vowel_count == 1 && is_vowel(previous) && !"wxy".contains(*last) => {
            format!("{verb}{last}ed")
        }
        _ => format!("{verb}ed"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflects_only_the_first_word() {
        for (title, expected) in [
            ("Move 10 secrets", "Moved 10 secrets"),
            ("Add Move", "Added Move"),
            ("Copy api to 2 projects", "Copied api to 2 projects"),
            ("Switch off api", "Switched off api"),
            ("Edit api", "Edited api"),
            ("Pin api", "Pinned api"),
            ("Fix api", "Fixed api"),
            ("Stop getting KEY from a command", "Stopped getting KEY from a command"),
            ("Undo \"Remove api\"", "Undid \"Remove api\""),
            ("", "Nothing to change"),
        ] {
            assert_eq!(format_past_tense(title), expected);
        }
    }
}
