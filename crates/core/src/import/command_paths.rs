//! Inspects the words of a command for paths and directory options.

use std::path::Path;

use super::fields::{self, EntryFields};
use crate::command_line::program::is_absolute_path;

/// Runners that locate their project from the working directory, each with the option that sets that
/// directory.
const DIRECTORY_OPTIONS: [(&str, &str); 8] = [
    ("uv", "--directory"),
    ("npm", "--prefix"),
    ("pnpm", "--dir"),
    ("yarn", "--cwd"),
    ("bun", "--cwd"),
    ("poetry", "--directory"),
    ("go", "-C"),
    ("make", "-C"),
];

/// Returns the command and its arguments. Like Cursor, splits `command` at spaces if `args` is empty.
pub(super) fn split_words(entry: &EntryFields) -> Vec<String> {
    let words = fields::get_command_words(entry);
    match &words[..] {
        [command]
            if (!is_absolute_path(command) || command.contains(" -"))
                && command.matches(' ').count() <= 64 =>
        {
            crate::cursor::split_command(command).map(str::to_owned).collect()
        }
        _ => words,
    }
}

pub(super) fn find_directory_option(program: &str) -> Option<&'static str> {
    DIRECTORY_OPTIONS.iter().find(|(runner, _)| *runner == program).map(|(_, option)| *option)
}

pub(super) fn exists_in_directory(directory: &str, relative: &str) -> bool {
    let directory = Path::new(directory);
    directory.is_absolute()
        && !crate::filesystem::is_network_path(directory)
        && directory.join(relative).exists()
}
