//! Findings as annotations for CI services: with repository-relative paths, end positions and fingerprints.
//! An annotation has no source text, so it cannot carry a secret to the service.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

use super::lint::{FileReport, Finding, LocatedFinding, RuleId};
use crate::filesystem::{git, resolve_symlinks};
use crate::{Redacted, Scope, lint};

const URI_PATH_ESCAPES: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub struct Annotation<'a> {
    pub finding: &'a Finding,
    /// Has forward slashes. Absolute only for a file outside the repository.
    pub path: Redacted,
    /// The 1-based line and column. Columns count Unicode code points.
    pub start: (usize, usize),
    /// The position after the last character.
    pub end: (usize, usize),
    /// Depends on the path, the rule and the field, but not on the position or the value.
    pub fingerprint: u64,
    /// Whether the project's policy ignores the finding.
    pub is_suppressed: bool,
}

pub fn build_annotations<'a>(reports: &[&'a FileReport]) -> Vec<Annotation<'a>> {
    let paths: Vec<_> = reports
        .iter()
        .map(|it| resolve_symlinks(&it.file.path).unwrap_or_else(|_| it.file.path.clone()))
        .collect();
    let project_paths = paths.iter().zip(reports).filter(|(_, it)| it.file.get_scope() == Scope::Project);
    let base = find_base_directory(&Vec::from_iter(project_paths.map(|(path, _)| path.as_path())));
    let mut annotations = Vec::new();
    for (report, path) in reports.iter().zip(&paths) {
        let path = base.as_ref().and_then(|base| path.strip_prefix(base).ok()).unwrap_or(path);
        let path = Redacted::from_path(path).reformat(|it| it.replace(std::path::MAIN_SEPARATOR, "/").into());
        let mut occurrence_counts = HashMap::<_, usize>::new();
        let findings = report.findings.iter().map(|it| (it, false));
        let suppressed = report.suppressed.iter().map(|it| (it, true));
        for (LocatedFinding { finding, line, column }, is_suppressed) in findings.chain(suppressed) {
            // Without the array index, so that inserting an argument keeps the fingerprints of the others.
            let pointer = Redacted::from_pointer(&finding.pointer);
            let field = pointer.rsplit_once('/').filter(|(_, key)| key.parse::<usize>().is_ok());
            let key = format!("{path}\0{}\0{}", finding.rule, field.map_or(&*pointer, |(parent, _)| parent));
            let occurrence = occurrence_counts.entry(key.clone()).or_default();
            *occurrence += 1;
            let digest = Sha256::digest(format!("{key}\0{occurrence}"));
            let text = &report.file.get_text()[finding.span.clone()];
            annotations.push(Annotation {
                finding,
                is_suppressed,
                path: path.clone(),
                start: (*line, *column),
                end: match text.contains(['\r', '\n']) {
                    true => report.file.get_position(finding.span.end),
                    false => (*line, column + text.chars().count()),
                },
                fingerprint: digest.iter().take(8).fold(0, |value, byte| value << 8 | u64::from(*byte)),
            });
        }
    }
    annotations
}

/// Returns the rule's documentation, as one Markdown paragraph.
pub fn get_rule_explanation(id: RuleId) -> &'static str {
    lint::RULES.iter().find(|rule| rule.id == id).map_or_default(|rule| rule.explanation)
}

impl Annotation<'_> {
    /// Returns `path` as a relative URI reference, or as a `file:` URI if it is absolute.
    pub fn format_uri(&self) -> Redacted {
        self.path.clone().reformat(|path| match url::Url::from_file_path(path) {
            Ok(url) => String::from(url).into(),
            Err(()) => utf8_percent_encode(path, URI_PATH_ESCAPES).into(),
        })
    }
}

/// Returns the first of these that contains all of `paths`: the repository of the working directory, the
/// repository of the first path, and the working directory. Defaults to the first that exists.
fn find_base_directory(paths: &[&Path]) -> Option<PathBuf> {
    let find_work_tree = |directory: &Path| {
        let (_, relative_path) = git::locate_in_repository(directory)?;
        directory.ancestors().nth(relative_path.components().count()).map(PathBuf::from)
    };
    let working_directory = resolve_symlinks(Path::new(".")).ok();
    let directories = [working_directory.as_deref(), paths.first().and_then(|path| path.parent())];
    let work_trees = directories.into_iter().flatten().filter_map(find_work_tree);
    let candidates: Vec<_> = work_trees.chain(working_directory.clone()).collect();
    let common = candidates.iter().find(|base| paths.iter().all(|path| path.starts_with(base)));
    common.or(candidates.first()).cloned()
}
