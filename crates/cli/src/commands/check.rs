use std::mem::ManuallyDrop;
use std::path::PathBuf;

use mcpdesk_core::ops::PendingChange;
use mcpdesk_core::ops::annotations::build_annotations;
use mcpdesk_core::ops::lint::{self, CheckTarget, CheckTargets, FileReport, LintOptions, SeverityCounts};
use mcpdesk_core::text::format_count;
use mcpdesk_core::{Redacted, Result, Workspace};
use rayon::prelude::*;

use crate::context::{CommandContext, CommandStatus};
use crate::options::AllProjectsOption;
use crate::output::json::{FindingJson, JsonOutput};
use crate::output::sarif::SarifLog;
use crate::output::{self, DIM, OutputStream, StyledText};

#[derive(clap::Args)]
pub struct CheckArgs {
    /// The files to check, or directories to search for .cursor/mcp.json [default: the global file and the
    /// project's]
    #[arg(value_name = "PATH", conflicts_with = "all")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    projects: AllProjectsOption,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the findings for a CI service
    #[arg(long, conflicts_with_all = ["json", "fix"])]
    format: Option<CiFormat>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Apply the safe fixes; with =all, also those that require review
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "safe")]
    fix: Option<FixLevel>,
    /// Check the file as a teammate gets it, and skip machine-dependent checks, e.g. in CI
    #[arg(long)]
    portable: bool,
    /// Disable a rule
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    skip: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum FixLevel {
    Safe,
    All,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum CiFormat {
    Sarif,
    Github,
}

pub fn run_check(context: &CommandContext, args: &CheckArgs) -> Result<CommandStatus> {
    let skip = lint::parse_rule_ids(&args.skip)?;
    let options = LintOptions { portable: args.portable, without_git: false, skip };
    let (context, mut all_search_errors) = context.search_projects(&args.projects);
    let context = &*ManuallyDrop::new(context);
    let CheckTargets { targets, empty_directories, search_errors } =
        lint::resolve_targets(&context.workspace, &args.paths, context.scope)?;
    // The process exits next, and freeing the files of many projects takes longer than checking them.
    let mut targets = ManuallyDrop::new(targets);
    // A CI service also parses stderr, so a CI format includes the notes, escaped.
    let mut notes = Vec::new();
    let mut add_note = |note: Redacted| match args.format {
        Some(_) => notes.push(note),
        None => OutputStream::Stderr.print_note(note),
    };
    for directory in &empty_directories {
        // The sentence's period would turn `.` into `..`.
        let name = match directory.as_os_str() == "." {
            true => Redacted::from("the working directory"),
            false => Redacted::from_path(directory),
        };
        add_note(Redacted::from("There is no .cursor/mcp.json below ") + name + ".");
    }
    search_errors.iter().for_each(|error| add_note(output::format_search_error(error)));
    all_search_errors.extend(search_errors);
    if let Some(fix_level) = args.fix {
        let stream = if args.json { OutputStream::Stderr } else { OutputStream::Stdout };
        targets
            .iter_mut()
            .try_for_each(|target| apply_fixes(context, target, &options, fix_level, stream))?;
    }
    let (mut reports, mut counts, mut omitted_counts) =
        (Vec::new(), SeverityCounts::default(), SeverityCounts::default());
    for target in targets.iter() {
        for report in target.check_files(&options)? {
            counts += report.count_findings();
            omitted_counts += report.omitted_counts;
            if let Some(client) = report.other_client {
                add_note(
                    context.format_short_path(&report.file.path)
                        + " belongs to "
                        + client
                        + ". It is checked as Cursor would read it, and never fixed. `mcpdesk import FILE` copies its servers.",
                );
            }
            reports.push((&target.workspace, report));
        }
    }
    let file_count = reports.iter().filter(|(_, report)| report.file.exists()).count();
    let mut summary =
        output::format_finding_summary(counts, omitted_counts, file_count > 0, all_search_errors.len());
    if let Some(format) = args.format {
        let suppressed_count: usize = reports.iter().map(|(_, report)| report.suppressed_count).sum();
        if suppressed_count > 0 {
            let findings = format_count(suppressed_count, "finding", "findings");
            summary.push_line(DIM, Redacted::from_message(format!("A policy ignores {findings}.")));
        }
        let annotations = build_annotations(&Vec::from_iter(reports.iter().map(|(_, report)| report)));
        match format {
            CiFormat::Github => OutputStream::Stdout
                .print(output::format_github_annotations(&annotations, &notes).append(&summary)),
            CiFormat::Sarif => {
                notes.extend(output::format_omitted_note(omitted_counts));
                output::print_json(&JsonOutput::Sarif(SarifLog::new(&annotations, &notes)));
                OutputStream::Stderr.print(&summary);
            }
        }
    } else if args.json {
        output::print_json(&JsonOutput::Check {
            findings: reports.iter().flat_map(|(_, report)| FindingJson::from_report(report)).collect(),
            suppressed: reports.iter().flat_map(|(_, report)| FindingJson::from_suppressed(report)).collect(),
            omitted: Some(omitted_counts).filter(|counts| *counts != SeverityCounts::default()),
            search_errors: all_search_errors.iter().map(Redacted::from_message).collect(),
        });
    } else {
        let mut text = render_reports(context, &reports);
        if file_count > 0 && (args.projects.all || args.paths.iter().any(|path| path.is_dir())) {
            let files = format_count(file_count, "file", "files");
            text.push_line(DIM, Redacted::from_message(format!("Checked {files}.")));
        }
        text.append(&summary);
        for (_, report) in reports.iter().filter(|(_, report)| report.suppressed_count > 0) {
            let path = context.format_short_path(&report.file.path);
            text.append(&output::format_suppressed_findings(report, &path));
        }
        OutputStream::Stdout.print(&text);
    }
    let has_failed = counts.error > 0 || args.strict && (counts.warning > 0 || !all_search_errors.is_empty());
    Ok(if has_failed { CommandStatus::CheckFailed } else { CommandStatus::Success })
}

fn render_reports(context: &CommandContext, reports: &[(&Workspace, FileReport)]) -> StyledText {
    let render = |(workspace, report): &(&Workspace, FileReport)| match report.findings.is_empty() {
        true => Vec::new(),
        false => output::render_findings(workspace, report, &context.format_short_path(&report.file.path)),
    };
    // Starting the thread pool would slow down the check of a single project.
    let blocks: Vec<_> = match reports.iter().any(|(workspace, _)| workspace.has_other_projects()) {
        true => reports.par_iter().flat_map_iter(render).collect(),
        false => reports.iter().flat_map(render).collect(),
    };
    let mut text = StyledText::new();
    for block in &blocks {
        text.append(block).end_line();
    }
    text
}

fn apply_fixes(
    context: &CommandContext,
    target: &mut CheckTarget,
    options: &LintOptions,
    fix_level: FixLevel,
    stream: OutputStream,
) -> Result<()> {
    let change = target.plan_fixes(options, fix_level == FixLevel::All)?;
    if let Some(error) = &change.partial_error {
        OutputStream::Stderr.print_note(Redacted::from_message(error) + " It is not fixed.");
    }
    if change.is_empty() {
        return Ok(());
    }
    let pending = PendingChange::new(&target.workspace, change);
    context.commit_change(&pending, stream)?;
    stream.print_line("");
    if !context.dry_run {
        target.workspace = pending.get_resulting_workspace();
    }
    Ok(())
}
