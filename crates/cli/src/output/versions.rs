//! Renders package versions and the review of an update.

use mcpdesk_core::ops::versions::{Ecosystem, PackageStatus, UpdateReview, VersionState};
use mcpdesk_core::{Redacted, Scope};
use serde::Serialize;

use super::styled_text::{BOLD, DIM, GREEN, PLAIN, RED, StyledText, YELLOW};
use super::tool_comparison::format_tool_comparison;

/// The number of hexadecimal digits of a digest in the table.
const DIGEST_PREFIX_LENGTH: usize = 12;

#[derive(Serialize)]
pub struct PackageJson<'a> {
    name: Redacted,
    scope: Scope,
    ecosystem: Ecosystem,
    package: &'a Redacted,
    requested: &'a Redacted,
    state: VersionState,
    current: &'a Option<Redacted>,
    latest: &'a Option<Redacted>,
    deprecation: &'a Option<Redacted>,
    reason: &'a Option<Redacted>,
}

impl<'a> PackageJson<'a> {
    pub fn new(status: &'a PackageStatus) -> Self {
        let PackageStatus { server, package, requested, current, latest, deprecation, reason, .. } = status;
        let (name, scope) = (Redacted::from_name(&server.name), server.file_id.get_scope());
        let (ecosystem, state) = (status.ecosystem, status.state);
        Self { name, scope, ecosystem, package, requested, state, current, latest, deprecation, reason }
    }
}

pub fn format_package_table(statuses: &[PackageStatus]) -> StyledText {
    let mut text = StyledText::new();
    if statuses.is_empty() {
        text.push_line(PLAIN, "No server runs a package or an image.");
        return text;
    }
    let header = ["NAME", "SCOPE", "PACKAGE", "CURRENT", "LATEST", ""].map(|label| (DIM, label.into()));
    let rows = statuses.iter().map(|status| {
        let latest = match (&status.latest, status.state) {
            (Some(latest), _) => (YELLOW, abbreviate_digest(latest)),
            (None, VersionState::Unknown) => (RED, "unknown".into()),
            (None, VersionState::Unsupported) => (DIM, "not checked".into()),
            (None, _) => (GREEN, "up to date".into()),
        };
        [
            (BOLD, Redacted::from_name(&status.server.name)),
            (PLAIN, Redacted::from_message(status.server.file_id.get_scope())),
            (PLAIN, status.package.clone()),
            (PLAIN, abbreviate_digest(status.current.as_ref().unwrap_or(&status.requested))),
            latest,
            (DIM, if status.can_pin { "not pinned" } else { "" }.into()),
        ]
    });
    text.push_table([header].into_iter().chain(rows)).append(&format_package_notes(statuses, |_| true));
    text
}

/// Formats a note for each package that was not checked, and for each deprecated one that `is_listed` accepts.
pub fn format_package_notes(
    statuses: &[PackageStatus],
    is_listed: impl Fn(&PackageStatus) -> bool,
) -> StyledText {
    let mut text = StyledText::new();
    for status in statuses {
        if let Some(note) =
            status.reason.as_ref().or(status.deprecation.as_ref().filter(|_| is_listed(status)))
        {
            text.push_note(Redacted::from_name(&status.server.name) + ": " + note);
        }
    }
    text
}

pub fn format_update_review(review: &UpdateReview) -> StyledText {
    let mut text = StyledText::new();
    text.push_line(BOLD, Redacted::from_name(&review.server.name));
    for (label, failure) in [("saved", &review.old_failure), ("new", &review.new_failure)] {
        if let Some(failure) = failure {
            text.push_line(RED, Redacted::from("The ") + label + " version did not connect. " + failure);
        }
    }
    match &review.comparison {
        Some(comparison) => text.append(&format_tool_comparison(comparison)),
        None => text.push_line(PLAIN, "The tools were not compared."),
    }
    .end_line();
    text
}

fn abbreviate_digest(version: &Redacted) -> Redacted {
    let end =
        version.find("sha256:").map_or(version.len(), |index| index + "sha256:".len() + DIGEST_PREFIX_LENGTH);
    version.slice(0..version.floor_char_boundary(end))
}
