//! Selects and validates the destination of a secret.

use std::path::PathBuf;

use super::container_args::find_container_variable;
use super::error::{DestinationError, ExtractionError};
use crate::change::portable_launcher::find_portable_error;
use crate::config::{ConfigFile, PlaintextSecret, Server};
use crate::cursor::{ServerField, env_file, variables};
use crate::secrets::{Destination, find_references, launcher, managed_env_file, shell_profile};
use crate::{Error, Workspace};

/// A plaintext secret with its config file and server entry.
pub struct SecretContext<'a> {
    workspace: &'a Workspace,
    file: &'a ConfigFile,
    candidate: &'a PlaintextSecret,
    server: Option<Server<'a>>,
}

impl<'a> SecretContext<'a> {
    pub fn new(workspace: &'a Workspace, file: &'a ConfigFile, candidate: &'a PlaintextSecret) -> Self {
        let server =
            candidate.server.as_ref().and_then(|id| workspace.find_server(id.file_id, &id.name, id.on));
        Self { workspace, file, candidate, server: server.filter(|_| !candidate.is_inert) }
    }

    /// A policy can only select the keychain, so it never causes an export.
    pub fn get_default_destination(&self, prefers_keychain: bool) -> Destination {
        let is_portable =
            || self.server.is_some_and(|server| launcher::is_portable_entry(server.get_entry()));
        if self.requires_oauth()
            || self.file.get_git_status().is_shared() && !prefers_keychain && !is_portable()
        {
            Destination::Env
        } else {
            Destination::Keychain
        }
    }

    /// Returns whether the server is remote and has an `auth` block, whose OAuth client the relay cannot use.
    fn requires_oauth(&self) -> bool {
        self.server.is_some_and(|server| server.is_remote() && server.get_config().auth.is_some())
    }

    /// Returns the key and the full value, if the secret is in an `env` variable of a local server.
    pub fn get_env_variable(&self) -> Option<(&'a str, &'a str)> {
        let server = self.server.filter(|server| !server.is_remote())?;
        let (table, key) = self
            .candidate
            .pointer
            .strip_prefix(&server.get_pointer())?
            .split_last()
            .map(|(it, key)| (it, key.into_owned()))?;
        let member = server
            .get_config()
            .get_value(ServerField::Env)?
            .as_object()?
            .get_member(&key)
            .filter(|_| table == ServerField::Env.to_pointer())?;
        Some((&member.key, member.value.as_text()?))
    }

    /// Returns the entry's raw `envFile` value and its resolved path.
    pub fn resolve_env_file(&self) -> Option<(&'a str, PathBuf)> {
        let raw_path = self.server?.get_config().get_text(ServerField::EnvFile)?;
        Some((raw_path, self.workspace.create_resolver(self.file.id).resolve_env_file_path(raw_path)))
    }

    /// Returns whether the env file already defines the key. Another entry or an undo may depend on the
    /// existing definition.
    fn has_env_file_line(&self) -> bool {
        self.resolve_env_file().zip(self.get_env_variable()).is_some_and(|((_, path), (key, _))| {
            self.workspace.user.secret_index.list_env_file_secrets(&path).any(|secret| secret.key == key)
        })
    }

    pub fn find_destination_error(&self, to: Destination) -> Option<Error> {
        let has_env_file = self.server.is_some_and(|server| server.get_config().env_file.is_some());
        let is_managed = |(_, path): (_, PathBuf)| {
            let secret_index = &self.workspace.user.secret_index;
            secret_index.list_env_file_secrets(&path).next().is_some()
                || secret_index.archived_lines.values().any(|line| line.env_file == path)
        };
        let is_literal = |(key, value): (&str, &str)| {
            env_file::format_assignment(key, value).is_some()
                && variables::scan_variables(value).next().is_none()
                && find_references(value).next().is_none()
        };
        let get_env_directory = || self.file.path.with_file_name(managed_env_file::DIRECTORY);
        let source = match to {
            _ if self.candidate.value.contains('\0') => DestinationError::NulCharacter,
            Destination::EnvFile if self.file.path.to_str().is_none() => {
                DestinationError::NonUtf8EnvDirectory { path: get_env_directory() }
            }
            _ if self.workspace.user.directories.data.to_str().is_none() => {
                DestinationError::NonUtf8DataDirectory { path: self.workspace.user.directories.data.clone() }
            }
            Destination::Keychain if self.requires_oauth() => DestinationError::RequiresOAuth,
            Destination::Keychain if self.file.get_git_status().is_shared() => {
                DestinationError::PortableLauncher {
                    source: find_portable_error(self.workspace, self.server.as_ref())?,
                }
            }
            Destination::Env => {
                DestinationError::UnsupportedShell { source: shell_profile::require_supported_shell().err()? }
            }
            Destination::EnvFile if self.get_env_variable().is_none() => DestinationError::NotEnvVariable,
            Destination::EnvFile if self.server.is_some_and(|it| it.get_config().is_relay()) => {
                DestinationError::RemoteServer
            }
            Destination::EnvFile if has_env_file && !self.resolve_env_file().is_some_and(is_managed) => {
                DestinationError::UserDefinedEnvFile
            }
            Destination::EnvFile if self.has_env_file_line() => DestinationError::DuplicateVariable,
            Destination::EnvFile if !has_env_file && get_env_directory().is_symlink() => {
                DestinationError::SymlinkedEnvDirectory { path: get_env_directory() }
            }
            Destination::EnvFile if !self.get_env_variable().is_some_and(is_literal) => {
                DestinationError::UnrepresentableValue
            }
            _ => return None,
        };
        Some(self.create_error(to, source))
    }

    pub fn is_container_variable(&self) -> bool {
        find_container_variable(self.workspace, self.candidate).is_some()
    }

    pub fn create_error(&self, destination: Destination, source: DestinationError) -> Error {
        let server = self.candidate.server.as_ref().map(|server| server.name.clone());
        let label = self.candidate.label.to_string();
        ExtractionError::UnsupportedDestination { label, server, destination, source }.into()
    }
}
