//! Resolves an entry to a `Launch`, following the reported behaviour of the desktop app.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use super::variables::{self, VariableReference};
use super::{LaunchConfig, RemoteLaunch, ResolveError, ServerConfig, ServerField, StdioLaunch, env_file};
use crate::jsonc::{Node, apply_splices};
use crate::secret_id::SecretId;
use crate::{Directories, Environment, Project, Result, Scope, filesystem};

#[derive(Clone, Copy)]
pub struct LaunchResolver<'a> {
    pub directories: &'a Directories,
    pub project: Option<&'a Project>,
    pub scope: Scope,
    pub environment: &'a Environment,
    /// Maps exported variable names to stored secrets.
    pub exported: &'a BTreeMap<String, SecretId>,
}

impl<'a> LaunchResolver<'a> {
    /// Stored secrets remain references in the result; the caller substitutes their values.
    pub fn resolve_launch(&self, entry: &Node) -> Result<LaunchConfig> {
        let config = ServerConfig::new(entry);
        let expand_members = |field| {
            config.iter_members(field).filter_map(|it| {
                Some((it.key.to_string(), self.expand_variables(it.value.as_text()?).into_owned()))
            })
        };
        let command = match (config.get_text(ServerField::Command), config.get_text(ServerField::Url)) {
            (_, Some(url)) if config.is_remote() => {
                return Ok(LaunchConfig::Remote(RemoteLaunch {
                    url: self.expand_variables(url).into(),
                    headers: expand_members(ServerField::Headers).collect(),
                    auth: config.auth.map(|_| expand_members(ServerField::Auth).collect()),
                }));
            }
            (Some(command), _) => command,
            (None, Some(_)) => return Err(ResolveError::InvalidCommandWithUrl.into()),
            (None, None) => return Err(ResolveError::MissingCommandAndUrl.into()),
        };
        let arguments = config.get_args().iter().filter_map(Node::as_text);
        let mut args: Vec<String> =
            arguments.map(|argument| self.expand_argument(argument, &config).into()).collect();
        let mut program = self.expand_variables(command).into_owned();
        if args.is_empty() {
            args = split_command(&program).map(|word| self.expand_tilde(word.into()).into()).collect();
            program = if args.is_empty() { String::new() } else { args.remove(0) };
        }
        let mut env = BTreeMap::new();
        if let Some(path) = config
            .get_text(ServerField::EnvFile)
            .map(|path| self.resolve_env_file_path(path))
            .filter(|path| !filesystem::is_network_path(path))
        {
            let contents = env_file::read_env_file(&path)?.unwrap_or_default();
            env.extend(
                env_file::parse_assignments(&contents).map(|pair| (pair.key.into(), pair.value.into())),
            );
        }
        env.extend(expand_members(ServerField::Env));
        let program = self.expand_tilde(program.into()).into();
        Ok(LaunchConfig::Stdio(StdioLaunch {
            program,
            args,
            env,
            working_directory: self.get_working_directory().into(),
        }))
    }

    /// Returns the value of `name`. An exported variable resolves to its secret reference, which requires
    /// neither a restart nor keychain access.
    pub fn get_variable(&self, name: &str) -> Option<Cow<'a, str>> {
        match self.exported.get(name) {
            Some(id) => Some(id.to_reference().into()),
            None => self.environment.get(name).map(Cow::from),
        }
    }

    /// Returns `None` if Cursor leaves `variable` unexpanded.
    pub fn resolve_variable(&self, variable: VariableReference) -> Option<String> {
        let project = self.project.map(|project| &project.root);
        match variable {
            VariableReference::Env(name) => Some(self.get_variable(name).unwrap_or_default().into()),
            VariableReference::Bare { name, default } => {
                let value = self.get_variable(name).filter(|value| !value.is_empty() || default.is_none());
                value.map(String::from).or(default.map(String::from))
            }
            VariableReference::BuiltIn("userHome") => Some(self.directories.home.display().to_string()),
            VariableReference::BuiltIn("workspaceFolder") => Some(project?.display().to_string()),
            VariableReference::BuiltIn("workspaceFolderBasename") => {
                Some(project?.file_name()?.display().to_string())
            }
            VariableReference::BuiltIn(_) => Some(MAIN_SEPARATOR_STR.into()),
            VariableReference::Other(_) => None,
        }
    }

    pub fn expand_variables<'t>(&self, text: &'t str) -> Cow<'t, str> {
        expand_variables_with(text, |variable| self.resolve_variable(variable))
    }

    pub fn expand_argument<'t>(&self, text: &'t str, config: &ServerConfig) -> Cow<'t, str> {
        self.expand_tilde(expand_variables_with(text, |it| {
            self.resolve_variable(it).filter(|_| !is_expanded_by_server(it, config))
        }))
    }

    pub fn expand_tilde<'t>(&self, text: Cow<'t, str>) -> Cow<'t, str> {
        match text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\'])) {
            Some(rest) => format!("{}{rest}", self.directories.home.display()).into(),
            None => text,
        }
    }

    /// Returns the root directory of `scope`, falling back to the home directory.
    pub fn get_working_directory(&self) -> &'a Path {
        self.project.filter(|_| self.scope == Scope::Project).map_or(&self.directories.home, |it| &it.root)
    }

    pub fn resolve_env_file_path(&self, raw_path: &str) -> PathBuf {
        self.project
            .map_or(&self.directories.home, |project| &project.root)
            .join(&*self.expand_variables(raw_path))
    }

    /// Returns the `env.PATH` of `entry`, falling back to Cursor's PATH.
    pub fn get_search_path(&self, entry: &Node) -> Cow<'a, str> {
        match ServerConfig::new(entry).get_path_variable() {
            Some(path) => self.expand_variables(path).into_owned().into(),
            None => self.environment.get("PATH").unwrap_or_default().into(),
        }
    }

    /// Resolves `program` against `search_path`, skipping network paths.
    pub fn locate_program(&self, program: &str, search_path: &str) -> Option<PathBuf> {
        let local =
            std::env::split_paths(search_path).filter(|directory| !filesystem::is_network_path(directory));
        let search_path =
            std::env::join_paths(local).ok().filter(|_| !filesystem::is_network_path(program.as_ref()))?;
        super::find_program(program, search_path.to_str()?, self.get_working_directory())
    }
}

/// Splits `command` at spaces, as Cursor does when `args` is empty.
pub fn split_command(command: &str) -> impl Iterator<Item = &str> {
    command.split(' ').filter(|word| !word.is_empty())
}

/// Returns whether `variable` has the form `${X}` with `X` defined in the `env` of `config`. The server
/// expands such a variable in `args`.
pub fn is_expanded_by_server(variable: VariableReference, config: &ServerConfig) -> bool {
    matches!(variable, VariableReference::Bare { name, .. } if config.get_env_value(name).is_some())
}

pub fn expand_variables_with<'t>(
    text: &'t str,
    get_value: impl Fn(VariableReference) -> Option<String>,
) -> Cow<'t, str> {
    let values: Vec<_> =
        variables::scan_variables(text).filter_map(|(span, it)| Some((span, get_value(it)?))).collect();
    if values.is_empty() { text.into() } else { apply_splices(text, values).into() }
}
