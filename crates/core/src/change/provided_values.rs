//! The part of a change that records the values of a set-up, creates its env files, and removes both on undo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::cursor::env_file;
use crate::filesystem::{self, state_file};
use crate::history::ProvidedValue;
use crate::secrets::{ExposeSecret, SecretId, SecretIndex, SecretString};
use crate::{Diagnostic, ErrorCode, Remediation, Result, SuggestedAction, Workspace};

#[derive(Clone, Default)]
pub struct ProvidedValues {
    pub values: Vec<ProvidedValue>,
    /// The config files that use `values`, which determine the projects that list the record.
    pub config_paths: BTreeSet<PathBuf>,
    /// Not in `Change::files`, so that no diff or record contains their text.
    pub env_files: Vec<(PathBuf, SecretString)>,
    /// The values that an undo removes.
    pub removed: Vec<ProvidedValue>,
}

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("The checklist no longer has one of the entered values.")]
    StaleInput,
    #[error("No value was entered.")]
    NoValues,
    #[error("Cannot save {name}. {source}")]
    InvalidValue { name: String, source: crate::Error },
    #[error("An env file cannot hold this value: it has a line break, or quotes that Cursor would remove.")]
    UnrepresentableValue,
    #[error("Line {line_number} is not of the form NAME=value.")]
    InvalidEnvLine { line_number: usize },
    #[error("git does not ignore {short_path}, so a secret in it could be committed.")]
    EnvFileNotIgnored { short_path: String },
    #[error("It is unknown whether git ignores {short_path}.")]
    UnknownGitStatus { short_path: String },
    #[error("{short_path} is not in the project's working files, so mcpdesk does not create it.")]
    EnvFileOutsideProject { short_path: String },
    #[error("Another program created {}.", path.display())]
    EnvFileExists { path: PathBuf },
    #[error("Cannot undo the set-up: {} was edited since.", path.display())]
    EnvFileEdited { path: PathBuf },
    #[error("Cannot undo that change: no copy of {names} was kept.")]
    ValuesRemoved { names: String },
}

impl Diagnostic for SetupError {
    fn code(&self) -> ErrorCode {
        match self {
            Self::StaleInput | Self::EnvFileExists { .. } | Self::EnvFileEdited { .. } => ErrorCode::Conflict,
            Self::InvalidValue { source, .. } => source.code(),
            _ => ErrorCode::Invalid,
        }
    }

    fn remediation(&self) -> Remediation {
        Remediation::new(match self {
            Self::InvalidValue { source, .. } => return source.remediation(),
            Self::ValuesRemoved { .. } => return SuggestedAction::SetUp.into(),
            Self::StaleInput | Self::EnvFileExists { .. } => "Check the list, then save again.",
            Self::NoValues => "Enter a value first.",
            Self::UnrepresentableValue | Self::InvalidEnvLine { .. } => "Correct the value.",
            Self::EnvFileNotIgnored { .. } => {
                "Add it to `.gitignore` first, and untrack it if git tracks it."
            }
            Self::UnknownGitStatus { .. } => "Check the permissions of the repository.",
            Self::EnvFileOutsideProject { .. } => "If you trust the entry, create the file yourself.",
            Self::EnvFileEdited { .. } => "Move or delete that file, then undo again.",
        })
    }
}

impl ProvidedValues {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.removed.is_empty()
    }

    /// Creates each file with owner-only permissions. Never overwrites one.
    pub fn create_env_files(&self, workspace: &Workspace) -> Result<()> {
        for (path, text) in &self.env_files {
            let _lock = state_file::acquire_lock(&workspace.user.directories)?;
            if !filesystem::replace_file_if_unchanged(path, None, Some(text.expose_secret().as_bytes()))? {
                return Err(SetupError::EnvFileExists { path: path.clone() }.into());
            }
        }
        Ok(())
    }

    /// Deletes the files of `create_env_files`. A failure is logged, since the caller returns the original error.
    pub fn roll_back(&self) {
        for (path, text) in &self.env_files {
            let expected = text.expose_secret().as_bytes();
            if let Err(error) = filesystem::replace_file_if_unchanged(path, Some(expected), None) {
                tracing::warn!("Cannot delete the env file of a failed change: {error}");
            }
        }
    }

    /// Returns `secret_index` without the `removed` values.
    pub fn remove_from_index(&self, secret_index: &SecretIndex) -> SecretIndex {
        let mut secret_index = secret_index.clone();
        for value in &self.removed {
            match value {
                ProvidedValue::Binding { key, name, .. } => {
                    secret_index.bindings.get_mut(key).and_then(|it| it.names.remove(name));
                }
                ProvidedValue::Variable { name, .. } => {
                    secret_index.variables.remove(name);
                    secret_index.inactive_variables.remove(name);
                    secret_index.confirmed_projects.remove(name);
                }
                ProvidedValue::Reference { secret, was_indexed: false, .. } => {
                    secret_index.remove_secrets(&[secret.clone()].into());
                }
                ProvidedValue::Reference { .. } | ProvidedValue::EnvFile { .. } => {}
            }
        }
        secret_index.bindings.retain(|_, bindings| !bindings.names.is_empty());
        secret_index
    }

    pub fn delete_env_files(&self) -> Result<()> {
        for value in &self.removed {
            if let ProvidedValue::EnvFile { path, salt, hash } = value
                && let Some(text) = read_unedited_file(path, salt, hash)?
                && !filesystem::replace_file_if_unchanged(path, Some(text.as_bytes()), None)?
            {
                return Err(SetupError::EnvFileEdited { path: path.clone() }.into());
            }
        }
        Ok(())
    }
}

pub fn hash_env_file(salt: &SecretId, text: &str) -> String {
    SecretId::from_seed(&format!("{salt} {text}")).to_string()
}

/// Returns the text of the env file at `path`, or `None` if it was deleted. Fails unless it matches `hash`.
pub fn read_unedited_file(path: &Path, salt: &SecretId, hash: &str) -> Result<Option<String>> {
    match env_file::read_env_file_lossy(path)? {
        Some(text) if hash_env_file(salt, &text) != hash => {
            Err(SetupError::EnvFileEdited { path: path.into() }.into())
        }
        text => Ok(text),
    }
}
