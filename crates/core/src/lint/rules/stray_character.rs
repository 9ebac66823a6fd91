use crate::detection;
use crate::detection::ValueContext;
use crate::lint::context::is_invisible;
use crate::lint::entry::{StringValue, ValueRole};
use crate::lint::rule::{MEMBER_RULES, Rule, RuleCheck};
use crate::lint::rule_id::RuleId;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::StrayCharacter,
    explanation: "Copied text can include spaces, line breaks, invisible characters and typographic dashes. Cursor \
        passes them unchanged, so a URL, program, option or key that looks right does not work.",
    portable: true,
    suppressed_by: MEMBER_RULES.with_rules(&[RuleId::WindowsPath]),
    check: RuleCheck::SpecialString(check_string),
};

fn check_string(entry: &EntryContext, text: &StringValue, report: &mut FindingReporter) {
    let Some((message, title, value)) =
        find_character_error(entry, text).filter(|_| !report.is_suppressed(text.node))
    else {
        return;
    };
    report.add_warning(&text.node.span, message).set_replacement_fix(title, value);
}

fn find_character_error(
    entry: &EntryContext,
    text: &StringValue,
) -> Option<(&'static str, &'static str, String)> {
    let value = text.value;
    let is_stray = |it| it == '\0' || is_invisible(it);
    if (!value.is_ascii() || value.contains('\0')) && value.contains(is_stray) {
        let message =
            "This value contains an invisible character, which Cursor passes to the server. Remove it.";
        return Some((message, "Remove the invisible characters", value.replace(is_stray, "")));
    }
    if text.role == ValueRole::Argument
        && let Some(name) = value
            .strip_prefix(['–', '—', '−'])
            .filter(|it| it.starts_with(|it: char| it == '-' || it.is_ascii_alphabetic()))
    {
        let name = name.trim_start_matches('-');
        let message = "This option starts with a typographic dash, so the program parses it as a positional argument. Use hyphens.";
        return Some((message, "Use hyphens", format!("{}{name}", if name.len() == 1 { "-" } else { "--" })));
    }
    let trimmed = value.trim();
    let must_be_exact = || match (text.role, text.context) {
        (ValueRole::Command, _) => !entry.is_command_split() || value.trim_matches(' ') != trimmed,
        (ValueRole::Url | ValueRole::EnvFile | ValueRole::Auth, _) => true,
        (ValueRole::Argument, _) => trimmed.starts_with(['-', '@']) && !trimmed.contains(char::is_whitespace),
        (ValueRole::Env, ValueContext::Named(name)) => {
            !trimmed.contains('\n') && (detection::is_secret_name(name) || trimmed.contains("://"))
        }
        _ => false,
    };
    let message = "This value has leading or trailing whitespace, which Cursor does not trim. Remove it.";
    (trimmed.len() < value.len() && !trimmed.is_empty() && must_be_exact())
        .then(|| (message, "Remove the whitespace", trimmed.into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_invisible_characters_dashes_and_padding() {
        let tester = RuleTester::for_entries(&RULE);
        let expected = r#"{"command": "npx", "args": ["-y", "--port"]}"#;
        tester
            .assert_warning(r#"{"command": "npx ", "args": ["-y", "--port"]}"#, "/command")
            .assert_unsafe_fix(expected);
        tester
            .assert_warning(r#"{"command": "\u202anpx", "args": ["-y", "--port"]}"#, "/command")
            .assert_unsafe_fix(expected);
        tester
            .assert_warning(r#"{"command": "npx", "args": ["–y", "--port"]}"#, "/args/0")
            .assert_unsafe_fix(expected);
        tester
            .assert_warning(r#"{"command": "npx", "args": ["-y", "—port"]}"#, "/args/1")
            .assert_unsafe_fix(expected);
        tester
            .assert_warning(r#"{"url": " https://a.dev\n"}"#, "/url")
            .assert_unsafe_fix(r#"{"url": "https://a.dev"}"#);
        tester.assert_warning(r#"{"command": "srv", "env": {"API_KEY": "${env:SET} "}}"#, "/env/API_KEY");
        tester.assert_no_findings(r#"{"command": "srv", "args": [" ", ", "], "env": {"PREFIX": "> "}}"#);
    }
}
