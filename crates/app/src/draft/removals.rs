//! Describes the servers, fields and comments that saving a draft would remove.

use serde_json::Value;

use super::model::{Draft, DraftTarget};
use super::relocation::get_entry;
use mcpdesk_core::Redacted;
use mcpdesk_core::config::{ConfigFile, get_section_key};
use mcpdesk_core::jsonc::Node;
use mcpdesk_core::secrets::launcher;
use mcpdesk_core::text::format_count;

const MAX_NAME_COUNT: usize = 8;
const MAX_NAME_LENGTH: usize = 200;

impl Draft {
    /// `file` is `base` with the draft applied. Returns `None` if nothing is removed.
    pub(super) fn describe_removals(&self, base: &ConfigFile, file: &ConfigFile) -> Option<String> {
        let (old, new) = (base.as_document()?, file.as_document()?);
        let mut names = Vec::new();
        match (&self.target, &self.entry_location) {
            (DraftTarget::Server { server }, Some((key, _))) => {
                let [old, new] =
                    [get_entry(base, server)?, get_entry(file, key)?].map(launcher::unwrap_launcher);
                collect_removed_fields("", &old, &new, &mut names);
            }
            (DraftTarget::File { .. }, _) => collect_removed_servers(old.root()?, new.root(), &mut names),
            _ => return None,
        }
        if names.len() > MAX_NAME_COUNT + 1 {
            let rest_count = names.drain(MAX_NAME_COUNT..).count();
            names.push(format!("{rest_count} more"));
        }
        let comment_count = old.comments().len().saturating_sub(new.comments().len());
        names.extend((comment_count > 0).then(|| format_count(comment_count, "comment", "comments")));
        let last = names.pop()?;
        let list = if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) };
        Some(format!("Saving removes {list}."))
    }
}

fn collect_removed_servers(old: &Node, new: Option<&Node>, names: &mut Vec<String>) {
    for member in old.members() {
        if ![true, false].map(get_section_key).contains(&member.key.as_str()) {
            names.extend(new.and_then(|it| it.get(&member.key)).is_none().then(|| quote_name(&member.key)));
            continue;
        }
        for server in member.value.members() {
            let mut sections =
                [member.key.as_str(), get_section_key(true), get_section_key(false)].into_iter();
            match sections.find_map(|key| new?.get(key)?.get(&server.key)) {
                None => names.push(format!("the server {}", quote_name(&server.key))),
                Some(entry) if entry.has_same_value(&server.value) => {}
                Some(entry) => {
                    let [old, new] = [&server.value, entry].map(launcher::unwrap_launcher);
                    collect_removed_fields(&server.key, &old, &new, names);
                }
            }
        }
    }
}

fn collect_removed_fields(path: &str, old: &Value, new: &Value, names: &mut Vec<String>) {
    if let (Value::Array(old), Value::Array(new)) = (old, new)
        && new.len() < old.len()
    {
        names.push(format!(
            "{} of {}",
            format_count(old.len() - new.len(), "item", "items"),
            quote_name(path)
        ));
    }
    for (key, value) in old.as_object().into_iter().flatten() {
        let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        match new.get(key) {
            Some(new) => collect_removed_fields(&path, value, new, names),
            None => names.push(quote_name(&path)),
        }
    }
}

fn quote_name(name: &str) -> String {
    format!("`{}`", Redacted::from_message(name).truncate_chars(MAX_NAME_LENGTH))
}
