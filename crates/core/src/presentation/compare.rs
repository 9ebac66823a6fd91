use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::find_differing_fields;
use super::value::{flatten_fields, mask_references};
use crate::config::{RedactedEntry, RedactedWorkspace, Server};
use crate::secrets::launcher;
use crate::{Redacted, Scope, Workspace};

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct ServerComparison {
    pub differing: usize,
    /// States which of the two entries takes effect.
    pub note: Redacted,
    pub fields: Vec<FieldComparison>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export)]
pub struct FieldComparison {
    pub field: Redacted,
    pub project: Option<Redacted>,
    pub global: Option<Redacted>,
    pub differs: bool,
}

pub struct FieldPair {
    pub field: Redacted,
    pub display_values: [Option<Redacted>; 2],
    pub differs: bool,
}

/// Compares `server` with the entry of the same name in the other scope. Display values come from `masked`.
pub fn compare_scopes(
    workspace: &Workspace,
    masked: &RedactedWorkspace,
    server: &Server,
) -> Option<ServerComparison> {
    let other = workspace.find_server_in_other_scope(server)?;
    let [project, global] =
        if server.get_scope() == Scope::Project { [*server, other] } else { [other, *server] };
    let display_value = |it: &Server| Some(masked.get_server(&it.get_id()).ok()?.to_unwrapped_json());
    let unmasked = [project, global].map(|it| launcher::unwrap_launcher(it.get_entry()));
    let differing = find_differing_fields(
        workspace,
        &[[(project.get_file_id(), &unmasked[0]), (global.get_file_id(), &unmasked[1])]],
    )
    .pop()?;
    let rows =
        pair_fields(unmasked.each_ref(), &[display_value(&project)?, display_value(&global)?], &differing)
            .into_iter();
    let fields: Vec<_> = rows
        .map(|FieldPair { field, display_values: [project, global], differs }| FieldComparison {
            field,
            project,
            global,
            differs,
        })
        .collect();
    let note = match (project.is_enabled(), global.is_enabled()) {
        (true, true) => {
            "The project entry replaces the global one: fields are never merged. Cursor's desktop app may start both (reported)."
        }
        (true, false) => "The global entry is off, so only the project entry runs.",
        (false, true) => "The project entry is off, so the global entry is in force.",
        (false, false) => "Both entries are off.",
    };
    Some(ServerComparison {
        differing: fields.iter().filter(|field| field.differs).count(),
        note: note.into(),
        fields,
    })
}

/// Pairs the fields of two entries. Display values come from `masked`; `differing` contains field names of
/// `unmasked`.
pub fn pair_fields(
    unmasked: [&Value; 2],
    masked: &[RedactedEntry; 2],
    differing: &HashSet<String>,
) -> Vec<FieldPair> {
    let rows = [0, 1].map(|side| {
        let rows = flatten_fields(masked[side].as_value()).into_iter().zip(flatten_fields(unmasked[side]));
        rows.map(|((field, display_value), (unmasked_field, _))| {
            (field, (mask_references(&display_value), differing.contains(&unmasked_field)))
        })
        .collect::<Vec<_>>()
    });
    let tables = rows.each_ref().map(|rows| rows.iter().cloned().collect::<HashMap<_, _>>());
    let names = rows[0].iter().chain(rows[1].iter().filter(|(field, _)| !tables[0].contains_key(field)));
    let pairs = names.map(|(field, _)| {
        let [first, other] = tables.each_ref().map(|table| table.get(field).cloned().unzip());
        FieldPair {
            field: Redacted::from_message(field),
            differs: [first.1, other.1].contains(&Some(true)),
            display_values: [first.0, other.0],
        }
    });
    pairs.collect()
}
