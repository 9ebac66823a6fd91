//! The tools of servers: stored test results, changes between tool lists, and Cursor's allowlist.

mod allowlist;
mod allowlist_issue;
mod comparison;
mod error;
mod result_file;
mod result_store;
mod table;
#[cfg(test)]
mod tests;
mod text_diff;

pub use self::allowlist::AllowlistState;
pub use self::allowlist_issue::{AllowlistIssue, AllowlistIssueKind};
pub use self::comparison::{
    ToolChangeKind, ToolComparison, ToolDiff, ToolPart, ToolPartDiff, compare_tool_lists,
};
pub use self::result_file::{TestResult, ToolChanges, get_unix_time_ms};
pub use self::result_store::{
    ResultCache, StoredResults, accept_tool_changes, mask_values_in_results, prune_results, store_result,
};
pub use self::table::{ToolListState, ToolRow, ToolServer, ToolTable, build_tool_table};
pub use self::text_diff::{MarkedLine, MarkedSpan};
