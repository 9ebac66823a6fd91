use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Map, Value, json};

use super::test_support::RuleTester;
use super::*;
use crate::Scope;

fn render_rules_page() -> String {
    let mut page = String::from(
        "# Rules\n\n\
        <!-- Generated from crates/core/src/lint/rules by `UPDATE_DOCS=1 cargo test -p mcpdesk-core rules_page`. -->\n\n\
        The rules that `mcpdesk check` and the window run. [Checks](checks.md) explains severities, fixes and how to disable a rule.\n",
    );
    for rule in RULES {
        let note = if rule.portable { "" } else { "\n\nDepends on this machine: `--portable` skips it." };
        writeln!(page, "\n## {}\n\n{}{note}", rule.id, rule.explanation).unwrap();
    }
    page
}

#[test]
fn rules_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, render_rules_page()).unwrap();
    }
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(page == render_rules_page(), "docs/rules.md is stale. Run this test with UPDATE_DOCS=1.");
}

#[test]
fn reports_one_finding_per_error() {
    let tester = RuleTester::for_files(&RULES[0]);
    for entry in [
        r#"{"comand": "srv"}"#,
        r#"{"command": "pnpm dlx", "args": ["a"]}"#,
        r#"{"command": "/path/to/server"}"#,
        r#"{"command": "srv", "envFile": "~/none"}"#,
        r#"{"command": "srv", "args": ["${workspacefolder}"]}"#,
        r#"{"url": "<your url>"}"#,
        r#"{"mcpServers": {"a": {"command": "srv"}}}"#,
    ] {
        let findings = tester.collect_verified_findings(
            &tester.load_workspace(format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#)),
        );
        assert_eq!(findings.len(), 1, "{findings:#?}");
    }
}

#[test]
fn rule_ids_parse_and_serialize_as_their_names() {
    for Rule { id, .. } in RULES {
        assert_eq!(json!(id), id.as_str());
        assert_eq!(id.as_str().parse::<RuleId>().unwrap(), *id);
    }
}

/// `RuleTester` also compares the findings of every case with those of the reversed `RULES`.
#[test]
fn suppressing_rules_run_first_for_any_order_of_rules() {
    for rotation in 0..RULES.len() {
        let mut rules = RULES.to_vec();
        rules.reverse();
        rules.rotate_left(rotation);
        let mut sorted = rule::sort_by_suppression(&rules);
        sorted.sort_by_key(|rule| rule.is_entry_rule());
        for (index, rule) in sorted.iter().enumerate() {
            assert!(
                !sorted[index..].iter().any(|later| rule.suppressed_by.contains(later.id)),
                "{}",
                rule.id
            );
        }
    }
}

#[test]
fn finding_id_is_unchanged_by_edits_to_other_entries() {
    let tester = RuleTester::for_files(&RULES[0]);
    let check_servers = |servers: Value| {
        tester.collect_verified_findings(&tester.load_workspace(json!({"mcpServers": servers}).to_string()))
    };
    let (entry, name) = (json!({"command": "srv", "args": [1]}), test_support::generate_token());
    let file_id = crate::FileId::new(Scope::Project, "mcp.json".as_ref());
    let mut identified = assign_finding_ids(file_id, check_servers(json!({&name: entry})));
    let (id, finding) = identified.find(|(_, finding)| finding.rule == RuleId::ValueType).unwrap();
    assert!(!json!(id).to_string().contains(&name));
    let fix = find_fix(file_id, check_servers(json!({"first": entry, &name: entry})), &id);
    assert_eq!(fix.ok(), finding.fix);
    assert!(find_fix(file_id, check_servers(json!({"first": entry})), &id).is_err());
}

#[test]
fn suggests_an_action_instead_of_naming_a_command() {
    let mut tester = RuleTester::for_files(&RULES[0]);
    tester.scope = Scope::Global;
    let findings = tester.collect_verified_findings(&tester.load_workspace("// comment\n{}"));
    assert_eq!(findings[0].action, Some(crate::SuggestedAction::ImportServers));
    assert!(!findings[0].message.contains("mcpdesk"), "{findings:#?}");
}

#[test]
fn rule_reports_a_value_once() {
    let tester = RuleTester::for_files(&RULES[0]);
    // Without a URL, the header is also checked as an `env` value.
    let env = json!({"MCPDESK_URL": "", "MCPDESK_HEADER_1": "A: ${env:UNSET}"});
    let servers = json!({"s": {"command": "mcpdesk", "args": ["run", "--remote"], "env": env}});
    let findings =
        tester.collect_verified_findings(&tester.load_workspace(json!({"mcpServers": servers}).to_string()));
    assert_eq!(findings.iter().filter(|it| it.rule == RuleId::UnsetVariable).count(), 1);
}

#[test]
fn skips_disabled_entries() {
    RuleTester::for_files(&RULES[0])
        .assert_no_findings(r#"{"disabledMcpServers": {"s": {"command": "none", "env": {"A": 1}}}}"#);
}

#[test]
fn applies_thousands_of_fixes_in_batches() {
    let tester = RuleTester::for_files(&RULES[0]);
    let entry = json!({"type": "local", "command": "srv a", "env": {"A": 1}, "disabled": true});
    let servers: Map<_, _> = (0..2000).map(|index| (format!("s{index}"), entry.clone())).collect();
    let workspace = tester.load_workspace(json!({"mcpServers": servers}).to_string());
    let (fixed, _) = apply_all_fixes(
        &workspace,
        workspace.find_scope_file(Scope::Project).unwrap(),
        &tester.options,
        true,
    )
    .unwrap();
    let disabled = &fixed.as_document().unwrap().root().unwrap().to_value()["disabledMcpServers"];
    assert_eq!(disabled.as_object().unwrap().len(), 2000);
    assert_eq!(
        disabled["s1999"],
        json!({"type": "stdio", "command": "srv", "args": ["a"], "env": {"A": "1"}})
    );
}

#[test]
fn limits_findings_per_rule_and_counts_omitted() {
    let tester = RuleTester::for_files(&RULES[0]);
    let mut args = vec![json!(1); MAX_LISTED_PER_RULE + 5];
    args.push(Value::Null);
    let servers = json!({"a": {"command": "srv", "args": args}, "b": {"command": "srv", "args": [2], "disabled": true}});
    let workspace = tester.load_workspace(json!({"mcpServers": servers}).to_string());
    let findings =
        collect_findings(&workspace, workspace.find_scope_file(Scope::Project).unwrap(), &tester.options);
    assert_eq!(findings.listed.len(), MAX_LISTED_PER_RULE + 2);
    assert!(findings.listed.iter().any(|it| it.rule == RuleId::ValueType && it.severity == Severity::Error));
    assert!(findings.listed.iter().any(|it| it.rule == RuleId::DisabledField));
    assert_eq!(findings.count_omitted(), SeverityCounts { warning: 6, ..SeverityCounts::default() });
    let server_b = workspace.find_scope_server(Scope::Project, "b", true).unwrap().get_id();
    assert_eq!(findings.omitted[&Some(server_b)].warning, 1);
}

#[test]
fn large_file_lists_first_findings_across_threads() {
    let tester = RuleTester::for_files(&RULES[0]);
    let entry = json!({"command": "srv", "args": [1]});
    let servers = serde_json::Map::from_iter((0..1500).map(|index| (format!("s{index}"), entry.clone())));
    let workspace = tester.load_workspace(json!({"mcpServers": servers}).to_string());
    let findings =
        collect_findings(&workspace, workspace.find_scope_file(Scope::Project).unwrap(), &tester.options);
    let pointers = Vec::from_iter(findings.listed.iter().map(|it| it.pointer.to_string()));
    let expected =
        Vec::from_iter((0..MAX_LISTED_PER_RULE).map(|index| format!("/mcpServers/s{index}/args/0")));
    assert_eq!(pointers, expected);
    assert_eq!(findings.count_omitted(), SeverityCounts { warning: 500, ..SeverityCounts::default() });
    assert_eq!(findings.omitted.len(), 500);
}

/// Generates JSON text from keys and values that trigger rules, including duplicate keys.
fn generate_config_text() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    const KEYS: &[&str] = &[
        "mcpServers", "servers", "disabledMcpServers", "s", "command", "command", "args", "env", "envFile", "url", "url",
        "headers", "auth", "type", "disabled", "cwd", "serverUrl", "transport", "clientId", "scopes", "name", "_a", "A ", "MODE", "0",
    ];
    #[rustfmt::skip]
    const FRAGMENTS: &[&str] = &[
        "srv", "uv", "cmd", "/c", "mcpdesk", "run", "--", " ", " ", "-y", "\"", "'", "A=", "$SET", "${", "}", "${env:SET}", "${SET}",
        "%", "{{", "~/", "C:", "\n", "\\", "é", "–", "http", "://", "a.dev", "&&", "<key>", "\u{200b}",
    ];
    let text = prop::collection::vec(prop::sample::select(FRAGMENTS), 0..5)
        .prop_map(|it| Value::from(it.concat()).to_string());
    let leaf =
        prop_oneof![6 => text, 1 => prop::sample::select(&["1", "true", "null"][..]).prop_map(String::from)];
    let object = |values: BoxedStrategy<String>| {
        let member =
            (prop::sample::select(KEYS), values).prop_map(|(key, value)| format!("\"{key}\": {value}"));
        prop::collection::vec(member, 0..5).prop_map(|members| format!("{{{}}}", members.join(", ")))
    };
    let value = leaf.prop_recursive(2, 12, 3, move |inner| {
        let list =
            prop::collection::vec(inner.clone(), 0..4).prop_map(|items| format!("[{}]", items.join(", ")));
        prop_oneof![list, object(inner)]
    });
    let entry = object(value.boxed()).boxed();
    prop_oneof![
        4 => entry.clone().prop_map(|entry| format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#)),
        1 => object(entry.clone()).prop_map(|servers| format!(r#"{{"mcpServers": {servers}}}"#)),
        1 => object(entry),
    ]
}

#[test]
fn fix_invariants_hold_for_arbitrary_configs() {
    let tester = RuleTester::for_files(&RULES[0]);
    let config = Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() };
    proptest!(config, |(text in generate_config_text())| drop(tester.collect_verified_findings(&tester.load_workspace(text))));
}
