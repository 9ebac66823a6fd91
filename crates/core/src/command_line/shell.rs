//! Splits command lines into words, independently of the shell dialect.
//!
//! A POSIX splitter would remove the backslashes of a Windows path, split `<your token>` and discard the
//! quoting of variables.

use super::variables::{parse_leading_name, to_cursor_variable};
use crate::cursor::variables::is_valid_name;
use crate::text::truncate_chars;

#[derive(Default)]
pub struct ShellCommand {
    /// The words, with shell-expanded variables converted to Cursor's syntax.
    pub words: Vec<String>,
    /// The reason that the command requires a shell, appended to "It was skipped: ".
    pub error: Option<&'static str>,
}

const UNCLOSED_QUOTE_ERROR: &str = "a quoted string is not closed";
const PIPE_ERROR: &str = "it contains a pipe, and Cursor starts servers without a shell";

/// Returns the words of the first logical line of `line`.
pub fn split_words(line: &str) -> Vec<String> {
    split_commands(line).0.into_iter().flat_map(|command| command.words).collect()
}

/// Returns the words of `line`, or `None` unless it is a single command that runs without a shell.
pub fn split_simple_command(line: &str) -> Option<Vec<String>> {
    let (mut commands, rest) = split_commands(line);
    let command = commands.pop().filter(|it| it.error.is_none() && !it.words.is_empty())?;
    let is_single_command = commands.is_empty()
        && rest.trim().is_empty()
        && !line.split(' ').any(|it| is_operator(it) || it.starts_with(['#', '>']));
    is_single_command.then_some(command.words)
}

pub fn is_operator(word: &str) -> bool {
    matches!(word, "&&" | "||" | "|" | "&" | ">" | ">>" | "<" | "2>")
        || word.starts_with("2>")
        || word.starts_with(">/")
}

/// Splits `NAME=value` into its name and value. Returns `None` if `word` is not an assignment.
pub fn parse_assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| is_valid_name(name))
}

/// Returns the commands on the first line of `text`, including continuation lines, and the remaining text.
pub fn split_commands(text: &str) -> (Vec<ShellCommand>, &str) {
    let mut line = ShellLexer {
        rest: text,
        commands: Vec::new(),
        command: ShellCommand::default(),
        word: None,
        is_redirect_target: false,
    };
    while let Some(c) = line.next_char() {
        match c {
            '\n' => break,
            '\\' | '^' | '`' if line.skip_line_end() => {}
            // A line continuation whose line break was removed by copying.
            '\\' | '^' | '`' if line.word.is_none() && line.rest.starts_with(' ') => {}
            '#' if line.word.is_none() => {
                line.rest = &line.rest[line.rest.find('\n').unwrap_or(line.rest.len())..]
            }
            ';' if line.word.is_none() || line.is_at_word_end() => line.end_command(),
            '&' if line.consume_prefix("&") || (line.word.is_none() && line.is_at_word_end()) => {
                line.end_command();
                line.skip_line_end();
            }
            '|' if line.word.is_none() => line.command.error = Some(PIPE_ERROR),
            '>' if matches!(line.word.as_deref(), None | Some("1" | "2")) => {
                line.word = None;
                line.is_redirect_target = true;
            }
            '<' => line.scan_placeholder(),
            '\'' | '‘' => line.scan_single_quoted(if c == '‘' { '’' } else { c }),
            '"' | '“' => line.scan_double_quoted(if c == '“' { '”' } else { c }),
            '\\' => line.scan_backslash(" \"'$`&;|<>()!#*?=\\"),
            '$' => line.scan_expansion(),
            '`' if line.consume_prefix("pwd`") => line.push_str(&to_cursor_variable("PWD")),
            c if c.is_whitespace() => line.end_word(),
            c => line.word.get_or_insert_default().push(c),
        }
    }
    line.end_command();
    (line.commands, line.rest)
}

/// Returns `line` without a leading shell prompt, and whether a prompt was present.
pub fn strip_prompt(line: &str) -> (&str, bool) {
    let line = line.trim_start_matches([' ', '\t']);
    let head = truncate_chars(line, 200).lines().next().unwrap_or_default();
    let first = head.split(' ').next().unwrap_or_default();
    let end = if matches!(first, "$" | "%" | ">" | "❯" | "➜" | "PS>") {
        Some(first.len())
    } else if head.starts_with("PS ")
        || (matches!(head.as_bytes(), [_, b':', b'\\', ..]) && first.contains('>'))
    {
        head.find('>').map(|index| index + 1)
    } else if first.contains('@') && !first.contains(['=', '"']) && !first.starts_with('@') {
        ["$ ", "% ", "# "].iter().filter_map(|sign| head.find(sign)).min().map(|index| index + 1)
    } else {
        None
    };
    end.map_or((line, false), |end| (line[end..].trim_start_matches(' '), true))
}

struct ShellLexer<'a> {
    rest: &'a str,
    commands: Vec<ShellCommand>,
    command: ShellCommand,
    word: Option<String>,
    /// Whether the next word is a redirection target rather than an argument.
    is_redirect_target: bool,
}

impl ShellLexer<'_> {
    fn next_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn consume_prefix(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn push_str(&mut self, text: &str) {
        self.word.get_or_insert_default().push_str(text);
    }

    fn is_at_word_end(&self) -> bool {
        self.rest.chars().next().is_none_or(char::is_whitespace)
    }

    fn is_in_windows_path(&self) -> bool {
        let start = truncate_chars(self.word.as_deref().unwrap_or_default(), 100);
        start.contains(":\\") || start.starts_with("\\\\") || start.starts_with(".\\") || start.ends_with(':')
    }

    fn skip_line_end(&mut self) -> bool {
        let Some(next) = self.rest.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n') else {
            return false;
        };
        // Skip the continuation prompt in text copied from a terminal.
        self.rest = next.strip_prefix("> ").or(next.strip_prefix(">> ")).unwrap_or(next);
        true
    }

    fn end_word(&mut self) {
        if let Some(word) = self.word.take()
            && !std::mem::take(&mut self.is_redirect_target)
        {
            self.command.words.push(word);
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        if !self.command.words.is_empty() {
            self.commands.push(std::mem::take(&mut self.command));
        }
    }

    fn scan_placeholder(&mut self) {
        let head = truncate_chars(self.rest, 80);
        let end = head.find(['>', '\n']).filter(|end| head[*end..].starts_with('>')).map_or(0, |end| end + 1);
        self.push_str("<");
        self.push_str(&head[..end]);
        self.rest = &self.rest[end..];
    }

    fn scan_single_quoted(&mut self, close: char) {
        let (inside, rest) = self.rest.split_once(close).unwrap_or_else(|| {
            self.command.error = Some(UNCLOSED_QUOTE_ERROR);
            (self.rest, "")
        });
        self.push_str(inside);
        self.rest = rest;
    }

    fn scan_double_quoted(&mut self, close: char) {
        self.push_str("");
        while let Some(c) = self.next_char() {
            match c {
                c if c == close => return,
                '\\' if self.consume_prefix("\n") => {}
                '\\' => self.scan_backslash("\"$`\\"),
                '`' if self.consume_prefix("\"") => self.push_str("\""),
                '$' => self.scan_expansion(),
                c => self.word.get_or_insert_default().push(c),
            }
        }
        self.command.error = Some(UNCLOSED_QUOTE_ERROR);
    }

    /// Unescapes only the characters in `special`, so that Windows paths are preserved.
    fn scan_backslash(&mut self, special: &str) {
        let is_unc_path = self.word.as_deref().is_none_or(str::is_empty) && self.rest.starts_with('\\');
        let is_json = self.word.as_deref().is_some_and(|word| word.starts_with('{'));
        let is_separator = self.is_in_windows_path() && !is_json && !self.rest.starts_with('\\');
        match self.rest.chars().next() {
            Some(c) if special.contains(c) && !is_unc_path && !is_separator => {
                self.next_char();
                self.word.get_or_insert_default().push(c);
            }
            _ => self.push_str("\\"),
        }
    }

    fn scan_expansion(&mut self) {
        let head = truncate_chars(self.rest, 300);
        let between = |open, close| head.strip_prefix(open)?.split_once(close).map(|parts| parts.0);
        let (length, text) = if let Some(name) = between('{', '}').filter(|name| is_valid_name(name)) {
            (name.len() + 2, to_cursor_variable(name))
        } else if let Some(command) = between('(', ')') {
            // Command substitutions are never executed; they are converted to input placeholders.
            let label = || format!("${{input:output of {}}}", parse_leading_name(command));
            (
                command.len() + 2,
                if command.eq_ignore_ascii_case("pwd") { to_cursor_variable("PWD") } else { label() },
            )
        } else {
            let prefix = if truncate_chars(head, 4).eq_ignore_ascii_case("env:") { 4 } else { 0 };
            let name = parse_leading_name(&head[prefix..]);
            if name.is_empty() {
                (0, "$".to_owned())
            } else {
                (prefix + name.len(), to_cursor_variable(name))
            }
        };
        self.push_str(&text);
        self.rest = &self.rest[length..];
    }
}
