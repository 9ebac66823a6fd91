//! Converts a JSONC document to a `Policy`. `docs/policy.schema.json` describes the same format.

use super::allowlist::{self, AllowedPackages, HostList, PatternList};
use super::{FIXED_RULES, Policy, PolicyError, PolicyErrorKind};
use crate::Redacted;
use crate::jsonc::{Document, Member, Node, NodeKind, Span};
use crate::lint::suggestions::normalize_name;
use crate::lint::{RULES, RuleId, Severity};

pub(super) const ROOT_KEYS: &[&str] = &[
    "$schema",
    "rules",
    "ignore",
    "requirePinnedVersions",
    "allowedPackages",
    "allowedHosts",
    "secretDestination",
];
pub(super) const IGNORE_KEYS: &[&str] = &["rule", "servers", "reason"];
pub(super) const PACKAGE_KEYS: &[&str] = &["npm", "pypi", "images", "programs"];
pub(super) const LEVELS: &[&str] = &["error", "warning", "hint", "off"];
pub(super) const DESTINATIONS: &[&str] = &["keychain", "env"];

const MAX_ERROR_COUNT: usize = 50;
const MAX_QUOTED_LENGTH: usize = 80;
const MAX_REASON_LENGTH: usize = 200;

/// Returns the policy, or at least one error. The errors are sorted by offset.
pub fn parse_policy(document: &Document) -> Result<Policy, Vec<PolicyError>> {
    let mut parser = PolicyParser::default();
    match document.root() {
        Some(root) => parser.parse_root(root),
        None => {
            let (subject, expected, actual) = ("The policy".into(), "an object", "empty");
            parser.add_error(&(0..0), || PolicyErrorKind::WrongType { subject, expected, actual });
        }
    }
    parser.errors.sort_by_key(|error| error.span.start);
    if parser.errors.is_empty() { Ok(parser.policy) } else { Err(parser.errors) }
}

#[derive(Default)]
struct PolicyParser {
    policy: Policy,
    errors: Vec<PolicyError>,
}

impl PolicyParser {
    fn parse_root(&mut self, root: &Node) {
        for member @ Member { key, value, .. } in self.read_members(root, "The policy") {
            match key.as_str() {
                "$schema" => _ = self.read_string(value, "`$schema`"),
                "rules" => self.read_members(value, "`rules`").iter().for_each(|it| self.parse_level(it)),
                "ignore" => self.read_items(value, "`ignore`").iter().for_each(|it| self.parse_ignore(it)),
                "requirePinnedVersions" => match value.kind {
                    NodeKind::Bool(is_required) => self.policy.requires_pinned_versions = is_required,
                    _ => self.add_type_error(value, "`requirePinnedVersions`", "a boolean"),
                },
                "allowedPackages" => self.policy.allowed_packages = Some(self.parse_packages(value)),
                "allowedHosts" => {
                    let create_error = |pattern| PolicyErrorKind::InvalidHost { pattern };
                    let hosts = self.parse_patterns(member, allowlist::normalize_host_pattern, create_error);
                    self.policy.allowed_hosts = Some(HostList(hosts));
                }
                "secretDestination" if value.as_str() == Some("env-file") => {
                    self.add_error(&value.span, || PolicyErrorKind::PlaintextDestination);
                }
                "secretDestination" => {
                    let destination = self.read_choice(value, "`secretDestination`", DESTINATIONS);
                    self.policy.prefers_keychain = destination == Some("keychain");
                }
                _ => self.add_key_error(member, ROOT_KEYS),
            }
        }
    }

    fn parse_level(&mut self, member: &Member) {
        let rule = self.parse_rule_id(&member.key, &member.key_span);
        let level = self.read_choice(&member.value, "A rule's severity", LEVELS);
        let Some((rule, level)) = rule.zip(level) else { return };
        let settings = self.policy.rules.entry(rule).or_default();
        match level {
            "error" => settings.severity = Some(Severity::Error),
            "warning" => settings.severity = Some(Severity::Warning),
            "hint" => settings.severity = Some(Severity::Hint),
            _ => _ = settings.file_ignore.get_or_insert_default(),
        }
    }

    fn parse_ignore(&mut self, item: &Node) {
        let (mut rule, mut servers, mut reason) = (None, None, "");
        for member @ Member { key, value, .. } in self.read_members(item, "An item of `ignore`") {
            match key.as_str() {
                "rule" => {
                    rule =
                        self.read_string(value, "`rule`").and_then(|it| self.parse_rule_id(it, &value.span));
                }
                "servers" if value.as_array().is_some_and(<[Node]>::is_empty) => {
                    self.add_error(&value.span, || PolicyErrorKind::NoServers);
                }
                "servers" => {
                    let items = self.read_items(value, "`servers`").iter();
                    servers =
                        Some(Vec::from_iter(items.filter_map(|it| self.read_string(it, "A server's name"))));
                }
                "reason" => reason = self.read_string(value, "`reason`").unwrap_or_default(),
                _ => self.add_key_error(member, IGNORE_KEYS),
            }
        }
        if item.as_object().is_some() && item.get("rule").is_none() {
            self.add_error(&item.span, || PolicyErrorKind::MissingRule);
        }
        let Some(rule) = rule else { return };
        let reason = format_text(reason, MAX_REASON_LENGTH).into_string();
        let settings = self.policy.rules.entry(rule).or_default();
        match servers {
            Some(names) => {
                settings.server_ignores.extend(names.iter().map(|&it| (it.into(), reason.clone())))
            }
            None => settings.file_ignore = Some(reason),
        }
    }

    fn parse_packages(&mut self, node: &Node) -> AllowedPackages {
        let mut packages = AllowedPackages::default();
        for member in self.read_members(node, "`allowedPackages`") {
            let (list, normalize): (_, fn(&str) -> Option<String>) = match member.key.as_str() {
                "npm" => (&mut packages.npm, allowlist::normalize_npm_name),
                "pypi" => (&mut packages.pypi, allowlist::normalize_pypi_name),
                "images" => (&mut packages.images, allowlist::normalize_image_name),
                "programs" => (&mut packages.programs, |it| (!it.is_empty()).then(|| it.into())),
                _ => {
                    self.add_key_error(member, PACKAGE_KEYS);
                    continue;
                }
            };
            *list =
                self.parse_patterns(member, normalize, |pattern| PolicyErrorKind::InvalidPackage { pattern });
        }
        packages
    }

    fn parse_patterns(
        &mut self,
        member: &Member,
        normalize: fn(&str) -> Option<String>,
        create_error: fn(Redacted) -> PolicyErrorKind,
    ) -> PatternList {
        let item_subject = format!("An item of `{}`", member.key);
        let items = self.read_items(&member.value, &format!("`{}`", member.key));
        let parse_item = |item: &Node| {
            let pattern = self.read_string(item, &item_subject)?;
            let normalized = normalize(pattern);
            if normalized.is_none() {
                self.add_error(&item.span, || create_error(format_text(pattern, MAX_QUOTED_LENGTH)));
            }
            normalized
        };
        items.iter().filter_map(parse_item).collect()
    }

    fn parse_rule_id(&mut self, name: &str, span: &Span) -> Option<RuleId> {
        let rule = RuleId::from_name(name);
        match rule {
            Some(rule) if FIXED_RULES.contains(&rule) => {
                self.add_error(span, || PolicyErrorKind::FixedRule { rule })
            }
            Some(_) => {}
            None => self.add_error(span, || PolicyErrorKind::UnknownRule {
                name: format_text(name, MAX_QUOTED_LENGTH),
                suggestion: find_suggestion(name, RULES.iter().map(|rule| rule.id.as_str())),
            }),
        }
        rule
    }

    fn read_members<'n>(&mut self, node: &'n Node, subject: &str) -> &'n [Member] {
        let Some(object) = node.as_object() else {
            self.add_type_error(node, subject, "an object");
            return &[];
        };
        // A reviewer reads the first of two equal keys, and most parsers the last.
        for Member { key, key_span, .. } in object.iter_shadowed_members() {
            self.add_error(key_span, || PolicyErrorKind::DuplicateKey {
                key: format_text(key, MAX_QUOTED_LENGTH),
            });
        }
        object.all_members()
    }

    fn read_items<'n>(&mut self, node: &'n Node, subject: &str) -> &'n [Node] {
        if node.as_array().is_none() {
            self.add_type_error(node, subject, "an array");
        }
        node.items()
    }

    fn read_string<'n>(&mut self, node: &'n Node, subject: &str) -> Option<&'n str> {
        if node.as_str().is_none() {
            self.add_type_error(node, subject, "a string");
        }
        node.as_str()
    }

    fn read_choice<'n>(
        &mut self,
        node: &'n Node,
        subject: &str,
        known_values: &'static [&'static str],
    ) -> Option<&'n str> {
        let value = self.read_string(node, subject)?;
        if known_values.contains(&value) {
            return Some(value);
        }
        self.add_error(&node.span, || PolicyErrorKind::UnknownValue {
            value: format_text(value, MAX_QUOTED_LENGTH),
            suggestion: find_suggestion(value, known_values.iter().copied()),
            known_values,
        });
        None
    }

    fn add_key_error(&mut self, member: &Member, known_keys: &'static [&'static str]) {
        self.add_error(&member.key_span, || PolicyErrorKind::UnknownKey {
            key: format_text(&member.key, MAX_QUOTED_LENGTH),
            suggestion: find_suggestion(&member.key, known_keys.iter().copied()),
            known_keys,
        });
    }

    fn add_type_error(&mut self, node: &Node, subject: &str, expected: &'static str) {
        let actual = node.describe_type();
        self.add_error(&node.span, || PolicyErrorKind::WrongType {
            subject: subject.into(),
            expected,
            actual,
        });
    }

    /// `create_kind` is not called beyond `MAX_ERROR_COUNT`, because suggestions and redaction are slow.
    fn add_error(&mut self, span: &Span, create_kind: impl FnOnce() -> PolicyErrorKind) {
        if self.errors.len() < MAX_ERROR_COUNT {
            self.errors.push(PolicyError { span: span.clone(), kind: create_kind() });
        }
    }
}

/// Returns `text` masked, on one line and with at most `max_length` characters.
fn format_text(text: &str, max_length: usize) -> Redacted {
    let line = text.replace(|it: char| it.is_control() || crate::lint::context::is_invisible(it), " ");
    Redacted::from_text(line.trim()).truncate_chars(max_length)
}

/// Returns the candidate that is most similar to `input`, if any is similar enough.
fn find_suggestion(input: &str, candidates: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    const MIN_SIMILARITY: f64 = 0.85;
    let input = normalize_name(crate::text::truncate_chars(input, MAX_QUOTED_LENGTH));
    let scored = candidates.map(|it| (strsim::jaro_winkler(&normalize_name(it), &input), it));
    scored.filter(|(score, _)| *score >= MIN_SIMILARITY).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| it)
}
