//! The table of the tools of all active servers.

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;
use ts_rs::TS;

use super::allowlist::{Allowlist, AllowlistPattern, AllowlistState};
use super::allowlist_issue::{AllowlistIssue, AllowlistIssueKind};
use super::result_file::{TestResult, ToolChanges};
use crate::config::{Server, ServerId, ServerState};
use crate::mcp::RedactedJson;
use crate::probe::{ProbeState, ServerTool};
use crate::secrets::redact::BULLETS;
use crate::text::format_count;
use crate::{Redacted, Workspace};

const MAX_SUMMARY_LENGTH: usize = 200;
/// The number of names in a list of clashing servers or destructive tools.
const MAX_LISTED_NAME_COUNT: usize = 5;

#[derive(Debug, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ToolTable {
    /// The active servers, sorted by name.
    pub servers: Vec<ToolServer>,
    /// The tools of the `listed` servers, in the order of `servers`.
    pub tools: Vec<ToolRow>,
    pub allowlist_state: AllowlistState,
    /// The `permissions.json` files that have the key.
    pub allowlist_files: Vec<Redacted>,
    pub allowlist_issues: Vec<AllowlistIssue>,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ToolServer {
    pub id: ServerId,
    pub state: ToolListState,
    /// Milliseconds since the Unix epoch.
    pub tested_at: Option<u64>,
    /// Includes the server's instructions. Zero unless the state is `listed`.
    pub estimated_tokens: u64,
    pub changes: Option<ToolChanges>,
}

/// Whether the last test listed the tools of the entry as it is now, or else why not.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "kebab-case")]
pub enum ToolListState {
    Listed,
    NotTested,
    Stale,
    Failed,
    NeedsSignIn,
}

#[derive(Debug, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ToolRow {
    /// The name in the `id` of the server.
    pub server: Redacted,
    pub name: Redacted,
    /// The start of the description, on one line.
    pub summary: Redacted,
    pub estimated_tokens: u64,
    pub read_only: bool,
    pub destructive: bool,
    pub too_long: bool,
    pub annotations: RedactedJson,
    /// `None` if `permissions.json` does not decide it.
    pub runs_without_asking: Option<bool>,
    /// The number of other servers that have a tool with this name.
    pub clash_count: usize,
    /// The first of those servers.
    pub clashes_with: Vec<Redacted>,
}

/// A server as the allowlist sees it.
struct ServerTools {
    lowercase_name: String,
    is_active: bool,
    /// The indices of its rows. `None` if its tools are unknown.
    rows: Option<Range<usize>>,
}

/// `find_result` returns the last test of an active server.
pub fn build_tool_table(
    workspace: &Workspace,
    find_result: impl Fn(&Server) -> Option<TestResult>,
) -> ToolTable {
    let allowlist = Allowlist::load(workspace);
    let allowlist_state = allowlist.get_state();
    let (mut servers, mut tools, mut server_tools) = (Vec::new(), Vec::new(), Vec::new());
    for server in workspace.list_servers() {
        let (is_active, mut rows) = (server.state == ServerState::Active, None);
        if is_active {
            let result = find_result(&server);
            let state = result.as_ref().map_or(ToolListState::NotTested, get_list_state);
            let listed = result.as_ref().filter(|_| state == ToolListState::Listed);
            if let Some(TestResult { report, .. }) = listed {
                let name = Redacted::from_id(server.get_name());
                rows = Some(tools.len()..tools.len() + report.tools.len());
                tools.extend(report.tools.iter().map(|tool| create_row(&name, tool, allowlist_state)));
            }
            servers.push(ToolServer {
                id: server.get_id(),
                state,
                tested_at: result.as_ref().map(|it| it.tested_at),
                estimated_tokens: listed.map_or(0, |it| it.report.estimated_tokens),
                changes: listed.and_then(|it| it.changes.as_deref().cloned()),
            });
        }
        server_tools.push(ServerTools { lowercase_name: server.get_name().to_lowercase(), is_active, rows });
    }
    mark_clashes(&mut tools);

    let are_servers_known = workspace.files.iter().all(|file| file.as_document().is_some());
    let lowercase_names: Vec<_> = tools.iter().map(|tool| tool.name.to_lowercase()).collect();
    let Allowlist { patterns, paths, mut issues } = allowlist;
    for pattern in &patterns {
        let issue = apply_pattern(pattern, &server_tools, &lowercase_names, &mut tools);
        issues.extend(issue.filter(|it| are_servers_known || it.kind == AllowlistIssueKind::DestructiveTool));
    }
    issues.sort_by_key(|issue| issue.severity);
    ToolTable { servers, tools, allowlist_state, allowlist_files: paths, allowlist_issues: issues }
}

fn get_list_state(result: &TestResult) -> ToolListState {
    match result.report.state {
        _ if result.is_stale => ToolListState::Stale,
        ProbeState::Connected => ToolListState::Listed,
        ProbeState::NeedsSignIn => ToolListState::NeedsSignIn,
        ProbeState::Failed => ToolListState::Failed,
        ProbeState::Cancelled => ToolListState::NotTested,
    }
}

fn create_row(server: &Redacted, tool: &ServerTool, allowlist_state: AllowlistState) -> ToolRow {
    let summary = tool.description.clone().truncate_chars(MAX_SUMMARY_LENGTH);
    // A pattern may match the part of a name that is masked.
    let is_decided = allowlist_state == AllowlistState::Set && !tool.name.contains(BULLETS);
    ToolRow {
        server: server.clone(),
        name: tool.name.clone(),
        summary: summary.reformat(|text| text.split_whitespace().collect::<Vec<_>>().join(" ").into()),
        estimated_tokens: tool.estimated_tokens,
        read_only: tool.read_only,
        destructive: tool.destructive,
        too_long: tool.too_long,
        annotations: tool.annotations.clone(),
        runs_without_asking: is_decided.then_some(false),
        clash_count: 0,
        clashes_with: Vec::new(),
    }
}

/// The rows of each server in `tools` must be adjacent.
fn mark_clashes(tools: &mut [ToolRow]) {
    let mut servers_by_tool = HashMap::<Redacted, Vec<Redacted>>::new();
    for tool in tools.iter() {
        let servers = servers_by_tool.entry(tool.name.clone()).or_default();
        if servers.last() != Some(&tool.server) {
            servers.push(tool.server.clone());
        }
    }
    for tool in tools {
        let servers = &servers_by_tool[&tool.name];
        let others = servers.iter().filter(|server| **server != tool.server);
        tool.clashes_with = others.take(MAX_LISTED_NAME_COUNT).cloned().collect();
        tool.clash_count = servers.len() - 1;
    }
}

/// Marks the rows that `pattern` matches, and returns its issue. `lowercase_names` are those of `tools`.
fn apply_pattern(
    pattern: &AllowlistPattern,
    servers: &[ServerTools],
    lowercase_names: &[String],
    tools: &mut [ToolRow],
) -> Option<AllowlistIssue> {
    let (mut has_server, mut has_active_server, mut may_match) = (false, false, false);
    let mut destructive_rows = Vec::new();
    for server in servers {
        let Some(matches_tool) = pattern.match_server(&server.lowercase_name) else { continue };
        has_server = true;
        has_active_server |= server.is_active;
        may_match |= server.is_active && server.rows.is_none();
        for index in server.rows.clone().unwrap_or_default() {
            let is_match = matches_tool(&lowercase_names[index]);
            may_match |= is_match || lowercase_names[index].contains(BULLETS);
            if is_match {
                tools[index].runs_without_asking = Some(true);
                destructive_rows.extend(tools[index].destructive.then_some(index));
            }
        }
    }
    let (kind, message) = if !destructive_rows.is_empty() {
        let listed = destructive_rows.iter().take(MAX_LISTED_NAME_COUNT).map(|index| &tools[*index]);
        let names: Vec<_> = listed.map(|tool| format!("{}:{}", tool.server, tool.name)).collect();
        let count = format_count(destructive_rows.len(), "destructive tool", "destructive tools");
        let end = if destructive_rows.len() > names.len() { ", …" } else { "." };
        (
            AllowlistIssueKind::DestructiveTool,
            format!("Lets {count} run without asking: {}{end}", names.join(", ")),
        )
    } else if !has_server {
        let message = "Matches no server here. It may be for another project, a plugin or a team server.";
        (AllowlistIssueKind::UnmatchedServer, message.into())
    } else if has_active_server && !may_match {
        (AllowlistIssueKind::UnmatchedTool, "Matches no tool of the active servers.".into())
    } else {
        return None;
    };
    Some(pattern.location.create_issue(kind, message))
}
