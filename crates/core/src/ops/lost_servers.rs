//! Detects that another program removed most entries of a config file.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

pub use crate::change::lost_servers::{ServerLoss, restore_lost_servers};
use crate::change::lost_servers::{collect_names, iter_entries};
use crate::config::ConfigFile;
use crate::filesystem::{git, resolve_symlinks};
use crate::history::{self, HistoryScope};
use crate::{UserContext, Workspace};

/// A record's time has a resolution of one second, and precedes the write of its files.
const RECORD_TIME_MARGIN: SignedDuration = SignedDuration::from_secs(5);

/// The latest version of a config file that parsed.
#[derive(Clone)]
pub struct Baseline {
    pub file: Arc<ConfigFile>,
    read_time: Timestamp,
}

impl Baseline {
    pub fn new(file: Arc<ConfigFile>) -> Self {
        Self { file, read_time: Timestamp::now() }
    }

    /// Whether `current` parses and lacks most entries, whatever removed them. Reads no file.
    pub fn has_lost_most(&self, current: &ConfigFile) -> bool {
        self.find_loss(current, &HashSet::new()).is_some()
    }

    /// Returns the entries that `current` lacks, unless mcpdesk or git removed them or the project is gone.
    pub fn find_outside_loss(&self, user: &UserContext, current: &ConfigFile) -> Option<ServerLoss> {
        let has_root = current.path.ancestors().nth(2).is_some_and(|root| root.is_dir());
        if !self.has_lost_most(current) || !has_root || git::has_head_moved_after(&current.path) {
            return None;
        }
        self.find_loss(current, &self.collect_own_removals(user))
    }

    fn find_loss(&self, current: &ConfigFile, excluded_names: &HashSet<String>) -> Option<ServerLoss> {
        current.as_document()?;
        let (old_names, current_names) = (collect_names(&self.file), collect_names(current));
        let renamed_values: HashSet<_> = iter_entries(current)
            .filter(|it| !old_names.contains(it.key.as_str()))
            .map(|it| it.value.to_value().to_string())
            .collect();
        let mut seen_names = HashSet::new();
        let entries: Vec<_> = iter_entries(&self.file)
            .filter(|it| !excluded_names.contains(it.key.as_str()) && seen_names.insert(&it.key))
            .collect();
        let names: Vec<_> = (entries.iter())
            .filter(|it| !current_names.contains(it.key.as_str()))
            .filter(|it| !renamed_values.contains(&it.value.to_value().to_string()))
            .map(|it| it.key.to_string())
            .collect();
        // Removing a file's only entry is an ordinary edit, unless the comments that make Cursor's link installer
        // discard a file disappear with it.
        let has_comments = |file: &ConfigFile| file.as_document().is_some_and(|it| !it.comments().is_empty());
        let min_count = if has_comments(&self.file) && !has_comments(current) { 1 } else { 2 };
        (names.len() >= min_count && names.len() * 2 > entries.len())
            .then(|| ServerLoss { source: self.file.clone(), names })
    }

    /// Returns the names that any mcpdesk process removed from the file since this version, from the history.
    fn collect_own_removals(&self, user: &UserContext) -> HashSet<String> {
        let (target, baseline_names) = (resolve_symlinks(&self.file.path), collect_names(&self.file));
        let workspace = Workspace::from_file(user.clone(), ConfigFile::clone(&self.file));
        let mut names = HashSet::new();
        for metadata in HistoryScope::AllProjects.list_records(&workspace) {
            let time = metadata.header.time.parse::<Timestamp>();
            if time.is_ok_and(|it| self.read_time.duration_since(it) > RECORD_TIME_MARGIN) {
                break;
            }
            // The record may name the file through another link.
            let Some(path) = metadata.header.paths.iter().find(|it| resolve_symlinks(it) == target) else {
                continue;
            };
            let mut recorded_file = ConfigFile::clone(&self.file);
            recorded_file.path.clone_from(path);
            let Ok(record) = metadata.load_record().inspect_err(history::log_skipped_record) else {
                continue;
            };
            let versions =
                record.get_versions(&Workspace::from_file(user.clone(), recorded_file), &Default::default());
            let [before, after] =
                versions.each_ref().map(|it| it.files.first().map_or_default(|file| collect_names(file)));
            if after == baseline_names {
                break;
            }
            names.extend(before.difference(&after).map(|name| name.to_string()));
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::ops::{PendingChange, servers};
    use crate::{Directories, Scope};

    const ORIGINAL: &str = r#"{
  "mcpServers": {
    // About a
    "a": { "command": "a" },
    "b": { "command": "b" } // About b
  },
  "disabledMcpServers": {
    "c": { "command": "c" }
  }
}
"#;

    fn create_workspace() -> (tempfile::TempDir, Workspace, Baseline) {
        let home = tempfile::tempdir().unwrap();
        let directories = Directories::from_home(home.path());
        crate::filesystem::write_file(&directories.get_global_config_path(), ORIGINAL.as_bytes()).unwrap();
        let workspace = Workspace::load(UserContext::load(directories, Arc::default()), None);
        let baseline = Baseline::new(workspace.files[0].clone());
        (home, workspace, baseline)
    }

    #[test]
    fn detects_only_the_loss_of_most_entries() {
        let (_home, workspace, baseline) = create_workspace();
        for (text, expected) in [
            (r#"{"mcpServers": {"new": {}}}"#, "a, b and c"),
            (r#"{"mcpServers": {"a": {}}}"#, "b and c"),
            ("", "a, b and c"),
            (r#"{"mcpServers": {"a": {}, "c": {}}}"#, ""),
            (r#"{"mcpServers": {"x": {"command": "a"}, "y": {"command": "b"}}}"#, ""),
            (r#"{"mcpServers": {"#, ""),
        ] {
            let current = baseline.file.with_contents(Some(text.to_owned().into()));
            let loss = baseline.find_outside_loss(&workspace.user, &current);
            assert_eq!(loss.map_or_default(|it| ServerLoss::format_names(&[it])), expected, "{text}");
        }
    }

    #[test]
    fn ignores_recorded_removals() {
        let (_home, mut workspace, baseline) = create_workspace();
        for name in ["a", "b"] {
            let server = workspace.find_scope_server(Scope::Global, name, true).unwrap();
            PendingChange::new(&workspace, servers::remove_servers(&workspace, &[server]).unwrap())
                .commit()
                .unwrap();
            workspace = workspace.reload();
        }
        assert!(baseline.has_lost_most(&workspace.files[0]));
        assert!(baseline.find_outside_loss(&workspace.user, &workspace.files[0]).is_none());
    }

    #[test]
    fn restores_comments_and_keeps_the_outside_write() {
        let (_home, workspace, baseline) = create_workspace();
        let restore_after_write = |text: &str| {
            fs::write(&baseline.file.path, text).unwrap();
            let workspace = workspace.reload();
            let loss = baseline.find_outside_loss(&workspace.user, &workspace.files[0]).unwrap();
            let change = restore_lost_servers(&workspace, baseline.file.id, &[loss]).unwrap();
            change.get_resulting_workspace(&workspace).files[0].get_text().to_owned()
        };
        assert_eq!(restore_after_write(""), ORIGINAL);
        assert_eq!(
            restore_after_write("{\n  \"mcpServers\": {\n    \"new\": {}\n  }\n}\n"),
            ORIGINAL.replace("    // About a", "    \"new\": {},\n    // About a")
        );
    }
}
