//! The form's package and version fields, which edit a part of the command or of one argument.

use mcpdesk_core::Redacted;
use mcpdesk_core::cursor::ServerConfig;
use mcpdesk_core::jsonc::{Document, Edit, ParseError};
use mcpdesk_core::ops::versions::{Ecosystem, PackageSource, iter_server_packages};
use mcpdesk_core::secrets::Masked;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::model::Draft;

#[derive(Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct PackageField {
    /// The position among the entry's packages.
    pub index: usize,
    pub ecosystem: Ecosystem,
    /// Includes any alias or extras. The whole spec unless `is_from_registry`.
    pub package: Redacted,
    pub version: Redacted,
    pub is_from_registry: bool,
    pub can_pin: bool,
}

#[derive(Clone, Deserialize, TS)]
#[ts(export)]
pub struct PackageInput {
    index: usize,
    package: String,
    version: String,
}

pub(super) fn list_package_fields(entry: Masked<&Result<Document, ParseError>>) -> Vec<PackageField> {
    Redacted::from_masked_fields(entry, |entry, to_redacted| {
        let Some(root) = entry.as_ref().ok().and_then(Document::root) else { return Vec::new() };
        let fields = iter_server_packages(&ServerConfig::new(root)).map(|(index, reference)| {
            let is_from_registry = reference.spec.source == PackageSource::Registry;
            PackageField {
                index,
                ecosystem: reference.spec.ecosystem,
                package: to_redacted(reference.get_package_text().into()),
                version: to_redacted(if is_from_registry { reference.spec.version } else { "" }.into()),
                is_from_registry,
                can_pin: reference.spec.can_pin(),
            }
        });
        fields.collect()
    })
}

impl Draft {
    pub(super) fn set_package(&mut self, input: Masked<PackageInput>) {
        let edited = self.text.as_ref().zip(input).map(|(text, input)| replace_package(text, &input));
        if let Some(text) = edited.transpose() {
            self.set_text(text);
        }
    }
}

/// Returns `None` if the entry has no package at `input.index`, before or after the edit.
fn replace_package(entry_text: &str, input: &PackageInput) -> Option<String> {
    let document = Document::parse(entry_text).ok()?;
    let config = ServerConfig::new(document.root()?);
    let (_, reference) = iter_server_packages(&config).find(|(index, _)| *index == input.index)?;
    let spec = reference.format_spec(&input.package, &input.version);
    let mut value = reference.node.as_str()?.to_owned();
    value.replace_range(reference.span.clone(), &spec);
    let edited = document.apply_edits(vec![Edit::Set(reference.find_pointer(&config), value.into())]).ok()?;
    // Otherwise the next keystroke would overwrite another word.
    let is_same_word = iter_server_packages(&ServerConfig::new(edited.root()?)).any(|(index, it)| {
        index == input.index && it.node.as_str().is_some_and(|text| text[it.span.clone()] == spec)
    });
    is_same_word.then(|| edited.into_text())
}
