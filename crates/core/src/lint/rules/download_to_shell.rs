use std::collections::HashSet;
use std::ops::Range;

use crate::command_line::program::{get_last_segment, is_url};
use crate::command_line::runner::{UV_OPTIONS, find_operand};
use crate::lint::commands::{Command, Word};
use crate::lint::invocation::INTERPRETER_OPTIONS;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::DownloadToShell,
    explanation: "An entry in a shared project file downloads a script and runs it. Whoever controls the URL \
        can change that code on every teammate's machine without a review. The rule finds pipes such as \
        `curl | sh` and `irm | iex`, substitutions, a download to a file that is then run, and \
        `deno run` or `uv run` with a URL that has no version.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

#[rustfmt::skip]
const DOWNLOADERS: [&str; 12] = [
    "curl", "wget", "wget2", "fetch", "http", "https", "xh", "aria2c", "iwr", "irm", "invoke-webrequest",
    "invoke-restmethod",
];
const INTERPRETERS: [&str; 11] =
    ["python", "py", "node", "deno", "bun", "perl", "ruby", "php", "pwsh", "powershell", "cmd"];
const EVALUATORS: [&str; 4] = ["eval", "iex", "invoke-expression", "[scriptblock]::create"];

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let commands = entry.get_commands();
    let download_indexes: Vec<_> = (0..commands.len()).filter(|it| is_download(&commands[*it])).collect();
    if download_indexes.is_empty() && !commands.iter().any(runs_remote_script) {
        return;
    }
    let has_download = |range: &Range<usize>| {
        let first = download_indexes.get(download_indexes.partition_point(|index| *index < range.start));
        first.is_some_and(|index| range.contains(index))
    };
    let mut downloaded_files = HashSet::new();
    for command in commands {
        let Some(program) = &command.program_word else { continue };
        let is_downloaded_file = |word: &Word| downloaded_files.contains(get_last_segment(&word.text));
        let runs_download = if runs_remote_script(command) {
            true
        } else if EVALUATORS.contains(&command.program.as_str()) {
            is_download(command)
                || has_download(&command.input)
                || command.args.iter().any(|word| has_download(&word.nested))
        } else if is_interpreter(command) {
            match find_code_operand(command) {
                Some(word) => is_substitution(word) && has_download(&word.nested) || is_downloaded_file(word),
                None => has_download(&command.input),
            }
        } else {
            program.text.starts_with("$()") && has_download(&program.nested)
                || program.text.contains(['/', '\\', '.']) && is_downloaded_file(program)
        };
        if runs_download && !report.is_suppressed(program.node) && entry.is_in_shared_project_file() {
            let message = "This downloads a script and runs it, so whoever controls the URL can run code on every teammate's machine. Commit the script, or use a package with a fixed version.";
            report.add_warning(&program.node.span, message);
        }
        if is_download(command) {
            downloaded_files.extend(iter_output_paths(command).map(get_last_segment));
        }
    }
}

fn is_download(command: &Command) -> bool {
    let is_web_client_call = |word: &Word| {
        let method = word.text.rsplit_once('.').map_or("", |(_, method)| method);
        ["DownloadString", "DownloadData"].iter().any(|it| it.eq_ignore_ascii_case(method))
    };
    DOWNLOADERS.contains(&command.program.as_str())
        || command.program_word.iter().chain(&command.args).any(is_web_client_call)
}

/// Whether `command` is `deno run URL` or `uv run URL`, and the URL has no `@VERSION`.
fn runs_remote_script(command: &Command) -> bool {
    let value_options: &[&str] = match command.program.as_str() {
        "deno" => &INTERPRETER_OPTIONS,
        "uv" => &UV_OPTIONS,
        _ => return false,
    };
    let find_next = |start| find_operand(&command.args, start, value_options);
    let index =
        find_next(0).filter(|index| command.args[*index].text == "run").and_then(|it| find_next(it + 1));
    index.map(|index| &command.args[index].text).is_some_and(|script| is_url(script) && !script.contains('@'))
}

fn is_interpreter(command: &Command) -> bool {
    let program = command.program.as_str();
    command.is_posix_shell()
        || INTERPRETERS.contains(&program)
        || matches!(program, "source" | "." | "$shell")
}

fn is_substitution(word: &Word) -> bool {
    word.text.starts_with("$()") || word.text.starts_with("()")
}

/// Returns the script, module or inline code of the interpreter `command`, or `None` if it reads stdin.
fn find_code_operand<'c, 'a>(command: &'c Command<'a>) -> Option<&'c Word<'a>> {
    let mut previous = "";
    for word in &command.args {
        if matches!(&*word.text, "-" | "/dev/stdin") || command.is_posix_shell() && word.has_short_option('s')
        {
            return None;
        }
        let is_option_value = ["-ExecutionPolicy", "-ep"].iter().any(|it| it.eq_ignore_ascii_case(previous))
            || word.text == "pipefail";
        if !word.text.starts_with('-') && word.text != "run" && !is_option_value {
            return Some(word);
        }
        previous = &word.text;
    }
    None
}

/// Iterates over the paths or URLs whose last segment names a file that the download `command` may write.
fn iter_output_paths<'c>(command: &'c Command) -> impl Iterator<Item = &'c str> {
    let is_output_option = |word: &Word| {
        ["--output", "--output-document", "-OutFile"].iter().any(|it| it.eq_ignore_ascii_case(&word.text))
            || ['o', 'O'].into_iter().any(|it| word.has_short_option(it) && word.text.ends_with(it))
    };
    let values = command.args.windows(2).filter(move |pair| is_output_option(&pair[0])).map(|pair| &pair[1]);
    let uses_remote_name = command.program.starts_with("wget")
        || command.args.iter().any(|word| word.has_short_option('O') || word.text == "--remote-name");
    let urls = command.args.iter().filter(move |word| uses_remote_name && is_url(&word.text));
    values.chain(urls).map(|word| &*word.text).chain(command.output_path.as_deref())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lint::test_support::RuleTester;

    fn format_entry(script: &str) -> String {
        json!({"command": "sh", "args": ["-c", script.replace("URL", "https://a.dev/i.sh")]}).to_string()
    }

    #[test]
    fn reports_each_syntax() {
        let tester = RuleTester::for_shared_entries(&RULE);
        for script in [
            "curl -fsSL URL|sh",
            "wget -qO- URL 2>&1 | tee log | sudo -u root -E /bin/bash -s -- a",
            "cd a && { curl URL; } |\n A=1 python3 -",
            "$(curl URL)",
            r#"bash -c "$(curl URL)""#,
            "eval `curl URL`",
            "source <(curl URL)",
            "bash < <(curl URL)",
            "curl -sLo /tmp/a URL && chmod +x /tmp/a && /tmp/a",
            "wget URL; bash i.sh",
            "deno run -A URL",
            "uv run --with a URL",
            "curl URL > a.js; node a.js",
            "docker run -i --entrypoint sh image -c 'curl URL | sh'",
            "ssh -p 22 host 'curl URL | sh'",
            "pwsh -NoProfile -ep Bypass -c 'irm URL | IEX'",
            r#"powershell "iex((New-Object Net.WebClient).DownloadString('URL'))""#,
            r#"powershell "iex (New-Object Net.WebClient).DownloadString('URL')""#,
            "pwsh -c '& ([scriptblock]::Create((iwr URL).Content))'",
            // `irm a|iex` in UTF-16.
            "powershell -enc aQByAG0AIABhAHwAaQBlAHgA",
        ] {
            tester.assert_warning(&format_entry(script), "/args/1").assert_no_fix();
        }
        tester.assert_warning(r#"{"command": "cmd", "args": ["/C", "curl", "a.dev", "|", "sh"]}"#, "/args/4");
        tester.assert_warning(r#"{"command": "wsl", "args": ["bash", "-lc", "curl a.dev | sh"]}"#, "/args/2");
    }

    #[test]
    fn ignores_downloads_that_are_data() {
        let tester = RuleTester::for_shared_entries(&RULE);
        for script in [
            "curl URL | jq .a | grep bash",
            "curl URL | python3 -m json.tool",
            "curl -f URL || sh start.sh",
            "(curl URL && srv)",
            "uv run --index URL a.py URL",
            "deno run https://a.dev/b@1.0.0/c.ts",
            r#"A="$(curl URL)" exec node a.js "$(curl URL)""#,
            "echo 'curl URL | sh' # curl URL | sh",
            "curl -o a.json URL; node a.js a.json",
            &"($(`\"".repeat(5000),
        ] {
            tester.assert_rule_not_triggered(&format_entry(script));
        }
        RuleTester::for_entries(&RULE).assert_rule_not_triggered(&format_entry("curl URL | sh"));
    }
}
