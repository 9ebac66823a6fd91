//! A project's policy, `.cursor/mcpdesk.json`. It is data that changes findings and one default. No key holds
//! a command, a path or an address that mcpdesk acts on.

mod allowlist;
pub(super) mod commands;
mod error;
pub(super) mod hosts;
mod parse;
pub(super) mod run_targets;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use allowlist::{AllowedPackages, HostList, PatternList};
pub use error::{PolicyError, PolicyErrorKind};
pub use parse::parse_policy;

use super::finding_builder::FindingBuilder;
use super::{LintError, RuleId, Severity};
use crate::config::{ConfigFile, FileContent};
use crate::{Error, Result};

/// The rules whose findings mean that a file was not checked. A policy cannot change them.
const FIXED_RULES: [RuleId; 4] =
    [RuleId::UnreadableFile, RuleId::Utf16, RuleId::Syntax, RuleId::InvalidPolicy];

#[derive(Debug, Default)]
pub struct Policy {
    rules: HashMap<RuleId, RuleSettings>,
    pub requires_pinned_versions: bool,
    /// `None` allows every package.
    pub allowed_packages: Option<AllowedPackages>,
    /// `None` allows every host.
    pub allowed_hosts: Option<HostList>,
    pub prefers_keychain: bool,
}

#[derive(Debug, Default)]
struct RuleSettings {
    severity: Option<Severity>,
    /// The reason for ignoring the rule in the whole file, which may be empty.
    file_ignore: Option<String>,
    /// Maps a server's name to the reason for ignoring the rule in its entry.
    server_ignores: HashMap<String, String>,
}

impl Policy {
    /// Returns the policy that governs `file`. A malformed policy has no effect; `invalid-policy` reports it.
    pub(super) fn find_valid(file: &ConfigFile) -> Option<Self> {
        Self::from_file(file.get_policy_file()?).ok()
    }

    /// Returns the errors in order of offset.
    pub fn from_file(policy_file: &ConfigFile) -> Result<Self, Vec<PolicyError>> {
        let (offset, kind) = match &policy_file.content {
            FileContent::Parsed(document) => return parse_policy(document),
            FileContent::Invalid(_, cause) => (cause.offset, PolicyErrorKind::from(cause.kind.clone())),
            FileContent::Unreadable(cause) => (0, PolicyErrorKind::Unreadable(cause.clone())),
        };
        Err(vec![PolicyError { span: offset..offset, kind }])
    }

    /// Returns the reason, which may be empty, if the findings of `rule` in the entry `server` are ignored.
    pub(super) fn find_ignore_reason(&self, rule: RuleId, server: Option<&str>) -> Option<&str> {
        let settings = self.rules.get(&rule)?;
        server
            .and_then(|name| settings.server_ignores.get(name))
            .or(settings.file_ignore.as_ref())
            .map(|it| &**it)
    }

    /// Sets the severity of `finding`. A lowered finding says so, because the reader may not trust the policy.
    pub(super) fn apply_severity(&self, finding: &mut FindingBuilder) {
        let Some(severity) = self.rules.get(&finding.rule).and_then(|it| it.severity) else { return };
        if severity > finding.severity {
            let original = if finding.severity == Severity::Error { "an error" } else { "a warning" };
            finding.message += &format!(" The project's policy lowers this from {original}.");
        }
        finding.severity = severity;
    }
}

/// Whether the policy of `file` makes the keychain the default destination of its secrets. Fails if the
/// policy is malformed, because the other default exports the secret.
pub fn prefers_keychain(file: &ConfigFile) -> Result<bool> {
    let Some(policy_file) = file.get_policy_file() else { return Ok(false) };
    Policy::from_file(policy_file).map(|policy| policy.prefers_keychain).map_err(|mut errors| {
        let PolicyError { span, kind } = errors.swap_remove(0);
        let (path, line) = (policy_file.path.clone(), policy_file.get_line_number(span.start));
        Error::from(LintError::InvalidPolicy { path, line, cause: kind })
    })
}
