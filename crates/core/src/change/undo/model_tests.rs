//! Model-based test of random changes, external edits, undos and restores on the global file and
//! the files of several projects.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::change::{self, Change, ChangePlan};
use crate::config::ServerId;
use crate::history::{HistoryScope, get_comments};
use crate::jsonc::{Document, Edit, Pointer};
use crate::{Directories, FileId, Project, Result, Scope, UserContext, Workspace};

const NAMES: &[&str] = &["a", "b", "c", "d"];
/// The global file has the index 0, and the others are project files.
const FILE_COUNT: usize = 4;
const SCOPE: HistoryScope = HistoryScope::AllProjects;
const VARIABLES: &[&str] = &["LEFT", "RIGHT"];

#[derive(Debug, Clone, PartialEq)]
struct ModelEntry {
    id: ServerId,
    env: BTreeMap<&'static str, String>,
    comment: Option<String>,
}

/// The entries keyed by a model-only identity, which the files do not store.
type ModelState = BTreeMap<usize, ModelEntry>;

struct ModelRecord {
    before: ModelState,
    after: ModelState,
    file_ids: HashSet<FileId>,
    is_undo: bool,
    /// The indexes of the records that this record reverted.
    reverted: Vec<usize>,
}

#[derive(Debug, Clone)]
enum ModelOperation {
    Add(usize, &'static str),
    /// Adds an entry under a server name that the latest record made available.
    ReuseName,
    Set(&'static str),
    Unset(&'static str),
    Rename(&'static str),
    /// Renames and edits in one change, as saving the server form does.
    RenameAndSet(&'static str, &'static str),
    ToggleEnabled,
    /// The argument is the index of the target file, as in `Copy` and `Add`.
    Move(usize),
    Copy(usize),
    /// Sets a variable of every entry with the same name, in one change.
    SetEverywhere(&'static str),
    Remove,
    ExternalAdd(usize),
    ExternalSet(&'static str),
    ExternalRename,
    ExternalToggleEnabled,
    ExternalRemove,
    UndoLatest,
    UndoById,
    /// Undoes the second latest record, which is the most likely to conflict with the latest.
    UndoPrevious,
    Restore,
}

fn generate_operation() -> impl Strategy<Value = ModelOperation> {
    prop_oneof![
        2 => (0..FILE_COUNT, select(NAMES)).prop_map(|(file_index, name)| ModelOperation::Add(file_index, name)),
        8 => Just(ModelOperation::ReuseName),
        6 => Just(ModelOperation::UndoPrevious),
        3 => select(VARIABLES).prop_map(ModelOperation::Set),
        1 => select(VARIABLES).prop_map(ModelOperation::Unset),
        3 => select(NAMES).prop_map(ModelOperation::Rename),
        2 => (select(NAMES), select(VARIABLES)).prop_map(|(name, key)| ModelOperation::RenameAndSet(name, key)),
        5 => select(vec![ModelOperation::ToggleEnabled, ModelOperation::ToggleEnabled, ModelOperation::Remove]),
        5 => (0..FILE_COUNT).prop_map(ModelOperation::Move),
        2 => (0..FILE_COUNT).prop_map(ModelOperation::Copy),
        2 => select(VARIABLES).prop_map(ModelOperation::SetEverywhere),
        1 => (0..FILE_COUNT).prop_map(ModelOperation::ExternalAdd),
        1 => select(VARIABLES).prop_map(ModelOperation::ExternalSet),
        2 => select(vec![ModelOperation::ExternalRename, ModelOperation::ExternalToggleEnabled, ModelOperation::ExternalRemove]),
        12 => select(vec![ModelOperation::UndoLatest, ModelOperation::UndoById, ModelOperation::UndoById, ModelOperation::UndoById, ModelOperation::Restore]),
    ]
}

impl ModelEntry {
    fn to_value(&self) -> Value {
        json!({"command": "srv", "env": self.env})
    }
}

struct UndoSimulation {
    directories: Directories,
    state: ModelState,
    records: Vec<ModelRecord>,
    /// Generates unique identities, values and names for external edits.
    counter: usize,
    /// Entries edited externally since their file was last recorded. A second edit would make their identity
    /// ambiguous.
    unobserved: BTreeSet<usize>,
    has_external_edit: bool,
    /// Whether records are rewritten as release 0.1.0 stored them, without `relocations`.
    uses_released_format: bool,
    /// Release 0.1.0 had only the global file and one project.
    file_count: usize,
    _home: TempDir,
}

impl UndoSimulation {
    fn new(uses_released_format: bool) -> Self {
        let home = tempfile::tempdir().unwrap();
        let directories = Directories::from_home(home.path());
        let mut simulation = Self {
            directories,
            state: ModelState::new(),
            records: Vec::new(),
            counter: 0,
            unobserved: BTreeSet::new(),
            has_external_edit: false,
            uses_released_format,
            file_count: if uses_released_format { 2 } else { FILE_COUNT },
            _home: home,
        };
        for (file_index, name) in (0..simulation.file_count).map(|index| (index, "a")).chain([(0, "b")]) {
            simulation.counter += 1;
            simulation.add_external_entry(simulation.get_file_id(file_index), name);
        }
        simulation.unobserved.clear();
        simulation.has_external_edit = false;
        simulation
    }

    /// Loads the global file and at most one project, which varies between operations.
    fn load_workspace(&self) -> Workspace {
        let project = self.get_project(self.counter % self.file_count);
        Workspace::load(UserContext::load(self.directories.clone(), Default::default()), project)
    }

    fn load_all_projects(&self) -> Workspace {
        self.load_workspace().with_projects((1..self.file_count).filter_map(|index| self.get_project(index)))
    }

    fn get_project(&self, file_index: usize) -> Option<Project> {
        (file_index > 0).then(|| Project { root: self.directories.home.join(format!("project{file_index}")) })
    }

    fn get_file_id(&self, file_index: usize) -> FileId {
        match self.get_project(file_index % self.file_count) {
            None => FileId::new(Scope::Global, &self.directories.get_global_config_path()),
            Some(project) => FileId::new(Scope::Project, &project.get_config_path()),
        }
    }

    fn create_entry(&self, file_id: FileId, name: &str) -> ModelEntry {
        let env = [("ORIGIN", format!("n{}", self.counter)), ("LEFT", "initial".into())].into();
        ModelEntry { id: ServerId { file_id, name: name.into(), on: true }, env, comment: None }
    }

    fn apply_operation(&mut self, operation: &ModelOperation, index: Index) {
        self.counter += 1;
        let workspace = self.load_workspace();
        match *operation {
            ModelOperation::Add(file_index, name) => self.add_entry(self.get_file_id(file_index), name),
            ModelOperation::ReuseName => {
                let is_free = |id: &&ServerId| {
                    self.state
                        .values()
                        .all(|entry| (entry.id.file_id, &entry.id.name) != (id.file_id, &id.name))
                };
                let earlier = self.records.last().into_iter().flat_map(|record| record.before.values());
                let Some(id) = earlier.map(|entry| &entry.id).find(is_free) else { return };
                let Some(name) = NAMES.iter().find(|name| **name == id.name) else { return };
                self.add_entry(id.file_id, name);
            }
            ModelOperation::ExternalAdd(file_index) => {
                self.add_external_entry(self.get_file_id(file_index), &format!("added{}", self.counter))
            }
            ModelOperation::UndoLatest => {
                let undone = self.find_undone_indexes();
                let is_candidate = |index: &usize| !undone.contains(index) && !self.records[*index].is_undo;
                match (0..self.records.len()).rev().find(is_candidate) {
                    Some(index) => self.commit_undo(change::undo_latest(&workspace, SCOPE), index),
                    None => assert!(change::undo_latest(&workspace, SCOPE).is_err()),
                }
            }
            ModelOperation::UndoById | ModelOperation::UndoPrevious | ModelOperation::Restore
                if self.records.is_empty() => {}
            ModelOperation::UndoById | ModelOperation::UndoPrevious => {
                let index = match operation {
                    ModelOperation::UndoById => index.index(self.records.len()),
                    _ => self.records.len().saturating_sub(2),
                };
                let planned = change::revert_record(&workspace, SCOPE, index as u64 + 1);
                assert!(
                    !planned.as_ref().is_ok_and(Change::is_empty),
                    "reverting record index {index} returned an empty change"
                );
                self.commit_undo(planned, index);
            }
            ModelOperation::Restore => self.commit_restore(index.index(self.records.len())),
            _ if self.state.is_empty() => {}
            _ => {
                let identity = *self.state.keys().nth(index.index(self.state.len())).unwrap();
                match *operation {
                    ModelOperation::SetEverywhere(key) => self.set_in_all_files(identity, key),
                    _ => self.apply_entry_operation(&self.load_all_projects(), operation, identity),
                }
            }
        }
        self.assert_files_match();
    }

    fn add_entry(&mut self, file_id: FileId, name: &str) {
        let (entry, mut expected) = (self.create_entry(file_id, name), self.state.clone());
        let planned = change::add_server(&self.load_all_projects(), file_id, name, entry.to_value());
        expected.insert(self.counter, entry);
        self.commit_edit(planned, expected);
    }

    fn set_in_all_files(&mut self, identity: usize, key: &'static str) {
        let (workspace, mut expected) = (self.load_all_projects(), self.state.clone());
        let (mut plan, value) = (ChangePlan::new(&workspace, "Set everywhere"), format!("v{}", self.counter));
        for entry in expected.values_mut().filter(|it| it.id.name == self.state[&identity].id.name) {
            entry.env.insert(key, value.clone());
            let edit = Edit::Set(entry.id.get_pointer().join("env").join(key), value.as_str().into());
            plan.edit_file(entry.id.file_id, vec![edit]).unwrap();
        }
        self.commit_edit(plan.build_change(), expected);
    }

    fn apply_entry_operation(&mut self, workspace: &Workspace, operation: &ModelOperation, identity: usize) {
        let (old, value) = (self.state[&identity].clone(), format!("v{}", self.counter));
        let (server, pointer) = (workspace.get_server(&old.id).unwrap(), old.id.get_pointer());
        let set_variable = |key: &str| Edit::Set(pointer.join("env").join(key), value.as_str().into());
        let (mut new, mut expected) = (old.clone(), self.state.clone());
        match *operation {
            ModelOperation::Set(key) | ModelOperation::ExternalSet(key) => {
                drop(new.env.insert(key, value.clone()))
            }
            ModelOperation::Unset(key) if new.env.remove(key).is_none() => return,
            ModelOperation::Rename(name) => new.id.name = name.into(),
            ModelOperation::RenameAndSet(name, key) => {
                new.id.name = name.into();
                new.env.insert(key, value.clone());
            }
            ModelOperation::ExternalRename => new.id.name = format!("renamed{}", self.counter),
            ModelOperation::ToggleEnabled | ModelOperation::ExternalToggleEnabled => new.id.on = !old.id.on,
            ModelOperation::Move(file_index) | ModelOperation::Copy(file_index) => {
                let is_source = self.get_file_id(file_index) == old.id.file_id;
                new.id.file_id = self.get_file_id(file_index + usize::from(is_source));
                // A copy from the global file to the open project is an override, which is on.
                let is_override =
                    (old.id.file_id, new.id.file_id) == (self.get_file_id(0), self.get_file_id(1));
                new.id.on |= is_override && matches!(operation, ModelOperation::Copy(_));
            }
            _ => {}
        }
        match operation {
            ModelOperation::Copy(_) => {
                expected.insert(self.counter, ModelEntry { comment: None, ..new.clone() })
            }
            ModelOperation::Remove | ModelOperation::ExternalRemove => expected.remove(&identity),
            _ => expected.insert(identity, new.clone()),
        };
        let planned = match *operation {
            ModelOperation::Set(key) => change::set_field(
                workspace,
                &server,
                &Pointer::from_segments(["env", key]),
                value.as_str().into(),
            ),
            ModelOperation::Unset(key) => {
                change::unset_field(workspace, &server, &Pointer::from_segments(["env", key]))
            }
            ModelOperation::Rename(name) => change::rename_server(workspace, &server, name),
            ModelOperation::RenameAndSet(name, key) => {
                let mut plan = ChangePlan::new(workspace, format!("Rename {} to {name}", old.id.name));
                plan.edit_file(old.id.file_id, vec![set_variable(key)]).unwrap();
                plan.rename_entry(&old.id, name).and_then(|()| plan.build_change())
            }
            ModelOperation::ToggleEnabled => {
                change::set_servers_enabled(workspace, &[server], new.id.on, false)
            }
            ModelOperation::Move(_) | ModelOperation::Copy(_) => {
                let removes_source = matches!(operation, ModelOperation::Move(_));
                let options = change::TransferOptions { removes_source, skips_invalid_targets: false };
                change::transfer_servers(workspace, &[server], &[new.id.file_id], options)
            }
            ModelOperation::Remove => change::remove_servers(workspace, &[server]),
            _ => {
                let has_duplicate = self.state.values().filter(|entry| entry.env == old.env).count() > 1;
                if has_duplicate || !self.unobserved.insert(identity) {
                    return;
                }
                let edit = match *operation {
                    ModelOperation::ExternalSet(key) => set_variable(key),
                    ModelOperation::ExternalRename => Edit::Rename(pointer.clone(), new.id.name),
                    ModelOperation::ExternalToggleEnabled => {
                        Edit::Move(pointer.clone(), new.id.get_pointer())
                    }
                    _ => Edit::Cut(pointer.clone()),
                };
                self.apply_external_edit(old.id.file_id, edit);
                self.state = expected;
                return;
            }
        };
        self.commit_edit(planned, expected);
    }

    fn add_external_entry(&mut self, file_id: FileId, name: &str) {
        let comment = format!("// about entry {}", self.counter);
        let entry = ModelEntry { comment: Some(comment.clone()), ..self.create_entry(file_id, name) };
        let source =
            Document::parse(format!("{{\n{comment}\n\"entry\": {:#}\n}}", entry.to_value())).unwrap();
        let fragment = source.extract_fragment_with_comments(&Pointer::from_segments(["entry"])).unwrap();
        self.apply_external_edit(file_id, Edit::Put(entry.id.get_pointer(), fragment, None));
        self.state.insert(self.counter, entry);
    }

    fn apply_external_edit(&mut self, file_id: FileId, edit: Edit) {
        let path = self.load_all_projects().get_file(file_id).unwrap().path.clone();
        let document = Document::parse(fs::read_to_string(&path).unwrap_or_default()).unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, document.apply_edits(vec![edit]).unwrap().text()).unwrap();
        self.has_external_edit = true;
    }

    fn commit_edit(&mut self, planned: Result<Change>, expected: ModelState) {
        assert_eq!(planned.is_ok(), has_unique_names(&expected), "{:?}", planned.as_ref().err());
        let Some(id) = planned
            .ok()
            .and_then(|change| self.commit_and_record_change(&change, expected, false, Vec::new()))
        else {
            return;
        };
        if self.uses_released_format {
            let path = self.directories.data.join(format!("history/{id:08}.json"));
            let text = fs::read_to_string(&path).unwrap();
            let (header, body) = text.split_once('\n').unwrap();
            let mut body: Value = serde_json::from_str(body).unwrap();
            body.as_object_mut().unwrap().remove("relocations");
            fs::write(path, format!("{header}\n{body}\n")).unwrap();
        }
    }

    fn commit_undo(&mut self, planned: Result<Change>, index: usize) {
        let expected = self.revert_record(index).filter(|_| !self.find_undone_indexes().contains(&index));
        match planned {
            Ok(change) => {
                let expected = expected.unwrap_or_else(|| {
                    panic!("expected a conflict error for `{}`, got a change", change.title)
                });
                self.commit_and_record_change(&change, expected, true, vec![index]);
            }
            Err(error) => {
                assert!(
                    expected.is_none_or(|state| describe_state(&state) == describe_state(&self.state)),
                    "{error}"
                );
                assert!(
                    self.has_external_edit
                        || !["elsewhere", "external edit"].iter().any(|it| error.to_string().contains(it)),
                    "{error}"
                );
            }
        }
    }

    fn commit_restore(&mut self, index: usize) {
        let mut expected = self.state.clone();
        for record in self.records[index..].iter().rev() {
            expected.retain(|_, entry| !record.file_ids.contains(&entry.id.file_id));
            let earlier = record.before.clone().into_iter();
            expected.extend(earlier.filter(|(_, entry)| record.file_ids.contains(&entry.id.file_id)));
        }
        let change = change::restore_version(&self.load_workspace(), SCOPE, index as u64 + 1).unwrap();
        let later = (index + 1..self.records.len()).filter(|later| !self.records[*later].file_ids.is_empty());
        let reverted = std::iter::once(index).chain(later).collect();
        self.commit_and_record_change(&change, expected, false, reverted);
    }

    fn commit_and_record_change(
        &mut self,
        change: &Change,
        expected: ModelState,
        is_undo: bool,
        reverted: Vec<usize>,
    ) -> Option<u64> {
        let Some(id) = change::commit_change(&self.load_workspace(), change).unwrap() else {
            assert_eq!(describe_state(&expected), describe_state(&self.state));
            return None;
        };
        let files = self.load_all_projects().files;
        let written = files.iter().filter(|file| change.files.iter().any(|it| it.path == file.path));
        let file_ids: HashSet<_> = written.map(|file| file.id).collect();
        self.unobserved
            .retain(|identity| self.state.get(identity).is_some_and(|it| !file_ids.contains(&it.id.file_id)));
        let before = std::mem::replace(&mut self.state, expected.clone());
        self.records.push(ModelRecord { before, after: expected, file_ids, is_undo, reverted });
        assert_eq!(id, self.records.len() as u64);
        Some(id)
    }

    fn find_undone_indexes(&self) -> BTreeSet<usize> {
        let mut undone = BTreeSet::new();
        for (index, record) in self.records.iter().enumerate().rev() {
            if !undone.contains(&index) {
                undone.extend(record.reverted.iter().copied());
            }
        }
        undone
    }

    /// Returns the state with the record `index` reverted, or `None` if a later change conflicts.
    fn revert_record(&self, index: usize) -> Option<ModelState> {
        let (ModelRecord { before, after, .. }, mut state) = (&self.records[index], self.state.clone());
        for identity in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            match (before.get(identity), after.get(identity), self.state.get(identity)) {
                (before, after, _) if before == after => {}
                (None, _, None) | (_, None, Some(_)) => {}
                (Some(before), None, None) => {
                    if !self.state.values().any(|entry| entry.id == before.id && entry.env == before.env) {
                        state.insert(*identity, before.clone());
                    }
                }
                (None, Some(after), Some(current)) if current.env == after.env => {
                    drop(state.remove(identity))
                }
                (Some(before), Some(after), Some(current)) => {
                    let id = ServerId {
                        file_id: revert_field(before.id.file_id, after.id.file_id, current.id.file_id)?,
                        name: revert_field(&before.id.name, &after.id.name, &current.id.name)?.clone(),
                        on: revert_field(before.id.on, after.id.on, current.id.on)?,
                    };
                    let mut env = current.env.clone();
                    for key in VARIABLES {
                        match revert_field(before.env.get(key), after.env.get(key), current.env.get(key))? {
                            Some(value) => env.insert(key, value.clone()),
                            None => env.remove(key),
                        };
                    }
                    state.insert(*identity, ModelEntry { id, env, comment: current.comment.clone() });
                }
                _ => return None,
            }
        }
        has_unique_names(&state).then_some(state)
    }

    fn assert_files_match(&self) {
        let workspace = self.load_all_projects();
        let describe = |server: crate::config::Server| {
            let mut value = server.get_entry().to_value();
            value.sort_all_objects();
            format!("{:?} {value} {:?}", server.get_id(), Vec::from_iter(get_comments(&server)))
        };
        let texts: String = workspace.files.iter().map(|file| file.get_text()).collect();
        assert_eq!(
            workspace.iter_servers().map(describe).collect::<BTreeSet<_>>(),
            describe_state(&self.state),
            "{texts}"
        );
        let comment_count = self.state.values().filter(|entry| entry.comment.is_some()).count();
        assert_eq!(
            texts.matches("//").count(),
            comment_count,
            "comment count differs from the model: {texts}"
        );
        assert_eq!(
            texts.matches("\"command\"").count(),
            self.state.len(),
            "entry count differs from the model: {texts}"
        );
    }
}

fn revert_field<T: PartialEq>(before: T, after: T, current: T) -> Option<T> {
    if before == after { Some(current) } else { (current == after || current == before).then_some(before) }
}

fn has_unique_names(state: &ModelState) -> bool {
    state.values().map(|entry| (entry.id.file_id, &entry.id.name)).collect::<HashSet<_>>().len()
        == state.len()
}

fn describe_state(state: &ModelState) -> BTreeSet<String> {
    state.values().map(|it| format!("{:?} {} {:?}", it.id, it.to_value(), it.comment.as_slice())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn files_match_model_after_undo_and_restore(
        operations in prop::collection::vec((generate_operation(), any::<Index>()), 1..30),
        uses_released_format in any::<bool>(),
    ) {
        let mut simulation = UndoSimulation::new(uses_released_format);
        for (operation, index) in &operations {
            simulation.apply_operation(operation, *index);
        }
    }
}
