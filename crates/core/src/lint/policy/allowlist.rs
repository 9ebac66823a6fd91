//! The lists of allowed packages and hosts. A pattern and a name are normalized alike before they are compared.

use std::collections::HashSet;

use url::Host;
use wildmatch::WildMatch;

use crate::command_line::package_spec::normalize_python_name;

/// Names in which `*` matches any text.
#[derive(Debug, Default)]
pub struct PatternList {
    exact_names: HashSet<String>,
    wildcards: Vec<WildMatch>,
}

#[derive(Debug, Default)]
pub struct AllowedPackages {
    pub(super) npm: PatternList,
    pub(super) pypi: PatternList,
    pub(super) images: PatternList,
    /// Commands that are not package runners, as written in the entry.
    pub(super) programs: PatternList,
}

#[derive(Debug, Default)]
pub struct HostList(pub(super) PatternList);

impl PatternList {
    pub fn contains(&self, name: &str) -> bool {
        self.exact_names.contains(name) || self.wildcards.iter().any(|pattern| pattern.matches(name))
    }
}

impl FromIterator<String> for PatternList {
    fn from_iter<T: IntoIterator<Item = String>>(patterns: T) -> Self {
        let (wildcards, exact_names): (HashSet<_>, _) = patterns.into_iter().partition(|it| it.contains('*'));
        Self { exact_names, wildcards: wildcards.iter().map(|pattern| WildMatch::new(pattern)).collect() }
    }
}

impl AllowedPackages {
    pub fn allows_npm_package(&self, name: &str) -> bool {
        normalize_npm_name(name).is_some_and(|name| self.npm.contains(&name))
    }

    pub fn allows_pypi_package(&self, name: &str) -> bool {
        normalize_pypi_name(name).is_some_and(|name| self.pypi.contains(&name))
    }

    pub fn allows_image(&self, name: &str) -> bool {
        normalize_image_name(name).is_some_and(|name| self.images.contains(&name))
    }

    /// A wildcard cannot be left through `..`.
    pub fn allows_program(&self, command: &str) -> bool {
        let has_parent_segment = command.split(['/', '\\']).any(|segment| segment == "..");
        self.programs.exact_names.contains(command) || !has_parent_segment && self.programs.contains(command)
    }
}

impl HostList {
    /// `host` is in the form that `Url::host_str` returns.
    pub fn allows_host(&self, host: &str) -> bool {
        self.0.contains(host.strip_suffix('.').unwrap_or(host))
    }
}

/// Returns `pattern` in lowercase and Punycode, without a trailing dot. A wildcard must be whole leading
/// labels, because `*example.com` and `example.*` also match the domains of strangers.
pub(super) fn normalize_host_pattern(pattern: &str) -> Option<String> {
    if pattern == "*" {
        return Some(pattern.into());
    }
    let (wildcard, host) = pattern.strip_prefix("*.").map_or(("", pattern), |host| ("*.", host));
    let host = Host::parse(host.strip_suffix('.').unwrap_or(host)).ok()?.to_string();
    (!host.contains('*')).then(|| format!("{wildcard}{host}"))
}

/// npm names are case-sensitive: `JSONStream` and `jsonstream` are different packages.
pub(super) fn normalize_npm_name(name: &str) -> Option<String> {
    let is_valid = match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
        Some((scope, name)) => is_name_segment(scope) && is_name_segment(name),
        None => is_name_segment(name),
    };
    is_valid.then(|| name.into())
}

pub(super) fn normalize_pypi_name(name: &str) -> Option<String> {
    is_name_segment(name).then(|| normalize_python_name(name))
}

/// Adds the registry and the namespace that Docker implies, so `node` is `docker.io/library/node`.
pub(super) fn normalize_image_name(name: &str) -> Option<String> {
    let is_registry = |first: &str| {
        first.contains(['.', ':'])
            || first == "localhost"
            || first.contains(|it: char| it.is_ascii_uppercase())
    };
    let (registry, path) = match name.split_once('/') {
        Some((first, path)) if is_registry(first) => (first.to_ascii_lowercase(), path),
        _ if name == "*" => return Some(name.into()),
        _ => ("docker.io".into(), name),
    };
    if !registry.split(':').all(is_name_segment) || !path.split('/').all(is_name_segment) {
        return None;
    }
    Some(match registry.as_str() {
        "docker.io" | "index.docker.io" if path != "*" && !path.contains('/') => {
            format!("docker.io/library/{path}")
        }
        "index.docker.io" => format!("docker.io/{path}"),
        _ => format!("{registry}/{path}"),
    })
}

fn is_name_segment(segment: &str) -> bool {
    !segment.is_empty()
        && !segment.starts_with('.')
        && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.*".contains(&byte))
}
