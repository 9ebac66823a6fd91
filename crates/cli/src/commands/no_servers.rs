//! Explains an empty list of servers.

use mcpdesk_core::config::get_section_key;
use mcpdesk_core::jsonc::{Member, Node};
use mcpdesk_core::ops::lint::{self, LintOptions, RuleId};
use mcpdesk_core::{Redacted, Workspace};

use crate::context::CommandContext;
use crate::output::{OutputStream, format_finding_message};

/// Says "No servers yet" only if no file may hold servers that Cursor does not load.
pub fn print_no_servers(context: &CommandContext) {
    let notes = list_unloaded_files(context);
    OutputStream::Stdout.print_line(match (has_other_content(&context.workspace), notes.is_empty()) {
        (true, _) => "No servers under mcpServers, but a config file has other content. Run `mcpdesk check` for details.",
        (false, false) => "Cursor loads no servers.",
        (false, true) => "No servers yet. Add one with `mcpdesk add` or `mcpdesk import`.",
    });
    notes.into_iter().for_each(|note| OutputStream::Stdout.print_note(note));
}

/// Describes each dangling symlink in the path of a config file, and each file that Cursor never reads.
fn list_unloaded_files(context: &CommandContext) -> Vec<Redacted> {
    let (options, mut notes) = (LintOptions { without_git: true, ..LintOptions::default() }, Vec::new());
    for file in
        context.workspace.files.iter().filter(|it| context.scope.is_none_or(|scope| scope == it.get_scope()))
    {
        let links = file.path.ancestors().take(2).filter(|path| path.is_symlink() && !path.exists());
        notes.extend(links.map(|path| {
            context.format_short_path(path)
                + " is a symlink whose target does not exist, so it cannot be read."
        }));
        let findings = lint::check_file(&context.workspace, file, &options).findings.into_iter();
        let unread_files = findings.filter(|it| it.finding.rule == RuleId::UnreadFile);
        notes
            .extend(unread_files.map(|it| {
                context.format_short_path(&file.path) + ": " + format_finding_message(&it.finding)
            }));
    }
    notes
}

fn has_other_content(workspace: &Workspace) -> bool {
    let is_section = |it: &Member| {
        [get_section_key(true), get_section_key(false)].contains(&&*it.key) && it.value.as_object().is_some()
    };
    let has_only_sections = |root: &Node| root.as_object().is_some() && root.members().all(is_section);
    !workspace.files.iter().filter_map(|file| file.as_document()?.root()).all(has_only_sections)
}
