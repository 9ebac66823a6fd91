//! Reads the npm configuration: options, variables, and the project, user and global `.npmrc`.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use url::Url;
use wildmatch::WildMatch;

use super::client::{Registry, format_basic_auth, format_host};
use super::npm_files::{RELEASE_AGE_EXCLUDE_KEY, RELEASE_AGE_KEY, read_bunfig, read_npmrc, read_pnpm_config};
use super::runtime::query_node_version;
use super::settings::{NetworkSettings, RunnerContext, Setting, Settings};
use crate::Result;
use crate::command_line::package::Runner;

const DEFAULT_REGISTRY: Setting =
    Setting { key: "registry", value: "https://registry.npmjs.org", is_trusted: true };
const DEFAULT_PNPM_RELEASE_AGE: Setting = Setting { key: RELEASE_AGE_KEY, value: "1440", is_trusted: true };

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct NpmSource {
    pub registry: Registry,
    pub default_tag: String,
    /// Versions published later are ignored.
    pub cutoff: Option<Timestamp>,
    /// Whether a later version is selected if no earlier one matches, as with pnpm's default cutoff.
    pub is_cutoff_optional: bool,
    /// The spec of a package that has none.
    pub default_spec: &'static str,
    /// Set if the runner prefers versions whose `engines` allow its Node.js.
    pub node_version: Option<String>,
}

pub fn load_npm_source(context: &RunnerContext, runner: Runner, name: &str) -> Result<NpmSource> {
    let settings = load_settings(context, runner)?;
    let scoped = name.split_once('/').and_then(|(scope, _)| settings.get(&format!("{scope}:registry")));
    let setting = scoped.or_else(|| settings.get("registry")).unwrap_or(DEFAULT_REGISTRY);
    let url = setting.parse_url()?;
    let get_trusted = |key| settings.get_trusted(key).filter(|it| !matches!(*it, "false" | "null"));
    let certificate_file =
        get_trusted("cafile").or_else(|| context.variables.get_trusted("NODE_EXTRA_CA_CERTS"));
    let defaults =
        context.create_network_settings(&url, get_trusted("https-proxy").or_else(|| get_trusted("proxy")));
    let network = NetworkSettings {
        proxy: defaults.proxy,
        no_proxy: get_trusted("noproxy").map(Into::into).or(defaults.no_proxy),
        certificate_file: certificate_file.map(|path| context.resolve_path(path)),
        certificates: get_trusted("ca").map(|it| it.replace("\\n", "\n")),
    };
    let (authorization, is_npx) = (find_authorization(&settings, &url), runner == Runner::Npx);
    Ok(NpmSource {
        registry: Registry::new(url, setting.is_trusted, authorization, network),
        default_tag: settings.get_literal("tag").filter(|_| is_npx).unwrap_or("latest").into(),
        cutoff: find_cutoff(&settings, runner, name)?,
        is_cutoff_optional: runner == Runner::PnpmDlx && settings.get(RELEASE_AGE_KEY).is_none(),
        default_spec: if runner == Runner::PnpmDlx { "latest" } else { "*" },
        node_version: is_npx.then(|| query_node_version(context)).flatten(),
    })
}

fn find_cutoff(settings: &Settings, runner: Runner, name: &str) -> Result<Option<Timestamp>> {
    let patterns = settings.get_literal(RELEASE_AGE_EXCLUDE_KEY).unwrap_or_default();
    let is_excluded = patterns.split_whitespace().any(|pattern| WildMatch::new(pattern).matches(name));
    match runner {
        Runner::Npx => match settings.get("before") {
            Some(date) => date.parse_cutoff(false).map(Some),
            None => settings.get("min-release-age").map_or(Ok(None), |age| age.parse_age("days")),
        },
        _ if is_excluded => Ok(None),
        Runner::Bunx => settings.get(RELEASE_AGE_KEY).map_or(Ok(None), |age| age.parse_age("seconds")),
        _ => settings.get(RELEASE_AGE_KEY).unwrap_or(DEFAULT_PNPM_RELEASE_AGE).parse_age("minutes"),
    }
}

fn load_settings(context: &RunnerContext, runner: Runner) -> Result<Settings> {
    let mut settings = Settings(vec![context.create_option_layer()]);
    let prefixes: &[&str] = match runner {
        Runner::Bunx => &["bun_config_", "npm_config_"],
        Runner::PnpmDlx => &["pnpm_config_"],
        _ => &["npm_config_"],
    };
    settings.0.extend(prefixes.iter().flat_map(|prefix| context.variables.select_prefixed(prefix)));
    let (home, directory) = (&context.resolver.directories.home, context.resolver.get_working_directory());
    let is_package_root = |it: &&Path| it.join("package.json").exists() || it.join("node_modules").exists();
    let package_root = directory.ancestors().find(is_package_root).unwrap_or(directory);
    if runner == Runner::PnpmDlx {
        settings.0.push(read_pnpm_config(context, &package_root.join("pnpm-workspace.yaml"), false)?);
    }
    // bunx installs into a temporary directory, so it reads no file of the project.
    if package_root != home && runner != Runner::Bunx {
        settings.0.push(read_npmrc(context, &package_root.join(".npmrc"), false)?);
    }
    if runner == Runner::Bunx {
        for directory in [&context.get_xdg_config_directory(), home] {
            settings.0.push(read_bunfig(context, &directory.join(".bunfig.toml"))?);
        }
    } else if runner == Runner::PnpmDlx {
        settings.0.push(read_pnpm_config(context, &find_pnpm_directory(context).join("config.yaml"), true)?);
    }
    for (key, default_path) in [("userconfig", Some(home.join(".npmrc"))), ("globalconfig", None)] {
        let file = match settings.get(key) {
            Some(setting) => Some((context.resolve_path(setting.value), setting.is_trusted)),
            None => default_path.or_else(|| find_global_npmrc(context, &settings)).map(|path| (path, true)),
        };
        settings.0.extend(file.map(|(path, is_trusted)| read_npmrc(context, &path, is_trusted)).transpose()?);
    }
    if runner == Runner::PnpmDlx {
        settings.0.push(read_npmrc(context, &find_pnpm_directory(context).join("rc"), true)?);
    }
    Ok(settings)
}

fn find_pnpm_directory(context: &RunnerContext) -> PathBuf {
    match context.variables.get_trusted("XDG_CONFIG_HOME") {
        None if cfg!(windows) => context.resolve_path("~/AppData/Local/pnpm/config"),
        None if cfg!(target_os = "macos") => context.resolve_path("~/Library/Preferences/pnpm"),
        _ => context.get_xdg_config_directory().join("pnpm"),
    }
}

fn find_global_npmrc(context: &RunnerContext, settings: &Settings) -> Option<PathBuf> {
    let prefix = match settings.get_trusted("prefix") {
        Some(prefix) => context.resolve_path(prefix),
        None if cfg!(windows) => context.resolver.directories.config.join("npm"),
        None => {
            let node = context.resolver.locate_program("node", context.resolver.environment.get("PATH")?)?;
            dunce::canonicalize(node).ok()?.parent()?.parent()?.into()
        }
    };
    Some(prefix.join("etc/npmrc"))
}

/// Returns the credentials whose key is the longest prefix of `url`. The host and the port must match exactly.
fn find_authorization(settings: &Settings, url: &Url) -> Option<String> {
    let (host, path) = (format_host(url), url.path());
    let paths = path.rmatch_indices('/').flat_map(|(index, _)| [&path[..=index], &path[..index]]);
    paths.into_iter().find_map(|path| {
        let get_value = |key: &str| settings.get_literal(&format!("//{host}{path}:{key}"));
        let token = get_value("_authToken").map(|token| format!("Bearer {token}"));
        token.or_else(|| get_value("_auth").map(|it| format!("Basic {it}"))).or_else(|| {
            let password = String::from_utf8(STANDARD.decode(get_value("_password")?).ok()?).ok()?;
            Some(format_basic_auth(get_value("username")?, &password))
        })
    })
}
