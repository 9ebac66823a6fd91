//! Prevents writing a secret or a launcher entry to a file that is shared through git.

use std::collections::{BTreeMap, HashSet};

use super::MoveOptions;
use crate::Result;
use crate::change::ChangePlan;
use crate::change::list_format::format_list;
use crate::change::portable_launcher::find_portable_error;
use crate::config::{ConfigFile, PlaintextSecret, Server, ServerId};
use crate::cursor::{launcher_entry, variables};
use crate::jsonc::Edit;
use crate::lint::policy;
use crate::secrets::keychain::UnlockPolicy;
use crate::secrets::{Destination, ExposeSecret, SecretId, find_references, launcher, store};

impl ChangePlan<'_> {
    /// If the config file of `servers` is shared through git, replaces their secrets and references with
    /// `${env:NAME}`, or with references by name if its policy selects the keychain. If `value_is_kept` is
    /// true, the source entry retains each value, so an unavailable keychain is not an error.
    pub fn sanitize_shared_entries(&mut self, servers: &[ServerId], value_is_kept: bool) -> Result<()> {
        let Some(file_id) = servers.first().map(|server| server.file_id) else { return Ok(()) };
        if self.change.rejection.is_some() {
            return Ok(());
        }
        let ids: HashSet<_> = servers.iter().collect();
        let is_selected =
            |it: &PlaintextSecret| it.server.as_ref().is_some_and(|server| ids.contains(server));
        let start = self.current.clone();
        let file = start.get_file(file_id)?;
        let plaintext: Vec<_> =
            PlaintextSecret::find_in_file(&start, file).into_iter().filter(is_selected).collect();
        if !plaintext.is_empty() && file.get_git_status().is_shared() {
            if value_is_kept
                && start
                    .user
                    .keychain
                    .get_secrets(&[SecretId::generate_random()?], UnlockPolicy::SHORT_TIMEOUT)
                    .is_err()
            {
                self.replace_with_unset_variables(file, &plaintext)?;
            } else {
                let needed_confirmation = self.change.needs_confirmation;
                // The user has no choice here, so the secrets get a note instead of rows.
                let groups = std::mem::take(&mut self.change.move_groups);
                let to = (!policy::prefers_keychain(file)?).then_some(Destination::Env);
                self.extract_secrets(file_id, is_selected, &MoveOptions { to, ..MoveOptions::default() })?;
                self.change.needs_confirmation = needed_confirmation;
                let extracted = std::mem::replace(&mut self.change.move_groups, groups).groups;
                for group in extracted {
                    match (group.destination, group.variable) {
                        (Destination::Env, Some(name)) => {
                            self.change.destination_summary.add_name(Destination::Env, name)
                        }
                        (Destination::Keychain, _) => self.add_note(format!(
                            "{} goes to the keychain, as the project's policy asks.",
                            group.label
                        )),
                        _ => {}
                    }
                }
            }
        }
        self.convert_references(servers)
    }

    /// Calls `convert_references` for `servers`, except those with a foreign id that the file had before the
    /// change or that an undo restores. Exporting or binding that id would give a clone its secret.
    pub fn replace_references(&mut self, servers: &[ServerId]) -> Result<()> {
        let Some(file_id) = servers.first().map(|server| server.file_id) else { return Ok(()) };
        let is_undo = self.change.secret_transaction.reverted_record.is_some();
        let (user, workspace) = (&self.before.user, if is_undo { &self.current } else { self.before });
        let foreign_ids = workspace.get_file(file_id).ok().map_or_default(|file| {
            file.find_foreign_ids(file.collect_reference_ids(), &user.directories, &user.secret_index)
        });
        let has_foreign_id = |server: Server| {
            let source = server.document.get_source(&server.get_span_with_comments());
            find_references(source).any(|(_, id)| foreign_ids.contains(&id))
        };
        let mut servers = servers.to_vec();
        servers.retain(|id| !self.current.get_server(id).is_ok_and(has_foreign_id));
        self.convert_references(&servers)
    }

    /// If the config file is shared through git, unwraps the launcher from `servers` and exports their
    /// referenced secrets as environment variables. References by name keep the portable launcher. If the
    /// file's policy selects the keychain, every reference becomes one by name, and nothing is exported.
    fn convert_references(&mut self, servers: &[ServerId]) -> Result<()> {
        let Some(file_id) = servers.first().map(|server| server.file_id) else { return Ok(()) };
        let start = self.current.clone();
        let is_named = |id: &SecretId| id.get_reference_name().is_some();
        let (mut splices, mut unwrapped) = (Vec::new(), Vec::new());
        let mut exported = BTreeMap::<SecretId, String>::new();
        let mut named_references = BTreeMap::<SecretId, String>::new();
        for server in servers.iter().filter_map(|id| start.get_server(id).ok()) {
            let extent = server.get_span_with_comments();
            let found: Vec<_> = find_references(server.document.get_source(&extent)).collect();
            if found.is_empty() && !server.get_config().is_launcher()
                || launcher::is_portable_entry(server.get_entry()) && found.iter().all(|(_, id)| is_named(id))
                || !server.file.get_git_status().is_shared()
            {
                continue;
            }
            unwrapped.push(server.get_pointer());
            for (span, id) in found.into_iter().filter(|(_, id)| !is_named(id)) {
                let span = extent.start + span.start..extent.start + span.end;
                let stored = start.user.secret_index.secrets.get(&id);
                let label = stored.map_or("", |it| &it.key);
                // Only the launcher runs a command, so its value cannot be exported.
                if start.user.secret_index.commands.contains_key(&id) {
                    splices
                        .push((span, self.create_reference(file_id, (server.get_name(), label), id, None)?));
                    continue;
                }
                // The relay cannot use the OAuth client of an `auth` block.
                let requires_oauth = server.is_remote() && server.get_config().auth.is_some();
                if !requires_oauth && policy::prefers_keychain(server.file)? {
                    let reference = match named_references.get(&id) {
                        Some(reference) => reference.clone(),
                        None => self.create_policy_reference(&server, id.clone())?,
                    };
                    named_references.insert(id, reference.clone());
                    splices.push((span, reference));
                    continue;
                }
                let name = match exported.get(&id) {
                    Some(name) => name.clone(),
                    None => self.export_reference(server.file, server.get_name(), &id)?,
                };
                exported.insert(id, name.clone());
                splices.push((span, variables::format_reference(&name)));
            }
        }
        if unwrapped.is_empty() {
            return Ok(());
        }
        let document = self.splice_document(file_id, splices)?;
        let edits = unwrapped.into_iter().filter_map(|at| {
            let mut entry = launcher::unwrap_launcher(document.get(&at)?);
            if launcher::contains_reference(&entry) {
                entry = launcher::wrap_entry(&entry, launcher_entry::PROGRAM.as_ref());
            }
            Some(Edit::Set(at, entry))
        });
        self.set_file(start.get_file(file_id)?.with_document(document.apply_edits(edits.collect())?));
        Ok(())
    }

    /// Returns the reference by name that replaces the reference to `id` in `server`. The name stays unbound if
    /// `id` is from another machine.
    fn create_policy_reference(&mut self, server: &Server, id: SecretId) -> Result<String> {
        let Some(key) = self.current.user.secret_index.secrets.get(&id).map(|it| it.key.clone()) else {
            let name = self.reserve_reference_name(server.file, (server.get_name(), ""), &id, None)?;
            return Ok(SecretId::from_name(&name).to_reference());
        };
        if let Some(error) = find_portable_error(self.before, Some(server)) {
            return Err(error);
        }
        self.add_note(format!("{key} stays in the keychain, as the project's policy asks."));
        self.create_reference(server.file.id, (server.get_name(), key.as_str()), id, None)
    }

    /// Returns the variable that replaces the reference to `id` in `file`. The variable has its own copy of the
    /// value, so that the launcher's copy is never exported.
    fn export_reference(&mut self, file: &ConfigFile, server: &str, id: &SecretId) -> Result<String> {
        let user = &self.before.user;
        // A reference from another machine has no stored value, so its variable remains unset.
        let Some(secret) = user.secret_index.secrets.get(id) else {
            // A value that this plan stores has no other use, so it needs no second copy.
            let key = self.current.user.secret_index.secrets.get(id).map(|it| it.key.clone());
            let name = self.allocate_variable_name(file, server, key.as_deref().unwrap_or_default());
            if key.is_some() {
                self.export_variable(&name, id.clone());
                self.confirm_variable(&name, file.id);
                self.change.destination_summary.add_name(Destination::Env, name.clone());
            }
            return Ok(name);
        };
        let values = store::read_all_values(&user.keychain, &user.secret_index, [id.clone()].into())?;
        let name = self.choose_variable_name(file, server, &secret.key, values[id].expose_secret());
        self.assign_variable(&name, server, &secret.key, values[id].expose_secret(), None)?;
        self.confirm_variable(&name, file.id);
        self.change.destination_summary.add_name(Destination::Env, name.clone());
        self.change.known_values.extend(values);
        Ok(name)
    }

    fn replace_with_unset_variables(
        &mut self,
        file: &ConfigFile,
        plaintext: &[PlaintextSecret],
    ) -> Result<()> {
        let (mut names, mut splices) = (Vec::<String>::new(), Vec::new());
        for candidate in plaintext {
            let name = self.allocate_variable_name(file, candidate.get_server_name(), &candidate.label);
            splices.push(candidate.create_replacement(variables::format_reference(&name)));
            names.push(name);
        }
        self.set_file(file.with_document(self.splice_document(file.id, splices)?));
        self.add_note(format!("The file is shared through git and no keychain is available, so it references {}. Set the value in your environment.", format_list(&names)));
        Ok(())
    }
}
