//! Converts other clients' variable syntax to Cursor's.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::{ImportInput, ImportedServer, fields};
use crate::command_line::program::{SHELLS, get_base_name, get_last_segment};
use crate::command_line::variables::{
    PROJECT_DIRECTORY_VARIABLES, is_conventional_name, is_percent_encoding, parse_leading_name,
    to_cursor_variable,
};
use crate::cursor::ServerField;
use crate::cursor::variables::{BUILT_IN, is_valid_name};
use crate::detection;
use crate::text::truncate_chars;

/// The source client's rules for expanding strings in an entry.
pub struct ClientDialect<'a> {
    pub syntax: ReferenceSyntax,
    /// VS Code's declarations for `${input:id}`.
    pub inputs: HashMap<&'a str, &'a Value>,
}

/// The environment variable syntax that the source client expands. Any other syntax is preserved as a literal.
#[derive(Clone, Copy, PartialEq)]
pub enum ReferenceSyntax {
    /// No expansion.
    Literal,
    /// `${env:NAME}`, as in Cursor.
    EnvPrefix,
    /// The `${NAME}` syntax.
    Braced,
    /// The `{env:NAME}` syntax.
    OpenCode,
    /// `${NAME}`, `$NAME` and `%NAME%`. A reference to an unset variable remains literal.
    Gemini,
    /// Shell syntax. The shell parser has already converted `$NAME`, so any remaining `$NAME` was quoted.
    Shell,
    /// Every syntax above. `$NAME` is expanded only if it is unambiguously a variable.
    Unknown,
}

/// Variables that are defined only in one client.
const CLIENT_SPECIFIC_VARIABLES: [&str; 4] =
    ["CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "extensionPath", "__dirname"];
/// Bounds the search for a reference's closing delimiter, in characters.
const MAX_REFERENCE_LENGTH: usize = 300;

pub fn convert_variables(
    entry: &mut Map<String, Value>,
    dialect: &ClientDialect,
    server: &mut ImportedServer,
) {
    let is_passthrough =
        |name: &str, value: &Value| *value == format!("${{{name}}}") || *value == format!("${name}");
    let env = entry.get(ServerField::Env.as_str()).and_then(Value::as_object).into_iter().flatten();
    let env_names =
        env.filter(|(name, value)| !is_passthrough(name, value)).map(|(name, _)| name.clone()).collect();
    let mut rewriter =
        VariableRewriter { dialect, server, env_names, in_args: false, in_script: false, key: String::new() };
    let shell = fields::get_command_words(entry)
        .iter()
        .position(|word| SHELLS.contains(&get_base_name(word).as_str()));
    let (mut position, mut after_flag) = (0, false);
    fields::for_each_string(entry, |field, key, text| {
        key.clone_into(&mut rewriter.key);
        rewriter.in_args = field == ServerField::Args;
        rewriter.in_script = rewriter.in_args && after_flag;
        if rewriter.in_args {
            position += 1;
            let takes_script =
                text.starts_with('-') && (text.ends_with('c') || text.eq_ignore_ascii_case("-command"));
            after_flag |= takes_script && shell.is_some_and(|shell| shell < position);
        }
        if text.contains(['$', '{', '%']) {
            *text = rewriter.rewrite_text(text);
        }
    });
}

struct VariableRewriter<'a> {
    dialect: &'a ClientDialect<'a>,
    server: &'a mut ImportedServer,
    /// The keys of the entry's `env`. The server expands references to them in `args`, as mcp-remote does.
    env_names: HashSet<String>,
    in_args: bool,
    /// Whether the current string is a shell script, whose variables the shell expands.
    in_script: bool,
    /// The current string's key in `env`, `headers` or `auth`. Empty in other fields.
    key: String,
}

impl VariableRewriter<'_> {
    fn rewrite_text(&mut self, text: &str) -> String {
        let mut converted = String::with_capacity(text.len());
        let mut done = 0;
        while let Some(start) = text[done..].find(['$', '{', '%']).map(|offset| done + offset) {
            converted += &text[done..start];
            let rest = truncate_chars(&text[start..], MAX_REFERENCE_LENGTH);
            let (length, replacement) = self.convert_reference(&text[..start], rest).unwrap_or((1, None));
            if replacement.as_ref().is_some_and(|replacement| replacement.starts_with('$')) {
                self.server.add_note("Variables were rewritten in Cursor's syntax.");
            }
            converted += replacement.as_deref().unwrap_or(&rest[..length]);
            done = start + length;
        }
        converted + &text[done..]
    }

    /// Returns the length of the reference at the start of `text`, and its replacement if it needs conversion.
    fn convert_reference(&mut self, before: &str, text: &str) -> Option<(usize, Option<String>)> {
        if let Some(inner) =
            text.strip_prefix("${{").and_then(|rest| rest.split_once("}}")).map(|parts| parts.0)
        {
            let label = inner.trim().rsplit('.').next().filter(|label| is_valid_name(label))?;
            return Some((inner.len() + 5, Some(self.declare_input(label, &Value::Null))));
        }
        if let Some(rest) = text.strip_prefix("${") {
            let (inner, _) = rest.split_once('}')?;
            return Some((inner.len() + 3, self.convert_braced_reference(inner)));
        }
        let syntax = self.dialect.syntax;
        if let Some(rest) = text.strip_prefix('{') {
            let (inner, _) = rest.split_once('}').filter(|_| {
                matches!(
                    syntax,
                    ReferenceSyntax::OpenCode | ReferenceSyntax::Shell | ReferenceSyntax::Unknown
                )
            })?;
            let replacement = match inner.split_once(':')? {
                ("env", name) if is_valid_name(name) => to_cursor_variable(name),
                ("file", path) => self.declare_file_input(path),
                _ => return None,
            };
            return Some((inner.len() + 2, Some(replacement)));
        }
        let name = parse_leading_name(&text[1..]);
        let after = &text[1 + name.len()..];
        if name.is_empty() || self.is_expanded_by_server(name) {
            return None;
        }
        let is_uppercase = name.len() > 2 && !name.contains(|c: char| c.is_ascii_lowercase());
        let has_left_boundary = before.is_empty() || before.ends_with([' ', '=', ':', '/', '\\', ';', ',']);
        if text.starts_with('%') {
            let is_expanded =
                matches!(syntax, ReferenceSyntax::Gemini | ReferenceSyntax::Shell | ReferenceSyntax::Unknown);
            let is_variable = is_expanded && is_uppercase && has_left_boundary && after.starts_with('%');
            let is_encoding = is_variable && is_percent_encoding(name, &after[1..]);
            return (is_variable && !is_encoding).then(|| (name.len() + 2, Some(to_cursor_variable(name))));
        }
        let has_right_boundary =
            after.is_empty() || after.starts_with([' ', ':', '/', '\\', '@', '&', ';', ',']);
        let has_digit = name.contains(|c: char| c.is_ascii_digit());
        let is_conventional = is_conventional_name(name);
        let is_unambiguous =
            has_left_boundary && has_right_boundary && (name == self.key || is_uppercase && is_conventional);
        let is_variable = match syntax {
            // Gemini CLI also reads `.env` files, which may define a variable that is unset in this process.
            ReferenceSyntax::Gemini => {
                is_unambiguous
                    || is_uppercase && name.contains('_') && is_conventional
                    || is_uppercase && !has_digit && has_left_boundary && after.is_empty()
                    || std::env::var_os(name).is_some()
            }
            ReferenceSyntax::Unknown => is_unambiguous,
            _ => false,
        };
        is_variable.then(|| (name.len() + 1, Some(to_cursor_variable(name))))
    }

    fn convert_braced_reference(&mut self, inner: &str) -> Option<String> {
        let name = parse_leading_name(inner);
        let is_literal = match self.dialect.syntax {
            ReferenceSyntax::Literal => true,
            ReferenceSyntax::EnvPrefix | ReferenceSyntax::OpenCode => {
                !PROJECT_DIRECTORY_VARIABLES.contains(&name)
            }
            _ => false,
        };
        let is_bare = !name.is_empty() && (name == inner || inner[name.len()..].starts_with(":-"));
        if is_literal && is_bare && !BUILT_IN.contains(&inner) && !CLIENT_SPECIFIC_VARIABLES.contains(&inner)
        {
            if !self.is_expanded_by_server(name) {
                self.server.add_note(
                    "The source client treats ${NAME} as a literal, but Cursor expands it if NAME is set.",
                );
            }
            return None;
        }
        match inner.split_once([':', '.']) {
            _ if BUILT_IN.contains(&inner) => None,
            _ if CLIENT_SPECIFIC_VARIABLES.contains(&inner) => Some(self.declare_input(inner, &Value::Null)),
            None => (is_valid_name(inner) && !self.is_expanded_by_server(inner))
                .then(|| to_cursor_variable(inner)),
            Some(("env", name)) => inner.starts_with("env.").then(|| to_cursor_variable(name)),
            Some(("localEnv", name)) => Some(to_cursor_variable(name)),
            Some(("input", id)) => {
                Some(self.declare_input(id, self.dialect.inputs.get(id).unwrap_or(&&Value::Null)))
            }
            Some(("config" | "command" | "user_config", id)) => Some(self.declare_input(id, &Value::Null)),
            Some(("file", path)) => Some(self.declare_file_input(path)),
            Some(("workspaceFolder", _)) => Some("${workspaceFolder}".to_owned()),
            Some((name, _)) if self.is_expanded_by_server(name) => None,
            Some((name, "-")) => Some(to_cursor_variable(name)),
            Some((name, "-.")) if PROJECT_DIRECTORY_VARIABLES.contains(&name) => {
                Some(to_cursor_variable(name))
            }
            Some((_, default)) => {
                if default.starts_with('-') {
                    self.server.add_note(
                        "A variable with a default was kept: Cursor expands those (reported), but does not document it.",
                    );
                }
                None
            }
        }
    }

    fn is_expanded_by_server(&self, name: &str) -> bool {
        self.in_script || (self.in_args && self.env_names.contains(name))
    }

    fn declare_file_input(&mut self, path: &str) -> String {
        self.server.add_note("Cursor cannot read a value from a file.");
        self.declare_input(get_last_segment(path), &Value::Null)
    }

    fn declare_input(&mut self, id: &str, declaration: &Value) -> String {
        if self.server.is_oversized() {
            return String::new();
        }
        // Users sometimes replace `id` with a token. Treat such an `id` as the value, so that the token never
        // appears in a label.
        if declaration.is_null()
            && !detection::find_secrets_in_value(id, detection::ValueContext::Argument { previous: None })
                .is_empty()
        {
            return id.to_owned();
        }
        let text = |value: &Value| value.as_str().filter(|text| text.len() <= 4096).map(str::to_owned);
        let options = declaration["options"].as_array().into_iter().flatten();
        self.server.add_declared_input(ImportInput {
            label: id.to_owned(),
            description: text(&declaration["description"]).unwrap_or_default(),
            secret: declaration["password"] == true
                || detection::is_secret_name(&self.key)
                || detection::is_secret_name(id),
            required: true,
            default: text(&declaration["default"]),
            choices: options.filter_map(|option| text(option).or_else(|| text(&option["value"]))).collect(),
            ..ImportInput::default()
        })
    }
}
