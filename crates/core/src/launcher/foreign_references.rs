//! Refuses a launch whose reference by id comes from a cloned project, and names a secret of another file.

use std::collections::BTreeSet;

use super::origin::{Invocation, find_enclosing_roots, iter_entries, matches_template};
use crate::config::ConfigFile;
use crate::cursor::ServerConfig;
use crate::cursor::launcher_entry::is_data_directory_variable;
use crate::jsonc::Document;
use crate::secrets::{SecretId, SecretIndex, SourceError, find_references};
use crate::{Directories, Project, Result, Scope};

/// What the entries of a project's file contribute to a launch.
#[derive(Default)]
struct SuppliedReferences {
    ids: BTreeSet<SecretId>,
    /// A variable that such an entry sets, and that changes the home or data directory.
    directory_variable: Option<String>,
}

impl Invocation<'_> {
    /// Fails if one of `ids` is foreign to the project that supplies it. Reads no file outside a repository.
    pub fn reject_foreign_references(&self, ids: &BTreeSet<SecretId>) -> Result<()> {
        let (root, parent_root) = find_enclosing_roots();
        for (root, needs_cwd) in [(root, false), (parent_root, true)] {
            let Some(root) = root.filter(|it| it.ancestors().any(|it| it.join(".git").exists())) else {
                continue;
            };
            let project = Project { root };
            let file = ConfigFile::load_project(project.clone());
            match file.as_document() {
                Some(document) => self.verify_references(
                    &file,
                    self.find_supplied_references(&project, document, ids, needs_cwd),
                )?,
                None if needs_cwd && !["cwd", r"\u"].iter().any(|it| file.get_text().contains(it)) => {}
                None => self.verify_unparsed_file(&file, ids)?,
            }
        }
        Ok(())
    }

    fn verify_references(&self, file: &ConfigFile, supplied: SuppliedReferences) -> Result<()> {
        let SuppliedReferences { ids, directory_variable } = supplied;
        if ids.is_empty() {
            return Ok(());
        }
        if let Some(variable) = directory_variable {
            return match is_permitted_by_account(file, ids) {
                true => Ok(()),
                false => Err(SourceError::DataDirectoryOverride { variable }.into()),
            };
        }
        if file.has_global_root(self.directories)
            || file
                .find_foreign_ids(ids, self.directories, &SecretIndex::load_or_empty(self.directories))
                .is_empty()
        {
            return Ok(());
        }
        Err(SourceError::ForeignReference { path: file.path.clone() }.into())
    }

    /// Cursor's command line loads some files with syntax errors, whose entries may set any variable.
    fn verify_unparsed_file(&self, file: &ConfigFile, ids: &BTreeSet<SecretId>) -> Result<()> {
        let is_global_entry = || {
            let global_file =
                ConfigFile::load(Scope::Global, self.directories.get_global_config_path(), None);
            let mut entries = global_file.as_document().into_iter().flat_map(iter_entries);
            !file.has_global_root(self.directories)
                && entries.any(|it| self.has_args_of(&ServerConfig::new(it)))
        };
        if file.collect_reference_ids().is_disjoint(ids) && is_global_entry()
            || is_permitted_by_account(file, ids.clone())
        {
            return Ok(());
        }
        file.require_document().map(drop)
    }

    /// An entry supplies an id if it contains the reference, or if it can expand to the argument or variable
    /// that does. With `needs_cwd`, only an entry with `cwd` and this invocation's arguments counts.
    fn find_supplied_references(
        &self,
        project: &Project,
        document: &Document,
        ids: &BTreeSet<SecretId>,
        needs_cwd: bool,
    ) -> SuppliedReferences {
        let mut supplied = SuppliedReferences::default();
        for entry in iter_entries(document).filter(|it| !needs_cwd || it.get("cwd").is_some()) {
            let config = ServerConfig::new(entry);
            // Cursor's readers may convert an argument that is not text.
            let has_args =
                self.has_args_of(&config) || config.get_args().iter().any(|it| it.as_text().is_none());
            let source = document.get_source(&entry.span);
            if !has_args && (needs_cwd || !ids.iter().any(|id| source.contains(id.as_str()))) {
                continue;
            }
            let env_variables = self.list_variables(project, &config).unwrap_or_else(|_| {
                // Cursor treats an unreadable env file as empty.
                let config = ServerConfig { env_file: None, ..ServerConfig::new(entry) };
                self.list_variables(project, &config).unwrap_or_default()
            });
            let expanded_values = env_variables.iter().filter_map(|(name, template)| {
                self.environment.get(name).filter(|actual| has_args && matches_template(template, actual))
            });
            let expanded_args = self.args.iter().map(String::as_str).filter(|_| has_args);
            let texts = expanded_values.chain(expanded_args).chain([source]);
            let mut entry_ids =
                texts.flat_map(find_references).map(|(_, id)| id).filter(|id| ids.contains(id)).peekable();
            if entry_ids.peek().is_some() {
                let name =
                    env_variables.iter().map(|(name, _)| name).find(|it| is_data_directory_variable(it));
                supplied.directory_variable = supplied.directory_variable.or(name.cloned());
            }
            supplied.ids.extend(entry_ids);
        }
        supplied
    }
}

/// Decides without the environment's directories, which the entry may have redirected. A secret that the account's
/// index lacks is of unknown origin.
fn is_permitted_by_account(file: &ConfigFile, ids: BTreeSet<SecretId>) -> bool {
    !file.may_come_from_clone()
        || Directories::from_account().is_some_and(|directories| {
            let secret_index = SecretIndex::load_or_empty(&directories);
            file.has_global_root(&directories)
                || ids.iter().all(|id| secret_index.secrets.contains_key(id))
                    && file.find_foreign_ids(ids, &directories, &secret_index).is_empty()
        })
}
