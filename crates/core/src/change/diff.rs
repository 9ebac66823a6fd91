use std::range::Range;

use serde::Serialize;
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};
use ts_rs::TS;

use crate::filesystem::FileChange;
use crate::jsonc::Document;
use crate::secrets::redact::RedactionSource;
use crate::text::truncate_chars;
use crate::{Redacted, Workspace};

const CONTEXT_LINES: usize = 2;
const MAX_LINE_LENGTH: usize = 600;

/// The diff of one file, with secrets redacted.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct FileDiff {
    pub path: Redacted,
    pub hunks: Vec<Vec<DiffLine>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct DiffLine {
    pub kind: DiffLineKind,
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub text: Redacted,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum DiffLineKind {
    Same,
    Removed,
    Added,
}

impl FileDiff {
    /// Compares the lines of `texts` and outputs those of `masked`, which must have the same line breaks.
    pub fn from_texts(label: Redacted, texts: [&str; 2], masked: &[Redacted; 2]) -> Self {
        Self { path: label, hunks: compute_hunks(texts, masked) }
    }
}

/// Compares the unredacted lines and outputs the redacted ones, so a changed secret appears as a changed
/// line.
pub fn compute_diffs(workspace: &Workspace, files: &[FileChange], known: &[&str]) -> Vec<FileDiff> {
    let texts: Vec<_> = files.iter().flat_map(FileChange::get_before_and_after_text).collect();
    // A loaded file with the same text already has a syntax tree and cached detections.
    let find_loaded_source = |text: &str| {
        let file =
            workspace.files.iter().find(|file| file.as_document().is_some_and(|it| it.text() == text))?;
        Some(file.get_scan_source())
    };
    let parse_unloaded =
        |text: &&str| find_loaded_source(text).map_or_else(|| Document::parse(*text).ok(), |_| None);
    let documents: Vec<_> = texts.iter().map(parse_unloaded).collect();
    let sources: Vec<_> = texts
        .iter()
        .zip(&documents)
        .map(|(text, it)| find_loaded_source(text).unwrap_or(RedactionSource::new(text, it.as_ref())))
        .collect();
    let masked = Redacted::from_documents(&sources, &workspace.user.secret_overrides, known);
    let diff = |(file, masked): (&FileChange, &[Redacted; 2])| FileDiff {
        path: Redacted::from_message(workspace.format_short_path(&file.path)),
        hunks: compute_hunks(file.get_before_and_after_text(), masked),
    };
    files.iter().zip(masked.as_chunks().0).map(diff).collect()
}

fn compute_hunks(unredacted: [&str; 2], masked: &[Redacted; 2]) -> Vec<Vec<DiffLine>> {
    let [old, new] = unredacted.map(|text| text.lines().collect::<Vec<_>>());
    let [old_redacted, new_redacted] = masked.each_ref().map(|text| {
        let lines = text.trim_start_matches('\u{feff}').lines();
        (text, lines.filter_map(|line| text.substr_range(line)).collect::<Vec<_>>())
    });
    let mut hunks = Vec::new();
    for group in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        let mut lines = Vec::new();
        for operation in group {
            let get_line = |(text, spans): &(&Redacted, Vec<Range<usize>>), index: usize| {
                spans.get(index).map_or_default(|span| text.slice((*span).into()))
            };
            let first_lines = (
                get_line(&old_redacted, operation.old_range().start),
                get_line(&new_redacted, operation.new_range().start),
            );
            let first_difference =
                first_lines.0.chars().zip(first_lines.1.chars()).position(|(a, b)| a != b).unwrap_or(0);
            for line in operation.iter_changes(&old, &new) {
                let (kind, text) = match (line.tag(), line.old_index(), line.new_index()) {
                    (ChangeTag::Delete, Some(index), _) => {
                        (DiffLineKind::Removed, get_line(&old_redacted, index))
                    }
                    (ChangeTag::Insert, _, Some(index)) => {
                        (DiffLineKind::Added, get_line(&new_redacted, index))
                    }
                    (_, index, _) => (DiffLineKind::Same, get_line(&old_redacted, index.unwrap_or_default())),
                };
                let [old, new] =
                    [line.old_index(), line.new_index()].map(|index| index.map(|index| index + 1));
                lines.push(DiffLine { kind, old, new, text: truncate_line(text, first_difference) });
            }
        }
        hunks.push(lines);
    }
    hunks
}

/// Truncates `line` to `MAX_LINE_LENGTH` characters around the index `focus`. A minified file is a single
/// line.
fn truncate_line(line: Redacted, focus: usize) -> Redacted {
    let length = line.chars().count();
    if length <= MAX_LINE_LENGTH {
        return line;
    }
    let skipped = focus.saturating_sub(MAX_LINE_LENGTH / 6).min(length - MAX_LINE_LENGTH);
    let start = truncate_chars(&line, skipped).len();
    let part = line.slice(start..line.len()).truncate_chars(MAX_LINE_LENGTH);
    Redacted::from(if skipped > 0 { "…" } else { "" })
        + part
        + if skipped + MAX_LINE_LENGTH < length { "…" } else { "" }
}
