use std::fmt::Write;

use super::prefilter::KeywordIndex;
use super::table::CAUSES;
use super::*;
use crate::cursor::{RemoteLaunch, StdioLaunch};

fn create_evidence(program: &'static str, text: &str, termination: Termination) -> FailureEvidence<'static> {
    let (output, reply) = text.split_once("reply: ").unwrap_or((text, ""));
    let [output, reply] = [output, reply].map(|it| Redacted::from_spans(it, []));
    let program = Some(program).filter(|it| *it != "remote");
    FailureEvidence { output, reply, launch: None, program, termination }
}

fn diagnose_text(program: &'static str, text: &str, termination: Termination) -> Option<Diagnosis> {
    create_evidence(program, text, termination).diagnose_failure()
}

#[test]
fn classifies_sample_outputs() {
    let mut mismatches = String::new();
    for sample in include_str!("samples.txt").split("\n== ").skip(1) {
        let (header, output) = sample.split_once('\n').unwrap_or((sample, ""));
        let [expected_id, program, termination, values @ ..] =
            &header.trim_end().split(' ').collect::<Vec<_>>()[..]
        else {
            panic!("invalid sample header {header:?}");
        };
        let termination = match *termination {
            "running" => Termination::TimedOut,
            "call" => Termination::ToolFailed,
            code => Termination::Exited(code.parse().unwrap()),
        };
        let diagnosis = diagnose_text(program, output, termination);
        let (id, text) =
            diagnosis.map_or(("unknown".into(), "".into()), |it| (it.id, it.cause + " " + it.remedy));
        if id != *expected_id || values.iter().any(|value| !text.contains(&format!("`{value}`"))) {
            writeln!(mismatches, "{header}: got {id}: {text}").unwrap();
        }
    }
    assert!(mismatches.is_empty(), "{mismatches}");
}

#[test]
fn every_pattern_compiles_and_has_required_keywords() {
    let samples = include_str!("samples.txt");
    for cause in CAUSES.iter() {
        for pattern in cause.unless.iter().chain(&cause.ignored_lines) {
            assert!(!pattern.get_regex().is_match(""), "{}", pattern.source);
        }
        for pattern in cause.patterns.iter().chain(&cause.errors) {
            assert!(!pattern.keywords.is_empty() && !pattern.get_regex().is_match(""), "{}", pattern.source);
            if let Some(found) = pattern.get_regex().find(samples) {
                let index = KeywordIndex::new(&String::from_utf8_lossy(&samples.as_bytes()[found.range()]));
                assert!(index.satisfies_clauses(pattern.keywords), "{}", pattern.source);
            }
        }
    }
}

#[test]
fn names_proxy_only_if_refused_address_is_not_the_target() {
    let create_remote =
        |url: &str| LaunchConfig::Remote(RemoteLaunch { url: url.into(), headers: Vec::new(), auth: None });
    let create_stdio = |name: &str| {
        let env = [(name.into(), "http://localhost:3128".into())].into();
        LaunchConfig::Stdio(StdioLaunch { env, ..StdioLaunch::default() })
    };
    for (program, launch, expected) in [
        ("remote", create_remote("https://board.test/mcp"), "proxy-refused"),
        ("remote", create_remote("https://board.test:3128/mcp"), "connection-refused"),
        ("remote", create_remote("http://localhost:3000/mcp"), "connection-refused"),
        ("npx", create_stdio("https_proxy"), "proxy-refused"),
        ("npx", create_stdio("BOARD_URL"), "connection-refused"),
    ] {
        let evidence = create_evidence(program, "connect ECONNREFUSED 127.0.0.1:3128", Termination::Unknown);
        let diagnosis = FailureEvidence { launch: Some(&launch), ..evidence }.diagnose_failure();
        assert_eq!(diagnosis.unwrap().id, expected);
    }
}

#[test]
fn finds_final_error_of_each_runtime() {
    for (before, expected, after) in [
        ("Traceback (most recent call last):\n  File \"a.py\", line 1\n    f(error)\n", "KeyError: 0", ""),
        ("/a.js:1\n  throw error;\n  ^\n\n", "RangeError: bad", "\n    at f (/a.js:1:1)\n\nNode.js v26.0.0"),
        ("a.OuterException: bad\n\tat a.B.c(B.java:1)\n", "Caused by: a.InnerException: bad", ""),
        ("", "Unhandled exception. System.Exception: bad", "\n   at A.Main()"),
        ("", "PHP Fatal error:  Uncaught Exception: bad in /a.php:1", "\nStack trace:\n#0 {main}"),
        ("", "panic: bad", "\n\ngoroutine 1 [running]:\nmain.main()\nexit status 2"),
        ("", "thread 'main' panicked at a.rs:1:1:\nbad", "\nnote: run with `RUST_BACKTRACE=1`"),
        ("", "a.rb:1:in 'f': bad (ArgumentError)", "\n\tfrom a.rb:2:in 'g'"),
        ("2026-01-02 03:04:05.678 [error] user-a: ", "error: bad", "\nConnection failed: Connection closed"),
    ] {
        let evidence = create_evidence("srv", &[before, expected, after].concat(), Termination::Unknown);
        assert_eq!(evidence.find_final_error().unwrap(), expected);
    }
}

#[test]
fn evidence_is_the_matching_line_without_its_log_prefix() {
    let log = "2026-01-02 03:04:05.678 [info] start\n2026-01-02 03:04:05.679 [warning] Connection failed: spawn npx ENOENT";
    let diagnosis = diagnose_text("npx", log, Termination::Unknown).unwrap();
    assert_eq!(diagnosis.evidence, "Connection failed: spawn npx ENOENT");
    assert!(diagnosis.remedy.contains("PATH"));

    let long_line = format!("{0} database is locked {0}", "é".repeat(100_000 / 20));
    let evidence = diagnose_text("srv", &long_line, Termination::Exited(1)).unwrap().evidence;
    assert!(evidence.contains("database is locked") && evidence.chars().count() < 310, "{evidence}");
}

#[test]
fn sibling_urls_keep_origin_and_query() {
    let siblings = SiblingEndpoint::list_for_url("https://a.dev/team/sse?key=a/b");
    assert!(siblings.iter().any(|(_, url)| url == "https://a.dev/team/mcp?key=a/b"));
    assert!(siblings.iter().all(|(_, url)| url.starts_with("https://a.dev/") && url.ends_with("?key=a/b")));
    assert_eq!(siblings[0].0.rewrite_url("https://${env:HOST}").unwrap(), "https://${env:HOST}/mcp");
    assert_eq!(siblings[0].0.rewrite_url("${env:URL}"), None);
}

#[test]
fn siblings_that_drop_tenant_segment_come_last() {
    let list_paths = |url: &str, expected: bool| {
        let siblings = SiblingEndpoint::list_for_url(url);
        assert!(siblings.is_sorted_by_key(|(it, _)| !it.keeps_tenant_segments(url)));
        let matching = siblings.into_iter().filter(|(it, _)| it.keeps_tenant_segments(url) == expected);
        Vec::from_iter(matching.map(|(_, url)| url.replace("https://a.dev", "")))
    };
    assert!(list_paths("https://a.dev/team-a/mcp", false).contains(&"/mcp".into()));
    assert!(list_paths("https://a.dev/team-a/mcp", true).iter().all(|it| it.starts_with("/team-a")));
    assert!(list_paths("https://a.dev/team-a", true).iter().all(|it| it.starts_with("/team-a")));
    assert!(list_paths("https://a.dev/mcp/mcp", true).contains(&"/mcp".into()));
    assert!(list_paths("https://a.dev/sse?key=a/b", false).is_empty());
}

#[test]
fn causes_page_is_current() {
    const MARKER: &str = "<!-- The rest is generated from crates/core/src/diagnosis/causes. -->\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/diagnosis.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let mut expected =
        format!("{}{MARKER}\n| `id` | Cause | Remedy |\n|---|---|---|\n", page.split(MARKER).next().unwrap());
    for cause in CAUSES.iter() {
        let [text, remedy] = [cause.cause, cause.remedy]
            .map(|it| template::render_template(it, &[("variable", "NAME".into())]));
        assert!(text.ends_with('.') && remedy.ends_with('.'), "{}", cause.id);
        writeln!(expected, "| `{}` | {text} | {remedy} |", cause.id).unwrap();
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, expected).unwrap();
    }
    assert!(page == expected, "docs/diagnosis.md is stale. Run this test with UPDATE_DOCS=1.");
}
