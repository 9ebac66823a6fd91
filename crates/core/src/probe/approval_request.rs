//! Builds the approval request displayed before a project-controlled entry is probed.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use aho_corasick::AhoCorasick;
use serde::Serialize;
use ts_rs::TS;

use super::known_secrets::KnownSecrets;
use super::redaction_policy::{CommandLine, is_secret_variable, overlaps_url_host};
use super::resolved_launch::ResolvedLaunch;
use crate::cursor::variables::{self, VariableReference};
use crate::cursor::{LaunchConfig, LaunchResolver, RemoteLaunch, ServerConfig, ServerField, StdioLaunch};
use crate::detection::ValueContext;
use crate::jsonc::{Node, Span};
use crate::mcp::process::get_search_path;
use crate::secrets::redact;
use crate::secrets::scan::{self, MIN_SUBSTRING_MATCH_LENGTH};
use crate::secrets::{ExposeSecret, find_references};
use crate::text::merge_overlapping_ranges;
use crate::{Redacted, Scope, filesystem};

/// Describes the command or request of a probe. Secrets are masked and invisible characters are escaped.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalRequest {
    pub name: Redacted,
    /// A global entry requires approval only if it uses project files.
    pub scope: Scope,
    /// An earlier version of the entry was approved.
    pub changed: bool,
    pub remote: bool,
    /// The command line or the URL.
    pub target: Redacted,
    /// The resolved program path, if it differs from the command.
    pub program: Option<Redacted>,
    pub working_directory: Option<Redacted>,
    pub env_file: Option<Redacted>,
    /// `NAME=value` for each variable that the entry adds, or `Name: value` for each header.
    pub values: Vec<Redacted>,
    /// The names of the user's environment variables that the entry references.
    pub referenced_variables: Vec<Redacted>,
    /// The names of the stored secrets that the entry references by id.
    pub stored_secrets: Vec<Redacted>,
    /// Whether executable text from the project is masked. If so, the user must view the unmasked text before
    /// approving.
    pub masks_code: bool,
}

/// Whether to mask executable text that is detected as a secret.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CodeVisibility {
    Masked,
    Unmasked,
}

impl ApprovalRequest {
    pub(super) fn new(
        resolver: &LaunchResolver,
        name: &str,
        entry: &Node,
        resolved: &ResolvedLaunch,
        known: &KnownSecrets,
        code: CodeVisibility,
    ) -> Self {
        let reads = find_referenced_variables(resolver, entry);
        let redactor = RequestRedactor::new(resolver, resolved, known, &reads, code);
        let mut request = Self {
            name: redactor.mask_name(name),
            scope: resolver.scope,
            changed: false,
            remote: matches!(resolved.launch, LaunchConfig::Remote(_)),
            target: Redacted::default(),
            program: None,
            working_directory: None,
            env_file: None,
            values: Vec::new(),
            referenced_variables: reads.iter().map(|name| redactor.mask_user_secrets(name)).collect(),
            stored_secrets: known.list_referenced_secrets(entry),
            masks_code: false,
        };
        (request.target, request.values) = match &resolved.launch {
            LaunchConfig::Stdio(it) => {
                let path =
                    |path: &Path| redactor.mask_user_secrets(&resolver.directories.format_tilde_path(path));
                request.program =
                    resolved.program.as_deref().filter(|found| **found != *it.program).map(path);
                request.working_directory = Some(path(&it.working_directory));
                let env_file = ServerConfig::new(entry).get_text(ServerField::EnvFile);
                request.env_file = env_file.map(|raw_path| path(&resolver.resolve_env_file_path(raw_path)));
                redactor.format_command(it)
            }
            LaunchConfig::Remote(it) => redactor.format_request(it),
        };
        request
    }
}

struct RequestRedactor<'a> {
    resolver: &'a LaunchResolver<'a>,
    resolved: &'a ResolvedLaunch,
    known: &'a KnownSecrets<'a>,
    /// Matches the values of the user's variables that the entry references.
    variable_matcher: Option<AhoCorasick>,
    /// Matches the entry's secrets at every occurrence. Excludes paths and options, which a project could
    /// otherwise conceal by declaring them as secrets.
    secret_matcher: Option<AhoCorasick>,
    code: CodeVisibility,
}

impl<'a> RequestRedactor<'a> {
    fn new(
        resolver: &'a LaunchResolver,
        resolved: &'a ResolvedLaunch,
        known: &'a KnownSecrets,
        reads: &BTreeSet<&str>,
        code: CodeVisibility,
    ) -> Self {
        let read = reads.iter().filter_map(|name| resolver.get_variable(name)).filter(|it| !it.is_empty());
        let read = scan::build_searcher(read.map(String::from));
        let is_word = |it: &&str| {
            it.len() >= MIN_SUBSTRING_MATCH_LENGTH && !it.starts_with('-') && !it.contains(['/', '\\'])
        };
        Self {
            resolver,
            resolved,
            known,
            variable_matcher: read,
            secret_matcher: scan::build_searcher(
                resolved.secrets.iter().map(ExposeSecret::expose_secret).filter(is_word),
            ),
            code,
        }
    }

    /// Returns the masked command line and environment variables.
    fn format_command(&self, launch: &StdioLaunch) -> (Redacted, Vec<Redacted>) {
        let parts: Vec<_> =
            std::iter::once(&launch.program).chain(&launch.args).map(String::as_str).collect();
        let line = CommandLine::new(&parts);
        let is_file_name = |masked: &str| {
            let word = masked.split_whitespace().next().unwrap_or(masked);
            let (file, path) = (
                launch.working_directory.join(word),
                get_search_path(launch, self.resolver.environment.variables()),
            );
            !filesystem::is_network_path(&file) && file.symlink_metadata().is_ok()
                || self.resolver.locate_program(word, path).is_some()
        };
        let word = |(index, text): (usize, &&str)| {
            let previous = index.checked_sub(1).map(|it| parts[it]);
            self.mask_value(text, ValueContext::Argument { previous }, |span| {
                line.can_mask_argument(index, span)
                    && !overlaps_url_host(text, span)
                    && !is_file_name(&text[span.clone()])
            })
            .reformat(quote_word)
        };
        let variable = |(name, text): (&String, &String)| {
            let value = self.mask_value(text, ValueContext::Named(name), |span| {
                let masked = &text[span.clone()];
                let is_data = is_secret_variable(name) && !line.references_variable(name)
                    || !overlaps_url_host(text, span) && !is_file_name(masked);
                is_data && line.can_mask_variable(name, masked)
            });
            self.mask_name(name) + "=" + value
        };
        (Redacted::join(parts.iter().enumerate().map(word), " "), launch.env.iter().map(variable).collect())
    }

    /// Returns the masked URL and headers, none of which is executable.
    fn format_request(&self, launch: &RemoteLaunch) -> (Redacted, Vec<Redacted>) {
        let secrets = scan::build_searcher(self.resolved.secrets.iter().map(ExposeSecret::expose_secret));
        let show = |text: &str, may_mask: &dyn Fn(&Span) -> bool| {
            self.mask_spans(text, find_matches(&secrets, text).collect(), may_mask)
        };
        let header = |(name, value): &(String, String)| {
            let found = redact::find_tokens_in_name(name).chain(find_matches(&secrets, name));
            self.mask_spans(name, found.collect(), |_| true) + ": " + show(value, &|_| true)
        };
        let url = show(&launch.url, &|span| !overlaps_url_host(&launch.url, span));
        (url, launch.headers.iter().map(header).collect())
    }

    /// Masks only the user's secrets in `text`.
    fn mask_user_secrets(&self, text: &str) -> Redacted {
        self.mask_spans(text, Vec::new(), |_| false)
    }

    /// Masks a server name or key. A `name` that contains `=` is not masked, because such a key would set a
    /// different environment variable.
    fn mask_name(&self, name: &str) -> Redacted {
        self.mask_spans(name, redact::find_tokens_in_name(name).collect(), |_| !name.contains('='))
    }

    fn mask_value(&self, text: &str, context: ValueContext, may_mask: impl Fn(&Span) -> bool) -> Redacted {
        let found = self.known.find_secrets(text, context).chain(find_matches(&self.secret_matcher, text));
        self.mask_spans(text, found.collect(), may_mask)
    }

    /// Masks the user's secrets in `text`, and the spans in `found` that `may_mask` accepts.
    fn mask_spans(&self, text: &str, found: Vec<Span>, may_mask: impl Fn(&Span) -> bool) -> Redacted {
        let is_stored =
            |id: &_| self.resolved.required_secret_ids.contains(id) || self.known.is_secret_stored(id);
        let mut masked = self.known.find_user_secrets(text);
        masked.extend(find_references(text).filter(|(_, id)| is_stored(id)).map(|(span, _)| span));
        for span in found {
            if self.code == CodeVisibility::Masked || may_mask(&span) {
                masked.push(span);
            } else {
                let read = find_matches(&self.variable_matcher, &text[span.clone()]);
                masked.extend(read.map(|it| span.start + it.start..span.start + it.end));
            }
        }
        // The spans are shifted to their offsets in the escaped text.
        let (mut escaped, mut escaped_spans, mut offset) = (String::new(), Vec::new(), 0);
        for span in merge_overlapping_ranges(masked) {
            escaped += &escape_invisible_chars(&text[offset..span.start]);
            offset = span.end;
            let start = escaped.len();
            escaped += &text[span];
            escaped_spans.push(start..escaped.len());
        }
        Redacted::from_spans(&(escaped + &escape_invisible_chars(&text[offset..])), escaped_spans)
    }
}

fn find_matches<'a>(searcher: &'a Option<AhoCorasick>, text: &'a str) -> impl Iterator<Item = Span> + 'a {
    searcher.iter().flat_map(move |it| it.find_iter(text)).map(|it| it.range())
}

fn find_referenced_variables<'a>(resolver: &LaunchResolver, entry: &'a Node) -> BTreeSet<&'a str> {
    let mut names = BTreeSet::new();
    scan::visit_values(entry, &mut |_, _, text, _| {
        names.extend(variables::scan_variables(text).filter_map(|(_, variable)| match variable {
            VariableReference::Env(name) | VariableReference::Bare { name, .. } => {
                resolver.get_variable(name).map(|_| name)
            }
            _ => None,
        }));
    });
    names
}

/// Quotes `word` to show its boundaries. The result is for display and is not shell-safe.
fn quote_word(word: &str) -> Cow<'_, str> {
    if word.is_empty() || word.contains([' ', '\'', '"']) {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    } else {
        word.into()
    }
}

fn escape_invisible_chars(text: &str) -> String {
    let mut output = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\\' | '\'' | '"' => output.push(character),
            // A literal bullet character is escaped to distinguish it from a mask.
            '•' => output.extend(character.escape_unicode()),
            _ => output.extend(character.escape_debug()),
        }
    }
    output
}

#[cfg(test)]
mod tests;
