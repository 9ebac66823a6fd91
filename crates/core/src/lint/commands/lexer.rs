//! Splits an inline script into commands, with the syntax that sh, cmd and PowerShell have in common.
//!
//! `command_line::shell` cannot be used, because it discards the pipes and substitutions.

use super::nesting::{NestedCommand, extract_nested_command};
use super::{Command, Word};
use crate::command_line::program::get_base_name;
use crate::command_line::wrappers::count_prefix_words;
use crate::jsonc::Node;

/// The nesting limit of scripts and substitutions, which bounds the stack and the number of passes.
const MAX_DEPTH: usize = 16;

/// Appends `command`, whose words are all in `args`, and then the commands that it starts.
pub fn add_command<'a>(mut command: Command<'a>, depth: usize, commands: &mut Vec<Command<'a>>) {
    if command.args.is_empty() {
        return;
    }
    let prefix_length = count_prefix_words(&command.args);
    command.prefix = command.args.drain(..prefix_length).collect();
    command.program_word = (!command.args.is_empty()).then(|| command.args.remove(0));
    command.program = command.program_word.as_ref().map_or_default(|word| get_base_name(&word.text));
    let nested = (depth < MAX_DEPTH).then(|| extract_nested_command(&mut command)).flatten();
    let input = if command.program == "wsl" { command.input.clone() } else { 0..0 };
    commands.push(command);
    match nested {
        Some(NestedCommand::Words(args)) => {
            add_command(Command { args, input, ..Command::default() }, depth + 1, commands);
        }
        Some(NestedCommand::Script(parts)) => {
            let (mut script, mut sources) = (String::new(), Vec::new());
            for part in parts {
                sources.push((script.len(), part.node));
                // A space would be escaped by the backslash that ends a Windows path.
                script.extend([&*part.text, "\t"]);
            }
            parse_script(&script, &sources, depth + 1, commands);
        }
        None => {}
    }
}

/// Appends the commands of `script` to `commands`. `sources` lists the nodes that `script` was joined from,
/// each with its start offset. The first offset must be 0.
pub fn parse_script<'a>(
    script: &str,
    sources: &[(usize, &'a Node)],
    depth: usize,
    commands: &mut Vec<Command<'a>>,
) {
    ScriptLexer { script, rest: script, sources, commands }.parse_list(None, depth);
}

struct ScriptLexer<'a, 's> {
    script: &'s str,
    rest: &'s str,
    sources: &'s [(usize, &'a Node)],
    commands: &'s mut Vec<Command<'a>>,
}

impl<'a> ScriptLexer<'a, '_> {
    /// Parses commands up to and including `terminator`, or to the end of the script.
    fn parse_list(&mut self, terminator: Option<char>, depth: usize) {
        let mut pipeline_start = self.commands.len();
        loop {
            let input = pipeline_start..self.commands.len();
            let command = Command { input, ..self.parse_command(terminator, depth) };
            add_command(command, depth, self.commands);
            if self.consume_prefix("|&") || !self.consume_prefix("||") && self.consume_prefix("|") {
                self.rest = self.rest.trim_start();
                continue;
            }
            if self.rest.is_empty() || terminator.is_some_and(|it| self.rest.starts_with(it)) {
                self.next_char();
                return;
            }
            self.rest = self.rest.strip_prefix(['&', ';', '\n', '(', ')']).unwrap_or(self.rest);
            // The output of `{ a; }` is that of `a`.
            if !self.rest.trim_start_matches(' ').starts_with('}') {
                pipeline_start = self.commands.len();
            }
        }
    }

    /// Returns the words up to the next operator, all of them in `args`.
    fn parse_command(&mut self, terminator: Option<char>, depth: usize) -> Command<'a> {
        let mut command = Command::default();
        loop {
            self.skip_blanks();
            if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            }
            if let Some(operator) = ["2>", "1>", "&>", ">"].into_iter().find(|it| self.consume_prefix(it)) {
                let is_stdout_file = !self.consume_prefix("&") && operator != "2>";
                self.consume_prefix(">");
                self.skip_blanks();
                if let Some(target) = self.parse_word(terminator, depth).filter(|_| is_stdout_file) {
                    command.output_path = Some(target.text.into_owned());
                }
            } else if !self.consume_prefix("<") {
                let Some(word) = self.parse_word(terminator, depth) else { return command };
                command.args.push(word);
            }
        }
    }

    fn parse_word(&mut self, terminator: Option<char>, depth: usize) -> Option<Word<'a>> {
        let (offset, first_nested) = (self.script.len() - self.rest.len(), self.commands.len());
        let (mut text, mut quote) = (String::new(), None);
        while let Some(character) = self.rest.chars().next() {
            let is_substitution = character == '(' && text.ends_with('$');
            let is_word_end = match character {
                '(' => depth >= MAX_DEPTH || !is_substitution && !text.is_empty(),
                '|' | '&' | ';' | ')' | '<' | '>' => true,
                _ => character.is_ascii_whitespace() || Some(character) == terminator,
            };
            if quote.is_none() && is_word_end {
                break;
            }
            self.next_char();
            match (character, quote) {
                _ if Some(character) == quote => quote = None,
                (_, Some('\'')) => text.push(character),
                ('\'' | '"', None) => quote = Some(character),
                // Any other backslash is a Windows path separator.
                ('\\', _) if self.rest.starts_with(['"', '\'', '$', '`', ' ', '|', ';', '&']) => {
                    text.extend(self.next_char());
                }
                ('\\', _) if self.consume_prefix("\n") => {}
                ('(', _) if depth < MAX_DEPTH && (is_substitution || quote.is_none()) => {
                    self.parse_list(Some(')'), depth + 1);
                    text.push_str("()");
                }
                ('`', _) if depth < MAX_DEPTH => {
                    self.parse_list(Some('`'), depth + 1);
                    text.push_str("$()");
                }
                _ => text.push(character),
            }
        }
        let (_, node) = self.sources[self.sources.partition_point(|(start, _)| *start <= offset) - 1];
        let is_empty = offset == self.script.len() - self.rest.len();
        (!is_empty).then(|| Word { text: text.into(), node, nested: first_nested..self.commands.len() })
    }

    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches(|it: char| it != '\n' && it.is_ascii_whitespace());
            if !self.consume_prefix("\\\n") {
                return;
            }
        }
    }

    fn consume_prefix(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next_char(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }
}
