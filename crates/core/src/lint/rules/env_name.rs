use crate::cursor::ServerField;
use crate::cursor::variables::is_valid_name;
use crate::lint::context::is_invisible;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::EnvName,
    explanation: "A variable's name cannot be empty or contain `=`, and servers do not read one with a space \
        or a `$` in it.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let is_invalid_char =
        |it: char| matches!(it, '=' | '$') || it.is_whitespace() || it.is_control() || is_invisible(it);
    for member in entry
        .config
        .iter_members(ServerField::Env)
        .filter(|it| !is_valid_name(&it.key) && entry.config.is_local())
    {
        let key = member.key.as_str();
        if !key.is_empty() && !key.contains(is_invalid_char) || key.starts_with(['/', '#', '_']) {
            continue;
        }
        let finding = report.add_warning(
            &member.key_span,
            "This `env` key is not a valid variable name, so the server will not read it. Use only letters, digits and `_`.",
        );
        let name = key
            .trim()
            .trim_start_matches("export ")
            .trim_matches(|it| is_invalid_char(it) || matches!(it, '{' | '}'));
        if is_valid_name(name) && entry.config.get_env_value(name).is_none() {
            finding.set_rename_fix(format!("Rename it to {}", entry.context.quote_redacted(name)), name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_invalid_variable_names() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = |key: &str| format!(r#"{{"command": "srv", "env": {{"{key}": "1"}}}}"#);
        for key in ["MODE ", "MODE=", "$MODE", "export MODE"] {
            tester.assert_warning(&entry(key), &format!("/env/{key}")).assert_unsafe_fix(&entry("MODE"));
        }
        tester.assert_warning(&entry("A=B"), "/env/A=B").assert_no_fix();
        tester.assert_no_findings(&entry("Logging:Level.Default"));
    }
}
