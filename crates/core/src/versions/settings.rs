//! The layered settings that an entry's runner reads.
//!
//! Invariant: a project is untrusted. Its settings may select a registry and supply literal credentials, but
//! their variables are never expanded, and they cannot set a proxy or a certificate authority.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use url::Url;

use super::error::VersionError;
use crate::command_line::package::PackageReference;
use crate::config::Server;
use crate::cursor::{LaunchResolver, ServerField, env_file};
use crate::secret_id::find_references;
use crate::{Result, Scope, Workspace, filesystem};

/// May contain credentials, so it does not implement `Debug`.
#[derive(Clone, Default)]
pub struct SettingsLayer {
    pub values: BTreeMap<String, String>,
    pub is_trusted: bool,
}

/// Layers in descending precedence.
#[derive(Clone, Default)]
pub struct Settings(pub Vec<SettingsLayer>);

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub is_trusted: bool,
}

/// Overrides of the system's proxy and certificates.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct NetworkSettings {
    pub proxy: Option<String>,
    pub no_proxy: Option<String>,
    pub certificate_file: Option<PathBuf>,
    /// PEM text, which applies without a `certificate_file`.
    pub certificates: Option<String>,
}

/// The output of each program and arguments, so that many entries start one process.
pub type QueryCache = RefCell<HashMap<(PathBuf, &'static [&'static str]), Option<String>>>;

pub struct RunnerContext<'a> {
    pub resolver: LaunchResolver<'a>,
    /// Whether the entry is in the user's global file.
    pub is_trusted: bool,
    pub options: Vec<(&'a str, String)>,
    pub variables: Settings,
    pub query_cache: &'a QueryCache,
}

impl SettingsLayer {
    pub fn new<K: Into<String>, V: Into<String>>(
        values: impl IntoIterator<Item = (K, V)>,
        is_trusted: bool,
    ) -> Self {
        Self {
            values: values.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
            is_trusted,
        }
    }
}

impl Settings {
    pub fn iter_values<'a>(&'a self, key: &str) -> impl Iterator<Item = Setting<'a>> {
        self.0.iter().filter_map(move |layer| {
            let (key, value) = layer.values.get_key_value(key).filter(|(_, value)| !value.is_empty())?;
            Some(Setting { key, value, is_trusted: layer.is_trusted })
        })
    }

    pub fn get(&self, key: &str) -> Option<Setting<'_>> {
        self.iter_values(key).next()
    }

    pub fn get_trusted(&self, key: &str) -> Option<&str> {
        self.iter_values(key).find(|it| it.is_trusted).map(|it| it.value)
    }

    /// Returns the first value of `key` that has no unexpanded variable.
    pub fn get_literal(&self, key: &str) -> Option<&str> {
        self.iter_values(key).find(Setting::is_literal).map(|it| it.value)
    }

    /// Returns the variables that start with `prefix`, ignoring case, as lowercase keys with hyphens.
    pub fn select_prefixed(&self, prefix: &str) -> impl Iterator<Item = SettingsLayer> {
        self.0.iter().map(move |layer| {
            let values = layer.values.iter().filter_map(|(name, value)| {
                let (_, key) =
                    name.split_at_checked(prefix.len()).filter(|it| it.0.eq_ignore_ascii_case(prefix))?;
                // A key that names a registry URL keeps its case.
                Some((
                    if key.starts_with("//") { key.into() } else { key.to_lowercase().replace('_', "-") },
                    value,
                ))
            });
            SettingsLayer::new::<String, _>(values, layer.is_trusted)
        })
    }
}

impl Setting<'_> {
    fn is_literal(&self) -> bool {
        !self.value.contains("${") && find_references(self.value).next().is_none()
    }

    /// Parses the value as a registry's base URL, which ends with a slash.
    pub fn parse_url(&self) -> Result<Url> {
        if !self.is_literal() {
            return Err(VersionError::UnresolvedSetting { key: self.key.into() }.into());
        }
        let url = Url::parse(&format!("{}/", self.value.trim_end_matches('/'))).ok();
        url.filter(|it| matches!(it.scheme(), "http" | "https")).ok_or_else(|| self.reject("an HTTP URL"))
    }

    /// Parses a timestamp, a date, or a duration before now such as `7 days`. A date means the end of the local
    /// day if `includes_date`, as in uv, and otherwise its start in UTC.
    pub fn parse_cutoff(&self, includes_date: bool) -> Result<Timestamp> {
        let parse_date = || {
            let date = self.value.parse::<Date>().ok()?;
            let start = match includes_date {
                true => date.tomorrow().ok()?.to_zoned_datetime(TimeZone::system()),
                false => date.to_zoned_datetime(TimeZone::UTC),
            };
            Some(start.ok()?.timestamp())
        };
        let parse_duration = || {
            let (span, now) = (self.value.parse::<jiff::Span>().ok()?, Timestamp::now());
            let weeks_and_days = i64::from(span.get_weeks()) * 7 + i64::from(span.get_days());
            let seconds = (weeks_and_days * 24 + i64::from(span.get_hours())) * 3600
                + span.get_minutes() * 60
                + span.get_seconds();
            Timestamp::from_second(now.as_second() - seconds).ok().filter(|_| seconds > 0)
        };
        let cutoff = self.value.parse().ok().or_else(parse_date).or_else(parse_duration);
        cutoff.ok_or_else(|| self.reject("a date or a duration"))
    }

    /// Parses a number of `unit`s before now. Returns `None` for 0.
    pub fn parse_age(&self, unit: &str) -> Result<Option<Timestamp>> {
        let duration =
            Setting { key: self.key, value: &format!("{} {unit}", self.value), is_trusted: self.is_trusted };
        (self.value != "0").then(|| duration.parse_cutoff(false)).transpose()
    }

    pub fn reject(&self, expected: &'static str) -> crate::Error {
        VersionError::InvalidSetting { key: self.key.into(), expected }.into()
    }
}

impl<'a> RunnerContext<'a> {
    pub fn new(
        workspace: &'a Workspace,
        server: &Server,
        reference: &PackageReference<'a>,
        query_cache: &'a QueryCache,
    ) -> Result<Self> {
        let (resolver, config) = (workspace.create_resolver(server.get_file_id()), server.get_config());
        let is_trusted = server.get_scope() == Scope::Global;
        let expand =
            |text: &str| if is_trusted { resolver.expand_variables(text).into_owned() } else { text.into() };
        let members = config.iter_members(ServerField::Env);
        let env = members.filter_map(|it| Some((it.key.as_str(), it.value.as_text()?)));
        let env = env.chain(reference.assignments.iter().copied()).map(|(name, value)| (name, expand(value)));
        let mut layers = vec![SettingsLayer::new(env, is_trusted)];
        if let Some(path) = config.get_text(ServerField::EnvFile).map(|it| resolver.resolve_env_file_path(it))
        {
            let is_in_project = resolver.project.is_some_and(|project| path.starts_with(&project.root));
            let text = read_settings_file(&path)?;
            let assignments = env_file::parse_assignments(&text).map(|it| (it.key, it.value));
            layers.push(SettingsLayer::new(assignments, is_trusted && !is_in_project));
        }
        layers.push(SettingsLayer { values: resolver.environment.variables().clone(), is_trusted: true });
        let options = reference.options.iter().map(|&(name, value)| (name, expand(value))).collect();
        Ok(Self { resolver, is_trusted, options, variables: Settings(layers), query_cache })
    }

    /// Uses `proxy` or else the variable, which the window's process may lack although the login shell has it.
    pub fn create_network_settings(&self, url: &Url, proxy: Option<&str>) -> NetworkSettings {
        let proxy_variable = if url.scheme() == "https" { "HTTPS_PROXY" } else { "HTTP_PROXY" };
        let get_variable = |name: &str| {
            self.variables.get_trusted(&name.to_lowercase()).or(self.variables.get_trusted(name))
        };
        NetworkSettings {
            proxy: proxy.or(get_variable(proxy_variable)).map(Into::into),
            no_proxy: get_variable("NO_PROXY").map(Into::into),
            ..NetworkSettings::default()
        }
    }

    /// Returns the options as keys without leading hyphens.
    pub fn create_option_layer(&self) -> SettingsLayer {
        SettingsLayer::new(
            self.options.iter().map(|(name, value)| (name.trim_start_matches('-'), value)),
            self.is_trusted,
        )
    }

    pub fn resolve_path(&self, path: &str) -> PathBuf {
        self.resolver.get_working_directory().join(&*self.resolver.expand_tilde(path.into()))
    }

    /// Returns `$XDG_CONFIG_HOME` or `~/.config`, which several runners also use on macOS.
    pub fn get_xdg_config_directory(&self) -> PathBuf {
        self.resolve_path(self.variables.get_trusted("XDG_CONFIG_HOME").unwrap_or("~/.config"))
    }

    /// Returns the directory of machine-wide settings.
    pub fn get_system_config_directory(&self) -> PathBuf {
        self.variables.get_trusted("PROGRAMDATA").filter(|_| cfg!(windows)).unwrap_or("/etc").into()
    }
}

/// Returns an empty string if `path` is missing or on a network share, which reading would contact.
pub fn read_settings_file(path: &Path) -> Result<String> {
    if filesystem::is_network_path(path) {
        return Ok(String::new());
    }
    let bytes = filesystem::read_file(path, filesystem::CONFIG_LIMIT)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}

pub fn read_toml_file(path: &Path) -> Result<serde_json::Value> {
    // `message` omits the source line, which may contain a credential.
    toml::from_str(&read_settings_file(path)?).map_err(|cause: toml::de::Error| {
        VersionError::InvalidSettingsFile { path: path.into(), cause: cause.message().into() }.into()
    })
}
