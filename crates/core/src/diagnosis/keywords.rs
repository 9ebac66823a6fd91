//! Derives from a pattern the literals that prefilter it. Runs in `build.rs`.

use std::cmp::Reverse;

const MIN_KEYWORD_LENGTH: usize = 3;

/// Returns sets of literals, the most selective first. Every match of `pattern` contains one of each set.
pub fn extract_clauses(pattern: &str) -> Vec<Vec<&str>> {
    let (mut branches, mut clauses, mut index) = (Vec::new(), Vec::new(), 0);
    while index <= pattern.len() {
        let (literal_start, rest) = (index, &pattern[index..]);
        index += rest.find(|it| r"\.+*?()[]{}<^$|".contains(it)).unwrap_or(rest.len());
        let token = &pattern[index..index + get_token_length(&pattern[index..])];
        let mut literal = pattern[literal_start..index].chars();
        if is_optional_quantifier(token) {
            literal.next_back();
        }
        if literal.as_str().len() >= MIN_KEYWORD_LENGTH {
            clauses.push(vec![literal.as_str()]);
        }
        index += token.len().max(1);
        if token.starts_with('(') && !is_optional_quantifier(&pattern[index..]) {
            clauses.extend(extract_clauses(strip_group_flags(&token[1..token.len() - 1])));
        }
        if matches!(token, "|" | "") {
            clauses.sort_by_key(|clause| Reverse(clause.iter().map(|it| it.len()).min()));
            branches.push(std::mem::take(&mut clauses));
        }
    }
    if branches.len() == 1 {
        return branches.remove(0);
    }
    let first_clauses: Option<Vec<_>> = branches.into_iter().map(|it| it.into_iter().next()).collect();
    Vec::from_iter(first_clauses.map(|it| it.concat()))
}

/// Returns the length of the escape, group, class, placeholder or operator that `text` starts with.
fn get_token_length(text: &str) -> usize {
    if let Some(rest) = text.strip_prefix('<') {
        let after_name = rest.trim_start_matches(|it: char| it.is_ascii_lowercase());
        return after_name.strip_prefix('>').map_or(1, |after| text.len() - after.len());
    }
    let (mut depth, mut is_escaped, mut is_in_class) = (0, false, false);
    for (index, character) in text.char_indices() {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '[' | ']' => is_in_class = character == '[',
            _ if is_in_class => {}
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 && !is_escaped && !is_in_class {
            return index + character.len_utf8();
        }
    }
    text.len()
}

fn is_optional_quantifier(text: &str) -> bool {
    text.starts_with(['?', '*', '{'])
}

/// Removes a leading `?P<name>` or `?flags:`.
fn strip_group_flags(group: &str) -> &str {
    group.strip_prefix('?').and_then(|it| it.split_once(['>', ':'])).map_or(group, |(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_required_literals() {
        assert_eq!(extract_clauses(r"(a|long group) ports? [)]+ <name>next"), [[" port"], ["next"]]);
        assert_eq!(extract_clauses(r"a (?P<name>first|second\.)(optional)?"), [["first", "second"]]);
        assert!(extract_clauses(r"one|\w+").is_empty());
    }
}
