//! Reads `mcpAllowlist` from both `permissions.json` files, and matches its patterns.

use std::path::Path;

use serde::Serialize;
use ts_rs::TS;
use wildmatch::WildMatchPattern;

use super::allowlist_issue::{AllowlistIssue, AllowlistIssueKind, IssueLocation};
use crate::config::{ConfigFile, FileContent};
use crate::cursor::{ALLOWLIST, PERMISSIONS_FILE};
use crate::jsonc::Node;
use crate::{Project, Redacted, Scope, Workspace, filesystem};

/// Only `*` is special. The single-character wildcard is set to NUL, which no redacted name contains.
type Wildcard = WildMatchPattern<'*', '\0'>;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum AllowlistState {
    /// Neither file has the key, so the list in Cursor's settings applies.
    NotSet,
    Set,
    /// A file cannot be read, so the list may be incomplete.
    Unknown,
}

#[derive(Default)]
pub struct Allowlist {
    pub patterns: Vec<AllowlistPattern>,
    /// The files that have the key.
    pub paths: Vec<Redacted>,
    pub issues: Vec<AllowlistIssue>,
}

pub struct AllowlistPattern {
    pub location: IssueLocation,
    /// The server and tool parts at each colon, because both names may contain one.
    splits: Vec<(Wildcard, Wildcard)>,
}

/// Bounds the splits of one pattern, whose total size is otherwise quadratic.
const MAX_SPLIT_COUNT: usize = 8;

impl Allowlist {
    pub fn load(workspace: &Workspace) -> Self {
        let global_path = workspace.user.directories.get_global_config_path();
        let config_paths =
            [global_path].into_iter().chain(workspace.project.iter().map(Project::get_config_path));
        let mut paths: Vec<_> = config_paths.map(|path| path.with_file_name(PERMISSIONS_FILE)).collect();
        paths.dedup_by_key(|path| filesystem::resolve_symlinks(path).unwrap_or_else(|_| path.clone()));
        let mut allowlist = Self::default();
        paths.iter().for_each(|path| allowlist.add_file(workspace, path));
        allowlist
    }

    pub fn get_state(&self) -> AllowlistState {
        if self.issues.iter().any(|issue| issue.kind == AllowlistIssueKind::InvalidFile) {
            AllowlistState::Unknown
        } else if self.paths.is_empty() {
            AllowlistState::NotSet
        } else {
            AllowlistState::Set
        }
    }

    fn add_file(&mut self, workspace: &Workspace, path: &Path) {
        use AllowlistIssueKind::{Ignored, InvalidFile};
        let file = ConfigFile::load(Scope::Global, path.into(), None);
        let short_path = Redacted::from_message(workspace.format_short_path(path));
        let locate = |offset: Option<usize>, pattern: Option<&str>| IssueLocation {
            file: short_path.clone(),
            line: offset.map(|offset| file.get_line_number(offset)),
            pattern: pattern.map(Redacted::from_message),
        };
        let create_type_issue = |kind, node: &Node, subject: &str, expected: &str| {
            let message = format!("{subject} is {}, but must be {expected}.", node.describe_type());
            locate(Some(node.span.start), None).create_issue(kind, message)
        };
        let root = match &file.content {
            FileContent::Parsed(document) => document.root(),
            FileContent::Invalid(_, error) => {
                let location = locate(Some(error.offset), None);
                return self.issues.push(location.create_issue(InvalidFile, error));
            }
            FileContent::Unreadable(error) => {
                return self.issues.push(locate(None, None).create_issue(InvalidFile, error));
            }
        };
        let Some(root) = root else { return };
        let Some(object) = root.as_object() else {
            return self.issues.push(create_type_issue(InvalidFile, root, "The file", "an object"));
        };
        let shadowed = object.iter_shadowed_members().filter(|member| member.key == ALLOWLIST);
        for member in shadowed {
            let message = format!("This list is ignored, because `{ALLOWLIST}` appears again below.");
            self.issues.push(locate(Some(member.key_span.start), None).create_issue(Ignored, message));
        }
        for member in root.members().filter(|member| is_misspelt_key(&member.key)) {
            let message = format!("`{}` is ignored. The key is `{ALLOWLIST}`.", member.key);
            self.issues.push(locate(Some(member.key_span.start), None).create_issue(Ignored, message));
        }
        let Some(list) = root.get(ALLOWLIST) else { return };
        let Some(items) = list.as_array() else {
            return self.issues.push(create_type_issue(
                InvalidFile,
                list,
                &format!("`{ALLOWLIST}`"),
                "an array",
            ));
        };
        self.paths.push(short_path.clone());
        for item in items {
            let Some(text) = item.as_str() else {
                self.issues.push(create_type_issue(Ignored, item, "This item", "a string"));
                continue;
            };
            let pattern = AllowlistPattern::new(text, locate(Some(item.span.start), Some(text)));
            if pattern.splits.is_empty() {
                let message = "Cursor ignores a pattern without `:`. Write `server:tool`, or `server:*`.";
                self.issues.push(pattern.location.create_issue(Ignored, message));
            } else {
                self.patterns.push(pattern);
            }
        }
    }
}

impl AllowlistPattern {
    fn new(text: &str, location: IssueLocation) -> Self {
        let text = text.to_lowercase();
        let colons = text.match_indices(':').take(MAX_SPLIT_COUNT);
        let splits =
            colons.map(|(index, _)| (Wildcard::new(&text[..index]), Wildcard::new(&text[index + 1..])));
        Self { location, splits: splits.collect() }
    }

    /// Returns a predicate on lower-case tool names, or `None` if the pattern is for other servers.
    pub fn match_server(&self, lowercase_name: &str) -> Option<impl Fn(&str) -> bool> {
        let tool_parts: Vec<_> = self
            .splits
            .iter()
            .filter(|(server, _)| server.matches(lowercase_name))
            .map(|(_, tool)| tool)
            .collect();
        (!tool_parts.is_empty()).then_some(move |name: &str| tool_parts.iter().any(|tool| tool.matches(name)))
    }
}

fn is_misspelt_key(key: &str) -> bool {
    key != ALLOWLIST && strsim::osa_distance(&key.to_lowercase(), &ALLOWLIST.to_lowercase()) <= 2
}
