use std::cell::LazyCell;
use std::collections::HashSet;

use serde_json::Value;

use super::ChangePlan;
use crate::filesystem::{FileChange, FileContents};
use crate::jsonc::{Document, Edit, Pointer};
use crate::{Result, cursor};

impl ChangePlan<'_> {
    /// Renames the server `old` to `new` in Cursor's allowlist, which matches server names
    /// case-insensitively.
    pub fn rename_in_allowlist(&mut self, old: &str, new: &str) -> Result<()> {
        let is_old = |name: &str| name.to_lowercase() == old.to_lowercase();
        if is_old(new) {
            return Ok(());
        }
        let (before, now) = (self.before, self.current.clone());
        let names: LazyCell<HashSet<_>, _> =
            LazyCell::new(|| before.iter_servers().map(|it| it.get_name().to_lowercase()).collect());
        // Server and tool names may both contain a colon. The longest matching server name is used.
        let parse_old_server_tool = |pattern: &str| {
            let mut splits = pattern.rmatch_indices(':').map(|(at, _)| (&pattern[..at], &pattern[at + 1..]));
            let (server, tool) = splits.find(|(server, _)| names.contains(&server.to_lowercase()))?;
            is_old(server).then(|| tool.to_owned())
        };
        let still_used = LazyCell::new(|| now.iter_servers().any(|server| is_old(server.get_name())));
        let list = Pointer::from_segments([cursor::ALLOWLIST]);
        for path in self.before.files.iter().map(|file| file.path.with_file_name(cursor::PERMISSIONS_FILE)) {
            let Some(before) = FileContents::read(&path)? else { continue };
            let Ok(document) = Document::parse(&before.text) else {
                self.add_note(format!(
                    "{} does not parse, so its patterns keep the old name.",
                    self.before.format_short_path(&path)
                ));
                continue;
            };
            let mut edits = Vec::new();
            for (index, pattern) in document.get(&list).iter().flat_map(|node| node.items()).enumerate() {
                let Some(tool) = pattern.as_str().and_then(parse_old_server_tool) else { continue };
                let at = if *still_used { list.join(Pointer::END) } else { list.join_index(index) };
                edits.push(Edit::Set(at, Value::from(format!("{new}:{tool}"))));
            }
            let after = FileContents { text: document.apply_edits(edits)?.into_text(), ..before };
            self.change.files.push(FileChange { path, before: Some(before), after: Some(after) });
        }
        Ok(())
    }
}
