//! Finds the command or the script that a program starts.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::container::parse_container_run;
use super::{Command, Word};
use crate::command_line::runner::{WSL_OPTIONS, find_operand};
use crate::command_line::wrappers::{
    POSIX_SHELLS, find_script_range, is_encoded_command_option, is_program_in,
};

/// Programs that are recognized among the arguments of any other, as in `op run -- docker run`.
const NESTED_PROGRAMS: [&str; 8] =
    ["docker", "podman", "nerdctl", "finch", "cmd", "powershell", "pwsh", "wsl"];
/// The options of `ssh` that take a value.
const SSH_OPTIONS: [&str; 10] = ["-i", "-p", "-l", "-o", "-F", "-J", "-L", "-R", "-D", "-S"];

pub enum NestedCommand<'a> {
    Words(Vec<Word<'a>>),
    /// The parts of a script, to be joined.
    Script(Vec<Word<'a>>),
}

/// The words of a `NestedCommand::Words` are removed from `command`.
pub fn extract_nested_command<'a>(command: &mut Command<'a>) -> Option<NestedCommand<'a>> {
    if let Some(run) = parse_container_run(command) {
        let entrypoint = run.options.iter().find(|it| it.name == "--entrypoint");
        let entrypoint = entrypoint.map(|it| Word { text: it.value.to_owned().into(), ..it.word.clone() });
        let start = (run.image_index + 1).min(command.args.len());
        return Some(NestedCommand::Words(
            entrypoint.into_iter().chain(command.args.drain(start..)).collect(),
        ));
    }
    let is_shell = command.is_posix_shell();
    let args = &mut command.args;
    let script = match command.program.as_str() {
        "echo" | "printf" => return None,
        "eval" => args.clone(),
        "ssh" => args[find_operand(args, 0, &SSH_OPTIONS)? + 1..].to_vec(),
        "powershell" | "pwsh" => {
            let range = find_script_range(&command.program, args)?;
            match args[..range.start].last() {
                Some(option) if is_encoded_command_option(&option.text) => {
                    vec![decode_powershell_script(&args[range.start])?]
                }
                _ => args[range].to_vec(),
            }
        }
        "cmd" => quote_arguments(&args[find_script_range("cmd", args)?]),
        "wsl" => match &args[find_operand(args, 0, &WSL_OPTIONS)?..] {
            [word] if !word.text.contains(' ') => return Some(NestedCommand::Words(vec![word.clone()])),
            words => quote_arguments(words),
        },
        _ if is_shell => args[find_script_range(&command.program, args)?].to_vec(),
        program => {
            let is_nested = |it: &Word| {
                is_program_in(&it.text, &NESTED_PROGRAMS) || is_program_in(&it.text, &POSIX_SHELLS)
            };
            if let Some(index) = args.iter().position(is_nested) {
                return Some(NestedCommand::Words(args.split_off(index)));
            }
            // Bridges such as supergateway take a script after `--stdio`.
            let is_script_option = |it: &Word| {
                it.text == "--stdio"
                    || matches!((program, &*it.text), ("npx" | "su", "-c") | ("npx", "--call"))
            };
            vec![args.get(args.iter().position(is_script_option)? + 1)?.clone()]
        }
    };
    Some(NestedCommand::Script(script))
}

/// `encoded` is UTF-16 in Base64.
fn decode_powershell_script<'a>(encoded: &Word<'a>) -> Option<Word<'a>> {
    let bytes = STANDARD.decode(&*encoded.text).ok()?;
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    Some(Word { text: String::from_utf16_lossy(&units).into(), ..encoded.clone() })
}

/// Quotes each argument with a space after the first, as the process that starts cmd or wsl does.
fn quote_arguments<'a>(words: &[Word<'a>]) -> Vec<Word<'a>> {
    let mut words = words.to_vec();
    for word in words.iter_mut().skip(1).filter(|word| word.text.contains(' ')) {
        word.text = format!("'{}'", word.text.replace('\'', r"'\''")).into();
    }
    words
}
