//! Warns of tool names and input schemas that the SDK accepts, but that are reported to fail later.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use crate::Redacted;
use crate::cursor::TOOL_NAME_LIMIT;
use crate::mcp::output_redactor::OutputRedactor;
use crate::mcp::validation::{SchemaDefects, find_input_schema_defects};

const MAX_LISTED_TOOLS: usize = 3;

#[derive(Default)]
pub struct ToolWarnings {
    names: HashSet<String>,
    /// The affected tools, each as its name and any detail.
    tools_by_defect: BTreeMap<ToolDefect, Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ToolDefect {
    LongName,
    EmptyName,
    DoubleUnderscore,
    DuplicateName,
    UnresolvedReference,
    UnknownType,
    RootCombinator,
}

impl ToolWarnings {
    pub fn add_tool(&mut self, name: &str, is_too_long: bool, input_schema: &Value) {
        let SchemaDefects { unknown_type, unresolved_reference } = find_input_schema_defects(input_schema);
        let combinator = ["oneOf", "anyOf", "allOf"].into_iter().find(|key| input_schema.get(key).is_some());
        let defects = [
            (ToolDefect::LongName, is_too_long.then(|| name.into())),
            (ToolDefect::EmptyName, name.is_empty().then(|| "\"\"".into())),
            (ToolDefect::DoubleUnderscore, name.contains("__").then(|| name.into())),
            (ToolDefect::DuplicateName, (!self.names.insert(name.into())).then(|| name.into())),
            (ToolDefect::UnresolvedReference, unresolved_reference.map(|it| format!("{name} ({it})"))),
            (ToolDefect::UnknownType, unknown_type.map(|it| format!("{name} ({it})"))),
            (ToolDefect::RootCombinator, combinator.map(|key| format!("{name} (`inputSchema.{key}`)"))),
        ];
        for (defect, label) in defects {
            if let Some(label) = label {
                self.tools_by_defect.entry(defect).or_default().push(label);
            }
        }
    }

    pub fn format_warnings(&self, redactor: &OutputRedactor) -> Vec<Redacted> {
        let warnings = self.tools_by_defect.iter().map(|(defect, labels)| {
            let listed = labels.iter().take(MAX_LISTED_TOOLS).map(|label| redactor.redact_excerpt(label));
            let mut warning =
                Redacted::from_message(defect.format_summary()) + ": " + Redacted::join(listed, ", ");
            if labels.len() > MAX_LISTED_TOOLS {
                warning += Redacted::from(" and ")
                    + Redacted::from_number(labels.len() - MAX_LISTED_TOOLS)
                    + " more";
            }
            warning
                + match defect {
                    ToolDefect::LongName => ". Give the server a shorter name.",
                    _ => ". Report this to the server's maintainer.",
                }
        });
        warnings.collect()
    }
}

impl ToolDefect {
    fn format_summary(self) -> String {
        match self {
            Self::LongName => {
                return format!(
                    "Cursor omits a tool if the server name and tool name total {TOOL_NAME_LIMIT} characters or more (reported)"
                );
            }
            Self::EmptyName => "A model cannot call a tool whose name is empty",
            Self::DoubleUnderscore => "The model does not find a tool with `__` in its name (reported)",
            Self::DuplicateName => "Duplicate tool names",
            Self::UnresolvedReference => "Cursor discards a tool list with an unresolvable `$ref` (reported)",
            Self::UnknownType => "Model providers refuse an input schema with an unknown type (reported)",
            Self::RootCombinator => "Model providers refuse an input schema with this keyword at its root (reported)",
        }
        .into()
    }
}
