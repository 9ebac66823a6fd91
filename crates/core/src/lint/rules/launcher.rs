use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::system_cache::ProgramLookup;
use crate::lint::{EntryContext, FindingReporter};
use crate::secrets::launcher::{has_private_reference, is_portable_entry};

pub const RULE: Rule = Rule {
    id: RuleId::Launcher,
    explanation: "An entry whose secrets are in the keychain starts through `mcpdesk run`. It fails if \
        that program has moved or its arguments were changed. The fix points it at this installation.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let (Some(command), Some(args)) = (entry.config.command.filter(|_| entry.is_launched), entry.config.args)
    else {
        return;
    };
    let context = entry.context;
    if entry.command.is_none() && entry.url.is_none() {
        report.add_error(&args.key_span, "The launcher cannot parse `args`, so the server will not start. Expected `run` followed by `--` and the command, or `--remote` with MCPDESK_URL in `env`.");
    }
    let raw_text = context
        .resolver
        .expand_tilde(context.resolver.expand_variables(command.value.as_str().unwrap_or_default()));
    if context.options.portable
        || matches!(*context.system_cache.find_program(&raw_text, None), ProgramLookup::Found)
    {
        return;
    }
    // The fix would write this machine's path into a shared file.
    if is_portable_entry(entry.server.get_entry()) {
        let message = "`mcpdesk` was not found in PATH, so Cursor cannot start the server. Add its directory to PATH in your shell profile.";
        report.add_warning(&command.value.span, message);
        return;
    }
    let finding = report.add_warning(
        &command.value.span,
        "The mcpdesk executable was not found at the path in `command`, so Cursor cannot start the server. Set `command` to this installation.",
    );
    // `shared-launcher` has a fix without this machine's path.
    if entry.is_in_shared_project_file() && !has_private_reference(entry.server.get_entry()) {
        return;
    }
    if let Some(path) = context.system_cache.find_launcher_path().filter(|path| **path != *raw_text) {
        finding.set_replacement_fix("Use this installation of mcpdesk", path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_missing_launcher_and_invalid_arguments() {
        let tester = RuleTester::for_entries(&RULE);
        tester.create_executable("bin/mcpdesk");
        tester.assert_warning(r#"{"command": "/gone/mcpdesk", "args": ["run", "--", "srv"]}"#, "/command");
        tester.assert_error(r#"{"command": "mcpdesk", "args": ["run", "srv"]}"#, "/args");
        tester.assert_no_findings(r#"{"command": "~/bin/mcpdesk", "args": ["run", "--", "srv"]}"#);
        tester.assert_no_findings(
            r#"{"command": "mcpdesk", "args": ["run", "--remote"], "env": {"MCPDESK_URL": "https://a.dev"}}"#,
        );
    }

    #[test]
    fn other_rules_check_wrapped_target() {
        let format_launcher_entry =
            |args: &str| format!(r#"{{"command": "mcpdesk", "args": ["run", {args}]}}"#);
        let create_tester = |rule| {
            let tester = RuleTester::for_entries(rule);
            tester.create_executable("bin/mcpdesk");
            tester
        };
        use crate::lint::rules::{command_not_found, command_spaces, header, invalid_url};
        create_tester(&command_not_found::RULE)
            .assert_warning(&format_launcher_entry(r#""--", "no-such-server""#), "/args/2");
        (create_tester(&command_spaces::RULE)
            .assert_warning(&format_launcher_entry(r#""--", "pnpm dlx", "a""#), "/args/2"))
        .assert_unsafe_fix(&format_launcher_entry(r#""--", "pnpm", "dlx", "a""#));
        let remote = |url: &str, header: &str| {
            let entry = serde_json::json!({"url": url, "headers": {"X-A": header}});
            crate::secrets::launcher::wrap_entry(&entry, "mcpdesk".as_ref()).to_string()
        };
        create_tester(&invalid_url::RULE)
            .assert_error(&remote("a.dev", "b"), "/env/MCPDESK_URL")
            .assert_unsafe_fix(&remote("https://a.dev", "b"));
        create_tester(&header::RULE).assert_error(&remote("https://a.dev", "b\nc"), "/env/MCPDESK_HEADER_1");
    }
}
