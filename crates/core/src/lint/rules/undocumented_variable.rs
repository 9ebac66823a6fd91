use crate::cursor::variables::VariableReference;
use crate::cursor::{is_expanded_by_server, variables};
use crate::lint::entry::{StringValue, ValueRole};
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::UndocumentedVariable,
    explanation: "`${NAME}` and `${NAME:-default}` expand today (reported), but Cursor documents only \
        `${env:NAME}`.",
    portable: true,
    suppressed_by: STRING_RULES,
    check: RuleCheck::SpecialString(check_string),
};

fn check_string(entry: &EntryContext, text: &StringValue, report: &mut FindingReporter) {
    let mut bare = variables::scan_variables(text.value)
        .filter_map(|(span, variable)| match variable {
            _ if text.role == ValueRole::Argument && is_expanded_by_server(variable, &entry.config) => None,
            VariableReference::Bare { name, default } if !entry.is_shell_input(text) => {
                Some((span, name, default))
            }
            _ => None,
        })
        .peekable();
    let Some((span, name, default)) = bare.peek().filter(|_| !report.is_suppressed(text.node)) else {
        return;
    };
    let span = entry.context.get_source_span(text.node, span.clone());
    if default.is_some() {
        report
            .add_hint(&span, "A variable with a default works (reported), but Cursor does not document it.");
        return;
    }
    let documented = entry.context.quote_redacted(&variables::format_reference(name));
    let finding = report.add_hint(
        &span,
        format!("This variable syntax works (reported), but Cursor documents only {documented}."),
    );
    let replacements = bare
        .filter(|(_, _, default)| default.is_none())
        .map(|(span, name, _)| (span, variables::format_reference(name)));
    // The fix is unsafe: if the variable is unset, `${NAME}` stays literal but `${env:NAME}` becomes empty.
    finding.set_replacement_fix("Use the documented syntax", text.apply_replacements(replacements.collect()));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_bare_variable_unless_server_expands_it() {
        let tester = RuleTester::for_entries(&RULE);
        tester
            .assert_hint(r#"{"command": "srv", "args": ["${SET}"]}"#, "/args/0")
            .assert_unsafe_fix(r#"{"command": "srv", "args": ["${env:SET}"]}"#);
        tester.assert_hint(r#"{"command": "srv", "args": ["${PORT:-80}"]}"#, "/args/0").assert_no_fix();
        tester.assert_no_findings(r#"{"command": "srv", "args": ["${OWN}"], "env": {"OWN": "1"}}"#);
    }
}
