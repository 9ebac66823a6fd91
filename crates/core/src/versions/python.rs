//! Resolves a Python requirement against the simple repository API, in its JSON or HTML form.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use jiff::Timestamp;
use pep440_rs::{Operator, Version, VersionSpecifier, VersionSpecifiers};
use regex::Regex;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::Value;

use super::client::{RegistryClient, RegistryResponse, Resolution};
use super::error::VersionError;
use super::python_settings::PythonSource;
use crate::command_line::package_spec::normalize_python_name;
use crate::{Redacted, Result};

const SIMPLE_TYPES: &str = "application/vnd.pypi.simple.v1+json, text/html; q=0.1";

#[derive(Deserialize)]
struct ProjectPage {
    files: Vec<DistributionFile>,
}

#[derive(Deserialize)]
struct DistributionFile {
    filename: String,
    /// A boolean or a reason.
    #[serde(default)]
    yanked: Value,
    #[serde(rename = "upload-time")]
    upload_time: Option<String>,
    #[serde(rename = "requires-python")]
    requires_python: Option<String>,
}

struct Release {
    /// Set if all files are yanked.
    yank_reason: Option<String>,
    /// Whether a file supports the interpreter and this platform.
    is_compatible: bool,
}

pub async fn resolve_requirement(
    client: &RegistryClient,
    source: &PythonSource,
    name: &str,
    spec: &str,
) -> Result<Resolution> {
    let releases = fetch_releases(client, source, &normalize_python_name(name)).await?;
    let specifiers = match spec {
        "" | "latest" => Ok(VersionSpecifiers::empty()),
        _ if spec.starts_with(['<', '>', '~', '!', '=']) => spec.parse(),
        _ => format!("=={spec}").parse(),
    };
    let specifiers: VersionSpecifiers =
        specifiers.map_err(|_| VersionError::InvalidVersion { version: Redacted::from_name(spec) })?;
    // An incompatible release or a prerelease is the last resort, and a yanked one needs its exact version.
    let requests_prerelease =
        |it: &VersionSpecifier| it.any_prerelease() && *it.operator() != Operator::NotEqual;
    let allows_prereleases =
        source.allows_prereleases || source.is_pip && specifiers.iter().any(requests_prerelease);
    let is_exact = spec.parse::<Version>().is_ok();
    let mut matches: Vec<_> = releases
        .iter()
        .filter(|(version, release)| {
            specifiers.iter().all(|it| is_satisfied(it, version))
                && (is_exact || release.yank_reason.is_none())
        })
        .collect();
    if source.prefers_lowest && !is_exact {
        matches.reverse();
    }
    // Of equal keys, the last wins.
    let (current, release) = matches
        .into_iter()
        .max_by_key(|(version, release)| {
            (release.is_compatible, allows_prereleases || !version.any_prerelease())
        })
        .ok_or_else(|| VersionError::NoMatchingVersion { spec: Redacted::from_name(spec) })?;
    let newer = releases.iter().filter(|&(version, candidate)| {
        version > current
            && candidate.yank_reason.is_none()
            && (candidate.is_compatible || !release.is_compatible)
    });
    let has_final_release = releases.keys().any(|it| !it.any_prerelease());
    let newer = newer
        .map(|(version, _)| version)
        .rfind(|it| source.allows_prereleases || !has_final_release || !it.any_prerelease());
    Ok(Resolution {
        current: current.to_string(),
        deprecation: release.yank_reason.clone(),
        newer: newer.map(ToString::to_string),
    })
}

fn is_satisfied(specifier: &VersionSpecifier, version: &Version) -> bool {
    match specifier.operator() {
        // pep440_rs excludes 3.0rc1 from `<3.0rc2`.
        Operator::LessThan if specifier.any_prerelease() => version < specifier.version(),
        _ => specifier.contains(version),
    }
}

/// Whether `file` supports the interpreter `python`, if that is known, and this platform.
fn is_compatible(file: &DistributionFile, python: Option<&Version>, is_pip: bool) -> bool {
    let required = file.requires_python.as_ref().and_then(|it| it.parse::<VersionSpecifiers>().ok());
    let allows_python = required.zip(python).is_none_or(|(required, python)| {
        required.iter().all(|it| match it.operator() {
            _ if is_pip => it.contains(python),
            // uv ignores upper bounds.
            Operator::LessThan | Operator::LessThanEqual | Operator::NotEqual | Operator::NotEqualStar => {
                true
            }
            _ => python >= it.version(),
        })
    });
    let tags: Vec<_> = file.filename.strip_suffix(".whl").unwrap_or_default().split('-').collect();
    let [.., abi, platforms] = tags[..] else { return allows_python };
    let allows_abi = abi.strip_prefix("cp").zip(python).is_none_or(|(abi, python)| {
        abi == python.release().iter().take(2).map(u64::to_string).collect::<String>()
    });
    let system = if cfg!(windows) { "win" } else { std::env::consts::OS };
    let architectures = match std::env::consts::ARCH {
        "aarch64" => ["aarch64", "arm64", "universal2"],
        architecture => [architecture, "amd64", "universal2"],
    };
    let is_native =
        |it: &str| it.contains(system) && architectures.iter().any(|&suffix| it.ends_with(suffix));
    allows_python && allows_abi && platforms.split('.').any(|it| it == "any" || is_native(it))
}

async fn fetch_releases(
    client: &RegistryClient,
    source: &PythonSource,
    name: &str,
) -> Result<BTreeMap<Version, Release>> {
    let python = source.python_version.as_ref().and_then(|it| it.parse::<Version>().ok());
    let mut releases = BTreeMap::new();
    for (position, index) in source.indexes.iter().enumerate() {
        let url = index.join_path(&format!("{name}/"));
        let response = client.send_request(index, Method::GET, url, SIMPLE_TYPES).await?;
        let has_alternative = position + 1 < source.indexes.len() || !releases.is_empty();
        if response.status == StatusCode::NOT_FOUND && has_alternative {
            continue;
        }
        for file in parse_project_page(&response.require_success()?)? {
            let time = file.upload_time.as_ref().and_then(|it| it.parse::<Timestamp>().ok());
            // With a cutoff, neither pip nor uv installs a file that has no upload time.
            if source.cutoff.is_none_or(|cutoff| time.is_some_and(|time| time <= cutoff))
                && let Some(version) = parse_file_version(&file.filename, name)
            {
                let reason = file.yanked.as_str().or((file.yanked == true).then_some("")).map(String::from);
                let release = releases
                    .entry(version)
                    .or_insert_with(|| Release { yank_reason: reason.clone(), is_compatible: false });
                release.yank_reason = release.yank_reason.take().and(reason);
                release.is_compatible |= is_compatible(&file, python.as_ref(), source.is_pip);
            }
        }
        if !source.merges_indexes && !releases.is_empty() {
            break;
        }
    }
    Ok(releases)
}

fn parse_project_page(response: &RegistryResponse) -> Result<Vec<DistributionFile>> {
    static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<a\s((?u:"[^"]*"|'[^']*'|[^>"'])*)>((?u:[^<])*)"#)
            .expect("the pattern should be valid")
    });
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"data-([a-z-]+)(?:="([^"]*)"|='([^']*)')?"#).expect("the pattern should be valid")
    });
    if !response.get_header("content-type").is_some_and(|it| it.contains("html")) {
        return Ok(response.parse_json::<ProjectPage>("a Python project page")?.files);
    }
    let text = String::from_utf8_lossy(&response.body);
    let files = ANCHOR.captures_iter(&text).map(|anchor| {
        let get_attribute = |name: &str| {
            let attribute = ATTRIBUTE.captures_iter(&anchor[1]).find(|it| &it[1] == name)?;
            let value = attribute.get(2).or(attribute.get(3)).map_or("", |it| it.as_str());
            Some(value.replace("&gt;", ">").replace("&lt;", "<"))
        };
        DistributionFile {
            filename: anchor[2].trim().into(),
            yanked: get_attribute("yanked").into(),
            upload_time: get_attribute("upload-time"),
            requires_python: get_attribute("requires-python"),
        }
    });
    Ok(files.collect())
}

/// `name` is the normalized project name, which may itself contain hyphens.
fn parse_file_version(filename: &str, name: &str) -> Option<Version> {
    let stem =
        [".whl", ".tar.gz", ".zip", ".tar.bz2", ".tgz"].iter().find_map(|it| filename.strip_suffix(it))?;
    let (index, _) =
        stem.match_indices('-').find(|(index, _)| normalize_python_name(&stem[..*index]) == name)?;
    let rest = &stem[index + 1..];
    if filename.ends_with(".whl") { rest.split('-').next()? } else { rest }.parse().ok()
}
