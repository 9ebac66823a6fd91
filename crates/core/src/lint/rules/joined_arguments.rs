use std::collections::HashMap;

use crate::command_line::program::is_runner;
use crate::detection::ValueContext;
use crate::jsonc::Node;
use crate::lint::entry::{StringValue, ValueRole};
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::splitting::split_arguments;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::JoinedArguments,
    explanation: "Each item of `args` reaches the program as one argument, so `\"--port 3000\"` is an \
        option with a space in its name. There is no fix where a space may be part of a value.",
    portable: true,
    suppressed_by: STRING_RULES.with_rules(&[RuleId::ShellSyntax]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let joined = entry.string_values.iter().filter(|it| {
        it.has_special_chars
            && it.role == ValueRole::Argument
            && is_joined_argument(entry, it)
            && !report.is_suppressed(it.node)
    });
    // Use one fix for all arguments, because each split shifts the later indexes.
    let (mut split, mut first_split, mut first_ambiguous) = (HashMap::new(), None, None);
    for text in joined {
        match split_arguments(entry.get_program(), text.value) {
            Some(words) => {
                split.insert(text.node.span.start, words);
                first_split.get_or_insert(text.node);
            }
            None => _ = first_ambiguous.get_or_insert(text.node),
        }
    }
    const CAUSE: &str = "This `args` item is passed as one argument, which the program will not recognise.";
    if let Some(node) = first_ambiguous {
        report.add_warning(
            &node.span,
            format!(
                "{CAUSE} Make each option and each value its own item, keeping the spaces inside a value."
            ),
        );
    }
    if let Some(node) = first_split {
        let finding = report.add_warning(&node.span, format!("{CAUSE} Split it into separate items."));
        let items = |node: &Node| {
            split.get(&node.span.start).map_or_else(
                || vec![node.to_value()],
                |words| words.iter().map(|it| it.as_str().into()).collect(),
            )
        };
        finding.set_unsafe_fix(
            "Split the arguments",
            [entry.create_args_edit(entry.args.iter().flat_map(items).collect())],
        );
    }
}

fn is_joined_argument(entry: &EntryContext, text: &StringValue) -> bool {
    let ValueContext::Argument { previous } = text.context else { return false };
    let Some((word, _)) = text.value.split_once(' ').filter(|(_, rest)| !rest.trim().is_empty()) else {
        return false;
    };
    let name = word.trim_start_matches('-');
    let is_option = word.starts_with('-')
        && name.starts_with(|it: char| it.is_ascii_alphabetic())
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-' || it == b'_');
    // After an option such as `--node-options`, a space-separated list of options is a single value.
    let may_be_option_value = previous.is_some_and(|it| {
        it.starts_with('-') && !it.contains(['=', ' ']) && !matches!(it, "-y" | "--yes" | "-i" | "--rm")
    });
    let is_subcommand = || {
        previous.is_none()
            && matches!(word, "run" | "dlx" | "exec")
            && entry.get_program().is_some_and(is_runner)
    };
    (is_option && !may_be_option_value || is_subcommand()) && !entry.is_shell_input(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn splits_option_from_value() {
        let tester = RuleTester::for_entries(&RULE);
        (tester.assert_warning(r#"{"command": "npx", "args": ["-y a", "b", "--port 80"]}"#, "/args/0"))
            .assert_unsafe_fix(r#"{"command": "npx", "args": ["-y", "a", "b", "--port", "80"]}"#);
        tester
            .assert_warning(r#"{"command": "uv", "args": ["run a"]}"#, "/args/0")
            .assert_unsafe_fix(r#"{"command": "uv", "args": ["run", "a"]}"#);
        tester.assert_no_findings(
            r#"{"command": "srv", "args": ["--name=a b", "My Files", "--options", "--heap 4"]}"#,
        );
    }

    #[test]
    fn preserves_values_with_spaces() {
        let tester = RuleTester::for_entries(&RULE);
        tester
            .assert_warning(r#"{"command": "srv", "args": ["--dir /srv/My Documents"]}"#, "/args/0")
            .assert_no_fix();
        (tester.assert_warning(r#"{"command": "srv", "args": ["--port 80", "--header A: b c"]}"#, "/args/0"))
            .assert_unsafe_fix(r#"{"command": "srv", "args": ["--port", "80", "--header A: b c"]}"#);
    }
}
