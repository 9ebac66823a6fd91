//! Groups the uses of equal values, and selects the destination of each group.

use std::collections::{BTreeSet, HashMap};

use super::error::{DestinationError, ExtractionError};
use super::{AvailabilityPolicy, MoveOptions, SecretContext};
use crate::change::ChangePlan;
use crate::config::{ConfigFile, PlaintextSecret};
use crate::lint::policy;
use crate::secrets::keychain::{KeychainError, UnlockPolicy};
use crate::secrets::{Destination, SecretId};
use crate::{Error, FileId, Result};

pub const DESTINATIONS: [Destination; 3] = [Destination::Keychain, Destination::Env, Destination::EnvFile];

/// The uses of one value that have the same default and available destinations. Each shared file has its own
/// groups, because its variables are named after its project.
#[derive(Clone)]
pub struct MoveGroup {
    pub value: String,
    pub label: String,
    pub servers: BTreeSet<String>,
    pub short_paths: BTreeSet<String>,
    pub is_shared: bool,
    /// The error for each of `DESTINATIONS`.
    pub destination_errors: [Option<Error>; 3],
    pub destination: Destination,
    /// The requested name, until `is_moved` is set and this is the name in the file.
    pub variable: Option<String>,
    /// The variables that already have the value.
    pub reusable_variables: Vec<String>,
    pub is_moved: bool,
    pub error: Option<Error>,
}

/// The value, the file if it is shared, the default destination and the availability of each destination.
type GroupKey = (String, Option<FileId>, Destination, [bool; 3]);

/// The order of `groups` does not depend on `MoveOptions`, so an index identifies a group across previews.
#[derive(Clone, Default)]
pub struct MoveGroups {
    pub groups: Vec<MoveGroup>,
    indexes: HashMap<GroupKey, usize>,
}

impl MoveGroup {
    pub fn get_destination_error(&self, destination: Destination) -> Option<&Error> {
        self.destination_errors[destination as usize].as_ref()
    }
}

impl ChangePlan<'_> {
    /// Whether the policy of `file` selects the keychain. A malformed policy is an error if its default would
    /// be used unseen, and a note if the user reviews the destination.
    pub(super) fn read_keychain_preference(
        &mut self,
        file: &ConfigFile,
        options: &MoveOptions,
    ) -> Result<bool> {
        match policy::prefers_keychain(file) {
            Err(_) if options.to.is_some() || !file.get_git_status().is_shared() => Ok(false),
            Err(error) if options.availability == AvailabilityPolicy::Preselect => {
                self.add_note(error.format_with_help());
                Ok(true)
            }
            result => result,
        }
    }

    /// Adds `candidate` to its group, and returns the index of that group.
    pub(super) fn assign_group(
        &mut self,
        file: &ConfigFile,
        context: &SecretContext,
        candidate: &PlaintextSecret,
        default: Destination,
        options: &MoveOptions,
    ) -> usize {
        let is_shared = file.get_git_status().is_shared();
        // A check can start a login shell, so a command checks only the destination that it uses.
        let is_checked =
            |to| options.availability == AvailabilityPolicy::Preselect || to == options.to.unwrap_or(default);
        let errors =
            DESTINATIONS.map(|to| is_checked(to).then(|| self.find_error(file, context, to, options))?);
        let key = (
            candidate.value.clone(),
            is_shared.then_some(file.id),
            default,
            errors.each_ref().map(Option::is_none),
        );
        let next_index = self.change.move_groups.groups.len();
        let index = *self.change.move_groups.indexes.entry(key).or_insert(next_index);
        if index == next_index {
            let mut group = MoveGroup {
                value: candidate.value.clone(),
                label: candidate.label.clone(),
                servers: BTreeSet::new(),
                short_paths: BTreeSet::new(),
                is_shared,
                destination_errors: errors,
                destination: options.to.unwrap_or(default),
                variable: options.variable.clone(),
                reusable_variables: Vec::new(),
                is_moved: false,
                error: None,
            };
            if options.availability == AvailabilityPolicy::Preselect {
                self.preselect_destination(&mut group, default, index, options);
            }
            self.change.move_groups.groups.push(group);
        }
        let group = &mut self.change.move_groups.groups[index];
        group.servers.extend(candidate.server.as_ref().map(|it| it.name.clone()));
        group.short_paths.insert(self.before.format_location(file));
        index
    }

    fn preselect_destination(
        &self,
        group: &mut MoveGroup,
        default: Destination,
        index: usize,
        options: &MoveOptions,
    ) {
        use Destination::*;
        group.reusable_variables = self.list_reusable_variables(&group.value);
        let choice = options.choices.iter().find(|it| it.row == index);
        group.variable = choice.and_then(|it| it.variable.clone());
        let is_available = |to: &Destination| group.get_destination_error(*to).is_none();
        let available = [group.destination, default, Keychain, Env, EnvFile].into_iter().find(is_available);
        // The user's own variable needs neither a keychain nor a profile line.
        let is_own = |name: &&String| self.current.user.secret_index.find_variable(name).is_none();
        let own_variable = group.reusable_variables.iter().find(is_own).filter(|_| !is_available(&Env));
        let fallback = own_variable.map_or(default, |_| Env);
        group.variable = group.variable.take().or(own_variable.cloned());
        group.destination = choice.and_then(|it| it.to).or(available).unwrap_or(fallback);
    }

    fn find_error(
        &self,
        file: &ConfigFile,
        context: &SecretContext,
        to: Destination,
        options: &MoveOptions,
    ) -> Option<Error> {
        let is_per_project =
            to == Destination::EnvFile || to == Destination::Keychain && file.get_git_status().is_shared();
        if is_per_project && self.names.linked_file_ids.contains(&file.id) {
            return Some(context.create_error(to, DestinationError::LinkedFile));
        }
        let needs_keychain =
            to != Destination::EnvFile && options.availability != AvailabilityPolicy::AssumeKeychain;
        let Some(source) = needs_keychain.then(|| self.find_keychain_error()).flatten() else {
            return context.find_destination_error(to);
        };
        let has_env_file =
            context.find_destination_error(Destination::EnvFile).is_none() || context.is_container_variable();
        Some(context.create_error(to, DestinationError::NoKeychain { source, has_env_file }))
    }

    /// Returns an error if no keychain is running. A locked keychain is available, since the commit can prompt.
    pub(super) fn find_keychain_error(&self) -> Option<Error> {
        let query_keychain = || {
            let ids = [SecretId::from_seed("availability")];
            let error = self.before.user.keychain.get_secrets(&ids, UnlockPolicy::SHORT_TIMEOUT).err()?;
            matches!(error.downcast_ref(), Some(KeychainError::Unavailable(_))).then_some(error)
        };
        self.names.keychain_error.get_or_init(query_keychain).clone()
    }
}

/// Returns the reason in `error` as a sentence, without the names of the secret and the destination.
pub fn format_reason(error: &Error) -> String {
    let reason = match error.downcast_ref() {
        Some(ExtractionError::UnsupportedDestination {
            source: DestinationError::NoKeychain { .. }, ..
        }) => {
            return "There is no keychain.".into();
        }
        Some(ExtractionError::UnsupportedDestination { source, .. }) => source.to_string(),
        _ => return error.format_with_help(),
    };
    let mut characters = reason.chars();
    format!("{}{}.", characters.next().unwrap_or(' ').to_uppercase(), characters.as_str())
}
