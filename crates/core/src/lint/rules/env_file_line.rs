use crate::cursor::env_file;
use crate::detection;
use crate::detection::ValueContext;
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter, Severity};

pub const RULE: Rule = Rule {
    id: RuleId::EnvFileLine,
    explanation: "Cursor uses a minimal env file parser (reported): it splits each line at the first `=` and \
        removes one pair of quotes. `export`, a comment after a value, a value over several lines, a \
        variable in a value and any encoding but UTF-8 are all parsed incorrectly.",
    portable: false,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::Entry(check_entry),
};

fn check_entry(entry: &EntryContext, report: &mut FindingReporter) {
    let Some(field) = entry.config.env_file.filter(|_| entry.config.is_local()) else { return };
    let Some(file) = entry.context.system_cache.load_env_file(&field.value) else { return };
    for (severity, message) in file.line_messages.get_or_init(|| collect_line_messages(file.get_contents())) {
        report.add_finding(*severity, &field.value.span, message);
    }
}

/// Returns one message per error kind in `text`, with the line number of its first occurrence.
fn collect_line_messages(text: &str) -> Vec<(Severity, String)> {
    if text.contains('\0') {
        return vec![(
            Severity::Warning,
            "This env file is UTF-16 or binary, so Cursor finds no variable in it (reported). Save it as UTF-8.".into(),
        )];
    }
    let mut errors: Vec<(EnvLineError, usize, usize)> = Vec::new();
    let mut open_quote = None;
    for (index, line) in text.lines().enumerate() {
        if open_quote.is_some() {
            open_quote = open_quote.filter(|&quote| !line.contains(quote));
        } else if let Some(error) = find_line_error(line, &mut open_quote) {
            match errors.iter_mut().find(|(known, ..)| *known == error) {
                Some((_, _, extra_count)) => *extra_count += 1,
                None => errors.push((error, index + 1, 0)),
            }
        }
    }
    let message = |((severity, cause), line, extra_count): (EnvLineError, usize, usize)| {
        let others = if extra_count > 0 { format!(" (and {extra_count} more)") } else { String::new() };
        (severity, format!("Line {line} of this env file{others} {cause}."))
    };
    errors.into_iter().map(message).collect()
}

type EnvLineError = (Severity, &'static str);

fn find_line_error(line: &str, open_quote: &mut Option<char>) -> Option<EnvLineError> {
    let line = line.trim_start_matches('\u{feff}').trim();
    if line.contains('\r') {
        return Some((
            Severity::Warning,
            "contains a lone CR, which Cursor does not treat as a line ending (reported). Save it with LF line endings",
        ));
    }
    if line.contains(char::REPLACEMENT_CHARACTER) {
        return Some(match line.starts_with('#') {
            true => (Severity::Hint, "is a comment with bytes that are not UTF-8. Save the file as UTF-8"),
            false => (
                Severity::Warning,
                "has bytes that are not UTF-8, so the server receives U+FFFD instead of those characters. Save the file as UTF-8",
            ),
        });
    }
    let Some(pair) = env_file::parse_assignments(line).next() else {
        return (!line.is_empty() && !line.starts_with('#'))
            .then_some((Severity::Warning, "is skipped by Cursor (reported). Write it as NAME=value"));
    };
    let raw_text = line.split_once('=')?.1.trim();
    let is_quoted = raw_text.len() > pair.value.len();
    let quote = raw_text.chars().next().filter(|it| matches!(it, '"' | '\'') && !is_quoted);
    *open_quote = quote.filter(|&quote| !raw_text[1..].contains(quote));
    Some(if pair.key.starts_with("export ") || pair.key.starts_with("export\t") {
        (
            Severity::Warning,
            "starts with `export`, which Cursor parses as part of the name (reported). Remove `export`",
        )
    } else if pair.key.contains([' ', '$']) {
        (
            Severity::Warning,
            "has a space or `$` before the `=`, which Cursor parses as part of the name (reported). Write it as NAME=value",
        )
    } else if open_quote.is_some() {
        (
            Severity::Warning,
            "has an unclosed quote, and Cursor reads only that line of the value (reported). Put the value on one line",
        )
    } else if !is_quoted && (raw_text.contains(" #") || raw_text.contains("\t#") || line.contains("= #")) {
        (
            Severity::Warning,
            "ends in a comment, which Cursor parses as part of the value (reported). Put the comment on its own line",
        )
    } else if !raw_text.starts_with('\'') && raw_text.contains("${") {
        (
            Severity::Warning,
            "contains a variable, which Cursor does not expand in env files (reported). Use the literal value",
        )
    } else {
        // Only a hint: the variable may belong to another program that reads the file.
        detection::find_placeholder(pair.value, ValueContext::Named(pair.key))?;
        (Severity::Hint, "looks like a placeholder. Replace it with the actual value")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    const ENTRY: &str = r#"{"command": "srv", "envFile": ".env"}"#;

    #[test]
    fn reports_unsupported_line_syntax() {
        let tester = RuleTester::for_entries(&RULE);
        for (text, expected) in [
            ("A=1\nexport B=1\nexport C=1", "Line 2 of this env file (and 1 more) starts with `export`"),
            ("A=\"1\" # one", "comment"),
            ("A=\"one\ntwo\"", "unclosed quote"),
            ("A: 1", "skipped"),
            ("# note\rA=1\r", "lone CR"),
            ("A=${B}/c", "variable"),
            ("A\0=\0b\0", "UTF-16"),
        ] {
            tester.write_file("project/.env", text);
            tester.assert_warning(ENTRY, "/envFile").assert_message_contains(expected);
        }
        tester.write_file("project/.env", "\u{feff}# note\r\nA = 1\r\n\r\nB=\"x # y\"\r\nC=#fff\r\nD=");
        tester.assert_no_findings(ENTRY);
    }

    #[test]
    fn legacy_encoding_is_reported_with_its_line() {
        let tester = RuleTester::for_entries(&RULE);
        tester.write_file("project/.env", b"A=1\nTEAM=Caf\xe9\n");
        tester
            .assert_warning(ENTRY, "/envFile")
            .assert_message_contains("Line 2 of this env file has bytes that are not UTF-8");
        tester.write_file("project/.env", b"# caf\xe9\nA=1\n");
        tester.assert_hint(ENTRY, "/envFile").assert_message_contains("not UTF-8");
        tester.write_file("project/.env", "TEAM=Café\n");
        tester.assert_no_findings(ENTRY);
    }
}
