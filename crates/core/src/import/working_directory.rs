//! Determines whether an entry depends on its working directory, and sets that directory with an `sh` wrapper
//! or `cwd`.

use super::command_paths::{exists_in_directory, find_directory_option, split_words};
use super::fields::{self, EntryFields};
use crate::command_line::program::{get_base_name, is_absolute_path, is_docker, is_shell};
use crate::cursor::ServerField;
use crate::detection::{self, ValueContext};

/// `$0` is the directory. The command is passed as separate arguments, so the shell does not interpret it.
const CHANGE_DIRECTORY_SCRIPT: &str = r#"cd "$0" && exec "$@""#;
/// Tools that locate their project from the working directory.
const PROJECT_TOOLS: &str = "bundle cargo composer gradle gradlew hatch just mise mix mvn mvnw pdm pipenv pixi \
    rails rake rye sbt swift task";
/// Tool and subcommand pairs that locate their project from the working directory.
const PROJECT_SUBCOMMANDS: [(&str, &str); 9] = [
    ("docker", "compose"),
    ("podman", "compose"),
    ("dotnet", "run"),
    ("dart", "run"),
    ("deno", "task"),
    ("nix", "develop"),
    ("npm", "exec"),
    ("pnpm", "exec"),
    ("yarn", "exec"),
];
/// Bounds the file system lookups for one entry.
const MAX_LOOKUP_COUNT: usize = 32;

/// Whether an entry still depends on its working directory after its relative paths are resolved.
#[derive(Clone, Copy, PartialEq)]
pub enum DirectoryDependence {
    /// The server runs in a container or on another host, or its command specifies the directory.
    None,
    /// The dependency cannot be determined from the entry.
    Unknown,
    Required,
}

pub fn classify_working_directory_dependency(entry: &EntryFields, directory: &str) -> DirectoryDependence {
    let words = split_words(entry);
    let Some((command, args)) = words.split_first() else { return DirectoryDependence::None };
    let program = get_base_name(command);
    let has_option =
        find_directory_option(&program).is_some_and(|it| args.iter().any(|arg| arg.starts_with(it)));
    if has_option
        || program == "ssh"
        || detection::find_placeholder(directory, ValueContext::Named("cwd")).is_some()
    {
        return DirectoryDependence::None;
    }
    if PROJECT_TOOLS.split(' ').any(|tool| tool == program)
        || program.ends_with("-compose")
        || args.first().is_some_and(|arg| PROJECT_SUBCOMMANDS.contains(&(program.as_str(), arg.as_str())))
    {
        return DirectoryDependence::Required;
    }
    let has_python_path =
        entry.get(ServerField::Env.as_str()).is_some_and(|env| env["PYTHONPATH"] == directory);
    if is_docker(&program) || has_python_path {
        return DirectoryDependence::None;
    }
    let is_script = |arg: &String| arg.contains(' ') && !is_absolute_path(arg) && !arg.starts_with("cd ");
    // `artisan` may be a file or a subcommand, so it cannot be made absolute. npx prefers a locally installed
    // package.
    let is_local = |arg: &String| {
        !arg.is_empty()
            && !is_absolute_path(arg)
            && (exists_in_directory(directory, arg)
                || matches!(&*program, "npx" | "bunx")
                    && exists_in_directory(directory, &format!("node_modules/.bin/{arg}")))
    };
    if is_shell(&program) && args.iter().any(is_script) || args.iter().take(MAX_LOOKUP_COUNT).any(is_local) {
        return DirectoryDependence::Required;
    }
    let prefix = directory.trim_end_matches(['/', '\\']);
    let is_named = words.iter().any(|word| word.contains(prefix));
    match (is_named, entry.contains_key("cwd")) {
        (true, _) => DirectoryDependence::None,
        (false, true) => DirectoryDependence::Required,
        (false, false) => DirectoryDependence::Unknown,
    }
}

/// Sets the working directory of `entry` with an `sh` wrapper. On Windows sets only `cwd`, because cmd would
/// interpret the arguments.
pub fn set_working_directory(entry: &mut EntryFields, directory: &str) {
    if cfg!(windows) {
        entry.insert("cwd".to_owned(), directory.into());
        return;
    }
    let wrapper = ["sh", "-c", CHANGE_DIRECTORY_SCRIPT, directory].map(str::to_owned);
    fields::set_command_words(entry, wrapper.into_iter().chain(split_words(entry)).collect());
    entry.shift_remove("cwd");
}
