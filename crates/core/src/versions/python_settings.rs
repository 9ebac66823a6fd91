//! Reads the package indexes of uv and pip from options, variables and configuration files.

use std::path::{Path, PathBuf};

use ini::{Ini, ParseOption};
use jiff::Timestamp;

use super::client::{Registry, format_basic_auth};
use super::error::VersionError;
use super::runtime::{self, PipxDefaults};
use super::settings::{
    NetworkSettings, RunnerContext, Setting, Settings, SettingsLayer, read_settings_file, read_toml_file,
};
use crate::Result;
use crate::command_line::package::Runner;

const DEFAULT_INDEX: Setting =
    Setting { key: "index-url", value: "https://pypi.org/simple", is_trusted: true };

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PythonSource {
    /// In descending priority.
    pub indexes: Vec<Registry>,
    /// Whether all indexes contribute versions, as in pip. uv uses the first that has the package.
    pub merges_indexes: bool,
    pub allows_prereleases: bool,
    pub prefers_lowest: bool,
    /// Whether pip resolves the requirement, rather than uv.
    pub is_pip: bool,
    /// The version of the interpreter, if it is known.
    pub python_version: Option<String>,
    /// Files uploaded later are ignored.
    pub cutoff: Option<Timestamp>,
}

pub fn load_python_source(context: &RunnerContext, runner: Runner) -> Result<PythonSource> {
    let pipx = (runner == Runner::Pipx).then(|| runtime::query_pipx_defaults(context));
    let is_pip = pipx.as_ref().is_some_and(|pipx| {
        let backend =
            find_option(context, "--backend").or(context.variables.get_literal("PIPX_DEFAULT_BACKEND"));
        backend.or(pipx.backend.as_deref()) != Some("uv")
    });
    let settings = if is_pip { load_pip_settings(context)? } else { load_uv_settings(context)? };
    if find_option(context, "--no-index").is_some() || is_enabled(&settings, "no-index") {
        return Err(VersionError::RegistryDisabled { key: "no-index" }.into());
    }
    let certificate_file =
        settings.get_trusted("cert").or_else(|| context.variables.get_trusted("SSL_CERT_FILE"));
    // In pip a layer replaces the extra indexes of later layers, and in uv it precedes them.
    let extra_lists = settings.iter_values("extra-index-url").take(if is_pip { 1 } else { usize::MAX });
    let extras = extra_lists
        .flat_map(|list| list.value.split_whitespace().map(move |value| Setting { value, ..list }));
    let netrc_path = context.resolve_path(context.variables.get_trusted("NETRC").unwrap_or("~/.netrc"));
    let netrc = read_settings_file(&netrc_path)?;
    let create_index = |setting: Setting| -> Result<Registry> {
        let named = setting.value.split_once('=').filter(|(name, _)| !name.contains([':', '/']));
        let url = Setting { value: named.map_or(setting.value, |it| it.1), ..setting }.parse_url()?;
        // Otherwise a project could give the name of the user's index to its own URL.
        let name = named.filter(|_| setting.is_trusted).map(|it| it.0);
        let authorization = (name.and_then(|name| find_index_credentials(context, name)))
            .or_else(|| find_netrc_credentials(&netrc, url.host_str()?));
        let network = NetworkSettings {
            certificate_file: certificate_file.map(|path| context.resolve_path(path)),
            ..context.create_network_settings(&url, settings.get_trusted("proxy"))
        };
        Ok(Registry::new(url, setting.is_trusted, authorization, network))
    };
    let indexes = extras.chain([settings.get("index-url").unwrap_or(DEFAULT_INDEX)]).map(create_index);
    Ok(PythonSource {
        indexes: indexes.collect::<Result<_>>()?,
        merges_indexes: is_pip || settings.get_literal("index-strategy") == Some("unsafe-best-match"),
        allows_prereleases: settings.get_literal("prerelease") == Some("allow")
            || is_enabled(&settings, "pre"),
        prefers_lowest: matches!(settings.get_literal("resolution"), Some("lowest" | "lowest-direct")),
        is_pip,
        python_version: find_python_version(context, &settings, pipx),
        cutoff: match settings.get("cooldown") {
            Some(age) => age.parse_age("days")?,
            None => (settings.get(if is_pip { "uploaded-prior-to" } else { "exclude-newer" }))
                .filter(|it| it.value != "false")
                .map(|it| it.parse_cutoff(!is_pip))
                .transpose()?,
        },
    })
}

fn find_option<'a>(context: &'a RunnerContext, name: &str) -> Option<&'a str> {
    context.options.iter().rev().find(|it| it.0 == name).map(|it| it.1.as_str())
}

fn is_enabled(settings: &Settings, key: &str) -> bool {
    matches!(settings.get_literal(key), Some("true" | "1" | "yes"))
}

/// An interpreter that the entry requests is never run, so its version is known only from its name.
fn find_python_version(
    context: &RunnerContext,
    settings: &Settings,
    pipx: Option<PipxDefaults>,
) -> Option<String> {
    let request = match pipx {
        Some(_) => find_option(context, "--python"),
        None => find_option(context, "-p").or(settings.get_literal("python")),
    };
    let Some(request) = request else {
        return match pipx {
            Some(pipx) => runtime::query_python_version(context, &pipx.python?),
            None => runtime::query_uv_python_version(context),
        };
    };
    let version = request.rsplit("python").next()?.trim_start_matches('@');
    match version.split('.').count() {
        // Assumes the latest patch release.
        2 => Some(format!("{version}.99")),
        3 => Some(version.into()),
        _ => None,
    }
}

/// Maps the names of index settings to pip's, and joins repeated extra indexes with spaces.
fn create_layer<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>, is_trusted: bool) -> SettingsLayer {
    let mut layer = SettingsLayer { is_trusted, ..SettingsLayer::default() };
    for (key, value) in pairs {
        match key.trim_start_matches('-').replace('_', "-").as_str() {
            "index" | "extra-index-url" => {
                layer.values.entry("extra-index-url".into()).or_default().extend([" ", value]);
            }
            "i" | "default-index" => drop(layer.values.insert("index-url".into(), value.into())),
            key => drop(layer.values.insert(key.into(), value.into())),
        }
    }
    layer
}

fn load_base_settings(context: &RunnerContext, variable_prefix: &str) -> Settings {
    let options = context.options.iter().map(|(name, value)| (*name, value.as_str()));
    let variables = context.variables.select_prefixed(variable_prefix).map(|layer| {
        create_layer(layer.values.iter().map(|(key, value)| (key.as_str(), value.as_str())), layer.is_trusted)
    });
    let mut words = find_option(context, "--pip-args").unwrap_or_default().split_whitespace().peekable();
    let pip_args = std::iter::from_fn(|| {
        let word = words.next()?;
        word.split_once('=')
            .or_else(|| Some((word, words.next_if(|it| !it.starts_with('-')).unwrap_or("true"))))
    });
    let layers = [create_layer(options, context.is_trusted), create_layer(pip_args, context.is_trusted)];
    Settings(layers.into_iter().chain(variables).collect())
}

/// `uvx` ignores the `uv.toml` and `pyproject.toml` of a project.
fn load_uv_settings(context: &RunnerContext) -> Result<Settings> {
    let mut settings = load_base_settings(context, "uv_");
    let user_directory = match cfg!(windows) {
        true => context.resolver.directories.config.clone(),
        false => context.get_xdg_config_directory(),
    };
    let ignores_files = find_option(context, "--no-config").is_some() || is_enabled(&settings, "no-config");
    let files: Vec<(PathBuf, bool)> = match settings.get("config-file") {
        Some(setting) => vec![(context.resolve_path(setting.value), setting.is_trusted)],
        None if ignores_files => Vec::new(),
        None => [user_directory, context.get_system_config_directory()]
            .map(|it| (it.join("uv/uv.toml"), true))
            .into(),
    };
    for (path, is_trusted) in files {
        let table = read_toml_file(&path)?;
        let mut pairs = Vec::new();
        for index in table["index"].as_array().into_iter().flatten().filter(|it| it["explicit"] != true) {
            let name = index["name"].as_str().map_or_default(|name| format!("{name}="));
            let key = if index["default"] == true { "default-index" } else { "index" };
            pairs.extend(index["url"].as_str().map(|url| (key, name + url)));
        }
        for (key, value) in table.as_object().into_iter().flatten() {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            pairs.extend(values.iter().filter_map(|it| Some((key.as_str(), it.as_str()?.into()))));
        }
        settings.0.push(create_layer(pairs.iter().map(|(key, value)| (*key, value.as_str())), is_trusted));
    }
    Ok(settings)
}

fn load_pip_settings(context: &RunnerContext) -> Result<Settings> {
    let mut settings = load_base_settings(context, "pip_");
    let (directories, system) = (context.resolver.directories, context.get_system_config_directory());
    let mut paths = match cfg!(windows) {
        true => [&directories.config, &directories.home, &system].map(|it| it.join("pip/pip.ini")).to_vec(),
        false => vec![
            directories.config.join("pip/pip.conf"),
            context.get_xdg_config_directory().join("pip/pip.conf"),
            directories.home.join(".pip/pip.conf"),
            system.join("pip.conf"),
            system.join("xdg/pip/pip.conf"),
        ],
    };
    let explicit_file = settings.get("config-file").map(|it| (context.resolve_path(it.value), it.is_trusted));
    if explicit_file.as_ref().is_some_and(|(path, _)| path == Path::new("/dev/null")) {
        return Ok(settings);
    } else if explicit_file.as_ref().is_some_and(|(path, _)| path.exists()) {
        paths.retain(|path| path.starts_with(&system));
    }
    let mut sections = [("install", Vec::new()), ("global", Vec::new())];
    for (path, is_trusted) in explicit_file.into_iter().chain(paths.into_iter().map(|path| (path, true))) {
        let options = ParseOption { enabled_escape: false, ..ParseOption::default() };
        let text = normalize_pip_file(&read_settings_file(&path)?);
        let file =
            Ini::load_from_str_opt(&text, options).map_err(|cause| VersionError::InvalidSettingsFile {
                path,
                cause: format!("invalid syntax in line {}", cause.line),
            })?;
        for (name, layers) in &mut sections {
            layers.extend(file.section(Some(*name)).map(|it| create_layer(it.iter(), is_trusted)));
        }
    }
    settings.0.extend(sections.into_iter().flat_map(|(_, layers)| layers));
    Ok(settings)
}

/// Applies the rules of Python's configparser that rust-ini lacks, and keeps the line numbers. Keys ignore case,
/// and a line continues a value only if it is indented further than the value's key.
fn normalize_pip_file(text: &str) -> String {
    let mut lines = Vec::<String>::new();
    // The line index and the indentation of the last key.
    let mut last_key: Option<(usize, usize)> = None;
    for (index, line) in text.lines().enumerate() {
        let (content, indentation) = (line.trim(), line.len() - line.trim_start().len());
        lines.push(String::new());
        match last_key {
            _ if content.is_empty() || content.starts_with(['#', ';']) => {}
            Some((key_index, key_indentation)) if indentation > key_indentation => {
                lines[key_index].extend([" ", content]);
            }
            _ => {
                let (key, rest) = content.split_at(content.find(['=', ':']).unwrap_or_default());
                lines[index] = key.to_lowercase() + rest;
                last_key = (!content.starts_with('[')).then_some((index, indentation));
            }
        }
    }
    lines.join("\n")
}

fn find_index_credentials(context: &RunnerContext, name: &str) -> Option<String> {
    let name = name.to_uppercase().replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let get_value = |suffix: &str| context.variables.get_literal(&format!("UV_INDEX_{name}_{suffix}"));
    let (user, password) = (get_value("USERNAME"), get_value("PASSWORD"));
    user.or(password).map(|_| format_basic_auth(user.unwrap_or_default(), password.unwrap_or_default()))
}

/// Ignores the `default` entry, which would apply to a host that a project chose.
fn find_netrc_credentials(netrc: &str, host: &str) -> Option<String> {
    let lines = netrc.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    let start = words.windows(2).position(|pair| pair == ["machine", host])? + 2;
    let pairs = words[start..].chunks(2).take_while(|pair| !matches!(pair[0], "machine" | "default"));
    let get_value =
        |key: &str| pairs.clone().find(|pair| pair[0] == key)?.get(1).map(|it| it.trim_matches('"'));
    Some(format_basic_auth(get_value("login").unwrap_or_default(), get_value("password")?))
}
