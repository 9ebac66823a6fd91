//! Resolves an npm spec against a registry's package document.

use std::collections::HashMap;
use std::path::Path;

use jiff::Timestamp;
use nodejs_semver::{Range, Version};
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use super::client::{RegistryClient, Resolution};
use super::error::VersionError;
use super::npm_settings::NpmSource;
use super::settings::read_settings_file;
use crate::{Redacted, Result};

const ABBREVIATED_TYPES: &str = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8";

#[derive(Deserialize)]
struct PackageDocument {
    #[serde(rename = "dist-tags", default)]
    tags: HashMap<String, String>,
    versions: HashMap<String, Manifest>,
    #[serde(default)]
    time: HashMap<String, Value>,
}

#[derive(Deserialize)]
struct Manifest {
    /// A message, or a boolean in old documents.
    #[serde(default)]
    deprecated: Value,
    #[serde(default)]
    engines: Value,
}

struct Release<'a> {
    version: Version,
    deprecation: Option<&'a str>,
    /// The range of Node.js versions in `engines`.
    node_range: Option<&'a str>,
    is_before_cutoff: bool,
}

pub async fn resolve_npm_spec(
    client: &RegistryClient,
    source: &NpmSource,
    name: &str,
    spec: &str,
) -> Result<Resolution> {
    // Only the full document has publication times.
    let accept = if source.cutoff.is_some() { "application/json" } else { ABBREVIATED_TYPES };
    let url = source.registry.join_path(&name.replace('/', "%2f"));
    let response =
        client.send_request(&source.registry, Method::GET, url, accept).await?.require_success()?;
    let document: PackageDocument = response.parse_json("an npm package document")?;
    let releases = list_releases(&document, source.cutoff);
    let get_tagged = |tag: &str| Version::parse(document.tags.get(tag)?).ok();
    let default_version = get_tagged(&source.default_tag);
    let node_version = source.node_version.as_ref().and_then(|it| Version::parse(it).ok());
    let is_compatible = |release: &Release| {
        let range = node_version.as_ref().and_then(|_| Range::parse(release.node_range?).ok());
        range.zip(node_version.as_ref()).is_none_or(|(range, version)| range.satisfies(version))
    };
    // The order of npm-pick-manifest: compatible, then not deprecated, then the default tag, then the highest.
    let select_release = |is_match: &dyn Fn(&Release) -> bool| {
        let candidates =
            releases.iter().filter(|&it| (it.is_before_cutoff || source.is_cutoff_optional) && is_match(it));
        candidates.max_by_key(|&it| {
            let (is_compatible, is_maintained) = (is_compatible(it), it.deprecation.is_none());
            let is_default = is_compatible && is_maintained && default_version.as_ref() == Some(&it.version);
            (it.is_before_cutoff, is_compatible, is_maintained, is_default, &it.version)
        })
    };
    let select_up_to = |limit: &Version| {
        select_release(&|it| it.version == *limit || it.version < *limit && !it.version.is_prerelease())
    };
    let selector = if spec.is_empty() { source.default_spec } else { spec };
    let current = match get_tagged(selector) {
        Some(tagged) => (releases.iter().find(|it| it.version == tagged && it.is_before_cutoff))
            .or_else(|| select_up_to(&tagged)),
        None => {
            let range = Range::parse(selector).ok();
            select_release(&|it| {
                range.as_ref().is_some_and(|range| range.satisfies(&it.version))
                    || selector == "*" && default_version.as_ref() == Some(&it.version)
            })
        }
    };
    let current =
        current.ok_or_else(|| VersionError::NoMatchingVersion { spec: Redacted::from_name(spec) })?;
    // A deprecated or incompatible release is no update for one that is not.
    let newer = select_release(&|it| {
        let is_latest = default_version.as_ref() == Some(&it.version);
        let is_below_latest = default_version.as_ref().is_none_or(|latest| it.version < *latest);
        it.version > current.version
            && (is_latest || is_below_latest && !it.version.is_prerelease())
            && (it.deprecation.is_none() || current.deprecation.is_some())
            && (is_compatible(it) || !is_compatible(current))
    });
    Ok(Resolution {
        current: current.version.to_string(),
        deprecation: current.deprecation.map(Into::into),
        newer: newer.map(|it| it.version.to_string()),
    })
}

/// Whether the version in the `package.json` at `manifest_path` satisfies `range`.
pub fn is_installed_in_range(manifest_path: &Path, range: &str) -> bool {
    let manifest: Value =
        serde_json::from_str(&read_settings_file(manifest_path).unwrap_or_default()).unwrap_or_default();
    let version = manifest["version"].as_str().and_then(|it| Version::parse(it).ok());
    version.zip(Range::parse(range).ok()).is_some_and(|(version, range)| range.satisfies(&version))
}

fn list_releases(document: &PackageDocument, cutoff: Option<Timestamp>) -> Vec<Release<'_>> {
    let releases = document.versions.iter().filter_map(|(version, manifest)| {
        let time = document.time.get(version).and_then(|it| it.as_str()?.parse::<Timestamp>().ok());
        let message = manifest.deprecated.as_str().filter(|it| !it.is_empty());
        Some(Release {
            version: Version::parse(version).ok()?,
            deprecation: message.or((manifest.deprecated == true).then_some("")),
            node_range: manifest.engines["node"].as_str(),
            is_before_cutoff: cutoff.zip(time).is_none_or(|(cutoff, time)| time <= cutoff),
        })
    });
    releases.collect()
}
