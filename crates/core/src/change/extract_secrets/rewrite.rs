//! Replaces each plaintext secret of one config file with a reference.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::{ExtractionError, ExtractionResult, MoveOptions, SecretContext};
use crate::Result;
use crate::change::ChangePlan;
use crate::config::{ConfigFile, PlaintextSecret, ServerId};
use crate::cursor::{ServerField, variables};
use crate::filesystem::git::GitStatus;
use crate::jsonc::{Document, Edit, Pointer, Span, escape_json_string};
use crate::secrets::{Destination, VariableNameError, launcher, scan};

impl ChangePlan<'_> {
    /// A secret that is not valid for its destination, or whose entry is in `rejected_servers`, is left unchanged
    /// and reported in `errors`.
    pub(super) fn replace_secrets(
        &mut self,
        file: &ConfigFile,
        candidates: &[PlaintextSecret],
        rejected_servers: &HashSet<ServerId>,
        options: &MoveOptions,
    ) -> Result<ExtractionResult> {
        let (document, start) = (file.require_document()?, self.current.clone());
        let (mut rewrite, mut seen_values) = (SecretRewriter::default(), HashSet::new());
        let prefers_keychain = self.read_keychain_preference(file, options)?;
        for candidate in candidates {
            let rejected_server = candidate.server.as_ref().filter(|it| rejected_servers.contains(it));
            // An inert duplicate follows the first use of its value.
            if !seen_values.insert(&candidate.value) && candidate.is_inert {
                if let Some(substitute) = rewrite.substitutes.get(&(None, &candidate.value)).cloned() {
                    rewrite.replace_secret(self, document, candidate, substitute)?;
                }
                continue;
            }
            let context = SecretContext::new(&start, file, candidate);
            let default = context.get_default_destination(prefers_keychain);
            let index = self.assign_group(file, &context, candidate, default, options);
            let destination = self.change.move_groups.groups[index].destination;
            let substitute = match (rejected_server, rewrite.find_substitute(candidate, destination)) {
                (Some(server), _) => Err(ExtractionError::ChangesLaunch {
                    server: server.name.clone(),
                    destination: Some(destination),
                }
                .into()),
                (_, Some(substitute)) => Ok(substitute),
                _ => rewrite.store_secret(self, file, &context, candidate, index, options),
            };
            let group = &mut self.change.move_groups.groups[index];
            match substitute {
                Ok(substitute) => {
                    group.is_moved = true;
                    rewrite.replace_secret(self, document, candidate, substitute)?;
                }
                Err(error) => {
                    group.error.get_or_insert(error.clone());
                    if error.downcast_ref::<VariableNameError>().is_some() {
                        self.reject_change(error.clone(), options)?;
                    }
                    rewrite.moved.errors.push(error);
                }
            }
        }
        if rewrite.moved.names.is_empty() {
            return Ok(rewrite.moved);
        }
        let moved = rewrite.apply_edits(self, file)?;
        self.add_rotation_warning(file, candidates, &moved.names);
        Ok(moved)
    }

    /// Assigns the variable of the group `index`, and returns its name.
    fn store_as_variable(
        &mut self,
        file: &ConfigFile,
        candidate: &PlaintextSecret,
        index: usize,
    ) -> Result<String> {
        let (server, label, value) = (candidate.get_server_name(), &candidate.label, &candidate.value);
        let group = &self.change.move_groups.groups[index];
        let (error, is_assigned) = (group.get_destination_error(Destination::Env).cloned(), group.is_moved);
        let (name, is_requested) = match group.variable.clone() {
            Some(name) => (name, true),
            None if let Some(error) = error => return Err(error),
            None => (self.choose_variable_name(file, server, label, value), false),
        };
        self.change.move_groups.groups[index].variable = Some(name.clone());
        self.assign_variable(&name, server, label, value, error)?;
        if is_requested && !is_assigned {
            self.add_existing_reference_note(&name);
        }
        if self.current.user.secret_index.find_variable(&name).is_some() {
            self.confirm_variable(&name, file.id);
        }
        Ok(name)
    }

    /// Recommends rotation if git may track `file`. A secret added by this change was never committed.
    fn add_rotation_warning(&mut self, file: &ConfigFile, candidates: &[PlaintextSecret], names: &[String]) {
        let existed_before = || {
            let written = scan::build_searcher(candidates.iter().map(|it| &file.get_text()[it.span.clone()]));
            written
                .zip(self.before.get_file(file.id).ok())
                .is_some_and(|(it, old)| it.is_match(old.get_text()))
        };
        if file.get_git_status().may_be_tracked() && existed_before() {
            let summary = &mut self.change.destination_summary;
            let is_tracked = file.get_git_status() == GitStatus::Tracked;
            summary.tracked_files.insert(self.before.format_short_path(&file.path), is_tracked);
            summary.tracked_names.extend(names.iter().cloned());
        }
    }
}

#[derive(Default)]
struct SecretRewriter<'a> {
    moved: ExtractionResult,
    /// Maps each `(server, secret value)` pair to its substitute. The server is `None` for a duplicate that
    /// no server receives, such as one in a comment.
    substitutes: HashMap<(Option<&'a ServerId>, &'a str), SecretSubstitute>,
    splices: Vec<(Span, String)>,
    edits: Vec<Edit>,
    launcher_entries: BTreeSet<Pointer>,
    env_files: HashMap<&'a ServerId, PathBuf>,
    /// The variables already moved to an env file. Each is moved once, even if it contains several secrets.
    in_env_files: HashSet<&'a Pointer>,
}

#[derive(Clone)]
struct SecretSubstitute {
    text: String,
    destination: Destination,
}

impl<'a> SecretRewriter<'a> {
    fn find_substitute(&self, candidate: &'a PlaintextSecret, to: Destination) -> Option<SecretSubstitute> {
        // Each variable needs a separate line in an env file.
        let is_reusable = |it: &&SecretSubstitute| it.destination == to && to != Destination::EnvFile;
        self.substitutes
            .get(&(candidate.get_receiving_server(), candidate.value.as_str()))
            .filter(is_reusable)
            .cloned()
    }

    fn store_secret(
        &mut self,
        plan: &mut ChangePlan,
        file: &ConfigFile,
        context: &SecretContext,
        candidate: &'a PlaintextSecret,
        group_index: usize,
        options: &MoveOptions,
    ) -> Result<SecretSubstitute> {
        let (server, label, value) =
            (candidate.get_server_name(), &candidate.label, candidate.value.as_str());
        let (name, destination) =
            (format!("{label} of {server}"), plan.change.move_groups.groups[group_index].destination);
        let group = &plan.change.move_groups.groups[group_index];
        let text = match (destination, candidate.get_receiving_server().zip(context.get_env_variable())) {
            (Destination::Env, _) => {
                variables::format_reference(&plan.store_as_variable(file, candidate, group_index)?)
            }
            _ if let Some(error) = group.get_destination_error(destination) => {
                // The group holds the error of its first use, which may name another server.
                return Err(context.find_destination_error(destination).unwrap_or_else(|| error.clone()));
            }
            (Destination::EnvFile, Some((receiver, (key, full_value)))) => {
                let path = self.assign_env_file(plan, context, receiver);
                if self.in_env_files.insert(&candidate.pointer) {
                    let written = find_noncanonical_source(file.require_document()?, candidate, full_value);
                    plan.store_secret(server, key, full_value, Some(path), written)?;
                    self.edits.push(Edit::Remove(candidate.pointer.clone()));
                }
                format!("${{{key}}}")
            }
            _ if options.variable.is_some() && !group.is_shared => {
                return Err(ExtractionError::UnusedName.into());
            }
            _ => {
                let id = plan.find_or_store_launcher_copy(server, label, value)?;
                plan.create_reference(file.id, (server, label), id, options.variable.as_deref())?
            }
        };
        self.moved.names.push(name);
        let substitute = SecretSubstitute { text, destination };
        self.substitutes.insert((candidate.get_receiving_server(), value), substitute.clone());
        self.substitutes.entry((None, value)).or_insert(substitute.clone());
        Ok(substitute)
    }

    fn assign_env_file(
        &mut self,
        plan: &mut ChangePlan,
        context: &SecretContext,
        server: &'a ServerId,
    ) -> PathBuf {
        let name = || {
            let (path, written) = plan.get_or_allocate_env_file(context, server);
            self.edits
                .push(Edit::Set(server.get_pointer().join(ServerField::EnvFile.as_str()), written.into()));
            path
        };
        self.env_files.entry(server).or_insert_with(name).clone()
    }

    fn replace_secret(
        &mut self,
        plan: &mut ChangePlan,
        document: &Document,
        candidate: &PlaintextSecret,
        SecretSubstitute { text, destination }: SecretSubstitute,
    ) -> Result<()> {
        let (written, value) = (document.get_source(&candidate.span), &candidate.value);
        // Undo restores the exact bytes, so a non-canonical JSON escaping is stored as a separate secret.
        if written != value && written != escape_json_string(value) && destination != Destination::EnvFile {
            let label = format!("{} as it was written", candidate.label);
            plan.store_secret(candidate.get_server_name(), &label, written, None, None)?;
        }
        if destination == Destination::Keychain {
            self.launcher_entries.extend(candidate.get_receiving_server().map(ServerId::get_pointer));
        }
        self.splices.push(candidate.create_replacement(text));
        Ok(())
    }

    fn apply_edits(mut self, plan: &mut ChangePlan, file: &ConfigFile) -> Result<ExtractionResult> {
        let spliced = plan.splice_document(file.id, self.splices)?;
        let needing_launcher: Vec<_> = (self.launcher_entries.into_iter())
            .filter_map(|at| Some((spliced.get(&at).filter(|entry| launcher::needs_launcher(entry))?, at)))
            .collect();
        if !needing_launcher.is_empty() {
            let path = plan.get_launcher_command(file)?;
            for (entry, at) in needing_launcher {
                self.edits.push(Edit::Set(at, launcher::wrap_entry(&entry.to_value(), &path)));
            }
        }
        plan.set_file(file.with_document(spliced.apply_edits(self.edits)?));
        plan.change.destination_summary.env_files.extend(self.env_files.into_values());
        Ok(self.moved)
    }
}

/// Returns the source text of the string that contains `candidate`, if it differs from `escape(value)`.
fn find_noncanonical_source<'d>(
    document: &'d Document,
    candidate: &PlaintextSecret,
    value: &str,
) -> Option<&'d str> {
    let string = document.get(&candidate.pointer).filter(|_| !candidate.is_number)?;
    Some(document.get_source(&(string.span.start + 1..string.span.end - 1)))
        .filter(|it| *it != escape_json_string(value))
}
