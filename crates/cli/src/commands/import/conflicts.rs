//! Resolves name conflicts between imported and existing servers.

use mcpdesk_core::ops::import::{self, ImportConflict, ImportedServer, ServerImport};
use mcpdesk_core::{Redacted, Result, Scope};

use crate::context::CommandContext;
use crate::output::{DIM, InputKind, OutputStream, PLAIN, StyledText, format_optional_cell};

/// Assigns each of `servers` to its config file, and omits those that are skipped.
pub fn resolve_conflicts(
    context: &CommandContext,
    mut servers: Vec<ImportedServer>,
) -> Result<Vec<ServerImport>> {
    let (workspace, mut imports) = (&context.workspace, Vec::new());
    let get_scope = |server: &ImportedServer| {
        context.scope.unwrap_or_else(|| server.get_default_scope(workspace.project.as_ref()))
    };
    for scope in [Scope::Global, Scope::Project] {
        let in_scope: Vec<_> = servers.extract_if(.., |server| get_scope(server) == scope).collect();
        if in_scope.is_empty() {
            continue;
        }
        let file_id = workspace.resolve_scope(scope)?;
        workspace.get_file(file_id)?.require_document()?;
        let conflicts = import::find_conflicts(workspace, file_id, &in_scope);
        for (server, conflict) in in_scope.into_iter().zip(conflicts) {
            imports.extend(match conflict {
                None => Some(ServerImport { server, file_id, replaces: false }),
                Some(conflict) => resolve_conflict(context, server, &conflict)?,
            });
        }
    }
    Ok(imports)
}

/// Prompts to skip, rename or replace `server`. Non-interactive mode skips `server`, so replacing an entry
/// always requires user confirmation.
fn resolve_conflict(
    context: &CommandContext,
    mut server: ImportedServer,
    conflict: &ImportConflict,
) -> Result<Option<ServerImport>> {
    let (name, file_id) = (Redacted::from_name(&server.name), conflict.file_id);
    let scope = file_id.get_scope();
    if conflict.differences.is_empty() {
        OutputStream::Stdout.print_note(Redacted::from_message(format!(
            "Skipped {name}: the {scope} file has the same server."
        )));
        return Ok(None);
    }
    let headers = ["  field", "existing", "incoming"].map(|header| (DIM, header.into()));
    let rows = conflict.differences.iter().map(|it| {
        let [existing, incoming] =
            [&it.existing, &it.incoming].map(|value| format_optional_cell(value.as_ref()));
        [(PLAIN, Redacted::from("  ") + &it.field), existing, incoming]
    });
    let mut text = StyledText::new();
    text.push_note(Redacted::from_message(format!("The {scope} file already has {name}.")));
    OutputStream::Stdout.print(text.push_table(std::iter::once(headers).chain(rows)));
    let question = Redacted::from("[s]kip it, [r]ename it to ")
        + &conflict.free_name
        + ", or re[p]lace the existing one? [S/r/p]";
    Ok(match context.prompt_user(&question, InputKind::Visible)?.to_lowercase().as_str() {
        "p" | "replace" => Some(ServerImport { server, file_id, replaces: true }),
        "r" | "rename" => {
            conflict.apply_unused_name(&mut server);
            Some(ServerImport { server, file_id, replaces: false })
        }
        _ => {
            OutputStream::Stdout.print_note(
                Redacted::from("Skipped ") + name + ". Use --only and --as to import it under another name.",
            );
            None
        }
    })
}
