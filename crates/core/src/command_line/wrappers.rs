//! Locates the command that a wrapper or a shell runs. Each caller splits a script itself: `package` needs
//! substrings to edit, a policy rejects unknown syntax, and the rules for shared files follow pipes.

use std::ops::Range;

use super::program::get_last_segment;
use super::shell::parse_assignment;

/// The maximum number of nested wrappers, such as `cmd /c` or `env`.
pub const MAX_WRAPPER_DEPTH: usize = 8;
pub const POSIX_SHELLS: [&str; 7] = ["sh", "bash", "zsh", "dash", "ash", "ksh", "fish"];
/// Programs and keywords that run their operands with the same stdin.
#[rustfmt::skip]
const WRAPPERS: [&str; 23] = [
    "env", "sudo", "doas", "exec", "command", "nohup", "nice", "time", "timeout", "stdbuf", "setsid",
    "busybox", "call", "winpty", "{", "!", "if", "then", "else", "elif", "while", "until", "do",
];

// The options that take a value.
const WRAPPER_OPTIONS: [&str; 7] = ["-u", "--user", "-g", "--group", "--unset", "-C", "--chdir"];
const POWERSHELL_OPTIONS: [&str; 6] = ["executionpolicy", "ep", "ex", "exec", "windowstyle", "w"];

/// Returns the number of assignments, wrappers and wrapper options before the program, as in `A=1 sudo -E`.
pub fn count_prefix_words(words: &[impl AsRef<str>]) -> usize {
    let (mut index, mut has_wrapper) = (0, false);
    while let Some(text) = words.get(index).map(AsRef::as_ref) {
        if is_program_in(text, &WRAPPERS) {
            has_wrapper = true;
        } else if has_wrapper && text.starts_with(|it: char| it == '-' || it.is_ascii_digit()) {
            index += usize::from(WRAPPER_OPTIONS.contains(&text));
        } else if parse_assignment(text).is_none() {
            break;
        }
        index += 1;
    }
    index.min(words.len())
}

/// Returns the non-empty range of `args` that is the inline script of `program`, a base name. Returns `None`
/// if `program` is not a shell or runs a script file.
pub fn find_script_range(program: &str, args: &[impl AsRef<str>]) -> Option<Range<usize>> {
    let range = match program {
        "cmd" => {
            let is_script_option = |text: &str| ["/c", "/k"].iter().any(|it| it.eq_ignore_ascii_case(text));
            args.iter().position(|it| is_script_option(it.as_ref()))? + 1..args.len()
        }
        "powershell" | "pwsh" => find_powershell_script_index(args)?..args.len(),
        _ if POSIX_SHELLS.contains(&program) => {
            find_posix_script_index(args).map(|index| index..index + 1)?
        }
        _ => return None,
    };
    (!range.is_empty()).then_some(range)
}

/// Whether PowerShell decodes the argument after `option` from Base64. It accepts any prefix of the name.
pub fn is_encoded_command_option(option: &str) -> bool {
    parse_powershell_option(option)
        .is_some_and(|name| name == "ec" || !name.is_empty() && "encodedcommand".starts_with(&name))
}

/// Compares without allocating, because it runs for every argument.
pub fn is_program_in(word: &str, names: &[&str]) -> bool {
    let name = get_last_segment(word);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    names.iter().any(|it| it.eq_ignore_ascii_case(name))
}

fn find_posix_script_index(args: &[impl AsRef<str>]) -> Option<usize> {
    let (mut index, mut has_script) = (0, false);
    while let Some(name) = args.get(index)?.as_ref().strip_prefix(['-', '+']) {
        let is_cluster = !name.starts_with('-');
        has_script |= is_cluster && name.contains('c') || name == "-command";
        let takes_value = is_cluster && name.contains(['o', 'O']) || matches!(name, "-rcfile" | "-init-file");
        index += 1 + usize::from(takes_value);
    }
    has_script.then_some(index)
}

fn find_powershell_script_index(args: &[impl AsRef<str>]) -> Option<usize> {
    let mut index = 0;
    while let Some(name) = parse_powershell_option(args.get(index)?.as_ref()) {
        match name.as_str() {
            "f" | "file" => return None,
            "c" | "command" => return Some(index + 1),
            name => index += 1 + usize::from(POWERSHELL_OPTIONS.contains(&name)),
        }
    }
    Some(index)
}

/// Returns the lowercase name of an option that starts with `-` or `/`.
fn parse_powershell_option(word: &str) -> Option<String> {
    word.strip_prefix(['-', '/']).map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_inline_script_of_each_shell() {
        for (line, expected) in [
            ("sh -lc a b", Some(1..2)),
            ("bash -euo pipefail --norc -c -- a", Some(5..6)),
            ("bash start.sh -c a", None),
            ("sh -c", None),
            ("cmd /d /C a b", Some(2..4)),
            ("cmd /c", None),
            ("pwsh -ep Bypass -Command /bin/a b", Some(3..5)),
            ("powershell -NoProfile -File a.ps1", None),
            ("node -c a", None),
        ] {
            let words = Vec::from_iter(line.split(' '));
            assert_eq!(find_script_range(words[0], &words[1..]), expected, "{line}");
        }
    }
}
