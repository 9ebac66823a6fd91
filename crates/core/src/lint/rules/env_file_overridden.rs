use crate::cursor::{ServerField, variables};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::EnvFileOverridden,
    explanation: "`env` overrides `envFile`, and `${env:NAME}` does not read the file (reported). So `\"KEY\": \
        \"${env:KEY}\"` discards the file's value of `KEY`.",
    portable: false,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some(file) = entry
        .config
        .env_file
        .filter(|_| entry.config.is_local())
        .and_then(|it| entry.context.system_cache.load_env_file(&it.value))
    else {
        return;
    };
    for member in entry.config.iter_members(ServerField::Env).filter(|it| file.keys.contains(it.key.as_str()))
    {
        let (key, value) = (member.key.as_str(), member.value.as_text().unwrap_or_default());
        let name = entry.context.quote_redacted(key);
        let is_self_reference = [variables::format_reference(key), format!("${{{key}}}"), format!("${key}")]
            .iter()
            .any(|it| it == value);
        let discards_value = value.is_empty()
            || is_self_reference
                && (!value.contains('{') || entry.context.resolver.get_variable(key).is_none());
        if discards_value {
            let message = format!(
                "This `env` value overrides {name} from the env file: `env` takes precedence, and its variables are not read from the file (reported). Remove it from `env`."
            );
            let finding = report.add_warning(&member.value.span, message);
            finding.set_unsafe_fix(format!("Let the env file set {name}"), finding.create_removal_edit());
        } else {
            report.add_hint(
                &member.key_span,
                format!("The env file sets {name} too, and the value in `env` takes precedence (reported)."),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn warns_on_empty_override_and_hints_otherwise() {
        let tester = RuleTester::for_entries(&RULE);
        tester.write_file("project/.env", "K=1\nSET=2");
        let entry = |env: &str| format!(r#"{{"command": "srv", "envFile": ".env", "env": {{{env}}}}}"#);
        tester.assert_warning(&entry(r#""K": "${env:K}""#), "/env/K").assert_unsafe_fix(&entry(""));
        tester.assert_hint(&entry(r#""SET": "${env:SET}""#), "/env/SET").assert_no_fix();
        tester.assert_no_findings(&entry(r#""OTHER": "1""#));
    }
}
