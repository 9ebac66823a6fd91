//! Splits a command line into arguments for a fix, but only if no space can be part of a value.
//!
//! The line has not been parsed by a shell, so `--dir /srv/My Documents` may be one option and one path.

use crate::command_line::program::{SUBCOMMANDS, is_absolute_path, is_runner, is_script, is_shell, is_url};
use crate::command_line::shell::{parse_assignment, split_simple_command};

/// Options that take no value in any program.
const SWITCHES: [&str; 5] = ["-y", "--yes", "--rm", "--init", "--quiet"];
/// Boolean flags of common package runners. In other programs they may abbreviate `--input` and `--query`.
const RUNNER_SWITCHES: [&str; 2] = ["-i", "-q"];
/// Options whose value is one word, unless it is a path.
const SINGLE_WORD_OPTIONS: [&str; 6] = ["--port", "--from", "--with", "--package", "--python", "--transport"];

struct ShellWord {
    text: String,
    /// Whether the word ends in a closing quote.
    is_quoted: bool,
}

/// Like [`split_arguments`], for a line that includes its program.
pub fn split_command_line(line: &str) -> Option<Vec<String>> {
    split_arguments(line.split_whitespace().find(|word| parse_assignment(word).is_none()), line)
}

/// Splits `line` into words, removing only their enclosing quotes. Returns `None` if `line` is ambiguous or
/// requires a shell.
pub fn split_arguments(program: Option<&str>, line: &str) -> Option<Vec<String>> {
    split_simple_command(line)?;
    let (words, is_for_runner) = (parse_words(line)?, program.is_some_and(is_runner));
    let is_unambiguous =
        (1..words.len()).all(|index| is_argument_boundary(&words[..index], &words[index], is_for_runner));
    is_unambiguous.then(|| words.into_iter().map(|word| word.text).collect())
}

/// Parses `line` into words. Accepts quotes only around a whole word or around the value after `=`, because
/// other quotes, as in JSON, may be literal.
fn parse_words(line: &str) -> Option<Vec<ShellWord>> {
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while !rest.is_empty() {
        let end = rest.find([' ', '\t', '"', '\'']).unwrap_or(rest.len());
        let (head, tail) = rest.split_at(end);
        let quote = tail.chars().next().filter(|it| matches!(it, '"' | '\''));
        let (quoted, tail) = match quote {
            Some(quote) if head.is_empty() || head.ends_with('=') => tail[1..].split_once(quote)?,
            Some(_) => return None,
            None => ("", tail),
        };
        // An escape or a typographic quote may join this word to the next.
        if !(tail.is_empty() || tail.starts_with([' ', '\t']))
            || head.ends_with('\\')
            || head.contains(['“', '‘', '<', '\n'])
        {
            return None;
        }
        words.push(ShellWord { text: format!("{head}{quoted}"), is_quoted: quote.is_some() });
        rest = tail.trim_start();
    }
    Some(words)
}

/// Whether the space between the last word of `before` and `next` unambiguously separates two arguments.
fn is_argument_boundary(before: &[ShellWord], next: &ShellWord, is_for_runner: bool) -> bool {
    let Some((last, earlier)) = before.split_last() else { return true };
    let text = last.text.as_str();
    let option = earlier.last().map(|it| it.text.as_str()).filter(|it| takes_value(it, is_for_runner));
    let has_separator = |text: &str| text.contains(['/', '\\']);
    let is_program = is_runner(text) || is_shell(text) || text.ends_with(".exe") || text.ends_with(".cmd");
    if last.is_quoted || is_option(text) && !text.contains('=') {
        return true;
    }
    if is_option(&next.text) {
        // In `--stdio npx -y pkg` the option's value is a nested command line.
        return !(is_program && option.is_some_and(|it| !SINGLE_WORD_OPTIONS.contains(&it)));
    }
    if is_option(text) || option.is_some() {
        let is_variable_name = is_for_runner && matches!(option, Some("-e" | "--env")) && !text.contains('=');
        let may_be_path = has_separator(text) && !text.starts_with('@') && !text.contains("://");
        return is_variable_name
            || !may_be_path && option.is_some_and(|it| SINGLE_WORD_OPTIONS.contains(&it));
    }
    if is_url(text) || text.starts_with('@') || SUBCOMMANDS.contains(&text) {
        return true;
    }
    // `text` can match `is_script` or `is_program` and still be the prefix of a directory path that contains a
    // space: `/srv/Node.js Projects`, `/srv/Python Tools/a.py`.
    let may_continue_path = has_separator(text)
        && !next.is_quoted
        && !is_absolute_path(&next.text)
        && next.text.starts_with(char::is_uppercase);
    if (is_program || is_script(text)) && !may_continue_path {
        return true;
    }
    if is_absolute_path(&next.text)
        || is_url(&next.text)
        || parse_assignment(&next.text).is_some()
        || next.is_quoted
    {
        return true;
    }
    if parse_assignment(text).is_some() {
        return !has_separator(text) || is_runner(&next.text);
    }
    // Subcommands and package names are in lower case, unlike the parts of `My Documents` or `my server.py`.
    let is_name = |text: &str| !has_separator(text) && !is_script(text) && !text.contains(char::is_uppercase);
    is_name(text) && is_name(&next.text)
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word.trim_start_matches('-').starts_with(|it: char| it.is_ascii_alphabetic())
}

fn takes_value(word: &str, is_for_runner: bool) -> bool {
    let is_switch = SWITCHES.contains(&word) || is_for_runner && RUNNER_SWITCHES.contains(&word);
    is_option(word) && !word.contains('=') && !is_switch
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unambiguous_lines_are_split_verbatim() {
        for (line, expected) in [
            ("--port 80 --host a", "--port|80|--host|a"),
            ("-y @scope/pkg /srv/a /srv/b", "-y|@scope/pkg|/srv/a|/srv/b"),
            ("--dir '/srv/My Documents' --name=\"a b\"", "--dir|/srv/My Documents|--name=a b"),
            ("docker run -i --rm -e TOKEN ghcr.io/a/b", "docker|run|-i|--rm|-e|TOKEN|ghcr.io/a/b"),
            ("/usr/bin/node dist/a.js stdio", "/usr/bin/node|dist/a.js|stdio"),
            ("uvx -q --from git+https://a.dev/b srv", "uvx|-q|--from|git+https://a.dev/b|srv"),
            ("--topic $SYS/broker", "--topic|$SYS/broker"),
            (r"--pattern \(a\)", r"--pattern|\(a\)"),
        ] {
            assert_eq!(
                split_command_line(line).map(|words| words.join("|")).as_deref(),
                Some(expected),
                "{line}"
            );
        }
    }

    #[test]
    fn ambiguous_lines_are_not_split() {
        for line in [
            "--dir /srv/My Documents",
            "--dir=/srv/my documents",
            r"--dir /srv/My\ Documents",
            "--header A: b c",
            "--header Referer: https://a.dev",
            "--title a - b",
            "--stdio npx -y pkg",
            r#"--config {"a":1}"#,
            "--name Bob's dog's",
            "-y pkg /srv/my documents",
            "run my server.py",
            r"C:\Program Files\srv.exe --stdio",
            "DIR=/srv/my documents srv",
            "a | b",
            "uvx --from /srv/My Project",
            r"uvx --python C:\Program Files\python.exe",
            "-y pkg /srv/Node.js Projects",
            "-y pkg /srv/Python Tools/a",
            "srv -q hello world",
            "srv -e two words",
        ] {
            assert_eq!(split_command_line(line), None, "{line}");
        }
    }
}
