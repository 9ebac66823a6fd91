//! Looks up the packages of several servers concurrently.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::StreamExt;
use serde::Serialize;
use ts_rs::TS;

use super::client::{Registry, RegistryClient, Resolution};
use super::npm_settings::{NpmSource, load_npm_source};
use super::python_settings::{PythonSource, load_python_source};
use super::settings::{QueryCache, RunnerContext};
use super::{npm, oci, python};
use crate::command_line::package::{PackageReference, Runner, iter_server_packages};
use crate::command_line::package_spec::{Ecosystem, PackageSource, VersionKind, split_image_version};
use crate::config::{Server, ServerId};
use crate::{ErrorView, Redacted, Result, Workspace, http};

const MAX_CONCURRENT_LOOKUPS: usize = 12;
const MAX_DEPRECATION_LENGTH: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LookupGoal<'a> {
    /// Resolves only the packages that can be pinned.
    Pin,
    FindNewer,
    /// Resolves this spec instead of the entry's, and reports it as `latest`.
    Select(&'a str),
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct PackageStatus {
    pub server: ServerId,
    /// The position among the entry's packages.
    pub index: usize,
    pub ecosystem: Ecosystem,
    pub package: Redacted,
    /// The version text in the entry.
    pub requested: Redacted,
    /// Whether `requested` lacks an exact version or, for an image, a digest.
    pub can_pin: bool,
    pub state: VersionState,
    /// The exact version that `requested` selects now.
    pub current: Option<Redacted>,
    /// Set if the state is `outdated`.
    pub latest: Option<Redacted>,
    /// Set if `current` is deprecated or yanked.
    pub deprecation: Option<Redacted>,
    /// The cause of the state `unknown` or `unsupported`.
    pub reason: Option<Redacted>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum VersionState {
    UpToDate,
    Outdated,
    /// The lookup failed.
    Unknown,
    /// The entry names no registry version that can be compared.
    Unsupported,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Source {
    Npm(NpmSource),
    Python(PythonSource),
    Container(Registry),
}

/// A source, a package name and a spec.
type Lookup<'a> = (Source, &'a str, &'a str);

/// Blocks until every lookup has finished or timed out. Omits paths and `--with` dependencies.
pub fn check_packages(
    workspace: &Workspace,
    servers: &[Server],
    goal: LookupGoal,
    timeout: Duration,
) -> Result<Vec<PackageStatus>> {
    let (mut rows, mut lookup_indexes) = (Vec::new(), HashMap::<Lookup, usize>::new());
    let query_cache = QueryCache::default();
    for server in servers {
        for (index, reference) in iter_server_packages(&server.get_config()) {
            let (spec, mut status) = (&reference.spec, create_status(workspace, server, index, &reference));
            let is_pinned = !status.can_pin && spec.version_kind == VersionKind::Exact;
            if spec.source == PackageSource::Local || goal == LookupGoal::Pin && is_pinned {
                continue;
            }
            status.reason = find_unsupported_reason(workspace, server, &reference, goal).map(Into::into);
            let lookup_index = status.reason.is_none().then(|| -> Result<usize> {
                let version = if let LookupGoal::Select(version) = goal { version } else { spec.version };
                let lookup = (load_source(workspace, server, &reference, &query_cache)?, spec.name, version);
                let next_index = lookup_indexes.len();
                Ok(*lookup_indexes.entry(lookup).or_insert(next_index))
            });
            rows.push((status, lookup_index));
        }
    }
    let client = &RegistryClient::new(timeout);
    let lookups = lookup_indexes.iter().map(|((source, name, spec), index)| async move {
        let result = match source {
            Source::Npm(source) => npm::resolve_npm_spec(client, source, name, spec).await,
            Source::Python(source) => python::resolve_requirement(client, source, name, spec).await,
            Source::Container(registry) => {
                oci::resolve_image(client, registry, spec, goal == LookupGoal::FindNewer).await
            }
        };
        (*index, result)
    });
    let results = http::block_on(async {
        Ok(futures_util::stream::iter(lookups)
            .buffer_unordered(MAX_CONCURRENT_LOOKUPS)
            .collect::<HashMap<_, _>>()
            .await)
    })?;
    let complete_row = |(mut status, index): (PackageStatus, Option<Result<usize>>)| {
        match index.map(|index| results[&index?].clone()) {
            Some(Ok(resolution)) => status.apply_resolution(resolution, goal),
            Some(Err(error)) => {
                let ErrorView { message, help, .. } =
                    ErrorView::with_tilde_paths(&error, &workspace.user.directories);
                status.reason = Some(if help.is_empty() { message } else { message + " " + help });
                status.state = VersionState::Unknown;
            }
            None => {}
        }
        status
    };
    Ok(rows.into_iter().map(complete_row).collect())
}

impl PackageStatus {
    fn apply_resolution(&mut self, resolution: Resolution, goal: LookupGoal) {
        let current = Redacted::from_name(&resolution.current);
        (self.current, self.latest) = match goal {
            LookupGoal::Select(_) => (None, Some(current).filter(|it| *it != self.requested)),
            _ => (Some(current), resolution.newer.as_deref().map(Redacted::from_name)),
        };
        self.state = if self.latest.is_some() { VersionState::Outdated } else { VersionState::UpToDate };
        self.deprecation = resolution.deprecation.map(|reason| {
            let label =
                Redacted::from(if self.ecosystem == Ecosystem::Python { "Yanked" } else { "Deprecated" });
            let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
            let reason = Redacted::from_text(&reason).truncate_chars(MAX_DEPRECATION_LENGTH);
            if reason.is_empty() { label + "." } else { label + ": " + reason }
        });
    }
}

fn create_status(
    workspace: &Workspace,
    server: &Server,
    index: usize,
    reference: &PackageReference,
) -> PackageStatus {
    let (spec, overrides) = (&reference.spec, &workspace.user.secret_overrides);
    let context = crate::detection::ValueContext::Argument { previous: None };
    PackageStatus {
        server: server.get_id(),
        index,
        ecosystem: spec.ecosystem,
        // An unsupported spec is arbitrary text, such as a URL with a password.
        package: match spec.source {
            PackageSource::Registry => Redacted::from_name(spec.name),
            _ => Redacted::from_value(spec.name, context, overrides),
        },
        requested: Redacted::from_name(spec.version),
        can_pin: spec.can_pin(),
        state: VersionState::Unsupported,
        current: None,
        latest: None,
        deprecation: None,
        reason: None,
    }
}

fn find_unsupported_reason(
    workspace: &Workspace,
    server: &Server,
    reference: &PackageReference,
    goal: LookupGoal,
) -> Option<&'static str> {
    let spec = &reference.spec;
    let uses_installed = || {
        let directory = workspace.create_resolver(server.get_file_id()).get_working_directory();
        let manifest = directory.join("node_modules").join(spec.name).join("package.json");
        match (reference.runner, spec.version_kind) {
            (Runner::Npx | Runner::Bunx, VersionKind::Missing) => manifest.is_file(),
            (Runner::Npx, VersionKind::Range) => npm::is_installed_in_range(&manifest, spec.version),
            _ => false,
        }
    };
    match spec.source {
        PackageSource::Url => Some("It comes from a URL, not from a registry."),
        PackageSource::Unknown => Some("Its name is invalid, uses a variable, or follows an unknown option."),
        _ if spec.version_kind == VersionKind::Variable => Some("Its version uses a variable."),
        _ if matches!(goal, LookupGoal::Select(_)) => None,
        _ if spec.ecosystem == Ecosystem::Container
            && matches!(split_image_version(spec.version), (None, Some(_))) =>
        {
            Some("It has a digest but no tag to compare with.")
        }
        _ => uses_installed().then_some("It runs from `node_modules`, so `package.json` sets its version."),
    }
}

fn load_source(
    workspace: &Workspace,
    server: &Server,
    reference: &PackageReference,
    query_cache: &QueryCache,
) -> Result<Source> {
    let (context, name) =
        (RunnerContext::new(workspace, server, reference, query_cache)?, reference.spec.name);
    Ok(match reference.spec.ecosystem {
        Ecosystem::Npm => Source::Npm(load_npm_source(&context, reference.runner, name)?),
        Ecosystem::Python => Source::Python(load_python_source(&context, reference.runner)?),
        Ecosystem::Container => Source::Container(oci::load_image_source(&context, name)?),
    })
}
