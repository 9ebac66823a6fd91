//! Converts README placeholders and stored secret references to inputs.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Map, Value};

use super::imported_server::MARKER_DELIMITER;
use super::{ImportInput, ImportedServer, fields};
use crate::cursor::ServerField;
use crate::detection::{self, ValueContext};
use crate::jsonc::apply_splices;
use crate::secrets::find_references;
use crate::text::truncate_chars;

/// Limits the placeholder searches per string, because each search rescans the remainder of the string.
const MAX_PLACEHOLDERS_PER_STRING: usize = 10;

pub fn mark_placeholders(entry: &mut Map<String, Value>, server: &mut ImportedServer) {
    let mut previous: Option<String> = None;
    let mut stored = HashMap::<String, HashMap<_, usize>>::new();
    fields::for_each_string(entry, |field, key, text| {
        let option = if field == ServerField::Args { previous.replace(text.clone()) } else { None };
        let context = match ServerField::from_key(field) {
            Some(ServerField::Command) => ValueContext::Command,
            Some(ServerField::Args) => ValueContext::Argument { previous: option.as_deref() },
            Some(ServerField::Url) => ValueContext::Url,
            _ => ValueContext::Named(if key.is_empty() { field } else { key }),
        };
        let field_name =
            Some(key).filter(|key| !key.is_empty()).or(option.as_deref().filter(|word| is_option(word)));
        let field_name = field_name.unwrap_or(if field == ServerField::Args { "argument" } else { field });
        let is_secret = detection::is_secret_name(field_name);
        if text.is_empty() && !key.is_empty() && is_secret {
            let empty_input = ImportInput {
                label: key.to_owned(),
                secret: true,
                replaces: Some(String::new()),
                ..ImportInput::default()
            };
            *text = server.add_input(empty_input);
            return;
        }
        // A stored secret reference points to another user's keychain, so each one is converted to an input.
        let replacements = find_references(text).map(|(span, id)| {
            let ids = stored.entry(field_name.to_owned()).or_default();
            let next = ids.len() + 1;
            let number = *ids.entry(id).or_insert(next);
            let label = if number == 1 { field_name.to_owned() } else { format!("{field_name} {number}") };
            (
                span,
                server.add_declared_input(ImportInput {
                    label,
                    secret: true,
                    required: true,
                    ..ImportInput::default()
                }),
            )
        });
        *text = apply_splices(text, replacements.collect());
        // Searches only the text before the first marker, so that markers are not parsed as placeholders.
        let (mut rest, tail) = text.split_at(text.find(MARKER_DELIMITER).unwrap_or(text.len()));
        let mut marked = String::new();
        for _ in 0..MAX_PLACEHOLDERS_PER_STRING {
            let Some(range) = detection::find_placeholder(rest, context)
                .map(|range| extend_placeholder_range(rest, range, is_secret))
            else {
                break;
            };
            marked += &rest[..range.start];
            marked += &server.add_input(create_input(rest, range.clone(), field_name));
            rest = &rest[range.end..];
        }
        if !marked.is_empty() {
            *text = marked + rest + tail;
        }
    });
}

fn create_input(text: &str, range: Range<usize>, field_name: &str) -> ImportInput {
    let placeholder = &text[range.clone()];
    let bracketed = placeholder
        .trim_start_matches('$')
        .strip_prefix(['<', '[', '{'])
        .and_then(|it| it.strip_suffix(['>', ']', '}']));
    // If `KEY=` precedes the placeholder in an argument or a URL query, `KEY` replaces `field_name` as the
    // label.
    let key =
        text[..range.start].strip_suffix('=').and_then(|before| before.rsplit(['?', '&', ' ', ',']).next());
    let field_name = key.filter(|key| !key.is_empty()).unwrap_or(field_name);
    let field = ServerField::from_key(field_name);
    let is_generic_name = matches!(field, Some(ServerField::Url | ServerField::Command))
        || matches!(field_name, "argument" | "-e" | "--header");
    let is_substring = text.contains("://") || text[range.end..].contains(['/', '.', '@']);
    // If `placeholder` is detected as a secret, it is omitted from the label and the description.
    let sample =
        detection::find_secrets_in_text(placeholder).is_empty().then(|| truncate_chars(placeholder, 80));
    let label = match (bracketed, sample) {
        (Some(inner), _) if is_generic_name || (is_substring && key.is_none()) => inner,
        (None, Some(sample)) if is_generic_name => sample,
        _ => field_name,
    };
    let is_password = text[..range.start].ends_with(':') && text[range.end..].starts_with('@');
    let contains_key_word =
        |word: &str| word.split(|c: char| !c.is_alphabetic()).any(|part| part.eq_ignore_ascii_case("key"));
    let is_key = contains_key_word(field_name)
        && contains_key_word(placeholder)
        && !placeholder.contains(['/', '\\'])
        && !field_name.ends_with("_ID");
    let secret =
        is_password || is_key || detection::is_secret_name(field_name) || detection::is_secret_name(label);
    let description = match (field, sample.filter(|_| !secret && label == field_name)) {
        (_, Some(sample)) => format!("In place of {sample}"),
        (Some(ServerField::Url), _) => "In the URL".to_owned(),
        (Some(ServerField::Command), _) => "In the command".to_owned(),
        _ if is_generic_name => "In an argument".to_owned(),
        _ if label == field_name => String::new(),
        _ => format!("In {}", truncate_chars(field_name, 80)),
    };
    ImportInput {
        label: truncate_chars(label, 80).to_owned(),
        description,
        secret,
        required: true,
        replaces: Some(placeholder.to_owned()),
        ..ImportInput::default()
    }
}

/// Extends `range` to the enclosing path or prefixed token, because users enter the complete value.
fn extend_placeholder_range(text: &str, range: Range<usize>, is_secret: bool) -> Range<usize> {
    let placeholder = &text[range.clone()];
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_sample_path = placeholder.contains(['/', '\\'])
        && !placeholder.starts_with(['<', '[', '{', '$'])
        && !text.contains("://");
    if !is_sample_path {
        let is_prefix =
            before.len() <= 8 && before.ends_with(['-', '_']) && !before.starts_with('-') && is_secret;
        return if is_prefix && after.is_empty() { 0..range.end } else { range };
    }
    let start = before.rfind(['=', ',', ' ', ';', '"']).map_or(0, |separator| separator + 1);
    start..range.end + after.find([':', ',', ' ', ';', '"']).unwrap_or(after.len())
}

fn is_option(word: &str) -> bool {
    (word.starts_with("--") || word == "-e") && word.len() > 1 && word != "--" && !word.contains('=')
}
