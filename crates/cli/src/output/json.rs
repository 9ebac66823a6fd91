//! The output of `--json`. Field names are a public contract, and every text field is `Redacted`.

use std::collections::BTreeMap;

use mcpdesk_core::config::{RedactedEntry, RedactedServer, ServerState};
use mcpdesk_core::ops::import::RegistryListing;
use mcpdesk_core::ops::lint::{FileReport, LocatedFinding, RuleId, Severity, SeverityCounts};
use mcpdesk_core::ops::probe::{CallReport, ProbeReport};
use mcpdesk_core::ops::projects::{KnownProject, ProjectState};
use mcpdesk_core::{Redacted, Scope};
use serde::Serialize;

use super::findings::format_finding_message;
use super::other_clients::OtherClientsJson;
use super::remediation::append_action;
use super::sarif::SarifLog;
use super::secrets::InventoryJson;
use super::setup::ChecklistJson;
use super::status::StatusJson;
use super::tools::ToolsJson;
use super::versions::PackageJson;

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum JsonOutput<'a> {
    List {
        servers: Vec<ServerJson>,
        #[serde(skip_serializing_if = "Option::is_none")]
        other_clients: Option<OtherClientsJson<'a>>,
    },
    Check {
        findings: Vec<FindingJson<'a>>,
        /// The findings that a policy ignores.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        suppressed: Vec<FindingJson<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        omitted: Option<SeverityCounts>,
        #[serde(rename = "searchErrors", skip_serializing_if = "Vec::is_empty")]
        search_errors: Vec<Redacted>,
    },
    Outdated {
        packages: Vec<PackageJson<'a>>,
    },
    Projects {
        projects: Vec<ProjectJson>,
        missing: Vec<ProjectJson>,
        directories: Vec<Redacted>,
    },
    Search {
        servers: Vec<ListingJson<'a>>,
        next_cursor: Option<Redacted>,
    },
    Call(&'a CallReport),
    Tools(ToolsJson<'a>),
    Sarif(SarifLog),
    Secrets(InventoryJson<'a>),
    Setup(ChecklistJson<'a>),
    Status {
        servers: Vec<StatusJson>,
    },
    Test {
        results: Vec<ProbeJson>,
        estimated_tokens: u64,
    },
}

#[derive(Serialize)]
pub struct ProjectJson {
    path: Redacted,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Redacted>,
}

impl ProjectJson {
    pub fn new(known: &KnownProject) -> Self {
        let error = match &known.state {
            ProjectState::Unavailable(error) => Some(Redacted::from_message(error)),
            ProjectState::Available | ProjectState::Missing => None,
        };
        Self { path: Redacted::from_path(&known.project.root), error }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerJson {
    name: Redacted,
    scope: Scope,
    state: ServerState,
    file: Redacted,
    line: usize,
    entry: RedactedEntry,
    /// With `--all`, the directory of a project entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<Redacted>,
    /// With `--all`, the projects in which a global entry is overridden.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overridden_in: Vec<Redacted>,
}

impl ServerJson {
    pub fn from_servers<'a>(servers: &[RedactedServer<'a>]) -> Vec<Self> {
        // Caches each redacted path, so that the redactor scans it only once.
        let mut paths = BTreeMap::new();
        let convert_server = |server: &RedactedServer<'a>| Self {
            name: server.get_name(),
            scope: server.get_scope(),
            state: server.get_state(),
            file: paths
                .entry(server.get_path().as_os_str())
                .or_insert_with(|| Redacted::from_path(server.get_path()))
                .clone(),
            line: server.get_line_number(),
            entry: server.to_json(),
            project: None,
            overridden_in: Vec::new(),
        };
        servers.iter().map(convert_server).collect()
    }
}

#[derive(Serialize)]
pub struct FindingJson<'a> {
    rule: RuleId,
    severity: Severity,
    message: Redacted,
    file: Redacted,
    line: usize,
    column: usize,
    pointer: Redacted,
    fix: Option<FixJson<'a>>,
}

#[derive(Serialize)]
struct FixJson<'a> {
    title: &'a Redacted,
    safe: bool,
}

impl<'a> FindingJson<'a> {
    pub fn from_report(report: &'a FileReport) -> impl Iterator<Item = Self> {
        Self::from_findings(report, &report.findings)
    }

    pub fn from_suppressed(report: &'a FileReport) -> impl Iterator<Item = Self> {
        Self::from_findings(report, &report.suppressed)
    }

    fn from_findings(report: &'a FileReport, findings: &'a [LocatedFinding]) -> impl Iterator<Item = Self> {
        let file = Redacted::from_path(&report.file.path);
        findings.iter().map(move |LocatedFinding { finding, line, column }| Self {
            rule: finding.rule,
            severity: finding.severity,
            message: format_finding_message(finding),
            file: file.clone(),
            line: *line,
            column: *column,
            pointer: Redacted::from_pointer(&finding.pointer),
            fix: finding.fix.as_ref().map(|fix| FixJson { title: &fix.title, safe: fix.is_safe() }),
        })
    }
}

#[derive(Serialize)]
pub struct ListingJson<'a> {
    name: &'a Redacted,
    title: &'a Redacted,
    description: &'a Redacted,
    version: &'a Redacted,
    website: Option<&'a Redacted>,
    deprecated: bool,
    offers: Vec<&'static str>,
    notes: &'a [Redacted],
}

impl<'a> ListingJson<'a> {
    pub fn new(listing: &'a RegistryListing) -> Self {
        Self {
            name: &listing.name,
            title: &listing.title,
            description: &listing.description,
            version: &listing.version,
            website: listing.website.as_ref(),
            deprecated: listing.deprecated,
            offers: listing.install_options.iter().map(|option| option.kind).collect(),
            notes: &listing.notes,
        }
    }
}

#[derive(Serialize)]
pub struct ProbeJson {
    #[serde(flatten)]
    report: ProbeReport,
    scope: Scope,
}

impl ProbeJson {
    /// Appends the command for `report.action` to `next`, and the command for each finding to its message.
    pub fn new(report: &ProbeReport, scope: Scope) -> Self {
        let next = append_action(&report.next, report.action.as_ref());
        let mut report = ProbeReport { next, action: None, ..report.clone() };
        for finding in &mut report.findings {
            finding.message = append_action(&finding.message, finding.action.take().as_ref());
        }
        Self { report, scope }
    }
}
