//! Recognises output that mentions a failure or a requirement, but shows that it no longer applies.

use std::sync::LazyLock;

use regex_automata::meta::Regex;

use super::expression::compile_regex;
use crate::text::get_subslice_range;

static CONNECTED: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"\b(?:re)?connected\b|connection (?:established|succeeded|successful|restored)|retry succeeded",
    )
});
/// Negations, advice, and the server's connection to its MCP client.
static NOT_RECOVERY: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"\b(?:not?|never|false|if|ensure|sure|check)\b|n't|cannot|fail|error|unable|refused|stdio|transport|mcp",
    )
});
static CHECK_PASSED: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(r"(?:[^\w\s]\s*|requirement (?:is )?)(?:ok|satisfied|passed|met)\W*$|✓|✔|✅")
});
static MINIMUM_VERSION: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(r"(?:>=|at least)[a-z. ]*(\d[\d.]*)|(\d[\d.]*)(?:\+| or (?:later|newer|higher|above))")
});
static ACTUAL_VERSION: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"\b(?:found|using|running|current|detected)\b[a-z.: ]*(\d[\d.]*)"));

/// Returns the offset of the end of the last line in `output` that reports a successful connection, or 0.
pub fn find_recovery_end(output: &str) -> usize {
    let is_recovery = |line: &&str| CONNECTED.is_match(*line) && !NOT_RECOVERY.is_match(*line);
    output.lines().rfind(is_recovery).map_or(0, |line| get_subslice_range(output, line).end)
}

/// Whether `line` reports a passed check, or an actual version that is at least the minimum version.
pub fn is_satisfied_requirement(line: &str) -> bool {
    let versions = parse_version(&MINIMUM_VERSION, line).zip(parse_version(&ACTUAL_VERSION, line));
    match versions.filter(|_| !line.contains('<')) {
        Some((minimum, actual)) => actual >= minimum,
        None => CHECK_PASSED.is_match(line),
    }
}

/// Returns the components of the version that `regex` captures in `line`.
fn parse_version(regex: &Regex, line: &str) -> Option<Vec<u32>> {
    let version = regex.captures_iter(line).next()?.iter().skip(1).flatten().next()?;
    Some(line[version.range()].split('.').map_while(|it| it.parse().ok()).collect())
}
