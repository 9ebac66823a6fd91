//! Determines which spans of a project entry may remain masked in an approval request.
//!
//! An untrusted project can make any text match the secret detector, so only non-executable data is masked.

use crate::command_line::program::{SUBCOMMANDS, get_base_name, is_runner, is_shell};
use crate::command_line::shell::parse_assignment;
use crate::cursor::variables::is_valid_name;
use crate::detection::is_secret_name;
use crate::jsonc::Span;
use crate::text::get_subslice_range;

/// Options that take no value. Any other option is assumed to consume the next argument, so the target of a
/// runner such as `npx` is found at a later index and fewer arguments are masked.
const BOOLEAN_FLAGS: [&str; 14] = [
    "-y", "--yes", "-q", "--quiet", "--silent", "-i", "-it", "--rm", "--init", "-u", "-m", "-jar", "-c",
    "-lc",
];

/// A program and its arguments, as one line.
pub struct CommandLine {
    text: String,
    /// The offset in `text` of the program and of each argument.
    starts: Vec<usize>,
    words: Vec<CommandWord>,
    /// A shell or an interpreter reads the arguments as code.
    is_script: bool,
    /// The script evaluates its input, as with `eval` or `| sh`.
    uses_eval: bool,
    /// The script contains no command separator, pipe or substitution.
    is_single_command: bool,
}

struct CommandWord {
    span: Span,
    position: ArgumentPosition,
}

#[derive(Clone, Copy, PartialEq)]
enum ArgumentPosition {
    /// The word follows a runner, such as `npx`, and is or precedes the target package, image or script.
    UpToTarget {
        /// The runner ignores unknown options, so it may execute an option's value.
        is_lenient: bool,
    },
    AfterTarget,
    /// No runner program, such as `npx`, precedes the word.
    NoRunner,
}

impl CommandLine {
    pub fn new(parts: &[&str]) -> Self {
        let text = parts.join(" ");
        let starts: Vec<_> = parts
            .iter()
            .scan(0, |offset, part| Some(std::mem::replace(offset, *offset + part.len() + 1)))
            .collect();
        let mut words = classify_words(
            &text,
            starts.iter().zip(parts).map(|(&offset, part)| offset..offset + part.len()),
        );
        let mut interpreter = "";
        let interprets = parts.iter().zip(&words).any(|(part, word)| {
            if is_target_runner(part) {
                interpreter = part;
            }
            matches!(word.position, ArgumentPosition::UpToTarget { .. })
                && is_inline_code_option(interpreter, part)
        });
        let is_script = interprets || parts.iter().any(|part| is_shell(part));
        if is_script {
            let pieces = text.split(|it: char| it.is_whitespace() || ";&|(`".contains(it));
            words = classify_words(
                &text,
                pieces.filter(|it| !it.is_empty()).map(|it| get_subslice_range(&text, it)),
            );
        }
        let is_piped_to =
            |piece: &str| piece.split_whitespace().take(2).any(|it| is_shell(it) || is_target_runner(it));
        let evaluates = ["eval ", "eval(", "exec("].iter().any(|it| text.contains(it))
            || text.split('|').skip(1).any(is_piped_to);
        let is_one_command = !text.contains([';', '&', '|', '(', '`', '\n']);
        Self { text, starts, words, is_script, uses_eval: evaluates, is_single_command: is_one_command }
    }

    /// Whether `span` of the argument `index`, where the program is 0, may be masked.
    pub fn can_mask_argument(&self, index: usize, span: &Span) -> bool {
        let span = self.starts[index] + span.start..self.starts[index] + span.end;
        let masked_text = &self.text[span.clone()];
        if index == 0 || self.is_potentially_executed(&span) {
            return false;
        }
        match self.is_script {
            true => is_literal_word(masked_text) && self.is_data_argument(&span),
            false => !has_code_syntax(masked_text),
        }
    }

    /// Returns whether `masked_text`, a substring of the value of variable `name`, may be masked.
    pub fn can_mask_variable(&self, name: &str, masked_text: &str) -> bool {
        let is_safe_use = |(offset, _)| {
            is_literal_word(masked_text) && !self.is_potentially_executed(&(offset..offset + name.len()))
        };
        // Other variables, such as `NODE_OPTIONS`, may specify code that a program loads.
        (is_secret_variable(name) || !has_code_syntax(masked_text))
            && (!self.is_script || self.text.match_indices(name).all(is_safe_use))
    }

    /// Returns whether the command is a script that contains the variable `name`.
    pub fn references_variable(&self, name: &str) -> bool {
        self.is_script && self.text.contains(name)
    }

    fn is_potentially_executed(&self, span: &Span) -> bool {
        let (position, previous, before) = self.get_word_context(span);
        let ArgumentPosition::UpToTarget { is_lenient } = position else {
            return self.is_script && self.uses_eval;
        };
        let (option, value) = match before.split_once('=') {
            Some((option, value)) if option.starts_with('-') => (option, value),
            _ => ("", before),
        };
        let is_userinfo = before.contains("://") && self.text[span.end..].starts_with('@');
        let accepts_secret = previous == "Bearer" || previous.starts_with('-') && !previous.contains('=');
        let is_named = is_secret_name(option)
            || !is_lenient && accepts_secret && is_secret_name(previous) && is_quote_or_sigil_prefix(before);
        let is_data = is_userinfo || is_named || parse_assignment(value).is_some();
        !is_data || self.is_script && self.uses_eval
    }

    /// Returns whether `span` is the value of an option, variable, header or URL, or an argument of a
    /// runner's target.
    fn is_data_argument(&self, span: &Span) -> bool {
        let (position, previous, before) = self.get_word_context(span);
        before.contains(['=', ':'])
            || previous.starts_with('-')
            || previous.ends_with(':')
            || is_secret_name(previous)
            || position == ArgumentPosition::AfterTarget && self.is_single_command
    }

    /// Returns the position of the word that contains `span.start`, the previous word, and the word's prefix
    /// before `span`.
    fn get_word_context(&self, span: &Span) -> (ArgumentPosition, &str, &str) {
        let index = self.words.partition_point(|word| word.span.start <= span.start).saturating_sub(1);
        let Some(word) = self.words.get(index) else { return (ArgumentPosition::NoRunner, "", "") };
        let previous = index.checked_sub(1).map_or("", |it| &self.text[self.words[it].span.clone()]);
        (word.position, previous, self.text.get(word.span.start..span.start).unwrap_or_default())
    }
}

/// Returns whether `span` overlaps the host of an HTTP or HTTPS URL in `text`.
pub fn overlaps_url_host(text: &str, span: &Span) -> bool {
    let mut authorities = text[..span.end].rmatch_indices("://").map(|(offset, _)| offset).take(2);
    authorities.any(|offset| {
        let scheme =
            text.as_bytes()[..offset].last_chunk::<4>().map(|it| it.map(|it| it.to_ascii_lowercase()));
        let rest = &text[offset + 3..];
        let authority = &rest[..rest.find(['/', '\\', '?', '#', ' ']).unwrap_or(rest.len())];
        let host = authority.rsplit('@').next().and_then(|it| it.split(':').next()).unwrap_or(authority);
        let host = get_subslice_range(text, host);
        matches!(scheme.as_ref(), Some(b"http" | b"ttps")) && span.start < host.end && host.start < span.end
    })
}

/// Returns whether `name` denotes a secret variable, which only the server is expected to read.
pub fn is_secret_variable(name: &str) -> bool {
    is_valid_name(name) && is_secret_name(name)
}

fn classify_words(text: &str, spans: impl Iterator<Item = Span>) -> Vec<CommandWord> {
    let (mut position, mut expects_value, mut is_unbounded) = (ArgumentPosition::NoRunner, false, false);
    let classify_word = |span: Span| {
        let (word, word_position) = (text[span.clone()].trim_start_matches(['"', '\'']), position);
        let is_option = word.starts_with('-') || word.len() == 2 && word.starts_with('/');
        let is_value = std::mem::take(&mut expects_value) && !is_option;
        if is_option {
            expects_value = word.starts_with('-')
                && !(word.contains('=') || word.starts_with("--no-") || BOOLEAN_FLAGS.contains(&word));
        } else if is_shell(word) || is_target_runner(word) {
            let is_lenient =
                is_shell(word) || is_npm(word) || is_value && word_position != ArgumentPosition::NoRunner;
            position = ArgumentPosition::UpToTarget { is_lenient };
        } else if is_value {
            // Only the shell can determine where a quoted value ends.
            is_unbounded |= text[span.clone()].contains(['"', '\'']) || word.ends_with('\\');
        } else if matches!(position, ArgumentPosition::UpToTarget { .. })
            && matches!(word, "install" | "add" | "i")
        {
            // Any number of package arguments may follow.
            (position, is_unbounded) = (ArgumentPosition::UpToTarget { is_lenient: true }, true);
        } else if position != ArgumentPosition::NoRunner
            && !is_unbounded
            && !SUBCOMMANDS.contains(&word)
            && word != "eval"
        {
            position =
                if parse_assignment(word).is_some() { position } else { ArgumentPosition::AfterTarget };
        }
        is_unbounded &= matches!(position, ArgumentPosition::UpToTarget { is_lenient: true });
        CommandWord { span, position: word_position }
    };
    spans.map(classify_word).collect()
}

/// Returns whether `program` executes or installs a target specified by an argument.
fn is_target_runner(program: &str) -> bool {
    is_runner(program) || matches!(&*get_base_name(program), "perl" | "lua" | "osascript" | "pip" | "pip3")
}

/// Returns whether `option` passes inline code to `interpreter`.
fn is_inline_code_option(interpreter: &str, option: &str) -> bool {
    let option = option.split('=').next().unwrap_or(option);
    let letter = option.strip_prefix('-').filter(|it| !it.starts_with('-')).and_then(|it| it.chars().last());
    match &*get_base_name(interpreter) {
        "node" | "bun" | "tsx" | "deno" => {
            matches!(letter, Some('e' | 'p')) || matches!(option, "--eval" | "--print" | "eval")
        }
        "python" | "py" => letter == Some('c'),
        "ruby" | "perl" | "lua" | "osascript" | "php" => matches!(letter, Some('e' | 'E' | 'r')),
        _ => is_npm(interpreter) && matches!(option, "-c" | "--call" | "--shell-mode"),
    }
}

fn is_npm(program: &str) -> bool {
    matches!(&*get_base_name(program), "npx" | "npm" | "pnpx" | "pnpm" | "yarn" | "bunx" | "bun")
}

/// Returns whether `before` contains only quotes and variable sigils.
fn is_quote_or_sigil_prefix(before: &str) -> bool {
    before.chars().all(|it| "\"'${%".contains(it))
}

/// Returns whether `text` is one word without shell or interpreter metacharacters.
fn is_literal_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_graphic() && !br#";&|<>(){}$`'"\%"#.contains(&byte))
}

/// Returns whether `text` contains a substitution, or both metacharacters and whitespace. Metacharacters or
/// whitespace alone can occur in a password or passphrase.
fn has_code_syntax(text: &str) -> bool {
    let is_cookies = text.split("; ").all(|pair| pair.contains('=') && is_literal_word(pair));
    let has_metacharacters = text.contains([';', '&', '|', '<', '>', '(']) || text.contains(" -");
    text.contains("$(")
        || text.contains("${")
        || text.contains(char::is_whitespace) && has_metacharacters && !is_cookies
}
