//! Parses one npm spec, Python requirement or image reference.

use serde::Serialize;
use ts_rs::TS;

use super::program::is_absolute_path;
use crate::jsonc::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum Ecosystem {
    Npm,
    Python,
    Container,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PackageSource {
    Registry,
    /// A git repository or an archive URL.
    Url,
    /// A path, or an image that exists only on this machine.
    Local,
    /// The name contains a variable or is malformed, or the word may be the value of an unknown option.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VersionKind {
    Missing,
    /// An npm dist-tag, uv's `@latest`, or an image tag that is not a full version.
    Tag,
    Range,
    /// One version, an image digest, an image tag with three numbers, or a git commit.
    Exact,
    /// Contains a variable.
    Variable,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PackageSpec<'a> {
    pub ecosystem: Ecosystem,
    pub source: PackageSource,
    /// With its scope or registry host, and without extras. The whole spec unless `source` is `Registry`.
    pub name: &'a str,
    /// Without a leading `@`, `:` or `==`. For an image, `TAG`, `TAG@DIGEST` or `DIGEST`.
    pub version: &'a str,
    pub version_kind: VersionKind,
    /// The offsets in the spec of the version and its separator. Empty if there is neither.
    pub suffix_span: Span,
}

impl<'a> PackageSpec<'a> {
    pub fn parse(ecosystem: Ecosystem, text: &'a str) -> Self {
        let is_path = text.starts_with('.') || is_absolute_path(text) && !text.starts_with(['$', '%']);
        let is_expanded_path = ["${workspaceFolder}", "${userHome}"].iter().any(|it| text.starts_with(it));
        let result = match ecosystem {
            _ if is_path || is_expanded_path || text.contains("file:/") => Err(PackageSource::Local),
            Ecosystem::Npm => parse_npm_spec(text),
            Ecosystem::Python => parse_requirement(text),
            Ecosystem::Container => parse_image_reference(text),
        };
        match result {
            Ok(spec) if spec.version.contains(['$', '%']) => {
                Self { version_kind: VersionKind::Variable, ..spec }
            }
            Ok(spec) => spec,
            Err(source) => Self::from_source(ecosystem, source, text),
        }
    }

    pub(super) fn from_source(ecosystem: Ecosystem, source: PackageSource, text: &'a str) -> Self {
        let is_commit = |it: &str| it.len() == 40 && it.bytes().all(|byte| byte.is_ascii_hexdigit());
        let (version, version_kind) = match text.split(['#', '@']).skip(1).find(|it| is_commit(it)) {
            Some(commit) => (commit, VersionKind::Exact),
            None => ("", VersionKind::Missing),
        };
        Self { ecosystem, source, name: text, version, version_kind, suffix_span: text.len()..text.len() }
    }

    /// Whether a registry decides which version starts.
    pub fn is_unpinned(&self) -> bool {
        self.source == PackageSource::Registry
            && !matches!(self.version_kind, VersionKind::Exact | VersionKind::Variable)
    }

    /// Like `is_unpinned`, but also true of an image whose tag is a full version, because a tag can be moved.
    pub fn can_pin(&self) -> bool {
        let lacks_digest =
            self.ecosystem == Ecosystem::Container && split_image_version(self.version).1.is_none();
        self.is_unpinned() || lacks_digest && self.version_kind == VersionKind::Exact
    }
}

/// Splits the `version` of an image into its tag and its digest.
pub fn split_image_version(version: &str) -> (Option<&str>, Option<&str>) {
    match version.split_once('@') {
        Some((tag, digest)) => (Some(tag), Some(digest)),
        None if version.contains(':') => (None, Some(version)),
        None => (Some(version).filter(|it| !it.is_empty()), None),
    }
}

/// Returns the PEP 503 form of a Python package's `name`.
pub fn normalize_python_name(name: &str) -> String {
    let words: Vec<_> = name.split(['-', '_', '.']).filter(|it| !it.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}

type ParseResult<'a> = Result<PackageSpec<'a>, PackageSource>;

fn parse_npm_spec(text: &str) -> ParseResult<'_> {
    if let Some(index) = text.find("npm:").filter(|index| *index == 0 || text[..*index].ends_with('@')) {
        // An alias installs the package that follows `npm:`.
        let offset = index + "npm:".len();
        let spec = parse_npm_name(&text[offset..])?;
        return Ok(PackageSpec { suffix_span: spec.suffix_span.start + offset..text.len(), ..spec });
    }
    parse_npm_name(text)
}

fn parse_npm_name(text: &str) -> ParseResult<'_> {
    let name_end = text.match_indices('@').map(|it| it.0).find(|index| *index > 0).unwrap_or(text.len());
    let (name, version) = (&text[..name_end], text.get(name_end + 1..).unwrap_or_default());
    let is_valid = match name.strip_prefix('@').map(|it| it.split_once('/')) {
        Some(parts) => parts.is_some_and(|(scope, name)| is_name_segment(scope) && is_name_segment(name)),
        None => is_name_segment(name),
    };
    if version.starts_with("file:") || name.starts_with("file:") || is_valid && name.ends_with(".tgz") {
        return Err(PackageSource::Local);
    } else if !is_valid {
        let is_repository = !name.starts_with('@') && name.contains('/') && !name.contains(['$', '%']);
        return Err(if is_repository { PackageSource::Url } else { PackageSource::Unknown });
    } else if version.contains([':', '/']) && !version.contains('$') {
        return Err(PackageSource::Url);
    }
    let version_kind = match version.trim_start_matches(['=', 'v']) {
        "" => VersionKind::Missing,
        number if is_full_version(number) => VersionKind::Exact,
        "x" | "X" => VersionKind::Range,
        number if number.starts_with(|it: char| it.is_ascii_alphabetic()) => VersionKind::Tag,
        _ => VersionKind::Range,
    };
    let (ecosystem, source) = (Ecosystem::Npm, PackageSource::Registry);
    Ok(PackageSpec { ecosystem, source, name, version, version_kind, suffix_span: name_end..text.len() })
}

fn parse_requirement(text: &str) -> ParseResult<'_> {
    if text.contains("://") {
        return Err(PackageSource::Url);
    }
    let end = text.split(';').next().unwrap_or_default().trim_end().len();
    let name = &text[..text.find(|it| !is_name_char(it)).unwrap_or(end)];
    let suffix_start = match text[name.len()..end].trim_start().starts_with('[') {
        true => text[..end].find(']').ok_or(PackageSource::Unknown)? + 1,
        false => name.len(),
    };
    let suffix = text[suffix_start..end].trim_start();
    let version = suffix.strip_prefix('@').or_else(|| suffix.strip_prefix("==")).map(str::trim_start);
    if name.ends_with(".whl") || name.ends_with(".tar.gz") || text.ends_with(".py") {
        return Err(PackageSource::Local);
    }
    let (version, version_kind) = match version {
        _ if name.is_empty() => return Err(PackageSource::Unknown),
        Some(version) if version.contains(['/', '\\']) => return Err(PackageSource::Local),
        Some("latest") => ("latest", VersionKind::Tag),
        Some(version) if version.contains(['*', ',']) => (suffix, VersionKind::Range),
        Some(version) => (version.trim_start_matches('='), VersionKind::Exact),
        None if suffix.is_empty() => ("", VersionKind::Missing),
        None if suffix.starts_with(['<', '>', '~', '!']) => (suffix, VersionKind::Range),
        None => return Err(PackageSource::Unknown),
    };
    let (ecosystem, source) = (Ecosystem::Python, PackageSource::Registry);
    Ok(PackageSpec { ecosystem, source, name, version, version_kind, suffix_span: suffix_start..end })
}

fn parse_image_reference(text: &str) -> ParseResult<'_> {
    let is_image_id = text.len() >= 12 && text.bytes().all(|it| it.is_ascii_hexdigit());
    if is_image_id || text.starts_with("sha256:") || text.starts_with("localhost/") {
        return Err(PackageSource::Local);
    }
    // A colon before the last slash separates the registry's port.
    let path_start = text.rfind('/').map_or(0, |index| index + 1);
    let name_end = text[path_start..].find([':', '@']).map_or(text.len(), |index| path_start + index);
    let (name, version) = (&text[..name_end], text.get(name_end + 1..).unwrap_or_default());
    if !name.replacen(':', "", 1).split('/').all(is_name_segment) {
        return Err(PackageSource::Unknown);
    }
    let version_kind = match split_image_version(version) {
        (_, Some(_)) => VersionKind::Exact,
        (Some(tag), None) if is_full_version(tag.trim_start_matches('v')) => VersionKind::Exact,
        (Some(_), None) => VersionKind::Tag,
        (None, None) => VersionKind::Missing,
    };
    let (ecosystem, source) = (Ecosystem::Container, PackageSource::Registry);
    Ok(PackageSpec { ecosystem, source, name, version, version_kind, suffix_span: name_end..text.len() })
}

/// Whether `text` is three numbers with an optional prerelease or build suffix.
fn is_full_version(text: &str) -> bool {
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    numbers.split('.').count() == 3
        && numbers.split('.').all(|it| it.parse::<u64>().is_ok())
        && suffix.chars().all(|it| is_name_char(it) || it == '+')
}

fn is_name_segment(text: &str) -> bool {
    !text.starts_with('.') && !text.is_empty() && text.chars().all(is_name_char)
}

fn is_name_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_' | '.')
}
