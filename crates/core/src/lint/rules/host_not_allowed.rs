use std::collections::HashSet;

use crate::cursor::{ServerField, launcher_entry};
use crate::jsonc::Node;
use crate::lint::policy::commands::{EntryCommands, Word, has_variable};
use crate::lint::policy::hosts::{HostResult, find_rejected_host, parse_url_host};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::HostNotAllowed,
    explanation: "The project's [policy](policy.md) has `allowedHosts`, and a URL in `url`, the command, an \
        argument or `env` names another host, or its host cannot be determined from the file.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

/// Programs that connect to the URL in one of their arguments.
const BRIDGES: [&str; 3] = ["mcp-remote", "mcp-proxy", "supergateway"];

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some(allowed) = entry.context.policy.as_ref().and_then(|it| it.allowed_hosts.as_ref()) else {
        return;
    };
    let is_allowed = |host: &str| allowed.allows_host(host);
    let check_url = |text: &str| Some(parse_url_host(text)).filter(|it| !it.as_deref().is_ok_and(is_allowed));
    let mut reported_offsets = HashSet::new();
    let mut add_finding = |node: &Node, result: Option<HostResult>| {
        let Some(result) = result.filter(|_| reported_offsets.insert(node.span.start)) else { return };
        let message = match result {
            Ok(host) => format!(
                "The project's policy does not allow the host {}. Use another server, or add the host to `allowedHosts`.",
                entry.context.quote_redacted(&host)
            ),
            Err(reason) => format!(
                "The project's policy lists the allowed hosts, and this one cannot be determined: {reason}."
            ),
        };
        report.add_error(&node.span, message);
    };
    if let Some(node) = entry.config.get_value(ServerField::Url) {
        add_finding(node, node.as_str().filter(|it| !it.trim().is_empty()).and_then(check_url));
    }
    let EntryCommands { commands, variables, unparsed_scripts } = EntryCommands::new(entry);
    for (name, Word { node, text }) in &variables {
        if name == launcher_entry::URL_VARIABLE {
            add_finding(node, check_url(text));
        } else if !launcher_entry::is_launcher_variable(name) {
            add_finding(node, find_rejected_host(text, is_allowed));
        }
    }
    for words in &commands {
        words.iter().for_each(|word| add_finding(word.node, find_rejected_host(&word.text, is_allowed)));
        iter_bridge_variables(words).for_each(|(node, text)| add_finding(node, check_url(text)));
    }
    for node in unparsed_scripts {
        add_finding(node, Some(Err("the script uses shell syntax beyond quotes and simple commands")));
    }
}

/// Iterates over the arguments of a bridge that have a variable and may be its URL.
fn iter_bridge_variables<'w>(words: &'w [Word]) -> impl Iterator<Item = (&'w Node, &'w str)> {
    let is_credential_option = |text: &str| {
        text == "-H"
            || ["--header", "--oauth2Bearer", "--static-oauth", "--client-"]
                .iter()
                .any(|it| text.starts_with(it))
    };
    let is_bridge = |word: &Word| {
        let text = word.text.to_ascii_lowercase().replace('_', "-");
        BRIDGES.iter().any(|name| text.contains(name))
    };
    let start = words.iter().position(is_bridge).map_or(words.len(), |index| index + 1);
    (start..words.len()).filter_map(move |index| {
        let (Word { node, text }, previous) = (&words[index], words[index - 1].text.as_str());
        // `-H` and `--headers` take a name and a value.
        let is_header_value = index >= 2 && matches!(&*words[index - 2].text, "-H" | "--headers");
        let is_credential = is_header_value
            || is_credential_option(text)
            || is_credential_option(previous) && !previous.contains('=');
        let value = text.split_once('=').filter(|_| text.starts_with('-')).map_or(text.as_str(), |it| it.1);
        (has_variable(value) && !is_credential).then_some((*node, value))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lint::test_support::RuleTester;

    fn create_tester() -> RuleTester {
        let tester = RuleTester::for_entries(&RULE);
        tester
            .write_file("project/.cursor/mcpdesk.json", r#"{"allowedHosts": ["A.dev", "*.b.dev", "[::1]"]}"#);
        tester
    }

    #[test]
    fn compares_the_host_that_a_client_would_contact() {
        let tester = create_tester();
        let format_entry = |url: &str| json!({"url": url}).to_string();
        for url in [
            "https://a.dev",
            "HTTPS://u@A.DEV.:8/${env:SET}?u=http://c.dev",
            "https://x.y.b.dev",
            "http://[::1]:1",
        ] {
            tester.assert_rule_not_triggered(&format_entry(url));
        }
        for url in [
            "https://a.dev@c.dev",
            "https://C.dev./a.dev",
            "https:c.dev",
            "ht\ttps://c.dev#.b.dev",
            "https://%63.dev",
        ] {
            tester.assert_error(&format_entry(url), "/url").assert_message_contains("the host `c.dev");
        }
        for url in ["https://b.dev", "https://xb.dev", "https://a.dev.c.dev", "http://localhost"] {
            tester.assert_error(&format_entry(url), "/url").assert_message_contains("does not allow");
        }
        for url in [
            "${env:SET}",
            "https://${env:SET}.b.dev",
            "https://a.dev:${env:SET}",
            r"https://a.dev\@c.dev",
            "https://a.dev,.c.dev",
        ] {
            tester.assert_error(&format_entry(url), "/url").assert_message_contains("cannot be determined");
        }
    }

    #[test]
    fn looks_through_bridges_wrappers_and_the_launcher() {
        let tester = create_tester();
        let header = "Authorization:${TOKEN}";
        tester.assert_rule_not_triggered(
            &json!({"command": "npx", "args": ["mcp-remote", "https://a.dev/${env:SET}", "--header", header]}).to_string(),
        );
        for (entry, pointer) in [
            (json!({"command": "npx", "args": ["mcp-remote", "https://c.dev"]}), "/args/1"),
            (
                json!({"command": "npx", "args": ["mcp-remote@1", "${env:SET}", "--header", header]}),
                "/args/1",
            ),
            (json!({"command": "npx mcp-remote https://c.dev"}), "/command"),
            (json!({"command": "srv", "args": ["--urls=https://a.dev,https://c.dev"]}), "/args/0"),
            (json!({"command": "sh", "args": ["-c", "npx mcp-remote ht''tps://c.dev"]}), "/args/1"),
            (json!({"command": "sh", "args": ["-c", "npx mcp-remote $(cat url)"]}), "/args/1"),
            (json!({"command": "srv", "env": {"API": "https://c.dev"}}), "/env/API"),
            (
                json!({"command": "mcpdesk", "args": ["run", "--remote"], "env": {"MCPDESK_URL": "mcpdesk-secret:{URL}"}}),
                "/env/MCPDESK_URL",
            ),
        ] {
            tester.assert_error(&entry.to_string(), pointer);
        }
    }
}
