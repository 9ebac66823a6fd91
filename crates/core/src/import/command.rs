//! Parses command lines that start or add a server, including their environment.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::variables::{ClientDialect, ReferenceSyntax};
use super::{ParsedImport, add_command, entry, fields};
use crate::Redacted;
use crate::command_line::program::{self, RUNNERS, get_base_name};
use crate::command_line::shell::{ShellCommand, parse_assignment};
use crate::cursor::ServerField;
use crate::cursor::variables::format_reference;

/// The exported variables and working directory that preceding lines set for the next command.
#[derive(Default)]
pub struct ShellState {
    exported: Vec<(String, String)>,
    working_directory: Option<String>,
}

pub enum ParsedCommand {
    /// `claude mcp add` and the equivalent commands of other clients.
    AddServer(ParsedImport),
    StartServer(ParsedImport),
}

const MAX_EXPORT_COUNT: usize = 64;
/// Bounds the substitutions of one exported value, to prevent unbounded expansion of a short input.
const MAX_SUBSTITUTION_COUNT: usize = 8;
const INSTALLER_REASON: &str = "it installs or inspects a server but does not start one";

impl ShellState {
    /// Returns `None` if `command` neither adds nor starts a server. `has_prompt` is true if the line had a
    /// shell prompt; such a line is parsed as a command if it contains "mcp", even without options.
    pub fn parse_command(&mut self, command: ShellCommand, has_prompt: bool) -> Option<ParsedCommand> {
        let mut words = command.words;
        if self.apply_setup_command(&words) {
            return None;
        }
        let mut env = Map::new();
        let prefix = words
            .iter()
            .take_while(|word| parse_assignment(word).is_some() || get_base_name(word) == "env")
            .count();
        for word in words.drain(..prefix) {
            env.extend(parse_assignment(&word).map(|(name, value)| (name.to_owned(), value.into())));
        }
        let mut inner = words.clone();
        program::strip_cmd_wrapper(&mut inner);
        let is_add_command = add_command::is_add_command(&inner);
        if !is_add_command && !is_server_command(&inner, has_prompt || !env.is_empty()) {
            return None;
        }
        let ShellState { exported, working_directory: directory } = std::mem::take(self);
        for (name, value) in exported {
            let reference = format_reference(&name);
            let in_env = env
                .values_mut()
                .filter_map(|it| if let Value::String(text) = it { Some(text) } else { None });
            let texts = if is_add_command { &mut inner } else { &mut words }.iter_mut().chain(in_env);
            for text in texts.filter(|text| text.contains(&reference)).take(MAX_SUBSTITUTION_COUNT) {
                *text = text.replacen(&reference, &value, 1);
            }
            env.entry(name).or_insert(value.into());
        }
        let create_skipped_import = |reason: &str| ParsedImport {
            notes: vec![Redacted::from_message(format_args!("A command was skipped: {reason}."))],
            ..ParsedImport::new("command line")
        };
        let skip_reason =
            command.error.or((!is_add_command && is_installer(&inner)).then_some(INSTALLER_REASON));
        let parsed = match skip_reason {
            Some(skip_reason) => Err(skip_reason),
            None if is_add_command => add_command::parse_add_command(&inner),
            None => parse_start_command(words, env, directory),
        };
        let parsed = parsed.unwrap_or_else(create_skipped_import);
        Some(if is_add_command {
            ParsedCommand::AddServer(parsed)
        } else {
            ParsedCommand::StartServer(parsed)
        })
    }

    fn apply_setup_command(&mut self, words: &[String]) -> bool {
        let mut export = |name: &str, value: &str| {
            self.exported.retain(|(other, _)| other != name);
            // Skips values from command substitution, which only the shell can evaluate.
            if self.exported.len() < MAX_EXPORT_COUNT && !value.contains("${input:") {
                self.exported.push((name.to_owned(), value.to_owned()));
            }
        };
        match words {
            [cd, directory] if cd == "cd" => self.working_directory = Some(directory.clone()),
            [subcommand, rest @ ..] if subcommand == "export" || subcommand.eq_ignore_ascii_case("set") => {
                rest.iter()
                    .filter_map(|word| parse_assignment(word))
                    .for_each(|(name, value)| export(name, value));
            }
            // PowerShell's `$env:NAME = "value"`, whose left-hand side was parsed as a reference.
            _ => {
                let joined = words.concat();
                let set = joined.strip_prefix("${env:").and_then(|rest| rest.split_once("}="));
                let Some((name, value)) = set else { return false };
                export(name, value);
            }
        }
        true
    }
}

fn parse_start_command(
    mut words: Vec<String>,
    env: Map<String, Value>,
    directory: Option<String>,
) -> Result<ParsedImport, &'static str> {
    let note = normalize_docker_stdio(&mut words);
    // A preceding `cd` does not affect a downloaded package or image, unless an argument is a relative path.
    let is_package_runner =
        matches!(get_base_name(&words[0]).as_str(), "npx" | "bunx" | "uvx" | "docker" | "podman");
    let directory = directory.filter(|_| {
        !is_package_runner || words.iter().any(|word| word.starts_with('.') || program::is_script(word))
    });
    let mut raw = fields::create_command_fields(words);
    if !env.is_empty() {
        raw.insert(ServerField::Env.into(), env.into());
    }
    raw.extend(directory.map(|directory| ("cwd".to_owned(), directory.into())));
    let dialect = ClientDialect { syntax: ReferenceSyntax::Shell, inputs: HashMap::new() };
    let mut server = entry::convert_entry(None, &raw.into(), &dialect)?;
    server.notes.extend(note.map(Redacted::from_message));
    if server.entry[ServerField::Command] == "sudo" {
        server.add_note("sudo cannot prompt for a password, because Cursor provides no terminal.");
    }
    Ok(ParsedImport {
        expansion_size: server.expansion_size,
        servers: vec![server],
        ..ParsedImport::new("command line")
    })
}

/// Adds `-i` to `docker run` and removes `-t`: Docker rejects piped stdin with `-t`, and closes stdin without
/// `-i`. Returns a note if `words` changed or the container appears to serve HTTP.
fn normalize_docker_stdio(words: &mut Vec<String>) -> Option<&'static str> {
    if !program::is_docker(words.first()?) || words.get(1)? != "run" {
        return None;
    }
    let end = 1 + program::find_image_index(&words[1..])?;
    let find = |options: &[&str]| words[..end].iter().position(|word| options.contains(&word.as_str()));
    if find(&["-d", "--detach"]).is_some()
        || (find(&["-p", "--publish"]).is_some() && find(&["-i"]).is_none())
    {
        return Some("This container seems to serve HTTP. If so, start it yourself and add its URL instead.");
    }
    match (find(&["-it", "-ti"]), find(&["-t", "--tty"]), find(&["-i", "--interactive"])) {
        (None, None, Some(_)) => return None,
        (None, None, None) => words.insert(2, "-i".to_owned()),
        (None, Some(terminal), Some(_)) => drop(words.remove(terminal)),
        (Some(terminal), ..) | (_, Some(terminal), _) => words[terminal] = "-i".to_owned(),
    }
    Some("The Docker command now has -i and no -t, because Cursor connects to the server through pipes.")
}

/// Returns whether `words` start a server, as opposed to prose, a search query or another README command.
fn is_server_command(words: &[String], is_command: bool) -> bool {
    if let Some(inner) = program::unwrap_runner_command(words) {
        return is_server_command(&inner, is_command);
    }
    let Some((first, args)) = words.split_first() else { return false };
    let subcommand = args.iter().map(String::as_str).find(|word| !word.starts_with('-')).unwrap_or_default();
    let has = |expected: &str| args.iter().any(|word| word == expected);
    let has_option = args.iter().any(|word| word.starts_with('-') && word.len() > 1);
    let has_file = args.iter().take(4).any(|word| program::is_script(word) || program::is_path(word));
    let program = get_base_name(first);
    match program.as_str() {
        "npx" | "bunx" | "pnpx" | "uvx" | "dnx" | "jbang" => !subcommand.is_empty(),
        "docker" | "podman" => {
            matches!(subcommand, "run" | "exec")
                || (matches!(subcommand, "mcp" | "compose" | "container") && has("run"))
        }
        "npm" | "pnpm" | "yarn" => matches!(subcommand, "exec" | "dlx") || has("--silent"),
        "uv" | "pipx" | "poetry" | "go" | "cargo" => has("run"),
        "python" | "py" if has("-m") => !["pip", "venv", "pytest", "build"].iter().any(|module| has(module)),
        "bun" | "deno" | "dotnet" => {
            matches!(subcommand, "run" | "x") || args.iter().any(|word| program::is_script(word))
        }
        runner if RUNNERS.contains(&runner) => has_file || args.iter().any(|word| program::is_script(word)),
        "claude" => subcommand == "mcp" && has("serve"),
        "codex" => subcommand == "mcp-server",
        "git" | "cd" | "pip" | "pip3" | "brew" | "curl" | "mkdir" | "ls" | "gemini" | "opencode" => false,
        _ if first.contains("://") || first.ends_with(':') || first.starts_with("//") => false,
        _ => {
            let has_server_argument =
                args.iter().take(4).any(|word| matches!(word.trim_start_matches('-'), "mcp" | "stdio"));
            let has_mcp_name = program.contains("mcp") && program != "mcp";
            let is_data =
                [".json", ".jsonc", ".toml", ".md"].iter().any(|extension| first.ends_with(extension));
            // A single leading slash indicates a chat command, such as "/mcp list".
            let is_file =
                program::is_path(first) && first.trim_start_matches('/').contains(['/', '\\']) && !is_data;
            let is_program =
                first.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.".contains(c))
                    && first.starts_with(|c: char| c.is_ascii_lowercase());
            let is_unambiguous = has_option
                || is_command
                || (has_mcp_name && (has_file || has_server_argument || subcommand == "serve"));
            (is_file && (has_server_argument || has_mcp_name || is_unambiguous))
                || (is_program && is_unambiguous && (has_server_argument || has_mcp_name))
        }
    }
}

fn is_installer(words: &[String]) -> bool {
    let has = |expected: &str| words.iter().any(|word| word.starts_with(expected));
    let is_package_runner = matches!(get_base_name(&words[0]).as_str(), "npx" | "bunx" | "pnpx" | "uvx");
    // Matches a subcommand after the package name, but not an option's value.
    let has_setup_subcommand = words[1..]
        .windows(2)
        .take(4)
        .any(|pair| !pair[0].starts_with('-') && matches!(pair[1].as_str(), "install" | "setup" | "init"));
    let is_named = |name: &str| words.iter().any(|word| word.split('@').next() == Some(name));
    has("@modelcontextprotocol/inspector")
        || (has("@smithery/cli") && !has("run"))
        || has("install-mcp")
        || is_named("add-mcp")
        || (is_package_runner && has_setup_subcommand)
}
