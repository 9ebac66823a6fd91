//! Test support for rules. Every case also verifies that its fixes parse, converge and are classified
//! correctly as safe or unsafe.

use std::path::{MAIN_SEPARATOR_STR, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

use super::collector::CollectedFindings;
use super::rule::sort_by_suppression;
use super::runner::run_rules;
use super::{CheckContext, Finding, FixAction, LintOptions, RULES, Rule, RuleId, Severity};
use crate::config::ConfigFile;
use crate::cursor::LaunchConfig;
use crate::jsonc::Document;
use crate::{Directories, Project, Scope, UserContext, Workspace};

/// A temporary home directory with a project. PATH contains stub executables such as `srv` and `npx`, and the
/// variable `SET` is defined.
pub struct RuleTester {
    rule: RuleId,
    /// Whether the input text is one entry, named `s`, rather than a whole file.
    wraps_entry: bool,
    _temp_directory: TempDir,
    pub directories: Directories,
    pub scope: Scope,
    pub variables: Vec<(String, String)>,
    pub options: LintOptions,
}

pub struct FindingAssertion<'a> {
    tester: &'a RuleTester,
    workspace: Workspace,
    pub finding: Finding,
}

impl RuleTester {
    pub fn for_entries(rule: &Rule) -> Self {
        let temp_directory = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(temp_directory.path()).unwrap();
        std::fs::create_dir(home.join("project")).unwrap();
        let directories = Directories::from_home(&home);
        let variables =
            vec![("PATH".into(), home.join("bin").display().to_string()), ("SET".into(), "1".into())];
        let options = LintOptions::default();
        let tester = Self {
            rule: rule.id,
            wraps_entry: true,
            _temp_directory: temp_directory,
            directories,
            scope: Scope::Project,
            variables,
            options,
        };
        for name in ["srv", "npx", "node", "uv", "pnpm", "docker", "sh"] {
            tester.create_executable(&format!("bin/{name}"));
        }
        tester
    }

    /// Checks as `--portable` does outside a repository, where a project file is shared.
    pub fn for_shared_entries(rule: &Rule) -> Self {
        Self { options: LintOptions { portable: true, ..LintOptions::default() }, ..Self::for_entries(rule) }
    }

    pub fn for_files(rule: &Rule) -> Self {
        Self { wraps_entry: false, ..Self::for_entries(rule) }
    }

    /// Writes `contents` to `path`, relative to the home directory.
    pub fn write_file(&self, path: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.directories.home.join(path.replace('/', MAIN_SEPARATOR_STR));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn create_executable(&self, path: &str) -> PathBuf {
        let path = self.write_file(&format!("{path}{}", std::env::consts::EXE_SUFFIX), "");
        #[cfg(unix)]
        std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
        path
    }

    pub fn run_git(&self, arguments: &[&str]) {
        let mut git = std::process::Command::new("git");
        git.env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE")
            .current_dir(self.directories.home.join("project"));
        assert!(git.args(arguments).output().unwrap().status.success());
    }

    pub fn load_workspace(&self, text: impl AsRef<[u8]>) -> Workspace {
        self.write_file(
            if self.scope == Scope::Global { ".cursor/mcp.json" } else { "project/.cursor/mcp.json" },
            text,
        );
        let project = Project::open(&self.directories, &self.directories.home.join("project")).unwrap();
        Workspace::load(
            UserContext::load(self.directories.clone(), Arc::new(self.variables.iter().cloned().collect())),
            project,
        )
    }

    #[track_caller]
    pub fn assert_error(&self, text: &str, expected_pointer: &str) -> FindingAssertion<'_> {
        self.assert_finding(self.load_workspace(self.wrap_entry(text)), Severity::Error, expected_pointer)
    }

    #[track_caller]
    pub fn assert_warning(&self, text: &str, expected_pointer: &str) -> FindingAssertion<'_> {
        self.assert_finding(self.load_workspace(self.wrap_entry(text)), Severity::Warning, expected_pointer)
    }

    #[track_caller]
    pub fn assert_hint(&self, text: &str, expected_pointer: &str) -> FindingAssertion<'_> {
        self.assert_finding(self.load_workspace(self.wrap_entry(text)), Severity::Hint, expected_pointer)
    }

    /// Asserts that the rule reports nothing and that other rules report only hints.
    #[track_caller]
    pub fn assert_no_findings(&self, text: &str) {
        let mut findings = self.collect_verified_findings(&self.load_workspace(self.wrap_entry(text)));
        findings.retain(|it| it.rule == self.rule || it.severity != Severity::Hint);
        assert_eq!(findings, [], "{text}");
    }

    /// Asserts that the rule reports nothing. Ignores findings of other rules.
    #[track_caller]
    pub fn assert_rule_not_triggered(&self, text: &str) {
        let findings = self.collect_verified_findings(&self.load_workspace(self.wrap_entry(text)));
        assert!(findings.iter().all(|it| it.rule != self.rule), "{findings:#?}");
    }

    /// Asserts that the rule's first finding has `severity` and `expected_pointer`.
    #[track_caller]
    pub fn assert_finding(
        &self,
        workspace: Workspace,
        severity: Severity,
        expected_pointer: &str,
    ) -> FindingAssertion<'_> {
        let findings = self.collect_verified_findings(&workspace);
        let Some(finding) = findings.iter().find(|it| it.rule == self.rule).cloned() else {
            panic!("expected a finding of rule `{}`, got {findings:#?}", self.rule)
        };
        let pointer = if self.wraps_entry {
            format!("/mcpServers/s{expected_pointer}")
        } else {
            expected_pointer.into()
        };
        assert_eq!((finding.severity, finding.pointer.as_str()), (severity, &*pointer), "{finding:#?}");
        FindingAssertion { tester: self, workspace, finding }
    }

    fn wrap_entry(&self, text: &str) -> String {
        match self.wraps_entry {
            true => format!("{{\n  \"mcpServers\": {{\n    \"s\": {text}\n  }}\n}}\n"),
            false => text.into(),
        }
    }

    /// Returns the findings for `workspace` after asserting the invariants of every finding and fix.
    #[track_caller]
    pub fn collect_verified_findings(&self, workspace: &Workspace) -> Vec<Finding> {
        let file = workspace.find_scope_file(self.scope).unwrap();
        let findings = super::check_file(workspace, file, &self.options);
        let reversed_rules: Vec<_> = RULES.iter().rev().copied().collect();
        let context = CheckContext::new(workspace, file, None, &self.options);
        let reversed = run_rules(&context, sort_by_suppression(&reversed_rules).into_iter());
        assert_eq!(
            reversed.merge(CollectedFindings::default()).listed,
            findings,
            "findings depend on the order of `RULES`"
        );
        for finding in &findings {
            assert!(finding.message.ends_with(['.', '?']), "{finding:#?}");
            assert!(file.get_text().get(finding.span.clone()).is_some(), "{finding:#?}");
            let Some(fix) = finding.fix.as_ref().filter(|fix| fix.action != FixAction::MoveSecret) else {
                continue;
            };
            let fixed = super::apply_fix(file, fix)
                .unwrap_or_else(|error| panic!("{error} {finding:#?}\n{}", file.get_text()));
            assert!(
                fixed.as_document().is_some() && fixed.get_contents() != file.get_contents(),
                "{finding:#?}"
            );
            assert!(
                !fix.is_safe() || resolve_launches(workspace, &fixed) == resolve_launches(workspace, file),
                "safe fix changed the resolved launches: {finding:#?}"
            );
        }
        for includes_unsafe in [false, true] {
            let (fixed, _) = super::apply_all_fixes(workspace, file, &self.options, includes_unsafe).unwrap();
            let (_, remaining_fixes) =
                super::apply_all_fixes(workspace, &fixed, &self.options, includes_unsafe).unwrap();
            assert!(
                remaining_fixes.is_empty(),
                "fixes {remaining_fixes:?} do not converge on {}",
                file.get_text()
            );
            assert!(
                includes_unsafe || resolve_launches(workspace, &fixed) == resolve_launches(workspace, file),
                "{}",
                file.get_text()
            );
        }
        for server in workspace.iter_file_servers(file) {
            let server_findings = super::check_server(workspace, &server, &self.options);
            assert!(server_findings.iter().all(|finding| findings.contains(finding)), "{server_findings:#?}");
        }
        findings
    }
}

/// Returns each enabled server's `LaunchConfig` and, for a remote entry, the source text that the entry's
/// OAuth session depends on.
fn resolve_launches(workspace: &Workspace, file: &ConfigFile) -> Vec<(String, LaunchConfig, Option<String>)> {
    let servers = workspace.iter_file_servers(file).filter(|server| server.is_enabled());
    let launches = servers.filter_map(|server| {
        let launch = workspace.create_resolver(file.id).resolve_launch(server.get_entry()).ok()?;
        let text = matches!(launch, LaunchConfig::Remote(_))
            .then(|| server.document.get_source(&server.get_entry().span).into());
        Some((server.get_name().into(), launch, text))
    });
    launches.collect()
}

impl FindingAssertion<'_> {
    #[track_caller]
    pub fn assert_message_contains(self, expected: &str) -> Self {
        assert!(self.finding.message.contains(expected), "{}", self.finding.message);
        self
    }

    #[track_caller]
    pub fn assert_span_text(self, text: &str) -> Self {
        assert_eq!(&self.get_file().get_text()[self.finding.span.clone()], text);
        self
    }

    #[track_caller]
    pub fn assert_no_fix(self) {
        assert_eq!(self.finding.fix, None);
    }

    /// Asserts that the fix is unsafe and produces `expected`.
    #[track_caller]
    pub fn assert_unsafe_fix(self, expected: &str) {
        self.assert_fix_result(false, expected);
    }

    #[track_caller]
    pub fn assert_safe_fix(self, expected: &str) {
        self.assert_fix_result(true, expected);
    }

    #[track_caller]
    fn assert_fix_result(self, expects_safe: bool, expected: &str) {
        let fix = self.finding.fix.as_ref().expect("`finding.fix` should be `Some`");
        let fixed = super::apply_fix(self.get_file(), fix).unwrap();
        let value = |document: &Document| document.root().map_or(Value::Null, |root| root.to_value());
        assert_eq!(
            value(fixed.as_document().unwrap()),
            value(&Document::parse(self.tester.wrap_entry(expected)).unwrap())
        );
        assert_eq!(fix.is_safe(), expects_safe);
    }

    fn get_file(&self) -> &ConfigFile {
        self.workspace.find_scope_file(self.tester.scope).unwrap()
    }
}

/// Builds a GitHub-style token at run time, so that secret scanners do not flag this repository.
pub fn generate_token() -> String {
    let tail: String = (0..36).map(|index| char::from(b"aZ3kQ9xT7mB2w"[index * 5 % 13])).collect();
    format!("ghp_{tail}")
}
