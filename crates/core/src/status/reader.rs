//! Evaluates the servers of one workspace against one snapshot of Cursor's state.

use std::sync::OnceLock;

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use rayon::prelude::*;

use super::description::StatusDescription;
use super::entry_age::EntryAges;
use super::log_redactor::LogRedactor;
use super::reason::StatusReason;
use super::{LogTime, ServerLogView, ServerStatus, StatusKind};
use crate::config::Server;
use crate::cursor_state::{
    AttemptOutcome, ConnectionAttempt, CursorApproval, CursorLogs, CursorSettings, CursorSwitch, LogEntry,
    LogOwner, ServerLog,
};
use crate::readers::ReaderAssessor;
use crate::{Redacted, Result, Workspace};

const MAX_DISPLAYED_ENTRY_COUNT: usize = 200;

pub struct StatusReader<'a> {
    workspace: &'a Workspace,
    settings: &'a CursorSettings,
    resolve_log_owner: Box<dyn Fn(&Server) -> LogOwner + Sync + 'a>,
    logs: CursorLogs,
    entry_ages: EntryAges<'a>,
    redactor: LogRedactor<'a>,
    time_zone: OnceLock<TimeZone>,
}

impl<'a> StatusReader<'a> {
    /// `settings` must have been loaded for `workspace`.
    pub fn new(workspace: &'a Workspace, settings: &'a CursorSettings) -> Self {
        let identifiers = workspace.iter_servers().map(|server| settings.get_identifier(&server)).collect();
        Self {
            workspace,
            settings,
            resolve_log_owner: Box::new(settings.create_owner_resolver()),
            logs: CursorLogs::load(&workspace.user.directories, &identifiers),
            entry_ages: EntryAges::new(workspace),
            redactor: LogRedactor::new(workspace),
            time_zone: OnceLock::new(),
        }
    }

    /// Cheaper than `read_statuses`, because it diagnoses nothing and reads no secret.
    pub fn read_kinds(&self, servers: &[Server]) -> Vec<StatusKind> {
        servers.par_iter().map(|server| self.evaluate_server(server).0.get_kind()).collect()
    }

    pub fn read_statuses(&self, servers: &[Server]) -> Vec<ServerStatus> {
        let reasons: Vec<_> = servers.par_iter().map(|server| self.evaluate_server(server)).collect();
        if reasons.iter().any(|(reason, _)| reason.has_log_text()) {
            self.redactor.preload_secrets();
        }
        let assessor = ReaderAssessor::new(self.workspace);
        let create_status = |(server, (reason, time)): (&Server, (StatusReason, Option<ZonedDateTime>))| {
            let StatusDescription { message, next, evidence, diagnosis } =
                StatusDescription::new(&reason, self.workspace, server, &self.redactor);
            let mut readers = assessor.assess_server(server);
            match self.settings.get_cli_switch(server) {
                CursorSwitch::On => {}
                CursorSwitch::Unknown => readers.mark_cli_switch_unknown(),
                CursorSwitch::OffInProject | CursorSwitch::OffEverywhere => readers.mark_disabled_in_cli(),
            }
            ServerStatus {
                status: reason.get_kind(),
                message,
                next,
                evidence,
                diagnosis,
                switch: self.settings.get_switch(server),
                approval: self.settings.get_approval(server),
                readers,
                time: time.map(|time| LogTime {
                    local: Redacted::from_spans(&time.strftime("%F %T").to_string(), []),
                    timestamp: Redacted::from_spans(&time.strftime("%FT%T%.3f%:z").to_string(), []),
                }),
            }
        };
        servers.par_iter().zip(reasons).map(create_status).collect()
    }

    /// Returns the masked end of the server's latest log, or `None` if it has none.
    pub fn read_log(&self, server: &Server) -> Result<Option<ServerLogView>> {
        if (self.resolve_log_owner)(server) == LogOwner::OtherProject {
            return Ok(None);
        }
        let Some(log) = self.logs.find_server_log(&self.settings.get_identifier(server))? else {
            return Ok(None);
        };
        let (entries, is_truncated) = log.list_entries(MAX_DISPLAYED_ENTRY_COUNT);
        // The log may be older than an edit that replaced a secret.
        let earlier_secrets = self.entry_ages.decrypt_earlier_secrets(server.file);
        let extended = self.redactor.extend_secrets(
            earlier_secrets.into_iter().flat_map(|it| it.values()),
            self.entry_ages.iter_earlier_entries(server),
        );
        let redactor = extended.as_ref().unwrap_or(&self.redactor);
        Ok(Some(ServerLogView {
            path: Redacted::from_message(self.workspace.user.directories.format_tilde_path(log.path)),
            text: redactor.redact_text(&Vec::from_iter(entries.into_iter().map(LogEntry::as_str)).join("\n")),
            last_result: log.find_last_attempt().map(|it| redactor.redact_excerpt(it.summary.get_message())),
            is_truncated,
            has_unread_secrets: redactor.has_unread_secrets() || earlier_secrets.is_none(),
        }))
    }

    /// Stores fingerprints of the entries that have a log in mcpdesk's data directory, so that a later edit of
    /// their file outdates only the entries that it changes.
    pub fn record_entries(&self) {
        self.entry_ages.record_entries();
    }

    fn get_time_zone(&self) -> TimeZone {
        self.time_zone.get_or_init(load_time_zone).clone()
    }

    /// Also returns the time of the last result in the server's log.
    fn evaluate_server(&self, server: &Server) -> (StatusReason, Option<ZonedDateTime>) {
        let (mut log_reason, time) = self.evaluate_log(server);
        // The command line's switch does not apply to the desktop app, so any log of the latter takes precedence.
        if matches!(
            log_reason,
            StatusReason::CursorNotFound | StatusReason::NoLog | StatusReason::ProjectUnopened
        ) && self.settings.get_cli_switch(server) == CursorSwitch::OffInProject
        {
            log_reason = StatusReason::OffInCli;
        }
        (self.evaluate_settings(server).unwrap_or(log_reason), time)
    }

    /// Returns `None` if the log decides the status.
    fn evaluate_settings(&self, server: &Server) -> Option<StatusReason> {
        if !server.is_enabled() {
            return Some(StatusReason::OffInFile);
        }
        let switch = self.settings.get_switch(server);
        if matches!(switch, CursorSwitch::OffEverywhere | CursorSwitch::OffInProject) {
            return Some(StatusReason::OffInCursor(switch));
        }
        if let Some(error) = self.settings.find_error(server) {
            return Some(StatusReason::Unreadable(error.clone()));
        }
        match self.settings.get_approval(server) {
            CursorApproval::Missing => Some(StatusReason::Unapproved { has_earlier_approval: false }),
            CursorApproval::Outdated => Some(StatusReason::Unapproved { has_earlier_approval: true }),
            CursorApproval::NotRequired | CursorApproval::Approved | CursorApproval::Unknown => None,
        }
    }

    fn evaluate_log(&self, server: &Server) -> (StatusReason, Option<ZonedDateTime>) {
        let log = match (
            (self.resolve_log_owner)(server),
            self.logs.find_minimal_log(&self.settings.get_identifier(server)),
        ) {
            (LogOwner::OtherProject, _) => return (StatusReason::ProjectUnopened, None),
            (_, Err(error)) => return (StatusReason::Unreadable(error), None),
            (_, Ok(None)) if self.settings.has_database() => return (StatusReason::NoLog, None),
            (_, Ok(None)) => return (StatusReason::CursorNotFound, None),
            (LogOwner::Ambiguous { root }, _) => {
                return (StatusReason::AmbiguousLog { other_root: root }, None);
            }
            (LogOwner::ThisServer, Ok(Some(log))) => log,
        };
        let Some((time, attempt)) = log
            .find_last_attempt()
            .and_then(|it| Some((it.time.to_zoned_datetime(self.get_time_zone()).ok()?, it)))
        else {
            return (StatusReason::NoResult, None);
        };
        let reason = match self.entry_ages.is_unchanged_since(server, time.timestamp().as_millisecond()) {
            true => evaluate_attempt(&log, &attempt),
            false => StatusReason::OutdatedResult,
        };
        (reason, Some(time))
    }
}

fn evaluate_attempt(log: &ServerLog, attempt: &ConnectionAttempt) -> StatusReason {
    let summary = attempt.summary.get_message().to_owned();
    match attempt.outcome {
        AttemptOutcome::Connected => StatusReason::Connected,
        AttemptOutcome::NeedsSignIn => StatusReason::NeedsSignIn,
        AttemptOutcome::Pending => StatusReason::Connecting,
        AttemptOutcome::Closed => StatusReason::Closed,
        AttemptOutcome::ToolsRejected => StatusReason::ToolsRejected { summary },
        AttemptOutcome::Failed => {
            let entries = log.list_shared_entries(attempt).into_iter().chain(attempt.entries.iter().copied());
            // The classifier skips a fallback's line, so a cause that only such a line states gets its own.
            let cause = summary.split_once("falling back to SSE:").map(|(_, cause)| cause);
            let output = Vec::from_iter(entries.map(LogEntry::as_str).chain(cause)).join("\n");
            StatusReason::Failed { summary, output }
        }
    }
}

/// Reads `/etc/localtime` directly where it applies, because `TimeZone::system` first lists the whole time zone
/// database to name the zone.
fn load_time_zone() -> TimeZone {
    let is_default = cfg!(unix) && std::env::var_os("TZ").is_none();
    let bytes = is_default.then(|| std::fs::read("/etc/localtime").ok()).flatten();
    bytes.and_then(|it| TimeZone::tzif("Local", &it).ok()).unwrap_or_else(TimeZone::system)
}
