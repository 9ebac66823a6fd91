//! Strict detection for exported values. Credentials are identified by position, regardless of content.

use super::credential::is_credential;
use super::heuristics::{has_password_punctuation, has_url_scheme, is_in_word_list, is_number, is_path};
use super::names::{NameKind, classify_name};
use super::prefix::split_name_and_value;
use super::scanner::{ScanMode, SecretScanner, is_json};
use super::{SecretMatch, ValueContext, is_secret_name, reference};
use crate::cursor::variables::{self, VariableReference};
use crate::secret_id::find_references;

/// Returns the sorted, non-overlapping ranges of `value` that may be secret.
///
/// Unlike [`super::find_secrets_in_value`], includes placeholders, default passwords and other tools'
/// variable syntax, because a real password can resemble any of them.
pub fn find_possible_secrets(value: &str, context: ValueContext) -> Vec<SecretMatch> {
    let mut scanner = SecretScanner::new(value, ScanMode::Exact);
    scanner.is_strict = true;
    scanner.scan_value(value, context);
    // Cursor splits a command only at spaces, so `;` and `&` can be part of a password.
    if matches!(context, ValueContext::Command) && !value.contains(['"', '\'']) {
        for (previous, word) in value.split(' ').zip(value.split(' ').skip(1)) {
            scanner.scan_value(word, ValueContext::Argument { previous: Some(previous) });
        }
    }
    for (name, default) in reference::find_variable_defaults(value) {
        scanner.scan_value(default, ValueContext::Named(name));
    }
    scanner.into_matches()
}

impl SecretScanner<'_> {
    /// Records the parts of `value` outside variables and references as secrets, unless `kind` and the
    /// content indicate that `value` is not a credential.
    pub(super) fn push_possible_secret(&mut self, name: &str, value: &str, kind: NameKind) {
        let mut spans: Vec<_> = find_references(value).map(|(span, _)| span).collect();
        for (span, variable) in
            variables::scan_variables(value).filter(|(_, variable)| is_intended_variable(*variable))
        {
            if let VariableReference::Bare { default: Some(default), .. } = variable
                && is_possible_secret(default, kind)
            {
                self.push_match(name, default);
            }
            spans.push(span);
        }
        spans.sort_by_key(|span| span.start);
        let is_whole = spans.is_empty();
        // `${userHome}/.key` is a path.
        if matches!(variables::scan_variables(value).next(), Some((span, VariableReference::BuiltIn(_))) if span.start == 0)
        {
            return;
        }
        let mut offset = 0;
        for span in spans.into_iter().chain(std::iter::once(value.len()..value.len())) {
            let literal = &value[offset..span.start.max(offset)];
            let literal =
                if is_whole { literal } else { literal.trim_matches([' ', ':', ',', ';', '=', '/']) };
            if is_possible_secret(literal, kind) {
                self.push_match(name, literal);
            }
            offset = offset.max(span.end);
        }
    }

    /// Scans `value` as a unit, because `scan_tokens` would split a password at a quote, bracket or space.
    pub(super) fn scan_unsplit_value(&mut self, name: &str, value: &str) {
        let pair = split_name_and_value(value)
            .filter(|(_, assigned)| value[..value.len() - assigned.len()].ends_with('='));
        let assigned = pair.map_or(value, |(_, assigned)| assigned);
        let name = pair.map_or(name, |(key, _)| key.trim_start_matches('-'));
        // In Docker's `--user 1000:1000`, the second component is a group ID.
        let login = assigned.split_once(':').filter(|(user, rest)| {
            matches!(name, "u" | "user") && !user.contains('$') && user != rest && !is_number(rest)
        });
        if has_url_scheme(assigned) {
            self.scan_url(assigned);
        } else if let Some((_, password)) = login {
            self.scan_credential("PASSWORD", password, NameKind::Password);
        } else if !value.contains(char::is_whitespace) && !value.contains("://") && !is_json(value) {
            self.scan_word(name, assigned);
        }
        if let Some((header, rest)) = split_name_and_value(value).filter(|_| matches!(name, "H" | "header")) {
            self.scan_value(rest.trim_start(), ValueContext::Named(header));
        }
        if let Some((flag, assigned)) =
            pair.filter(|(flag, _)| flag.starts_with('-') && !value.contains(" -"))
        {
            self.scan_value(assigned, ValueContext::Named(flag));
        }
    }
}

fn is_possible_secret(value: &str, kind: NameKind) -> bool {
    match kind {
        _ if value.trim().is_empty() || is_in_word_list(value, &["true", "false"]) => false,
        NameKind::Password => true,
        NameKind::Token | NameKind::Key => !is_path(value) || has_password_punctuation(value),
        NameKind::Ambiguous => has_password_punctuation(value) || is_credential(value, kind),
        NameKind::Neutral | NameKind::Public => false,
    }
}

/// An unset `${NAME}` is passed to the server literally, so only a conventional name is treated as a
/// variable.
fn is_intended_variable(variable: VariableReference) -> bool {
    match variable {
        VariableReference::Env(name) => variables::is_valid_name(name),
        VariableReference::BuiltIn(_) => true,
        VariableReference::Bare { name, .. } => {
            reference::is_constant_name(name)
                || !name.contains(char::is_numeric)
                    && (is_secret_name(name) || classify_name(name) == NameKind::Ambiguous)
        }
        VariableReference::Other(_) => false,
    }
}
