//! Collects the items of a checklist, and merges those that several servers need.

use std::collections::{HashMap, HashSet};

use super::checklist::{
    Checklist, ChecklistState, SetupFix, SetupId, SetupInput, SetupInputKind, SetupStep, SetupStepKind,
};
use super::guidance::read_guidance;
use crate::change::ValueTarget;
use crate::config::{Server, ServerId};
use crate::inventory::SecretUse;
use crate::jsonc::Pointer;
use crate::lint::{Finding, FindingId};
use crate::{Error, ErrorView, FileId, Redacted, Workspace};

pub struct ChecklistBuilder<'a> {
    pub workspace: &'a Workspace,
    pub servers: HashMap<ServerId, Server<'a>>,
    pub checklist: Checklist,
    /// The fields that the inventory has accounted for, whose findings would repeat it.
    pub covered_fields: HashSet<(FileId, Pointer)>,
    pub launcher_fields: HashMap<FileId, Vec<Pointer>>,
    /// The index of each item in `checklist.inputs` or `checklist.steps`.
    item_indexes: HashMap<SetupId, usize>,
    item_servers: HashSet<(SetupId, ServerId)>,
    omissions: HashSet<String>,
}

impl<'a> ChecklistBuilder<'a> {
    pub fn new(workspace: &'a Workspace, servers: &[Server<'a>]) -> Self {
        Self {
            workspace,
            servers: servers.iter().map(|server| (server.get_id(), *server)).collect(),
            checklist: Checklist::default(),
            covered_fields: HashSet::new(),
            launcher_fields: HashMap::new(),
            item_indexes: HashMap::new(),
            item_servers: HashSet::new(),
            omissions: HashSet::new(),
        }
    }

    pub fn into_checklist(self) -> Checklist {
        let mut checklist = self.checklist;
        checklist.launcher_fields.extend(self.launcher_fields);
        checklist.steps.sort_by_key(|step| step.kind);
        checklist.state = match checklist.steps.first() {
            Some(step) if step.kind == SetupStepKind::Unreadable => ChecklistState::Unknown,
            None if checklist.inputs.is_empty() => ChecklistState::Complete,
            _ => ChecklistState::Incomplete,
        };
        checklist
    }

    pub fn find_server(&self, secret_use: &SecretUse) -> Option<Server<'a>> {
        self.servers.get(secret_use.server.as_ref()?).copied()
    }

    /// Adds `server` to the input for `target`. `pointer` is the field whose comment is the guidance.
    pub fn add_input(
        &mut self,
        (kind, name, storage): (SetupInputKind, Redacted, Redacted),
        target: ValueTarget,
        server: &Server,
        pointer: &Pointer,
    ) -> &mut SetupInput {
        let (id, inputs) = (SetupId::from_key(&format!("{target:?}")), &mut self.checklist.inputs);
        let index = *self.item_indexes.entry(id.clone()).or_insert(inputs.len());
        if index == inputs.len() {
            let (servers, guidance) = (Vec::new(), Redacted::default());
            inputs.push(SetupInput { id, kind, name, servers, guidance, storage, default: None, target });
        }
        let input = &mut inputs[index];
        if input.guidance.is_empty() {
            input.guidance = read_guidance(self.workspace, server, pointer);
        }
        if self.item_servers.insert((input.id.clone(), server.get_id())) {
            input.servers.push(server.get_id());
        }
        input
    }

    /// Adds `server` to the step that has `message`.
    pub fn add_step(
        &mut self,
        kind: SetupStepKind,
        message: Redacted,
        server: Option<&Server>,
    ) -> &mut SetupStep {
        self.add_keyed_step(message.to_string(), kind, message, server)
    }

    fn add_keyed_step(
        &mut self,
        key: String,
        kind: SetupStepKind,
        message: Redacted,
        server: Option<&Server>,
    ) -> &mut SetupStep {
        let (id, steps) = (SetupId::from_key(&format!("{kind:?} {key}")), &mut self.checklist.steps);
        let index = *self.item_indexes.entry(id.clone()).or_insert(steps.len());
        let server_id =
            server.map(Server::get_id).filter(|it| self.item_servers.insert((id.clone(), it.clone())));
        if index == steps.len() {
            steps.push(SetupStep {
                id,
                kind,
                message,
                servers: Vec::new(),
                install: None,
                action: None,
                fix: None,
            });
        }
        steps[index].servers.extend(server_id);
        &mut steps[index]
    }

    /// A fix edits one field, so a finding that has one gets its own step.
    pub fn add_finding_step(
        &mut self,
        kind: SetupStepKind,
        finding_id: FindingId,
        finding: Finding,
        server: Option<&Server>,
    ) -> &mut SetupStep {
        let field = if finding.fix.is_some() { finding.pointer.as_str() } else { "" };
        let step = self.add_keyed_step(format!("{field} {}", finding.message), kind, finding.message, server);
        step.action = finding.action;
        step.fix = finding.fix.map(|fix| SetupFix::Finding { finding_id, title: fix.title });
        step
    }

    pub fn add_error(&mut self, kind: SetupStepKind, error: &Error, server: Option<&Server>) {
        let view = ErrorView::with_tilde_paths(error, &self.workspace.user.directories);
        let sentences = [view.message, view.help].into_iter().filter(|it| !it.is_empty());
        self.add_step(kind, Redacted::join(sentences, " "), server).action = view.action;
    }

    pub fn add_omission(&mut self, message: Redacted) {
        if self.omissions.insert(message.to_string()) {
            self.checklist.omissions.push(message);
        }
    }
}
