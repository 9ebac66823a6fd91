//! Matches the entries of two consecutive versions of the config files.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::{HistoryRecord, Relocation};
use crate::Workspace;
use crate::config::{Server, ServerId};

/// Maps entry ids between two versions. An entry in none of the fields has the same id in both.
#[derive(Default)]
pub struct EntryMapping {
    pub relocated: HashMap<ServerId, ServerId>,
    pub removed: HashSet<ServerId>,
    pub added: HashSet<ServerId>,
}

impl EntryMapping {
    /// `record` is the change from `before` to `after`, or `None` for an external edit. If `record` has no
    /// `relocations` (older releases wrote none), unambiguous relocations are inferred.
    pub fn new(before: &Workspace, after: &Workspace, record: Option<&HistoryRecord>) -> Self {
        let (mut mapping, versions) = (Self::default(), [before, after]);
        let recorded = record.map_or(&[][..], |record| &record.body.relocations);
        let paths = record.map_or(&[][..], |record| &record.metadata.header.paths);
        let mut sources = HashSet::new();
        for Relocation { from, to } in recorded {
            let Some(from) = from.resolve_id(before, paths) else { continue };
            sources.insert(from.clone());
            mapping.relocated.extend(to.as_ref().and_then(|to| Some((from, to.resolve_id(after, paths)?))));
        }
        let targets: HashSet<_> = mapping.relocated.values().collect();
        let is_reassigned = |id: &ServerId| sources.contains(id) || targets.contains(id);
        mapping.removed = (before.iter_servers().map(|server| server.get_id()))
            .filter(|id| {
                !mapping.relocated.contains_key(id) && (is_reassigned(id) || find_entry(after, id).is_none())
            })
            .collect();
        mapping.added = (after.iter_servers().map(|server| server.get_id()))
            .filter(|id| !targets.contains(id) && (is_reassigned(id) || find_entry(before, id).is_none()))
            .collect();
        if !recorded.is_empty() {
            return mapping;
        }

        let get_value = |server: &Server| server.get_entry().to_value();
        mapping.pair_entries_by_key(versions, |it| (it.get_file_id(), it.get_name().to_owned()));
        mapping.pair_entries_by_key(versions, |it| (it.get_name().to_owned(), get_value(it)));
        mapping.pair_entries_by_key(versions, |it| (it.get_file_id(), get_value(it)));
        // Saving the server form can both rename and edit an entry, and a move can extract its secrets.
        match record.and_then(|record| record.metadata.header.get_original_verb()) {
            Some("Rename") => mapping.pair_entries_by_key(versions, |it| it.get_file_id()),
            Some("Move") => mapping.pair_entries_by_key(versions, |it| it.get_name().to_owned()),
            _ => {}
        }
        mapping
    }

    /// Returns the id of the entry `id` in the later version, or `None` if it was removed.
    pub fn map_id<'a>(&'a self, id: &'a ServerId) -> Option<&'a ServerId> {
        (!self.removed.contains(id)).then(|| self.relocated.get(id).unwrap_or(id))
    }

    /// Pairs a removed entry with an added entry if they are the only two for which `get_key` returns a given
    /// key.
    fn pair_entries_by_key<K: Eq + Hash>(
        &mut self,
        versions: [&Workspace; 2],
        get_key: impl Fn(&Server) -> K,
    ) {
        if self.removed.is_empty() || self.added.is_empty() {
            return;
        }
        let mut groups = HashMap::<K, [Vec<ServerId>; 2]>::new();
        for (side, ids) in [&self.removed, &self.added].into_iter().enumerate() {
            for server in ids.iter().filter_map(|id| find_entry(versions[side], id)) {
                groups.entry(get_key(&server)).or_default()[side].push(server.get_id());
            }
        }
        for [removed, added] in groups.into_values() {
            if let ([from], [to]) = (&removed[..], &added[..]) {
                self.removed.remove(from);
                self.added.remove(to);
                self.relocated.insert(from.clone(), to.clone());
            }
        }
    }
}

pub fn find_entry<'a>(workspace: &'a Workspace, id: &ServerId) -> Option<Server<'a>> {
    workspace.find_server(id.file_id, &id.name, id.on)
}

/// Returns the comments inside the entry of `server`, and its leading and trailing comments.
pub fn get_comments<'a>(server: &Server<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let document = server.document;
    document
        .find_comments_in(&server.get_span_with_comments())
        .iter()
        .map(move |span| document.get_source(span).trim_end())
}
