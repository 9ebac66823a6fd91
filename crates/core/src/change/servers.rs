//! Changes to server entries and their fields.

mod batch;
mod copies;
mod distribute;
mod duplicate;
mod error;
mod machine_paths;
mod paths;
mod promote;
mod transfer;
mod transfer_error;

use serde_json::Value;

pub use self::batch::{remove_servers, set_servers_enabled};
pub use self::copies::{CopyState, compare_all_copies, compare_copies};
pub use self::distribute::{TransferOptions, transfer_servers};
pub use self::duplicate::duplicate_server;
pub use self::error::ServerEditError;
pub use self::promote::{find_promotion_source, promote_servers};
use super::{Change, ChangePlan};
use crate::config::{Server, ServerId, get_section_key};
use crate::cursor::ServerField;
use crate::history::Relocation;
use crate::jsonc::{Document, Edit, Node, Pointer};
use crate::secrets::{launcher, reject_mask_characters};
use crate::{FileId, Result, Workspace, cursor};

pub fn add_server(workspace: &Workspace, file_id: FileId, name: &str, entry: Value) -> Result<Change> {
    let id = ServerId { file_id, name: name.into(), on: true };
    reject_mask_characters(&entry.to_string(), "")?;
    let mut plan = ChangePlan::new(workspace, format!("Add {name}"));
    plan.require_available_name(file_id, name)?;
    plan.edit_file(file_id, vec![Edit::Set(id.get_pointer(), entry)])?;
    plan.select_server(id);
    plan.build_change()
}

/// Sets `field` to `value`. For a launcher entry, `field` is relative to the unwrapped entry.
pub fn set_field(workspace: &Workspace, server: &Server, field: &Pointer, value: Value) -> Result<Change> {
    reject_mask_characters(
        &value.to_string(),
        &server.get_entry().resolve_pointer(field).map(|old| old.to_value().to_string()).unwrap_or_default(),
    )?;
    let at = find_new_array_pointer(server, field)?.unwrap_or_else(|| field.clone());
    let plan = ChangePlan::new(workspace, format!("Set {} of {}", field.to_dotted_path(), server.get_name()));
    edit_field(plan, server, |entry| Edit::Set(entry.concat(&at), value))
}

/// Returns the JSON pointer for appending if `field` is index 0 of a missing array. Fails if `field` is any
/// other index of a missing array.
fn find_new_array_pointer(server: &Server, field: &Pointer) -> Result<Option<Pointer>> {
    let is_missing_list = |at: &Pointer| {
        [ServerField::Args.to_pointer(), ServerField::Auth.to_pointer().join(cursor::SCOPES)].contains(at)
            && launcher::unwrap_launcher(server.get_entry()).pointer(at.as_str()).is_none_or(Value::is_null)
    };
    match field.split_last().filter(|(parent, _)| is_missing_list(parent)) {
        None => Ok(None),
        Some((list, step)) if step == "0" || step == Pointer::END => Ok(Some(list.join(Pointer::END))),
        Some((array, _)) => {
            Err(ServerEditError::MissingArray { server: server.get_name().into(), field: array }.into())
        }
    }
}

pub fn unset_field(workspace: &Workspace, server: &Server, field: &Pointer) -> Result<Change> {
    if launcher::unwrap_launcher(server.get_entry()).pointer(field.as_str()).is_none() {
        return Err(
            ServerEditError::MissingField { server: server.get_name().into(), field: field.clone() }.into()
        );
    }
    let plan =
        ChangePlan::new(workspace, format!("Remove {} from {}", field.to_dotted_path(), server.get_name()));
    edit_field(plan, server, |entry| Edit::Delete(entry.concat(field)))
}

fn edit_field(mut plan: ChangePlan, server: &Server, edit: impl FnOnce(&Pointer) -> Edit) -> Result<Change> {
    let (raw_entry, root) = (server.get_entry().to_value(), Pointer::default());
    let edit = match launcher::unwrap_entry(&raw_entry) {
        None => edit(&server.get_pointer()),
        Some(inner) => {
            let inner =
                Document::parse(inner.to_string()).unwrap_or_default().apply_edits(vec![edit(&root)])?;
            Edit::Set(
                server.get_pointer(),
                launcher::rewrap_entry(inner.root().map(Node::to_value).unwrap_or_default(), &raw_entry),
            )
        }
    };
    plan.edit_file(server.get_file_id(), vec![edit])?;
    plan.select_server(server.get_id());
    plan.build_change()
}

/// Parses a dotted path such as `args.0`. After `env.` or `headers.`, the remainder is one key, including any
/// dots.
pub fn parse_field_pointer(field: &str) -> Result<Pointer> {
    if field.is_empty() || field.starts_with('.') || field.ends_with('.') {
        return Err(ServerEditError::InvalidFieldPath { input: field.into() }.into());
    }
    Ok(match field.split_once('.') {
        Some((table, key))
            if matches!(ServerField::from_key(table), Some(ServerField::Env | ServerField::Headers)) =>
        {
            Pointer::from_segments([table, key])
        }
        _ => Pointer::from_segments(field.split('.')),
    })
}

pub fn rename_server(workspace: &Workspace, server: &Server, name: &str) -> Result<Change> {
    let mut plan = ChangePlan::new(workspace, format!("Rename {} to {name}", server.get_name()));
    plan.rename_entry(&server.get_id(), name)?;
    plan.rename_in_allowlist(server.get_name(), name)?;
    plan.build_change()
}

impl ChangePlan<'_> {
    /// Fails if `name` is invalid, or is the name of an enabled or disabled entry in `file_id`.
    pub fn require_available_name(&self, file_id: FileId, name: &str) -> Result<()> {
        let file = self.current.get_file(file_id)?;
        if file
            .require_document()?
            .get(&Pointer::from_segments([get_section_key(true)]))
            .is_some_and(|it| it.as_array().is_some())
        {
            return Err(ServerEditError::SectionIsArray { path: file.path.clone() }.into());
        }
        reject_mask_characters(name, "")?;
        if name.trim().is_empty() || name.contains(char::is_control) {
            return Err(ServerEditError::InvalidName.into());
        }
        match [true, false].into_iter().find(|&on| self.current.find_server(file_id, name, on).is_some()) {
            None => Ok(()),
            Some(is_enabled) => {
                Err(ServerEditError::NameTaken { scope: file_id.get_scope(), name: name.into(), is_enabled }
                    .into())
            }
        }
    }

    pub fn rename_entry(&mut self, server: &ServerId, name: &str) -> Result<()> {
        let target = ServerId { name: name.into(), ..server.clone() };
        if server.name != name {
            self.require_available_name(server.file_id, name)?;
            self.edit_file(server.file_id, vec![Edit::Rename(server.get_pointer(), name.into())])?;
            self.change.relocations.push(Relocation { from: server.clone(), to: Some(target.clone()) });
        }
        self.select_server(target);
        Ok(())
    }

    /// Removes the `disabledMcpServers` object if it contains no comments and `removed_server` was its last
    /// entry.
    pub(super) fn remove_empty_disabled_section(&mut self, removed_server: &Server) -> Result<()> {
        let (document, at) = (
            self.current.get_file(removed_server.get_file_id())?.require_document()?,
            Pointer::from_segments([get_section_key(false)]),
        );
        let is_empty =
            |node: &Node| node.members().next().is_none() && document.find_comments_in(&node.span).is_empty();
        if !removed_server.is_enabled()
            && document.root().and_then(|root| root.get(cursor::DISABLED_SERVERS)).is_some_and(is_empty)
        {
            self.edit_file(removed_server.get_file_id(), vec![Edit::Remove(at)])?;
        }
        Ok(())
    }
}
