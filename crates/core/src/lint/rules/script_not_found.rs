use std::path::Path;

use super::path_not_found::is_missing_path;
use crate::command_line::program::{get_base_name, is_absolute_path, is_path, is_script};
use crate::cursor::ServerField;
use crate::lint::invocation::{INTERPRETER_OPTIONS, Invocation, NPM_OPTIONS, UV_OPTIONS};
use crate::lint::rule::{Rule, RuleCheck, STRING_RULES};
use crate::lint::rule_id::RuleId;
use crate::lint::system_cache::{ProgramLookup, read_local_metadata};
use crate::lint::{EntryContext, FindingReporter, Severity};
use crate::{Scope, filesystem};

pub const RULE: Rule = Rule {
    id: RuleId::ScriptNotFound,
    explanation: "The script that `node`, `python`, `uv run`, `java -jar` or another interpreter should run does not exist. A \
        relative path resolves against the project directory, or for a global server the home directory (reported). Inside the \
        project this is a hint, since the file may not be built yet. Also reported is `uv run COMMAND` where \
        there is no Python project and the command is not on PATH.",
    portable: false,
    suppressed_by: STRING_RULES.with_rules(&[
        RuleId::ShellSyntax,
        RuleId::JoinedArguments,
        RuleId::TemporaryPath,
    ]),
    check: RuleCheck::Entry(check_entry),
};

/// The variables by which uv selects a project or an environment.
const UV_ENVIRONMENT_VARIABLES: [&str; 6] =
    ["UV_PROJECT", "UV_PROJECT_ENVIRONMENT", "UV_WORKING_DIR", "UV_PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX"];

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let invocation = entry.get_invocation();
    let Some(index) = find_script_index(invocation) else { return check_uv_command(entry, report) };
    let (node, raw_text, resolver) =
        (&invocation.nodes[index], invocation.args[index], entry.context.resolver);
    let directory = invocation.iter_option_values(&["--directory", "--cwd"], index).last();
    let mut base = resolver.get_working_directory().to_owned();
    if let Some((_, directory)) = directory {
        base.push(&*resolver.expand_argument(directory, &entry.config));
        // `path-not-found` reports a missing directory.
        if read_local_metadata(&base).is_none_or(|it| it.is_err()) {
            return;
        }
    }
    // JavaScript runtimes append an extension to a path that does not exist.
    let extensions: &[&str] = match invocation.program.as_str() {
        "node" | "tsx" | "bun" => &["", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".json", ".node"],
        _ => &[""],
    };
    if report.is_suppressed(node)
        || !extensions
            .iter()
            .all(|extension| is_missing_path(entry, &base, &format!("{raw_text}{extension}")))
        || is_console_script(entry, index, &base)
    {
        return;
    }
    let script = resolver.expand_argument(raw_text, &entry.config);
    let is_project = entry.server.get_scope() == Scope::Project;
    let (severity, location_text) = match is_absolute_path(&script) {
        _ if raw_text.starts_with("${") => (Severity::Hint, "on this machine"),
        true => (Severity::Warning, "on this machine"),
        false if directory.is_some() => (Severity::Warning, "in the directory that the runner is given"),
        false if is_project => {
            (Severity::Hint, "in the project directory, where Cursor starts this server (reported)")
        }
        false => (Severity::Warning, "in the home directory, where Cursor starts a global server (reported)"),
    };
    report.add_finding(
        severity,
        &node.span,
        format!(
            "The script {} does not exist {location_text}. Build it, or correct the path.",
            entry.context.quote_redacted(raw_text)
        ),
    );
}

/// Reports `uv run COMMAND` if nothing in the entry, on PATH or around the working directory can provide it.
fn check_uv_command(entry: &EntryContext, report: &mut FindingReporter) {
    let (invocation, context) = (entry.get_invocation(), entry.context);
    let ("uv", ["run", name, ..]) = (invocation.program.as_str(), &invocation.args[..]) else { return };
    let is_command_name = name.starts_with(|it: char| it.is_ascii_alphanumeric())
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
        && !name.starts_with("python");
    let selects_environment = |variable: &str| {
        context.resolver.environment.get(variable).is_some()
            || entry.config.iter_members(ServerField::Env).any(|it| it.key.as_str() == variable)
    };
    let has_project = |directory: &Path| {
        let is_absent = |name: &str| read_local_metadata(&directory.join(name)).is_some_and(|it| it.is_err());
        !(is_absent("pyproject.toml") && is_absent(".venv"))
    };
    if !is_command_name
        || invocation.has_wrapper
        || entry.config.get_text(ServerField::EnvFile).is_some()
        || UV_ENVIRONMENT_VARIABLES.into_iter().any(selects_environment)
        || context.resolver.get_working_directory().ancestors().any(has_project)
        || matches!(
            *context.system_cache.find_program(name, entry.config.get_path_variable()),
            ProgramLookup::Found
        )
    {
        return;
    }
    let directory_label = if entry.server.get_scope() == Scope::Global { "home" } else { "project" };
    let message = format!(
        "`uv run` cannot find {}: it is not on PATH, and the {directory_label} directory, where Cursor starts this server (reported), has no Python project. Add `--directory` with the server's project, or use `uvx` for a published package.",
        context.quote_redacted(name)
    );
    report.add_warning(&invocation.nodes[1].span, message);
}

/// Whether the argument at `index` is a command that `uv run` finds in the project's environment.
fn is_console_script(entry: &EntryContext, index: usize, base: &Path) -> bool {
    let invocation = entry.get_invocation();
    let name = invocation.args[index];
    if invocation.program != "uv"
        || name.contains(['/', '\\'])
        || invocation.find_run_operand(&UV_OPTIONS) != Some(index)
    {
        return false;
    }
    let project = invocation.iter_option_values(&["--project"], index).last().map_or(".", |(_, path)| path);
    let project = base.join(&*entry.context.resolver.expand_argument(project, &entry.config));
    let is_provided_in = |directory: &Path| {
        let is_present = |path: &str| read_local_metadata(&directory.join(path)).is_some_and(|it| it.is_ok());
        let is_declared = || {
            let manifest = filesystem::read_file(&directory.join("pyproject.toml"), filesystem::CONFIG_LIMIT);
            let keys = [format!("\"{name}\""), format!("'{name}'")];
            String::from_utf8_lossy(&manifest.ok().flatten().unwrap_or_default()).lines().any(|line| {
                line.split_once('=').is_some_and(|(key, _)| keys.iter().any(|it| it == key.trim()))
            })
        };
        [format!(".venv/bin/{name}"), format!(".venv/Scripts/{name}"), format!(".venv/Scripts/{name}.exe")]
            .iter()
            .any(|path| is_present(path))
            || is_present("pyproject.toml") && is_declared()
    };
    let stem = name.trim_end_matches(".py");
    invocation.iter_option_values(&["--with"], index).any(|(_, package)| package.starts_with(stem))
        || project.ancestors().any(is_provided_in)
}

fn find_script_index(invocation: &Invocation) -> Option<usize> {
    let args = &invocation.args;
    let find_after = |word: &str| args.iter().position(|it| *it == word).map(|index| index + 1);
    let index = match invocation.program.as_str() {
        "bun" | "deno" | "go" => invocation.find_run_operand(&INTERPRETER_OPTIONS)?,
        "node" | "python" | "tsx" | "ruby" | "php" | "bash" | "sh" | "dotnet" => {
            invocation.find_operand(0, &INTERPRETER_OPTIONS)?
        }
        "java" => find_after("-jar")?,
        "npx" => {
            let index = invocation.find_operand(0, &NPM_OPTIONS)?;
            match args[index] {
                "tsx" | "ts-node" => index + 1,
                operand => is_path(operand).then_some(index)?,
            }
        }
        "uv" => {
            let index = invocation.find_operand(find_after("run")?, &UV_OPTIONS)?;
            match args[index..] {
                ["mcp" | "fastmcp", "run", ..] => index + 2,
                _ => index + usize::from(get_base_name(args[index]) == "python"),
            }
        }
        _ => return None,
    };
    // After these options, the operand belongs to a module or to inline code.
    let has_code = args[..index]
        .iter()
        .any(|it| matches!(*it, "-m" | "--module" | "-c" | "-lc" | "-ic" | "-e" | "--eval" | "-C"));
    let script = args.get(index).filter(|it| {
        !has_code && !it.starts_with('-') && !it.starts_with("npm:") && !it.starts_with("jsr:")
    })?;
    // After an unknown option, a path without a script's extension may be that option's value.
    let is_extensionless_script = matches!(
        invocation.program.as_str(),
        "node" | "python" | "tsx" | "bun" | "ruby" | "php" | "bash" | "sh"
    ) && is_path(script)
        && script.contains(['/', '\\'])
        && !script.contains(' ')
        && args[..index].last().is_none_or(|it| !it.starts_with('-') || *it == "-u");
    (is_extensionless_script
        || is_script(script) && (index == 0 || !script.contains(' ') || is_absolute_path(script))
        || *script == "artisan")
        .then_some(index)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn resolves_script_against_working_directory() {
        let mut tester = RuleTester::for_entries(&RULE);
        let entry = r#"{"command": "node", "args": ["dist/a.js"]}"#;
        tester.assert_warning(r#"{"command": "node", "args": ["/none/a.js"]}"#, "/args/0");
        tester
            .assert_warning(r#"{"command": "node", "args": ["--inspect", "/none/a.js", "b.js"]}"#, "/args/1");
        tester.assert_hint(entry, "/args/0");
        tester.write_file("project/dist/a.js", "");
        tester.assert_no_findings(entry);
        tester.scope = Scope::Global;
        tester.assert_warning(entry, "/args/0").assert_message_contains("home directory");
        let entry = r#"{"command": "uv", "args": ["--directory", "~/project", "run", "a.py"]}"#;
        tester.assert_warning(entry, "/args/3");
        tester.write_file("project/a.py", "");
        tester.assert_no_findings(entry);
    }

    #[test]
    fn accepts_console_script_of_uv_project() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = |words: &str| format!(r#"{{"command": "uv", "args": ["run", {words}]}}"#);
        tester.write_file("project/.venv/bin/installed.py", "");
        tester.write_file("project/pyproject.toml", "[project.scripts]\n'declared.py' = 'a:main'");
        tester.assert_rule_not_triggered(&entry(r#""installed.py""#));
        tester.assert_rule_not_triggered(&entry(r#""declared.py""#));
        tester.assert_hint(&entry(r#""other.py""#), "/args/1");
        tester.assert_hint(&entry(r#""python", "installed.py""#), "/args/2");
    }

    #[test]
    fn reports_uv_command_outside_python_project() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = r#"{"command": "uv", "args": ["run", "board"]}"#;
        tester.assert_warning(entry, "/args/1").assert_message_contains("--directory");
        for accepted_entry in [
            r#"{"command": "uv", "args": ["run", "srv"]}"#,
            r#"{"command": "uv", "args": ["run", "python", "-m", "board"]}"#,
            r#"{"command": "uv", "args": ["run", "--with", "board", "board"]}"#,
            r#"{"command": "uv", "args": ["run", "board"], "env": {"UV_PROJECT": "a"}}"#,
        ] {
            tester.assert_rule_not_triggered(accepted_entry);
        }
        tester.write_file("project/pyproject.toml", "");
        tester.assert_rule_not_triggered(entry);
    }

    #[test]
    fn checks_script_without_extension() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = r#"{"command": "node", "args": ["./dist/index"]}"#;
        tester.assert_hint(entry, "/args/0");
        tester.write_file("project/dist/index.js", "");
        tester.assert_rule_not_triggered(entry);
        tester.assert_rule_not_triggered(r#"{"command": "ruby", "args": ["-I", "./lib", "a"]}"#);
    }
}
