use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::extract_secrets::ExtractionError;
use super::list_format::format_list;
use super::name_allocator::NameAllocator;
use super::voided_approvals::add_approval_side_effect;
use super::{Change, SideEffectKind, side_effects};
use crate::config::{ConfigFile, ServerId};
use crate::filesystem::git::GitStatus;
use crate::filesystem::{self, FileChange};
use crate::jsonc::{Document, Edit, Span, apply_splices};
use crate::secrets::SecretId;
use crate::{FileId, Redacted, Result, Workspace};

/// Maps each stored value to the ids of its copies.
pub(super) type CopiesByValue = Arc<HashMap<String, Vec<SecretId>>>;

/// A builder for a `Change`. Its methods modify a copy of the workspace.
pub struct ChangePlan<'a> {
    pub before: &'a Workspace,
    pub current: Workspace,
    pub(super) change: Change,
    /// Ordered by first modification, until `sort_files_for_writing`.
    modified_file_ids: Vec<FileId>,
    pub(super) names: NameAllocator,
    pub(super) stored_copies: OnceCell<CopiesByValue>,
    /// The entries that move from the global file to a project, which share one side effect.
    pub(super) demoted_names: BTreeSet<String>,
}

impl<'a> ChangePlan<'a> {
    pub fn new(workspace: &'a Workspace, title: impl Into<String>) -> Self {
        let change = Change { title: Redacted::from_message(title.into()), ..Change::default() };
        Self {
            before: workspace,
            current: workspace.clone(),
            change,
            modified_file_ids: Vec::new(),
            names: NameAllocator::default(),
            stored_copies: OnceCell::new(),
            demoted_names: BTreeSet::new(),
        }
    }

    pub fn edit_file(&mut self, file_id: FileId, edits: Vec<Edit>) -> Result<()> {
        let file = self.current.get_file(file_id)?;
        let edited = file.require_document()?.apply_edits(edits)?;
        if edited.text() != file.get_text() {
            self.set_file(file.with_document(edited));
        }
        Ok(())
    }

    pub fn set_file(&mut self, file: impl Into<Arc<ConfigFile>>) {
        let file: Arc<ConfigFile> = file.into();
        if !self.modified_file_ids.contains(&file.id) {
            self.modified_file_ids.push(file.id);
        }
        if let Some(old) = self.current.files.iter_mut().find(|old| old.id == file.id) {
            *old = file;
        }
    }

    pub(super) fn splice_document(&self, file_id: FileId, splices: Vec<(Span, String)>) -> Result<Document> {
        Document::parse(apply_splices(self.current.get_file(file_id)?.get_text(), splices))
            .map_err(|cause| ExtractionError::InvalidResult { scope: file_id.get_scope(), cause }.into())
    }

    pub fn set_title(&mut self, title: String) {
        self.change.title = Redacted::from_message(title);
    }

    pub fn select_server(&mut self, server: ServerId) {
        self.change.selected_server = Some(server);
    }

    pub fn add_note(&mut self, message: impl Into<String>) {
        self.change.add_side_effect(SideEffectKind::Note, message);
    }

    pub(super) fn add_plaintext_warning(&mut self, path: &Path) {
        let shared =
            if GitStatus::from_path(path).is_shared() { ", which is shared through git" } else { "" };
        let message = format!(
            "This puts a secret back in plaintext into {}{shared}.",
            self.before.format_short_path(path)
        );
        self.change.add_side_effect(SideEffectKind::Plaintext, message);
        self.change.needs_confirmation = true;
    }

    pub fn build_change(mut self) -> Result<Change> {
        if !self.demoted_names.is_empty() {
            let names = format_list(&Vec::from_iter(&self.demoted_names));
            let message = format!("Your other projects will no longer have {names}.");
            self.change.add_side_effect(SideEffectKind::Transfer, message);
        }
        self.modified_file_ids
            .clone()
            .into_iter()
            .try_for_each(|file_id| self.remove_overridden_env_files(file_id))?;
        self.carry_bindings(&self.modified_file_ids.clone())?;
        self.track_uses();
        self.add_storage_side_effects()?;
        self.sort_files_for_writing();
        let mut files = Vec::new();
        for &file_id in &self.modified_file_ids {
            let (before, after) = (self.before.get_file(file_id)?, self.current.get_file(file_id)?);
            filesystem::check_size_limit(
                &after.path,
                after.get_text().len() as u64,
                filesystem::CONFIG_LIMIT,
            )?;
            files.push(FileChange {
                path: before.path.clone(),
                before: before.get_contents()?,
                after: after.get_contents()?,
            });
        }
        files.append(&mut self.change.files);
        files.retain(|file| file.before != file.after);
        self.reject_new_plaintext_in_shared_files(&files)?;
        self.record_source_files(&files);
        side_effects::add_cursor_side_effects(
            self.before,
            &self.current,
            &self.modified_file_ids,
            &mut self.change,
        );
        add_approval_side_effect(self.before, &self.current, &self.modified_file_ids, &mut self.change);
        for file in &files {
            self.confirm_external_symlink(&file.path)?;
        }
        Ok(Change { files, planned_workspace: Some(self.current), ..self.change })
    }

    /// Orders the files that lose an entry last, so that an interrupted commit leaves a duplicate of a moved
    /// entry and never loses it. Among those, the files that also gain or change an entry come first.
    fn sort_files_for_writing(&mut self) {
        let (before, after) = (self.before, &self.current);
        self.modified_file_ids.sort_by_cached_key(|&file_id| {
            let [old, new] = [before, after].map(|version| {
                let servers =
                    version.get_file(file_id).into_iter().flat_map(|it| version.iter_file_servers(it));
                servers.map(|it| (it.get_name(), it.get_entry())).collect::<HashMap<_, _>>()
            });
            let loses_entry = old.keys().any(|name| !new.contains_key(name));
            let gains_nothing =
                || new.iter().all(|(name, entry)| old.get(name).is_some_and(|it| it.has_same_value(entry)));
            (loses_entry, loses_entry && gains_nothing())
        });
    }

    /// Requires confirmation if `path` resolves outside the project: a cloned repository can symlink to any
    /// user file.
    fn confirm_external_symlink(&mut self, path: &Path) -> Result<()> {
        let mut roots = self.before.iter_projects().map(|project| &project.root);
        let Some(project) = roots.find(|root| {
            path.strip_prefix(root).is_ok_and(|it| it.starts_with(crate::cursor::CURSOR_DIRECTORY))
        }) else {
            return Ok(());
        };
        let target = filesystem::resolve_symlinks(path)?;
        if !target.starts_with(filesystem::resolve_symlinks(project)?) {
            let message = format!(
                "{} links outside the project. This writes to {}.",
                self.before.format_short_path(path),
                target.display()
            );
            self.change.add_side_effect(SideEffectKind::ExternalSymlink, message);
            self.change.needs_confirmation = true;
        }
        Ok(())
    }
}
