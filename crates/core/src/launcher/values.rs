//! Obtains the value of each reference in a launch: from the keychain, through a binding, or from a command.

use std::collections::{BTreeMap, BTreeSet};

use super::error::LauncherError;
use super::origin::{Invocation, Origin};
use crate::cursor::{LaunchConfig, launcher_entry};
use crate::filesystem::state_file::StateFile;
use crate::secrets::store::{self, SecretValues};
use crate::secrets::{Keychain, SecretId, SecretIndex, SecretString, SourceError, binding, substitution};
use crate::{Directories, Environment, Result, filesystem};

/// Substitutes the references in `launch`, and returns their values.
pub fn insert_values(
    launch: &mut LaunchConfig,
    args: &[String],
    environment: &Environment,
) -> Result<Vec<SecretString>> {
    let ids = substitution::collect_secret_ids(launch);
    let has_names = ids.iter().any(|id| id.get_reference_name().is_some());
    let mut direct_ids = ids.clone();
    direct_ids.retain(|id| id.get_reference_name().is_none());
    if !direct_ids.is_empty() {
        let directories =
            &Directories::from_environment().unwrap_or_else(|_| Directories::from_home("/".as_ref()));
        Invocation { args, environment, directories }.reject_foreign_references(&direct_ids)?;
    }
    // A reference by id works without the data directory, so a failure to read the index is no error here.
    let has_commands =
        || load_command_index().is_some_and(|it| ids.iter().any(|id| it.commands.contains_key(id)));
    let (stored, printed) = if has_names || has_commands() {
        read_indexed_values(
            &Invocation { args, environment, directories: &Directories::from_environment()? },
            ids,
        )?
    } else {
        (store::read_all_values(&Keychain::Direct, &SecretIndex::default(), ids)?, SecretValues::new())
    };
    substitution::substitute_secrets(launch, &stored);
    substitution::substitute_command_values(launch, &printed);
    Ok(stored.into_values().chain(printed.into_values()).collect())
}

/// Returns the secret index if it may have a command. Avoids parsing it otherwise.
fn load_command_index() -> Option<SecretIndex> {
    let directories = Directories::from_environment().ok()?;
    let bytes = filesystem::read_file(&directories.data.join(SecretIndex::FILE), filesystem::IMPORT_LIMIT);
    // The backup of a missing or truncated file may have a command.
    let lacks_commands =
        |bytes: Vec<u8>| bytes.ends_with(b"}\n") && memchr::memmem::find(&bytes, b"\"commands\"").is_none();
    if bytes.ok().flatten().is_some_and(lacks_commands) {
        return None;
    }
    SecretIndex::load(&directories).ok()
}

/// Returns the values of `references` that are in the keychain, and those that commands print.
fn read_indexed_values(
    invocation: &Invocation,
    references: BTreeSet<SecretId>,
) -> Result<(SecretValues, SecretValues)> {
    let proof = invocation.environment.get(launcher_entry::PROOF_VARIABLE);
    let origin = match proof {
        // The entry is not in its file yet. A caller that knows the bound id could reference it directly.
        Some(_) => dunce::canonicalize(".").ok().map(|root| Origin { root, variable_names: BTreeSet::new() }),
        None => invocation.find_origin()?,
    };
    let mut entry_variables = origin.iter().flat_map(|it| &it.variable_names);
    if let Some(variable) = entry_variables.find(|name| launcher_entry::is_data_directory_variable(name)) {
        return Err(SourceError::DataDirectoryOverride { variable: variable.clone() }.into());
    }
    let secret_index = SecretIndex::load(invocation.directories)?;
    let mut ids = BTreeMap::new();
    for reference in references {
        let id = match reference.get_reference_name() {
            Some(_) => find_bound_id(invocation, &secret_index, origin.as_ref(), &reference)?,
            None => reference.clone(),
        };
        if proof.is_some_and(|proof| proof != id.as_str() || secret_index.commands.contains_key(&id)) {
            return Err(LauncherError::InvalidArguments.into());
        }
        ids.insert(reference, id);
    }
    let (commands, keychain_ids): (BTreeSet<_>, _) =
        ids.values().cloned().partition(|id| secret_index.commands.contains_key(id));
    let stored = store::read_all_values(&Keychain::Direct, &secret_index, keychain_ids)?;
    // Without the entry, any variable may be one that it set.
    let mut inherited = invocation.environment.variables().clone();
    inherited.retain(|name, _| {
        origin.as_ref().is_some_and(|it| !it.variable_names.iter().any(|set| set.eq_ignore_ascii_case(name)))
    });
    let mut printed = SecretValues::new();
    for id in commands {
        printed.insert(id.clone(), secret_index.commands[&id].read_value(&inherited)?);
    }
    let key_by_reference = |values: SecretValues| {
        ids.iter().filter_map(|(reference, id)| Some((reference.clone(), values.get(id)?.clone()))).collect()
    };
    Ok((key_by_reference(stored), key_by_reference(printed)))
}

fn find_bound_id(
    invocation: &Invocation,
    secret_index: &SecretIndex,
    origin: Option<&Origin>,
    reference: &SecretId,
) -> Result<SecretId> {
    let name = reference.get_reference_name().unwrap_or_default();
    let Some(Origin { root, .. }) = origin else {
        let directory = std::env::current_dir().unwrap_or_default();
        return Err(LauncherError::EntryNotFound { name: name.into(), directory }.into());
    };
    let is_home = |home: &std::path::Path| dunce::canonicalize(home).is_ok_and(|it| it == *root);
    let bindings = if is_home(&invocation.directories.home) {
        // The recorded path decides, because `HOME` comes from the environment.
        secret_index.bindings.get(binding::GLOBAL_KEY).filter(|it| is_home(it.root.as_ref()))
    } else {
        binding::compute_project_key(root).and_then(|key| secret_index.bindings.get(&key))
    };
    let id = bindings.and_then(|it| it.names.get(name)).cloned();
    id.ok_or_else(|| LauncherError::Unbound { id: reference.clone(), root: root.clone() }.into())
}
