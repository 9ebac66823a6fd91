use super::collector::{MAX_FIXES_PER_ROUND, MAX_LISTED_PER_RULE};
use super::runner::{check_file, collect_fixes};
use super::{Fix, FixAction, LintError, LintOptions, RuleId, Severity};
use crate::config::ConfigFile;
use crate::jsonc::{Edit, ReservedPointers};
use crate::{Redacted, Result, Workspace};

/// Iteration limit. A fix can expose another finding, but real files converge in fewer rounds.
const MAX_FIX_ROUNDS: usize = 32;

/// Returns a copy of `file` with `fix` applied.
pub fn apply_fix(file: &ConfigFile, fix: &Fix) -> Result<ConfigFile> {
    match &fix.action {
        FixAction::Safe(edits) | FixAction::Unsafe(edits) => apply_edits(file, edits.clone()),
        FixAction::Rewrite(text) => Ok(file.with_contents(Some(text.clone().into()))),
        FixAction::RepairProfile => Ok(file.clone()),
        FixAction::MoveSecret => Err(LintError::FixIsNotEdit.into()),
    }
}

/// Applies safe fixes until none remains. With `includes_unsafe`, applies every fix that edits the file,
/// except `MoveSecret`. Returns the new file and the titles of the applied fixes.
pub fn apply_all_fixes(
    workspace: &Workspace,
    file: &ConfigFile,
    options: &LintOptions,
    includes_unsafe: bool,
) -> Result<(ConfigFile, Vec<Redacted>)> {
    apply_fix_rounds(file, MAX_FIXES_PER_ROUND, |current| {
        collect_fixes(workspace, current, options, includes_unsafe)
    })
}

/// Like `apply_all_fixes` with `includes_unsafe`, for the findings with the given `rule` and `severity`.
pub fn apply_rule_fixes(
    workspace: &Workspace,
    file: &ConfigFile,
    options: &LintOptions,
    rule: RuleId,
    severity: Severity,
) -> Result<(ConfigFile, Vec<Redacted>)> {
    apply_fix_rounds(file, MAX_LISTED_PER_RULE, |current| {
        let findings = check_file(workspace, current, options).into_iter();
        findings.filter(|it| it.rule == rule && it.severity == severity).filter_map(|it| it.fix).collect()
    })
}

/// `find_fixes` returns at most `round_size` fixes per call.
fn apply_fix_rounds(
    file: &ConfigFile,
    round_size: usize,
    find_fixes: impl Fn(&ConfigFile) -> Vec<Fix>,
) -> Result<(ConfigFile, Vec<Redacted>)> {
    let (mut fixed, mut titles) = (None, Vec::new());
    // Each fixable value occupies at least two bytes, which bounds the number of full rounds.
    for _ in 0..MAX_FIX_ROUNDS + file.get_text().len() / 2 / round_size {
        let current = fixed.as_ref().unwrap_or(file);
        match apply_fix_round(current, find_fixes(current).into_iter(), &mut titles)? {
            Some(next) => fixed = Some(next),
            None => break,
        }
    }
    Ok((fixed.unwrap_or_else(|| file.clone()), titles))
}

/// Applies all non-overlapping `fixes` in one batch. Returns `None` if there is nothing to apply.
fn apply_fix_round(
    file: &ConfigFile,
    fixes: impl Iterator<Item = Fix>,
    titles: &mut Vec<Redacted>,
) -> Result<Option<ConfigFile>> {
    let (mut reserved, mut batch, mut batch_titles) = (ReservedPointers::default(), Vec::new(), Vec::new());
    for fix in fixes {
        match fix.action {
            FixAction::Safe(edits) | FixAction::Unsafe(edits) => {
                let affected_pointers: Vec<_> = edits.iter().flat_map(Edit::get_affected_pointers).collect();
                if !affected_pointers.iter().any(|pointer| reserved.overlaps(pointer)) {
                    affected_pointers.iter().for_each(|pointer| reserved.reserve_pointer(pointer));
                    batch.extend(edits);
                    batch_titles.push(fix.title);
                }
            }
            FixAction::Rewrite(text) => {
                titles.push(fix.title);
                return Ok(Some(file.with_contents(Some(text.into()))));
            }
            FixAction::MoveSecret | FixAction::RepairProfile => {}
        }
    }
    titles.append(&mut batch_titles);
    (!batch.is_empty()).then(|| apply_edits(file, batch)).transpose()
}

fn apply_edits(file: &ConfigFile, edits: Vec<Edit>) -> Result<ConfigFile> {
    Ok(file.with_document(file.require_document()?.apply_edits(edits)?))
}
