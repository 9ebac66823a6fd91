//! The set-up checklist, as text and as JSON.

use mcpdesk_core::config::ServerId;
use mcpdesk_core::ops::setup::{
    Checklist, ChecklistState, InstallHint, SetupFix, SetupInput, SetupInputKind, SetupStep, SetupStepKind,
};
use mcpdesk_core::text::format_count;
use mcpdesk_core::{Redacted, Scope, SuggestedAction};
use serde::Serialize;

use super::remediation::append_action;
use super::styled_text::{BOLD, DIM, PLAIN, StyledText, YELLOW};

const MAX_LISTED_SERVERS: usize = 5;

#[derive(Serialize)]
pub struct ChecklistJson<'a> {
    state: ChecklistState,
    values: Vec<InputJson<'a>>,
    steps: Vec<StepJson<'a>>,
    omissions: &'a [Redacted],
}

#[derive(Serialize)]
struct InputJson<'a> {
    kind: SetupInputKind,
    name: &'a Redacted,
    servers: Vec<ServerNameJson>,
    guidance: &'a Redacted,
}

#[derive(Serialize)]
struct StepJson<'a> {
    kind: SetupStepKind,
    message: Redacted,
    servers: Vec<ServerNameJson>,
    install: &'a Option<InstallHint>,
}

#[derive(Serialize)]
struct ServerNameJson {
    name: Redacted,
    scope: Scope,
}

impl<'a> ChecklistJson<'a> {
    pub fn new(checklist: &'a Checklist) -> Self {
        let to_json = |id: &ServerId| ServerNameJson {
            name: Redacted::from_name(&id.name),
            scope: id.file_id.get_scope(),
        };
        let values = checklist.inputs.iter().map(|input| InputJson {
            kind: input.kind,
            name: &input.name,
            servers: input.servers.iter().map(to_json).collect(),
            guidance: &input.guidance,
        });
        let steps = checklist.steps.iter().map(|step| StepJson {
            kind: step.kind,
            message: format_step_message(step),
            servers: step.servers.iter().map(to_json).collect(),
            install: &step.install,
        });
        Self {
            state: checklist.state,
            values: values.collect(),
            steps: steps.collect(),
            omissions: &checklist.omissions,
        }
    }
}

pub fn format_checklist(checklist: &Checklist) -> StyledText {
    let mut text = StyledText::new();
    for step in &checklist.steps {
        let label = match step.kind {
            SetupStepKind::Unreadable => "Cannot check",
            SetupStepKind::Program => "Install",
            SetupStepKind::Launcher | SetupStepKind::Problem => "Fix",
            SetupStepKind::Approval => "Approve in Cursor",
            SetupStepKind::SignIn => "Sign in",
        };
        text.push(YELLOW, label).push_line(DIM, format_servers(&step.servers));
        text.push_lines("  ", PLAIN, &format_step_message(step));
        for line in step.install.iter().flat_map(|it| it.command.iter().chain([&it.url])) {
            text.push_lines("    ", PLAIN, line);
        }
    }
    checklist.inputs.iter().for_each(|input| _ = text.append(&format_input(input)));
    checklist.omissions.iter().for_each(|omission| _ = text.push_note(omission.clone()));
    let item_count = format_count(checklist.inputs.len() + checklist.steps.len(), "step", "steps");
    let summary = match checklist.state {
        ChecklistState::Complete => "Nothing is missing.".into(),
        ChecklistState::Incomplete => Redacted::from_message(format_args!("Not ready: {item_count} left.")),
        ChecklistState::Unknown => "Not ready: the check is incomplete.".into(),
    };
    text.push_line(BOLD, summary);
    text
}

pub fn format_input(input: &SetupInput) -> StyledText {
    let mut text = StyledText::new();
    text.push_label(YELLOW, "Enter")
        .push(BOLD, input.name.clone())
        .push_line(DIM, format_servers(&input.servers));
    // The prefix distinguishes the repository's text from that of mcpdesk.
    text.push_lines("  > ", PLAIN, &input.guidance).push_lines("  ", DIM, &input.storage);
    text
}

fn format_step_message(step: &SetupStep) -> Redacted {
    let fix_action =
        matches!(step.fix, Some(SetupFix::Finding { .. })).then_some(&SuggestedAction::ApplyFixes);
    append_action(&step.message, step.action.as_ref().or(fix_action))
}

fn format_servers(servers: &[ServerId]) -> Redacted {
    if servers.is_empty() {
        return Redacted::default();
    }
    let names = servers.iter().take(MAX_LISTED_SERVERS).map(|id| Redacted::from_name(&id.name));
    let rest = servers.len().checked_sub(MAX_LISTED_SERVERS).filter(|count| *count > 0);
    let rest = rest.map(|count| Redacted::from_number(count) + " more");
    Redacted::from(" (") + Redacted::join(names.chain(rest), ", ") + ")"
}
