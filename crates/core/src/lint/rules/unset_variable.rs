use crate::cursor::variables::VariableReference;
use crate::cursor::{is_expanded_by_server, variables};
use crate::lint::entry::{StringValue, ValueRole};
use crate::lint::rule::{MEMBER_RULES, Rule, RuleCheck};
use crate::lint::rule_id::RuleId;
use crate::lint::{EntryContext, FindingReporter};
use crate::secrets::validate_variable_name;
use crate::{SuggestedAction, detection};

pub const RULE: Rule = Rule {
    id: RuleId::UnsetVariable,
    explanation: "For a variable that is not set, Cursor's desktop app turns `${env:NAME}` into an empty \
        string and leaves `${NAME}` unexpanded (reported). Neither form reads `env` or `envFile`. Set it in \
        your shell profile or the system's environment, then restart Cursor. An empty variable with a \
        secret's name is reported too.",
    portable: false,
    suppressed_by: MEMBER_RULES.with_rules(&[
        RuleId::WindowsPath,
        RuleId::StrayCharacter,
        RuleId::Placeholder,
        RuleId::EnvFileOverridden,
        RuleId::VariableSyntax,
    ]),
    check: RuleCheck::SpecialString(check_string),
};

fn check_string(entry: &EntryContext, text: &StringValue, report: &mut FindingReporter) {
    let context = entry.context;
    let mut unset = variables::scan_variables(text.value).filter_map(|(span, variable)| match variable {
        _ if text.role == ValueRole::Argument && is_expanded_by_server(variable, &entry.config) => None,
        VariableReference::Env(name) => Some((span, name, "expands it to an empty string")),
        VariableReference::Bare { name, default: None } if !entry.is_shell_input(text) => {
            Some((span, name, "leaves it unexpanded"))
        }
        _ => None,
    });
    // This process may have inherited the variable before its export was removed.
    let is_inactive = |name: &str| {
        context.workspace.user.secret_index.inactive_variables.contains_key(name)
            && (context.resolver.get_variable(name).is_none()
                || context
                    .workspace
                    .user
                    .get_login()
                    .environment
                    .as_ref()
                    .is_ok_and(|it| it.get(name).is_none()))
    };
    // An empty value is often intentional, except for a secret.
    let is_missing = |name: &str| {
        context
            .resolver
            .get_variable(name)
            .is_none_or(|value| value.is_empty() && detection::is_secret_name(name))
    };
    let Some((span, name, outcome)) = unset.find(|(_, name, _)| is_missing(name) || is_inactive(name)) else {
        return;
    };
    if report.is_suppressed(text.node) {
        return;
    }
    if is_inactive(name) {
        let message = format!(
            "{} is stored, but its export was removed because no config file referenced it. Export it again.",
            context.quote_redacted(name)
        );
        let finding = report.add_warning(&context.get_source_span(text.node, span), message);
        finding.action = Some(SuggestedAction::RepairSecrets);
        return;
    }
    if context.resolver.get_variable(name).is_some() {
        let message =
            format!("{} is set but empty. Set a value, then restart Cursor.", context.quote_redacted(name));
        report.add_warning(&context.get_source_span(text.node, span), message);
        return;
    }
    let in_env_file = || {
        entry
            .config
            .env_file
            .and_then(|it| context.system_cache.load_env_file(&it.value))
            .is_some_and(|it| it.keys.contains(name))
    };
    let case_variant =
        context.resolver.environment.variables().keys().find(|it| it.eq_ignore_ascii_case(name));
    let help = match case_variant {
        Some(case_variant) => format!("Did you mean {}?", context.quote_redacted(case_variant)),
        None if entry.config.get_env_value(name).is_some_and(|it| !std::ptr::eq(it, text.node)) => {
            "The entry's own `env` is not used for expansion: set it in your environment.".into()
        }
        None if in_env_file() => "The env file is not used for expansion: set it in your environment.".into(),
        None => "Set it in your environment, then restart Cursor.".into(),
    };
    let message =
        format!("{} is not set, so Cursor {outcome} (reported). {help}", context.quote_redacted(name));
    let finding = report.add_warning(&context.get_source_span(text.node, span.clone()), message);
    if validate_variable_name(name).is_ok() && context.quote_redacted(name).contains(name) {
        finding.action = Some(SuggestedAction::FillInVariable { name: name.into() });
    }
    if let Some(case_variant) = case_variant {
        finding.set_replacement_fix(
            format!("Use {}", context.quote_redacted(case_variant)),
            text.apply_replacements(vec![(span, variables::format_reference(case_variant))]),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::{RuleTester, generate_token};

    #[test]
    fn reports_expansion_result_of_unset_variable() {
        let mut tester = RuleTester::for_entries(&RULE);
        tester
            .assert_warning(r#"{"command": "srv", "args": ["é${env:NO}"]}"#, "/args/0")
            .assert_message_contains("empty string")
            .assert_span_text("${env:NO}")
            .assert_no_fix();
        tester
            .assert_warning(r#"{"command": "srv", "args": ["${NO}"]}"#, "/args/0")
            .assert_message_contains("unexpanded");
        tester
            .assert_warning(r#"{"command": "srv", "args": ["${env:NO}"], "env": {"NO": "1"}}"#, "/args/0")
            .assert_message_contains("own `env`");
        if cfg!(unix) {
            tester
                .assert_warning(r#"{"command": "srv", "args": ["${env:set}"]}"#, "/args/0")
                .assert_unsafe_fix(r#"{"command": "srv", "args": ["${env:SET}"]}"#);
        }
        tester.assert_no_findings(r#"{"command": "sh", "args": ["-c", "a=1; srv ${a}"]}"#);
        tester.variables.extend(["API_TOKEN", "SUFFIX"].map(|name| (name.into(), String::new())));
        tester
            .assert_warning(r#"{"command": "srv", "args": ["${env:API_TOKEN}"]}"#, "/args/0")
            .assert_message_contains("set but empty");
        tester.assert_no_findings(r#"{"command": "srv", "args": ["a${env:SUFFIX}"]}"#);
        tester.options.portable = true;
        tester.assert_no_findings(r#"{"command": "srv", "args": ["${env:NO}"]}"#);
    }

    #[test]
    fn redacts_token_used_as_variable_name() {
        let (mut tester, token) = (RuleTester::for_entries(&RULE), generate_token());
        tester.options.skip = vec![RuleId::PlaintextSecret];
        let assertion = tester
            .assert_warning(&format!(r#"{{"command": "srv", "args": ["${{env:{token}}}"]}}"#), "/args/0");
        assert!(!assertion.finding.message.contains(&token));
    }
}
