use crate::command_line::package_spec::Ecosystem;
use crate::lint::policy::hosts::parse_url_host;
use crate::lint::policy::run_targets::{RunTarget, list_run_targets};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::PackageNotAllowed,
    explanation: "The project's [policy](policy.md) has `allowedPackages`, and the entry runs another package, \
        image or program, or what it runs cannot be determined from the file.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some(policy) = &entry.context.policy else { return };
    let Some(allowed) = &policy.allowed_packages else { return };
    let format_rejection = |noun: &str, name: &str, key: &str| {
        let name = entry.context.quote_redacted(name);
        format!(
            "The project's policy does not allow the {noun} {name}. Use another one, or add it to `allowedPackages.{key}`."
        )
    };
    let format_unknown = |reason: &str| {
        format!(
            "The project's policy lists the allowed packages, and this one cannot be determined: {reason}."
        )
    };
    let is_allowed_registry = |url: &str| {
        let host = parse_url_host(url).ok().filter(|_| !url.contains(char::is_whitespace));
        policy.allowed_hosts.as_ref().zip(host).is_some_and(|(hosts, host)| hosts.allows_host(&host))
    };
    for (node, target) in list_run_targets(entry) {
        let message = match &target {
            RunTarget::Package { ecosystem, name, .. } => match ecosystem {
                Ecosystem::Npm if !allowed.allows_npm_package(name) => {
                    format_rejection("package", name, "npm")
                }
                Ecosystem::Python if !allowed.allows_pypi_package(name) => {
                    format_rejection("package", name, "pypi")
                }
                Ecosystem::Container if !allowed.allows_image(name) => {
                    format_rejection("image", name, "images")
                }
                _ => continue,
            },
            RunTarget::Program(command) if allowed.allows_program(command) => continue,
            RunTarget::Program(command) => format_rejection("program", command, "programs"),
            RunTarget::Registry(url) if is_allowed_registry(url) => continue,
            RunTarget::Registry(_) => {
                format_unknown("it comes from a registry that is not in `allowedHosts`")
            }
            RunTarget::UnregisteredPackage { .. } => {
                format_unknown("it comes from a URL, a repository or a path")
            }
            RunTarget::Setting(name) => {
                format_unknown(&format!("{} can change what runs", entry.context.quote_redacted(name)))
            }
            RunTarget::Unknown(reason) => format_unknown(reason),
        };
        report.add_error(&node.span, message);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lint::test_support::RuleTester;

    /// The words of `line` are separated by spaces, and `~` stands for a space within a word.
    fn format_entry(line: &str) -> String {
        let words = Vec::from_iter(line.split(' ').map(|word| word.replace('~', " ")));
        json!({"command": words[0], "args": words[1..]}).to_string()
    }

    fn create_tester() -> RuleTester {
        let tester = RuleTester::for_entries(&RULE);
        let packages = json!({"npm": ["ok", "@ok/*"], "pypi": ["Py_Ok"], "images": ["ok", "ghcr.io/ok/*"], "programs": ["./bin/*"]});
        let policy = json!({"allowedPackages": packages, "allowedHosts": ["npm.ok.dev"]});
        tester.write_file("project/.cursor/mcpdesk.json", policy.to_string());
        tester
    }

    #[test]
    fn accepts_listed_packages_through_wrappers() {
        let tester = create_tester();
        for line in [
            "npx -y @ok/a@1 --port 1",
            "/usr/bin/npx --registry https://npm.ok.dev --package=ok ok-server",
            "uvx --python 3.12 --from py.OK==1 server",
            "docker run -i --rm -e A --pids-limit=9 docker.io/library/ok:1",
            "cmd /c npx~ok",
            "mcpdesk run -- env A=1 npx ok",
            "bash -lc cd~a~&&~A=1~exec~npx~'ok'~${env:SET}",
            "sh -c cd~\"$0\"~&&~exec~\"$@\" directory npx ok",
            "./bin/server",
        ] {
            tester.assert_rule_not_triggered(&format_entry(line));
        }
    }

    #[test]
    fn reports_other_and_undetermined_packages() {
        let tester = create_tester();
        for (line, pointer, expected) in [
            ("npx bad", "/args/0", "package `bad`"),
            ("uvx ok", "/args/0", "allowedPackages.pypi"),
            ("npx ok@npm:bad", "/args/0", "`bad`"),
            ("npx -p ok --package=bad ok", "/args/2", "`bad`"),
            ("uvx --from bad py-ok", "/args/1", "`bad`"),
            ("uvx --with bad py-ok", "/args/1", "`bad`"),
            ("docker run ghcr.io/ok-not/a", "/args/1", "image"),
            ("mcpdesk run -- npx bad", "/args/3", "`bad`"),
            ("sh -c npx~ok;npx~b\"a\"d", "/args/1", "`bad`"),
            ("sh -c npx~ok|node", "/args/1", "program `node`"),
            ("npx ok --stdio npx~bad", "/args/2", "`bad`"),
            ("./npx ok", "/command", "program"),
            ("./bin/../server", "/command", "program"),
            ("sh -c npx~ok~$(bad)", "/args/1", "shell syntax"),
            ("cmd /c npx ok&bad", "/args/2", "shell syntax"),
            ("npx ${env:SET}", "/args/0", "determined"),
            ("npx ok@${env:SET}", "/args/0", "variable"),
            ("npx ok@github:a/b", "/args/0", "repository"),
            ("uvx --with py-ok==1,bad py-ok", "/args/1", "another package"),
            ("npx --registry=https://bad.dev ok", "/args/0", "registry"),
            ("env npm_config_registry=https://bad.dev npx ok", "/args/0", "registry"),
            ("env PATH=bin npx ok", "/args/0", "`PATH`"),
            ("npx -p ok -c bad", "/args/2", "`-c`"),
            ("npx -p ok node bad.js", "/command", "not part of the package"),
            ("npm exec ok --package=bad", "/command", "options after"),
            ("docker run -ie ok bad", "/command", "before the image"),
        ] {
            tester.assert_error(&format_entry(line), pointer).assert_message_contains(expected);
        }
    }
}
