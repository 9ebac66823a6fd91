//! Finds the errors that ended a process, by the structure that each runtime and tool gives them.

use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

use super::expression::compile_regex;
use super::lines::{is_informational, is_noise, is_source_line};
use crate::text::get_subslice_range;

const MAX_LINE_COUNT: usize = 200;
const MAX_MESSAGE_LINE_COUNT: usize = 16;
/// An error is often followed by one or two that wrap it.
const MAX_ERROR_COUNT: usize = 3;

/// The line of a stack trace that has the exception and its message.
static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(concat!(
        // Python, Node.js, Java, .NET and PHP
        r"(?-i:(?:Error|Exception))(?: \[\w+\]| \(\w+\))?:|\b(?:uncaught|unhandled) (?:exception|error)|fatal error:",
        // Go, Rust, Ruby and Elixir
        r"|^panic: |\bpanicked at |(?-i:\([\w:.]*Error\))",
    ))
});
/// The first line of an error from a logger, a package manager or an argument parser.
pub static LOGGED_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"\b(?:error|err!|fatal|critical|failed|cannot|could not|unable to|caused by)\b|×|❌|错误|失败",
    )
});
pub static STACK_FRAME: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r#"^[\s|]*(?:at \S.*(?:\)|\d|\{)$|File "|#\d+ |from \S+:\d|Traceback |goroutine \d|Node\.js v|Stack trace:)|^\s*│"#,
    )
});
/// Lines that say only that there was a failure, and Cursor's own progress.
pub static GENERIC_LINE: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(concat!(
        r"Connection closed|Client closed|No server info|connect_failure|Handling \w+ action|CreateClient",
        r"|errors in a TaskGroup|A complete log of this run|During handling of|was the direct cause",
        r"|^\W*(?:\w+ ){0,2}exit(?:ed)? (?:with )?(?:code|status)|^[[:punct:]\s]*$",
    ))
});
static INSTALLED_PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"^.*[/\\](?:(?:site-packages|node_modules)[/\\](@[\w.-]+[/\\][\w.-]+|[\w.-]+)|vendor/([\w.-]+/[\w.-]+))",
    )
});

/// The ranges are those of the output.
pub struct FinalError {
    /// The first line, and the lines that continue it.
    pub message: Range<usize>,
    /// The installed package of the innermost stack frame.
    pub origin: Option<Range<usize>>,
    pub is_exception: bool,
}

/// Returns the last errors in `output`, latest first. If none is marked as an error and `has_exited`, the last
/// line is the error.
pub fn find_final_errors(output: &str, has_exited: bool) -> Vec<FinalError> {
    let mut lines = Vec::from_iter(output.lines().rev().take(MAX_LINE_COUNT));
    lines.reverse();
    let is_message = |line: &str| {
        !(GENERIC_LINE.is_match(line)
            || STACK_FRAME.is_match(line)
            || is_noise(line)
            || is_informational(line)
            || is_source_line(output, &get_subslice_range(output, line)))
    };
    let create_error = |index: usize, first_line: &str| {
        let following = lines[index + 1..].iter().take(MAX_MESSAGE_LINE_COUNT);
        let is_continuation =
            |line: &&&str| is_message(line) || matches!(line.trim(), "{" | "[" | "]," | "},");
        let last_line = following.take_while(is_continuation).last().map_or(first_line, |it| *it);
        FinalError {
            message: get_subslice_range(output, first_line).start..get_subslice_range(output, last_line).end,
            origin: find_origin(&lines, index).map(|it| get_subslice_range(output, it)),
            is_exception: EXCEPTION.is_match(first_line),
        }
    };
    let mut errors = Vec::new();
    for (index, &line) in lines.iter().enumerate().rev() {
        // Node.js starts an uncaught exception with its location and source, and a log may end there.
        let follows_location = || lines[..index].last().is_some_and(|it| it.contains("js:"));
        let thrown = line.trim_start().strip_prefix("throw new ");
        if let Some(thrown) = thrown.filter(|_| errors.is_empty() && follows_location()) {
            errors.push(create_error(index, thrown));
        } else if (EXCEPTION.is_match(line) || LOGGED_ERROR.is_match(line)) && is_message(line) {
            errors.push(create_error(index, line));
        }
        if errors.len() == MAX_ERROR_COUNT {
            break;
        }
    }
    if errors.is_empty() && has_exited {
        let last_index = lines.iter().rposition(|line| is_message(line));
        errors.extend(last_index.map(|index| create_error(index, lines[index])));
    }
    errors
}

/// Returns the package of the frame nearest to the error at `index`: Python's precedes it, and others follow.
fn find_origin<'a>(lines: &[&'a str], index: usize) -> Option<&'a str> {
    let preceding = lines[..index].iter().rev().take(4).filter(|it| it.contains("File \""));
    let following = lines[index + 1..].iter().take(1).filter(|it| STACK_FRAME.is_match(**it));
    let frame = *preceding.chain(following).next().unwrap_or(&lines[index]);
    let captures = INSTALLED_PACKAGE.captures_iter(frame).next()?;
    frame.get(captures.get_group(1).or(captures.get_group(2))?.range())
}
