//! Reduces an entry to the simple commands that it runs. Unlike `command_line::package`, which skips what it
//! does not understand, this records it, because a policy must not pass an entry that it could not read.

use crate::command_line::program::get_base_name;
use crate::command_line::runner::{WSL_OPTIONS, find_operand, find_wrapped_program};
use crate::command_line::shell::parse_assignment;
use crate::command_line::wrappers::{
    MAX_WRAPPER_DEPTH, POSIX_SHELLS, count_prefix_words, find_script_range, is_encoded_command_option,
};
use crate::cursor::launcher_entry::{self, LauncherArgs};
use crate::cursor::variables::{VariableReference, is_valid_name, scan_variables};
use crate::cursor::{ServerField, split_command};
use crate::jsonc::Node;
use crate::lint::EntryContext;

const SHELL_OPERATORS: &[char] = &['&', '|', ';', '<', '>', '(', ')', '`', '\n'];

#[derive(Clone)]
pub struct Word<'a> {
    /// The string value that contains the word.
    pub node: &'a Node,
    pub text: String,
}

impl AsRef<str> for Word<'_> {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

#[derive(Default)]
pub struct EntryCommands<'a> {
    /// Each has at least one word.
    pub commands: Vec<Vec<Word<'a>>>,
    /// The names and values that `env`, a wrapper or a script sets.
    pub variables: Vec<(String, Word<'a>)>,
    /// The scripts whose commands cannot be determined without running a shell.
    pub unparsed_scripts: Vec<&'a Node>,
}

impl<'a> EntryCommands<'a> {
    /// Reads `command` even beside a `url`, because Cursor's readers disagree on which of the two wins.
    pub fn new(entry: &EntryContext<'a>) -> Self {
        let create_word = |node: &'a Node| Word { node, text: node.as_text().unwrap_or_default().into() };
        let members = entry.config.iter_members(ServerField::Env);
        let variables = members.map(|it| (it.key.to_string(), create_word(&it.value))).collect();
        let mut parsed = Self { variables, ..Self::default() };
        if let Some(node) = entry.config.get_value(ServerField::Command) {
            let words: Vec<_> = match entry.config.get_args() {
                [] => split_command(node.as_str().unwrap_or_default())
                    .map(|it| Word { node, text: it.into() })
                    .collect(),
                args => std::iter::once(node).chain(args).map(create_word).collect(),
            };
            parsed.add_command(&words, 0);
        }
        parsed
    }

    fn add_command(&mut self, words: &[Word<'a>], depth: usize) {
        let Some((program, args)) = words.split_first() else { return };
        if depth > MAX_WRAPPER_DEPTH {
            return self.unparsed_scripts.push(program.node);
        }
        let texts = Vec::from_iter(args.iter().map(|it| it.text.as_str()));
        let name = get_system_program_name(&program.text).unwrap_or_default();
        let wrapped_index = match (name.as_str(), &texts[..]) {
            (launcher_entry::PROGRAM, _) => match launcher_entry::parse_args(args, |it| Some(&it.text)) {
                Some(LauncherArgs::Command { args: inner, .. }) => Some(args.len() - inner.len() - 1),
                Some(LauncherArgs::Remote { .. }) => return,
                None => None,
            },
            _ if POSIX_SHELLS.contains(&name.as_str()) => match find_script_range(&name, &texts) {
                Some(range) if texts[..range.start].iter().copied().all(is_harmless_shell_switch) => {
                    return self.add_script(&args[range.start], &args[range.end..], depth);
                }
                _ => None,
            },
            ("cmd", _) => return self.add_cmd_command(program, args, depth),
            // `wsl` passes its arguments to a shell.
            ("wsl", _)
                if texts.iter().any(|it| it.contains(SHELL_OPERATORS) || it.contains(['\\', '\'', '"'])) =>
            {
                return self.unparsed_scripts.push(program.node);
            }
            ("wsl", _) => find_operand(&texts, 0, &WSL_OPTIONS),
            _ => find_wrapped_program(&name, &texts)
                .filter(|index| !texts[..*index].iter().any(|it| *it == "-c" || it.starts_with("--command"))),
        };
        match wrapped_index {
            Some(index) => {
                args[..index].iter().for_each(|word| _ = self.add_assignment(word));
                self.add_command(&args[index..], depth + 1);
            }
            None => {
                self.commands.push(words.to_vec());
                self.add_started_command(&name, words, depth);
            }
        }
    }

    /// Adds the command that the program `name`, the first of `words`, starts. That program is checked too,
    /// because its options can run other code.
    fn add_started_command(&mut self, name: &str, words: &[Word<'a>], depth: usize) {
        let (args, prefix_length) = (&words[1..], count_prefix_words(words));
        let has_wrapper =
            prefix_length > 0 && words.get(prefix_length).is_some_and(|it| !it.text.contains(' '));
        match find_script_range(name, args) {
            Some(range) => match (&words[range.start], &args[range.clone()]) {
                (option, _) if !POSIX_SHELLS.contains(&name) && is_encoded_command_option(&option.text) => {
                    self.unparsed_scripts.push(option.node);
                }
                (_, [script]) => self.add_script(script, &args[range.end..], depth),
                (_, script) => self.add_command(script, depth + 1),
            },
            None if has_wrapper => {
                words[..prefix_length].iter().for_each(|word| _ = self.add_assignment(word));
                self.add_command(&words[prefix_length..], depth + 1);
            }
            None => self.add_nested_runner(args, depth),
        }
    }

    /// Adds the command that a proxy or a container receives, as in `supergateway --stdio "npx server"`.
    fn add_nested_runner(&mut self, args: &[Word<'a>], depth: usize) {
        for (index, word) in args.iter().enumerate() {
            let value = word
                .text
                .split_once('=')
                .filter(|_| word.text.starts_with('-'))
                .map_or(&*word.text, |it| it.1);
            if value == word.text
                && args.get(index + 1).is_some_and(|next| is_package_command(value, &next.text))
            {
                return self.add_command(&args[index..], depth + 1);
            } else if value
                .trim()
                .split_once(' ')
                .is_some_and(|(first, rest)| is_package_command(first, rest))
            {
                self.add_script(&Word { node: word.node, text: value.into() }, &[], depth);
            }
        }
    }

    fn add_cmd_command(&mut self, program: &Word<'a>, args: &[Word<'a>], depth: usize) {
        let switch_count =
            args.iter().take_while(|it| it.text.len() == 2 && it.text.starts_with('/')).count();
        let has_syntax =
            |it: &&Word| it.text.contains(SHELL_OPERATORS) || it.text.contains(['^', '%', '!', '"']);
        match (args.iter().find(has_syntax), &args[switch_count..]) {
            (Some(word), _) => self.unparsed_scripts.push(word.node),
            (None, []) => self.unparsed_scripts.push(program.node),
            (None, [line]) => {
                let words = line.text.split_whitespace().map(|it| Word { node: line.node, text: it.into() });
                self.add_command(&Vec::from_iter(words), depth + 1);
            }
            (None, words) => self.add_command(words, depth + 1),
        }
    }

    /// `parameters` are the values of `$0`, `$1` and so on.
    fn add_script(&mut self, script: &Word<'a>, parameters: &[Word<'a>], depth: usize) {
        // Each expansion of `$@` copies the parameters, so nested scripts could grow exponentially.
        let commands = split_script(&script.text).filter(|_| script.text.matches("$@").count() <= 1);
        let Some(commands) = commands else { return self.unparsed_scripts.push(script.node) };
        for texts in commands {
            let expand = |text: String| match text.as_str() {
                "$@" => parameters.get(1..).unwrap_or_default().to_vec(),
                _ => vec![Word { node: script.node, text }],
            };
            let words = Vec::from_iter(texts.into_iter().flat_map(expand));
            let is_prefix =
                |it: &&Word<'a>| matches!(&*it.text, "exec" | "export") || self.add_assignment(it);
            let start = words.iter().take_while(is_prefix).count();
            if words.get(start).is_some_and(|it| it.text != "cd") {
                self.add_command(&words[start..], depth + 1);
            }
        }
    }

    /// Returns whether `word` is an assignment.
    fn add_assignment(&mut self, word: &Word<'a>) -> bool {
        let Some((name, value)) = parse_assignment(&word.text) else { return false };
        self.variables.push((name.into(), Word { node: word.node, text: value.into() }));
        true
    }
}

/// Returns the base name of `command`, unless it may be a file of the project, such as `./bin/npx`.
pub fn get_system_program_name(command: &str) -> Option<String> {
    (!command.contains(['/', '\\', '$']) || is_system_path(command)).then(|| get_base_name(command))
}

/// Whether `path` is absolute and independent of the project's directory.
pub fn is_system_path(path: &str) -> bool {
    let path = path.strip_prefix("${userHome}").unwrap_or(path);
    let is_absolute = path.starts_with('/') || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    is_absolute && !path.contains('$') && !path.split(['/', '\\']).any(|it| matches!(it, ".." | "proc"))
}

/// Whether `option` is a cluster of POSIX shell options that read no script from the project.
fn is_harmless_shell_switch(option: &str) -> bool {
    option.strip_prefix('-').is_some_and(|letters| letters.chars().all(|letter| "ceilu".contains(letter)))
}

/// Whether `program` downloads a package or an image. `rest` starts with its first argument.
fn is_package_command(program: &str, rest: &str) -> bool {
    matches!(
        (get_base_name(program).as_str(), rest.split_whitespace().next()),
        ("npx" | "bunx" | "pnpx" | "uvx" | "pipx", _)
            | ("docker" | "podman" | "nerdctl", Some("run"))
            | ("pnpm" | "yarn", Some("dlx"))
            | ("npm", Some("exec" | "x"))
            | ("bun", Some("x"))
            | ("uv", Some("tool"))
    )
}

/// Splits a POSIX shell script into the words of its commands. Returns `None` if it has any syntax other than
/// quotes, Cursor's variables and command separators.
fn split_script(script: &str) -> Option<Vec<Vec<String>>> {
    // Cursor inserts the default of `${NAME:-text}` before the shell parses the script.
    if script.contains(['`', '\\']) || script.contains("$(") || script.contains("$'") || script.contains(":-")
    {
        return None;
    }
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), None::<String>);
    let mut rest = script;
    while let Some(first) = rest.chars().next() {
        let is_variable = rest.starts_with("${");
        let (token, after) = rest.split_at(if is_variable { rest.find('}')? + 1 } else { first.len_utf8() });
        rest = after;
        match first {
            '\'' | '"' => {
                let (quoted, after) = rest.split_once(first)?;
                word.get_or_insert_default().push_str(quoted);
                rest = after;
            }
            ' ' | '\t' => words.extend(word.take()),
            '\n' | ';' | '&' | '|' => {
                words.extend(word.take());
                commands.push(std::mem::take(&mut words));
            }
            '<' | '>' | '(' | ')' | '{' | '#' | '*' => return None,
            // The shell splits an unquoted variable into words, and the entry itself can set its value.
            '$' if !is_cursor_variable(token) => return None,
            _ => word.get_or_insert_default().push_str(token),
        }
    }
    words.extend(word);
    commands.push(words);
    Some(commands)
}

fn is_cursor_variable(text: &str) -> bool {
    match scan_variables(text).next() {
        Some((_, VariableReference::Env(name))) => is_valid_name(name),
        variable => matches!(variable, Some((_, VariableReference::BuiltIn(_)))),
    }
}

/// Whether Cursor, a shell or the launcher replaces a part of `text`.
pub fn has_variable(text: &str) -> bool {
    text.contains('$') || crate::secrets::find_references(text).next().is_some()
}
