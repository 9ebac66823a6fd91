//! Infers the name of an unnamed server from its package or host, never from a value that may be a secret.

use serde_json::{Map, Value};

use super::fields;
use crate::command_line::program::{self, RUNNERS, SUBCOMMANDS, get_base_name, get_last_segment};
use crate::cursor::ServerField;
use crate::secrets::build_variable_name;
use crate::text::truncate_chars;

const FALLBACK_NAME: &str = "server";
/// Words that do not distinguish one server name from another.
const STOP_WORDS: [&str; 4] = ["mcp", "server", "servers", "modelcontextprotocol"];
/// File names, directory names and host labels that do not identify a server.
const GENERIC_NAMES: [&str; 20] = [
    "index", "main", "debug", "cli", "app", "run", "start", "stdio", "dist", "build", "out", "src", "lib",
    "bin", "cmd", "target", "release", "api", "www", "sse",
];
/// Runner options whose value identifies the server better than the positional arguments.
const NAMING_OPTIONS: [&str; 7] = ["--from", "--package", "--spec", "--directory", "--project", "-m", "-jar"];
const VALUE_OPTIONS: [&str; 10] = [
    "--with",
    "--python",
    "-p",
    "--index",
    "--index-url",
    "--registry",
    "--env-file",
    "--import",
    "-r",
    "-cp",
];
const PROXY_PACKAGES: [&str; 3] = ["mcp-remote", "mcp-proxy", "supergateway"];
/// Hosting platforms whose subdomain identifies the server.
const HOSTING_PLATFORMS: [&str; 9] =
    ["workers", "vercel", "netlify", "herokuapp", "onrender", "fly", "railway", "azurewebsites", "fastmcp"];

pub fn infer_server_name(entry: &Map<String, Value>) -> String {
    identify_server(entry).unwrap_or_else(|| FALLBACK_NAME.to_owned())
}

/// Returns the package, image, program or host of `entry`, without version or options.
pub fn identify_server(entry: &Map<String, Value>) -> Option<String> {
    let mut words = fields::get_command_words(entry);
    if let [line] = &words[..]
        && !program::is_path(line)
    {
        words = line.split_whitespace().map(str::to_owned).collect();
    }
    program::strip_cmd_wrapper(&mut words);
    if let Some(inner) = program::unwrap_runner_command(&words) {
        words = inner;
    }
    match entry.get(ServerField::Url.as_str()).and_then(Value::as_str) {
        Some(url) => infer_name_from_url(url),
        None => infer_name_from_command(&words),
    }
}

/// Infers a name from a registry name: `weather` from `io.github.owner/weather`, `notion` from `com.notion/mcp`.
pub fn infer_name_from_registry_name(full: &str) -> String {
    let mut parts = full.rsplit('/');
    let specific_name = parts.next().and_then(normalize_name);
    specific_name
        .or_else(|| parts.next()?.rsplit('.').find_map(normalize_name))
        .unwrap_or_else(|| FALLBACK_NAME.to_owned())
}

/// Returns a comparison key for `name`: `Time`, `mcp-server-time` and `time_mcp` all map to `time`.
pub fn canonicalize_name(name: &str) -> String {
    normalize_name(name).map_or(name.to_owned(), |words| words.replace('-', ""))
}

/// Formats the variable name for `server` and `key`. Truncates both, because a very long name would be
/// repeated for each input.
pub fn format_variable_name(server: &str, key: &str) -> String {
    build_variable_name(truncate_chars(server, 200), truncate_chars(key, 200))
}

fn infer_name_from_command(words: &[String]) -> Option<String> {
    let (first, args) = words.split_first()?;
    let runner = get_base_name(first);
    let target = match runner.as_str() {
        "docker" | "podman" if args.first().is_some_and(|word| word == "mcp") => return Some(runner),
        "docker" | "podman" => &args[program::find_image_index(args)?],
        known if RUNNERS.contains(&known) => find_package_argument(args)?,
        _ => first,
    };
    if PROXY_PACKAGES.iter().any(|proxy| get_last_segment(target).starts_with(proxy)) {
        return infer_name_from_url(args.iter().find(|word| program::is_url(word))?);
    }
    infer_name_from_path(target)
}

fn find_package_argument(args: &[String]) -> Option<&str> {
    let mut args = args.iter().map(String::as_str);
    while let Some(word) = args.next() {
        let (option, attached) =
            word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
        if NAMING_OPTIONS.contains(&option) {
            let value = attached.or_else(|| args.next())?;
            if infer_name_from_path(value).is_some() {
                return Some(value);
            }
        } else if VALUE_OPTIONS.contains(&word) {
            args.next();
        } else if !word.starts_with('-') && !SUBCOMMANDS.contains(&word) && !RUNNERS.contains(&word) {
            return Some(word);
        }
    }
    None
}

/// Infers a name from the last non-generic segment of `path`: `@scope/mcp` returns `scope`.
fn infer_name_from_path(path: &str) -> Option<String> {
    // Skips the URL authority, which may contain a password.
    let path =
        path.split_once("://").map_or(Some(path), |(_, rest)| rest.split_once('/').map(|parts| parts.1))?;
    let path =
        ["npm:", "jsr:", "github:"].iter().find_map(|scheme| path.strip_prefix(scheme)).unwrap_or(path);
    let path = path.split(['?', '#']).next()?;
    path.rsplit(['/', '\\']).take(4).filter(|segment| !segment.contains(['$', '%', '<'])).find_map(
        |segment| {
            let unversioned = segment.trim_start_matches('@').split(['@', ':', '=', '[', '>', '~']).next()?;
            let has_extension = program::is_script(unversioned)
                || [".exe", ".cmd", ".git"].iter().any(|it| unversioned.ends_with(it));
            normalize_name(if has_extension { unversioned.rsplit_once('.')?.0 } else { unversioned })
        },
    )
}

fn infer_name_from_url(url: &str) -> Option<String> {
    let authority = url.split_once("://")?.1.split(['/', '?', '#']).next()?;
    let host = authority.rsplit('@').next()?.split(':').next()?.to_lowercase();
    if matches!(host.as_str(), "localhost" | "127.0.0.1" | "0.0.0.0" | "[") {
        return Some("local".to_owned());
    }
    let mut labels: Vec<_> = host.split('.').filter(|label| !label.contains(['<', '{', '$'])).collect();
    if labels.iter().all(|label| label.parse::<u8>().is_ok()) {
        return None;
    }
    let top_level_domain = if labels.len() > 1 { labels.pop() } else { None };
    if labels.len() > 1
        && top_level_domain?.len() == 2
        && matches!(labels.last(), Some(&("co" | "com" | "org" | "ac")))
    {
        labels.pop();
    }
    let specific_name = if HOSTING_PLATFORMS.contains(labels.last()?) {
        labels.iter().copied().find_map(normalize_name)
    } else {
        None
    };
    specific_name.or_else(|| labels.into_iter().rev().find_map(normalize_name))
}

fn normalize_name(word: &str) -> Option<String> {
    let word = truncate_chars(word, 60).to_lowercase();
    let parts = word.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    let parts: Vec<_> = parts.collect();
    // A stop word is removed only at index 0, next to "mcp" or in a name with ".server", so "sql-server" is
    // unchanged.
    let is_stop_word = |index: usize| {
        let is_adjacent_to_mcp = parts[index.saturating_sub(1)..].iter().take(3).any(|part| *part == "mcp");
        STOP_WORDS.contains(&parts[index]) && (index == 0 || is_adjacent_to_mcp || word.contains(".server"))
    };
    let kept: Vec<_> =
        (0..parts.len()).filter(|index| !is_stop_word(*index)).map(|index| parts[index]).collect();
    Some(kept.join("-")).filter(|name| !name.is_empty() && !GENERIC_NAMES.contains(&name.as_str()))
}
