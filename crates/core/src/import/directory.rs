//! Resolves a server's relative paths for Cursor, whose desktop app ignores `cwd`.
//!
//! Cursor starts a project's servers in the project directory, and global ones in the home directory.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::ImportedServer;
use super::command_paths::{exists_in_directory, find_directory_option, split_words};
use super::fields::{self, EntryFields};
use super::working_directory::{
    DirectoryDependence, classify_working_directory_dependency, set_working_directory,
};
use crate::command_line::program::{get_base_name, is_absolute_path, is_docker, is_script, is_shell};
use crate::command_line::variables::PROJECT_DIRECTORY_VARIABLES;
use crate::cursor::ServerField;
use crate::detection::{self, ValueContext};
use crate::{Project, Scope};

const WORKSPACE_VARIABLE: &str = "${workspaceFolder}";
const CWD_NOTE: &str = "It has a \"cwd\", which Cursor's desktop app ignores (reported).";
const RESOLVED_PATHS_NOTE: &str = "Its relative paths were resolved against its project's directory.";
const SHELL_NOTE: &str =
    "It needs its working directory, so sh changes to that directory and then starts it.";
const OTHER_DIRECTORY_NOTE: &str = "Its client starts it in its project's directory, but from this file Cursor \
    does not. If it reads that directory, import it into that project's file instead.";

impl ImportedServer {
    /// Returns `Scope::Project` if the server's project is `project`, otherwise `Scope::Global`.
    pub fn get_default_scope(&self, project: Option<&Project>) -> Scope {
        let is_same = |(source_project, open): (&Path, &Path)| {
            source_project == open || dunce::canonicalize(open).is_ok_and(|open| open == source_project)
        };
        let project_pair = self.project_directory.as_deref().zip(project.map(|it| it.root.as_path()));
        if project_pair.is_some_and(is_same) { Scope::Project } else { Scope::Global }
    }

    /// Returns the entry for the config file of `scope`, with paths that resolve as they do in the source client.
    pub fn resolve_entry(&self, scope: Scope, project: Option<&Project>, home: &Path) -> Value {
        self.resolve_entry_with_note(scope, project, home).0
    }

    /// Returns a note about the server's working directory when it is imported into `scope`, if one applies.
    pub fn describe_directory(
        &self,
        scope: Scope,
        project: Option<&Project>,
        home: &Path,
    ) -> Option<&'static str> {
        let has_directory = self.project_directory.is_some() || self.entry.get("cwd").is_some();
        has_directory.then(|| self.resolve_entry_with_note(scope, project, home).1).flatten()
    }

    /// Replaces `entry` with [`Self::resolve_entry`] and adds its note. Must be called after `apply_answers`.
    pub fn apply_scope(&mut self, scope: Scope, project: Option<&Project>, home: &Path) {
        let (entry, note) = self.resolve_entry_with_note(scope, project, home);
        self.entry = entry;
        note.into_iter().for_each(|note| self.add_note(note));
    }

    fn resolve_entry_with_note(
        &self,
        scope: Scope,
        project: Option<&Project>,
        home: &Path,
    ) -> (Value, Option<&'static str>) {
        let is_in_source_project = scope == Scope::Project
            && (self.project_directory.is_none() || self.get_default_scope(project) == Scope::Project);
        let mut entry =
            if is_in_source_project { self.entry.clone() } else { resolve_entry_in_project(self) };
        let resolved_note = (entry != self.entry).then_some(RESOLVED_PATHS_NOTE);
        let Some(fields) = entry.as_object_mut() else { return (entry, None) };
        if is_in_source_project && has_workspace_cwd(fields) {
            fields.shift_remove("cwd");
        }
        let project =
            self.project_directory.as_deref().and_then(Path::to_str).filter(|_| !is_in_source_project);
        let is_default = |directory: &&str| {
            scope == Scope::Global
                && (["~", "${userHome}"].contains(directory) || Path::new(directory) == home)
        };
        let directory = fields.get("cwd").and_then(Value::as_str).or(project).filter(|it| !is_default(it));
        let Some(directory) = directory.map(str::to_owned) else { return (entry, resolved_note) };
        let dependence = classify_working_directory_dependency(fields, &directory);
        if dependence == DirectoryDependence::Required {
            set_working_directory(fields, &directory);
        }
        let note = match dependence {
            _ if fields.contains_key("cwd") => Some(CWD_NOTE),
            DirectoryDependence::Required => Some(SHELL_NOTE),
            DirectoryDependence::Unknown => Some(OTHER_DIRECTORY_NOTE),
            DirectoryDependence::None => resolved_note,
        };
        (entry, note)
    }

    /// Sets `project_directory`. Reserves and returns an upper bound on the bytes that `directory` adds to
    /// the entry.
    pub(super) fn set_project_directory(&mut self, directory: &Path) -> usize {
        let size = estimate_resolved_size(&self.entry, directory.as_os_str().len());
        self.try_reserve_bytes(size);
        self.project_directory = Some(directory.to_owned());
        size
    }
}

/// Resolves `cwd` against the project directory, and the entry's relative paths against `cwd` if the two differ.
pub fn convert_cwd(entry: &mut EntryFields, server: &mut ImportedServer) {
    let Some(cwd) = entry.get("cwd").and_then(Value::as_str) else {
        if fields::get_command_words(entry)
            .iter()
            .any(|word| word.starts_with("./") || word.starts_with("../"))
        {
            server.add_note("It has a relative path, which Cursor resolves against the project directory only for project servers.");
        }
        return;
    };
    let trimmed = cwd.trim_end_matches(['/', '\\']);
    let variable = trimmed.strip_circumfix("${", '}');
    if cwd.is_empty()
        || [".", WORKSPACE_VARIABLE].contains(&trimmed)
        || variable.is_some_and(|name| PROJECT_DIRECTORY_VARIABLES.contains(&name))
    {
        entry.insert("cwd".to_owned(), WORKSPACE_VARIABLE.into());
        return;
    }
    let is_placeholder = detection::find_placeholder(cwd, ValueContext::Named("cwd")).is_some();
    let directory = if is_absolute_path(cwd) || is_placeholder {
        cwd.to_owned()
    } else {
        join_path(WORKSPACE_VARIABLE, cwd)
    };
    if server.try_reserve_bytes(estimate_resolved_size(&entry.clone().into(), directory.len())) {
        entry.insert("cwd".to_owned(), directory.clone().into());
        if let Some(option) = resolve_relative_paths(entry, &directory) {
            server.add_note(format!("\"cwd\" became the option {option}."));
        }
    }
}

/// Returns the entry with its project directory substituted, so that it is independent of the working directory.
pub fn resolve_entry_in_project(server: &ImportedServer) -> Value {
    let mut entry = server.entry.clone();
    let Some(fields) = entry.as_object_mut() else { return entry };
    let project = server.project_directory.as_deref().and_then(Path::to_str);
    if has_workspace_cwd(fields) || project.is_some() && !fields.contains_key("cwd") {
        resolve_relative_paths(fields, project.unwrap_or(WORKSPACE_VARIABLE));
    }
    if let Some(project) = project {
        let basename = server.project_directory.as_deref().and_then(Path::file_name).unwrap_or_default();
        fields::for_each_string(fields, |field, _, text| {
            if field == ServerField::EnvFile && !is_absolute_path(text) {
                *text = join_path(project, text);
            }
            *text = (text.replace(WORKSPACE_VARIABLE, project))
                .replace("${workspaceFolderBasename}", &basename.to_string_lossy());
        });
    }
    entry
}

/// Returns the server's project directory if it is required as the working directory.
pub fn find_required_directory(server: &ImportedServer) -> Option<PathBuf> {
    let directory = server.project_directory.as_deref()?;
    let dependence = classify_working_directory_dependency(server.entry.as_object()?, directory.to_str()?);
    (dependence == DirectoryDependence::Required).then(|| directory.to_owned())
}

fn has_workspace_cwd(entry: &EntryFields) -> bool {
    entry.get("cwd").is_some_and(|cwd| cwd == WORKSPACE_VARIABLE)
}

fn estimate_resolved_size(entry: &Value, directory_length: usize) -> usize {
    let text = entry.to_string();
    let string_count = text.matches('"').count() / 2;
    (string_count + text.matches("${workspaceFolder").count()).saturating_mul(directory_length)
}

/// Resolves the relative paths of `entry` against `directory`. Returns the runner's option if one replaces `cwd`.
fn resolve_relative_paths(entry: &mut EntryFields, directory: &str) -> Option<&'static str> {
    let mut words = split_words(entry);
    let original_words = words.clone();
    let program = get_base_name(words.first()?);
    let option =
        find_directory_option(&program).filter(|option| !words.iter().any(|word| word.starts_with(option)));
    // `exec`, `dlx` and `x` download a package and run it in the working directory, ignoring the directory
    // option.
    let option = option.filter(|_| {
        !words.get(1).is_some_and(|subcommand| ["exec", "dlx", "x"].contains(&subcommand.as_str()))
    });
    if let Some(option) = option {
        resolve_relative_argument(&mut words[0], directory, false);
        words.splice(1..1, [option.to_owned(), directory.to_owned()]);
        fields::set_command_words(entry, words);
        entry.shift_remove("cwd");
        return Some(option);
    }
    let is_remote = matches!(program.as_str(), "ssh" | "wsl");
    for (index, word) in words.iter_mut().enumerate() {
        let previous = index.checked_sub(1).map_or("", |previous| original_words[previous].as_str());
        let is_shell_script = is_shell(&program) && word.contains(' ');
        if index == 0 {
            if word.contains(['/', '\\']) && !is_absolute_path(word) {
                *word = join_path(directory, word);
            }
        } else if is_docker(&program) {
            // Only host paths are resolved; other path arguments refer to the container's file system.
            match previous {
                "-v" | "--volume" if word.starts_with('.') => {
                    resolve_relative_argument(word, directory, false)
                }
                "--env-file" | "-f" | "--file" => resolve_relative_argument(word, directory, false),
                _ => {}
            }
        } else if !is_remote && !is_shell_script {
            let is_entry_point =
                index < 4 && is_script(word) && !matches!(program.as_str(), "npx" | "bunx" | "uvx");
            resolve_relative_argument(word, directory, is_entry_point || is_directory_option(previous));
        }
    }
    let module = words
        .iter()
        .skip_while(|word| *word != "-m")
        .nth(1)
        .filter(|_| matches!(program.as_str(), "python" | "py"));
    // Python searches the working directory first for a module.
    let is_local_module = module.and_then(|module| module.split('.').next()).is_some_and(|package| {
        entry.contains_key("cwd")
            || exists_in_directory(directory, package)
            || exists_in_directory(directory, &format!("{package}.py"))
    });
    if words != original_words {
        fields::set_command_words(entry, words);
    }
    if is_local_module
        && let Some(env) = entry.entry(ServerField::Env).or_insert(EntryFields::new().into()).as_object_mut()
    {
        env.entry("PYTHONPATH").or_insert(directory.into());
    }
    if !is_docker(&program)
        && let Some(env) = entry.get_mut(ServerField::Env.as_str()).and_then(Value::as_object_mut)
    {
        for (key, value) in env {
            if let Value::String(text) = value {
                resolve_relative_argument(text, directory, key == "PYTHONPATH");
            }
        }
    }
    None
}

/// Prefixes `word`, or the value of `--option=value`, with `directory` if it is a relative path.
fn resolve_relative_argument(word: &mut String, directory: &str, is_known_path: bool) {
    let option_length = word.find('=').filter(|_| word.starts_with('-')).map_or(0, |index| index + 1);
    let (option, path) = word.split_at(option_length);
    if path.is_empty() || is_absolute_path(path) || path.starts_with(['-', '@', '<']) || path.contains("://")
    {
        return;
    }
    let first_segment = path.split(['/', '\\', ':']).next().unwrap_or_default();
    // A word without separators, such as `build`, may be a subcommand even if a directory has that name.
    let exists = || path.contains(['/', '\\', '.']) && exists_in_directory(directory, path);
    if is_known_path
        || is_directory_option(option.trim_end_matches('='))
        || matches!(first_segment, "." | "..")
        || exists()
    {
        *word = format!("{option}{}", join_path(directory, path));
    }
}

fn is_directory_option(word: &str) -> bool {
    word.starts_with("--") && ["-dir", "-directory", "-cwd"].iter().any(|suffix| word.ends_with(suffix))
}

fn join_path(directory: &str, relative: &str) -> String {
    let directory = directory.trim_end_matches(['/', '\\']);
    match relative.strip_prefix('.').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\', ':'])) {
        Some(rest) => format!("{directory}{rest}"),
        None => format!("{directory}/{relative}"),
    }
}
