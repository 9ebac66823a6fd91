//! Finds the server entry that started this launcher, and so the project whose bindings apply.
//!
//! The entry controls the environment and, in Cursor's command line, the working directory. Neither is
//! trusted alone: a project counts only if its config file has an entry that produces this invocation.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::config::ConfigFile;
use crate::cursor::{
    self, LaunchResolver, ServerConfig, ServerField, env_file, launcher_entry, split_command, variables,
};
use crate::jsonc::{Document, Node};
use crate::secrets::find_references;
use crate::{Directories, Environment, Project, Result, Scope};

pub struct Invocation<'a> {
    pub args: &'a [String],
    pub environment: &'a Environment,
    pub directories: &'a Directories,
}

pub struct Origin {
    /// The canonical path of the project or the home directory.
    pub root: PathBuf,
    /// The names of the variables that the entry sets, in `env` or in its env file.
    pub variable_names: BTreeSet<String>,
}

impl Invocation<'_> {
    /// Searches, in order: the parent process's project for an entry with `cwd`, the project that encloses
    /// the working directory, and the global file.
    pub fn find_origin(&self) -> Result<Option<Origin>> {
        let (root, parent_root) = find_enclosing_roots();
        // An unrelated parent's broken file must not stop this project's servers.
        if let Some(parent_root) = parent_root
            && let Ok(Some(origin)) = self.search_root(parent_root, |entry| entry.get("cwd").is_some())
        {
            return Ok(Some(origin));
        }
        for root in root.into_iter().chain(dunce::canonicalize(&self.directories.home)) {
            if let Some(origin) = self.search_root(root, |_| true)? {
                return Ok(Some(origin));
            }
        }
        Ok(None)
    }

    fn search_root(&self, root: PathBuf, is_candidate: fn(&Node) -> bool) -> Result<Option<Origin>> {
        let project = Project { root };
        let file = ConfigFile::load_project(project.clone());
        let entries: Vec<_> = iter_entries(file.require_document()?)
            .filter(|entry| is_candidate(entry))
            .map(ServerConfig::new)
            .filter(|config| self.has_args_of(config) && self.has_variables_of(config))
            .collect();
        if entries.is_empty() {
            return Ok(None);
        }
        let mut variable_names = BTreeSet::new();
        for config in entries {
            variable_names.extend(self.list_variables(&project, &config)?.into_iter().map(|(name, _)| name));
        }
        Ok(Some(Origin { root: project.root, variable_names }))
    }

    /// Returns the name and the unexpanded value of each variable in the `env` and the env file of `config`.
    pub(super) fn list_variables(
        &self,
        project: &Project,
        config: &ServerConfig,
    ) -> Result<Vec<(String, String)>> {
        let members = config.iter_members(ServerField::Env);
        let mut variables: Vec<(String, String)> =
            members.map(|it| (it.key.to_string(), it.value.as_text().unwrap_or_default().into())).collect();
        if let Some(raw_path) = config.get_text(ServerField::EnvFile) {
            let resolver = LaunchResolver {
                directories: self.directories,
                project: Some(project),
                scope: Scope::Project,
                environment: self.environment,
                exported: &BTreeMap::new(),
            };
            let text = env_file::read_env_file_lossy(&resolver.resolve_env_file_path(raw_path))?;
            variables.extend(
                env_file::parse_assignments(&text.unwrap_or_default())
                    .map(|it| (it.key.into(), it.value.into())),
            );
        }
        Ok(variables)
    }

    pub(super) fn has_args_of(&self, config: &ServerConfig) -> bool {
        let mut templates: Vec<_> = config.get_args().iter().filter_map(Node::as_text).collect();
        if templates.is_empty() {
            templates
                .extend(split_command(config.get_text(ServerField::Command).unwrap_or_default()).skip(1));
        }
        templates.len() == self.args.len()
            && templates.iter().zip(self.args).all(|(template, actual)| matches_template(template, actual))
    }

    /// Compares the variables that determine where a bound value goes.
    fn has_variables_of(&self, config: &ServerConfig) -> bool {
        let mut variables = self.environment.variables().iter().filter(|(name, value)| {
            launcher_entry::is_launcher_variable(name)
                || find_references(value).any(|(_, id)| id.get_reference_name().is_some())
        });
        variables.all(|(name, actual)| {
            let is_named =
                |key: &str| if cfg!(windows) { key.eq_ignore_ascii_case(name) } else { key == name };
            match config.iter_members(ServerField::Env).find(|it| is_named(&it.key)) {
                Some(member) => member.value.as_text().is_some_and(|it| matches_template(it, actual)),
                None => config.env_file.is_some(),
            }
        })
    }
}

pub(super) fn iter_entries(document: &Document) -> impl Iterator<Item = &Node> {
    let sections = [cursor::SERVERS, cursor::DISABLED_SERVERS].into_iter();
    sections.filter_map(|key| document.root()?.get(key)).flat_map(Node::members).map(|member| &member.value)
}

/// Returns the root around the working directory and, if it differs, the root around that of the parent process.
pub(super) fn find_enclosing_roots() -> (Option<PathBuf>, Option<PathBuf>) {
    let find_root = |directory: Option<PathBuf>| find_enclosing_root(&dunce::canonicalize(directory?).ok()?);
    let root = find_root(std::env::current_dir().ok());
    let parent_root = find_root(get_parent_directory()).filter(|it| Some(it) != root.as_ref());
    (root, parent_root)
}

/// Returns the nearest ancestor with a config file or `.git`, so that a nested project or repository never
/// counts as the one around it.
fn find_enclosing_root(directory: &Path) -> Option<PathBuf> {
    let is_root = |it: &&Path| {
        it.join(cursor::CURSOR_DIRECTORY).join(cursor::CONFIG_FILE_NAME).exists() || it.join(".git").exists()
    };
    directory.ancestors().find(is_root).map(PathBuf::from)
}

/// Returns whether `template` can expand to `actual`. A variable or a leading `~` matches any text, because
/// Cursor's readers expand them differently.
pub(super) fn matches_template(template: &str, actual: &str) -> bool {
    let tilde = template.starts_with('~').then_some(0..1);
    let wildcards = tilde.into_iter().chain(variables::scan_variables(template).map(|(span, _)| span));
    let (mut rest, mut offset) = (actual, 0);
    for span in wildcards {
        let literal = template.get(offset..span.start).unwrap_or_default();
        let after =
            if offset == 0 { rest.strip_prefix(literal) } else { rest.split_once(literal).map(|it| it.1) };
        let Some(after) = after else { return false };
        (rest, offset) = (after, span.end);
    }
    if offset == 0 { actual == template } else { rest.ends_with(&template[offset..]) }
}

#[cfg(target_os = "linux")]
fn get_parent_directory() -> Option<PathBuf> {
    std::fs::read_link(format!("/proc/{}/cwd", std::os::unix::process::parent_id())).ok()
}

#[cfg(target_os = "macos")]
fn get_parent_directory() -> Option<PathBuf> {
    use std::os::unix::ffi::OsStringExt;

    // SAFETY: the struct consists of integers, so all zeros is a valid value.
    let mut info: libc::proc_vnodepathinfo = unsafe { std::mem::zeroed() };
    let (parent, size) =
        (std::os::unix::process::parent_id() as libc::c_int, size_of_val(&info) as libc::c_int);
    // SAFETY: the buffer is valid for `size` bytes.
    let written =
        unsafe { libc::proc_pidinfo(parent, libc::PROC_PIDVNODEPATHINFO, 0, (&raw mut info).cast(), size) };
    let bytes = info.pvi_cdir.vip_path.iter().flatten().map(|&byte| byte as u8).take_while(|&byte| byte != 0);
    (written == size).then(|| std::ffi::OsString::from_vec(bytes.collect()).into())
}

/// Windows has no documented way to read another process's working directory.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn get_parent_directory() -> Option<PathBuf> {
    None
}

#[cfg(test)]
mod tests {
    use super::matches_template;

    #[test]
    fn matches_variables_with_any_text() {
        assert!(matches_template("${workspaceFolder}/a${/}b.js", "/p/a/b.js"));
        assert!(matches_template("~/a", "/home/u/a") && matches_template("a", "a"));
        assert!(!matches_template("a", "ab") && !matches_template("x${env:A}y", "ay"));
        assert!(!matches_template("ab${env:A}bc", "abc"));
    }
}
