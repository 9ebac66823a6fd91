use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::binding::ProjectBindings;
use super::command::SecretCommand;
use super::{Destination, SecretId, find_references};
use crate::cursor::variables::{self, VariableReference};
use crate::filesystem::native_paths;
use crate::filesystem::state_file::{self, StateFile, StoreLock};
use crate::jsonc::Span;
use crate::secret_id::HEX_DIGIT_COUNT;
use crate::{Directories, Error, Result, filesystem};

const BACKUP_FILE: &str = "secrets.backup.json";
/// The prefix of the `key` of a previous value in the keychain.
pub const PREVIOUS_KEY_PREFIX: &str = "Previous ";
/// The prefix of the name of an env file that holds a previous value. A random id follows.
pub const PREVIOUS_FILE_PREFIX: &str = "replaced-";

/// The `(SecretId, Destination)` pairs of the stored secrets that config files reference.
pub type SecretUseSet = BTreeSet<(SecretId, Destination)>;

/// The metadata of all stored secrets. Contains no secret values.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SecretIndex {
    pub secrets: BTreeMap<SecretId, StoredSecret>,
    /// Maps the name of each variable that mcpdesk exports from the shell profile to its secret id.
    pub variables: BTreeMap<String, SecretId>,
    /// The variables that are not exported because no known config file references them. The names are
    /// retained so that an undo can export the variables again.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inactive_variables: BTreeMap<String, SecretId>,
    /// The paths of the shell profiles to which mcpdesk added its export command.
    #[serde(default)]
    pub profiles: BTreeSet<PathBuf>,
    /// The root directories of the projects whose config files have referenced a stored secret.
    #[serde(default, with = "native_paths")]
    pub projects: BTreeSet<PathBuf>,
    /// The last known references of each of `projects`. Used when the project is moved or unreadable.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", with = "native_paths::in_keys")]
    pub project_uses: BTreeMap<PathBuf, SecretUseSet>,
    /// The secrets whose env file line was removed when their last reference was removed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub archived_lines: BTreeMap<SecretId, ArchivedLine>,
    /// For each secret, the paths of the files that contained its current value in plaintext.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", with = "native_paths::in_values")]
    pub source_files: BTreeMap<SecretId, BTreeSet<PathBuf>>,
    /// The salted hash of each value written to an env file, to detect edits by the user.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub value_hashes: BTreeMap<SecretId, String>,
    /// The names that each project's references are bound to, by `binding::compute_project_key`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bindings: BTreeMap<String, ProjectBindings>,
    /// The secrets whose value the launcher gets from a command. A keychain item of such a secret is outdated,
    /// and is kept for undo.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub commands: BTreeMap<SecretId, SecretCommand>,
    /// For each managed variable, the roots of the projects for which its value was given or confirmed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", with = "native_paths::in_values")]
    pub confirmed_projects: BTreeMap<String, BTreeSet<PathBuf>>,
    /// The `binding::compute_directory_key` of each of `projects`, which distinguishes a renamed project from
    /// another one that uses the same variable.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", with = "native_paths::in_keys")]
    pub directory_keys: BTreeMap<PathBuf, String>,
    /// The ids that mcpdesk wrote into each project's file, by `binding::compute_directory_key`. `None` in the
    /// index of an older release, which added to `projects` only when it wrote a project's file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grants: Option<BTreeMap<String, BTreeSet<SecretId>>>,
    /// The number of times that each secret's value was written, to detect an outdated test result.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub revisions: BTreeMap<SecretId, u64>,
    #[serde(skip)]
    pub integrity: IndexIntegrity,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredSecret {
    pub id: SecretId,
    /// The server name that, with `key`, identifies the field from which the secret was first stored.
    pub server: String,
    pub key: String,
    /// The env file that stores the value under `key`, or `None` if the value is in the keychain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env_file: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArchivedLine {
    pub env_file: PathBuf,
    /// The id of the history record that removed the secret's last reference.
    pub record: u64,
}

/// The state of `secrets.json` when the index was loaded.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum IndexIntegrity {
    #[default]
    Intact,
    /// Neither the file nor its backup exists.
    Absent,
    /// The index was loaded from the backup. Contains the reason for the fallback.
    Recovered(String),
    /// Loading failed, so the index is empty and the set of stored secrets is unknown.
    Unreadable(Error),
}

impl StoredSecret {
    pub fn get_name(&self) -> String {
        format!("{} of {}", self.key, self.server)
    }

    /// Returns the label of the secret's keychain item.
    pub fn get_label(&self) -> String {
        format!("mcpdesk: {}", self.get_name())
    }
}

/// `secrets.json` is the only mapping from a variable to its secret id, so `save` also writes a backup.
impl StateFile for SecretIndex {
    const FILE: &str = "secrets.json";

    fn load(directories: &Directories) -> Result<Self> {
        let (path, backup_path) = (directories.data.join(Self::FILE), directories.data.join(BACKUP_FILE));
        let recover =
            |secret_index, reason| Self { integrity: IndexIntegrity::Recovered(reason), ..secret_index };
        let Some(bytes) = filesystem::read_file(&path, filesystem::IMPORT_LIMIT)? else {
            return Ok(match Self::read_file(&backup_path)? {
                Some(backup) => recover(backup, format!("{} is missing.", path.display())),
                None => Self { integrity: IndexIntegrity::Absent, ..Self::default() },
            });
        };
        state_file::decode_state(&path, &bytes).or_else(|error| match Self::read_file(&backup_path) {
            Ok(Some(backup)) if !has_later_version(&bytes) => Ok(recover(backup, error.to_string())),
            _ => Err(error),
        })
    }

    fn save(&self, directories: &Directories, _lock: &StoreLock) -> Result<()> {
        let path = directories.data.join(Self::FILE);
        let bytes = state_file::encode_state(&path, self)?;
        filesystem::write_file(&directories.data.join(BACKUP_FILE), &bytes)?;
        filesystem::write_file(&path, &bytes)
    }
}

impl SecretIndex {
    /// Returns the display name of the secret `id`, or `id` itself if it is not indexed.
    pub(crate) fn get_secret_name(&self, id: &SecretId) -> String {
        self.secrets.get(id).map_or_else(|| id.to_string(), StoredSecret::get_name)
    }

    /// Loads the index for read-only use. A load error is stored in `integrity` instead of returned, so that
    /// the config files can still be displayed.
    pub fn load_or_empty(directories: &Directories) -> Self {
        Self::load(directories)
            .unwrap_or_else(|error| Self { integrity: IndexIntegrity::Unreadable(error), ..Self::default() })
    }

    pub fn require_readable(&self) -> Result<()> {
        if let IndexIntegrity::Unreadable(error) = &self.integrity { Err(error.clone()) } else { Ok(()) }
    }

    /// Returns whether the backup file exists. Older releases did not write one.
    pub fn has_backup(directories: &Directories) -> bool {
        directories.data.join(BACKUP_FILE).exists()
    }

    /// Returns the secret id of the managed variable `name`, whether it is exported or inactive.
    pub fn find_variable(&self, name: &str) -> Option<&SecretId> {
        self.variables.get(name).or_else(|| self.inactive_variables.get(name))
    }

    /// Maps each secret id to the name of its managed variable, whether exported or inactive.
    pub fn get_variable_names(&self) -> BTreeMap<&SecretId, &String> {
        self.inactive_variables.iter().chain(&self.variables).map(|(name, id)| (id, name)).collect()
    }

    /// Returns the spans of `text` that refer to a stored secret, by reference or by managed variable.
    pub fn find_secret_uses(&self, text: &str) -> Vec<(Span, SecretId, Destination)> {
        let by_variable = variables::scan_variables(text).filter_map(|(span, variable)| match variable {
            VariableReference::Env(name) => Some((span, self.find_variable(name)?.clone(), Destination::Env)),
            _ => None,
        });
        find_references(text).map(|(span, id)| (span, id, Destination::Keychain)).chain(by_variable).collect()
    }

    pub fn list_env_file_secrets<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a StoredSecret> {
        self.secrets.values().filter(move |secret| secret.env_file.as_deref() == Some(path))
    }

    /// Groups the secrets by env file path. An env file that was deleted with its last reference maps to its
    /// most recently archived secrets.
    pub fn group_by_env_file(&self) -> HashMap<&Path, Vec<&StoredSecret>> {
        let mut files = HashMap::<_, Vec<_>>::new();
        for secret in self.secrets.values() {
            if let Some(path) = &secret.env_file {
                files.entry(path.as_path()).or_default().push(secret);
            }
        }
        let mut archived: Vec<_> = self.archived_lines.iter().collect();
        archived.retain(|(_, line)| !files.contains_key(&*line.env_file) && !line.env_file.exists());
        archived.sort_by_key(|(_, line)| std::cmp::Reverse(line.record));
        let mut latest_records = HashMap::new();
        for (id, ArchivedLine { env_file, record }) in archived {
            if latest_records.entry(env_file).or_insert(record) == &record {
                files.entry(env_file).or_default().extend(self.secrets.get(id));
            }
        }
        files
    }

    /// Returns the name of the variable that currently exports `id`.
    pub fn find_exported_variable(&self, id: &SecretId) -> Option<&str> {
        self.variables.iter().find(|(_, exported)| *exported == id).map(|(name, _)| name.as_str())
    }

    /// Returns whether `secret` holds a value that a rotation replaced, which is stored only for undo.
    pub fn is_previous_value(&self, secret: &StoredSecret) -> bool {
        let archived_path = self.archived_lines.get(&secret.id).map(|line| &line.env_file);
        let file_name =
            archived_path.or(secret.env_file.as_ref()).and_then(|path| path.file_name()?.to_str());
        secret.key.starts_with(PREVIOUS_KEY_PREFIX)
            || file_name.is_some_and(|name| {
                name.strip_circumfix(PREVIOUS_FILE_PREFIX, ".env")
                    .is_some_and(|id| id.len() == HEX_DIGIT_COUNT)
            })
    }

    /// Returns the storage destination of `secret`, even if no config file references it.
    pub fn get_destination(&self, secret: &StoredSecret) -> Destination {
        match secret.env_file {
            Some(_) => Destination::EnvFile,
            None if self.find_exported_variable(&secret.id).is_some() => Destination::Env,
            None => Destination::Keychain,
        }
    }

    /// Removes `ids` from every map except `variables`. The caller must stop exporting those variables.
    pub fn remove_secrets(&mut self, ids: &BTreeSet<SecretId>) {
        self.secrets.retain(|id, _| !ids.contains(id));
        self.inactive_variables.retain(|_, id| !ids.contains(id));
        self.confirmed_projects.retain(|name, _| {
            self.variables.contains_key(name) || self.inactive_variables.contains_key(name)
        });
        self.archived_lines.retain(|id, _| !ids.contains(id));
        self.source_files.retain(|id, _| !ids.contains(id));
        self.value_hashes.retain(|id, _| !ids.contains(id));
        self.commands.retain(|id, _| !ids.contains(id));
        self.revisions.retain(|id, _| !ids.contains(id));
        if let Some(grants) = &mut self.grants {
            grants.retain(|_, granted_ids| {
                granted_ids.retain(|id| !ids.contains(id));
                !granted_ids.is_empty()
            });
        }
        self.bindings.retain(|_, bindings| {
            bindings.names.retain(|_, id| !ids.contains(id));
            !bindings.names.is_empty()
        });
        self.project_uses.values_mut().for_each(|uses| uses.retain(|(id, _)| !ids.contains(id)));
    }

    fn read_file(path: &Path) -> Result<Option<Self>> {
        filesystem::read_file(path, filesystem::IMPORT_LIMIT)?
            .map(|bytes| state_file::decode_state(path, &bytes))
            .transpose()
    }
}

fn has_later_version(bytes: &[u8]) -> bool {
    serde_json::from_slice::<serde_json::Value>(bytes).is_ok_and(|file| {
        file["version"].as_u64().is_some_and(|version| version > state_file::VERSION.into())
    })
}
