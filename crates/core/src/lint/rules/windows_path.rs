use crate::lint::entry::{StringValue, ValueRole};
use crate::lint::rule::{Rule, RuleCheck};
use crate::lint::rule_id::{RuleId, RuleSet};
use crate::lint::{EntryContext, FindingReporter};

pub const RULE: Rule = Rule {
    id: RuleId::WindowsPath,
    explanation: "In JSON `\\n`, `\\t`, `\\r`, `\\b` and `\\f` are control characters, so \
        `\"C:\\new\\tools\"` parses but is not that path. Each backslash must be doubled.",
    portable: true,
    suppressed_by: RuleSet::EMPTY,
    check: RuleCheck::SpecialString(check_string),
};

const ESCAPES: [(char, &str); 5] =
    [('\n', r"\n"), ('\t', r"\t"), ('\r', r"\r"), ('\u{8}', r"\b"), ('\u{c}', r"\f")];

fn check_string(_: &EntryContext, text: &StringValue, report: &mut FindingReporter) {
    let escape = |character| ESCAPES.iter().find(|(it, _)| *it == character).map(|(_, escape)| *escape);
    let value = text.value.trim_end_matches(['\r', '\n']);
    let Some(first) = value
        .bytes()
        .position(|it| it < b' ')
        .filter(|&offset| escape(value.as_bytes()[offset].into()).is_some())
    else {
        return;
    };
    let (before, after) = (&value[..first], &value[first + 1..]);
    let word = before.rsplit(['=', ';', '"']).next().unwrap_or(before);
    let drive = word.rsplit(' ').next().unwrap_or(word);
    let is_path_prefix = matches!(drive.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic())
        || matches!(
            word.as_bytes(),
            [_, b':', b'\\' | b'/', ..] | [b'\\', ..] | [b'.', b'\\', ..] | b"." | b".." | b"~"
        )
        || ["${workspaceFolder}", "${userHome}", "%"].iter().any(|start| word.starts_with(start));
    let has_rare_escape = value.contains(['\u{8}', '\u{c}']);
    let is_file_name =
        matches!(text.role, ValueRole::Command | ValueRole::EnvFile) && !before.trim().is_empty();
    if !(is_path_prefix || has_rare_escape || is_file_name)
        || after.is_empty()
        || after.starts_with([' ', '\n'])
    {
        return;
    }
    let mut path = String::from(if value.starts_with('\\') && !value.starts_with(r"\\") { r"\" } else { "" });
    value
        .chars()
        .for_each(|it| if let Some(escape) = escape(it) { path.push_str(escape) } else { path.push(it) });
    let message = "An unescaped backslash in this Windows path starts a JSON escape sequence for a control character, so Cursor receives a different path. Double each backslash.";
    report.add_warning(&text.node.span, message).set_replacement_fix("Double the backslashes", path);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lint::test_support::RuleTester;

    #[test]
    fn reports_paths_parsed_as_escape_sequences() {
        let tester = RuleTester::for_entries(&RULE);
        let entry = |argument: &str| format!(r#"{{"command": "srv", "args": ["{argument}"]}}"#);
        for (written, meant) in [
            (r"C:\new\tools", r"C:\\new\\tools"),
            (r"--root=D:\\My Files\reports", r"--root=D:\\My Files\\reports"),
            (r"${workspaceFolder}\tools", r"${workspaceFolder}\\tools"),
            (r"\\nas\team", r"\\\\nas\\team"),
            (r"out\bin", r"out\\bin"),
        ] {
            tester.assert_warning(&entry(written), "/args/0").assert_unsafe_fix(&entry(meant));
        }
        for fine in [r"C:\\new\\tools", r"one\ntwo", r"Note:\nread", r"\t"] {
            tester.assert_no_findings(&entry(fine));
        }
    }
}
