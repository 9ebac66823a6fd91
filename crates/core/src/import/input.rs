use serde::Serialize;
use ts_rs::TS;

use super::error::ImportError;
use super::quote::quote_name;
use crate::cursor::variables::{self, VariableReference};
use crate::{Redacted, Result};

const MAX_LISTED_CHOICES: usize = 50;

/// A value that the user must provide: a README placeholder, a VS Code input or a registry input.
#[derive(Clone, Default, PartialEq)]
pub struct ImportInput {
    pub label: String,
    pub description: String,
    pub secret: bool,
    pub required: bool,
    /// Always `None` if `secret` is true.
    pub default: Option<String>,
    /// The allowed values. Empty if any value is allowed.
    pub choices: Vec<String>,
    /// Whether the entered value must be a number.
    pub numeric: bool,
    /// The fallback if no value is entered: the placeholder, the default or `${env:NAME}`. If `None`, the
    /// enclosing argument, variable or header is omitted.
    pub replaces: Option<String>,
}

/// An [`ImportInput`] for display. `default` and `choices` are accepted as input values even when masked.
#[derive(Debug, Clone, Serialize, TS)]
#[ts(export, rename = "ImportInput")]
pub struct ImportInputView {
    pub label: Redacted,
    pub description: Redacted,
    pub secret: bool,
    pub required: bool,
    pub default: Option<Redacted>,
    pub choices: Vec<Redacted>,
    pub numeric: bool,
}

impl ImportInput {
    pub fn to_view(&self) -> ImportInputView {
        ImportInputView {
            label: Redacted::from_name(&self.label),
            description: Redacted::from_message(&self.description),
            secret: self.secret,
            required: self.required,
            default: self.default.as_deref().map(Redacted::from_id),
            choices: self.choices.iter().map(|choice| Redacted::from_id(choice)).collect(),
            numeric: self.numeric,
        }
    }

    /// Checks `answer` against `choices` and `numeric`. An empty string, the default and a variable reference
    /// are always valid. The error never contains `answer`.
    pub fn validate_answer(&self, answer: &str) -> Result<()> {
        let answer = self.unmask_answer(answer);
        if answer.is_empty() || self.default.as_deref() == Some(answer) || contains_variable_reference(answer)
        {
            return Ok(());
        }
        let quoted_label = quote_name(&self.label);
        if !self.choices.is_empty() && !self.choices.iter().any(|choice| choice == answer) {
            let quoted_choices =
                self.choices.iter().take(MAX_LISTED_CHOICES).map(|it| quote_name(it)).collect();
            return Err(ImportError::AnswerNotInChoices { quoted_label, quoted_choices }.into());
        }
        if self.numeric && !answer.parse::<f64>().is_ok_and(f64::is_finite) {
            return Err(ImportError::AnswerNotNumeric { quoted_label }.into());
        }
        Ok(())
    }

    /// Returns the default or the choice that [`Self::to_view`] displays as `answer`, or else `answer`.
    pub(super) fn unmask_answer<'a>(&'a self, answer: &'a str) -> &'a str {
        if answer.is_ascii() {
            return answer;
        }
        let mut values = self.default.iter().chain(&self.choices);
        values.find(|value| Redacted::from_id(value) == answer).map_or(answer, String::as_str)
    }
}

/// Returns whether `answer` contains a documented variable reference. `a${b}c` does not, and may be a password.
pub(super) fn contains_variable_reference(answer: &str) -> bool {
    variables::scan_variables(answer)
        .any(|(_, variable)| matches!(variable, VariableReference::Env(_) | VariableReference::BuiltIn(_)))
}
