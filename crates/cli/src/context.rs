//! State shared by all commands: the workspace, and the printing, confirmation and commit of changes.

use std::path::Path;

use mcpdesk_core::config::{PlaintextSecret, Server};
use mcpdesk_core::ops::lint::{self, LintOptions, Severity};
use mcpdesk_core::ops::projects::{self, ProjectSource, ProjectState};
use mcpdesk_core::ops::{Change, ConfirmationPolicy, PendingChange};
use mcpdesk_core::presentation::format_past_tense;
use mcpdesk_core::{Directories, Environment, Redacted, Result, Scope, UserContext, Workspace};

use crate::options::{AllProjectsOption, GlobalOptions};
use crate::output::{self, DIM, InputKind, OutputStream, StyledText, format_change, format_finding_message};

pub const DRY_RUN_MESSAGE: &str = "Nothing was written (--dry-run).";

pub struct CommandContext {
    pub workspace: Workspace,
    pub scope: Option<Scope>,
    pub dry_run: bool,
    /// Whether stdin supplied the input data, in which case prompts read from the terminal device.
    pub is_stdin_consumed: bool,
    pub assume_yes: bool,
}

/// The result of a command that completed: exit status 0 or 1. An `Error` exits with status 2.
pub enum CommandStatus {
    Success,
    CheckFailed,
}

impl CommandContext {
    pub fn open(options: &GlobalOptions) -> Result<Self> {
        let directories = Directories::from_environment()?;
        let project = options.resolve_project(&directories)?;
        let mut user = UserContext::load(directories, Environment::from_process().into());
        user.follows_login = false;
        let workspace = Workspace::load(user, project);
        Ok(Self {
            workspace,
            scope: options.scope.map(Into::into),
            dry_run: options.dry_run,
            is_stdin_consumed: false,
            assume_yes: options.yes,
        })
    }

    /// Returns a context with the same options and the given `workspace`.
    pub fn with_workspace(&self, workspace: Workspace) -> Self {
        Self { workspace, ..*self }
    }

    /// With `--all`, returns a context whose workspace also has the file of every known project, and prints a
    /// note for each location that is left out. Otherwise returns a copy.
    pub fn select_projects(&self, option: &AllProjectsOption) -> Self {
        self.search_projects(option).0
    }

    /// Like `select_projects`, and also returns the errors that may hide projects.
    pub fn search_projects(&self, option: &AllProjectsOption) -> (Self, Vec<mcpdesk_core::Error>) {
        if !option.all {
            return (self.with_workspace(self.workspace.clone()), Vec::new());
        }
        let (workspace, known) = projects::load_all_projects(&self.workspace, !self.dry_run);
        // Cursor keeps the record of every directory that it ever opened.
        let missing = known.projects.iter().filter(|it| it.state == ProjectState::Missing);
        for known_project in missing.filter(|it| it.source != ProjectSource::Cursor) {
            let path = self.format_short_path(&known_project.project.root);
            OutputStream::Stderr.print_note(path + " is left out: the directory does not exist.");
        }
        output::print_search_errors(&known.errors);
        (self.with_workspace(workspace), known.errors)
    }

    /// Returns the effective entry named `name`, or the entry in `--scope` if that is set.
    pub fn find_server(&self, name: &str) -> Result<Server<'_>> {
        self.workspace.resolve_server_name(name, self.scope, true)
    }

    pub fn format_short_path(&self, path: &Path) -> Redacted {
        Redacted::from_message(self.workspace.format_short_path(path))
    }

    pub fn apply_change(&self, change: Change) -> Result<CommandStatus> {
        self.apply_pending_change(&PendingChange::new(&self.workspace, change))
    }

    /// Calls `commit_change`, and fails if the planner skipped a part of the request.
    pub fn apply_pending_change(&self, pending: &PendingChange) -> Result<CommandStatus> {
        self.commit_change(pending, OutputStream::Stdout)?;
        pending.change.partial_error.clone().map_or(Ok(CommandStatus::Success), Err)
    }

    /// Prints the diff and side effects, prompts for confirmation if required, commits, and prints the result.
    pub fn commit_change(&self, pending: &PendingChange, stream: OutputStream) -> Result<()> {
        let change = &pending.change;
        stream.print(&format_change(pending));
        output::require_stdout_written()?;
        if !self.dry_run {
            if pending.requires_confirmation(ConfirmationPolicy::Command) {
                self.require_confirmation(change.title.clone() + "?")?;
            }
            pending.commit()?;
        }
        if change.is_empty() {
            if change.side_effects.is_empty() {
                stream.print_line("Nothing to change.");
            }
        } else if self.dry_run {
            stream.print_line(DRY_RUN_MESSAGE);
        } else {
            stream.print(StyledText::new().push_line(DIM, change.title.clone().reformat(format_past_tense)));
        }
        Ok(())
    }

    /// Calls `apply_change`, then prints the changed entry's lint errors and a note if it contains a
    /// plaintext secret.
    pub fn apply_entry_change(&self, change: Change) -> Result<CommandStatus> {
        let pending = PendingChange::new(&self.workspace, change);
        let status = self.apply_pending_change(&pending)?;
        let Some(id) = &pending.change.selected_server else { return Ok(status) };
        let updated = pending.get_resulting_workspace();
        let Some(server) = updated.find_server(id.file_id, &id.name, id.on) else { return Ok(status) };
        let name = Redacted::from_name(server.get_name());
        let options = LintOptions { portable: true, without_git: true, ..Default::default() };
        for finding in lint::check_server(&updated, &server, &options) {
            if finding.severity == Severity::Error {
                OutputStream::Stdout.print_note(
                    name.clone() + " has a configuration error. " + format_finding_message(&finding),
                );
            }
        }
        if !PlaintextSecret::find_in_server(&updated, &server).is_empty() {
            OutputStream::Stdout.print_note(
                name + " contains a secret in plaintext. Run `mcpdesk secrets move` to extract it.",
            );
        }
        Ok(status)
    }

    /// Fails with `ErrorCode::Refused` if the user declines or there is no terminal.
    pub fn require_confirmation(&self, question: impl Into<Redacted>) -> Result<()> {
        if self.assume_yes {
            return Ok(());
        }
        output::require_confirmation(question.into(), self.is_stdin_consumed)
    }

    /// Prompts with `question` and returns the user's input. Returns an empty string if `--yes` or
    /// `--dry-run` is set, or if no terminal is available.
    pub fn prompt_user(&self, question: &Redacted, kind: InputKind) -> Result<String> {
        if self.assume_yes || self.dry_run {
            return Ok(String::new());
        }
        Ok(output::prompt_user(question.clone(), kind, self.is_stdin_consumed)?.unwrap_or_default())
    }

    pub fn are_files_parsed(&self) -> bool {
        self.workspace.files.iter().all(|file| file.as_document().is_some())
    }

    /// Reports each config file that could not be read or parsed: returns the last error and prints the
    /// others.
    pub fn report_file_errors(&self) -> Result<CommandStatus> {
        let mut errors: Vec<_> =
            self.workspace.files.iter().filter_map(|file| file.require_document().err()).collect();
        let last_error = errors.pop();
        errors.iter().for_each(output::print_error);
        last_error.map_or(Ok(CommandStatus::Success), Err)
    }
}
