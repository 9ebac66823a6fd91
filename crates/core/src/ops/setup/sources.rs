//! Fills the checklist from each of its sources. Reads the keychain without prompting, and only if an active server needs it.

use std::collections::HashSet;

use super::builder::ChecklistBuilder;
use super::checklist::{Checklist, SetupFix, SetupInput, SetupInputKind, SetupStepKind};
use super::env_template::read_template;
use super::install_hints::find_install_hint;
use crate::change::{self, ValueTarget};
use crate::config::{ConfigFile, Server, ServerId, ServerState};
use crate::cursor::ServerField;
use crate::cursor_state::{CursorApproval, CursorSettings};
use crate::filesystem::git::GitStatus;
use crate::inventory::{self, SecretLocation, SecretRow, SecretState, SecretUse};
use crate::jsonc::{Node, Pointer};
use crate::lint::{self, Finding, FindingId, RuleId, Severity};
use crate::secrets::keychain::UnlockPolicy;
use crate::secrets::{Destination, SecretId, find_references, launcher, store, validate_variable_name};
use crate::status::{StatusKind, StatusReader};
use crate::{Redacted, Scope, SuggestedAction, Workspace};

/// The rules whose warnings mean that a server lacks something on this machine.
const SETUP_RULES: [RuleId; 12] = [
    RuleId::CommandNotFound,
    RuleId::InterpreterNotFound,
    RuleId::OutdatedNpx,
    RuleId::ScriptNotFound,
    RuleId::PathNotFound,
    RuleId::Placeholder,
    RuleId::UnsetVariable,
    RuleId::VariableNotExported,
    RuleId::EnvFileMissing,
    RuleId::Launcher,
    RuleId::SecretReference,
    RuleId::OpReference,
];

const VARIABLE_STORAGE: &str = "Kept in the keychain, and exported to every program of your login shell.";

/// Covers the active servers or, if `scope` is set, the enabled servers of that config file.
pub fn build_checklist(workspace: &Workspace, scope: Option<Scope>) -> Checklist {
    let mut servers = workspace.list_servers();
    servers.retain(|it| {
        scope.map_or(it.state == ServerState::Active, |scope| it.get_scope() == scope && it.is_enabled())
    });
    let mut builder = ChecklistBuilder::new(workspace, &servers);
    builder.add_stored_secrets();
    builder.add_global_references();
    builder.add_missing_variables();
    for file in workspace.files.iter().filter(|file| scope.is_none_or(|it| it == file.get_scope())) {
        builder.add_findings(file);
    }
    builder.add_keychain_error();
    builder.add_cursor_steps(&servers);
    builder.into_checklist()
}

impl ChecklistBuilder<'_> {
    fn add_stored_secrets(&mut self) {
        let (workspace, user) = (self.workspace, &self.workspace.user);
        let mut uses = workspace.files.iter().flat_map(|file| inventory::find_stored_uses(workspace, file));
        if let Err(error) = user.secret_index.require_readable() {
            self.covered_fields.extend(uses.map(|(.., it)| (it.file_id, it.pointer)));
            return self.add_error(SetupStepKind::Unreadable, &error, None);
        }
        if !uses.any(|(.., it)| self.find_server(&it).is_some()) {
            return;
        }
        let stored = store::read_each_value(&user.keychain, &user.secret_index, UnlockPolicy::SHORT_TIMEOUT);
        for row in inventory::list_stored_rows(workspace, &stored, false).iter().filter(|it| !it.delivered) {
            row.uses.iter().for_each(|secret_use| self.add_undelivered_use(row, secret_use));
        }
    }

    /// A published global file reveals its references, and the launcher refuses them only in a tracked file.
    fn add_global_references(&mut self) {
        let workspace = self.workspace;
        let files = [Scope::Global, Scope::Project].map(|scope| workspace.find_scope_file(scope));
        let [Some(global_file), Some(project_file)] = files else { return };
        let ids = find_references(global_file.get_text()).map(|(_, id)| id);
        let global_ids: HashSet<_> = ids.filter(|id| id.get_reference_name().is_none()).collect();
        if global_ids.is_empty() || project_file.get_git_status() != GitStatus::WouldBeTracked {
            return;
        }
        for (id, destination, secret_use) in inventory::find_stored_uses(workspace, project_file) {
            if destination == Destination::Keychain
                && !secret_use.is_by_name
                && global_ids.contains(&id)
                && let Some(server) = self.find_server(&secret_use)
            {
                let message = secret_use.field
                    + " has the same reference as your global file, so this project gets that secret. Remove it before you approve the server.";
                self.add_step(SetupStepKind::Problem, message, Some(&server));
            }
        }
    }

    fn add_undelivered_use(&mut self, row: &SecretRow, secret_use: &SecretUse) {
        let (Some(server), Some(id)) = (self.find_server(secret_use), &row.stored) else { return };
        // The lint findings describe a missing launcher.
        if row.action == Some(SuggestedAction::ShowFindings) {
            return;
        }
        let message = row.name.clone() + ": " + &row.status;
        match row.state {
            SecretState::Unverified => return self.add_omission(message),
            SecretState::NoValue => {
                let storage = match row.location {
                    SecretLocation::EnvFile => "Kept in its env file.",
                    SecretLocation::Env => VARIABLE_STORAGE,
                    _ => "Kept in the keychain.",
                };
                let input = (SetupInputKind::Secret, row.name.clone(), storage.into());
                self.add_input(input, ValueTarget::Secret(id.clone()), &server, &secret_use.pointer);
            }
            SecretState::InUse => {
                self.add_step(SetupStepKind::Unreadable, row.status.clone(), Some(&server));
            }
            SecretState::Unconfirmed => {
                let fix = SetupFix::ConfirmVariable { file_id: secret_use.file_id, name: row.name.clone() };
                let step = self.add_step(SetupStepKind::Problem, message, Some(&server));
                (step.action, step.fix) = (row.action.clone(), Some(fix));
            }
            _ => self.add_step(SetupStepKind::Problem, message, Some(&server)).action = row.action.clone(),
        }
        self.covered_fields.insert((secret_use.file_id, secret_use.pointer.clone()));
    }

    /// A finding names only the first unset variable of a field, and the inventory only `${env:NAME}`.
    fn add_missing_variables(&mut self) {
        for variable in inventory::find_missing_variables(self.workspace) {
            for secret_use in variable.uses.iter().filter(|_| validate_variable_name(&variable.name).is_ok())
            {
                if let Some(server) = self.find_server(secret_use) {
                    self.add_variable(&variable.name, &server, &secret_use.pointer);
                }
            }
        }
    }

    fn add_variable(&mut self, name: &str, server: &Server, pointer: &Pointer) {
        let input = (SetupInputKind::Variable, Redacted::from_name(name), VARIABLE_STORAGE.into());
        self.add_input(input, ValueTarget::Variable(name.into()), server, pointer);
    }

    fn add_findings(&mut self, file: &ConfigFile) {
        if let Err(error) = file.require_document() {
            return self.add_error(SetupStepKind::Unreadable, &error, None);
        }
        let findings = lint::collect_setup_findings(self.workspace, file);
        for (id, finding) in lint::assign_finding_ids(file.id, findings) {
            let is_blocking = match finding.severity {
                Severity::Error => finding.rule != RuleId::PlaintextSecret,
                Severity::Warning => SETUP_RULES.contains(&finding.rule) || finding.rule == RuleId::RootKey,
                Severity::Hint => false,
            };
            match ServerId::from_pointer(file.id, &finding.pointer).map(|it| self.servers.get(&it).copied()) {
                None if is_blocking => _ = self.add_finding_step(SetupStepKind::Problem, id, finding, None),
                Some(Some(server)) if is_blocking => self.add_server_finding(id, finding, &server),
                _ => {}
            }
        }
    }

    fn add_server_finding(&mut self, id: FindingId, finding: Finding, server: &Server) {
        let is_covered = self.covered_fields.contains(&(server.get_file_id(), finding.pointer.clone()));
        let text = server.document.get(&finding.pointer).and_then(Node::as_str).unwrap_or_default();
        match (finding.rule, &finding.action, &finding.fix) {
            (_, Some(SuggestedAction::FillInVariable { name }), _) => {
                self.add_variable(name, server, &finding.pointer);
            }
            (RuleId::SecretReference | RuleId::UnsetVariable | RuleId::EnvFileMissing, ..) if is_covered => {}
            (RuleId::EnvFileMissing, Some(SuggestedAction::SetUp), _) => self.add_env_file(server, text),
            // The repair writes this machine's path, which must not reach a shared file.
            (RuleId::Launcher, ..)
                if finding.pointer == server.get_pointer().join(ServerField::Command.as_str())
                    && !launcher::is_portable_entry(server.get_entry())
                    && !server.file.get_git_status().is_shared() =>
            {
                self.launcher_fields.entry(server.get_file_id()).or_default().push(finding.pointer);
                let message =
                    "`command` is the path of another mcpdesk installation. Saving sets it to this one.";
                self.add_step(SetupStepKind::Launcher, message.into(), Some(server));
            }
            (RuleId::Launcher, ..) if finding.severity == Severity::Warning => {
                self.add_step(SetupStepKind::Program, finding.message, Some(server));
            }
            (RuleId::CommandNotFound | RuleId::InterpreterNotFound, _, fix) => {
                let install = find_install_hint(text).filter(|_| fix.is_none());
                self.add_finding_step(SetupStepKind::Program, id, finding, Some(server)).install = install;
            }
            _ => _ = self.add_finding_step(SetupStepKind::Problem, id, finding, Some(server)),
        }
    }

    fn add_env_file(&mut self, server: &Server, raw_path: &str) {
        let workspace = self.workspace;
        let path = workspace.create_resolver(server.get_file_id()).resolve_env_file_path(raw_path);
        let template =
            change::validate_env_file_path(workspace, server.file, &path).and_then(|()| read_template(&path));
        let variables = match template {
            Ok(variables) => variables,
            Err(error) => return self.add_error(SetupStepKind::Problem, &error, Some(server)),
        };
        let short_path = Redacted::from_message(workspace.format_short_path(&path));
        let storage = Redacted::from("Kept as plain text in ") + &short_path + ", which only you can read.";
        let pointer = server.get_pointer().join(ServerField::EnvFile.as_str());
        if variables.is_empty() {
            let target = ValueTarget::EnvFile { path: path.clone(), key: None };
            self.add_input((SetupInputKind::EnvFile, short_path, storage.clone()), target, server, &pointer);
        }
        for variable in variables {
            let input =
                (SetupInputKind::EnvFileVariable, Redacted::from_name(&variable.key), storage.clone());
            let target = ValueTarget::EnvFile { path: path.clone(), key: Some(variable.key) };
            let input = self.add_input(input, target, server, &pointer);
            input.default = variable.default;
            if !variable.guidance.is_empty() {
                input.guidance = variable.guidance;
            }
        }
    }

    /// Reports a keychain that cannot take the values, before the user enters them.
    fn add_keychain_error(&mut self) {
        let needs_keychain = |input: &SetupInput| !matches!(input.target, ValueTarget::EnvFile { .. });
        let keychain = &self.workspace.user.keychain;
        if self.checklist.inputs.iter().any(needs_keychain)
            && let Err(error) = keychain.get_secrets(&[SecretId::from_seed("")], UnlockPolicy::SHORT_TIMEOUT)
        {
            self.add_step(SetupStepKind::Unreadable, Redacted::from_message(error.format_with_help()), None);
        }
    }

    fn add_cursor_steps(&mut self, servers: &[Server]) {
        let settings = CursorSettings::load(self.workspace);
        let statuses = StatusReader::new(self.workspace, &settings).read_statuses(servers);
        for (server, status) in servers.iter().zip(statuses) {
            if let Some(error) = settings.find_error(server) {
                self.add_error(SetupStepKind::Unreadable, error, None);
                continue;
            }
            let may_need_user = status.approval == CursorApproval::Unknown || server.is_remote();
            let message = status.message + " " + &status.next;
            match status.status {
                StatusKind::NeedsApproval => {
                    _ = self.add_step(SetupStepKind::Approval, message, Some(server))
                }
                StatusKind::NeedsSignIn => _ = self.add_step(SetupStepKind::SignIn, message, Some(server)),
                StatusKind::Unknown if may_need_user => {
                    self.add_omission(
                        Redacted::from("Approvals and sign-ins in Cursor are unknown. ") + &message,
                    );
                }
                StatusKind::Failed | StatusKind::ToolsRejected | StatusKind::DisabledInCursor => {
                    self.add_omission(Redacted::from_name(server.get_name()) + ": " + &message);
                }
                _ => {}
            }
        }
    }
}
