use crate::command_line::program::{is_runner, is_script, is_url};
use crate::cursor::split_command;
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::splitting::split_command_line;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::CommandSpaces,
    explanation: "With arguments, Cursor treats `command` as one name (reported), so `\"pnpm dlx\"` names no \
        program. Without any, it splits `command` at every space, regardless of quotes, so a path with a \
        space breaks.",
    portable: true,
    suppressed_by: STRING_RULES.with_rules(&[RuleId::InvalidUrl, RuleId::ShellSyntax]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some((node, command)) = entry.command.filter(|(node, _)| !report.is_suppressed(node)) else { return };
    if !command.contains([' ', '"', '\'']) || is_url(command) {
        return;
    }
    let is_one_path = is_single_path(entry, command);
    let has_quotes = split_command(command).any(|word| word.starts_with(['"', '\'']) || word.contains("=\""));
    let message = match (entry.is_command_split(), is_one_path) {
        _ if has_quotes => {
            "Cursor passes the quotes in `command` literally, because it uses no shell (reported). Put only the program in `command` and each argument in `args`."
        }
        _ if !command.trim().contains(' ') => return,
        (false, true) => return,
        (false, false) => {
            "With `args`, Cursor treats all of `command` as the program name (reported). Move the arguments to `args`."
        }
        (true, true) => {
            report.add_warning(&node.span, "Without `args`, Cursor splits this path at its spaces (reported). Add an argument to `args`, or use a path without spaces.");
            return;
        }
        (true, false) => {
            let finding = report.add_hint(&node.span, "Cursor splits `command` only if `args` is empty (reported). The documented form has the arguments in `args`.");
            // Cursor also splits a variable's value, and may leave `${X}` in an argument for the server to
            // expand.
            if !command.contains('$')
                && split_command_line(command).is_some()
                && entry.config.args.is_none_or(|it| it.value.as_array().is_some())
            {
                finding.set_cleanup_fix(
                    entry,
                    "Split it into `command` and `args`",
                    entry.create_command_edits(split_command(command).map(String::from).collect()),
                );
            }
            return;
        }
    };
    let finding = report.add_warning(&node.span, message);
    let avoids_resplit =
        |words: &Vec<String>| words.len() > 1 || !entry.is_command_split() || !words[0].contains(' ');
    if let Some(words) = split_command_line(command).filter(|it| {
        avoids_resplit(it)
            && it[0] != command
            && entry.config.args.is_none_or(|it| it.value.as_array().is_some())
    }) {
        finding.set_unsafe_fix("Split it into `command` and `args`", entry.create_command_edits(words));
    }
}

/// Whether the spaces are inside a path, as in `C:\Program Files\nodejs\node.exe`.
fn is_single_path(entry: &EntryContext, command: &str) -> bool {
    let (first, rest) = command.trim().split_once(' ').unwrap_or((command, ""));
    if !first.contains(['/', '\\']) {
        return false;
    }
    let context = entry.context;
    let exists = |path: &str| {
        !context.options.portable
            && context
                .resolver
                .locate_program(&context.resolver.expand_tilde(context.resolver.expand_variables(path)), "")
                .is_some()
    };
    let is_program_name =
        is_runner(first) || is_script(first) || first.ends_with(".exe") || first.ends_with(".cmd");
    let continues_path = rest.contains(['/', '\\'])
        && !split_command(rest)
            .any(|word| word.starts_with(['-', '/', '.', '~', '$', '@']) || word.contains(':'));
    exists(command) || continues_path && !is_program_name && !exists(first)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_command_line_in_command() {
        let tester = RuleTester::for_entries(&RULE);
        let expected = r#"{"command": "pnpm", "args": ["dlx", "a"]}"#;
        tester
            .assert_warning(r#"{"command": "pnpm dlx", "args": ["a"]}"#, "/command")
            .assert_unsafe_fix(expected);
        tester
            .assert_warning(r#"{"command": "\"pnpm\"", "args": ["dlx", "a"]}"#, "/command")
            .assert_unsafe_fix(expected);
        tester.assert_hint(r#"{"command": "pnpm dlx  a"}"#, "/command").assert_safe_fix(expected);
        tester
            .assert_warning(r#"{"command": "srv --dir /srv/My Documents", "args": ["a"]}"#, "/command")
            .assert_no_fix();
        tester.assert_hint(r#"{"command": "srv --dir /srv/My Documents"}"#, "/command").assert_no_fix();
        tester.assert_hint(r#"{"command": "pnpm ${env:SET}"}"#, "/command").assert_no_fix();
        tester
            .assert_warning(r#"{"command": "srv 'a b'"}"#, "/command")
            .assert_unsafe_fix(r#"{"command": "srv", "args": ["a b"]}"#);
    }

    #[test]
    fn reports_path_with_spaces() {
        let mut tester = RuleTester::for_entries(&RULE);
        tester.create_executable("my tools/srv");
        tester
            .assert_warning(r#"{"command": "${userHome}/my tools/srv"}"#, "/command")
            .assert_message_contains("splits this path")
            .assert_no_fix();
        tester.assert_no_findings(r#"{"command": "${userHome}/my tools/srv", "args": ["a"]}"#);
        tester.options.portable = true;
        tester.options.skip.push(RuleId::NotPortable);
        tester.assert_no_findings(r#"{"command": "C:\\Program Files\\nodejs\\node.exe", "args": ["a"]}"#);
        tester.assert_warning(r#"{"command": "/usr/bin/node dist/a.js", "args": ["a"]}"#, "/command");
    }
}
