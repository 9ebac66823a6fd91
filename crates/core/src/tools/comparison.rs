//! Compares two tool lists by name.

use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

use super::text_diff::{MarkedLine, compute_marked_hunks};
use crate::Redacted;
use crate::probe::ServerTool;

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub struct ToolComparison {
    /// The added, then the removed, then the changed tools, each sorted by name.
    pub tools: Vec<ToolDiff>,
    pub unchanged_count: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ToolDiff {
    pub name: Redacted,
    pub kind: ToolChangeKind,
    /// The parts that differ. For an added tool, all of its parts; for a removed tool, none.
    pub parts: Vec<ToolPartDiff>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum ToolChangeKind {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct ToolPartDiff {
    pub part: ToolPart,
    pub hunks: Vec<Vec<MarkedLine>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum ToolPart {
    Description,
    InputSchema,
    OutputSchema,
    Annotations,
}

/// Ignores the order of tools and of object keys. Of several tools with one name, equal ones are paired first.
pub fn compare_tool_lists(old_tools: &[ServerTool], new_tools: &[ServerTool]) -> ToolComparison {
    // The number of occurrences in `new_tools` minus that in `old_tools`, by name and definition.
    let mut balances = BTreeMap::<&Redacted, BTreeMap<ToolTexts, isize>>::new();
    for (tools, increment) in [(old_tools, -1), (new_tools, 1)] {
        for tool in tools {
            *balances.entry(&tool.name).or_default().entry(format_parts(tool)).or_default() += increment;
        }
    }
    let mut tools = Vec::new();
    for (name, definitions) in &balances {
        let [mut removed, mut added] = [-1, 1].map(|sign: isize| {
            definitions.iter().flat_map(move |(texts, balance)| {
                std::iter::repeat_n(texts, (balance * sign).try_into().unwrap_or(0))
            })
        });
        loop {
            let (kind, parts) = match (removed.next(), added.next()) {
                (None, None) => break,
                (Some(_), None) => (ToolChangeKind::Removed, Vec::new()),
                (None, Some(new)) => (ToolChangeKind::Added, compare_parts(&ToolTexts::default(), new)),
                (Some(old), Some(new)) => (ToolChangeKind::Changed, compare_parts(old, new)),
            };
            tools.push(ToolDiff { name: (*name).clone(), kind, parts });
        }
    }
    tools.sort_by_key(|tool| tool.kind);
    let differing_count = tools.iter().filter(|tool| tool.kind != ToolChangeKind::Removed).count();
    ToolComparison { tools, unchanged_count: new_tools.len() - differing_count }
}

impl ToolComparison {
    pub fn is_empty(&self) -> bool {
        self.tools.is_empty()
    }

    pub fn count_tools(&self, kind: ToolChangeKind) -> usize {
        self.tools.iter().filter(|tool| tool.kind == kind).count()
    }
}

const PARTS: [ToolPart; 4] =
    [ToolPart::Description, ToolPart::InputSchema, ToolPart::OutputSchema, ToolPart::Annotations];

/// The text of each of `PARTS`. An absent part is empty.
type ToolTexts = [Redacted; PARTS.len()];

fn format_parts(tool: &ServerTool) -> ToolTexts {
    PARTS.map(|part| match part {
        ToolPart::Description => tool.description.clone(),
        ToolPart::InputSchema => tool.input_schema.format_canonical(),
        ToolPart::OutputSchema => tool.output_schema.format_canonical(),
        ToolPart::Annotations => tool.annotations.format_canonical(),
    })
}

fn compare_parts(old: &ToolTexts, new: &ToolTexts) -> Vec<ToolPartDiff> {
    let differing = PARTS.into_iter().zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new);
    differing.map(|(part, (old, new))| ToolPartDiff { part, hunks: compute_marked_hunks(old, new) }).collect()
}
