use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::LintOptions;
use super::collector::RetentionPolicy;
use super::policy::Policy;
use super::system_cache::SystemCache;
use crate::config::{ConfigFile, Server};
use crate::cursor::LaunchResolver;
use crate::detection::ValueContext;
use crate::filesystem::git::{GitStatus, locate_in_repository};
use crate::filesystem::resolve_symlinks;
use crate::jsonc::{Node, NodeKind, Pointer, Span};
use crate::secrets::{SecretId, scan};
use crate::{Scope, Workspace};

/// The inputs and caches for one check of one file.
pub struct CheckContext<'a> {
    pub workspace: &'a Workspace,
    pub file: &'a ConfigFile,
    /// Restricts the check to one entry. `None` checks the whole file.
    pub server_filter: Option<Server<'a>>,
    /// Whether entry rules also run on disabled entries.
    pub includes_disabled: bool,
    pub retention: RetentionPolicy,
    pub options: &'a LintOptions,
    pub policy: Option<Policy>,
    pub resolver: LaunchResolver<'a>,
    pub system_cache: SystemCache<'a>,
    pub(super) is_shared: OnceCell<bool>,
    pub(super) foreign_ids: OnceCell<BTreeSet<SecretId>>,
}

impl<'a> CheckContext<'a> {
    pub fn new(
        workspace: &'a Workspace,
        file: &'a ConfigFile,
        server_filter: Option<Server<'a>>,
        options: &'a LintOptions,
    ) -> Self {
        let resolver = workspace.create_resolver(file.id);
        Self {
            workspace,
            file,
            server_filter,
            includes_disabled: false,
            retention: RetentionPolicy::Listing,
            options,
            policy: Policy::find_valid(file),
            resolver,
            system_cache: SystemCache::new(resolver, workspace.program_cache.clone().unwrap_or_default()),
            is_shared: OnceCell::new(),
            foreign_ids: OnceCell::new(),
        }
    }

    pub fn get_root(&self) -> Option<&'a Node> {
        self.file.as_document()?.root()
    }

    pub fn iter_servers(&self) -> impl Iterator<Item = Server<'a>> {
        let all = self.server_filter.is_none().then(|| self.workspace.iter_file_servers(self.file));
        self.server_filter.into_iter().chain(all.into_iter().flatten())
    }

    pub fn get_pointer(&self, node: &Node) -> Pointer {
        self.get_root().map(|root| find_value_at(root, node.span.start).0).unwrap_or_default()
    }

    /// Maps `part`, a range in the decoded string of `node`, to its span in the source text.
    pub fn get_source_span(&self, node: &Node, part: Span) -> Span {
        let document = self.file.as_document().filter(|_| node.as_str().is_some());
        document
            .and_then(|it| it.map_to_source_spans(node, [part]).pop())
            .unwrap_or_else(|| node.span.clone())
    }

    /// Whether the launcher refuses `id` for this file on this machine. See `ConfigFile::find_foreign_ids`.
    pub fn is_foreign_id(&self, id: &SecretId) -> bool {
        let (file, user) = (self.file, &self.workspace.user);
        let find_ids =
            || file.find_foreign_ids(file.collect_reference_ids(), &user.directories, &user.secret_index);
        file.get_scope() == Scope::Project
            && !(self.options.portable || self.options.without_git)
            && self.foreign_ids.get_or_init(find_ids).contains(id)
    }

    /// Returns the file's git status. May read git's index, so callers should evaluate cheaper conditions first.
    pub fn get_git_status(&self) -> GitStatus {
        if self.options.without_git { GitStatus::Private } else { self.file.get_git_status() }
    }

    /// Whether the file is a project's, and git tracks or would track it. With `LintOptions::portable`, a file
    /// outside any repository is shared too, because a CI job may get the sources without `.git`.
    pub fn is_shared_project_file(&self) -> bool {
        let is_outside_repository = || {
            let path = resolve_symlinks(&self.file.path);
            path.is_ok_and(|path| path.parent().and_then(locate_in_repository).is_none())
        };
        *self.is_shared.get_or_init(|| {
            self.file.get_scope() == Scope::Project
                && !self.options.without_git
                && (self.get_git_status().is_shared() || self.options.portable && is_outside_repository())
        })
    }

    /// Formats `text` in backticks for a message. Returns an ellipsis if `text` is too long or may be a
    /// secret.
    pub fn quote_redacted(&self, text: &str) -> String {
        const MAX_QUOTED_LENGTH: usize = 160;
        let context = ValueContext::Argument { previous: None };
        if text.len() > MAX_QUOTED_LENGTH
            || !scan::find_secrets(text, context, &self.workspace.user.secret_overrides).is_empty()
        {
            return "`…`".into();
        }
        let visible = |it: char| if it.is_control() || is_invisible(it) { '\u{fffd}' } else { it };
        format!("`{}`", text.chars().map(visible).collect::<String>())
    }
}

/// Returns the innermost value that contains `offset`, with its pointer. An offset in a key maps to its
/// value.
pub fn find_value_at(root: &Node, offset: usize) -> (Pointer, &Node) {
    let (mut pointer, mut node) = (Pointer::default(), root);
    loop {
        let inner = match &node.kind {
            NodeKind::Object(object) => {
                let members = object.all_members();
                let member = members.get(members.partition_point(|it| it.value.span.end <= offset));
                member.filter(|it| it.key_span.start <= offset).map(|it| (pointer.join(&it.key), &it.value))
            }
            NodeKind::Array(items) => {
                let index = items.partition_point(|item| item.span.end <= offset);
                items
                    .get(index)
                    .filter(|it| it.span.start <= offset)
                    .map(|it| (pointer.join_index(index), it))
            }
            _ => None,
        };
        match inner {
            Some(inner) => (pointer, node) = inner,
            None => return (pointer, node),
        }
    }
}

/// Whether `character` is a zero-width or bidirectional control character, as found in text copied from web
/// pages and file property dialogs.
pub fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'
            | '\u{2066}'..='\u{2069}' | '\u{feff}'
    )
}
