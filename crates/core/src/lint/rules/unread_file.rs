use std::fs::DirEntry;
use std::path::Path;

use crate::Scope;
use crate::SuggestedAction;
use crate::config::get_section_key;
use crate::cursor::{SERVERS, get_application_directory};
use crate::filesystem::FileContents;
use crate::jsonc::Document;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::suggestions::{is_server_entry, normalize_name};
use crate::lint::{CheckContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::UnreadFile,
    explanation: "Cursor reads servers only from `.cursor/mcp.json`. This reports servers that are missing there \
        but defined in a file such as `.cursor/mcp-servers.json`, `.cursor/settings.json` or `mcp.json.txt`. \
        Examples, backups and other clients' files are not reported.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::File(check_file),
};

/// File names in `.cursor` or its `mcp*` directories, as `normalize_name` returns them.
const MISTAKEN_NAMES: [&str; 19] = [
    "mcp",
    "mcpjson",
    "mcpjsonc",
    "mcpjson5",
    "mcpjsontxt",
    "mcpjsonjson",
    "mcptxt",
    "mcpsjson",
    "mpcjson",
    "mcpserverjson",
    "mcpserversjson",
    "mcpconfigjson",
    "mcpsettingsjson",
    "mcplocaljson",
    "serversjson",
    "settingsjson",
    "configjson",
    "cursormcpjson",
    "claudedesktopconfigjson",
];
/// Paths relative to the parent of `.cursor`. They may be another program's, so they are reported only if
/// `mcp.json` does not exist.
const MISTAKEN_PATHS: [&str; 5] =
    ["mcp.json", "cursor/mcp.json", ".cursor.json", ".cursor/rules/mcp.json", ".cursor/.cursor/mcp.json"];

fn check_file(context: &CheckContext, report: &mut FindingReporter) {
    let file = context.file;
    let directory = file
        .path
        .parent()
        .filter(|_| file.path.ends_with(".cursor/mcp.json") && file.as_document().is_some());
    let Some((directory, root)) = directory.and_then(|it| Some((it, it.parent()?))) else { return };
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(directory).into_iter().flatten().flatten() {
        let is_mcp_directory = entry.file_name().as_encoded_bytes().starts_with(b"mcp")
            && entry.file_type().is_ok_and(|it| it.is_dir());
        if is_mcp_directory {
            let children = std::fs::read_dir(entry.path()).into_iter().flatten().flatten();
            paths.extend(children.filter(has_mistaken_name).map(|it| it.path()));
        } else if entry.file_name() != "mcp.json" && has_mistaken_name(&entry) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    // A Cursor plugin has its own `mcp.json` in its root.
    if !file.exists() && file.id.get_scope() == Scope::Project && !root.join(".cursor-plugin").exists() {
        paths.extend(MISTAKEN_PATHS.map(|it| root.join(it)));
    }
    // VS Code keeps its global servers here, and Cursor's directory has the same layout.
    if !file.exists() && file.id.get_scope() == Scope::Global {
        paths.push(get_application_directory(&context.workspace.user.directories).join("User/mcp.json"));
    }
    for path in paths {
        if let Some(consequence) = describe_unloaded_servers(context, &path) {
            let message = format!(
                "Cursor never reads {}, so {consequence}. Move the servers to `.cursor/mcp.json`.",
                context.quote_redacted(&path.strip_prefix(root).unwrap_or(&path).to_string_lossy()),
            );
            report.add_warning(&(0..0), message).action = Some(SuggestedAction::ImportServers);
        }
    }
}

fn has_mistaken_name(entry: &DirEntry) -> bool {
    MISTAKEN_NAMES.contains(&normalize_name(&entry.file_name().to_string_lossy()).as_str())
}

/// Returns a clause that names a server that the file at `path` defines and the checked file does not.
fn describe_unloaded_servers(context: &CheckContext, path: &Path) -> Option<String> {
    let text = FileContents::read(path).ok()??.text;
    let Ok(document) = Document::parse(text.clone()) else {
        // The names in a file with a syntax error are unknown, so it matters only if no server is loaded.
        let is_relevant = text.contains(SERVERS) && context.iter_servers().next().is_none();
        return is_relevant.then(|| "its servers are not loaded".into());
    };
    let root = document.root()?;
    let sections = [SERVERS, get_section_key(false)].map(|key| context.get_root()?.get(key));
    let is_loaded = |name: &str| sections.iter().flatten().any(|section| section.get(name).is_some());
    let mut servers = root.get(SERVERS).or_else(|| root.get("servers"))?.members();
    let server = servers.find(|it| is_server_entry(&it.value) && !is_loaded(&it.key))?;
    Some(format!("its server {} is not loaded", context.quote_redacted(&server.key)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_servers_missing_from_config_file() {
        let tester = RuleTester::for_files(&RULE);
        let servers = r#"{"mcpServers": {"a": {"command": "srv"}}}"#;
        tester.write_file("project/.cursor/mcp.example.json", servers);
        tester.assert_no_findings(r#"{"mcpServers": {}}"#);
        tester.write_file("project/.cursor/mcp_servers.json", servers);
        tester.assert_warning(r#"{"mcpServers": {}}"#, "").assert_message_contains("mcp_servers.json");
        tester.assert_no_findings(servers);
        tester.write_file("project/.cursor/mcp/servers.json", servers.replace("\"a\"", "\"b\""));
        tester.assert_warning(servers, "").assert_message_contains("`b`");
    }
}
