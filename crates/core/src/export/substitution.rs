//! Replaces an entry's secrets with environment variable references.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::possible_secrets::find_possible_secrets;
use crate::config::Server;
use crate::cursor::variables::{self, VariableReference};
use crate::cursor::{LauncherTarget, launcher_entry};
use crate::jsonc::{Document, Span, apply_splices};
use crate::secrets::redact::RedactedSpan;
use crate::secrets::{find_references, scan};
use crate::{Workspace, cursor, import};

/// Replaces each possible secret and each stored secret reference with an environment variable reference.
pub fn replace_secrets_with_variables(
    workspace: &Workspace,
    server: &Server,
    unwrapped: Value,
    allocator: &mut VariableAllocator,
) -> Option<Value> {
    let document = Document::parse(json!({ cursor::SERVERS: { "": unwrapped } }).to_string()).ok()?;
    let text = document.text();
    let possible_secrets = find_possible_secrets(workspace, server, document.root()?);
    let mut labels = HashMap::new();
    let mut redacted_spans = Vec::new();
    for found in possible_secrets
        .iter()
        .chain(&scan::find_plaintext(document.root()?, &workspace.user.secret_overrides))
    {
        for (span, secret_match) in found.get_source_spans(&document).into_iter().zip(&found.matches) {
            labels.insert(document.get_source(&span), secret_match.label.clone());
            redacted_spans.push(RedactedSpan { span, is_number: found.node.as_str().is_none() });
        }
    }
    // In a launcher entry, a secret override applies to the complete `Name: value` header line.
    let lines = if let Some(LauncherTarget::Url(_, lines)) = server.get_config().get_launcher_target() {
        lines
    } else {
        vec![]
    };
    let marked = lines
        .iter()
        .filter_map(|it| it.as_str())
        .filter(|it| workspace.user.secret_overrides.is_secret(it) == Some(true));
    let marked = marked.filter_map(|line| Some(launcher_entry::split_header(line)?.1));
    // Also redacts other occurrences of each secret, unless the secret is all lowercase letters: the password
    // `postgres` is also a URL scheme and a package name.
    let distinctive = (possible_secrets.iter())
        .flat_map(|found| {
            found.matches.iter().map(|secret_match| &found.as_text()[secret_match.range.clone()])
        })
        .filter(|value| !value.chars().all(|it| it.is_ascii_lowercase()));
    redacted_spans
        .extend(workspace.find_redacted_spans(&document, &marked.chain(distinctive).collect::<Vec<_>>()));
    redacted_spans.sort_by_key(|redacted| redacted.span.start);
    redacted_spans.dedup_by(|later, earlier| {
        let overlaps = later.span.start < earlier.span.end;
        if overlaps {
            earlier.span.end = earlier.span.end.max(later.span.end);
        }
        overlaps
    });
    let mut defaults = HashMap::new();
    let mut splices = Vec::new();
    scan::visit_values(document.root()?, &mut |_, node, _, context| {
        let (source_text, start) = (document.get_source(&node.span), node.span.start);
        let to_document_span = |span: Span| start + span.start..start + span.end;
        for (span, id) in find_references(source_text) {
            let stored = workspace.user.secret_index.secrets.get(&id).map(|secret| secret.key.as_str());
            splices.push((
                to_document_span(span),
                allocator
                    .allocate_reference(id.as_str(), stored.or(scan::get_label(context)).unwrap_or("TOKEN")),
            ));
        }
        for (span, variable) in variables::scan_variables(source_text) {
            if let VariableReference::Bare { name, default: Some(_) } = variable {
                defaults.insert(
                    to_document_span(span.clone()).end - 1,
                    (to_document_span(span), variables::format_reference(name)),
                );
            }
        }
    });
    for redacted in redacted_spans {
        let source_text = &text[redacted.span.clone()];
        if find_references(source_text).next().is_some_and(|(span, _)| span.len() == source_text.len()) {
            continue;
        }
        // Variable references cannot be nested, so the default of `${KEY:-secret}` is removed.
        let enclosing_variable =
            defaults.remove(&redacted.span.end).filter(|(span, _)| span.start < redacted.span.start);
        splices.push(enclosing_variable.unwrap_or_else(|| {
            let variable = allocator
                .allocate_reference(source_text, labels.get(source_text).map_or("TOKEN", String::as_str));
            (redacted.span, if redacted.is_number { format!("\"{variable}\"") } else { variable })
        }));
    }
    Some(
        Document::parse(apply_splices(text, splices)).ok()?.root()?.get(cursor::SERVERS)?.get("")?.to_value(),
    )
}

/// Allocates a unique environment variable name for each distinct secret.
pub struct VariableAllocator<'a> {
    /// The entry whose name is part of the next variable names.
    pub server: &'a str,
    names_by_secret: HashMap<String, String>,
    used_names: HashSet<String>,
}

impl<'a> VariableAllocator<'a> {
    pub fn new(used_names: impl IntoIterator<Item = String>) -> Self {
        Self { server: "", names_by_secret: HashMap::new(), used_names: used_names.into_iter().collect() }
    }

    pub fn allocate_reference(&mut self, secret: &str, label: &str) -> String {
        let name = self.names_by_secret.entry(secret.into()).or_insert_with(|| {
            let mut name = import::format_variable_name(self.server, label);
            while !self.used_names.insert(name.clone()) {
                name = format!("{name}_{}", self.used_names.len() + 1);
            }
            name
        });
        variables::format_reference(name)
    }
}
