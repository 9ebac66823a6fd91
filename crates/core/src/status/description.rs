//! The message and the next step for each `StatusReason`.

use super::log_redactor::LogRedactor;
use super::reason::StatusReason;
use crate::config::Server;
use crate::cursor::ServerField;
use crate::cursor_state::CursorSwitch;
use crate::diagnosis::{Diagnosis, FailureEvidence, Termination};
use crate::secrets::launcher;
use crate::{ErrorView, Redacted, Workspace};

const RESTART_HELP: &str = "Switch it off and on in Cursor's MCP settings, so that Cursor starts it again.";

#[derive(Default)]
pub struct StatusDescription {
    pub message: Redacted,
    pub next: Redacted,
    pub evidence: Redacted,
    pub diagnosis: Option<Diagnosis>,
}

impl StatusDescription {
    pub fn new(
        reason: &StatusReason,
        workspace: &Workspace,
        server: &Server,
        redactor: &LogRedactor,
    ) -> Self {
        use StatusReason::*;
        let directories = &workspace.user.directories;
        let (message, next) = match reason {
            OffInFile => {
                ("It is switched off in the file, so Cursor does not see it.", "Switch it on to use it.")
            }
            OffInCursor(CursorSwitch::OffEverywhere) => (
                "It is switched off in Cursor, for every project.",
                "Switch it on in Cursor's MCP settings to use it.",
            ),
            OffInCursor(_) => (
                "It is switched off in Cursor, for this project.",
                "Open the project in Cursor, and switch the server on in the MCP settings to use it.",
            ),
            OffInCli => (
                "It is switched off in Cursor's command line, for this project.",
                "Enable it in Cursor's command line to use it.",
            ),
            Unapproved { has_earlier_approval } => (
                match has_earlier_approval {
                    true => {
                        "Cursor has an approval only for a different version of this entry, and does not start it."
                    }
                    false => "Cursor does not start a project's server until you approve it.",
                },
                "Open the project in Cursor, and approve the server in the MCP settings.",
            ),
            CursorNotFound => ("No state or log of Cursor's desktop app was found.", "Start Cursor."),
            ProjectUnopened => {
                ("Cursor has no record of opening this project.", "Open the project in Cursor.")
            }
            NoLog => ("Cursor has no log for this server.", "Open Cursor, or reload its window."),
            NoResult => ("The end of Cursor's log shows no connection and no failure.", RESTART_HELP),
            Connecting => (
                "Cursor started to connect, and has logged no result since.",
                "Wait a moment. If no result follows, test the server.",
            ),
            Closed => ("The connection was closed, and Cursor has logged no attempt since.", RESTART_HELP),
            OutdatedResult => ("Cursor's last log entry is older than the last edit.", RESTART_HELP),
            Connected => ("Cursor connected to it.", ""),
            NeedsSignIn => ("Cursor is waiting for you to sign in.", "Sign in from Cursor's MCP settings."),
            Unreadable(error) => {
                let ErrorView { message, help, .. } = ErrorView::with_tilde_paths(error, directories);
                return Self { message, next: help, ..Self::default() };
            }
            AmbiguousLog { other_root } => {
                let message = Redacted::from_message(format!(
                    "Cursor writes one log for this server and the one of the same name in {}, so its entries \
                     may be about either.",
                    directories.format_tilde_path(other_root)
                ));
                return Self {
                    message,
                    next: "Rename the server in one of the projects.".into(),
                    ..Self::default()
                };
            }
            ToolsRejected { summary } => {
                let mut description = Self {
                    message: "Cursor connected, but rejected the tool list, so no tool is available.".into(),
                    next: "Test the server to find the invalid tool, then update the server or report it."
                        .into(),
                    evidence: redactor.redact_excerpt(summary),
                    diagnosis: None,
                };
                // Any other text is Cursor's own validation of the list.
                if summary.contains("MCP error") {
                    let failure = Self::from_failure(summary, summary, workspace, server, redactor);
                    if let Some(diagnosis) = &failure.diagnosis {
                        let message = Redacted::from("Cursor connected, but could not list the tools. ");
                        description = Self { message: message + &diagnosis.cause, ..failure };
                    }
                }
                return description;
            }
            Failed { summary, output } => {
                return Self::from_failure(summary, output, workspace, server, redactor);
            }
        };
        Self { message: message.into(), next: next.into(), ..Self::default() }
    }

    fn from_failure(
        summary: &str,
        output: &str,
        workspace: &Workspace,
        server: &Server,
        redactor: &LogRedactor,
    ) -> Self {
        let is_timeout = summary.contains("timed out");
        let launch = workspace.create_resolver(server.get_file_id()).resolve_launch(server.get_entry());
        let launch = launch.map(launcher::resolve_target).ok();
        let evidence = FailureEvidence {
            output: redactor.redact_text(output),
            reply: Redacted::default(),
            launch: launch.as_ref(),
            program: match &launch {
                Some(launch) => launch.get_program(),
                None => server.get_config().get_text(ServerField::Command),
            },
            termination: if is_timeout { Termination::TimedOut } else { Termination::Unknown },
        };
        let message = Redacted::from("Cursor could not connect.");
        let Some(mut diagnosis) = evidence.diagnose_failure() else {
            return Self {
                message: message + " The cause is not known.",
                next: "Read the log, and test the server to compare.".into(),
                evidence: redactor.redact_excerpt(evidence.find_final_error().as_deref().unwrap_or(summary)),
                diagnosis: None,
            };
        };
        diagnosis.remove_inapplicable_fix(server);
        Self {
            message: message + " " + &diagnosis.cause,
            next: diagnosis.remedy.clone(),
            evidence: diagnosis.evidence.clone(),
            diagnosis: Some(diagnosis),
        }
    }
}
