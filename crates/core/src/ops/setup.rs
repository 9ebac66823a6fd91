//! The set-up checklist: what this machine still needs for the active servers. It detects nothing itself, and
//! joins the lint findings, the secret inventory and Cursor's status.

mod builder;
mod checklist;
mod dismissal;
mod env_template;
mod guidance;
mod install_hints;
mod sources;

use std::collections::{BTreeMap, HashMap};

pub use checklist::{
    Checklist, ChecklistState, InstallHint, SetupFix, SetupId, SetupInput, SetupInputKind, SetupStep,
    SetupStepKind,
};
pub use dismissal::{dismiss_checklist, has_undismissed_items};
pub use sources::build_checklist;

pub use crate::change::SetupError;
use crate::change::{self, BindingSource, Change, SetupValue, SideEffect, SideEffectKind, ValueTarget};
use crate::secrets::ExposeSecret;
use crate::{Redacted, Result, Workspace};

/// Plans `answers`, and the launcher repairs of `checklist`, as one undoable change.
pub fn save_answers(
    workspace: &Workspace,
    checklist: &Checklist,
    answers: Vec<(SetupId, BindingSource)>,
) -> Result<Change> {
    let mut sources: HashMap<_, _> = answers.into_iter().collect();
    let omitted_names = resolve_partial_env_files(checklist, &mut sources);
    let values = checklist.inputs.iter().filter_map(|input| create_value(input, sources.remove(&input.id)?));
    let values = values.collect();
    if !sources.is_empty() {
        return Err(SetupError::StaleInput.into());
    }
    let mut change = change::save_setup(workspace, values, checklist.launcher_fields.clone())?;
    if !omitted_names.is_empty() {
        let message = Redacted::from("The env file will not have ")
            + Redacted::join(omitted_names, ", ")
            + ". To add a variable later, edit that file.";
        change.side_effects.push(SideEffect { kind: SideEffectKind::MissingValue, message, action: None });
        change.needs_confirmation = true;
    }
    Ok(change)
}

/// Fails if `save_answers` would reject `source` for `input`. Saves nothing.
pub fn validate_answer(workspace: &Workspace, input: &SetupInput, source: BindingSource) -> Result<()> {
    change::save_setup(workspace, Vec::from_iter(create_value(input, source)), Vec::new()).map(drop)
}

fn create_value(input: &SetupInput, source: BindingSource) -> Option<SetupValue> {
    let file_id = input.servers.first()?.file_id;
    Some(SetupValue { source, name: input.name.to_string(), file_id, target: input.target.clone() })
}

/// An env file leaves the checklist once it exists. So this removes from `sources` each incomplete file that has
/// only its template's defaults, and returns the variables that the other files lack.
fn resolve_partial_env_files(
    checklist: &Checklist,
    sources: &mut HashMap<SetupId, BindingSource>,
) -> Vec<Redacted> {
    let mut inputs_by_path = BTreeMap::<_, Vec<_>>::new();
    for input in &checklist.inputs {
        if let ValueTarget::EnvFile { path, .. } = &input.target {
            inputs_by_path.entry(path).or_default().push(input);
        }
    }
    let mut omitted_names = Vec::new();
    for inputs in inputs_by_path.into_values() {
        let is_entered = |input: &&SetupInput| match sources.get(&input.id) {
            Some(BindingSource::Value(value)) => input.default.as_deref() != Some(value.expose_secret()),
            source => source.is_some(),
        };
        let unanswered: Vec<_> = inputs.iter().filter(|input| !sources.contains_key(&input.id)).collect();
        if inputs.iter().any(is_entered) {
            omitted_names.extend(unanswered.into_iter().map(|input| input.name.clone()));
        } else if !unanswered.is_empty() {
            inputs.iter().for_each(|input| _ = sources.remove(&input.id));
        }
    }
    omitted_names
}
