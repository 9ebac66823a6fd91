use std::path::Path;

use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::system_cache::read_local_metadata;
use crate::lint::{EntryContext, FindingReporter};
use crate::{Scope, SuggestedAction};

pub const RULE: Rule = Rule {
    id: RuleId::EnvFileMissing,
    explanation: "Cursor treats a missing `envFile` as empty (reported), so the server starts \
        without its variables. A relative path resolves against the project directory, also in the global file.",
    portable: false,
    suppressed_by: STRING_RULES.with_rules(&[RuleId::Tilde]),
    check: RuleCheck::Entry(check_entry),
};

const MAX_SIBLING_COUNT: usize = 500;

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some(field) = entry
        .config
        .env_file
        .map(|it| &it.value)
        .filter(|it| entry.config.is_local() && !report.is_suppressed(it))
    else {
        return;
    };
    let (context, raw_text) = (entry.context, field.as_str().unwrap_or_default());
    let Some(file) = context
        .system_cache
        .load_env_file(field)
        .filter(|_| !context.resolver.expand_variables(raw_text).contains("${"))
    else {
        return;
    };
    match &file.text {
        Ok(Some(_)) => {}
        Ok(None) => {
            let sibling_path =
                context.file.path.with_file_name(raw_text.rsplit(['/', '\\']).next().unwrap_or(raw_text));
            let is_sibling = context.file.get_scope() == Scope::Project
                && !raw_text.starts_with(['/', '\\'])
                && read_local_metadata(&sibling_path).is_some_and(|it| it.is_ok_and(|it| it.is_file()));
            let help = if is_sibling {
                "The path is relative to the project directory, not to `.cursor`"
            } else {
                "Create it, or correct the path"
            };
            let finding = report.add_warning(
                &field.span,
                format!(
                    "The `envFile` path {} does not exist, so Cursor starts the server without its variables (reported). {help}.",
                    context.quote_redacted(raw_text)
                ),
            );
            finding.action = (!is_sibling).then_some(SuggestedAction::SetUp);
            if let Some(name) = sibling_path.file_name().filter(|_| is_sibling) {
                finding.set_replacement_fix(
                    "Use the file in `.cursor`",
                    format!("${{workspaceFolder}}/.cursor/{}", name.display()),
                );
            } else if let Some(suggestion) =
                file.suggested_name.get_or_init(|| find_similar_file_name(&file.path))
                && let Some(directory) =
                    file.path.file_name().and_then(|name| raw_text.strip_suffix(name.to_str()?))
            {
                finding
                    .set_replacement_fix(format!("Use `{suggestion}`"), format!("{directory}{suggestion}"));
            }
        }
        Err(error) => {
            let message = format!(
                "`envFile` is not a readable file of at most 8 MiB, so the server may not receive its variables. {}",
                error.remediation().help
            );
            report.add_warning(&field.span, message);
        }
    }
}

/// Returns the name of the sibling file at edit distance 1 from `missing`, if there is exactly one.
fn find_similar_file_name(missing: &Path) -> Option<String> {
    let raw_text = missing.file_name()?.to_str()?;
    let files = missing.parent()?.read_dir().ok()?.take(MAX_SIBLING_COUNT).flatten();
    let mut similar_names = files.filter_map(|file| {
        let name = file.file_name().into_string().ok()?;
        (strsim::osa_distance(&name, raw_text) == 1 && file.file_type().is_ok_and(|it| it.is_file()))
            .then_some(name)
    });
    similar_names.next().filter(|_| similar_names.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_missing_misplaced_or_unreadable_file() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = r#"{"command": "srv", "envFile": ".env"}"#;
        tester.assert_warning(entry, "/envFile").assert_no_fix();
        tester
            .assert_warning(r#"{"command": "srv", "envFile": ".cursor"}"#, "/envFile")
            .assert_message_contains("not a readable file");
        tester.write_file("project/.cursor/.env", "A=1");
        tester
            .assert_warning(entry, "/envFile")
            .assert_unsafe_fix(r#"{"command": "srv", "envFile": "${workspaceFolder}/.cursor/.env"}"#);
        tester.write_file("project/.env", "A=1");
        tester.assert_no_findings(entry);
        tester
            .assert_warning(r#"{"command": "srv", "envFile": ".evn"}"#, "/envFile")
            .assert_unsafe_fix(entry);
    }
}
