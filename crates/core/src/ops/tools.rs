//! The tools of servers, from their stored test results.

pub use crate::probe::ServerTool;
pub use crate::tools::{
    AllowlistIssue, AllowlistState, ResultCache, StoredResults, TestResult, ToolChangeKind, ToolChanges,
    ToolComparison, ToolListState, ToolPart, ToolRow, ToolServer, ToolTable, accept_tool_changes,
    build_tool_table, compare_tool_lists, get_unix_time_ms, store_result,
};
