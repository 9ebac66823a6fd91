//! Every command that an entry runs, including those behind wrappers and in inline scripts. Nothing is executed
//! or expanded, and script files are not read.

pub mod container;
mod lexer;
mod nesting;

use std::borrow::Cow;
use std::ops::Range;

use crate::command_line::wrappers::POSIX_SHELLS;
use crate::cursor::split_command;
use crate::jsonc::Node;

/// A simple command. In a list of commands, each follows its substitutions and its input.
#[derive(Default)]
pub struct Command<'a> {
    /// The base name of `program_word`, or an empty string.
    pub program: String,
    pub program_word: Option<Word<'a>>,
    /// The assignments and wrappers before the program, such as `A=1 sudo -E`.
    pub prefix: Vec<Word<'a>>,
    /// Includes the source of an input redirection.
    pub args: Vec<Word<'a>>,
    /// The indexes of the commands whose output is piped to this one.
    pub input: Range<usize>,
    /// The target of the redirection of stdout.
    pub output_path: Option<String>,
}

#[derive(Clone)]
pub struct Word<'a> {
    /// The unquoted text. The content of a substitution or a group is removed, which leaves `$()` or `()`.
    pub text: Cow<'a, str>,
    /// The JSON string that contains the word.
    pub node: &'a Node,
    /// The indexes of the commands in the word's substitutions and groups.
    pub nested: Range<usize>,
}

/// Parses `command` and `args`. If `is_split` is set, Cursor splits `command` at its spaces.
pub fn parse_commands<'a>(
    command: (&'a Node, &'a str),
    args: &'a [Node],
    is_split: bool,
) -> Vec<Command<'a>> {
    let (node, text) = command;
    let create_word = |node, text: &'a str| Word { text: text.into(), node, nested: 0..0 };
    let mut commands = Vec::new();
    if is_split && split_command(text).nth(1).is_some() {
        // Parsed as a script, so that the quotes of `sh -c '...'` group its words.
        lexer::parse_script(text, &[(0, node)], 0, &mut commands);
    } else {
        let args = args.iter().map(|node| create_word(node, node.as_str().unwrap_or_default()));
        let words = std::iter::once(create_word(node, text)).chain(args).collect();
        lexer::add_command(Command { args: words, ..Command::default() }, 0, &mut commands);
    }
    commands
}

impl Command<'_> {
    pub fn is_posix_shell(&self) -> bool {
        POSIX_SHELLS.contains(&self.program.as_str())
    }
}

impl AsRef<str> for Word<'_> {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl Word<'_> {
    /// Whether the word is a cluster of short options that includes `letter`, such as `-fsSL`.
    pub fn has_short_option(&self, letter: char) -> bool {
        let letters = self.text.strip_prefix('-').unwrap_or_default();
        letters.contains(letter) && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
    }
}
