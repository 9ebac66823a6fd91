use crate::detection::ValueContext;
use crate::lint::entry::{StringValue, ValueRole};
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::{EntryContext, FindingReporter, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::Tilde,
    explanation: "Cursor expands `~` only at the start of `command` and of an argument (reported). In \
        `envFile` it names a directory named `~`; in `env`, or after `--option=`, it works only if the \
        server expands it.",
    portable: true,
    suppressed_by: STRING_RULES,
    check: RuleCheck::SpecialString(check_string),
};

fn check_string(_: &EntryContext, text: &StringValue, report: &mut FindingReporter) {
    let value = text.value;
    if !value.contains('~') {
        return;
    }
    let starts = match (text.role, text.context) {
        // The value is a list of directories, as in `PATH`.
        (ValueRole::Env, ValueContext::Named(name)) if name.ends_with("PATH") || name.ends_with("DIRS") => {
            std::iter::once(0).chain(value.match_indices([':', ';']).map(|(offset, _)| offset + 1)).collect()
        }
        (ValueRole::Env | ValueRole::EnvFile, _) => vec![0],
        (ValueRole::Argument, _) if value.starts_with('-') => {
            vec![value.find('=').map_or(0, |offset| offset + 1)]
        }
        _ => return,
    };
    let is_home = |start: &usize| match value.as_bytes()[*start..] {
        [b'~', b'/' | b'\\', ..] => true,
        // A bare `~` may be a separator or a prefix, so require a name that matches `is_directory_variable`.
        [b'~'] => matches!(text.context, ValueContext::Named(name) if is_directory_variable(name)),
        _ => false,
    };
    let replacements: Vec<_> =
        starts.into_iter().filter(is_home).map(|offset| (offset..offset + 1, "${userHome}".into())).collect();
    if replacements.is_empty() || report.is_suppressed(text.node) {
        return;
    }
    let (severity, outcome) = match text.role {
        ValueRole::EnvFile => (Severity::Warning, "the `envFile` path is not found"),
        _ => (Severity::Hint, "this works only if the server expands it"),
    };
    let message =
        format!("Cursor does not expand `~` in this field (reported), so {outcome}. Write `${{userHome}}`.");
    report
        .add_finding(severity, &text.node.span, message)
        .set_replacement_fix("Use `${userHome}`", text.apply_replacements(replacements));
}

fn is_directory_variable(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    ["PATH", "DIR", "FOLDER", "ROOT", "HOME", "CWD", "WORKSPACE"].iter().any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_unexpanded_tilde() {
        let tester = RuleTester::for_entries(&RULE);
        tester
            .assert_warning(r#"{"command": "srv", "envFile": "~/a"}"#, "/envFile")
            .assert_unsafe_fix(r#"{"command": "srv", "envFile": "${userHome}/a"}"#);
        tester
            .assert_hint(r#"{"command": "srv", "args": ["--in=~/a"]}"#, "/args/0")
            .assert_unsafe_fix(r#"{"command": "srv", "args": ["--in=${userHome}/a"]}"#);
        for (name, value) in [("FILE", "~/a"), ("DATA_DIR", "~"), ("PYTHONPATH", "/a:~/b:~/c")] {
            let entry = |value: &str| format!(r#"{{"command": "srv", "env": {{"{name}": "{value}"}}}}"#);
            tester
                .assert_hint(&entry(value), &format!("/env/{name}"))
                .assert_unsafe_fix(&entry(&value.replace('~', "${userHome}")));
        }
        tester.assert_no_findings(r#"{"command": "srv", "args": ["~/a"], "env": {"RANGE": "~1.2", "SEPARATOR": "~", "TO": "host:~/a"}}"#);
    }
}
