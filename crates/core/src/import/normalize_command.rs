//! Normalizes a command so that it runs in Cursor as it does in the source client.

use serde_json::{Map, Value};

use super::{ImportedServer, directory, fields};
use crate::command_line::program::{RUNNERS, get_base_name, is_path, strip_cmd_wrapper};
use crate::command_line::shell;

pub fn normalize_command(entry: &mut Map<String, Value>, server: &mut ImportedServer) {
    let original_words = fields::get_command_words(entry);
    if original_words.is_empty() {
        return;
    }
    // Lint rules split options at spaces. The size estimate is divided by 8 so that a long prompt stays
    // within the expansion limit.
    let options = original_words.iter().filter(|word| word.starts_with('-'));
    server.try_reserve_bytes(options.map(|option| estimate_split_size(option) / 8).sum());
    let mut words = original_words.clone();
    // Cursor splits a command at its spaces only when there are no arguments.
    let starts_with_runner = words[0].split_once(' ').is_some_and(|(first, _)| RUNNERS.contains(&first));
    if server.try_reserve_bytes(estimate_split_size(&words[0])) && words.len() > 1 && starts_with_runner {
        let split = shell::split_words(&words[0]);
        words.splice(..1, split);
        server.add_note("\"command\" contained arguments, which were moved to \"args\".");
    }
    if !cfg!(windows)
        && get_base_name(&words[0]) == "cmd"
        && server.try_reserve_bytes(estimate_split_size(&words[words.len() - 1]))
        && strip_cmd_wrapper(&mut words)
    {
        server.add_note("\"cmd /c\" was removed, because cmd exists only on Windows.");
    }
    if words.len() == 1 && is_path(&words[0]) && words[0].contains(' ') && !words[0].contains(" -") {
        server
            .add_note("Cursor splits a command without arguments at its spaces, even in a path (reported).");
    }
    if words != original_words {
        fields::set_command_words(entry, words);
    }
    directory::convert_cwd(entry, server);
}

/// Returns an upper bound on the bytes needed to store the words of `line` as separate arguments.
pub fn estimate_split_size(line: &str) -> usize {
    line.matches(char::is_whitespace).count() * 256
}
