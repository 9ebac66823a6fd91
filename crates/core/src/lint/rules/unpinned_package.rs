use std::collections::HashSet;

use crate::SuggestedAction;
use crate::command_line::package::find_packages;
use crate::lint::policy::run_targets::{RunTarget, list_run_targets};
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::UnpinnedPackage,
    explanation: "The package of npx, uvx, pipx, bunx or pnpm dlx, or a container's image, has no exact version. \
        Teammates may get different versions, and a new release runs without review. An image is pinned by a \
        digest, or by a tag with three numbers. `mcpdesk pin` writes the version. It is an error if the \
        project's [policy](policy.md) requires pinned versions.",
    portable: true,
    suppressed_by: STRING_RULES.with_rules(&[
        RuleId::ShellSyntax,
        RuleId::JoinedArguments,
        RuleId::EmptyArgument,
        RuleId::PackageSpec,
    ]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    if entry.context.policy.as_ref().is_some_and(|policy| policy.requires_pinned_versions) {
        return check_required_pins(entry, report);
    }
    for reference in find_packages(&entry.config) {
        if reference.spec.is_unpinned() && !reference.is_dependency && !report.is_suppressed(reference.node) {
            let name = entry.context.quote_redacted(reference.spec.name);
            let message = format!("{name} has no exact version, so it can change without notice.");
            report.add_hint(&reference.node.span, message).action = Some(SuggestedAction::PinVersions);
        }
    }
}

/// No other finding suppresses these, because that one may be a warning or ignored.
fn check_required_pins(entry: &EntryContext, report: &mut FindingReporter) {
    // `pin` does not edit the command that another program receives, such as that of `supergateway --stdio`.
    let editable_offsets: HashSet<_> =
        find_packages(&entry.config).iter().map(|it| it.node.span.start).collect();
    for (node, target) in list_run_targets(entry) {
        let can_pin =
            matches!(target, RunTarget::Package { .. }) && editable_offsets.contains(&node.span.start);
        let problem = match target {
            RunTarget::Package { name, is_pinned: false, .. } => {
                format!("{} has none", entry.context.quote_redacted(&name))
            }
            RunTarget::UnregisteredPackage { is_pinned: false } => "this URL names no commit".into(),
            RunTarget::Unknown(reason) => format!("this one cannot be determined: {reason}"),
            _ => continue,
        };
        let message = format!("The project's policy requires exact versions, and {problem}.");
        report.add_error(&node.span, message).action = can_pin.then_some(SuggestedAction::PinVersions);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_specs_without_an_exact_version() {
        let tester = RuleTester::for_entries(&RULE);
        let format_entry = |spec: &str| format!(r#"{{"command": "npx", "args": ["-y", "{spec}"]}}"#);
        for spec in ["a", "a@latest", "@a/b@^1.0.0"] {
            tester.assert_hint(&format_entry(spec), "/args/1").assert_no_fix();
        }
        for spec in ["a@1.0.0", "a@${env:SET}", "a@lastest", "github:a/b"] {
            tester.assert_rule_not_triggered(&format_entry(spec));
        }
    }

    #[test]
    fn required_pins_apply_behind_any_wrapper() {
        let tester = RuleTester::for_entries(&RULE);
        tester.write_file("project/.cursor/mcpdesk.json", r#"{"requirePinnedVersions": true}"#);
        for (words, index, can_pin) in [
            (&["sudo", "-E", "docker", "run", "-i", "a"][..], 4, true),
            (&["bash", "-o", "pipefail", "-c", "cd b && npx a"], 3, true),
            (&["timeout", "5", "sh", "-c", "cd b; pnpm dlx a"], 3, true),
            (&["pwsh", "-NoProfile", "-Command", "cd b; uvx a"], 2, true),
            (&["mise", "exec", "--", "pnpm", "dlx", "a"], 4, false),
            (&["uv", "--directory", "b", "run", "--with", "a", "server.py"], 4, false),
            (&["powershell", "-enc", "YQA="], 0, false),
        ] {
            let entry = serde_json::json!({"command": words[0], "args": words[1..]}).to_string();
            let finding = tester.assert_error(&entry, &format!("/args/{index}")).finding;
            assert_eq!(finding.action.is_some(), can_pin, "{entry}");
        }
        tester
            .assert_rule_not_triggered(r#"{"command": "uv", "args": ["run", "--with", "a==1.0", "server"]}"#);
    }
}
