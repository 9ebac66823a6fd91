//! Copies the env file of an entry added to the global config file, so that the entry does not depend on the
//! project directory.

use std::path::Path;

use crate::Result;
use crate::change::ChangePlan;
use crate::config::ServerId;
use crate::cursor::{ServerField, env_file};
use crate::inventory;
use crate::jsonc::Edit;
use crate::secrets::Destination;

impl ChangePlan<'_> {
    /// `path` is the managed env file that `target` referenced in the project. If it contains user-defined
    /// lines, `envFile` is set to its absolute path and no copy is made.
    pub(in crate::change) fn copy_env_file(&mut self, path: &Path, target: &ServerId) -> Result<()> {
        let (workspace, pointer) = (self.before, target.get_pointer().join(ServerField::EnvFile.as_str()));
        if path.starts_with(workspace.user.directories.home.join(crate::cursor::CURSOR_DIRECTORY)) {
            return Ok(());
        }
        let text = env_file::read_env_file(path)?.unwrap_or_default();
        let find_secret =
            |key| workspace.user.secret_index.list_env_file_secrets(path).find(|secret| secret.key == key);
        let mut pairs: Vec<_> = env_file::parse_assignments(&text).collect();
        let entry = self.current.get_server(target)?.get_entry();
        pairs.retain(|pair| !inventory::overrides_env_variable(entry, pair.key));
        if pairs.is_empty() || pairs.iter().any(|pair| find_secret(pair.key).is_none()) {
            return self.edit_file(target.file_id, vec![Edit::Set(pointer, path.to_string_lossy().into())]);
        }
        let (new_path, raw_path) = self.allocate_env_file(target);
        for pair in pairs {
            self.store_secret(&target.name, pair.key, pair.value, Some(new_path.clone()), None)?;
            self.change.destination_summary.add_name(Destination::EnvFile, pair.key.into());
        }
        self.change.destination_summary.env_files.insert(new_path);
        self.edit_file(target.file_id, vec![Edit::Set(pointer, raw_path.into())])
    }
}
