//! Matches a failure against the cause table.

use std::ops::Range;

use super::final_error::{FinalError, find_final_errors};
use super::final_exception::FinalException;
use super::pattern::{Pattern, PatternMatch};
use super::prefilter::KeywordIndex;
use super::table::{CAUSES, Cause};
use super::{Diagnosis, DiagnosisFix, FailureEvidence, Termination, lines, proxy, recovery, template};
use crate::Redacted;
use crate::command_line::program::{get_base_name, is_docker};

/// The number of bytes at the end of the output that are classified.
const MAX_OUTPUT_SIZE: usize = 32 * 1024;

impl FailureEvidence<'_> {
    /// Returns `None` if the evidence shows no known cause.
    pub fn diagnose_failure(&self) -> Option<Diagnosis> {
        Classifier::new(self).find_diagnosis()
    }

    /// Returns the error that ended the process, without its stack trace, to quote when the cause is not known.
    pub fn find_final_error(&self) -> Option<Redacted> {
        Classifier::new(self).find_final_message()
    }
}

struct Classifier<'a> {
    evidence: &'a FailureEvidence<'a>,
    /// The normalised output, followed by the reply.
    text: Redacted,
    reply_start: usize,
}

impl<'a> Classifier<'a> {
    fn new(evidence: &'a FailureEvidence<'a>) -> Self {
        let normalize_tail = |text: &Redacted| {
            let start = text.ceil_char_boundary(text.len().saturating_sub(MAX_OUTPUT_SIZE));
            text.slice(start..text.len()).reformat(lines::normalize_output)
        };
        let output = normalize_tail(&evidence.output) + "\n";
        Self { evidence, reply_start: output.len(), text: output + normalize_tail(&evidence.reply) }
    }

    /// Tries known messages, then families within the final errors, then symptoms.
    fn find_diagnosis(&self) -> Option<Diagnosis> {
        let index = KeywordIndex::new(&self.text);
        let search_text = |symptom: bool, start: usize| {
            CAUSES.iter().filter(|cause| cause.symptom == symptom).find_map(|cause| {
                Some((cause, self.match_cause(cause, cause.patterns.iter(), &index, start..self.text.len())?))
            })
        };
        let mut start = 0;
        let mut best_match = search_text(false, start);
        if let Some(exception) =
            best_match.as_ref().and_then(|(_, found)| self.find_exception_after(found.end?))
        {
            start = exception.recovery_end;
            // An adjacent earlier error is often the cause of an exception that names no subject.
            best_match = search_text(false, exception.trace_start)
                .filter(|(_, found)| found.end.is_some())
                .or_else(|| {
                    let mut errors = self.list_errors(exception.trace_start).into_iter();
                    errors
                        .find_map(|error| self.classify_error(&error))
                        .filter(|(_, found)| found.has_subject())
                })
                .or_else(|| search_text(false, start));
        }
        let is_survived = |error: &FinalError| {
            self.find_exception_after(error.message.start)
                .is_some_and(|it| error.message.start < it.recovery_end)
        };
        let (cause, found) = best_match
            .or_else(|| {
                let errors = self.list_errors(start);
                errors.iter().find_map(|error| self.classify_error(error).filter(|_| !is_survived(error)))
            })
            .or_else(|| search_text(true, start))?;
        Some(self.build_diagnosis(cause, found))
    }

    /// Returns the exception that ended the process, if its trace starts after `offset`.
    fn find_exception_after(&self, offset: usize) -> Option<FinalException> {
        let has_ended =
            self.evidence.termination != Termination::TimedOut && self.reply_start == self.text.len();
        has_ended.then(|| FinalException::find_after(&self.text, offset))?
    }

    /// Returns the last exception or, without one, the last error.
    fn find_final_message(&self) -> Option<Redacted> {
        let errors = find_final_errors(&self.text, false);
        let error = errors.iter().find(|it| it.is_exception).or(errors.first())?;
        Some(self.text.slice(error.message.clone()))
    }

    /// Returns the final errors that start at or after `start`.
    fn list_errors(&self, start: usize) -> Vec<FinalError> {
        let reply = self.reply_start..self.text.len();
        // A server that replied has survived the errors in its output.
        if !reply.is_empty() {
            return vec![FinalError { message: reply, origin: None, is_exception: false }];
        }
        let mut errors = find_final_errors(&self.text, self.evidence.termination != Termination::TimedOut);
        errors.retain(|error| error.message.start >= start);
        errors
    }

    fn classify_error(&self, error: &FinalError) -> Option<(&'static Cause, PatternMatch)> {
        let index = KeywordIndex::new(&self.text[error.message.clone()]);
        CAUSES.iter().filter(|cause| !cause.symptom && !cause.still_running).find_map(|cause| {
            let patterns = cause.patterns.iter().chain(&cause.errors);
            let mut found = self.match_cause(cause, patterns, &index, error.message.clone())?;
            found.captures.extend(error.origin.clone().map(|range| ("origin", self.text.slice(range))));
            Some((cause, found))
        })
    }

    /// Matches `patterns` within `range` of the text. `index` must cover that range.
    fn match_cause<'p>(
        &self,
        cause: &Cause,
        patterns: impl Iterator<Item = &'p Pattern>,
        index: &KeywordIndex,
        range: Range<usize>,
    ) -> Option<PatternMatch> {
        let candidates = Vec::from_iter(patterns.filter(|it| index.satisfies_clauses(it.keywords)));
        if candidates.is_empty() && cause.exit_codes.is_empty() || !self.is_applicable(cause) {
            return None;
        }
        let recovery_end = if cause.transient { recovery::find_recovery_end(&self.text) } else { 0 };
        let start = recovery_end.clamp(range.start, range.end);
        let text = self.text.slice(start..range.end);
        let is_noise = |line: &str| !cause.progress && lines::is_noise(line);
        let is_ignored = |line: &str| {
            is_noise(line)
                || !cause.still_running && lines::is_informational(line)
                || cause.version_requirement && recovery::is_satisfied_requirement(line)
                || cause.ignored_lines.as_ref().is_some_and(|it| it.get_regex().is_match(line))
        };
        let mut matches = candidates.iter().filter_map(|pattern| pattern.find_match(&text, is_ignored));
        let mut found = match matches.next() {
            Some(first) => matches.fold(first, PatternMatch::merge_captures),
            None if self.is_shown_by_exit_code(cause) => PatternMatch::default(),
            None => return None,
        };
        found.end = found.end.map(|end| start + end);
        let is_excluded = cause.unless.as_ref().is_some_and(|it| it.find_match(&text, is_noise).is_some());
        (!is_excluded && (!cause.proxy_address || self.has_proxy_address(&found))).then_some(found)
    }

    fn is_applicable(&self, cause: &Cause) -> bool {
        let FailureEvidence { program, termination, .. } = *self.evidence;
        if termination == Termination::ToolFailed && !cause.tool_calls {
            return false;
        }
        let Some(program) = program else { return cause.remote || cause.remote_remedy.is_some() };
        let name = if is_docker(program) { "docker".into() } else { get_base_name(program) };
        (cause.programs.is_empty() || cause.programs.contains(&name.as_str()))
            && !(cause.still_running && matches!(termination, Termination::Exited(_)))
    }

    fn is_shown_by_exit_code(&self, cause: &Cause) -> bool {
        matches!(self.evidence.termination, Termination::Exited(code) if cause.exit_codes.contains(&code))
            && (!cause.silent || self.text.lines().all(lines::is_noise))
    }

    fn has_proxy_address(&self, found: &PatternMatch) -> bool {
        let port = found.get_capture("port").and_then(|it| it.parse().ok());
        match (found.get_capture("host"), port, self.evidence.launch) {
            (Some(host), Some(port), Some(launch)) => proxy::is_proxy_address(host, port, launch),
            _ => false,
        }
    }

    fn build_diagnosis(&self, cause: &Cause, found: PatternMatch) -> Diagnosis {
        let specific_remedy = match self.evidence.program {
            Some(program) => cause.container_remedy.filter(|_| is_docker(program)),
            None => cause.remote_remedy,
        };
        Diagnosis {
            id: cause.id.into(),
            cause: template::render_template(cause.cause, &found.captures),
            remedy: template::render_template(specific_remedy.unwrap_or(cause.remedy), &found.captures),
            evidence: found.evidence,
            fix: cause.fix.map(DiagnosisFix::from),
            depends_on_values: cause.depends_on_values,
        }
    }
}
