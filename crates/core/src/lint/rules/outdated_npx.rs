use crate::command_line::program::get_base_name;
use crate::lint::invocation::NPM_OPTIONS;
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::OutdatedNpx,
    explanation: "The `npx` of npm 6 and earlier does not know `-y`, and takes the package after it for that \
        option's value. It comes with Node.js 14 and earlier, and with older Linux distributions. This is not \
        checked on Windows.",
    portable: false,
    suppressed_by: STRING_RULES.with_rules(&[RuleId::CommandNotFound, RuleId::CommandSpaces]),
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let (Some((node, _)), Some(raw_program)) = (entry.command, entry.get_program()) else { return };
    let (context, invocation) = (entry.context, entry.get_invocation());
    if cfg!(windows) || invocation.program != "npx" || get_base_name(raw_program) != "npx" {
        return;
    }
    let Some(index) = invocation.find_operand(0, &NPM_OPTIONS) else { return };
    if !invocation.args[..index].last().is_some_and(|it| matches!(*it, "-y" | "--yes")) {
        return;
    }
    let program = context.resolver.expand_tilde(context.resolver.expand_variables(raw_program));
    let header = context.system_cache.read_program_header(&program, entry.config.get_path_variable());
    // npm 7 replaced the `libnpx` package with `npm exec`.
    if header.is_some_and(|it| it.contains("require('libnpx')")) {
        let message = format!(
            "{} is from npm 6 or earlier, which misreads `-y` and never starts the package. Upgrade Node.js, or use the full path of a newer `npx`.",
            context.quote_redacted(raw_program)
        );
        report.add_warning(&node.span, message);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_yes_option_only_for_npm_6() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = r#"{"command": "npx", "args": ["-y", "a@1.0.0"]}"#;
        tester.write_file("bin/npx", "#!/usr/bin/env node\nconst cli = require('../lib/cli.js')\n");
        tester.assert_rule_not_triggered(entry);
        tester.write_file("bin/npx", "#!/usr/bin/env node\n\nconst npx = require('libnpx')\n");
        tester.assert_warning(entry, "/command").assert_message_contains("npm 6");
        tester.assert_rule_not_triggered(r#"{"command": "npx", "args": ["a@1.0.0", "-y"]}"#);
    }
}
