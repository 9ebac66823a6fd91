use std::collections::HashSet;

use super::other_clients::find_other_client;
use super::servers::ServerEditError;
use super::{Change, ChangePlan, SideEffectKind};
use crate::config::{ConfigFile, FileContent, Server};
use crate::diagnosis::EntryFix;
use crate::lint::{self, Fix, FixAction, LintError, LintOptions, RuleId, Severity};
use crate::secrets::shell_profile;
use crate::text::format_count;
use crate::{FileId, Redacted, Result, Workspace, filesystem};

pub fn apply_fix(workspace: &Workspace, file_id: FileId, fix: &Fix) -> Result<Change> {
    if fix.action == FixAction::RepairProfile {
        return repair_profile(workspace);
    }
    let file = workspace.get_file(file_id)?;
    if let Some(client) = find_other_client(&workspace.user.directories, file) {
        let short_path = workspace.format_short_path(&file.path).into();
        return Err(ServerEditError::OtherClientFile { short_path, client }.into());
    }
    let mut plan = ChangePlan::new(workspace, fix.title.as_str());
    plan.set_file(lint::apply_fix(workspace.get_file(file_id)?, fix)?);
    plan.build_change()
}

/// Plans every safe fix in Cursor's config files, and also the unsafe fixes if `includes_unsafe` is true.
pub fn apply_all_fixes(
    workspace: &Workspace,
    options: &LintOptions,
    includes_unsafe: bool,
) -> Result<Change> {
    let file_ids: Vec<_> = workspace.files.iter().map(|file| file.id).collect();
    apply_file_fixes(workspace, &file_ids, options, includes_unsafe)
}

/// Like `apply_all_fixes`, for the files `file_ids`. Among several projects, a file that cannot be written is
/// left out and sets `partial_error`.
pub fn apply_file_fixes(
    workspace: &Workspace,
    file_ids: &[FileId],
    options: &LintOptions,
    includes_unsafe: bool,
) -> Result<Change> {
    let (mut plan, mut titles) = plan_file_fixes(workspace, file_ids, |workspace, file| {
        lint::apply_all_fixes(workspace, file, options, includes_unsafe)
    })?;
    if includes_unsafe && has_profile_fix(&plan.current, file_ids, options) {
        plan_profile_repair(&mut plan)?;
        titles.push(REPAIR_TITLE.into());
    }
    build_fix_change(plan, &titles, includes_unsafe)
}

/// Plans the fix of every finding with the given `rule` and `severity`. The change requires confirmation.
pub fn apply_rule_fixes(
    workspace: &Workspace,
    options: &LintOptions,
    rule: RuleId,
    severity: Severity,
) -> Result<Change> {
    let file_ids: Vec<_> = workspace.files.iter().map(|file| file.id).collect();
    let (plan, titles) = plan_file_fixes(workspace, &file_ids, |workspace, file| {
        lint::apply_rule_fixes(workspace, file, options, rule, severity)
    })?;
    if titles.is_empty() {
        return Err(plan.change.partial_error.unwrap_or_else(|| LintError::FixNotFound.into()));
    }
    build_fix_change(plan, &titles, true)
}

/// Calls `fix_file` on each file in the context of its project. Also returns the titles of the applied fixes.
fn plan_file_fixes<'a>(
    workspace: &'a Workspace,
    file_ids: &[FileId],
    fix_file: impl Fn(&Workspace, &ConfigFile) -> Result<(ConfigFile, Vec<Redacted>)>,
) -> Result<(ChangePlan<'a>, Vec<String>)> {
    let (mut plan, mut titles) = (ChangePlan::new(workspace, ""), Vec::new());
    let mut real_paths = HashSet::new();
    for &file_id in file_ids {
        let file = workspace.get_file(file_id)?;
        if matches!(file.content, FileContent::Unreadable(_))
            || find_other_client(&workspace.user.directories, file).is_some()
        {
            continue;
        }
        let selected = file.project.as_ref().map(|project| plan.current.select_project(project));
        let (fixed, applied) = fix_file(selected.as_ref().unwrap_or(&plan.current), file)?;
        // The files of several projects may be links to one file.
        if applied.is_empty() || !real_paths.insert(filesystem::resolve_symlinks(&file.path)?) {
            continue;
        }
        match filesystem::require_writable_file(&file.path) {
            Err(error) if workspace.has_other_projects() => plan.change.partial_error = Some(error),
            _ => {
                plan.set_file(fixed);
                titles.extend(applied.iter().map(ToString::to_string));
            }
        }
    }
    Ok((plan, titles))
}

fn build_fix_change(mut plan: ChangePlan, titles: &[String], needs_confirmation: bool) -> Result<Change> {
    plan.set_title(match titles {
        [only] => only.to_string(),
        all => format!("Apply {}", format_count(all.len(), "fix", "fixes")),
    });
    plan.change.needs_confirmation = needs_confirmation && !titles.is_empty();
    plan.update_linked_files();
    plan.build_change()
}

/// Plans the fixes that diagnoses offer. The change requires confirmation.
pub fn apply_entry_fixes(workspace: &Workspace, fixes: &[(Server, EntryFix)]) -> Result<Change> {
    let title = match fixes {
        [(_, fix)] => fix.get_title().into(),
        _ => format!("Apply {}", format_count(fixes.len(), "fix", "fixes")),
    };
    let mut plan = ChangePlan::new(workspace, title);
    for (server, fix) in fixes {
        plan.edit_file(server.get_file_id(), fix.create_edits(server)?)?;
    }
    plan.change.needs_confirmation = true;
    plan.build_change()
}

const REPAIR_TITLE: &str = "Export the variables again";

pub fn repair_profile(workspace: &Workspace) -> Result<Change> {
    let mut plan = ChangePlan::new(workspace, REPAIR_TITLE);
    plan_profile_repair(&mut plan)?;
    plan.build_change()
}

fn has_profile_fix(workspace: &Workspace, file_ids: &[FileId], options: &LintOptions) -> bool {
    let files = workspace.files.iter().filter(|file| file_ids.contains(&file.id));
    let mut findings = files.flat_map(|file| lint::check_file(workspace, file, options));
    // A `RepairProfile` fix requires a login shell failure, so linting is skipped if `failures` is empty.
    workspace.user.login.get().is_some_and(|login| !login.failures.is_empty())
        && findings.any(|finding| finding.fix.is_some_and(|fix| fix.action == FixAction::RepairProfile))
}

fn plan_profile_repair(plan: &mut ChangePlan) -> Result<()> {
    let destination = shell_profile::describe_export(&plan.before.user.directories)?;
    plan.add_note(format!("Your stored variables will be passed on by {destination}."));
    plan.change
        .add_side_effect(SideEffectKind::Restart, "Quit Cursor fully and start it again to pass them on.");
    (plan.change.repairs_profile, plan.change.needs_confirmation) = (true, true);
    plan.current.user.login = Default::default();
    Ok(())
}
