use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};
use crate::secrets::{SecretId, SourceError, find_references, launcher};
use crate::{Error, SuggestedAction};

pub const RULE: Rule = Rule {
    id: RuleId::SecretReference,
    explanation: "`mcpdesk-secret:` and an id reference a value in the keychain. Only the launcher \
        resolves it, and only on the machine where it was stored. A reference by name, \
        `mcpdesk-secret:{NAME}`, has a value only in a project where you bound the name to a secret.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let context = entry.context;
    let (workspace, file) = (context.workspace, entry.server.file);
    let resolve = |(part, id)| (part, workspace.resolve_secret_id(file, id));
    let is_unverified = |id: &_| !context.options.portable && workspace.user.is_stored(id) != Ok(true);
    for text in &entry.string_values {
        let needs_index = |id: &SecretId| {
            id.get_reference_name().is_some() || workspace.user.secret_index.commands.contains_key(id)
        };
        if let Some((part, _)) =
            find_references(text.value).find(|(_, id)| entry.is_launched && needs_index(id))
            && let Some(variable) = launcher::find_data_directory_override(entry.server.get_entry())
        {
            let error = Error::from(SourceError::DataDirectoryOverride { variable: variable.into() });
            report.add_warning(&context.get_source_span(text.node, part), error.format_with_help());
            continue;
        }
        if let Some((part, _)) =
            find_references(text.value).find(|(_, id)| entry.is_launched && context.is_foreign_id(id))
        {
            let error = Error::from(SourceError::ForeignReference {
                path: workspace.format_short_path(&file.path).into(),
            });
            report.add_warning(&context.get_source_span(text.node, part), error.format_with_help());
            continue;
        }
        let Some((part, id)) =
            find_references(text.value).map(resolve).find(|(_, id)| !entry.is_launched || is_unverified(id))
        else {
            continue;
        };
        let span = context.get_source_span(text.node, part);
        if let Some(name) = id.get_reference_name().filter(|_| entry.is_launched) {
            let message = match workspace.user.secret_index.require_readable() {
                Ok(()) => format!(
                    "The name {name} is not bound to a secret in this project, so the server will not start."
                ),
                Err(error) => format!("Cannot check whether the name {name} is bound to a secret. {error}"),
            };
            report.add_warning(&span, message).action =
                Some(SuggestedAction::BindSecret { secret: id.to_string() });
            continue;
        }
        match entry.is_launched.then(|| context.workspace.user.is_stored(&id)) {
            Some(Ok(_)) => {
                let finding = report.add_warning(&span, "No secret is stored under this reference on this machine, so the server will not start. Enter the value again.");
                finding.action = Some(SuggestedAction::FillInSecret { secret: id.to_string() });
                finding
            }
            Some(Err(error)) => report.add_warning(&span, format!("This reference is not in mcpdesk's secret index, and the keychain lookup failed. {error}")),
            None => report.add_error(&span, "This entry does not start through `mcpdesk run`, so the server receives the reference instead of the secret. Enter the value again, or undo the edit."),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn requires_launcher_and_stored_secret() {
        use crate::filesystem::state_file::StateFile;
        use crate::secrets::{SecretIndex, StoredSecret};

        let (tester, id) = (RuleTester::for_entries(&RULE), SecretId::generate_random().unwrap());
        tester.create_executable("bin/mcpdesk");
        let entry = |start: &str| format!(r#"{{{start}, "env": {{"API_KEY": "{}"}}}}"#, id.to_reference());
        let launched = entry(r#""command": "mcpdesk", "args": ["run", "--", "srv"]"#);
        let secret =
            StoredSecret { id: id.clone(), server: "s".into(), key: "API_KEY".into(), env_file: None };
        SecretIndex::update(&tester.directories, |catalog| {
            drop(catalog.secrets.insert(id.clone(), secret.clone()))
        })
        .unwrap();
        tester.assert_no_findings(&launched);
        tester.assert_error(&entry(r#""command": "srv""#), "/env/API_KEY");
    }
}
