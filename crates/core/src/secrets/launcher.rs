//! Converts between an entry and a launcher entry, which starts its server through `mcpdesk run`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value};

use super::find_references;
use crate::cursor::launcher_entry::{
    END_OF_OPTIONS, HEADER_VARIABLE_PREFIX, LauncherArgs, PROGRAM, REMOTE_FLAG, REMOTE_SSE_FLAG, RUN_COMMAND,
    URL_VARIABLE, is_data_directory_variable, is_launcher, parse_args, split_header,
};
use crate::cursor::{
    HTTP_TYPE, LaunchConfig, RemoteLaunch, SSE_TYPE, STDIO_TYPE, ServerConfig, ServerField, StdioLaunch,
    Transport, split_command,
};
use crate::jsonc::{Member, Node, Pointer};

/// Converts `entry` to a launcher entry whose command is `path`.
pub fn wrap_entry(entry: &Value, path: &Path) -> Value {
    let launcher = (ServerField::Command, Value::from(path.to_string_lossy()));
    let is_remote = ServerConfig::new(&entry.into()).is_remote();
    if let Some(command) = entry[ServerField::Command].as_str().filter(|_| !is_remote) {
        let mut args = vec![Value::from(RUN_COMMAND), END_OF_OPTIONS.into()];
        match entry[ServerField::Args].as_array().filter(|entry_args| !entry_args.is_empty()) {
            Some(entry_args) => {
                args.extend(std::iter::once(command.into()).chain(entry_args.iter().cloned()))
            }
            None => args.extend(split_command(command).map(Value::from)),
        }
        return replace_fields(
            entry,
            &[ServerField::Command, ServerField::Args],
            vec![launcher, (ServerField::Args, args.into())],
            STDIO_TYPE,
        );
    }
    let mut env = entry[ServerField::Env].as_object().cloned().unwrap_or_default();
    env.insert(URL_VARIABLE.into(), entry[ServerField::Url].clone());
    for (index, (name, value)) in entry[ServerField::Headers].as_object().into_iter().flatten().enumerate() {
        let value = value.as_str().map_or_else(|| value.to_string(), String::from);
        env.insert(format!("{HEADER_VARIABLE_PREFIX}{}", index + 1), format!("{name}: {value}").into());
    }
    let args =
        vec![RUN_COMMAND, if entry[ServerField::Type] == SSE_TYPE { REMOTE_SSE_FLAG } else { REMOTE_FLAG }];
    let fields = vec![launcher, (ServerField::Args, args.into()), (ServerField::Env, env.into())];
    replace_fields(
        entry,
        &[ServerField::Command, ServerField::Url, ServerField::Headers, ServerField::Args, ServerField::Env],
        fields,
        STDIO_TYPE,
    )
}

/// Returns the entry that a launcher entry wraps, with references unresolved, or `None` for any other entry.
pub fn unwrap_entry(entry: &Value) -> Option<Value> {
    entry[ServerField::Command].as_str().filter(|command| is_launcher(command))?;
    match parse_args(entry[ServerField::Args].as_array()?, Value::as_str)? {
        LauncherArgs::Command { program, args } => {
            let mut fields = vec![(ServerField::Command, program.clone())];
            fields.extend((!args.is_empty()).then(|| (ServerField::Args, args.into())));
            Some(replace_fields(entry, &[ServerField::Command, ServerField::Args], fields, STDIO_TYPE))
        }
        LauncherArgs::Remote { is_sse } => {
            let mut env = entry[ServerField::Env].as_object()?.clone();
            let url = env.shift_remove(URL_VARIABLE)?;
            let headers = parse_headers(env.iter().filter_map(|(key, value)| Some((key, value.as_str()?))));
            let headers: Map<_, _> = headers.into_iter().map(|(name, value)| (name, value.into())).collect();
            env.retain(|key, _| !key.starts_with(HEADER_VARIABLE_PREFIX));
            let tables = [(ServerField::Headers, headers), (ServerField::Env, env)]
                .into_iter()
                .filter(|(_, table)| !table.is_empty());
            let fields = std::iter::once((ServerField::Url, url))
                .chain(tables.map(|(key, table)| (key, table.into())));
            let kind = if is_sse { SSE_TYPE } else { HTTP_TYPE };
            Some(replace_fields(
                entry,
                &[ServerField::Command, ServerField::Args, ServerField::Env],
                fields.collect(),
                kind,
            ))
        }
    }
}

/// Wraps `inner` with the launcher path of `launcher_entry` if `inner` still contains a reference.
pub fn rewrap_entry(inner: Value, launcher_entry: &Value) -> Value {
    match launcher_entry[ServerField::Command].as_str().filter(|_| contains_reference(&inner)) {
        Some(path) => wrap_entry(&inner, path.as_ref()),
        None => inner,
    }
}

/// Returns whether `entry` is not a launcher entry but contains a reference that the launcher must resolve.
pub fn needs_launcher(entry: &Node) -> bool {
    let config = ServerConfig::new(entry);
    !config.is_launcher() && has_resolvable_reference(&config)
}

/// Returns whether `entry` is a launcher entry that works on any machine: it names the launcher without a
/// path, and has references, all of them by name.
pub fn is_portable_entry(entry: &Node) -> bool {
    let config = ServerConfig::new(entry);
    config.is_launcher() && config.get_text(ServerField::Command) == Some(PROGRAM) && {
        let text = entry.to_value().to_string();
        let mut references = find_references(&text).peekable();
        references.peek().is_some() && references.all(|(_, id)| id.get_reference_name().is_some())
    }
}

/// Returns whether `entry` has a reference by id, which only one keychain can resolve.
pub fn has_private_reference(entry: &Node) -> bool {
    find_references(&entry.to_value().to_string()).any(|(_, id)| id.get_reference_name().is_none())
}

/// Returns the key in the `env` of `entry` that would hide the bindings and commands from the launcher.
pub fn find_data_directory_override(entry: &Node) -> Option<&str> {
    let mut keys = entry.get(ServerField::Env.as_str())?.members().map(|it| it.key.as_str());
    keys.find(|key| is_data_directory_variable(key))
}

pub fn contains_reference(entry: &Value) -> bool {
    has_resolvable_reference(&ServerConfig::new(&entry.into()))
}

/// Returns whether a field that the launcher would resolve contains a reference.
fn has_resolvable_reference(config: &ServerConfig) -> bool {
    let fields = match config.get_intended_transport() {
        Transport::Local => [config.command, config.args, config.env],
        Transport::Remote => [config.url, config.headers, None],
        Transport::Undetermined => return false,
    };
    let has_reference =
        |member: &Member| find_references(&member.value.to_value().to_string()).next().is_some();
    fields[0].is_some_and(|target| target.value.as_str().is_some())
        && fields.into_iter().flatten().any(has_reference)
}

/// Returns the wrapped entry if `entry` is a launcher entry, otherwise `entry` itself.
pub fn unwrap_launcher(entry: &Node) -> Value {
    let value = entry.to_value();
    unwrap_entry(&value).unwrap_or(value)
}

/// Parses the launcher's `args`, excluding the program name, and `env` into the command or URL to launch.
pub fn parse_target(
    args: &[String],
    env: &BTreeMap<String, String>,
    working_directory: &Path,
) -> Option<LaunchConfig> {
    match parse_args(args, |argument| Some(argument))? {
        LauncherArgs::Command { program, args } => Some(LaunchConfig::Stdio(StdioLaunch {
            program: program.clone(),
            args: args.to_vec(),
            env: env.clone(),
            working_directory: working_directory.into(),
        })),
        LauncherArgs::Remote { .. } => {
            let headers = parse_headers(env.iter().map(|(key, value)| (key, value.as_str())));
            Some(LaunchConfig::Remote(RemoteLaunch {
                url: env.get(URL_VARIABLE)?.clone(),
                headers,
                auth: None,
            }))
        }
    }
}

/// Returns the wrapped command or URL if `launch` runs the launcher, otherwise `launch` itself.
pub fn resolve_target(launch: LaunchConfig) -> LaunchConfig {
    match &launch {
        LaunchConfig::Stdio(it) if is_launcher(&it.program) => {
            parse_target(&it.args, &it.env, &it.working_directory).unwrap_or(launch)
        }
        _ => launch,
    }
}

/// Maps `pointer` in the launcher entry `entry` to the corresponding pointer in the wrapped entry.
pub fn to_inner_pointer(entry: &Node, pointer: &Pointer) -> Pointer {
    let segments: Vec<_> = pointer.iter_segments().collect();
    let ([field, key], true) = (&segments[..], ServerConfig::new(entry).is_launcher()) else {
        return pointer.clone();
    };
    match ServerField::from_key(field) {
        // The inner arguments follow `run`, `--` and the program.
        Some(ServerField::Args) => match key.parse::<usize>().ok().and_then(|index| index.checked_sub(3)) {
            Some(index) => ServerField::Args.to_pointer().join_index(index),
            None => ServerField::Command.to_pointer(),
        },
        Some(ServerField::Env) if key == URL_VARIABLE => ServerField::Url.to_pointer(),
        Some(ServerField::Env) if key.starts_with(HEADER_VARIABLE_PREFIX) => {
            let header = entry.resolve_pointer(pointer).and_then(Node::as_str).and_then(split_header);
            Pointer::from_segments(
                [ServerField::Headers.as_str()].into_iter().chain(header.map(|(name, _)| name)),
            )
        }
        _ => pointer.clone(),
    }
}

fn parse_headers<'a>(env: impl Iterator<Item = (&'a String, &'a str)>) -> Vec<(String, String)> {
    let indexed_headers = env.filter_map(|(key, line)| {
        Some((key.strip_prefix(HEADER_VARIABLE_PREFIX)?.parse().ok()?, split_header(line)?))
    });
    let sorted_headers: BTreeMap<usize, _> = indexed_headers.collect();
    sorted_headers.into_values().map(|(name, value)| (name.into(), value.into())).collect()
}

/// Returns `entry` with the `replaced` keys removed, `fields` inserted at the position of the first removed
/// key, and an existing `type` set to `kind`.
fn replace_fields(
    entry: &Value,
    replaced: &[ServerField],
    mut fields: Vec<(ServerField, Value)>,
    kind: &str,
) -> Value {
    let mut result = Map::new();
    for (key, value) in entry.as_object().into_iter().flatten() {
        let field = ServerField::from_key(key);
        if field.is_some_and(|field| replaced.contains(&field)) {
            result.extend(fields.drain(..).map(|(key, value)| (key.into(), value)));
        } else {
            result.insert(
                key.clone(),
                if field == Some(ServerField::Type) { kind.into() } else { value.clone() },
            );
        }
    }
    result.into()
}
