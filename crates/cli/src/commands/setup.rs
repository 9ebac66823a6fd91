use std::io::{self, IsTerminal};

use mcpdesk_core::ops::secret_sources::{self, BindingCandidate, BindingSource};
use mcpdesk_core::ops::setup::{self, Checklist, ChecklistState, SetupError, SetupInput};
use mcpdesk_core::secrets::ExposeSecret;
use mcpdesk_core::{Redacted, Result};

use super::test::{self, TestArgs};
use crate::context::{CommandContext, CommandStatus};
use crate::output::json::JsonOutput;
use crate::output::setup::{ChecklistJson, format_checklist, format_input};
use crate::output::{self, InputKind, OutputStream, StyledText};

#[derive(clap::Args)]
pub struct SetupArgs {
    /// Only report, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run_setup(context: &CommandContext, args: &SetupArgs) -> Result<CommandStatus> {
    context.scope.map(|scope| context.workspace.resolve_scope(scope)).transpose()?;
    let checklist = setup::build_checklist(&context.workspace, context.scope);
    if args.json {
        output::print_json(&JsonOutput::Setup(ChecklistJson::new(&checklist)));
        return Ok(get_command_status(&checklist));
    }
    if context.dry_run || !io::stdin().is_terminal() {
        OutputStream::Stdout.print(&format_checklist(&checklist));
        OutputStream::Stdout.print_line(match checklist.inputs.is_empty() {
            true => "No server was tested. `mcpdesk test` tests them.",
            false => "Run `mcpdesk setup` in a terminal to enter the values and test the servers.",
        });
        return Ok(get_command_status(&checklist));
    }
    let (context, checklist) = match save_entered_values(context, &checklist)? {
        true => {
            let context = context.with_workspace(context.workspace.reload());
            let checklist = setup::build_checklist(&context.workspace, context.scope);
            (context, checklist)
        }
        false => (context.with_workspace(context.workspace.clone()), checklist),
    };
    OutputStream::Stdout.print(&format_checklist(&checklist));
    match test::run_test(&context, &TestArgs::default())? {
        CommandStatus::Success => Ok(get_command_status(&checklist)),
        failed => Ok(failed),
    }
}

fn get_command_status(checklist: &Checklist) -> CommandStatus {
    match checklist.state {
        ChecklistState::Complete => CommandStatus::Success,
        ChecklistState::Incomplete | ChecklistState::Unknown => CommandStatus::CheckFailed,
    }
}

/// Prompts for each input, and commits the answers. Returns whether anything was saved.
fn save_entered_values(context: &CommandContext, checklist: &Checklist) -> Result<bool> {
    if checklist.state == ChecklistState::Unknown && !checklist.inputs.is_empty() {
        // The user learns of a locked or missing keychain before typing a value.
        OutputStream::Stderr.print_note(checklist.steps[0].message.clone());
    }
    let candidates = secret_sources::list_binding_candidates(&context.workspace);
    let mut answers = Vec::new();
    for input in &checklist.inputs {
        OutputStream::Stderr.print(&format_input(input));
        answers.extend(
            prompt_until_valid(context, input, &candidates)?.map(|source| (input.id.clone(), source)),
        );
    }
    match setup::save_answers(&context.workspace, checklist, answers) {
        Err(error) if matches!(error.downcast_ref(), Some(SetupError::NoValues)) => Ok(false),
        change => context.apply_change(change?).map(|_| true),
    }
}

/// Repeats the prompt after an invalid answer, which would otherwise discard all the other answers.
fn prompt_until_valid(
    context: &CommandContext,
    input: &SetupInput,
    candidates: &[BindingCandidate],
) -> Result<Option<BindingSource>> {
    loop {
        let Some(source) = prompt_for_input(input, candidates)? else { return Ok(None) };
        // An empty answer selects the default, and must always end the loop.
        let is_default = matches!(&source, BindingSource::Value(value) if input.default.as_deref() == Some(value.expose_secret()));
        match setup::validate_answer(&context.workspace, input, source.clone()) {
            Err(error) if !is_default => output::print_error(&error),
            _ => return Ok(Some(source)),
        }
    }
}

/// Returns `None` if the user skips `input`.
fn prompt_for_input(input: &SetupInput, candidates: &[BindingCandidate]) -> Result<Option<BindingSource>> {
    let read_answer =
        |question, kind| output::prompt_user(question, kind, false).map(Option::unwrap_or_default);
    let to_source = |value: &str| Some(BindingSource::Value(value.into()));
    if input.kind == setup::SetupInputKind::EnvFile {
        let mut lines = Vec::new();
        loop {
            match read_answer("  NAME=value (hidden; Enter ends):".into(), InputKind::Secret)? {
                line if line.is_empty() => {
                    return Ok(to_source(&lines.join("\n")).filter(|_| !lines.is_empty()));
                }
                line => lines.push(line),
            }
        }
    }
    let question = match (&input.default, candidates.is_empty()) {
        (Some(default), _) => Redacted::from("  Value (hidden; Enter keeps ") + default + "):",
        (None, true) => "  Value (hidden; Enter skips):".into(),
        (None, false) => "  Value (hidden; Enter skips, ? lists stored secrets):".into(),
    };
    match read_answer(question, InputKind::Secret)?.as_str() {
        "" => Ok(input.default.as_deref().and_then(to_source)),
        "?" if !candidates.is_empty() => prompt_for_candidate(candidates),
        value => Ok(to_source(value)),
    }
}

fn prompt_for_candidate(candidates: &[BindingCandidate]) -> Result<Option<BindingSource>> {
    let mut text = StyledText::new();
    for (index, candidate) in candidates.iter().enumerate() {
        text.push_label(
            output::PLAIN,
            Redacted::from("  ") + Redacted::from_number(index + 1) + ". " + &candidate.name,
        );
        text.push_line(output::DIM, Redacted::join(candidate.projects.clone(), ", "));
    }
    OutputStream::Stderr.print(&text);
    loop {
        let answer = output::prompt_user("  Number (Enter skips):".into(), InputKind::Visible, false)?;
        let Some(answer) = answer.filter(|it| !it.is_empty()) else { return Ok(None) };
        match answer.parse::<usize>().ok().and_then(|number| candidates.get(number.checked_sub(1)?)) {
            Some(candidate) => return Ok(Some(BindingSource::Stored(candidate.id.clone()))),
            None => OutputStream::Stderr.print_line("  The list has no such number."),
        }
    }
}
