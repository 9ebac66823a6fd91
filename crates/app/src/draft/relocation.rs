//! Tracks a draft's entry when it is externally renamed, enabled, disabled, moved or deleted.

use std::sync::Arc;

use super::model::{Draft, DraftTarget};
use mcpdesk_core::config::{ConfigFile, Server, ServerId};
use mcpdesk_core::cursor::{ServerConfig, ServerField};
use mcpdesk_core::jsonc::{Edit, Excerpt, InsertPosition, Node};
use mcpdesk_core::secrets::launcher;
use mcpdesk_core::{Workspace, import};

impl Draft {
    /// Returns `true` if `base` contains the draft's entry and `theirs` parses but does not contain it.
    pub(super) fn is_entry_missing_from(&self, theirs: &ConfigFile) -> bool {
        let DraftTarget::Server { server } = &self.target else { return false };
        theirs.as_document().is_some()
            && get_entry(&self.base, server).is_some()
            && get_entry(theirs, server).is_none()
    }

    /// Retargets the draft to its entry's successor. The new `base` is the successor's file with the previous
    /// entry text substituted, so that other changes to the entry merge as external changes.
    pub(super) fn retarget_entry(&mut self, workspace: &Workspace) -> Option<()> {
        let (DraftTarget::Server { server: old_id }, Some((key, _))) = (&self.target, &self.entry_location)
        else {
            return None;
        };
        let old_entry = get_entry(&self.base, old_id)?;
        let successor = self.find_relocated_entry(workspace, old_id, old_entry)?;
        let new_id = successor.get_id();
        let old_text = Excerpt::from_span(self.base.get_text(), old_entry.span.clone()).to_display_text();
        let base_text = Excerpt::from_span(successor.file.get_text(), successor.get_entry().span.clone())
            .replace_in_file(&old_text);
        let base = Arc::new(successor.file.with_contents(Some(base_text.into())));

        // A fix in the draft may have enabled or disabled the entry.
        let new_key = ServerId { on: if key.on == old_id.on { new_id.on } else { key.on }, ..new_id.clone() };
        let switch = (new_key != new_id).then(|| Edit::Move(new_id.get_pointer(), new_key.get_pointer()));
        let document = base.as_document()?.apply_edits(switch.into_iter().collect()).ok()?;

        let mut moved = self.clone();
        if self.name == old_id.name {
            moved.name.clone_from(&new_id.name);
        }
        moved.other_file = workspace.find_counterpart_file(new_id.file_id).cloned();
        (moved.base, moved.entry_location) = (base, Some((new_key, 0..0)));
        moved.target = DraftTarget::Server { server: new_id };
        moved.set_file_text(document.text(), &workspace.user.secret_overrides)?;
        moved.revision += 1;
        *self = moved;
        Some(())
    }

    /// Sets `masked_file_text` to `theirs` with the deleted entry reinserted. Does not modify `text`.
    pub(super) fn reinsert_entry(&mut self, theirs: &ConfigFile, workspace: &Workspace) -> Option<()> {
        let (DraftTarget::Server { server }, Some((key, _))) = (&self.target, &self.entry_location) else {
            return None;
        };
        let (base, document) = (self.base.as_document()?, theirs.as_document()?);
        let mut fragment = base.extract_fragment_with_comments(&server.get_pointer())?;
        // Skip comments that the deletion left in `theirs`.
        fragment.leading_comments.retain(|comment| !theirs.get_text().contains(comment));
        fragment.trailing_comment.take_if(|comment| theirs.get_text().contains(&*comment));
        let section = base.get(&server.get_pointer().split_last()?.0)?;
        let predecessor = section.members().take_while(|it| it.key != server.name).last();
        let position = predecessor.map_or(InsertPosition::First, |it| InsertPosition::After(&it.key));
        let edit = Edit::from_fragment(key.get_pointer(), fragment, position);
        self.set_file_text(document.apply_edits(vec![edit]).ok()?.text(), &workspace.user.secret_overrides)
    }

    /// Finds the renamed or moved `entry` in `workspace`. Only entries added since `base` are candidates, so
    /// a deleted project entry never matches the global entry that it overrode. Returns `None` if the match
    /// is ambiguous.
    fn find_relocated_entry<'a>(
        &self,
        workspace: &'a Workspace,
        id: &ServerId,
        entry: &Node,
    ) -> Option<Server<'a>> {
        let is_new = |server: &Server| {
            let before =
                if server.get_file_id() == id.file_id { Some(&self.base) } else { self.other_file.as_ref() };
            before.is_some_and(|file| {
                file.as_document().is_some() && get_entry(file, &server.get_id()).is_none()
            })
        };
        // An entry in the other config file is not a candidate if it was only enabled or disabled.
        let was_switched = |server: &Server| {
            let switched = ServerId { on: !server.is_enabled(), ..server.get_id() };
            server.get_file_id() != id.file_id
                && self.other_file.as_ref().is_some_and(|it| get_entry(it, &switched).is_some())
        };
        let candidates: Vec<_> =
            workspace.iter_servers().filter(|it| is_new(it) && !was_switched(it)).collect();
        let identity = get_entry_identity(entry);
        let criteria: [&dyn Fn(&Server) -> bool; 5] = [
            &|it| it.get_name() == id.name && it.get_file_id() == id.file_id,
            &|it| it.get_name() == id.name,
            &|it| it.get_entry().has_same_value(entry),
            &|it| has_same_launch_fields(it.get_entry(), entry),
            &|it| identity.is_some() && get_entry_identity(it.get_entry()) == identity,
        ];
        let mut match_lists =
            criteria.iter().map(|test| candidates.iter().filter(|it| test(it)).collect::<Vec<_>>());
        match match_lists.find(|matches| !matches.is_empty())?[..] {
            [only] => Some(*only),
            _ => None,
        }
    }
}

pub(super) fn get_entry<'a>(file: &'a ConfigFile, id: &ServerId) -> Option<&'a Node> {
    file.as_document()?.get(&id.get_pointer())
}

fn has_same_launch_fields(first: &Node, other: &Node) -> bool {
    let [first, other] = [first, other].map(launcher::unwrap_launcher);
    (first[ServerField::Url].is_string() || first[ServerField::Command].is_string())
        && [ServerField::Url, ServerField::Command, ServerField::Args]
            .into_iter()
            .all(|field| first[field] == other[field])
}

/// Returns an identifier of `entry` that is independent of its version, options and URL path.
fn get_entry_identity(entry: &Node) -> Option<String> {
    match ServerConfig::new(entry).get_inner_server().url {
        Some((_, url)) => {
            url::Url::parse(url).ok().filter(url::Url::has_host).map(|it| it.origin().ascii_serialization())
        }
        None => import::identify_server(launcher::unwrap_launcher(entry).as_object()?),
    }
}
