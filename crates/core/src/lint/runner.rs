//! Runs the rules on a file or on one entry.

use std::sync::LazyLock;
use std::thread::ScopedJoinHandle;

use super::collector::{FindingCollector, RetentionPolicy};
use super::rule::{RuleCheck, sort_by_suppression};
use super::{
    CheckContext, CollectedFindings, EntryContext, Finding, FindingReporter, Fix, LintOptions, RULES, Rule,
    RuleId,
};
use crate::Workspace;
use crate::config::{ConfigFile, Server};

/// The file size above which the speedup of more threads exceeds their spawn overhead.
const PARALLEL_THRESHOLD_BYTES: usize = 32 << 10;
/// Parsing and printing are serial, so more threads gain little.
const MAX_THREAD_COUNT: usize = 4;

static SORTED_RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| sort_by_suppression(RULES));

/// Returns the `listed` findings of [`collect_findings`].
pub fn check_file(workspace: &Workspace, file: &ConfigFile, options: &LintOptions) -> Vec<Finding> {
    collect_findings(workspace, file, options).listed
}

/// Runs all enabled rules on `file`.
pub fn collect_findings(
    workspace: &Workspace,
    file: &ConfigFile,
    options: &LintOptions,
) -> CollectedFindings {
    let create_context = || CheckContext::new(workspace, file, None, options);
    if file.get_text().len() < PARALLEL_THRESHOLD_BYTES {
        let context = create_context();
        return run_secret_rule(&context).merge(run_config_rules(&context));
    }
    std::thread::scope(|scope| {
        let secret_thread = scope.spawn(|| run_secret_rule(&create_context()));
        let config_findings = run_config_rules_in_parallel(&create_context);
        join_thread(secret_thread).merge(config_findings)
    })
}

/// Returns the findings within the entry of `server`.
pub fn check_server(workspace: &Workspace, server: &Server, options: &LintOptions) -> Vec<Finding> {
    let context = CheckContext::new(workspace, server.file, Some(*server), options);
    run_secret_rule(&context).merge(run_config_rules(&context)).listed
}

/// Returns the findings that affect launching `server`, even if it is disabled. Does not query git, report
/// plaintext secrets or apply the policy.
pub fn collect_launch_findings(workspace: &Workspace, server: &Server) -> Vec<Finding> {
    let options =
        LintOptions { without_git: true, skip: vec![RuleId::DisabledField], ..LintOptions::default() };
    let context = CheckContext {
        includes_disabled: true,
        policy: None,
        ..CheckContext::new(workspace, server.file, Some(*server), &options)
    };
    run_config_rules(&context).merge(CollectedFindings::default()).listed
}

/// Returns the findings that affect starting the servers of `file`. A policy changes what is reported, not what
/// works, so it is not applied.
pub fn collect_setup_findings(workspace: &Workspace, file: &ConfigFile) -> Vec<Finding> {
    let options = LintOptions::default();
    let context = CheckContext { policy: None, ..CheckContext::new(workspace, file, None, &options) };
    run_config_rules(&context).merge(CollectedFindings::default()).listed
}

/// Returns one round of fixes, sorted by file offset. Skips `plaintext-secret`, whose fix is not an edit.
pub(super) fn collect_fixes(
    workspace: &Workspace,
    file: &ConfigFile,
    options: &LintOptions,
    includes_unsafe: bool,
) -> Vec<Fix> {
    let context = CheckContext {
        retention: RetentionPolicy::Fixes { includes_unsafe },
        ..CheckContext::new(workspace, file, None, options)
    };
    run_config_rules(&context)
        .merge(CollectedFindings::default())
        .listed
        .into_iter()
        .filter_map(|finding| finding.fix)
        .collect()
}

/// Runs `plaintext-secret` as a separate pass, so that it can use its own thread. The rule is independent of
/// `suppressed_by`.
fn run_secret_rule(context: &CheckContext) -> CollectedFindings {
    run_rules(context, SORTED_RULES.iter().copied().filter(|rule| rule.id == RuleId::PlaintextSecret))
}

fn run_config_rules(context: &CheckContext) -> CollectedFindings {
    run_rules(context, iter_config_rules())
}

/// Divides the entries among threads. Each needs its own context, whose caches are not thread-safe.
fn run_config_rules_in_parallel<'a>(
    create_context: &(impl Fn() -> CheckContext<'a> + Sync),
) -> CollectedFindings {
    let context = create_context();
    let (report, entry_rules) = run_file_rules(&context, iter_config_rules());
    let servers = Vec::from_iter(context.iter_servers());
    let thread_count = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREAD_COUNT);
    let check_chunk = |chunk: &[Server<'a>]| {
        let context = create_context();
        let mut report = report.fork(create_collector(&context));
        run_entry_rules(&context, &entry_rules, chunk.iter().copied(), &mut report);
        report.into_findings()
    };
    let mut chunks = servers.chunks(servers.len().div_ceil(thread_count).max(1));
    let entry_findings = std::thread::scope(|scope| {
        let own_chunk = chunks.next().unwrap_or_default();
        let threads = Vec::from_iter(chunks.map(|chunk| scope.spawn(|| check_chunk(chunk))));
        let own_findings = check_chunk(own_chunk);
        threads.into_iter().map(join_thread).fold(own_findings, CollectedFindings::merge)
    });
    report.into_findings().merge(entry_findings).apply_limits(context.file.id)
}

fn join_thread(thread: ScopedJoinHandle<CollectedFindings>) -> CollectedFindings {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn iter_config_rules() -> impl Iterator<Item = &'static Rule> {
    SORTED_RULES.iter().copied().filter(|rule| rule.id != RuleId::PlaintextSecret)
}

/// `sorted_rules` must be in the order of `sort_by_suppression`. Entry rules run after all others.
pub(super) fn run_rules<'r>(
    context: &CheckContext,
    sorted_rules: impl Iterator<Item = &'r Rule>,
) -> CollectedFindings {
    let (mut report, entry_rules) = run_file_rules(context, sorted_rules);
    if !entry_rules.is_empty() {
        run_entry_rules(context, &entry_rules, context.iter_servers(), &mut report);
    }
    report.into_findings()
}

fn create_collector<'c>(context: &'c CheckContext) -> FindingCollector<'c> {
    FindingCollector::new(context.file.id, context.retention, context.policy.as_ref())
}

/// Runs those of `sorted_rules` that check the whole file, and returns the other enabled ones.
fn run_file_rules<'c, 'r>(
    context: &'c CheckContext,
    sorted_rules: impl Iterator<Item = &'r Rule>,
) -> (FindingReporter<'c>, Vec<&'r Rule>) {
    let (entry_rules, file_rules): (Vec<&Rule>, Vec<&Rule>) =
        sorted_rules.filter(|rule| rule.is_enabled(context.options)).partition(|rule| rule.is_entry_rule());
    let mut report = FindingReporter::new(context.get_root(), create_collector(context));
    for rule in file_rules {
        match rule.check {
            RuleCheck::File(check) if context.server_filter.is_none() => {
                check(context, report.select_rule(rule.id, rule.suppressed_by))
            }
            RuleCheck::Region(check) => check(context, report.select_rule(rule.id, rule.suppressed_by)),
            _ => {}
        }
    }
    (report, entry_rules)
}

fn run_entry_rules<'a>(
    context: &CheckContext<'a>,
    entry_rules: &[&Rule],
    servers: impl Iterator<Item = Server<'a>>,
    report: &mut FindingReporter,
) {
    // Cursor does not read disabled entries, so only the secret rule applies to them.
    let is_checked = |server: &Server| server.is_enabled() || context.includes_disabled;
    for server in servers.filter(is_checked) {
        let entry = EntryContext::new(context, server);
        let has_special_string = entry.string_values.iter().any(|text| text.has_special_chars);
        for rule in entry_rules {
            match rule.check {
                RuleCheck::Entry(check) => check(&entry, report.select_rule(rule.id, rule.suppressed_by)),
                RuleCheck::SpecialString(check) if has_special_string => {
                    let special_strings = entry.string_values.iter().filter(|text| text.has_special_chars);
                    special_strings.for_each(|text| {
                        check(&entry, text, report.select_rule(rule.id, rule.suppressed_by))
                    });
                }
                _ => {}
            }
        }
    }
}
