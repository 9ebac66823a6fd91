//! Finds the values that an export must not contain. Prefers false positives to false negatives.

use std::collections::{HashMap, HashSet};

use crate::Workspace;
use crate::command_line::shell;
use crate::config::Server;
use crate::detection::{self, SecretMatch, ValueContext};
use crate::jsonc::Node;
use crate::secrets::find_references;
use crate::secrets::scan::{self, PlaintextValue};

/// Returns the values under `root` that are in a credential position, marked as secret, or have the key of a
/// stored secret.
pub fn find_possible_secrets<'a>(
    workspace: &Workspace,
    server: &Server,
    root: &'a Node,
) -> Vec<PlaintextValue<'a>> {
    let stored =
        workspace.user.secret_index.secrets.values().filter(|secret| secret.server == server.get_name());
    let stored_keys: HashSet<_> = stored.map(|secret| secret.key.as_str()).collect();
    // A shell or the server expands a `$NAME` reference to a variable in the entry's `env`.
    let is_own_variable = |text: &str| {
        let name = text.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
        name.is_some_and(|name| server.get_config().get_env_value(name).is_some())
    };
    let mut short_option_matches = find_short_option_matches(root);
    let mut found = Vec::new();
    scan::visit_values(root, &mut |path, node, text, context| {
        let (secret_override, label) =
            (workspace.user.secret_overrides.is_secret(text), scan::get_label(context));
        let mut matches = detection::find_possible_secrets(text, context);
        matches.extend(short_option_matches.remove(&node.span.start).into_iter().flatten());
        detection::sort_and_merge_matches(&mut matches);
        matches.retain(|secret_match| {
            !(matches!(context, ValueContext::Argument { .. })
                && is_own_variable(&text[secret_match.range.clone()]))
        });
        let was_stored = matches.is_empty()
            && label.is_some_and(|label| stored_keys.contains(label))
            && !text.contains("${")
            && find_references(text).next().is_none();
        if secret_override == Some(true) || was_stored {
            matches = vec![SecretMatch { range: 0..text.len(), label: label.unwrap_or("TOKEN").into() }];
        }
        if !matches.is_empty() && !text.is_empty() && secret_override != Some(false) {
            found.push(PlaintextValue { pointer: path.to_pointer(), node, matches, shadowed: path.shadowed });
        }
    });
    found
}

/// Returns the `-p` passwords in the entry's command line and scripts, keyed by the offset of the enclosing string.
fn find_short_option_matches(root: &Node) -> HashMap<usize, Vec<SecretMatch>> {
    let (mut offsets, mut words) = (Vec::new(), Vec::new());
    scan::visit_values(root, &mut |_, node, text, context| {
        if matches!(context, ValueContext::Command | ValueContext::Argument { .. }) {
            offsets.push(node.span.start);
            words.push(text);
        }
    });
    let mut matches = HashMap::<_, Vec<_>>::new();
    let mut add_matches = |index: usize, start: usize, password: &str| {
        let found = detection::find_possible_secrets(password, ValueContext::Named("PASSWORD")).into_iter();
        let shifted = found.map(|secret_match| SecretMatch {
            range: start + secret_match.range.start..start + secret_match.range.end,
            ..secret_match
        });
        matches.entry(offsets[index]).or_default().extend(shifted);
    };
    for (index, password) in detection::find_short_option_passwords(&words) {
        add_matches(index, words[index].len() - password.len(), password);
    }
    for (index, script) in words.iter().enumerate() {
        let Some(mut offset) = script.find(" -p") else { continue };
        let script_words = shell::split_words(script);
        let script_words: Vec<_> = script_words.iter().map(String::as_str).collect();
        for (_, password) in detection::find_short_option_passwords(&script_words) {
            let rest = script[offset..].split_once(" -p").map_or("", |(_, rest)| rest);
            let Some(start) = rest.find(password).map(|it| script.len() - rest.len() + it) else { break };
            add_matches(index, start, password);
            offset = start + password.len();
        }
    }
    matches
}
