use crate::command_line::shell::{is_operator, parse_assignment};
use crate::cursor::{ServerField, split_command};
use crate::detection::ValueContext;
use crate::jsonc::Edit;
use crate::lint::entry::{StringValue, ValueRole};
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::splitting::split_command_line;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::ShellSyntax,
    explanation: "Cursor starts a server without a shell (reported), so `&&`, pipes, redirections, `$(...)`, `cd` and \
        a leading `NAME=value` are not interpreted. Put variables in `env` and the rest in a script.",
    portable: true,
    suppressed_by: STRING_RULES.with_rules(&[RuleId::InvalidUrl]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some((node, command)) = entry.command else { return };
    if !report.is_suppressed(node) && parse_assignment(command).is_some() {
        let finding = report.add_warning(
            &node.span,
            "Cursor uses no shell (reported), so it treats the assignment in `command` as the program name. Put the variable in `env`.",
        );
        return create_assignment_edits(entry, command)
            .into_iter()
            .for_each(|edits| finding.set_unsafe_fix("Move the variables to `env`", edits));
    }
    let is_built_in = |word| matches!(word, "cd" | "source" | "export" | ".");
    for text in entry.string_values.iter().filter(|it| it.has_special_chars || it.role == ValueRole::Command)
    {
        let needs_shell = match text.role {
            ValueRole::Command => {
                split_command(command).next().is_some_and(is_built_in)
                    || split_command(command).any(is_operator)
            }
            ValueRole::Argument => {
                is_operator(text.value) && !is_option_value(text) || text.value.contains("$(pwd)")
            }
            ValueRole::Env => text.value.starts_with("$(") && text.value.ends_with(')'),
            _ => false,
        };
        if needs_shell && !entry.is_shell_input(text) && !report.is_suppressed(text.node) {
            let finding = report.add_warning(&text.node.span, "This value contains shell syntax, and Cursor uses no shell (reported). Move the commands to a script, and set `command` to it.");
            if text.value.contains("$(pwd)") {
                finding.message =
                    "Cursor uses no shell (reported), so `$(pwd)` is not expanded. Write `${workspaceFolder}`.".into();
                finding.set_replacement_fix(
                    "Use `${workspaceFolder}`",
                    text.value.replace("$(pwd)", "${workspaceFolder}"),
                );
            }
            return;
        }
    }
}

/// Whether `text` is a one-character option value, as in `--separator |`.
fn is_option_value(text: &StringValue) -> bool {
    text.value.len() == 1
        && matches!(text.context, ValueContext::Argument { previous: Some(it) } if it.starts_with('-'))
}

fn create_assignment_edits(entry: &EntryContext, command: &str) -> Option<Vec<Edit>> {
    let mut words = split_command_line(command)
        .filter(|_| entry.config.env.is_none_or(|it| it.value.as_object().is_some()))?;
    let mut edits = Vec::new();
    for (name, value) in words.iter().map_while(|word| parse_assignment(word)) {
        edits.push(
            entry
                .config
                .get_env_value(name)
                .is_none()
                .then(|| Edit::Set(entry.get_field_pointer(ServerField::Env).join(name), value.into()))?,
        );
    }
    let rest = words.split_off(edits.len());
    (!rest.is_empty() && !edits.is_empty()).then(|| [entry.create_command_edits(rest), edits].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_shell_syntax_unless_command_is_shell() {
        let tester = RuleTester::for_entries(&RULE);
        tester.assert_warning(r#"{"command": "cd a && srv"}"#, "/command").assert_no_fix();
        tester
            .assert_warning(r#"{"command": "srv", "args": ["a", "2>/dev/null"]}"#, "/args/1")
            .assert_no_fix();
        tester.assert_warning(r#"{"command": "srv", "env": {"A": "$(cat a)"}}"#, "/env/A").assert_no_fix();
        tester
            .assert_warning(r#"{"command": "srv", "args": ["$(pwd):/a"]}"#, "/args/0")
            .assert_unsafe_fix(r#"{"command": "srv", "args": ["${workspaceFolder}:/a"]}"#);
        tester
            .assert_warning(r#"{"command": "A=1 srv b"}"#, "/command")
            .assert_unsafe_fix(r#"{"command": "srv", "args": ["b"], "env": {"A": "1"}}"#);
        tester.assert_no_findings(r#"{"command": "sh", "args": ["-c", "cd $(pwd) && srv"]}"#);
        tester.assert_no_findings(r#"{"command": "srv", "args": ["--separator", "|"]}"#);
    }
}
