//! Copies an entry within its file.

use crate::change::{Change, ChangePlan};
use crate::config::{PlaintextSecret, Server, ServerId};
use crate::jsonc::Edit;
use crate::secrets::redact;
use crate::{Remediation, Result, SuggestedAction, Workspace, inventory};

/// Inserts a copy of `server` after it. The copy has the comments inside the entry, but not the attached ones,
/// which describe the original. Its secret references are further uses of the same stored secrets.
pub fn duplicate_server(workspace: &Workspace, server: &Server) -> Result<Change> {
    let name = server.get_name();
    redact::reject_token_in_name(name)?;
    let copy = ServerId { name: find_unused_name(workspace, name), ..server.get_id() };
    let mut plan = ChangePlan::new(workspace, format!("Duplicate {name} as {}", copy.name));
    plan.require_available_name(copy.file_id, &copy.name)?;
    let fragment = server.document.extract_fragment(server.get_entry()).remove_trailing_commas();
    plan.edit_file(copy.file_id, vec![Edit::Put(copy.get_pointer(), fragment, Some(name.into()))])?;

    let (id, uses) = (Some(server.get_id()), inventory::find_stored_uses(workspace, server.file));
    if uses.iter().any(|(.., secret_use)| secret_use.server == id) {
        plan.add_note(format!("{} uses the same stored secrets as {name}.", copy.name));
        plan.change.needs_confirmation = true;
    }
    if !PlaintextSecret::find_in_server(workspace, server).is_empty() {
        let help = format!("{name} has a secret in plaintext, which the copy gets too.");
        plan.change.add_help_note(Remediation::new(help).with_action(SuggestedAction::MoveSecrets));
        plan.change.needs_confirmation = true;
    }
    plan.select_server(copy);
    plan.build_change()
}

/// Returns `NAME-copy`, `NAME-copy-2` and so on. The result is in no loaded file, so that the copy neither
/// overrides an entry nor is overridden.
fn find_unused_name(workspace: &Workspace, name: &str) -> String {
    let is_used = |name: &str| {
        let has_name =
            |file_id| [true, false].iter().any(|&on| workspace.find_server(file_id, name, on).is_some());
        workspace.files.iter().any(|file| has_name(file.id))
    };
    let (mut candidate, mut number) = (format!("{name}-copy"), 1);
    while is_used(&candidate) {
        number += 1;
        candidate = format!("{name}-copy-{number}");
    }
    candidate
}
