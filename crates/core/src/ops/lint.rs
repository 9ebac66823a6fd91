//! Checks config files, locates their findings, and plans fixes.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

pub use super::check_targets::{CheckTarget, CheckTargets, resolve_targets};
use crate::change::{self, Change};
pub use crate::change::{apply_all_fixes, apply_fix, apply_rule_fixes, repair_profile};
use crate::config::{ConfigFile, PlaintextSecret, ServerId};
use crate::jsonc::Pointer;
use crate::lint::CollectedFindings;
pub use crate::lint::{
    Finding, FindingId, Fix, FixAction, LintOptions, MAX_LISTED_PER_RULE, RuleId, Severity, SeverityCounts,
    assign_finding_ids, check_server, find_fix,
};
use crate::secrets::catalog::{Fingerprint, SecretCatalog};
use crate::{Result, Workspace, lint};

/// The findings of one config file.
pub struct FileReport<'a> {
    pub file: &'a ConfigFile,
    /// The findings, sorted by file offset.
    pub findings: Vec<LocatedFinding>,
    /// The client that owns `file`, or `None` for Cursor. Findings in another client's file have no fix.
    pub other_client: Option<&'static str>,
    /// Counts of the findings beyond `MAX_LISTED_PER_RULE`.
    pub omitted_counts: SeverityCounts,
    /// The findings that the project's policy ignores, with their own severity and no fix.
    pub suppressed: Vec<LocatedFinding>,
    /// Includes the ignored findings beyond `MAX_LISTED_PER_RULE`.
    pub suppressed_count: usize,
    /// The report of the policy file, if that has errors. `CheckTarget::check_files` lists it separately.
    pub policy_report: Option<Box<Self>>,
    omitted_by_server: HashMap<Option<ServerId>, SeverityCounts>,
    omitted_secret_count: usize,
}

pub struct LocatedFinding {
    pub finding: Finding,
    pub line: usize,
    pub column: usize,
}

pub fn check_file<'a>(workspace: &Workspace, file: &'a ConfigFile, options: &LintOptions) -> FileReport<'a> {
    let mut findings = lint::collect_findings(workspace, file, options);
    let other_client = change::find_other_client(&workspace.user.directories, file);
    if other_client.is_some() {
        findings.listed.iter_mut().for_each(|finding| finding.fix = None);
    }
    let policy_report = file.get_policy_file().and_then(|policy_file| {
        let listed = Some(lint::check_policy_file(policy_file, options)).filter(|it| !it.is_empty())?;
        Some(Box::new(FileReport::new(policy_file, CollectedFindings { listed, ..Default::default() })))
    });
    FileReport { other_client, policy_report, ..FileReport::new(file, findings) }
}

pub fn parse_rule_ids(names: &[String]) -> Result<Vec<RuleId>> {
    names.iter().map(|name| Ok(name.parse()?)).collect()
}

/// Checks each of `files` in the context of its own project.
fn check_files<'a>(
    workspace: &Workspace,
    files: Vec<&'a ConfigFile>,
    options: &LintOptions,
) -> Vec<FileReport<'a>> {
    // Starting the thread pool would slow down the check of a single project.
    if !workspace.has_other_projects() {
        return files.into_iter().map(|file| check_file(workspace, file, options)).collect();
    }
    let mut workspace = workspace.clone();
    workspace.program_cache = Some(Default::default());
    let check_in_project = |file: &'a ConfigFile| match &file.project {
        Some(project) => check_file(&workspace.select_project(project), file, options),
        None => check_file(&workspace, file, options),
    };
    files.into_par_iter().map(check_in_project).collect()
}

impl CheckTarget {
    /// The report of a malformed policy precedes that of its config file.
    pub fn check_files(&self, options: &LintOptions) -> Result<Vec<FileReport<'_>>> {
        let files = self.file_ids.iter().map(|id| self.workspace.get_file(*id)).collect::<Result<_>>()?;
        let reports = check_files(&self.workspace, files, options).into_iter();
        Ok(reports
            .flat_map(|mut it| it.policy_report.take().map(|boxed| *boxed).into_iter().chain([it]))
            .collect())
    }

    /// Fixes all files of the target in a single change, so that one undo reverts them all.
    pub fn plan_fixes(&self, options: &LintOptions, includes_unsafe: bool) -> Result<Change> {
        change::apply_file_fixes(&self.workspace, &self.file_ids, options, includes_unsafe)
    }
}

impl<'a> FileReport<'a> {
    fn new(file: &'a ConfigFile, findings: CollectedFindings) -> Self {
        Self {
            file,
            other_client: None,
            omitted_counts: findings.count_omitted(),
            findings: locate_findings(file, findings.listed),
            suppressed: locate_findings(file, findings.suppressed),
            suppressed_count: findings.suppressed_count,
            policy_report: None,
            omitted_by_server: findings.omitted,
            omitted_secret_count: findings.omitted_secret_count,
        }
    }

    /// Returns the entry that contains `finding`, if any.
    pub fn find_server_id(&self, finding: &Finding) -> Option<ServerId> {
        ServerId::from_pointer(self.file.id, &finding.pointer)
    }

    /// Returns the pointer of `finding` relative to its entry, or to the root if no entry contains it.
    pub fn get_field_pointer(&self, finding: &Finding) -> Pointer {
        let relative =
            self.find_server_id(finding).and_then(|id| finding.pointer.strip_prefix(&id.get_pointer()));
        relative.unwrap_or_else(|| finding.pointer.clone())
    }

    /// Includes the omitted findings and those of `policy_report`.
    pub fn count_findings(&self) -> SeverityCounts {
        let mut counts = self.policy_report.as_ref().map_or_default(|it| it.count_findings());
        counts += self.omitted_counts;
        self.findings.iter().for_each(|it| counts[it.finding.severity] += 1);
        counts
    }

    /// Counts the listed and omitted findings per server. The key is `None` for findings outside every entry.
    pub fn count_findings_by_server(&self) -> HashMap<Option<ServerId>, SeverityCounts> {
        let mut counts = self.omitted_by_server.clone();
        for LocatedFinding { finding, .. } in &self.findings {
            counts.entry(self.find_server_id(finding)).or_default()[finding.severity] += 1;
        }
        counts
    }

    /// Returns the fingerprints of the distinct plaintext secrets. They differ from the catalog's.
    pub fn fingerprint_movable_secrets(&self, workspace: &Workspace) -> HashSet<Fingerprint> {
        let mut fixes = self.findings.iter().filter_map(|it| it.finding.fix.as_ref());
        if self.omitted_secret_count == 0 && !fixes.any(|fix| fix.action == FixAction::MoveSecret) {
            return HashSet::new();
        }
        // The fingerprints are never stored or displayed, so the empty key suffices.
        let catalog = SecretCatalog::default();
        let secrets = PlaintextSecret::find_in_file(workspace, self.file);
        secrets.iter().map(|secret| catalog.fingerprint_value(&secret.value)).collect()
    }
}

/// `findings` must be sorted by offset. Each column is computed from the previous one, so the cost is linear
/// in the length of a line.
fn locate_findings(file: &ConfigFile, findings: Vec<Finding>) -> Vec<LocatedFinding> {
    let (mut offset, mut line, mut column) = (0, 0, 0);
    let located = findings.into_iter().map(|finding| {
        let start = finding.span.start;
        (line, column) = match file.get_line_number(start) == line && offset > 0 {
            true => (line, column + file.get_text()[offset..start].chars().count()),
            false => file.get_position(start),
        };
        offset = start;
        LocatedFinding { finding, line, column }
    });
    located.collect()
}
