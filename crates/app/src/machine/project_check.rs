//! The lint results of one config file, which the scan caches.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use mcpdesk_core::config::{ConfigFile, ServerId};
use mcpdesk_core::ops::lint::{self, LintOptions, SeverityCounts};
use mcpdesk_core::secrets::catalog::Fingerprint;
use mcpdesk_core::{Scope, Workspace};

use crate::finding_view::{FindingView, build_finding_views, take_suppressed_views};

#[derive(Default)]
pub struct CheckedProject {
    /// `None` if the project's file is a link to the global file.
    pub file: Option<Arc<ConfigFile>>,
    /// Whether the checks that need the login shell were skipped.
    pub is_partial: bool,
    pub findings: Vec<FindingView>,
    pub suppressed_findings: Vec<FindingView>,
    pub counts: SeverityCounts,
    pub omitted_counts: SeverityCounts,
    pub counts_by_server: HashMap<Option<ServerId>, SeverityCounts>,
    pub server_count: usize,
    pub plaintext_secrets: HashSet<Fingerprint>,
}

impl CheckedProject {
    /// Checks the file of `workspace` in `scope`.
    pub fn check_scope(workspace: &Workspace, scope: Scope, options: &LintOptions) -> Self {
        let Some(file) = workspace.find_scope_file(scope) else { return Self::default() };
        let mut report = lint::check_file(workspace, file, options);
        Self {
            file: Some(file.clone()),
            is_partial: options.portable,
            counts: report.count_findings(),
            omitted_counts: report.omitted_counts,
            counts_by_server: report.count_findings_by_server(),
            server_count: workspace.iter_file_servers(file).count(),
            plaintext_secrets: report.fingerprint_movable_secrets(workspace),
            suppressed_findings: take_suppressed_views(workspace, &mut report),
            findings: build_finding_views(workspace, report),
        }
    }

    /// Reads the file and its policy again, and returns whether their contents are those that were checked.
    pub fn is_file_unchanged(&self) -> bool {
        let get_contents =
            |file: &ConfigFile| (file.get_contents(), file.get_policy_file().map(ConfigFile::get_contents));
        self.file.as_ref().is_some_and(|file| get_contents(&file.reload()) == get_contents(file))
    }
}
