//! Formats the table of tools as text and as JSON.

use std::collections::HashMap;

use mcpdesk_core::ops::lint::Severity;
use mcpdesk_core::ops::tools::{
    AllowlistIssue, AllowlistState, ToolComparison, ToolListState, ToolRow, ToolServer, ToolTable,
    get_unix_time_ms,
};
use mcpdesk_core::text::format_count;
use mcpdesk_core::{Redacted, Scope};
use serde::Serialize;

use super::styled_text::{BOLD, DIM, PLAIN, RED, StyledText, TableCell, YELLOW};
use super::tool_comparison::{format_comparison_summary, format_tool_comparison};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolsJson<'a> {
    servers: Vec<ToolServerJson<'a>>,
    tools: &'a [ToolRow],
    estimated_tokens: u64,
    allowlist: AllowlistJson<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolServerJson<'a> {
    name: Redacted,
    scope: Scope,
    state: ToolListState,
    tested_at: Option<u64>,
    estimated_tokens: u64,
    changes: Option<&'a ToolComparison>,
}

#[derive(Serialize)]
struct AllowlistJson<'a> {
    state: AllowlistState,
    files: &'a [Redacted],
    issues: &'a [AllowlistIssue],
}

impl<'a> ToolsJson<'a> {
    pub fn new(table: &'a ToolTable) -> Self {
        let convert_server = |server: &'a ToolServer| ToolServerJson {
            name: Redacted::from_id(&server.id.name),
            scope: server.id.file_id.get_scope(),
            state: server.state,
            tested_at: server.tested_at,
            estimated_tokens: server.estimated_tokens,
            changes: server.changes.as_ref().map(|changes| &changes.comparison),
        };
        Self {
            servers: table.servers.iter().map(convert_server).collect(),
            tools: &table.tools,
            estimated_tokens: sum_tokens(table),
            allowlist: AllowlistJson {
                state: table.allowlist_state,
                files: &table.allowlist_files,
                issues: &table.allowlist_issues,
            },
        }
    }
}

pub fn format_tool_changes(name: &Redacted, comparison: &ToolComparison) -> StyledText {
    let mut text = StyledText::new();
    text.push_label(BOLD, name).append(&format_tool_comparison(comparison)).end_line();
    text
}

pub fn format_change_note(name: &Redacted, comparison: &ToolComparison) -> Redacted {
    Redacted::from("The tools of ")
        + name
        + " changed. "
        + format_comparison_summary(comparison)
        + " Review them with `mcpdesk tools --accept`."
}

pub fn format_tool_table(table: &ToolTable) -> StyledText {
    let mut text = StyledText::new();
    if table.servers.is_empty() {
        text.push_line(PLAIN, "No server is active.");
    }
    if !table.tools.is_empty() {
        let now = get_unix_time_ms();
        let get_age = |server: &ToolServer| format_age(now.saturating_sub(server.tested_at.unwrap_or(now)));
        let ages: HashMap<_, _> = table
            .servers
            .iter()
            .map(|server| (Redacted::from_id(&server.id.name), get_age(server)))
            .collect();
        let header = ["SERVER", "TOOL", "TOKENS", "TESTED", "NOTES"].map(|title| (DIM, title.into()));
        let rows = table.tools.iter().map(|tool| format_row(tool, &ages[&tool.server]));
        text.push_table([header].into_iter().chain(rows)).end_line();
    }
    let listed_count = table.servers.iter().filter(|server| server.state == ToolListState::Listed).count();
    if listed_count > 0 {
        let summary = format!(
            "{} and an estimated {} tokens of context, from {listed_count} of {}.",
            format_count(table.tools.len(), "tool", "tools"),
            sum_tokens(table),
            format_count(table.servers.len(), "server", "servers"),
        );
        text.push_line(PLAIN, Redacted::from_message(summary));
    }
    push_omitted_servers(&mut text, table);
    for server in &table.servers {
        if let Some(changes) = &server.changes {
            text.push_note(format_change_note(&Redacted::from_name(&server.id.name), &changes.comparison));
        }
    }
    if table.allowlist_state == AllowlistState::NotSet && !table.tools.is_empty() {
        text.push_line(
            DIM,
            "No permissions.json has `mcpAllowlist`, so Cursor's settings decide which tools ask.",
        );
    }
    table.allowlist_issues.iter().for_each(|issue| push_issue(&mut text, issue));
    text
}

fn sum_tokens(table: &ToolTable) -> u64 {
    table.servers.iter().map(|server| server.estimated_tokens).sum()
}

fn format_row(tool: &ToolRow, age: &Redacted) -> [TableCell; 5] {
    let flags = [
        (tool.read_only, "read-only"),
        (tool.destructive, "destructive"),
        (tool.runs_without_asking == Some(true), "runs without asking"),
        (tool.too_long, "name too long"),
    ];
    let clash = (tool.clash_count > 0).then(|| {
        let end = if tool.clash_count > tool.clashes_with.len() { ", …" } else { "" };
        Redacted::from("same name in ") + Redacted::join(tool.clashes_with.iter().cloned(), ", ") + end
    });
    let notes = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, label)| label.into()).chain(clash);
    [
        (PLAIN, tool.server.clone()),
        (BOLD, tool.name.clone()),
        (PLAIN, Redacted::from_number(tool.estimated_tokens)),
        (DIM, age.clone()),
        (if tool.destructive { YELLOW } else { PLAIN }, Redacted::join(notes, "; ")),
    ]
}

fn format_age(age_ms: u64) -> Redacted {
    let units = [(86_400_000, " d ago"), (3_600_000, " h ago"), (60_000, " min ago")];
    let unit = units.into_iter().find(|(unit_ms, _)| age_ms >= *unit_ms);
    unit.map_or("just now".into(), |(unit_ms, label)| Redacted::from_number(age_ms / unit_ms) + label)
}

fn push_omitted_servers(text: &mut StyledText, table: &ToolTable) {
    let reasons = [
        (ToolListState::NotTested, "Not tested:"),
        (ToolListState::Stale, "Changed since the test:"),
        (ToolListState::Failed, "Test failed:"),
        (ToolListState::NeedsSignIn, "Needs sign-in:"),
    ];
    for (state, label) in reasons {
        let servers = table.servers.iter().filter(|server| server.state == state);
        let names: Vec<_> = servers.map(|server| Redacted::from_name(&server.id.name)).collect();
        if !names.is_empty() {
            text.push_label(YELLOW, label).push_line(PLAIN, Redacted::join(names, ", "));
        }
    }
    if table.servers.iter().any(|it| !matches!(it.state, ToolListState::Listed | ToolListState::NeedsSignIn))
    {
        text.push_line(PLAIN, "Run `mcpdesk test` to list their tools.");
    }
}

fn push_issue(text: &mut StyledText, issue: &AllowlistIssue) {
    let (style, label) = match issue.severity {
        Severity::Error => (RED, "error:"),
        Severity::Warning => (YELLOW, "warning:"),
        Severity::Hint => (DIM, "hint:"),
    };
    let line = issue.line.map_or_default(|line| Redacted::from(":") + Redacted::from_number(line));
    text.push_label(style, label).push_label(PLAIN, issue.file.clone() + line + ":");
    if let Some(pattern) = &issue.pattern {
        text.push_label(BOLD, Redacted::from("\"") + pattern + "\"");
    }
    text.push_line(PLAIN, &issue.message);
}
