//! Generates `docs/commands.md` from the help texts.

use clap::{Command, CommandFactory};

const INTRODUCTION: &str = "\
# Commands

<!-- Generated from the help texts: UPDATE_DOCS=1 cargo test -p mcpdesk-cli -->

Every command accepts the shared options. A command that writes prints its diff first. Without a terminal
and without `--yes`, a command that requires confirmation fails. A failure that does not stop the
command, such as an unreadable history record, is printed to stderr as a warning.

| Exit status | Meaning |
|---|---|
| 0 | Success |
| 1 | `check` found an error, or a test failed |
| 2 | The command failed. The cause and the next step are on stderr |
";

#[test]
fn command_reference_matches_help_texts() {
    let mut reference = String::from(INTRODUCTION);
    append_command_help(&crate::Cli::command(), "mcpdesk", &mut reference);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &reference).unwrap();
    }
    let page = std::fs::read_to_string(path).unwrap();
    assert!(page == reference, "docs/commands.md is stale. Run this test with UPDATE_DOCS=1.");
}

/// Renders each subcommand separately from its parent, so that the shared options are not repeated.
fn append_command_help(command: &Command, name: &str, page: &mut String) {
    let mut standalone =
        command.clone().bin_name(name).term_width(100).disable_help_flag(true).disable_help_subcommand(true);
    let help = standalone.render_help().to_string();
    let lines: Vec<_> = help.trim().lines().map(str::trim_end).collect();
    *page += &format!("\n## {name}\n\n```text\n{}\n```\n", lines.join("\n"));
    for subcommand in command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()) {
        append_command_help(subcommand, &format!("{name} {}", subcommand.get_name()), page);
    }
}
