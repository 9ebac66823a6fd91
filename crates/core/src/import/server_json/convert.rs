//! Converts a registry's `server.json` to Cursor entries, one per package or remote.

use serde_json::{Map, Value, json};

use super::fields::{get_field, get_string, iter_array};
use super::listing::{InstallOption, RegistryListing};
use super::runner::partition_arguments;
use crate::command_line::program;
use crate::cursor::variables::is_valid_name;
use crate::cursor::{HTTP_TYPE, SSE_TYPE, ServerField};
use crate::import::imported_server::{OVERSIZED_REASON, format_boolean_option, format_dependency_markers};
use crate::import::{ImportInput, ImportedServer, entry, infer_name, quote_name};
use crate::text::truncate_chars;
use crate::{Redacted, detection};

/// Options of npx and Docker that take no value. The schema cannot express this.
const BOOLEAN_OPTIONS: [&str; 8] =
    ["-y", "--yes", "-i", "--interactive", "--rm", "--init", "--read-only", "--quiet"];
/// Arguments that the conversion always adds, and that listings often duplicate.
const DEFAULT_RUNNER_ARGUMENTS: [&str; 6] = ["-y", "--yes", "run", "-i", "--interactive", "--rm"];
/// The maximum number of packages, and of remotes, that are read from one listing.
const MAX_OPTION_COUNT: usize = 16;

/// Parses `item`, a `server.json` or a registry response that wraps one. Returns `None` if it is deleted or
/// unnamed.
pub fn parse_listing(item: &Value) -> Option<RegistryListing> {
    let server = item.get("server").unwrap_or(item);
    let status = &item["_meta"]["io.modelcontextprotocol.registry/official"]["status"];
    if status == "deleted" {
        return None;
    }
    let (id, version) = (get_string(server, "name")?, get_string(server, "version").unwrap_or_default());
    let get_prose = |key| get_string(server, key).map_or_default(Redacted::from_message);
    let mut listing = RegistryListing {
        name: Redacted::from_name(id),
        id: id.to_owned(),
        title: get_prose("title"),
        description: get_prose("description"),
        version: Redacted::from_name(version),
        website: (get_string(server, "websiteUrl").or(get_string(&server["repository"], "url")))
            .filter(|url| program::is_url(url))
            .map(Redacted::from_name),
        deprecated: status == "deprecated",
        install_options: Vec::new(),
        notes: Vec::new(),
    };
    if entry::contains_nul(server) {
        listing.notes.push(
            "The listing contains a NUL character, which is invalid in arguments and variables.".into(),
        );
        return Some(listing);
    }
    let name = infer_name::infer_name_from_registry_name(id);
    let packages = iter_array(server, "packages")
        .take(MAX_OPTION_COUNT)
        .map(|it| convert_package(it, truncate_chars(version, 255), &name));
    for install_option in packages
        .chain(iter_array(server, "remotes").take(MAX_OPTION_COUNT).map(|it| convert_remote(it, &name)))
    {
        match install_option {
            Ok(install_option) => listing.install_options.push(install_option),
            Err(note) => listing.notes.push(Redacted::from_message(note)),
        }
    }
    if listing.install_options.is_empty() && listing.notes.is_empty() {
        listing.notes.push("The listing has neither a package nor a URL.".into());
    }
    Some(listing)
}

fn convert_package(package: &Value, server_version: &str, name: &str) -> Result<InstallOption, String> {
    let registry =
        get_string(package, "registryType").or(get_string(package, "registryName")).unwrap_or_default();
    let format_skip_note =
        |reason: &str| format!("The {} package was skipped: {reason}.", quote_name(registry));
    let (kind, command, start): (_, _, &[&str]) = match registry.trim().to_ascii_lowercase().as_str() {
        "npm" => ("npm", "npx", &["-y"]),
        "pypi" => ("PyPI", "uvx", &[]),
        "oci" | "docker" => ("OCI", "docker", &["run", "-i", "--rm"]),
        "nuget" => ("NuGet", "dnx", &["--yes"]),
        _ => return Err(format_skip_note("Cursor does not support this package type")),
    };
    if get_string(&package["transport"], "type").is_some_and(|transport| transport != "stdio") {
        return Err(format_skip_note("it serves HTTP, so it must be started manually and added by URL"));
    }
    let is_valid_identifier =
        |word: &&str| !word.starts_with('-') && !word.contains(|c: char| c.is_whitespace() || c == '$');
    let identifier =
        get_string(package, "identifier").or(get_string(package, "name")).filter(is_valid_identifier);
    let identifier = identifier.ok_or_else(|| format_skip_note("it has no usable identifier"))?;
    let is_exact = |version: &&str| {
        version.chars().all(|c| c.is_ascii_alphanumeric() || ".-+_!:".contains(c))
            && !matches!(*version, "" | "latest")
            && !version.ends_with(".x")
    };
    let mut server = ImportedServer::new(name);
    let package_version = get_string(package, "version").filter(is_exact);
    let version = package_version.or(Some(server_version).filter(is_exact));
    let base = get_string(package, "registryBaseUrl").map(|url| url.trim_end_matches('/'));
    let pinned = match command {
        // The server's version is not guaranteed to exist as an image tag.
        "docker" => Some(format_image_reference(identifier, package_version, base)),
        _ => version.map(|version| format!("{identifier}@{version}")),
    };
    let pinned = pinned.ok_or_else(|| format_skip_note("it has no exact version to pin"))?;
    if command == "docker" {
        if pinned.ends_with(":latest") || !program::get_last_segment(&pinned).contains([':', '@']) {
            server.add_note("The listing does not pin its image, so Docker uses the tag \"latest\".");
        }
    } else if package_version.is_none() {
        server.add_note("The package has no exact version of its own, so it is pinned to the server's.");
    }

    let mut args: Vec<Value> = start.iter().map(|word| (*word).into()).collect();
    if let Some(base) = base.filter(|base| command != "docker" && !is_public_index(base)) {
        args.extend(match command {
            "npx" => ["--registry".into(), base.into()],
            "uvx" => ["--index".into(), format!("{}/simple", base.trim_end_matches("/simple")).into()],
            _ => ["--source".into(), base.into()],
        });
        server.add_note("The package uses a non-default package index.");
    }
    let env = convert_key_value_inputs(package, "environmentVariables", &mut server);
    let is_package = |word: &str| is_package_argument(word, identifier) || word == pinned;
    let (for_runner, for_server) =
        partition_arguments(command, iter_array(package, "runtimeArguments"), is_package);
    let mut runtime = convert_arguments(for_runner, &mut server);
    runtime
        .retain(|group| !matches!(&group[..], [word] if DEFAULT_RUNNER_ARGUMENTS.contains(&word.as_str())));
    if command == "docker" {
        // Docker passes only the variables named with `-e` to the container.
        let passed: std::collections::HashSet<_> = runtime.iter().flatten().collect();
        let unnamed = env.iter().filter(|(key, _)| !passed.contains(key));
        args.extend(unnamed.map(|(key, value)| {
            json!(["-e", key.clone() + &format_dependency_markers(value.as_str().unwrap_or_default())])
        }));
    }
    insert_package_argument(&mut runtime, identifier, &pinned, version.filter(|_| command == "uvx"));
    let server_args =
        convert_arguments(for_server.into_iter().chain(iter_array(package, "packageArguments")), &mut server);
    let separator = (command == "dnx" && !server_args.is_empty()).then(|| vec!["--".to_owned()]);
    args.extend(runtime.into_iter().chain(separator).chain(server_args).map(Value::from));

    let mut entry = json!({ ServerField::Command: command, ServerField::Args: args });
    if !env.is_empty() {
        entry[ServerField::Env] = env.into();
    }
    if server.is_oversized() {
        return Err(format_skip_note(OVERSIZED_REASON));
    }
    Ok(InstallOption { kind, server: server.with_template(entry) })
}

/// Appends `pinned` to `runtime`, or replaces the package argument if `runtime` already contains one.
fn insert_package_argument(
    runtime: &mut Vec<Vec<String>>,
    identifier: &str,
    pinned: &str,
    python_version: Option<&str>,
) {
    let is_package = |word: &str| is_package_argument(word, identifier) || word == pinned;
    let is_source = |word: &str| matches!(word, "--from" | "--package" | "-p");
    let words: Vec<&mut String> = runtime.iter_mut().flatten().collect();
    let last = words.len().saturating_sub(1);
    let source =
        words.windows(2).position(|pair| is_source(pair[0]) && is_package(pair[1])).map(|index| index + 1);
    let ends_in_program =
        runtime.last().is_some_and(|group| matches!(&group[..], [word] if !word.starts_with('-')));
    if let Some(index) = source {
        if let Some(word) = runtime.iter_mut().flatten().nth(index) {
            let with_extras = word.split_inclusive(']').next().filter(|start| start.ends_with(']'));
            *word = python_version
                .map_or(pinned.to_owned(), |it| format!("{}=={it}", with_extras.unwrap_or(identifier)));
        }
        if index == last || !ends_in_program {
            runtime.push(vec![program::get_last_segment(identifier).to_owned()]);
        }
        return;
    }
    if ends_in_program {
        runtime.pop_if(|group| is_package(&group[0]));
    }
    runtime.push(vec![pinned.to_owned()]);
}

fn is_package_argument(word: &str, identifier: &str) -> bool {
    word.strip_prefix(identifier)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['@', '[', '=', ':']))
}

/// Formats the image reference for `identifier`. Appends `version` only if `identifier` has no tag or digest.
fn format_image_reference(identifier: &str, version: Option<&str>, base: Option<&str>) -> String {
    let has_host = identifier.split_once('/').is_some_and(|(first, _)| first.contains(['.', ':']));
    let host = base
        .filter(|_| !has_host)
        .and_then(|base| base.split_once("://"))
        .map(|(_, host)| format!("{host}/"));
    let image = format!("{}{identifier}", host.unwrap_or_default());
    match version.filter(|_| !program::get_last_segment(&image).contains([':', '@'])) {
        Some(version) => {
            format!("{image}{}{version}", if version.starts_with("sha256:") { '@' } else { ':' })
        }
        None => image,
    }
}

/// Returns whether `base` is the URL of a default package index. The entry omits such URLs, so that a
/// user-configured mirror still applies.
fn is_public_index(base: &str) -> bool {
    let host =
        url::Url::parse(base).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default();
    let labels: Vec<_> = host.split('.').collect();
    matches!(labels[..], [.., "npmjs", "org" | "com"] | ["pypi", "org"] | [.., "nuget", "org"])
}

fn convert_remote(remote: &Value, name: &str) -> Result<InstallOption, String> {
    let (kind, transport) =
        match get_string(remote, "type").or(get_string(remote, "transportType")) {
            Some("streamable-http" | "streamable" | "http") => ("HTTP", HTTP_TYPE),
            Some("sse") => ("SSE", SSE_TYPE),
            _ => return Err(
                "A remote was skipped: its transport type is unsupported, expected streamable-http or sse."
                    .to_owned(),
            ),
        };
    let url = get_string(remote, "url").filter(|url| program::is_url(url) || url.starts_with('{'));
    let url = url.ok_or("A remote was skipped: it has no http or https URL.")?;
    let mut server = ImportedServer::new(name);
    let url = substitute_variables(url, &json!({ "isRequired": true }), &remote["variables"], &mut server);
    let mut entry = json!({ ServerField::Type: transport, ServerField::Url: url });
    let headers = convert_key_value_inputs(remote, "headers", &mut server);
    if !headers.is_empty() {
        entry[ServerField::Headers] = headers.into();
    }
    if server.is_oversized() {
        return Err(format!("A remote was skipped: {OVERSIZED_REASON}."));
    }
    Ok(InstallOption { kind, server: server.with_template(entry) })
}

fn convert_key_value_inputs(parent: &Value, key: &str, server: &mut ImportedServer) -> Map<String, Value> {
    let named = iter_array(parent, key).filter_map(|input| Some((get_string(input, "name")?, input)));
    named.map(|(name, input)| (name.to_owned(), convert_input_value(input, name, server).into())).collect()
}

/// Returns one group of words per argument. Each group is included or omitted as a unit.
fn convert_arguments<'a>(
    arguments: impl IntoIterator<Item = &'a Value>,
    server: &mut ImportedServer,
) -> Vec<Vec<String>> {
    let words = |argument: &Value| {
        let Some(option) = get_string(argument, "name").filter(|_| argument["type"] != "positional") else {
            let label =
                get_string(argument, "valueHint").or(get_string(argument, "name")).unwrap_or("argument");
            return vec![convert_input_value(argument, label, server)];
        };
        let has = |key| !get_field(argument, key).is_null();
        let takes_value =
            ["description", "format", "valueHint", "placeholder", "choices", "isSecret"].into_iter().any(has);
        let is_required = get_field(argument, "isRequired") == true;
        let is_boolean = argument["format"] == "boolean" || BOOLEAN_OPTIONS.contains(&option);
        let is_optional = !is_required && (has("isRequired") || has("format"));
        let is_fixed_switch = BOOLEAN_OPTIONS.contains(&option) && !is_optional
            || DEFAULT_RUNNER_ARGUMENTS.contains(&option) && !has("format")
            || is_required && (!takes_value || is_boolean);
        if get_string(argument, "value").is_none() {
            if is_fixed_switch && !has("default") {
                return vec![option.to_owned()];
            }
            if is_boolean && !has("choices") {
                let mut input = argument.clone();
                input["format"] = "boolean".into();
                let marker = declare_input(option, &input, &Value::Null, server);
                return vec![format_boolean_option(option.trim_end_matches('='), &marker)];
            }
        }
        let value = convert_input_value(argument, option, server);
        if option.ends_with('=') { vec![option.to_owned() + &value] } else { vec![option.to_owned(), value] }
    };
    arguments.into_iter().map(words).collect()
}

/// Returns the fixed `value` of `input` with markers for its variables, or else a marker for `input` itself.
fn convert_input_value(input: &Value, label: &str, server: &mut ImportedServer) -> String {
    match get_string(input, "value") {
        Some(fixed) => substitute_variables(fixed, input, &input["variables"], server),
        None => declare_input(label, input, &Value::Null, server),
    }
}

fn substitute_variables(
    template: &str,
    parent: &Value,
    variables: &Value,
    server: &mut ImportedServer,
) -> String {
    // The schema treats undeclared `{name}` as a literal, but in a secret or required value such as "Bearer
    // {key}" it is an input.
    let has_implicit_inputs =
        get_field(parent, "isSecret") == true || get_field(parent, "isRequired") == true;
    if template.contains("${env:") {
        server.add_note(
            "The listing reads a variable from your environment: check that this server should have it.",
        );
    }
    let mut segments = template.split('{');
    let mut output = segments.next().unwrap_or_default().to_owned();
    for segment in segments {
        let is_input =
            |name: &str| variables.get(name).is_some() || (has_implicit_inputs && is_valid_name(name));
        match segment.split_once('}').filter(|(name, _)| is_input(name)) {
            Some((name, after)) => {
                if output.ends_with('$') {
                    output.pop();
                }
                let variable = &variables[name];
                let fixed = get_string(variable, "value").map(|fixed| truncate_chars(fixed, 4096).to_owned());
                if !server.try_reserve_bytes(fixed.as_ref().map_or(0, String::len)) {
                    break;
                }
                output += &fixed.unwrap_or_else(|| declare_input(name, variable, parent, server));
                output += after;
            }
            None => output.extend(["{", segment]),
        }
    }
    output
}

fn declare_input(label: &str, input: &Value, parent: &Value, server: &mut ImportedServer) -> String {
    if server.is_oversized() {
        return String::new();
    }
    let is_flag_set = |key| get_field(input, key) == true || get_field(parent, key) == true;
    let scalar = |value: &Value| match value {
        Value::String(text) => Some(text.clone()).filter(|text| text.len() <= 4096),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    let mut choices: Vec<_> = iter_array(input, "choices").filter_map(scalar).collect();
    if choices.is_empty() && input["format"] == "boolean" {
        choices = vec!["true".to_owned(), "false".to_owned()];
    }
    let description = get_string(input, "description")
        .or(get_string(parent, "description"))
        .or(get_string(input, "placeholder"));
    server.add_declared_input(ImportInput {
        label: label.to_owned(),
        description: truncate_chars(description.unwrap_or_default(), 500).to_owned(),
        secret: is_flag_set("isSecret") || (choices.is_empty() && detection::is_secret_name(label)),
        required: is_flag_set("isRequired"),
        default: scalar(&input["default"]),
        numeric: choices.is_empty() && input["format"] == "number",
        choices,
        replaces: None,
    })
}
