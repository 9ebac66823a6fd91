use crate::command_line::variables::{
    is_conventional_name, is_percent_encoding, parse_leading_name, to_cursor_variable,
};
use crate::cursor::variables::{self, BUILT_IN, VariableReference, format_reference, is_valid_name};
use crate::detection::is_secret_name;
use crate::jsonc::Span;
use crate::lint::entry::{StringValue, ValueRole};
use crate::lint::rule::{MEMBER_RULES, Rule, RuleCheck};
use crate::lint::rule_id::RuleId;
use crate::lint::suggestions::{find_closest_match, normalize_name};
use crate::lint::{EntryContext, FindingReporter};
use crate::secrets::scan;

pub const RULE: Rule = Rule {
    id: RuleId::VariableSyntax,
    explanation: "Cursor expands `${env:NAME}`, `${userHome}`, `${workspaceFolder}`, \
        `${workspaceFolderBasename}`, `${pathSeparator}` and `${/}`. It leaves `$NAME`, \
        `%NAME%`, `env:NAME`, `{env:NAME}`, `{{NAME}}`, `${input:id}` and misspellings unexpanded (reported). Variables intended for a \
        shell, or for the server itself, are not reported.",
    portable: true,
    suppressed_by: MEMBER_RULES.with_rules(&[
        RuleId::WindowsPath,
        RuleId::StrayCharacter,
        RuleId::Placeholder,
        RuleId::EnvFileOverridden,
    ]),
    check: RuleCheck::SpecialString(check_string),
};

/// The span of a variable and its equivalent in Cursor's syntax, if any.
type VariableMatch = (Span, Option<String>);

fn check_string(entry: &EntryContext, text: &StringValue, report: &mut FindingReporter) {
    let mut found = find_unsupported_variables(entry, text);
    if found.is_empty() {
        found.extend(find_braceless_env_reference(entry, text));
    }
    if found.is_empty() || report.is_suppressed(text.node) {
        return;
    }
    // A `$` inside a detected secret is not a variable.
    let secret_matches =
        scan::find_secrets(text.value, text.context, &entry.context.workspace.user.secret_overrides);
    found.retain(|(span, _)| {
        secret_matches
            .get(secret_matches.partition_point(|secret_match| secret_match.range.end <= span.start))
            .is_none_or(|secret_match| secret_match.range.start >= span.end)
    });
    let Some((span, suggestion)) = found.first() else { return };
    let raw_value = entry.context.quote_redacted(&text.value[span.clone()]);
    let help = match suggestion {
        Some(suggestion) => format!("Write {}.", entry.context.quote_redacted(suggestion)),
        None => {
            "If it is intended as a variable, set a variable in your environment and write `${env:NAME}`."
                .into()
        }
    };
    let is_truncated = text.value[span.clone()].starts_with("${env:");
    let outcome =
        if is_truncated { "so the server does not receive the value" } else { "and leaves it unexpanded" };
    let finding = report.add_warning(
        &entry.context.get_source_span(text.node, span.clone()),
        format!("Cursor does not recognise {raw_value}, {outcome} (reported). {help}"),
    );
    if suggestion.is_some() {
        let replacements = found.into_iter().filter_map(|(span, suggestion)| Some((span, suggestion?)));
        finding.set_replacement_fix("Use Cursor's syntax", text.apply_replacements(replacements.collect()));
    }
}

fn find_unsupported_variables(entry: &EntryContext, text: &StringValue) -> Vec<VariableMatch> {
    const MAX_VARIABLE_LENGTH: usize = 200;
    let (value, mut found, mut offset) = (text.value, Vec::new(), 0);
    while let Some(start) =
        memchr::memchr3(b'$', b'%', b'{', &value.as_bytes()[offset..]).map(|index| offset + index)
    {
        let rest = &value[start..value.floor_char_boundary(start + MAX_VARIABLE_LENGTH)];
        offset = start + 1;
        let (length, suggestion) = match variables::scan_variables(rest)
            .next()
            .filter(|(span, _)| span.start == 0 && !rest.starts_with("${{"))
        {
            Some((span, variable)) => {
                offset = start + span.end;
                let Some(suggestion) = check_braced_variable(entry, text, variable) else { continue };
                (span.end, suggestion)
            }
            None => {
                let Some((length, name)) = parse_foreign_variable(&value[..start], rest) else { continue };
                let is_server_variable =
                    text.role == ValueRole::Argument && entry.config.get_env_value(name).is_some();
                if is_server_variable || entry.is_shell_input(text) && !rest.starts_with("{env:") {
                    continue;
                }
                let may_be_text = rest.strip_prefix('$').is_some_and(|it| it.starts_with(name))
                    && !is_conventional_name(name)
                    && !BUILT_IN.contains(&name)
                    && entry.context.resolver.get_variable(name).is_none();
                (length, (!may_be_text).then(|| format_cursor_variable(name)))
            }
        };
        offset = start + length;
        found.push((start..offset, suggestion));
    }
    found
}

/// Matches `env:NAME` as a whole value, excluding tags and script names such as `env:PROD`.
fn find_braceless_env_reference(entry: &EntryContext, text: &StringValue) -> Option<VariableMatch> {
    let (before, name) = text.value.rsplit_once("env:")?;
    let key = scan::get_label(text.context).unwrap_or_default();
    let is_whole = matches!(before, "" | "Bearer " | "Basic " | "Token ")
        || before.ends_with(": Bearer ")
        || before.ends_with('=');
    let is_variable = is_valid_name(name)
        && !name.contains(char::is_lowercase)
        && (name == key || is_secret_name(name) || is_secret_name(key) || before.ends_with(' '));
    // Some servers resolve `env:NAME` from their own environment.
    let is_server_variable = entry.config.get_env_value(name).is_some_and(|it| !std::ptr::eq(it, text.node))
        || entry.config.is_local() && entry.config.env_file.is_some() && name != key;
    (is_whole && is_variable && !is_server_variable && !entry.is_shell_input(text))
        .then(|| (before.len()..text.value.len(), Some(format_reference(name))))
}

/// Returns `None` if `variable` is valid, otherwise `Some` with an optional replacement.
fn check_braced_variable(
    entry: &EntryContext,
    text: &StringValue,
    variable: VariableReference,
) -> Option<Option<String>> {
    match variable {
        VariableReference::BuiltIn(_) | VariableReference::Bare { default: Some(_), .. } => None,
        VariableReference::Env(name) if name.contains([':', ' ', '$']) => Some(
            Some(name.trim().trim_start_matches('$')).filter(|it| is_valid_name(it)).map(format_reference),
        ),
        VariableReference::Env(_) => None,
        VariableReference::Bare { name, .. } => {
            let is_set = entry.context.resolver.get_variable(name).is_some()
                || entry.config.get_env_value(name).is_some();
            suggest_builtin_variable(name)
                .filter(|_| !is_set && name.contains(char::is_lowercase))
                .map(|it| Some(format!("${{{it}}}")))
        }
        VariableReference::Other(inside) => match inside.trim().split_once([':', '.', ' ']) {
            Some((prefix, name))
                if matches!(&*normalize_name(prefix), "env" | "localenv" | "process" | "evn") =>
            {
                Some(
                    Some(name.trim().trim_start_matches("env."))
                        .filter(|it| is_valid_name(it))
                        .map(format_reference),
                )
            }
            Some(("workspaceFolder", _)) => Some(Some("${workspaceFolder}".into())),
            Some(("input" | "config" | "command" | "user_config" | "secret" | "secrets" | "file", _)) => {
                Some(None)
            }
            _ if entry.is_shell_input(text) => None,
            _ => Some(Some(inside.trim()).filter(|it| is_valid_name(it)).map(format_cursor_variable)),
        },
    }
}

/// Returns the length and name of a variable in a non-Cursor syntax at the start of `rest`.
fn parse_foreign_variable<'a>(before: &str, rest: &'a str) -> Option<(usize, &'a str)> {
    let between = |open: &str, close: &str| {
        let (inside, _) = rest.strip_prefix(open)?.split_once(close)?;
        let name = inside.trim().rsplit(['.', ':']).next().filter(|it| is_valid_name(it))?;
        Some((open.len() + inside.len() + close.len(), name))
    };
    let after = |open: &str| {
        let name = parse_leading_name(rest.strip_prefix(open)?);
        (!name.is_empty()).then_some((open.len() + name.len(), name))
    };
    let is_variable =
        |name: &str| name.len() > 2 && !name.contains(char::is_lowercase) || BUILT_IN.contains(&name);
    let follows_delimiter =
        before.is_empty() || before.ends_with([' ', '=', ':', '/', '\\', ';', ',', '"', '@']);
    let template = between("{{", "}}").filter(|(length, name)| {
        is_variable(name)
            || *length == rest.len() && before.is_empty()
            || rest[2..].trim_start().starts_with("env")
    });
    let plain = || match rest.as_bytes()[0] {
        b'%' => between("%", "%").filter(|(length, name)| {
            *length == name.len() + 2 && !is_percent_encoding(name, &rest[*length..])
        }),
        b'$' => after("$")
            .filter(|(length, _)| rest[*length..].chars().next().is_none_or(|it| " :/\\@&;,\"".contains(it))),
        _ => between("{", "}").filter(|(length, name)| *length == name.len() + 2 && BUILT_IN.contains(name)),
    };
    (between("${{", "}}")
        .or(between("{env:", "}"))
        .or(between("$(env:", ")"))
        .or(between("$(", ")").filter(|it| is_variable(it.1))))
    .or(after("$env:").or(after("${env:")).filter(|_| !rest.contains('}') || rest.starts_with("$env:")))
    .or(template)
    .or_else(|| plain().filter(|(_, name)| follows_delimiter && is_variable(name)))
}

fn suggest_builtin_variable(name: &str) -> Option<&'static str> {
    match normalize_name(name).as_str() {
        "workspaceroot" | "workspacepath" | "workspacedir" | "workspace" | "projectroot" | "projectdir"
        | "cwd" => Some("workspaceFolder"),
        "homedir" | "home" | "userdir" => Some("userHome"),
        _ => find_closest_match(name, &BUILT_IN[..4]),
    }
}

fn format_cursor_variable(name: &str) -> String {
    match BUILT_IN.contains(&name) {
        true => format!("${{{name}}}"),
        false => to_cursor_variable(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    fn format_entry(value: &str) -> String {
        format!(r#"{{"command": "srv", "env": {{"A": "{value}"}}}}"#)
    }

    #[test]
    fn converts_foreign_variable_syntax() {
        let tester = RuleTester::for_entries(&RULE);
        for raw_value in [
            "$SET",
            "%SET%",
            "{env:SET}",
            "{{SET}}",
            "{{ env.SET }}",
            "${{ secrets.SET }}",
            "$env:SET",
            "${env.SET}",
            "${ENV:SET}",
            "${env: SET}",
            "${ SET }",
            "${env:SET",
        ] {
            tester
                .assert_warning(&format_entry(&format!("a={raw_value}")), "/env/A")
                .assert_span_text(raw_value)
                .assert_unsafe_fix(&format_entry("a=${env:SET}"));
        }
        for raw_value in [
            "${workspacefolder}",
            "${workspaceRoot}",
            "${workspaceFoldr}",
            "$workspaceFolder",
            "{workspaceFolder}",
        ] {
            tester
                .assert_warning(&format_entry(raw_value), "/env/A")
                .assert_unsafe_fix(&format_entry("${workspaceFolder}"));
        }
        tester
            .assert_warning(&format_entry("$SET:$SET"), "/env/A")
            .assert_unsafe_fix(&format_entry("${env:SET}:${env:SET}"));
        tester
            .assert_warning(&format_entry("$DATA_DIR/a"), "/env/A")
            .assert_unsafe_fix(&format_entry("${env:DATA_DIR}/a"));
        tester.assert_warning(&format_entry("$SYS/broker"), "/env/A").assert_no_fix();
        tester.assert_warning(&format_entry("${input:key}"), "/env/A").assert_no_fix();
        tester.assert_warning(&format_entry("${env:SET:-a}"), "/env/A").assert_no_fix();
    }

    #[test]
    fn reports_env_reference_without_braces() {
        let tester = RuleTester::for_entries(&RULE);
        for (entry, at) in [
            (r#"{"command": "srv", "env": {"SET": "@"}}"#, "/env/SET"),
            (r#"{"command": "srv", "env": {"API_KEY": "@"}}"#, "/env/API_KEY"),
            (r#"{"command": "srv", "args": ["--token", "@"]}"#, "/args/1"),
            (
                r#"{"url": "https://a.dev", "headers": {"Authorization": "Bearer @"}}"#,
                "/headers/Authorization",
            ),
        ] {
            (tester.assert_warning(&entry.replace('@', "env:SET"), at).assert_span_text("env:SET"))
                .assert_unsafe_fix(&entry.replace('@', "${env:SET}"));
        }
        (tester.assert_warning(r#"{"url": "https://a.dev?key=env:API_KEY"}"#, "/url"))
            .assert_unsafe_fix(r#"{"url": "https://a.dev?key=${env:API_KEY}"}"#);
        tester.assert_no_findings(
            r#"{"command": "srv", "args": ["env:dev", "dotenv:API_KEY"], "env": {"TAGS": "env:PROD_EU"}}"#,
        );
        tester
            .assert_no_findings(r#"{"command": "srv", "args": ["--token", "env:OWN"], "env": {"OWN": "1"}}"#);
    }

    #[test]
    fn accepts_variable_like_literals() {
        let tester = RuleTester::for_entries(&RULE);
        for valid_value in [
            "costs $5",
            "a%20b%C3%A9",
            "%Y-%m-%d",
            "^a$",
            "$.items",
            r#"{\"a\":{\"b\":1}}"#,
            "Hello {{name}}!",
            "${env:SET}${/}",
        ] {
            tester.assert_no_findings(&format_entry(valid_value));
        }
        tester.assert_no_findings(r#"{"command": "sh", "args": ["-c", "exec srv $HOME ${PATH%:*}"]}"#);
        tester.assert_no_findings(r#"{"command": "srv", "args": ["$OWN"], "env": {"OWN": "1"}}"#);
        tester.assert_rule_not_triggered(r#"{"command": "srv", "env": {"PASSWORD": "k3v9:$QX7Z"}}"#);
    }
}
