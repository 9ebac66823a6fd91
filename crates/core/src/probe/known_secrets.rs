//! Collects the values that a probe must redact. These values are masked even in tool names, so false
//! positives must be avoided.

use std::collections::BTreeSet;
use std::path::Path;

use aho_corasick::AhoCorasick;

use crate::cursor::LaunchConfig;
use crate::detection::{self, ValueContext};
use crate::jsonc::{Node, Span};
use crate::secrets::redact;
use crate::secrets::scan::{self, MIN_SUBSTRING_MATCH_LENGTH};
use crate::secrets::{SecretId, SecretOverrides, SecretString, find_references};
use crate::text::get_subslice_range;
use crate::{Redacted, Scope, UserContext, Workspace};

/// The minimum length of a secret detected by key name. A shorter value, such as `1` or `no`, is treated as a
/// boolean flag.
const MIN_SECRET_LENGTH: usize = 4;
const NON_SECRET_VALUES: [&str; 6] = ["true", "false", "none", "null", "bearer", "basic"];

pub struct KnownSecrets<'a> {
    workspace: &'a Workspace,
    /// Secrets in Cursor's environment, which every stdio server inherits.
    inherited: Vec<&'a str>,
    /// Matches `inherited` and the global config file's secrets. A project cannot modify either source.
    user_matcher: Option<AhoCorasick>,
    /// Matches `inherited` and the secrets of both config files, regardless of the key that contains them.
    all_matcher: Option<AhoCorasick>,
}

impl<'a> KnownSecrets<'a> {
    pub fn from_workspace(workspace: &'a Workspace) -> Self {
        let variables = workspace.user.environment.variables().iter().filter(|(name, _)| *name != "PWD");
        let inherited: Vec<_> = variables
            .flat_map(|(name, value)| {
                extract_secrets(value, ValueContext::Named(name), &workspace.user.secret_overrides)
            })
            .collect();
        let build_matcher = |scopes: &[Scope]| {
            let files = workspace.files.iter().filter(|file| scopes.contains(&file.get_scope()));
            let roots = files.filter_map(|file| file.as_document()?.root());
            let plaintext =
                roots.flat_map(|root| collect_plaintext_secrets(root, &workspace.user.secret_overrides));
            let all = plaintext
                .filter(|it| it.len() >= MIN_SUBSTRING_MATCH_LENGTH)
                .chain(inherited.iter().copied());
            // The inputs are single values and messages.
            scan::build_searcher_for_input(all.collect::<BTreeSet<_>>(), 0)
        };
        let (user_matcher, all_matcher) =
            (build_matcher(&[Scope::Global]), build_matcher(&[Scope::Global, Scope::Project]));
        Self { workspace, inherited, user_matcher, all_matcher }
    }

    /// Returns the secrets in `entry` and `launch`, excluding stored secrets, which are fetched later.
    pub fn collect_launch_secrets(&self, entry: &Node, launch: &LaunchConfig) -> Vec<SecretString> {
        let UserContext { secret_overrides: overrides, secret_index, .. } = &self.workspace.user;
        let mut secrets = BTreeSet::from_iter(collect_plaintext_secrets(entry, overrides));
        for (text, context) in collect_launch_values(launch) {
            secrets.extend(extract_secrets(text, context, overrides));
            secrets.extend(
                self.all_matcher.iter().flat_map(|it| it.find_iter(text)).map(|it| &text[it.range()]),
            );
        }
        let keys: Vec<_> = match launch {
            LaunchConfig::Stdio(it) => it.env.keys().collect(),
            LaunchConfig::Remote(it) => it.headers.iter().map(|(name, _)| name).collect(),
        };
        secrets
            .extend(keys.into_iter().flat_map(|key| redact::find_tokens_in_name(key).map(|span| &key[span])));
        if let LaunchConfig::Stdio(it) = launch {
            let in_env_files = secret_index.secrets.values().filter(|secret| secret.env_file.is_some());
            secrets.extend(in_env_files.filter_map(|secret| it.env.get(&secret.key)).map(String::as_str));
            secrets.extend(&self.inherited);
        }
        secrets.into_iter().filter(|secret| !secret.is_empty()).map(SecretString::from).collect()
    }

    /// Returns the spans of `text` that are classified as secrets in `context`.
    pub fn find_secrets<'t>(
        &self,
        text: &'t str,
        context: ValueContext,
    ) -> impl Iterator<Item = Span> + use<'t> {
        extract_secrets(text, context, &self.workspace.user.secret_overrides)
            .into_iter()
            .map(|part| get_subslice_range(text, part))
    }

    /// Returns the spans of `text` that match `user_matcher` or that the user marked as secret.
    pub fn find_user_secrets(&self, text: &str) -> Vec<Span> {
        let marked =
            (self.workspace.user.secret_overrides.is_secret(text) == Some(true)).then_some(0..text.len());
        self.user_matcher
            .iter()
            .flat_map(|it| it.find_iter(text))
            .map(|it| it.range())
            .chain(marked)
            .collect()
    }

    pub fn is_secret_stored(&self, id: &SecretId) -> bool {
        self.workspace.user.secret_index.secrets.contains_key(id)
    }

    /// Returns the names of the stored secrets that `entry` references by id, which needs no binding.
    pub fn list_referenced_secrets(&self, entry: &Node) -> Vec<Redacted> {
        let (text, secrets) = (entry.to_value().to_string(), &self.workspace.user.secret_index.secrets);
        let names = find_references(&text).filter_map(|(_, id)| Some(secrets.get(&id)?.get_name()));
        BTreeSet::from_iter(names).into_iter().map(Redacted::from_message).collect()
    }

    /// Masks references, known secrets and pasted tokens in an mcpdesk message.
    pub fn redact_message(&self, message: &str) -> Redacted {
        let message = Redacted::from_spans(message, find_references(message).map(|(span, _)| span));
        let found = self.all_matcher.iter().flat_map(|it| it.find_iter(message.as_str()));
        Redacted::from_message(Redacted::from_spans(&message, found.map(|it| it.range())))
    }
}

pub fn collect_plaintext_secrets<'a>(node: &'a Node, overrides: &SecretOverrides) -> Vec<&'a str> {
    let found = scan::find_plaintext(node, overrides).into_iter();
    found
        .flat_map(|it| {
            let text = it.node.as_text().unwrap_or_default();
            it.matches.into_iter().map(move |secret_match| &text[secret_match.range])
        })
        .collect()
}

/// Returns the detector's matches, or else the whole value if `context` has a secret-like name.
fn extract_secrets<'a>(text: &'a str, context: ValueContext, overrides: &SecretOverrides) -> Vec<&'a str> {
    let matches = scan::find_secrets(text, context, overrides);
    if !matches.is_empty() {
        return matches.into_iter().map(|secret_match| &text[secret_match.range]).collect();
    }
    let value = text.strip_prefix("Bearer ").unwrap_or(text).trim();
    let is_secret = scan::get_label(context)
        .is_some_and(|it| !it.contains('=') && detection::is_secret_name(it))
        && value.len() >= MIN_SECRET_LENGTH
        && !NON_SECRET_VALUES.iter().any(|word| value.eq_ignore_ascii_case(word))
        && !value.starts_with("--")
        && find_references(value).next().is_none()
        && overrides.is_secret(text) != Some(false)
        && !is_local_file(value.as_ref());
    Vec::from_iter(is_secret.then_some(value))
}

/// File paths, as in `GOOGLE_APPLICATION_CREDENTIALS`, stay unmasked so that errors can include them.
fn is_local_file(path: &Path) -> bool {
    path.is_absolute() && !crate::filesystem::is_network_path(path) && path.exists()
}

fn collect_launch_values<'a>(launch: &'a LaunchConfig) -> Vec<(&'a str, ValueContext<'a>)> {
    let named = |(name, value): (&'a String, &'a String)| (value.as_str(), ValueContext::Named(name));
    match launch {
        LaunchConfig::Stdio(it) => {
            let previous = std::iter::once(None).chain(it.args.iter().map(|arg| Some(arg.as_str())));
            let args = it
                .args
                .iter()
                .zip(previous)
                .map(|(arg, previous)| (&**arg, ValueContext::Argument { previous }));
            [(&*it.program, ValueContext::Command)]
                .into_iter()
                .chain(args)
                .chain(it.env.iter().map(named))
                .collect()
        }
        LaunchConfig::Remote(it) => {
            let tables = it.headers.iter().map(|(name, value)| (name, value)).chain(it.auth.iter().flatten());
            [(&*it.url, ValueContext::Url)].into_iter().chain(tables.map(named)).collect()
        }
    }
}
