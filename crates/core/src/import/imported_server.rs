//! An imported server, and the template that renders its entry from the values entered for its inputs.

use std::fmt::Display;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::infer_name;
use super::input::{ImportInput, contains_variable_reference};
use super::quote::quote_name;
use crate::cursor::variables;
use crate::jsonc::Document;
use crate::secrets::{ExposeSecret, SecretOverrides, SecretString, scan};
use crate::text::truncate_chars;
use crate::url_encoding::encode_url_value;
use crate::{Redacted, Result};

#[derive(Clone)]
pub struct ImportedServer {
    pub name: String,
    /// A valid Cursor entry. Each input without an entered value is rendered as its `replaces` value.
    pub entry: Value,
    pub enabled: bool,
    /// Describes converted and unsupported fields. Notes never contain a field value.
    pub notes: Vec<Redacted>,
    pub inputs: Vec<ImportInput>,
    /// The project directory in which the source client starts the server. `None` for a user-level server and
    /// for pasted text.
    pub(super) project_directory: Option<PathBuf>,
    /// The estimated number of bytes that conversion added to the source entry.
    pub(super) expansion_size: usize,
    /// The entry with a marker for each input. A nested array in `args` is included or omitted as a unit.
    template: Value,
    /// The literal values entered for secret inputs.
    secret_answers: Vec<SecretString>,
}

/// Delimits an input's index in the template. NUL is invalid in arguments, variables and headers.
pub(super) const MARKER_DELIMITER: char = '\0';
/// The index suffix of a dependency marker. That marker renders no text; the argument that contains it is
/// omitted if the input has no value.
const DEPENDENCY_FLAG: char = '?';
/// The index suffix of the marker after a boolean option's name. See `render_boolean_option`.
const BOOLEAN_OPTION_FLAG: char = '!';
/// Bounds the linear search for a duplicate input. Inputs beyond this count receive no value.
const MAX_INPUT_COUNT: usize = 1000;
const MAX_NOTE_COUNT: usize = 100;
/// Bounds `expansion_size`, which grows with each substitution of a default or a directory.
pub(super) const EXPANSION_LIMIT: usize = 2 << 20;
/// The skip reason for a server that exceeds `EXPANSION_LIMIT`.
pub(super) const OVERSIZED_REASON: &str =
    "its inputs, defaults and arguments expand beyond the limit of 2 MiB";

impl ImportedServer {
    /// Renders `entry` from the template. `answers[i]` is the value entered for `inputs[i]`; an empty or
    /// missing element leaves that input unset. Each call overwrites any direct changes to `entry`.
    pub fn apply_answers(&mut self, answers: &[impl AsRef<str>]) {
        let answers: Vec<&str> = self
            .inputs
            .iter()
            .zip(answers)
            .map(|(input, answer)| input.unmask_answer(answer.as_ref()))
            .collect();
        self.entry = self.render_value(&self.template, &answers).unwrap_or_default();
        let is_literal = |answer: &str| !answer.is_empty() && !contains_variable_reference(answer);
        let secrets =
            self.inputs.iter().zip(answers).filter(|(input, answer)| input.secret && is_literal(answer));
        self.secret_answers = secrets.map(|(_, answer)| answer.into()).collect();
    }

    /// Returns the validation error for the first invalid element of `answers`.
    pub fn validate_answers(&self, answers: &[impl AsRef<str>]) -> Result<()> {
        self.inputs.iter().zip(answers).try_for_each(|(input, answer)| input.validate_answer(answer.as_ref()))
    }

    pub fn has_secret_answers(&self) -> bool {
        !self.secret_answers.is_empty()
    }

    /// Returns the strings in `entry` that contain a value entered for a secret input but are not detected as
    /// secrets under `overrides`.
    pub fn find_undetected_secrets(&self, overrides: &SecretOverrides) -> Vec<String> {
        let mut values = Vec::new();
        let document =
            self.has_secret_answers().then(|| Document::parse(self.entry.to_string()).ok()).flatten();
        if let Some(root) = document.as_ref().and_then(Document::root) {
            // A short secret can match by coincidence, so only strings that differ from the entry rendered
            // without input values are checked.
            let unanswered = self.render_value(&self.template, &[]).unwrap_or_default().to_string();
            scan::visit_values(root, &mut |_, _, text, context| {
                let matches = scan::find_secrets(text, context, overrides);
                let is_undetected = |secret: &str| {
                    let overlaps =
                        |detected: &str| contains_secret(detected, secret) || secret.contains(detected);
                    contains_secret(text, secret)
                        && !matches.iter().any(|secret_match| overlaps(&text[secret_match.range.clone()]))
                };
                if self.secret_answers.iter().map(ExposeSecret::expose_secret).any(is_undetected)
                    && !unanswered.contains(&Value::from(text).to_string())
                {
                    values.push(text.to_owned());
                }
            });
        }
        values
    }

    pub(super) fn new(name: impl Into<String>) -> Self {
        let (entry, template) = (Value::Null, Value::Null);
        Self {
            name: name.into(),
            entry,
            enabled: true,
            notes: Vec::new(),
            inputs: Vec::new(),
            project_directory: None,
            expansion_size: 0,
            template,
            secret_answers: Vec::new(),
        }
    }

    pub(super) fn with_template(mut self, template: Value) -> Self {
        self.template = template;
        self.apply_answers(&[""]);
        self
    }

    pub(super) fn add_note(&mut self, note: impl Display) {
        let note = Redacted::from_message(note);
        if self.notes.len() < MAX_NOTE_COUNT && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Adds `size` to `expansion_size`, and returns whether the sum is within `EXPANSION_LIMIT`.
    pub(super) fn try_reserve_bytes(&mut self, size: usize) -> bool {
        self.expansion_size = self.expansion_size.saturating_add(size);
        !self.is_oversized()
    }

    /// An oversized server's entry is incomplete, and must be rejected.
    pub(super) fn is_oversized(&self) -> bool {
        self.expansion_size > EXPANSION_LIMIT
    }

    /// Adds `input` unless it is a duplicate, and returns its template marker.
    pub(super) fn add_input(&mut self, input: ImportInput) -> String {
        let choices_size: usize = input.choices.iter().map(|choice| choice.len() + size_of::<String>()).sum();
        let replacement_size = input.replaces.as_ref().map_or(0, String::len);
        if !self.try_reserve_bytes(
            input.label.len() + input.description.len() + choices_size + 2 * replacement_size,
        ) {
            return String::new();
        }
        let index = match self.inputs.iter().position(|other| *other == input) {
            Some(index) => index,
            None if self.inputs.len() < MAX_INPUT_COUNT => {
                self.try_reserve_bytes(size_of::<ImportInput>());
                self.inputs.push(input);
                self.inputs.len() - 1
            }
            None => {
                self.add_note(format!("Only the first {MAX_INPUT_COUNT} fields can be filled in here."));
                match input.replaces {
                    Some(replacement) => return replacement,
                    // No input has this index, so the enclosing argument, variable or header is omitted.
                    None => MAX_INPUT_COUNT,
                }
            }
        };
        format!("{MARKER_DELIMITER}{index}{MARKER_DELIMITER}")
    }

    /// Adds an input that the source declares, and returns its marker. Without an entered value, the input
    /// renders as its default, or as a variable reference if it is required and has no default.
    pub(super) fn add_declared_input(&mut self, mut input: ImportInput) -> String {
        input.description = truncate_chars(&input.description, 500).to_owned();
        input.replaces = input
            .default
            .clone()
            .filter(|default| !default.is_empty() && !default.contains(MARKER_DELIMITER));
        if input.replaces.is_none() && input.required {
            let variable = infer_name::format_variable_name(&self.name, &input.label);
            self.add_note(format!(
                "Unless it is filled in, {} is read from {variable}.",
                quote_name(&input.label)
            ));
            input.replaces = Some(variables::format_reference(&variable));
        }
        input.default = input.default.filter(|default| !input.secret && !default.is_empty());
        self.add_input(input)
    }

    fn render_value(&self, template: &Value, answers: &[&str]) -> Option<Value> {
        Some(match template {
            Value::String(text) => self.render_text(text, answers)?.into(),
            Value::Array(items) => {
                let groups = items.iter().filter_map(|item| match item {
                    Value::Array(group) => {
                        group.iter().map(|item| self.render_value(item, answers)).collect()
                    }
                    single => self.render_value(single, answers).map(|item| vec![item]),
                });
                groups.flatten().collect()
            }
            Value::Object(fields) => {
                let rendered: serde_json::Map<_, _> = (fields.iter())
                    .filter_map(|(key, value)| Some((key.clone(), self.render_value(value, answers)?)))
                    .collect();
                (fields.is_empty() || !rendered.is_empty()).then_some(rendered)?.into()
            }
            other => other.clone(),
        })
    }

    fn render_text(&self, template: &str, answers: &[&str]) -> Option<String> {
        let mut text = String::new();
        let mut parts = template.split(MARKER_DELIMITER);
        while let Some(literal) = parts.next() {
            text += literal;
            let Some(marker) = parts.next() else { break };
            let index: usize =
                marker.trim_end_matches([DEPENDENCY_FLAG, BOOLEAN_OPTION_FLAG]).parse().ok()?;
            let input = self.inputs.get(index)?;
            let answer = answers.get(index).copied().filter(|answer| !answer.is_empty());
            let value = answer.or(input.replaces.as_deref())?;
            if marker.ends_with(DEPENDENCY_FLAG) {
                continue;
            }
            if marker.ends_with(BOOLEAN_OPTION_FLAG) {
                text += &render_boolean_option(input, value)?;
            } else if answer.is_some() && answer != input.default.as_deref() {
                // In `suffix`, the index of each later marker substitutes for that input's value.
                let suffix = parts.clone().take(16).collect::<String>();
                let encoded = encode_url_value(&text, value, &suffix);
                text += &encoded;
            } else {
                text += value;
            }
        }
        Some(text)
    }
}

/// Returns markers that render no text, but omit their argument whenever `template` is omitted.
pub(super) fn format_dependency_markers(template: &str) -> String {
    template
        .split(MARKER_DELIMITER)
        .skip(1)
        .step_by(2)
        .map(|index| format!("{MARKER_DELIMITER}{index}{DEPENDENCY_FLAG}{MARKER_DELIMITER}"))
        .collect()
}

/// Returns the template for the boolean `option`. `marker` is the result of [`ImportedServer::add_input`].
pub(super) fn format_boolean_option(option: &str, marker: &str) -> String {
    match marker.strip_suffix(MARKER_DELIMITER) {
        Some(start) => format!("{option}{start}{BOOLEAN_OPTION_FLAG}{MARKER_DELIMITER}"),
        None => format!("{option}={marker}"),
    }
}

/// Returns the suffix of a boolean option for `value`, or `None` to omit the option.
///
/// Most parsers treat a separate `false` as a positional argument, and enable the option.
fn render_boolean_option(input: &ImportInput, value: &str) -> Option<String> {
    match value {
        "true" => Some(String::new()),
        "false" if input.default.as_deref() != Some("true") => None,
        _ => Some(format!("={value}")),
    }
}

fn contains_secret(text: &str, secret: &str) -> bool {
    text.contains(secret) || percent_decode_str(text).decode_utf8_lossy().contains(secret)
}
