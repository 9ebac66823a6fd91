//! Extracts servers from text that is not a valid config file: a fragment, a link, a command or a README.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::blocks::{
    find_json_start, get_json_block_length, get_toml_block_length, get_yaml_block_length, parse_fenced_block,
};
use super::clients::ClientDescriptor;
use super::command::{ParsedCommand, ShellState};
use super::error::{ImportError, ImportResult};
use super::limits::{TEXT_LIMIT, TOTAL_EXPANSION_LIMIT};
use super::{ParsedImport, infer_name, link, locate_servers, parse, quote_name};
use crate::command_line::{program, shell};
use crate::cursor::ServerField;
use crate::{Diagnostic, ErrorCode, Redacted};

pub fn extract_servers(text: &str, client: Option<&ClientDescriptor>) -> ImportResult<ParsedImport> {
    if text.len() > TEXT_LIMIT {
        return Err(create_length_error(text));
    }
    // Text copied from a terminal log may contain ANSI escape codes.
    let stripped = text.contains('\u{1b}').then(|| anstream::adapter::strip_str(text).to_string());
    let text = stripped.as_deref().unwrap_or(text).replace("\r\n", "\n");
    let mut extractor = TextExtractor { client, ..TextExtractor::default() };
    extractor.parse_text(&text, true);
    if extractor.expansion_size > TOTAL_EXPANSION_LIMIT {
        Err(ImportError::ServersTooLarge)
    } else {
        extractor.select_servers()
    }
}

/// The format of a fragment, in descending order of priority.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FragmentKind {
    Configuration,
    AddCommand,
    Link,
    Command,
    Url,
}

struct ServerFragment {
    kind: FragmentKind,
    for_cursor: bool,
    parsed: ParsedImport,
}

#[derive(Default)]
struct TextExtractor<'a> {
    client: Option<&'a ClientDescriptor>,
    fragments: Vec<ServerFragment>,
    first_error: Option<ImportError>,
    shell_state: ShellState,
    /// The sum of the fragments' `expansion_size`.
    expansion_size: usize,
    /// Whether the last heading, or the prose after it, mentions Cursor.
    in_cursor_section: bool,
}

impl TextExtractor<'_> {
    /// Collects the fragments of `text`. `in_prose` is false in a code fence, where line numbers are relative
    /// to the block.
    fn parse_text(&mut self, text: &str, in_prose: bool) {
        // Parses a single object as a unit: if it were split into fragments, an extra bracket would silently
        // drop fields.
        if parse::is_single_object(text) {
            return self.parse_config_block("", text, parse::parse_lenient_json);
        }
        let mut rest = text;
        while !rest.is_empty() && self.expansion_size <= TOTAL_EXPANSION_LIMIT {
            let Some((block, after)) = in_prose.then(|| parse_fenced_block(rest)).flatten() else {
                rest = self.parse_next_fragment(&text[..text.len() - rest.len()], rest, in_prose);
                continue;
            };
            match parse::parse_document(&block).ok().flatten() {
                Some(value) => self.add_import(
                    FragmentKind::Configuration,
                    locate_servers::extract_servers(&value, self.client),
                ),
                None => self.parse_text(&block, false),
            }
            rest = after;
        }
    }

    /// Parses the line or multi-line block at the start of `text`, and returns the remaining text.
    fn parse_next_fragment<'t>(&mut self, before: &str, text: &'t str, in_prose: bool) -> &'t str {
        let (line, after) = text.split_once('\n').unwrap_or((text, ""));
        if let Some(start) = find_json_start(line) {
            let (json, after) = text[start..].split_at(get_json_block_length(&text[start..]));
            self.parse_config_block(before, json, parse::parse_lenient_json);
            // Skips the rest of the last line, which is prose or unmatched brackets.
            return if json.ends_with('\n') {
                after
            } else {
                after.split_once('\n').map_or("", |(_, next)| next)
            };
        }
        if line.trim_start().starts_with("[mcp_servers") {
            let (toml, after) = text.split_at(get_toml_block_length(text));
            self.parse_config_block(before, toml, |toml| parse::parse_toml(toml).map(|value| (value, false)));
            return after;
        }
        // Skips YAML as a block: parsing each line would import its URL or command without the other fields.
        if let Some(length) = get_yaml_block_length(text) {
            let note = "A YAML block was skipped: only JSON and TOML are read.";
            self.add_import(
                FragmentKind::Command,
                ParsedImport { notes: vec![note.into()], ..ParsedImport::new("") },
            );
            return &text[length..];
        }
        let mut links = link::find_install_links(line).peekable();
        if links.peek().is_some() {
            for (found, for_cursor) in links {
                self.add_fragment(ServerFragment { kind: FragmentKind::Link, for_cursor, parsed: found });
            }
            return after;
        }
        if self.parse_url(line, false) {
            return after;
        }
        // Prose contains apostrophes, so a quoted string may span lines only if the first line is a server command.
        let (command, has_prompt) = shell::strip_prompt(text);
        let first_line = command.split('\n').next().unwrap_or_default();
        let mut first_line_commands = shell::split_commands(first_line).0.into_iter();
        let is_multiline = first_line.trim_end().ends_with(['\\', '^', '&'])
            || first_line.trim_end().ends_with(" `")
            || first_line_commands
                .any(|command| ShellState::default().parse_command(command, has_prompt).is_some());
        let (found, rest) = self.parse_commands(if is_multiline { command } else { first_line }, has_prompt);
        if !found && in_prose {
            self.parse_prose_line(line);
        }
        if is_multiline { rest } else { after }
    }

    fn parse_commands<'t>(&mut self, text: &'t str, has_prompt: bool) -> (bool, &'t str) {
        let before = self.fragments.len();
        let (commands, rest) = shell::split_commands(text);
        for command in commands {
            match self.shell_state.parse_command(command, has_prompt) {
                Some(ParsedCommand::AddServer(found)) => self.add_import(FragmentKind::AddCommand, found),
                Some(ParsedCommand::StartServer(found)) => self.add_import(FragmentKind::Command, found),
                None => {}
            }
        }
        (self.fragments.len() > before, rest)
    }

    fn parse_prose_line(&mut self, line: &str) {
        let lower = line.to_lowercase();
        let is_heading = line.starts_with(['#', '*']) || lower.contains("<summary");
        self.in_cursor_section = lower.contains("cursor") || (self.in_cursor_section && !is_heading);
        for code in line.split('`').skip(1).step_by(2) {
            if !self.parse_url(code, true) {
                self.parse_commands(shell::strip_prompt(code).0, false);
            }
        }
        if let Some((_, command)) = line.split_once(": ").filter(|_| !line.contains('`')) {
            self.parse_commands(command, false);
        }
        for word in line.split_whitespace() {
            self.parse_url(word.trim_end_matches(['.', ',']), true);
        }
    }

    /// Returns whether `text` is a URL, and adds the URL as a fragment. If `in_sentence` is true, adds only
    /// MCP endpoint URLs, because other URLs usually link to documentation.
    fn parse_url(&mut self, text: &str, in_sentence: bool) -> bool {
        let text = text.trim();
        let pairs = [("<", ">"), ("\"", "\""), ("'", "'"), ("`", "`")];
        let url = pairs
            .iter()
            .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
            .unwrap_or(text);
        let is_local = ["localhost:", "127.0.0.1:"].iter().any(|host| url.starts_with(host));
        if !(program::is_url(url) || is_local) || (url.contains(char::is_whitespace) && !url.contains('<')) {
            return false;
        }
        let url = if is_local { format!("http://{url}") } else { url.to_owned() };
        let path = url.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
        let is_repository =
            ["https://github.com/", "https://gitlab.com/"].iter().any(|host| url.starts_with(host))
                && !path.contains("/api/");
        let is_endpoint = path.ends_with("/mcp") || path.ends_with("/sse") || path.contains("://mcp.");
        if is_repository && !in_sentence {
            let note =
                "The URL is a repository's page, not a server: copy the configuration from its README.";
            self.add_import(
                FragmentKind::Url,
                ParsedImport { notes: vec![note.into()], ..ParsedImport::new("URL") },
            );
        } else if !is_repository && (is_endpoint || !in_sentence) {
            let found = locate_servers::extract_servers(&json!({ ServerField::Url: url }), None);
            self.add_import(FragmentKind::Url, ParsedImport { source: "URL".into(), ..found });
        }
        true
    }

    fn parse_config_block(
        &mut self,
        before: &str,
        text: &str,
        parse: impl Fn(&str) -> ImportResult<(Value, bool)>,
    ) {
        match parse(text) {
            Ok((value, repaired)) => {
                let mut found = locate_servers::extract_servers(&value, self.client);
                if repaired && !found.servers.is_empty() {
                    found
                        .notes
                        .push("The JSON had syntax errors, which were repaired: check the result.".into());
                }
                self.add_import(FragmentKind::Configuration, found);
            }
            // Ignores unrelated code and sample output, which also contain braces.
            Err(error) if error.code() == ErrorCode::Syntax && !has_server_keyword(text) => {}
            // Reparses with leading newlines, so that the error has the line number in the original text.
            Err(_) if self.first_error.is_none() => {
                self.first_error = parse(&("\n".repeat(before.matches('\n').count()) + text)).err()
            }
            Err(_) => {}
        }
    }

    fn add_import(&mut self, kind: FragmentKind, found: ParsedImport) {
        self.add_fragment(ServerFragment { kind, for_cursor: self.in_cursor_section, parsed: found });
    }

    fn add_fragment(&mut self, fragment: ServerFragment) {
        self.expansion_size = self.expansion_size.saturating_add(fragment.parsed.expansion_size);
        if self.expansion_size <= TOTAL_EXPANSION_LIMIT {
            self.fragments.push(fragment);
        }
    }

    /// Selects the fragments of the highest-priority kind and deduplicates their servers, because a README
    /// describes one server in several formats.
    fn select_servers(self) -> ImportResult<ParsedImport> {
        let (mut fragments, empty): (Vec<_>, Vec<_>) =
            self.fragments.into_iter().partition(|it| !it.parsed.servers.is_empty());
        fragments.sort_by_key(|fragment| (fragment.kind, !fragment.for_cursor));
        let best = fragments.first().map(|fragment| (fragment.kind, fragment.for_cursor));
        // If a block failed to parse, a command or URL fragment is probably part of that block.
        if let Some(error) =
            self.first_error.clone().filter(|_| best.is_none_or(|(kind, _)| kind >= FragmentKind::Command))
        {
            return Err(error);
        }
        let mut selected =
            ParsedImport::new(fragments.first().map_or_default(|fragment| fragment.parsed.source.clone()));
        selected.notes.extend(
            self.first_error
                .map(|error| Redacted::from_message(format_args!("A block was skipped. {error}"))),
        );
        let relevant =
            empty.into_iter().filter(|fragment| best.is_none_or(|(kind, _)| fragment.kind <= kind));
        selected.notes.extend(relevant.flat_map(|fragment| fragment.parsed.notes));

        let mut by_name = HashMap::new();
        let mut targets = HashSet::new();
        for fragment in fragments {
            let is_best = best.is_some_and(|(kind, _)| kind == fragment.kind);
            // Consecutive add commands may intentionally register one program under different names.
            let is_series = is_best && fragment.kind == FragmentKind::AddCommand;
            let mut added = Vec::new();
            for server in fragment.parsed.servers {
                let entry = &server.entry;
                let target =
                    json!([entry[ServerField::Command], entry[ServerField::Args], entry[ServerField::Url]])
                        .to_string();
                let (name, quoted_name) =
                    (infer_name::canonicalize_name(&server.name), quote_name(&server.name));
                match by_name.get(&name) {
                    Some(known) if *known == target => {}
                    Some(_) => selected.add_note(format_args!(
                        "The text has another way to run {quoted_name}. To use it, import only its block."
                    )),
                    None if targets.contains(&target) && !is_series => {}
                    None if is_best => {
                        added.push((name, target));
                        selected.servers.push(server);
                    }
                    None if fragment.kind < FragmentKind::Command => selected.add_note(format_args!(
                        "{quoted_name} was skipped because the text has a more complete configuration. To add it, import only its line."
                    )),
                    None => {}
                }
            }
            if !added.is_empty() {
                selected.notes.extend(fragment.parsed.notes);
            }
            targets.extend(added.iter().map(|(_, target)| target.clone()));
            by_name.extend(added);
        }
        let mut seen_notes = HashSet::new();
        selected.notes.retain(|note| seen_notes.insert(note.clone()));
        Ok(selected)
    }
}

fn has_server_keyword(text: &str) -> bool {
    ["command", "url", "Url", "ervers"].iter().any(|word| text.contains(word))
}

/// Returns the JSON syntax error of `text` if it starts with `{`, otherwise a size limit error.
fn create_length_error(text: &str) -> ImportError {
    let error = if text.trim_start().starts_with('{') { parse::parse_json(text).err() } else { None };
    error.unwrap_or(ImportError::TextTooLarge)
}
