//! Side effects of a change that its diff does not show.

use std::collections::HashSet;

use serde::Serialize;
use ts_rs::TS;

use super::Change;
use super::file_label::find_other_project_path;
use super::list_format::format_list;
use crate::config::{Server, ServerState};
use crate::cursor::ServerField;
use crate::{FileId, Redacted, Scope, SuggestedAction, Workspace, detection};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(export)]
pub struct SideEffect {
    pub kind: SideEffectKind,
    pub message: Redacted,
    pub action: Option<SuggestedAction>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum SideEffectKind {
    Approval,
    SignIn,
    SharedFile,
    GlobalUnshadowed,
    Overrides,
    Storage,
    Restart,
    Rotate,
    Plaintext,
    /// A plaintext copy of a moved secret that the change does not remove.
    RemainingCopy,
    ExternalSymlink,
    /// A destination of a secret fails in one of the programs that read the file.
    Reader,
    Transfer,
    MissingValue,
    Note,
}

/// Derives the side effects in Cursor by comparing `before` and `after`, independently of the change type.
pub(super) fn add_cursor_side_effects(
    before: &Workspace,
    after: &Workspace,
    modified_file_ids: &[FileId],
    change: &mut Change,
) {
    use SideEffectKind::*;
    let (mut sign_in, mut unshadowed, mut overrides) = (vec![], vec![], vec![]);
    let mut shared_paths = Vec::new();
    for &file_id in modified_file_ids {
        let (Ok(old), Ok(new)) = (before.get_file(file_id), after.get_file(file_id)) else { continue };
        let differs = |server: &Server, other: &Workspace| {
            server.is_enabled()
                && other
                    .find_server(file_id, server.get_name(), true)
                    .is_none_or(|it| !it.get_entry().has_same_value(server.get_entry()))
        };
        let shadows_global = |server: &Server, other: &Workspace| {
            file_id.get_scope() == Scope::Project
                && other.find_server(file_id, server.get_name(), true).is_none()
                && after.find_scope_server(Scope::Global, server.get_name(), true).is_some()
        };
        for server in before.iter_file_servers(old).filter(|server| differs(server, after)) {
            sign_in.extend(may_use_oauth(&server).then(|| server.get_name()));
            unshadowed.extend(shadows_global(&server, after).then(|| server.get_name()));
        }
        for server in after
            .iter_file_servers(new)
            .filter(|server| old.as_document().is_some() && differs(server, before))
        {
            let is_newly_overridden = server.state == ServerState::Overridden
                && before.find_server(file_id, server.get_name(), true).is_none();
            overrides
                .extend((shadows_global(&server, before) || is_newly_overridden).then(|| server.get_name()));
        }
        if file_id.get_scope() == Scope::Project
            && old.get_text() != new.get_text()
            && new.get_git_status().is_shared()
        {
            shared_paths.push(before.format_short_path(&new.path));
        }
        let has_comments =
            |file: &crate::config::ConfigFile| file.as_document().map(|it| !it.comments().is_empty());
        if file_id.get_scope() == Scope::Global
            && (has_comments(old), has_comments(new)) == (Some(false), Some(true))
        {
            change.add_side_effect(Note, "The global file now has a comment. Cursor's link installer may overwrite such a file (reported).");
        }
    }
    let is_cross_project = modified_file_ids.iter().any(|id| find_other_project_path(before, *id).is_some());
    if !shared_paths.is_empty() {
        let subject = match shared_paths.len() {
            _ if modified_file_ids.len() == 1 && !is_cross_project => "This file is".into(),
            1 => format!("{} is", shared_paths[0]),
            _ => format!("{} are", format_list(&shared_paths)),
        };
        let message = format!("{subject} shared through git, so the change reaches your teammates.");
        change.add_side_effect(SharedFile, message);
    }
    let mut add_side_effect = |kind, names: &[&str], message: fn(String) -> String| {
        let mut seen_names = HashSet::new();
        let names: Vec<_> = names.iter().filter(|name| seen_names.insert(**name)).collect();
        if !names.is_empty() {
            change.add_side_effect(kind, message(format_list(&names)));
        }
    };
    add_side_effect(GlobalUnshadowed, &unshadowed, |names| {
        format!("The global entry takes over for {names}.")
    });
    add_side_effect(
        Overrides,
        &overrides,
        match is_cross_project {
            true => |names| format!("A project's entry wins over the global one for {names}."),
            false => {
                |names| format!("In this project, the project entry wins over the global one for {names}.")
            }
        },
    );
    add_side_effect(SignIn, &sign_in, |names| {
        format!("If you signed in to {names} in Cursor, you may have to sign in again.")
    });
}

/// Returns whether `server` may use OAuth. A remote server with a secret header and no `auth` does not.
fn may_use_oauth(server: &Server) -> bool {
    let config = server.get_config();
    let mut headers = config.iter_members(ServerField::Headers);
    server.is_remote() && (config.auth.is_some() || !headers.any(|it| detection::is_secret_name(&it.key)))
}
