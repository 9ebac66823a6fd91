//! Parses `claude mcp add` and the equivalent commands of Codex, Gemini CLI, VS Code and other clients.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::variables::{ClientDialect, ReferenceSyntax};
use super::{ParsedImport, entry, fields, locate_servers, parse};
use crate::Redacted;
use crate::command_line::program::{get_base_name, is_docker, is_url};
use crate::command_line::shell::parse_assignment;
use crate::cursor::variables::{format_reference, is_valid_name};
use crate::cursor::{STDIO_TYPE, ServerField};
use crate::text::truncate_chars;

/// Maps options that take a value to entry fields. Entry conversion reports the fields that Cursor does not
/// support.
const OPTIONS: [(&str, &str); 18] = [
    ("-e", ServerField::Env.as_str()),
    ("--env", ServerField::Env.as_str()),
    ("-H", ServerField::Headers.as_str()),
    ("--header", ServerField::Headers.as_str()),
    ("-t", ServerField::Type.as_str()),
    ("--transport", ServerField::Type.as_str()),
    ("--type", ServerField::Type.as_str()),
    ("-s", "scope"),
    ("--scope", "scope"),
    ("--url", ServerField::Url.as_str()),
    ("--bearer-token-env-var", "bearer_token_env_var"),
    ("--client-id", "clientId"),
    ("--oauth-client-id", "clientId"),
    ("--callback-port", "callbackPort"),
    ("--timeout", "timeout"),
    ("--description", "description"),
    ("--include-tools", "includeTools"),
    ("--exclude-tools", "excludeTools"),
];

pub fn is_add_command(words: &[String]) -> bool {
    match words {
        [_, mcp, add, _, ..] if mcp == "mcp" && (add == "add" || add == "add-json") => true,
        [_, rest @ ..] => {
            rest.iter().take(3).any(|word| word == "--add-mcp" || word.starts_with("--add-mcp="))
        }
        [] => false,
    }
}

/// Parses the add command in `words`. The error is the reason clause of the "was skipped" note.
pub fn parse_add_command(words: &[String]) -> Result<ParsedImport, &'static str> {
    let client = get_base_name(&words[0]);
    let client = truncate_chars(&client, 20);
    if words[1] != "mcp" {
        let json =
            words.iter().map(|word| word.trim_start_matches("--add-mcp=")).find(|word| word.starts_with('{'));
        let found = locate_servers::extract_servers(&parse_json_argument(json)?, None);
        return Ok(ParsedImport { source: "VS Code command".into(), ..found });
    }
    let AddCommandArguments { name, command, mut options } = AddCommandArguments::new(&words[3..]);
    let mut raw = if words[2] == "add-json" {
        match parse_json_argument(command.first().map(String::as_str))? {
            Value::Object(fields) => fields,
            _ => return Err("its JSON argument is not an object"),
        }
    } else if command.len() == 1
        && (is_url(&command[0])
            || options.get(ServerField::Type.as_str()).is_some_and(|kind| kind != STDIO_TYPE))
    {
        Map::from_iter([(ServerField::Url.into(), command[0].as_str().into())])
    } else {
        fields::create_command_fields(command)
    };
    options.shift_remove("scope");
    if let Some(id) = options.shift_remove("clientId") {
        options.insert("oauth".to_owned(), json!({ "clientId": id }));
    }
    // Claude Code's `--client-secret` takes no value and prompts for the secret, so it is converted to an
    // input.
    if options.shift_remove("client-secret").is_some()
        && let Some(Value::Object(oauth)) = options.get_mut("oauth").or(raw.get_mut("oauth"))
    {
        oauth.insert("clientSecret".to_owned(), "${input:client secret}".into());
    }
    raw.extend(options);
    let syntax = if client == "gemini" { ReferenceSyntax::Gemini } else { ReferenceSyntax::Shell };
    let server = entry::convert_entry(
        name.as_deref(),
        &raw.into(),
        &ClientDialect { syntax, inputs: HashMap::new() },
    )?;
    let known = matches!(client, "claude" | "codex" | "gemini" | "opencode");
    let source =
        if known { Redacted::from_name(client) + " mcp add command" } else { "mcp add command".into() };
    Ok(ParsedImport {
        expansion_size: server.expansion_size,
        servers: vec![server],
        ..ParsedImport::new(source)
    })
}

fn parse_json_argument(word: Option<&str>) -> Result<Value, &'static str> {
    let word = word.ok_or("its JSON argument is missing")?;
    // Windows PowerShell requires escaped quotation marks even inside single quotes.
    let unescaped = if word.starts_with("{\\\"") { word.replace("\\\"", "\"") } else { word.to_owned() };
    parse::parse_lenient_json(&unescaped)
        .map(|(value, _)| value)
        .map_err(|_| "its JSON argument has a syntax error")
}

#[derive(Default)]
struct AddCommandArguments {
    name: Option<String>,
    /// The program and its arguments, the URL or the JSON.
    command: Vec<String>,
    options: Map<String, Value>,
}

impl AddCommandArguments {
    fn new(words: &[String]) -> Self {
        let mut parsed = Self::default();
        let mut words = words.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            let (option, attached) = match word.split_once('=') {
                Some((option, value)) if word.starts_with('-') => (option, Some(value)),
                _ => (word, None),
            };
            let field = OPTIONS.iter().find(|(known, _)| *known == option).map(|(_, field)| *field);
            let value = attached.or(words.peek().copied()).unwrap_or_default();
            if word == "--" {
                parsed.command.extend(words.by_ref().map(str::to_owned));
            } else if let Some(field) = field.filter(|field| parsed.is_client_option(field, value)) {
                if attached.is_none() {
                    words.next();
                }
                parsed.set_option(field, value);
                // Claude Code accepts multiple key-value pairs after one option.
                while let Some(next_pair) =
                    words.next_if(|word| parse_pair(field, word).is_some() && !is_url(word))
                {
                    parsed.set_option(field, next_pair);
                }
            } else if word.starts_with('-') && !parsed.has_program() {
                parsed.options.insert(option.trim_start_matches('-').to_owned(), true.into());
            } else if parsed.name.is_none()
                && parsed.command.is_empty()
                && !is_url(word)
                && !word.starts_with('{')
            {
                parsed.name = Some(word.to_owned());
            } else {
                parsed.command.push(word.to_owned());
            }
        }
        parsed
    }

    fn has_program(&self) -> bool {
        self.command.first().is_some_and(|first| !is_url(first) && !first.starts_with('{'))
    }

    /// Returns whether an option belongs to the client rather than the server. Without `--`, options after
    /// the program are ambiguous.
    fn is_client_option(&self, field: &str, value: &str) -> bool {
        match field {
            _ if !self.has_program() => true,
            "scope" => matches!(value, "user" | "project" | "local"),
            _ if field == ServerField::Env => {
                parse_assignment(value).is_some() && !is_docker(&self.command[0])
            }
            _ => false,
        }
    }

    fn set_option(&mut self, field: &str, value: &str) {
        if field != ServerField::Env && field != ServerField::Headers {
            self.options.insert(field.to_owned(), value.into());
            return;
        }
        let table = self.options.entry(field).or_insert_with(|| json!({}));
        // An `env` name without a value is converted to a reference to that variable. Other malformed pairs
        // are reported without their text.
        match (parse_pair(field, value), table.as_object_mut()) {
            (Some((key, value)), Some(table)) => table.insert(key.to_owned(), value.into()),
            (None, Some(table)) if field == ServerField::Env && is_valid_name(value) => {
                table.insert(value.to_owned(), format_reference(value).into())
            }
            _ => self.options.insert(format!("{field} without a name"), true.into()),
        };
    }
}

fn parse_pair<'a>(field: &str, word: &'a str) -> Option<(&'a str, &'a str)> {
    let is_header =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    match ServerField::from_key(field)? {
        ServerField::Env => parse_assignment(word),
        ServerField::Headers => {
            let (name, value) = word.split_once([':', '='])?;
            (is_header(name.trim()) && !name.starts_with('-')).then(|| (name.trim(), value.trim()))
        }
        _ => None,
    }
}
