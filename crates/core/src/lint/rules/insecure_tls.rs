use std::collections::HashMap;

use crate::cursor::ServerField;
use crate::jsonc::{Edit, Member, Node};
use crate::lint::commands::container::{ContainerOption, parse_container_run};
use crate::lint::commands::{Command, Word};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::InsecureTls,
    explanation: "An entry in a shared project file turns off the verification of TLS certificates. Anyone on \
        a teammate's network can then read or change the traffic. The rule finds variables such as \
        `NODE_TLS_REJECT_UNAUTHORIZED=0` and `JIRA_SSL_VERIFY=false`, and flags such as `--insecure` and \
        `--strict-ssl=false`. Trust a private certificate authority with `NODE_EXTRA_CA_CERTS` or \
        `SSL_CERT_FILE` instead. The fix removes the setting, unless it is in a script or a URL.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

// Suffixes of names in lowercase, without separators.
/// Settings that disable verification unless they are false or empty.
#[rustfmt::skip]
const DISABLING_SUFFIXES: [&str; 12] = [
    "insecure", "insecuretls", "insecuressl", "insecurehost", "trustedhost", "skipverify", "certificateerrors",
    "certerrors", "httpserrors", "sslerrors", "trustservercertificate", "allowinvalidcertificates",
];
/// Settings that control verification if their name also mentions TLS.
#[rustfmt::skip]
const VERIFICATION_SUFFIXES: [&str; 18] = [
    "verify", "verification", "validate", "validation", "verifyssl", "verifytls", "verifycert", "verifycerts",
    "verifycertificate", "verifycertificates", "validatecerts", "strictssl", "checkcertificate",
    "certificatecheck", "certcheck", "rejectunauthorized", "verifypeer", "verifyhostname",
];
const MAX_NAME_LENGTH: usize = 80;

/// An assignment or a flag in a command.
struct Setting<'c, 'a> {
    name: &'c str,
    value: &'c str,
    node: &'a Node,
    /// The first and the last word, or `None` if another word may belong to the setting.
    words: Option<[&'c Word<'a>; 2]>,
}

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let mut add_finding = |name: &str, node: &Node, edits: Option<Vec<Edit>>| {
        if !report.is_suppressed(node) && entry.is_in_shared_project_file() {
            let name = entry.context.quote_redacted(name);
            let finding = report.add_warning(&node.span, format!(
                "{name} turns off TLS verification here, so anyone on a teammate's network can read or change the traffic. Remove it, and trust the certificate with `NODE_EXTRA_CA_CERTS` or `SSL_CERT_FILE`."
            ));
            edits.into_iter().for_each(|edits| finding.set_unsafe_fix("Verify certificates", edits));
        }
    };
    let runs = entry.get_commands().iter().filter_map(parse_container_run);
    let env_options = Vec::from_iter(runs.flat_map(|run| run.options).filter(|it| it.name == "--env"));
    let forwarding_options: HashMap<_, _> = env_options.iter().map(|option| (option.value, option)).collect();
    for member in entry.config.iter_members(ServerField::Env).filter(|_| !entry.config.is_remote()) {
        let value =
            member.value.as_str().unwrap_or_else(|| entry.server.document.get_source(&member.value.span));
        if disables_verification(&member.key, value) {
            add_finding(
                &member.key,
                &member.value,
                create_member_removal(entry, member, &forwarding_options),
            );
        }
    }
    let container_settings = env_options.iter().filter_map(|option| {
        let (name, value) = option.value.split_once('=')?;
        Some(Setting { name, value, node: option.word.node, words: option.get_own_words() })
    });
    for setting in container_settings.chain(entry.get_commands().iter().flat_map(list_settings)) {
        if disables_verification(setting.name, setting.value) {
            let edits = setting.words.and_then(|words| entry.create_argument_removals(&words));
            add_finding(setting.name, setting.node, edits);
        }
    }
    for command in entry.get_commands().iter().filter(|it| it.program == "curl") {
        let options = command.args.iter().filter(|word| word.has_short_option('k'));
        options.for_each(|word| add_finding("-k", word.node, None));
    }
    for text in entry.string_values.iter().filter(|text| text.value.contains("sslmode=no-verify")) {
        add_finding("sslmode=no-verify", text.node, None);
    }
}

/// Also removes `-e NAME`, which would otherwise forward the value from each teammate's environment.
fn create_member_removal(
    entry: &EntryContext,
    member: &Member,
    forwarding_options: &HashMap<&str, &ContainerOption>,
) -> Option<Vec<Edit>> {
    let mut edits = match forwarding_options.get(member.key.as_str()) {
        Some(option) => entry.create_argument_removals(&option.get_own_words()?)?,
        None => Vec::new(),
    };
    edits.push(Edit::Remove(entry.context.get_pointer(&member.value)));
    Some(edits)
}

fn list_settings<'c, 'a>(command: &'c Command<'a>) -> Vec<Setting<'c, 'a>> {
    let words = Vec::from_iter(command.prefix.iter().chain(&command.program_word).chain(&command.args));
    let parse_setting = |index: usize| {
        let (word, next) = (words[index], words.get(index + 1).copied());
        let is_flag = word.text.starts_with('-');
        let (name, value, last) = match (word.text.split_once('='), next) {
            // An assignment after the program is the value of an option.
            (Some((name, value)), _) => {
                (name, value, (is_flag || index < command.prefix.len()).then_some(word))
            }
            (None, Some(next)) if is_flag && parse_boolean(&next.text).is_some() => {
                (&*word.text, &*next.text, Some(next))
            }
            _ if is_flag => (&*word.text, "true", (!word.text.ends_with("host")).then_some(word)),
            // PowerShell's `$env:NAME = value`.
            (None, Some(next)) if next.text == "=" => {
                (&*word.text, &*words.get(index + 2).copied()?.text, None)
            }
            _ => return None,
        };
        // An option such as `--chrome-arg` takes a flag as its value.
        let is_option_value = words[..index].last().is_some_and(|previous| {
            previous.text.starts_with('-') && previous.text.trim_end_matches('s').ends_with("arg")
        });
        let own_words = last.filter(|_| !is_option_value).map(|last| [word, last]);
        Some(Setting { name, value, node: word.node, words: own_words })
    };
    (0..words.len()).filter_map(parse_setting).collect()
}

fn disables_verification(name: &str, value: &str) -> bool {
    if !(8..MAX_NAME_LENGTH).contains(&name.len()) || value.is_empty() {
        return false;
    }
    let letters: String =
        name.chars().filter(char::is_ascii_alphabetic).map(|it| it.to_ascii_lowercase()).collect();
    let has_suffix = |suffixes: &[&str]| suffixes.iter().any(|it| letters.ends_with(it));
    let contains_any = |parts: &[&str]| parts.iter().any(|it| letters.contains(it));
    let is_negated = || {
        contains_any(&["skip", "disable", "ignore", "noverify"])
            || name.split(['-', '_']).any(|it| it.eq_ignore_ascii_case("no"))
    };
    if letters.ends_with("nodetlsrejectunauthorized") {
        value == "0"
    } else if has_suffix(&DISABLING_SUFFIXES) {
        // OpenTelemetry's setting selects plain HTTP, usually to a local collector.
        let is_host_list = has_suffix(&["host", "certificateerrors"]) && !value.starts_with("${");
        parse_boolean(value).unwrap_or(is_host_list)
            && !letters.starts_with("otel")
            && !letters.starts_with("no")
    } else {
        // Docker verifies for every value of `DOCKER_TLS_VERIFY`.
        has_suffix(&VERIFICATION_SUFFIXES)
            && contains_any(&["ssl", "tls", "cert", "https", "rejectunauthorized"])
            && letters != "dockertlsverify"
            && parse_boolean(value) == Some(is_negated())
    }
}

fn parse_boolean(value: &str) -> Option<bool> {
    let is_any = |words: [&str; 4]| words.iter().any(|it| it.eq_ignore_ascii_case(value));
    if is_any(["1", "true", "yes", "on"]) {
        Some(true)
    } else {
        is_any(["0", "false", "no", "off"]).then_some(false)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_variables_and_flags() {
        let tester = RuleTester::for_shared_entries(&RULE);
        let format_entry = |script: &str| json!({"command": "sh", "args": ["-c", script]}).to_string();
        let entry = r#"{"command": "srv", "env": {"NODE_TLS_REJECT_UNAUTHORIZED": 0}}"#;
        tester
            .assert_warning(entry, "/env/NODE_TLS_REJECT_UNAUTHORIZED")
            .assert_unsafe_fix(r#"{"command": "srv", "env": {}}"#);
        for script in [
            "PYTHONHTTPSVERIFY=0 srv",
            "export GIT_SSL_NO_VERIFY=1; srv",
            "docker run -eJIRA_SSL_VERIFY=False image",
            "npx --strict-ssl false a",
            "uvx --allow-insecure-host a.dev a",
            "srv --insecure-skip-tls-verify",
            "wget --no-check-certificate a.dev",
            "curl -sk a.dev",
            "srv postgres://a.dev/b?sslmode=no-verify",
            r#"pwsh -c '$env:NODE_TLS_REJECT_UNAUTHORIZED = "0"; srv'"#,
        ] {
            tester.assert_warning(&format_entry(script), "/args/1").assert_no_fix();
        }
        tester.assert_rule_not_triggered(&format_entry(
            "NODE_TLS_REJECT_UNAUTHORIZED=1 SSL_VERIFY=true SKIP_TLS_VERIFY=0 DOCKER_TLS_VERIFY=0 USE_SSL=false \
            srv -k --insecure=false --no-verify --tls-verify --verify-ssl",
        ));
    }

    #[test]
    fn fix_removes_only_complete_settings() {
        let tester = RuleTester::for_shared_entries(&RULE);
        let format_entry = |line: &str| {
            let words: Vec<_> = line.split(' ').collect();
            json!({"command": words[0], "args": words[1..]}).to_string()
        };
        for (line, pointer, expected) in [
            ("srv --insecure a", "/args/0", "srv a"),
            ("npx --strict-ssl false a", "/args/0", "npx a"),
            ("env SSL_VERIFY=0 srv", "/args/0", "env srv"),
            ("docker run -i -e SSL_VERIFY=0 a", "/args/3", "docker run -i a"),
        ] {
            tester.assert_warning(&format_entry(line), pointer).assert_unsafe_fix(&format_entry(expected));
        }
        for (line, pointer) in [
            ("uvx --allow-insecure-host a.dev a", "/args/0"),
            ("srv --set tls.verify=false", "/args/1"),
            ("srv --chrome-arg --ignore-certificate-errors", "/args/1"),
            ("docker run -ie SSL_VERIFY=0 a", "/args/2"),
        ] {
            tester.assert_warning(&format_entry(line), pointer).assert_no_fix();
        }
        let entry = r#"{"command": "docker", "args": ["run", "-i", "-e", "SSL_VERIFY", "a"], "env": {"SSL_VERIFY": "0"}}"#;
        tester
            .assert_warning(entry, "/env/SSL_VERIFY")
            .assert_unsafe_fix(r#"{"command": "docker", "args": ["run", "-i", "a"], "env": {}}"#);
        tester
            .assert_warning(r#"{"command": "/a b/srv", "args": ["--insecure"]}"#, "/args/0")
            .assert_no_fix();
    }
}
